//! Runs compiles in parallel, or takes their results from the cache.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use anyhow::{Result, bail, ensure};
use stack_project::cache::{Cache, Slot};
use stack_project::parallel::{Progress, Workers};
use stack_project::plan::Job;
use stack_summary::Imports;

use crate::analysis::{Analyser, Analysis};

/// How the plugin starts an error about its options.
const OPTION_ERROR: &str = "STACK_OPTIONS: ";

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

/// A job has one result for each round.
pub fn slot<'a>(job: &'a Job, has_imports: bool) -> Slot<'a> {
    Slot { commands: std::slice::from_ref(&job.command), suffix: if has_imports { ".linked" } else { "" } }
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

    fn run_one(&self, job: &Job, imports: &Imports, progress: &Progress) -> Result<Done> {
        let (slot, context) = (slot(job, !imports.is_empty()), (&self.analyser.options, imports));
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
