//! Runs a compiler within a time limit.

use std::fs::File;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::files;

pub struct Finished {
    pub status: ExitStatus,
    /// Its standard error.
    pub errors: String,
}

impl Finished {
    /// The line that best says why it failed.
    pub fn complaint(&self) -> String {
        let first = self.errors.lines().find(|line| line.contains("error: "));
        first.map_or_else(|| format!("the compiler ended with {}", self.status), Into::into)
    }
}

pub fn scratch() -> Result<TempDir> {
    tempfile::tempdir().context("cannot make a temporary directory")
}

pub fn run(mut command: Command, scratch: &Path, timeout: Duration) -> Result<Finished> {
    let errors = scratch.join("errors");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&errors)?);
    let mut child = command.spawn().with_context(|| {
        let directory = command.get_current_dir().unwrap_or(scratch);
        format!("cannot run {} in {}", command.get_program().display(), directory.display())
    })?;
    let Some(status) = child.wait_timeout(timeout)? else {
        child.kill()?;
        child.wait()?;
        bail!("it took longer than the limit of {} s; see --timeout", timeout.as_secs());
    };
    Ok(Finished { status, errors: files::read_text(&errors)? })
}
