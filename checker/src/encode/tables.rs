//! Reads from variables that keep their initialiser, and from local copies of constants.

use solver_shim::{Op as TermOp, Term};
use stack_ir::GlobalId;

use super::builder::Builder;
use super::history::{Change, Source, State, Write};
use super::objects::{Place, Storage};
use super::overlap::distance_into;

/// A global that nothing writes, and an offset into it.
pub(super) type Entry = (GlobalId, Term);

pub(super) fn entry_at(builder: &Builder, place: Place) -> Option<Entry> {
    let Storage::Static { global, .. } = builder.object(place)?.storage else { return None };
    let variable = &builder.unit.symbols.globals[global];
    (variable.is_never_written && variable.initialiser.is_some()).then_some((global, place.offset))
}

/// Where the bytes at `place` are from, if the change that led to `state` copied them from such a global.
pub(super) fn entry_copied_to(builder: &mut Builder, place: Place, state: State) -> Option<Entry> {
    let Change::Write(Write { place: written, source: Source::Copy { from, .. }, .. }) =
        builder.out.behind.history.changes[state].1
    else {
        return None;
    };
    let (global, start) = entry_at(builder, builder.out.behind.objects.derivation(from)?)?;
    let size = builder.object(place).and_then(|object| builder.out.terms.as_constant(object.size?));
    let fills_object = size.is_some() && size == written.size.map(u128::from) && place.root == written.root;
    if !fills_object {
        distance_into(builder, place, written)?;
    }
    let distance = builder.out.terms.binary(TermOp::Sub, place.offset, written.offset);
    let fits = builder.out.terms.width(start) == builder.out.terms.width(distance);
    fits.then(|| (global, builder.out.terms.binary(TermOp::Add, start, distance)))
}

/// The number that is there, if the offset is a constant.
pub(super) fn number(builder: &mut Builder, (global, offset): Entry, width: u32) -> Option<Term> {
    let (symbols, offset) = (builder.unit.symbols, builder.out.terms.as_constant(offset)?.try_into().ok()?);
    let bits =
        symbols.globals[global].initialiser.as_ref()?.number(offset, width.div_ceil(8), symbols.is_big_endian)?;
    Some(builder.out.terms.constant(width, bits))
}
