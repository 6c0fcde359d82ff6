//! Text in the style of a compiler, which editors can parse.

use stack_project::excerpt::Place;
use stack_project::text::{self, Painter, Severity, aside, plural};

use crate::report::Report;

pub fn render(report: &Report, is_coloured: bool) -> String {
    let painter = Painter { root: &report.root, is_coloured };
    let mut text = String::new();
    for finding in &report.findings {
        let message = format!("{} [{}]", finding.message, finding.kinds.join(","));
        text += &painter.entry(&finding.place, Severity::Warning, &message);
        for cause in &finding.causes {
            text += &painter.entry(&cause.place, Severity::Note, &format!("cause: {}", cause.message));
        }
        text += &(painter.detail("hint", &finding.hint) + "\n");
    }
    for (file, line, column, message) in report.remarks() {
        text += &painter.entry(&Place { file: file.to_owned(), line, column, excerpt: None }, Severity::Note, message);
    }
    for entry in &report.gone {
        let what = entry.check.as_ref().map_or(String::new(), |check| format!(" '{check}'"));
        let message = format!("the accepted finding{what} in '{}' is gone [{}]", entry.function, entry.kinds.join(","));
        text += &format!("{}: note: {}\n", text::shown_path(&report.root, &entry.file), text::printable(&message));
    }
    text + &summary(report)
}

/// The files that failed, and the counts.
pub fn summary(report: &Report) -> String {
    text::failures(&report.root, &report.failures) + &counts(report) + "\n"
}

pub fn counts(report: &Report) -> String {
    let summary = &report.summary;
    format!(
        "{}{}{}{}{}; {} analysed, {} failed{}; {}, {} undecided",
        plural(summary.findings as u64, "finding"),
        report.since.as_ref().map_or(String::new(), |name| format!(" new since {}", text::printable(name))),
        aside(report.existing.len(), "more from before"),
        aside(report.baselined.len(), "more in the baseline"),
        aside(report.gone.len(), "of the baseline gone"),
        plural(summary.analysed as u64, "file"),
        summary.failed,
        aside(report.skipped.len(), "not C or C++"),
        plural(summary.checks, "check"),
        summary.undecided,
    )
}
