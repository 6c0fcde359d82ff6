//! Splits C and C++ into tokens, without preprocessing. Comments and directives give none.

use std::ops::Range;

use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct Lexed {
    pub tokens: Vec<Token>,
    /// The macros that the file itself defines, each with how many tokens come before its first definition.
    pub macros: FxHashMap<Vec<u8>, usize>,
    /// The bytes of each directive, from its `#` to the end of its last line.
    pub directives: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub start: u32,
    pub end: u32,
    pub class: Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// An identifier or keyword.
    Word,
    Literal,
    Punctuation,
    /// Part of a template's argument list, brackets included.
    TemplateArgument,
}

impl Token {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

const OPERATORS: [&str; 25] = [
    "<<=", ">>=", "<=>", "->*", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=", "^=", "::",
];
pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

pub(crate) fn lex(bytes: &[u8]) -> Lexed {
    let mut lexed = Lexed::default();
    let mut at = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    // The first token of the directive being read.
    let (mut directive, mut starts_line) = (None, true);
    loop {
        let rest = &bytes[at..];
        let length = match rest {
            [] | [b'\n' | b'\r', ..] => {
                if let Some(first) = directive.take() {
                    if let [_, keyword, name, ..] = lexed.tokens[first..]
                        && &bytes[Token::range(keyword)] == b"define"
                    {
                        lexed.macros.entry(bytes[name.range()].to_vec()).or_insert(first);
                    }
                    lexed.directives.push(lexed.tokens[first].start as usize..at);
                    lexed.tokens.truncate(first);
                }
                if rest.is_empty() {
                    break;
                }
                starts_line = true;
                1
            }
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', b'\n' | b'\r', ..] => 2,
            [byte, ..] if byte.is_ascii_whitespace() => 1,
            [b'/', b'*', comment @ ..] => memchr::memmem::find(comment, b"*/").map_or(rest.len(), |end| end + 4),
            [b'/', b'/', ..] => quoted_length(rest, None),
            [first, ..] => {
                if std::mem::take(&mut starts_line) && *first == b'#' {
                    directive = Some(lexed.tokens.len());
                }
                let (class, length) = token(rest);
                lexed.tokens.push(Token { start: at as u32, end: (at + length) as u32, class });
                length
            }
        };
        at += length;
    }
    mark_template_arguments(bytes, &mut lexed.tokens);
    lexed
}

fn token(rest: &[u8]) -> (Class, usize) {
    match rest {
        [quote @ (b'"' | b'\''), ..] => (Class::Literal, quoted_length(rest, Some(*quote))),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let continues = |at: &usize| match rest[*at] {
                b'+' | b'-' => matches!(rest[at - 1], b'e' | b'E' | b'p' | b'P'),
                b'\'' => rest.get(at + 1).is_some_and(u8::is_ascii_alphanumeric),
                byte => byte == b'.' || is_word_byte(byte),
            };
            (Class::Literal, 1 + (1..rest.len()).take_while(continues).count())
        }
        [first, ..] if is_word_byte(*first) => {
            let length = rest.iter().take_while(|&&byte| is_word_byte(byte)).count();
            match rest.split_at(length) {
                (b"R" | b"LR" | b"uR" | b"UR" | b"u8R", [b'"', raw @ ..]) => {
                    (Class::Literal, length + 1 + raw_length(raw))
                }
                _ => (Class::Word, length),
            }
        }
        [_, second, ..] if !b"<>=.+-&|:".contains(second) => (Class::Punctuation, 1),
        _ => (Class::Punctuation, OPERATORS.iter().find(|op| rest.starts_with(op.as_bytes())).map_or(1, |op| op.len())),
    }
}

/// The length up to and including `closer`, or up to the end of the line.
fn quoted_length(rest: &[u8], closer: Option<u8>) -> usize {
    let mut at = 1;
    loop {
        at += match &rest[at..] {
            [] | [b'\n' | b'\r', ..] => return at,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', _, ..] => 2,
            [byte, ..] if Some(*byte) == closer => return at + 1,
            _ => 1,
        };
    }
}

/// The length of a raw string after its opening quote.
fn raw_length(rest: &[u8]) -> usize {
    let Some(open) = rest.iter().take(17).position(|&byte| byte == b'(') else { return 0 };
    let closer = [b")", &rest[..open], b"\""].concat();
    memchr::memmem::find(rest, &closer).map_or(rest.len(), |end| end + closer.len())
}

/// Finds `name<types>` before `(`, `{` or `::`, so that those brackets are not taken for comparisons.
fn mark_template_arguments(bytes: &[u8], tokens: &mut [Token]) {
    for open in 1..tokens.len() {
        if &bytes[tokens[open].range()] != b"<" || tokens[open - 1].class != Class::Word {
            continue;
        }
        let mut depth = 0;
        for close in open..(tokens.len() - 1).min(open + 40) {
            match &bytes[tokens[close].range()] {
                b"<" => depth += 1,
                b">" => depth -= 1,
                b">>" => depth -= 2,
                b"::" | b"*" | b"&" | b"," => {}
                _ if tokens[close].class == Class::Punctuation => break,
                _ => {}
            }
            if depth <= 0 {
                if depth == 0 && matches!(&bytes[tokens[close + 1].range()], b"(" | b"{" | b"::") {
                    tokens[open..=close].iter_mut().for_each(|token| token.class = Class::TemplateArgument);
                }
                break;
            }
        }
    }
}
