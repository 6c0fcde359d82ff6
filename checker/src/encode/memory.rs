//! Loads and stores. A load searches the history backwards for the last change that may have touched its bytes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use solver_shim::{Op as TermOp, Term, Terms, to_signed};
use stack_ir::{Access, BlockId, Op, Step, TypeTag, Value};
use stack_summary::Globals;

use super::builder::Builder;
use super::history::{Change, START, Source, State, Write};
use super::lifetimes::Lifetimes;
use super::meanings::Meaning;
use super::objects::{Place, Storage, may_be_among};
use super::{characters, pointers};
use crate::effects::Writes;
use crate::rules::{access, bounds};

/// How many changes one load looks through. This also bounds the recursion at joins.
pub(super) const LONGEST_SEARCH: u32 = 160;
const WIDEST_JOIN: usize = 16;

#[derive(Default)]
pub(super) struct Memory {
    pub lifetimes: Lifetimes,
    /// Where glibc keeps the address of its character classes, once the function has asked.
    pub character_table: Option<Term>,
    /// What loads have found, by state, address and width.
    seen: FxHashMap<(State, Term, u32), Content>,
    /// For joins where a load found nothing: the earliest state with the same content.
    stops: FxHashMap<(State, Term, u32), State>,
    /// The state and address of each load of a struct or vector, which has no term.
    wholes: FxHashMap<Value, (State, Term)>,
}

/// A value, and when it is uninitialised.
pub(super) type Content = (Term, Term);

/// A read or a write, at an offset from a pointer, that happens if `applies` holds.
pub(super) struct Touch {
    pub offset: u64,
    pub length: Option<Term>,
    pub writes: bool,
    pub applies: Term,
}

impl Touch {
    pub fn of(length: impl Into<Option<Term>>, writes: bool) -> Touch {
        Touch { offset: 0, length: length.into(), writes, applies: Term::TRUE }
    }
}

/// A load in progress.
struct Search {
    address: Term,
    place: Place,
    width: u32,
    is_private: bool,
    tag: Option<TypeTag>,
    steps_left: u32,
}

#[derive(PartialEq, Eq)]
pub(super) enum Overlap {
    Never,
    Maybe,
    Always,
    Exact,
}

impl Memory {
    pub fn store(&mut self, builder: &mut Builder, access: Access, address: Value, value: Value) {
        let Some((_, place)) = self.access(builder, access, address, true) else {
            return builder.record(Change::Everything);
        };
        let (term, whole) = (builder.term(value), builder.unit.function.definition(value));
        let source = match (term, term.map_or_else(|| self.wholes.get(&whole), |_| None), access.size) {
            (Some(term), ..) => {
                builder.expose(term);
                Source::Value(term, builder.unset[value])
            }
            (None, Some(&(state, from)), Some(size)) => {
                Source::Copy { state, from, length: builder.out.terms.constant(32, size.into()) }
            }
            _ if builder.is_chosen_outside(whole) => Source::Input,
            _ => Source::Unmodelled,
        };
        builder.write(place, source);
        if access.is_shared() {
            builder.barrier();
        }
    }

    pub fn load(&mut self, builder: &mut Builder, access: Access, pointer: Value) -> Option<Term> {
        let (address, place) = self.access(builder, access, pointer, false)?;
        let object = builder.object(place);
        let is_private = object.is_some_and(|object| object.is_private());
        // No other thread knows a variable whose address is never handed on.
        if access.is_volatile || (access.is_atomic && !is_private) {
            return None;
        }
        let Some(width) = builder.width() else {
            self.wholes.insert(builder.current, (builder.state(), address));
            return None;
        };
        if let Some(bits) = initial_value(builder, place) {
            return Some(builder.out.terms.constant(width, bits));
        }
        let state = if object.is_some_and(|object| object.is_constant()) { START } else { builder.state() };
        let mut search = Search { address, place, width, is_private, tag: access.tag, steps_left: LONGEST_SEARCH };
        let found = self.find(builder, &mut search, state);
        let mut content = self.name_content(builder, &search, found);
        if found.is_err() && object.is_some_and(|object| object.storage == Storage::Heap) {
            let is_unset = is_unset_block(builder, place, state, &mut { LONGEST_SEARCH });
            content.1 = if is_unset { Term::TRUE } else { Term::FALSE };
        }
        self.seen.insert((state, address, width), content);
        builder.unset[builder.current] = content.1;
        self.character_table
            .and_then(|table| characters::classes(builder, table, pointer, content.0))
            .or(Some(content.0))
    }

    pub fn part_of_load(&self, builder: &mut Builder, whole: Value, offset: u32) -> Option<Term> {
        let &(state, start) = self.wholes.get(&builder.unit.function.definition(whole))?;
        let distance = builder.out.terms.constant(builder.out.terms.width(start), offset.into());
        let (address, size) = (builder.advance(start, distance).0, builder.width()?.div_ceil(8));
        builder.result(Meaning::Content { state, address, size })
    }

    fn access(&self, builder: &mut Builder, access: Access, address: Value, writes: bool) -> Option<(Term, Place)> {
        let pointer = builder.term(address)?;
        pointers::dereference(builder, address, pointer, access);
        let length = access.size.map(|size| builder.out.terms.constant(builder.out.terms.width(pointer), size.into()));
        self.touch(builder, address, Touch::of(length, writes));
        Some((pointer, builder.place(pointer, access.size.map(u64::from))))
    }

    /// The hazards that the object behind `address` brings.
    pub fn touch(&self, builder: &mut Builder, address: Value, Touch { offset, length, writes, applies }: Touch) {
        let Some(pointer) = builder.term(address) else { return };
        let (mut place, base) = (builder.place(pointer, None), builder.unit.function.base_of(address));
        let terms = &mut builder.out.terms;
        let is_some = length.map_or(Term::TRUE, |length| terms.is_nonzero(length));
        let touches = terms.and(applies, is_some);
        if offset != 0 {
            place.offset = terms.with_constant(TermOp::Add, place.offset, offset.into());
        }
        self.lifetimes.require_live(builder, base, place, touches);
        let Some(object) = builder.object(place) else { return };
        if writes && object.is_constant() {
            builder.hazard(&access::CONST_WRITE, base, touches, &[place.root]);
        }
        let (Some(size), Some(length), terms) = (object.size, length, &mut builder.out.terms) else { return };
        let length = terms.resize_unsigned(length, terms.width(pointer));
        let room = terms.binary(TermOp::Sub, size, length);
        let (too_long, too_late) =
            (terms.binary(TermOp::Ult, size, length), terms.binary(TermOp::Ult, room, place.offset));
        let outside = terms.or(too_long, too_late);
        let (outside, end) = (terms.and(touches, outside), terms.binary(TermOp::Add, place.offset, length));
        if let Some(hazard) = builder.hazard(&bounds::OBJECT_BOUNDS, base, outside, &[end, size]) {
            hazard.result = Some(pointer).filter(|&pointer| pointer != place.root);
        }
    }

    /// What was found, or else a new unknown for the content in the state where the search stopped.
    fn name_content(&mut self, builder: &mut Builder, search: &Search, found: Result<Content, State>) -> Content {
        found.unwrap_or_else(|stop| {
            *self
                .seen
                .entry((stop, search.address, search.width))
                .or_insert_with(|| (search.content_in(builder, stop), Term::FALSE))
        })
    }

    /// The content in `state`, or the earliest state that is known to have the same content.
    fn find(&mut self, builder: &mut Builder, search: &mut Search, mut state: State) -> Result<Content, State> {
        loop {
            if let Some(&content) = self.seen.get(&(state, search.address, search.width)) {
                return Ok(content);
            }
            search.steps_left = search.steps_left.checked_sub(1).ok_or(state)?;
            let (previous, change) = builder.out.behind.history.changes[state];
            match change {
                Change::Escaped { .. } if search.is_private => {}
                Change::Escaped { writes: Writes::Globals(globals), .. } if !search.may_be_among(builder, globals) => {}
                Change::Everything | Change::Escaped { .. } | Change::Reentry(_) => return Err(state),
                Change::Join(block) => return self.find_at_join(builder, search, state, block),
                Change::Loop(id) => {
                    let writes = &builder.out.behind.loops[id];
                    if writes.everything
                        || (!search.is_private && (writes.escaped || writes.calls))
                        || writes.places.iter().any(|&place| overlap(builder, search.place, place) != Overlap::Never)
                    {
                        return Err(state);
                    }
                }
                Change::Reset(slot) if Some(slot) == search.place.object => {
                    return Ok((search.content_in(builder, state), Term::TRUE));
                }
                Change::Reset(_) => {}
                Change::Write(write) => match overlap(builder, search.place, write.place) {
                    Overlap::Never => {}
                    Overlap::Maybe if search.is_left_alone_by(builder, write.instruction) => {}
                    Overlap::Exact | Overlap::Always if search.breaks_aliasing_rules(builder, &write) => {
                        return self.find_past_punned_write(builder, search, state, &write).ok_or(state);
                    }
                    Overlap::Exact => {
                        return match (write.source, builder.unit.function.op(write.instruction)) {
                            (Source::Value(value, unset), Op::Store(access))
                                if !access.is_shared() && builder.out.terms.width(value) == search.width =>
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

    fn find_at_join(
        &mut self,
        builder: &mut Builder,
        search: &mut Search,
        state: State,
        block: BlockId,
    ) -> Result<Content, State> {
        if builder.out.behind.history.arrivals[block].len() > WIDEST_JOIN {
            return Err(state);
        }
        let key = (state, search.address, search.width);
        if let Some(&stop) = self.stops.get(&key) {
            return self.seen.get(&(stop, search.address, search.width)).copied().ok_or(stop);
        }
        let arrivals = builder.out.behind.history.arrivals[block].clone();
        let mut found: SmallVec<[Result<Content, State>; 4]> = SmallVec::new();
        for &(from, _) in &arrivals {
            found.push(self.find(builder, search, builder.out.behind.history.at_exit[from]));
        }
        let merged = if found.iter().all(|arm| *arm == found[0]) {
            found[0]
        } else if found.iter().all(Result::is_err) {
            Err(state)
        } else {
            let arms: SmallVec<[Content; 4]> =
                found.into_iter().map(|arm| self.name_content(builder, search, arm)).collect();
            Ok(merge(&mut builder.out.terms, &arrivals, &arms))
        };
        match merged {
            Ok(content) => _ = self.seen.insert(key, content),
            Err(stop) => _ = self.stops.insert(key, stop),
        }
        merged
    }

    /// In C* the load sees the write. In C it may see the older content, and to see anything else is undefined.
    fn find_past_punned_write(
        &mut self,
        builder: &mut Builder,
        search: &mut Search,
        state: State,
        write: &Write,
    ) -> Option<Content> {
        let found = self.find(builder, search, builder.out.behind.history.changes[state].0);
        let (older, unset) = self.name_content(builder, search, found);
        if unset != Term::FALSE {
            return None;
        }
        let loaded = search.content_in(builder, state);
        let changed = builder.out.terms.ne(loaded, older);
        let hazard = builder.hazard(&access::STRICT_ALIASING, builder.current, changed, &[loaded, older])?;
        hazard.result = Some(loaded);
        hazard.instruction = write.instruction;
        Some((loaded, Term::FALSE))
    }
}

/// What a variable that nothing writes holds at `place`. A constant table is left to the search for an execution.
fn initial_value(builder: &Builder, place: Place) -> Option<u128> {
    let Storage::Static { global, is_constant: false, .. } = builder.object(place)?.storage else { return None };
    let (symbols, offset) = (builder.unit.symbols, builder.out.terms.as_constant(place.offset)?);
    let global = Some(&symbols.globals[global]).filter(|global| global.is_never_written)?;
    global.initialiser.as_ref()?.number(offset.try_into().ok()?, place.size?.try_into().ok()?, symbols.is_big_endian)
}

/// Whether nothing can have written to this part of a new block. No call can before it has the block's address.
fn is_unset_block(builder: &Builder, place: Place, mut state: State, steps_left: &mut u32) -> bool {
    let (Some(block), history) = (builder.object(place), &builder.out.behind.history) else { return false };
    let is_apart = |written: &Place| overlap(builder, place, *written) == Overlap::Never;
    while let Some(left) = steps_left.checked_sub(1) {
        *steps_left = left;
        let (previous, change) = history.changes[state];
        let is_passed = match change {
            Change::Reset(object) if place.object == Some(object) => return true,
            Change::Join(join) => {
                let mut arms = history.arrivals[join].iter();
                return arms.all(|arm| is_unset_block(builder, place, history.at_exit[arm.0], steps_left));
            }
            Change::Reset(_) => true,
            Change::Escaped { site, .. } => site > block.born && block.exposed.is_none_or(|since| site < since),
            Change::Write(write) => is_apart(&write.place),
            Change::Loop(id) => {
                let writes = &builder.out.behind.loops[id];
                !(writes.everything || writes.escaped || writes.calls) && writes.places.iter().all(is_apart)
            }
            Change::Everything | Change::Reentry(_) => false,
        };
        if !is_passed {
            break;
        }
        state = previous;
    }
    false
}

impl Search {
    fn may_be_among(&self, builder: &Builder, globals: Globals) -> bool {
        may_be_among(globals, builder.object(self.place).as_ref(), self.width.div_ceil(8).into(), builder.unit.symbols)
    }

    fn content_in(&self, builder: &mut Builder, state: State) -> Term {
        builder.unknown(self.width, Meaning::Content { state, address: self.address, size: self.width.div_ceil(8) })
    }

    /// Whether `store` is like `a->b->c = x`, the load is of `a->b`, and `c` cannot be `b`: it is another member
    /// of the same struct type, or clang's rules for aliasing keep the two apart.
    fn is_left_alone_by(&self, builder: &Builder, store: Value) -> bool {
        let function = builder.unit.function;
        let (Op::Store(access), &[target, _]) = (function.op(store), function.operands(store)) else { return false };
        let load = function.definition(function.base_of(function.definition(target)));
        let (Op::Load(_), &[source]) = (function.op(load), function.operands(load)) else { return false };
        let bytes_of_member = |address, size: Option<u64>| match function.op(function.definition(address)) {
            Op::Offset { step: Step::Member { offset, structure, .. }, .. } => {
                Some((structure, offset, offset + size?))
            }
            _ => None,
        };
        let members = bytes_of_member(source, self.place.size).zip(bytes_of_member(target, access.size.map(u64::from)));
        let are_siblings = members.is_some_and(|(a, b)| a.0 == b.0 && (a.2 <= b.1 || b.2 <= a.1));
        builder.out.values[source] == Some(self.address)
            && (are_siblings
                || self.tag.zip(access.tag).is_some_and(|(a, b)| !builder.unit.symbols.tags_may_alias(a, b)))
    }

    fn breaks_aliasing_rules(&self, builder: &Builder, write: &Write) -> bool {
        let (Op::Store(access), symbols) = (builder.unit.function.op(write.instruction), builder.unit.symbols) else {
            return false;
        };
        self.tag.zip(access.tag).is_some_and(|(read, written)| {
            !symbols.tags_may_alias(symbols.scalar_type(read), symbols.scalar_type(written))
        })
    }
}

/// Chooses among contents by the way that control arrived.
pub(super) fn merge(terms: &mut Terms, arrivals: &[(BlockId, Term)], arms: &[Content]) -> Content {
    let mut choices = arrivals.iter().zip(arms).filter(|(arrival, _)| arrival.1 != Term::FALSE).rev();
    let last = choices.next().map_or(arms[0], |(_, &arm)| arm);
    // Arrivals exclude each other, so one that brings the last value needs no test.
    choices.fold(last, |rest, (&(_, arrived), &arm)| {
        let mut choose = |arm, last, rest| if arm == last { rest } else { terms.ite(arrived, arm, rest) };
        (choose(arm.0, last.0, rest.0), choose(arm.1, last.1, rest.1))
    })
}

pub(super) fn overlap(builder: &Builder, read: Place, written: Place) -> Overlap {
    if read.root != written.root {
        let apart = match (builder.object(read), builder.object(written)) {
            (Some(_), Some(_)) => true,
            (Some(object), None) => object.is_out_of_reach(builder.out.born(written.root)),
            (None, Some(object)) => object.is_out_of_reach(builder.out.born(read.root)),
            (None, None) => false,
        };
        return if apart { Overlap::Never } else { Overlap::Maybe };
    }
    let (Some(read_size), Some(written_size)) = (read.size, written.size) else { return Overlap::Maybe };
    let terms = &builder.out.terms;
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
