//! Which files of a database are analysed, and what their paths are relative to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use globset::{Glob, GlobSet};

use crate::arguments::Sources;
use crate::database::{self, Database, Entry};
use crate::files;
use crate::strays::Hosts;

pub struct Selection<'a> {
    pub root: PathBuf,
    /// Each source that is not excluded, in order, with its entries.
    pub sources: BTreeMap<&'a Path, Vec<&'a Entry>>,
    /// The files and directories that were named.
    wanted: Vec<PathBuf>,
    hosts: Hosts,
    excluded_relative: GlobSet,
    excluded_absolute: GlobSet,
}

impl<'a> Selection<'a> {
    pub fn new(
        database: &'a Database,
        arguments: &Sources,
        root: Option<&Path>,
        hosts: Hosts,
    ) -> Result<Selection<'a>> {
        ensure!(
            !database.entries.is_empty(),
            "{} has no entries, so there is nothing to analyse",
            database.path.display()
        );
        let wanted: Vec<PathBuf> = arguments.files.iter().map(|file| files::resolve(file)).collect();
        for (given, path) in arguments.files.iter().zip(&wanted) {
            let is_known = database
                .entries
                .iter()
                .map(|entry| &entry.source)
                .chain(hosts.values().flatten())
                .any(|file| file.starts_with(path));
            let hint =
                if path.join(database::NAME).exists() { "; to use its own database, put -p before it" } else { "" };
            ensure!(is_known, "{} is not compiled by any entry of {}{hint}", given.display(), database.path.display());
        }
        // A pattern matches at any depth, and a directory stands for all that it holds.
        let patterns =
            || arguments.exclude.iter().map(|pattern| pattern.trim_start_matches("./").trim_end_matches('/'));
        let mut selection = Selection {
            root: root.map_or_else(|| database.root(), files::resolve),
            sources: BTreeMap::new(),
            wanted,
            hosts,
            excluded_relative: globs(patterns().map(|pattern| format!("**/{pattern}")))?,
            excluded_absolute: globs(
                patterns().filter(|pattern| pattern.starts_with('/') || pattern.starts_with("*/")).map(Into::into),
            )?,
        };
        let mut sources: BTreeMap<&Path, Vec<&Entry>> = BTreeMap::new();
        for entry in &database.entries {
            if !selection.excludes(&entry.source) || selection.hosts.contains_key(&entry.source) {
                sources.entry(&entry.source).or_default().push(entry);
            }
        }
        ensure!(
            sources.keys().any(|source| selection.wants(source)),
            "every file is excluded, so there is nothing to analyse"
        );
        selection.sources = sources;
        Ok(selection)
    }

    /// Whether some shard reports on it. The others are read only for their callees.
    pub fn wants(&self, source: &Path) -> bool {
        self.is_named(source) || self.hosts.contains_key(source)
    }

    fn is_named(&self, file: &Path) -> bool {
        self.wanted.is_empty() || self.wanted.iter().any(|path| file.starts_with(path))
    }

    /// The names of the files that a wanted source is compiled for: its own, and the named ones that it includes.
    pub fn covered_by(&self, source: &Path) -> Vec<String> {
        let guests = self.hosts.get(source).into_iter().flatten().map(PathBuf::as_path);
        let covered = self.is_named(source).then_some(source).into_iter().chain(guests);
        covered.map(|file| files::relative(file, &self.root)).collect()
    }

    /// Whether to report what compiling a wanted source shows in `file`, which is absolute or relative to the root.
    pub fn shows(&self, source: &Path, file: &Path) -> bool {
        !self.excludes(file) && (self.is_named(source) || self.is_named(&self.root.join(file)))
    }

    fn excludes(&self, file: &Path) -> bool {
        let file = self.root.join(file);
        self.excluded_relative.is_match(files::relative(&file, &self.root)) || self.excluded_absolute.is_match(file)
    }
}

fn globs(patterns: impl Iterator<Item = String>) -> Result<GlobSet> {
    let mut set = GlobSet::builder();
    for pattern in patterns.flat_map(|pattern| [format!("{pattern}/**"), pattern]) {
        set.add(
            Glob::new(&pattern)
                .map_err(|error| error.kind().clone().to_string())
                .map_err(anyhow::Error::msg)
                .context("--exclude")?,
        );
    }
    Ok(set.build()?)
}
