//! Changes to whole lines of a file, as bytes.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices};
use stack_equivalence::Manner;
use stack_project::overlay::Overlay;
use stack_source::{BYTE_ORDER_MARK, Lines, decode, splice};
use xxhash_rust::xxh3::xxh3_64;

use crate::report::{Edit, Fix};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    /// Resolved.
    pub file: PathBuf,
    /// Of the text that it was proved for.
    pub digest: u64,
    pub description: String,
    pub manner: Manner,
    pub hunks: Vec<Hunk>,
    /// The `#include` that it adds.
    pub include: Option<Hunk>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Hunk {
    pub line: usize,
    pub count: usize,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

impl Hunk {
    /// From two versions of the lines that start at `first_line`.
    pub fn between(old: &[u8], new: &[u8], first_line: usize) -> Vec<Hunk> {
        let [old, new] = [old, new].map(|text| Vec::from_iter(Lines::of(text).ranges().map(|line| &text[line])));
        let changes = capture_diff_slices(Algorithm::Myers, &old, &new).into_iter();
        let hunks = changes.filter(|change| change.tag() != DiffTag::Equal).map(|change| Hunk {
            line: first_line + change.old_range().start,
            count: change.old_range().len(),
            old: old[change.old_range()].concat(),
            new: new[change.new_range()].concat(),
        });
        hunks.collect()
    }
}

impl Patch {
    /// From the first line that it changes to the last, without its `#include`.
    pub fn lines(&self) -> Range<usize> {
        let end = self.hunks.iter().map(|hunk| hunk.line + hunk.count).max().unwrap_or(0);
        self.hunks.first().map_or(0, |hunk| hunk.line)..end
    }

    pub fn as_fix(&self) -> Fix {
        let edit = |hunk: &Hunk| Edit { line: hunk.line, old: decode(&hunk.old), new: decode(&hunk.new) };
        Fix { description: self.description.clone(), edits: self.include.iter().chain(&self.hunks).map(edit).collect() }
    }
}

/// Patches that do not touch each other. Each was proved alone, so a function has only one.
#[derive(Default)]
pub struct Batch<'a>(BTreeMap<&'a Path, BTreeMap<&'a str, &'a Patch>>);

impl<'a> Batch<'a> {
    /// Whether it fits in.
    pub fn admit(&mut self, function: &'a str, patch: &'a Patch) -> bool {
        let (others, own) = (self.0.entry(&patch.file).or_default(), patch.lines());
        let is_apart = |other: &&Patch| other.lines().end <= own.start || own.end <= other.lines().start;
        let fits = !others.contains_key(function) && others.values().all(is_apart);
        others.extend(fits.then_some((function, patch)));
        fits
    }

    /// The new text of each file, or `None` if it is no longer what its patches were proved for.
    pub fn texts(&self, overlay: &Overlay) -> impl Iterator<Item = (&'a Path, Option<Vec<u8>>)> {
        self.0.iter().map(|(&file, patches)| {
            let text = std::fs::read(overlay.path_of(file)).unwrap_or_default();
            let digest = xxh3_64(&text);
            let hunks = patches.values().flat_map(|patch| patch.include.iter().chain(&patch.hunks));
            (file, patches.values().all(|patch| patch.digest == digest).then(|| apply(&text, hunks.collect())))
        })
    }

    pub fn over(&self, overlay: &Overlay) -> Result<Option<Overlay>> {
        let mut changed = overlay.clone();
        for (file, text) in self.texts(overlay) {
            let Some(text) = text else { return Ok(None) };
            changed.insert(file, &text)?;
        }
        Ok(Some(changed))
    }
}

fn apply(text: &[u8], mut hunks: Vec<&Hunk>) -> Vec<u8> {
    hunks.sort();
    hunks.dedup();
    let (lines, mark) = (Lines::of(text), if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 });
    let edits = hunks.iter().enumerate().map(|(index, hunk)| {
        let start = lines.range(hunk.line).map_or(text.len(), |line| line.start).max(mark);
        // Of the includes that go to one place, only the last keeps its blank line.
        let is_followed = hunks.get(index + 1).is_some_and(|it| it.line == hunk.line && it.new.starts_with(b"#"));
        let first_line = Lines::of(&hunk.new).range(1).filter(|_| is_followed && hunk.new.starts_with(b"#"));
        (start..start + hunk.old.len(), hunk.new[first_line.unwrap_or(0..hunk.new.len())].to_vec())
    });
    splice(text, edits.collect())
}
