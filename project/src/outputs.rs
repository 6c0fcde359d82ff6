//! The files that a run writes, and the rule that none of them is one that it reads.

use std::collections::HashSet;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::database::Database;
use crate::toolchain::Toolchain;
use crate::{console, files};

/// Linux follows no more links than this in one path.
const MOST_LINKS: usize = 40;

/// Those that hold something that could be lost.
#[derive(Default)]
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
    /// `None` is standard output, which a shell may have opened on a file.
    pub fn add(&mut self, path: Option<&Path>) -> Result<()> {
        if let Some(path) = path {
            ensure!(!path.is_dir(), "cannot write {}: it is a directory", path.display());
            ensure!(
                files::directory_of(path).is_dir(),
                "cannot write {}: its directory does not exist",
                path.display()
            );
        }
        let path = path.unwrap_or("/dev/stdout".as_ref());
        self.0.extend(Identity::of(path).map(|identity| (path.to_owned(), identity)));
        Ok(())
    }

    /// Spares all that is known to be read before anything is compiled, but for the database's own file.
    pub fn spare_build(&self, database: &Database, toolchain: &Toolchain) -> Result<()> {
        self.spare(&toolchain.plugin, "the plugin")?;
        self.spare(&toolchain.clang, "the compiler")?;
        for entry in &database.entries {
            self.spare(&entry.source, "a source")?;
            for name in entry.arguments.iter().filter_map(|word| word.strip_prefix('@')) {
                self.spare(&entry.directory.join(name), "a response file")?;
            }
        }
        Ok(())
    }

    pub fn spare_included<'a>(&self, inputs: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
        let inputs: HashSet<&PathBuf> = inputs.collect();
        inputs.iter().try_for_each(|input| self.spare(input, "a file that a source includes"))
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

/// Writes a report to `path`, or else to standard output.
pub fn deliver(path: Option<&Path>, report: &str) -> Result<()> {
    path.map_or_else(|| console::print(report.as_bytes()), |path| write(path, report.as_bytes()))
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
