//! From GCC's code for the variants of a file to a verdict on each check.

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use stack_project::cache::Product;
use stack_project::clang::Reading;
use stack_project::command::{Command, Gcc};
use stack_project::parallel::largest_first;

use super::check::{Check, Claim};
use super::compile::{Code, Compiler};
use super::text::{Insertion, Site, Text, marker};
use crate::records::Record;

/// Before GCC 8, neither of these does it alone.
const WRAPPING: [&str; 2] = ["-fwrapv", "-fno-strict-overflow"];

#[derive(Serialize, Deserialize)]
pub struct Verdicts {
    /// For each check, its verdict or why there is none.
    answers: Vec<Result<Verdict, String>>,
    /// Clang's, which has the same files of the project.
    reading: Reading,
    /// False if GCC could not be run to its end, which another run may change.
    pub are_final: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Verdict {
    Removed,
    Rewritten,
    Kept,
}

type Answer = Result<Verdict, &'static str>;

impl Product for Verdicts {
    fn readings(&self) -> &[Reading] {
        std::slice::from_ref(&self.reading)
    }
}

impl Verdicts {
    pub fn of(
        checks: &[Result<Check, &'static str>],
        command: &Command,
        gcc: &Gcc,
        timeout: Duration,
        reading: Reading,
    ) -> Verdicts {
        let asked = Vec::from_iter(checks.iter().flatten());
        let found =
            if asked.is_empty() { Ok(Vec::new()) } else { judge_all(&asked, &Compiler { command, gcc, timeout }) };
        let mut index = 0..;
        let answers = checks.iter().map(|check| match (check, &found) {
            (Err(reason), _) => Err((*reason).into()),
            (Ok(_), Err(error)) => Err(format!("{error:#}")),
            (Ok(_), Ok(found)) => found[index.next().unwrap_or_default()].map_err(Into::into),
        });
        Verdicts { answers: answers.collect(), reading, are_final: found.is_ok() }
    }

    /// Where GCC has none, clang's verdict stays.
    pub fn write_into(&self, records: &mut [Record], compiler: &str) {
        for (record, answer) in records.iter_mut().filter(|record| record.is_unstable_code()).zip(&self.answers) {
            let (message, clangs) =
                (record.field("Message").unwrap_or_default(), record.field("Verdict").unwrap_or_default());
            let (verdict, words) = match answer {
                Err(reason) => {
                    record.set("Message", &format!("{message}; what {compiler} does is not established: {reason}"));
                    continue;
                }
                Ok(Verdict::Removed) => ("removed", format!(" by {compiler} with these flags")),
                Ok(Verdict::Rewritten) => ("rewritten", format!(" by {compiler} with these flags")),
                Ok(Verdict::Kept) if clangs == "kept" => {
                    ("kept", format!(": the build's flags keep the test in {compiler}"))
                }
                Ok(Verdict::Kept) => ("latent", format!(": {compiler} keeps it with these flags")),
            };
            let claim = message.rsplit_once(&format!("; {clangs}")).map_or(&*message, |parts| parts.0);
            record.set("Message", &format!("{claim}; {verdict}{words}"));
            record.set("Verdict", verdict);
            record.set("Compiler", compiler);
        }
    }
}

fn judge_all(checks: &[&Check], compiler: &Compiler) -> Result<Vec<Answer>> {
    let text = compiler.preprocess()?;
    let sites = Vec::from_iter(checks.iter().map(|check| text.find(check)).enumerate());
    let markers: Vec<_> =
        sites.iter().flat_map(|(index, site)| site.iter().flat_map(|site| site.marked(*index))).collect();
    let mut codes =
        largest_first(&[Vec::new(), markers.clone()], |_| 0, |it| compiler.compile(&text.with(it.clone()), &[]))
            .into_iter();
    let original = codes.next().transpose()?.flatten().context("it does not compile the file apart from the build")?;
    let marked = codes.next().transpose()?.flatten();
    let trial = Trial { compiler, text: &text, original, markers, marked, wrapping: OnceLock::new() };
    let judge = |(index, site): &(usize, Option<Site>)| match site {
        Some(site) => trial.judge(*index, site, checks[*index]),
        None => Ok(Err("it does not read the test as a condition of its own")),
    };
    largest_first(&sites, |_| 0, judge).into_iter().collect()
}

struct Trial<'a> {
    compiler: &'a Compiler<'a>,
    text: &'a Text,
    original: Code,
    markers: Vec<Insertion>,
    /// With the markers of all checks, unless one of them cannot have any.
    marked: Option<Code>,
    /// The same, where arithmetic wraps.
    wrapping: OnceLock<Option<Code>>,
}

impl Trial<'_> {
    fn judge(&self, index: usize, site: &Site, check: &Check) -> Result<Answer> {
        let alone =
            if self.marked.is_none() { self.compiler.compile(&self.text.with(site.marked(index)), &[])? } else { None };
        let Some(marked) = self.marked.as_ref().or(alone.as_ref()) else {
            return Ok(Err("no marker can be put into the test"));
        };
        let [can_be_false, can_be_true] =
            [false, true].map(|outcome| marked.assembly.contains(&marker(index, outcome)));
        let (value, gone) = match check.claim {
            Claim::Constant(value) => (value.unwrap_or(!can_be_false), Verdict::Removed),
            Claim::Simpler(_) => (false, Verdict::Rewritten),
            Claim::DeadCase(_) => (false, Verdict::Removed),
        };
        let (has_expected, has_other) = if value { (can_be_true, can_be_false) } else { (can_be_false, can_be_true) };
        if !has_expected {
            return Ok(Err("it makes no code of the test in this file"));
        }
        let decided = site
            .decided(value)
            .map(|insertions| self.compiler.compile(&self.text.with(insertions), &[]))
            .transpose()?;
        Ok(match decided {
            Some(None) => Err("the test cannot be replaced by its value"),
            Some(Some(code)) if code.assembly == self.original.assembly => Ok(gone),
            _ if has_other && self.compiler.gcc.optimises_at_link_time => Err("it optimises again when it links"),
            _ if has_other && check.is_about_overflow && !self.is_as_if_wrapping(index, site, marked, !value)? => {
                Err("it keeps a test, but not the one that it makes when arithmetic wraps")
            }
            _ if has_other => Ok(Verdict::Kept),
            Some(Some(code)) if code.trees.count_tests() < self.original.trees.count_tests() => {
                Err("it removes the test only when that is marked")
            }
            _ => Ok(gone),
        })
    }

    /// GCC turns `-x < 0` into `x > 0`. That is still a test, but it no longer fires for the input that it was meant for.
    fn is_as_if_wrapping(&self, index: usize, site: &Site, marked: &Code, outcome: bool) -> Result<bool> {
        let (alone, compile) = (OnceLock::new(), |markers| self.compiler.compile(&self.text.with(markers), &WRAPPING));
        let (kept, markers) =
            if self.marked.is_some() { (&self.wrapping, self.markers.clone()) } else { (&alone, site.marked(index)) };
        if kept.get().is_none() {
            _ = kept.set(compile(markers)?);
        }
        let tests = |code: &Code| code.trees.tests_before(&marker(index, outcome));
        Ok(kept.get().and_then(Option::as_ref).is_some_and(|wrapping| tests(wrapping) == tests(marked)))
    }
}
