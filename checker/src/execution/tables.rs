//! Reads from globals that keep their initialiser: constants, variables that nothing writes to, and all of
//! them when a C program starts.

use rustc_hash::FxHashMap;
use solver_shim::{Op, Term, mask};
use stack_kinds::Kind;

use super::evaluator::{Evaluated, Evaluator, Real};
use super::memory::Read;
use super::rounds::LAST;
use crate::encode::{START, State, Storage};
use crate::program::{Initial, Piece};

/// How many entries of a table an index that is not constant can pick.
const MOST_ENTRIES: usize = 1024;

/// The globals that only initialisers name, and so have no term in the encoding.
#[derive(Default)]
pub(super) struct Tables {
    addresses: FxHashMap<usize, Term>,
    handles: FxHashMap<Term, usize>,
}

impl Evaluator<'_> {
    /// The content, if `read` is from such a global. `storage` is that of its object in the encoding.
    pub(super) fn read_table(&mut self, storage: Option<Storage>, state: State, read: Read) -> Evaluated<Option<Real>> {
        let handle = match storage {
            Some(Storage::Static { handle, .. }) => Some(handle),
            _ => self.memory.tables.handles.get(&read.root).copied(),
        };
        let (program, is_start) = (self.unit.program, state == START && self.unit.starts_program());
        let is_table = |&handle: &usize| {
            (is_start || program.is_never_written(handle)) && program.initial_piece(handle, 0).is_some()
        };
        let Some(table) = handle.filter(is_table) else {
            return Ok(None);
        };
        if let Some(offset) = self.terms.as_constant(read.offset) {
            let entry = self.entry(table, offset as u64, read.size)?;
            return Ok(Some(entry.unwrap_or_else(|| self.stray(read))));
        }
        // Runs of equal entries, each with the offset that it ends at.
        let (mut runs, mut rest) = (Vec::<(u64, Real)>::new(), self.unknown(8 * read.size));
        for offset in (0..).step_by(read.size as usize).take(MOST_ENTRIES) {
            let Some(entry) = self.entry(table, offset, read.size)? else {
                rest = self.stray(read);
                break;
            };
            runs.pop_if(|run| run.1 == entry);
            runs.push((offset + u64::from(read.size), entry));
        }
        let content = runs.into_iter().rev().fold(rest, |later, (end, entry)| {
            let is_in_run = self.terms.with_constant(Op::Ult, read.offset, end.into());
            self.choose(Real::known(is_in_run), entry, later)
        });
        let excess = self.terms.with_constant(Op::URem, read.offset, read.size.into());
        let (is_aligned, other) = (self.terms.is_zero(excess), self.unknown(8 * read.size));
        Ok(Some(self.choose(Real::known(is_aligned), content, other)))
    }

    fn stray(&mut self, read: Read) -> Real {
        let may_stray =
            [Kind::BufferOverflow, Kind::PointerOverflow].iter().any(|kind| self.request.allowed.contains(kind));
        let is_known = if may_stray { Term::TRUE } else { Term::FALSE };
        Real { value: self.terms.variable(8 * read.size), is_known }
    }

    /// The `size` bytes at `offset`; `None` if they are not all inside the table.
    fn entry(&mut self, table: usize, offset: u64, size: u32) -> Evaluated<Option<Real>> {
        self.spend(1)?;
        let (is_big_endian, mut bits) = (self.unit.symbols.is_big_endian, 0);
        for index in 0..u64::from(size) {
            let at = offset.wrapping_add(index);
            let Some(Piece { bytes, content }) = self.unit.program.initial_piece(table, at) else { return Ok(None) };
            match content {
                Initial::Bits(whole) => {
                    let (from, to) = match is_big_endian {
                        true => (bytes.end - 1 - at, u64::from(size) - 1 - index),
                        false => (at - bytes.start, index),
                    };
                    bits |= if from < 16 { (whole >> (8 * from) & 0xff) << (8 * to) } else { 0 };
                }
                Initial::Address { global, offset: distance } if bytes == (offset..offset + u64::from(size)) => {
                    let (root, distance) =
                        (self.address_of(global, 8 * size)?, self.terms.constant(8 * size, distance as u128));
                    let pointer = self.terms.binary(Op::Add, root, distance);
                    self.note_derivation(pointer, root, distance);
                    return Ok(Some(Real::known(pointer)));
                }
                Initial::Address { .. } | Initial::Unmodelled => return Ok(Some(self.unknown(8 * size))),
            }
        }
        Ok(Some(Real::known(self.terms.constant(8 * size, bits))))
    }

    fn address_of(&mut self, global: usize, width: u32) -> Evaluated<Term> {
        if let Some(&root) = self.behind.globals.get(&global).filter(|&&root| self.terms.width(root) == width) {
            return Ok(self.value(root, LAST)?.value);
        }
        let tables = &mut self.memory.tables;
        let address =
            *tables.addresses.entry(global).or_insert_with(|| self.terms.variable_in(width, 1, mask(width) >> 1));
        tables.handles.insert(address, global);
        Ok(self.terms.resize_unsigned(address, width))
    }
}
