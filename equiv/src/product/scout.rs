//! Runs the first version for one step, through as many rounds of its loops as the route allows.

use std::collections::BTreeMap;

use solver_shim::Term;
use stack_ir::BlockId;

use super::failure::Failure;
use super::plan::Route;
use crate::execute::{Engine, Guard, Ledger, Mode, Setting, Side, Stop, Thread, look_ahead, run};
use crate::invariant::{Rounds, Sweeps, summarise};
use crate::symbolic::Name;

/// This bounds the rounds of loops whose tests are constant.
const MOST_LAYERS: usize = 1200;

pub struct Scout<'s, 'a> {
    pub engine: &'s mut Engine<'a>,
    pub setting: &'s Setting<'a>,
    pub rounds: &'s mut Rounds,
    pub ledger: &'s mut Ledger,
    pub route: &'s mut Route,
    /// The blocks at which it may meet the second version at the head of a loop.
    pub watched: &'s [BlockId],
    pub name: Name,
}

#[derive(Default)]
pub struct Survey {
    /// Each comes after those that lead to it.
    pub ends: Vec<End>,
    pub facts: Vec<Term>,
}

pub struct End {
    pub stop: Stop,
    /// How many of the survey's facts came before it.
    pub facts: usize,
    /// How often its block was passed before.
    pub passes: u32,
    /// False if the run went on from it.
    pub is_last: bool,
}

#[derive(Clone)]
struct Traveller {
    thread: Thread,
    /// How often it has passed each block by choice, and its guard when it last did.
    passes: BTreeMap<BlockId, (u32, Term)>,
}

/// The head and round of each loop around a block, and then the block. Every path leads to greater keys.
type Key = Vec<u32>;

impl Scout<'_, '_> {
    /// `factor` is how often the start may be passed, if it is watched.
    pub fn survey(&mut self, start: &Thread, factor: u32) -> Result<Survey, Failure> {
        let (mut survey, mut pending) = (Survey::default(), BTreeMap::<Key, Vec<Traveller>>::new());
        let first_key = self.key(&[], start.place.block, None);
        pending.insert(first_key.clone(), vec![Traveller { thread: start.clone(), passes: BTreeMap::new() }]);
        let (mut layers, mut frontier) = (0, Vec::new());
        while let Some((key, travellers)) = pending.pop_first() {
            let Some(mut traveller) = self.merge(travellers, &mut survey) else { continue };
            let (block, is_start, mut is_summed) = (traveller.thread.place.block, layers == 0, false);
            layers += 1;
            if !is_start || start.place.index == 0 && self.watched.contains(&block) {
                let passes = traveller.passes.get(&block).map_or(0, |it| it.0);
                let summed = self.sum_up(&traveller.thread, &key, &mut survey);
                let usual = if block == start.place.block { factor } else { 0 };
                let goes_on = summed.is_some() || layers < MOST_LAYERS && self.pass(&mut traveller, usual);
                let stop = Stop::Block(traveller.thread.clone());
                survey.ends.push(End { stop, facts: survey.facts.len(), passes, is_last: !goes_on });
                if !goes_on {
                    frontier.extend(self.watched.contains(&block).then_some(traveller.thread));
                    continue;
                }
                is_summed = summed.is_some();
                traveller.thread = summed.unwrap_or(traveller.thread);
            }
            let is_watched = |it: &BlockId| !is_summed || !self.is_in_loop_of(*it, block);
            let watched = Vec::from_iter(self.watched.iter().copied().filter(is_watched));
            let mode = Mode::Exact(&watched);
            let layer = run(self.engine, self.ledger, self.setting, Side::First, &traveller.thread, mode)
                .map_err(Failure::new)?;
            survey.facts.extend(layer.facts);
            let (blocks, others): (Vec<Stop>, Vec<Stop>) =
                layer.stops.into_iter().partition(|it| matches!(it, Stop::Block(_)));
            for thread in blocks.iter().map(Stop::thread) {
                if is_summed && thread.place.block == block {
                    self.rule_out(thread, &mut survey);
                } else {
                    let next = Traveller { thread: thread.clone(), passes: traveller.passes.clone() };
                    pending.entry(self.key(&key, thread.place.block, Some(block))).or_default().push(next);
                }
            }
            let facts = survey.facts.len();
            survey.ends.extend(others.into_iter().map(|stop| End { stop, facts, passes: 0, is_last: true }));
        }
        frontier.iter().for_each(|thread| look_ahead(self.engine, self.ledger, self.setting, thread));
        Ok(survey)
    }

    fn is_in_loop_of(&self, block: BlockId, header: BlockId) -> bool {
        self.setting.first().loop_of(block) == self.setting.first().loop_of(header)
    }

    /// Whether a loop of the second version was made from the one with this head.
    fn is_aligned(&self, header: BlockId) -> bool {
        self.watched.iter().any(|&block| self.is_in_loop_of(block, header))
    }

    /// Counts the pass, if the traveller may go on.
    fn pass(&self, traveller: &mut Traveller, usual: u32) -> bool {
        let (program, block, guard) =
            (self.setting.first(), traveller.thread.place.block, traveller.thread.guard.term());
        let (count, last_guard) = traveller.passes.get(&block).copied().unzip();
        let is_watched = self.watched.contains(&block);
        if !self.is_aligned(block) && last_guard == Some(guard) {
            return true;
        }
        let limit = self.route.extra.get(&block).unwrap_or(&0) + if is_watched { usual } else { 1 };
        let header = program.loop_of(block).map(|id| program.flow.loops[id].header);
        if let Some(header) = header.filter(|header| is_watched && !self.watched.contains(header)) {
            traveller.passes.remove(&header);
        }
        traveller.passes.insert(block, (count.unwrap_or(0) + 1, guard));
        count.unwrap_or(0) < limit
    }

    /// The thread in the last round, if it stands at the entry of a loop that is to be summarised.
    fn sum_up(&mut self, thread: &Thread, key: &Key, survey: &mut Survey) -> Option<Thread> {
        let block = thread.place.block;
        let is_switched = self.route.switched.contains(&block);
        let is_entered = self.setting.first().is_header(block) && key[key.len() - 2] == 0;
        if !is_entered || self.is_aligned(block) && !is_switched {
            return None;
        }
        let round = self.rounds.at(self.engine, self.setting, Side::First, block);
        let summary =
            Sweeps::of(&mut self.engine.space, self.setting, block, round).filter(|it| it.is_exact || is_switched)?;
        let memo = (self.name.clone().with(key), self.route.summaries.entry(key.clone()).or_default());
        let applied = summarise(&summary, self.engine, self.setting, self.ledger, thread, memo);
        tracing::debug!(?block, is_proved = applied.is_some(), "summary");
        let (last, fact) = applied?;
        self.engine.assume(self.ledger.context, fact);
        survey.facts.push(fact);
        Some(last)
    }

    fn rule_out(&mut self, thread: &Thread, survey: &mut Survey) {
        let fact = self.engine.space.math.not(thread.guard.term());
        self.engine.assume(self.ledger.context, fact);
        survey.facts.push(fact);
    }

    /// Leaves out those that cannot have left a loop after the rounds that they ran.
    fn merge(&mut self, mut travellers: Vec<Traveller>, survey: &mut Survey) -> Option<Traveller> {
        if travellers.len() == 1 {
            return travellers.pop();
        }
        travellers.retain(|Traveller { thread, .. }| {
            let is_possible = self.engine.refute(self.ledger.context, thread.guard.term()).is_err();
            if !is_possible {
                self.rule_out(thread, survey);
            }
            is_possible
        });
        let mut passes = travellers.first()?.passes.clone();
        for (&block, &pass) in travellers.iter().flat_map(|traveller| &traveller.passes) {
            passes.entry(block).and_modify(|most| *most = pass.max(*most)).or_insert(pass);
        }
        let threads = Vec::from_iter(travellers.iter().map(|traveller| &traveller.thread));
        let (guard, selector) =
            Guard::merge(&mut self.engine.space.math, &Vec::from_iter(threads.iter().map(|it| &it.guard)));
        Some(Traveller { thread: Thread::merge(&mut self.engine.space, &threads, guard, &selector), passes })
    }

    /// Of `block`, when it is reached from the block `source` with the key `from`.
    fn key(&self, from: &[u32], block: BlockId, source: Option<BlockId>) -> Key {
        let (program, mut key) = (self.setting.first(), vec![block.raw()]);
        for id in std::iter::successors(program.loop_of(block), |&id| program.flow.loops[id].parent) {
            let header = program.flow.loops[id].header;
            let round = from.chunks_exact(2).find(|pair| pair[0] == header.raw()).map_or(0, |pair| pair[1]);
            let closes = block == header && source.is_some_and(|source| program.flow.is_in_loop(source, id));
            key.splice(..0, [header.raw(), round + u32::from(closes)]);
        }
        key
    }
}
