//! One run's memory, and whether an access to it is defined.

use index_vec::IndexVec;
use solver_shim::mask;
use stack_ir::{Access, Initialiser, Type};

use super::datum::{Datum, Halt, NO_ARRAY, ObjectId, Rules};
use super::memory::{Byte, Memory, Place, join};
use super::setting::{FIRST, Setting};
use super::world::World;

/// An access to memory takes about as long as this many other instructions.
const STEPS_FOR_AN_ACCESS: u64 = 2;

#[derive(Default)]
pub struct Region {
    /// A byte that is not here is as the input has it, or in a slot is uninitialised.
    pub memory: Memory,
    pub is_dead: bool,
    /// The call that has set whatever this slot lacks.
    pub filled_by: Option<u32>,
    /// The least and the greatest offset of an access's ends.
    pub accessed: Option<(i64, i64)>,
}

pub struct Space {
    pub side: usize,
    pub rules: Rules,
    regions: IndexVec<ObjectId, Region>,
    /// The stores that have not been compared with the other run's memory.
    pub changes: Vec<Place>,
    /// Grows whenever memory changes.
    pub age: u64,
}

impl Space {
    pub fn new(setting: &Setting, side: usize) -> Space {
        Space { side, rules: setting.rules[side], regions: IndexVec::new(), changes: Vec::new(), age: 0 }
    }

    pub fn region(&mut self, object: ObjectId) -> &mut Region {
        if self.regions.len() <= object.index() {
            self.regions.resize_with(object.index() + 1, Region::default);
        }
        &mut self.regions[object]
    }

    pub fn size(&self, world: &World, object: ObjectId) -> Option<u64> {
        world.setting.shape(object, self.side).map_or(world.facts[object].size, |shape| shape.size)
    }

    /// The object that a pointer leads to. A processor goes by the address alone.
    pub fn object(&self, world: &World, pointer: &Datum) -> Option<ObjectId> {
        match self.rules {
            Rules::Machine => world.setting.layout.object_at(pointer.bits, world.facts.len()),
            Rules::Source | Rules::Ir => pointer.object,
        }
    }

    /// The object and offset of `size` bytes that may be read, or written.
    pub fn locate(
        &mut self,
        world: &mut World,
        pointer: &Datum,
        size: i64,
        is_store: bool,
    ) -> Result<(ObjectId, i64), Halt> {
        let address = pointer.decisive()?;
        let Some(object) = self.object(world, pointer) else {
            return Err(if address == 0 {
                Halt::Undefined("dereferences null")
            } else {
                Halt::Doubt("a wild pointer")
            });
        };
        let (layout, shape) = (world.setting.layout, world.setting.shape(object, self.side));
        let offset = layout.offset(object, address);
        if world.facts[object].is_freed && self.rules != Rules::Machine {
            return Err(Halt::Undefined("uses memory that was freed"));
        }
        if shape.is_some_and(|it| it.is_doubtful || it.is_function) || world.facts[object].is_spoilt {
            return Err(Halt::Doubt("what the memory holds is not known"));
        }
        if offset.unsigned_abs().max(size as u64) >= layout.reach() as u64 {
            return Err(Halt::Doubt("an object would be huge"));
        }
        let end = offset + size;
        match self.size(world, object) {
            Some(length) if offset < 0 || end as u64 > length => return Err(Halt::Undefined("goes out of bounds")),
            None if offset < 0 && (shape.is_some() || world.facts[object].is_allocated) => {
                return Err(Halt::Doubt("an access may be out of bounds"));
            }
            _ => {}
        }
        if is_store && shape.is_some_and(|it| it.is_constant) {
            return Err(Halt::Undefined("writes to a constant"));
        }
        if self.side == FIRST {
            world.extend(object, offset, end);
        }
        let is_strict = self.rules != Rules::Machine;
        let region = self.region(object);
        if region.is_dead && is_strict {
            return Err(Halt::Undefined("uses a variable after its lifetime"));
        }
        region.accessed = Some(region.accessed.map_or((offset, end), |it| (it.0.min(offset), it.1.max(end))));
        Ok((object, offset))
    }

    pub fn load(&mut self, world: &mut World, pointer: &Datum, ty: Type, access: Access) -> Result<Datum, Halt> {
        match self.check(world, pointer, ty, access, false) {
            Ok(place) => self.peek(world, place),
            // It may have been moved above the test that guards it.
            Err(Halt::Undefined(_) | Halt::Doubt(_)) if self.rules == Rules::Machine => {
                Ok(Datum::unknown(ty.width().unwrap_or(128)))
            }
            Err(halt) => Err(halt),
        }
    }

    pub fn store(
        &mut self,
        world: &mut World,
        pointer: &Datum,
        (datum, ty): (&Datum, Type),
        access: Access,
    ) -> Result<(), Halt> {
        let place = self.check(world, pointer, ty, access, true)?;
        let mut bytes = [Byte::UNKNOWN; 16];
        let bytes = &mut bytes[..place.size() as usize];
        bytes.iter_mut().enumerate().for_each(|(index, byte)| *byte = Byte::of(datum, index));
        self.put(world, place, bytes);
        Ok(())
    }

    /// Stores without a check.
    pub fn put(&mut self, world: &mut World, place: Place, bytes: &[Byte]) {
        let memory = &mut self.region(place.object).memory;
        if memory.write(place.offset, bytes) {
            if memory.mark_changed(place.offsets(), true) {
                self.changes.push(place);
                world.touched.push(place);
            }
            self.age += 1;
        }
    }

    /// Loads without a check.
    pub fn peek(&mut self, world: &mut World, place: Place) -> Result<Datum, Halt> {
        let mut bytes = [Byte::UNKNOWN; 16];
        let bytes = &mut bytes[..place.size() as usize];
        self.fetch(world, place, bytes)?;
        let datum = join(bytes, world.setting.layout.pointer_width);
        let width = place.ty.width().unwrap_or(128);
        Ok(if (datum.bits | datum.unknown) > mask(width) { Datum::unknown(width) } else { datum })
    }

    pub fn fetch(&mut self, world: &mut World, place: Place, bytes: &mut [Byte]) -> Result<(), Halt> {
        let (setting, side) = (world.setting, self.side);
        let region = self.region(place.object);
        if region.memory.read(place.offset, bytes) {
            return Ok(());
        }
        let is_unset = setting.is_slot(place.object) || world.facts[place.object].size.is_some();
        let is_input = !is_unset || region.filled_by.is_some();
        if let Some((side, initialiser)) = initialiser(setting, place.object, side) {
            let byte = |offset| initial_byte(setting, side, initialiser, offset);
            bytes.iter_mut().zip(place.offsets()).for_each(|(into, offset)| *into = byte(offset as u64));
        } else if is_input {
            world.initial(place, region.filled_by, bytes)?;
            world.touched.push(place);
        } else {
            bytes.fill(Byte::UNKNOWN);
        }
        for (byte, offset) in bytes.iter_mut().zip(place.offsets()) {
            *byte = region.memory.byte(offset).unwrap_or(*byte);
        }
        if is_input {
            region.memory.write(place.offset, bytes);
        }
        Ok(())
    }

    fn check(
        &mut self,
        world: &mut World,
        pointer: &Datum,
        ty: Type,
        access: Access,
        is_store: bool,
    ) -> Result<Place, Halt> {
        world.spend(STEPS_FOR_AN_ACCESS)?;
        let size = ty.width().filter(|_| !access.is_shared()).ok_or(Halt::Doubt("an access is not plain"))?.div_ceil(8);
        let (object, offset) = self.locate(world, pointer, size.into(), is_store)?;
        let place = Place { object, offset, ty };
        if self.rules == Rules::Machine {
            return Ok(place);
        }
        self.check_alignment(world, pointer, access.alignment)?;
        if !is_in_array(pointer, offset, size.into()) {
            return Err(self.out_of_array());
        }
        if let Some(tag) = access.tag {
            let symbols = &world.setting.versions[self.side].module.symbols;
            world.facts[object].has_type |= symbols.types[tag].is_member;
            let memory = &mut self.region(object).memory;
            // A store may change the type of allocated memory, so a conflict need not be undefined.
            if !memory.record_use(place.offsets(), tag, is_store, |other| symbols.tags_may_alias(tag, other)) {
                return Err(Halt::Doubt("memory is used with two types"));
            }
        }
        Ok(place)
    }

    pub fn check_alignment(&self, world: &World, pointer: &Datum, alignment: u32) -> Result<(), Halt> {
        let declared = pointer.object.and_then(|object| world.setting.shape(object, self.side));
        if declared.is_some_and(|it| (1..alignment.into()).contains(&it.alignment)) {
            Err(Halt::Doubt("a variable may be misaligned"))
        } else if pointer.bits as u32 & alignment.saturating_sub(1) != 0 {
            Err(Halt::Undefined("uses a misaligned pointer"))
        } else {
            Ok(())
        }
    }

    /// LLVM's own rules know nothing of an array's bounds.
    pub fn out_of_array(&self) -> Halt {
        match self.rules {
            Rules::Source => Halt::Undefined("goes out of an array's bounds"),
            Rules::Ir | Rules::Machine => Halt::Doubt("an index is out of its array"),
        }
    }
}

pub fn is_in_array(pointer: &Datum, offset: i64, size: i64) -> bool {
    pointer.array == NO_ARRAY || (offset >= pointer.array.0.into() && offset + size <= pointer.array.1.into())
}

/// A constant's, and the version that it is of.
fn initialiser<'a>(setting: &Setting<'a>, object: ObjectId, side: usize) -> Option<(usize, &'a Initialiser)> {
    let shapes = &setting.objects.all.get(object)?.shapes;
    [side, 1 - side].into_iter().find_map(|side| {
        let id = shapes[side].filter(|it| it.is_constant)?.global?;
        Some((side, setting.versions[side].module.symbols.globals[id].initialiser.as_ref()?))
    })
}

fn initial_byte(setting: &Setting, side: usize, initialiser: &Initialiser, offset: u64) -> Byte {
    let Some(hole) = initialiser.hole_in(offset..offset + 1) else {
        return Byte::number(initialiser.bytes.get(offset as usize).copied().unwrap_or(0));
    };
    let pointer =
        hole.address.and_then(|(id, at)| Some(setting.layout.pointer(*setting.objects.globals[side].get(&id)?, at)));
    pointer.map_or(Byte::UNKNOWN, |pointer| Byte::of(&pointer, (offset - hole.bytes.start) as usize))
}
