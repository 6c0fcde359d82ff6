//! The files as this run has seen them. Each is read, and each directory listed, only once.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_128;

use crate::memo::Memo;
use crate::{files, lookups};

pub struct Snapshot {
    started: SystemTime,
    contents: Memo<OsString, Option<Arc<Contents>>>,
    listings: Memo<OsString, Listing>,
    /// By device and inode, since relative paths spell one directory in many ways.
    directories: Memo<(u64, u64), Listing>,
}

/// For each name in a directory, whether it leads to a file.
type Listing = Arc<FxHashMap<OsString, bool>>;

pub struct Contents {
    pub digest: u128,
    /// See [`lookups::names_asked_for`].
    pub asked_for: Option<Vec<String>>,
}

impl Snapshot {
    pub fn new() -> Snapshot {
        Snapshot {
            started: SystemTime::now(),
            contents: Memo::default(),
            listings: Memo::default(),
            directories: Memo::default(),
        }
    }

    pub fn contents(&self, file: &Path) -> Option<Arc<Contents>> {
        self.contents.get(file.as_os_str(), || {
            let bytes = std::fs::read(file).ok()?;
            Some(Arc::new(Contents { digest: xxh3_128(&bytes), asked_for: lookups::names_asked_for(&bytes) }))
        })
    }

    /// The files that any of `names` leads to from any of `directories`, in a fixed order.
    pub fn matches<'a>(
        &self,
        directories: impl Iterator<Item = PathBuf>,
        names: impl Iterator<Item = &'a String>,
    ) -> Vec<PathBuf> {
        let split = |name: &'a String| name.rfind('/').map_or(("", &**name), |slash| name.split_at(slash + 1));
        let mut names: Vec<(&str, &str)> = names.map(split).collect();
        names.sort_unstable();
        let (groups, mut found) = (Vec::from_iter(names.chunk_by(|a, b| a.0 == b.0)), Vec::new());
        for directory in directories {
            let entries = self.listing(&directory);
            let may_exist = |below: &str| match below.split('/').next() {
                Some("" | "." | "..") | None => true,
                Some(first) => entries.contains_key(OsStr::new(first)),
            };
            for group in groups.iter().filter(|group| may_exist(group[0].0)) {
                let inner = directory.join(group[0].0);
                let listing = self.listing(&inner);
                let present = group.iter().filter(|name| listing.get(OsStr::new(name.1)) == Some(&true));
                found.extend(present.map(|name| inner.join(name.1)));
            }
        }
        found
    }

    fn listing(&self, directory: &Path) -> Listing {
        let is_file = |entry: &std::fs::DirEntry| {
            entry.file_type().is_ok_and(|kind| kind.is_file() || (kind.is_symlink() && entry.path().is_file()))
        };
        let list = || {
            let entries = directory.read_dir().into_iter().flatten().flatten();
            Arc::new(entries.map(|entry| (entry.file_name(), is_file(&entry))).collect())
        };
        self.listings.get(directory.as_os_str(), || {
            directory.metadata().map(|it| self.directories.get(&(it.dev(), it.ino()), list)).unwrap_or_default()
        })
    }

    /// Whether each path has led to the same contents since this run began.
    pub fn are_settled(&self, paths: &[PathBuf]) -> bool {
        let mut seen = FxHashSet::default();
        let unseen =
            paths.iter().map(|path| path.ancestors().take_while(|part| seen.insert(part.as_os_str())).collect());
        unseen.flat_map(|parts: Vec<&Path>| parts).all(|part| self.is_settled(part))
    }

    /// For the last part of a path.
    fn is_settled(&self, part: &Path) -> bool {
        let Ok(file) = part.symlink_metadata() else { return false };
        let changed = files::time_of_change(&file);
        // A directory changes with its entries too, but then both of its times do.
        let only_gained_entries = file.is_dir() && file.modified().is_ok_and(|modified| modified == changed);
        let leads_on = || part.read_link().is_ok_and(|next| self.are_settled(&[files::directory_of(part).join(next)]));
        (changed < self.started || only_gained_entries) && (!file.is_symlink() || (part.exists() && leads_on()))
    }
}
