//! A compiler's predefined macros, and the flags that give clang those of another.

use std::collections::BTreeMap;

use crate::language::{Language, is_among, starts_with_any};

/// These say which compiler it is.
const IDENTITY_PREFIXES: &str = "__GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__ __GNUG__ __VERSION__ __clang __llvm__";
/// These describe clang's own types, built-in functions and features, which a macro does not change.
const FIXED_PREFIXES: &str = "__cpp_ __has_ __STDCPP_ __STDC_EMBED __STDC_NO_ __STDC_UTF __SIZEOF_ __FLT __DBL __LDBL __DEC \
    __BFLT __FLOAT128 __GXX_ __GCC_ASM_FLAG __BUILTIN_AVR __FLASH __MEMX __flash __seg_ __SEG_ __ARM_ACLE __SIZE_TYPE__ \
    __PTRDIFF_TYPE__ __WCHAR_TYPE__ __CHAR8_TYPE__ __CHAR16_TYPE__ __CHAR32_TYPE__ _STDC_PREDEF_H";
/// Clang's own headers need these, whether or not the other compiler has them.
const NEEDED_PARTS: &str = "_FMT _C_SUFFIX _C _WIDTH __CLANG_ATOMIC __OPENCL __MEMORY_SCOPE __FPCLASS __BITINT __GCC_";
const SIZES: &str = "__CHAR_BIT__ __SIZEOF_SHORT__ __SIZEOF_INT__ __SIZEOF_LONG__ __SIZEOF_LONG_LONG__ __SIZEOF_POINTER__ \
    __SIZEOF_SIZE_T__ __SIZEOF_FLOAT__ __SIZEOF_DOUBLE__ __BYTE_ORDER__";

/// For each name, its parameters with their brackets, and its text.
pub struct Macros(BTreeMap<String, (String, String)>);

#[derive(Default)]
pub struct Changes {
    pub of_identity: Vec<String>,
    pub of_target: Vec<String>,
}

impl Macros {
    /// From the output of `-dM`.
    pub fn parse(text: &str) -> Macros {
        let definitions = text.lines().filter_map(|line| line.strip_prefix("#define ")).map(|definition| {
            let (head, body) = definition.split_once(' ').unwrap_or((definition, ""));
            let (name, parameters) = head.split_at(head.find('(').unwrap_or(head.len()));
            (name.to_owned(), (parameters.to_owned(), body.to_owned()))
        });
        Macros(definitions.collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|definition| definition.1.as_str())
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.trim_end_matches('L').parse().ok()
    }

    /// Other compilers claim to be GCC too.
    pub fn gcc_version(&self) -> Option<u32> {
        let mut others = "__clang__ __INTEL_COMPILER __NVCOMPILER __TI_COMPILER_VERSION__".split(' ');
        self.number("__GNUC__").filter(|_| others.all(|name| self.get(name).is_none()))
    }

    /// The flag for the standard that they announce.
    pub fn standard(&self, language: Language) -> String {
        let (name, known): (_, &[(u32, &str)]) = match language {
            Language::C => (
                "__STDC_VERSION__",
                &[(199409, "89"), (199901, "99"), (201112, "11"), (201710, "17"), (u32::MAX, "2x")],
            ),
            Language::Cpp => (
                "__cplusplus",
                &[
                    (199711, "++98"),
                    (201103, "++11"),
                    (201402, "++14"),
                    (201703, "++17"),
                    (202002, "++20"),
                    (u32::MAX, "++2b"),
                ],
            ),
        };
        let date = self.number(name).unwrap_or(0);
        let year = known.iter().find(|pair| date <= pair.0).map_or("", |pair| pair.1);
        format!("-std={}{year}", if self.get("__STRICT_ANSI__").is_some() { "c" } else { "gnu" })
    }

    pub fn has_sizes_of(&self, other: &Macros) -> bool {
        SIZES.split(' ').all(|name| self.get(name).is_none() || self.get(name) == other.get(name))
    }

    /// The flags that turn `clangs` into these.
    pub fn changes_from(&self, clangs: &Macros) -> Changes {
        let is_needed = |name: &str| {
            NEEDED_PARTS.split(' ').any(|part| if part == "_C" { name.ends_with(part) } else { name.contains(part) })
        };
        let dropped = clangs.0.keys().filter(|&name| !self.0.contains_key(name) && !is_needed(name));
        let changed = self.0.iter().filter(|&(name, definition)| clangs.0.get(name) != Some(definition));
        let mut changes = Changes::default();
        for name in dropped.chain(changed.map(|pair| pair.0)).filter(|name| !starts_with_any(FIXED_PREFIXES, name)) {
            let is_identity =
                starts_with_any(IDENTITY_PREFIXES, name) || is_among("__cplusplus __STDC_VERSION__", name);
            let flags = if is_identity { &mut changes.of_identity } else { &mut changes.of_target };
            flags.extend(clangs.0.contains_key(name).then(|| format!("-U{name}")));
            flags.extend(self.0.get(name).map(|(parameters, body)| format!("-D{name}{parameters}={body}")));
        }
        changes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clang_takes_on_versions_and_types_but_keeps_its_features() {
        let gcc = "#define __GNUC__ 12\n#define __INT32_TYPE__ long int\n#define __INT32_C(c) c ## L\n#define __cpp_x 2\n\
                   #define __STDC_VERSION__ 201710L\n#define __FLT32_DIG__ 6\n";
        let clang = "#define __GNUC__ 4\n#define __clang__ 1\n#define __INT32_TYPE__ int\n#define __INT32_FMTd__ \"d\"\n\
                     #define __cpp_x 1\n#define __STDC_VERSION__ 201710L\n#define __riscv 1\n";
        let (gcc, clang) = (Macros::parse(gcc), Macros::parse(clang));
        let changes = gcc.changes_from(&clang);
        assert_eq!(changes.of_identity, ["-U__clang__", "-U__GNUC__", "-D__GNUC__=12"]);
        assert_eq!(
            changes.of_target,
            ["-U__riscv", "-D__INT32_C(c)=c ## L", "-U__INT32_TYPE__", "-D__INT32_TYPE__=long int"]
        );
        assert_eq!((gcc.gcc_version(), clang.gcc_version()), (Some(12), None));
        assert_eq!(
            (gcc.standard(Language::C), gcc.standard(Language::Cpp)),
            ("-std=gnu17".into(), "-std=gnu++98".into())
        );
    }
}
