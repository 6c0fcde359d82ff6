//! Whether what two runs show to their caller, or to a callee, is the same.

use stack_ir::Type;

use super::access::Space;
use super::callee::Library;
use super::calls::Event;
use super::datum::{Datum, Flaw, Halt, ObjectId, Rules};
use super::memory::Place;
use super::objects::Label;
use super::setting::{FIRST, Stance};
use super::world::{Lanes, World};
use crate::pair::Identity;

const UNSURE: Halt = Halt::Doubt("two values may be the same");

/// What the first leaves open, the second may fill as it likes. Fails if they may or may not differ.
pub fn values_differ(world: &mut World, second: &Space, ty: Type, [a, b]: [&Datum; 2]) -> Result<bool, Halt> {
    let setting = world.setting;
    if a.flaw.is_some() {
        return Ok(false);
    }
    if b.flaw == Some(Flaw::Poison) {
        return if second.rules == Rules::Ir && a.is_known() { Ok(true) } else { Err(UNSURE) };
    }
    if (a.bits ^ b.bits) & !(a.unknown | b.unknown) == 0 {
        let is_as_known = b.unknown & !a.unknown == 0;
        return if is_as_known { Ok(false) } else { Err(UNSURE) };
    }
    let objects = [a.object, if ty.is_pointer() || a.object.is_some() { second.object(world, b) } else { b.object }];
    let is_null = a.bits == 0 || b.bits == 0;
    if objects.into_iter().flatten().any(|object| setting.shape(object, FIRST).is_some_and(|it| it.is_doubtful)) {
        return Err(UNSURE);
    }
    match objects {
        [Some(left), Some(right)] if left != right => {
            // A slot may have been renamed, or have given way to what it was a copy of. A constant may be anywhere.
            let is_movable = |object| setting.is_slot(object) || setting.is_constant(object);
            let is_certain = match [left, right].map(is_movable) {
                [false, false] => true,
                _ if setting.stance == Stance::Compiler => false,
                [true, true] => text(world, left, a).zip(text(world, right, b)).is_some_and(|(a, b)| a != b),
                _ => true,
            };
            if is_certain { Ok(true) } else { Err(UNSURE) }
        }
        [Some(_), None] | [None, Some(_)] if !is_null => {
            world.observe(a).and_then(|()| world.observe(b)).map(|()| true)
        }
        _ => Ok(true),
    }
}

/// The string that a pointer into a literal points to.
pub fn text<'a>(world: &World<'a>, object: ObjectId, pointer: &Datum) -> Option<&'a [u8]> {
    let Label::Global(Identity::Contents { bytes, .. }) = &world.setting.objects.all.get(object)?.label else {
        return None;
    };
    let rest = bytes.get(usize::try_from(world.setting.layout.offset(object, pointer.bits)).ok()?..)?;
    rest.split(|&byte| byte == 0).next()
}

pub fn lanes_differ(world: &mut World, second: &Space, [a, b]: [&Lanes; 2]) -> Result<bool, Halt> {
    if a.iter().zip(b).any(|(a, b)| a.1.width() != b.1.width()) {
        return Err(Halt::Doubt("the types differ"));
    }
    let mut verdict = Ok(a.len() != b.len());
    for (a, b) in a.iter().zip(b) {
        match values_differ(world, second, a.1, [&a.0, &b.0]) {
            Ok(true) => return Ok(true),
            Ok(false) => {}
            Err(halt) => verdict = Err(halt),
        }
    }
    verdict
}

/// Whether the call may be another way to write what the other version does, or to do nothing.
pub fn may_be_rewritten(world: &World, event: &Event, other: Option<&Event>) -> bool {
    let texts = || event.arguments.iter().filter_map(|it| text(world, it.0.object?, &it.0));
    let is_same_call = other.is_some_and(|it| it.callee == event.callee && it.arguments.len() == event.arguments.len());
    match event.library {
        None => false,
        Some(_) if is_same_call => false,
        Some(Library::Prints) => {
            let may_print_nothing = texts().any(<[u8]>::is_empty)
                || event.arguments.iter().any(|it| it.0 == Datum::ZERO) && event.arguments.len() == 4;
            may_print_nothing || other.is_some_and(|it| it.library == Some(Library::Prints))
        }
        Some(Library::Frees) => event.arguments.first().is_none_or(|it| it.0.bits == 0),
        Some(Library::ReadsCharacter) => other.is_some_and(|it| it.library == event.library),
        Some(Library::GivesStatus) => false,
        Some(Library::Formats | Library::Allocates | Library::Other) => true,
    }
}

/// Which objects' memory is looked at.
pub enum Onlooker<'a> {
    Caller,
    Callee,
    /// It sees only these.
    Library(&'a [ObjectId]),
}

/// Lets callees reach whatever the first run has stored a pointer to where they can see it.
pub fn spread_visibility(world: &mut World, first: &mut Space) -> Result<(), Halt> {
    loop {
        let mut has_spread = false;
        world.spend(first.changes.len() as u64 / 2)?;
        for index in 0..first.changes.len() {
            let place = first.changes[index];
            if world.facts[place.object].is_visible
                && let Some((object, _)) =
                    first.region(place.object).memory.byte(place.offset).and_then(|it| it.address)
            {
                has_spread |= !std::mem::replace(&mut world.facts[object].is_visible, true);
            }
        }
        if !has_spread {
            return Ok(());
        }
    }
}

/// The first place that either run has changed and that holds different values, with those values.
pub fn memory_difference(
    world: &mut World,
    [first, second]: [&mut Space; 2],
    onlooker: &Onlooker,
) -> Result<Option<(Place, [Datum; 2])>, Halt> {
    let setting = world.setting;
    let mut seen = Vec::new();
    for space in [&mut *first, &mut *second] {
        let is_seen = |place: &mut Place| {
            let facts = &world.facts[place.object];
            match onlooker {
                Onlooker::Caller => !setting.is_slot(place.object) && (facts.is_visible || !facts.is_allocated),
                Onlooker::Callee => facts.is_visible,
                Onlooker::Library(objects) => objects.contains(&place.object),
            }
        };
        let start = seen.len();
        seen.extend(space.changes.extract_if(.., is_seen));
        for place in &seen[start..] {
            space.region(place.object).memory.mark_changed(place.offsets(), false);
        }
    }
    world.spend(3 * seen.len() as u64 + second.changes.len() as u64 / 2)?;
    let mut verdict = Ok(None);
    for place in seen {
        let object = place.object;
        if world.facts[object].is_spoilt || first.region(object).is_dead {
            continue;
        }
        let fits = |space: &Space| space.size(world, object).is_none_or(|size| place.offsets().end as u64 <= size);
        if !fits(first) || !fits(second) || second.region(object).is_dead {
            verdict = Err(UNSURE);
            continue;
        }
        let values = [first.peek(world, place)?, second.peek(world, place)?];
        // A pointer to a variable whose life is over may be anything.
        let dangles =
            |slot| setting.is_slot(slot) && (matches!(onlooker, Onlooker::Caller) || first.region(slot).is_dead);
        if values[0].object.is_some_and(dangles) {
            continue;
        }
        match values_differ(world, second, place.ty, [&values[0], &values[1]]) {
            Ok(true) => return Ok(Some((place, values))),
            Ok(false) => {}
            Err(halt) => verdict = Err(halt),
        }
    }
    verdict
}
