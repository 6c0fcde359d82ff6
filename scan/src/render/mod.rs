//! The four forms of a report.

mod html;
mod sarif;
mod text;

use anyhow::Result;
use stack_project::text::is_coloured;
pub use text::summary;

use crate::cli::{Format, Output};
use crate::report::Report;

pub fn render(report: &Report, output: &Output) -> Result<String> {
    Ok(match output.format() {
        Format::Text => text::render(report, is_coloured(output.color, output.output.as_deref())),
        Format::Json => serde_json::to_string_pretty(report)? + "\n",
        Format::Sarif => serde_json::to_string_pretty(&sarif::render(report))? + "\n",
        Format::Html => html::render(report)?,
    })
}
