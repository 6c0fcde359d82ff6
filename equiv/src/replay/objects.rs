//! The globals and slots of both versions, matched, and where every object lies.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use solver_shim::{mask, to_signed};
use stack_ir::{GlobalId, Op, Value};

use super::datum::{Datum, ObjectId};
use crate::pair::{Identity, Version};

/// So many fit into 32 bits of addresses.
pub const MOST_OBJECTS: usize = 4000;
/// Globals that only initialisers name are followed until there are so many objects.
const MOST_FOLLOWED: usize = 200;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Label {
    Global(Identity),
    /// Its name, and how many slots of that name come before it.
    Slot(String, usize),
}

pub struct Object {
    pub label: Label,
    /// In each version that has it.
    pub shapes: [Option<Shape>; 2],
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub global: Option<GlobalId>,
    pub size: Option<u64>,
    pub alignment: u64,
    pub is_constant: bool,
    pub is_function: bool,
    /// Whether nothing is known of its address, or the other version may call it something else.
    pub is_doubtful: bool,
}

impl Object {
    pub fn is_slot(&self) -> bool {
        matches!(self.label, Label::Slot(..))
    }

    pub fn is_constant(&self) -> bool {
        self.shapes.iter().flatten().any(|shape| shape.is_constant)
    }

    /// The size of a variable that a pointer of the input may point into.
    pub fn room(&self) -> Option<u64> {
        let room =
            |it: &Shape| it.global.and(it.size).filter(|_| !(it.is_constant || it.is_function || it.is_doubtful));
        self.shapes.iter().flatten().map(room).min().flatten().filter(|&size| size > 0)
    }
}

#[derive(Default)]
pub struct Objects {
    pub all: IndexVec<ObjectId, Object>,
    pub globals: [FxHashMap<GlobalId, ObjectId>; 2],
    pub slots: [FxHashMap<Value, ObjectId>; 2],
    by_label: FxHashMap<Label, ObjectId>,
}

impl Objects {
    /// Fails if there are too many.
    pub fn of(versions: [Version; 2]) -> Option<Objects> {
        let mut objects = Objects::default();
        for (side, version) in versions.into_iter().enumerate() {
            let names: FxHashMap<Value, &str> = version.body.names.iter().map(|it| (it.0, it.1.as_str())).collect();
            let mut namesakes = FxHashMap::default();
            for (value, instruction) in version.body.function.values.iter_enumerated() {
                match instruction.op {
                    Op::Global { id, .. } => objects.add_global(versions, side, id),
                    Op::Slot { size, alignment } => {
                        let name = names.get(&value).copied().unwrap_or_default();
                        let earlier = *namesakes.entry(name).and_modify(|count| *count += 1).or_insert(0);
                        let shape = Shape {
                            global: None,
                            size,
                            alignment: alignment.into(),
                            is_constant: false,
                            is_function: false,
                            is_doubtful: size.is_none(),
                        };
                        let object = objects.add(Label::Slot(name.into(), earlier), side, shape);
                        objects.slots[side].insert(value, object);
                    }
                    _ => {}
                }
                if objects.all.len() >= MOST_OBJECTS {
                    return None;
                }
            }
        }
        objects.follow_initialisers(versions);
        Some(objects)
    }

    pub fn global(&self, identity: &Identity) -> Option<ObjectId> {
        self.by_label.get(&Label::Global(identity.clone())).copied()
    }

    fn add(&mut self, label: Label, side: usize, shape: Shape) -> ObjectId {
        let new = |label: &Label| self.all.push(Object { label: label.clone(), shapes: [None; 2] });
        let id = *self.by_label.entry(label).or_insert_with_key(new);
        self.all[id].shapes[side] = Some(shape);
        id
    }

    /// Adds its namesake in the other module too, which a pointer of the input may lead to.
    fn add_global(&mut self, versions: [Version; 2], side: usize, id: GlobalId) {
        if self.globals[side].contains_key(&id) {
            return;
        }
        let identity = versions[side].identity(id);
        let (own, other) = (&versions[side].module.symbols.globals[id], &versions[1 - side].module.symbols.globals);
        let namesake =
            other.position(|it| it.name == own.name).filter(|&it| versions[1 - side].identity(it) == identity);
        let may_be_renamed = match namesake {
            Some(namesake) => other[namesake].is_constant != own.is_constant,
            None => own.is_static && !own.is_constant,
        };
        for (side, id) in [(side, id)].into_iter().chain(namesake.map(|id| (1 - side, id))) {
            let module = versions[side].module;
            let (global, declaration) = (&module.symbols.globals[id], &module.declarations[id]);
            let shape = Shape {
                global: Some(id),
                size: global.initialiser.as_ref().map(|it| it.size).or(declaration.size),
                alignment: global.alignment,
                is_constant: global.is_constant,
                is_function: declaration.is_function,
                is_doubtful: global.is_opaque || may_be_renamed,
            };
            let object = self.add(Label::Global(identity.clone()), side, shape);
            self.globals[side].insert(id, object);
        }
    }

    fn follow_initialisers(&mut self, versions: [Version; 2]) {
        let mut next = 0;
        while next < self.all.len() {
            for (side, shape) in self.all[next].shapes.into_iter().enumerate() {
                let globals = &versions[side].module.symbols.globals;
                let initialiser = shape.and_then(|it| globals[it.global?].initialiser.as_ref());
                for (id, _) in initialiser.iter().flat_map(|it| &it.holes).filter_map(|hole| hole.address) {
                    if self.all.len() < MOST_FOLLOWED {
                        self.add_global(versions, side, id);
                    }
                }
            }
            next += 1;
        }
    }
}

/// Objects lie far apart, each at the same address in both versions.
#[derive(Clone, Copy)]
pub struct Layout {
    pub pointer_width: u32,
}

impl Layout {
    fn spacing(self) -> u32 {
        if self.pointer_width > 32 { 34 } else { 20 }
    }

    /// No offset that a run may use is as large.
    pub fn reach(self) -> i64 {
        1 << (self.spacing() - 2)
    }

    pub fn pointer(self, object: ObjectId, offset: i64) -> Datum {
        let address = ((object.index() as i64 + 1) << self.spacing()).wrapping_add(offset);
        Datum { object: Some(object), ..Datum::number(address as u128 & mask(self.pointer_width)) }
    }

    pub fn offset(self, object: ObjectId, address: u128) -> i64 {
        to_signed(self.pointer_width, address.wrapping_sub(self.pointer(object, 0).bits)) as i64
    }

    /// Which of the first `count` objects is near an address.
    pub fn object_at(self, address: u128, count: usize) -> Option<ObjectId> {
        let index = ((address + self.reach() as u128) >> self.spacing()).checked_sub(1)?;
        (index < count as u128).then(|| ObjectId::new(index as usize))
    }
}
