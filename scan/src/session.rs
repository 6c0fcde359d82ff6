//! What every way of scanning starts from: the database's jobs, and the means to run and link them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use stack_project::cache::Cache;
use stack_project::clang::Clang;
use stack_project::compiler::Compilers;
use stack_project::database::Database;
use stack_project::plan::{Job, Plan, plan};
use stack_project::selection::Selection;
use stack_project::strays;
use stack_project::translate::{Translation, Translator};
use stack_summary::{Imports, Project, Unit};

use crate::analysis::Analyser;
use crate::cli::{PROGRAM, Scan};
use crate::report::{Note, Report};
use crate::rivals::{self, Libraries};
use crate::runner::{Outcomes, Round, Runner};

pub struct Session<'a> {
    pub arguments: &'a Scan,
    pub database: &'a Database,
    pub translator: &'a Translator<'a>,
    pub selection: &'a Selection<'a>,
    pub runner: Runner<'a>,
    /// The indices of the jobs of the first round.
    pub chosen: Vec<usize>,
    /// With what is known before anything is compiled.
    pub blank: Report,
}

/// `check` may refuse the run before the cache is touched.
pub fn with_session<T>(
    arguments: &Scan,
    check: impl FnOnce(&Database, &Clang) -> Result<()>,
    work: impl FnOnce(&Session) -> Result<T>,
) -> Result<T> {
    let Scan { sources, setup, .. } = arguments;
    let mut database = Database::read(sources.build.as_deref())?;
    let clang = Clang::find(setup)?;
    let translation = Translation { without_wrapv: arguments.without_wrapv, ..Translation::of(setup)? };
    let translator = Translator::new(&database, translation, Compilers::new(&clang, &setup.query_driver)?);
    let hosts = strays::place(&mut database, sources, &translator, &clang)?;
    let selection = Selection::new(&database, sources, setup.root.as_deref(), hosts)?;
    check(&database, &clang)?;
    let mut blank = Report::new(selection.root.clone(), sources.shard);
    let Plan { jobs, skipped, failures, caveats, digest } =
        plan(&database, &selection, &translator, &clang, sources.shard);
    translator.compilers.mention_unmatched(PROGRAM);
    blank.notes.extend(caveats.into_iter().map(|(file, caveat)| Note::of(file, caveat)));
    (blank.partial, blank.database) = (sources.is_partial(), Some(digest));
    (blank.skipped, blank.failures) = (skipped, failures);
    let has_work = jobs.iter().any(Job::is_reported) || !blank.failures.is_empty() || sources.shard.is_some();
    ensure!(has_work, "none of the files is C or C++, so there is nothing to analyse");

    let options = [std::env::var("STACK_OPTIONS").unwrap_or_default(), arguments.options.join(",")].join(",");
    let options = if arguments.audit { options + ",audit" } else { options };
    let options = if arguments.pedantic { options + ",pedantic" } else { options };
    let analyser = Analyser { clang: &clang, options, libraries: Libraries::default() };
    let chosen = choose(&jobs, arguments);
    let slots = chosen.iter().flat_map(|&index| Round::ALL.map(|round| round.slot(&jobs[index])));
    let runner = Runner::new(&jobs, sources.threads(), analyser, Cache::open(PROGRAM, setup, &clang, slots));
    work(&Session {
        arguments,
        database: &database,
        translator: &translator,
        selection: &selection,
        runner,
        chosen,
        blank,
    })
}

/// Without summaries from others, a shard has to make them all.
fn choose(jobs: &[Job], arguments: &Scan) -> Vec<usize> {
    let is_chosen = |job: &Job| match arguments {
        _ if arguments.write_summaries.is_some() => job.is_own,
        _ if arguments.within_files || !arguments.summaries.is_empty() => job.is_reported(),
        _ => true,
    };
    if jobs.iter().any(|job| is_chosen(job) && !job.is_own) {
        PROGRAM.say("reading the files of the other shards too; --summaries saves that");
    }
    let has_reported = arguments.write_summaries.is_some() || jobs.iter().any(Job::is_reported);
    (0..jobs.len()).filter(|&index| has_reported && is_chosen(&jobs[index])).collect()
}

/// Of the jobs that did not fail.
pub fn units(outcomes: &Outcomes) -> BTreeMap<usize, &Unit> {
    outcomes.iter().filter_map(|(&index, outcome)| Some((index, &outcome.as_ref().ok()?.analysis.unit))).collect()
}

impl Session<'_> {
    /// The functions that the sources without a unit may define.
    pub fn rivals(&self, is_seen: impl Fn(usize) -> bool) -> HashSet<String> {
        let jobs = self.runner.jobs;
        let mut unseen: BTreeSet<&Path> = self.database.entries.iter().map(|entry| &*entry.source).collect();
        jobs.iter().for_each(|job| _ = unseen.remove(job.source));
        unseen.extend((0..jobs.len()).filter(|&index| !is_seen(index)).map(|index| jobs[index].source));
        unseen.into_par_iter().filter(|_| !self.arguments.within_files).flat_map_iter(rivals::defined_in).collect()
    }

    /// Those of the wanted units that are worth a second round, with the summaries of their callees.
    pub fn link(
        &self,
        units: BTreeMap<usize, &Unit>,
        rivals: &HashSet<String>,
        is_wanted: impl Fn(usize) -> bool,
    ) -> BTreeMap<usize, Imports> {
        if self.arguments.within_files {
            return BTreeMap::new();
        }
        let (indices, units): (Vec<usize>, Vec<&Unit>) = units.into_iter().unzip();
        let project = Project::link(&units, |name| rivals.contains(name));
        let wanted = indices.into_iter().enumerate().filter(|&(_, index)| is_wanted(index));
        wanted.filter_map(|(place, index)| Some((index, project.imports_for(place)?))).collect()
    }
}
