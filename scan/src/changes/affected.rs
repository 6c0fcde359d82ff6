//! Analyses the jobs that a change may affect, as they are and as they were.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use stack_project::command::Command;
use stack_project::files;
use stack_project::language::{Language, is_header};
use stack_project::overlay::Overlay;
use stack_project::plan::Job;
use stack_summary::Imports;

use super::earlier::Earlier;
use super::git::Revision;
use super::inclusions::Inclusions;
use super::reach::{Index, readers};
use crate::cli::PROGRAM;
use crate::records;
use crate::report::Report;
use crate::runner::Outcomes;
use crate::session::{Session, units};

/// The outcomes of the affected jobs, and what was found before. `overlay` is over the working tree.
pub fn analyse(session: &Session, revision: &Revision, overlay: &Overlay) -> Result<(Outcomes, Earlier)> {
    let (runner, jobs) = (&session.runner, session.runner.jobs);
    let sources = BTreeSet::from_iter(jobs.iter().map(|job| job.source));
    // An untracked header may be generated, so it counts as having been there.
    let changes = || revision.changed.iter().filter(|(file, text)| text.is_some() || sources.contains(&***file));
    let mut past = Overlay::default();
    changes().try_for_each(|(file, text)| past.insert(file, text.as_deref().unwrap_or_default()).map(drop))?;
    // A file cannot be hidden from clang, but it can pass on to the one that it shadows.
    for file in revision.added.iter().filter(|file| is_header(file)) {
        let name = file.file_name().unwrap_or_default().display();
        past.insert(file, format!("#if __has_include_next(<{name}>)\n#include_next <{name}>\n#endif\n").as_bytes())?;
    }
    let changed = BTreeSet::from_iter(past.files().chain(overlay.files()).map(PathBuf::as_path));
    let known = revision.files.iter().map(PathBuf::as_path).chain(changed.iter().chain(&sources).copied());
    let text = Inclusions::of(known.filter(|_| !changed.is_empty()));
    let mut direct = if changed.is_empty() { BTreeSet::new() } else { readers(session, &changed, &text, &past)? };
    direct.retain(|&index| jobs[index].source.exists() || !changed.contains(jobs[index].source));

    let run = |overlay| runner.run_alone(direct.clone(), overlay);
    let has_idle_threads = 2 * direct.len() <= runner.threads;
    let (now, then) =
        if has_idle_threads { rayon::join(|| run(overlay), || run(&past)) } else { (run(overlay), run(&past)) };
    let (mut now, mut then) = (now?, then?);
    let deleted = Vec::from_iter(past.files().filter_map(|file| deleted_job(session, file, &past)));
    let analyse = |job: &Job, imports: &Imports| runner.run_one(job, imports, &past, None);
    let mut of_deleted: Outcomes =
        (jobs.len()..).zip(deleted.iter().map(|job| analyse(job, &Imports::new()))).collect();
    then.append(&mut of_deleted);
    let job = |index: usize| jobs.get(index).unwrap_or_else(|| &deleted[index - jobs.len()]);
    if !session.arguments.within_files && !then.is_empty() {
        let related = related(session, &text, &now, &then, overlay)?;
        then.extend(runner.run_alone(related.keys().copied(), &past)?);
        now.extend(related);
    }

    let rivals = session.rivals(|index| now.get(&index).is_some_and(Result::is_ok) || !jobs[index].source.exists());
    let link = |outcomes| session.link(units(outcomes), &rivals, |index| job(index).is_reported());
    let (mut new_imports, mut old_imports) = rayon::join(|| link(&now), || link(&then));
    let is_affected = |index: &usize| direct.contains(index) || new_imports.get(index) != old_imports.get(index);
    let affected = BTreeSet::from_iter(now.keys().copied().filter(is_affected));
    now.retain(|index, _| affected.contains(index));
    new_imports.retain(|index, _| affected.contains(index));
    runner.run_again(&mut now, new_imports, overlay)?;

    // What the revision had matters only if there is something to compare with it.
    let has_findings =
        |index: &usize| now[index].as_ref().is_ok_and(|done| done.analysis.records.iter().any(|it| it.is_finding()));
    let has_any = affected.iter().any(has_findings);
    for (index, imports) in old_imports.split_off(&jobs.len()).into_iter().filter(|_| has_any) {
        then.insert(index, analyse(job(index), &imports));
    }
    old_imports
        .retain(|index, _| has_any && affected.contains(index) && (direct.contains(index) || has_findings(index)));
    runner.run_again(&mut then, old_imports, &past)?;

    let root = &session.blank.root;
    for (&index, error) in then.iter().filter_map(|(index, outcome)| Some((index, outcome.as_ref().err()?))) {
        if affected.contains(&index) && has_findings(&index) {
            PROGRAM.say(format_args!(
                "all findings of {} count as new, because it does not compile as it was at {}: {error:#}",
                files::relative(job(index).source, root),
                revision.name
            ));
        }
    }
    let findings = |outcomes: &Outcomes, overlay: &Overlay, counts: &dyn Fn(usize) -> bool| {
        let mut report = Report::new(root.clone(), None);
        for (&index, outcome) in outcomes.iter().filter(|(index, _)| has_any && counts(**index)) {
            outcome
                .iter()
                .for_each(|it| records::add_to(&mut report, &it.analysis.records, job(index), overlay, |_| true));
        }
        report.normalise();
        report.findings
    };
    // Another source may already have had a finding in a header that is new to these.
    let old = HashSet::<String>::from_iter(findings(&then, &past, &|_| true).into_iter().map(|it| it.fingerprint));
    let included = findings(&now, overlay, &|_| true).into_iter().filter(|it| it.included == Some(true));
    let headers =
        Vec::from_iter(included.filter(|it| !old.contains(&it.fingerprint)).map(|it| root.join(it.place.file)));
    let unchanged = BTreeSet::from_iter(headers.iter().map(PathBuf::as_path).filter(|file| !changed.contains(file)));
    if !unchanged.is_empty() {
        let others = readers(session, &unchanged, &text, &past)?.into_iter().filter(|it| !then.contains_key(it));
        then.extend(runner.run_alone(Vec::from_iter(others), &past)?);
    }
    let of =
        |counts: &dyn Fn(usize) -> bool| findings(&then, &past, counts).into_iter().map(|it| it.fingerprint).collect();
    let (movable, homeless) =
        (of(&|index| index >= jobs.len() || affected.contains(&index)), of(&|index| index >= jobs.len()));
    let findings = findings(&then, &past, &|_| true);
    Ok((now, Earlier { name: revision.name.clone(), findings, movable, homeless, past }))
}

/// The other jobs that may call what has changed, directly or not, and all that those and the changed ones call.
fn related(
    session: &Session,
    text: &Inclusions,
    now: &Outcomes,
    then: &Outcomes,
    overlay: &Overlay,
) -> Result<Outcomes> {
    let (index, new, old) = (Index::new(session, text), units(now), units(then));
    let is_other = |index: &usize| !now.contains_key(index) && session.runner.jobs[*index].source.exists();
    let mut found = Outcomes::new();
    let mut follow = |mut next: BTreeSet<usize>, step: &dyn Fn(&Outcomes) -> BTreeSet<usize>| {
        loop {
            next.retain(|index| is_other(index) && !found.contains_key(index));
            if next.is_empty() {
                return Ok::<_, anyhow::Error>(index.callees(units(&found).into_values()));
            }
            let more = session.runner.run_alone(next, overlay)?;
            next = step(&more);
            found.extend(more);
        }
    };
    let differing = new.iter().chain(&old).filter(|(index, _)| new.get(index) != old.get(index));
    let callers = index.callers(differing.map(|pair| *pair.1));
    let mut callees = follow(callers, &|more| index.callers(units(more).into_values()))?;
    callees.extend(index.callees(new.values().chain(old.values()).copied()));
    follow(callees, &|more| index.callees(units(more).into_values()))?;
    Ok(found)
}

/// A source that is gone gets the command of the nearest one, since its code may have moved.
fn deleted_job<'a>(session: &Session, file: &'a Path, past: &Overlay) -> Option<Job<'a>> {
    let language = Language::of_source(file).filter(|_| !file.exists())?;
    let shared = |job: &&Job| job.source.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    let lender = session
        .runner
        .jobs
        .iter()
        .filter(|job| Language::of_source(job.source) == Some(language))
        .max_by_key(shared)?;
    let mut command = Command { file: past.path_of(file).into(), ..lender.command.clone() };
    command.flags.push(format!("-iquote{}", files::directory_of(file).display()));
    Some(Job { source: file, command, is_own: true, is_wanted: true })
}
