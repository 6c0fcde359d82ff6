//! Owns all terms and memories of one comparison, and knows what their variables stand for.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use solver_shim::{Term, mask};
use stack_ir::Symbols;

use super::algebra::Algebra;
use super::memory::{Contents, Interner, Label, LabelId, Memory, Node, Owner, Write};
use super::objects::{Object, ObjectId};

pub struct Space<'a> {
    pub math: Algebra,
    pub memories: Interner<Memory, Node>,
    pub labels: Interner<LabelId, Label>,
    pub objects: IndexVec<ObjectId, Object>,
    pub pointer_width: u32,
    /// Whose tags the labels have.
    symbols: &'a Symbols,
    atoms: FxHashMap<Term, Atom>,
    variables: FxHashMap<(Atom, u32), Term>,
    named: FxHashMap<(Name, u32), Term>,
    unlabelled: FxHashMap<Memory, Memory>,
}

/// What a variable stands for. The solver learns of that only when a solution disagrees with it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Atom {
    Address(ObjectId),
    /// The memory has no labels.
    Read {
        memory: Memory,
        address: Term,
    },
    /// An uninterpreted function.
    Apply {
        function: Rc<str>,
        arguments: Rc<[Term]>,
        memory: Option<Memory>,
    },
}

/// Names a variable, so that each attempt at a proof makes the same terms and can reuse the answers of the last.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Name(Vec<u8>);

impl Name {
    pub fn of(parts: impl Hash) -> Name {
        Name(Vec::new()).with(parts)
    }

    pub fn with(mut self, parts: impl Hash) -> Name {
        parts.hash(&mut self);
        self
    }
}

/// It keeps all that it is given, so two names never collide.
impl Hasher for Name {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

impl<'a> Space<'a> {
    pub fn new(symbols: &'a Symbols, pointer_width: u32) -> Space<'a> {
        let (math, memories, labels, objects, atoms, variables, named, unlabelled) = Default::default();
        Space { math, memories, labels, objects, pointer_width, symbols, atoms, variables, named, unlabelled }
    }

    pub fn named(&mut self, name: Name, width: u32) -> Term {
        *self.named.entry((name, width)).or_insert_with(|| self.math.variable(width))
    }

    pub fn unknown_memory(&mut self, name: Name) -> Memory {
        let identity = self.named(name, 1);
        self.memories.intern(Node::Unknown(identity))
    }

    pub fn atom(&self, variable: Term) -> Option<&Atom> {
        self.atoms.get(&variable)
    }

    pub fn variable_for(&mut self, atom: Atom, width: u32) -> Term {
        *self.variables.entry((atom, width)).or_insert_with_key(|key| {
            let variable = self.math.variable(width);
            self.atoms.insert(variable, key.0.clone());
            variable
        })
    }

    pub fn uninterpreted(&mut self, function: &str, arguments: &[Term], width: u32) -> Term {
        self.variable_for(Atom::Apply { function: function.into(), arguments: arguments.into(), memory: None }, width)
    }

    /// An object that is not at address zero, and does not reach the last address.
    pub fn add_object(&mut self, size: Option<u64>, alignment: u64, is_distinct: bool, is_slot: bool) -> ObjectId {
        let highest = mask(self.pointer_width).saturating_sub(size.unwrap_or(1).into()).max(1);
        let address = self.math.variable_in(self.pointer_width, 1, highest);
        let id = self.objects.push(Object { address, size, alignment, is_distinct, is_slot, table: None });
        self.atoms.insert(address, Atom::Address(id));
        id
    }

    pub fn size(&mut self, bytes: u64) -> Term {
        self.math.constant(self.pointer_width, bytes.into())
    }

    /// The object that these bytes lie in for all values of their variables, and their offset in it.
    pub fn object_around(&mut self, address: Term, length: Term) -> Option<(ObjectId, Term)> {
        let sum = self.math.sum(address);
        let (id, size) = sum.parts.iter().find_map(|&(part, factor)| match self.atom(part) {
            Some(&Atom::Address(id)) if factor == 1 => Some((id, self.objects[id].size?)),
            _ => None,
        })?;
        let offset = self.math.subtract(address, self.objects[id].address);
        let end = self.math.bounds(offset).unsigned.1 + self.math.bounds(length).unsigned.1;
        (end <= size.into()).then_some((id, offset))
    }

    pub fn store(&mut self, before: Memory, address: Term, value: Term, label: Option<LabelId>) -> Memory {
        let length = self.size((self.math.width(value) / 8).into());
        self.write(Write { before, address, length, contents: Contents::Value(value), label })
    }

    pub fn write(&mut self, write: Write) -> Memory {
        match self.math.as_constant(write.length) {
            Some(0) => write.before,
            _ => self.memories.intern(Node::Write(write)),
        }
    }

    pub fn choose(&mut self, condition: Term, then: Memory, otherwise: Memory) -> Memory {
        match (condition, self.math.op(condition)) {
            _ if then == otherwise => then,
            (Term::TRUE, _) => then,
            (Term::FALSE, _) => otherwise,
            (_, solver_shim::Op::Not) => self.choose(self.math.operands(condition)[0], otherwise, then),
            _ => self.memories.intern(Node::Choice { condition, then, otherwise }),
        }
    }

    /// The same bytes, with an id that does not depend on who wrote them.
    pub fn without_labels(&mut self, memory: Memory) -> Memory {
        if let Some(&known) = self.unlabelled.get(&memory) {
            return known;
        }
        let plain = match self.memories[memory] {
            Node::Write(write) => {
                let before = self.without_labels(write.before);
                self.write(Write { before, label: None, ..write })
            }
            Node::Choice { condition, then, otherwise } => {
                let (then, otherwise) = (self.without_labels(then), self.without_labels(otherwise));
                self.choose(condition, then, otherwise)
            }
            Node::Unknown(_) | Node::Known { .. } | Node::Table(_) => memory,
        };
        self.unlabelled.insert(memory, plain);
        plain
    }

    /// Whether the labels of two accesses keep them from overlapping.
    pub fn are_apart(&self, a: &Label, b: &Label) -> bool {
        let by_type = a.tag.zip(b.tag).is_some_and(|(a, b)| !self.symbols.tags_may_alias(a, b));
        let has_owners = !a.owners.is_empty() && !b.owners.is_empty();
        let is_too_small = |small: &Label, other: &Label| {
            let is_smaller = |owner: &Owner| matches!(*owner, Owner::Object(id) if self.objects[id].size.is_some_and(|size| size < other.extent));
            !small.owners.is_empty() && small.owners.iter().all(is_smaller)
        };
        by_type
            || is_too_small(a, b)
            || is_too_small(b, a)
            || has_owners && a.owners.iter().all(|&a| b.owners.iter().all(|&b| self.are_strangers(a, b)))
    }

    fn are_strangers(&self, a: Owner, b: Owner) -> bool {
        match (a, b) {
            (Owner::Object(a), Owner::Object(b)) => a != b,
            (
                Owner::Parameter { value: a, is_restricted, .. },
                Owner::Parameter { value: b, is_restricted: too, .. },
            ) => a != b && (is_restricted || too),
            (Owner::Parameter { is_restricted, is_bounded, .. }, other)
            | (other, Owner::Parameter { is_restricted, is_bounded, .. }) => {
                is_restricted || is_bounded && !matches!(other, Owner::Object(id) if !self.objects[id].is_slot)
            }
            (Owner::Block(_), _) | (_, Owner::Block(_)) => a != b,
        }
    }
}
