//! Which files of a database are analysed, and what their paths are relative to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use globset::{Glob, GlobSet};

use crate::arguments::Sources;
use crate::database::{self, Database, Entry};
use crate::files;

pub struct Selection<'a> {
    pub root: PathBuf,
    /// Each source that is not excluded, in order, with its entries.
    pub sources: BTreeMap<&'a Path, Vec<&'a Entry>>,
    /// The files and directories that were named.
    wanted: Vec<PathBuf>,
    excluded_relative: GlobSet,
    excluded_absolute: GlobSet,
}

impl<'a> Selection<'a> {
    pub fn new(database: &'a Database, arguments: &Sources, root: Option<&Path>) -> Result<Selection<'a>> {
        ensure!(
            !database.entries.is_empty(),
            "{} has no entries, so there is nothing to analyse",
            database.path.display()
        );
        let wanted: Vec<PathBuf> = arguments.files.iter().map(|file| files::resolve(file)).collect();
        for (given, path) in arguments.files.iter().zip(&wanted) {
            let is_known = database.entries.iter().any(|entry| entry.source.starts_with(path));
            let hint =
                if path.join(database::NAME).exists() { "; to use its own database, put -p before it" } else { "" };
            ensure!(is_known, "{} is not compiled by any entry of {}{hint}", given.display(), database.path.display());
        }
        // A pattern matches at any depth, and a directory stands for all that it holds.
        let patterns =
            || arguments.exclude.iter().map(|pattern| pattern.trim_start_matches("./").trim_end_matches('/'));
        let mut selection = Selection {
            root: root.map_or_else(|| find_root(database), files::resolve),
            sources: BTreeMap::new(),
            wanted,
            excluded_relative: globs(patterns().map(|pattern| format!("**/{pattern}")))?,
            excluded_absolute: globs(
                patterns().filter(|pattern| pattern.starts_with('/') || pattern.starts_with("*/")).map(Into::into),
            )?,
        };
        let mut sources: BTreeMap<&Path, Vec<&Entry>> = BTreeMap::new();
        for entry in &database.entries {
            if !selection.excludes(&entry.source) {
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
        self.wanted.is_empty() || self.wanted.iter().any(|path| source.starts_with(path))
    }

    /// `file` is absolute, or relative to the root.
    pub fn excludes(&self, file: &Path) -> bool {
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

/// The outermost repository that holds most sources, or else the directory above the sources and the build.
fn find_root(database: &Database) -> PathBuf {
    fn common<'a>(ancestor: &'a Path, path: &Path) -> &'a Path {
        ancestor.ancestors().find(|above| path.starts_with(above)).unwrap_or(ancestor)
    }
    let mut directories: Vec<&Path> = database.entries.iter().filter_map(|entry| entry.source.parent()).collect();
    directories.sort_unstable();
    let Some(&median) = directories.get(directories.len() / 2) else { return "/".into() };
    let above_sources = directories.iter().fold(median, |ancestor, path| common(ancestor, path));
    // A submodule may hold most of the sources, so a repository above all of them is better.
    let is_repository = |directory: &&Path| directory.join(".git").exists();
    let repository =
        above_sources.ancestors().find(is_repository).or_else(|| median.ancestors().filter(is_repository).last());
    let above_build =
        Some(common(above_sources, &files::resolve(&database.path))).filter(|path| path.parent().is_some());
    repository.or(above_build).unwrap_or(above_sources).to_owned()
}
