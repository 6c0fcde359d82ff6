//! Where a file named in debug information may be on disk, and whether it is a system header.

use std::path::{Path, PathBuf};

use path_clean::PathClean;
use stack_ir::{FileId, SourceFile, Symbols};

const SYSTEM_PREFIXES: [&str; 6] =
    ["/usr/include", "/usr/lib", "/usr/lib64", "/usr/local/include", "/usr/local/lib", "/nix/store"];
/// Toolchains and sysroots keep their headers under these, wherever they are installed.
const SYSTEM_PARTS: [&str; 4] = ["/include/c++/", "/lib/clang/", "/lib/gcc/", "/usr/include/"];

/// The paths at which the file may be, best first.
pub fn possible_paths(symbols: &Symbols, file: FileId, current_directory: &Path) -> Vec<PathBuf> {
    let spellings = |file: &SourceFile| [file.directory.join(&file.name), file.name.clone()];
    let [full, bare] = spellings(&symbols.files[file]);
    let is_in_current_directory = current_directory.join(&bare) == full;
    let direct = if is_in_current_directory { [bare.clone(), full.clone()] } else { [full.clone(), bare.clone()] };
    // A prefix map has changed the main file's name in the same way as this one's.
    let main = symbols.main_file_in_debug_info.iter().flat_map(spellings);
    let unmapped = main.flat_map(|main| [&full, &bare].map(|path| unmap(path, &main, &symbols.main_file))).flatten();
    direct.into_iter().chain(unmapped).collect()
}

/// Applies to `path` the change of prefix that turns `mapped` into `real`.
fn unmap(path: &Path, mapped: &Path, real: &Path) -> Option<PathBuf> {
    let (mut mapped, mut real) = (mapped, real);
    loop {
        if let Ok(rest) = path.strip_prefix(mapped) {
            return Some(if rest.as_os_str().is_empty() { real.to_owned() } else { real.join(rest) });
        }
        if mapped.file_name()? != real.file_name()? {
            return None;
        }
        (mapped, real) = (mapped.parent()?, real.parent()?);
    }
}

/// Whether a clean, absolute path is where systems and toolchains keep their headers.
pub fn is_system_path(path: &Path) -> bool {
    let text = path.to_string_lossy();
    SYSTEM_PREFIXES.iter().any(|prefix| path.starts_with(prefix)) || SYSTEM_PARTS.iter().any(|part| text.contains(part))
}

/// The IR does not flag system headers, so they are known by their paths. The main file is never one.
pub fn is_system_header(symbols: &Symbols, file: FileId, extra_prefixes: &[PathBuf], current_directory: &Path) -> bool {
    let full = |file: &SourceFile| file.directory.join(&file.name).clean();
    let path = full(&symbols.files[file]);
    let absolute = |prefix: &PathBuf| current_directory.join(prefix).clean();
    let matches = is_system_path(&path) || extra_prefixes.iter().any(|prefix| path.starts_with(absolute(prefix)));
    matches && symbols.main_file_in_debug_info.as_ref().is_none_or(|main| full(main) != path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_map_is_undone_for_files_beside_the_main_one() {
        let undo = |path: &str| unmap(path.as_ref(), "/mapped/src/a.c".as_ref(), "/home/me/src/a.c".as_ref());
        assert_eq!(undo("/mapped/src/a.c"), Some("/home/me/src/a.c".into()));
        assert_eq!(undo("/mapped/include/a.h"), Some("/home/me/include/a.h".into()));
        assert_eq!(undo("/elsewhere/a.h"), None);
    }
}
