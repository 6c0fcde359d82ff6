//! Asks a compiler about itself, and finds the flags with which clang gives the same answer.

use std::path::{Path, PathBuf};
use std::process;

use anyhow::{Context, Result, bail, ensure};

use super::headers::Headers;
use super::macros::Macros;
use super::profile::{Profile, Request};
use super::target::{STAND_INS, Triple};
use crate::clang::Clang;
use crate::command::{Command, Gcc};
use crate::language::{Language, starts_with_any};
use crate::{files, lookups};

/// GCC 11 gave this attribute arguments, which only serve its warnings.
const WITHOUT_DEALLOCATOR: &str = "-D__malloc__(...)=__malloc__";

pub struct Answer {
    triple: String,
    macros: Macros,
    directories: Vec<PathBuf>,
    /// The flags that GCC was given, and those that it was configured to add.
    completed_flags: Vec<String>,
}

pub fn ask(program: &Path, request: &Request, clang: &Clang) -> Result<Answer> {
    let scratch = crate::process::scratch()?;
    let (mut command, output) = (process::Command::new(program), scratch.path().join("macros"));
    command.args(&request.own_flags).args(["-E", "-dM", "-v", request.language.flag(), "/dev/null", "-o"]).arg(&output);
    command.env("LC_ALL", "C").current_dir(scratch.path());
    let finished = crate::process::run(command, scratch.path(), clang.timeout())?;
    ensure!(finished.status.success(), finished.complaint());
    let after = |start: &str| finished.errors.lines().find_map(|line| line.strip_prefix(start));
    Ok(Answer {
        triple: after("Target: ").context("it names no target")?.trim().into(),
        macros: Macros::parse(&files::read_text(&output)?),
        directories: lookups::searched(&finished.errors).map(|directory| files::resolve(directory.as_ref())).collect(),
        completed_flags: after("COLLECT_GCC_OPTIONS=").and_then(shlex::split).unwrap_or_default(),
    })
}

impl Answer {
    pub fn profile(&self, program: &Path, request: &Request, clang: &Clang) -> Result<Profile> {
        let (triple, version) = (Triple(&self.triple), self.macros.gcc_version());
        let own = triple.is_known_to_clang().then_some(None);
        for stand_in in own.into_iter().chain(STAND_INS.map(Some)) {
            let mut profile =
                Profile { clang_version: clang.toolchain().version, is_gcc: version.is_some(), ..Profile::default() };
            match stand_in {
                None => {
                    profile.defaults.push(triple.flag(&self.completed_flags));
                    profile.defaults.extend(self.configured(&request.clang_flags));
                }
                Some(substitute) => {
                    profile.defaults.push(format!("--target={substitute}"));
                    profile.stand_in(&self.triple, substitute);
                }
            }
            profile.defaults.extend(triple.habits(&self.completed_flags).filter(|_| profile.is_gcc).map(Into::into));
            profile.defaults.extend(self.conventions(request.language));
            let Some(clangs) = macros_of(clang, &profile, request).filter(|it| self.macros.has_sizes_of(it)) else {
                continue;
            };

            let changes = self.macros.changes_from(&clangs);
            profile.defaults.extend(changes.of_target);
            profile.disguise = changes.of_identity;
            profile.disguise.extend(version.filter(|&version| version >= 11).map(|_| WITHOUT_DEALLOCATOR.into()));
            profile.headers = Some(Headers::listed(&self.directories, &clang.toolchain().adapters()));
            profile.gcc = version.map(|version| Gcc {
                program: program.into(),
                name: format!("gcc {version}"),
                language: request.language,
                text_flags: Vec::new(),
                flags: request.own_flags.clone(),
                optimises_at_link_time: false,
            });
            return Ok(profile);
        }
        let size = |name| self.macros.number(&format!("__SIZEOF_{name}__")).unwrap_or(0);
        let [int, long, pointer, double] = ["INT", "LONG", "POINTER", "DOUBLE"].map(size);
        bail!(
            "clang has no target with the sizes of {}: {int} bytes for int, {long} for long, {pointer} for a pointer \
             and {double} for double",
            self.triple
        )
    }

    /// The choices of processor and calling convention that the build leaves to the compiler.
    fn configured(&self, given: &[String]) -> Vec<String> {
        let is_given = |names: &str| given.iter().any(|flag| starts_with_any(names, flag));
        let open = ["-march= -mcpu=", "-mabi=", "-mfloat-abi=", "-mfpu=", "-mthumb -marm"]
            .into_iter()
            .filter(|names| !is_given(names));
        open.filter_map(|names| self.completed_flags.iter().find(|flag| starts_with_any(names, flag)).cloned())
            .collect()
    }

    /// What the macros show, and a flag of clang's can set.
    fn conventions(&self, language: Language) -> Vec<String> {
        let macros = &self.macros;
        let sign = if macros.get("__CHAR_UNSIGNED__").is_some() { "-funsigned-char" } else { "-fsigned-char" };
        let has_short_wchar =
            macros.number("__SIZEOF_WCHAR_T__") == Some(2) && macros.number("__SIZEOF_INT__") != Some(2);
        let has_wide_double = self.triple == "avr" && macros.number("__SIZEOF_DOUBLE__") == Some(8);
        let flags = [Some(sign), has_short_wchar.then_some("-fshort-wchar"), has_wide_double.then_some("-mdouble=64")];
        flags.into_iter().flatten().map(Into::into).chain([macros.standard(language)]).collect()
    }
}

/// `None` if clang cannot compile for that target.
fn macros_of(clang: &Clang, profile: &Profile, request: &Request) -> Option<Macros> {
    let flags = request.clang_flags.clone();
    let mut command =
        Command { directory: request.directory.into(), file: "/dev/null".into(), flags, ..Command::default() };
    profile.apply(&mut command, request.language);
    command.flags.push(request.language.flag().into());
    Some(Macros::parse(&clang.macros(&command).ok()?))
}
