//! Runs compiles in parallel, or takes their results from the cache.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use anyhow::{Result, bail, ensure};
use stack_project::cache::{Cache, Slot};
use stack_project::parallel::{Progress, Workers};
use stack_project::plan::Job;
use stack_summary::Imports;

use crate::analysis::{Analyser, Analysis};
use crate::gcc::{self, Verdicts};

/// How the plugin starts an error about its options.
const OPTION_ERROR: &str = "STACK_OPTIONS: ";

/// One file's verdicts take several compiles, so threads are of use beyond the number of files.
const MOST_COMPILERS: usize = 256;

pub struct Runner<'a> {
    pub jobs: &'a [Job<'a>],
    pub threads: usize,
    pub analyser: Analyser<'a>,
    pub cache: Option<Cache<'a>>,
}

pub struct Done {
    pub analysis: Analysis,
    pub is_reused: bool,
}

/// By the index of the job.
pub type Outcomes = BTreeMap<usize, Result<Done>>;

/// A job has one result for each.
#[derive(Clone, Copy)]
pub enum Round {
    Alone,
    Linked,
    Verdicts,
}

impl Round {
    pub const ALL: [Round; 3] = [Round::Alone, Round::Linked, Round::Verdicts];

    pub fn slot<'a>(self, job: &'a Job) -> Slot<'a> {
        let suffix = match self {
            Round::Alone => "",
            Round::Linked => ".linked",
            Round::Verdicts => ".verdicts",
        };
        Slot { commands: std::slice::from_ref(&job.command), suffix }
    }
}

impl Runner<'_> {
    /// Runs the jobs with these indices. It fails if all of them would.
    pub fn run(&self, tasks: Vec<(usize, Imports)>) -> Result<Outcomes> {
        let tasks: Vec<_> = tasks.into_iter().map(|(index, imports)| (index, &self.jobs[index], imports)).collect();
        let option_error = OnceLock::new();
        let workers = Workers { threads: self.threads.min(tasks.len()), stack_size: None };
        let outcomes = workers.run(
            &tasks,
            |task| task.1.source,
            |(_, job, imports), progress| {
                ensure!(option_error.get().is_none(), "the options are wrong");
                self.run_one(job, imports, progress).inspect_err(|error| {
                    if let Some((_, message)) = error.to_string().split_once(OPTION_ERROR) {
                        option_error.get_or_init(|| message.to_owned());
                    }
                })
            },
        )?;
        match option_error.get() {
            Some(message) => bail!("{message}"),
            None => Ok(tasks.iter().map(|task| task.0).zip(outcomes).collect()),
        }
    }

    /// Gives the reported findings the verdicts of the build's own compiler, where that is GCC and may be run.
    pub fn ask_gcc(&self, outcomes: &mut Outcomes) -> Result<()> {
        let tasks = Vec::from_iter(outcomes.iter().filter_map(|(&index, outcome)| {
            let (job, Done { analysis, .. }) = (&self.jobs[index], outcome.as_ref().ok()?);
            let compiler = job.command.gcc.as_ref().filter(|_| job.is_reported())?;
            let checks = gcc::checks(&analysis.records, &job.command.directory);
            (!checks.is_empty()).then_some((index, job, compiler, checks, analysis.reading.clone()))
        }));
        if tasks.is_empty() {
            return Ok(());
        }
        let workers = Workers { threads: self.threads.min(MOST_COMPILERS), stack_size: None };
        let answers = workers.run(
            &tasks,
            |task| task.1.source,
            |(_, job, compiler, checks, reading), progress| {
                let stamp = compiler.program.metadata().ok().map(|file| (file.len(), file.modified().ok()));
                let (slot, context) = (Round::Verdicts.slot(job), (checks, stamp));
                self.cache.as_ref().and_then(|cache| cache.get::<Verdicts>(slot, &context)).unwrap_or_else(|| {
                    progress.show(format!("{}: {}", compiler.name, job.command.file.display()));
                    let verdicts =
                        Verdicts::of(checks, &job.command, compiler, self.analyser.clang.timeout(), reading.clone());
                    self.cache
                        .iter()
                        .filter(|_| verdicts.are_final)
                        .for_each(|cache| cache.put(slot, &context, &verdicts));
                    verdicts
                })
            },
        )?;
        for ((index, _, compiler, ..), verdicts) in tasks.iter().zip(answers) {
            if let Some(Ok(done)) = outcomes.get_mut(index) {
                verdicts.write_into(&mut done.analysis.records, &compiler.name);
            }
        }
        Ok(())
    }

    fn run_one(&self, job: &Job, imports: &Imports, progress: &Progress) -> Result<Done> {
        let round = if imports.is_empty() { Round::Alone } else { Round::Linked };
        let (slot, context) = (round.slot(job), (&self.analyser.options, imports));
        if let Some(analysis) = self.cache.as_ref().and_then(|cache| cache.get(slot, &context)) {
            return Ok(Done { analysis, is_reused: true });
        }
        progress.show(job.command.file.display().to_string());
        let analysis = self.analyser.analyse(&job.command, imports)?;
        if let Some(cache) = &self.cache {
            cache.put(slot, &context, &analysis);
        }
        Ok(Done { analysis, is_reused: false })
    }
}
