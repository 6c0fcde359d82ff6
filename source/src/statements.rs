//! The statements of a block, as far as brackets and keywords tell.

use std::ops::Range;

use crate::text::SourceText;

/// No block is followed for more tokens than this, and no statement through more levels.
const LONGEST_BLOCK: usize = 20_000;
const DEEPEST: usize = 200;

impl SourceText {
    /// The innermost braces that hold both tokens, of which `first` is the earlier.
    pub fn braces_around(&self, first: usize, last: usize) -> Option<Range<usize>> {
        let openers = std::iter::successors(self.opener(first), |&open| self.opener(open));
        let braces = openers.filter(|&open| self.spelling(open) == b"{");
        braces.map_while(|open| Some(open..self.closer(open, LONGEST_BLOCK)? + 1)).find(|block| block.contains(&last))
    }

    /// Those of the block that opens at this token. A label counts as one.
    pub fn statements_of(&self, open: usize) -> Option<Vec<Range<usize>>> {
        let (mut start, mut statements) = (open + 1, Vec::new());
        while self.spelling(start) != b"}" {
            let end = self.end_of_statement(start, DEEPEST)?;
            statements.push(start..end);
            start = end;
        }
        Some(statements)
    }

    fn end_of_statement(&self, start: usize, depth: usize) -> Option<usize> {
        let past = |open: usize| Some(self.closer(open, LONGEST_BLOCK)? + 1);
        let inner = |start: usize| self.end_of_statement(start, depth.checked_sub(1)?);
        let up_to = |last: &[u8]| {
            let mut token = start;
            while self.spelling(token) != last {
                token = past(token).filter(|_| self.spelling(token) != b"}")?;
            }
            Some(token + 1)
        };
        match self.spelling(start) {
            b"{" => past(start),
            b"if" => {
                let end = inner(past(start + 1 + usize::from(self.spelling(start + 1) == b"constexpr"))?)?;
                if self.spelling(end) == b"else" { inner(end + 1) } else { Some(end) }
            }
            b"for" | b"while" | b"switch" | b"catch" => inner(past(start + 1)?),
            b"do" => inner(inner(start + 1)?),
            b"try" => inner(start + 1),
            b"case" => up_to(b":"),
            _ if self.spelling(start + 1) == b":" => Some(start + 2),
            _ => match self.invocation_at(start) {
                // A macro that stands for the head of a loop.
                Some(head) if self.spelling(head.end) == b"{" => past(head.end),
                _ => up_to(b";"),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_ends_where_c_says() {
        let parts = [
            "int a[] = {1};",
            "if (a) b; else if (c) {}",
            "do x; while (y);",
            "out:",
            "EACH(i) { j; }",
            "case 1:",
            ";",
        ];
        let text = SourceText::new(format!("{{ {} }}", parts.join(" ")).into());
        assert_eq!(Vec::from_iter(text.statements_of(0).unwrap().into_iter().map(|it| text.quote(it))), parts);
        assert_eq!(SourceText::new("{ a; b }".into()).statements_of(0), None);
        assert_eq!(SourceText::new("{ if (a) ".into()).statements_of(0), None);
    }
}
