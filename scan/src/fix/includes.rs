//! Adds the `#include` that a fix needs, where a person would.

use stack_source::{Directive, SourceText};

use super::layout::line_ending;
use super::patch::Hunk;
use super::site::Dialect;

/// `None` if the file has the header before `line`. `header` has no ending.
pub fn hunk(text: &SourceText, header: &str, line: usize, dialect: Dialect) -> Option<Hunk> {
    let names = [format!("{header}.h"), format!("c{header}")];
    let directives = Vec::from_iter(text.directives().take_while(|it| (*it.lines.end() as usize) < line));
    // What counts is in the branches that hold the line, or outside all.
    let (mut open, mut unconditional) = (Vec::new(), Vec::new());
    let mut code = text.lines().place_of(text.extent(0..1).start).0 as usize;
    for directive in &directives {
        let own = *directive.lines.end() as usize;
        if directive.keyword.starts_with(b"if") {
            open.push(*directive.lines.start() as usize);
        } else if let (Some(&start), [b'e', b'l' | b'n', ..]) = (open.last(), directive.keyword) {
            unconditional.retain(|&(line, _)| line < start);
            code = if (start..own).contains(&code) { start } else { code };
            open.pop_if(|_| directive.keyword == b"endif");
        }
        unconditional.extend(directive.included().map(|it| (own, it)));
    }
    if !dialect.has_library || unconditional.iter().any(|(_, it)| names.iter().any(|name| name.as_bytes() == it.0)) {
        return None;
    }
    let has_cpp_names = unconditional.iter().any(|(_, it)| !it.1 && !it.0.contains(&b'.'));
    let name = &names[usize::from(dialect.is_cpp && has_cpp_names)];
    // Those after the first code may be tables in the middle of it.
    unconditional.retain(|it| it.0 < code);
    // A project's own first header may have to stay first, and the system's are often sorted.
    let of_system = Vec::from_iter(unconditional.iter().filter(|(_, it)| !it.1));
    let next =
        of_system.iter().find(|(_, it)| it.0 > name.as_bytes()).filter(|_| of_system.is_sorted_by_key(|it| it.1.0));
    let after_last = of_system.last().copied().or(unconditional.last()).map(|it| it.0 + 1);
    let ending = line_ending(text.bytes());
    let include = [format!("#include <{name}>").as_bytes(), ending].concat();
    let (line, new) = match next.map(|it| it.0).or(after_last) {
        Some(line) => (line, include),
        None => (start_of_body(text, &directives, code), [&include, ending].concat()),
    };
    Some(Hunk { line, count: 0, old: Vec::new(), new })
}

/// Before the first code and the comment on it, but after all directives, which may choose the library's features.
fn start_of_body(text: &SourceText, directives: &[Directive], code: usize) -> usize {
    let floor =
        directives.iter().map(|it| *it.lines.end() as usize).take_while(|&line| line < code).last().unwrap_or(0);
    let content = |line: usize| text.lines().range(line).map_or(&[][..], |range| text.bytes()[range].trim_ascii());
    let top = (floor + 1..code).rev().take_while(|&line| !content(line).is_empty()).last();
    top.filter(|&line| line > 1 && content(line).starts_with(b"/")).unwrap_or(code)
}
