//! The question: two versions of one function.

use stack_ir::{Body, Export, Flow, GlobalId};

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub first: Version<'a>,
    pub second: Version<'a>,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// The optimiser made the second version. Its flags and attributes are neither proved nor believed.
    Optimisation,
    /// Someone wrote the second version, so its own undefined behaviour counts.
    Edit,
}

#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub module: &'a Export,
    pub body: &'a Body,
    pub origin: Origin,
}

/// The language whose rules say when a version is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// C or C++: an overflow or an oversized shift is undefined at once.
    Source,
    /// LLVM's IR: it gives poison, which is undefined only where it is used.
    Ir,
}

/// What a global is known by in both versions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Identity {
    Name(String),
    Contents { size: u64, bytes: Vec<u8> },
}

impl Version<'_> {
    pub fn has_loop(&self) -> bool {
        let mut function = self.body.function.clone();
        !function.blocks.is_empty() && Flow::order_blocks(&mut function).nodes.iter().any(|node| node.is_under_cycle)
    }

    pub(crate) fn identity(&self, id: GlobalId) -> Identity {
        let global = &self.module.symbols.globals[id];
        match &global.initialiser {
            Some(it) if self.module.declarations[id].is_anonymous && it.holes.is_empty() => {
                let length = it.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
                Identity::Contents { size: it.size, bytes: it.bytes[..length].to_vec() }
            }
            _ => Identity::Name(global.name.clone()),
        }
    }
}
