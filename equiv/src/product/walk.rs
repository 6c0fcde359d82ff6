//! One attempt at a proof: steps in the order of the second version's blocks, and a fixed point for each of its loops.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use solver_shim::Term;
use stack_ir::{BlockId, ENTRY, LoopId};

use super::failure::{Failure, OUT_OF_BUDGET};
use super::plan::{Node, Plan};
use super::step::step;
use super::unify::Unifier;
use crate::execute::{Engine, Guard, Rigour, Setting, Side, State, Thread};
use crate::invariant::{Joint, Rounds, Shape, Standing};
use crate::program::Place;
use crate::symbolic::Name;

/// How many of the loops that were left before a failure are suspected of it.
const EARLIER_SUSPECTS: usize = 3;

pub struct Walk<'w, 'a> {
    engine: &'w mut Engine<'a>,
    setting: &'w Setting<'a>,
    plan: &'w mut Plan,
    rounds: Rounds,
    unifier: Unifier,
    /// The heads of the loops that were entered, in order.
    entered: Vec<BlockId>,
    /// The second version's blocks that have a call which may write.
    writers: FxHashSet<BlockId>,
    passed: FxHashSet<(Place, Rigour)>,
}

impl<'w, 'a> Walk<'w, 'a> {
    pub fn new(engine: &'w mut Engine<'a>, setting: &'w Setting<'a>, plan: &'w mut Plan) -> Self {
        let (rounds, unifier, entered, writers, passed) = Default::default();
        Walk { engine, setting, plan, rounds, unifier, entered, writers, passed }
    }

    pub fn run(&mut self) -> Result<(), Failure> {
        let memory = self.setting.regions.indices().map(|it| self.engine.space.unknown_memory(Name::of(it))).collect();
        let first = Thread { place: Place::start(ENTRY), guard: Guard::default(), registers: Vec::new(), memory };
        let context = self.engine.oracle.contexts.add(Vec::new(), Term::TRUE);
        let state = State { second: first.clone(), first, context, history: Default::default() };
        self.region(None, &state).map(drop)
    }

    /// How far it has come, for comparing attempts.
    pub fn progress(&self) -> usize {
        self.passed.len()
    }

    /// Runs a loop's body or the whole function, and gives the states that turn back or leave.
    fn region(&mut self, within: Option<LoopId>, start: &State) -> Result<Vec<State>, Failure> {
        let program = self.setting.second();
        let (mut pending, mut leaving) = (BTreeMap::<Node, Vec<State>>::new(), Vec::new());
        let mut arrivals = self.step(start)?;
        loop {
            for state in arrivals {
                let place = state.second.place;
                if place != start.second.place && within.is_none_or(|id| program.flow.is_in_loop(place.block, id)) {
                    pending.entry((place, state.first.place)).or_default().push(state);
                } else {
                    leaving.push(state);
                }
            }
            let Some((node, mut states)) = pending.pop_first() else { return Ok(leaving) };
            states.iter_mut().for_each(|state| self.unifier.unify(self.engine, state));
            let state = State::merge(self.engine, Name::of(("node", node)), states);
            arrivals = if node.0.index == 0 { self.cycle(&state)? } else { self.step(&state)? };
        }
    }

    fn step(&mut self, state: &State) -> Result<Vec<State>, Failure> {
        let (place, steps) = (state.second.place, self.engine.oracle.steps_left());
        let edges = step(self.engine, self.setting, self.plan, &mut self.rounds, state);
        let (line, cost) = (self.setting.first().line_at(state.first.place), steps - self.engine.oracle.steps_left());
        tracing::debug!(
            line,
            block = place.block.raw(),
            cost,
            failure = edges.as_ref().err().map(|it| &it.reason),
            "step"
        );
        self.check_budget()?;
        let edges = edges.map_err(|failure| self.blame(place.block, failure))?;
        self.passed.insert((place, self.engine.rigour));
        self.writers.extend(edges.iter().filter(|it| it.has_writing_call).map(|it| it.state.second.place.block));
        Ok(edges.into_iter().map(|edge| edge.state).collect())
    }

    /// Gives the states that leave the loop.
    fn cycle(&mut self, entry: &State) -> Result<Vec<State>, Failure> {
        let (header, rigour) = (entry.second.place.block, self.engine.rigour);
        self.entered.retain(|&other| other != header);
        self.entered.push(header);
        if rigour != Rigour::Sketch && !self.plan.loops[&header].is_sketched {
            self.engine.rigour = Rigour::Sketch;
            let sketch = self.fixed_point(entry);
            self.engine.rigour = rigour;
            sketch?;
        }
        self.fixed_point(entry)
    }

    fn fixed_point(&mut self, entry: &State) -> Result<Vec<State>, Failure> {
        let (header, program) = (entry.second.place.block, self.setting.second());
        let id = program.loop_of(header).expect("a head is in its loop");
        let shape = Shape {
            name: Name::of(("loop", header)),
            first: self.rounds.at(self.engine, self.setting, Side::First, entry.first.place.block),
            second: self.rounds.at(self.engine, self.setting, Side::Second, header),
            factor: self.plan.alignment(header).map_or(1, |it| it.factor),
            is_rich: self.plan.loops[&header].is_rich,
        };
        let mut lessons = self.plan.loops[&header].lessons.clone();
        let joint = Joint::enter(self.engine, self.setting, &shape, entry, &mut lessons);
        loop {
            let head = joint.assume(self.engine, &lessons);
            let leaving = self.region(Some(id), &head)?;
            let (ends, exits): (Vec<State>, _) =
                leaving.into_iter().partition(|it| it.second.place == head.second.place);
            let (steps, has_writing_call) =
                (self.engine.oracle.steps_left(), self.writers.iter().any(|&it| program.flow.is_in_loop(it, id)));
            let mut standing = joint.check(self.engine, &head, &ends, &mut lessons);
            if has_writing_call != std::mem::replace(&mut lessons.has_writing_call, has_writing_call) {
                standing = standing.max(Standing::Weakened);
            }
            let (line, cost) =
                (self.setting.first().line_at(head.first.place), steps - self.engine.oracle.steps_left());
            tracing::debug!(line, block = header.raw(), cost, ?standing, rigour = ?self.engine.rigour, "round");
            self.check_budget()?;
            match standing {
                Standing::Weakened => {}
                Standing::Useless => {
                    return Err(self.blame(header, Failure::new("the two memories were not shown to agree in a loop")));
                }
                Standing::Holds => {
                    let plan = self.plan.loops.get_mut(&header).expect("each loop has a plan");
                    (plan.lessons, plan.is_sketched) = (lessons, true);
                    return Ok(exits);
                }
            }
        }
    }

    fn check_budget(&self) -> Result<(), Failure> {
        if self.engine.oracle.steps_left() == 0 { Err(Failure::new(OUT_OF_BUDGET)) } else { Ok(()) }
    }

    fn blame(&self, block: BlockId, mut failure: Failure) -> Failure {
        let program = self.setting.second();
        let around: Vec<BlockId> = std::iter::successors(program.loop_of(block), |&id| program.flow.loops[id].parent)
            .map(|id| program.flow.loops[id].header)
            .collect();
        let earlier =
            self.entered.iter().rev().filter(|&it| *it < block && !around.contains(it)).take(EARLIER_SUSPECTS);
        let next = self.plan.loops.keys().find(|&&header| header > block);
        let (innermost, outer) = around.split_at(around.len().min(1));
        let target = failure.suspects.pop();
        let suspects =
            innermost.iter().chain(&target).chain(earlier).chain(outer).chain(next.filter(|&&it| Some(it) != target));
        failure.suspects = suspects.copied().collect();
        failure
    }
}
