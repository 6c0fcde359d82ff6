//! Analyses each file alone, links what they tell of their functions, and analyses again those that can gain from it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Result, ensure};
use stack_summary::{Imports, Project, Unit};

use crate::cache::{self, Cache};
use crate::cli::Scan;
use crate::compile::Compiler;
use crate::database::Database;
use crate::outputs::{self, Outputs};
use crate::plan::{Job, plan};
use crate::report::{Failure, Report};
use crate::rivals::{self, Libraries};
use crate::runner::{Done, Outcomes, Runner};
use crate::selection::Selection;
use crate::toolchain::Toolchain;
use crate::{console, exchange, files, records};

/// `None` if only summaries were asked for.
pub fn scan(arguments: &Scan, outputs: &Outputs) -> Result<Option<Report>> {
    let database = Database::read(arguments.build.as_deref())?;
    let selection = Selection::new(&database, arguments)?;
    let toolchain = Toolchain::find(arguments)?;
    outputs.spare(&database.path, "the compilation database")?;
    outputs.spare(&toolchain.plugin, "the plugin")?;
    outputs.spare(&toolchain.clang, "the compiler")?;
    for entry in &database.entries {
        outputs.spare(&entry.source, "a source")?;
        for name in entry.arguments.iter().filter_map(|word| word.strip_prefix('@')) {
            outputs.spare(&entry.directory.join(name), "a response file")?;
        }
    }
    arguments.summaries.iter().try_for_each(|path| outputs.spare(path, "a file of summaries"))?;
    let mut report = Report::new(selection.root.clone(), arguments.shard);
    report.partial = !arguments.files.is_empty() || !arguments.exclude.is_empty();
    let jobs = plan(&database, &selection, arguments, &mut report);
    let has_work = jobs.iter().any(Job::is_reported) || !report.failures.is_empty() || arguments.shard.is_some();
    ensure!(has_work, "none of the files is C or C++, so there is nothing to analyse");

    let options = [std::env::var("STACK_OPTIONS").unwrap_or_default(), arguments.options.join(",")].join(",");
    let options = if arguments.audit { options + ",audit" } else { options };
    let options = if arguments.pedantic { options + ",pedantic" } else { options };
    let run = exchange::identity(&report, &options, jobs.len());
    let given = exchange::read(&arguments.summaries, &run, &report.root)?;
    let timeout = Duration::from_secs(arguments.timeout.get());
    let compiler = Compiler {
        toolchain: &toolchain,
        options,
        timeout,
        unknown_flags: Mutex::default(),
        libraries: Libraries::new(),
    };
    let chosen = choose(&jobs, arguments);
    let cache = open_cache(arguments, &compiler, chosen.iter().map(|&index| &jobs[index]));
    let threads = arguments.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let runner = Runner { jobs: &jobs, threads, compiler: &compiler, cache };

    let mut outcomes = runner.run(chosen.into_iter().map(|index| (index, Imports::new())).collect())?;
    let done = || outcomes.iter().filter_map(|(&index, outcome)| Some((index, &outcome.as_ref().ok()?.analysis)));
    let inputs: HashSet<&PathBuf> = done().flat_map(|(_, analysis)| &analysis.inputs).collect();
    inputs.iter().try_for_each(|input| outputs.spare(input, "a file that a source includes"))?;
    let units: BTreeMap<usize, &Unit> = done().map(|(index, analysis)| (index, &analysis.unit)).collect();
    if let Some(path) = &arguments.write_summaries {
        let text = exchange::render(run, &report, units)?;
        let write = if path == Path::new("-") {
            console::print(text.as_bytes())
        } else {
            outputs::write(path, text.as_bytes())
        };
        return write.map(|()| None);
    }
    if !arguments.within_files {
        let tasks = link(&database, &jobs, units, &given, &report.root)?;
        for (index, outcome) in runner.run(tasks)? {
            let was_reused = outcomes[&index].as_ref().is_ok_and(|done| done.is_reused);
            outcomes.insert(index, outcome.map(|done| Done { is_reused: done.is_reused && was_reused, ..done }));
        }
    }
    add_outcomes(&mut report, &jobs, outcomes);
    report.findings.retain(|finding| !selection.excludes(finding.place.file.as_ref()));
    report.undecided.retain(|undecided| !selection.excludes(undecided.file.as_ref()));
    report.notes.retain(|note| !selection.excludes(note.file.as_ref()));
    report.normalise();
    Ok(Some(report))
}

/// The indices of the jobs of the first round. Without summaries from others, a shard has to make them all.
fn choose(jobs: &[Job], arguments: &Scan) -> Vec<usize> {
    let is_chosen = |job: &Job| match arguments {
        _ if arguments.write_summaries.is_some() => job.is_own,
        _ if arguments.within_files || !arguments.summaries.is_empty() => job.is_reported(),
        _ => true,
    };
    if jobs.iter().any(|job| is_chosen(job) && !job.is_own) {
        console::remark("stack-scan: reading the files of the other shards too; --summaries saves that");
    }
    let has_reported = arguments.write_summaries.is_some() || jobs.iter().any(Job::is_reported);
    (0..jobs.len()).filter(|&index| has_reported && is_chosen(&jobs[index])).collect()
}

/// The jobs that are worth a second round, with the summaries of their callees.
fn link<'a>(
    database: &Database,
    jobs: &[Job],
    mut units: BTreeMap<usize, &'a Unit>,
    given: &'a BTreeMap<usize, Unit>,
    root: &Path,
) -> Result<Vec<(usize, Imports)>> {
    let analysed: BTreeSet<usize> = units.keys().copied().collect();
    for (&index, own) in units.iter().filter(|_| !given.is_empty()) {
        let file = files::relative(jobs[index].source, root);
        ensure!(given.get(&index) == Some(own), "{file} has changed since the summaries were written");
    }
    units.extend(given.iter().map(|(&index, unit)| (index, unit)));
    let mut unseen: BTreeSet<&Path> = database.entries.iter().map(|entry| &*entry.source).collect();
    jobs.iter().for_each(|job| _ = unseen.remove(job.source));
    unseen.extend((0..jobs.len()).filter(|index| !units.contains_key(index)).map(|index| jobs[index].source));
    let rivals: HashSet<String> = unseen.into_iter().flat_map(rivals::defined_in).collect();
    let (indices, units): (Vec<usize>, Vec<&Unit>) = units.into_iter().unzip();
    let project = Project::link(&units, |name| rivals.contains(name));
    let reported =
        indices.into_iter().enumerate().filter(|&(_, index)| analysed.contains(&index) && jobs[index].is_reported());
    Ok(reported.filter_map(|(place, index)| Some((index, project.imports_for(place)?))).collect())
}

fn add_outcomes(report: &mut Report, jobs: &[Job], outcomes: Outcomes) {
    let (mut ignored, mut reused, mut unread) = (BTreeSet::new(), 0, Vec::new());
    for (index, outcome) in outcomes {
        let (job, file) = (&jobs[index], files::relative(jobs[index].source, &report.root));
        match outcome {
            Ok(_) if !job.is_reported() => {}
            Ok(Done { analysis, is_reused }) => {
                records::add_to(report, &analysis.records, job.source, &job.command.directory);
                report.analysed.push(file);
                ignored.extend(analysis.ignored);
                reused += usize::from(is_reused);
            }
            Err(_) if !job.is_reported() => unread.push(file),
            Err(error) => report.failures.push(Failure { file, reason: format!("{error:#}") }),
        }
    }
    if let Some(first) = unread.first() {
        let count = unread.len();
        console::remark(format_args!(
            "stack-scan: calls into {count} of the other files are not followed, because they failed; one is {first}"
        ));
    }
    if !ignored.is_empty() {
        let flags = Vec::from_iter(ignored).join(" ");
        console::remark(format_args!("stack-scan: left out flags that clang does not take: {flags}"));
    }
    if reused > 0 {
        let count = jobs.iter().filter(|job| job.is_reported()).count();
        console::remark(format_args!("stack-scan: reused {reused} of {count} results"));
    }
}

/// With `--no-cache`, drops the older results of these jobs instead.
fn open_cache<'a>(
    arguments: &Scan,
    compiler: &'a Compiler,
    mut jobs: impl Iterator<Item = &'a Job<'a>>,
) -> Option<Cache<'a>> {
    let directory = arguments.cache_dir.clone().or_else(Cache::default_directory)?;
    let warn = |what: &str, error| {
        console::remark(format_args!("stack-scan: warning: {what} {}: {error}", directory.display()));
    };
    if !arguments.no_cache {
        return Cache::open(directory.clone(), compiler).map_err(|error| warn("results are not kept in", error)).ok();
    }
    if let Err(error) = jobs.try_for_each(|job| cache::forget(&directory, &job.command)) {
        warn("older results stay in", error);
    }
    None
}
