//! Seeks what is undefined in an edited second version, where that takes a look at what the first version does.

use rustc_hash::FxHashMap;
use solver_shim::{Op as Gate, Term};
use stack_ir::{BlockId, Op, TypeTag, Value};

use super::ledger::{Request, Rigour};
use super::machine::Machine;
use super::setting::{SHARED, Setting, Side, Slots};
use crate::pair::Origin;
use crate::program::{Place, Program, Source, gains};
use crate::symbolic::{Label, Memory, Name, Node, Space};

/// `covered` is the label of the first version's accesses to the same bytes, if it surely makes one.
pub fn access(machine: &mut Machine, request: Request, made: Term, covered: Option<&Label>) {
    let Request { pointer, address, length, is_write, .. } = request;
    if !is_typed_alike(machine, request, covered) {
        machine.forbid(made, "the second version may access memory as another type than the first");
    }
    let (program, sources) = (machine.program, machine.program.origins.sources(pointer));
    let is_writable = |source: &Source| match *source {
        Source::Global(id) => !program.version.module.symbols.globals[id].is_constant,
        Source::Slot(_) => true,
        Source::Parameter(_) | Source::Call(_) => false,
    };
    if is_write && (sources.is_empty() || !sources.iter().all(is_writable)) {
        let is_written = machine.ledger.when_made(&mut machine.engine.space, address, length, |it| it.is_write);
        require(machine, made, is_written, "the second version may write memory that the first does not");
    }
    let is_unknown = sources.is_empty() || sources.iter().any(|source| matches!(source, Source::Call(_)));
    let may_reach =
        |&slot: &Value| sources.contains(&Source::Slot(slot)) || is_unknown && program.origins.escapes(slot);
    let dangling = program.dangling_slots(program.place_of(machine.site)).filter(may_reach);
    let dangling = machine.setting.set_of(Side::Second, dangling);
    if dangling != Slots::default() {
        let space = &mut machine.engine.space;
        let is_elsewhere = machine.ledger.when_made(space, address, length, |it| !it.alive.meets(dangling));
        require(machine, made, is_elsewhere, "the second version may access a variable after its scope");
    }
}

/// It may be undefined on arguments that the first version never gives it.
pub fn pure_call(machine: &mut Machine, result: Term) {
    let twins = machine.ledger.pure_calls.iter().filter(|it| it.result == result);
    let guards = twins.filter(|it| call(machine.setting, [it.site, machine.site]).is_ok()).map(|it| it.guard);
    let is_made = machine.engine.space.math.any(guards);
    require(machine, Term::TRUE, is_made, "the second version may make a call that the first does not");
}

/// For both versions. C keeps an index within its own array, even where the object around it goes on.
pub fn index(machine: &mut Machine, index: Term, count: u64) {
    let program = machine.program;
    if count == 0 || program.version.origin == Origin::Ir {
        return;
    }
    let end = u128::from(count) + u128::from(!program.origins.is_followed(machine.site));
    let width = machine.engine.space.pointer_width;
    let index = machine.math().resize(index, width, true);
    let is_inside = machine.math().with(Gate::Ult, index, end);
    let overruns = machine.math().not(is_inside);
    if machine.side == Side::First {
        let overruns = machine.engine.space.math.and(machine.guard, overruns);
        machine.ledger.overruns.extend((overruns != Term::FALSE).then_some(overruns));
    } else if machine.is_audited() {
        let is_excused = machine.engine.space.math.any(machine.ledger.overruns.iter().copied());
        require(machine, overruns, is_excused, "the second version may index an array past its end");
    }
}

/// For both versions. The second may read a byte of a slot before it is set only where the first does.
pub fn read(machine: &mut Machine, Request { pointer, address, length, .. }: Request) {
    if machine.engine.rigour != Rigour::Safety || machine.program.origins.only_slot(pointer).is_none() {
        return;
    }
    let region = machine.setting.region_of(machine.side, pointer);
    let start = machine.engine.space.unknown_memory(Name::of(region));
    for at in 0..machine.math().as_constant(length).unwrap_or(0) {
        let (space, mut known) = (&mut machine.engine.space, FxHashMap::from_iter([(start, Term::TRUE)]));
        let byte = space.math.offset(address, at);
        match is_unset(space, machine.memory[region], byte, &mut known) {
            Term::FALSE => {}
            is_unset if machine.side == Side::First => {
                machine.ledger.unset_reads.push((byte, space.math.and(machine.guard, is_unset)));
            }
            is_unset => {
                let is_excused = machine.ledger.unset_reads.iter().fold(Term::FALSE, |either, &(other, is_read)| {
                    let is_same = space.math.eq(other, byte);
                    let both = space.math.and(is_same, is_read);
                    space.math.or(either, both)
                });
                require(machine, is_unset, is_excused, "the second version may read a variable before it is set");
            }
        }
    }
}

/// What a call or a loop may have written counts as set.
fn is_unset(space: &mut Space, memory: Memory, byte: Term, known: &mut FxHashMap<Memory, Term>) -> Term {
    if let Some(&answer) = known.get(&memory) {
        return answer;
    }
    let answer = match space.memories[memory] {
        Node::Write(write) => {
            let offset = space.math.subtract(byte, write.address);
            let is_hit = space.math.less(offset, write.length, false);
            let before = if is_hit == Term::TRUE { Term::FALSE } else { is_unset(space, write.before, byte, known) };
            space.math.ite(is_hit, Term::FALSE, before)
        }
        Node::Choice { condition, then, otherwise } => {
            let [then, otherwise] = [then, otherwise].map(|arm| is_unset(space, arm, byte, known));
            space.math.ite(condition, then, otherwise)
        }
        Node::Unknown(_) | Node::Known { .. } | Node::Table(_) => Term::FALSE,
    };
    known.insert(memory, answer);
    answer
}

fn require(machine: &mut Machine, premise: Term, conclusion: Term, reason: &'static str) {
    let fails = machine.math().not(conclusion);
    let wrong = machine.math().and(premise, fails);
    machine.forbid(wrong, reason);
}

fn is_typed_alike(machine: &mut Machine, request: Request, covered: Option<&Label>) -> bool {
    let Some(own) = request.tag else { return true };
    let (setting, region) = (machine.setting, machine.setting.region_of(Side::Second, request.pointer));
    let [first, second] = [setting.first(), setting.second()].map(|program| program.version.module);
    let is_bytes = second.symbols.types[own].parent.is_none_or(|it| second.symbols.types[it].parent.is_none());
    let is_named = region != SHARED || machine.engine.space.object_around(request.address, request.length).is_some();
    let allows = |theirs: Option<TypeTag>| {
        let mut ancestors = std::iter::successors(theirs, |&tag| first.symbols.types[tag].parent);
        ancestors.any(|tag| first.type_names[tag] == second.type_names[own])
    };
    let program = setting.first();
    let allows_in_region = |site: Value| match program.function.op(site) {
        Op::Load(access) | Op::Store(access) => {
            setting.region_of(Side::First, program.operand(site, 0)) == region && allows(access.tag)
        }
        _ => false,
    };
    match covered {
        _ if is_bytes => true,
        None => is_named,
        Some(label) if region == SHARED => allows(label.tag),
        // Labels have no types here.
        Some(_) => program.function.instructions().any(allows_in_region),
    }
}

/// For calls that the two versions make together. Fails with the reason why they must not.
pub fn call(setting: &Setting, [first_site, second_site]: [Value; 2]) -> Result<(), String> {
    let (first, second) = (setting.first(), setting.second());
    let dangling = second.dangling_slots(second.place_of(second_site)).filter(|&slot| second.origins.escapes(slot));
    if setting.alive_in_first(first.place_of(first_site)).meets(setting.set_of(Side::Second, dangling)) {
        return Err("the second version ends the life of a variable that a callee may still use".into());
    }
    gains::check_call([first, second], [first_site, second_site])
}

/// The same for a place of the first version that goes with the head of a loop in the second.
pub fn round(setting: &Setting, place: Place, header: BlockId) -> Result<(), String> {
    let (first, second) = (setting.first(), setting.second());
    let blocks = second.loop_of(header).into_iter().flat_map(|id| second.blocks_of(id));
    let renewed = setting.set_of(Side::Second, blocks.flat_map(|block| second.slots_started_in(block)));
    if setting.alive_in_first(place).meets(renewed) {
        return Err("only the first version keeps a variable from one round of a loop to the next".into());
    }
    if must_end(second, header) && !must_end(first, place.block) {
        return Err("only the second version promises that a loop ends".into());
    }
    Ok(())
}

/// Whether the innermost loop around a block is undefined if it goes on forever without an effect.
fn must_end(program: &Program, block: BlockId) -> bool {
    let Some(id) = program.loop_of(block) else { return false };
    let latches = program.flow.nodes[program.flow.loops[id].header].predecessors.iter();
    latches.filter(|&&latch| program.flow.is_in_loop(latch, id)).any(|&latch| {
        let jump = program.function.op(program.function.terminator(latch));
        matches!(jump, Op::Jump { must_progress: true } | Op::Branch { must_progress: true })
    })
}
