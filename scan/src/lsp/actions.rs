//! Fixes and suppressions as code actions.

use std::path::Path;

use serde_json::{Value, json};
use stack_source::Lines;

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
    let (lines, line) = (Lines::of(text.as_bytes()), finding.place.line);
    let content = |line: usize| lines.range(line).map_or("", |range| &text[range]);
    let indentation = &content(line)[..content(line).len() - content(line).trim_start_matches([' ', '\t']).len()];
    let ending = if content(1).ends_with("\r\n") { "\r\n" } else { "\n" };
    let kind = finding.kinds.first().map_or("*", String::as_str);
    // A line that is added would end a continued one, and C89 has only this kind of comment.
    let suppressing = (!content(line - 1).trim_end().ends_with('\\')).then(|| {
        let comment = format!("{indentation}/* NOLINTNEXTLINE(stack-{kind}) */{ending}");
        action(
            format!("Stack: suppress {kind} on this line"),
            vec![edit(position(line, 0), position(line, 0), &comment)],
            false,
        )
    });
    fixing.into_iter().chain(suppressing).collect()
}
