//! Tries the candidates for the findings of one compile. Those for different functions share each run of clang.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use stack_project::cache::Product;
use stack_project::clang::Reading;
use stack_project::overlay::Overlay;
use stack_project::plan::Job;
use stack_source::SourceText;
use stack_summary::Imports;
use xxhash_rust::xxh3::xxh3_64;

use super::candidates::{File, candidates};
use super::patch::{Batch, Patch};
use super::proof::Original;
use super::site::Dialect;
use crate::analysis::{Analyser, Analysis};
use crate::report::{Finding, Report};
use crate::{gcc, records};

/// Each takes runs of clang of its own.
const MOST_IN_ONE_FUNCTION: usize = 16;

#[derive(Serialize, Deserialize)]
pub struct Patches {
    /// One for each finding that was asked about.
    pub found: Vec<Option<Patch>>,
    pub reading: Reading,
}

impl Product for Patches {
    fn readings(&self) -> &[Reading] {
        std::slice::from_ref(&self.reading)
    }
}

pub struct Trial<'a> {
    pub analyser: &'a Analyser<'a>,
    pub job: &'a Job<'a>,
    pub imports: &'a Imports,
    pub overlay: &'a Overlay,
    pub root: &'a Path,
}

/// A finding, by its index, and a patch for it.
#[derive(Clone, Copy)]
struct Entry<'a> {
    index: usize,
    finding: &'a Finding,
    patch: &'a Patch,
}

impl Trial<'_> {
    /// `analysis` is the compile's as it is, and has the `wanted` findings.
    pub fn patches(&self, analysis: &Analysis, wanted: &[&Finding]) -> Result<Patches> {
        let (paths, unchanged) = self.unchanged(wanted)?;
        let files = BTreeMap::from_iter(paths.iter().map(|(&name, path)| {
            let text = SourceText::new(std::fs::read(unchanged.path_of(path)).unwrap_or_default());
            let dialect = Dialect::of(&self.job.command, path, &text);
            (name, File { path, digest: xxh3_64(text.bytes()), text, dialect })
        }));
        let original = LazyCell::new(|| Original::new(self.analyser.clang, &self.job.command, &unchanged));
        let mut counts = HashMap::<&str, usize>::new();
        let all = Vec::from_iter(wanted.iter().map(|finding| {
            let count = *counts.entry(&finding.function).and_modify(|count| *count += 1).or_default();
            let file = &files[&*finding.place.file];
            let has_effect = |place| original.as_ref().is_ok_and(|it| it.has_effect(file.path, place));
            (count < MOST_IN_ONE_FUNCTION).then(|| candidates(finding, file, has_effect)).flatten().unwrap_or_default()
        }));
        if all.iter().all(Vec::is_empty) {
            return Ok(Patches { found: vec![None; wanted.len()], reading: analysis.reading.clone() });
        }
        let original = original.as_ref().map_err(|error| anyhow!("{error:#}"))?;
        self.search(analysis, original, wanted, Vec::from_iter(all.iter().map(Vec::as_slice)), true)
    }

    /// Those of the patches for other compiles' findings that do no harm to this one, which reads the same file.
    pub fn confirm(&self, analysis: &Analysis, findings: &[&Finding], patches: &[Patch]) -> Result<Patches> {
        let (_, unchanged) = self.unchanged(findings)?;
        let original = Original::new(self.analyser.clang, &self.job.command, &unchanged)?;
        self.search(analysis, &original, findings, patches.chunks(1).collect(), false)
    }

    /// Their files by name, and an overlay that replaces each by itself. Clang may name a file differently once it is
    /// replaced, and `__FILE__` must stay the same.
    fn unchanged<'f>(&self, findings: &[&'f Finding]) -> Result<(BTreeMap<&'f str, PathBuf>, Overlay)> {
        let paths = BTreeMap::from_iter(findings.iter().map(|it| (&*it.place.file, self.root.join(&it.place.file))));
        let mut unchanged = self.overlay.clone();
        for path in paths.values() {
            unchanged.insert(path, &std::fs::read(self.overlay.path_of(path)).unwrap_or_default())?;
        }
        Ok((paths, unchanged))
    }

    /// The first of each finding's patches that passes.
    fn search<'e>(
        &self,
        analysis: &Analysis,
        original: &Original,
        wanted: &[&'e Finding],
        mut pending: Vec<&'e [Patch]>,
        has_findings: bool,
    ) -> Result<Patches> {
        let (before, mut found) = (self.report(analysis, self.overlay), vec![None; wanted.len()]);
        let is_touched = |entry: &Entry| !original.touched(entry.finding, entry.patch).is_empty();
        let prove = |entries: &[Entry<'e>], overlay: &Overlay| {
            let edited = original.edited(overlay).ok()?;
            let holds =
                |it: &Entry| (is_touched(it) || !has_findings) && original.is_mended(it.finding, it.patch, &edited);
            Some(entries.iter().copied().filter(holds).collect())
        };
        let rescan = |entries: &[Entry<'e>], overlay: &Overlay| {
            let gone = if entries.iter().any(is_touched) { self.gone(overlay, &before)? } else { HashSet::new() };
            Some(entries.iter().copied().filter(|it| !has_findings || gone.contains(&it.finding.fingerprint)).collect())
        };
        while let entries @ [_, ..] = &next_round(wanted, &mut pending)[..] {
            for entry in bisect(&bisect(entries, original.overlay, &prove)?, original.overlay, &rescan)? {
                (found[entry.index], pending[entry.index]) = (Some(entry.patch.clone()), &[]);
            }
        }
        Ok(Patches { found, reading: analysis.reading.clone() })
    }

    fn report(&self, analysis: &Analysis, overlay: &Overlay) -> Report {
        let mut report = Report::new(self.root.into(), None);
        records::add_to(&mut report, &analysis.records, self.job, overlay, |_| true);
        report
    }

    /// The fingerprints of the findings that an edit removes. `None` if it breaks the compile, or causes any new doubt.
    fn gone(&self, overlay: &Overlay, before: &Report) -> Option<HashSet<String>> {
        let command = overlay.applied_to(&self.job.command);
        let after = self.report(&self.analyser.analyse(&command, self.imports).ok()?, overlay);
        let mut gone = HashMap::<&str, isize>::new();
        for (report, change) in [(before, 1), (&after, -1)] {
            report.findings.iter().for_each(|finding| *gone.entry(&finding.fingerprint).or_default() += change);
        }
        let is_no_worse = gone.values().all(|&count| count >= 0) && after.undecided.len() <= before.undecided.len();
        let is_accepted = is_no_worse && gcc::accepts(&command, self.job.source, self.analyser.clang.timeout());
        is_accepted.then(|| gone.into_iter().filter(|it| it.1 > 0).map(|it| it.0.into()).collect())
    }
}

/// Takes the next patch of as many findings as go together.
fn next_round<'a>(wanted: &[&'a Finding], pending: &mut [&'a [Patch]]) -> Vec<Entry<'a>> {
    let mut batch = Batch::default();
    let entries = wanted.iter().zip(pending).enumerate().filter_map(|(index, (finding, patches))| {
        let (patch, rest) = patches.split_first().filter(|(patch, _)| batch.admit(&finding.function, patch))?;
        *patches = rest;
        Some(Entry { index, finding, patch })
    });
    entries.collect()
}

/// Those that pass. If the test cannot tell them apart, it gets each half.
fn bisect<'e>(
    entries: &[Entry<'e>],
    base: &Overlay,
    test: &impl Fn(&[Entry<'e>], &Overlay) -> Option<Vec<Entry<'e>>>,
) -> Result<Vec<Entry<'e>>> {
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    let mut batch = Batch::default();
    entries.iter().for_each(|entry| _ = batch.admit(&entry.finding.function, entry.patch));
    match batch.over(base)?.and_then(|overlay| test(entries, &overlay)) {
        None if entries.len() > 1 => {
            let (front, back) = entries.split_at(entries.len() / 2);
            Ok([bisect(front, base, test)?, bisect(back, base, test)?].concat())
        }
        passed => Ok(passed.unwrap_or_default()),
    }
}
