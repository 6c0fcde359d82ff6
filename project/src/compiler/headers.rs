//! Where the build's compiler has its system headers, and how clang is sent there.

use std::path::{Path, PathBuf};

use path_clean::PathClean;

use crate::language::Language;

/// Clang's own headers, such as `stddef.h` and the intrinsics, come between the two lists.
#[derive(Default)]
pub struct Headers {
    /// The C++ library's.
    pub early: Vec<PathBuf>,
    /// The C library's.
    pub late: Vec<PathBuf>,
}

impl Headers {
    /// From a compiler's whole search path. Its private headers go last, for those that clang has no version of.
    pub fn listed(directories: &[PathBuf], adapters: &Path) -> Headers {
        let is_private =
            |directory: &&PathBuf| directory.ends_with("include-fixed") || directory.join("varargs.h").exists();
        let first_private = directories.iter().position(|directory| is_private(&directory));
        let (early, rest) = directories.split_at(first_private.unwrap_or(0));
        let (private, shared): (Vec<_>, Vec<_>) = rest.iter().partition(is_private);
        let has_glibc = directories.iter().any(|directory| directory.join("gnu/libc-version.h").exists());
        let needed = [first_private.map(|_| "any"), has_glibc.then_some("glibc")].into_iter().flatten();
        Headers {
            early: early.iter().cloned().chain(needed.map(|name| adapters.join(name))).collect(),
            late: shared.into_iter().chain(private).cloned().collect(),
        }
    }

    /// Where toolchains for machines without an operating system usually have them.
    pub fn beside(program: &Path, triple: &str, language: Language) -> Headers {
        let real = program.canonicalize().unwrap_or(program.into());
        let places = [format!("../../{triple}/include"), format!("../../lib/{triple}/include")];
        let Some(include) = places.iter().map(|place| real.join(place).clean()).find(|path| path.is_dir()) else {
            return Headers::default();
        };
        let versions = include.join("c++").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let library = versions.max().filter(|_| language == Language::Cpp);
        Headers {
            early: library.into_iter().flat_map(|it| [it.clone(), it.join(triple)]).collect(),
            late: vec![include],
        }
    }
}
