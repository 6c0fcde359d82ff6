//! What the callee of an event does to the memory of both runs.

use smallvec::SmallVec;

use super::access::Space;
use super::callee::Library;
use super::calls::Event;
use super::datum::{Datum, Halt, ObjectId};
use super::memory::{Byte, Place};
use super::setting::Stance;
use super::world::World;

/// A callee may write to so many of the places that were touched last.
const MOST_WRITES: usize = 12;

/// The objects that the first run's call is given pointers to.
pub fn passed_objects(world: &mut World, first: &mut Space, event: &Event) -> Result<SmallVec<[ObjectId; 4]>, Halt> {
    let objects: SmallVec<[ObjectId; 4]> = event.arguments.iter().filter_map(|it| it.0.object).collect();
    if event.arguments.iter().any(|it| it.0.flaw.is_some()) || objects.iter().any(|&it| first.region(it).is_dead) {
        return Err(Halt::Doubt("an argument may be undefined"));
    }
    if let Some(library) = event.library.filter(|_| world.setting.stance != Stance::Mutation) {
        let is_valid = |pointer: &Datum| match pointer.object {
            Some(object) if library == Library::Frees => {
                let is_whole =
                    world.setting.layout.offset(object, pointer.bits) == 0 && world.facts[object].extent.0 == 0;
                world.is_of_input(object) && is_whole && !world.facts[object].is_spoilt
            }
            Some(object) => {
                !world.facts[object].is_spoilt || library == Library::Prints && world.setting.is_slot(object)
            }
            None => library == Library::Frees && *pointer == Datum::ZERO,
        };
        if !event.arguments.iter().all(|(datum, ty)| !ty.is_pointer() || is_valid(datum)) {
            return Err(Halt::Doubt("the library may be given a pointer that is not valid"));
        }
    }
    for &object in &objects {
        world.facts[object].has_type = true;
        world.facts[object].is_visible |= event.library.is_none();
    }
    Ok(objects)
}

/// Lets the callee set what is uninitialised in the slots that it can reach.
pub fn fill_slots(world: &mut World, [first, second]: [&mut Space; 2], event: &Event, passed: &[ObjectId]) {
    let call = world.calls.len() as u32;
    for slot in world.setting.objects.all.indices().filter(|&it| world.setting.is_slot(it)) {
        let is_reached = match event.library {
            None => world.facts[slot].is_visible,
            Some(_) => world.setting.stance == Stance::Mutation && passed.contains(&slot),
        };
        if is_reached && first.region(slot).filled_by.is_none() && !first.region(slot).is_dead {
            let (model, region) = (first.region(slot), second.region(slot));
            region.memory.leave_gaps_of(&model.memory);
            (model.filled_by, region.filled_by) = (Some(call), Some(call));
        }
    }
}

pub fn write(world: &mut World, mut spaces: [&mut Space; 2], event: &Event, passed: &[ObjectId]) -> Result<(), Halt> {
    let (setting, call) = (world.setting, world.calls.len() as u32);
    match event.library {
        None => {}
        Some(Library::Prints) => return Ok(()),
        Some(library) => {
            passed.iter().take(1).for_each(|&it| world.facts[it].is_freed |= library == Library::Frees);
            if setting.stance != Stance::Mutation || library == Library::Frees {
                passed.iter().filter(|&&it| !setting.is_constant(it)).for_each(|&it| world.facts[it].is_spoilt = true);
            }
            return Ok(());
        }
    }
    let mut done = SmallVec::<[Place; MOST_WRITES]>::new();
    for index in (0..world.touched.len()).rev().take(2 * MOST_WRITES) {
        let place = world.touched[index];
        let overlaps = |it: &Place| {
            it.object == place.object && it.offset < place.offsets().end && place.offset < it.offsets().end
        };
        let is_open = world.facts[place.object].is_visible && !setting.is_constant(place.object);
        if !is_open || done.len() == MOST_WRITES || done.iter().any(overlaps) || spaces[0].region(place.object).is_dead
        {
            continue;
        }
        done.push(place);
        if let Some(datum) = world.written(call, place)? {
            let bytes: SmallVec<[Byte; 16]> = (0..place.size() as usize).map(|index| Byte::of(&datum, index)).collect();
            for space in &mut spaces {
                space.region(place.object).memory.write(place.offset, &bytes);
            }
            world.extend(place.object, place.offset, place.offsets().end);
        }
    }
    Ok(())
}
