//! Which sources a change can reach, and which it calls into, as far as their text tells.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use stack_project::language::{Language, is_header};
use stack_project::overlay::Overlay;
use stack_project::parallel::Workers;
use stack_source::{SourceText, is_word_byte};
use stack_summary::Unit;
use xxhash_rust::xxh3::xxh3_64;

use super::inclusions::Inclusions;
use crate::rivals;
use crate::session::Session;

/// The jobs that read one of these files, or did so in the `past`. Only a header makes it necessary to preprocess them all.
pub fn readers(
    session: &Session,
    changed: &BTreeSet<&Path>,
    text: &Inclusions,
    past: &Overlay,
) -> Result<BTreeSet<usize>> {
    let (runner, includers) = (&session.runner, text.includers(changed));
    let may_be_anywhere = changed.iter().chain(&includers).any(|file| is_header(file));
    // A file that is gone and still named has made way for another, or was optional.
    let has_lost_one = !text.includers(&changed.iter().copied().filter(|file| !file.exists()).collect()).is_empty();
    let names = FxHashSet::from_iter(changed.iter().chain(&includers).filter_map(|file| file.file_name()?.to_str()));
    let names_one = |flag: &String| flag.split(['"', '<', '>', '/']).any(|part| names.contains(part));
    let workers = Workers { threads: runner.threads.min(session.chosen.len()), stack_size: None };
    let reads = workers.run(
        &session.chosen,
        |&index| runner.jobs[index].source,
        |&index, _| {
            let job = &runner.jobs[index];
            let has_one = |inputs: Result<Vec<PathBuf>>| {
                inputs.ok().is_none_or(|all| runner.resolve(&all).any(|it| changed.contains(&*it)))
            };
            let earlier = || runner.analyser.clang.inputs(&past.applied_to(&job.command), None);
            let may_include_one =
                may_be_anywhere || includers.contains(job.source) || job.command.flags.iter().any(names_one);
            changed.contains(job.source)
                || (job.command.uses_modules && changed.iter().any(|file| Language::of_source(file).is_some()))
                || (may_include_one && (has_one(runner.inputs(job)) || (has_lost_one && has_one(earlier()))))
        },
    )?;
    Ok(session.chosen.iter().zip(reads).filter(|pair| pair.1).map(|pair| *pair.0).collect())
}

/// The words of each source.
pub struct Index<'a> {
    session: &'a Session<'a>,
    text: &'a Inclusions<'a>,
    /// For each chosen job, the hashes of its words, and the functions that it may define.
    sources: Vec<(usize, Vec<u64>, OnceLock<FxHashSet<String>>)>,
    in_headers: OnceLock<FxHashSet<u64>>,
}

impl<'a> Index<'a> {
    pub fn new(session: &'a Session<'a>, text: &'a Inclusions<'a>) -> Index<'a> {
        let read = |&index: &usize| {
            let parts = text.parts(session.runner.jobs[index].source).into_iter();
            let text = Vec::from_iter(parts.filter_map(|part| std::fs::read(part).ok())).join(&b'\n');
            let words = FxHashSet::from_iter(text.split(|&byte| !is_word_byte(byte)).map(xxh3_64));
            (index, Vec::from_iter(words), OnceLock::new())
        };
        Index { session, text, sources: session.chosen.par_iter().map(read).collect(), in_headers: OnceLock::new() }
    }

    /// The jobs that may call a function of these units. A header's macro or inline function may do so for any job.
    pub fn callers<'u>(&self, units: impl Iterator<Item = &'u Unit>) -> BTreeSet<usize> {
        let names =
            units.flat_map(|unit| unit.definitions.iter().filter(|it| !it.1.is_static).map(|it| &unit.names[it.0]));
        let names = Vec::from_iter(names.filter(|&name| name != "main"));
        let is_anywhere = names.iter().any(|name| self.in_headers().contains(&xxh3_64(name.as_bytes())));
        if is_anywhere {
            return self.session.chosen.iter().copied().collect();
        }
        let (mut found, mentions) = self.mentions(&names);
        found.extend(mentions.into_iter().map(|it| self.sources[it.0].0));
        found
    }

    /// The jobs that may define a function that these units call.
    pub fn callees<'u>(&self, units: impl Iterator<Item = &'u Unit>) -> BTreeSet<usize> {
        let names = units.flat_map(|unit| {
            let is_foreign = |(symbol, name): &(&u32, &String)| {
                !unit.definitions.contains_key(symbol) && !unit.of_libraries.contains(*name)
            };
            unit.names.iter().filter(is_foreign).map(|it| it.1)
        });
        let names = Vec::from_iter(names);
        let (mut found, mentions) = self.mentions(&names);
        let defines = |&&(place, name): &&(usize, &str)| {
            let (index, _, defined) = &self.sources[place];
            defined.get_or_init(|| rivals::defined_in(self.session.runner.jobs[*index].source)).contains(name)
        };
        let definitions = Vec::from_par_iter(mentions.par_iter().filter(defines));
        // A macro or an included file must define the others.
        let defined = FxHashSet::from_iter(definitions.iter().map(|it| it.1));
        let others = mentions.iter().filter(|it| !defined.contains(it.1));
        found.extend(definitions.into_iter().chain(others).map(|it| self.sources[it.0].0));
        found
    }

    /// The jobs that may use one of these names without its word, and each place in `sources` with each name that it has.
    /// Operators and destructors are called without their names, so a mangled name may be in any source of C++.
    fn mentions<'n>(&self, names: &[&'n String]) -> (BTreeSet<usize>, Vec<(usize, &'n str)>) {
        let has_mangled = names.iter().any(|name| name.starts_with("_Z"));
        let is_cpp = |&index: &usize| Language::of_source(self.session.runner.jobs[index].source) != Some(Language::C);
        let hashes = &FxHashMap::from_iter(names.iter().map(|name| (xxh3_64(name.as_bytes()), name.as_str())));
        let mentions =
            self.sources.iter().enumerate().flat_map(|(place, (_, words, _))| {
                words.iter().filter_map(move |word| Some((place, *hashes.get(word)?)))
            });
        (self.session.chosen.iter().copied().filter(|index| has_mangled && is_cpp(index)).collect(), mentions.collect())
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
        self.in_headers.get_or_init(|| self.text.headers().par_iter().flat_map_iter(called).collect())
    }
}
