//! The result of a run. This is also the JSON format, which `docs/equiv.md` describes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use stack_project::excerpt::Place;
use stack_project::files;
use stack_project::plan::{self, Failure};
use stack_project::shard::{self, Coverage, Shard};

use crate::cli::PROGRAM;

const VERSION: u32 = 1;

/// The reason of a function on which the prover panicked.
pub const INTERNAL_ERROR: &str = "internal error";

#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    version: u32,
    pub functions: Vec<Function>,
    pub mode: Mode,
    /// What the paths are relative to.
    pub root: PathBuf,
    pub shard: Option<Shard>,
    /// A digest of the commands and options of the whole run, which its shards divide.
    pub database: Option<String>,
    /// Whether files or functions were named or excluded.
    pub partial: bool,
    pub summary: Summary,
    pub failures: Vec<Failure>,
    pub analysed: Vec<String>,
    /// The files that are not C or C++.
    pub skipped: Vec<String>,
}

/// What made the second version.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Optimisation,
    Edit,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    pub all: Counts,
    pub with_loops: Counts,
    /// How many functions rely on each.
    pub kinds: BTreeMap<String, usize>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Counts {
    pub functions: usize,
    pub equivalent: usize,
    pub relies: usize,
    pub different: usize,
    pub unknown: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Function {
    #[serde(flatten)]
    pub heading: Heading,
    #[serde(flatten)]
    pub answer: Answer,
    /// The file that was compiled. If several agree on the function, it is one of them.
    pub source: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Heading {
    #[serde(flatten)]
    pub place: Place,
    pub name: String,
    pub symbol: String,
    /// The last that has code.
    pub last_line: usize,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Answer {
    pub result: Outcome,
    pub kinds: Vec<String>,
    pub reason: Option<String>,
    pub has_loop: bool,
    pub causes: Vec<Cause>,
    /// Whether each cause was shown to be needed, if the function relies on any.
    pub is_minimal: Option<bool>,
    pub input: Option<Input>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Equivalent,
    Relies,
    Different,
    Unknown,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cause {
    #[serde(flatten)]
    pub place: Place,
    pub kind: String,
    pub message: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Input {
    pub parts: Vec<Part>,
    /// What each version does with it.
    pub first: String,
    pub second: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    pub value: String,
}

impl Report {
    pub fn new(root: PathBuf, mode: Mode) -> Report {
        Report { version: VERSION, root, mode, ..Report::default() }
    }

    pub fn merge(paths: &[PathBuf]) -> Result<Report> {
        let mut reports: Vec<(&PathBuf, Report)> = Vec::new();
        for path in paths {
            let parts = files::read_versioned(PROGRAM, path, "report of stack-equiv", VERSION)?;
            reports.extend(parts.into_iter().map(|report| (path, report)));
        }
        shard::check_complete(reports.iter().map(|(path, Report { shard, database, analysed, .. })| Coverage {
            path,
            shard: *shard,
            database: database.as_deref(),
            analysed,
        }))?;
        let first = &reports[0].1;
        let mut whole = Report { database: first.database.clone(), ..Report::new(first.root.clone(), first.mode) };
        for (path, report) in reports {
            ensure!(
                report.mode == whole.mode,
                "of {} and an earlier report, only one was made with --before",
                path.display()
            );
            whole.database.take_if(|digest| report.database.as_ref() != Some(digest));
            whole.partial |= report.partial;
            whole.functions.extend(report.functions);
            whole.failures.extend(report.failures);
            whole.analysed.extend(report.analysed);
            whole.skipped.extend(report.skipped);
        }
        ensure!(!whole.analysed.is_empty() || !whole.failures.is_empty(), "these reports have compared nothing");
        whole.normalise();
        Ok(whole)
    }

    /// Sorts everything, keeps it once and counts it, so that the order of the work does not show.
    pub fn normalise(&mut self) {
        self.functions.sort_by(|a, b| a.essence().cmp(&b.essence()).then_with(|| a.cmp(b)));
        self.functions.dedup_by(|a, b| a.essence() == b.essence());
        plan::settle(&mut self.analysed, &mut self.skipped, &mut self.failures);
        self.summary = Summary::default();
        for Function { answer, .. } in &self.functions {
            self.summary.all.add(answer.result);
            if answer.has_loop {
                self.summary.with_loops.add(answer.result);
            }
            answer.kinds.iter().for_each(|kind| *self.summary.kinds.entry(kind.clone()).or_default() += 1);
        }
    }
}

impl Counts {
    fn add(&mut self, result: Outcome) {
        self.functions += 1;
        match result {
            Outcome::Equivalent => self.equivalent += 1,
            Outcome::Relies => self.relies += 1,
            Outcome::Different => self.different += 1,
            Outcome::Unknown => self.unknown += 1,
        }
    }
}

impl Function {
    /// What the compiles of a header's function must agree on for it to be listed once.
    fn essence(&self) -> impl Ord {
        let (Heading { place, name, symbol, .. }, answer) = (&self.heading, &self.answer);
        (&place.file, place.line, name, symbol, answer.result, &answer.kinds, &answer.reason)
    }
}

impl Heading {
    /// A template's name stands for all its instances.
    pub fn is_called(&self, name: &str) -> bool {
        let has_arguments = |rest: &str| rest.starts_with('<') && rest.ends_with('>');
        self.symbol == name || self.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || has_arguments(rest))
    }
}

impl Answer {
    pub fn plain(result: Outcome) -> Answer {
        Answer { result, kinds: vec![], reason: None, has_loop: false, causes: vec![], is_minimal: None, input: None }
    }

    pub fn is_internal_error(&self) -> bool {
        self.reason.as_deref() == Some(INTERNAL_ERROR)
    }
}
