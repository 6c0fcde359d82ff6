//! Analyses each file alone, links what they tell of their functions, and analyses again those that can gain from it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Result, ensure};
use stack_project::cache::Cache;
use stack_project::clang::{self, Clang};
use stack_project::compiler::Compilers;
use stack_project::database::Database;
use stack_project::outputs::{self, Outputs};
use stack_project::plan::{Failure, Job, Plan, plan};
use stack_project::selection::Selection;
use stack_project::translate::{Translation, Translator};
use stack_project::{files, strays};
use stack_summary::{Imports, Project, Unit};

use crate::analysis::Analyser;
use crate::cli::{PROGRAM, Scan};
use crate::report::{Note, Report};
use crate::rivals::{self, Libraries};
use crate::runner::{Done, Outcomes, Round, Runner};
use crate::{exchange, records};

/// `None` if only summaries were asked for.
pub fn scan(arguments: &Scan, outputs: &Outputs) -> Result<Option<Report>> {
    let Scan { sources, setup, .. } = arguments;
    let mut database = Database::read(sources.build.as_deref())?;
    let clang = Clang::find(setup)?;
    let translation = Translation { without_wrapv: arguments.without_wrapv, ..Translation::of(setup)? };
    let translator = Translator::new(&database, translation, Compilers::new(&clang, &setup.query_driver)?);
    let hosts = strays::place(&mut database, sources, &translator, &clang)?;
    let selection = Selection::new(&database, sources, setup.root.as_deref(), hosts)?;
    outputs.spare(&database.path, "the compilation database")?;
    outputs.spare_build(&database, clang.toolchain())?;
    arguments.summaries.iter().try_for_each(|path| outputs.spare(path, "a file of summaries"))?;
    let mut report = Report::new(selection.root.clone(), sources.shard);
    let Plan { jobs, skipped, failures, caveats, digest } =
        plan(&database, &selection, &translator, &clang, sources.shard);
    translator.compilers.mention_unmatched(PROGRAM);
    report.notes.extend(caveats.into_iter().map(|(file, caveat)| Note::of(file, caveat)));
    (report.partial, report.database) = (sources.is_partial(), Some(digest));
    (report.skipped, report.failures) = (skipped, failures);
    let has_work = jobs.iter().any(Job::is_reported) || !report.failures.is_empty() || sources.shard.is_some();
    ensure!(has_work, "none of the files is C or C++, so there is nothing to analyse");

    let options = [std::env::var("STACK_OPTIONS").unwrap_or_default(), arguments.options.join(",")].join(",");
    let options = if arguments.audit { options + ",audit" } else { options };
    let options = if arguments.pedantic { options + ",pedantic" } else { options };
    let run = exchange::identity(&report, &options, jobs.len());
    let given = exchange::read(&arguments.summaries, &run, &report.root)?;
    let analyser = Analyser { clang: &clang, options, libraries: Libraries::default() };
    let chosen = choose(&jobs, arguments);
    let slots = chosen.iter().flat_map(|&index| Round::ALL.map(|round| round.slot(&jobs[index])));
    let cache = Cache::open(PROGRAM, setup, &clang, slots);
    let runner = Runner { jobs: &jobs, threads: sources.threads(), analyser, cache };

    let mut outcomes = runner.run(chosen.into_iter().map(|index| (index, Imports::new())).collect())?;
    let done = || outcomes.iter().filter_map(|(&index, outcome)| Some((index, &outcome.as_ref().ok()?.analysis)));
    outputs.spare_included(done().flat_map(|(_, analysis)| &analysis.reading.inputs))?;
    let units: BTreeMap<usize, &Unit> = done().map(|(index, analysis)| (index, &analysis.unit)).collect();
    if let Some(path) = &arguments.write_summaries {
        let text = exchange::render(run, &report, units)?;
        return outputs::deliver(Some(&**path).filter(|&path| path != Path::new("-")), &text).map(|()| None);
    }
    if !arguments.within_files {
        let tasks = link(&database, &jobs, units, &given, &report.root)?;
        for (index, outcome) in runner.run(tasks)? {
            let was_reused = outcomes[&index].as_ref().is_ok_and(|done| done.is_reused);
            outcomes.insert(index, outcome.map(|done| Done { is_reused: done.is_reused && was_reused, ..done }));
        }
    }
    runner.ask_gcc(&mut outcomes)?;
    add_outcomes(&mut report, &jobs, &selection, outcomes);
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
        PROGRAM.say("reading the files of the other shards too; --summaries saves that");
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

fn add_outcomes(report: &mut Report, jobs: &[Job], selection: &Selection, outcomes: Outcomes) {
    let (mut ignored, mut reused, mut unread) = (BTreeSet::new(), 0, Vec::new());
    for (index, outcome) in outcomes {
        let (job, file) = (&jobs[index], files::relative(jobs[index].source, &report.root));
        match outcome {
            Ok(_) if !job.is_reported() => {}
            Ok(Done { analysis, is_reused }) => {
                let shows = |file: &str| selection.shows(job.source, file.as_ref());
                records::add_to(report, &analysis.records, job.source, &job.command.directory, shows);
                report.analysed.extend(selection.covered_by(job.source));
                report.notes.extend(analysis.reading.concessions.caveat().map(|caveat| Note::of(file, caveat)));
                ignored.extend(analysis.reading.concessions.ignored);
                reused += usize::from(is_reused);
            }
            Err(_) if !job.is_reported() => unread.push(file),
            Err(error) => report.failures.push(Failure { file, reason: format!("{error:#}") }),
        }
    }
    if let Some(first) = unread.first() {
        let count = unread.len();
        PROGRAM.say(format_args!(
            "calls into {count} of the other files are not followed, because they failed; one is {first}"
        ));
    }
    clang::mention_ignored(PROGRAM, ignored);
    if reused > 0 {
        let count = jobs.iter().filter(|job| job.is_reported()).count();
        PROGRAM.say(format_args!("reused {reused} of {count} results"));
    }
}
