//! Runs both versions on one input, in step from event to event.

use stack_ir::{Returns, Value};

use super::callee::Library;
use super::calls::{Event, Reply};
use super::datum::{Datum, Halt, ObjectId, Rules, USES_POISON};
use super::input::Question;
use super::machine::{Machine, Stop};
use super::memory::Place;
use super::outside;
use super::sameness::{self, Onlooker};
use super::setting::{FIRST, SECOND, Setting, Stance};
use super::world::{Lanes, World};

/// What one version does where the two part.
pub enum Deed {
    Returns(Lanes),
    Calls(ObjectId, Lanes),
    /// At its return, or at a call of that function.
    Leaves(Place, Datum, Option<ObjectId>),
    Undefined(&'static str, Value),
    /// It is out of bounds if the object is no larger than the first version needs.
    Exceeds(ObjectId),
    Loops,
}

pub struct Parting {
    pub deeds: [Deed; 2],
    /// How many calls both had made.
    pub calls: usize,
    /// Whether the input has the last call end the program.
    pub exits: bool,
}

pub struct Runner<'a> {
    pub setting: &'a Setting<'a>,
    pub machines: [Machine<'a>; 2],
    /// How many events of the latest run were the same in both versions.
    pub calls_in_step: usize,
}

impl<'a> Runner<'a> {
    pub fn new(setting: &'a Setting<'a>) -> Runner<'a> {
        Runner { setting, machines: [FIRST, SECOND].map(|side| Machine::new(setting, side)), calls_in_step: 0 }
    }

    /// Fails unless the first version is defined, and the second is known to do the same or not to.
    pub fn run(&mut self, world: &mut World) -> Result<Option<Parting>, Halt> {
        self.calls_in_step = 0;
        let function = self.setting.function(FIRST);
        let argument =
            |(index, &value): (usize, &Value)| world.result(Question::Argument(index), function.values[value].ty);
        let arguments = function.arguments.iter().enumerate().map(argument).collect::<Result<Vec<_>, _>>()?;
        self.machines.iter_mut().for_each(|machine| machine.start(self.setting, &arguments));
        let mut parting = None;
        loop {
            let stop = self.machines[FIRST].run(world);
            let passed = self.expose(world, &stop)?;
            if parting.is_none() {
                let calls = world.calls.len();
                parting = self.follow(world, &stop, &passed)?.map(|deeds| Parting { deeds, calls, exits: false });
                self.calls_in_step += usize::from(parting.is_none());
            }
            // After they have parted, the first runs on alone to show that it is defined.
            let Stop::Calls(event) = stop else { break };
            let may_exit =
                self.setting.stance == Stance::Mutation && event.library.is_none() && event.returns == Returns::Maybe;
            if let Some(parting) = parting.as_mut().filter(|_| may_exit) {
                parting.exits = true;
                world.calls.push(event.callee);
                break;
            }
            if event.returns == Returns::Never {
                break;
            }
            self.answer(world, &event, &passed, if parting.is_none() { 2 } else { 1 })?;
        }
        let is_called_data = |object: ObjectId| world.facts[object].is_called && world.facts[object].extent != (0, 0);
        if world.facts.indices().any(is_called_data) {
            return Err(Halt::Doubt("a function is used as data"));
        }
        Ok(parting)
    }

    /// Makes visible what the first run hands over as it stops, and gives the objects among a call's arguments.
    fn expose(&mut self, world: &mut World, stop: &Stop) -> Result<Vec<ObjectId>, Halt> {
        let first = &mut self.machines[FIRST].space;
        let mut passed = Vec::new();
        match stop {
            Stop::Halts(halt) => return Err(*halt),
            Stop::Loops { must_progress } if *must_progress || self.setting.stance == Stance::Compiler => {
                return Err(Halt::Doubt("a loop without effects may vanish"));
            }
            Stop::Loops { .. } => {}
            Stop::Calls(event) => passed.extend(outside::passed_objects(world, first, event)?),
            Stop::Returns(lanes) => {
                for (datum, _) in lanes {
                    // Poison may be undefined at once, under an attribute that the copy lacks.
                    if datum.flaw.is_some() || datum.object.is_some_and(|it| self.setting.is_slot(it)) {
                        return Err(Halt::Doubt("the result may be anything"));
                    }
                    datum.object.into_iter().for_each(|object| world.facts[object].is_visible = true);
                }
            }
        }
        sameness::spread_visibility(world, first)?;
        Ok(passed)
    }

    /// Runs the second version as far as the first has got.
    fn follow(&mut self, world: &mut World, stop: &Stop, passed: &[ObjectId]) -> Result<Option<[Deed; 2]>, Halt> {
        let other = self.machines[SECOND].run(world);
        let [first, second] = &mut self.machines;
        let (at, spaces) = (second.current(), [&mut first.space, &mut second.space]);
        let [event, other_event] =
            [stop, &other].map(|stop| if let Stop::Calls(event) = stop { Some(event) } else { None });
        let is_rewritten = |a: Option<&Event>, b| a.is_some_and(|a| sameness::may_be_rewritten(world, a, b));
        if is_rewritten(event, other_event) || is_rewritten(other_event, event) {
            return Err(Halt::Doubt("a library call may have been rewritten"));
        }
        let onlooker = match (stop, &other) {
            (_, Stop::Halts(USES_POISON)) if spaces[SECOND].rules == Rules::Machine => {
                return Err(Halt::Doubt("an unknown value is used"));
            }
            (_, Stop::Halts(halt @ (Halt::Doubt(_) | Halt::OutOfSteps))) => return Err(*halt),
            (Stop::Loops { .. }, Stop::Loops { .. }) => return Ok(None),
            (Stop::Calls(a), Stop::Calls(b))
                if self.setting.stance == Stance::Compiler
                    && a.callee == b.callee
                    && a.arguments.len() != b.arguments.len() =>
            {
                return Err(Halt::Doubt("a call may not fit its callee's prototype"));
            }
            (Stop::Returns(a), Stop::Returns(b)) if !sameness::lanes_differ(world, spaces[SECOND], [a, b])? => {
                Some(Onlooker::Caller)
            }
            (Stop::Calls(a), Stop::Calls(b))
                if a.callee == b.callee
                    && !sameness::lanes_differ(world, spaces[SECOND], [&a.arguments, &b.arguments])? =>
            {
                if b.returns == Returns::Never && a.returns != Returns::Never {
                    return Err(Halt::Doubt("a callee is declared in two ways"));
                }
                Some(match a.library {
                    None => Onlooker::Callee,
                    Some(Library::Prints) => Onlooker::Library(passed),
                    Some(_) => Onlooker::Library(&[]),
                })
            }
            _ => None,
        };
        let Some(onlooker) = onlooker else { return Ok(Some([stop, &other].map(|stop| deed(stop, at)))) };
        let spaces = [&mut first.space, &mut second.space];
        if let Some((place, values)) = sameness::memory_difference(world, spaces, &onlooker)? {
            return Ok(Some(values.map(|datum| Deed::Leaves(place, datum, event.map(|it| it.callee)))));
        }
        let exceeded = if event.is_none() { self.exceeded(world) } else { None };
        Ok(exceeded.map(|object| [deed(stop, at), Deed::Exceeds(object)]))
    }

    /// A plain array of the input that the second version needs more of than the first.
    fn exceeded(&mut self, world: &World) -> Option<ObjectId> {
        let [first, second] = &mut self.machines;
        let is_strict = second.space.rules != Rules::Machine;
        world.facts.indices().filter(|&it| is_strict && world.is_of_input(it)).find(|&object| {
            let facts = &world.facts[object];
            let exceeds = |(from, to)| from < facts.extent.0 || to > facts.extent.1;
            !facts.has_type
                && !facts.is_allocated
                && first.space.region(object).accessed.is_some()
                && second.space.region(object).accessed.is_some_and(exceeds)
        })
    }

    /// Returns from an event to so many of the runs.
    fn answer(&mut self, world: &mut World, event: &Event, passed: &[ObjectId], runs: usize) -> Result<(), Halt> {
        let [first, second] = &mut self.machines;
        outside::fill_slots(world, [&mut first.space, &mut second.space], event, passed);
        outside::write(world, [&mut first.space, &mut second.space], event, passed)?;
        let reply = Reply::Event { call: world.calls.len() as u32, library: event.library };
        world.calls.push(event.callee);
        if let (Some(Library::Allocates), [(size, _)]) = (event.library, &event.arguments[..]) {
            let ty = self.setting.function(FIRST).values[first.current()].ty;
            if let Some(object) = reply.lane(world, 0, ty)?.object {
                let size = u32::try_from(size.decisive()?).map_err(|_| Halt::Doubt("an object would be huge"))?;
                world.facts[object].size = Some(size.into());
            }
        }
        self.machines[..runs].iter_mut().try_for_each(|machine| machine.resume(world, reply))
    }
}

fn deed(stop: &Stop, at: Value) -> Deed {
    match stop {
        Stop::Returns(lanes) => Deed::Returns(lanes.clone()),
        Stop::Calls(event) => Deed::Calls(event.callee, event.arguments.clone()),
        Stop::Loops { .. } => Deed::Loops,
        Stop::Halts(Halt::Undefined(what)) => Deed::Undefined(what, at),
        Stop::Halts(Halt::Doubt(_) | Halt::OutOfSteps) => unreachable!("a run that is given up has no deed"),
    }
}
