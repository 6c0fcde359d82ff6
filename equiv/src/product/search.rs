//! Tries other invariants and alignments for the loops near a failure, and keeps each change that gets further.

use stack_ir::BlockId;

use super::failure::{Failure, OUT_OF_BUDGET};
use super::plan::Plan;
use super::walk::Walk;
use crate::execute::{Engine, Rigour, Setting};

/// How many changes in a row may get no further.
const PATIENCE: usize = 10;

pub struct Prover<'a> {
    pub engine: Engine<'a>,
    pub setting: Setting<'a>,
    /// That of the last proof, once there is one.
    pub(super) plan: Plan,
}

#[derive(Clone, Debug)]
enum Change {
    Enrich(Vec<BlockId>),
    Realign(BlockId, usize),
}

impl<'a> Prover<'a> {
    pub fn new(engine: Engine<'a>, setting: Setting<'a>) -> Prover<'a> {
        Prover { engine, plan: Plan::new(&setting), setting }
    }

    /// Proves, with all assumptions, that the second version is defined and does the same.
    pub fn search(&mut self) -> Result<(), Failure> {
        let Err((mut failure, mut progress)) = self.attempt(Rigour::Safety) else { return Ok(()) };
        let (mut best, mut changes) = (self.plan.clone(), self.changes(&failure));
        while let Some(change) = changes.pop().filter(|_| failure.reason != OUT_OF_BUDGET) {
            tracing::debug!(?change, progress, "retry");
            self.plan = best.clone();
            self.apply(change);
            match self.attempt(Rigour::Safety) {
                Ok(()) => return Ok(()),
                Err((next, _)) if next.reason == OUT_OF_BUDGET => break,
                Err((next, further)) if further > progress => {
                    (best, changes, failure, progress) = (self.plan.clone(), self.changes(&next), next, further);
                }
                Err(_) => {}
            }
        }
        Err(failure)
    }

    /// Fails with how far it got.
    pub(super) fn attempt(&mut self, rigour: Rigour) -> Result<(), (Failure, usize)> {
        self.engine.rigour = rigour;
        self.engine.assumptions.met.clear();
        let mut walk = Walk::new(&mut self.engine, &self.setting, &mut self.plan);
        walk.run().map_err(|failure| (failure, walk.progress()))
    }

    /// The likeliest comes last.
    fn changes(&self, failure: &Failure) -> Vec<Change> {
        let lean: Vec<BlockId> = failure.suspects.iter().copied().filter(|it| !self.plan.loops[it].is_rich).collect();
        let mut others: Vec<(usize, Change)> = Vec::new();
        for (rank, &header) in failure.suspects.iter().enumerate() {
            let plan = &self.plan.loops[&header];
            let choices = (0..plan.alignments.len()).filter(|&choice| choice != plan.choice);
            others.extend(choices.enumerate().map(|(order, choice)| (order + rank, Change::Realign(header, choice))));
        }
        others.sort_by_key(|pair| pair.0);
        let enrich = (!lean.is_empty()).then_some(Change::Enrich(lean));
        let mut changes: Vec<Change> =
            enrich.into_iter().chain(others.into_iter().map(|pair| pair.1)).take(PATIENCE).collect();
        changes.reverse();
        changes
    }

    fn apply(&mut self, change: Change) {
        let (headers, choice) = match change {
            Change::Enrich(headers) => (headers, None),
            Change::Realign(header, choice) => (vec![header], Some(choice)),
        };
        for header in headers {
            self.plan.forget_from(&self.setting, header);
            self.plan
                .loops
                .entry(header)
                .and_modify(|it| (it.is_rich, it.choice) = (true, choice.unwrap_or(it.choice)));
        }
    }
}
