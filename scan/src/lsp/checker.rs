//! Analyses one file of the editor's, with what is known of the project's other files.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use anyhow::{Context, Result};
use stack_project::memo::Memo;
use stack_project::overlay::Overlay;
use stack_project::plan::Job;
use stack_project::process::Stop;
use stack_project::{files, strays};
use stack_source::decode;
use stack_summary::Imports;

use crate::analysis::Analysis;
use crate::baseline::Baseline;
use crate::fix::Trial;
use crate::gcc::{self, Verdicts};
use crate::records;
use crate::report::{Fix, Note, Report};
use crate::session::Session;

/// A fix must be confirmed in each other compile that reads its file, and an editor cannot wait for many.
const MOST_READERS: usize = 8;

pub struct Checker<'a> {
    session: &'a Session<'a>,
    baseline: Option<&'a Path>,
    /// The latest analysis of each job alone.
    alone: Mutex<BTreeMap<usize, Arc<Analysis>>>,
    /// Set once all jobs have been read.
    rivals: OnceLock<HashSet<String>>,
    /// What each job was last given.
    imports: Mutex<BTreeMap<usize, Imports>>,
    /// The jobs that have read a file which has since been saved.
    outdated: Mutex<BTreeSet<usize>>,
}

/// The compile that reads a file, and the index of its job if it has one.
struct Host<'a> {
    index: Option<usize>,
    job: Job<'a>,
}

pub struct Checked<'a> {
    host: Arc<Host<'a>>,
    imports: Imports,
    analysis: Arc<Analysis>,
    /// Of the file, as it was read.
    pub text: String,
    pub report: Report,
    fixes: Memo<usize, Option<Fix>>,
}

impl<'a> Checker<'a> {
    pub fn new(session: &'a Session<'a>, baseline: Option<&'a Path>) -> Checker<'a> {
        let (alone, rivals, imports, outdated) = Default::default();
        Checker { session, baseline, alone, rivals, imports, outdated }
    }

    /// Reads all jobs, one at a time, for their summaries.
    pub fn index(&self, stop: &Stop) {
        let runner = &self.session.runner;
        for &index in self.session.chosen.iter().filter(|_| !self.session.arguments.within_files) {
            let read = || runner.run_one(&runner.jobs[index], &Imports::new(), &Overlay::default(), None);
            if let Some(Ok(done)) = stop.guard(read) {
                self.alone().entry(index).or_insert(done.analysis);
            }
        }
        let seen = HashSet::<usize>::from_iter(self.alone().keys().copied());
        stop.guard(|| self.rivals.get_or_init(|| self.session.rivals(|index| seen.contains(&index))));
    }

    /// Reads again the jobs that include a file which was saved, other than the one that it is checked in.
    pub fn reread(&self, saved: &Path, stop: &Stop) {
        let (runner, outdated) = (&self.session.runner, || self.outdated.lock().expect("no holder panics"));
        let alone = self.alone().clone();
        let host = self.host(saved).and_then(|host| host.index);
        let reads = |analysis: &Analysis| self.is_among(&analysis.reading.inputs, saved);
        let readers = alone.iter().filter(|(index, analysis)| Some(**index) != host && reads(analysis));
        outdated().extend(readers.map(|reader| *reader.0).filter(|_| !self.session.arguments.within_files));
        let mut has_changed = false;
        for index in std::iter::from_fn(|| outdated().pop_first()) {
            let Some(outcome) = stop.guard(|| runner.analyser.analyse(&runner.jobs[index].command, &Imports::new()))
            else {
                outdated().insert(index);
                break;
            };
            let mut alone = self.alone();
            // One that does not compile tells nothing, until one of its files is saved again.
            let analysis = outcome.ok().or_else(|| Some(Analysis::empty(alone.get(&index)?.reading.clone())));
            alone.extend(analysis.map(|analysis| (index, Arc::new(analysis))));
            has_changed = true;
        }
        if has_changed {
            self.link();
        }
    }

    /// Hands on each better result. The first takes one compile, with the summaries that the file had before.
    pub fn check(&self, file: &Path, stop: &Stop, publish: impl Fn(Checked<'a>)) -> Result<()> {
        let analyser = &self.session.runner.analyser;
        let host = self.host(file).context("the compilation database has no command for it")?;
        let text = decode(&std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?);
        let analyse = |imports: &Imports| {
            stop.guard(|| analyser.analyse(&host.job.command, imports).map(Arc::new)).context("it was saved again")?
        };
        let checked = |analysis: &Arc<Analysis>, imports: &Imports, verdicts: Option<&Verdicts>| {
            let report = self.report(file, &host.job, analysis, verdicts);
            let (host, imports, analysis) = (host.clone(), imports.clone(), analysis.clone());
            Checked { host, imports, analysis, text: text.clone(), report, fixes: Memo::default() }
        };
        let mut imports = self.imports_of(&host);
        let mut analysis = analyse(&imports)?;
        publish(checked(&analysis, &imports, None));
        if let Some(index) = host.index {
            let alone = if imports.is_empty() { analysis.clone() } else { analyse(&Imports::new())? };
            self.alone().insert(index, alone.clone());
            self.link();
            let fresh = self.imports_of(&host);
            if fresh != imports {
                (analysis, imports) = (if fresh.is_empty() { alone } else { analyse(&fresh)? }, fresh);
                publish(checked(&analysis, &imports, None));
            }
        }
        let (command, timeout) = (&host.job.command, analyser.clang.timeout());
        let checks = gcc::checks(&analysis.records, &command.directory);
        if let Some(compiler) = command.gcc.as_ref().filter(|_| !checks.is_empty() && !stop.is_asked()) {
            let verdicts = Verdicts::of(&checks, command, compiler, timeout, analysis.reading.clone());
            publish(checked(&analysis, &imports, Some(&verdicts)));
        }
        Ok(())
    }

    pub fn link(&self) {
        let Some(rivals) = self.rivals.get() else { return };
        let alone = self.alone().clone();
        let existing = alone.iter().filter(|(index, _)| self.session.runner.jobs[**index].source.exists());
        let units = existing.map(|(&index, analysis)| (index, &analysis.unit)).collect();
        let imports = self.session.link(units, rivals, |_| true);
        *self.imports.lock().expect("no holder panics") = imports;
    }

    /// Whether it had other summaries than it would now get, or read a file that has been saved.
    pub fn is_stale(&self, checked: &Checked, saved: Option<&Path>) -> bool {
        saved.is_some_and(|saved| self.is_among(&checked.analysis.reading.inputs, saved))
            || checked.imports != self.imports_of(&checked.host)
    }

    /// For the finding with this index.
    pub fn fix(&self, checked: &Checked, index: usize) -> Option<Fix> {
        checked.fixes.get(&index, || {
            let Checked { host, imports, analysis, report, .. } = checked;
            let (runner, overlay, root) = (&self.session.runner, &Overlay::default(), &*report.root);
            let (analyser, findings, none) = (&runner.analyser, [&report.findings[index]], Imports::new());
            let trial = Trial { analyser, job: &host.job, imports, overlay, root };
            let patches = (!self.session.arguments.no_fixes).then(|| trial.patches(analysis, &findings))?;
            let patch = patches.ok()?.found.pop()??;
            let others = self.readers(&patch.file).filter(|&other| Some(other) != host.index);
            let others = Vec::from_iter(others.take(MOST_READERS + 1).map(|other| &runner.jobs[other]));
            let confirms = |job: &&Job| {
                let trial = Trial { analyser, job, imports: &none, overlay, root };
                let analysis = analyser.analyse(&job.command, &none);
                let kept = analysis.and_then(|it| trial.confirm(&it, &findings, std::slice::from_ref(&patch)));
                kept.is_ok_and(|kept| kept.found[0].is_some())
            };
            (others.len() <= MOST_READERS && others.iter().all(confirms)).then(|| patch.as_fix())
        })
    }

    pub fn is_excluded(&self, file: &Path) -> bool {
        !self.session.selection.shows(file, file)
    }

    fn alone(&self) -> MutexGuard<'_, BTreeMap<usize, Arc<Analysis>>> {
        self.alone.lock().expect("no holder panics")
    }

    fn is_among(&self, inputs: &[PathBuf], file: &Path) -> bool {
        self.session.runner.resolve(inputs).any(|input| *input == *file)
    }

    fn imports_of(&self, host: &Host) -> Imports {
        host.index
            .and_then(|index| self.imports.lock().expect("no holder panics").get(&index).cloned())
            .unwrap_or_default()
    }

    fn report(&self, file: &Path, job: &Job, analysis: &Analysis, verdicts: Option<&Verdicts>) -> Report {
        let mut report = Report::new(self.session.blank.root.clone(), None);
        let (name, mut records) = (files::relative(file, &report.root), analysis.records.clone());
        verdicts.zip(job.command.gcc.as_ref()).inspect(|(verdicts, gcc)| verdicts.write_into(&mut records, &gcc.name));
        records::add_to(&mut report, &records, job, &Overlay::default(), |other| other == name);
        report.notes.extend(job.command.caveats.iter().map(|caveat| Note::of(name.clone(), caveat.clone())));
        report.normalise();
        match self.baseline.map(Baseline::read) {
            Some(Ok(baseline)) => baseline.apply(&mut report),
            Some(Err(error)) => report.notes.push(Note {
                file: name,
                line: 1,
                column: 1,
                topic: "Baseline".into(),
                message: format!("{error:#}"),
            }),
            None => {}
        }
        report
    }

    /// Its own jobs, and then those that include it, the nearest first.
    fn readers(&self, file: &Path) -> impl Iterator<Item = usize> {
        let (runner, jobs) = (&self.session.runner, self.session.runner.jobs);
        let (own, mut others): (Vec<_>, Vec<_>) = (0..jobs.len()).partition(|&index| jobs[index].source == file);
        others.sort_by_cached_key(|&index| std::cmp::Reverse(strays::likeness(jobs[index].source, file)));
        let includes = move |&index: &usize| {
            let known = self.alone().get(&index).map(|it| it.reading.inputs.clone());
            let Job { source, command, .. } = &jobs[index];
            let list =
                || strays::may_include(source, file).then(|| runner.analyser.clang.inputs(command, None).ok())?;
            known.or_else(list).is_some_and(|inputs| self.is_among(&inputs, file))
        };
        own.into_iter().chain(others.into_iter().filter(includes))
    }

    /// The first job that reads it, or else a borrowed command.
    fn host(&self, file: &Path) -> Option<Arc<Host<'a>>> {
        let (Session { database, translator, .. }, jobs) = (self.session, self.session.runner.jobs);
        let index = self.readers(file).next();
        let (source, command) = match index {
            Some(index) => (jobs[index].source, jobs[index].command.clone()),
            None => {
                let (lender, entry) = strays::borrow(database, file)?;
                (lender, translator.translate(&entry).ok()??)
            }
        };
        Some(Arc::new(Host { index, job: Job { source, command, is_own: true, is_wanted: true } }))
    }
}
