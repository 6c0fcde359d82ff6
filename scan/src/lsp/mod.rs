//! `--lsp`: a language server that publishes findings when a file is opened or saved.

mod actions;
mod checker;
mod diagnostics;
mod server;

pub use server::serve;
