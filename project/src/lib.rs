//! What `stack-scan` and `stack-equiv` share: running clang with the plugin over a compilation database, in parallel,
//! in shards and with a cache; and the parts that their reports are made of.

#![forbid(unsafe_code)]
#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic if the stream is closed")]

pub mod arguments;
pub mod cache;
pub mod clang;
pub mod command;
pub mod compiler;
pub mod console;
pub mod database;
pub mod excerpt;
pub mod files;
pub mod generate;
pub mod html;
pub mod language;
mod lookups;
pub mod memo;
pub mod outputs;
pub mod overlay;
pub mod parallel;
pub mod plan;
pub mod process;
pub mod selection;
pub mod settings;
pub mod shard;
mod snapshot;
pub mod status;
pub mod strays;
pub mod text;
pub mod toolchain;
pub mod translate;
