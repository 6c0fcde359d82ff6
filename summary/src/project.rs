//! Links the translation units of a project by the names of their functions.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::interest::Interest;
use crate::link::{Target, link, summary_of};
use crate::outline::{ALLOCATOR_NAME, Outline, Symbol};
use crate::summary::{Elsewhere, Gives, Parameters, Place, Prototype, Returns, Summary};

/// What one translation unit tells the others, and would like to hear from them.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// The linker's name for each function that is defined or called.
    pub names: BTreeMap<Symbol, String>,
    pub definitions: BTreeMap<Symbol, Export>,
    pub interests: Vec<Interest>,
    /// The names that a system header declares. A library has a definition of each.
    pub of_libraries: BTreeSet<String>,
    /// Whether it defines an allocator, or sets the handler of `new`.
    pub replaces_allocator: bool,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub is_static: bool,
    /// None if the linker may replace the body, or if it was not analysed.
    pub outline: Option<Outline>,
}

/// The summaries of functions in other files, by the linker's name.
pub type Imports = BTreeMap<String, Arc<Summary>>;

impl Unit {
    /// The names that the linker sees.
    pub fn external_names(&self) -> impl Iterator<Item = &String> {
        let is_external = |symbol| self.definitions.get(symbol).is_none_or(|export| !export.is_static);
        self.names.iter().filter(move |(symbol, _)| is_external(*symbol)).map(|(_, name)| name)
    }

    /// Changes the name of each file in it.
    pub fn rename_files(&mut self, rename: impl Fn(&str) -> String) {
        let mut renamed: HashMap<Arc<str>, Arc<str>> = HashMap::new();
        for outline in self.definitions.values_mut().filter_map(|export| export.outline.as_mut()) {
            let own = outline.needs.iter_mut().flat_map(|(need, _)| &mut need.origin.frames);
            let frames = own.chain(outline.passes.iter_mut().flat_map(|pass| &mut pass.frames));
            for Place { file, .. } in frames.filter_map(|frame| frame.place.as_mut()) {
                *file = renamed.entry(file.clone()).or_insert_with(|| rename(file).into()).clone();
            }
        }
    }
}

/// It runs no code of the program's.
fn library_allocator() -> Summary {
    Summary {
        name: ALLOCATOR_NAME.into(),
        prototype: Prototype { result: 0, parameters: Vec::new(), is_variadic: true },
        needs: Vec::new(),
        returns: Returns::Maybe,
        writes: Vec::new(),
        elsewhere: Elsewhere::Anything,
        spares_owners: true,
        keeps: Parameters::ALL,
        tests: Parameters::NONE,
        gives: Gives::Anything,
    }
}

pub struct Project<'a> {
    units: &'a [&'a Unit],
    /// Each unit's own definitions, and the ones that all can call.
    own: Vec<HashMap<Symbol, Target>>,
    shared: HashMap<&'a str, Target>,
    summaries: Vec<Arc<Summary>>,
}

impl<'a> Project<'a> {
    /// `has_rival` tells whether a source that is not among the units may define a function, as the source spells it.
    pub fn link(units: &'a [&'a Unit], has_rival: impl Fn(&str) -> bool) -> Project<'a> {
        let (mut outlines, mut homes) = (Vec::<&Outline>::new(), Vec::new());
        let mut project =
            Project { units, own: vec![HashMap::new(); units.len()], shared: HashMap::new(), summaries: Vec::new() };
        for (home, unit) in units.iter().enumerate() {
            for (&symbol, Export { is_static, outline }) in &unit.definitions {
                let target = outline.as_ref().map_or(Target::Unknown, |_| Target::Outlines(vec![outlines.len()]));
                outlines.extend(outline);
                homes.resize(outlines.len(), home);
                if let Some(name) = unit.names.get(&symbol).filter(|_| !is_static) {
                    match (project.shared.entry(name).or_insert(Target::Outlines(Vec::new())), &target) {
                        (Target::Outlines(all), Target::Outlines(one)) if !has_rival(&outlines[one[0]].own.name) => {
                            all.extend(one)
                        }
                        (other, _) => *other = Target::Unknown,
                    }
                }
                project.own[home].insert(symbol, target);
            }
        }
        units.iter().flat_map(|unit| &unit.of_libraries).for_each(|name| _ = project.shared.remove(name.as_str()));
        if !units.iter().any(|unit| unit.replaces_allocator) && ![ALLOCATOR_NAME, "malloc"].into_iter().any(has_rival) {
            project.shared.insert(ALLOCATOR_NAME, Target::Known(Arc::new(library_allocator())));
        }
        project.summaries = link(&outlines, |index, symbol| project.resolve(homes[index], symbol).clone());
        project
    }

    fn resolve(&self, unit: usize, symbol: Symbol) -> &Target {
        let shared = || self.shared.get(self.units[unit].names.get(&symbol)?.as_str());
        self.own[unit].get(&symbol).or_else(shared).unwrap_or(&Target::Unknown)
    }

    /// What the unit with this index should be analysed with again; `None` if that would change nothing.
    pub fn imports_for(&self, index: usize) -> Option<Imports> {
        let (unit, summary) = (self.units[index], |symbol| summary_of(self.resolve(index, symbol), &self.summaries));
        unit.interests.iter().find(|interest| interest.is_met(summary))?;
        let foreign = unit.names.iter().filter(|(symbol, _)| !unit.definitions.contains_key(symbol));
        let imports: Imports = foreign.filter_map(|(&symbol, name)| Some((name.clone(), summary(symbol)?))).collect();
        (!imports.is_empty()).then_some(imports)
    }
}
