//! What clang must be told to read code as one compiler does with one set of flags.

use std::path::Path;

use anyhow::{Result, bail};

use super::dialect;
use super::headers::Headers;
use super::name::{Machine, Name};
use super::target::{Triple, XTENSA};
use crate::command::{Caveat, Command, Gcc, Topic};
use crate::language::Language;

/// Its flags are one word each, and none is about macros or headers.
pub struct Request<'a> {
    pub compiler: &'a str,
    pub directory: &'a Path,
    pub language: Language,
    pub own_flags: Vec<String>,
    pub clang_flags: Vec<String>,
}

#[derive(Default)]
pub struct Profile {
    pub(super) clang_version: u32,
    pub(super) is_gcc: bool,
    /// Whether clang compiles for another machine, to which the build's `-m` flags mean nothing.
    pub(super) is_stand_in: bool,
    /// They come before the build's flags, which can undo them.
    pub(super) defaults: Vec<String>,
    /// `None` leaves them to clang.
    pub(super) headers: Option<Headers>,
    pub(super) disguise: Vec<String>,
    pub(super) caveats: Vec<Caveat>,
    pub gcc: Option<Gcc>,
}

impl Profile {
    /// Without running the compiler, which is at `path` if it is here.
    pub(super) fn by_name(name: &Name, path: Option<&Path>, request: &Request, clang_version: u32) -> Result<Profile> {
        let mut profile = Profile { clang_version, is_gcc: name.is_gcc, ..Profile::default() };
        let flags = &request.clang_flags;
        let names_target = flags.iter().any(|flag| flag.starts_with("--target="));
        let triple = match name.machine {
            Machine::Prefix(prefix) if Triple(prefix).is_known_to_clang() => {
                let triple = Triple(prefix);
                profile.defaults.push(triple.flag(flags));
                if name.is_gcc {
                    profile.defaults.extend(triple.habits(flags).map(Into::into));
                    profile.defaults.extend(triple.fixed_width_types(flags));
                }
                triple
            }
            _ if names_target => return Ok(profile),
            Machine::Prefix(prefix) if prefix.starts_with("xtensa-") => {
                profile.defaults.extend(XTENSA.split(' ').map(Into::into));
                profile.stand_in(prefix, "arm-none-eabi");
                Triple(prefix)
            }
            Machine::Host => return Ok(profile),
            Machine::Prefix(prefix) if prefix.contains('-') => bail!(lacked(name)),
            Machine::Foreign => bail!(lacked(name)),
            Machine::Prefix(_) | Machine::Unknown => {
                let message = format!(
                    "the name '{}' gives no target, so its files were analysed for this machine; see --query-driver",
                    name.text
                );
                profile.caveats.push(Topic::UnknownCompiler.says(message));
                return Ok(profile);
            }
        };
        if triple.is_bare()
            && name.is_gcc
            && !flags.iter().any(|flag| flag.starts_with("--sysroot") || flag == "-nostdinc")
        {
            profile.headers =
                Some(path.map(|path| Headers::beside(path, triple.0, request.language)).unwrap_or_default());
        }
        Ok(profile)
    }

    pub(super) fn stand_in(&mut self, lacked: &str, substitute: &str) {
        self.is_stand_in = true;
        let message = format!(
            "clang lacks the target {lacked}, so its files were analysed for {substitute}, with the same sizes of types"
        );
        self.caveats.push(Topic::StandIn.says(message));
    }

    pub(super) fn add_built_ins(&mut self, adapters: &Path) {
        if self.is_gcc && !self.is_stand_in && self.defaults.iter().any(|flag| flag == "--target=avr") {
            let header = adapters.join("avr/gcc.h");
            self.defaults.extend(["-Xclang", "-include", "-Xclang", &header.to_string_lossy()].map(Into::into));
        }
    }

    /// Completes a command that has the build's flags.
    pub fn apply(&self, command: &mut Command, language: Language) {
        dialect::rename_standards(&mut command.flags);
        if self.is_gcc {
            dialect::follow_gcc(command, language, self.clang_version);
        }
        command.flags.retain(|flag| !(self.is_stand_in && flag.starts_with("-m") && flag != "-mllvm"));
        let mut before = self.defaults.clone();
        if let Some(Headers { early, late }) = &self.headers {
            before.push("-nostdlibinc".into());
            before.extend(late.iter().map(|directory| format!("-idirafter{}", directory.display())));
            command.flags.extend(early.iter().map(|directory| format!("-isystem{}", directory.display())));
            let prefixes = late.iter().map(|directory| format!("system-prefix={}", directory.display()));
            command.options.extend(prefixes.filter(|option| !option.contains(',')));
        }
        command.flags.splice(..0, before);
        command.disguise.clone_from(&self.disguise);
        command.caveats.clone_from(&self.caveats);
    }
}

fn lacked(name: &Name) -> String {
    format!(
        "clang lacks the target of {}; for a GCC, --query-driver finds one with the same sizes of types, \
         or name one with --extra-arg=--target=TRIPLE",
        name.text
    )
}
