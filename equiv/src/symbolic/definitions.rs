//! Spells out a read that writes may have changed, or that picks an entry of a constant table.

use rustc_hash::FxHashMap;
use solver_shim::{Op, Term};

use super::memory::{Contents, Memory, Node, Write};
use super::objects::ObjectId;
use super::reading::{Overlap, entry, first_value, overlap, part_of};
use super::space::{Atom, Space};

/// A longer table is an uninterpreted function.
const MOST_ENTRIES: u64 = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// It says nothing where a write has only some of the bytes, or more. That keeps it linear.
    Rough,
    Exact,
}

/// A term that equals the variable, if it is a read that has one.
pub fn definition(space: &mut Space, variable: Term, detail: Detail) -> Option<Term> {
    let &Atom::Read { memory, address } = space.atom(variable)? else { return None };
    let size = space.math.width(variable) / 8;
    match space.memories[memory] {
        Node::Unknown(_) | Node::Known { .. } => None,
        Node::Table(id) => look_up(space, id, address, variable),
        Node::Write(_) | Node::Choice { .. } => {
            let unsaid = (detail == Detail::Rough).then_some(variable);
            Some(expand(space, memory, (address, size), unsaid, &mut FxHashMap::default()))
        }
    }
}

fn look_up(space: &mut Space, id: ObjectId, address: Term, elsewhere: Term) -> Option<Term> {
    let (offset, size) = (space.math.subtract(address, space.objects[id].address), space.math.width(elsewhere) / 8);
    let stride = 1 << space.math.trailing_zeros(offset).min(16);
    let first = (space.math.sum(offset).constant % stride) as u64;
    let end = space.objects[id].size.filter(|&end| end / stride as u64 <= MOST_ENTRIES)?;
    let mut value = elsewhere;
    for at in (first..end).step_by(stride as usize) {
        if let Some(entry) = entry(space, id, at.into(), size) {
            let is_here = space.math.with(Op::Eq, offset, at.into());
            value = space.math.ite(is_here, entry, value);
        }
    }
    Some(value)
}

fn expand(
    space: &mut Space,
    memory: Memory,
    (address, size): (Term, u32),
    unsaid: Option<Term>,
    done: &mut FxHashMap<Memory, Term>,
) -> Term {
    if let Some(&known) = done.get(&memory) {
        return known;
    }
    let value = match space.memories[memory] {
        Node::Choice { condition, then, otherwise } => {
            let [then, otherwise] = [then, otherwise].map(|arm| expand(space, arm, (address, size), unsaid, done));
            space.math.ite(condition, then, otherwise)
        }
        Node::Write(write) => match overlap(space, address, size, &write) {
            Overlap::Within(offset) => part_of(space, write.contents, offset, size),
            Overlap::None | Overlap::Partial | Overlap::Unknown => {
                let old = expand(space, write.before, (address, size), unsaid, done);
                match unsaid {
                    Some(unsaid) => overwrite_roughly(space, old, address, &write, unsaid),
                    None => overwrite(space, old, address, &write),
                }
            }
        },
        Node::Unknown(_) | Node::Known { .. } | Node::Table(_) => first_value(space, memory, address, size),
    };
    done.insert(memory, value);
    value
}

/// `unsaid` is the read itself, which a later write may yet have decided. Then this value is not chosen.
fn overwrite_roughly(space: &mut Space, old: Term, address: Term, write: &Write, unsaid: Term) -> Term {
    let (offset, size) = (space.math.subtract(address, write.address), space.math.width(old) / 8);
    let (back, length) = (space.math.subtract(write.address, address), space.size(size.into()));
    let starts = [space.math.less(offset, write.length, false), space.math.less(back, length, false)];
    let overlaps = space.math.any(starts);
    let (is_plain, value) = match write.contents {
        Contents::Value(value) if space.math.width(value) == 8 * size => (space.math.eq(address, write.address), value),
        Contents::Fill(_) | Contents::Copy { .. } if size == 1 => {
            (starts[0], part_of(space, write.contents, offset, size))
        }
        _ => (Term::FALSE, unsaid),
    };
    let new = space.math.ite(is_plain, value, unsaid);
    space.math.ite(overlaps, new, old)
}

fn overwrite(space: &mut Space, old: Term, address: Term, write: &Write) -> Term {
    let (offset, size) = (space.math.subtract(address, write.address), space.math.width(old) / 8);
    let zeros = space.math.trailing_zeros(offset).min(space.math.trailing_zeros(write.length));
    if size.is_power_of_two() && zeros >= size.trailing_zeros() {
        let (is_hit, new) = match write.contents {
            Contents::Value(value) if space.math.width(value) == 8 * size => {
                (space.math.eq(address, write.address), value)
            }
            contents => (space.math.less(offset, write.length, false), part_of(space, contents, offset, size)),
        };
        return space.math.ite(is_hit, new, old);
    }
    // One wide comparison serves all bytes of a store, which then need only the offset's lowest bits.
    let near = match write.contents {
        Contents::Value(value) => {
            let (shifted, length) = (space.math.offset(offset, (size - 1).into()), space.math.width(value) / 8);
            Some(space.math.with(Op::Ult, shifted, (size + length - 1).into()))
        }
        Contents::Fill(_) | Contents::Copy { .. } => None,
    };
    let [offset, length] = [offset, write.length].map(|it| near.map_or(it, |_| space.math.resize_unsigned(it, 8)));
    let mix = |index: u32| {
        let at = space.math.offset(offset, index.into());
        let (is_hit, new) = (space.math.less(at, length, false), part_of(space, write.contents, at, 1));
        let kept = space.math.extract(old, 8 * index, 8);
        space.math.ite(is_hit, new, kept)
    };
    let bytes: Vec<Term> = (0..size).map(mix).collect();
    let mixed = space.math.concatenate(&bytes);
    space.math.ite(near.unwrap_or(Term::TRUE), mixed, old)
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use stack_ir::Symbols;

    use super::*;
    use crate::symbolic::reading::read;
    use crate::symbolic::space::Name;
    use crate::symbolic::valuation::Valuation;

    /// Writes of all shapes crowd a few bytes, and a plain array says what is there in the end.
    #[test]
    fn reads_and_their_definitions_give_the_bytes_that_were_written() {
        let (mut random, symbols) = (fastrand::Rng::with_seed(1), Symbols::default());
        for _ in 0..5_000 {
            let (mut space, mut inputs) = (Space::new(&symbols, 64), FxHashMap::default());
            let mut number = |space: &mut Space, width, value: usize| {
                let variable = space.math.variable(width);
                inputs.insert(variable, value as u128);
                variable
            };
            let bases = [(); 3].map(|_| random.usize(..12)).map(|at| (number(&mut space, 64, at), at));
            let place = |space: &mut Space, random: &mut fastrand::Rng| {
                let ((base, at), offset) = (bases[random.usize(..3)], random.usize(..6));
                (space.math.offset(base, offset as u128), at + offset, 1 << random.usize(..4))
            };
            let (mut memory, mut bytes) = (space.unknown_memory(Name::of(())), [0u8; 32]);
            for half in [0, 16] {
                let (address, zeros) = (space.size(half), space.math.constant(128, 0));
                memory = space.store(memory, address, zeros, None);
            }
            for _ in 0..6 {
                let ((address, at, size), (from, start, _)) =
                    (place(&mut space, &mut random), place(&mut space, &mut random));
                let (value, is_taken, mut after) = (random.usize(..) >> (64 - 8 * size), random.bool(), bytes);
                let (contents, written) = match random.u8(..4) {
                    0 => (Contents::Fill(number(&mut space, 8, value & 255)), vec![value as u8; size]),
                    1 => (Contents::Copy { source: memory, from }, bytes[start..start + size].to_vec()),
                    _ => (
                        Contents::Value(number(&mut space, 8 * size as u32, value)),
                        value.to_le_bytes()[..size].to_vec(),
                    ),
                };
                after[at..at + size].copy_from_slice(&written);
                let length = space.size(size as u64);
                let then = space.write(Write { before: memory, address, length, contents, label: None });
                let condition =
                    if is_taken && random.bool() { Term::TRUE } else { number(&mut space, 1, is_taken.into()) };
                (memory, bytes) = (space.choose(condition, then, memory), if is_taken { after } else { bytes });
            }
            let (address, at, size) = place(&mut space, &mut random);
            let value = read(&mut space, memory, address, size as u32, None);
            let mut terms = vec![value];
            terms.extend([Detail::Rough, Detail::Exact].into_iter().filter_map(|it| definition(&mut space, value, it)));
            let right = bytes[at..at + size].iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
            let mut valuation = Valuation::new(inputs, Rc::default());
            terms.into_iter().for_each(|term| assert_eq!(valuation.value(&space, term), right, "{}", space.show(term)));
        }
    }
}
