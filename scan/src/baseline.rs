//! The findings that a project has accepted. They are known by fingerprint, so lines may move.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::files;
use crate::report::{Finding, Report};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u32,
    /// One entry for each finding, so that a second one that looks the same is still new.
    accepted: Vec<Entry>,
}

/// All but the fingerprint is for whoever reviews the file.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    file: String,
    function: String,
    kinds: Vec<String>,
    check: Option<String>,
    fingerprint: String,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Baseline> {
        let parts: Vec<Baseline> = files::read_versioned(path, "baseline", VERSION)?;
        Ok(Baseline { version: VERSION, accepted: parts.into_iter().flat_map(|part| part.accepted).collect() })
    }

    /// All of the report's findings. If it does not cover the project, what `old` says of other files stays.
    pub fn of(report: &Report, old: Option<Baseline>) -> Baseline {
        let entry = |finding: &Finding| {
            let Finding { place, function, kinds, check, fingerprint, .. } = finding.clone();
            Entry { file: place.file, function, kinds, check, fingerprint }
        };
        let mut accepted: Vec<Entry> = report.findings.iter().chain(&report.baselined).map(entry).collect();
        if report.partial || report.shard.is_some() || !report.failures.is_empty() {
            let current: HashSet<String> = accepted.iter().map(|entry| entry.fingerprint.clone()).collect();
            let is_unseen = |entry: &Entry| {
                report.analysed.binary_search(&entry.file).is_err() && !current.contains(&entry.fingerprint)
            };
            accepted.extend(old.into_iter().flat_map(|old| old.accepted).filter(is_unseen));
        }
        accepted.sort();
        Baseline { version: VERSION, accepted }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        files::write_atomically(path, (serde_json::to_string_pretty(self)? + "\n").as_bytes())
    }

    pub fn apply(&self, report: &mut Report) {
        let mut left: HashMap<&str, usize> = HashMap::new();
        self.accepted.iter().for_each(|entry| *left.entry(&entry.fingerprint).or_default() += 1);
        report.findings.append(&mut report.baselined);
        report.normalise();
        (report.baselined, report.findings) = report.findings.drain(..).partition(|finding| {
            left.get_mut(finding.fingerprint.as_str()).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
        });
    }
}
