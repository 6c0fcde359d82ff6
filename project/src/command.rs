//! Turns a build's compile command into flags for clang that mean the same and write nothing.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::database::{Database, Entry};
use crate::files;

const LAUNCHERS: &str = "ccache sccache distcc icecc buildcache env";
const SOURCES: &str = "c i C cc cp cpp cxx c++ CC CPP ii";
const HEADERS: &str = "h hh hp hpp hxx h++ H";
const OTHER_INPUTS: &str = "s S o a so lo la";

/// Flags whose value is the next word.
const KEPT_WITH_VALUE: &str = "-I -D -U -isystem -iquote -idirafter -imacros -isysroot --sysroot -iprefix -iwithprefix \
    -iwithprefixbefore -target -arch -mllvm -Xpreprocessor -B -F";
const DROPPED_WITH_VALUE: &str = "-o --output -MF -MT -MQ -MJ -Xassembler -Xlinker -L -l --param -aux-info -dumpbase \
    -dumpbase-ext -dumpdir -serialize-diagnostics --serialize-diagnostics -fdebug-compilation-dir -specs -wrapper";
const DROPPED: &str = "-c -S -E -v -w -- -pipe -pedantic -pedantic-errors -coverage --coverage -fsyntax-only -emit-llvm \
    -ftest-coverage -fcoverage-mapping -fstack-usage -fpch-preprocess -fcolor-diagnostics";
/// These choose diagnostics, debug information or extra outputs, or would load other plugins.
const DROPPED_PREFIXES: &str = "-W -M -R -g -l -L -Wp,-M --output= --param= -specs= --specs= -save-temps --save-temps -save-stats \
    -fplugin -fpass-plugin -flto -fprofile- -fauto-profile -fdump- -fopt-info -ftime- -fdiagnostics- -fsave-optimization \
    -foptimization-record -fdebug- -ffile-prefix-map -ffile-compilation-dir -fcallgraph-info -fanalyzer -fmodule-output \
    -fproc-stat-report -fdeps- -fmodule-mapper -fmodules-ts";
const WRAPV_FAMILY: &str =
    "-fwrapv -fwrapv-pointer -fno-strict-overflow -fno-strict-aliasing -fno-delete-null-pointer-checks";
const DEEPEST_RESPONSE_FILE: usize = 16;

fn is_among(list: &str, word: impl AsRef<OsStr>) -> bool {
    list.split(' ').any(|known| word.as_ref() == known)
}

fn has_extension(list: &str, path: impl AsRef<Path>) -> bool {
    path.as_ref().extension().is_some_and(|extension| is_among(list, extension))
}

pub fn is_c_or_cpp(source: &Path) -> bool {
    has_extension(SOURCES, source) || has_extension(HEADERS, source)
}

pub fn is_ir(source: &Path) -> bool {
    has_extension("ll bc", source)
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Command {
    pub directory: PathBuf,
    pub file: PathBuf,
    pub flags: Vec<String>,
    /// For the plugin.
    pub options: Vec<String>,
}

impl Command {
    pub fn system_directories(&self) -> impl Iterator<Item = &str> {
        let directories =
            self.flags.iter().enumerate().filter_map(|(index, flag)| match flag.strip_prefix("-isystem")? {
                "" => self.flags.get(index + 1).map(String::as_str),
                joined => Some(joined),
            });
        directories.filter(|path| !path.is_empty())
    }

    /// What clang's driver may expand, which many commands share. It hands on macros and directories of headers as they
    /// are, knows the file by its ending, and needs the working directory only if a flag names something in it.
    pub fn for_driver(&self) -> Command {
        let is_handed_on = |flag: &str| match flag.split_at_checked(2) {
            Some(("-D" | "-U", name)) => !name.is_empty(),
            Some(("-I", directory)) => !directory.is_empty() && !self.directory.join(directory).is_file(),
            _ => false,
        };
        let takes_next = |before: &str| is_among(KEPT_WITH_VALUE, before) || before.starts_with("-X");
        let pairs = std::iter::once("").chain(self.flags.iter().map(String::as_str)).zip(&self.flags);
        let flags: Vec<String> = pairs
            .filter(|&(before, flag)| takes_next(before) || !is_handed_on(flag))
            .map(|pair| pair.1.clone())
            .collect();
        let is_local = |flag: &String| {
            let has_value = !flag.starts_with('-') || flag.starts_with("--config") || flag.starts_with("-B");
            has_value || flag.split_once('=').is_some_and(|(_, value)| self.directory.join(value).exists())
        };
        Command {
            directory: if flags.iter().any(is_local) { self.directory.clone() } else { "/".into() },
            file: Path::new("source").with_extension(self.file.extension().unwrap_or_default()),
            flags,
            options: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Translation {
    pub without_wrapv: bool,
    /// Whether LLVM's IR counts as code, as C and C++ do.
    pub takes_ir: bool,
}

pub struct Translator<'a> {
    /// The headers that the database precompiles, by file name.
    precompiled: HashMap<&'a OsStr, &'a Path>,
    translation: Translation,
}

impl<'a> Translator<'a> {
    pub fn new(database: &'a Database, translation: Translation) -> Translator<'a> {
        let headers = database.entries.iter().filter(|entry| has_extension(HEADERS, &entry.source));
        let precompiled =
            headers.filter_map(|entry| Some((entry.source.file_name()?, entry.source.as_path()))).collect();
        Translator { precompiled, translation }
    }

    /// `None` if the entry does not compile C or C++ to code.
    pub fn translate(&self, entry: &Entry) -> Result<Option<Command>> {
        let mut words = Vec::new();
        expand_response_files(&entry.arguments, &entry.directory, 0, &mut words)?;
        let is_launcher = |word: &&str| {
            Path::new(word).file_name().is_some_and(|name| is_among(LAUNCHERS, name))
                || (word.contains('=') && !word.starts_with('-'))
        };
        let mut words = words.iter().map(String::as_str).skip_while(is_launcher).peekable();
        let compiler =
            words.next_if(|word| !word.starts_with('-')).and_then(|path| path.rsplit('/').next()).unwrap_or("cc");

        let mut command = Command {
            directory: entry.directory.clone(),
            file: entry.file.clone(),
            flags: compiler_flags(compiler),
            options: Vec::new(),
        };
        let (mut language, mut is_past_file) = (None, false);
        while let Some(word) = words.next() {
            let mut value = || words.next().with_context(|| format!("its command ends after {word}"));
            match word {
                "-cc1" => return Ok(None),
                "-Xclang" => match value()? {
                    "-emit-pch" => return Ok(None),
                    "-include-pch" | "-load" => _ = words.nth(1),
                    "-mllvm" => command
                        .options
                        .extend(words.nth(1).and_then(|flag| flag.strip_prefix("-stack-options=")).map(Into::into)),
                    flag => command.flags.extend([word.into(), flag.into()]),
                },
                "-include" | "--include" => self.include(value()?, &mut command),
                "-include-pch" => {
                    self.include(value()?.trim_end_matches(".pch").trim_end_matches(".gch"), &mut command)
                }
                _ if word.starts_with("-x") => {
                    let name = if word == "-x" { value()? } else { &word[2..] };
                    language = if is_past_file { language } else { Some(name).filter(|&name| name != "none") };
                }
                _ if is_among(KEPT_WITH_VALUE, word) => command.flags.extend([word, value()?].map(Into::into)),
                _ if is_among(DROPPED_WITH_VALUE, word) => _ = value()?,
                _ if word.starts_with('-') => command.flags.extend(self.keep(word)),
                _ if Path::new(word).file_name() == entry.file.file_name() => is_past_file = true,
                _ if has_extension(SOURCES, word) || has_extension(OTHER_INPUTS, word) => {}
                _ => command.flags.push(word.into()),
            }
        }
        command.options.extend(system_prefixes(&command));
        command.flags.extend(language.map(|language| format!("-x{language}")));
        let is_code = language.map_or(has_extension(SOURCES, &entry.file), |name| matches!(name, "c" | "c++"));
        Ok((is_code || (self.translation.takes_ir && is_ir(&entry.file))).then_some(command))
    }

    fn keep(&self, flag: &str) -> Option<String> {
        let defines = flag.starts_with("-Wp,") && !flag.starts_with("-Wp,-M");
        let is_dropped = is_among(DROPPED, flag)
            || (flag.starts_with("-o") && !flag.starts_with("-obj"))
            || (!defines && DROPPED_PREFIXES.split(' ').any(|prefix| flag.starts_with(prefix)))
            || (self.translation.without_wrapv && is_among(WRAPV_FAMILY, flag));
        // Every clang knows the older names of these standards.
        let renamed = [("c23", "c2x"), ("gnu23", "gnu2x"), ("c++23", "c++2b"), ("gnu++23", "gnu++2b")];
        let older = renamed.into_iter().find(|names| flag.strip_prefix("-std=") == Some(names.0));
        (!is_dropped).then(|| older.map_or(flag.to_owned(), |names| format!("-std={}", names.1)))
    }

    /// Includes a header's text. Given plain `-include`, clang would try another compiler's precompiled form.
    fn include(&self, header: &str, command: &mut Command) {
        let is_missing = !command.directory.join(header).exists();
        let original = Path::new(header).file_name().and_then(|name| self.precompiled.get(name)).filter(|_| is_missing);
        let header = original.map_or(header.into(), |path| path.to_string_lossy());
        command.flags.extend(["-Xclang", "-include", "-Xclang", &header].map(Into::into));
    }
}

/// What the compiler's name says: the language, and for a cross compiler the target.
fn compiler_flags(name: &str) -> Vec<String> {
    let tool = ["-gcc", "-g++", "-clang", "-cc", "-c++"].iter().find_map(|tool| name.find(tool));
    let target = tool.map(|end| &name[..end]).filter(|prefix| prefix.contains('-'));
    let mode = name.contains("++").then(|| "--driver-mode=g++".to_owned());
    mode.into_iter().chain(target.map(|target| format!("--target={target}"))).collect()
}

/// The plugin cannot see `-isystem`.
fn system_prefixes(command: &Command) -> Vec<String> {
    command
        .system_directories()
        .filter(|path| !path.contains(','))
        .map(|path| format!("system-prefix={path}"))
        .collect()
}

fn expand_response_files(words: &[String], directory: &Path, depth: usize, expanded: &mut Vec<String>) -> Result<()> {
    for word in words {
        match word.strip_prefix('@') {
            // CMake names a C++ module map that only exists once the build has run.
            Some(name) if name.ends_with(".modmap") => {}
            Some(name) => {
                ensure!(depth < DEEPEST_RESPONSE_FILE, "the response file {name} includes itself");
                let text = files::read_text(&directory.join(name))?.replace('\r', "\n");
                let inner =
                    shlex::split(&text).with_context(|| format!("the response file {name} has an unclosed quote"))?;
                expand_response_files(&inner, directory, depth + 1, expanded)?;
            }
            None => expanded.push(word.clone()),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translate(file: &str, command: &str) -> Option<String> {
        let json = serde_json::json!([{"directory": "/b", "file": file, "command": command}]);
        let database = Database::parse("db".as_ref(), &json.to_string()).unwrap();
        Translator::new(&database, Translation::default())
            .translate(&database.entries[0])
            .unwrap()
            .map(|command| command.flags.join(" "))
    }

    #[test]
    fn meaning_stays_and_outputs_go() {
        let command = "/usr/bin/ccache gcc -DNDEBUG -D -o -fwrapv -Wall -Wp,-D_A -Wp,-MD,a.d -MD -MF a.d -g3 -O2 -o a.o -c ../a.c";
        assert_eq!(translate("../a.c", command).unwrap(), "-DNDEBUG -D -o -fwrapv -Wp,-D_A -O2");
        assert_eq!(translate("a.c", "arm-none-eabi-g++ a.c b.c").unwrap(), "--driver-mode=g++ --target=arm-none-eabi");
        assert_eq!(translate("a.inc", "gcc-12 -x c a.inc").unwrap(), "-xc");
    }

    #[test]
    fn only_c_and_cpp_are_analysed() {
        assert_eq!(translate("a.S", "gcc -c a.S"), None);
        assert_eq!(translate("pch.hxx.cxx", "g++ -x c++-header -c pch.hxx.cxx"), None);
    }
}
