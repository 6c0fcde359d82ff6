//! The files that a run writes, and the rule that none of them is one that it reads.

use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cli::Output;
use crate::{console, files};

/// Linux follows no more links than this in one path.
const MOST_LINKS: usize = 40;

/// The report's file and the new baseline's, if they hold something that could be lost.
pub struct Outputs(Vec<(PathBuf, Identity)>);

/// Equal for all names of one file.
#[derive(PartialEq, Eq)]
enum Identity {
    Existing { device: u64, inode: u64 },
    New(PathBuf),
}

impl Identity {
    /// `None` for devices and pipes.
    fn of(path: &Path) -> Option<Identity> {
        match path.metadata() {
            Ok(file) => file.is_file().then(|| Identity::Existing { device: file.dev(), inode: file.ino() }),
            Err(_) => Some(Identity::New(files::resolve(files::directory_of(path)).join(path.file_name()?))),
        }
    }
}

impl Outputs {
    /// A file of `summaries` takes the place of the report.
    pub fn new(output: &Output, summaries: Option<&Path>) -> Result<Outputs> {
        let report = summaries.filter(|&path| path != Path::new("-")).or(output.output.as_deref());
        for path in [report, output.write_baseline.as_deref()].into_iter().flatten() {
            ensure!(!path.is_dir(), "cannot write {}: it is a directory", path.display());
            ensure!(
                files::directory_of(path).is_dir(),
                "cannot write {}: its directory does not exist",
                path.display()
            );
        }
        let identified = |path: &Path| Some((path.to_owned(), Identity::of(path)?));
        let report = report.unwrap_or("/dev/stdout".as_ref());
        let mut outputs = Outputs(identified(report).into_iter().collect());
        for baseline in [&output.baseline, &output.write_baseline].into_iter().flatten() {
            outputs.spare(baseline, "the baseline")?;
        }
        // A baseline may replace the one that was read.
        outputs.0.extend(output.write_baseline.as_deref().and_then(identified));
        Ok(outputs)
    }

    /// Fails if `input`, which is `what`, would be written to.
    pub fn spare(&self, input: &Path, what: &str) -> Result<()> {
        let identity = (!self.0.is_empty()).then(|| Identity::of(input)).flatten();
        for (path, output) in &self.0 {
            ensure!(identity.as_ref() != Some(output), "will not write {}: it is also {what}", path.display());
        }
        Ok(())
    }
}

/// Replaces a file. A name like `/dev/stdout` stands for a stream that is already open, which is added to.
pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    let written = match descriptor(path) {
        None => return files::write_atomically(path, contents),
        Some(1) => return console::print(contents),
        Some(2) => std::io::stderr().write_all(contents),
        Some(_) => std::fs::File::options().append(true).open(path).and_then(|mut file| file.write_all(contents)),
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// The descriptor of this process that `path` leads to.
fn descriptor(path: &Path) -> Option<u32> {
    let descriptors = Path::new("/proc/self/fd").canonicalize().ok()?;
    let follow = |link: &PathBuf| Some(files::directory_of(link).join(link.read_link().ok()?));
    let mut links = std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS);
    links.find(|link| files::resolve(files::directory_of(link)) == descriptors)?.file_name()?.to_str()?.parse().ok()
}
