//! Keeps what is made of a compile, to reuse while all that the compile read, or looked for, is unchanged.

use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::arguments::Setup;
use crate::clang::{Clang, Reading};
use crate::command::Command;
use crate::console::Program;
use crate::files;
use crate::memo::Memo;
use crate::snapshot::Snapshot;

pub struct Cache<'a> {
    directory: PathBuf,
    clang: &'a Clang,
    snapshot: Snapshot,
    /// What clang's driver makes of the part of a command that it does not just hand on.
    expansions: Memo<Command, Option<Arc<str>>>,
}

/// Where one result is kept. A new result replaces the old one there, so the cache does not grow with time.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub commands: &'a [Command],
    /// Tells the results of the same commands apart. It is part of a file's name.
    pub suffix: &'static str,
}

pub trait Product: Serialize + DeserializeOwned {
    /// One for each command of its slot.
    fn readings(&self) -> &[Reading];

    /// Files that it depends on, if they exist, although no compile included them.
    fn cited(&self) -> &[PathBuf] {
        &[]
    }
}

#[derive(Serialize, Deserialize)]
struct Stored<P> {
    digest: String,
    product: P,
}

/// All that a product depends on, as it is now.
struct State {
    digest: String,
    /// The files that it read or could have found.
    files: Vec<PathBuf>,
    /// False if a compile may have looked for names that only the preprocessor knows.
    is_complete: bool,
}

impl<'a> Cache<'a> {
    /// With `--no-cache`, drops the older results in these slots instead.
    pub fn open<'s>(
        program: Program,
        setup: &Setup,
        clang: &'a Clang,
        mut slots: impl Iterator<Item = Slot<'s>>,
    ) -> Option<Cache<'a>> {
        let directory = setup.cache_dir.clone().or_else(|| Some(dirs::cache_dir()?.join(program.0)))?;
        let warn = |what: &str, error| program.say(format_args!("warning: {what} {}: {error}", directory.display()));
        if setup.no_cache {
            if let Err(error) = slots.try_for_each(|slot| remove(&slot.path(&directory))) {
                warn("older results stay in", error);
            }
            return None;
        }
        std::fs::create_dir_all(&directory).map_err(|error| warn("results are not kept in", error)).ok()?;
        Some(Cache { directory, clang, snapshot: Snapshot::new(), expansions: Memo::default() })
    }

    /// The `context` is all else that the result depends on, such as options. An entry that is damaged, stale or of
    /// another format is simply not there.
    pub fn get<P: Product>(&self, slot: Slot, context: &impl Serialize) -> Option<P> {
        // If a command is run after all, its flags have been expanded before, as those of a stored result were.
        slot.commands.iter().for_each(|command| _ = self.expansion(command));
        let entry = std::fs::read(slot.path(&self.directory)).ok()?;
        let Stored::<P> { digest, product } = serde_json::from_slice(&entry).ok()?;
        let state = self.state(slot, context, &product).filter(|state| state.digest == digest)?;
        let reads_the_same = |(command, reading): (&Command, &Reading)| {
            self.clang.inputs(command, Some(reading)).is_ok_and(|now| now == reading.inputs)
        };
        (state.is_complete || slot.commands.iter().zip(product.readings()).all(reads_the_same)).then_some(product)
    }

    /// A result that cannot be kept is only computed again.
    pub fn put(&self, slot: Slot, context: &impl Serialize, product: &impl Product) {
        let path = slot.path(&self.directory);
        // Clang may have seen something else than was hashed if a file has changed since this run began.
        let state = self.state(slot, context, product).filter(|state| self.snapshot.are_settled(&state.files));
        match state.and_then(|State { digest, .. }| serde_json::to_vec(&Stored { digest, product }).ok()) {
            Some(entry) => _ = files::write_atomically(&path, &entry),
            None => _ = remove(&path),
        }
    }

    fn state(&self, slot: Slot, context: &impl Serialize, product: &impl Product) -> Option<State> {
        let mut digest = Xxh3::new();
        digest
            .update(&serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), &self.clang.toolchain().identity, context)).ok()?);
        let mut files: Vec<PathBuf> = product.cited().iter().filter(|file| file.is_file()).cloned().collect();
        for file in &files {
            digest.update(&self.snapshot.contents(file)?.digest.to_le_bytes());
        }
        let mut is_complete = true;
        for (command, reading) in slot.commands.iter().zip(product.readings()) {
            let part = self.state_of_compile(command, reading)?;
            digest.update(part.digest.as_bytes());
            files.extend(part.files);
            is_complete &= part.is_complete;
        }
        Some(State { digest: format!("{:032x}", digest.digest128()), files, is_complete })
    }

    fn state_of_compile(&self, command: &Command, reading: &Reading) -> Option<State> {
        let expansion = self.expansion(command)?;
        let mut digest = Xxh3::new();
        digest.update(expansion.as_bytes());
        if command.uses_modules {
            digest.update(&self.clang.digest_of_modules().to_le_bytes());
        }
        let mut files = [reading.inputs.clone(), files_named_by(command, &expansion)].concat();
        let contents: Vec<_> = files.iter().map(|file| self.snapshot.contents(file)).collect::<Option<_>>()?;
        contents.iter().for_each(|contents| digest.update(&contents.digest.to_le_bytes()));
        let is_complete = !expansion.contains("__has_")
            && !command.flags.iter().any(|flag| flag.contains("__has_"))
            && contents.iter().all(|it| it.asked_for.is_some());
        let names = reading.lookups.names.iter().chain(contents.iter().flat_map(|it| it.asked_for.iter().flatten()));
        let directories = reading.lookups.directories.iter().map(|directory| command.directory.join(directory));
        let found = self.snapshot.matches(directories, names);
        found.iter().for_each(|file| digest.update(file.as_os_str().as_bytes()));
        files.extend(found);
        Some(State { digest: format!("{:032x}", digest.digest128()), files, is_complete })
    }

    fn expansion(&self, command: &Command) -> Option<Arc<str>> {
        let shared = command.for_driver();
        self.expansions.get(&shared, || self.clang.expand(&shared).ok().map(Arc::from))
    }
}

impl Slot<'_> {
    fn path(&self, directory: &Path) -> PathBuf {
        let commands: String = self.commands.iter().map(|command| format!("{command:?}")).collect();
        directory.join(format!("{:032x}{}.json", xxh3_128(commands.as_bytes()), self.suffix))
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

fn remove(entry: &Path) -> io::Result<()> {
    match std::fs::remove_file(entry) {
        Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Err(error),
        _ => Ok(()),
    }
}
