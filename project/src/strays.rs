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
            let command = strays
                .iter()
                .any(|stray| may_include(&entry.source, stray))
                .then(|| translator.translate(entry).ok())
                .flatten()
                .flatten();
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
    let borrowed = Vec::from_iter(homeless.filter_map(|stray| Some(borrow(database, stray)?.1)));
    database.entries.extend(borrowed);
    Ok(hosts)
}

/// A source is only included by one that names it, which saves preprocessing all others.
pub fn may_include(source: &Path, stray: &Path) -> bool {
    let name = stray.file_name().unwrap_or_default().as_bytes();
    Language::of_source(stray).is_none()
        || memchr::memmem::find(&std::fs::read(source).unwrap_or_default(), name).is_some()
}

/// It is greater for a nearer source, and among those for a more similar name.
pub fn likeness(source: &Path, stray: &Path) -> impl Ord + use<> {
    let directories = source.components().zip(stray.components()).take_while(|(a, b)| a == b).count();
    let [own, other] = [source, stray].map(|path| path.file_name().unwrap_or_default().as_bytes());
    let letters = own.iter().zip(other).take_while(|(a, b)| a == b).count();
    (directories, source.parent() == stray.parent(), letters, std::cmp::Reverse(source.to_owned()))
}

/// The likest source in the same language, and an entry with its command.
pub fn borrow<'a>(database: &'a Database, stray: &Path) -> Option<(&'a Path, Entry)> {
    let is_either = stray.extension().is_some_and(|extension| extension == "h");
    let language = Language::of_source(stray).or(language::is_header(stray).then_some(Language::Cpp))?;
    let fits = |entry: &&Entry| Language::of_source(&entry.source).is_some_and(|own| own == language || is_either);
    let lender = database.entries.iter().filter(fits).max_by_key(|entry| likeness(&entry.source, stray))?;
    let entry = Entry { file: stray.into(), source: stray.into(), lender: Some(lender.file.clone()), ..lender.clone() };
    Some((&lender.source, entry))
}
