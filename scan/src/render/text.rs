//! Text in the style of a compiler, which editors can parse.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use crate::files;
use crate::report::{Place, Report};

pub fn render(report: &Report, is_coloured: bool) -> String {
    let style = |colour: Option<AnsiColor>| {
        if is_coloured { Style::new().bold().fg_color(colour.map(Into::into)) } else { Style::new() }
    };
    let (bold, renderer) = (style(None), if is_coloured { Renderer::styled() } else { Renderer::plain() });
    let entry = |place: &Place, is_warning: bool, message: &str| {
        let (label, colour, level) = if is_warning {
            ("warning", AnsiColor::Yellow, Level::WARNING)
        } else {
            ("note", AnsiColor::Green, Level::NOTE)
        };
        let (colour, file, message) = (style(Some(colour)), shown_path(report, &place.file), printable(message));
        let heading =
            format!("{bold}{file}:{}:{}:{bold:#} {colour}{label}:{colour:#} {message}\n", place.line, place.column);
        let Some((line, excerpt)) = place.source_line().zip(place.excerpt.as_ref()) else { return heading };
        let line = printable(line);
        let span = line
            .char_indices()
            .nth(excerpt.character.saturating_sub(1))
            .map_or(0..0, |(at, first)| at..at + first.len_utf8());
        let snippet = Snippet::source(&line).line_start(place.line).annotation(AnnotationKind::Primary.span(span));
        heading + &renderer.render(&[Group::with_level(level).element(snippet)]) + "\n"
    };
    let mut text = String::new();
    for finding in &report.findings {
        text += &entry(&finding.place, true, &format!("{} [{}]", finding.message, finding.kinds.join(",")));
        for cause in &finding.causes {
            text += &entry(&cause.place, false, &format!("cause: {}", cause.message));
        }
        text += &format!("  {bold}hint:{bold:#} {}\n\n", printable(&finding.hint));
    }
    for (file, line, column, message) in report.remarks() {
        text += &entry(&Place { file: file.to_owned(), line, column, excerpt: None }, false, message);
    }
    text + &summary(report)
}

/// The files that failed, and the counts.
pub fn summary(report: &Report) -> String {
    let failures = report.failures.iter().map(|failure| {
        format!("{}: not analysed: {}\n", shown_path(report, &failure.file), printable(&failure.reason))
    });
    failures.collect::<String>() + &counts(report) + "\n"
}

pub fn counts(report: &Report) -> String {
    let plural = |count: u64, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let aside = |count: usize, what: &str| if count == 0 { String::new() } else { format!(" ({count} {what})") };
    let summary = &report.summary;
    format!(
        "{}{}; {} analysed, {} failed{}; {}, {} undecided",
        plural(summary.findings as u64, "finding"),
        aside(report.baselined.len(), "more in the baseline"),
        plural(summary.analysed as u64, "file"),
        summary.failed,
        aside(report.skipped.len(), "not C or C++"),
        plural(summary.checks, "check"),
        summary.undecided,
    )
}

/// Relative to the working directory, as an editor expects.
fn shown_path(report: &Report, file: &str) -> String {
    printable(&files::relative(&report.root.join(file), &std::env::current_dir().unwrap_or_default()))
}

/// Source text must not be able to steer the terminal.
fn printable(text: &str) -> String {
    text.chars()
        .map(|character| if character.is_control() && character != '\t' { '\u{fffd}' } else { character })
        .collect()
}
