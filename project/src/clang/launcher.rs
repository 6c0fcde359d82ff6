//! Runs clang until it takes a command, giving up what it must, and finds what it read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::assembly::Rewrites;
use super::refusals;
use crate::command::{Caveat, Command, Topic};
use crate::lookups::{self, Lookups};
use crate::process::Finished;
use crate::toolchain::Toolchain;
use crate::{files, overlay};

/// What the plugin says in another clang than its own.
const WRONG_VERSION: &str = "nothing is checked";

/// What a compile read, and where it looked.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reading {
    /// The source, and every header that it read.
    pub inputs: Vec<PathBuf>,
    pub(crate) lookups: Lookups,
    #[serde(flatten)]
    pub concessions: Concessions,
    /// How many clang gave. They are off unless a compile asks for them.
    #[serde(skip)]
    pub warnings: usize,
}

/// What a command had to give up.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Concessions {
    /// The flags that clang does not know.
    pub ignored: Vec<String>,
    /// The error that clang met while it passed for the build's compiler.
    unmasked_by: Option<String>,
}

impl Concessions {
    pub fn caveat(&self) -> Option<Caveat> {
        let words = "this file was read with clang's own version macros, because with those of the build's compiler";
        self.unmasked_by.as_ref().map(|error| Topic::ReadAsClang.says(format!("{words} clang said: {error}")))
    }
}

pub struct Launcher {
    pub toolchain: Toolchain,
    pub timeout: Duration,
    /// Flags that clang has rejected as unknown, so that only the first file with one needs two tries.
    unknown_flags: Mutex<BTreeSet<String>>,
}

impl Launcher {
    pub fn new(toolchain: Toolchain, timeout: Duration) -> Launcher {
        Launcher { toolchain, timeout, unknown_flags: Mutex::default() }
    }

    /// `direct` says what to make of the file.
    pub fn read(
        &self,
        command: &Command,
        mut concessions: Concessions,
        scratch: &Path,
        direct: impl Fn(&mut process::Command),
    ) -> Result<Reading> {
        let (list, mut rewrites) = (scratch.join("inputs"), Rewrites::new(scratch));
        concessions.ignored = self.known_to_be_unknown(command);
        let verbose = loop {
            let mut clang = self.start(command, &concessions);
            direct(&mut clang);
            clang.args(overlay::flags(&command.overlay, scratch)?);
            clang.args(rewrites.flags()).args(["-Xclang", "-v", "-MD", "-MT", "inputs", "-MF"]);
            clang.args([&list, Path::new("--"), &command.file]);
            let finished = crate::process::run(clang, scratch, self.timeout)?;
            // The plugin lets a compile succeed when it is in the wrong clang. Here that must not pass for clean.
            if let Some(line) = finished.errors.lines().find(|line| line.contains(WRONG_VERSION)) {
                bail!("{line}");
            }
            if finished.status.success() {
                break finished.errors;
            }
            if self.drop_flags(command, &finished, &mut concessions) || rewrites.mend(&finished.errors, command)? {
                continue;
            }
            if command.disguise.is_empty() || concessions.unmasked_by.replace(finished.complaint()).is_some() {
                bail!(finished.complaint());
            }
        };
        // A preprocessed source has no dependencies to list.
        let mut read = prerequisites(&files::read_text(&list).unwrap_or_default());
        read.push(command.file.to_string_lossy().into_owned());
        let lookups = Lookups::of(lookups::search_path(&verbose), &read);
        let inputs = read.iter().map(|input| command.directory.join(input)).collect();
        Ok(Reading { inputs, lookups, concessions, warnings: verbose.matches("warning: ").count() })
    }

    fn known_to_be_unknown(&self, command: &Command) -> Vec<String> {
        let unknown = self.unknown_flags.lock().expect("no holder panics");
        command.flags.iter().filter(|&flag| unknown.contains(flag)).cloned().collect()
    }

    /// Whether there were any to drop.
    fn drop_flags(&self, command: &Command, Finished { errors, .. }: &Finished, concessions: &mut Concessions) -> bool {
        let kept = command.flags.iter().filter(|flag| !concessions.ignored.contains(flag));
        let rejected = Vec::from_iter(kept.filter(|flag| refusals::can_be_dropped(errors, flag)).cloned());
        let unknown = rejected.iter().filter(|flag| errors.contains(&format!("unknown argument: '{flag}'")));
        self.unknown_flags.lock().expect("no holder panics").extend(unknown.cloned());
        concessions.ignored.extend_from_slice(&rejected);
        !rejected.is_empty()
    }

    pub fn start(&self, command: &Command, concessions: &Concessions) -> process::Command {
        let mut clang = process::Command::new(&self.toolchain.clang);
        clang.args(command.disguise.iter().filter(|_| concessions.unmasked_by.is_none()));
        clang.args(command.flags.iter().filter(|flag| !concessions.ignored.contains(flag)));
        clang.args([
            "-Wno-everything",
            "-fno-caret-diagnostics",
            "-fno-crash-diagnostics",
            "-fmacro-backtrace-limit=0",
        ]);
        clang.current_dir(&command.directory);
        clang
    }
}

/// The files in a make rule, as clang escapes them.
fn prerequisites(rule: &str) -> Vec<String> {
    let list = rule.strip_prefix("inputs:").unwrap_or_default().replace("\\\n", " ").replace("\\ ", "\0");
    list.split([' ', '\n'])
        .filter(|name| !name.is_empty())
        .map(|name| name.replace('\0', " ").replace("\\#", "#").replace("$$", "$"))
        .collect()
}
