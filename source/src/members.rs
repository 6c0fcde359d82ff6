//! Reads the definitions of structs. In the IR, a last member of bytes looks just like padding.

use rustc_hash::FxHashSet;

use crate::lines::decode;
use crate::text::SourceText;

/// A struct with more tokens than this is not read.
const LONGEST_STRUCT: usize = 4000;

/// The members that another follows, each as `struct.member`. A struct goes by its tag, or else by its `typedef`.
pub fn inner_members(text: &SourceText) -> FxHashSet<String> {
    let (mut inner, mut last) = (FxHashSet::default(), FxHashSet::default());
    for keyword in text.tokens() {
        if !matches!(text.spelling(keyword), b"struct" | b"class") {
            continue;
        }
        let mut head = (keyword..keyword + 24).take_while(|&token| !matches!(text.spelling(token), b";" | b"*" | b"="));
        let Some(open) = head.find(|&token| text.spelling(token) == b"{") else { continue };
        let Some(close) = text.closer(open, LONGEST_STRUCT).filter(|&close| !text.has_directive(open..close)) else {
            continue;
        };
        let tag = if open == keyword + 1 { close + 1 } else { keyword + 1 };
        let name = |member: usize| decode(&[text.spelling(tag), text.spelling(member)].join(&b'.'));
        let mut members = data_members(text, open + 1, close);
        last.extend(members.pop().map(name));
        inner.extend(members.into_iter().map(name));
    }
    inner.retain(|name| !last.contains(name));
    inner
}

/// The names of the plain data members between `token` and `end`.
fn data_members(text: &SourceText, mut token: usize, end: usize) -> Vec<usize> {
    let (mut names, mut is_data, mut length) = (Vec::new(), true, 0);
    while token < end {
        length += 1;
        match text.spelling(token) {
            b";" => (is_data, length) = (true, 0),
            b"static" | b"typedef" | b"using" | b"friend" => is_data = false,
            b"(" | b"[" | b"{" => token = text.closer(token, LONGEST_STRUCT).unwrap_or(end),
            // A lone word is a macro, which may declare nothing.
            _ if is_data
                && length > 1
                && text.is_name(token)
                && matches!(text.spelling(token + 1), b"[" | b";" | b",") =>
            {
                let is_qualifier =
                    text.spelling(token - 1) == b")" || matches!(text.spelling(token), b"override" | b"noexcept");
                names.extend((!is_qualifier && text.spelling(token - 1) != b"]").then_some(token));
            }
            _ => {}
        }
        token += 1;
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_data_member_makes_an_array_inner() {
        let is_inner = |source: &str| inner_members(&SourceText::new(source.into())).contains("s.a");
        assert!(is_inner("struct s { int a[4]; char b[16]; };") && is_inner("typedef struct { char a[N], b[2]; } s;"));
        for rest in [
            "",
            "PAD;",
            "int size() const;",
            "static char b[4];",
            "\n#if 0\nchar b[2];\n#endif\n",
            "}; struct t { int a[2]; char b[2];",
        ] {
            assert!(!is_inner(&format!("struct s {{ int n; char a[4]; {rest} }};")), "{rest}");
        }
        assert!(!is_inner("void f(struct s *p) { int a[4]; char b[4]; }"));
    }
}
