//! What a load finds. It searches the history backwards for the last change that may have touched its bytes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use solver_shim::{Term, Terms, mask};
use stack_ir::{BlockId, Ghost, Op, Step, TypeTag, Value};
use stack_summary::Globals;

use super::builder::Builder;
use super::history::{Change, Source, State, Write};
use super::meanings::Meaning;
use super::objects::{Object, Place, Storage, may_be_among};
use super::overlap::{Overlap, distance_into, overlap};
use super::site::Site;
use crate::effects::Writes;
use crate::rules::access;

/// How many changes one load looks through. This also bounds the recursion at joins.
pub(super) const LONGEST_SEARCH: u32 = 160;
const WIDEST_JOIN: usize = 16;

/// The least value of a [`Ghost::First`].
pub(super) const FIRST_ADDRESS: u128 = Ghost::END as u128 + 1;

/// No object fills half of the address space.
pub(super) fn largest_size(width: u32) -> u128 {
    mask(width) >> 1
}

#[derive(Default)]
pub(super) struct Contents {
    /// What loads have found, by state, address and width.
    seen: FxHashMap<(State, Term, u32), Content>,
    /// For joins where a load found nothing: the earliest state with the same content.
    stops: FxHashMap<(State, Term, u32), State>,
}

/// A value, and when it is uninitialised.
pub(super) type Content = (Term, Term);

/// A load in progress.
pub(super) struct Search {
    pub address: Term,
    pub place: Place,
    pub width: u32,
    pub is_private: bool,
    pub tag: Option<TypeTag>,
    pub ghost: Option<Ghost>,
    pub steps_left: u32,
}

impl Contents {
    pub fn remember(&mut self, state: State, search: &Search, content: Content) {
        self.seen.insert((state, search.address, search.width), content);
    }

    /// What was found, or else a new unknown for the content in the state where the search stopped.
    pub fn name(&mut self, builder: &mut Builder, search: &Search, found: Result<Content, State>) -> Content {
        found.unwrap_or_else(|stop| {
            *self
                .seen
                .entry((stop, search.address, search.width))
                .or_insert_with(|| (search.content_in(builder, stop), Term::FALSE))
        })
    }

    /// The content in `state`, or the earliest state that is known to have the same content.
    pub fn find(&mut self, builder: &mut Builder, search: &mut Search, mut state: State) -> Result<Content, State> {
        loop {
            if let Some(&content) = self.seen.get(&(state, search.address, search.width)) {
                return Ok(content);
            }
            search.steps_left = search.steps_left.checked_sub(1).ok_or(state)?;
            let (previous, change) = builder.out.behind.history.changes[state];
            match change {
                Change::Escaped { site, .. } if search.is_private || search.is_unknown_at(builder, site) => {}
                Change::Escaped { writes: Writes::Globals(globals), .. } if !search.may_be_among(builder, globals) => {}
                Change::Escaped { call, .. } | Change::Write(Write { instruction: call, .. })
                    if search.is_for_shared_owner() && builder.unit.calls.spares_owners(call) => {}
                Change::Everything | Change::Escaped { .. } | Change::Reentry(_) => return Err(state),
                Change::Join(block) => return self.find_at_join(builder, search, state, block),
                Change::Loop(id) if search.is_for_shared_owner() && !builder.out.behind.loops[id].changes_owners => {}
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
                Change::Write(write @ Write { source: Source::Unset | Source::Destroyed, .. }) => {
                    match (distance_into(builder, search.place, write.place), write.source) {
                        (Some(_), Source::Unset) => return Ok((search.content_in(builder, state), Term::TRUE)),
                        (Some(_), _) => return Err(state),
                        (None, _) => {}
                    }
                }
                Change::Write(write @ Write { source: Source::Copy { .. } | Source::Fill { .. }, .. })
                    if (builder.unit.is_cpp() || matches!(write.source, Source::Fill { .. }))
                        && distance_into(builder, search.place, write.place).is_some() =>
                {
                    return self.find_in_transfer(builder, search, &write).ok_or(state);
                }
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

    /// C++ copies its small objects, such as iterators and durations, as bytes, and any initialiser may clear them.
    fn find_in_transfer(&mut self, builder: &mut Builder, search: &mut Search, write: &Write) -> Option<Content> {
        let distance = distance_into(builder, search.place, write.place)?;
        match write.source {
            Source::Fill { byte, .. } if builder.out.terms.as_constant(byte) == Some(0) => {
                Some((builder.out.terms.constant(search.width, 0), Term::FALSE))
            }
            Source::Copy { state, from, .. } => {
                let distance = builder.out.terms.constant(builder.out.terms.width(from), distance.into());
                let address = builder.advance(from, distance).0;
                // The allowance is halved, so that a chain of copies is not followed deep.
                let mut onward =
                    Search { ghost: search.ghost, ..Search::at(builder, address, search.width, search.steps_left / 2) };
                if builder.object(onward.place).is_some_and(|object| object.is_constant()) {
                    return None;
                }
                let found = self.find(builder, &mut onward, state);
                search.steps_left = search.steps_left / 2 + onward.steps_left;
                Some((self.name(builder, &onward, found).0, Term::FALSE))
            }
            _ => None,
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
            let arms: SmallVec<[Content; 4]> = found.into_iter().map(|arm| self.name(builder, search, arm)).collect();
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
        let (older, unset) = self.name(builder, search, found);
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

/// Whether nothing can have written to this part of a new block. No call can before it has the block's address.
pub(super) fn is_unset_block(builder: &Builder, place: Place, mut state: State, steps_left: &mut u32) -> bool {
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
    pub fn at(builder: &mut Builder, address: Term, width: u32, steps_left: u32) -> Search {
        let place = builder.place(address, Some(width.div_ceil(8).into()));
        let is_private = builder.object(place).is_some_and(|object| object.is_private());
        Search { address, place, width, is_private, tag: None, ghost: None, steps_left }
    }

    /// Whether it is for a smart pointer that others can reach.
    fn is_for_shared_owner(&self) -> bool {
        self.ghost == Some(Ghost::Owned) && !self.is_private
    }

    /// Whether it is for a ghost in a variable whose address no other function can have at `site`.
    fn is_unknown_at(&self, builder: &Builder, site: Site) -> bool {
        let is_variable = |object: &Object| matches!(object.storage, Storage::Stack { .. });
        let variable = builder.object(self.place).filter(|object| self.ghost.is_some() && is_variable(object));
        variable.is_some_and(|object| object.exposed.is_none_or(|since| site < since))
            && !builder.unit.flow.nodes[site.block].is_under_cycle
    }

    fn may_be_among(&self, builder: &Builder, globals: Globals) -> bool {
        may_be_among(globals, builder.object(self.place).as_ref(), self.width.div_ceil(8).into(), builder.unit.symbols)
    }

    fn content_in(&self, builder: &mut Builder, state: State) -> Term {
        let range = match self.ghost {
            Some(Ghost::Size) => 0..=largest_size(self.width),
            Some(Ghost::First) => FIRST_ADDRESS..=mask(self.width),
            _ => 0..=mask(self.width),
        };
        let meaning = Meaning::Content { state, address: self.address, size: self.width.div_ceil(8) };
        builder.unknown_in(self.width, range, meaning)
    }

    /// Whether `store` is like `a->b->c = x`, the load is of `a->b`, and `c` cannot be `b`: it is another member
    /// of the same struct type, or clang's rules for aliasing keep the two apart.
    fn is_left_alone_by(&self, builder: &Builder, store: Value) -> bool {
        let function = builder.unit.function;
        let (Op::Store(access), &[target, _]) = (function.op(store), function.operands(store)) else { return false };
        // Only a library object's own members change it, and they change nothing else.
        if [self.ghost, access.ghost].iter().any(|ghost| ghost.is_some_and(Ghost::is_sealed)) {
            let is_start = |ghost| matches!(ghost, Some(Ghost::Elements | Ghost::First));
            return self.ghost != access.ghost && !(is_start(self.ghost) && is_start(access.ghost));
        }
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
