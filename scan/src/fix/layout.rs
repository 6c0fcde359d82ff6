//! Takes a statement out of a text with its lines and comments, as a person would.

use std::ops::Range;

use stack_source::SourceText;

/// The whole lines of a statement that shares them with no other.
pub struct Paragraph {
    /// With the comments right above it and after it.
    pub bytes: Range<usize>,
    /// The same, with a blank line after it if it also has one before.
    pub with_gap: Range<usize>,
    pub indentation: Vec<u8>,
    pub line_ending: Vec<u8>,
}

impl Paragraph {
    pub fn of(text: &SourceText, statement: &Range<usize>) -> Option<Paragraph> {
        let (bytes, extent) = (text.bytes(), text.extent(statement.clone()));
        let line_of = |offset: usize| text.lines().range(text.lines().place_of(offset).0 as usize);
        let is_blank = |line: &Range<usize>| bytes[line.clone()].trim_ascii().is_empty();
        let (first, last) = (line_of(extent.start)?, line_of(extent.end - 1)?);
        let (indentation, after) = (&bytes[first.start..extent.start], &bytes[extent.end..last.end]);
        let count = |part: &[u8]| memchr::memmem::find_iter(after, part).count();
        let is_followed = text.extent(statement.end..statement.end + 1).start < last.end || count(b"/*") > count(b"*/");
        if !indentation.trim_ascii().is_empty() || is_followed {
            return None;
        }
        let floor = line_of(text.extent(statement.start - 1..statement.start).end - 1)?.end;
        let above = std::iter::successors(line_of(first.start - 1), |line| line_of(line.start.checked_sub(1)?));
        let top = above.take_while(|line| line.start >= floor && !is_blank(line)).last().map(|line| line.start);
        let is_comment = |&top: &usize| matches!(bytes[top..].trim_ascii_start(), [b'/', b'/' | b'*', ..]);
        let start = top.filter(is_comment).unwrap_or(first.start);
        let gap = line_of(last.end).filter(|next| is_blank(next) && line_of(start - 1).is_some_and(|it| is_blank(&it)));
        Some(Paragraph {
            bytes: start..last.end,
            with_gap: start..gap.map_or(last.end, |gap| gap.end),
            indentation: indentation.into(),
            line_ending: line_ending(&bytes[last]).into(),
        })
    }
}

/// That of the first line.
pub fn line_ending(text: &[u8]) -> &'static [u8] {
    match memchr::memchr2(b'\r', b'\n', text).map(|at| &text[at..]) {
        Some([b'\r', b'\n', ..]) => b"\r\n",
        Some([b'\r', ..]) => b"\r",
        _ => b"\n",
    }
}
