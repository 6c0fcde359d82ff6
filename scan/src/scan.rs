//! Analyses each file alone, links what they tell of their functions, and analyses again those that can gain from it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use stack_project::clang;
use stack_project::files;
use stack_project::outputs::{self, Outputs};
use stack_project::overlay::Overlay;
use stack_project::plan::Failure;
use stack_summary::Unit;

use crate::baseline::Baseline;
use crate::changes::Revision;
use crate::cli::PROGRAM;
use crate::report::{Note, Report};
use crate::runner::Outcomes;
use crate::session::{Session, units};
use crate::{changes, exchange, nolint, records};

pub struct Scanner<'a> {
    pub session: &'a Session<'a>,
    pub outputs: &'a Outputs,
    pub baseline: Option<&'a Baseline>,
    /// The units of all shards, if they were given.
    given: BTreeMap<usize, Unit>,
    revision: Option<Revision>,
}

impl<'a> Scanner<'a> {
    pub fn new(session: &'a Session<'a>, outputs: &'a Outputs, baseline: Option<&'a Baseline>) -> Result<Scanner<'a>> {
        let root = &session.blank.root;
        let given = exchange::read(&session.arguments.summaries, &identity(session), root)?;
        let revision = session.arguments.diff.as_deref().map(|name| Revision::read(name, root)).transpose()?;
        Ok(Scanner { session, outputs, baseline, given, revision })
    }

    pub fn write_summaries(&self, path: &Path) -> Result<()> {
        let outcomes = self.session.runner.run_alone(self.session.chosen.clone(), &Overlay::default())?;
        self.spare_included(&outcomes)?;
        let text = exchange::render(identity(self.session), &self.session.blank, units(&outcomes))?;
        outputs::deliver(Some(path).filter(|&path| path != Path::new("-")), &text)
    }

    /// Of the files as they are with this overlay.
    pub fn scan(&self, overlay: &Overlay) -> Result<(Report, Outcomes)> {
        let (mut outcomes, earlier) = match &self.revision {
            Some(revision) => changes::analyse(self.session, revision, overlay).map(|(now, then)| (now, Some(then)))?,
            None => (self.analyse(overlay)?, None),
        };
        self.spare_included(&outcomes)?;
        self.session.runner.ask_gcc(&mut outcomes)?;
        let mut report = self.report(&outcomes, overlay);
        if let Some(earlier) = earlier {
            earlier.set_aside(&mut report, overlay);
        }
        self.baseline.inspect(|baseline| baseline.apply(&mut report));
        Ok((report, outcomes))
    }

    fn analyse(&self, overlay: &Overlay) -> Result<Outcomes> {
        let (session, jobs) = (self.session, self.session.runner.jobs);
        let mut outcomes = session.runner.run_alone(session.chosen.clone(), overlay)?;
        let own = units(&outcomes);
        for (&index, &unit) in own.iter().filter(|_| !self.given.is_empty()) {
            let file = files::relative(jobs[index].source, &session.blank.root);
            ensure!(self.given.get(&index) == Some(unit), "{file} has changed since the summaries were written");
        }
        let mut all = own.clone();
        all.extend(self.given.iter().map(|(&index, unit)| (index, unit)));
        let rivals = session.rivals(|index| all.contains_key(&index));
        let tasks = session.link(all, &rivals, |index| own.contains_key(&index) && jobs[index].is_reported());
        session.runner.run_again(&mut outcomes, tasks, overlay)?;
        Ok(outcomes)
    }

    fn spare_included(&self, outcomes: &Outcomes) -> Result<()> {
        self.outputs.spare_included(outcomes.values().flatten().flat_map(|done| &done.analysis.reading.inputs))
    }

    fn report(&self, outcomes: &Outcomes, overlay: &Overlay) -> Report {
        let (Session { selection, runner, .. }, mut report) = (self.session, self.session.blank.clone());
        for (&index, outcome) in outcomes.iter().filter(|(index, _)| runner.jobs[**index].is_reported()) {
            let (job, file) = (&runner.jobs[index], files::relative(runner.jobs[index].source, &report.root));
            match outcome {
                Ok(done) => {
                    let shows = |file: &str| selection.shows(job.source, file.as_ref());
                    records::add_to(&mut report, &done.records(job), job, overlay, shows);
                    report.analysed.extend(selection.covered_by(job.source));
                    report.notes.extend(done.analysis.reading.concessions.caveat().map(|it| Note::of(file, it)));
                }
                Err(error) => report.failures.push(Failure { file, reason: format!("{error:#}") }),
            }
        }
        report.normalise();
        if self.session.arguments.unused_suppressions {
            let mut paths = BTreeSet::from_iter(report.analysed.iter().map(|file| report.root.join(file)));
            // Only a run of all sources has seen every use of a header.
            let has_all =
                self.session.arguments.sources.files.is_empty() && report.shard.is_none() && report.failures.is_empty();
            for (&index, done) in
                outcomes.iter().filter_map(|(index, it)| Some((index, it.as_ref().ok().filter(|_| has_all)?)))
            {
                let is_own =
                    |path: &Path| path.starts_with(&report.root) && selection.shows(runner.jobs[index].source, path);
                paths.extend(
                    runner.resolve(&done.analysis.reading.inputs).filter(|it| is_own(it)).map(|it| it.to_path_buf()),
                );
            }
            nolint::note_unused(&mut report, paths, overlay);
            report.normalise();
        }
        report
    }

    /// Says on standard error what is no part of a report.
    pub fn mention(&self, outcomes: &Outcomes) {
        let jobs = self.session.runner.jobs;
        let (reported, others): (Vec<_>, Vec<_>) = outcomes.iter().partition(|(index, _)| jobs[**index].is_reported());
        let unread = Vec::from_iter(
            others.iter().filter(|(_, outcome)| outcome.is_err()).map(|(index, _)| jobs[**index].source),
        );
        if let Some(first) = unread.first() {
            let (count, first) = (unread.len(), files::relative(first, &self.session.blank.root));
            PROGRAM.say(format_args!(
                "calls into {count} of the other files are not followed, because they failed; one is {first}"
            ));
        }
        let done = || reported.iter().filter_map(|(_, outcome)| outcome.as_ref().ok());
        clang::mention_ignored(
            PROGRAM,
            done().flat_map(|done| done.analysis.reading.concessions.ignored.clone()).collect(),
        );
        let reused = done().filter(|done| done.is_reused).count();
        if reused > 0 {
            PROGRAM.say(format_args!("reused {reused} of {} results", reported.len()));
        }
    }
}

fn identity(session: &Session) -> String {
    exchange::identity(&session.blank, &session.runner.analyser.options, session.runner.jobs.len())
}
