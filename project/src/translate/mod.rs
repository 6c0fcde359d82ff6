//! Turns a build's compile command into flags for clang that mean the same and write nothing.

mod line;
mod sort;
mod translator;

pub use translator::{Translation, Translator};
