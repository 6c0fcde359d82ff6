//! Analyses the selected files in parallel.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use crate::cache::Cache;
use crate::cli::Scan;
use crate::command::{Command, Translator};
use crate::compile::{Analysis, Compiler};
use crate::database::Database;
use crate::report::{Failure, Report};
use crate::selection::Selection;
use crate::toolchain::Toolchain;
use crate::{files, records};

/// How the plugin starts an error about its options.
const OPTION_ERROR: &str = "STACK_OPTIONS: ";

struct Job<'a> {
    source: &'a Path,
    command: Command,
}

pub fn scan(arguments: &Scan) -> Result<Report> {
    let database = Database::read(arguments.build.as_deref())?;
    let selection = Selection::new(&database, arguments)?;
    let toolchain = Toolchain::find(arguments)?;
    let mut report = Report::new(selection.root.clone(), arguments.shard);
    report.partial = !arguments.files.is_empty() || !arguments.exclude.is_empty();
    let jobs = plan(&selection, &Translator::new(&database, arguments.without_wrapv), &mut report);
    let has_work = !jobs.is_empty() || !report.failures.is_empty() || arguments.shard.is_some();
    ensure!(has_work, "none of the files is C or C++, so there is nothing to analyse");

    let options = [std::env::var("STACK_OPTIONS").unwrap_or_default(), arguments.options.join(",")].join(",");
    let options = if arguments.pedantic { options + ",pedantic" } else { options };
    let directory = arguments.cache_dir.clone().or_else(Cache::default_directory).filter(|_| !arguments.no_cache);
    let cache = directory.and_then(|directory| {
        let warn =
            |error: &_| eprintln!("stack-scan: warning: results are not kept in {}: {error}", directory.display());
        Cache::open(directory.clone(), &toolchain.identity, &options).inspect_err(warn).ok()
    });
    let timeout = Duration::from_secs(arguments.timeout.get());
    let compiler = Compiler { toolchain: &toolchain, options, timeout, unknown_flags: Mutex::default() };
    let threads = arguments.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);

    let (mut ignored, mut reused) = (BTreeSet::new(), 0);
    for (job, outcome) in run_all(&jobs, threads, &compiler, cache.as_ref()) {
        let file = files::relative(job.source, &report.root);
        match outcome {
            Ok((analysis, is_reused)) => {
                records::add_to(&mut report, &analysis.records, job.source, &job.command.directory);
                report.analysed.push(file);
                ignored.extend(analysis.ignored);
                reused += usize::from(is_reused);
            }
            Err(error) => match error.to_string().split_once(OPTION_ERROR) {
                Some((_, message)) => bail!("{message}"),
                None => report.failures.push(Failure { file, reason: format!("{error:#}") }),
            },
        }
    }
    if !ignored.is_empty() {
        eprintln!("stack-scan: left out flags that clang does not take: {}", Vec::from_iter(ignored).join(" "));
    }
    if reused > 0 {
        eprintln!("stack-scan: reused {reused} of {} results", jobs.len());
    }
    report.findings.retain(|finding| !selection.excludes(finding.place.file.as_ref()));
    report.undecided.retain(|undecided| !selection.excludes(undecided.file.as_ref()));
    report.normalise();
    Ok(report)
}

/// One job for each way that a file is compiled, the largest first. Notes the files that get none.
fn plan<'a>(selection: &Selection<'a>, translator: &Translator, report: &mut Report) -> Vec<Job<'a>> {
    let mut jobs = Vec::new();
    for (source, entries) in &selection.sources {
        let file = files::relative(source, &report.root);
        match entries
            .iter()
            .filter_map(|entry| translator.translate(entry).transpose())
            .collect::<Result<BTreeSet<_>>>()
        {
            Ok(commands) if commands.is_empty() => report.skipped.push(file),
            Ok(commands) => jobs.extend(commands.into_iter().map(|command| Job { source, command })),
            Err(error) => report.failures.push(Failure { file, reason: format!("{error:#}") }),
        }
    }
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
        cache.and_then(|cache| cache.put(&job.command, &analysis));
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
