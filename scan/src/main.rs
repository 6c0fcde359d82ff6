//! `stack-scan`: runs the plugin on every file of a compilation database, and reports on the whole.

#![forbid(unsafe_code)]
#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic if the stream is closed")]

mod baseline;
mod cache;
mod cli;
mod command;
mod compile;
mod console;
mod database;
mod excerpt;
mod exchange;
mod files;
mod fingerprint;
mod lookups;
mod memo;
mod outputs;
mod plan;
mod records;
mod render;
mod report;
mod rivals;
mod runner;
mod scan;
mod selection;
mod snapshot;
mod toolchain;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use stack_kinds::Kind;

use crate::baseline::Baseline;
use crate::cli::{Action, Arguments, Output};
use crate::console::print;
use crate::outputs::Outputs;
use crate::report::Report;

const FINDINGS: u8 = 1;
const ERROR: u8 = 2;
const INCOMPLETE: u8 = 3;

fn main() -> ExitCode {
    run(Arguments::parse()).unwrap_or_else(|error| {
        console::remark(format_args!("stack-scan: error: {error:#}"));
        ExitCode::from(ERROR)
    })
}

fn run(arguments: Arguments) -> Result<ExitCode> {
    match (arguments.action, arguments.explain) {
        (Some(Action::Generate { what }), _) => print(&cli::generate(what)?)?,
        (Some(Action::Merge { reports, output }), _) => {
            return conclude(&output, None, |outputs| {
                reports.iter().try_for_each(|report| outputs.spare(report, "a report to merge"))?;
                Report::merge(&reports).map(Some)
            });
        }
        (None, Some(kind)) => print(Kind::from_name(&kind).context("no such kind")?.manual().as_bytes())?,
        (None, None) => {
            let summaries = arguments.scan.write_summaries.as_deref();
            return conclude(&arguments.output, summaries, |outputs| scan::scan(&arguments.scan, outputs));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Makes the report, applies the baselines to it, writes it, and gives the exit status.
fn conclude(
    output: &Output,
    summaries: Option<&Path>,
    make_report: impl FnOnce(&Outputs) -> Result<Option<Report>>,
) -> Result<ExitCode> {
    // Mistakes in these should show before a long scan, not after it.
    let outputs = Outputs::new(output, summaries)?;
    let known = output.baseline.as_deref().map(Baseline::read).transpose()?;
    let replaced = output.write_baseline.as_deref().filter(|path| path.metadata().is_ok_and(|file| file.len() > 0));
    let replaced = replaced.map(Baseline::read).transpose()?;

    let Some(mut report) = make_report(&outputs)? else { return Ok(ExitCode::SUCCESS) };
    if let Some(path) = &output.write_baseline {
        let baseline = Baseline::of(&report, replaced);
        baseline.write(path)?;
        baseline.apply(&mut report);
    } else if let Some(baseline) = known {
        baseline.apply(&mut report);
    }
    report.count();

    let text = render::render(&report, output)?;
    match &output.output {
        Some(path) => outputs::write(path, text.as_bytes())?,
        None => print(text.as_bytes())?,
    }
    if output.output.is_some() || output.format() != cli::Format::Text {
        console::remark(render::summary(&report).trim_end());
    }
    Ok(ExitCode::from(match (report.failures.is_empty(), report.findings.is_empty()) {
        (false, _) => INCOMPLETE,
        (true, false) => FINDINGS,
        (true, true) => 0,
    }))
}
