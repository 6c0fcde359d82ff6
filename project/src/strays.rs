//! Named files that the database lacks: headers, the members of a unity build, and new sources.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::arguments::Sources;
use crate::clang::Clang;
use crate::database::{self, Database, Entry};
use crate::files;
use crate::language::{self, Language};
use crate::parallel::Workers;
use crate::translate::Translator;

/// For each source of the database, the named files that it includes.
pub type Hosts = BTreeMap<PathBuf, BTreeSet<PathBuf>>;

/// Finds the sources that include them. A file that none includes gets an entry of its own.
pub fn place(database: &mut Database, sources: &Sources, translator: &Translator, clang: &Clang) -> Result<Hosts> {
    let is_stray = |path: &PathBuf| {
        let is_known = database.entries.iter().any(|entry| entry.source.starts_with(path));
        !is_known && path.exists() && !path.join(database::NAME).exists()
    };
    let strays = BTreeSet::from_iter(sources.files.iter().map(|file| files::resolve(file)).filter(is_stray));
    if strays.is_empty() {
        return Ok(Hosts::new());
    }
    let workers = Workers { threads: sources.threads().min(database.entries.len()), stack_size: None };
    let included = workers.run(
        &database.entries,
        |entry| &entry.source,
        |entry, _| {
            let command = may_include(entry, &strays).then(|| translator.translate(entry).ok()).flatten().flatten();
            let inputs = command.and_then(|command| clang.inputs(&command, None).ok()).unwrap_or_default();
            let inputs = inputs.iter().map(|input| files::resolve(input));
            BTreeSet::from_iter(inputs.filter(|input| strays.iter().any(|stray| input.starts_with(stray))))
        },
    )?;
    let mut hosts = Hosts::new();
    for (entry, guests) in database.entries.iter().zip(included).filter(|pair| !pair.1.is_empty()) {
        hosts.entry(entry.source.clone()).or_default().extend(guests);
    }
    let homeless =
        strays.iter().filter(|&stray| stray.is_file() && !hosts.values().any(|guests| guests.contains(stray)));
    let borrowed = Vec::from_iter(homeless.filter_map(|stray| borrow(database, stray)));
    database.entries.extend(borrowed);
    Ok(hosts)
}

/// A source is only included by one that names it, which saves preprocessing all others.
fn may_include(entry: &Entry, strays: &BTreeSet<PathBuf>) -> bool {
    strays.iter().any(|stray| Language::of_source(stray).is_none()) || {
        let text = std::fs::read(&entry.source).unwrap_or_default();
        strays
            .iter()
            .filter_map(|stray| stray.file_name())
            .any(|name| memchr::memmem::find(&text, name.as_bytes()).is_some())
    }
}

/// The entry of the nearest source in the same language, and of those the one with the most similar name.
fn borrow(database: &Database, stray: &Path) -> Option<Entry> {
    let is_either = stray.extension().is_some_and(|extension| extension == "h");
    let language = Language::of_source(stray).or(language::is_header(stray).then_some(Language::Cpp))?;
    let fits = |entry: &&Entry| Language::of_source(&entry.source).is_some_and(|own| own == language || is_either);
    let likeness = |entry: &&Entry| {
        let directories = entry.source.components().zip(stray.components()).take_while(|(a, b)| a == b).count();
        let [own, other] = [&entry.source, stray].map(|path| path.file_name().unwrap_or_default().as_bytes());
        let letters = own.iter().zip(other).take_while(|(a, b)| a == b).count();
        (directories, entry.source.parent() == stray.parent(), letters, std::cmp::Reverse(entry.source.clone()))
    };
    let lender = database.entries.iter().filter(fits).max_by_key(likeness)?;
    Some(Entry { file: stray.into(), source: stray.into(), lender: Some(lender.file.clone()), ..lender.clone() })
}
