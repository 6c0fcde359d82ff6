//! The patches that might mend a finding, the likeliest first.

use std::path::Path;

use stack_source::SourceText;

use super::overflow::{Operation, declared_limits};
use super::patch::{Hunk, Patch};
use super::site::{Dialect, Draft, Site};
use super::{includes, order};
use crate::report::Finding;

const MOST_CANDIDATES: usize = 40;

pub struct File<'a> {
    pub path: &'a Path,
    pub text: SourceText,
    pub digest: u64,
}

pub fn candidates(finding: &Finding, file: &File, dialect: Dialect) -> Option<Vec<Patch>> {
    let (text, span) = (&file.text, finding.span?);
    let token =
        |line: usize, column: usize| Some(text.token_from(text.lines().range(line)?.start + column.checked_sub(1)?));
    let check = token(span.start.line, span.start.column)?..token(span.end.line, span.end.column)?;
    let causes = finding.causes.iter().map(|cause| &cause.place);
    let causes =
        causes.map(|it| token(it.line, it.column).filter(|&at| it.file == finding.place.file && at < check.end));
    let causes: Vec<usize> = causes.collect::<Option<_>>()?;
    let first = check.start.min(*causes.iter().min()?);
    let block = text.braces_around(first, check.end).filter(|_| !check.is_empty())?;
    let extent = text.extent(block.clone());
    let site = Site {
        text: SourceText::new(text.bytes()[extent.clone()].into()),
        check: check.start - block.start..check.end - block.start,
        causes: causes.iter().map(|cause| cause - block.start).collect(),
        assumed: finding.becomes.as_ref().and_then(|value| value.parse().ok()),
        dialect,
    };

    let first_line = text.lines().place_of(extent.start).0 as usize;
    let start = text.lines().range(first_line)?.start;
    let end = text.lines().range(text.lines().place_of(extent.end - 1).0 as usize)?.end;
    let before = &text.bytes()[start..extent.start];
    let (before, after) = (before.strip_prefix(b"\xef\xbb\xbf").unwrap_or(before), &text.bytes()[extent.end..end]);
    let whole = |block: &[u8]| [before, block, after].concat();
    let declared = |name: &[u8]| declared_limits(text, check.start, name);
    let patches = drafts(&site, &finding.kinds, declared).into_iter().map(|(draft, header)| Patch {
        file: file.path.into(),
        digest: file.digest,
        description: draft.description,
        hunks: Hunk::between(&whole(site.text.bytes()), &whole(&draft.bytes), first_line),
        include: header.and_then(|header| includes::hunk(text, header, first_line, dialect)),
    });
    // Only one side of an `#if` would be proved.
    let crosses_directive =
        |patch: &Patch| text.directives().any(|it| patch.lines().contains(&(*it.lines.start() as usize)));
    Some(patches.filter(|patch| !patch.hunks.is_empty() && !crosses_directive(patch)).take(MOST_CANDIDATES).collect())
}

/// Each with the header that it needs.
fn drafts(
    site: &Site,
    kinds: &[String],
    declared: impl Fn(&[u8]) -> Option<&'static str>,
) -> Vec<(Draft, Option<&'static str>)> {
    let operations = site.causes.iter().filter_map(|&cause| Operation::at(site, cause));
    let conditions = operations.flat_map(|operation| match kinds.first().map(String::as_str) {
        Some("signed-overflow" | "abs-overflow") => operation.of_integers(&declared),
        Some("pointer-overflow") => operation.of_pointers(),
        _ => Vec::new(),
    });
    let mut drafts = Vec::new();
    for condition in conditions {
        let rewritten = site.with_check(condition.text.as_bytes(), condition.precedence);
        let description = format!("test '{}' instead", rewritten.text.quote(rewritten.check.clone()));
        let in_place = Draft { bytes: rewritten.text.bytes().into(), description: description.clone() };
        let placed = if rewritten.causes.is_empty() { vec![in_place] } else { order::drafts(&rewritten) };
        drafts
            .extend(placed.into_iter().map(|it| (Draft { description: description.clone(), ..it }, condition.header)));
    }
    drafts.extend(order::drafts(site).into_iter().map(|draft| (draft, None)));
    drafts
}
