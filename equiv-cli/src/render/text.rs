//! Text in the style of a compiler, which editors can parse.

use stack_project::text::{self, Painter, Severity, aside, plural, printable, shown_path};

use crate::report::{Counts, Function, Mode, Outcome, Report};

pub fn render(report: &Report, is_coloured: bool) -> String {
    let (painter, mut text) = (Painter { root: &report.root, is_coloured }, String::new());
    let is_alike = |Function { heading: a, .. }: &Function, Function { heading: b, .. }: &Function| {
        (&a.place.file, a.place.line, &a.name) == (&b.place.file, b.place.line, &b.name)
    };
    for alike in report.functions.chunk_by(is_alike) {
        for function in alike {
            text += &entry(&painter, function, &title(report, function, alike), report.mode);
        }
    }
    text + &summary(report)
}

/// Tells a function from others of its name and line: other forms of a destructor, say, or other files' results.
fn title(report: &Report, Function { heading, source, .. }: &Function, alike: &[Function]) -> String {
    let same = alike.iter().filter(|other| other.heading.symbol == heading.symbol).count();
    let mut title = format!("'{}'", heading.name);
    if same < alike.len() {
        title += &format!(" ({})", heading.symbol);
    }
    if same > 1 {
        title += &format!(" in {}", shown_path(&report.root, source));
    }
    title
}

fn entry(painter: &Painter, Function { heading, answer, .. }: &Function, title: &str, mode: Mode) -> String {
    let (severity, result) = match answer.result {
        Outcome::Equivalent => (Severity::Remark, "equivalent".to_owned()),
        Outcome::Relies => (Severity::Remark, format!("relies on [{}]", answer.kinds.join(","))),
        Outcome::Different => (Severity::Warning, "different".to_owned()),
        Outcome::Unknown => (Severity::Remark, format!("unknown: {}", answer.reason.as_deref().unwrap_or_default())),
    };
    let mut text = painter.heading(&heading.place, severity, &format!("{title}: {result}"));
    for cause in &answer.causes {
        text += &painter.entry(&cause.place, Severity::Note, &format!("cause: {} [{}]", cause.message, cause.kind));
    }
    if answer.is_minimal == Some(false) {
        text += &painter.detail("hint", "not all of these may be needed; a larger --budget may tell");
    }
    if let Some(input) = &answer.input {
        let parts: Vec<String> = input.parts.iter().map(|part| format!("{} = {}", part.name, part.value)).collect();
        text += &painter.detail("input", &if parts.is_empty() { "none".into() } else { parts.join(", ") });
        for (version, behaviour) in versions(mode).into_iter().zip([&input.first, &input.second]) {
            text += &painter.detail(version, behaviour);
        }
    }
    text
}

/// What the first and the second version are called.
pub fn versions(mode: Mode) -> [&'static str; 2] {
    match mode {
        Mode::Optimisation => ["source", "optimised"],
        Mode::Edit => ["before", "after"],
    }
}

/// The files that failed, and the counts.
pub fn summary(report: &Report) -> String {
    let results = |Counts { equivalent, relies, different, unknown, .. }: &Counts| {
        format!("{equivalent} equivalent, {relies} relies, {different} different, {unknown} unknown")
    };
    let (summary, mut text) = (&report.summary, text::failures(&report.root, &report.failures));
    text += &format!("{}: {}\n", plural(summary.all.functions as u64, "function"), results(&summary.all));
    if summary.with_loops.functions > 0 {
        text += &format!("{} with loops: {}\n", summary.with_loops.functions, results(&summary.with_loops));
    }
    if !summary.kinds.is_empty() {
        let mut kinds = Vec::from_iter(&summary.kinds);
        kinds.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let kinds: Vec<String> = kinds.iter().map(|(kind, count)| format!("{count} {}", printable(kind))).collect();
        text += &format!("relied on: {}\n", kinds.join(", "));
    }
    text + &files(report) + "\n"
}

pub fn files(report: &Report) -> String {
    let (analysed, failed) = (plural(report.analysed.len() as u64, "file"), report.failures.len());
    format!("{analysed} analysed, {failed} failed{}", aside(report.skipped.len(), "not C or C++"))
}

pub fn internal_errors(report: &Report) -> impl Iterator<Item = String> {
    report.functions.iter().filter(|function| function.answer.is_internal_error()).map(
        |Function { heading, .. }| {
            let (name, file) = (printable(&heading.name), shown_path(&report.root, &heading.place.file));
            format!("warning: internal error on '{name}' at {file}:{}; this is a bug in Stack", heading.place.line)
        },
    )
}
