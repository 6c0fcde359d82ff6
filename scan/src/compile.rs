//! Runs clang with the plugin on one file.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{self, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use stack_summary::{Imports, Unit};
use wait_timeout::ChildExt;

use crate::command::Command;
use crate::files;
use crate::lookups::{self, Lookups};
use crate::records::{self, Record};
use crate::rivals::Libraries;
use crate::toolchain::Toolchain;

/// Dropping one of these would analyse another program than the build compiles.
const ESSENTIAL: [&str; 7] = ["-std=", "-D", "-U", "-I", "-x", "--target=", "-fshort-"];

/// What the plugin says in another clang than its own.
const WRONG_VERSION: &str = "nothing is checked";

#[derive(Serialize, Deserialize)]
pub struct Analysis {
    pub records: Vec<Record>,
    /// The source, and every header that it read.
    pub inputs: Vec<PathBuf>,
    pub lookups: Lookups,
    /// The flags that clang does not know.
    pub ignored: Vec<String>,
    /// What it tells other files. Empty once it has been given their summaries.
    pub unit: Unit,
}

pub struct Compiler<'a> {
    pub toolchain: &'a Toolchain,
    pub options: String,
    pub timeout: Duration,
    /// Flags that clang has rejected as unknown, so that only the first file with one needs two tries.
    pub unknown_flags: Mutex<BTreeSet<String>>,
    pub libraries: Libraries,
}

impl Compiler<'_> {
    pub fn analyse(&self, command: &Command, imports: &Imports) -> Result<Analysis> {
        let scratch = tempfile::tempdir().context("cannot make a temporary directory")?;
        std::fs::write(scratch.path().join("imports"), serde_json::to_vec(imports)?)?;
        let unknown = || self.unknown_flags.lock().expect("no holder panics");
        let mut ignored: Vec<String> = command.flags.iter().filter(|&flag| unknown().contains(flag)).cloned().collect();
        while let Some(errors) = self.run(command, &ignored, scratch.path())? {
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
        let records = records::parse(&files::read_text(&scratch.path().join("records"))?)?;
        let read = files_read(command, scratch.path());
        let lookups = Lookups::of(lookups::search_path(&files::read_text(&scratch.path().join("errors"))?), &read);
        let inputs: Vec<_> = read.iter().map(|input| command.directory.join(input)).collect();
        // The plugin does not run on a precompiled header, for example.
        let exports = std::fs::read(scratch.path().join("exports")).ok();
        let mut unit: Unit = exports.map(|text| serde_json::from_slice(&text)).transpose()?.unwrap_or_default();
        unit.rename_files(|file| files::resolve(&command.directory.join(file)).to_string_lossy().into_owned());
        unit.of_libraries = self.libraries.declared(&inputs, unit.external_names());
        Ok(Analysis { records, inputs, lookups, ignored, unit })
    }

    /// The files that the command would read now. This only preprocesses.
    pub fn inputs(&self, command: &Command, ignored: &[String]) -> Result<Vec<PathBuf>> {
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
    pub fn expand(&self, command: &Command) -> Result<String> {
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
    fn run(&self, command: &Command, ignored: &[String], scratch: &Path) -> Result<Option<String>> {
        let options = [command.options.join(","), self.options.clone(), "discard-module".into()].join(",");
        let mut clang = self.clang(command, ignored);
        clang
            .args(["-c", "-emit-llvm", "-o", "/dev/null", "-Xclang", "-v"])
            .args(["-fsave-optimization-record", "-foptimization-record-passes=^stack$", "-gcolumn-info"])
            .arg(format!("-foptimization-record-file={}", scratch.join("records").display()))
            .arg(format!("-fpass-plugin={}", self.toolchain.plugin.display()))
            .args(["-MD", "-MT", "inputs", "-MF"])
            .args([&scratch.join("inputs"), Path::new("--"), &command.file])
            .env("STACK_EXCHANGE", scratch)
            .env("STACK_OPTIONS", options);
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
