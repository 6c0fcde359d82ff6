//! `stack-scan`: runs the plugin on every file of a compilation database, and reports on the whole.

#![forbid(unsafe_code)]
#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic if the stream is closed")]

mod analysis;
mod baseline;
mod cli;
mod exchange;
mod fingerprint;
mod gcc;
mod records;
mod render;
mod report;
mod rivals;
mod runner;
mod scan;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::CommandFactory;
use stack_kinds::Kind;
use stack_project::console::{self, print};
use stack_project::generate::generate;
use stack_project::outputs::{self, Outputs};
use stack_project::{settings, status};

use crate::baseline::Baseline;
use crate::cli::{Action, Arguments, Output, PROGRAM};
use crate::report::Report;

fn main() -> ExitCode {
    status::of_run(PROGRAM, run())
}

fn run() -> Result<ExitCode> {
    let (arguments, settings) = settings::parse_arguments::<Arguments>("scan")?;
    let settings = settings.as_deref();
    match (arguments.action, arguments.explain) {
        (Some(Action::Generate { what }), _) => print(&generate(what, Arguments::command())?)?,
        (Some(Action::Merge { reports, output, .. }), _) => {
            return conclude(&output, None, settings, |outputs| {
                reports.iter().try_for_each(|report| outputs.spare(report, "a report to merge"))?;
                Report::merge(&reports).map(Some)
            });
        }
        (None, Some(kind)) => print(Kind::from_name(&kind).context("no such kind")?.manual().as_bytes())?,
        (None, None) => {
            let summaries = arguments.scan.write_summaries.as_deref();
            return conclude(&arguments.output, summaries, settings, |outputs| scan::scan(&arguments.scan, outputs));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Makes the report, applies the baselines to it, writes it, and gives the exit status.
fn conclude(
    output: &Output,
    summaries: Option<&Path>,
    settings: Option<&Path>,
    make_report: impl FnOnce(&Outputs) -> Result<Option<Report>>,
) -> Result<ExitCode> {
    // Mistakes in these should show before a long scan, not after it.
    let outputs = outputs_of(output, summaries)?;
    settings.map_or(Ok(()), |path| outputs.spare(path, "the settings file"))?;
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

    outputs::deliver(output.output.as_deref(), &render::render(&report, output)?)?;
    if output.output.is_some() || output.format() != cli::Format::Text {
        console::remark(render::summary(&report).trim_end());
    }
    Ok(status::of_report(!report.failures.is_empty(), !report.findings.is_empty()))
}

/// A file of `summaries` takes the place of the report.
fn outputs_of(output: &Output, summaries: Option<&Path>) -> Result<Outputs> {
    let mut outputs = Outputs::default();
    outputs.add(summaries.filter(|&path| path != Path::new("-")).or(output.output.as_deref()))?;
    for baseline in [&output.baseline, &output.write_baseline].into_iter().flatten() {
        outputs.spare(baseline, "the baseline")?;
    }
    // A baseline may replace the one that was read.
    if let Some(baseline) = &output.write_baseline {
        outputs.add(Some(baseline))?;
    }
    Ok(outputs)
}
