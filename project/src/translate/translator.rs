//! Puts a command together from the build's flags and what is known of its compiler.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use globset::{Glob, GlobSet};

use super::line::{Line, expand_response_files};
use super::sort::{Flag, Role, Sorted};
use crate::arguments::Setup;
use crate::command::{Command, Gcc, Topic};
use crate::compiler::{Compilers, Request};
use crate::database::{Database, Entry};
use crate::language::{self, Language, is_among};

const WRAPV_FAMILY: &str =
    "-fwrapv -fwrapv-pointer -fno-strict-overflow -fno-strict-aliasing -fno-delete-null-pointer-checks";

#[derive(Default)]
pub struct Translation {
    pub without_wrapv: bool,
    /// Whether LLVM's IR counts as code, as C and C++ do.
    pub takes_ir: bool,
    /// They follow each command's own arguments, and only clang gets them.
    pub extra: Vec<String>,
    pub removed: GlobSet,
}

impl Translation {
    pub fn of(setup: &Setup) -> Result<Translation> {
        let glob = |pattern: &String| Glob::new(pattern).map_err(|error| anyhow::Error::msg(error.kind().to_string()));
        let globs: Vec<Glob> = setup.remove_arg.iter().map(glob).collect::<Result<_>>().context("--remove-arg")?;
        Ok(Translation { extra: setup.extra_arg.clone(), removed: GlobSet::new(globs)?, ..Translation::default() })
    }
}

pub struct Translator<'a> {
    /// The headers that the database precompiles, by file name.
    precompiled: HashMap<OsString, PathBuf>,
    translation: Translation,
    pub compilers: Compilers<'a>,
}

impl<'a> Translator<'a> {
    pub fn new(database: &Database, translation: Translation, compilers: Compilers<'a>) -> Translator<'a> {
        let headers = database.entries.iter().map(|entry| &entry.source).filter(|source| language::is_header(source));
        let precompiled = headers.filter_map(|source| Some((source.file_name()?.into(), source.clone()))).collect();
        Translator { precompiled, translation, compilers }
    }

    /// `None` if the entry does not compile C or C++ to code.
    pub fn translate(&self, entry: &Entry) -> Result<Option<Command>> {
        let line = Line::of(&entry.arguments, &entry.directory)?;
        let (mut sorted, own) = self.sort(entry, &line)?;
        let is_ir = self.translation.takes_ir && language::is_ir(&entry.file);
        let named = language_of(entry, &sorted, &line.compiler);
        let Some(language) = named.or(is_ir.then_some(Language::C)).filter(|_| !sorted.makes_no_code) else {
            return Ok(None);
        };
        add_search_variables(&mut sorted, &line, language);
        let joined = |flags: &[Flag], roles: &[Role]| {
            Vec::from_iter(flags.iter().filter(|flag| roles.contains(&flag.role)).map(Flag::joined))
        };
        let request = Request {
            compiler: &line.compiler,
            directory: &line.directory,
            language,
            own_flags: joined(&sorted.flags[..own], &[Role::Code, Role::OnlyGcc]),
            clang_flags: joined(&sorted.flags, &[Role::Code]),
        };
        let profile = self.compilers.profile(request)?;

        let flags = sorted.flags.iter().flat_map(|flag| self.for_clang(flag, &line.directory)).collect();
        let mut command = Command { directory: line.directory, file: entry.file.clone(), flags, ..Command::default() };
        command.options = std::mem::take(&mut sorted.options);
        profile.apply(&mut command, language);
        command.flags.retain(|flag| !(self.translation.without_wrapv && is_among(WRAPV_FAMILY, flag)));
        command.options.extend(system_prefixes(&command));
        command.uses_modules = language == Language::Cpp
            && (sorted.uses_modules
                || language::is_module_interface(&entry.file)
                || sorted.language.as_deref() == Some("c++-module"));
        if named != Language::of_source(&entry.file) || language::is_module_interface(&entry.file) {
            command.flags.push(language.flag().into());
        }
        command.gcc = profile.gcc.as_ref().map(|gcc| {
            let text_flags = sorted.flags.iter().enumerate().filter(|(_, flag)| flag.role == Role::Text);
            let text_flags = text_flags.filter(|&(index, _)| index < own).flat_map(|(_, flag)| flag.words()).collect();
            Gcc { text_flags, optimises_at_link_time: sorted.optimises_at_link_time, ..gcc.clone() }
        });
        if let Some(lender) = &entry.lender {
            // Nothing calls a header's functions here.
            command.flags.extend(language::is_header(&entry.file).then(|| "-femit-all-decls".into()));
            let lender = lender.file_name().unwrap_or_default().display();
            let message = format!("the database lacks this file, so it was analysed with the command of {lender}");
            command.caveats.push(Topic::Borrowed.says(message));
        }
        Ok(Some(command))
    }

    /// Also gives how many of the flags are the build's own.
    fn sort(&self, entry: &Entry, line: &Line) -> Result<(Sorted, usize)> {
        let Translation { without_wrapv, extra, removed, .. } = &self.translation;
        let mut sorted = Sorted::default();
        sorted.add(&line.arguments, entry.lender.as_ref().unwrap_or(&entry.file).file_name())?;
        sorted.flags.retain(|flag| {
            let is_removed = removed.is_match(&flag.name) || removed.is_match(flag.joined());
            !(is_removed || (*without_wrapv && is_among(WRAPV_FAMILY, &flag.name)))
        });
        let own = sorted.flags.len();
        sorted.add(&expand_response_files(extra, &line.directory, 0)?, None)?;
        Ok((sorted, own))
    }

    fn for_clang(&self, flag: &Flag, directory: &Path) -> Vec<String> {
        match &flag.value {
            _ if flag.role == Role::OnlyGcc => Vec::new(),
            // Given plain `-include`, clang would try another compiler's precompiled form.
            Some(header) if flag.name == "-include" => {
                let is_missing = !directory.join(header).exists();
                let original = Path::new(header).file_name().and_then(|name| self.precompiled.get(name));
                let header = original.filter(|_| is_missing).map_or(header.into(), |path| path.to_string_lossy());
                ["-Xclang", "-include", "-Xclang", &header].map(Into::into).into()
            }
            _ => flag.words().collect(),
        }
    }
}

/// A driver for C++ takes C's sources for C++. A header has the language of the source that lends it a command.
fn language_of(entry: &Entry, sorted: &Sorted, compiler: &str) -> Option<Language> {
    let is_for_cpp = compiler.rsplit('/').next().is_some_and(|name| name.contains("++"));
    match sorted.language.as_deref() {
        Some("c") => Some(Language::C),
        Some("c++" | "c++-module") => Some(Language::Cpp),
        Some(_) => None,
        None => Language::of_source(&entry.file)
            .or_else(|| Language::of_source(entry.lender.as_ref()?))
            .map(|language| if is_for_cpp { Language::Cpp } else { language }),
    }
}

/// The variables that add to the search for headers, after the flags that do.
fn add_search_variables(sorted: &mut Sorted, line: &Line, language: Language) {
    let of_language = if language == Language::C { "C_INCLUDE_PATH" } else { "CPLUS_INCLUDE_PATH" };
    for (wanted, flag) in [("CPATH", "-I"), (of_language, "-isystem")] {
        let value = line.variables.iter().rfind(|(name, _)| name == wanted).filter(|(_, value)| !value.is_empty());
        for directory in value.iter().flat_map(|(_, value)| value.split(':')) {
            sorted.push(flag, Some(if directory.is_empty() { "." } else { directory }));
        }
    }
}

/// The plugin cannot see `-isystem`.
fn system_prefixes(command: &Command) -> Vec<String> {
    let directories = command.system_directories().filter(|path| !path.contains(','));
    directories.map(|path| format!("system-prefix={path}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clang::Clang;

    fn commands(json: &str, translation: Translation) -> Result<Vec<Result<Option<Command>>>> {
        let (database, clang) = (Database::parse("db".as_ref(), json)?, Clang::absent(19));
        let translator = Translator::new(&database, translation, Compilers::new(&clang, &[])?);
        Ok(database.entries.iter().map(|entry| translator.translate(entry)).collect())
    }

    fn with(translation: Translation, file: &str, command: &str) -> Result<Option<String>> {
        let json = serde_json::json!([{"directory": "/b", "file": file, "command": command}]);
        let command = commands(&json.to_string(), translation)?.remove(0)?;
        Ok(command.map(|command| [command.flags, command.options].concat().join(" ")))
    }

    fn translate(file: &str, command: &str) -> String {
        with(Translation::default(), file, command).unwrap().unwrap()
    }

    #[test]
    fn meaning_stays_and_outputs_go() {
        let command = "/usr/bin/ccache clang -DNDEBUG -D -o -fwrapv -Wall -MD -MF a.d -g3 -O2 -o a.o -c ../a.c";
        assert_eq!(translate("../a.c", command), "-DNDEBUG -D -o -fwrapv -O2");
        assert_eq!(translate("a.c", "gcc -Wp,-MD,a.d,-D_A,-U,B -Wp,-MT,a -O2 --specs nano.specs a.c"), "-O2 -D_A -U B");
        assert_eq!(translate("a.inc", "gcc-12 -x c a.inc"), "-xc");
        assert_eq!(translate("a.c", "env CPATH=a: gcc -Ib a.c"), "-Ib -I a -I .");
    }

    #[test]
    fn the_flags_of_gcc_mean_what_its_manual_says() {
        for (flags, meant) in [
            ("gcc -fwrapv", "-fwrapv no-wrapv-pointer"),
            ("gcc -fwrapv-pointer", "wrapv-pointer"),
            ("gcc -fno-strict-overflow", "-fwrapv wrapv-pointer"),
            ("gcc -fno-strict-overflow -fno-wrapv", "wrapv-pointer"),
            ("gcc -fwrapv -fstrict-overflow", ""),
            ("gcc -fwrapv -ftrapv", "-ftrapv"),
            ("gcc -ftrapv -fwrapv", "-fwrapv no-wrapv-pointer"),
            ("gcc -funsigned-bitfields", "-fno-discard-value-names unsigned-bitfields"),
            ("gcc -funsigned-bitfields -fsigned-bitfields -mfpmath=both", ""),
            ("gcc -fno-hosted", "-ffreestanding"),
            ("gcc -std=gnu23 -std=c++17", "-std=gnu2x"),
            ("g++ -std=c99 -std=c++17", "-std=c++17 -xc++"),
        ] {
            assert_eq!(translate("a.c", &format!("{flags} -c a.c")), meant, "{flags}");
        }
    }

    #[test]
    fn a_name_gives_the_target_or_an_error() {
        for (compiler, wanted) in [
            ("/none/avr-gcc -mmcu=atmega8", "--target=avr "),
            ("/none/arm-none-eabi-gcc-12.2.1", "--target=arm-none-eabi -fshort-enums "),
            ("/none/riscv64-unknown-elf-gcc -march=rv32imac", "--target=riscv32-unknown-elf "),
            ("/none/riscv-none-embed-gcc -mabi=lp64", "--target=riscv64-unknown-elf "),
            ("/none/xtensa-esp32-elf-gcc -mlongcalls", "--target=arm-none-eabi "),
        ] {
            let flags = translate("a.c", &format!("{compiler} a.c"));
            assert!(flags.starts_with(wanted) && !flags.contains("longcalls"), "{compiler}: {flags}");
        }
        assert_eq!(translate("a.c", "/none/aarch64-linux-gnu-gcc a.c"), "--target=aarch64-linux-gnu");
        assert_eq!(translate("a.c", "musl-gcc a.c"), "");
        for compiler in ["sdcc", "xc16-gcc", "rl78-elf-gcc"] {
            let error = with(Translation::default(), "a.c", &format!("{compiler} a.c")).unwrap_err();
            assert!(error.to_string().contains("clang lacks the target"), "{compiler}");
        }
    }

    #[test]
    fn arguments_are_added_and_removed() {
        let removed = GlobSet::new(["-DA*", "-isystem"].map(|glob| Glob::new(glob).unwrap())).unwrap();
        let translation = Translation { extra: vec!["-DAGAIN".into()], removed, ..Translation::default() };
        assert_eq!(with(translation, "a.c", "gcc -D A=1 -isystem x -DB a.c").unwrap().unwrap(), "-DB -DAGAIN");
    }

    #[test]
    fn only_c_and_cpp_are_analysed() {
        for (file, command) in [("a.S", "gcc -c a.S"), ("pch.hxx.cxx", "g++ -x c++-header -c pch.hxx.cxx")] {
            assert_eq!(with(Translation::default(), file, command).unwrap(), None);
        }
    }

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
            match commands(&stack_source::decode(&bytes), Translation::default()) {
                Ok(commands) => accepted += commands.iter().flatten().count(),
                Err(error) => {
                    assert!(error.to_string().starts_with("db:") && error.to_string().contains(": not a valid"))
                }
            }
        }
        assert!(accepted > 1000);
    }
}
