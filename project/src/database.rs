//! Reads `compile_commands.json`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use crate::files;

pub const NAME: &str = "compile_commands.json";

pub struct Database {
    pub path: PathBuf,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "RawEntry")]
pub struct Entry {
    pub directory: PathBuf,
    /// As the command spells it, so perhaps relative to the directory.
    pub file: PathBuf,
    pub arguments: Vec<String>,
    /// The file's one absolute spelling.
    pub source: PathBuf,
    /// The file that the arguments were written for, if that is another.
    pub lender: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(expecting = "an entry with a directory, a file, and arguments or a command")]
struct RawEntry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

impl TryFrom<RawEntry> for Entry {
    type Error = String;

    fn try_from(RawEntry { directory, file, arguments, command }: RawEntry) -> Result<Entry, String> {
        let problem = |what: &str| format!("the entry for {} {what}", file.display());
        let arguments = match (arguments, command) {
            (Some(arguments), _) => arguments,
            (None, Some(command)) => {
                shlex::split(&command).ok_or_else(|| problem("has an unclosed quote in its command"))?
            }
            (None, None) => return Err(problem("has neither 'arguments' nor 'command'")),
        };
        if arguments.is_empty() {
            return Err(problem("has an empty command"));
        }
        Ok(Entry { directory, file, arguments, source: PathBuf::new(), lender: None })
    }
}

impl Database {
    pub fn read(given: Option<&Path>) -> Result<Database> {
        let candidates = match given {
            Some(path) if path.is_file() => vec![path.to_owned()],
            Some(directory) => vec![directory.join(NAME)],
            None => vec![NAME.into(), Path::new("build").join(NAME)],
        };
        let Some(path) = candidates.iter().find(|path| path.exists()) else {
            bail!(
                "{} does not exist; pass its directory with -p. Meson writes it, CMake does with \
                 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and for other builds there is 'bear -- make'",
                candidates[0].display()
            );
        };
        Database::parse(path, &files::read_text(path)?)
    }

    pub fn parse(path: &Path, text: &str) -> Result<Database> {
        Database::of(path, files::parse_json(path, text, "compilation database")?)
    }

    /// As if the working directory had one that compiles these files with these flags.
    pub fn for_files<'a>(files: impl Iterator<Item = &'a PathBuf>, flags: &[String]) -> Result<Database> {
        let directory = std::env::current_dir().context("cannot find the working directory")?;
        let entry = |file: &PathBuf| Entry {
            directory: directory.clone(),
            file: file.clone(),
            arguments: [&["clang".to_owned()], flags].concat(),
            source: PathBuf::new(),
            lender: None,
        };
        Database::of(&directory.join(NAME), files.map(entry).collect())
    }

    /// The outermost repository that holds most sources, or else the directory above the sources and the build.
    pub fn root(&self) -> PathBuf {
        fn common<'a>(ancestor: &'a Path, path: &Path) -> &'a Path {
            ancestor.ancestors().find(|above| path.starts_with(above)).unwrap_or(ancestor)
        }
        let mut directories: Vec<&Path> = self.entries.iter().filter_map(|entry| entry.source.parent()).collect();
        directories.sort_unstable();
        let Some(&median) = directories.get(directories.len() / 2) else { return "/".into() };
        let above_sources = directories.iter().fold(median, |ancestor, path| common(ancestor, path));
        // A submodule may hold most of the sources, so a repository above all of them is better.
        let is_repository = |directory: &&Path| directory.join(".git").exists();
        let repository =
            above_sources.ancestors().find(is_repository).or_else(|| median.ancestors().filter(is_repository).last());
        let above_build =
            Some(common(above_sources, &files::resolve(&self.path))).filter(|path| path.parent().is_some());
        repository.or(above_build).unwrap_or(above_sources).to_owned()
    }

    fn of(path: &Path, mut entries: Vec<Entry>) -> Result<Database> {
        let path = std::path::absolute(path)?;
        for entry in &mut entries {
            entry.directory = path.with_file_name("").join(&entry.directory);
            entry.source = files::resolve(&entry.directory.join(&entry.file));
        }
        Ok(Database { path, entries })
    }
}
