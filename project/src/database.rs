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

#[derive(Deserialize)]
#[serde(try_from = "RawEntry")]
pub struct Entry {
    pub directory: PathBuf,
    /// As the command spells it, so perhaps relative to the directory.
    pub file: PathBuf,
    pub arguments: Vec<String>,
    /// The file's one absolute spelling.
    pub source: PathBuf,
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
        Ok(Entry { directory, file, arguments, source: PathBuf::new() })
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
        };
        Database::of(&directory.join(NAME), files.map(entry).collect())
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::command::{Translation, Translator};

    #[test]
    fn a_damaged_database_is_read_or_refused_with_its_place() {
        let whole = r#"[{"directory": "/b", "file": "a.c", "command": "ccache cc -D'A=\"x\"' -Xclang -include-pch -Xclang p -x c a.c -o a.o"},
            {"directory": ".", "file": "b.cc", "arguments": ["env", "A=1", "arm-none-eabi-g++", "-include", "p.h", "-MF", "d", "b.cc"]}]"#;
        let (mut random, mut accepted) = (fastrand::Rng::with_seed(2), 0);
        for _ in 0..5000 {
            let mut bytes = whole.as_bytes().to_vec();
            let start = random.usize(..bytes.len());
            let end = (start + random.usize(..30)).min(bytes.len());
            bytes.splice(
                start..end,
                (0..random.usize(..2)).map(|_| *random.choice(b"\"'\\{}[],-x \xff\0").unwrap()).collect::<Vec<_>>(),
            );
            match Database::parse("db".as_ref(), &stack_source::decode(&bytes)) {
                Ok(database) => {
                    let translator = Translator::new(&database, Translation::default());
                    accepted += database.entries.iter().filter(|entry| translator.translate(entry).is_ok()).count();
                }
                Err(error) => {
                    assert!(error.to_string().starts_with("db:") && error.to_string().contains(": not a valid"))
                }
            }
        }
        assert!(accepted > 1000);
    }
}
