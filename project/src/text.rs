//! The lines of a report in the style of a compiler, which editors can parse.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use clap::ColorChoice;

use crate::excerpt::Place;
use crate::files;
use crate::plan::Failure;

pub struct Painter<'a> {
    /// What the report's paths are relative to.
    pub root: &'a Path,
    pub is_coloured: bool,
}

#[derive(Clone, Copy)]
pub enum Severity {
    Warning,
    Remark,
    Note,
}

/// `output` is the file that the text goes to, if that is not standard output.
pub fn is_coloured(choice: ColorChoice, output: Option<&Path>) -> bool {
    let terminal_takes_colour = || anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
    match choice {
        ColorChoice::Auto => output.is_none() && terminal_takes_colour(),
        choice => choice == ColorChoice::Always,
    }
}

impl Painter<'_> {
    /// A heading, and the line of source if the place has it.
    pub fn entry(&self, place: &Place, severity: Severity, message: &str) -> String {
        let heading = self.heading(place, severity, message);
        let Some((line, excerpt)) = place.source_line().zip(place.excerpt.as_ref()) else { return heading };
        let line = printable(line);
        let span = line
            .char_indices()
            .nth(excerpt.character.saturating_sub(1))
            .map_or(0..0, |(at, first)| at..at + first.len_utf8());
        let snippet = Snippet::source(&line).line_start(place.line).annotation(AnnotationKind::Primary.span(span));
        let level = if let Severity::Warning = severity { Level::WARNING } else { Level::NOTE };
        let renderer = if self.is_coloured { Renderer::styled() } else { Renderer::plain() };
        heading + &renderer.render(&[Group::with_level(level).element(snippet)]) + "\n"
    }

    pub fn heading(&self, place: &Place, severity: Severity, message: &str) -> String {
        let (label, colour) = match severity {
            Severity::Warning => ("warning", AnsiColor::Yellow),
            Severity::Remark => ("remark", AnsiColor::Blue),
            Severity::Note => ("note", AnsiColor::Green),
        };
        let (bold, colour) = (self.bold(None), self.bold(Some(colour)));
        let (file, message) = (shown_path(self.root, &place.file), printable(message));
        format!("{bold}{file}:{}:{}:{bold:#} {colour}{label}:{colour:#} {message}\n", place.line, place.column)
    }

    /// An indented line under an entry.
    pub fn detail(&self, label: &str, text: &str) -> String {
        let bold = self.bold(None);
        format!("  {bold}{label}:{bold:#} {}\n", printable(text))
    }

    fn bold(&self, colour: Option<AnsiColor>) -> Style {
        if self.is_coloured { Style::new().bold().fg_color(colour.map(Into::into)) } else { Style::new() }
    }
}

pub fn failures(root: &Path, failures: &[Failure]) -> String {
    let line = |it: &Failure| format!("{}: not analysed: {}\n", shown_path(root, &it.file), printable(&it.reason));
    failures.iter().map(line).collect()
}

pub fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A count in parentheses, unless it is zero.
pub fn aside(count: usize, what: &str) -> String {
    if count == 0 { String::new() } else { format!(" ({count} {what})") }
}

/// Relative to the working directory, as an editor expects.
pub fn shown_path(root: &Path, file: &str) -> String {
    printable(&files::relative(&root.join(file), &std::env::current_dir().unwrap_or_default()))
}

/// Source text must not be able to steer the terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|character| if character.is_control() && character != '\t' { '\u{fffd}' } else { character })
        .collect()
}
