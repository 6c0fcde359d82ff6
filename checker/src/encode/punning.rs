//! An object that is written as one type, and that a loop or a helper then reads as another.
//!
//! Compilers see a cast that stands beside the write, and keep the two in order. They lose sight of these.

use smallvec::SmallVec;
use solver_shim::{Op as TermOp, Term};
use stack_ir::{Access, Op, Value};

use super::builder::Builder;
use super::history::{Change, State};
use super::objects::Place;
use super::overlap::{Overlap, overlap};
use crate::rules::access::PUNNED_READ;

/// How many changes a read looks back through.
const LONGEST_SEARCH: usize = 24;

pub(super) fn require_own_type(builder: &mut Builder, access: Access, address: Value, read: Place) {
    let (function, symbols, load) = (builder.unit.function, builder.unit.symbols, builder.current);
    let innermost_loop = builder.unit.flow.nodes[builder.site.block].innermost_loop;
    let Some(own) = access.tag.filter(|_| innermost_loop.is_some() || function.is_inlined(load)) else { return };
    let round = innermost_loop.and_then(|id| builder.out.behind.loops[id].state);
    let is_punned = |&(state, _, store): &(State, Place, Value)| {
        let Op::Store(Access { tag: Some(written), .. }) = function.op(store) else { return false };
        (Some(state) < round || function.values[store].frame != function.values[load].frame)
            && !symbols.tags_may_alias(symbols.scalar_type(own), symbols.scalar_type(written))
    };
    let writes = latest_writes(builder, read);
    let Some(&(.., first)) = writes.iter().rfind(|write| is_punned(write)) else { return };
    let undefined = writes.iter().rev().fold(Term::FALSE, |older, write| {
        let (terms, size) = (&mut builder.out.terms, write.1.size.unwrap_or(0));
        let distance = terms.binary(TermOp::Sub, read.offset, write.1.offset);
        let starts_inside = terms.with_constant(TermOp::Ult, distance, size.into());
        terms.ite(starts_inside, if is_punned(write) { Term::TRUE } else { Term::FALSE }, older)
    });
    if let Some(hazard) = builder.hazard(&PUNNED_READ, function.base_of(address), undefined, &[read.offset]) {
        hazard.release = Some(first);
    }
}

/// Whether the bytes at `start` have just been given a type.
pub(super) fn was_written(builder: &Builder, start: Place) -> bool {
    let is_typed =
        |write: &(State, Place, Value)| matches!(builder.unit.function.op(write.2), Op::Store(it) if it.tag.is_some());
    builder.out.terms.as_constant(start.root).is_none() && latest_writes(builder, start).iter().any(is_typed)
}

/// The writes that may meet `read`, latest first, as far back as they are sure and their places are known.
fn latest_writes(builder: &Builder, read: Place) -> SmallVec<[(State, Place, Value); 4]> {
    let (behind, mut state, mut writes) = (&builder.out.behind, builder.state(), SmallVec::new());
    let is_apart = |written: &Place| overlap(builder, read, *written) == Overlap::Never;
    for _ in 0..LONGEST_SEARCH {
        let (previous, change) = behind.history.changes[state];
        match change {
            Change::Write(write) if is_apart(&write.place) => {}
            Change::Write(write) if write.place.root == read.root && write.place.size.is_some() => {
                writes.push((state, write.place, write.instruction))
            }
            Change::Reset(object) if read.object != Some(object) => {}
            Change::Loop(id) => {
                let round = &behind.loops[id];
                if round.everything || round.escaped || round.calls || !round.places.iter().all(is_apart) {
                    break;
                }
            }
            _ => break,
        }
        state = previous;
    }
    writes
}
