//! Keeps each command's analysis, to reuse while all that the compile read, or looked for, is unchanged.

use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stack_summary::Imports;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::command::Command;
use crate::compile::{Analysis, Compiler};
use crate::files;
use crate::memo::Memo;
use crate::snapshot::Snapshot;

pub struct Cache<'a> {
    directory: PathBuf,
    compiler: &'a Compiler<'a>,
    snapshot: Snapshot,
    /// What clang's driver makes of the part of a command that it does not just hand on.
    expansions: Memo<Command, Option<Arc<str>>>,
}

#[derive(Serialize, Deserialize)]
struct Stored<A> {
    digest: String,
    analysis: A,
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
        Ok(Cache { directory, compiler, snapshot: Snapshot::new(), expansions: Memo::new() })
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
        match self.state(command, imports, analysis).filter(|state| self.snapshot.are_settled(&state.files)) {
            Some(State { digest, .. }) => {
                let entry = serde_json::to_vec(&Stored { digest, analysis })?;
                files::write_atomically(&path, &entry).map_err(io::Error::other)
            }
            None => remove(&path),
        }
    }

    fn state(&self, command: &Command, imports: &Imports, analysis: &Analysis) -> Option<State> {
        let expansion = self.expansion(command)?;
        let mut digest = Xxh3::new();
        let Compiler { toolchain, options, .. } = self.compiler;
        for part in [env!("CARGO_PKG_VERSION"), &toolchain.identity, options, &expansion] {
            digest.update(part.as_bytes());
        }
        digest.update(&serde_json::to_vec(imports).ok()?);
        let mut files = [analysis.inputs.clone(), files_named_by(command, &expansion)].concat();
        // A cause in a callee is named from the callee's text.
        let cited = analysis.records.iter().filter_map(|record| record.file()).filter(|_| !imports.is_empty());
        files.extend(cited.map(|file| command.directory.join(file)).filter(|file| file.is_file()));
        let contents: Vec<_> = files.iter().map(|file| self.snapshot.contents(file)).collect::<Option<_>>()?;
        contents.iter().for_each(|contents| digest.update(&contents.digest.to_le_bytes()));
        let is_complete = !expansion.contains("__has_")
            && !command.flags.iter().any(|flag| flag.contains("__has_"))
            && contents.iter().all(|it| it.asked_for.is_some());
        let names = analysis.lookups.names.iter().chain(contents.iter().flat_map(|it| it.asked_for.iter().flatten()));
        let directories = analysis.lookups.directories.iter().map(|directory| command.directory.join(directory));
        let found = self.snapshot.matches(directories, names);
        found.iter().for_each(|file| digest.update(file.as_os_str().as_bytes()));
        files.extend(found);
        Some(State { digest: format!("{:032x}", digest.digest128()), files, is_complete })
    }

    fn expansion(&self, command: &Command) -> Option<Arc<str>> {
        let shared = command.for_driver();
        self.expansions.get(&shared, || self.compiler.expand(&shared).ok().map(Arc::from))
    }
}

/// Those in its expansion, such as a configuration file or a list for a sanitizer.
fn files_named_by(command: &Command, expansion: &str) -> Vec<PathBuf> {
    let configurations = expansion.lines().filter_map(|line| line.strip_prefix("Configuration file: ")).map(Into::into);
    // The first word of a job is clang itself.
    let jobs = expansion.lines().filter(|line| line.starts_with(" \"")).filter_map(shlex::split);
    let words = jobs.flat_map(|words| words.into_iter().skip(1)).chain(configurations);
    let names = words.filter(|word: &String| !word.starts_with('-') || word.contains('='));
    let paths = names.filter_map(|word| Some(command.directory.join(word.rsplit('=').next()?)));
    paths.filter(|path| path.is_file()).collect()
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
