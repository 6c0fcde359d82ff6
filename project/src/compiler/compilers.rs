//! Works out a profile once for each compiler and set of flags.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow};

use super::name::Name;
use super::permission::{self, Permission};
use super::profile::{Profile, Request};
use super::query;
use crate::clang::Clang;
use crate::command::Topic;
use crate::console::Program;
use crate::language::Language;
use crate::memo::Memo;

type Key = (PathBuf, Language, Vec<Result<String, String>>, Vec<String>);

pub struct Compilers<'a> {
    clang: &'a Clang,
    permission: Permission,
    profiles: Memo<Key, Result<Arc<Profile>, String>>,
    /// For each compiler that has been met, whether it may be run.
    met: Mutex<BTreeMap<PathBuf, bool>>,
}

impl<'a> Compilers<'a> {
    /// Those that match the globs may be run.
    pub fn new(clang: &'a Clang, globs: &[String]) -> Result<Compilers<'a>> {
        Ok(Compilers { clang, permission: Permission::new(globs)?, profiles: Memo::default(), met: Mutex::default() })
    }

    pub(crate) fn profile(&self, mut request: Request) -> Result<Arc<Profile>> {
        let Request { compiler, directory, language, .. } = request;
        let admitted: Vec<_> = request.own_flags.iter().map(|flag| self.permission.admit(flag, directory)).collect();
        let spelling = if compiler.contains('/') { directory.join(compiler) } else { compiler.into() };
        let key = (spelling, language, admitted, request.clang_flags.clone());
        let profile = self.profiles.get(&key, || {
            request.own_flags = key.2.iter().flatten().cloned().collect();
            let refused = key.2.iter().find_map(|flag| flag.as_ref().err());
            let mut profile = self.work_out(&request, refused).map_err(|error| format!("{error:#}"))?;
            profile.add_built_ins(&self.clang.toolchain().adapters());
            Ok(Arc::new(profile))
        });
        profile.map_err(|message| anyhow!(message))
    }

    /// `refused` is a flag with which the compiler may not be run.
    fn work_out(&self, request: &Request, refused: Option<&String>) -> Result<Profile> {
        let path = permission::locate(request.compiler, request.directory);
        let allowed = path.as_deref().filter(|path| self.permission.allows(path));
        let spelling = path.as_deref().unwrap_or(Path::new(request.compiler));
        self.met.lock().expect("no holder panics").insert(spelling.into(), allowed.is_some());
        let answer = allowed.map(|program| match refused {
            Some(flag) => Err(anyhow!("{flag} can name other programs, and --query-driver does not match its path")),
            None => Ok((program, query::ask(program, request, self.clang)?)),
        });
        let obstacle = match answer.transpose() {
            Ok(Some((program, answer))) => return answer.profile(program, request, self.clang),
            Ok(None) => None,
            Err(error) => Some(error),
        };
        let name = Name::of(request.compiler, path.as_deref());
        let mut profile = Profile::by_name(&name, path.as_deref(), request, self.clang.toolchain().version)?;
        let message =
            obstacle.map(|error| format!("{} could not be queried, so only its name was used: {error:#}", name.text));
        profile.caveats.extend(message.map(|message| Topic::NotQueried.says(message)));
        Ok(profile)
    }

    /// A glob that matches nothing is most likely a mistake.
    pub fn mention_unmatched(&self, program: Program) {
        let met = self.met.lock().expect("no holder panics");
        if !self.permission.is_empty() && !met.is_empty() && !met.values().any(|&is_allowed| is_allowed) {
            let names = Vec::from_iter(met.keys().map(|path| path.to_string_lossy())).join(", ");
            program
                .say(format_args!("warning: --query-driver matches no installed compiler; the database has {names}"));
        }
    }
}
