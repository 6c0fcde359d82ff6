//! Both versions at one point of a proof.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::layer::{Mode, Stop, run};
use super::ledger::{Access, Engine, Ledger};
use super::setting::{Setting, Side};
use super::thread::{Guard, Selector, Thread};
use crate::oracle::Context;
use crate::pair::Change;
use crate::symbolic::{Label, Name};

const LAYERS_AHEAD: usize = 4;

#[derive(Clone)]
pub struct State {
    pub first: Thread,
    pub second: Thread,
    pub context: Context,
    /// The first version's accesses since the last call that may have changed what memory is for.
    pub history: Rc<[Access]>,
}

impl State {
    pub fn thread(&self, side: Side) -> &Thread {
        if side == Side::First { &self.first } else { &self.second }
    }

    /// For one state or more at the same places. Nothing that is known of one is lost.
    pub fn merge(engine: &mut Engine, name: Name, mut states: Vec<State>) -> State {
        if states.len() == 1 {
            return states.remove(0);
        }
        let last = states.len() - 1;
        let selector = (0..last).rev().fold(Selector::Way(last), |rest, way| {
            Selector::Fork(engine.oracle.contexts.reached(states[way].context), Selector::Way(way).into(), rest.into())
        });
        let [first, second] = [Side::First, Side::Second].map(|side| {
            let threads = Vec::from_iter(states.iter().map(|state| state.thread(side)));
            Thread::merge(&mut engine.space, &threads, Guard::default(), &selector)
        });
        let reached = engine.space.named(name.with("reached"), 1);
        let context = engine.oracle.contexts.add(states.iter().map(|state| state.context).collect(), reached);
        State { first, second, context, history: merge_histories(engine, &states) }
    }
}

/// In an edit, an access counts only on the ways that still have it: on the others, a call may have freed its memory.
fn merge_histories(engine: &mut Engine, states: &[State]) -> Rc<[Access]> {
    let mut seen = FxHashSet::default();
    let all = states.iter().flat_map(|state| state.history.iter().copied()).filter(|&it| seen.insert(it));
    if engine.change == Change::Optimisation {
        return all.collect();
    }
    let histories = Vec::from_iter(states.iter().map(|state| FxHashSet::from_iter(state.history.iter())));
    let confine = |access: Access| {
        let keepers = states.iter().zip(&histories).filter(|pair| pair.1.contains(&access));
        let ways = Vec::from_iter(keepers.map(|pair| engine.oracle.contexts.reached(pair.0.context)));
        if ways.len() == states.len() {
            return access;
        }
        let (label, is_kept) = (engine.space.labels[access.label].clone(), engine.space.math.any(ways));
        let guard = engine.space.math.and(label.guard, is_kept);
        Access { label: engine.space.labels.intern(Label { guard, ..label }), ..access }
    };
    all.map(confine).collect()
}

/// Records what the first version does early in the round that it is about to run, which the second may do sooner.
pub fn look_ahead<'a>(engine: &mut Engine<'a>, ledger: &mut Ledger, setting: &Setting<'a>, start: &Thread) {
    let program = setting.first();
    let Some(id) = program.loop_of(start.place.block) else { return };
    let mut pending = vec![start.clone()];
    for _ in 0..LAYERS_AHEAD {
        let Some(thread) = pending.pop() else { return };
        let Ok(layer) = run(engine, ledger, setting, Side::First, &thread, Mode::Ahead(id)) else { return };
        for stop in layer.stops.into_iter().rev() {
            match stop {
                Stop::Block(next) if next.place.block > thread.place.block => pending.push(next),
                Stop::Block(next) if thread.place == start.place && next.place < start.place => {
                    _ = run(engine, ledger, setting, Side::First, &next, Mode::Ahead(id));
                }
                _ => {}
            }
        }
    }
}
