//! The findings that a project has accepted. They are known by fingerprint, so lines may move.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use stack_project::{files, outputs};

use crate::cli::PROGRAM;
use crate::report::{Finding, Report, either};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u32,
    /// One entry for each finding, so that a second one that looks the same is still new.
    accepted: Vec<Entry>,
}

/// The function, kinds and check are for whoever reviews the file.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    file: String,
    function: String,
    kinds: Vec<String>,
    check: Option<String>,
    fingerprint: String,
    /// As in [`Finding`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    included: Option<bool>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Baseline> {
        let parts: Vec<Baseline> = files::read_versioned(PROGRAM, path, "baseline", VERSION)?;
        Ok(Baseline { version: VERSION, accepted: parts.into_iter().flat_map(|part| part.accepted).collect() })
    }

    /// All of the report's findings. If it does not cover the project, what `old` has from other commands stays.
    pub fn of(report: &Report, old: Option<Baseline>) -> Baseline {
        let entry = |finding: &Finding| {
            let Finding { place, function, kinds, check, fingerprint, included, .. } = finding.clone();
            Entry { file: place.file, function, kinds, check, fingerprint, included }
        };
        let mut accepted: Vec<Entry> = report.findings.iter().chain(&report.baselined).map(entry).collect();
        if report.partial || report.shard.is_some() || !report.failures.is_empty() {
            let mut found_again: HashMap<String, Vec<usize>> = HashMap::new();
            for (index, entry) in accepted.iter().enumerate() {
                found_again.entry(entry.fingerprint.clone()).or_default().push(index);
            }
            for entry in old.into_iter().flat_map(|old| old.accepted) {
                let is_covered = entry.included == Some(false) && report.analysed.binary_search(&entry.file).is_ok();
                match found_again.get_mut(&entry.fingerprint).and_then(Vec::pop) {
                    Some(index) => accepted[index].included = either(accepted[index].included, entry.included),
                    None if is_covered => {}
                    None => accepted.push(entry),
                }
            }
        }
        accepted.sort();
        Baseline { version: VERSION, accepted }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        outputs::write(path, (serde_json::to_string_pretty(self)? + "\n").as_bytes())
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
