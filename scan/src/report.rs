//! The result of a scan. This is also the JSON format, which `docs/scan.md` describes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use stack_project::command::Caveat;
use stack_project::excerpt::Place;
use stack_project::files;
use stack_project::plan::{self, Failure};
use stack_project::shard::{self, Coverage, Shard};
use stack_source::Lines;

use crate::cli::PROGRAM;

const VERSION: u32 = 1;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Report {
    version: u32,
    /// What the paths are relative to.
    pub root: PathBuf,
    pub shard: Option<Shard>,
    /// A digest of the commands that the whole run covers, and that its shards divide. Older reports have none.
    #[serde(default)]
    pub database: Option<String>,
    /// Whether files were named or excluded.
    pub partial: bool,
    pub summary: Summary,
    pub findings: Vec<Finding>,
    /// The findings that a baseline has.
    pub baselined: Vec<Finding>,
    /// The entries of the baseline that were not found again. Older reports have none.
    #[serde(default)]
    pub gone: Vec<Accepted>,
    /// The revision that the findings are new against.
    #[serde(default)]
    pub since: Option<String>,
    /// The findings that this revision had too.
    #[serde(skip)]
    pub existing: Vec<Finding>,
    /// The file and line of each `NOLINT` that suppresses something.
    #[serde(skip)]
    pub used_suppressions: BTreeSet<(String, usize)>,
    pub undecided: Vec<Undecided>,
    /// Where the plugin saw less than it would like, or has something else to say. Older reports have none.
    #[serde(default)]
    pub notes: Vec<Note>,
    pub failures: Vec<Failure>,
    pub analysed: Vec<String>,
    /// The files that are not C or C++.
    pub skipped: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    pub analysed: usize,
    pub failed: usize,
    pub checks: u64,
    pub undecided: usize,
    pub findings: usize,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Finding {
    #[serde(flatten)]
    pub place: Place,
    pub verdict: Option<String>,
    /// Whose verdict it is. Older reports do not say.
    #[serde(default)]
    pub compiler: Option<String>,
    pub category: Category,
    pub kinds: Vec<String>,
    pub function: String,
    pub message: String,
    pub check: Option<String>,
    /// Where the check is written.
    #[serde(default)]
    pub span: Option<Span>,
    #[serde(default)]
    pub span_in_characters: Option<Span>,
    pub becomes: Option<String>,
    pub input: Option<String>,
    pub hint: String,
    pub fingerprint: String,
    pub causes: Vec<Cause>,
    /// Whether it was found in compiling another file, which includes this one. Older reports do not say.
    #[serde(default)]
    pub included: Option<bool>,
    /// What GitHub's code scanning knows the line by.
    #[serde(default)]
    pub line_hash: Option<String>,
    #[serde(default)]
    pub fix: Option<Fix>,
}

/// Proved for the file as it was, without any other fix.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fix {
    pub description: String,
    pub edits: Vec<Edit>,
}

/// Whole lines, with their endings, from the start of `line` in the finding's file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Edit {
    pub line: usize,
    pub old: String,
    pub new: String,
}

impl Edit {
    /// The line on which the old text ends, and its part of that line. Only a file's last line may lack an ending.
    pub fn end(&self) -> (usize, &str) {
        let (line, column) = Lines::of(self.old.as_bytes()).place_of(self.old.len());
        (self.line + line as usize - 1, &self.old[self.old.len() + 1 - column as usize..])
    }
}

/// An entry of a baseline. The function, kinds and check are for whoever reviews that file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Accepted {
    pub file: String,
    pub function: String,
    pub kinds: Vec<String>,
    pub check: Option<String>,
    pub fingerprint: String,
    /// As in [`Finding`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub included: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub surroundings: Option<String>,
}

/// `a || b`, where `None` is unknown.
pub fn either(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    if a == Some(true) || b == Some(true) { Some(true) } else { a.and(b) }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Unstable,
    Undefined,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cause {
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
}

/// The end is just past the last byte.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub start: Point,
    pub end: Point,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Point {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Note {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The name of the plugin's remark, or of a caveat's topic.
    pub topic: String,
    pub message: String,
}

impl Note {
    pub fn of(file: String, Caveat { topic, message }: Caveat) -> Note {
        Note { file, line: 1, column: 1, topic: format!("{topic:?}"), message }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Undecided {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl Report {
    pub fn new(root: PathBuf, shard: Option<Shard>) -> Report {
        Report { version: VERSION, root, shard, ..Report::default() }
    }

    pub fn merge(paths: &[PathBuf]) -> Result<Report> {
        let (mut reports, mut origins): (Vec<Report>, Vec<&PathBuf>) = Default::default();
        for path in paths {
            reports.extend(files::read_versioned(PROGRAM, path, "report", VERSION)?);
            origins.resize(reports.len(), path);
        }
        shard::check_complete(origins.into_iter().zip(&reports).map(|(path, report)| Coverage {
            path,
            shard: report.shard,
            database: report.database.as_deref(),
            analysed: &report.analysed,
        }))?;
        let mut whole = Report::new(reports[0].root.clone(), None);
        whole.database = reports[0].database.clone();
        whole.database.take_if(|first| reports.iter().any(|report| report.database.as_ref() != Some(first)));
        for report in reports {
            whole.partial |= report.partial;
            whole.summary.checks += report.summary.checks;
            whole.findings.extend(report.findings);
            whole.baselined.extend(report.baselined);
            whole.gone.extend(report.gone);
            whole.since = whole.since.or(report.since);
            whole.undecided.extend(report.undecided);
            whole.notes.extend(report.notes);
            whole.failures.extend(report.failures);
            whole.analysed.extend(report.analysed);
            whole.skipped.extend(report.skipped);
        }
        whole.gone.sort();
        ensure!(
            !whole.analysed.is_empty() || !whole.failures.is_empty() || whole.since.is_some(),
            "these reports have analysed nothing"
        );
        whole.normalise();
        Ok(whole)
    }

    /// Sorts everything and keeps it once, so that the order in which files were analysed does not show.
    pub fn normalise(&mut self) {
        fn sort_once<T: Ord>(items: &mut Vec<T>) {
            items.sort();
            items.dedup();
        }
        for findings in [&mut self.findings, &mut self.baselined] {
            // A header's finding may be latent in one file and removed in another. The worse verdict stays.
            findings.sort_by_cached_key(|finding| {
                (finding.place.clone(), matches!(finding.verdict.as_deref(), Some("latent" | "kept")), finding.clone())
            });
            findings.dedup_by(|a, kept| {
                let is_repeat = a.place.key() == kept.place.key();
                if is_repeat {
                    kept.included = either(kept.included, a.included);
                    kept.fix.take_if(|fix| a.fix.as_ref() != Some(fix));
                }
                is_repeat
            });
        }
        sort_once(&mut self.undecided);
        sort_once(&mut self.notes);
        plan::settle(&mut self.analysed, &mut self.skipped, &mut self.failures);
    }

    /// Whether it has all that the database's commands find.
    pub fn is_whole(&self) -> bool {
        !self.partial && self.shard.is_none() && self.failures.is_empty()
    }

    /// The file, line, column and words of all that is neither a finding nor a failure.
    pub fn remarks(&self) -> impl Iterator<Item = (&str, usize, usize, &str)> {
        let undecided = self.undecided.iter().map(|item| (&*item.file, item.line, item.column, &*item.message));
        undecided.chain(self.notes.iter().map(|note| (&*note.file, note.line, note.column, &*note.message)))
    }

    pub fn count(&mut self) {
        let (analysed, failed) = (self.analysed.len(), self.failures.len());
        self.summary = Summary {
            analysed,
            failed,
            undecided: self.undecided.len(),
            findings: self.findings.len(),
            ..self.summary
        };
    }
}
