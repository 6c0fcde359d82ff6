//! The source files, as the compiler in this process sees them.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use path_clean::PathClean;
use stack_checker::Files;

#[derive(Default)]
pub struct Disk {
    /// The copies that a scan gave clang in place of some files.
    pub overlay: HashMap<PathBuf, PathBuf>,
}

impl Disk {
    fn actual<'a>(&'a self, path: &'a Path) -> &'a Path {
        let resolved = || path.canonicalize().unwrap_or_else(|_| self.current_directory().join(path).clean());
        (!self.overlay.is_empty()).then(|| self.overlay.get(&resolved())).flatten().map_or(path, PathBuf::as_path)
    }
}

impl Files for Disk {
    fn current_directory(&self) -> PathBuf {
        std::env::current_dir().unwrap_or_default()
    }

    fn is_file(&self, path: &Path) -> bool {
        self.actual(path).is_file()
    }

    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        std::fs::read(self.actual(path)).ok()
    }

    fn search_path(&self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let words = Vec::from_iter(std::env::args_os().filter(|word| word != "-Xclang"));
        let values = |flag: &str| {
            let found = words.iter().enumerate().filter_map(|(index, word)| {
                match word.as_bytes().strip_prefix(flag.as_bytes())? {
                    [] => words.get(index + 1).map(PathBuf::from),
                    joined => Some(OsStr::from_bytes(joined).into()),
                }
            });
            Vec::from_iter(found)
        };
        ([values("-iquote"), values("-I")].concat(), values("-include"))
    }
}
