//! The command line, and the manual page and completions that are made from it.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ColorChoice, CommandFactory, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use stack_kinds::Kind;

use crate::report::Shard;

const EXIT_STATUS: &str = "Exit status: 0 clean, 1 findings, 2 usage or tool error, 3 some files were not analysed.";

/// Find unstable code, the checks that compilers may delete, in a whole C or C++ project
#[derive(Parser)]
#[command(name = "stack-scan", version, args_conflicts_with_subcommands = true, after_help = EXIT_STATUS)]
pub struct Arguments {
    #[command(subcommand)]
    pub action: Option<Action>,

    /// Describe a kind of finding, with an example and its fix
    #[arg(long, value_name = "KIND", hide_possible_values = true,
          value_parser = PossibleValuesParser::new(Kind::ALL.iter().map(|kind| kind.name())))]
    pub explain: Option<String>,

    #[command(flatten)]
    pub scan: Scan,

    #[command(flatten)]
    pub output: Output,
}

#[derive(Subcommand)]
pub enum Action {
    /// Combine reports that were written with --format json, such as those of shards
    Merge {
        #[arg(required = true, value_name = "REPORT")]
        reports: Vec<PathBuf>,
        #[command(flatten)]
        output: Output,
    },
    /// Print the manual page, or completions for a shell
    Generate { what: Generated },
}

#[derive(Args)]
pub struct Scan {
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

    /// Only work out what this shard's functions do, and write that here for --summaries; - is standard output
    #[arg(long, value_name = "FILE", conflicts_with_all = ["summaries", "within_files", "Output"])]
    pub write_summaries: Option<PathBuf>,

    /// Learn what the functions of other shards do from what all shards wrote; may be repeated
    #[arg(long, value_name = "FILE", conflicts_with = "within_files")]
    pub summaries: Vec<PathBuf>,

    /// Follow no call into another file, and read no source but those that are reported on
    #[arg(long)]
    pub within_files: bool,

    /// Also show restated assertions, guards that abort, and more that is worth a look in a review
    #[arg(long)]
    pub audit: bool,

    /// Also show checks from macros, inlined code and system headers, and incidental ones
    #[arg(long)]
    pub pedantic: bool,

    /// Show what would be unstable without -fwrapv, -fwrapv-pointer, -fno-strict-overflow,
    /// -fno-strict-aliasing and -fno-delete-null-pointer-checks
    #[arg(long)]
    pub without_wrapv: bool,

    /// Options for the plugin, as in STACK_OPTIONS, such as disable=misaligned,budget=10000
    #[arg(long, value_name = "LIST")]
    pub options: Vec<String>,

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

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// The form of the report [default: what the ending of -o says, or else text]
    #[arg(long, value_enum)]
    format: Option<Format>,

    /// Write the report here, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// When to colour text
    #[arg(long, value_enum, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,

    /// Report only findings that are not in this baseline
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,

    /// Accept all current findings, and record them in this baseline
    #[arg(long, value_name = "FILE")]
    pub write_baseline: Option<PathBuf>,
}

impl Output {
    pub fn format(&self) -> Format {
        let by_ending = || Format::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok();
        self.format.or_else(by_ending).unwrap_or(Format::Text)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Html,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Generated {
    Man,
    Bash,
    Zsh,
    Fish,
}

pub fn generate(what: Generated) -> std::io::Result<Vec<u8>> {
    let (mut command, mut text) = (Arguments::command(), Vec::new());
    let shell = match what {
        Generated::Man => return clap_mangen::Man::new(command).render(&mut text).map(|()| text),
        Generated::Bash => Shell::Bash,
        Generated::Zsh => Shell::Zsh,
        Generated::Fish => Shell::Fish,
    };
    clap_complete::generate(shell, &mut command, "stack-scan", &mut text);
    Ok(text)
}
