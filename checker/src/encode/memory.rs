//! Resolves loads. Memory is a history of changes, and a load searches it backwards for the last one
//! that may have touched its bytes. Types never decide that: they are an assumption about UB themselves.

use index_vec::{IndexVec, define_index_type, index_vec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use solver_shim::{Term, to_signed};

use super::Encoder;
use super::paths::Arrivals;
use super::pointers::{Object, Place, Storage};
use crate::ir::{Access, BlockId, Op, Step, Value};
use crate::program::TypeTag;
use crate::rules;

define_index_type! { pub struct State = u32; }

/// How many changes one load looks through. This also bounds the recursion at joins.
const LONGEST_SEARCH: u32 = 160;
const WIDEST_JOIN: usize = 16;

pub(super) struct Memory {
    /// Each change, and the state that it was made to.
    history: IndexVec<State, (State, Change)>,
    pub current: State,
    at_exit: IndexVec<BlockId, State>,
    /// What loads have found, by state, address and width.
    seen: FxHashMap<(State, Term, u32), Content>,
    /// For joins where a load found nothing: the earliest state with the same content.
    stops: FxHashMap<(State, Term, u32), State>,
}

/// A value, and when it is uninitialised.
type Content = (Term, Term);

#[derive(Clone, Copy)]
enum Change {
    Everything,
    /// Everything that another function can reach.
    Escaped,
    Join(BlockId),
    /// A stack slot starts its life.
    Reset(Term),
    Write(Write),
}

#[derive(Clone, Copy)]
struct Write {
    place: Place,
    content: Option<Content>,
    store: Option<Value>,
}

/// A load in progress.
struct Search {
    address: Term,
    place: Place,
    width: u32,
    object: Option<Object>,
    tag: Option<TypeTag>,
    steps_left: u32,
}

#[derive(PartialEq, Eq)]
enum Overlap {
    Never,
    Maybe,
    Always,
    Exact,
}

impl Memory {
    pub fn new(blocks: usize) -> Memory {
        let start = State::new(0);
        let history = index_vec![(start, Change::Everything)];
        Memory {
            history,
            current: start,
            at_exit: index_vec![start; blocks],
            seen: FxHashMap::default(),
            stops: FxHashMap::default(),
        }
    }

    fn record(&mut self, change: Change) {
        self.current = self.history.push((self.current, change));
    }

    pub fn enter(&mut self, block: BlockId, arrivals: &Arrivals) {
        self.current = self.at_exit[arrivals[0].0];
        if arrivals.iter().any(|arrival| self.at_exit[arrival.0] != self.current) {
            self.record(Change::Join(block));
        }
    }

    pub fn enter_unknown(&mut self) {
        self.record(Change::Everything);
    }

    pub fn leave(&mut self, block: BlockId) {
        self.at_exit[block] = self.current;
    }

    pub fn clobber_escaped(&mut self) {
        self.record(Change::Escaped);
    }

    pub fn clobber(&mut self, place: Place) {
        self.record(Change::Write(Write { place, content: None, store: None }));
    }

    pub fn reset(&mut self, slot: Term) {
        self.record(Change::Reset(slot));
    }
}

impl Encoder<'_> {
    pub(super) fn store(&mut self, access: Access, address: Value, value: Value) -> Option<()> {
        let Some((_, place)) = self.access(access, address, true) else {
            self.memory.enter_unknown();
            return None;
        };
        let content = self.term(value).filter(|_| !access.is_volatile).map(|term| (term, self.unset[value]));
        self.memory.record(Change::Write(Write { place, content, store: Some(self.current) }));
        if access.is_volatile {
            self.out.barriers.push(self.site);
        }
        Some(())
    }

    pub(super) fn load(&mut self, access: Access, address: Value) -> Option<Term> {
        let (address, place) = self.access(access, address, false)?;
        let width = self.unit.function.values[self.current].ty.width().filter(|_| !access.is_volatile)?;
        let object = self.object(place.root);
        let is_constant = matches!(object, Some(Object { storage: Storage::Static { is_constant: true, .. }, .. }));
        let state = if is_constant { State::new(0) } else { self.memory.current };
        let mut search = Search { address, place, width, object, tag: access.tag, steps_left: LONGEST_SEARCH };
        let found = self.find(&mut search, state);
        let content = self.name_content(&search, found);
        self.memory.seen.insert((state, address, width), content);
        self.unset[self.current] = content.1;
        Some(content.0)
    }

    fn access(&mut self, access: Access, address: Value, writes: bool) -> Option<(Term, Place)> {
        let pointer = self.term(address)?;
        self.dereference(address, access.alignment, access.is_volatile);
        let length = access.size.map(|size| self.out.terms.constant(self.out.terms.width(pointer), size.into()));
        self.touch(address, length, writes);
        Some((pointer, self.place(pointer, access.size.map(u64::from))))
    }

    /// What was found, or else a new unknown for the content in the state where the search stopped.
    fn name_content(&mut self, search: &Search, found: Result<Content, State>) -> Content {
        found.unwrap_or_else(|stop| {
            let entry = self.memory.seen.entry((stop, search.address, search.width));
            *entry.or_insert_with(|| (self.out.terms.variable(search.width), Term::FALSE))
        })
    }

    /// The content in `state`, or the earliest state that is known to have the same content.
    fn find(&mut self, search: &mut Search, mut state: State) -> Result<Content, State> {
        let is_private = matches!(search.object, Some(Object { storage: Storage::Stack { escapes: false }, .. }));
        loop {
            if let Some(&content) = self.memory.seen.get(&(state, search.address, search.width)) {
                return Ok(content);
            }
            search.steps_left = search.steps_left.checked_sub(1).ok_or(state)?;
            let (previous, change) = self.memory.history[state];
            match change {
                Change::Escaped if is_private => {}
                Change::Everything | Change::Escaped => return Err(state),
                Change::Join(block) => return self.find_at_join(search, state, block),
                Change::Reset(slot) if slot == search.place.root => {
                    return Ok((self.out.terms.variable(search.width), Term::TRUE));
                }
                Change::Reset(_) => {}
                Change::Write(write) => match self.overlap(search, &write) {
                    Overlap::Never => {}
                    Overlap::Exact | Overlap::Always if self.breaks_aliasing_rules(search, &write) => {
                        return self.find_past_punned_write(search, previous, &write).ok_or(state);
                    }
                    Overlap::Exact => {
                        return write
                            .content
                            .filter(|content| self.out.terms.width(content.0) == search.width)
                            .ok_or(state);
                    }
                    Overlap::Always | Overlap::Maybe => return Err(state),
                },
            }
            state = previous;
        }
    }

    fn find_at_join(&mut self, search: &mut Search, state: State, block: BlockId) -> Result<Content, State> {
        if self.paths.arrivals[block].len() > WIDEST_JOIN {
            return Err(state);
        }
        let key = (state, search.address, search.width);
        if let Some(&stop) = self.memory.stops.get(&key) {
            return self.memory.seen.get(&(stop, search.address, search.width)).copied().ok_or(stop);
        }
        let arrivals = self.paths.arrivals[block].clone();
        let mut found: SmallVec<[Result<Content, State>; 4]> = SmallVec::new();
        for &(from, _) in &arrivals {
            found.push(self.find(search, self.memory.at_exit[from]));
        }
        let merged = if found.iter().all(|arm| *arm == found[0]) {
            found[0]
        } else if found.iter().all(Result::is_err) {
            Err(state)
        } else {
            let arms: SmallVec<[Content; 4]> = found.into_iter().map(|arm| self.name_content(search, arm)).collect();
            Ok(self.merge(&arrivals, &arms))
        };
        match merged {
            Ok(content) => _ = self.memory.seen.insert(key, content),
            Err(stop) => _ = self.memory.stops.insert(key, stop),
        }
        merged
    }

    fn overlap(&self, search: &Search, write: &Write) -> Overlap {
        let (read, written) = (search.place, write.place);
        if read.root != written.root {
            // A new object is out of reach of older pointers, and one that never escapes of all others.
            let is_hidden = |object: Option<Object>, root: Term, other: Term| match object.map(|object| object.storage)
            {
                Some(Storage::Stack { escapes }) => !escapes || other < root,
                Some(Storage::Heap) => other < root,
                _ => false,
            };
            let other = self.object(written.root);
            let apart = is_hidden(search.object, read.root, written.root)
                || is_hidden(other, written.root, read.root)
                || (search.object.is_some() && other.is_some())
                || write.store.is_some_and(|store| self.writes_through(store, search.address));
            return if apart { Overlap::Never } else { Overlap::Maybe };
        }
        let (Some(read_size), Some(written_size)) = (read.size, written.size) else { return Overlap::Maybe };
        let terms = &self.out.terms;
        let ((read_base, read_rest), (written_base, written_rest)) =
            (terms.split_offset(read.offset), terms.split_offset(written.offset));
        // The range of the distance from the start of the read to the start of the write.
        let (nearest, furthest) = if read_base == written_base {
            let distance = to_signed(terms.width(read_base), written_rest.wrapping_sub(read_rest));
            (distance, distance)
        } else {
            let (from, to) = (terms.bounds(read.offset).signed, terms.bounds(written.offset).signed);
            (to.0.saturating_sub(from.1), to.1.saturating_sub(from.0))
        };
        let (before, after) = (-i128::from(written_size), i128::from(read_size));
        if furthest <= before || nearest >= after {
            Overlap::Never
        } else if (nearest, furthest) == (0, 0) && read_size == written_size {
            Overlap::Exact
        } else if nearest > before && furthest < after {
            Overlap::Always
        } else {
            Overlap::Maybe
        }
    }

    /// Whether `store` goes through the pointer kept at `address` and cannot be meant to replace it:
    /// `a->b->c = x` leaves `a->b` alone, unless `c` is the same member as `b`.
    fn writes_through(&self, store: Value, address: Term) -> bool {
        let function = self.unit.function;
        let &[target, stored] = function.operands(store) else { return false };
        let load = function.definition(self.base_value(function.definition(target)));
        let Op::Load(_) = function.op(load) else { return false };
        let source = function.operands(load)[0];
        let member = |address| match function.op(function.definition(address)) {
            Op::Offset { step: Step::Member { member, .. }, .. } => Some(member),
            _ => None,
        };
        self.out.values[source] == Some(address)
            && (!function.values[stored].ty.is_pointer()
                || member(source).zip(member(target)).is_some_and(|(a, b)| a != b))
    }

    fn breaks_aliasing_rules(&self, search: &Search, write: &Write) -> bool {
        let written = write.store.and_then(|store| match self.unit.function.op(store) {
            Op::Store(access) => access.tag,
            _ => None,
        });
        search.tag.zip(written).is_some_and(|(read, written)| !self.unit.symbols.tags_may_alias(read, written))
    }

    /// In C* the load sees the write. In C it may see the older content, and to see anything else is undefined.
    fn find_past_punned_write(&mut self, search: &mut Search, previous: State, write: &Write) -> Option<Content> {
        let found = self.find(search, previous);
        let (older, unset) = self.name_content(search, found);
        if unset != Term::FALSE {
            return None;
        }
        let (store, loaded) = (write.store?, self.out.terms.variable(search.width));
        let changed = self.out.terms.ne(loaded, older);
        let hazard = self.hazard(&rules::STRICT_ALIASING, self.current, changed, &[loaded, older])?;
        hazard.result = Some(loaded);
        hazard.instruction = store;
        Some((loaded, Term::FALSE))
    }
}
