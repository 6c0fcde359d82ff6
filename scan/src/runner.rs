//! Runs compiles in parallel, or takes their results from the cache.

use std::collections::BTreeMap;
use std::sync::Mutex;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use stack_summary::Imports;

use crate::cache::Cache;
use crate::compile::{Analysis, Compiler};
use crate::plan::Job;

/// How the plugin starts an error about its options.
const OPTION_ERROR: &str = "STACK_OPTIONS: ";

pub struct Runner<'a> {
    pub jobs: &'a [Job<'a>],
    pub threads: usize,
    pub compiler: &'a Compiler<'a>,
    pub cache: Option<Cache<'a>>,
}

pub struct Done {
    pub analysis: Analysis,
    pub is_reused: bool,
}

/// By the index of the job.
pub type Outcomes = BTreeMap<usize, Result<Done>>;

impl Runner<'_> {
    /// Runs the jobs with these indices, the largest first. It fails if all of them would.
    pub fn run(&self, mut tasks: Vec<(usize, Imports)>) -> Result<Outcomes> {
        tasks.sort_by_cached_key(|task| {
            std::cmp::Reverse(self.jobs[task.0].source.metadata().map_or(0, |file| file.len()))
        });
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}").expect("the template is valid");
        let (progress, queue) = (ProgressBar::new(tasks.len() as u64).with_style(style), Mutex::new(tasks.iter()));
        let run = |(index, imports): &(usize, Imports)| {
            let (command, cache) = (&self.jobs[*index].command, self.cache.as_ref());
            if let Some(analysis) = cache.and_then(|cache| cache.get(command, imports)) {
                return Ok(Done { analysis, is_reused: true });
            }
            progress.set_message(command.file.display().to_string());
            let analysis = self.compiler.analyse(command, imports).inspect_err(|error| {
                if error.to_string().contains(OPTION_ERROR) {
                    *queue.lock().expect("no holder panics") = [].iter();
                }
            })?;
            // A result that cannot be kept is only computed again.
            let _ = cache.map(|cache| cache.put(command, imports, &analysis));
            Ok(Done { analysis, is_reused: false })
        };
        let work = || {
            let next = || queue.lock().expect("no holder panics").next();
            std::iter::from_fn(next).map(|task| (task.0, run(task))).inspect(|_| progress.inc(1)).collect::<Vec<_>>()
        };
        let outcomes: Outcomes = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..self.threads.min(tasks.len())).map(|_| scope.spawn(work)).collect();
            workers.into_iter().flat_map(|worker| worker.join().expect("workers do not panic")).collect()
        });
        progress.finish_and_clear();
        for error in outcomes.values().filter_map(|outcome| outcome.as_ref().err()) {
            if let Some((_, message)) = error.to_string().split_once(OPTION_ERROR) {
                bail!("{message}");
            }
        }
        Ok(outcomes)
    }
}
