//! Tries the candidates for the findings of one compile. Those for different functions share each run of clang.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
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
        let paths: BTreeMap<&str, PathBuf> =
            wanted.iter().map(|it| (&*it.place.file, self.root.join(&it.place.file))).collect();
        let (mut files, mut unchanged) = (HashMap::new(), self.overlay.clone());
        for (&name, path) in &paths {
            let bytes = std::fs::read(self.overlay.path_of(path)).unwrap_or_default();
            // Clang may name a file differently once it is replaced, and `__FILE__` must stay the same.
            unchanged.insert(path, &bytes)?;
            files.insert(name, File { path, digest: xxh3_64(&bytes), text: SourceText::new(bytes) });
        }
        let (dialect, mut counts) = (Dialect::of(&self.job.command), HashMap::<&str, usize>::new());
        let all = Vec::from_iter(wanted.iter().map(|finding| {
            let count = *counts.entry(&finding.function).and_modify(|count| *count += 1).or_default();
            let found =
                (count < MOST_IN_ONE_FUNCTION).then(|| candidates(finding, &files[&*finding.place.file], dialect));
            found.flatten().unwrap_or_default()
        }));
        let mut found = vec![None; wanted.len()];
        if all.iter().any(|patches| !patches.is_empty()) {
            let original = Original::new(self.analyser.clang, &self.job.command, &unchanged)?;
            let (before, mut pending) =
                (self.report(analysis, self.overlay), Vec::from_iter(all.iter().map(Vec::as_slice)));
            while let entries @ [_, ..] = &next_round(wanted, &mut pending)[..] {
                let proved = bisect(entries, &unchanged, &|entries, overlay| {
                    let edited = original.edited(overlay).ok()?;
                    Some(
                        entries
                            .iter()
                            .copied()
                            .filter(|it| original.is_mended(it.finding, it.patch, &edited))
                            .collect(),
                    )
                })?;
                for entry in bisect(&proved, &unchanged, &|entries, overlay| self.cured(entries, overlay, &before))? {
                    (found[entry.index], pending[entry.index]) = (Some(entry.patch.clone()), &[]);
                }
            }
        }
        Ok(Patches { found, reading: analysis.reading.clone() })
    }

    fn report(&self, analysis: &Analysis, overlay: &Overlay) -> Report {
        let mut report = Report::new(self.root.into(), None);
        records::add_to(&mut report, &analysis.records, self.job, overlay, |_| true);
        report
    }

    /// Those whose finding is gone. `None` if the patches together break the compile, or cause any new doubt.
    fn cured<'e>(&self, entries: &[Entry<'e>], overlay: &Overlay, before: &Report) -> Option<Vec<Entry<'e>>> {
        let command = overlay.applied_to(&self.job.command);
        let after = self.report(&self.analyser.analyse(&command, self.imports).ok()?, overlay);
        let mut gone = HashMap::<&str, isize>::new();
        for (report, change) in [(before, 1), (&after, -1)] {
            report.findings.iter().for_each(|finding| *gone.entry(&finding.fingerprint).or_default() += change);
        }
        let is_no_worse = gone.values().all(|&count| count >= 0) && after.undecided.len() <= before.undecided.len();
        let is_accepted = is_no_worse && gcc::accepts(&command, self.job.source, self.analyser.clang.timeout());
        is_accepted
            .then(|| entries.iter().copied().filter(|it| gone.get(&*it.finding.fingerprint) > Some(&0)).collect())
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
