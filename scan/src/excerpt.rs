//! The lines of a source file that a report shows.

use std::path::Path;

use stack_source::{Lines, decode};

use crate::report::Excerpt;

/// How many lines are kept before and after a place, and how many characters of each.
const CONTEXT: usize = 2;
const LONGEST_LINE: usize = 1000;

pub struct Listing {
    bytes: Vec<u8>,
    lines: Lines,
}

impl Listing {
    /// A file that cannot be read has no lines.
    pub fn read(path: &Path) -> Listing {
        let bytes = std::fs::read(path).unwrap_or_default();
        Listing { lines: Lines::of(&bytes), bytes }
    }

    pub fn line(&self, line: usize) -> Option<&[u8]> {
        Some(self.bytes[self.lines.range(line)?].trim_ascii_end())
    }

    pub fn excerpt(&self, line: usize, column: usize) -> Option<Excerpt> {
        let (own, first_line) = (self.line(line)?, line.saturating_sub(CONTEXT).max(1));
        let lines = (first_line..=line + CONTEXT).filter_map(|line| self.line(line));
        Some(Excerpt {
            first_line,
            character: decode(&own[..own.len().min(column - 1)]).chars().count() + 1,
            lines: lines.map(|line| decode(line).chars().take(LONGEST_LINE).collect()).collect(),
        })
    }
}
