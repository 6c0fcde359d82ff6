//! Which sources a change can reach, and which it calls into, as far as their text tells.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use stack_project::language::{Language, is_c_or_cpp};
use stack_project::parallel::Workers;
use stack_source::{SourceText, is_word_byte};
use stack_summary::Unit;
use xxhash_rust::xxh3::xxh3_64;

use crate::rivals;
use crate::session::Session;

/// The jobs that read one of these files. Only a header makes it necessary to preprocess them all.
pub fn readers(session: &Session, changed: &BTreeSet<&Path>, project: &[PathBuf]) -> Result<BTreeSet<usize>> {
    let (runner, names) = (&session.runner, FxHashSet::from_iter(changed.iter().filter_map(|file| file.file_name())));
    let names_one = |file: &Path| {
        let text = std::fs::read(file).unwrap_or_default();
        let lines =
            memchr::memmem::find_iter(&text, b"include").filter_map(|at| text[at..].split(|&it| it == b'\n').next());
        let mut parts = lines.flat_map(|line| line.split(|byte| b"\"<>/".contains(byte)));
        parts.any(|part| names.contains(std::ffi::OsStr::from_bytes(part)))
    };
    let is_source = |file: &&Path| Language::of_source(file).is_some();
    let is_header = |file: &&Path| is_c_or_cpp(file) && !is_source(file);
    let may_be_anywhere =
        changed.iter().any(is_header) || project.iter().map(|it| &**it).filter(is_header).any(names_one);
    let workers = Workers { threads: runner.threads.min(session.chosen.len()), stack_size: None };
    let reads = workers.run(
        &session.chosen,
        |&index| runner.jobs[index].source,
        |&index, _| {
            let job = &runner.jobs[index];
            let includes_one =
                || runner.inputs(job).ok().is_none_or(|all| runner.resolve(&all).any(|it| changed.contains(&*it)));
            let may_import_one = job.command.uses_modules && changed.iter().any(is_source);
            changed.contains(job.source)
                || may_import_one
                || ((may_be_anywhere || names_one(job.source)) && includes_one())
        },
    )?;
    Ok(session.chosen.iter().zip(reads).filter(|pair| pair.1).map(|pair| *pair.0).collect())
}

/// The words of each source.
pub struct Index<'a> {
    session: &'a Session<'a>,
    project: &'a [PathBuf],
    /// For each chosen job, the hashes of its words, and the functions that it may define.
    sources: Vec<(usize, Vec<u64>, OnceCell<FxHashSet<String>>)>,
    in_headers: OnceCell<FxHashSet<u64>>,
}

impl<'a> Index<'a> {
    pub fn new(session: &'a Session<'a>, project: &'a [PathBuf]) -> Index<'a> {
        let read = |&index: &usize| {
            let text = std::fs::read(session.runner.jobs[index].source).unwrap_or_default();
            let words = FxHashSet::from_iter(text.split(|&byte| !is_word_byte(byte)).map(xxh3_64));
            (index, Vec::from_iter(words), OnceCell::new())
        };
        Index { session, project, sources: session.chosen.par_iter().map(read).collect(), in_headers: OnceCell::new() }
    }

    /// The jobs that may call a function of these units. A header's macro or inline function may do so for any job.
    pub fn callers<'u>(&self, units: impl Iterator<Item = &'u Unit>) -> BTreeSet<usize> {
        let names =
            units.flat_map(|unit| unit.definitions.iter().filter(|it| !it.1.is_static).map(|it| &unit.names[it.0]));
        let names = Vec::from_iter(names.filter(|&name| name != "main"));
        let is_anywhere = names.iter().any(|name| self.in_headers().contains(&xxh3_64(name.as_bytes())));
        if is_anywhere { self.session.chosen.iter().copied().collect() } else { self.naming(&names, |_, _| true) }
    }

    /// The jobs that may define a function that these units call.
    pub fn callees<'u>(&self, units: impl Iterator<Item = &'u Unit>) -> BTreeSet<usize> {
        let names = units.flat_map(|unit| {
            let is_foreign = |(symbol, name): &(&u32, &String)| {
                !unit.definitions.contains_key(symbol) && !unit.of_libraries.contains(*name)
            };
            unit.names.iter().filter(is_foreign).map(|it| it.1)
        });
        self.naming(&Vec::from_iter(names), |place, name| {
            let (index, _, defined) = &self.sources[place];
            defined.get_or_init(|| rivals::defined_in(self.session.runner.jobs[*index].source)).contains(name)
        })
    }

    /// Operators and destructors are called without their names, so a mangled name may be in any source of C++.
    fn naming(&self, names: &[&String], fits: impl Fn(usize, &str) -> bool) -> BTreeSet<usize> {
        let has_mangled = names.iter().any(|name| name.starts_with("_Z"));
        let hashes: rustc_hash::FxHashMap<u64, &str> =
            names.iter().map(|name| (xxh3_64(name.as_bytes()), &***name)).collect();
        let found = self.sources.iter().enumerate().filter(|(place, (index, words, _))| {
            (has_mangled && Language::of_source(self.session.runner.jobs[*index].source) != Some(Language::C))
                || words.iter().filter_map(|word| hashes.get(word)).any(|name| fits(*place, name))
        });
        found.map(|(_, source)| source.0).collect()
    }

    /// The names that are called in the macros and functions of the project's headers.
    fn in_headers(&self) -> &FxHashSet<u64> {
        let called = |file: &PathBuf| {
            let (text, mut names) = (SourceText::new(std::fs::read(file).unwrap_or_default()), Vec::new());
            names.extend(text.directives().filter_map(|it| it.defined()).flat_map(|it| it.1).map(xxh3_64));
            let mut token = 0;
            while text.class(token).is_some() {
                let is_body = text.spelling(token) == b"{" && !text.before(token).starts_with(b"\"");
                let end = if is_body { text.closer(token, usize::MAX).unwrap_or(token) } else { token };
                names.extend(
                    (token..end).filter(|&it| text.spelling(it + 1) == b"(").map(|it| xxh3_64(text.spelling(it))),
                );
                token = end + 1;
            }
            names
        };
        let is_header = |file: &&PathBuf| is_c_or_cpp(file) && Language::of_source(file).is_none();
        self.in_headers.get_or_init(|| self.project.par_iter().filter(is_header).flat_map_iter(called).collect())
    }
}
