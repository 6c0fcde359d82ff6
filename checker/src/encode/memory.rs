//! Resolves loads. A load searches the history backwards for the last change that may have touched its bytes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use solver_shim::{Term, to_signed};

use super::pointers::Place;
use super::{Change, Encoder, Meaning, Object, START, Source, State, Storage, Write};
use crate::ir::{Access, BlockId, Op, Step, Value};
use crate::program::TypeTag;
use crate::rules;

/// How many changes one load looks through. This also bounds the recursion at joins.
const LONGEST_SEARCH: u32 = 160;
const WIDEST_JOIN: usize = 16;

#[derive(Default)]
pub(super) struct Loads {
    /// What loads have found, by state, address and width.
    seen: FxHashMap<(State, Term, u32), Content>,
    /// For joins where a load found nothing: the earliest state with the same content.
    stops: FxHashMap<(State, Term, u32), State>,
    /// The state and address of each load of a struct or vector, which has no term.
    wholes: FxHashMap<Value, (State, Term)>,
}

/// A value, and when it is uninitialised.
type Content = (Term, Term);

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

impl Encoder<'_> {
    pub(super) fn store(&mut self, access: Access, address: Value, value: Value) -> Option<()> {
        let Some((_, place)) = self.access(access, address, true) else {
            self.record(Change::Everything);
            return None;
        };
        let term = self.term(value);
        term.into_iter().for_each(|term| self.expose(term));
        let whole = self.unit.function.definition(value);
        let source = match (term, self.loads.wholes.get(&whole), access.size) {
            (Some(term), ..) => Source::Value(term, self.unset[value]),
            (None, Some(&(state, from)), Some(size)) => {
                Source::Copy { state, from, length: self.out.terms.constant(32, size.into()) }
            }
            _ if self.is_chosen_outside(whole) => Source::Input,
            _ => Source::Unmodelled,
        };
        self.write(place, source);
        if access.is_shared() {
            self.out.barriers.push(self.site);
        }
        Some(())
    }

    pub(super) fn write(&mut self, place: Place, source: Source) {
        self.record(Change::Write(Write { place, source, instruction: self.current }));
    }

    pub(super) fn load(&mut self, access: Access, address: Value) -> Option<Term> {
        let (address, place) = self.access(access, address, false)?;
        let (object, now) = (self.object(place.root), self.out.behind.history.current);
        // No other thread knows a variable whose address has not been handed on.
        let is_own = object.is_some_and(|object| matches!(object.storage, Storage::Stack { escapes: false }));
        if access.is_volatile || (access.is_atomic && !is_own) {
            return None;
        }
        let Some(width) = self.unit.function.values[self.current].ty.width() else {
            self.loads.wholes.insert(self.current, (now, address));
            return None;
        };
        let is_constant = matches!(object, Some(Object { storage: Storage::Static { is_constant: true, .. }, .. }));
        let state = if is_constant { START } else { now };
        let mut search = Search { address, place, width, object, tag: access.tag, steps_left: LONGEST_SEARCH };
        let found = self.find(&mut search, state);
        let content = self.name_content(&search, found);
        self.loads.seen.insert((state, address, width), content);
        self.unset[self.current] = content.1;
        Some(content.0)
    }

    pub(super) fn part_of_load(&mut self, whole: Value, offset: u32) -> Option<Term> {
        let &(state, start) = self.loads.wholes.get(&self.unit.function.definition(whole))?;
        let distance = self.out.terms.constant(self.out.terms.width(start), offset.into());
        let (address, width) = (self.advance(start, distance).0, self.unit.function.values[self.current].ty.width()?);
        self.result(Meaning::Content { state, address, size: width.div_ceil(8) })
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
            let key = (stop, search.address, search.width);
            self.loads.seen.get(&key).copied().unwrap_or_else(|| {
                let content = (self.content_in(search, stop), Term::FALSE);
                self.loads.seen.insert(key, content);
                content
            })
        })
    }

    fn content_in(&mut self, search: &Search, state: State) -> Term {
        self.unknown(search.width, Meaning::Content { state, address: search.address, size: search.width.div_ceil(8) })
    }

    /// The content in `state`, or the earliest state that is known to have the same content.
    fn find(&mut self, search: &mut Search, mut state: State) -> Result<Content, State> {
        let is_private = matches!(search.object, Some(Object { storage: Storage::Stack { escapes: false }, .. }));
        loop {
            if let Some(&content) = self.loads.seen.get(&(state, search.address, search.width)) {
                return Ok(content);
            }
            search.steps_left = search.steps_left.checked_sub(1).ok_or(state)?;
            let (previous, change) = self.out.behind.history.changes[state];
            match change {
                Change::Escaped { .. } if is_private => {}
                Change::Everything | Change::Escaped { .. } | Change::Reentry(_) => return Err(state),
                Change::Join(block) => return self.find_at_join(search, state, block),
                Change::Loop(id) => {
                    let effects = &self.out.behind.loops[id];
                    if effects.writes_everything
                        || (!is_private && (effects.writes_escaped || effects.calls))
                        || effects.places.iter().any(|&place| self.overlap(search, place) != Overlap::Never)
                    {
                        return Err(state);
                    }
                }
                Change::Reset(slot) if slot == search.place.root => {
                    return Ok((self.content_in(search, state), Term::TRUE));
                }
                Change::Reset(_) => {}
                Change::Write(write) => match self.overlap(search, write.place) {
                    Overlap::Never => {}
                    Overlap::Maybe if self.leaves_own_pointer_alone(write.instruction, search) => {}
                    Overlap::Exact | Overlap::Always if self.breaks_aliasing_rules(search, &write) => {
                        return self.find_past_punned_write(search, state, &write).ok_or(state);
                    }
                    Overlap::Exact => {
                        return match (write.source, self.unit.function.op(write.instruction)) {
                            (Source::Value(value, unset), Op::Store(access))
                                if !access.is_shared() && self.out.terms.width(value) == search.width =>
                            {
                                Ok((value, unset))
                            }
                            _ => Err(state),
                        };
                    }
                    Overlap::Always | Overlap::Maybe => return Err(state),
                },
            }
            state = previous;
        }
    }

    fn find_at_join(&mut self, search: &mut Search, state: State, block: BlockId) -> Result<Content, State> {
        if self.out.behind.history.arrivals[block].len() > WIDEST_JOIN {
            return Err(state);
        }
        let key = (state, search.address, search.width);
        if let Some(&stop) = self.loads.stops.get(&key) {
            return self.loads.seen.get(&(stop, search.address, search.width)).copied().ok_or(stop);
        }
        let arrivals = self.out.behind.history.arrivals[block].clone();
        let mut found: SmallVec<[Result<Content, State>; 4]> = SmallVec::new();
        for &(from, _) in &arrivals {
            found.push(self.find(search, self.out.behind.history.at_exit[from]));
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
            Ok(content) => _ = self.loads.seen.insert(key, content),
            Err(stop) => _ = self.loads.stops.insert(key, stop),
        }
        merged
    }

    fn overlap(&self, search: &Search, written: Place) -> Overlap {
        let read = search.place;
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
                || (search.object.is_some() && other.is_some());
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

    /// Whether `store` is like `a->b->c = x`, the load is of `a->b`, and `c` cannot be `b`: it is another member
    /// of the same struct type, or clang's rules for aliasing keep the two apart.
    fn leaves_own_pointer_alone(&self, store: Value, search: &Search) -> bool {
        let function = self.unit.function;
        let (Op::Store(access), &[target, _]) = (function.op(store), function.operands(store)) else { return false };
        let load = function.definition(self.base_value(function.definition(target)));
        let (Op::Load(_), &[source]) = (function.op(load), function.operands(load)) else { return false };
        let bytes_of_member = |address, size: Option<u64>| match function.op(function.definition(address)) {
            Op::Offset { step: Step::Member { offset, structure, .. }, .. } => {
                Some((structure, offset, offset + size?))
            }
            _ => None,
        };
        let members =
            bytes_of_member(source, search.place.size).zip(bytes_of_member(target, access.size.map(u64::from)));
        let are_siblings = members.is_some_and(|(a, b)| a.0 == b.0 && (a.2 <= b.1 || b.2 <= a.1));
        self.out.values[source] == Some(search.address)
            && (are_siblings
                || search.tag.zip(access.tag).is_some_and(|(a, b)| !self.unit.symbols.tags_may_alias(a, b)))
    }

    fn breaks_aliasing_rules(&self, search: &Search, write: &Write) -> bool {
        let (Op::Store(access), symbols) = (self.unit.function.op(write.instruction), self.unit.symbols) else {
            return false;
        };
        let tags = search.tag.zip(access.tag);
        tags.is_some_and(|(read, written)| {
            !symbols.tags_may_alias(symbols.scalar_type(read), symbols.scalar_type(written))
        })
    }

    /// In C* the load sees the write. In C it may see the older content, and to see anything else is undefined.
    fn find_past_punned_write(&mut self, search: &mut Search, state: State, write: &Write) -> Option<Content> {
        let found = self.find(search, self.out.behind.history.changes[state].0);
        let (older, unset) = self.name_content(search, found);
        if unset != Term::FALSE {
            return None;
        }
        let loaded = self.content_in(search, state);
        let changed = self.out.terms.ne(loaded, older);
        let hazard = self.hazard(&rules::STRICT_ALIASING, self.current, changed, &[loaded, older])?;
        hazard.result = Some(loaded);
        hazard.instruction = write.instruction;
        Some((loaded, Term::FALSE))
    }
}
