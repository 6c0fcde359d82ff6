//! Keeps each command's analysis, to reuse while its inputs, flags and tools are unchanged.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::command::Command;
use crate::compile::Analysis;
use crate::files;

/// These change what clang includes.
const ENVIRONMENT: [&str; 4] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS"];

pub struct Cache {
    directory: PathBuf,
    /// What all commands' results depend on.
    setting: String,
    started: SystemTime,
    digests: Mutex<HashMap<std::ffi::OsString, Option<u128>>>,
}

#[derive(Serialize, Deserialize)]
struct Stored<A> {
    digest: String,
    analysis: A,
}

impl Cache {
    pub fn default_directory() -> Option<PathBuf> {
        let configured = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        Some(configured.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("stack-scan"))
    }

    pub fn open(directory: PathBuf, tools: &str, options: &str) -> Result<Cache> {
        std::fs::create_dir_all(&directory)?;
        let setting =
            format!("{} {tools} {options} {:?}", env!("CARGO_PKG_VERSION"), ENVIRONMENT.map(std::env::var_os));
        Ok(Cache { directory, setting, started: SystemTime::now(), digests: Mutex::default() })
    }

    /// An entry that is damaged, stale or of another format is simply not there.
    pub fn get(&self, command: &Command) -> Option<Analysis> {
        let stored: Stored<Analysis> = serde_json::from_slice(&std::fs::read(self.path(command)?).ok()?).ok()?;
        (self.digest(&stored.analysis.inputs)? == stored.digest).then_some(stored.analysis)
    }

    /// A result that cannot be kept is only computed again.
    pub fn put(&self, command: &Command, analysis: &Analysis) -> Option<()> {
        let digest = self.digest(&analysis.inputs)?;
        // Clang may have read another text than was hashed if the file has changed since this run began.
        let now = SystemTime::now();
        let is_settled = |input: &PathBuf| {
            input.metadata().and_then(|file| file.modified()).is_ok_and(|time| time < self.started || time > now)
        };
        let entry =
            serde_json::to_vec(&Stored { digest, analysis }).ok().filter(|_| analysis.inputs.iter().all(is_settled))?;
        files::write_atomically(&self.path(command)?, &entry).ok()
    }

    /// A command has one entry, so new results replace old ones and the cache does not grow with time.
    fn path(&self, command: &Command) -> Option<PathBuf> {
        Some(self.directory.join(format!("{:032x}.json", xxh3_128(&serde_json::to_vec(command).ok()?))))
    }

    fn digest(&self, inputs: &[PathBuf]) -> Option<String> {
        let mut all = Xxh3::new();
        all.update(self.setting.as_bytes());
        for input in inputs {
            all.update(&self.digest_of(input)?.to_le_bytes());
        }
        Some(format!("{:032x}", all.digest128()))
    }

    fn digest_of(&self, file: &Path) -> Option<u128> {
        let digests = || self.digests.lock().expect("no holder panics");
        let known = digests().get(file.as_os_str()).copied();
        known.unwrap_or_else(|| {
            let digest = std::fs::read(file).ok().map(|bytes| xxh3_128(&bytes));
            digests().insert(file.into(), digest);
            digest
        })
    }
}
