//! Runs compiles in parallel, or takes their results from the cache.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, bail, ensure};
use serde::Serialize;
use stack_project::cache::{Cache, Product, Slot};
use stack_project::files;
use stack_project::language::Language;
use stack_project::memo::Memo;
use stack_project::overlay::Overlay;
use stack_project::parallel::{Progress, Workers};
use stack_project::plan::Job;
use stack_summary::Imports;
use xxhash_rust::xxh3::xxh3_128;

use crate::analysis::{Analyser, Analysis};
use crate::fix::{Patch, Patches, STACK_SIZE, Trial};
use crate::gcc::{self, Verdicts};
use crate::records::Record;
use crate::report::Finding;

/// How the plugin starts an error about its options.
const OPTION_ERROR: &str = "STACK_OPTIONS: ";

/// One file's verdicts take several compiles, so threads are of use beyond the number of files.
const MOST_COMPILERS: usize = 256;

/// This run's results by all that they depend on, and whether each came from the cache.
type Memory<P> = Memo<u128, Result<(Arc<P>, bool), String>>;

pub struct Runner<'a> {
    pub jobs: &'a [Job<'a>],
    pub threads: usize,
    pub analyser: Analyser<'a>,
    cache: Option<Cache<'a>>,
    analyses: Memory<Analysis>,
    patches: Memory<Patches>,
    resolved: Memo<OsString, Arc<Path>>,
}

pub struct Done {
    pub analysis: Arc<Analysis>,
    pub imports: Imports,
    pub is_reused: bool,
    /// Whether it read a file of the overlay.
    pub is_overlaid: bool,
    verdicts: Option<Verdicts>,
}

/// By the index of the job.
pub type Outcomes = BTreeMap<usize, Result<Done>>;

/// Findings to try fixes for in one compile.
pub struct Task<'a> {
    pub job: &'a Job<'a>,
    pub done: &'a Done,
    pub findings: Vec<&'a Finding>,
    /// One for each, if they are other compiles' findings. Empty if they are its own.
    pub offered: Vec<Patch>,
}

/// A job has one result for each.
#[derive(Clone, Copy)]
pub enum Round {
    Alone,
    Linked,
    Verdicts,
    Fixes,
    Confirmations,
}

impl Round {
    pub const ALL: [Round; 5] = [Round::Alone, Round::Linked, Round::Verdicts, Round::Fixes, Round::Confirmations];

    pub fn slot<'a>(self, job: &'a Job) -> Slot<'a> {
        let suffix = match self {
            Round::Alone => "",
            Round::Linked => ".linked",
            Round::Verdicts => ".verdicts",
            Round::Fixes => ".fixes",
            Round::Confirmations => ".confirmations",
        };
        Slot { commands: std::slice::from_ref(&job.command), suffix }
    }
}

impl Done {
    /// With GCC's verdicts, if it was asked.
    pub fn records(&self, job: &Job) -> Vec<Record> {
        let mut records = self.analysis.records.clone();
        if let Some((verdicts, gcc)) = self.verdicts.as_ref().zip(job.command.gcc.as_ref()) {
            verdicts.write_into(&mut records, &gcc.name);
        }
        records
    }
}

impl<'a> Runner<'a> {
    pub fn new(jobs: &'a [Job<'a>], threads: usize, analyser: Analyser<'a>, cache: Option<Cache<'a>>) -> Runner<'a> {
        let (analyses, patches, resolved) = Default::default();
        Runner { jobs, threads, analyser, cache, analyses, patches, resolved }
    }

    /// Runs the jobs with these indices, without summaries.
    pub fn run_alone(&self, indices: impl IntoIterator<Item = usize>, overlay: &Overlay) -> Result<Outcomes> {
        self.run(indices.into_iter().map(|index| (index, Imports::new())).collect(), overlay)
    }

    /// Runs the jobs with these indices. It fails if all of them would.
    pub fn run(&self, tasks: BTreeMap<usize, Imports>, overlay: &Overlay) -> Result<Outcomes> {
        let (tasks, option_error) = (Vec::from_iter(tasks), OnceLock::new());
        let workers = Workers { threads: self.threads.min(tasks.len()), stack_size: None };
        let outcomes = workers.run(
            &tasks,
            |task| self.jobs[task.0].source,
            |(index, imports), progress| {
                ensure!(option_error.get().is_none(), "the options are wrong");
                self.run_one(&self.jobs[*index], imports, overlay, Some(progress)).inspect_err(|error| {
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

    /// Replaces the outcomes of these jobs by those with summaries.
    pub fn run_again(&self, outcomes: &mut Outcomes, tasks: BTreeMap<usize, Imports>, overlay: &Overlay) -> Result<()> {
        for (index, outcome) in self.run(tasks, overlay)? {
            let was_reused = outcomes[&index].as_ref().is_ok_and(|done| done.is_reused);
            outcomes.insert(index, outcome.map(|done| Done { is_reused: done.is_reused && was_reused, ..done }));
        }
        Ok(())
    }

    pub fn run_one(
        &self,
        job: &Job,
        imports: &Imports,
        overlay: &Overlay,
        progress: Option<&Progress>,
    ) -> Result<Done> {
        let is_in_overlay = |file: &Path| overlay.path_of(file) != file;
        let reads_overlay = || {
            // Only with the overlay does a compile find a header that is gone.
            let inputs = match overlay.files().any(|file| Language::of_source(file).is_none() && !file.exists()) {
                true => self.analyser.clang.inputs(&overlay.applied_to(&job.command), None),
                false => self
                    .run_one(job, &Imports::new(), &Overlay::default(), progress)
                    .map(|it| it.analysis.reading.inputs.clone()),
            };
            inputs.ok().is_none_or(|inputs| self.resolve(&inputs).any(|it| is_in_overlay(&it)))
        };
        let is_overlaid = !overlay.is_empty() && (is_in_overlay(job.source) || reads_overlay());
        let (round, overlay) =
            (if imports.is_empty() { Round::Alone } else { Round::Linked }, is_overlaid.then_some(overlay));
        let context = (&self.analyser.options, imports);
        let (analysis, is_reused) = self.remembered(&self.analyses, round.slot(job), overlay, &context, || {
            progress.inspect(|progress| progress.show(job.command.file.display().to_string()));
            self.analyser.analyse(&overlay.unwrap_or(&Overlay::default()).applied_to(&job.command), imports)
        })?;
        Ok(Done { analysis, imports: imports.clone(), is_reused, is_overlaid, verdicts: None })
    }

    pub fn resolve(&self, inputs: &[PathBuf]) -> impl Iterator<Item = Arc<Path>> {
        inputs.iter().map(|input| self.resolved.get(input.as_os_str(), || files::resolve(input).into()))
    }

    /// The files that a job reads, without analysing it.
    pub fn inputs(&self, job: &Job) -> Result<Vec<PathBuf>> {
        let context = (&self.analyser.options, Imports::new());
        let kept = self.cache.as_ref().and_then(|cache| cache.get::<Analysis>(Round::Alone.slot(job), &context));
        kept.map_or_else(|| self.analyser.clang.inputs(&job.command, None), |analysis| Ok(analysis.reading.inputs))
    }

    /// What is made of an overlay stays out of the cache.
    fn remembered<P: Product>(
        &self,
        memory: &Memory<P>,
        slot: Slot,
        overlay: Option<&Overlay>,
        context: &impl Serialize,
        compute: impl FnOnce() -> Result<P>,
    ) -> Result<(Arc<P>, bool)> {
        let copies = overlay.map(|it| Vec::from_iter(it.files().map(|file| format!("{:?}", (file, it.path_of(file))))));
        let key = xxh3_128(&serde_json::to_vec(&(format!("{:?}", slot.commands), copies, context))?);
        let cache = self.cache.as_ref().filter(|_| overlay.is_none());
        let result = memory.get(&key, || match cache.and_then(|cache| cache.get(slot, context)) {
            Some(product) => Ok((Arc::new(product), true)),
            None => {
                let product = compute().map_err(|error| format!("{error:#}"))?;
                cache.inspect(|cache| cache.put(slot, context, &product));
                Ok((Arc::new(product), false))
            }
        });
        result.map_err(|message| anyhow!(message))
    }

    /// Gives the reported findings the verdicts of the build's own compiler, where that is GCC and may be run.
    pub fn ask_gcc(&self, outcomes: &mut Outcomes) -> Result<()> {
        let tasks = Vec::from_iter(outcomes.iter().filter_map(|(&index, outcome)| {
            let (job, done) = (&self.jobs[index], outcome.as_ref().ok()?);
            let compiler = job.command.gcc.as_ref().filter(|_| job.is_reported() && !done.is_overlaid)?;
            let checks = gcc::checks(&done.analysis.records, &job.command.directory);
            (!checks.is_empty()).then_some((index, job, compiler, checks, done.analysis.reading.clone()))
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
        for ((index, ..), verdicts) in tasks.iter().zip(answers) {
            if let Some(Ok(done)) = outcomes.get_mut(index) {
                done.verdicts = Some(verdicts);
            }
        }
        Ok(())
    }

    pub fn find_patches(&self, tasks: &[Task], overlay: &Overlay, root: &Path) -> Result<Vec<Result<Arc<Patches>>>> {
        let workers = Workers { threads: self.threads.min(tasks.len()), stack_size: Some(STACK_SIZE) };
        workers.run(
            tasks,
            |task| task.job.source,
            |Task { job, done, findings, offered }, progress| {
                let places = Vec::from_iter(findings.iter().map(|finding| finding.place.key()));
                let slot = if offered.is_empty() { Round::Fixes } else { Round::Confirmations }.slot(job);
                let context = (&self.analyser.options, &done.imports, places, offered);
                let found = self.remembered(&self.patches, slot, done.is_overlaid.then_some(overlay), &context, || {
                    progress.show(format!("proving fixes: {}", job.command.file.display()));
                    let trial = Trial { analyser: &self.analyser, job, imports: &done.imports, overlay, root };
                    match offered.is_empty() {
                        true => trial.patches(&done.analysis, findings),
                        false => trial.confirm(&done.analysis, findings, offered),
                    }
                });
                Ok(found?.0)
            },
        )
    }
}
