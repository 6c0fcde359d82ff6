//! Gives a report's findings the fixes that hold in every compile of their files.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use stack_project::overlay::Overlay;
use stack_project::{files, strays};

use crate::cli::PROGRAM;
use crate::fix::Patch;
use crate::records;
use crate::report::Report;
use crate::runner::{Outcomes, Task};
use crate::session::Session;

/// One for each finding of the report. All compiles that have the finding must agree, and all others confirm.
pub fn patches(
    session: &Session,
    report: &Report,
    outcomes: &Outcomes,
    overlay: &Overlay,
) -> Result<Vec<Option<Patch>>> {
    let runner = &session.runner;
    let indices: HashMap<_, usize> = report.findings.iter().map(|finding| finding.place.key()).zip(0..).collect();
    let mut offers = Offers { session, report, overlay, indices, agreed: HashMap::new() };
    let compiles = Vec::from_iter(outcomes.iter().filter_map(|(&index, outcome)| {
        let (job, done, mut own) =
            (&runner.jobs[index], outcome.as_ref().ok()?, Report::new(report.root.clone(), None));
        records::add_to(&mut own, &done.analysis.records, job, overlay, |_| job.is_reported());
        own.findings.retain(|finding| offers.indices.contains_key(&finding.place.key()));
        (!own.findings.is_empty()).then_some((index, done, own.findings))
    }));
    offers.settle(&Vec::from_iter(compiles.iter().map(|(index, done, findings)| Task {
        job: &runner.jobs[*index],
        done,
        findings: findings.iter().collect(),
        offered: Vec::new(),
    })))?;
    let asked = compiles.iter().flat_map(|it| it.2.iter().map(|finding| (it.0, offers.indices[&finding.place.key()])));
    offers.confirm(outcomes, &asked.collect())?;
    Ok((0..report.findings.len()).map(|index| offers.agreed.remove(&index).flatten()).collect())
}

struct Offers<'a> {
    session: &'a Session<'a>,
    report: &'a Report,
    overlay: &'a Overlay,
    /// Of the report's findings, by their places.
    indices: HashMap<(&'a str, usize, usize), usize>,
    /// By those indices.
    agreed: HashMap<usize, Option<Patch>>,
}

impl Offers<'_> {
    /// A finding keeps its patch only while each task gives the same.
    fn settle(&mut self, tasks: &[Task]) -> Result<()> {
        let root = &self.report.root;
        for (task, found) in tasks.iter().zip(self.session.runner.find_patches(tasks, self.overlay, root)?) {
            let found = found.inspect_err(|error| self.mention(task.job.source, error));
            for (index, finding) in task.findings.iter().enumerate() {
                let patch = found.as_ref().ok().and_then(|patches| patches.found[index].clone());
                let agreed = self.agreed.entry(self.indices[&finding.place.key()]).or_insert_with(|| patch.clone());
                agreed.take_if(|it| Some(&*it) != patch.as_ref());
            }
        }
        Ok(())
    }

    /// `asked` has the pairs of a job and a finding that are settled.
    fn confirm(&mut self, outcomes: &Outcomes, asked: &BTreeSet<(usize, usize)>) -> Result<()> {
        let (runner, mut by_file) = (&self.session.runner, HashMap::<&Path, BTreeSet<usize>>::new());
        for (&finding, patch) in self.agreed.iter().filter_map(|(finding, patch)| Some((finding, patch.as_ref()?))) {
            by_file.entry(&patch.file).or_default().insert(finding);
        }
        if by_file.is_empty() {
            return Ok(());
        }
        let unsettled = |index: usize| {
            let job = &runner.jobs[index];
            let inputs = match outcomes.get(&index) {
                Some(Ok(done)) => Some(done.analysis.reading.inputs.clone()),
                _ if by_file.keys().any(|file| strays::may_include(job.source, file)) => runner.inputs(job).ok(),
                _ => None,
            };
            let read = Vec::from_iter(runner.resolve(&inputs.unwrap_or_default()));
            let findings =
                read.iter().map(|it| &**it).chain([job.source]).filter_map(|file| by_file.get(file)).flatten();
            BTreeSet::from_iter(findings.copied().filter(|&finding| !asked.contains(&(index, finding))))
        };
        let mut readers = Vec::from_par_iter((0..runner.jobs.len()).into_par_iter().map(|it| (it, unsettled(it))));
        readers.retain(|reader| !reader.1.is_empty());
        let others =
            runner.run_alone(readers.iter().map(|it| it.0).filter(|it| !outcomes.contains_key(it)), self.overlay)?;
        let mut tasks = Vec::new();
        for (index, findings) in &readers {
            let (job, offered) = (&runner.jobs[*index], findings.iter().filter_map(|it| self.agreed[it].clone()));
            match outcomes.get(index).unwrap_or_else(|| &others[index]) {
                Ok(done) => {
                    let open = findings.iter().filter(|&it| self.agreed[it].is_some());
                    let findings = open.map(|&it| &self.report.findings[it]).collect();
                    tasks.push(Task { job, done, findings, offered: offered.collect() });
                }
                Err(error) => {
                    self.mention(job.source, error);
                    self.agreed.extend(findings.iter().map(|&finding| (finding, None)));
                }
            }
        }
        tasks.retain(|task| !task.offered.is_empty());
        self.settle(&tasks)
    }

    fn mention(&self, source: &Path, error: &anyhow::Error) {
        PROGRAM.say(format_args!("no fix could be tried in {}: {error:#}", files::relative(source, &self.report.root)));
    }
}
