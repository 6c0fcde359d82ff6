//! The blocks of C, as far as brackets and keywords tell.

use crate::text::SourceText;

/// No block or statement is followed for more tokens than this.
const LONGEST_BLOCK: usize = 4000;

impl SourceText {
    /// Whether `token` is the first bracket or the first brace of `(type){...}`.
    pub fn is_compound_literal(&self, token: usize) -> bool {
        let open = match self.spelling(token) {
            b"{" if self.before(token) == b")" => self.opener(token - 1),
            b"(" if self.closer(token, LONGEST_BLOCK).is_some_and(|close| self.spelling(close + 1) == b"{") => {
                Some(token)
            }
            _ => None,
        };
        open.is_some_and(|open| !self.is_name(open.wrapping_sub(1)) && !self.follows_keyword(open))
    }

    /// The last token of the innermost block that surely holds `token`, unless that is a function's body. The statement
    /// under an `if` or a loop is a block without braces too.
    pub fn end_of_block(&self, token: usize) -> Option<usize> {
        let mut inner = token;
        loop {
            let open = self.opener(inner)?;
            if self.spelling(open) == b"{" {
                let end = self
                    .end_of_substatement(inner)
                    .or_else(|| self.closer(open, LONGEST_BLOCK).filter(|_| self.opens_block(open)));
                if let Some(end) = end {
                    return Some(end).filter(|_| !self.has_directive(open..end));
                }
            }
            inner = open;
        }
    }

    fn follows_keyword(&self, open: usize) -> bool {
        matches!(self.before(open), b"if" | b"for" | b"while" | b"switch")
    }

    /// Whether the token is the last of the head of an `if` or a loop.
    fn ends_head(&self, token: usize) -> bool {
        matches!(self.spelling(token), b"else" | b"do")
            || (self.spelling(token) == b")" && self.opener(token).is_some_and(|open| self.follows_keyword(open)))
    }

    fn opens_block(&self, open: usize) -> bool {
        self.opener(open).is_some() && (matches!(self.before(open), b";" | b"}") || self.ends_head(open - 1))
    }

    fn end_of_substatement(&self, token: usize) -> Option<usize> {
        let mut before = token.checked_sub(1)?;
        while !self.ends_head(before) {
            before = match self.spelling(before) {
                b";" | b"{" | b"}" | b"if" | b"for" | b"while" | b"switch" => return None,
                b")" | b"]" => self.opener(before)?.checked_sub(1)?,
                _ => before.checked_sub(1)?,
            };
        }
        let mut end = token;
        while self.spelling(end) != b";" {
            end = match self.spelling(end) {
                b"" | b"}" => return None,
                b"(" | b"[" | b"{" => self.closer(end, LONGEST_BLOCK)? + 1,
                _ => end + 1,
            };
        }
        Some(end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What follows the block that holds `X`.
    fn after(body: &str) -> Option<String> {
        let text = SourceText::new(format!("void f() {{ {body} }}").into());
        let end = text.end_of_block((0..).find(|&token| text.spelling(token) == b"X").unwrap())?;
        Some(text.quote(end + 1..end + 2))
    }

    #[test]
    fn only_what_is_surely_a_block_ends() {
        for body in ["if (a) { g(X); } b;", "if (a) p = g(X); b;", "a; { T t = { {X} }; } b;", "do p = X; b;"] {
            assert_eq!(after(body).as_deref(), Some("b"), "{body}");
        }
        for body in ["p = X;", "if (p = X) a; else b;", "T t = { X };", "EACH(a) { X; }", "if (a) b; else if (X) c;"] {
            assert_eq!(after(body), None, "{body}");
        }
    }
}
