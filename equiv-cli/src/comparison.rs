//! Which versions of which files a request compares, and how each is compiled.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use stack_project::cache::Slot;
use stack_project::clang::remove_spoiling;
use stack_project::command::Command;
use stack_project::database::Database;
use stack_project::plan::Job;
use stack_project::text::plural;
use stack_project::translate::Translator;

use crate::cli::{PROGRAM, Request};
use crate::flags;

const DEFAULT_LEVEL: &str = "-O2";

pub struct Comparison<'a> {
    /// With `--before`, the newer file.
    pub source: &'a Path,
    pub versions: Versions,
}

pub enum Versions {
    /// Before and after the optimiser.
    Optimised(Box<Command>),
    /// The older file and the newer.
    Edited(Box<[Command; 2]>),
}

impl Versions {
    pub fn commands(&self) -> &[Command] {
        match self {
            Versions::Optimised(command) => std::slice::from_ref(&**command),
            Versions::Edited(commands) => &**commands,
        }
    }

    pub fn slot(&self) -> Slot<'_> {
        let suffix = if let Versions::Optimised(_) = self { ".optimised" } else { ".edited" };
        Slot { commands: self.commands(), suffix }
    }
}

/// The project's, or else one for the named files. With `--before`, the older file is first.
pub fn database(request: &Request) -> Result<Database> {
    let files = &request.sources.files;
    if request.uses_database() {
        return Database::read(request.sources.build.as_deref());
    }
    ensure!(request.before.is_none() || files.len() == 1, "--before OLD takes one newer file, not {}", files.len());
    let named = || request.before.iter().chain(files);
    named().try_for_each(|file| check_readable(file))?;
    Database::for_files(named(), &request.flags)
}

fn check_readable(file: &Path) -> Result<()> {
    let metadata = file.metadata().with_context(|| format!("cannot read {}", file.display()))?;
    ensure!(!metadata.is_dir(), "{} is a directory; to use its compilation database, put -p before it", file.display());
    ensure!(metadata.is_file(), "{} is not a regular file; save its text in one", file.display());
    Ok(())
}

/// The command of each named file, in order. One that is no code is a mistake here, as it is not in a project.
pub fn named_commands(database: &Database, translator: &Translator) -> Result<Vec<Command>> {
    let mut commands = Vec::new();
    for entry in &database.entries {
        let file = &entry.file;
        match translator.translate(entry).with_context(|| format!("cannot compile {}", file.display()))? {
            Some(command) => commands.push(command),
            None => {
                bail!("{} is not C, C++ or LLVM's IR by its name; give its language as in '-- -x c'", file.display())
            }
        }
    }
    Ok(commands)
}

/// One for each job. `older` is the command of the file after `--before`.
pub fn of_jobs<'a>(jobs: Vec<Job<'a>>, older: Option<Command>, request: &Request) -> Vec<Comparison<'a>> {
    let mut removed = BTreeSet::new();
    let mut adapt = |mut command: Command| {
        removed.extend(remove_spoiling(&mut command));
        let needs_level = match request.before {
            // Only a compile that optimises marks types and lifetimes.
            Some(_) => !flags::optimises(&command),
            None => !request.uses_database() && flags::level(&command).is_none(),
        };
        command.flags.extend(needs_level.then(|| DEFAULT_LEVEL.into()));
        command
    };
    let compare = |Job { source, command, .. }| match older.clone() {
        Some(older) => Comparison { source, versions: Versions::Edited([adapt(older), adapt(command)].into()) },
        None => Comparison { source, versions: Versions::Optimised(adapt(command).into()) },
    };
    let comparisons: Vec<Comparison> = jobs.into_iter().map(compare).collect();
    if !removed.is_empty() {
        let flags = Vec::from_iter(removed).join(" ");
        PROGRAM.say(format_args!("left out flags that instrument the code or need LTO: {flags}"));
    }
    let unoptimised = comparisons.iter().filter(|it| !it.versions.commands().iter().all(flags::optimises)).count();
    if unoptimised > 0 {
        let count = plural(unoptimised as u64, "command");
        PROGRAM.say(format_args!("the flags of {count} do not optimise, so both versions are alike; add '-- -O2'"));
    }
    comparisons
}
