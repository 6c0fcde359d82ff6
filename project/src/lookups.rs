//! Where a compile may have looked for headers. A file that appears there can change what it reads.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

/// Each name may have been looked for in each directory.
#[derive(Clone, Serialize, Deserialize)]
pub struct Lookups {
    pub directories: BTreeSet<String>,
    pub names: BTreeSet<String>,
}

impl Lookups {
    /// From the directories on the search path, and the files that were read as clang spells them.
    pub fn of(search_path: Vec<String>, read: &[String]) -> Lookups {
        // A quoted name is looked for beside the file that has it, and one after `-include` in the working directory.
        let beside = read.iter().filter_map(|file| Some(Path::new(file).parent()?.to_str()?.to_owned()));
        let directories: BTreeSet<String> = search_path.into_iter().chain(beside).chain([String::new()]).collect();
        let (starts, mut names) = (FxHashSet::from_iter(directories.iter().map(|it| without_dot(it))), BTreeSet::new());
        for file in read.iter().map(|file| without_dot(file)) {
            let above = file.ancestors().filter(|directory| starts.contains(directory));
            let spellings = above.filter_map(|directory| file.strip_prefix(directory).ok());
            names.extend(spellings.map(|name| name.to_string_lossy().into_owned()));
        }
        Lookups { directories, names }
    }

    /// Adds those of a compile that ran in `base`.
    pub fn add(&mut self, other: &Lookups, base: &Path) {
        self.directories.extend(other.directories.iter().map(|it| base.join(it).to_string_lossy().into_owned()));
        self.names.extend(other.names.iter().cloned());
    }
}

/// Clang leaves a leading `./` off the files that it lists.
fn without_dot(path: &str) -> &Path {
    Path::new(path).strip_prefix(".").unwrap_or(path.as_ref())
}

/// The directories in the output of a compiler's `-v`.
pub fn searched(verbose: &str) -> impl Iterator<Item = &str> {
    let listed = verbose.lines().skip_while(|line| !line.ends_with("search starts here:"));
    listed.take_while(|&line| line != "End of search list.").filter_map(|line| line.strip_prefix(' '))
}

/// The same, with those that do not exist yet.
pub fn search_path(verbose: &str) -> Vec<String> {
    let ignored =
        verbose.lines().filter_map(|line| line.strip_prefix("ignoring ")?.split_once('"')?.1.strip_suffix('"'));
    searched(verbose).chain(ignored).map(Into::into).collect()
}

/// The names that `__has_include` and `__has_embed` ask for in a text; `None` if a macro has a part in one.
pub fn names_asked_for(text: &[u8]) -> Option<Vec<String>> {
    let mut names = Vec::new();
    for start in memchr::memmem::find_iter(text, b"__has_") {
        let operators = ["__has_include_next", "__has_include", "__has_embed"];
        let Some(rest) = operators.iter().find_map(|operator| text[start..].strip_prefix(operator.as_bytes())) else {
            continue;
        };
        let before = text[start_of_line(text, start)..start].trim_ascii();
        let before = before.strip_suffix(b"(").unwrap_or(before).trim_ascii_end();
        let directive = before.strip_prefix(b"#").map(<[u8]>::trim_ascii_start);
        // These name the operator without using it, as does prose in a comment.
        let is_named = ["define", "defined", "def", "//", "/*"].iter().any(|word| before.ends_with(word.as_bytes()));
        if is_named || (directive.is_none() && !rest.trim_ascii_start().starts_with(b"(")) {
            continue;
        }
        let (open, name) = rest.trim_ascii_start().strip_prefix(b"(")?.trim_ascii_start().split_first()?;
        let close = [(b'<', b'>'), (b'"', b'"')].iter().find(|pair| pair.0 == *open)?.1;
        // In a macro's body, the parts of a name in angle brackets may be parameters.
        let definition = directive.and_then(|directive| directive.strip_prefix(b"define")).unwrap_or_default();
        let mut after_name =
            definition.trim_ascii_start().iter().skip_while(|&&byte| byte == b'_' || byte.is_ascii_alphanumeric());
        if after_name.next() == Some(&b'(') && close == b'>' {
            return None;
        }
        names.push(str::from_utf8(&name[..memchr::memchr(close, name)?]).ok()?.to_owned());
    }
    Some(names)
}

/// Where the line that holds `at` starts, with the lines that a backslash joins to it.
fn start_of_line(text: &[u8], at: usize) -> usize {
    let is_joined = |end: usize| text[..end].strip_suffix(b"\r").unwrap_or(&text[..end]).ends_with(b"\\");
    memchr::memchr2_iter(b'\n', b'\r', &text[..at]).rfind(|&end| !is_joined(end)).map_or(0, |end| end + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_are_written_out_are_known() {
        let guarded = b"#if defined(__has_include) && __has_include( <a/b.h> )\n#elif __has_embed(\"c\")\n#endif // __has_include";
        assert_eq!(names_asked_for(guarded).unwrap(), ["a/b.h", "c"]);
        let usual =
            b"/* the\n __has_include argument */\n#define TBB __has_include(<t.h>)\n#if A && \\\n __has_include(<u.h>)";
        assert_eq!(names_asked_for(usual).unwrap(), ["t.h", "u.h"]);
        for hidden in [
            "#define HAS(x) \\\r\n __has_include(<x.h>)",
            "#if __has_include(NAME)",
            "#define HAS __has_include\n",
            "#define HAS(x) __has_include(<x.h>)",
        ] {
            assert_eq!(names_asked_for(hidden.as_bytes()), None, "{hidden}");
        }
    }

    #[test]
    fn a_header_has_a_name_under_each_directory_above_it() {
        let lookups = Lookups::of(vec!["./inc".into(), "/usr".into()], &["inc/net/a.h".into(), "/usr/b.h".into()]);
        assert_eq!(Vec::from_iter(lookups.names), ["a.h", "b.h", "inc/net/a.h", "net/a.h"]);
    }
}
