//! Applies all fixes to the sources, or writes them as a patch.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use similar::TextDiff;
use stack_project::overlay::Overlay;
use stack_project::text::{plural, shown_path};
use stack_project::{files, outputs};

use crate::cli::PROGRAM;
use crate::fix::{Batch, Patch};
use crate::offers::patches;
use crate::report::Report;
use crate::runner::Outcomes;
use crate::scan::Scanner;

/// The project with all its fixes, which are not written yet.
pub struct Mended {
    overlay: Overlay,
    /// Of each file, as it was read.
    originals: HashMap<PathBuf, Vec<u8>>,
    /// The file of each finding that is fixed.
    fixed: Vec<PathBuf>,
    /// What is left, and how that was found.
    pub report: Report,
    pub outcomes: Outcomes,
}

impl Mended {
    /// Each pass mends one finding in each function, until none has a fix. No fix adds a finding to its file, so that ends.
    /// Files that have changed since `started`, and those outside the project, are left alone.
    pub fn of(scanner: &Scanner, started: SystemTime) -> Result<Mended> {
        let (mut overlay, mut originals, mut fixed, mut spared) =
            (Overlay::default(), HashMap::new(), Vec::new(), BTreeSet::new());
        loop {
            let (mut report, outcomes) = scanner.scan(&overlay)?;
            let (patches, mut batch) = (patches(scanner.session, &report, &outcomes, &overlay)?, Batch::default());
            let mut admitted = Vec::new();
            for (finding, patch) in report.findings.iter().zip(&patches) {
                let patch = patch.as_ref().filter(|it| it.file.starts_with(&report.root) && !spared.contains(&it.file));
                admitted.extend(patch.filter(|patch| batch.admit(&finding.function, patch)).map(|patch| &patch.file));
            }
            if admitted.is_empty() {
                report
                    .findings
                    .iter_mut()
                    .zip(&patches)
                    .for_each(|(finding, it)| finding.fix = it.as_ref().map(Patch::as_fix));
                return Ok(Mended { overlay, originals, fixed, report, outcomes });
            }
            for (file, text) in Vec::from_iter(batch.texts(&overlay)) {
                let original = std::fs::read(file).ok();
                match text
                    .zip(original)
                    .filter(|_| file.metadata().is_ok_and(|it| files::time_of_change(&it) <= started))
                {
                    Some((text, original)) => {
                        originals.entry(file.into()).or_insert(original);
                        overlay.insert(file, &text)?;
                    }
                    None => {
                        mention_changed(&report.root, file);
                        spared.insert(file.to_owned());
                    }
                }
            }
            fixed.extend(admitted.into_iter().filter(|&file| !spared.contains(file)).cloned());
        }
    }

    /// A file that cannot be written does not stop the others. Gives whether all were.
    pub fn write(&self) -> Result<bool> {
        let mut written = BTreeSet::new();
        for file in self.overlay.files() {
            let text = std::fs::read(self.overlay.path_of(file))?;
            if std::fs::read(file).ok().as_ref() != Some(&self.originals[file]) {
                mention_changed(&self.report.root, file);
            } else if let Err(error) = files::write_atomically(file, &text) {
                PROGRAM.say(format_args!("error: {error:#}"));
            } else {
                written.insert(file);
            }
        }
        let count = self.fixed.iter().filter(|file| written.contains(file)).count();
        PROGRAM.say(format_args!(
            "fixed {} in {}",
            plural(count as u64, "finding"),
            plural(written.len() as u64, "file")
        ));
        Ok(count == self.fixed.len())
    }

    /// As `git apply` and `patch -p1` take it at the project's root. Gives whether there is any.
    pub fn write_patch(&self, output: Option<&Path>) -> Result<bool> {
        let mut patch = Vec::new();
        for file in self.overlay.files() {
            let (text, name) = (std::fs::read(self.overlay.path_of(file))?, files::relative(file, &self.report.root));
            // Those tools end a line only with LF, and a name with a tab.
            let [old, new] =
                [&self.originals[file], &text].map(|it| Vec::from_iter(it.split_inclusive(|&byte| byte == b'\n')));
            let end = if name.contains(' ') { "\t" } else { "" };
            writeln!(patch, "--- a/{name}{end}\n+++ b/{name}{end}")?;
            // The library's own writer would decode the bytes.
            for hunk in TextDiff::from_slices(&old, &new).unified_diff().iter_hunks() {
                writeln!(patch, "{}", hunk.header())?;
                for change in hunk.iter_changes() {
                    let mark = if change.value().ends_with(b"\n") { "" } else { "\n\\ No newline at end of file\n" };
                    patch.extend([change.tag().to_string().as_bytes(), change.value(), mark.as_bytes()].concat());
                }
            }
        }
        outputs::write(output.unwrap_or("/dev/stdout".as_ref()), &patch)?;
        let [fixed, left] = [self.fixed.len(), self.report.findings.len()].map(|count| plural(count as u64, "finding"));
        PROGRAM.say(format_args!("the patch fixes {fixed}, and leaves {left}"));
        Ok(!self.fixed.is_empty())
    }
}

fn mention_changed(root: &Path, file: &Path) {
    PROGRAM.say(format_args!(
        "{} has changed since it was scanned, and is left alone",
        shown_path(root, &file.to_string_lossy())
    ));
}
