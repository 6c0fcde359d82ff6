//! Sets the functions that a patch changes against what they were.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use anyhow::Result;
use stack_equivalence::{Change, DEFAULT_BUDGET, Origin, Pair, Version, prove_repair};
use stack_ir::{Body, Export};
use stack_kinds::Kind;
use stack_project::clang::{Clang, remove_spoiling};
use stack_project::command::Command;
use stack_project::files;
use stack_project::overlay::Overlay;
use stack_source::possible_paths;

use super::patch::Patch;
use crate::report::Finding;

/// For a thread that proves. The prover recurses through terms.
pub const STACK_SIZE: usize = 256 << 20;
/// A statement that moves changes the line numbers that assertions print, which is no change of meaning.
const ONE_LINE: &[&str] = &["-D__LINE__=1"];

pub struct Original<'a> {
    clang: &'a Clang,
    command: Command,
    flags: &'static [&'static str],
    export: Export,
    /// The bodies that have code on each line of each file.
    bodies: BTreeMap<(PathBuf, usize), BTreeSet<usize>>,
}

pub struct Edited {
    export: Export,
    by_name: HashMap<String, usize>,
}

impl<'a> Original<'a> {
    pub fn new(clang: &'a Clang, command: &Command, overlay: &Overlay) -> Result<Original<'a>> {
        let mut command = command.clone();
        remove_spoiling(&mut command);
        // Only then does clang mark types and lifetimes.
        if command.flags.iter().rfind(|flag| flag.starts_with("-O")).is_none_or(|flag| flag == "-O0") {
            command.flags.push("-O2".into());
        }
        let with = |flags| Ok::<_, anyhow::Error>((flags, export(clang, &overlay.applied_to(&command), flags)?));
        let (flags, export) = with(ONE_LINE).or_else(|_| with(&[]))?;
        let resolve = |file| {
            let paths = possible_paths(&export.symbols, file, &command.directory).into_iter();
            paths.map(|path| command.directory.join(path)).find(|path| path.is_file()).map(|path| files::resolve(&path))
        };
        let paths = Vec::from_iter(export.symbols.files.indices().map(resolve));
        let mut bodies = BTreeMap::<_, BTreeSet<_>>::new();
        for (index, body) in export.bodies.iter().enumerate() {
            let places = body.function.values.iter().filter_map(|it| it.position).map(|at| (at.file.index(), at.line));
            for (file, line) in BTreeSet::from_iter(places) {
                bodies.entry((paths[file].clone().unwrap_or_default(), line as usize)).or_default().insert(index);
            }
        }
        Ok(Original { clang, command, flags, export, bodies })
    }

    pub fn edited(&self, overlay: &Overlay) -> Result<Edited> {
        let export = export(self.clang, &overlay.applied_to(&self.command), self.flags)?;
        Ok(Edited { by_name: export.bodies.iter().map(|body| body.name.clone()).zip(0..).collect(), export })
    }

    /// A template has a body for each instance.
    pub fn is_mended(&self, finding: &Finding, patch: &Patch, edited: &Edited) -> bool {
        let kinds = finding.kinds.iter().filter_map(|name| Kind::from_name(name));
        let places = || finding.causes.iter().map(|cause| (cause.place.line as u32, cause.place.column as u32));
        let causes = Vec::from_iter(kinds.flat_map(|kind| places().map(move |(line, column)| (kind, line, column))));
        let (lines, own) = (patch.lines(), finding.place.line);
        let range = (patch.file.clone(), lines.start.min(own))..(patch.file.clone(), lines.end.max(own + 1));
        let touched = BTreeSet::from_iter(self.bodies.range(range).flat_map(|entry| entry.1));
        let is_proved = |old: &Body| {
            edited.by_name.get(&old.name).is_some_and(|&new| {
                let first = Version { module: &self.export, body: old, origin: Origin::Source };
                let second =
                    Version { module: &edited.export, body: &edited.export.bodies[new], origin: Origin::Source };
                let pair = Pair { first, second, change: Change::Edit };
                catch_unwind(AssertUnwindSafe(|| prove_repair(pair, &causes, DEFAULT_BUDGET))).unwrap_or(false)
            })
        };
        !touched.is_empty() && touched.into_iter().all(|&index| is_proved(&self.export.bodies[index]))
    }
}

fn export(clang: &Clang, command: &Command, flags: &[&str]) -> Result<Export> {
    Ok(clang.export(command, "export", flags, Path::new("/dev/null"))?.0)
}
