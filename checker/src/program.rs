//! What the checker needs from its host.

use std::ops::Range;
use std::path::PathBuf;

use index_vec::{IndexVec, define_index_type};

use crate::ir::{Function, Position, Type};
use crate::library::{self, Entry};

define_index_type! { pub struct GlobalId = u32; }
define_index_type! { pub struct FileId = u32; }
define_index_type! {
    /// A type in the tree of type-based alias analysis.
    pub struct TypeTag = u32;
}

/// One translation unit, which is only ever read.
pub trait Program {
    /// The functions to check, in a stable order.
    fn definitions(&mut self) -> Vec<GlobalId>;

    /// Copies a function that has a [`Definition`]. This may add to the symbols.
    fn lift(&mut self, function: GlobalId) -> Function;

    fn symbols(&self) -> &Symbols;

    /// Whether the global with this handle is a variable that always holds its initialiser.
    fn is_never_written(&self, global: usize) -> bool;

    /// What the global with this handle starts with at `offset`; `None` outside it, or if the linker decides.
    fn initial_piece(&self, global: usize, offset: u64) -> Option<Piece>;

    /// For each probe, whether the optimiser leaves it in; `None` if the optimiser could not be run.
    fn survive_optimisation(&mut self, probes: &[Probe]) -> Option<Vec<bool>>;
}

#[derive(Default)]
pub struct Symbols {
    pub globals: IndexVec<GlobalId, Global>,
    pub files: IndexVec<FileId, SourceFile>,
    pub types: IndexVec<TypeTag, TypeNode>,
    /// The host's name for each struct type.
    pub structs: Vec<String>,
    pub is_big_endian: bool,
    /// The file that was compiled, as the compiler opened it.
    pub main_file: PathBuf,
    pub main_file_in_debug_info: Option<SourceFile>,
}

/// A scalar type, or a member of a struct. A member's parent is what it holds.
pub struct TypeNode {
    pub parent: Option<TypeTag>,
    pub is_member: bool,
}

/// One scalar of an initialiser, or a run of zeros.
pub struct Piece {
    pub bytes: Range<u64>,
    pub content: Initial,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Initial {
    Bits(u128),
    /// From the global with this handle.
    Address {
        global: usize,
        offset: i64,
    },
    Unmodelled,
}

/// A file as debug information names it, which may be after a prefix map.
pub struct SourceFile {
    pub directory: PathBuf,
    pub name: PathBuf,
}

#[derive(Default)]
pub struct Global {
    pub name: String,
    /// The host's name for it.
    pub handle: usize,
    pub alignment: u64,
    /// In bytes, if no other translation unit can change it.
    pub size: Option<u64>,
    pub is_constant: bool,
    /// Whether it is weak and may be null, or is an alias: then nothing is known about its address.
    pub is_opaque: bool,
    /// Whether it is certain to share its memory with no other symbol.
    pub is_distinct: bool,
    pub library: Option<Entry>,
    pub definition: Option<Definition>,
}

impl Global {
    /// A function from elsewhere, which the library table may know by its name.
    pub fn external_function(name: String) -> Global {
        Global { library: library::find(&name), name, ..Global::default() }
    }
}

pub struct Definition {
    /// As the source spells it.
    pub name: String,
    pub position: Option<Position>,
    pub parameters: Vec<Type>,
    pub result: Type,
    /// Whether the first parameter may be `this`.
    pub has_this: bool,
    pub is_variadic: bool,
    /// False if the linker may pick another body, or if the body only works as a real call.
    pub can_inline: bool,
    /// Whether the linker may pick another body, which may take other parameters.
    pub is_replaceable: bool,
    pub size: usize,
}

/// A question about what the optimiser does with the instruction `handle` of `function`.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub function: GlobalId,
    pub handle: usize,
    pub question: Question,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// Can the condition still have this value?
    Outcome(bool),
    /// Can the switch still go to this successor?
    Successor(u32),
    /// Does the comparison still relate two computed values?
    Shape,
    /// Is the condition still computed? For loops, which a marker would keep alive.
    Presence,
}

impl Symbols {
    /// Whether C lets an access with one tag see a write with the other.
    pub(crate) fn tags_may_alias(&self, a: TypeTag, b: TypeTag) -> bool {
        let ancestors = |tag: TypeTag| std::iter::successors(Some(tag), |&tag| self.types[tag].parent);
        ancestors(a).any(|tag| tag == b)
            || ancestors(b).any(|tag| tag == a)
            || ancestors(a).last() != ancestors(b).last()
    }

    /// The type of the access, whatever struct it is a member of.
    pub(crate) fn scalar_type(&self, mut tag: TypeTag) -> TypeTag {
        while let TypeNode { parent: Some(inner), is_member: true } = self.types[tag] {
            tag = inner;
        }
        tag
    }

    pub(crate) fn definition(&self, function: GlobalId) -> &Definition {
        self.globals[function].definition.as_ref().expect("only defined functions are checked or inlined")
    }
}
