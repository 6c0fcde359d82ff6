//! The lengths of strings.

use smallvec::smallvec;
use solver_shim::{Term, mask};
use stack_ir::Value;

use super::builder::Builder;
use super::contents::LONGEST_SEARCH;
use super::history::{Change, Source, State};
use super::meanings::Meaning;
use super::objects::{Place, Storage};
use super::overlap::{Overlap, overlap};
use crate::effects::{Inspection, Writes};

/// The text that `pointer` points to, if it is a constant.
pub(super) fn constant<'a>(builder: &mut Builder<'a>, pointer: Term) -> Option<&'a [u8]> {
    let place = builder.place(pointer, None);
    let Storage::Static { global, is_constant: true, .. } = builder.object(place)?.storage else { return None };
    let offset = builder.out.terms.as_constant(place.offset)?.try_into().ok()?;
    builder.unit.symbols.globals[global].initialiser.as_ref()?.string(offset)
}

/// What `strlen` gives. That stays the same while nothing may write to the string.
pub(super) fn length(builder: &mut Builder, string: Value) -> Option<Term> {
    let pointer = builder.term(string)?;
    let (width, place) = (builder.out.terms.width(pointer), builder.place(pointer, None));
    let state = last_change_to(builder, place);
    let copied = match builder.out.behind.history.changes[state].1 {
        Change::Write(write) if (write.place.root, write.place.offset) == (place.root, place.offset) => {
            match write.source {
                Source::Copy { from, length, .. } => builder.out.terms.as_constant(length).map(|length| (from, length)),
                _ => None,
            }
        }
        _ => None,
    };
    let (source, room) = copied.unwrap_or((pointer, u128::MAX));
    if let Some(known) = constant(builder, source).map(|text| text.len() as u128).filter(|&known| known < room) {
        return Some(builder.out.terms.constant(width, known));
    }
    let meaning = Meaning::Pure { state, arguments: smallvec![Term::FALSE, pointer], inspection: Inspection::Length };
    // No object fills half of the address space.
    Some(builder.result_in(width, 0..=(mask(width) >> 1) - 1, meaning))
}

/// An allocator is taken to leave the program's strings alone, as clang takes it.
fn last_change_to(builder: &Builder, place: Place) -> State {
    let (mut state, is_private) = (builder.state(), builder.object(place).is_some_and(|object| object.is_private()));
    for _ in 0..LONGEST_SEARCH {
        state = match builder.out.behind.history.changes[state] {
            (previous, Change::Escaped { writes, .. }) if is_private || writes == Writes::AsAllocator => previous,
            (previous, Change::Reset(object)) if place.object != Some(object) => previous,
            (previous, Change::Write(write)) if overlap(builder, place, write.place) == Overlap::Never => previous,
            _ => break,
        };
    }
    state
}
