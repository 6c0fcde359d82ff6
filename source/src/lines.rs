//! Bytes as lines and as text. `stack-scan` shares this layer, so that it counts and shows lines as the plugin does.

use std::ops::Range;

/// Byte-order marks are honoured. What is not UTF-8 is most likely Western.
pub fn decode(bytes: &[u8]) -> String {
    let mut detector = chardetng::EncodingDetector::new();
    detector.feed(bytes, true);
    let encoding: &encoding_rs::Encoding = detector.guess(Some(b"fr"), true);
    encoding.decode(bytes).0.into_owned()
}

/// The characters that go into a fingerprint. Baselines store those, so no library's guess may change them: unless the
/// bytes are UTF-8, the format counts each as one character.
pub fn identity(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| encoding_rs::mem::decode_latin1(bytes).into_owned(), str::to_owned)
}

/// Where each line starts. As for clang, a line ends with LF, CR or both, and the first is number 1.
pub struct Lines {
    starts: Vec<usize>,
    length: usize,
}

impl Lines {
    pub fn of(bytes: &[u8]) -> Lines {
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        Lines { starts: std::iter::once(0).chain(breaks.map(|at| at + 1)).collect(), length: bytes.len() }
    }

    /// The bytes of a line, with its ending.
    pub fn range(&self, line: usize) -> Option<Range<usize>> {
        let range = *self.starts.get(line.checked_sub(1)?)?..self.starts.get(line).copied().unwrap_or(self.length);
        (!range.is_empty()).then_some(range)
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        (1..).map_while(|line| self.range(line))
    }

    /// The line and column of a byte.
    pub fn place_of(&self, offset: usize) -> (u32, u32) {
        let line = self.starts.partition_point(|&start| start <= offset);
        (line as u32, (offset - self.starts[line - 1]) as u32 + 1)
    }
}

/// Replaces ranges that do not overlap.
pub fn splice(text: &[u8], mut edits: Vec<(Range<usize>, Vec<u8>)>) -> Vec<u8> {
    edits.sort_by_key(|edit| (edit.0.start, edit.0.end));
    let (mut result, mut done) = (Vec::new(), 0);
    for (range, replacement) in edits {
        result.extend(text.get(done..range.start).unwrap_or_default());
        result.extend(replacement);
        done = range.end.max(done);
    }
    result.extend(&text[done..]);
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_ending_ends_one_line() {
        let lines = Lines::of(b"a\r\nb\rc\n");
        assert_eq!([1, 2, 3, 4].map(|line| lines.range(line)), [Some(0..3), Some(3..5), Some(5..7), None]);
        assert_eq!(lines.place_of(4), (2, 2));
    }

    #[test]
    fn text_is_the_same_however_it_was_saved() {
        for saved in [
            &b"d\xc3\xa9j\xc3\xa0"[..],
            b"\xef\xbb\xbfd\xc3\xa9j\xc3\xa0",
            b"d\xe9j\xe0",
            b"\xff\xfed\0\xe9\0j\0\xe0\0",
        ] {
            assert_eq!(decode(saved), "d\u{e9}j\u{e0}");
        }
    }
}
