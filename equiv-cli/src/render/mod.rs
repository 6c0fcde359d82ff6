//! The three forms of a report.

mod text;

use anyhow::Result;
use stack_project::html;
use stack_project::text::is_coloured;
pub use text::{internal_errors, summary};

use crate::cli::{Format, Output};
use crate::report::Report;

pub fn render(report: &Report, output: &Output) -> Result<String> {
    Ok(match output.format() {
        Format::Text => text::render(report, is_coloured(output.color, output.output.as_deref())),
        Format::Json => serde_json::to_string_pretty(report)? + "\n",
        Format::Html => {
            let (counts, versions) = (text::files(report), text::versions(report.mode));
            let context = serde_json::json!({ "report": report, "counts": counts, "versions": versions });
            html::render(include_str!("report.html"), &report.root, context)?
        }
    })
}
