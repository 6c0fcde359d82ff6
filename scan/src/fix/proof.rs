//! Sets the functions that a patch changes against what they were.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use stack_equivalence::{Change, DEFAULT_BUDGET, Manner, Origin, Pair, Version, prove, prove_guarded, prove_repair};
use stack_ir::{Body, Export, Op};
use stack_kinds::Kind;
use stack_project::clang::{Clang, Reading, remove_spoiling};
use stack_project::command::Command;
use stack_project::files;
use stack_project::overlay::Overlay;
use stack_source::{SourceText, possible_paths};

use super::patch::Patch;
use crate::report::Finding;

/// For a thread that proves. The prover recurses through terms.
pub const STACK_SIZE: usize = 256 << 20;
/// A statement that moves changes the line numbers that assertions print, which is no change of meaning.
const FLAGS: &[&str] = &["-Wall", "-Wextra", "-Wno-error", "-D__LINE__=1"];

pub struct Original<'a> {
    clang: &'a Clang,
    command: Command,
    pub overlay: &'a Overlay,
    flags: &'static [&'static str],
    export: Export,
    warnings: usize,
    lines: BTreeMap<(PathBuf, usize), Line>,
}

#[derive(Default)]
struct Line {
    /// Those that have code on it.
    bodies: BTreeSet<usize>,
    /// The columns of its calls and stores.
    effects: BTreeSet<u32>,
}

pub struct Edited<'a> {
    export: Export,
    overlay: &'a Overlay,
    by_name: HashMap<String, usize>,
}

impl<'a> Original<'a> {
    pub fn new(clang: &'a Clang, command: &Command, overlay: &'a Overlay) -> Result<Original<'a>> {
        let mut command = command.clone();
        remove_spoiling(&mut command);
        // Only then does clang mark types and lifetimes.
        if command.flags.iter().rfind(|flag| flag.starts_with("-O")).is_none_or(|flag| flag == "-O0") {
            command.flags.push("-O2".into());
        }
        let with = |flags| Ok::<_, anyhow::Error>((flags, export(clang, &overlay.applied_to(&command), flags)?));
        let (flags, (export, reading)) = with(FLAGS).or_else(|_| with(&FLAGS[..FLAGS.len() - 1]))?;
        let resolve = |file| {
            let paths = possible_paths(&export.symbols, file, &command.directory).into_iter();
            paths.map(|path| command.directory.join(path)).find(|path| path.is_file()).map(|path| files::resolve(&path))
        };
        let paths = Vec::from_iter(export.symbols.files.indices().map(resolve));
        let mut lines = BTreeMap::<_, Line>::new();
        for (index, body) in export.bodies.iter().enumerate() {
            for (op, at) in body.function.values.iter().filter_map(|it| Some((it.op, it.position?))) {
                let path = paths[at.file.index()].as_ref().filter(|&path| overlay.path_of(path) != path);
                let Some(line) = path.map(|path| lines.entry((path.clone(), at.line as usize)).or_default()) else {
                    continue;
                };
                let is_effect = matches!(op, Op::Call(_) | Op::Effect | Op::Model(_) | Op::Store(_) | Op::Set(_));
                line.bodies.insert(index);
                line.effects.extend(is_effect.then_some(at.column));
            }
        }
        Ok(Original { clang, command, overlay, flags, export, warnings: reading.warnings, lines })
    }

    /// Like all that follows, this is only for the files of the overlay.
    pub fn has_effect(&self, file: &Path, (line, column): (u32, u32)) -> bool {
        self.lines.get(&(file.into(), line as usize)).is_some_and(|line| line.effects.contains(&column))
    }

    pub fn edited<'e>(&self, overlay: &'e Overlay) -> Result<Edited<'e>> {
        let (export, reading) = export(self.clang, &overlay.applied_to(&self.command), self.flags)?;
        ensure!(reading.warnings <= self.warnings, "clang has a new warning");
        Ok(Edited { by_name: export.bodies.iter().map(|body| body.name.clone()).zip(0..).collect(), export, overlay })
    }

    /// A template has a body for each instance, and an unused inline function has none.
    pub fn touched(&self, finding: &Finding, patch: &Patch) -> BTreeSet<usize> {
        let (lines, own) = (patch.lines(), finding.place.line);
        let range = (patch.file.clone(), lines.start.min(own))..(patch.file.clone(), lines.end.max(own + 1));
        self.lines.range(range).flat_map(|entry| &entry.1.bodies).copied().collect()
    }

    /// Whether it is proved for each body that it touches.
    pub fn is_mended(&self, finding: &Finding, patch: &Patch, edited: &Edited) -> bool {
        let places = Vec::from_iter(finding.causes.iter().map(|it| (it.place.line as u32, it.place.column as u32)));
        let causes = operations(finding, &places);
        let is_proved = |old: &Body, new: &Body| {
            let first = Version { module: &self.export, body: old, origin: Origin::Source };
            let second = Version { module: &edited.export, body: new, origin: Origin::Source };
            let pair = Pair { first, second, change: Change::Edit };
            let moved = || operations(finding, &self.moved(&places, &patch.file, edited, new));
            prove_repair(pair, &causes, patch.manner, DEFAULT_BUDGET)
                || (patch.manner != Manner::InPlace
                    && prove(pair, DEFAULT_BUDGET)
                    && prove_guarded(second, &moved(), DEFAULT_BUDGET)
                    && !prove_guarded(first, &causes, DEFAULT_BUDGET))
        };
        self.touched(finding, patch).into_iter().map(|index| &self.export.bodies[index]).all(|old| {
            let new = edited.by_name.get(&old.name).map(|&index| &edited.export.bodies[index]);
            new.is_some_and(|new| catch_unwind(AssertUnwindSafe(|| is_proved(old, new))).unwrap_or(false))
        })
    }

    /// Where an edited body spells the same expressions as the original does at these places.
    fn moved(&self, places: &[(u32, u32)], file: &Path, edited: &Edited, body: &Body) -> Vec<(u32, u32)> {
        let [old, new] = [self.overlay, edited.overlay]
            .map(|overlay| SourceText::new(std::fs::read(overlay.path_of(file)).unwrap_or_default()));
        let spelled = |text: &SourceText, (line, column): (u32, u32)| {
            let token = text.token_from(text.lines().range(line as usize)?.nth((column as usize).checked_sub(1)?)?);
            let whole = text.class(token).map(|_| text.expression_at(token))?;
            Some((token.checked_sub(whole.start)?, text.quote(whole)))
        };
        let wanted = Vec::from_iter(places.iter().filter_map(|&place| spelled(&old, place)));
        let all = BTreeSet::from_iter(
            body.function.values.iter().filter_map(|it| it.position).map(|at| (at.line, at.column)),
        );
        all.into_iter().filter(|&place| spelled(&new, place).is_some_and(|it| wanted.contains(&it))).collect()
    }
}

fn operations(finding: &Finding, places: &[(u32, u32)]) -> Vec<(Kind, u32, u32)> {
    let kinds = finding.kinds.iter().filter_map(|name| Kind::from_name(name));
    kinds.flat_map(|kind| places.iter().map(move |&(line, column)| (kind, line, column))).collect()
}

fn export(clang: &Clang, command: &Command, flags: &[&str]) -> Result<(Export, Reading)> {
    clang.export(command, "export", flags, Path::new("/dev/null"))
}
