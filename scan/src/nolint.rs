//! The `NOLINT` comments for Stack that suppress nothing.

use std::collections::BTreeSet;
use std::path::PathBuf;

use stack_project::files;
use stack_project::overlay::Overlay;
use stack_source::{SourceText, Suppressions};

use crate::report::{Note, Report};

/// Every compile that reads one of these files must be in the report. A comment without a list may be for another tool.
pub fn note_unused(report: &mut Report, paths: BTreeSet<PathBuf>, overlay: &Overlay) {
    for path in paths {
        let text = SourceText::new(std::fs::read(overlay.path_of(&path)).unwrap_or_default());
        let (file, comments) = (files::relative(&path, &report.root), Suppressions::read(&text));
        for (line, _) in comments.own_globs().filter(|(_, glob)| !glob.starts_with('-')) {
            if !report.used_suppressions.contains(&(file.clone(), line as usize)) {
                let message = "this NOLINT suppresses nothing in this build".into();
                report.notes.push(Note {
                    file: file.clone(),
                    line: line as usize,
                    column: 1,
                    topic: "UnusedNolint".into(),
                    message,
                });
            }
        }
    }
}
