//! How `stack-equiv` asks for a copy: `STACK_EXPORT` names the file, and a word in `STACK_OPTIONS` the mode.

use std::error::Error;
use std::path::PathBuf;
use std::pin::Pin;

use super::module::{self, ALONE};
use crate::llvm::{Module, bridge};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Plain,
    /// The pipeline goes on to optimise each function alone.
    Isolate,
    /// The module is what that pipeline made.
    Optimised,
}

pub struct Request {
    pub path: PathBuf,
    pub mode: Mode,
}

impl Request {
    pub fn serve(&self, mut module: Pin<&mut bridge::Module>) -> Result<(), Box<dyn Error>> {
        bridge::name_globals(module.as_mut());
        let export = module::export(Module(&module), self.mode == Mode::Optimised);
        match self.mode {
            Mode::Isolate => bridge::isolate(module, ALONE),
            Mode::Plain | Mode::Optimised => bridge::discard(module),
        }
        Ok(std::fs::write(&self.path, serde_json::to_vec(&export)?)?)
    }
}

/// Whether the environment asks for [`Mode::Isolate`].
pub fn will_isolate() -> bool {
    let mut options = std::env::var_os("STACK_OPTIONS").unwrap_or_default().to_string_lossy().into_owned();
    std::env::var_os("STACK_EXPORT").is_some() && take_mode(&mut options) == Some(Mode::Isolate)
}

/// Removes the words that name a mode from a list of options, and gives the last.
pub fn take_mode(options: &mut String) -> Option<Mode> {
    let mode_of = |word: &str| match word.trim() {
        "export" => Some(Mode::Plain),
        "export-and-isolate" => Some(Mode::Isolate),
        "export-optimised" => Some(Mode::Optimised),
        _ => None,
    };
    let mode = options.rsplit(',').find_map(mode_of);
    *options = options.split(',').filter(|word| mode_of(word).is_none()).collect::<Vec<_>>().join(",");
    mode
}
