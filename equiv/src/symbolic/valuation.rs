//! Numbers for all terms: a solution where it has any, and elsewhere what is least likely to matter.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use solver_shim::{Term, evaluate, mask};

use super::memory::{Contents, Memory, Node};
use super::space::{Atom, Space};

/// A byte of unknown memory, with the read that first saw it and its place in that.
type Byte = (u8, Option<(Term, u32)>);
/// A function, the width and value of each argument, the memory that it reads, and the width of its result.
type Application = (Rc<str>, Vec<(u32, u128)>, Option<Memory>, u32);

#[derive(Default)]
pub struct Valuation {
    seed: u64,
    /// These stand, whatever they mean.
    solution: FxHashMap<Term, u128>,
    /// For the variables that the solution lacks.
    preferred: Rc<FxHashMap<Term, u128>>,
    values: FxHashMap<Term, u128>,
    bytes: FxHashMap<(Memory, u128), Byte>,
    results: FxHashMap<Application, Term>,
    /// The variables that were evaluated, in order.
    pub variables: Vec<Term>,
    pub conflicts: Vec<Conflict>,
}

/// Where the solution disagrees with what its variables stand for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Conflict {
    /// Two reads share a byte. The second starts this far from the first.
    Reads(Term, Term, i32),
    /// A function has two results for the same arguments.
    Results(Term, Term),
    /// A read is not what the writes before it make it.
    Definition(Term),
}

impl Valuation {
    /// Small numbers, and pointers that are far apart.
    pub fn sample(seed: u64) -> Valuation {
        Valuation { seed, ..Valuation::default() }
    }

    pub fn new(solution: FxHashMap<Term, u128>, preferred: Rc<FxHashMap<Term, u128>>) -> Valuation {
        Valuation { solution, preferred, ..Valuation::default() }
    }

    pub fn holds(&mut self, space: &Space, condition: Term) -> bool {
        self.value(space, condition) == 1
    }

    pub fn value(&mut self, space: &Space, term: Term) -> u128 {
        if let Some(known) = space.math.as_constant(term).or_else(|| self.values.get(&term).copied()) {
            return known;
        }
        let value = match *space.math.operands(term) {
            [] => {
                let value = self.variable(space, term);
                self.variables.push(term);
                value
            }
            ref operands => {
                let values = std::array::from_fn(|at| operands.get(at).map_or(0, |&it| self.value(space, it)));
                evaluate(space.math.op(term), space.math.width(term), space.math.width(operands[0]), values)
            }
        };
        self.values.insert(term, value);
        value
    }

    /// Lets go of the preferred values, so that their owner can change them without a copy.
    pub fn detach(&mut self) {
        self.preferred = Rc::default();
    }

    /// The bytes of an unknown memory that were read.
    pub fn bytes_of(&self, memory: Memory) -> impl Iterator<Item = (u128, u8)> {
        self.bytes.iter().filter(move |entry| entry.0.0 == memory).map(|(key, byte)| (key.1, byte.0))
    }

    fn variable(&mut self, space: &Space, term: Term) -> u128 {
        let (width, solved) = (space.math.width(term), self.solution.get(&term).copied());
        let preferred = solved.or_else(|| self.preferred.get(&term).copied());
        match space.atom(term) {
            None => preferred.unwrap_or_else(|| self.arbitrary(space, width, term)),
            Some(&Atom::Address(id)) => preferred.unwrap_or_else(|| {
                let apart = (id.index() as u128 + 1) * ((1 << (width * 5 / 8)) + (1 << 16));
                (apart + (u128::from(self.seed) << 12)) % space.math.bounds(term).unsigned.1.max(2)
            }),
            Some(&Atom::Read { memory, address }) => {
                let address = self.value(space, address);
                let at = |index: u32| (address + u128::from(index)) & mask(space.pointer_width);
                let fresh = preferred.unwrap_or_else(|| self.arbitrary(space, width, (memory, address)));
                let is_first = matches!(space.memories[memory], Node::Unknown(_));
                let mut real = 0;
                for index in 0..width / 8 {
                    let own = ((fresh >> (8 * index)) as u8, is_first.then_some((term, index)));
                    let (byte, reader) = self.byte(space, memory, at(index), own, is_first || solved.is_none());
                    real |= u128::from(byte) << (8 * index);
                    if solved.is_some() && byte != own.0 {
                        self.conflicts.push(match reader.filter(|_| is_first) {
                            Some((other, place)) => Conflict::Reads(other, term, place as i32 - index as i32),
                            None => Conflict::Definition(term),
                        });
                    }
                }
                solved.unwrap_or(real)
            }
            Some(Atom::Apply { function, arguments, memory }) => {
                let arguments = arguments.iter().map(|&it| (space.math.width(it), self.value(space, it))).collect();
                let key = (function.clone(), arguments, *memory, width);
                let fresh = preferred.unwrap_or_else(|| self.arbitrary(space, width, &key));
                let first = *self.results.entry(key).or_insert(term);
                let real = if first == term { fresh } else { self.value(space, first) };
                self.conflicts.extend(solved.filter(|&it| it != real).map(|_| Conflict::Results(first, term)));
                solved.unwrap_or(real)
            }
        }
    }

    /// `fresh` is what the byte becomes if nothing has decided it, and the read `may_decide`.
    fn byte(&mut self, space: &Space, mut memory: Memory, mut address: u128, fresh: Byte, may_decide: bool) -> Byte {
        let top = mask(space.pointer_width);
        loop {
            match space.memories[memory] {
                // No read of this memory has seen the byte. Disagreeing with it brings in the definition, which has one.
                Node::Unknown(_) if !may_decide => {
                    return self.bytes.get(&(memory, address)).copied().unwrap_or((!fresh.0, None));
                }
                Node::Unknown(_) => return *self.bytes.entry((memory, address)).or_insert(fresh),
                Node::Known { base, .. } => memory = base,
                Node::Choice { condition, then, otherwise } => {
                    memory = if self.holds(space, condition) { then } else { otherwise };
                }
                Node::Table(id) => {
                    let object = &space.objects[id];
                    let offset = address.wrapping_sub(self.value(space, object.address)) & top;
                    let Some(table) = object.table.as_ref().filter(|_| Some(offset) < object.size.map(u128::from))
                    else {
                        return fresh;
                    };
                    let hole = table.holes[..table.holes.partition_point(|hole| u128::from(hole.0) <= offset)].last();
                    let hole = hole.map(|&(start, value)| (8 * (offset - u128::from(start)), value));
                    return match hole.filter(|hole| hole.0 < space.math.width(hole.1).into()) {
                        Some((shift, value)) => ((self.value(space, value) >> shift) as u8, None),
                        None => (table.bytes.get(offset as usize).copied().unwrap_or(0), None),
                    };
                }
                Node::Write(write) => {
                    let offset = address.wrapping_sub(self.value(space, write.address)) & top;
                    match write.contents {
                        _ if offset >= self.value(space, write.length) => memory = write.before,
                        Contents::Value(value) => return ((self.value(space, value) >> (8 * offset)) as u8, None),
                        Contents::Fill(byte) => return (self.value(space, byte) as u8, None),
                        Contents::Copy { source, from } => {
                            (memory, address) = (source, (self.value(space, from) + offset) & top);
                        }
                    }
                }
            }
        }
    }

    fn arbitrary(&self, space: &Space, width: u32, key: impl std::hash::Hash) -> u128 {
        let bits = u128::from(fastrand::Rng::with_seed(FxBuildHasher.hash_one((self.seed, key))).u64(..));
        match width {
            // Samples have no poison.
            1 if self.seed != 0 => 0,
            _ if width == space.pointer_width => (bits << 4) & mask(width * 5 / 8 - 1) & (mask(width) >> 1),
            _ => bits & 0x3f & mask(width),
        }
    }
}
