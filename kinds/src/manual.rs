//! Keeps `docs/kinds.md` equal to the table. `UPDATE_DOCS=1 cargo test -p stack-kinds` rewrites it.

use super::Kind;

const INTRODUCTION: &str = "# Kinds

<!-- Generated from kinds/src/lib.rs by `UPDATE_DOCS=1 cargo test -p stack-kinds`. -->

Each finding ends with the kinds of undefined behaviour that cause it. `stack-scan --explain KIND` prints
a section of this page, and [limits.md](limits.md) says what is not found.
";

#[test]
fn the_page_of_kinds_matches_the_table() {
    let page = Kind::ALL.iter().fold(INTRODUCTION.to_owned(), |page, kind| page + "\n" + &kind.manual());
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/kinds.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "docs/kinds.md is out of date");
}
