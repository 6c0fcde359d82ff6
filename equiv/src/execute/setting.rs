//! What the two versions have in common: arguments, objects, regions of memory and callees.

use std::rc::Rc;

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;
use solver_shim::Term;
use stack_ir::{Call, GlobalId, Op, Value};

use crate::pair::{Change, Identity, Pair};
use crate::program::{Place, Program, Source, gains};
use crate::symbolic::{Name, ObjectId, Space, Table};

define_index_type! {
    /// A slot that never escapes has a memory of its own, and all else shares one.
    pub struct Region = u32;
}

pub const SHARED: Region = Region::from_raw_unchecked(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    First,
    Second,
}

/// A set of slots, by their objects. Those beyond the bits share the last, so it may hold more than was put in.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Slots(u64);

impl Slots {
    pub fn meets(self, other: Slots) -> bool {
        self.0 & other.0 != 0
    }
}

pub struct Setting<'a> {
    pub change: Change,
    programs: [Program<'a>; 2],
    pub arguments: Vec<Term>,
    /// The slot of each region but the shared one.
    pub regions: IndexVec<Region, Option<ObjectId>>,
    /// The address of each global, and its object unless it may be another's.
    pub globals: FxHashMap<(Side, GlobalId), (Term, Option<ObjectId>)>,
    pub slots: FxHashMap<(Side, Value), (ObjectId, Region)>,
    /// What the first version's declarations say of each callee. The optimiser's inferences are not believed.
    pub declared: FxHashMap<&'a str, Call>,
}

impl<'a> Setting<'a> {
    pub fn new(pair: Pair<'a>, space: &mut Space) -> Result<Setting<'a>, String> {
        let programs = [Program::new(pair.first)?, Program::new(pair.second)?];
        let [first, second] = programs.each_ref().map(|program| {
            program.function.arguments.iter().map(|&argument| program.width(argument)).collect::<Option<Vec<_>>>()
        });
        let layouts = [pair.first, pair.second].map(|it| (it.module.pointer_width, it.module.symbols.is_big_endian));
        let widths = first.filter(|first| second.as_ref() == Some(first) && layouts[0] == layouts[1]);
        let widths = widths.ok_or("the two versions take different parameters")?;
        if pair.change == Change::Edit {
            gains::check_function(&programs[0], &programs[1])?;
        }
        let arguments = widths.into_iter().map(|width| space.math.variable(width)).collect();
        let (regions, globals, slots, declared) =
            (IndexVec::from_iter([None]), Default::default(), Default::default(), Default::default());
        let mut setting = Setting { change: pair.change, programs, arguments, regions, globals, slots, declared };
        setting.place_slots(space);
        let mut placed = FxHashMap::default();
        for side in [Side::First, Side::Second] {
            let values = setting.program(side).function.values.iter();
            let used: Vec<_> =
                values.filter_map(|it| if let Op::Global { id, .. } = it.op { Some(id) } else { None }).collect();
            used.into_iter().for_each(|id| _ = setting.place_global(space, &mut placed, side, id));
        }
        if let Some(name) = setting.redefined_variable() {
            return Err(format!("the two versions may define '{name}' differently"));
        }
        let function = &setting.programs[0].function;
        for call in function.instructions() {
            if let (Op::Call(flags), Some(id)) = (function.op(call), function.callee(call)) {
                let known = setting.declared.entry(&pair.first.module.symbols.globals[id].name).or_insert(flags);
                known.writes_memory |= flags.writes_memory;
                known.reads_memory |= flags.reads_memory;
                known.may_be_builtin &= flags.may_be_builtin;
                known.returns = if known.returns == flags.returns { flags.returns } else { stack_ir::Returns::Maybe };
            }
        }
        Ok(setting)
    }

    pub fn program(&self, side: Side) -> &Program<'a> {
        &self.programs[side as usize]
    }

    pub fn first(&self) -> &Program<'a> {
        self.program(Side::First)
    }

    pub fn second(&self) -> &Program<'a> {
        self.program(Side::Second)
    }

    pub fn region_of(&self, side: Side, pointer: Value) -> Region {
        self.program(side).origins.only_slot(pointer).map_or(SHARED, |slot| self.slots[&(side, slot)].1)
    }

    pub fn object_of(&self, side: Side, source: Source) -> Option<ObjectId> {
        match source {
            Source::Global(id) => self.globals[&(side, id)].1,
            Source::Slot(slot) => Some(self.slots[&(side, slot)].0),
            Source::Parameter(_) | Source::Call(_) => None,
        }
    }

    /// Whether either version names `errno`, in one of the ways that C libraries spell it.
    pub fn names_errno(&self) -> bool {
        const NAMES: [&str; 6] = ["errno", "_errno", "__errno", "___errno", "__errno_location", "__error"];
        let name = |&(side, id): &(Side, GlobalId)| self.program(side).version.module.symbols.globals[id].name.as_str();
        self.globals.keys().any(|key| NAMES.contains(&name(key)))
    }

    /// Whether both versions have the region.
    pub fn is_in_both(&self, region: Region) -> bool {
        region == SHARED || self.slots.values().filter(|slot| slot.1 == region).count() == 2
    }

    /// The slots whose contents mean nothing where the first version stands.
    pub fn dead_objects(&self, place: Place) -> Vec<ObjectId> {
        self.first().dead_slots(place).into_iter().map(|slot| self.slots[&(Side::First, slot)].0).collect()
    }

    /// Whether one of these is a slot in the shared region that may be alive where the second version stands.
    pub fn keeps_any(&self, place: Place, objects: &[ObjectId]) -> bool {
        let dead = self.second().dead_slots(place);
        self.slots.iter().any(|(&(side, slot), (object, region))| {
            side == Side::Second && *region == SHARED && objects.contains(object) && !dead.contains(&slot)
        })
    }

    /// Only an edit is checked against them, so there are none otherwise.
    pub fn alive_in_first(&self, place: Place) -> Slots {
        if self.change == Change::Optimisation {
            return Slots::default();
        }
        let dead = self.first().dead_slots(place);
        let alive = self.slots.keys().filter(|key| key.0 == Side::First && !dead.contains(&key.1));
        self.set_of(Side::First, alive.map(|key| key.1))
    }

    pub fn set_of(&self, side: Side, slots: impl IntoIterator<Item = Value>) -> Slots {
        Slots(slots.into_iter().fold(0, |bits, slot| bits | 1 << self.slots[&(side, slot)].0.index().min(63)))
    }

    /// Pairs slots of one size and name, and then in order those of one size that escape. An edit keeps the alignment.
    fn place_slots(&mut self, space: &mut Space) {
        let [first, mut second] = self.programs.each_ref().map(|program| {
            let describe = |slot: Value| match program.function.op(slot) {
                Op::Slot { size, alignment } => {
                    Some((slot, size, alignment, program.name_of(slot), program.origins.escapes(slot)))
                }
                _ => None,
            };
            program.function.instructions().filter_map(describe).collect::<Vec<_>>()
        });
        let mut pairs: Vec<_> = first.into_iter().map(|slot| [Some(slot), None]).collect();
        for by_name in [true, false] {
            for [own, twin] in pairs.iter_mut().filter(|pair| pair[1].is_none()) {
                let Some((_, size, alignment, name, escapes)) = *own else { continue };
                let fits = |it: &(_, _, _, Option<&str>, bool)| {
                    it.1 == size
                        && (it.2 >= alignment || self.change == Change::Optimisation)
                        && if by_name { name.is_some() && it.3 == name } else { it.4 == escapes }
                };
                *twin = second.iter().position(fits).map(|at| second.remove(at));
            }
        }
        pairs.extend(second.into_iter().map(|slot| [None, Some(slot)]));
        for pair in pairs {
            let both = || pair.iter().flatten();
            let (size, alignment) = (both().find_map(|slot| slot.1), both().map(|slot| slot.2).max().unwrap_or(1));
            let object = space.add_object(size, alignment.into(), true, true);
            let region = if both().any(|slot| slot.4) { SHARED } else { self.regions.push(Some(object)) };
            for (side, slot) in [Side::First, Side::Second].into_iter().zip(pair) {
                self.slots.extend(slot.map(|slot| ((side, slot.0), (object, region))));
            }
        }
    }

    /// One that an edit gave another size, start or storage. Constants need no such check, as their bytes are compared.
    fn redefined_variable(&self) -> Option<&'a str> {
        let variables = |side: Side| {
            let globals = &self.program(side).version.module.symbols.globals;
            let own = self.globals.iter().filter(move |(key, _)| key.0 == side && !globals[key.1].is_constant);
            own.map(move |(key, place)| (globals[key.1].name.as_str(), place.0))
        };
        let old = FxHashMap::from_iter(variables(Side::First).filter(|_| self.change == Change::Edit));
        variables(Side::Second).filter(|(name, new)| old.get(name).is_some_and(|old| old != new)).map(|it| it.0).min()
    }

    fn place_global(&mut self, space: &mut Space, placed: &mut Placed, side: Side, id: GlobalId) -> Term {
        if let Some(known) = self.globals.get(&(side, id)) {
            return known.0;
        }
        let version = self.program(side).version;
        let (global, declaration) = (&version.module.symbols.globals[id], &version.module.declarations[id]);
        let initialiser = global.initialiser.as_ref().filter(|_| global.is_constant);
        let size = initialiser.map(|it| it.size).or(declaration.size);
        // An edit may have changed what a name stands for.
        let key = (version.identity(id), size, (self.change == Change::Edit).then(|| contents(version, id)));
        if let Some(&known) = placed.get(&key) {
            self.globals.insert((side, id), known);
            return known.0;
        }
        let is_distinct = !declaration.is_function && !declaration.is_anonymous && size.is_some();
        let object = (!global.is_opaque).then(|| space.add_object(size, global.alignment, is_distinct, false));
        let address = match object {
            Some(object) => space.objects[object].address,
            None => space.named(Name::of(&key), space.pointer_width),
        };
        placed.insert(key, (address, object));
        self.globals.insert((side, id), (address, object));
        if let (Some(initialiser), Some(object)) = (initialiser, object) {
            let hole = |hole: &stack_ir::Hole| {
                let (target, offset) = hole.address?;
                let base = self.place_global(space, placed, side, target);
                let pointer = space.math.offset(base, offset as u128);
                let is_swapped = version.module.symbols.is_big_endian;
                Some((hole.bytes.start, if is_swapped { space.math.swap_bytes(pointer) } else { pointer }))
            };
            let holes: Option<Vec<_>> = initialiser.holes.iter().map(hole).collect();
            space.objects[object].table = holes.map(|holes| Rc::new(Table { bytes: initialiser.bytes.clone(), holes }));
        }
        address
    }
}

type Placed = FxHashMap<(Identity, Option<u64>, Option<Name>), (Term, Option<ObjectId>)>;

/// All that a global starts with, and that the globals start with that it points to.
fn contents(version: crate::pair::Version, id: GlobalId) -> Name {
    let (mut name, mut found, mut next) = (Name::of(()), vec![id], 0);
    while let Some(&id) = found.get(next) {
        let (global, declaration) = (&version.module.symbols.globals[id], &version.module.declarations[id]);
        next += 1;
        name = name.with((version.identity(id), global.is_constant, declaration.is_thread_local));
        let Some(initialiser) = global.initialiser.as_ref().or(declaration.start.as_ref()) else { continue };
        name = name.with(&initialiser.bytes);
        for hole in &initialiser.holes {
            let target = hole.address.map(|(target, offset)| {
                found.extend((!found.contains(&target)).then_some(target));
                (found.iter().position(|&it| it == target), offset)
            });
            // What is not modelled may differ.
            name = name.with((&hole.bytes, target.ok_or(std::ptr::from_ref(version.module))));
        }
    }
    name
}
