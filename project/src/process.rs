//! Runs a compiler within a time limit.

use std::cell::RefCell;
use std::fs::File;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::files;

/// How long a compiler may run on after it is no longer wanted.
const PATIENCE: Duration = Duration::from_millis(20);

thread_local! {
    static STOP: RefCell<Option<Stop>> = const { RefCell::new(None) };
}

/// Lets one thread end the compilers that another runs.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn ask(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_asked(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// `None` if it was asked for before the work was done.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let outer = STOP.replace(Some(self.clone()));
        let result = (!self.is_asked()).then(work);
        STOP.set(outer);
        result.filter(|_| !self.is_asked())
    }
}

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
    let (started, stop) = (Instant::now(), STOP.with_borrow(Clone::clone));
    while started.elapsed() < timeout && !stop.as_ref().is_some_and(Stop::is_asked) {
        if let Some(status) = child.wait_timeout(if stop.is_some() { PATIENCE } else { timeout })? {
            return Ok(Finished { status, errors: files::read_text(&errors)? });
        }
    }
    child.kill()?;
    child.wait()?;
    bail!("it took longer than the limit of {} s; see --timeout", timeout.as_secs())
}
