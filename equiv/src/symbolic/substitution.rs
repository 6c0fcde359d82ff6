//! Puts terms in the place of variables, and memories in the place of unknown ones.

use rustc_hash::{FxHashMap, FxHashSet};
use solver_shim::{Op, Term};

use super::memory::{Contents, Memory, Node, Write};
use super::reading::read;
use super::space::{Atom, Space};

/// Makes each read anew.
pub trait Loader<'a> {
    fn space(&mut self) -> &mut Space<'a>;
    fn load(&mut self, memory: Memory, address: Term, size: u32) -> Term;
}

impl<'a> Loader<'a> for Space<'a> {
    fn space(&mut self) -> &mut Space<'a> {
        self
    }

    fn load(&mut self, memory: Memory, address: Term, size: u32) -> Term {
        read(self, memory, address, size, None)
    }
}

#[derive(Clone, Default)]
pub struct Substitution {
    terms: FxHashMap<Term, Term>,
    memories: FxHashMap<Memory, Memory>,
}

impl Substitution {
    /// What has been substituted already stays as it is.
    pub fn bind(&mut self, variable: Term, value: Term) {
        self.terms.insert(variable, value);
    }

    pub fn bind_memory(&mut self, unknown: Memory, memory: Memory) {
        self.memories.insert(unknown, memory);
    }

    pub fn term<'a>(&mut self, loader: &mut impl Loader<'a>, term: Term) -> Term {
        if let Some(&known) = self.terms.get(&term) {
            return known;
        }
        let width = loader.space().math.width(term);
        let new = match loader.space().atom(term).cloned() {
            Some(Atom::Read { memory, address }) => {
                let (memory, address) = (self.memory(loader, memory), self.term(loader, address));
                loader.load(memory, address, width / 8)
            }
            Some(Atom::Apply { function, arguments, memory }) => {
                let arguments = arguments.iter().map(|&argument| self.term(loader, argument)).collect();
                let memory = memory.map(|memory| self.memory(loader, memory));
                let memory = memory.map(|memory| loader.space().without_labels(memory));
                loader.space().variable_for(Atom::Apply { function, arguments, memory }, width)
            }
            _ if loader.space().math.operands(term).is_empty() => term,
            _ => {
                let mut operands = loader.space().math.operands(term).to_vec();
                operands.iter_mut().for_each(|operand| *operand = self.term(loader, *operand));
                let math = &mut loader.space().math;
                math.apply(math.op(term), width, &operands)
            }
        };
        self.terms.insert(term, new);
        new
    }

    fn memory<'a>(&mut self, loader: &mut impl Loader<'a>, memory: Memory) -> Memory {
        if let Some(&known) = self.memories.get(&memory) {
            return known;
        }
        let new = match loader.space().memories[memory] {
            Node::Choice { condition, then, otherwise } => {
                let condition = self.term(loader, condition);
                let [then, otherwise] = [then, otherwise].map(|arm| self.memory(loader, arm));
                loader.space().choose(condition, then, otherwise)
            }
            Node::Write(write) => {
                let contents = match write.contents {
                    Contents::Value(value) => Contents::Value(self.term(loader, value)),
                    Contents::Fill(byte) => Contents::Fill(self.term(loader, byte)),
                    Contents::Copy { source, from } => {
                        Contents::Copy { source: self.memory(loader, source), from: self.term(loader, from) }
                    }
                };
                let [address, length] = [write.address, write.length].map(|term| self.term(loader, term));
                let before = self.memory(loader, write.before);
                loader.space().write(Write { before, address, length, contents, ..write })
            }
            Node::Unknown(_) | Node::Known { .. } | Node::Table(_) => memory,
        };
        self.memories.insert(memory, new);
        new
    }
}

/// The plain variables that a term depends on, with those that stand for the unknown memories that it reads.
pub fn leaves(space: &Space, term: Term) -> Vec<Term> {
    let (mut terms, mut memories, mut leaves) = (vec![term], Vec::new(), Vec::new());
    let (mut seen_terms, mut seen_memories) = (FxHashSet::default(), FxHashSet::default());
    while let Some(term) = terms.pop() {
        match space.atom(term) {
            _ if !seen_terms.insert(term) => {}
            Some(&Atom::Read { memory, address }) => {
                memories.push(memory);
                terms.push(address);
            }
            Some(Atom::Apply { arguments, memory, .. }) => {
                memories.extend(memory);
                terms.extend(&**arguments);
            }
            Some(Atom::Address(_)) => {}
            None if space.math.op(term) == Op::Variable => leaves.push(term),
            None => terms.extend(space.math.operands(term)),
        }
        while let Some(memory) = memories.pop() {
            match space.memories[memory] {
                _ if !seen_memories.insert(memory) => {}
                Node::Unknown(identity) => terms.push(identity),
                Node::Known { base, .. } => memories.push(base),
                Node::Table(_) => {}
                Node::Choice { condition, then, otherwise } => {
                    terms.push(condition);
                    memories.extend([then, otherwise]);
                }
                Node::Write(Write { before, address, length, contents, .. }) => {
                    let (Contents::Value(data) | Contents::Fill(data) | Contents::Copy { from: data, .. }) = contents;
                    terms.extend([address, length, data]);
                    memories.push(before);
                    memories.extend(if let Contents::Copy { source, .. } = contents { Some(source) } else { None });
                }
            }
        }
    }
    leaves
}
