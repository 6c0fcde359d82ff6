//! Flags that clang spells differently from the build's compiler, or that mean something else to it.

use crate::command::Command;
use crate::language::{Language, is_among};

/// Every clang knows the older names of these standards.
const RENAMED: [(&str, &str); 4] = [("c23", "c2x"), ("gnu23", "gnu2x"), ("c++23", "c++2b"), ("gnu++23", "gnu++2b")];
const SYNONYMS: [(&str, &str); 2] = [("-fno-hosted", "-ffreestanding"), ("-fno-freestanding", "-fhosted")];

/// Before this version, clang's `-fwrapv` covers pointers, and no flag covers them alone.
const PARTS_POINTERS_FROM_INTEGERS: u32 = 20;

pub fn rename_standards(flags: &mut [String]) {
    for flag in flags {
        if let Some((_, older)) = RENAMED.iter().find(|names| flag.strip_prefix("-std=") == Some(names.0)) {
            *flag = format!("-std={older}");
        }
    }
}

/// Of flags that contradict each other, the last counts.
pub fn follow_gcc(command: &mut Command, language: Language, clang_version: u32) {
    for flag in command.flags.iter_mut() {
        if let Some((_, synonym)) = SYNONYMS.iter().find(|names| names.0 == flag) {
            *flag = (*synonym).into();
        }
    }
    let (mut integers_wrap, mut pointers_wrap, mut traps, mut has_unsigned_fields) = (false, false, false, false);
    command.flags.retain(|flag| {
        match flag.as_str() {
            "-fwrapv" => (integers_wrap, traps) = (true, false),
            "-fno-wrapv" => integers_wrap = false,
            "-ftrapv" => (integers_wrap, traps) = (false, true),
            "-fno-trapv" => traps = false,
            "-fwrapv-pointer" => pointers_wrap = true,
            "-fno-wrapv-pointer" => pointers_wrap = false,
            "-fno-strict-overflow" => (integers_wrap, pointers_wrap, traps) = (true, true, false),
            "-fstrict-overflow" => (integers_wrap, pointers_wrap) = (false, false),
            "-funsigned-bitfields" | "-fno-signed-bitfields" => has_unsigned_fields = true,
            "-fsigned-bitfields" | "-fno-unsigned-bitfields" => has_unsigned_fields = false,
            _ => return !is_idle(flag, language),
        }
        false
    });
    let can_part = clang_version >= PARTS_POINTERS_FROM_INTEGERS;
    let chosen =
        |pairs: &[(bool, &str)]| Vec::from_iter(pairs.iter().filter(|pair| pair.0).map(|pair| pair.1.to_owned()));
    command.flags.extend(chosen(&[
        (integers_wrap, "-fwrapv"),
        (pointers_wrap && can_part, "-fwrapv-pointer"),
        (traps, "-ftrapv"),
        (has_unsigned_fields, "-fno-discard-value-names"),
    ]));
    command.options.extend(chosen(&[
        (pointers_wrap && !can_part, "wrapv-pointer"),
        (integers_wrap && !pointers_wrap && !can_part, "no-wrapv-pointer"),
        (has_unsigned_fields, "unsigned-bitfields"),
    ]));
}

/// GCC passes over a standard of the other language, and may choose either unit for floats. Clang stops at both.
fn is_idle(flag: &str, language: Language) -> bool {
    let is_of_other_language = flag.starts_with("-std=") && flag.contains("++") != (language == Language::Cpp);
    let units = flag.strip_prefix("-mfpmath=");
    is_of_other_language || units.is_some_and(|units| is_among("both sse,387 sse+387 387,sse 387+sse", units))
}
