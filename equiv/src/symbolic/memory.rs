//! Memory as the history of writes that made it. Equal histories have equal ids.

use std::hash::Hash;
use std::ops::Index;
use std::rc::Rc;

use index_vec::{Idx, IndexVec, define_index_type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use solver_shim::Term;
use stack_ir::{TypeTag, Value};

use super::objects::ObjectId;

define_index_type! { pub struct Memory = u32; }
define_index_type! { pub struct LabelId = u32; }

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Node {
    /// Any bytes. The variable only tells one such memory from another.
    Unknown(Term),
    /// The same bytes as `base`. Whoever makes it also assumes that they have these values.
    Known {
        base: Memory,
        cells: Rc<[Known]>,
        frame: Option<Frame>,
    },
    /// A constant's bytes, at its address.
    Table(ObjectId),
    Write(Write),
    Choice {
        condition: Term,
        then: Memory,
        otherwise: Memory,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Known {
    pub address: Term,
    pub value: Term,
}

/// Says that a memory differs from an earlier one only by writes like these.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Frame {
    pub before: Memory,
    pub footprints: Rc<[Footprint]>,
}

/// Any number of writes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Footprint {
    /// The address and length, if they all have the same.
    pub place: Option<(Term, Term)>,
    pub label: LabelId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Write {
    pub before: Memory,
    pub address: Term,
    pub length: Term,
    pub contents: Contents,
    pub label: Option<LabelId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Contents {
    /// The lowest byte first.
    Value(Term),
    Fill(Term),
    Copy {
        source: Memory,
        from: Term,
    },
}

/// What may be assumed of an access, because the first version makes it and is defined.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Label {
    /// When the access is made.
    pub guard: Term,
    pub tag: Option<TypeTag>,
    /// It lies within one of these. Empty if nothing is known.
    pub owners: SmallVec<[Owner; 2]>,
    /// Its object has at least this many bytes.
    pub extent: u64,
}

impl Default for Label {
    fn default() -> Label {
        Label { guard: Term::TRUE, tag: None, owners: SmallVec::new(), extent: 0 }
    }
}

impl Label {
    pub fn is_telling(&self) -> bool {
        self.tag.is_some() || !self.owners.is_empty() || self.extent > 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Object(ObjectId),
    /// What a parameter points into. If the access `is_bounded`, that is no slot of the function.
    Parameter {
        value: Value,
        is_restricted: bool,
        is_bounded: bool,
    },
    /// A block that this call of an allocator gave.
    Block(Value),
}

/// Gives equal items one id.
pub struct Interner<I: Idx, T> {
    items: IndexVec<I, T>,
    ids: FxHashMap<T, I>,
}

impl<I: Idx, T> Default for Interner<I, T> {
    fn default() -> Self {
        Interner { items: IndexVec::new(), ids: FxHashMap::default() }
    }
}

impl<I: Idx, T: Clone + Eq + Hash> Interner<I, T> {
    pub fn intern(&mut self, item: T) -> I {
        *self.ids.entry(item).or_insert_with_key(|item| self.items.push(item.clone()))
    }
}

impl<I: Idx, T> Index<I> for Interner<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.items[id]
    }
}
