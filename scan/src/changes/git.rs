//! How the working tree differs from a revision. It uses only commands of git that write nothing.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use stack_project::{files, process};
use stack_source::decode;

const SUBMODULE: &str = "160000";
const LINK: &str = "120000";

pub struct Revision {
    pub name: String,
    /// By resolved path, the text of each file that has changed or gone, and `None` for a new one.
    pub changed: BTreeMap<PathBuf, Option<Vec<u8>>>,
    /// The new ones that git knows.
    pub added: Vec<PathBuf>,
    /// All in the working tree that are not ignored.
    pub files: Vec<PathBuf>,
}

struct Repository {
    top: PathBuf,
    /// A hook's variables are those of the outer one.
    is_inner: bool,
}

impl Revision {
    pub fn read(name: &str, root: &Path) -> Result<Revision> {
        let top = Repository { top: root.into(), is_inner: false }.line(&["rev-parse", "--show-toplevel"]);
        let top = top.with_context(|| format!("--diff needs a git repository at {}", root.display()))?;
        let repository = Repository { top: files::resolve(top.as_ref()), is_inner: false };
        let tree = repository.line(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{tree}}")]);
        let tree = match tree {
            // Before the first commit, everything is new.
            Err(_) if name == "HEAD" => repository.empty_tree()?,
            tree => tree
                .ok()
                .with_context(|| format!("git has no revision '{name}'; a shallow clone may have to fetch it"))?,
        };
        let mut revision =
            Revision { name: name.into(), changed: BTreeMap::new(), added: Vec::new(), files: Vec::new() };
        revision.add(&repository, &tree)?;
        Ok(revision)
    }

    fn add(&mut self, repository: &Repository, tree: &str) -> Result<()> {
        let path = |name: &[u8]| repository.top.join(OsStr::from_bytes(name));
        let list = |which: &str| {
            let names = repository.run(&["ls-files", "-z", which, "--exclude-standard"], Stdio::null())?;
            Ok::<_, anyhow::Error>(Vec::from_iter(names.split(|&byte| byte == 0).filter(|it| !it.is_empty()).map(path)))
        };
        let untracked = list("--others")?;
        self.changed.extend(untracked.iter().map(|file| (file.clone(), None)));
        self.files.extend(untracked.into_iter().chain(list("--cached")?));

        let differences = repository
            .run(&["diff-index", "-z", "--no-renames", "--ignore-submodules=none", tree, "--"], Stdio::null())?;
        let (fields, mut blobs) = (Vec::from_iter(differences.split(|&byte| byte == 0)), Vec::new());
        for entry in fields.chunks_exact(2) {
            let (header, file) = (decode(&entry[0][1..]), path(entry[1]));
            match header.split(' ').collect::<Vec<_>>()[..] {
                [mode, SUBMODULE, commit, ..] if file.join(".git").exists() => {
                    let inner = Repository { top: file, is_inner: true };
                    let tree = if mode == SUBMODULE { commit.into() } else { inner.empty_tree()? };
                    self.add(&inner, &tree).with_context(|| format!("in the submodule {}", inner.top.display()))?;
                }
                [SUBMODULE | LINK, ..] => {}
                ["000000", ..] => {
                    self.added.push(file.clone());
                    self.changed.insert(file, None);
                }
                [_, _, blob, ..] => blobs.push((file, blob.to_owned())),
                _ => {}
            }
        }
        for ((file, _), text) in blobs.iter().zip(repository.contents(blobs.iter().map(|blob| &*blob.1))?) {
            // Git also lists a file that was only touched.
            match std::fs::read(file).is_ok_and(|now| now == text) {
                true => _ = self.changed.remove(file),
                false => _ = self.changed.insert(file.clone(), Some(text)),
            }
        }
        Ok(())
    }
}

impl Repository {
    fn run(&self, arguments: &[&str], input: Stdio) -> Result<Vec<u8>> {
        let mut git = Command::new("git");
        git.args(arguments).current_dir(&self.top).env("GIT_OPTIONAL_LOCKS", "0").stdin(input);
        for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"].iter().filter(|_| self.is_inner) {
            git.env_remove(name);
        }
        let output = git.output().context("cannot run git")?;
        ensure!(output.status.success(), "git said: {}", decode(&output.stderr).trim());
        Ok(output.stdout)
    }

    fn line(&self, arguments: &[&str]) -> Result<String> {
        Ok(decode(&self.run(arguments, Stdio::null())?).trim_end_matches('\n').into())
    }

    fn empty_tree(&self) -> Result<String> {
        self.line(&["hash-object", "-t", "tree", "--stdin"])
    }

    fn contents<'a>(&self, blobs: impl Iterator<Item = &'a str>) -> Result<Vec<Vec<u8>>> {
        let scratch = process::scratch()?;
        let list = scratch.path().join("blobs");
        std::fs::write(&list, String::from_iter(blobs.map(|blob| format!("{blob}\n"))))?;
        let output = self.run(&["cat-file", "--batch=%(objectsize)"], std::fs::File::open(list)?.into())?;
        let (mut rest, mut texts) = (&output[..], Vec::new());
        while let Some(end) = memchr::memchr(b'\n', rest) {
            let size: usize = decode(&rest[..end]).parse().ok().context("git lacks a file of that revision")?;
            let (text, after) = rest[end + 1..].split_at_checked(size + 1).context("git's output ends early")?;
            texts.push(text[..size].to_vec());
            rest = after;
        }
        Ok(texts)
    }
}
