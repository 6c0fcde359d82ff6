//! Analyses the selected files in parallel.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use xxhash_rust::xxh3::Xxh3;

use crate::cache::{self, Cache};
use crate::cli::Scan;
use crate::command::{Command, Translator};
use crate::compile::{Analysis, Compiler};
use crate::database::Database;
use crate::outputs::Outputs;
use crate::report::{Failure, Report};
use crate::selection::Selection;
use crate::toolchain::Toolchain;
use crate::{console, files, records};

/// How the plugin starts an error about its options.
const OPTION_ERROR: &str = "STACK_OPTIONS: ";

struct Job<'a> {
    source: &'a Path,
    command: Command,
}

pub fn scan(arguments: &Scan, outputs: &Outputs) -> Result<Report> {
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
    let mut report = Report::new(selection.root.clone(), arguments.shard);
    report.partial = !arguments.files.is_empty() || !arguments.exclude.is_empty();
    let jobs = plan(&database, &selection, arguments, &mut report);
    let has_work = !jobs.is_empty() || !report.failures.is_empty() || arguments.shard.is_some();
    ensure!(has_work, "none of the files is C or C++, so there is nothing to analyse");

    let options = [std::env::var("STACK_OPTIONS").unwrap_or_default(), arguments.options.join(",")].join(",");
    let options = if arguments.pedantic { options + ",pedantic" } else { options };
    let timeout = Duration::from_secs(arguments.timeout.get());
    let compiler = Compiler { toolchain: &toolchain, options, timeout, unknown_flags: Mutex::default() };
    let cache = open_cache(arguments, &compiler, &jobs);
    let threads = arguments.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);

    let (mut ignored, mut inputs, mut reused) = (BTreeSet::new(), HashSet::new(), 0);
    for (job, outcome) in run_all(&jobs, threads, &compiler, cache.as_ref()) {
        let file = files::relative(job.source, &report.root);
        match outcome {
            Ok((analysis, is_reused)) => {
                records::add_to(&mut report, &analysis.records, job.source, &job.command.directory);
                report.analysed.push(file);
                ignored.extend(analysis.ignored);
                inputs.extend(analysis.inputs.into_iter().map(PathBuf::into_os_string));
                reused += usize::from(is_reused);
            }
            Err(error) => match error.to_string().split_once(OPTION_ERROR) {
                Some((_, message)) => bail!("{message}"),
                None => report.failures.push(Failure { file, reason: format!("{error:#}") }),
            },
        }
    }
    inputs.iter().try_for_each(|input| outputs.spare(input.as_ref(), "a file that a source includes"))?;
    if !ignored.is_empty() {
        let flags = Vec::from_iter(ignored).join(" ");
        console::remark(format_args!("stack-scan: left out flags that clang does not take: {flags}"));
    }
    if reused > 0 {
        console::remark(format_args!("stack-scan: reused {reused} of {} results", jobs.len()));
    }
    report.findings.retain(|finding| !selection.excludes(finding.place.file.as_ref()));
    report.undecided.retain(|undecided| !selection.excludes(undecided.file.as_ref()));
    report.notes.retain(|note| !selection.excludes(note.file.as_ref()));
    report.normalise();
    Ok(report)
}

/// With `--no-cache`, drops the older results of these jobs instead.
fn open_cache<'a>(arguments: &Scan, compiler: &'a Compiler, jobs: &[Job]) -> Option<Cache<'a>> {
    let directory = arguments.cache_dir.clone().or_else(Cache::default_directory)?;
    let warn = |what: &str, error| {
        console::remark(format_args!("stack-scan: warning: {what} {}: {error}", directory.display()));
    };
    if !arguments.no_cache {
        return Cache::open(directory.clone(), compiler).map_err(|error| warn("results are not kept in", error)).ok();
    }
    if let Err(error) = jobs.iter().try_for_each(|job| cache::forget(&directory, &job.command)) {
        warn("older results stay in", error);
    }
    None
}

/// One job for each way that a file of this shard is compiled, the largest first. Notes the files that get
/// none, and the digest of all shards' commands.
fn plan<'a>(database: &Database, selection: &Selection<'a>, arguments: &Scan, report: &mut Report) -> Vec<Job<'a>> {
    let translator = Translator::new(database, arguments.without_wrapv);
    // Machines may keep the checkout and the build in different places.
    let build = files::resolve(files::directory_of(&database.path));
    let places = [&build, &selection.root].map(|place| place.to_string_lossy());
    let (mut jobs, mut digest) = (Vec::new(), Xxh3::new());
    for (index, (&source, entries)) in selection.sources.iter().enumerate() {
        let file = files::relative(source, &report.root);
        let commands: Result<BTreeSet<_>> =
            entries.iter().filter_map(|entry| translator.translate(entry).transpose()).collect();
        let flags = commands.iter().flatten().flat_map(|command| &command.flags);
        for word in std::iter::once(&file).chain(flags) {
            digest.update(places.iter().fold(format!("{word}\0"), |word, place| word.replace(&**place, "")).as_bytes());
        }
        match commands {
            _ if arguments.shard.is_some_and(|shard| index % shard.count != shard.index - 1) => {}
            Ok(commands) if commands.is_empty() => report.skipped.push(file),
            Ok(commands) => jobs.extend(commands.into_iter().map(|command| Job { source, command })),
            Err(error) => report.failures.push(Failure { file, reason: format!("{error:#}") }),
        }
    }
    report.database = Some(format!("{:016x}", digest.digest()));
    jobs.sort_by_cached_key(|job| std::cmp::Reverse(job.source.metadata().map_or(0, |file| file.len())));
    jobs
}

/// Each job's analysis, and whether it came from the cache.
fn run_all<'a>(
    jobs: &'a [Job],
    threads: usize,
    compiler: &Compiler,
    cache: Option<&Cache>,
) -> Vec<(&'a Job<'a>, Result<(Analysis, bool)>)> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}").expect("the template is valid");
    let (progress, queue) = (ProgressBar::new(jobs.len() as u64).with_style(style), Mutex::new(jobs.iter()));
    let run = |job: &Job| {
        if let Some(analysis) = cache.and_then(|cache| cache.get(&job.command)) {
            return Ok((analysis, true));
        }
        progress.set_message(job.command.file.display().to_string());
        let analysis = compiler.analyse(&job.command).inspect_err(|error| {
            // Every other file would fail in the same way.
            if error.to_string().contains(OPTION_ERROR) {
                *queue.lock().expect("no holder panics") = [].iter();
            }
        })?;
        // A result that cannot be kept is only computed again.
        let _ = cache.map(|cache| cache.put(&job.command, &analysis));
        Ok((analysis, false))
    };
    let work = || {
        let next = || queue.lock().expect("no holder panics").next();
        std::iter::from_fn(next).map(|job| (job, run(job))).inspect(|_| progress.inc(1)).collect::<Vec<_>>()
    };
    let outcomes = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads.min(jobs.len())).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("workers do not panic")).collect()
    });
    progress.finish_and_clear();
    outcomes
}
