//! The four forms of a report.

mod html;
mod sarif;
mod text;

use anyhow::Result;
use clap::ColorChoice;
pub use text::summary;

use crate::cli::{Format, Output};
use crate::report::Report;

pub fn render(report: &Report, output: &Output) -> Result<String> {
    Ok(match output.format() {
        Format::Text => {
            let terminal_takes_colour =
                || anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
            let is_coloured = match output.color {
                ColorChoice::Auto => output.output.is_none() && terminal_takes_colour(),
                choice => choice == ColorChoice::Always,
            };
            text::render(report, is_coloured)
        }
        Format::Json => serde_json::to_string_pretty(report)? + "\n",
        Format::Sarif => serde_json::to_string_pretty(&sarif::render(report))? + "\n",
        Format::Html => html::render(report)?,
    })
}
