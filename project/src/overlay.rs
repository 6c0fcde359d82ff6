//! Texts that a compile reads in place of some files, which stay as they are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_128;

use crate::command::Command;
use crate::process::scratch;

#[derive(Clone, Default)]
pub struct Overlay {
    directory: Option<Arc<TempDir>>,
    /// By the resolved path of the file. A copy is named after its text, so clones can share the directory.
    copies: BTreeMap<PathBuf, PathBuf>,
}

impl Overlay {
    pub fn insert(&mut self, file: &Path, text: &[u8]) -> Result<&Path> {
        let directory = self.directory.take().map_or_else(|| scratch().map(Arc::new), Ok)?;
        let copy = directory.path().join(format!("{:032x}", xxh3_128(text)));
        let copy = copy.with_extension(file.extension().unwrap_or_default());
        self.directory = Some(directory);
        if !copy.exists() {
            crate::files::write_atomically(&copy, text)?;
        }
        self.copies.insert(file.into(), copy);
        Ok(&self.copies[file])
    }

    pub fn is_empty(&self) -> bool {
        self.copies.is_empty()
    }

    /// Where the text of a resolved path is.
    pub fn path_of<'a>(&'a self, file: &'a Path) -> &'a Path {
        self.copies.get(file).map_or(file, PathBuf::as_path)
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.copies.keys()
    }

    /// The command is good for as long as this lives.
    pub fn applied_to(&self, command: &Command) -> Command {
        Command { overlay: self.copies.clone(), ..command.clone() }
    }
}

/// Clang knows an existing file by its inode, whatever its name. A missing one needs a virtual file system.
pub(crate) fn flags(copies: &BTreeMap<PathBuf, PathBuf>, scratch: &Path) -> Result<Vec<String>> {
    let (existing, missing): (Vec<_>, Vec<_>) = copies.iter().partition(|(file, _)| file.exists());
    let mut flags = Vec::from_iter(existing.into_iter().flat_map(|(file, copy)| remap(file, copy)));
    if !missing.is_empty() {
        let root = |(file, copy)| serde_json::json!({"type": "file", "name": file, "external-contents": copy});
        let roots = Vec::from_iter(missing.into_iter().map(root));
        let (path, system) =
            (scratch.join("files"), serde_json::json!({"version": 0, "use-external-names": false, "roots": roots}));
        std::fs::write(&path, system.to_string())?;
        flags.extend(["-ivfsoverlay".into(), path.to_string_lossy().into()]);
    }
    Ok(flags)
}

pub(crate) fn remap(file: &Path, copy: &Path) -> [String; 4] {
    ["-Xclang".into(), "-remap-file".into(), "-Xclang".into(), format!("{};{}", file.display(), copy.display())]
}
