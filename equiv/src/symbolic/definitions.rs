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
