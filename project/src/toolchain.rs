//! Finds the plugin, and the clang that it was built for.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use path_clean::PathClean;
use xxhash_rust::xxh3::xxh3_128;

use crate::arguments::Setup;

const MARKER: &[u8] = b"libstack for LLVM ";

pub struct Toolchain {
    pub plugin: PathBuf,
    pub clang: PathBuf,
    /// The major one.
    pub version: u32,
    /// Changes whenever either does.
    pub identity: String,
}

impl Toolchain {
    pub fn find(arguments: &Setup) -> Result<Toolchain> {
        let plugin = match &arguments.plugin {
            Some(plugin) => std::path::absolute(plugin)?,
            None => {
                let program = std::env::current_exe()?;
                let places = ["../lib/libstack.so", "libstack.so"].map(|place| program.with_file_name(place));
                let found = places.iter().find_map(|place| place.canonicalize().ok());
                found.with_context(|| format!("the plugin is not at {}; name it with --plugin", places[0].display()))?
            }
        };
        let bytes = std::fs::read(&plugin).with_context(|| format!("cannot read {}", plugin.display()))?;
        let version = memchr::memmem::find(&bytes, MARKER).and_then(|start| major(&bytes[start + MARKER.len()..]));
        let version = version.with_context(|| format!("{} is not Stack's plugin", plugin.display()))?;

        let clang = find_clang(arguments.clang.as_deref(), version)?;
        let file = clang.metadata()?;
        let identity = format!("{:x} {} {} {:?}", xxh3_128(&bytes), clang.display(), file.len(), file.modified()?);
        Ok(Toolchain { plugin, clang, version, identity })
    }

    /// The directory of the headers that adapt GCC's system headers to clang.
    pub(crate) fn adapters(&self) -> PathBuf {
        std::env::current_exe().unwrap_or_default().with_file_name("../share/stack/include").clean()
    }
}

fn find_clang(given: Option<&Path>, wanted: u32) -> Result<PathBuf> {
    if let Some(given) = given {
        let clang = on_path(given).with_context(|| format!("cannot find {}", given.display()))?;
        return match version_of(&clang) {
            Some(version) if version == wanted => Ok(clang),
            _ => bail!("the plugin needs clang {wanted}, and {} is not that", given.display()),
        };
    }
    // A name with the version in it saves starting the compiler, which is most of a run that reuses everything.
    let named = [format!("clang-{wanted}"), format!("/usr/lib/llvm-{wanted}/bin/clang")];
    let found = named.iter().find_map(|name| on_path(name.as_ref()));
    let found = found.or_else(|| on_path("clang".as_ref()).filter(|clang| version_of(clang) == Some(wanted)));
    found.with_context(|| format!("the plugin needs clang {wanted}; install it, or name it with --clang"))
}

/// Passes over ccache's stand-ins for compilers.
pub(crate) fn on_path(program: &Path) -> Option<PathBuf> {
    if program.components().count() > 1 {
        return std::path::absolute(program).ok().filter(|path| path.is_file());
    }
    let is_compiler = |path: &PathBuf| path.canonicalize().is_ok_and(|real| !real.ends_with("ccache"));
    std::path::absolute(which::which_all(program).ok()?.find(is_compiler)?).ok()
}

fn version_of(clang: &Path) -> Option<u32> {
    major(&Command::new(clang).arg("-dumpversion").output().ok()?.stdout)
}

fn major(version: &[u8]) -> Option<u32> {
    str::from_utf8(version.split(|byte| !byte.is_ascii_digit()).next()?).ok()?.parse().ok()
}
