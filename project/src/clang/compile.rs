//! What the commands ask of clang.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;

use super::launcher::{Concessions, Launcher, Reading};
use super::modules::Modules;
use crate::arguments::Setup;
use crate::command::Command;
use crate::files;
use crate::process::scratch;
use crate::toolchain::Toolchain;

pub struct Clang {
    launcher: Launcher,
    modules: OnceLock<Modules>,
}

impl Clang {
    pub fn find(setup: &Setup) -> Result<Clang> {
        let launcher = Launcher::new(Toolchain::find(setup)?, Duration::from_secs(setup.timeout.get()));
        Ok(Clang { launcher, modules: OnceLock::new() })
    }

    #[cfg(test)]
    pub(crate) fn absent(version: u32) -> Clang {
        let toolchain = Toolchain { plugin: "".into(), clang: "".into(), version, identity: "".into() };
        Clang { launcher: Launcher::new(toolchain, Duration::ZERO), modules: OnceLock::new() }
    }

    pub fn toolchain(&self) -> &Toolchain {
        &self.launcher.toolchain
    }

    pub fn timeout(&self) -> Duration {
        self.launcher.timeout
    }

    /// The first call says which commands may provide a module.
    pub(crate) fn learn_modules(&self, commands: impl Iterator<Item = Command>) {
        self.modules.get_or_init(|| Modules::of(commands));
    }

    /// Changes whenever another command may provide a module.
    pub(crate) fn digest_of_modules(&self) -> u64 {
        self.modules.get().map_or(0, |modules| modules.digest)
    }

    /// Compiles to bitcode with the plugin loaded. `direct` names the output, and tells the plugin what to do.
    pub fn compile(
        &self,
        command: &Command,
        scratch: &Path,
        direct: impl Fn(&mut process::Command),
    ) -> Result<Reading> {
        let imported = self.modules.get_or_init(Modules::default).imported_by(command, &self.launcher)?;
        let mut reading = self.launcher.read(command, Concessions::default(), scratch, |clang| {
            direct(clang);
            clang.args(imported.flags()).args(["-c", "-emit-llvm", "-gcolumn-info"]);
            clang.arg(format!("-fpass-plugin={}", self.toolchain().plugin.display()));
        })?;
        for module in imported.0.values() {
            reading.inputs.extend_from_slice(&module.reading.inputs);
            reading.lookups.add(&module.reading.lookups, &module.base);
        }
        Ok(reading)
    }

    /// The files that the command would read now, under the concessions of an earlier compile. This only preprocesses.
    pub fn inputs(&self, command: &Command, earlier: Option<&Reading>) -> Result<Vec<PathBuf>> {
        let concessions = earlier.map(|reading| reading.concessions.clone()).unwrap_or_default();
        let preprocess = |clang: &mut process::Command| _ = clang.args(["-E", "-o", "/dev/null"]);
        Ok(self.launcher.read(command, concessions, scratch()?.path(), preprocess)?.inputs)
    }

    /// The definitions of all macros.
    pub(crate) fn macros(&self, command: &Command) -> Result<String> {
        let scratch = scratch()?;
        let output = scratch.path().join("macros");
        let list = |clang: &mut process::Command| _ = clang.args(["-E", "-dM", "-o"]).arg(&output);
        self.launcher.read(command, Concessions::default(), scratch.path(), list)?;
        files::read_text(&output)
    }

    /// What clang's driver makes of the flags, with its configuration files, the environment and the libraries that
    /// it finds. The command is one that [`Command::for_driver`] gives.
    pub(crate) fn expand(&self, command: &Command) -> Result<String> {
        let scratch = scratch()?;
        let source = scratch.path().join(&command.file);
        File::create(&source)?;
        let mut clang = self.launcher.start(command, &Concessions::default());
        clang.args(["-###", "-fsyntax-only"]).arg(source);
        let errors = crate::process::run(clang, scratch.path(), self.timeout())?.errors;
        Ok(errors.replace(&*scratch.path().to_string_lossy(), ""))
    }
}
