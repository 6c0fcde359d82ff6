//! What a function's name says of a call of it.

use stack_ir::{Declaration, Operator};

#[derive(Clone, Copy, PartialEq)]
pub enum Callee {
    /// Any function at all.
    Unknown,
    Integer(Intrinsic),
    Bytes(ByteFunction),
    Assume,
    LifetimeStart,
    LifetimeEnd,
    /// It does nothing, and may give any answer.
    Hint,
    /// It is not interpreted, but cannot do just anything either. So it is with volatile accesses and assembly.
    Library(Library),
    Unsupported,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Intrinsic {
    Identity,
    Absolute,
    Least { signed: bool },
    Greatest { signed: bool },
    Order { signed: bool },
    Ones,
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
    ReverseBits,
    FunnelLeft,
    FunnelRight,
    Checked { operator: Operator, signed: bool },
    Saturating { operator: Operator, signed: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub enum ByteFunction {
    Fill,
    Copy,
    Move,
    CompareBytes,
    /// Like `bcmp`, which tells only whether they differ.
    TestBytes,
    FindByte,
    Length,
    CompareStrings,
    ComparePrefixes,
    FindCharacter,
    CopyString,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Library {
    /// One of those that can stand for each other, as `puts` can for `printf`.
    Prints,
    /// Like `sprintf`, which can stand for a copy.
    Formats,
    ReadsCharacter,
    /// It gives 0, or -1 if it fails.
    GivesStatus,
    Allocates,
    Frees,
    Other,
}

impl Callee {
    pub fn named(name: &str, declaration: &Declaration) -> Callee {
        if let Some(rest) = name.strip_prefix("llvm.") {
            intrinsic(rest)
        } else if declaration.is_library || is_of_c_library(name) {
            library(name, declaration)
        } else if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            Callee::Unknown
        } else {
            Callee::Library(Library::Other)
        }
    }
}

/// LLVM does not list these, but they cannot do just anything either.
fn is_of_c_library(name: &str) -> bool {
    name.starts_with("__isoc") || name.starts_with("__cxa_") || (name.starts_with("__") && name.ends_with("_chk"))
}

fn intrinsic(name: &str) -> Callee {
    let (stem, rest) = name.split_once('.').unwrap_or((name, ""));
    let signed = stem.starts_with('s');
    let arithmetic = |operator| match rest.split('.').next() {
        Some("with") => Callee::Integer(Intrinsic::Checked { operator, signed }),
        Some("sat") => Callee::Integer(Intrinsic::Saturating { operator, signed }),
        _ => Callee::Unsupported,
    };
    match stem {
        "expect" => Callee::Integer(Intrinsic::Identity),
        "abs" => Callee::Integer(Intrinsic::Absolute),
        "smin" | "umin" => Callee::Integer(Intrinsic::Least { signed }),
        "smax" | "umax" => Callee::Integer(Intrinsic::Greatest { signed }),
        "scmp" | "ucmp" => Callee::Integer(Intrinsic::Order { signed }),
        "ctpop" => Callee::Integer(Intrinsic::Ones),
        "ctlz" => Callee::Integer(Intrinsic::LeadingZeros),
        "cttz" => Callee::Integer(Intrinsic::TrailingZeros),
        "bswap" => Callee::Integer(Intrinsic::SwapBytes),
        "bitreverse" => Callee::Integer(Intrinsic::ReverseBits),
        "fshl" => Callee::Integer(Intrinsic::FunnelLeft),
        "fshr" => Callee::Integer(Intrinsic::FunnelRight),
        "sadd" | "uadd" => arithmetic(Operator::Add),
        "ssub" | "usub" => arithmetic(Operator::Sub),
        "smul" | "umul" => arithmetic(Operator::Mul),
        "memset" | "memcpy" | "memmove" if !rest.starts_with('p') && !rest.starts_with("inline") => Callee::Unsupported,
        "memset" if !rest.starts_with("pattern") => Callee::Bytes(ByteFunction::Fill),
        "memcpy" => Callee::Bytes(ByteFunction::Copy),
        "memmove" => Callee::Bytes(ByteFunction::Move),
        "assume" => Callee::Assume,
        "lifetime" if rest.starts_with("start") => Callee::LifetimeStart,
        "lifetime" => Callee::LifetimeEnd,
        "objectsize" | "prefetch" | "donothing" | "sideeffect" => Callee::Hint,
        "is" if rest.starts_with("constant") => Callee::Hint,
        "experimental" if rest.starts_with("noalias") => Callee::Hint,
        _ => Callee::Unsupported,
    }
}

fn library(name: &str, declaration: &Declaration) -> Callee {
    match name.strip_suffix("_unlocked").unwrap_or(name) {
        _ if !declaration.is_library => Callee::Library(Library::Other),
        "memset" => Callee::Bytes(ByteFunction::Fill),
        "memcpy" => Callee::Bytes(ByteFunction::Copy),
        "memmove" => Callee::Bytes(ByteFunction::Move),
        "memcmp" => Callee::Bytes(ByteFunction::CompareBytes),
        "bcmp" => Callee::Bytes(ByteFunction::TestBytes),
        "memchr" => Callee::Bytes(ByteFunction::FindByte),
        "strlen" => Callee::Bytes(ByteFunction::Length),
        "strcmp" => Callee::Bytes(ByteFunction::CompareStrings),
        "strncmp" => Callee::Bytes(ByteFunction::ComparePrefixes),
        "strchr" => Callee::Bytes(ByteFunction::FindCharacter),
        "strcpy" => Callee::Bytes(ByteFunction::CopyString),
        "printf" | "puts" | "putchar" | "fprintf" | "fputs" | "fputc" | "putc" | "fwrite" => {
            Callee::Library(Library::Prints)
        }
        "sprintf" | "snprintf" | "strcat" | "strncat" | "strncpy" | "stpcpy" | "mempcpy" | "bzero" | "bcopy" => {
            Callee::Library(Library::Formats)
        }
        "getchar" | "getc" | "fgetc" => Callee::Library(Library::ReadsCharacter),
        "fclose" | "fflush" | "remove" | "rename" | "unlink" => Callee::Library(Library::GivesStatus),
        "malloc" => Callee::Library(Library::Allocates),
        "free" => Callee::Library(Library::Frees),
        _ if name.starts_with("_Zd") => Callee::Library(Library::Frees),
        _ => Callee::Library(Library::Other),
    }
}
