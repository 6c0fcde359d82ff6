//! What `--query-driver` allows to be run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobSet};
use path_clean::PathClean;

use crate::toolchain;

pub struct Permission(GlobSet);

impl Permission {
    /// As in clangd, commas separate globs, and only `**` crosses a slash.
    pub fn new(lists: &[String]) -> Result<Permission> {
        let mut set = GlobSet::builder();
        for pattern in lists.iter().flat_map(|list| list.split(',')).filter(|pattern| !pattern.is_empty()) {
            let is_relative = pattern.contains('/') && !pattern.starts_with(['/', '*']);
            let base =
                if is_relative { globset::escape(&std::env::current_dir()?.to_string_lossy()) } else { "".into() };
            let pattern = Path::new(&base).join(pattern).clean();
            let glob = GlobBuilder::new(&pattern.to_string_lossy()).literal_separator(true).build();
            set.add(glob.map_err(|error| anyhow::Error::msg(error.kind().to_string())).context("--query-driver")?);
        }
        Ok(Permission(set.build()?))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A glob without a slash stands for what `PATH` has under such a name, and not for a file of that name elsewhere.
    pub fn allows(&self, program: &Path) -> bool {
        let is_on_path = |name: &Path| self.0.is_match(name) && toolchain::on_path(name).as_deref() == Some(program);
        self.0.is_match(program) || program.file_name().is_some_and(|name| is_on_path(name.as_ref()))
    }

    /// The flag with an absolute path, if it has one. `Err` if it would let GCC run a program that is not allowed.
    pub fn admit(&self, flag: &str, directory: &Path) -> Result<String, String> {
        let split = |names: &[&'static str]| names.iter().find_map(|&name| Some((name, flag.strip_prefix(name)?)));
        let whole = |name: &str, path: &Path| format!("{name}{}", path.display());
        if let Some((name, path)) = split(&["--sysroot=", "-isysroot"]) {
            return Ok(whole(name, &directory.join(path)));
        }
        let Some((name, given)) = split(&["-B", "-specs=", "--specs="]) else { return Ok(flag.into()) };
        let path = directory.join(given).clean();
        match () {
            _ if path.starts_with("/usr") || self.0.is_match(&path) => Ok(whole(name, &path)),
            // GCC finds its own specs, such as `nano.specs`, by their names.
            _ if name != "-B" && !given.contains('/') && !path.exists() => Ok(flag.into()),
            _ => Err(flag.into()),
        }
    }
}

/// The path has no `..` that could lead out of what a glob allows.
pub fn locate(compiler: &str, directory: &Path) -> Option<PathBuf> {
    toolchain::on_path(&if compiler.contains('/') { directory.join(compiler).clean() } else { compiler.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_matches_is_allowed() {
        let permission = Permission::new(&["/opt/*/gcc,/sdk/**".into(), "*-gcc".into()]).unwrap();
        let paths = ["/opt/a/gcc", "/sdk/a/b/cc", "/opt/a/b/gcc", "/checkout/avr-gcc"];
        assert_eq!(paths.map(|path| permission.allows(path.as_ref())), [true, true, false, false]);
        let flags = ["-specs=nano.specs", "-B/sdk/pack", "-Btools", "--specs=./own.specs", "-B/usr/../b"];
        assert_eq!(flags.map(|flag| permission.admit(flag, "/b".as_ref()).is_ok()), [true, true, false, false, false]);
    }
}
