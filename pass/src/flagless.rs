//! The source as clang reads it without the flags that define some behaviour.
//!
//! With them, the IR no longer says which sums are signed, or what type an access has. So the front end runs again.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};

/// All of these are as `clang -cc1` spells them.
const DEFINING: &str = "-fwrapv -fwrapv-pointer -relaxed-aliasing -fno-delete-null-pointer-checks";
/// What would write a file, choose another output, or run a plugin.
const DROPPED_WITH_VALUE: &str = "-o -dependency-file -dependency-dot -module-dependency-dir -header-include-file \
    -diagnostic-log-file -serialize-diagnostic-file -opt-record-file -stack-usage-file -split-dwarf-output -add-plugin";
const DROPPED_PREFIXES: &str = "-emit-obj -emit-llvm -flto -fthin-link-bitcode -ffat-lto-objects -fpass-plugin= -ftime-trace \
    -stats-file= -fmodule-output -emit-symbol-graph -debug-info-kind= -verify";
const ADDED: &str = "-emit-llvm-bc -disable-llvm-passes -debug-info-kind=line-tables-only -w -o -";

/// `None` if the compile has none of those flags.
pub fn bitcode(source: &Path) -> Result<Option<Vec<u8>>, String> {
    let words = front_end_arguments()?;
    let is_among = |list: &str, word: &OsStr| list.split(' ').any(|known| word == known);
    if !words.iter().any(|word| is_among(DEFINING, word)) {
        return Ok(None);
    }
    if !source.is_file() {
        return Err("its source cannot be read twice".into());
    }
    let (mut words, mut kept) = (words.into_iter(), Vec::new());
    while let Some(word) = words.next() {
        let has_prefix = |prefix: &str| word.as_bytes().starts_with(prefix.as_bytes());
        if is_among(DROPPED_WITH_VALUE, &word) {
            words.next();
        } else if !(is_among(DEFINING, &word) || word == "-S" || DROPPED_PREFIXES.split(' ').any(has_prefix)) {
            kept.push(word);
        }
    }
    let Output { status, stdout, stderr } = run_clang(kept.into_iter().chain(ADDED.split(' ').map(Into::into)))?;
    let said = String::from_utf8_lossy(&stderr);
    let error = said.lines().find(|line| line.contains("error: ")).unwrap_or_default();
    if status.success() { Ok(Some(stdout)) } else { Err(format!("clang fails without the flags: {error}")) }
}

/// A driver that runs the front end in its own process has only one job, and can say what that is.
fn front_end_arguments() -> Result<Vec<OsString>, String> {
    let mut words: Vec<OsString> = std::env::args_os().skip(1).collect();
    if words.first().is_none_or(|first| first != "-cc1") {
        let said = run_clang(std::iter::once("-###".into()).chain(words))?.stderr;
        let mut jobs = said.split(|&byte| byte == b'\n').filter_map(shlex::bytes::split);
        let job = jobs.find(|job| job.get(1).is_some_and(|mode| mode == b"-cc1")).ok_or("clang names no compile")?;
        words = job.into_iter().skip(1).map(OsString::from_vec).collect();
    }
    Ok(words)
}

fn run_clang(arguments: impl Iterator<Item = OsString>) -> Result<Output, String> {
    let program = std::env::current_exe().map_err(|error| error.to_string())?;
    if !program.file_name().is_some_and(|name| name.to_string_lossy().contains("clang")) {
        return Err("it needs clang, which can read the source again".into());
    }
    let mut command = Command::new(program);
    // The name chooses between C and C++.
    command.arg0(std::env::args_os().next().unwrap_or_default()).args(arguments).stdin(Stdio::null());
    command.output().map_err(|error| format!("clang cannot be run: {error}"))
}
