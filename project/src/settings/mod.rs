//! `.stack.toml`, whose keys stand for options that the command line does not give.

mod file;
mod keys;
mod merge;

pub use merge::parse_arguments;
