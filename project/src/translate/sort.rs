//! Sorts a compiler's arguments by whom they are for, and leaves out those that write or only warn.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::{Context, Result};

use crate::command::TAKE_VALUE;
use crate::language::{Language, has_extension, is_among, starts_with_any};

const OTHER_INPUTS: &str = "s S o a so lo la";
const DROPPED_WITH_VALUE: &str = "-o --output -MF -MT -MQ -MJ -Xassembler -Xlinker -L -l -T -u -z -aux-info -dumpbase \
    -dumpbase-ext -dumpdir -serialize-diagnostics --serialize-diagnostics -fdebug-compilation-dir -wrapper";
const DROPPED: &str = "-c -S -E -v -w -- -pipe -pedantic -pedantic-errors -coverage --coverage -fsyntax-only -emit-llvm \
    -ftest-coverage -fcoverage-mapping -fstack-usage -fpch-preprocess -fcolor-diagnostics --precompile";
/// These choose diagnostics, debug information or extra outputs, or would load other plugins.
const DROPPED_PREFIXES: &str = "-W -M -R -g -l -L --output= -save-temps --save-temps -save-stats -fplugin -fpass-plugin \
    -fprofile- -fauto-profile -fdump- -fopt-info -ftime- -fdiagnostics- -fsave-optimization -foptimization-record \
    -fdebug- -ffile-prefix-map -ffile-compilation-dir -fcallgraph-info -fanalyzer -fproc-stat-report -fdeps- \
    -fcompare-debug -frandom-seed";
/// These name the build's compiled modules, or ask for one.
const MODULE_PREFIXES: &str =
    "-fmodules-ts -fmodule-mapper -fmodule-output -fprebuilt-module-path -fmodules-reduced-bmi";
const TEXT_PREFIXES: &str = "-D -U -I -F -isystem -iquote -idirafter -imacros -include -iprefix -iwithprefix \
    -fmacro-prefix-map";
const CODE_PREFIXES: &str = "-f -m -O -std --std -ansi -pthread -nostdinc -undef -trigraphs --sysroot -isysroot -B -E \
    -target --target";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Macros and headers.
    Text,
    /// The target, the language and the optimiser.
    Code,
    OnlyClang,
    OnlyGcc,
}

pub struct Flag {
    pub name: String,
    /// If it is the next word.
    pub value: Option<String>,
    pub role: Role,
}

impl Flag {
    pub fn words(&self) -> impl Iterator<Item = String> {
        std::iter::once(self.name.clone()).chain(self.value.clone())
    }

    /// As one word.
    pub fn joined(&self) -> String {
        let Some(value) = &self.value else { return self.name.clone() };
        let takes_sign = self.name.starts_with("--") || is_among("-specs -target", &self.name);
        format!(
            "{}{}{}{value}",
            if self.name == "-target" { "-" } else { "" },
            self.name,
            if takes_sign { "=" } else { "" }
        )
    }
}

#[derive(Default)]
pub struct Sorted {
    pub flags: Vec<Flag>,
    /// For the plugin.
    pub options: Vec<String>,
    /// What `-x` says of the file.
    pub language: Option<String>,
    /// Whether it is a command that makes no code, whatever the language.
    pub makes_no_code: bool,
    pub uses_modules: bool,
    pub optimises_at_link_time: bool,
}

impl Sorted {
    /// `source` is the name of the file that the arguments compile.
    pub fn add(&mut self, arguments: &[String], source: Option<&OsStr>) -> Result<()> {
        let (mut words, mut is_past_source) = (arguments.iter().map(String::as_str), false);
        let mut for_preprocessor = Vec::new();
        while let Some(word) = words.next() {
            let mut value = || words.next().with_context(|| format!("its command ends after {word}"));
            match word {
                "-cc1" => self.makes_no_code = true,
                "-Xclang" => match value()? {
                    "-emit-pch" => self.makes_no_code = true,
                    "-include-pch" | "-load" => _ = words.nth(1),
                    "-mllvm" => self
                        .options
                        .extend(words.nth(1).and_then(|flag| flag.strip_prefix("-stack-options=")).map(Into::into)),
                    flag if flag.starts_with("-fpass-plugin") => {}
                    flag => self.push(word, Some(flag)),
                },
                "-Xpreprocessor" => for_preprocessor.push(value()?),
                _ if word.starts_with("-Wp,") => for_preprocessor.extend(word.split(',').skip(1)),
                "-include" | "--include" => self.push("-include", Some(value()?)),
                "-include-pch" => {
                    self.push("-include", Some(value()?.trim_end_matches(".pch").trim_end_matches(".gch")))
                }
                _ if word.starts_with("-x") => {
                    let name = if word == "-x" { value()? } else { &word[2..] };
                    if !is_past_source {
                        self.language = (name != "none").then(|| name.into());
                    }
                }
                _ if is_among(TAKE_VALUE, word) || is_among("-specs --specs --param", word) => {
                    self.push(word, Some(value()?))
                }
                _ if is_among(DROPPED_WITH_VALUE, word) => _ = value()?,
                _ if word.starts_with('-') => self.add_lone(word),
                _ if Path::new(word).file_name() == source => is_past_source = true,
                _ if Language::of_source(word.as_ref()).is_some() || has_extension(OTHER_INPUTS, word) => {}
                _ => self.push(word, None),
            }
        }
        // The driver puts these after its own, and there `-MD` takes the file's name.
        let as_for_driver = |word: &str| if is_among("-MD -MMD", word) { "-MF".into() } else { word.to_owned() };
        if for_preprocessor.is_empty() {
            return Ok(());
        }
        self.add(&Vec::from_iter(for_preprocessor.into_iter().map(as_for_driver)), source)
    }

    fn add_lone(&mut self, flag: &str) {
        let is_named_module = flag.strip_prefix("-fmodule-file=").is_some_and(|value| value.contains('='));
        let is_output = flag.starts_with("-o") && !flag.starts_with("-obj");
        if is_named_module || starts_with_any(MODULE_PREFIXES, flag) {
            self.uses_modules = true;
        } else if flag.starts_with("-flto") || flag == "-fno-lto" {
            self.optimises_at_link_time = flag != "-fno-lto";
        } else if !(is_output || is_among(DROPPED, flag) || starts_with_any(DROPPED_PREFIXES, flag)) {
            self.push(flag, None);
        }
    }

    pub fn push(&mut self, name: &str, value: Option<&str>) {
        let role = match name {
            _ if starts_with_any("-specs --specs --param", name) => Role::OnlyGcc,
            _ if starts_with_any(TEXT_PREFIXES, name) => Role::Text,
            _ if starts_with_any(CODE_PREFIXES, name) && name != "-mllvm" => Role::Code,
            _ => Role::OnlyClang,
        };
        self.flags.push(Flag { name: name.into(), value: value.map(Into::into), role });
    }
}
