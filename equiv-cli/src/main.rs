//! `stack-equiv`: has clang make two versions of each function, asks the prover about them, and reports on the whole.

#![forbid(unsafe_code)]
#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic if the stream is closed")]

mod answer;
mod checker;
mod cli;
mod comparison;
mod excerpts;
mod export;
mod flags;
mod functions;
mod logging;
mod render;
mod report;
mod run;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::CommandFactory;
use stack_project::generate::generate;
use stack_project::language::{is_c_or_cpp, is_ir};
use stack_project::outputs::{self, Outputs};
use stack_project::{console, settings, status};

use crate::cli::{Action, Arguments, Format, Output, PROGRAM};
use crate::report::Report;

fn main() -> ExitCode {
    logging::set_up();
    status::of_run(PROGRAM, act())
}

fn act() -> Result<ExitCode> {
    let (arguments, settings) = settings::parse_arguments::<Arguments>("equiv")?;
    let settings = settings.as_deref();
    match arguments.action {
        Some(Action::Generate { what }) => {
            console::print(&generate(what, Arguments::command())?).map(|()| ExitCode::SUCCESS)
        }
        Some(Action::Merge { reports, output, .. }) => conclude(&output, settings, |outputs| {
            reports.iter().try_for_each(|report| outputs.spare(report, "a report to merge"))?;
            Report::merge(&reports)
        }),
        None => conclude(&arguments.output, settings, |outputs| run::run(&arguments.request, outputs)),
    }
}

/// Makes the report, writes it, and gives the exit status.
fn conclude(
    output: &Output,
    settings: Option<&Path>,
    make_report: impl FnOnce(&Outputs) -> Result<Report>,
) -> Result<ExitCode> {
    let mut outputs = Outputs::default();
    outputs.add(output.output.as_deref())?;
    settings.map_or(Ok(()), |path| outputs.spare(path, "the settings file"))?;
    // What a file includes is not known if it fails to compile, or is in another shard.
    if let Some(path) = output.output.as_deref().filter(|path| path.exists()) {
        ensure!(!is_c_or_cpp(path) && !is_ir(path), "will not write {}: it looks like a source", path.display());
    }
    let report = make_report(&outputs)?;
    outputs::deliver(output.output.as_deref(), &render::render(&report, output)?)?;
    for warning in render::internal_errors(&report) {
        PROGRAM.say(warning);
    }
    if output.output.is_some() || output.format() != Format::Text {
        console::remark(render::summary(&report).trim_end());
    }
    Ok(status::of_report(!report.failures.is_empty(), report.summary.all.different > 0))
}
