//! One page that needs nothing beside it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use stack_project::html;

use crate::report::Report;

pub fn render(report: &Report) -> Result<String> {
    let kinds: BTreeSet<&String> = report.findings.iter().flat_map(|finding| &finding.kinds).collect();
    let verdicts: BTreeSet<&str> =
        report.findings.iter().map(|finding| finding.verdict.as_deref().unwrap_or("none")).collect();
    let mut files = BTreeMap::<&str, usize>::new();
    report.findings.iter().for_each(|finding| *files.entry(&finding.place.file).or_default() += 1);
    let context = serde_json::json!({
        "report": report, "files": Vec::from_iter(files), "kinds": kinds, "verdicts": verdicts, "counts": super::text::counts(report),
    });
    html::render(include_str!("report.html"), &report.root, context)
}
