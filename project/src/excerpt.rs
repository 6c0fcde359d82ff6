//! A place in a source file, and the lines around it that a report shows.

use std::ops::RangeInclusive;
use std::path::Path;

use serde::{Deserialize, Serialize};
use stack_source::{Lines, decode};

/// How many lines are kept before and after a place, and how many characters of each.
const CONTEXT: usize = 2;
const LONGEST_LINE: usize = 1000;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
    /// In bytes, as clang counts.
    pub column: usize,
    pub excerpt: Option<Excerpt>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Excerpt {
    pub first_line: usize,
    /// The column, in characters.
    pub character: usize,
    pub lines: Vec<String>,
}

impl Place {
    pub fn key(&self) -> (&str, usize, usize) {
        (&self.file, self.line, self.column)
    }

    /// The line of the place itself.
    pub fn source_line(&self) -> Option<&str> {
        let excerpt = self.excerpt.as_ref()?;
        excerpt.lines.get(self.line.checked_sub(excerpt.first_line)?).map(String::as_str)
    }
}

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

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// A column in bytes as one in characters.
    pub fn character(&self, line: usize, column: usize) -> Option<usize> {
        let text = self.line(line)?;
        Some(decode(&text[..text.len().min(column - 1)]).chars().count() + 1)
    }

    pub fn line(&self, line: usize) -> Option<&[u8]> {
        Some(self.bytes[self.lines.range(line)?].trim_ascii_end())
    }

    pub fn excerpt(&self, line: usize, column: usize) -> Option<Excerpt> {
        self.excerpt_of(line.saturating_sub(CONTEXT).max(1)..=line + CONTEXT, line, column)
    }

    /// The `lines`, for a place in one of them.
    pub fn excerpt_of(&self, lines: RangeInclusive<usize>, line: usize, column: usize) -> Option<Excerpt> {
        let (character, first_line) = (self.character(line, column)?, *lines.start());
        let lines = lines.filter_map(|line| self.line(line));
        Some(Excerpt {
            first_line,
            character,
            lines: lines.map(|line| decode(line).chars().take(LONGEST_LINE).collect()).collect(),
        })
    }
}
