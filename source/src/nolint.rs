//! `NOLINT` comments, with clang-tidy's meaning.

use std::ops::RangeInclusive;

use wildmatch::WildMatch;

use crate::lines::decode;
use crate::text::SourceText;

#[derive(Default)]
pub struct Suppressions {
    /// The lines that each comment covers, and its list of checks; `None` for all.
    ranges: Vec<(RangeInclusive<u32>, Option<String>)>,
    /// The lines of each `NOLINTBEGIN` and `NOLINTEND` without a partner. They suppress nothing.
    pub unmatched: Vec<u32>,
}

impl Suppressions {
    pub fn read(text: &SourceText) -> Suppressions {
        let (mut found, mut open) = (Suppressions::default(), Vec::new());
        for start in memchr::memmem::find_iter(&text.bytes, b"NOLINT") {
            let (line, rest) = (text.lines.place_of(start).0, &text.bytes[start..]);
            let (word, rest) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
            let end = rest
                .iter()
                .position(|byte| b")\n\r".contains(byte))
                .filter(|&end| rest[0] == b'(' && rest[end] == b')');
            let checks = end.map(|end| decode(&rest[1..end]).split_whitespace().collect::<String>());
            match word {
                b"NOLINT" => found.ranges.push((line..=line, checks)),
                b"NOLINTNEXTLINE" => found.ranges.push((line + 1..=line + 1, checks)),
                b"NOLINTBEGIN" => open.push((line, checks)),
                b"NOLINTEND" => match open.pop_if(|begin| begin.1 == checks) {
                    Some((first, _)) => found.ranges.push((first..=line, checks)),
                    None => found.unmatched.push(line),
                },
                _ => {}
            }
        }
        found.unmatched.extend(open.into_iter().map(|begin| begin.0));
        found
    }

    /// Whether a finding with any of these kinds is suppressed on this line.
    pub fn covers(&self, line: u32, kinds: &[&str]) -> bool {
        let names = |checks: &str, kind: &str| {
            // The last glob that matches decides, and one with a leading minus excludes.
            let decisive = checks.rsplit(',').find(|glob| {
                let glob = WildMatch::new(glob.strip_prefix('-').unwrap_or(glob));
                glob.matches("stack") || glob.matches(&format!("stack-{kind}"))
            });
            decisive.is_some_and(|glob| !glob.starts_with('-'))
        };
        let mut here = self.ranges.iter().filter(|range| range.0.contains(&line));
        here.any(|(_, checks)| checks.as_ref().is_none_or(|checks| kinds.iter().any(|&kind| names(checks, kind))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> Suppressions {
        Suppressions::read(&SourceText::new(source.into()))
    }

    #[test]
    fn lists_are_globs() {
        let covers = |comment: &str| read(comment).covers(1, &["null-deref"]);
        for comment in [
            "// NOLINT",
            "// NOLINT(*)",
            "// NOLINT(stack)",
            "/* NOLINT(other, stack-null-deref) */",
            "// NOLINT(stack-*-d*)",
        ] {
            assert!(covers(comment), "{comment}");
        }
        for comment in [
            "// NOLINT()",
            "// NOLINT(stack-null)",
            "// NOLINT(stacks)",
            "// NOLINTED",
            "// NOLINT(*,-stack)",
            "// NOLINTNEXTLINE",
        ] {
            assert!(!covers(comment), "{comment}");
        }
    }

    #[test]
    fn a_block_needs_the_same_list_at_both_ends() {
        let matched = read("// NOLINTBEGIN(stack)\r\n\r\n// NOLINTEND(stack)\r\n");
        assert!(matched.covers(2, &["null-deref"]) && !matched.covers(4, &["null-deref"]));
        let unmatched = read("// NOLINTBEGIN(stack)\n\n// NOLINTEND\n");
        assert!(!unmatched.covers(2, &["null-deref"]));
        assert_eq!(unmatched.unmatched, [3, 1]);
    }
}
