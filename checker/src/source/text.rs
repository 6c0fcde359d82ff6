//! One file's bytes, lines and tokens. Lines and columns are counted as clang counts them.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::lexer::{self, Class, Lexed};
use crate::ir::Position;

/// Quotes are cut to this many characters.
const LONGEST_QUOTE: usize = 80;

pub(crate) struct SourceText {
    pub(super) bytes: Vec<u8>,
    line_starts: Vec<usize>,
    lexed: OnceCell<Lexed>,
    inner_members: OnceCell<FxHashSet<String>>,
}

impl SourceText {
    pub fn new(mut bytes: Vec<u8>) -> SourceText {
        bytes.truncate(u32::MAX as usize);
        let breaks = memchr::memchr2_iter(b'\n', b'\r', &bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let line_starts = std::iter::once(0).chain(breaks.map(|at| at + 1)).collect();
        SourceText { bytes, line_starts, lexed: OnceCell::new(), inner_members: OnceCell::new() }
    }

    /// The rest of the line from `position` on.
    pub fn rest_of_line(&self, position: Position) -> Option<&[u8]> {
        self.bytes.get(self.offset(position)?..self.line_range(position.line)?.end)
    }

    fn line_range(&self, line: u32) -> Option<Range<usize>> {
        let start = *self.line_starts.get((line as usize).checked_sub(1)?)?;
        Some(start..self.line_starts.get(line as usize).copied().unwrap_or(self.bytes.len()))
    }

    fn offset(&self, position: Position) -> Option<usize> {
        self.line_range(position.line)?.nth((position.column as usize).checked_sub(1)?)
    }

    pub(super) fn line_of(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    fn lexed(&self) -> &Lexed {
        self.lexed.get_or_init(|| lexer::lex(&self.bytes))
    }

    pub(super) fn inner_members(&self) -> &FxHashSet<String> {
        self.inner_members.get_or_init(|| super::members::inner_members(self))
    }

    /// Whether a line that starts with `#` lies among these tokens.
    pub(super) fn has_directive(&self, span: Range<usize>) -> bool {
        let tokens = &self.lexed().tokens;
        let bytes = &self.bytes[tokens[span.start].start as usize..tokens[span.end].start as usize];
        bytes.split(|byte| b"\r\n".contains(byte)).any(|line| line.trim_ascii_start().starts_with(b"#"))
    }

    /// The token that starts at `position`. There is none if the compiler read another text.
    pub(super) fn token_at(&self, position: Position) -> Option<usize> {
        let offset = self.offset(position)? as u32;
        self.lexed().tokens.binary_search_by_key(&offset, |token| token.start).ok()
    }

    pub(super) fn first_token_from_line(&self, line: u32) -> Option<usize> {
        let start = self.line_range(line)?.start as u32;
        Some(self.lexed().tokens.partition_point(|token| token.start < start))
    }

    /// Where `token` is, in the same file as `model`.
    pub(super) fn position_of(&self, token: usize, model: Position) -> Position {
        let start = self.lexed().tokens[token].start as usize;
        let line = self.line_of(start);
        Position { line, column: (start - self.line_starts[line as usize - 1]) as u32 + 1, ..model }
    }

    /// A token's text; empty before the first token, by wrapping, and after the last.
    pub(super) fn spelling(&self, token: usize) -> &[u8] {
        self.lexed().tokens.get(token).map_or(&[], |token| &self.bytes[token.range()])
    }

    pub(super) fn class(&self, token: usize) -> Option<Class> {
        self.lexed().tokens.get(token).map(|token| token.class)
    }

    pub(super) fn defines_macro(&self, token: usize) -> bool {
        self.lexed().macros.contains(self.spelling(token))
    }

    /// The tokens on one line, without comments. Text that is not UTF-8 is read as Latin-1.
    pub(super) fn quote(&self, span: Range<usize>) -> String {
        let (mut bytes, mut end) = (Vec::new(), None);
        for token in &self.lexed().tokens[span] {
            if end.replace(token.end).is_some_and(|end| end != token.start) {
                bytes.push(b' ');
            }
            bytes.extend(&self.bytes[token.range()]);
        }
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|error| error.as_bytes().iter().map(|&byte| char::from(byte)).collect());
        let mut quote: String =
            text.chars().take(LONGEST_QUOTE).map(|c| if c.is_control() { ' ' } else { c }).collect();
        if text.chars().count() > LONGEST_QUOTE {
            quote += "...";
        }
        quote
    }
}
