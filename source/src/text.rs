//! One file's bytes, lines and tokens. Lines and columns are counted as clang counts them.

use std::cell::OnceCell;
use std::ops::Range;

use crate::lexer::{self, Class, Lexed};
use crate::lines::{Lines, decode, identity};
use stack_ir::Position;

/// Quotes are cut to this many characters.
const LONGEST_QUOTE: usize = 80;

/// From one position to another just past the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

pub struct SourceText {
    pub(crate) bytes: Vec<u8>,
    pub(crate) lines: Lines,
    lexed: OnceCell<Lexed>,
}

impl SourceText {
    pub fn new(mut bytes: Vec<u8>) -> SourceText {
        bytes.truncate(u32::MAX as usize);
        SourceText { lines: Lines::of(&bytes), bytes, lexed: OnceCell::new() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn lines(&self) -> &Lines {
        &self.lines
    }

    /// The bytes from the first of these tokens to the last. There must be one.
    pub fn extent(&self, tokens: Range<usize>) -> Range<usize> {
        let all = &self.lexed().tokens;
        all[tokens.start].start as usize..all[tokens.end - 1].end as usize
    }

    pub fn tokens(&self) -> Range<usize> {
        0..self.lexed().tokens.len()
    }

    /// The first token that starts at this byte or later.
    pub fn token_from(&self, offset: usize) -> usize {
        self.lexed().tokens.partition_point(|token| (token.start as usize) < offset)
    }

    /// The rest of the line from `position` on.
    pub fn rest_of_line(&self, position: Position) -> Option<&[u8]> {
        self.bytes.get(self.offset(position)?..self.lines.range(position.line as usize)?.end)
    }

    fn offset(&self, position: Position) -> Option<usize> {
        self.lines.range(position.line as usize)?.nth((position.column as usize).checked_sub(1)?)
    }

    pub(crate) fn lexed(&self) -> &Lexed {
        self.lexed.get_or_init(|| lexer::lex(&self.bytes))
    }

    /// Whether a line that starts with `#` lies among these tokens.
    pub fn has_directive(&self, span: Range<usize>) -> bool {
        let tokens = &self.lexed().tokens;
        let bytes = &self.bytes[tokens[span.start].start as usize..tokens[span.end].start as usize];
        bytes.split(|byte| b"\r\n".contains(byte)).any(|line| line.trim_ascii_start().starts_with(b"#"))
    }

    /// The token that starts at `position`. There is none if the compiler read another text.
    pub fn token_at(&self, position: Position) -> Option<usize> {
        let offset = self.offset(position)? as u32;
        self.lexed().tokens.binary_search_by_key(&offset, |token| token.start).ok()
    }

    pub fn first_token_from_line(&self, line: u32) -> Option<usize> {
        Some(self.token_from(self.lines.range(line as usize)?.start))
    }

    /// Where `token` is, in the same file as `model`.
    pub fn position_of(&self, token: usize, model: Position) -> Position {
        let (line, column) = self.lines.place_of(self.lexed().tokens[token].start as usize);
        Position { line, column, ..model }
    }

    /// Where some tokens are, in the same file as `model`.
    pub fn span_of(&self, tokens: Range<usize>, model: Position) -> Span {
        let (line, last) = self.lines.place_of(self.lexed().tokens[tokens.end - 1].end as usize - 1);
        Span { start: self.position_of(tokens.start, model), end: Position { line, column: last + 1, ..model } }
    }

    /// A token's text; empty before the first token, by wrapping, and after the last.
    pub fn spelling(&self, token: usize) -> &[u8] {
        self.lexed().tokens.get(token).map_or(&[], |token| &self.bytes[token.range()])
    }

    pub fn class(&self, token: usize) -> Option<Class> {
        self.lexed().tokens.get(token).map(|token| token.class)
    }

    pub fn defines_macro(&self, token: usize) -> bool {
        self.lexed().macros.get(self.spelling(token)).is_some_and(|&first| first <= token)
    }

    /// The tokens on one line, without comments.
    pub fn quote(&self, span: Range<usize>) -> String {
        self.joined(span, decode)
    }

    /// The quote as baselines know it.
    pub fn identity(&self, span: Range<usize>) -> String {
        self.joined(span, identity)
    }

    fn joined(&self, span: Range<usize>, as_text: fn(&[u8]) -> String) -> String {
        let (mut bytes, mut end) = (Vec::new(), None);
        for token in &self.lexed().tokens[span] {
            if end.replace(token.end).is_some_and(|end| end != token.start) {
                bytes.push(b' ');
            }
            bytes.extend(&self.bytes[token.range()]);
        }
        let text = as_text(&bytes);
        let mut quote: String =
            text.chars().take(LONGEST_QUOTE).map(|c| if c.is_control() { ' ' } else { c }).collect();
        if text.chars().count() > LONGEST_QUOTE {
            quote += "...";
        }
        quote
    }
}
