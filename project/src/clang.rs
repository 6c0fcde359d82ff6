//! Runs clang with the plugin on one file.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{self, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::arguments::Setup;
use crate::command::Command;
use crate::console::Program;
use crate::files;
use crate::lookups::{self, Lookups};
use crate::toolchain::Toolchain;

/// Dropping one of these would analyse another program than the build compiles.
const ESSENTIAL: [&str; 7] = ["-std=", "-D", "-U", "-I", "-x", "--target=", "-fshort-"];

/// What the plugin says in another clang than its own.
const WRONG_VERSION: &str = "nothing is checked";

/// What a compile read, and where it looked.
#[derive(Serialize, Deserialize)]
pub struct Reading {
    /// The source, and every header that it read.
    pub inputs: Vec<PathBuf>,
    pub(crate) lookups: Lookups,
    /// The flags that clang does not know.
    pub ignored: Vec<String>,
}

pub struct Clang {
    pub toolchain: Toolchain,
    timeout: Duration,
    /// Flags that clang has rejected as unknown, so that only the first file with one needs two tries.
    unknown_flags: Mutex<BTreeSet<String>>,
}

pub fn scratch() -> Result<TempDir> {
    tempfile::tempdir().context("cannot make a temporary directory")
}

pub fn mention_ignored(program: Program, flags: BTreeSet<String>) {
    if !flags.is_empty() {
        program.say(format_args!("left out flags that clang does not take: {}", Vec::from_iter(flags).join(" ")));
    }
}

impl Clang {
    pub fn find(setup: &Setup) -> Result<Clang> {
        let timeout = Duration::from_secs(setup.timeout.get());
        Ok(Clang { toolchain: Toolchain::find(setup)?, timeout, unknown_flags: Mutex::default() })
    }

    /// Compiles to bitcode with the plugin loaded. `direct` names the output, and tells the plugin what to do.
    pub fn compile(
        &self,
        command: &Command,
        scratch: &Path,
        direct: impl Fn(&mut process::Command),
    ) -> Result<Reading> {
        let unknown = || self.unknown_flags.lock().expect("no holder panics");
        let mut ignored: Vec<String> = command.flags.iter().filter(|&flag| unknown().contains(flag)).cloned().collect();
        while let Some(errors) = self.run(command, &ignored, scratch, &direct)? {
            let is_new =
                |flag: &&String| !ignored.contains(flag) && !ESSENTIAL.iter().any(|prefix| flag.starts_with(prefix));
            let rejected: Vec<String> =
                command.flags.iter().filter(is_new).filter(|flag| rejects(&errors, flag)).cloned().collect();
            if rejected.is_empty() {
                let first = errors.lines().find(|line| line.contains("error: ") || line.contains(WRONG_VERSION));
                bail!("{}", first.or(errors.lines().last()).unwrap_or("clang failed"));
            }
            unknown().extend(
                rejected.iter().filter(|flag| errors.contains(&format!("unknown argument: '{flag}'"))).cloned(),
            );
            ignored.extend(rejected);
        }
        let read = files_read(command, scratch);
        let lookups = Lookups::of(lookups::search_path(&files::read_text(&scratch.join("errors"))?), &read);
        Ok(Reading { inputs: read.iter().map(|input| command.directory.join(input)).collect(), lookups, ignored })
    }

    /// The files that the command would read now. This only preprocesses.
    pub(crate) fn inputs(&self, command: &Command, ignored: &[String]) -> Result<Vec<PathBuf>> {
        let scratch = tempfile::tempdir()?;
        let mut clang = self.clang(command, ignored);
        clang.args(["-M", "-MT", "inputs", "-MF"]).args([
            &scratch.path().join("inputs"),
            Path::new("--"),
            &command.file,
        ]);
        ensure!(self.wait(clang, scratch.path())?.success(), "clang failed");
        Ok(files_read(command, scratch.path()).iter().map(|input| command.directory.join(input)).collect())
    }

    /// What clang's driver makes of the flags, with its configuration files, the environment and the libraries that
    /// it finds. The command is one that [`Command::for_driver`] gives.
    pub(crate) fn expand(&self, command: &Command) -> Result<String> {
        let scratch = tempfile::tempdir()?;
        let source = scratch.path().join(&command.file);
        File::create(&source)?;
        let mut clang = self.clang(command, &[]);
        clang.args(["-###", "-fsyntax-only"]).arg(source);
        self.wait(clang, scratch.path())?;
        Ok(files::read_text(&scratch.path().join("errors"))?.replace(&*scratch.path().to_string_lossy(), ""))
    }

    fn clang(&self, command: &Command, ignored: &[String]) -> process::Command {
        let flags = command.flags.iter().filter_map(|flag| match flag.as_str() {
            _ if !ignored.contains(flag) => Some(flag.as_str()),
            // Before clang 20, only this defines pointer overflow.
            "-fwrapv-pointer" => Some("-fno-strict-overflow"),
            _ => None,
        });
        let mut clang = process::Command::new(&self.toolchain.clang);
        clang.args(flags).args(["-Wno-everything", "-fno-caret-diagnostics", "-fno-crash-diagnostics"]);
        clang.current_dir(&command.directory);
        clang
    }

    /// Clang's errors, if it failed.
    fn run(
        &self,
        command: &Command,
        ignored: &[String],
        scratch: &Path,
        direct: impl Fn(&mut process::Command),
    ) -> Result<Option<String>> {
        let mut clang = self.clang(command, ignored);
        direct(&mut clang);
        clang
            .args(["-c", "-emit-llvm", "-gcolumn-info", "-Xclang", "-v"])
            .arg(format!("-fpass-plugin={}", self.toolchain.plugin.display()))
            .args(["-MD", "-MT", "inputs", "-MF"])
            .args([&scratch.join("inputs"), Path::new("--"), &command.file]);
        let status = self.wait(clang, scratch)?;
        let errors = files::read_text(&scratch.join("errors"))?;
        // The plugin lets a compile succeed when it is in the wrong clang. Here that must not pass for clean.
        let has_failed = !status.success() || errors.contains(WRONG_VERSION);
        Ok(has_failed.then(|| format!("{errors}clang ended with {status}")))
    }

    /// Runs clang, and leaves its standard error in `errors`.
    fn wait(&self, mut clang: process::Command, scratch: &Path) -> Result<ExitStatus> {
        clang.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(scratch.join("errors"))?);
        let directory = clang.get_current_dir().unwrap_or(scratch).to_owned();
        let mut child = clang.spawn().with_context(|| format!("cannot run clang in {}", directory.display()))?;
        let Some(status) = child.wait_timeout(self.timeout)? else {
            child.kill()?;
            child.wait()?;
            bail!("it took longer than the limit of {} s; see --timeout", self.timeout.as_secs());
        };
        Ok(status)
    }
}

fn files_read(command: &Command, scratch: &Path) -> Vec<String> {
    // A preprocessed source has no dependencies to list.
    let mut read = prerequisites(&files::read_text(&scratch.join("inputs")).unwrap_or_default());
    read.push(command.file.to_string_lossy().into_owned());
    read
}

/// Whether an error about the command line names this flag.
fn rejects(errors: &str, flag: &str) -> bool {
    let is_about_flags = |line: &&str| {
        ["error: unknown", "error: unsupported", "error: invalid", "error: the clang compiler does not"]
            .iter()
            .any(|start| line.contains(start))
    };
    let names = |line: &str| {
        let line = line.split("; did you mean").next().unwrap_or(line);
        line.contains(&format!("'{flag}'"))
            || flag.split_once('=').is_some_and(|(name, value)| {
                let has_name =
                    line.contains(&format!("'{name}='")) || (line.contains("target CPU") && name.starts_with("-m"));
                has_name
                    && (line.contains("unsupported option")
                        || value.split(',').any(|part| line.contains(&format!("'{part}'"))))
            })
    };
    flag.starts_with('-') && errors.lines().filter(is_about_flags).any(names)
}

/// The files in a make rule, as clang escapes them.
fn prerequisites(rule: &str) -> Vec<String> {
    let list = rule.strip_prefix("inputs:").unwrap_or_default().replace("\\\n", " ").replace("\\ ", "\0");
    list.split([' ', '\n'])
        .filter(|name| !name.is_empty())
        .map(|name| name.replace('\0', " ").replace("\\#", "#").replace("$$", "$"))
        .collect()
}
