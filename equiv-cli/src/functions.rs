//! The functions that the user's files define, with their two bodies and their places.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use stack_equivalence::{Origin, Pair, Version};
use stack_ir::{Body, FileId, Position};
use stack_project::excerpt::Place;
use stack_project::files;
use stack_source::{is_system_header, possible_paths};

use crate::export::{Module, Modules};
use crate::report::Heading;

/// In the Itanium ABI's mangling.
const THUNK_PREFIX: &str = "_ZT";

pub struct Subject<'a> {
    pub heading: Heading,
    pub bodies: Bodies<'a>,
    /// Where the first version is, for a cause without a place of its own.
    pub start: Place,
}

#[derive(Clone, Copy)]
pub enum Bodies<'a> {
    Both(Pair<'a>),
    OnlyFirst(Version<'a>),
    OnlySecond(Version<'a>),
}

impl<'a> Bodies<'a> {
    pub fn versions(self) -> Vec<Version<'a>> {
        match self {
            Bodies::Both(pair) => vec![pair.first, pair.second],
            Bodies::OnlyFirst(version) | Bodies::OnlySecond(version) => vec![version],
        }
    }
}

/// Finds the files that a module's positions are in.
pub struct Locator<'a> {
    module: &'a Module<'a>,
    files: Vec<File>,
    source: String,
    /// The line of each symbol's `define`, in a file of IR.
    definitions: HashMap<String, usize>,
}

struct File {
    /// Absolute.
    path: String,
    is_system: bool,
}

/// An edited function is placed in the newer file. What the optimiser adds is not the user's.
pub fn subjects<'a>(modules: &'a Modules, first: &Locator, edited: Option<&Locator>) -> Vec<Subject<'a>> {
    let version = |module: &'a Module, body| Version { module: &module.export, body, origin: module.origin };
    let mut seconds: HashMap<&str, &Body> = modules.second.export.bodies.iter().map(|it| (&*it.name, it)).collect();
    let mut subjects = Vec::new();
    for body in &modules.first.export.bodies {
        let (old, other) = (first.heading(body), seconds.remove(&*body.name));
        let new = edited.zip(other).and_then(|(locator, other)| locator.heading(other));
        let Some(heading) = new.or(old.clone()) else { continue };
        let (first, change) = (version(&modules.first, body), modules.change);
        let both = |other| Bodies::Both(Pair { first, second: version(&modules.second, other), change });
        let start = old.map_or(heading.place.clone(), |old| old.place);
        subjects.push(Subject { heading, bodies: other.map_or(Bodies::OnlyFirst(first), both), start });
    }
    for body in modules.second.export.bodies.iter().filter(|body| seconds.contains_key(&*body.name)) {
        let Some(heading) = edited.and_then(|locator| locator.heading(body)) else { continue };
        let bodies = Bodies::OnlySecond(version(&modules.second, body));
        subjects.push(Subject { start: heading.place.clone(), heading, bodies });
    }
    subjects
}

impl<'a> Locator<'a> {
    pub fn new(module: &'a Module) -> Locator<'a> {
        let (symbols, directory) = (&module.export.symbols, &module.command.directory);
        let system: Vec<PathBuf> = module.command.system_directories().map(Into::into).collect();
        let name = |path: &Path| files::resolve(&directory.join(path)).to_string_lossy().into_owned();
        let find = |file: FileId| {
            let paths = possible_paths(symbols, file, directory);
            let path = paths.iter().find(|path| directory.join(path).is_file()).unwrap_or(&paths[0]);
            File { path: name(path), is_system: is_system_header(symbols, file, &system, directory) }
        };
        let source = name(&module.command.file);
        let text = (module.origin == Origin::Ir).then(|| files::read_text(source.as_ref()).ok()).flatten();
        let definitions = definitions(&text.unwrap_or_default());
        Locator { module, files: symbols.files.indices().map(find).collect(), source, definitions }
    }

    pub fn place(&self, Position { file, line, column }: Position) -> Place {
        let file = self.files[file.index()].path.clone();
        Place { file, line: line as usize, column: column.max(1) as usize, excerpt: None }
    }

    /// `None` for a function of a system header, and for one that the compiler made up, which has no line or is a thunk.
    fn heading(&self, body: &Body) -> Option<Heading> {
        let (symbol, definition) = (body.name.clone(), self.module.export.symbols.definition(body.function.id()));
        if self.module.origin == Origin::Ir {
            let line = self.definitions.get(&symbol).copied().unwrap_or(1);
            let place = Place { file: self.source.clone(), line, column: 1, excerpt: None };
            return Some(Heading { place, last_line: line, name: symbol.clone(), symbol });
        }
        let start = definition.position.filter(|start| start.line > 0 && !self.files[start.file.index()].is_system);
        let start = start.filter(|_| !symbol.starts_with(THUNK_PREFIX))?;
        let positions = body.function.values.iter().filter_map(|instruction| instruction.position);
        let last_line = positions.filter(|it| it.file == start.file).map(|it| it.line).fold(start.line, u32::max);
        let name = if definition.name.is_empty() { symbol.clone() } else { definition.name.clone() };
        Some(Heading { place: self.place(start), last_line: last_line as usize, name, symbol })
    }
}

fn definitions(ir: &str) -> HashMap<String, usize> {
    let symbol = |line: &str| {
        let rest = line.trim_start().strip_prefix("define ")?.split_once('@')?.1;
        let (name, _) = rest.strip_prefix('"').map_or(rest.split_once('('), |quoted| quoted.split_once('"'))?;
        Some(name.trim_end().to_owned())
    };
    ir.lines().zip(1..).filter_map(|(line, number)| Some((symbol(line)?, number))).collect()
}
