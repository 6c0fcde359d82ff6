//! Tells which findings a revision already had.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::Path;

use similar::{Algorithm, DiffTag, capture_diff_slices};
use stack_project::overlay::Overlay;
use stack_source::Lines;

use crate::fingerprint;
use crate::report::{Finding, Report};

pub struct Earlier {
    pub name: String,
    pub findings: Vec<Finding>,
    /// The fingerprints of those in the compiles that are affected. All others are still where they were.
    pub movable: HashSet<String>,
    /// Those of them in the sources that are gone.
    pub homeless: HashSet<String>,
    /// The files that were different.
    pub past: Overlay,
}

impl Earlier {
    /// First those on lines that have not changed, so that of two equal checks the added one is new. Then those whose
    /// function has the same check, in the same file or another. Last those whose line comes from a file that is gone.
    pub fn set_aside(mut self, report: &mut Report, overlay: &Overlay) {
        let mut maps = HashMap::new();
        for file in report.findings.iter().map(|finding| &finding.place.file) {
            let path = report.root.join(file);
            maps.entry(file.clone()).or_insert_with(|| old_lines(self.past.path_of(&path), overlay.path_of(&path)));
        }
        let on_line =
            |finding: &Finding, line| (finding.place.file.clone(), line, finding.kinds.first().cloned(), code(finding));
        let in_function = |finding: &Finding| (name(finding), finding.kinds.first().cloned(), code(finding));
        let old = &mut self.findings;
        pair(
            report,
            old,
            |new| on_line(new, maps[&new.place.file].get(&new.place.line).copied()),
            |it| on_line(it, Some(it.place.line)),
        );
        pair(report, old, |new| new.fingerprint.clone(), |old| old.fingerprint.clone());
        old.retain(|finding| self.movable.contains(&finding.fingerprint));
        pair(report, old, in_function, in_function);
        old.retain(|finding| self.homeless.contains(&finding.fingerprint));
        let whole_line =
            |it: &Finding| (it.kinds.first().cloned(), code(it), it.place.source_line().map(str::to_owned));
        pair(report, old, whole_line, whole_line);
        (report.since, report.partial) = (Some(self.name), true);
    }
}

/// Each old finding accounts for one new one with its key.
fn pair<K: Eq + Hash>(
    report: &mut Report,
    old: &mut Vec<Finding>,
    of_new: impl Fn(&Finding) -> K,
    of_old: impl Fn(&Finding) -> K,
) {
    let mut left = HashMap::<K, Vec<Finding>>::new();
    old.drain(..).for_each(|finding| left.entry(of_old(&finding)).or_default().push(finding));
    let known = report.findings.extract_if(.., |finding| left.get_mut(&of_new(finding)).and_then(Vec::pop).is_some());
    report.existing.extend(known);
    old.extend(left.into_values().flatten());
}

/// A function of C++ has its parameters too.
fn name(finding: &Finding) -> String {
    finding.function.split('(').next().unwrap_or_default().into()
}

fn code(finding: &Finding) -> String {
    let line = || finding.place.source_line().map(|line| fingerprint::code_of(line.as_bytes()));
    finding.check.clone().or_else(line).unwrap_or_default().split_whitespace().collect()
}

/// For each line of the new file that the old one has, its number there. White space does not count.
fn old_lines(old: &Path, new: &Path) -> HashMap<usize, usize> {
    let [old, new] = [old, new].map(|path| {
        let text = std::fs::read(path).unwrap_or_default();
        let visible = |line: &[u8]| Vec::from_iter(line.iter().copied().filter(|byte| !byte.is_ascii_whitespace()));
        Vec::from_iter(Lines::of(&text).ranges().map(|line| visible(&text[line])))
    });
    let same = capture_diff_slices(Algorithm::Patience, &old, &new).into_iter().filter(|it| it.tag() == DiffTag::Equal);
    same.flat_map(|it| it.new_range().zip(it.old_range())).map(|(new, old)| (new + 1, old + 1)).collect()
}
