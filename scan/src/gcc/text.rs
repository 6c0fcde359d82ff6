//! A file with its headers included and its macros unexpanded, and variants of it that differ in a check.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use stack_project::files;
use stack_source::{BYTE_ORDER_MARK, Class, Lines, SourceText, splice};

use super::check::{Check, Claim};
use crate::report::Point;

/// They have the type of a comparison in C and in C++.
const TRUTH: [&str; 2] = ["(0 != 0)", "(0 == 0)"];

/// Text to put before a byte.
pub type Insertion = (usize, Vec<u8>);

pub struct Text {
    bytes: Vec<u8>,
    /// For each file, where each run of its lines starts, and the number of the first.
    runs: HashMap<PathBuf, Vec<(Range<usize>, usize)>>,
    lines: Lines,
}

/// Where a check is in the text. A header may be there several times.
pub struct Site<'a> {
    claim: &'a Claim,
    spans: Vec<Range<usize>>,
    /// Of a dead case, with its colon.
    labels: Vec<Range<usize>>,
}

/// The name that stays in the assembly if the check with this index can have this outcome. For a simpler test, the
/// outcome is whether the two differ, and for a case whether it is taken.
pub fn marker(index: usize, outcome: bool) -> String {
    format!("stack_marker_{index}_{outcome}")
}

impl Text {
    /// From the output of `-E -fdirectives-only`, which ran in `directory`.
    pub fn new(bytes: Vec<u8>, directory: &Path) -> Text {
        let lines = Lines::of(&bytes);
        let ranges = (1..).map_while(|number| Some((number, lines.range(number)?)));
        let marks = Vec::from_iter(ranges.filter_map(|(number, range)| Some((number, line_mark(&bytes[range])?))));
        let ends = marks.iter().skip(1).map(|mark| mark.0).chain([usize::MAX]);
        let (mut runs, mut paths) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for ((number, (first, name)), end) in marks.iter().zip(ends) {
            let path: &PathBuf = paths.entry(name).or_insert_with(|| files::resolve(&directory.join(name)));
            runs.entry(path.clone()).or_default().push((number + 1..end, *first));
        }
        Text { bytes, runs, lines }
    }

    /// `None` if GCC does not read the check as the file has it.
    pub fn find<'a>(&self, check: &'a Check) -> Option<Site<'a>> {
        let source = std::fs::read(&check.file).ok()?;
        let spans = self.ranges(check, &source, check.span.start, check.span.end)?;
        // In `a ?: b`, the condition is also the value.
        let after = SourceText::new(self.bytes[spans[0].end..].iter().take(200).copied().collect());
        let next = (0..).find(|&token| after.spelling(token) != b")")?;
        if after.spelling(next) == b"?" && after.spelling(next + 1) == b":" {
            return None;
        }
        let labels = match check.claim {
            Claim::DeadCase(start) => self.ranges(check, &source, start, end_of_label(&source, start)?)?,
            _ => Vec::new(),
        };
        Some(Site { claim: &check.claim, spans, labels })
    }

    fn ranges(&self, check: &Check, source: &[u8], start: Point, end: Point) -> Option<Vec<Range<usize>>> {
        let written = source.get(offset(source, start)?..offset(source, end)?)?;
        let visible = |bytes: &[u8]| Vec::from_iter(bytes.iter().copied().filter(|byte| !b" \t\r\n\\".contains(byte)));
        let in_run = |(lines, first): &(Range<usize>, usize), point: Point| {
            let line = lines.clone().nth(point.line.checked_sub(*first)?)?;
            let dropped =
                if point.line == 1 && source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
            Some(self.lines.range(line)?.start + point.column.checked_sub(1 + dropped)?)
        };
        let ranges = self.runs.get(&check.file)?.iter().filter_map(|run| Some(in_run(run, start)?..in_run(run, end)?));
        let same =
            Vec::from_iter(ranges.filter(|range| self.bytes.get(range.clone()).map(visible) == Some(visible(written))));
        (!same.is_empty()).then_some(same)
    }

    pub fn with(&self, insertions: Vec<Insertion>) -> Vec<u8> {
        splice(&self.bytes, insertions.into_iter().map(|(at, more)| (at..at, more)).collect())
    }
}

impl Site<'_> {
    /// Adds the check's markers, and leaves its meaning.
    pub fn marked(&self, index: usize) -> Vec<Insertion> {
        // Assembly with operands, even none, is not taken to write memory.
        let mark = |outcome| format!("__asm__ __volatile__(\"{}\" : :);", marker(index, outcome));
        let arm = |outcome, value: &str| format!("__extension__ ({{ {} {value}; }})", mark(outcome));
        match self.claim {
            Claim::Constant(_) => {
                around(&self.spans, "((", &format!(") ? {} : {})", arm(true, TRUTH[1]), arm(false, TRUTH[0])))
            }
            Claim::Simpler(test) => {
                let compared = format!("if (stack_value != ({test})) {} else {}", mark(true), mark(false));
                around(
                    &self.spans,
                    "__extension__ ({ int stack_value = !!(",
                    &format!("); {compared} stack_value != 0; }})"),
                )
            }
            // A case before it does not fall into the marker.
            Claim::DeadCase(_) => {
                let switch = around(&self.spans, &format!("({}, ", arm(false, "(void)0")), ")");
                [switch, around(&self.labels, "if (0) { ", &format!(" {} }}", mark(true)))].concat()
            }
        }
    }

    /// Replaces the check by what the finding says that it is, and keeps its side effects. `value` is that of a constant.
    pub fn decided(&self, value: bool) -> Option<Vec<Insertion>> {
        let result = match self.claim {
            Claim::Constant(_) => TRUTH[usize::from(value)],
            Claim::Simpler(test) => test,
            Claim::DeadCase(_) => return None,
        };
        Some(around(&self.spans, "((void)(", &format!("), ({result}))")))
    }
}

fn around(ranges: &[Range<usize>], before: &str, after: &str) -> Vec<Insertion> {
    ranges.iter().flat_map(|range| [(range.start, before.into()), (range.end, after.into())]).collect()
}

/// The number and the file in a line such as `# 12 "a.h" 2`.
fn line_mark(line: &[u8]) -> Option<(usize, String)> {
    let (number, rest) = str::from_utf8(line.strip_prefix(b"# ")?).ok()?.split_once(" \"")?;
    Some((number.parse().ok()?, rest.rsplit_once('"')?.0.replace("\\\"", "\"").replace("\\\\", "\\")))
}

fn offset(source: &[u8], point: Point) -> Option<usize> {
    Some(Lines::of(source).range(point.line)?.start + point.column.checked_sub(1)?)
}

/// Just past the colon of a label that is written on one line.
fn end_of_label(source: &[u8], start: Point) -> Option<Point> {
    let line = source.get(offset(source, start)?..Lines::of(source).range(start.line)?.end)?;
    let is_label = |length: &usize| {
        let text = SourceText::new(line[..*length].into());
        let count = text.tokens().len();
        let is_plain = text.class(0) == Some(Class::Word) && (0..count).all(|token| text.spelling(token) != b"?");
        let is_closed = text.before(count) == b":" && line.get(*length) != Some(&b':');
        is_plain && is_closed && matches!(text.spelling(0), b"case" | b"default")
    };
    let length = (1..=line.len()).filter(|&length| line[length - 1] == b':').find(is_label)?;
    Some(Point { column: start.column + length, ..start })
}
