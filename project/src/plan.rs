//! The compiles that a run is made of.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::clang::Clang;
use crate::command::{Caveat, Command, Topic};
use crate::database::Database;
use crate::files;
use crate::selection::Selection;
use crate::shard::Shard;
use crate::translate::Translator;

pub struct Plan<'a> {
    /// Those of all shards, in order.
    pub jobs: Vec<Job<'a>>,
    /// This shard's files that are not C or C++.
    pub skipped: Vec<String>,
    /// This shard's files whose commands cannot be read.
    pub failures: Vec<Failure>,
    /// Each with the first file that it is about, if that is this shard's.
    pub caveats: Vec<(String, Caveat)>,
    /// Of the wanted commands of all shards.
    pub digest: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Failure {
    pub file: String,
    pub reason: String,
}

/// One way in which one source is compiled.
pub struct Job<'a> {
    pub source: &'a Path,
    pub command: Command,
    /// Whether its source is this shard's. All shards divide the sources in the same way, wanted or not.
    pub is_own: bool,
    pub is_wanted: bool,
}

impl Job<'_> {
    pub fn is_reported(&self) -> bool {
        self.is_own && self.is_wanted
    }
}

pub fn plan<'a>(
    database: &Database,
    selection: &Selection<'a>,
    translator: &Translator,
    clang: &Clang,
    shard: Option<Shard>,
) -> Plan<'a> {
    // Machines may keep the checkout and the build in different places.
    let build = files::resolve(files::directory_of(&database.path));
    let places = [&build, &selection.root].map(|place| place.to_string_lossy());
    let (mut jobs, mut digest, mut counts) = (Vec::new(), Xxh3::new(), [0, 0]);
    let (mut skipped, mut failures) = (Vec::new(), Vec::new());
    for (&source, entries) in &selection.sources {
        let (file, is_wanted) = (files::relative(source, &selection.root), selection.wants(source));
        let commands: Result<BTreeSet<_>> =
            entries.iter().filter_map(|entry| translator.translate(entry).transpose()).collect();
        let flags = commands.iter().flatten().flat_map(|command| &command.flags);
        for word in std::iter::once(&file).chain(flags).filter(|_| is_wanted) {
            digest.update(places.iter().fold(format!("{word}\0"), |word, place| word.replace(&**place, "")).as_bytes());
        }
        let count = &mut counts[usize::from(is_wanted)];
        let is_own = shard.is_none_or(|shard| *count % shard.count == shard.index - 1);
        *count += 1;
        match commands {
            Ok(commands) if !commands.is_empty() => {
                jobs.extend(commands.into_iter().map(|command| Job { source, command, is_own, is_wanted }))
            }
            _ if !(is_own && is_wanted) => {}
            Ok(_) => skipped.push(file),
            Err(error) => failures.push(Failure { file, reason: format!("{error:#}") }),
        }
    }
    if jobs.iter().any(|job| job.command.uses_modules) {
        // An excluded source may provide a module too.
        clang.learn_modules(database.entries.iter().filter_map(|entry| translator.translate(entry).ok()?));
    }
    let caveats = caveats(&jobs, &selection.root);
    Plan { jobs, skipped, failures, caveats, digest: format!("{:016x}", digest.digest()) }
}

fn caveats(jobs: &[Job], root: &Path) -> Vec<(String, Caveat)> {
    let mut seen = BTreeSet::new();
    let all =
        jobs.iter().filter(|job| job.is_wanted).flat_map(|job| job.command.caveats.iter().map(move |it| (job, it)));
    let first = all.filter(|&(job, caveat)| (seen.insert(caveat) || caveat.topic == Topic::Borrowed) && job.is_own);
    first.map(|(job, caveat)| (files::relative(job.source, root), caveat.clone())).collect()
}

/// Sorts what became of a run's files, and keeps each file once. One that failed with any command was not analysed.
pub fn settle(analysed: &mut Vec<String>, skipped: &mut Vec<String>, failures: &mut Vec<Failure>) {
    for files in [&mut *analysed, skipped] {
        files.sort();
        files.dedup();
    }
    failures.sort();
    failures.dedup_by(|a, b| a.file == b.file);
    analysed.retain(|file| failures.binary_search_by(|failure| failure.file.cmp(file)).is_err());
}
