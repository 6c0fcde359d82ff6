//! Which files of the project name which others in their directives, whichever way the conditions go.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use stack_project::language::{Language, is_c_or_cpp, is_header};

/// It has all files of C and C++, and those that they name, such as tables.
pub struct Inclusions<'a>(FxHashMap<&'a Path, Vec<&'a Path>>);

impl<'a> Inclusions<'a> {
    pub fn of(files: impl Iterator<Item = &'a Path>) -> Inclusions<'a> {
        let (mut by_name, mut next) = (FxHashMap::<&OsStr, Vec<&Path>>::default(), BTreeSet::new());
        for file in BTreeSet::from_iter(files) {
            by_name.entry(file.file_name().unwrap_or_default()).or_default().push(file);
            next.extend(is_c_or_cpp(file).then_some(file));
        }
        // A definition may hold the name for an `#include`.
        let named = |file: &'a Path| {
            let text = std::fs::read(file).unwrap_or_default();
            let lines = memchr::memchr_iter(b'#', &text).filter_map(|at| text[at..].split(|&it| it == b'\n').next());
            let parts = lines.flat_map(|line| line.split(|byte| b"\"<>/".contains(byte)));
            (file, Vec::from_iter(parts.filter_map(|it| by_name.get(OsStr::from_bytes(it))).flatten().copied()))
        };
        let mut all = FxHashMap::default();
        while !next.is_empty() {
            let found = Vec::from_par_iter(next.into_par_iter().map(named));
            next = found.iter().flat_map(|it| &it.1).copied().collect();
            all.extend(found);
            next.retain(|file| !all.contains_key(file));
        }
        Inclusions(all)
    }

    /// Those that name one of these files, directly or not.
    pub fn includers(&self, files: &BTreeSet<&Path>) -> FxHashSet<&'a Path> {
        let mut found = FxHashSet::default();
        loop {
            let names_one = |named: &[&Path]| named.iter().any(|it| files.contains(it) || found.contains(it));
            let more = self.0.iter().filter(|(file, named)| !found.contains(*file) && names_one(named));
            match &Vec::from_iter(more.map(|it| *it.0))[..] {
                [] => return found,
                more => found.extend(more),
            }
        }
    }

    /// A source and what it names that is no header, directly or not.
    pub fn parts(&self, source: &'a Path) -> Vec<&'a Path> {
        let (mut parts, mut read) = (vec![source], 0);
        while let Some(part) = parts.get(read) {
            let named =
                self.0.get(part).into_iter().flatten().copied().filter(|it| !is_header(it) && !parts.contains(it));
            parts.extend(BTreeSet::from_iter(named));
            read += 1;
        }
        parts
    }

    /// All but the sources.
    pub fn headers(&self) -> Vec<PathBuf> {
        self.0.keys().filter(|file| Language::of_source(file).is_none()).map(|&file| file.into()).collect()
    }
}
