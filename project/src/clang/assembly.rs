//! Lets clang accept inline assembly that only GCC knows. No code is made of it, so all that counts is which operands
//! it reads and writes. Clang is given copies of the files, in which every byte keeps its place.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use memchr::memmem;
use stack_source::Lines;

use crate::command::Command;
use crate::{files, overlay};

pub struct Rewrites<'a> {
    scratch: &'a Path,
    /// By the name that clang has for the original.
    copies: BTreeMap<String, PathBuf>,
}

#[derive(Clone, Copy)]
enum Fault<'a> {
    Constraint(&'a str),
    Register(&'a str),
    /// Such as AVR's `%~`.
    Escape,
    /// GCC lets such a function have statements of C.
    Naked,
}

impl<'a> Rewrites<'a> {
    pub fn new(scratch: &'a Path) -> Rewrites<'a> {
        Rewrites { scratch, copies: BTreeMap::new() }
    }

    pub fn flags(&self) -> impl Iterator<Item = String> {
        self.copies.iter().flat_map(|(original, copy)| overlay::remap(original.as_ref(), copy))
    }

    /// Whether the errors showed anything to mend.
    pub fn mend(&mut self, errors: &str, command: &Command) -> Result<bool> {
        let (mut fault, mut places) = (None, Vec::new());
        // The notes after an error lead into the macros that hold the text.
        for (file, line, column, words) in errors.lines().filter_map(diagnostic) {
            if !words.starts_with("note: ") {
                fault = fault_of(words);
            }
            places.extend(fault.map(|fault| (file, fault, line, column)));
        }
        let mut has_changed = false;
        for file in BTreeSet::from_iter(places.iter().map(|place| place.0)) {
            let own = files::resolve(&command.directory.join(file));
            let path = self.copies.get(file).or(command.overlay.get(&own)).unwrap_or(&own);
            let Ok(before) = std::fs::read(path) else { continue };
            let (mut text, lines) = (before.clone(), Lines::of(&before));
            for &(_, fault, line, column) in places.iter().filter(|place| place.0 == file) {
                rewrite(&mut text, fault, lines.range(line).and_then(|mut range| range.nth(column.checked_sub(1)?)));
            }
            if text != before {
                let copy = self.scratch.join(format!("copy-{}", self.copies.len()));
                std::fs::write(self.copies.entry(file.into()).or_insert(copy), text)?;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }
}

/// The file, line, column and words.
fn diagnostic(text: &str) -> Option<(&str, usize, usize, &str)> {
    let end = [": error: ", ": note: "].iter().filter_map(|severity| text.find(severity)).min()?;
    let mut parts = text[..end].rsplitn(3, ':');
    let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    Some((parts.next()?, line, column, &text[end + 2..]))
}

fn fault_of(words: &str) -> Option<Fault<'_>> {
    let quoted_after = |start| words.split_once(start)?.1.split('\'').next();
    let is_about_register = words.contains("unknown register name") || words.contains("global register variables");
    let register = quoted_after("'").filter(|_| is_about_register).map(Fault::Register);
    let escape = words.contains("invalid % escape").then_some(Fault::Escape);
    let naked = words.contains("in naked function").then_some(Fault::Naked);
    quoted_after("constraint '").map(Fault::Constraint).or(register).or(escape).or(naked)
}

/// `at` is where clang complained.
fn rewrite(text: &mut [u8], fault: Fault, at: Option<usize>) {
    match fault {
        Fault::Constraint(constraint) => {
            // `X` allows any operand.
            let modifiers = String::from_iter(constraint.chars().filter(|letter| "=+&".contains(*letter)));
            for (start, end) in literals(text, constraint) {
                if text[end..].iter().find(|byte| !byte.is_ascii_whitespace() && **byte != b'\\') == Some(&b'(') {
                    overwrite(&mut text[start..end], &format!("\"{modifiers}X\""));
                }
            }
        }
        Fault::Register(name) => {
            for (start, end) in literals(text, name) {
                let before = text[..start].iter().rfind(|byte| !byte.is_ascii_whitespace() && **byte != b'\\');
                let statement = text[..start].iter().rposition(|byte| b";{}".contains(byte)).unwrap_or(0);
                match (before, memmem::rfind(&text[statement..start], b"register")) {
                    // Anything may change a variable in a register.
                    (Some(b'('), Some(word)) => overwrite(&mut text[statement + word..][..8], "volatile"),
                    // Each target has a register with this number.
                    (Some(b':' | b','), _) => overwrite(&mut text[start..end], "\"0\""),
                    _ => {}
                }
            }
        }
        Fault::Naked => {
            for (name, other) in [("naked", "used"), ("__naked__", "__used__")] {
                if let Some(at) = at.filter(|&at| text[at..].starts_with(name.as_bytes())) {
                    overwrite(&mut text[at..at + name.len()], other);
                }
            }
        }
        Fault::Escape => {
            let near = at.into_iter().flat_map(|at| [at.saturating_sub(1), at]);
            if let Some(sign) = near.into_iter().find(|&at| text[at] == b'%') {
                text[sign] = b' ';
            }
        }
    }
}

/// Where the string literals with this content start and end.
fn literals(text: &[u8], content: &str) -> Vec<(usize, usize)> {
    let literal = format!("\"{content}\"");
    memmem::find_iter(text, &literal).map(|start| (start, start + literal.len())).collect()
}

/// Fills up with spaces. What does not fit is not written.
fn overwrite(place: &mut [u8], text: &str) {
    if text.len() <= place.len() {
        place.fill(b' ');
        place[..text.len()].copy_from_slice(text.as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_operands_and_registers_change_and_nothing_moves() {
        let mut text = br#"puts("=&Uv"); register int r asm("a12"); asm("" : "=&Uv" (x) : : "a12");"#.to_vec();
        for words in ["error: invalid output constraint '=&Uv' in asm", "error: unknown register name 'a12' in asm"] {
            rewrite(&mut text, fault_of(words).unwrap(), None);
        }
        assert_eq!(text, br#"puts("=&Uv"); volatile int r asm("a12"); asm("" : "=&X"  (x) : : "0"  );"#);
    }
}
