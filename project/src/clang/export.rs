//! Has the plugin write a module's exact copy, which the prover reads.

use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

use super::compile::Clang;
use super::launcher::Reading;
use crate::command::Command;
use crate::language::starts_with_any;
use crate::process::scratch;

/// These add code that the source does not have, or only work with LTO. Every run leaves out
/// `-flto` and the flags for profiles, unless they follow `-Xclang`.
const SPOILING_PREFIXES: &str = "-fsanitize -fno-sanitize -finstrument-function -fxray- -pg -fcs-profile-generate \
    -fmemory-profile -fpseudo-probe -fwhole-program-vtables -fvirtual-function-elimination -ffat-lto-objects \
    -funified-lto -fthinlto- -fthin-link-bitcode -fembed-bitcode -flto -fprofile-";

/// Takes out the flags that would spoil a comparison, and gives them.
pub fn remove_spoiling(command: &mut Command) -> Vec<String> {
    let (mut kept, mut removed) = (Vec::<String>::new(), Vec::new());
    for flag in command.flags.drain(..) {
        if starts_with_any(SPOILING_PREFIXES, &flag) {
            kept.pop_if(|before| before == "-Xclang");
            removed.push(flag);
        } else {
            kept.push(flag);
        }
    }
    command.flags = kept;
    removed
}

impl Clang {
    /// `mode` is the plugin's option, and `flags` follow all others.
    pub fn export<E: DeserializeOwned>(
        &self,
        command: &Command,
        mode: &str,
        flags: &[&str],
        bitcode: &Path,
    ) -> Result<(E, Reading)> {
        let scratch = scratch()?;
        let path = scratch.path().join("export");
        let reading = self.compile(command, scratch.path(), |clang| {
            clang.args(flags).args(["-gline-tables-only", "-fno-discard-value-names", "-o"]).arg(bitcode);
            clang.env("STACK_EXPORT", &path).env("STACK_OPTIONS", mode);
        })?;
        let json = std::fs::read(&path).context("the plugin did not run; a flag may have turned LLVM's passes off")?;
        let export =
            serde_json::from_slice(&json).context("cannot read the plugin's export; is it of this release?")?;
        Ok((export, reading))
    }
}
