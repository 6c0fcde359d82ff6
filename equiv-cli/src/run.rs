//! From a request to its report.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use stack_project::cache::Cache;
use stack_project::clang::{self, Clang};
use stack_project::command::Caveat;
use stack_project::compiler::Compilers;
use stack_project::outputs::Outputs;
use stack_project::parallel::Workers;
use stack_project::plan::{Failure, Job, Plan, plan};
use stack_project::selection::Selection;
use stack_project::translate::{Translation, Translator};
use stack_project::{files, strays};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::checker::{Checked, Checker};
use crate::cli::{PROGRAM, Request};
use crate::comparison::{self, Comparison};
use crate::excerpts::Excerpts;
use crate::report::{Function, Mode, Report};

/// The prover recurses over terms. Only the pages that it touches take memory.
const STACK_SIZE: usize = 256 << 20;
/// More would only use up the address space.
const MOST_THREADS: usize = 1024;

const ONLY_IF_USED: &str = "clang emits a static or inline one only if it is used";

pub fn run(request: &Request, outputs: &Outputs) -> Result<Report> {
    let Request { sources, setup, budget, .. } = request;
    let mut database = comparison::database(request)?;
    let clang = Clang::find(setup)?;
    let mut translation = Translation { takes_ir: !request.uses_database(), ..Translation::of(setup)? };
    translation.extra.extend(request.flags.iter().filter(|_| request.uses_database()).cloned());
    let translator = Translator::new(&database, translation, Compilers::new(&clang, &setup.query_driver)?);
    let hosts = strays::place(&mut database, sources, &translator, &clang)?;
    let selection = Selection::new(&database, sources, setup.root.as_deref(), hosts)?;
    let mut older = None;
    if request.uses_database() {
        outputs.spare(&database.path, "the compilation database")?;
    } else {
        let commands = comparison::named_commands(&database, &translator)?;
        older = commands.into_iter().next().filter(|_| request.before.is_some());
    }
    outputs.spare_build(&database, clang.toolchain())?;

    let Plan { mut jobs, skipped, failures, caveats, digest } =
        plan(&database, &selection, &translator, &clang, sources.shard);
    translator.compilers.mention_unmatched(PROGRAM);
    caveats.iter().for_each(|(file, caveat)| mention(file, caveat));
    jobs.retain(Job::is_reported);
    // A file that is compared with itself has two entries, which may spell it in two ways.
    jobs.truncate(if older.is_some() { 1 } else { jobs.len() });
    let has_work = !jobs.is_empty() || !failures.is_empty() || sources.shard.is_some();
    ensure!(has_work, "none of the files is C or C++, so there is nothing to compare");
    let mode = if older.is_some() { Mode::Edit } else { Mode::Optimisation };
    let mut report = Report::new(selection.root.clone(), mode);
    (report.shard, report.skipped, report.failures) = (sources.shard, skipped, failures);
    report.partial = sources.is_partial() || !request.functions.is_empty();
    let run = serde_json::to_vec(&(digest, budget, BTreeSet::from_iter(&request.functions)))?;
    report.database = Some(format!("{:016x}", xxh3_64(&run)));

    let comparisons = comparison::of_jobs(jobs, older, request);
    let cache = Cache::open(PROGRAM, setup, &clang, comparisons.iter().map(|it| it.versions.slot()));
    let identity = if cache.is_some() { own_identity()? } else { String::new() };
    let checker =
        Checker { clang: &clang, cache, identity, budget: *budget, selection: &selection, names: &request.functions };
    let workers = Workers { threads: sources.threads().min(MOST_THREADS), stack_size: Some(STACK_SIZE) };
    let outcomes = workers.run(&comparisons, |it| it.source, |it, progress| checker.check(it, progress))?;
    let readings = outcomes.iter().flatten().flat_map(|checked| &checked.readings);
    outputs.spare_included(readings.flat_map(|reading| &reading.inputs))?;
    add_outcomes(&mut report, &checker, comparisons.iter().zip(outcomes));
    check_names(&report, &request.functions)?;
    if report.functions.is_empty() && report.failures.is_empty() && report.shard.is_none() {
        PROGRAM.say(format_args!("found no function; {ONLY_IF_USED}"));
    }
    report.normalise();
    Ok(report)
}

fn mention(file: &str, caveat: &Caveat) {
    PROGRAM.say(format_args!("note: {file}: {}", caveat.message));
}

/// Linux still leads there to the running program once its file has been replaced.
fn own_identity() -> Result<String> {
    let program = std::fs::read("/proc/self/exe").context("cannot read this program's own file; try --no-cache")?;
    Ok(format!("{:032x}", xxh3_128(&program)))
}

fn add_outcomes<'a>(
    report: &mut Report,
    checker: &Checker,
    outcomes: impl ExactSizeIterator<Item = (&'a Comparison<'a>, Result<Checked>)>,
) {
    let (mut excerpts, count) = (Excerpts::new(&checker.selection.root), outcomes.len());
    let (mut ignored, mut reused) = (BTreeSet::new(), 0);
    for (comparison, outcome) in outcomes {
        let file = files::relative(comparison.source, &report.root);
        match outcome {
            Ok(Checked { readings, functions, is_reused }) => {
                for (heading, answer) in functions.into_iter().filter(|(heading, _)| checker.wants(comparison, heading))
                {
                    let answer = answer.expect("each wanted function has an answer");
                    let mut function = Function { heading, answer, source: file.clone() };
                    excerpts.add_to(&mut function);
                    report.functions.push(function);
                }
                report.analysed.extend(checker.selection.covered_by(comparison.source));
                readings.iter().filter_map(|it| it.concessions.caveat()).for_each(|caveat| mention(&file, &caveat));
                ignored.extend(readings.into_iter().flat_map(|reading| reading.concessions.ignored));
                reused += usize::from(is_reused);
            }
            Err(error) => report.failures.push(Failure { file, reason: format!("{error:#}") }),
        }
    }
    clang::mention_ignored(PROGRAM, ignored);
    if reused > 0 {
        PROGRAM.say(format_args!("reused {reused} of {count} results"));
    }
}

/// A misspelt name must not pass for a function without a difference. Another shard, or a file that failed, may have it.
fn check_names(report: &Report, names: &[String]) -> Result<()> {
    let is_missing = |name: &&String| !report.functions.iter().any(|function| function.heading.is_called(name));
    match names.iter().find(is_missing).filter(|_| report.shard.is_none() && report.failures.is_empty()) {
        Some(name) => bail!("no function is called '{name}'; {ONLY_IF_USED}"),
        None => Ok(()),
    }
}
