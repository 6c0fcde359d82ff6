//! Findings in the protocol's terms, which count lines from 0 and columns in UTF-16 units.

use std::path::Path;

use serde_json::{Value, json};
use stack_project::excerpt::Place;
use url::Url;

use crate::report::{Finding, Note, Point, Report};

const WARNING: u8 = 2;
const INFORMATION: u8 = 3;
const HINT: u8 = 4;

pub fn position(line: usize, units: usize) -> Value {
    json!({"line": line.saturating_sub(1), "character": units})
}

/// `at` is in characters, on a line that the place's excerpt may have.
fn point(place: &Place, at: Point) -> Value {
    let line = place.excerpt.as_ref().and_then(|it| it.lines.get(at.line.checked_sub(it.first_line)?));
    let before = at.column.saturating_sub(1);
    let wide = line.map_or(0, |line| line.chars().take(before).filter(|it| it.len_utf16() > 1).count());
    position(at.line, before + wide)
}

fn one_character(place: &Place) -> Value {
    let column = place.excerpt.as_ref().map_or(place.column, |excerpt| excerpt.character);
    let [start, end] = [column, column + 1].map(|column| point(place, Point { line: place.line, column }));
    json!({"start": start, "end": end})
}

pub fn of_finding(finding: &Finding, root: &Path) -> Value {
    let place = &finding.place;
    let span = finding.span_in_characters.filter(|span| (span.start.line..=span.end.line).contains(&place.line));
    let range = span.map_or_else(
        || one_character(place),
        |it| json!({"start": point(place, it.start), "end": point(place, it.end)}),
    );
    let causes = finding.causes.iter().filter_map(|cause| {
        let uri = Url::from_file_path(root.join(&cause.place.file)).ok()?;
        Some(json!({"location": {"uri": uri.as_str(), "range": one_character(&cause.place)}, "message": cause.message}))
    });
    json!({
        "range": range, "severity": WARNING, "source": "stack", "code": finding.kinds.first(),
        "message": format!("{}; hint: {}", finding.message, finding.hint), "relatedInformation": Vec::from_iter(causes),
    })
}

fn on_line(line: usize, severity: u8, message: &str) -> Value {
    json!({"range": {"start": position(line, 0), "end": position(line, 0)}, "severity": severity, "source": "stack", "message": message})
}

/// With what was left undecided, and the notes that the user can do something about.
pub fn of_report(report: &Report) -> Vec<Value> {
    let findings = report.findings.iter().map(|finding| of_finding(finding, &report.root));
    let undecided = report.undecided.iter().map(|it| on_line(it.line, HINT, &it.message));
    let notes = report.notes.iter().filter(|note| note.topic != "Unmodelled");
    findings.chain(undecided).chain(notes.map(|Note { line, message, .. }| on_line(*line, HINT, message))).collect()
}

/// The errors themselves are for the compiler's own server to show.
pub fn of_failure(reason: &str) -> Vec<Value> {
    vec![on_line(1, INFORMATION, &format!("not analysed: {reason}"))]
}
