//! What the C library's specification says, as far as the optimiser makes use of it.

use solver_shim::{Op as Gate, Term};
use stack_ir::{Op, Value};

use crate::program::Program;
use crate::symbolic::{Atom, Space};

/// They read memory, change nothing and return.
const READERS: &str = "strlen strnlen strcmp strncmp strcasecmp strncasecmp strcoll strchr strrchr strstr strspn \
                       strcspn strpbrk memchr memrchr memcmp bcmp atoi atol atoll atof getenv wcslen ferror";

/// They touch no memory that the program can see.
const ALLOCATORS: &str = "malloc calloc aligned_alloc valloc";

/// They may set `errno` all the same, which the optimiser disregards.
const FALLIBLE: &str = "atoi atol atoll atof strcoll free";

pub fn may_set_errno(name: &str) -> bool {
    allocates(name) || FALLIBLE.split_whitespace().any(|known| known == name)
}

pub fn only_reads(name: &str) -> bool {
    READERS.split_whitespace().any(|known| known == name)
}

pub fn allocates(name: &str) -> bool {
    ALLOCATORS.split_whitespace().any(|known| known == name)
}

/// The name of the library's function that `call` calls.
pub fn callee<'a>(program: &Program<'a>, call: Value) -> Option<&'a str> {
    let (id, module) = (program.function.callee(call)?, program.version.module);
    let is_builtin = matches!(program.function.op(call), Op::Call(flags) if flags.may_be_builtin);
    (is_builtin && module.declarations[id].is_library).then_some(&module.symbols.globals[id].name)
}

pub fn is_allocator(program: &Program, call: Value) -> bool {
    callee(program, call).is_some_and(|name| allocates(name) || ["realloc", "strdup", "_Znwm", "_Znam"].contains(&name))
}

/// The bytes of a constant from `pointer` on, if it points into one that holds only numbers.
pub fn constant_bytes(space: &mut Space, pointer: Term, most: usize) -> Option<Vec<u8>> {
    let sum = space.math.sum(pointer);
    let [(variable, 1)] = sum.parts[..] else { return None };
    let &Atom::Address(id) = space.atom(variable)? else { return None };
    let table = space.objects[id].table.as_ref().filter(|table| table.holes.is_empty())?;
    let places = usize::try_from(sum.constant).ok()?..usize::try_from(space.objects[id].size?).ok()?;
    Some(places.take(most).map(|at| table.bytes.get(at).copied().unwrap_or(0)).collect())
}

pub fn constant_string(space: &mut Space, pointer: Term) -> Option<Vec<u8>> {
    let mut bytes = constant_bytes(space, pointer, 1 << 16)?;
    bytes.truncate(bytes.iter().position(|&byte| byte == 0)?);
    Some(bytes)
}

/// The bytes and the end of a choice between short constant strings of one length, the first in the lowest bits.
pub fn short_string(space: &mut Space, pointer: Term) -> Option<Term> {
    if let (Gate::Ite, &[condition, then, otherwise]) = (space.math.op(pointer), space.math.operands(pointer)) {
        let (then, otherwise) = (short_string(space, then)?, short_string(space, otherwise)?);
        return (space.math.width(then) == space.math.width(otherwise))
            .then(|| space.math.ite(condition, then, otherwise));
    }
    let bytes = constant_string(space, pointer).filter(|bytes| bytes.len() < 8)?;
    let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u128::from(byte));
    Some(space.math.constant(8 * (bytes.len() as u32 + 1), word))
}

/// One form for all calls that write the same to a stream, if their results are not used: a name and arguments.
pub fn as_output(space: &mut Space, name: &str, arguments: &[Term]) -> Option<(String, Vec<Term>)> {
    enum Text {
        Bytes(Vec<u8>),
        Character(Term),
        String(Term, &'static str),
    }
    let mut formatted = |format: Term, rest: &[Term]| match (&constant_string(space, format)?[..], rest) {
        (b"%c", &[character]) => Some(Text::Character(character)),
        (b"%s", &[string]) => Some(Text::String(string, "")),
        (b"%s\n", &[string]) => Some(Text::String(string, "\n")),
        (b"%%", _) => Some(Text::Bytes(b"%".into())),
        (text, _) => (!text.contains(&b'%')).then(|| Text::Bytes(text.into())),
    };
    let (stream, text) = match (name, arguments) {
        ("printf", &[format, ref rest @ ..]) => (None, formatted(format, rest)?),
        ("fprintf", &[stream, format, ref rest @ ..]) => (Some(stream), formatted(format, rest)?),
        ("puts", &[string]) => (None, Text::String(string, "\n")),
        ("fputs", &[string, stream]) => (Some(stream), Text::String(string, "")),
        ("putchar", &[character]) => (None, Text::Character(character)),
        ("fputc", &[character, stream]) => (Some(stream), Text::Character(character)),
        ("fwrite", &[bytes, size, count, stream]) => {
            let length = space.math.as_constant(size)?.checked_mul(space.math.as_constant(count)?)? as usize;
            (Some(stream), Text::Bytes(constant_bytes(space, bytes, length).filter(|it| it.len() == length)?))
        }
        _ => return None,
    };
    let written = |bytes: &[u8]| format!("write \"{}\"", bytes.escape_ascii());
    let (name, argument) = match text {
        Text::Bytes(bytes) => (written(&bytes), None),
        Text::Character(character) => match space.math.as_constant(character) {
            Some(byte) => (written(&[byte as u8]), None),
            None => ("write a character".into(), Some(space.math.resize(character, 8, false))),
        },
        Text::String(string, end) => match constant_string(space, string) {
            Some(bytes) => (written(&[&bytes, end.as_bytes()].concat()), None),
            None => (format!("write a string and {end:?}"), Some(string)),
        },
    };
    Some((name, stream.into_iter().chain(argument).collect()))
}
