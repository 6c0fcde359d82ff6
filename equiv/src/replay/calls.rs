//! Makes a call, unless it is an event.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use stack_ir::{Call, Returns, THREW, Type};

use super::access::{Region, Space};
use super::arithmetic::vague;
use super::callee::{Callee, Intrinsic, Library};
use super::datum::{Datum, Halt, ObjectId, Rules};
use super::input::{Answer, Question, whole};
use super::setting::{FIRST, Stance};
use super::world::{Lanes, World};
use super::{intrinsics, strings};

/// A call that the other version must make too.
pub struct Event {
    pub callee: ObjectId,
    pub arguments: Lanes,
    pub library: Option<Library>,
    pub returns: Returns,
}

/// Where the lanes of a call's result come from.
#[derive(Clone, Copy)]
pub enum Reply {
    Computed([Datum; 2]),
    Event { call: u32, library: Option<Library> },
    Pure(u64),
    Unknown,
}

pub enum Made {
    Reply(Reply),
    Event(Event),
}

impl Reply {
    pub fn lane(&self, world: &mut World, lane: u32, ty: Type) -> Result<Datum, Halt> {
        let unknown = Datum::unknown(ty.width().unwrap_or(128));
        let among = |least: i128, count: u128| {
            move |answer| match answer {
                Answer::Number(bits) => {
                    Answer::Number(whole(ty, least + (bits.wrapping_sub(least as u128) as u32 as u128 % count) as i128))
                }
                other => other,
            }
        };
        match *self {
            _ if lane == THREW => Ok(Datum::ZERO),
            Reply::Computed(lanes) => Ok(lanes.get(lane as usize).copied().unwrap_or(unknown)),
            Reply::Pure(call) => world.result(Question::PureResult { call, lane }, ty),
            Reply::Unknown => Ok(unknown),
            Reply::Event { call, library } => {
                let question = Question::Result { call, lane };
                match library {
                    None | Some(Library::Allocates) => world.result(question, ty),
                    Some(Library::ReadsCharacter) => world.plausible_result(question, ty, among(-1, 257)),
                    Some(Library::GivesStatus) => world.plausible_result(question, ty, among(-1, 2)),
                    Some(_) if world.setting.stance == Stance::Mutation => world.result(question, ty),
                    Some(_) => Ok(unknown),
                }
            }
        }
    }
}

/// `operands` starts with the callee, and `ty` is that of the result.
pub fn make(space: &mut Space, world: &mut World, call: Call, operands: Lanes, ty: Type) -> Result<Made, Halt> {
    let (setting, rules) = (world.setting, space.rules);
    let (object, arguments) = (callee(space, world, &operands[0].0)?, &operands[1..]);
    let three = std::array::from_fn(|index| arguments.get(index).map_or(Datum::ZERO, |it| it.0));
    let width = ty.width().unwrap_or(128);
    let computed = |datum| Ok(Made::Reply(Reply::Computed([datum; 2])));
    let library = match setting.callees.get(object).copied().unwrap_or(Callee::Unknown) {
        Callee::Integer(Intrinsic::Identity) => return computed(three[0]),
        Callee::Integer(_) if !three.iter().all(Datum::is_known) => return computed(vague(rules, width, &three)?),
        Callee::Integer(intrinsic) => {
            if rules != Rules::Machine {
                three.iter().try_for_each(|argument| world.observe(argument))?;
            }
            let widths = (arguments.first().and_then(|it| it.1.width()).unwrap_or(width), width);
            let lanes = intrinsics::evaluate(rules, intrinsic, widths, three.map(|it| it.bits))?;
            return Ok(Made::Reply(Reply::Computed(lanes)));
        }
        Callee::Bytes(function) => return computed(strings::call(space, world, function, width, three)?),
        Callee::Assume if rules != Rules::Machine && three[0].decisive()? == 0 => {
            return Err(Halt::Undefined("assumes what is false"));
        }
        Callee::Assume | Callee::Hint => return Ok(Made::Reply(Reply::Unknown)),
        marker @ (Callee::LifetimeStart | Callee::LifetimeEnd) => {
            let slot = arguments.last().and_then(|it| it.0.object).filter(|&it| setting.is_slot(it));
            let slot = slot.ok_or(Halt::Doubt("a lifetime is not a slot's"))?;
            *space.region(slot) = Region { is_dead: marker == Callee::LifetimeEnd, ..Region::default() };
            space.age += 1;
            world.facts[slot].is_visible &= space.side != FIRST;
            return Ok(Made::Reply(Reply::Unknown));
        }
        Callee::Unsupported => return Err(Halt::Doubt("a callee is not interpreted")),
        Callee::Library(_) if setting.stance == Stance::Compiler => return Err(Halt::Doubt("the library is called")),
        Callee::Library(library) => Some(library),
        Callee::Unknown => None,
    };
    if setting.pure.contains(&object) {
        let is_known = arguments.iter().all(|it| it.0.is_known());
        return match is_known && (library.is_none() || setting.stance == Stance::Mutation) {
            true => Ok(Made::Reply(pure(world, operands))),
            false if rules == Rules::Machine || is_known => Ok(Made::Reply(Reply::Unknown)),
            false => Err(Halt::Doubt("an unknown value is used")),
        };
    }
    if call.returns == Returns::Twice || !call.writes_memory {
        return Err(Halt::Doubt("a call may be repeated or merged"));
    }
    Ok(Made::Event(Event { callee: object, arguments: arguments.into(), library, returns: call.returns }))
}

fn callee(space: &Space, world: &mut World, pointer: &Datum) -> Result<ObjectId, Halt> {
    if pointer.decisive()? == 0 {
        return Err(Halt::Undefined("calls null"));
    }
    let object = space.object(world, pointer).filter(|&it| world.setting.layout.offset(it, pointer.bits) == 0);
    let object = object.ok_or(Halt::Doubt("a wild pointer"))?;
    if world.setting.shape(object, space.side).is_some_and(|it| it.is_doubtful) {
        return Err(Halt::Doubt("a callee may have another name"));
    }
    world.facts[object].is_called = true;
    Ok(object)
}

/// The input's function happens to ignore memory, and where a slot or a constant lies: compilers exchange those.
fn pure(world: &mut World, operands: Lanes) -> Reply {
    let mut hasher = FxHasher::default();
    for (datum, _) in &operands {
        let object = datum.object.or(world.setting.layout.object_at(datum.bits, world.facts.len()));
        match object {
            Some(object) if world.setting.is_slot(object) || world.setting.is_constant(object) => {}
            Some(object) => (world.names[object], world.setting.layout.offset(object, datum.bits)).hash(&mut hasher),
            None => datum.bits.hash(&mut hasher),
        }
        hasher.write_u8(1);
    }
    world.pure_calls.entry(hasher.finish()).or_insert(operands);
    Reply::Pure(hasher.finish())
}
