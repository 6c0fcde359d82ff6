//! Runs clang with the plugin on one file.

mod assembly;
mod compile;
mod export;
mod launcher;
mod modules;
mod refusals;

pub use compile::Clang;
pub use export::remove_spoiling;
pub use launcher::Reading;
pub use refusals::mention_ignored;
