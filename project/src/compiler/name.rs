//! What a compiler's file name says.

use std::path::Path;

use crate::language::is_among;

/// These compile for the host.
const HOST_PREFIXES: &str = "musl afl hfuzz llvm c89 c99";
const HOST_COMPILERS: &str = "c89 c99 icc icpc icx icpx tcc mpicc mpicxx mpic++";
/// These compile for other machines, and their names have no triple.
const FOREIGN_PREFIXES: &str = "xc8 xc16 xc32 pic30 pic32 tricore";
const FOREIGN_COMPILERS: &str =
    "sdcc xc8 armcc armclang armcl iccarm iccavr icc430 iccrx cl430 cl2000 cl6x c51 cc65 ccrx";

#[derive(Debug, PartialEq, Eq)]
pub enum Machine<'a> {
    Host,
    /// What comes before `-gcc`. It is a triple or an architecture, unless the compiler is a wrapper.
    Prefix(&'a str),
    Foreign,
    Unknown,
}

pub struct Name<'a> {
    pub text: &'a str,
    pub machine: Machine<'a>,
    pub is_gcc: bool,
}

impl<'a> Name<'a> {
    /// `path` is where the compiler is, if it is here.
    pub fn of(compiler: &'a str, path: Option<&Path>) -> Name<'a> {
        let text = compiler.rsplit('/').next().unwrap_or(compiler);
        let Some((prefix, tool)) = split(text) else {
            let machine = match text.trim_end_matches(".exe") {
                "emcc" | "em++" => Machine::Prefix("wasm32-unknown-emscripten"),
                name if is_among(HOST_COMPILERS, name) => Machine::Host,
                name if is_among(FOREIGN_COMPILERS, name) => Machine::Foreign,
                _ => Machine::Unknown,
            };
            return Name { text, machine, is_gcc: false };
        };
        let machine = match prefix {
            _ if prefix.is_empty() || is_among(HOST_PREFIXES, prefix) => Machine::Host,
            _ if is_among(FOREIGN_PREFIXES, prefix) => Machine::Foreign,
            _ => Machine::Prefix(prefix),
        };
        // `cc` is a link to the system's compiler.
        let real = path.filter(|_| is_among("cc c++", tool)).and_then(|path| path.canonicalize().ok());
        let real_tool = real.as_ref().and_then(|path| split(path.file_name()?.to_str()?)).map(|parts| parts.1);
        Name { text, machine, is_gcc: is_among("gcc g++", real_tool.unwrap_or(tool)) }
    }
}

/// The prefix and the tool, without a version or an ending.
fn split(name: &str) -> Option<(&str, &str)> {
    let mut starts = name.rmatch_indices('-').map(|(dash, _)| dash + 1).chain([0]);
    starts.find_map(|start| {
        let tool = name[start..].split(|it: char| it == '-' || it == '.' || it.is_ascii_digit()).next()?;
        let is_tool = is_among("gcc g++ cc c++ clang clang++", tool) && name != "cc65";
        is_tool.then(|| (&name[..start.saturating_sub(1)], tool))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_and_endings_are_no_part_of_a_name() {
        for (text, machine, is_gcc) in [
            ("/usr/bin/gcc-12", Machine::Host, true),
            ("clang++-19", Machine::Host, false),
            ("avr-g++.exe", Machine::Prefix("avr"), true),
            ("x86_64-w64-mingw32-gcc-12-posix", Machine::Prefix("x86_64-w64-mingw32"), true),
            ("xc8-cc", Machine::Foreign, false),
            ("compile.sh", Machine::Unknown, false),
        ] {
            let name = Name::of(text, None);
            assert_eq!((name.machine, name.is_gcc), (machine, is_gcc), "{text}");
        }
    }
}
