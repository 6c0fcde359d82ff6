//! Runs clang with the plugin on one file.

mod assembly;
mod compile;
mod launcher;
mod modules;
mod refusals;

pub use compile::Clang;
pub use launcher::Reading;
pub use refusals::mention_ignored;
