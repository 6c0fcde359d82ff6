//! The options that both commands take. Their help is in `stack-scan`'s words.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use crate::shard::Shard;

#[derive(Args)]
pub struct Sources {
    /// Source files or directories to analyse [default: all in the database]
    pub files: Vec<PathBuf>,

    /// The directory that holds compile_commands.json, or that file [default: ., then build]
    #[arg(short = 'p', value_name = "BUILD_DIR")]
    pub build: Option<PathBuf>,

    /// How many files to analyse at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,

    /// Leave out files, and findings in headers, that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,

    /// Analyse only part K of N, counted from 1
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
}

impl Sources {
    pub fn threads(&self) -> usize {
        self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from)
    }

    pub fn is_partial(&self) -> bool {
        !self.files.is_empty() || !self.exclude.is_empty()
    }
}

#[derive(Args)]
pub struct Setup {
    /// Run the database's compilers whose paths match, to learn their targets, headers and macros, and GCC's verdicts;
    /// may be repeated
    #[arg(long, value_name = "GLOB")]
    pub query_driver: Vec<String>,

    /// Give clang this argument after each command's own; may be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    pub extra_arg: Vec<String>,

    /// Take the flags that match out of each command, with their values; may be repeated
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true)]
    pub remove_arg: Vec<String>,

    /// Give up on a file after this long
    #[arg(long, value_name = "SECONDS", default_value = "300")]
    pub timeout: NonZeroU64,

    /// The directory that reported paths are relative to [default: the git repository's, or one above all sources]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,

    /// Where to keep results for the next run [default: ~/.cache/stack-scan]
    #[arg(long, value_name = "DIR")]
    pub cache_dir: Option<PathBuf>,

    /// Neither reuse nor keep results, and drop the older ones of the same files
    #[arg(long)]
    pub no_cache: bool,

    /// The plugin [default: the one installed with this program]
    #[arg(long, value_name = "FILE")]
    pub plugin: Option<PathBuf>,

    /// The compiler [default: the clang that the plugin was built for]
    #[arg(long, value_name = "FILE")]
    pub clang: Option<PathBuf>,
}

// These are read before the other options are final.
#[derive(Args)]
pub struct Settings {
    /// Take further options from this file [default: .stack.toml at the project's root]
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,

    /// Read no settings file
    #[arg(long, conflicts_with = "settings")]
    no_settings: bool,
}

/// The format that the ending of a file's name stands for.
pub fn format_of<F: ValueEnum>(path: Option<&Path>) -> Option<F> {
    F::from_str(path?.extension()?.to_str()?, true).ok()
}
