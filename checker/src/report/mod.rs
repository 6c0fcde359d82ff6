//! Puts conclusions into words. The host only has to emit the remarks.

mod finding;
mod simpler;
mod witness;

use std::path::PathBuf;

pub(crate) use finding::{Finding, describe};

use crate::ir::Position;
use crate::program::{GlobalId, Symbols};
use crate::source;

#[derive(Debug)]
pub struct Remark {
    pub category: Category,
    /// Names the remark in optimisation records.
    pub name: &'static str,
    pub function: GlobalId,
    pub location: Option<Location>,
    pub message: Message,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Finding,
    Cause,
    /// Something that was not decided.
    Missed,
    Analysis,
}

#[derive(Debug)]
pub struct Location {
    /// Absolute, or relative to the compiler's working directory.
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
}

impl Location {
    pub(crate) fn new(symbols: &Symbols, Position { file, line, column }: Position) -> Location {
        Location {
            file: source::locate(symbols, file).unwrap_or_else(|| symbols.files[file].name.clone()),
            line,
            column,
        }
    }
}

/// Text in pieces. Each has a key, so that tools need not parse the whole.
#[derive(Clone, Debug, Default)]
pub struct Message(pub Vec<(&'static str, String)>);

impl Message {
    pub(crate) fn text(self, text: impl Into<String>) -> Message {
        self.field("String", text.into())
    }

    pub(crate) fn field(mut self, key: &'static str, value: impl ToString) -> Message {
        self.0.push((key, value.to_string()));
        self
    }
}

impl std::fmt::Display for Message {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.iter().try_for_each(|piece| formatter.write_str(&piece.1))
    }
}
