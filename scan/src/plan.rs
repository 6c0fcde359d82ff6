//! The compiles that a scan is made of.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use xxhash_rust::xxh3::Xxh3;

use crate::cli::Scan;
use crate::command::{Command, Translator};
use crate::database::Database;
use crate::files;
use crate::report::{Failure, Report};
use crate::selection::Selection;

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

/// The jobs of all shards, in order. Notes this shard's files that get none, and the digest of the wanted commands.
pub fn plan<'a>(database: &Database, selection: &Selection<'a>, arguments: &Scan, report: &mut Report) -> Vec<Job<'a>> {
    let translator = Translator::new(database, arguments.without_wrapv);
    // Machines may keep the checkout and the build in different places.
    let build = files::resolve(files::directory_of(&database.path));
    let places = [&build, &selection.root].map(|place| place.to_string_lossy());
    let (mut jobs, mut digest, mut counts) = (Vec::new(), Xxh3::new(), [0, 0]);
    for (&source, entries) in &selection.sources {
        let (file, is_wanted) = (files::relative(source, &report.root), selection.wants(source));
        let commands: Result<BTreeSet<_>> =
            entries.iter().filter_map(|entry| translator.translate(entry).transpose()).collect();
        let flags = commands.iter().flatten().flat_map(|command| &command.flags);
        for word in std::iter::once(&file).chain(flags).filter(|_| is_wanted) {
            digest.update(places.iter().fold(format!("{word}\0"), |word, place| word.replace(&**place, "")).as_bytes());
        }
        let count = &mut counts[usize::from(is_wanted)];
        let is_own = arguments.shard.is_none_or(|shard| *count % shard.count == shard.index - 1);
        *count += 1;
        match commands {
            Ok(commands) if !commands.is_empty() => {
                jobs.extend(commands.into_iter().map(|command| Job { source, command, is_own, is_wanted }))
            }
            _ if !(is_own && is_wanted) => {}
            Ok(_) => report.skipped.push(file),
            Err(error) => report.failures.push(Failure { file, reason: format!("{error:#}") }),
        }
    }
    report.database = Some(format!("{:016x}", digest.digest()));
    jobs
}
