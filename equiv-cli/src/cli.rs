//! The command line.

use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, value_parser};
use stack_equivalence::DEFAULT_BUDGET;
use stack_project::arguments::{Settings, Setup, Sources, format_of};
use stack_project::console::Program;
use stack_project::generate::Generated;

pub const PROGRAM: Program = Program("stack-equiv");

const USAGE: &str = "stack-equiv [OPTIONS] FILE... [-- FLAGS]
       stack-equiv [OPTIONS] -p BUILD_DIR [FILES] [-- MORE_FLAGS]
       stack-equiv [OPTIONS] --before OLD NEW [-- FLAGS]
       stack-equiv <COMMAND>";
const EXIT_STATUS: &str =
    "Exit status: 0 no function is different, 1 some are, 2 usage or tool error, 3 some files were not analysed.";

/// Prove that C or C++ functions do the same after optimisation, or after an edit
#[derive(Parser)]
#[command(name = PROGRAM.0, version, args_conflicts_with_subcommands = true)]
#[command(override_usage = USAGE, after_help = EXIT_STATUS)]
#[command(mut_args = |argument| match argument.get_id().as_str() {
    "files" => argument.help("Source files, or with -p also directories [default: all in the database]"),
    "build" => argument.help("The directory that holds compile_commands.json, or that file [default without files: ., then build]"),
    "jobs" => argument.help("How many files or functions to work on at once [default: one for each core]"),
    "exclude" => argument.help("Leave out files, and functions in headers, that match; may be repeated"),
    "query_driver" => argument.help("Run the database's compilers whose paths match, to learn their targets, headers and macros; may be repeated"),
    "timeout" => argument.help("Give up on a file if clang takes this long; --budget limits the proofs"),
    "cache_dir" => argument.help("Where to keep results for the next run [default: ~/.cache/stack-equiv]"),
    _ => argument,
})]
pub struct Arguments {
    #[command(subcommand)]
    pub action: Option<Action>,

    #[command(flatten)]
    pub request: Request,

    #[command(flatten)]
    pub output: Output,

    #[command(flatten, next_help_heading = "Settings")]
    settings: Settings,
}

#[derive(Subcommand)]
pub enum Action {
    /// Combine reports that were written with --format json, such as those of shards
    Merge {
        #[arg(required = true, value_name = "REPORT")]
        reports: Vec<PathBuf>,
        #[command(flatten)]
        output: Output,
        #[command(flatten, next_help_heading = "Settings")]
        settings: Settings,
    },
    /// Print the manual page, or completions for a shell
    Generate { what: Generated },
}

#[derive(Args)]
pub struct Request {
    #[command(flatten)]
    pub sources: Sources,

    /// Compare the functions of one file with those of the same name in this older one; either may be LLVM's IR
    #[arg(long, value_name = "OLD", conflicts_with_all = ["build", "shard"])]
    pub before: Option<PathBuf>,

    /// Compare only functions with this name or symbol; may be repeated
    #[arg(long = "function", value_name = "NAME")]
    pub functions: Vec<String>,

    /// Give up on a function after this many steps of the solver
    #[arg(long, value_name = "STEPS", default_value_t = DEFAULT_BUDGET, value_parser = value_parser!(u64).range(1..))]
    pub budget: u64,

    #[command(flatten)]
    pub setup: Setup,

    /// Flags for clang; with -p they follow each entry's own [default without -p: -O2]
    #[arg(last = true)]
    pub flags: Vec<String>,
}

impl Request {
    pub fn uses_database(&self) -> bool {
        self.sources.build.is_some() || (self.sources.files.is_empty() && self.before.is_none())
    }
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
}

impl Output {
    pub fn format(&self) -> Format {
        self.format.or_else(|| format_of(self.output.as_deref())).unwrap_or(Format::Text)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Html,
}
