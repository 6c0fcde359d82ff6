//! Keeps each command's analysis, to reuse while all that the compile read, or looked for, is unchanged.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use stack_summary::Imports;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::command::Command;
use crate::compile::{Analysis, Compiler};
use crate::memo::Memo;
use crate::{files, lookups};

pub struct Cache<'a> {
    directory: PathBuf,
    compiler: &'a Compiler<'a>,
    started: SystemTime,
    /// By the command, with only the ending of its file.
    expansions: Memo<Command, Option<Expansion>>,
    contents: Memo<OsString, Option<Contents>>,
    /// The sorted names in each directory.
    listings: Memo<OsString, Vec<OsString>>,
}

#[derive(Serialize, Deserialize)]
struct Stored<A> {
    digest: String,
    analysis: A,
}

/// A command as clang's driver expands it, and the files that this names.
struct Expansion {
    text: String,
    files: Vec<PathBuf>,
}

struct Contents {
    digest: u128,
    /// See [`lookups::names_asked_for`].
    asked_for: Option<Vec<String>>,
}

/// All that an analysis depends on, as it is now.
struct State {
    digest: String,
    /// The files that it read or could have found.
    files: Vec<PathBuf>,
    /// False if the compile may have looked for names that only the preprocessor knows.
    is_complete: bool,
}

impl<'a> Cache<'a> {
    pub fn default_directory() -> Option<PathBuf> {
        Some(dirs::cache_dir()?.join("stack-scan"))
    }

    pub fn open(directory: PathBuf, compiler: &'a Compiler) -> io::Result<Cache<'a>> {
        std::fs::create_dir_all(&directory)?;
        let (expansions, contents, listings) = (Memo::new(), Memo::new(), Memo::new());
        Ok(Cache { directory, compiler, started: SystemTime::now(), expansions, contents, listings })
    }

    /// An entry that is damaged, stale or of another format is simply not there.
    pub fn get(&self, command: &Command, imports: &Imports) -> Option<Analysis> {
        // If the command is run after all, its flags have been expanded before, as those of a stored result were.
        self.expansion(command);
        let entry = std::fs::read(entry_path(&self.directory, command, !imports.is_empty())).ok()?;
        let Stored::<Analysis> { digest, analysis } = serde_json::from_slice(&entry).ok()?;
        let state = self.state(command, imports, &analysis).filter(|state| state.digest == digest)?;
        let reads_the_same =
            || self.compiler.inputs(command, &analysis.ignored).is_ok_and(|now| now == analysis.inputs);
        (state.is_complete || reads_the_same()).then_some(analysis)
    }

    pub fn put(&self, command: &Command, imports: &Imports, analysis: &Analysis) -> io::Result<()> {
        let path = entry_path(&self.directory, command, !imports.is_empty());
        // Clang may have seen something else than was hashed if a file has changed since this run began.
        match self
            .state(command, imports, analysis)
            .filter(|state| state.files.iter().all(|file| self.is_settled(file)))
        {
            Some(State { digest, .. }) => {
                let entry = serde_json::to_vec(&Stored { digest, analysis })?;
                files::write_atomically(&path, &entry).map_err(io::Error::other)
            }
            None => remove(&path),
        }
    }

    fn state(&self, command: &Command, imports: &Imports, analysis: &Analysis) -> Option<State> {
        let expansion = self.expansion(command);
        let expansion = expansion.get()?.as_ref()?;
        let mut digest = Xxh3::new();
        let Compiler { toolchain, options, .. } = self.compiler;
        for part in [env!("CARGO_PKG_VERSION"), &toolchain.identity, options, &expansion.text] {
            digest.update(part.as_bytes());
        }
        digest.update(&serde_json::to_vec(imports).ok()?);
        let mut files = [&analysis.inputs[..], &expansion.files].concat();
        // A cause in a callee is named from the callee's text.
        let cited = analysis.records.iter().filter_map(|record| record.file()).filter(|_| !imports.is_empty());
        files.extend(cited.map(|file| command.directory.join(file)).filter(|file| file.is_file()));
        let (mut names, mut is_complete) = (analysis.lookups.names.clone(), !expansion.text.contains("__has_"));
        for file in &files {
            let contents = self.contents.get(file.into(), || {
                let bytes = std::fs::read(file).ok()?;
                Some(Contents { digest: xxh3_128(&bytes), asked_for: lookups::names_asked_for(&bytes) })
            });
            let contents = contents.get()?.as_ref()?;
            digest.update(&contents.digest.to_le_bytes());
            names.extend(contents.asked_for.iter().flatten().cloned());
            is_complete &= contents.asked_for.is_some();
        }
        for directory in analysis.lookups.directories.iter().map(|directory| command.directory.join(directory)) {
            let listing = self.listings.get(directory.clone().into(), || list(&directory));
            let listing = listing.get()?;
            let may_exist = |name: &&String| match name.split('/').next() {
                Some("" | "." | "..") | None => true,
                Some(first) => listing.binary_search_by(|entry| entry.as_bytes().cmp(first.as_bytes())).is_ok(),
            };
            for file in names.iter().filter(may_exist).map(|name| directory.join(name)).filter(|file| file.is_file()) {
                digest.update(file.as_os_str().as_bytes());
                files.push(file);
            }
        }
        Some(State { digest: format!("{:032x}", digest.digest128()), files, is_complete })
    }

    fn expansion(&self, command: &Command) -> Arc<OnceLock<Option<Expansion>>> {
        let ending = command.file.extension().unwrap_or_default().into();
        self.expansions.get(Command { file: ending, ..command.clone() }, || self.expand(command))
    }

    fn expand(&self, command: &Command) -> Option<Expansion> {
        let text = self.compiler.expand(command).ok()?;
        let configurations = text.lines().filter_map(|line| line.strip_prefix("Configuration file: ")).map(Into::into);
        // The first word of a job is clang itself.
        let jobs = text.lines().filter(|line| line.starts_with(" \"")).filter_map(shlex::split);
        let words = jobs.flat_map(|words| words.into_iter().skip(1)).chain(configurations);
        let paths = words.filter_map(|word: String| Some(command.directory.join(word.rsplit('=').next()?)));
        Some(Expansion { files: paths.filter(|path| path.is_file()).collect(), text })
    }

    /// Whether `path` has led to the same contents since this run began. Renaming keeps a file's time of
    /// modification, but not its time of change.
    fn is_settled(&self, path: &Path) -> bool {
        path.ancestors().all(|part| {
            let Ok(file) = part.symlink_metadata() else { return false };
            let changed = SystemTime::UNIX_EPOCH + Duration::new(file.ctime() as u64, file.ctime_nsec() as u32);
            // A directory changes with its entries too, but then both of its times do.
            let only_gained_entries = file.is_dir() && file.modified().is_ok_and(|modified| modified == changed);
            let leads_on = || part.read_link().is_ok_and(|next| self.is_settled(&files::directory_of(part).join(next)));
            (changed < self.started || only_gained_entries) && (!file.is_symlink() || (part.exists() && leads_on()))
        })
    }
}

/// Drops a command's results, if there are any.
pub fn forget(directory: &Path, command: &Command) -> io::Result<()> {
    [false, true].into_iter().try_for_each(|has_imports| remove(&entry_path(directory, command, has_imports)))
}

fn remove(entry: &Path) -> io::Result<()> {
    match std::fs::remove_file(entry) {
        Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Err(error),
        _ => Ok(()),
    }
}

/// A command has one entry for each round, so new results replace old ones and the cache does not grow with time.
fn entry_path(directory: &Path, command: &Command, has_imports: bool) -> PathBuf {
    let round = if has_imports { ".linked" } else { "" };
    directory.join(format!("{:032x}{round}.json", xxh3_128(format!("{command:?}").as_bytes())))
}

fn list(directory: &Path) -> Vec<OsString> {
    let mut names: Vec<_> =
        directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
    names.sort_unstable();
    names
}
