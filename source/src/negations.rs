//! Strips a condition down to the operand that it tests.

use std::ops::Range;

use crate::expression::{ASSIGNMENT, BITWISE_OR, POSTFIX};
use crate::lexer::Class;
use crate::text::SourceText;

/// The operand under brackets, negations, casts and assignments, and whether the negations are odd.
pub fn under_negations(text: &SourceText, mut span: Range<usize>) -> Option<(Range<usize>, bool)> {
    let mut is_negated = false;
    loop {
        let (first, closer) = (span.start, |open| text.closer(open, span.len()));
        let unary_end = text.extend_right(first, POSTFIX);
        if span.is_empty() {
            return None;
        } else if unary_end < span.end {
            if text.spelling(unary_end) != b"=" {
                let is_one_value =
                    text.precedence(unary_end) == Some(ASSIGNMENT) || text.extend_right(first, BITWISE_OR) >= span.end;
                return is_one_value.then_some((span, is_negated));
            }
            span.start = unary_end + 1;
        } else if matches!(text.spelling(first), b"!" | b"not") {
            (span.start, is_negated) = (first + 1, !is_negated);
        } else if text.spelling(first) == b"(" && closer(first) == Some(span.end - 1) {
            span = first + 1..span.end - 1;
        } else if let Some(close) =
            closer(first).filter(|&close| text.spelling(first) == b"(" && follows_cast(text, first, close))
        {
            span.start = close + 1;
        } else if let Some(open) = bool_cast(text, first).filter(|&open| closer(open) == Some(span.end - 1)) {
            span.start = open;
        } else {
            return is_plain(text, span.clone()).then_some((span, is_negated));
        }
    }
}

/// Whether what comes after the brackets shows them to be a cast, and not a callee or an array.
fn follows_cast(text: &SourceText, open: usize, close: usize) -> bool {
    let is_truth_type = close == open + 2 && matches!(text.spelling(open + 1), b"bool" | b"_Bool" | b"int");
    is_truth_type || text.spelling(close + 1) == b"!" || text.class(close + 1) == Some(Class::Word)
}

/// The bracket of `bool(` or `static_cast<bool>(`.
fn bool_cast(text: &SourceText, first: usize) -> Option<usize> {
    let starts_with =
        |words: &[&str]| words.iter().zip(first..).all(|(word, token)| text.spelling(token) == word.as_bytes());
    let casts: [&[&str]; 2] = [&["bool", "("], &["static_cast", "<", "bool", ">", "("]];
    casts.into_iter().find(|cast| starts_with(cast)).map(|cast| first + cast.len() - 1)
}

/// Whether nothing outside brackets can negate the operand: no `!`, and no macro in the place of an operator.
fn is_plain(text: &SourceText, span: Range<usize>) -> bool {
    let mut token = span.start;
    while token < span.end {
        match text.spelling(token) {
            b"!" | b"not" => return false,
            b"(" | b"[" => token = text.closer(token, span.len()).unwrap_or(span.end),
            _ if text.is_name(token) && token + 1 < span.end && text.is_name(token + 1) => return false,
            _ => {}
        }
        token += 1;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> Option<(String, bool)> {
        let text = SourceText::new(source.into());
        let count = text.tokens().len();
        under_negations(&text, 0..count).map(|(span, is_negated)| (text.quote(span), is_negated))
    }

    #[test]
    fn negations_are_counted_through_brackets_casts_and_assignments() {
        for negated in
            ["!p", "(!p)", "not ((p))", "!(!(!p))", "(int)!p", "!(bool)p", "bool(!p)", "(x = !p)", "!(x = p)"]
        {
            assert_eq!(read(negated), Some(("p".into(), true)), "{negated}");
        }
        for plain in ["p", "!!p", "!(!p)", "!static_cast<bool>(!p)", "!(x = !p)"] {
            assert_eq!(read(plain), Some(("p".into(), false)), "{plain}");
        }
        assert_eq!(read("!a & b"), Some(("!a & b".into(), false)));
        assert_eq!(read("!f(!p)"), Some(("f(!p)".into(), true)));
        assert_eq!([read("NOT p"), read("~!p"), read("!(a, p)")], [None, None, None]);
    }
}
