//! One page that needs nothing beside it.

use std::collections::BTreeSet;

use anyhow::Result;
use minijinja::Environment;
use minijinja::value::Serde;

use crate::report::Report;

pub fn render(report: &Report) -> Result<String> {
    let kinds: BTreeSet<&String> = report.findings.iter().flat_map(|finding| &finding.kinds).collect();
    let verdicts: BTreeSet<&str> =
        report.findings.iter().map(|finding| finding.verdict.as_deref().unwrap_or("none")).collect();
    let project = report.root.file_name().unwrap_or_default().to_string_lossy();
    let context = serde_json::json!({
        "report": report, "kinds": kinds, "verdicts": verdicts, "project": project, "counts": super::text::counts(report),
    });
    // The name's ending turns escaping on.
    Ok(Environment::new().render_named_str("report.html", include_str!("report.html"), Serde(context))?)
}
