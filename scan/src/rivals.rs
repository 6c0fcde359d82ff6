//! Definitions that a scan does not see. The one that it sees may then be a stub for tests, or a fallback.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use path_clean::PathClean;
use rustc_hash::FxHashSet;
use stack_project::language;
use stack_project::memo::Memo;
use stack_source::{Class, SourceText, decode, is_system_path, is_word_byte};
use stack_summary::ALLOCATOR_NAME;

/// How many tokens of a parameter list are read.
const LONGEST_LIST: usize = 1000;

/// The functions that each system header declares.
#[derive(Default)]
pub struct Libraries(Memo<OsString, Arc<FxHashSet<String>>>);

impl Libraries {
    /// Those of `names` that a system header among `inputs` declares.
    pub fn declared<'a>(&self, inputs: &[PathBuf], names: impl Iterator<Item = &'a String>) -> BTreeSet<String> {
        let read = |input: &Path| {
            let text = is_system_path(&input.clean()).then(|| std::fs::read(input).ok()).flatten();
            Arc::new(invoked(&SourceText::new(text.unwrap_or_default()), |_| true))
        };
        let mut headers: Vec<_> = inputs.iter().map(|input| self.0.get(input.as_os_str(), || read(input))).collect();
        headers.retain(|declared| !declared.is_empty());
        names.filter(|&name| headers.iter().any(|declared| declared.contains(name))).cloned().collect()
    }
}

/// The functions that a source may define, by its text. In another language, such as assembler, that is every word.
pub fn defined_in(source: &Path) -> FxHashSet<String> {
    let bytes = std::fs::read(source).unwrap_or_default();
    if language::is_c_or_cpp(source) { with_bodies(&SourceText::new(bytes)) } else { words(&bytes) }
}

fn with_bodies(text: &SourceText) -> FxHashSet<String> {
    let starts_body =
        |next| text.class(next) == Some(Class::Word) || matches!(text.spelling(next), b"{" | b":" | b"->");
    let replaces_allocator = text.tokens().any(|token| {
        matches!(
            (text.before(token), text.spelling(token)),
            (b"operator", b"new" | b"delete") | (_, b"set_new_handler")
        )
    });
    invoked(text, starts_body).into_iter().chain(replaces_allocator.then(|| ALLOCATOR_NAME.into())).collect()
}

/// The names before a list in parentheses, if the token after the list fits.
fn invoked(text: &SourceText, fits: impl Fn(usize) -> bool) -> FxHashSet<String> {
    let has_list = |&name: &usize| {
        text.spelling(name + 1) == b"("
            && text.is_name(name)
            && text.closer(name + 1, LONGEST_LIST).is_none_or(|close| fits(close + 1))
    };
    let tokens = text.tokens();
    tokens.filter(has_list).map(|name| String::from_utf8_lossy(text.spelling(name)).into()).collect()
}

/// Some assemblers put an underscore before a name of C's.
fn words(bytes: &[u8]) -> FxHashSet<String> {
    let words = bytes.split(|&byte| !is_word_byte(byte));
    words.flat_map(|word| [word, word.strip_prefix(b"_").unwrap_or(word)]).map(decode).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_or_a_declaration_defines_nothing() {
        let text =
            b"int a(void); int b(int x) { if (c(x)) d(); return e(x); }\nint f(x) int x; {}\nint G::h() const {}";
        assert_eq!(
            BTreeSet::from_iter(with_bodies(&SourceText::new(text.into()))),
            ["b", "f", "h"].map(String::from).into()
        );
    }
}
