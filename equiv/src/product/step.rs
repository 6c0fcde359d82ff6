//! One step: both versions run from a state to their next calls, returns or loop heads, and must get there together.

use std::rc::Rc;

use solver_shim::Term;
use stack_ir::BlockId;
use stack_kinds::Kind;

use super::failure::Failure;
use super::plan::{Node, Plan};
use super::scout::{End, Scout, Survey};
use crate::execute::{
    Engine, Event, Guard, Layer, Ledger, Mode, Register, Rigour, SHARED, Setting, Side, State, Stop, TOKEN_WIDTH,
    Thread, audit, run,
};
use crate::invariant::Rounds;
use crate::oracle::Context;
use crate::pair::Change;
use crate::symbolic::{Name, ObjectId, Valuation, differing_writes, without_places};

/// How many more rounds than usual the first version may run in a loop that the second has too, and in another.
const MOST_EXTRA_ALIGNED: u32 = 9;
const MOST_EXTRA_ALONE: u32 = 31;

const PARTS: &str = "the two versions were not shown to take the same branches";

pub struct Step<'s, 'a> {
    engine: &'s mut Engine<'a>,
    setting: &'s Setting<'a>,
    plan: &'s Plan,
    node: Node,
    context: Context,
    ledger: Ledger,
    survey: Survey,
    second: Layer,
}

pub struct Edge {
    pub state: State,
    pub has_writing_call: bool,
}

/// A stop of the second version, an end of the first, and when they are taken together.
type Pairing = (usize, usize, Term);

enum Setback {
    /// The first version has to go on from this block.
    Short(BlockId, Failure),
    Failed(Failure),
}

pub fn step<'a>(
    engine: &mut Engine<'a>,
    setting: &Setting<'a>,
    plan: &mut Plan,
    rounds: &mut Rounds,
    state: &State,
) -> Result<Vec<Edge>, Failure> {
    let node = (state.second.place, state.first.place);
    let watched: Vec<BlockId> = plan.loops.keys().filter_map(|&header| Some(plan.alignment(header)?.block)).collect();
    let factor = plan.alignment(node.0.block).filter(|_| node.0.index == 0).map_or(0, |it| it.factor);
    loop {
        let (mut ledger, route) = (engine.ledger(state.context, &state.history), plan.routes.entry(node).or_default());
        let name = Name::of(("step", node));
        let mut scout = Scout { engine, setting, rounds, ledger: &mut ledger, route, watched: &watched, name };
        let survey = scout.survey(&state.first, factor)?;
        let second =
            run(engine, &mut ledger, setting, Side::Second, &state.second, Mode::Exact(&[])).map_err(Failure::new)?;
        for (side, stop) in survey
            .ends
            .iter()
            .map(|end| (Side::First, &end.stop))
            .chain(second.stops.iter().map(|it| (Side::Second, it)))
        {
            let Thread { place, guard, .. } = stop.thread();
            tracing::trace!(
                "{side:?} stops at {}.{} if {}",
                place.block.raw(),
                place.index,
                engine.space.show(guard.term())
            );
        }
        let mut step = Step { engine, setting, plan, node, context: state.context, ledger, survey, second };
        let pairings: Result<Vec<_>, _> = (0..step.second.stops.len()).map(|stop| step.pair(stop)).collect();
        let (block, failure) = match pairings {
            Ok(pairings) => return step.finish(pairings.concat()),
            Err(Setback::Failed(failure)) => return Err(failure),
            Err(Setback::Short(block, failure)) => (block, failure),
        };
        let (first, route) = (setting.first(), plan.routes.entry(node).or_default());
        let is_aligned = watched.iter().any(|&it| first.loop_of(it) == first.loop_of(block));
        let extra = route.extra.entry(block).or_default();
        let header = first.loop_of(block).map_or(block, |id| first.flow.loops[id].header);
        match (is_aligned, *extra) {
            (true, ..MOST_EXTRA_ALIGNED) => *extra += 1,
            (false, ..MOST_EXTRA_ALONE) => *extra = 2 * *extra + 1,
            _ if route.switched.contains(&header) => return Err(failure),
            _ => route.switched.push(header),
        }
    }
}

impl Step<'_, '_> {
    /// Finds the ends at which the first version arrives when the second takes a stop.
    fn pair(&mut self, stop: usize) -> Result<Vec<Pairing>, Setback> {
        let guard = self.second.stops[stop].thread().guard.term();
        let mut pairings = Vec::from_iter(self.obvious_end(stop).map(|end| (stop, end, self.guard_of(end))));
        loop {
            let math = &mut self.engine.space.math;
            let covered = math.any(pairings.iter().map(|pairing| pairing.2));
            let uncovered = math.not(covered);
            let rest = math.and(guard, uncovered);
            let mut example = match self.engine.refute(self.ledger.context, rest) {
                Ok(()) => return Ok(pairings),
                Err(None) => return Err(Setback::Failed(Failure::of_claim(PARTS)(None))),
                Err(Some(example)) => example,
            };
            let (passes, case) = self.passes_before(stop, Some(&mut example));
            let is_taken = |&end: &usize| example.holds(&self.engine.space, self.guard_of(end));
            let taken: Vec<usize> = (0..self.survey.ends.len()).filter(is_taken).collect();
            let mut fitting = taken.iter().copied().filter(|&end| self.fits(stop, &self.survey.ends[end]));
            let Some(end) = fitting.nth(passes as usize) else {
                let last = taken.iter().map(|&end| &self.survey.ends[end]).find(|end| end.is_last).map(|end| &end.stop);
                let reason = match (last, &self.second.stops[stop]) {
                    (Some(Stop::Block(_)), Stop::Block(_)) => PARTS,
                    (Some(Stop::Block(_)), _) => "a loop of the first version was not matched or summarised",
                    (Some(Stop::Call(..)), _) | (_, Stop::Call(..)) => {
                        "the two versions were not shown to make the same calls"
                    }
                    _ => PARTS,
                };
                let target =
                    if let Stop::Block(thread) = &self.second.stops[stop] { Some(thread.place.block) } else { None };
                let suspects = Vec::from_iter(target.filter(|&target| target > self.node.0.block));
                let failure = Failure { suspects, is_about_place: true, ..Failure::of_claim(reason)(Some(example)) };
                return Err(match last {
                    Some(Stop::Block(thread)) => Setback::Short(thread.place.block, failure),
                    _ => Setback::Failed(failure),
                });
            };
            let own = self.guard_of(end);
            pairings.push((stop, end, self.engine.space.math.and(own, case)));
        }
    }

    fn guard_of(&self, end: usize) -> Term {
        self.survey.ends[end].stop.thread().guard.term()
    }

    fn obvious_end(&mut self, stop: usize) -> Option<usize> {
        let (passes, case) = self.passes_before(stop, None);
        let is_fit = |&end: &usize| self.fits(stop, &self.survey.ends[end]) && self.survey.ends[end].passes == passes;
        let mut ends: Vec<usize> = (0..self.survey.ends.len()).filter(is_fit).collect();
        let own = &self.second.stops[stop];
        let position = |side, stop: &Stop| match stop {
            Stop::Call(_, event) => {
                self.setting.program(side).function.values[event.site].position.map(|it| (it.line, it.column))
            }
            _ => None,
        };
        if let Some(&end) = ends.iter().find(|&&end| self.guard_of(end) == own.thread().guard.term()) {
            ends = vec![end];
        } else if ends.len() > 1 {
            ends.retain(|&end| position(Side::First, &self.survey.ends[end].stop) == position(Side::Second, own));
        }
        (ends.len() == 1 && case == Term::TRUE).then(|| ends[0])
    }

    fn fits(&self, stop: usize, end: &End) -> bool {
        let widths =
            |registers: &[Register]| Vec::from_iter(registers.iter().map(|it| self.engine.space.math.width(it.bits)));
        match (&end.stop, &self.second.stops[stop]) {
            (Stop::Call(_, first), Stop::Call(_, second)) => {
                first.name == second.name && widths(&first.arguments) == widths(&second.arguments)
            }
            (Stop::Return(_, first), Stop::Return(_, second)) => widths(first) == widths(second),
            (Stop::Block(first), Stop::Block(second)) => {
                self.plan.alignment(second.place.block).is_some_and(|it| it.block == first.place.block)
            }
            (Stop::Unreachable(_), Stop::Unreachable(_)) => true,
            _ => false,
        }
    }

    /// How many fitting ends the first version passes before the one that goes with a stop, and in which case.
    /// When the second version turns back, the first has always moved, so that neither can loop forever alone.
    fn passes_before(&mut self, stop: usize, mut example: Option<&mut Valuation>) -> (u32, Term) {
        let Stop::Block(thread) = &self.second.stops[stop] else { return (0, Term::TRUE) };
        let (target, (source, start)) = (thread.place.block, self.node);
        let Some(alignment) = self.plan.alignment(target) else { return (0, Term::TRUE) };
        let (first, second) = (self.setting.first(), self.setting.second());
        let is_within = |program: &crate::program::Program, block, head| {
            program.loop_of(head).is_some_and(|id| program.flow.is_in_loop(block, id))
        };
        let mut passes = match self.plan.alignment(source.block) {
            Some(own) if source.index == 0 && own.block == alignment.block => {
                if target > source.block && is_within(second, target, source.block) { 0 } else { own.factor }
            }
            _ if is_within(first, start.block, alignment.block) => return (0, Term::TRUE),
            _ => 0,
        };
        let mut case = Term::TRUE;
        for &(block, guard) in self.second.blocks.iter().filter(|_| target > source.block) {
            let Some(&(_, count)) = alignment.prologue.iter().find(|copy| copy.0 == block) else { continue };
            let is_run = example.as_mut().is_some_and(|example| example.holds(&self.engine.space, guard));
            let literal = if is_run { guard } else { self.engine.space.math.not(guard) };
            case = if example.is_some() { self.engine.space.math.and(case, literal) } else { Term::FALSE };
            passes += if is_run { count } else { 0 };
        }
        (passes, case)
    }

    fn finish(mut self, pairings: Vec<Pairing>) -> Result<Vec<Edge>, Failure> {
        if self.engine.rigour == Rigour::Safety {
            for obligation in &self.ledger.obligations {
                self.engine
                    .refute(self.ledger.context, obligation.wrong)
                    .map_err(Failure::of_claim(obligation.reason))?;
            }
        }
        let (history, mut edges) = (Rc::from(&self.ledger.accesses[..]), Vec::new());
        let (stops, ends) = (std::mem::take(&mut self.second.stops), std::mem::take(&mut self.survey.ends));
        for (stop, end, case) in pairings {
            let (second, End { stop: first, facts, .. }) = (&stops[stop], &ends[end]);
            let premise = self.engine.space.math.and(case, second.thread().guard.term());
            self.audit(premise, [first, second])?;
            let reached = self.engine.space.named(Name::of(("edge", self.node, stop, end, case)), 1);
            let context = self.engine.oracle.contexts.add(vec![self.context], reached);
            self.survey.facts[..*facts].iter().chain([&premise]).for_each(|&fact| self.engine.assume(context, fact));
            let [first_thread, second_thread] =
                [first, second].map(|it| Thread { guard: Guard::default(), ..it.thread().clone() });
            let mut state = State { first: first_thread, second: second_thread, context, history: Rc::clone(&history) };
            let has_writing_call = match (first, second) {
                _ if premise == Term::FALSE => continue,
                (Stop::Return(_, first), Stop::Return(_, second)) => {
                    self.check_values(
                        premise,
                        first,
                        second,
                        "the two versions were not shown to return the same value",
                    )?;
                    let slots: Vec<ObjectId> = self.setting.slots.values().map(|slot| slot.0).collect();
                    self.check_memory(
                        premise,
                        &state,
                        &slots,
                        "the two versions were not shown to leave the same memory",
                    )?;
                    continue;
                }
                (Stop::Call(_, first), Stop::Call(_, second)) => {
                    self.call(premise, &mut state, [first, second])?;
                    if !first.returns && first.threw.is_none() {
                        continue;
                    }
                    self.ends_history([first, second])
                }
                (Stop::Block(_), _) => false,
                _ => continue,
            };
            edges.push(Edge { state, has_writing_call });
        }
        Ok(edges)
    }

    /// Checks that an edit asks no more of a callee or a loop than the first version does.
    fn audit(&mut self, premise: Term, stops: [&Stop; 2]) -> Result<(), Failure> {
        let outcome = match stops {
            _ if (self.setting.change, self.engine.rigour) != (Change::Edit, Rigour::Safety) => Ok(()),
            [Stop::Call(_, first), Stop::Call(_, second)] => audit::call(self.setting, [first.site, second.site]),
            [Stop::Block(first), Stop::Block(second)] => audit::round(self.setting, first.place, second.place.block),
            _ => Ok(()),
        };
        outcome.or_else(|reason| self.engine.refute(self.ledger.context, premise).map_err(|_| Failure::new(reason)))
    }

    /// Checks that both versions make the same call, and gives them the same outcome.
    fn call(&mut self, premise: Term, state: &mut State, events: [&Event; 2]) -> Result<(), Failure> {
        let ([first, second], name) = (events, Name::of(("call", state.second.place, state.first.place)));
        self.check_values(
            premise,
            &first.arguments,
            &second.arguments,
            "the two versions were not shown to pass the same arguments",
        )?;
        if first.threw.is_some() != second.threw.is_some() {
            let failure = Failure::of_claim("only one version catches what a call throws");
            self.engine.refute(self.ledger.context, premise).map_err(failure)?;
        }
        if events.iter().any(|event| event.reads || event.writes) {
            let dead = self.setting.dead_objects(state.first.place);
            self.check_memory(
                premise,
                state,
                &dead,
                "the two versions were not shown to have the same memory at a call",
            )?;
            if first.writes || second.writes {
                state.first.memory[SHARED] = self.engine.space.unknown_memory(name.clone().with("memory"));
            }
            // Dead slots were not compared, and the second version may still read its own.
            if first.writes || second.writes || !self.setting.keeps_any(state.second.place, &dead) {
                state.second.memory[SHARED] = state.first.memory[SHARED];
            }
        }
        if self.ends_history(events) {
            state.history = Rc::default();
        }
        if first.frees {
            self.forget_block(state, first);
        }
        for (side, thread, event) in [(Side::First, &mut state.first, first), (Side::Second, &mut state.second, second)]
        {
            let width = self.setting.program(side).width(event.site).unwrap_or(TOKEN_WIDTH);
            let result = self.engine.space.named(name.clone(), width);
            thread.set(event.site, Register::of(result));
            if let Some(threw) = event.threw {
                let has_thrown = self.engine.space.named(name.clone().with("threw"), 1);
                thread.set(threw, Register::of(if first.returns { has_thrown } else { Term::TRUE }));
            }
            self.engine.results.extend((side == Side::First).then_some((event.site, result)));
        }
        Ok(())
    }

    /// Whether earlier accesses say nothing of those after the call. The optimiser moves none past `free`.
    fn ends_history(&self, events: [&Event; 2]) -> bool {
        events.iter().any(|event| event.writes || event.frees && self.setting.change == Change::Edit)
    }

    /// Undoes the first version's writes to a block that is freed, where the second may have left them out.
    fn forget_block(&mut self, state: &mut State, free: &Event) {
        let (space, memories) = (&mut self.engine.space, [state.first.memory[SHARED], state.second.memory[SHARED]]);
        let writes = differing_writes(space, memories[0], memories[1]).unwrap_or_default();
        let mut places: Vec<(Term, Term)> = writes.iter().map(|it| (it.0.address, it.0.length)).collect();
        places.retain(|&(address, length)| {
            space.math.distance(address, free.arguments[0].bits).is_some_and(|offset| offset < 1 << 31)
                && self.ledger.accesses.iter().any(|it| it.is_write && (it.address, it.length) == (address, length))
        });
        let (position, assumptions) =
            (self.setting.first().function.values[free.site].position, &mut self.engine.assumptions);
        if !places.is_empty()
            && assumptions.allows(Kind::UseAfterFree, position, "the block is not read after it is freed")
            && assumptions.allows(
                Kind::BufferOverflow,
                position,
                "what was written through the pointer is within the block",
            )
        {
            [state.first.memory[SHARED], state.second.memory[SHARED]] =
                memories.map(|it| without_places(space, it, &places));
        }
    }

    /// Where the first version has poison, the second may have anything.
    fn check_values(
        &mut self,
        premise: Term,
        first: &[Register],
        second: &[Register],
        reason: &'static str,
    ) -> Result<(), Failure> {
        for (first, second) in
            first.iter().zip(second).filter(|_| self.engine.rigour != Rigour::Sketch).collect::<Vec<_>>()
        {
            let math = &mut self.engine.space.math;
            let is_sound = math.not(first.poison);
            let matters = math.and(premise, is_sound);
            let is_poison = math.and(matters, second.poison);
            self.engine.refute(self.ledger.context, is_poison).map_err(Failure::of_claim(reason))?;
            self.engine
                .equate(self.ledger.context, matters, [first.bits, second.bits])
                .map_err(Failure::of_claim(reason))?;
        }
        Ok(())
    }

    fn check_memory(
        &mut self,
        premise: Term,
        state: &State,
        dead: &[ObjectId],
        reason: &'static str,
    ) -> Result<(), Failure> {
        if self.engine.rigour == Rigour::Sketch {
            return Ok(());
        }
        let memories = [state.first.memory[SHARED], state.second.memory[SHARED]];
        self.engine.compare(self.ledger.context, premise, memories, dead).map_err(Failure::of_claim(reason))
    }
}
