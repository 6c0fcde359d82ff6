//! What the host emits.

use std::path::PathBuf;

use stack_ir::GlobalId;

#[derive(Debug)]
pub struct Remark {
    pub category: Category,
    /// Names the remark in optimisation records.
    pub name: &'static str,
    pub function: GlobalId,
    pub location: Option<Location>,
    /// The text in pieces, each with a key.
    pub message: Vec<(&'static str, String)>,
    /// More keys for records alone, so that no tool has to take the text apart.
    pub details: Vec<(&'static str, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Category {
    Finding,
    Cause,
    /// Something that was not decided.
    Missed,
    Analysis,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// Absolute, or relative to the compiler's working directory.
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
}
