//! Clang's flags for the machine that a triple of GCC's names.

use crate::language::{is_among, starts_with_any};

/// What the names of clang's architectures start with.
const ARCHITECTURES: &str = "aarch64 arm thumb avr bpf hexagon i386 i486 i586 i686 loongarch m68k mips msp430 powerpc \
    ppc riscv s390x sparc wasm x86_64 amd64";
const BARE_ENDINGS: &str = "elf eabi eabihf none embed avr msp430";

/// Targets that may stand in for one that clang lacks. Between them they have the
/// usual data models, in both byte orders.
pub const STAND_INS: [&str; 6] =
    ["arm-none-eabi", "armeb-none-eabi", "riscv64-unknown-elf", "aarch64_be-none-elf", "msp430", "avr"];

/// Xtensa has the sizes and alignments of ARM, but for `wchar_t`.
pub const XTENSA: &str = "--target=arm-none-eabi -fshort-wchar -U__arm__ -U__arm -U__ARMEL__ -U__ARM_ARCH -U__ARM_EABI__ \
    -D__xtensa__ -D__XTENSA__ -D__XTENSA_EL__";

#[derive(Clone, Copy)]
pub struct Triple<'a>(pub &'a str);

impl Triple<'_> {
    pub fn is_known_to_clang(self) -> bool {
        starts_with_any(ARCHITECTURES, self.0) && !self.0.starts_with("avr32")
    }

    /// Whether it has no operating system, whose headers clang might find.
    pub fn is_bare(self) -> bool {
        !self.0.contains("linux") && self.0.rsplit('-').next().is_some_and(|last| is_among(BARE_ENDINGS, last))
    }

    /// The flag that chooses it. One GCC serves both widths of RISC-V.
    pub fn flag(self, flags: &[String]) -> String {
        if !self.0.starts_with("riscv") {
            return format!("--target={}", self.0);
        }
        let width = |flag: &String| match flag {
            _ if starts_with_any("-march=rv32 -mabi=ilp32", flag) => Some(32),
            _ => starts_with_any("-march=rv64 -mabi=lp64", flag).then_some(64),
        };
        let width = flags.iter().rev().find_map(width).unwrap_or(if self.0.starts_with("riscv64") { 64 } else { 32 });
        let system = self.0.split_once('-').filter(|_| !self.is_bare()).map_or("unknown-elf", |parts| parts.1);
        format!("--target=riscv{width}-{system}")
    }

    /// What GCC does on this machine without being told, and clang does not.
    pub fn habits(self, flags: &[String]) -> Option<&'static str> {
        let has_small_enums = starts_with_any("arm thumb", self.0)
            && self.0.contains("eabi")
            && self.is_bare()
            && !flags.iter().any(|flag| flag == "-mabi=aapcs-linux");
        match self.0 {
            _ if has_small_enums => Some("-fshort-enums"),
            triple => starts_with_any("avr msp430", triple).then_some("-fno-delete-null-pointer-checks"),
        }
    }

    /// Without an operating system, GCC makes `int32_t` a `long` where that has 32 bits.
    pub fn fixed_width_types(self, flags: &[String]) -> Vec<String> {
        let is_long =
            self.is_bare() && starts_with_any("--target=arm --target=thumb --target=riscv32", &self.flag(flags));
        let types = [("INT", "long int"), ("UINT", "long unsigned int")].into_iter().filter(|_| is_long);
        let macros =
            types.flat_map(|(sign, ty)| ["32", "_LEAST32"].map(|width| (format!("__{sign}{width}_TYPE__"), ty)));
        macros.flat_map(|(name, ty)| [format!("-U{name}"), format!("-D{name}={ty}")]).collect()
    }
}
