//! One compile, as clang is to run it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::language::{Language, is_among};

/// The flags that reach clang with their value as the next word.
pub(crate) const TAKE_VALUE: &str = "-I -D -U -isystem -iquote -idirafter -imacros -isysroot --sysroot -iprefix \
    -iwithprefix -iwithprefixbefore -target -arch -mllvm -B -F";

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Command {
    pub directory: PathBuf,
    pub file: PathBuf,
    pub flags: Vec<String>,
    /// For the plugin.
    pub options: Vec<String>,
    /// The flags that make clang pass for the build's compiler. A file that then fails is read without them.
    pub disguise: Vec<String>,
    /// The build's own compile, if that is GCC's and may be run.
    pub gcc: Option<Gcc>,
    /// Whether it may import C++20 modules, or be one.
    pub uses_modules: bool,
    pub caveats: Vec<Caveat>,
    /// The copies that it reads in place of some files.
    pub overlay: BTreeMap<PathBuf, PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gcc {
    pub program: PathBuf,
    /// As in `gcc 12`.
    pub name: String,
    pub language: Language,
    /// Macros and headers.
    pub text_flags: Vec<String>,
    /// The other flags, which write nothing.
    pub flags: Vec<String>,
    pub optimises_at_link_time: bool,
}

/// A way in which a compile is not the build's, which the report must tell.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Caveat {
    pub topic: Topic,
    pub message: String,
}

/// Reports have these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    Borrowed,
    NotQueried,
    ReadAsClang,
    StandIn,
    UnknownCompiler,
}

impl Topic {
    pub(crate) fn says(self, message: String) -> Caveat {
        Caveat { topic: self, message }
    }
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
        let takes_next = |before: &str| is_among(TAKE_VALUE, before) || before.starts_with("-X");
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
            ..Command::default()
        }
    }
}
