//! Fixes and suppressions as code actions.

use std::path::Path;

use serde_json::{Value, json};
use stack_source::SourceText;

use super::diagnostics::{of_finding, position};
use crate::report::{Finding, Fix};

/// `text` is the document's.
pub fn of(finding: &Finding, fix: Option<&Fix>, uri: &str, text: &str, root: &Path) -> Vec<Value> {
    let action = |title: String, edits: Vec<Value>, is_preferred: bool| {
        json!({
            "title": title, "kind": "quickfix", "isPreferred": is_preferred,
            "diagnostics": [of_finding(finding, root)], "edit": {"changes": {uri: edits}},
        })
    };
    let edit = |start: Value, end: Value, text: &str| json!({"range": {"start": start, "end": end}, "newText": text});
    let fixing = fix.map(|fix| {
        let edits = fix.edits.iter().map(|it| {
            let (line, rest) = it.end();
            edit(position(it.line, 0), position(line, rest.encode_utf16().count()), &it.new)
        });
        action(format!("Stack: {}", fix.description), edits.collect(), true)
    });
    let (source, line) = (SourceText::new(text.into()), finding.place.line);
    let content = |line: usize| source.lines().range(line).map_or("", |range| &text[range]);
    let indentation = &content(line)[..content(line).len() - content(line).trim_start_matches([' ', '\t']).len()];
    let ending = if content(1).ends_with("\r\n") { "\r\n" } else { "\n" };
    let kind = finding.kinds.first().map_or("*", String::as_str);
    // C89 has only this kind of comment.
    let comment = |word: &str| format!("/* {word}(stack-{kind}) */");
    let start = source.lines().range(line).map_or(0, |range| range.start);
    let first = source.token_from(start);
    let offset = source.class(first).map_or(start, |_| source.extent(first..first + 1).start);
    // A line that is added would end a continued one, part a comment from its line, or land in a comment.
    let is_tied = content(line - 1).trim_end().ends_with('\\') || content(line - 1).contains("NOLINTNEXTLINE");
    let (column, inserted) = match is_tied || offset != start + indentation.len() {
        true => (text[start..offset].encode_utf16().count(), comment("NOLINT") + " "),
        false => (0, format!("{indentation}{}{ending}", comment("NOLINTNEXTLINE"))),
    };
    let insertion = edit(position(line, column), position(line, column), &inserted);
    fixing.into_iter().chain([action(format!("Stack: suppress {kind} on this line"), vec![insertion], false)]).collect()
}
