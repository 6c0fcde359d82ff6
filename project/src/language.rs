//! What the ending of a file's name says that it holds.

use std::ffi::OsStr;
use std::path::Path;

const C_SOURCES: &str = "c i";
const CPP_SOURCES: &str = "C cc cp cpp cxx c++ CC CPP ii";
const MODULE_INTERFACES: &str = "cppm ccm cxxm c++m ixx mpp";
const HEADERS: &str = "h hh hp hpp hxx h++ H";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Language {
    C,
    Cpp,
}

impl Language {
    pub fn of_source(path: &Path) -> Option<Language> {
        let is_cpp = has_extension(CPP_SOURCES, path) || is_module_interface(path);
        if has_extension(C_SOURCES, path) { Some(Language::C) } else { is_cpp.then_some(Language::Cpp) }
    }

    /// The flag that chooses it.
    pub fn flag(self) -> &'static str {
        match self {
            Language::C => "-xc",
            Language::Cpp => "-xc++",
        }
    }
}

/// Whether a list with spaces between its words has this one.
pub(crate) fn is_among(list: &str, word: impl AsRef<OsStr>) -> bool {
    list.split(' ').any(|known| word.as_ref() == known)
}

pub(crate) fn starts_with_any(prefixes: &str, word: &str) -> bool {
    prefixes.split(' ').any(|prefix| word.starts_with(prefix))
}

pub(crate) fn has_extension(list: &str, path: impl AsRef<Path>) -> bool {
    path.as_ref().extension().is_some_and(|extension| is_among(list, extension))
}

pub fn is_header(path: &Path) -> bool {
    has_extension(HEADERS, path)
}

pub(crate) fn is_module_interface(path: &Path) -> bool {
    has_extension(MODULE_INTERFACES, path)
}

pub fn is_c_or_cpp(path: &Path) -> bool {
    Language::of_source(path).is_some() || is_header(path)
}

pub fn is_ir(path: &Path) -> bool {
    has_extension("ll bc", path)
}
