//! Finds the compiler and its arguments in a command, behind launchers and in response files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::files;
use crate::language::is_among;

const LAUNCHERS: &str = "ccache sccache distcc icecc buildcache env";
const DEEPEST_RESPONSE_FILE: usize = 16;

pub struct Line {
    pub directory: PathBuf,
    pub compiler: String,
    pub arguments: Vec<String>,
    /// The names and values that the command sets in the environment.
    pub variables: Vec<(String, String)>,
}

impl Line {
    pub fn of(words: &[String], directory: &Path) -> Result<Line> {
        let mut line =
            Line { directory: directory.into(), compiler: "cc".into(), arguments: Vec::new(), variables: Vec::new() };
        let (mut rest, mut is_in_env) = (words, false);
        while let [word, after @ ..] = rest {
            let name = Path::new(word).file_name().unwrap_or_default();
            let value = || after.split_first().with_context(|| format!("its command ends after {word}"));
            rest = match word.as_str() {
                "-u" | "--unset" if is_in_env => value()?.1,
                "-C" | "--chdir" if is_in_env => {
                    line.directory.push(value()?.0);
                    value()?.1
                }
                _ if is_in_env && word.starts_with('-') => {
                    line.directory.extend(word.strip_prefix("--chdir=").or(word.strip_prefix("-C")));
                    after
                }
                _ if word.starts_with(['-', '@']) => break,
                _ if is_among(LAUNCHERS, name) => {
                    is_in_env = name == "env";
                    after
                }
                _ => match word.split_once('=').filter(|(name, _)| !name.contains('/')) {
                    Some((name, value)) => {
                        line.variables.push((name.into(), value.into()));
                        after
                    }
                    None => {
                        (line.compiler, rest) = (word.clone(), after);
                        break;
                    }
                },
            };
        }
        line.arguments = expand_response_files(rest, &line.directory, 0)?;
        Ok(line)
    }
}

pub fn expand_response_files(words: &[String], directory: &Path, depth: usize) -> Result<Vec<String>> {
    let mut expanded = Vec::new();
    for word in words {
        match word.strip_prefix('@') {
            // CMake's map names the build's own compiled modules, which only its compiler reads.
            Some(name) if name.ends_with(".modmap") => expanded.push("-fmodules-ts".into()),
            Some(name) => {
                ensure!(depth < DEEPEST_RESPONSE_FILE, "the response file {name} includes itself");
                let inner = split(&files::read_text(&directory.join(name))?)
                    .with_context(|| format!("the response file {name} has an unclosed quote"))?;
                expanded.extend(expand_response_files(&inner, directory, depth + 1)?);
            }
            None => expanded.push(word.clone()),
        }
    }
    Ok(expanded)
}

/// GCC and clang are no shell: they know no comments, and a backslash escapes anything, also between quotes.
fn split(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\\', _) => word.get_or_insert_default().extend(characters.next()),
            ('"' | '\'', None) => (quote, _) = (Some(character), word.get_or_insert_default()),
            _ if quote == Some(character) => quote = None,
            (_, None) if character.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_response_file_is_not_read_as_a_shell_would() {
        let words = split("-DA=1 #x -DB='it\\'s'\r\n\"-DC=\\a b\" -DD=\\\"q\\\" ''").unwrap();
        assert_eq!(words, ["-DA=1", "#x", "-DB=it's", "-DC=a b", "-DD=\"q\"", ""]);
        assert_eq!(split("-DA='open"), None);
    }

    #[test]
    fn the_options_of_env_are_not_the_compilers() {
        let words = "/usr/bin/env -i -u X -C sub -- CPATH=inc ccache /opt/a=b/avr-gcc -u sym".split(' ');
        let line = Line::of(&Vec::from_iter(words.map(Into::into)), "/b".as_ref()).unwrap();
        assert_eq!((line.compiler.as_str(), line.directory.as_path()), ("/opt/a=b/avr-gcc", "/b/sub".as_ref()));
        assert_eq!((line.arguments.join(" "), line.variables), ("-u sym".into(), vec![("CPATH".into(), "inc".into())]));
    }
}
