//! `NOLINT` comments, with clang-tidy's meaning.

use std::ops::RangeInclusive;

use wildmatch::WildMatch;

use crate::lines::decode;
use crate::text::SourceText;

#[derive(Default)]
pub struct Suppressions {
    comments: Vec<Comment>,
    /// The lines of each `NOLINTBEGIN` and `NOLINTEND` without a partner. They suppress nothing.
    pub unmatched: Vec<u32>,
}

struct Comment {
    line: u32,
    covered: RangeInclusive<u32>,
    /// Its list of globs; `None` for all checks.
    checks: Option<String>,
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
                b"NOLINT" => found.comments.push(Comment { line, covered: line..=line, checks }),
                b"NOLINTNEXTLINE" => found.comments.push(Comment { line, covered: line + 1..=line + 1, checks }),
                b"NOLINTBEGIN" => open.push((line, checks)),
                b"NOLINTEND" => match open.pop_if(|begin| begin.1 == checks) {
                    Some((first, _)) => found.comments.push(Comment { line: first, covered: first..=line, checks }),
                    None => found.unmatched.push(line),
                },
                _ => {}
            }
        }
        found.unmatched.extend(open.into_iter().map(|begin| begin.0));
        found
    }

    /// The lines of the comments that suppress a finding with any of these kinds on any of these lines.
    pub fn covering(&self, lines: RangeInclusive<u32>, kinds: &[&str]) -> Vec<u32> {
        let names = |checks: &str, kind: &str| {
            // The last glob that matches decides, and one with a leading minus excludes.
            let decisive = checks.rsplit(',').find(|glob| {
                let glob = WildMatch::new(glob.strip_prefix('-').unwrap_or(glob));
                glob.matches("stack") || glob.matches(&format!("stack-{kind}"))
            });
            decisive.is_some_and(|glob| !glob.starts_with('-'))
        };
        let here =
            self.comments.iter().filter(|it| it.covered.start() <= lines.end() && lines.start() <= it.covered.end());
        let fitting =
            here.filter(|it| it.checks.as_ref().is_none_or(|list| kinds.iter().any(|&kind| names(list, kind))));
        fitting.map(|comment| comment.line).collect()
    }

    /// Each glob that is meant for Stack, with the line of its comment. One with a leading minus excludes.
    pub fn own_globs(&self) -> impl Iterator<Item = (u32, &str)> {
        let globs = self
            .comments
            .iter()
            .flat_map(|it| it.checks.iter().flat_map(|list| list.split(',')).map(|glob| (it.line, glob)));
        globs.filter(|(_, glob)| glob.trim_start_matches('-').to_lowercase().starts_with("stack"))
    }

    /// Those of them that match none of these kinds.
    pub fn misspelt<'a>(&'a self, kinds: &'a [&str]) -> impl Iterator<Item = (u32, &'a str)> {
        self.own_globs().filter(|(_, glob)| {
            let glob = WildMatch::new(glob.trim_start_matches('-'));
            !glob.matches("stack") && !kinds.iter().any(|kind| glob.matches(&format!("stack-{kind}")))
        })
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
        let covers = |comment: &str| !read(comment).covering(1..=1, &["null-deref"]).is_empty();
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
        assert!(matched.covering(2..=2, &["null-deref"]) == [1] && matched.covering(4..=4, &["null-deref"]).is_empty());
        let unmatched = read("// NOLINTBEGIN(stack)\n\n// NOLINTEND\n");
        assert!(unmatched.covering(2..=2, &["null-deref"]).is_empty());
        assert_eq!(unmatched.unmatched, [3, 1]);
    }
}
