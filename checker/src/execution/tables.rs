//! Reads from globals that keep their initialiser: constants, variables that nothing writes to, and all of
//! them when a C program starts.

use solver_shim::{Op, Term, mask};
use stack_ir::{GlobalId, Hole, Initialiser};

use super::evaluator::{Evaluated, Evaluator};
use super::real::{Read, Real};
use super::visits::LAST;
use crate::encode::{START, State, Storage};
use crate::rules::Residue;

/// How many entries of a table an index that is not constant can pick.
const MOST_ENTRIES: usize = 1024;

/// The content, if `read` is from such a global.
pub(super) fn read_table(evaluator: &mut Evaluator, state: State, read: Read) -> Evaluated<Option<Real>> {
    let id = match evaluator.object(read.root).map(|object| object.storage) {
        Some(Storage::Static { global, .. }) => Some(global),
        _ => evaluator.memory.unnamed_globals.get(&read.root).copied(),
    };
    let (symbols, is_start) = (evaluator.unit.symbols, state == START && evaluator.unit.starts_program());
    let global = id.map(|id| &symbols.globals[id]).filter(|global| is_start || global.is_never_written);
    let Some(table) = global.and_then(|global| global.initialiser.as_ref()) else { return Ok(None) };
    if let Some(offset) = evaluator.terms.as_constant(read.offset) {
        let entry = entry(evaluator, table, offset as u64, read.size)?;
        return Ok(Some(entry.unwrap_or_else(|| stray(evaluator, read))));
    }
    // Runs of equal entries, each with the offset that it ends at.
    let (mut runs, mut rest) = (Vec::<(u64, Real)>::new(), evaluator.unknown(8 * read.size));
    for offset in (0..).step_by(read.size as usize).take(MOST_ENTRIES) {
        let Some(entry) = entry(evaluator, table, offset, read.size)? else {
            rest = stray(evaluator, read);
            break;
        };
        runs.pop_if(|run| run.1 == entry);
        runs.push((offset + u64::from(read.size), entry));
    }
    let content = runs.into_iter().rev().fold(rest, |later, (end, entry)| {
        let is_in_run = evaluator.terms.with_constant(Op::Ult, read.offset, end.into());
        evaluator.choose(Real::known(is_in_run), entry, later)
    });
    let excess = evaluator.terms.with_constant(Op::URem, read.offset, read.size.into());
    let (is_aligned, other) = (evaluator.terms.is_zero(excess), evaluator.unknown(8 * read.size));
    Ok(Some(evaluator.choose(Real::known(is_aligned), content, other)))
}

fn stray(evaluator: &mut Evaluator, read: Read) -> Real {
    let is_known = if evaluator.request.allowed.contains(&Residue::StrayBytes) { Term::TRUE } else { Term::FALSE };
    Real { value: evaluator.terms.variable(8 * read.size), is_known }
}

/// The `size` bytes at `offset`; `None` if they are not all inside the table.
fn entry(evaluator: &mut Evaluator, table: &Initialiser, offset: u64, size: u32) -> Evaluated<Option<Real>> {
    evaluator.spend(1)?;
    let Some(end) = offset.checked_add(size.into()).filter(|&end| end <= table.size) else { return Ok(None) };
    Ok(Some(match table.hole_in(offset..end) {
        Some(&Hole { ref bytes, address: Some((global, distance)) }) if *bytes == (offset..end) => {
            let (root, distance) =
                (address_of(evaluator, global, 8 * size)?, evaluator.terms.constant(8 * size, distance as u128));
            let pointer = evaluator.terms.binary(Op::Add, root, distance);
            evaluator.note_derivation(pointer, root, distance);
            Real::known(pointer)
        }
        _ => match table.number(offset, size, evaluator.unit.symbols.is_big_endian) {
            Some(bits) => Real::known(evaluator.terms.constant(8 * size, bits)),
            None => evaluator.unknown(8 * size),
        },
    }))
}

fn address_of(evaluator: &mut Evaluator, global: GlobalId, width: u32) -> Evaluated<Term> {
    if let Some(&root) =
        evaluator.behind.objects.globals.get(&global).filter(|&&root| evaluator.terms.width(root) == width)
    {
        return Ok(evaluator.value(root, LAST)?.value);
    }
    let addresses = &mut evaluator.memory.unnamed_addresses;
    let address = *addresses.entry(global).or_insert_with(|| evaluator.terms.variable_in(width, 1, mask(width) >> 1));
    evaluator.memory.unnamed_globals.insert(address, global);
    Ok(evaluator.terms.resize_unsigned(address, width))
}
