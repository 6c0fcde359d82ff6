//! Reading, naming and safely writing files.

use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow, ensure};
use path_clean::PathClean;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Deserializer;
use stack_source::decode;

use crate::console::Program;

pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode(&std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?))
}

pub fn parse_json<T: DeserializeOwned>(path: &Path, text: &str, what: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| located(&error, path, what))
}

/// Names the error's place as `file:line:column`.
fn located(error: &serde_json::Error, path: &Path, what: &str) -> anyhow::Error {
    let message = error.to_string();
    let reason = message.rsplit_once(" at line ").map_or(message.as_str(), |parts| parts.0);
    anyhow!("{}:{}:{}: not a valid {what}: {reason}", path.display(), error.line(), error.column())
}

/// Reads the documents in one of a program's own files: at least one, each with a format version up to `newest`.
pub fn read_versioned<T: DeserializeOwned>(
    Program(program): Program,
    path: &Path,
    what: &str,
    newest: u32,
) -> Result<Vec<T>> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let (text, name, locate) = (read_text(path)?, path.display(), |error| located(&error, path, what));
    ensure!(!text.trim().is_empty(), "{name}: not a valid {what}: it is empty");
    for header in Deserializer::from_str(&text).into_iter() {
        let Header { version } = header.map_err(locate)?;
        ensure!(
            version <= newest,
            "{name}: this {what} has format version {version}; upgrade {program}, which reads up to {newest}"
        );
    }
    Deserializer::from_str(&text).into_iter().map(|document| document.map_err(locate)).collect()
}

/// Renaming keeps a file's time of modification, but not this one.
pub fn time_of_change(file: &std::fs::Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(file.ctime() as u64, file.ctime_nsec() as u32)
}

pub fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whenever the program is stopped, the file is either as it was or complete.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let existing = path.metadata().ok();
        // Devices and pipes must not be replaced, and a link must stay one.
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            return std::fs::write(path, contents);
        }
        let target = path.canonicalize().unwrap_or(path.to_owned());
        let readable = PermissionsExt::from_mode(0o666);
        let mut draft = tempfile::Builder::new().permissions(readable).tempfile_in(directory_of(&target))?;
        if let Some(old) = existing {
            // Only root may keep another's ownership, and only a member the group.
            let _ = fchown(draft.as_file(), None, Some(old.gid()));
            let _ = fchown(draft.as_file(), Some(old.uid()), None);
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(contents)?;
        draft.persist(target)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// One spelling for each file: links are followed if it exists.
pub fn resolve(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| std::path::absolute(path).unwrap_or_default().clean())
}

/// `path` from `base` if it lies under it, and otherwise whole.
pub fn relative(path: &Path, base: &Path) -> String {
    path.strip_prefix(base).unwrap_or(path).to_string_lossy().into_owned()
}
