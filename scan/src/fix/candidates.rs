//! The patches that might mend a finding, the likeliest first.

use std::path::Path;

use stack_equivalence::Manner;
use stack_source::{BYTE_ORDER_MARK, SourceText};

use super::overflow::{Declared, Operation};
use super::patch::{Hunk, Patch};
use super::site::{Dialect, Draft, Site};
use super::{includes, order};
use crate::report::Finding;

const MOST_CANDIDATES: usize = 40;

pub struct File<'a> {
    pub path: &'a Path,
    pub text: SourceText,
    pub digest: u64,
    pub dialect: Dialect,
}

/// `has_effect` tells whether the compile has a call or a store at a line and column.
pub fn candidates(finding: &Finding, file: &File, has_effect: impl Fn((u32, u32)) -> bool) -> Option<Vec<Patch>> {
    let (text, dialect, span) = (&file.text, file.dialect, finding.span?);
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
    let mut site = Site {
        text: SourceText::new(text.bytes()[extent.clone()].into()),
        check: check.start - block.start..check.end - block.start,
        causes: causes.iter().map(|cause| cause - block.start).collect(),
        assumed: finding.becomes.as_ref().and_then(|value| value.parse().ok()),
        hollow: Vec::new(),
        dialect,
    };
    let place = |token: usize| text.lines().place_of(extent.start + site.text.extent(token..token + 1).start);
    site.hollow = site.invocations().filter(|&name| first < check.start && !has_effect(place(name))).collect();

    let first_line = text.lines().place_of(extent.start).0 as usize;
    let start = text.lines().range(first_line)?.start;
    let end = text.lines().range(text.lines().place_of(extent.end - 1).0 as usize)?.end;
    let before = &text.bytes()[start..extent.start];
    let (before, after) = (before.strip_prefix(BYTE_ORDER_MARK).unwrap_or(before), &text.bytes()[extent.end..end]);
    let whole = |block: &[u8]| [before, block, after].concat();
    let declared = |name: &[u8]| Declared::of(text, check.start, name);
    let (mut drafts, comments) = (drafts(&site, &finding.kinds, declared), size_of_comments(&site.text));
    drafts.retain(|(draft, _)| size_of_comments(&SourceText::new(draft.bytes.clone())) == comments);
    let patches = drafts.into_iter().map(|(draft, header)| Patch {
        file: file.path.into(),
        digest: file.digest,
        description: draft.description,
        manner: draft.manner,
        hunks: Hunk::between(&whole(site.text.bytes()), &whole(&draft.bytes), first_line),
        include: header.and_then(|header| includes::hunk(text, header, first_line, dialect)),
    });
    // Only one side of an `#if` would be proved.
    let crosses_directive =
        |patch: &Patch| text.directives().any(|it| patch.lines().contains(&(*it.lines.start() as usize)));
    Some(patches.filter(|patch| !patch.hunks.is_empty() && !crosses_directive(patch)).take(MOST_CANDIDATES).collect())
}

fn size_of_comments(text: &SourceText) -> usize {
    let visible = |bytes: &[u8]| bytes.iter().filter(|byte| !byte.is_ascii_whitespace()).count();
    let tokens = text.tokens().map(|token| text.spelling(token));
    visible(text.bytes()) - tokens.map(visible).sum::<usize>()
}

/// Each with the header that it needs.
fn drafts(site: &Site, kinds: &[String], declared: impl Fn(&[u8]) -> Declared) -> Vec<(Draft, Option<&'static str>)> {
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
        let in_place =
            Draft { bytes: rewritten.text.bytes().into(), description: description.clone(), manner: Manner::InPlace };
        let placed = if rewritten.causes.is_empty() { vec![in_place] } else { order::drafts(&rewritten) };
        drafts
            .extend(placed.into_iter().map(|it| (Draft { description: description.clone(), ..it }, condition.header)));
    }
    drafts.extend(order::drafts(site).into_iter().map(|draft| (draft, None)));
    drafts
}
