//! Tries other invariants and alignments for the loops near a failure, and keeps each change that gets further.

use stack_ir::BlockId;
use stack_kinds::Kind;

use super::failure::{Failure, OUT_OF_BUDGET};
use super::plan::Plan;
use super::walk::Walk;
use crate::execute::{Engine, Rigour, Setting};

/// How many changes in a row may get no further.
const PATIENCE: usize = 24;
/// They may take one part in this many of the budget.
const SHARE_OF_RETRIES: u64 = 8;
const CHANGES_PER_FAILURE: usize = 10;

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
        let allowance = self.engine.oracle.steps_left() / SHARE_OF_RETRIES;
        let Err((mut failure, mut furthest)) = self.attempt(Rigour::Safety) else { return Ok(()) };
        let mut trail = vec![(self.plan.clone(), furthest, self.changes(&failure))];
        let (mut patience, mut mark) = (PATIENCE, self.engine.oracle.steps_left());
        while let Some((plan, progress, changes)) =
            trail.last_mut().filter(|_| patience > 0 && failure.reason != OUT_OF_BUDGET)
        {
            let (Some(change), progress) = (changes.pop(), *progress) else {
                trail.pop();
                continue;
            };
            if mark - self.engine.oracle.steps_left() > allowance {
                break;
            }
            tracing::debug!(?change, progress, "retry");
            (self.plan, patience) = (plan.clone(), patience - 1);
            self.apply(change);
            match self.attempt(Rigour::Safety) {
                Ok(()) => return Ok(()),
                Err((next, _)) if next.reason == OUT_OF_BUDGET => break,
                Err((next, further)) if further > progress => {
                    trail.push((self.plan.clone(), further, self.changes(&next)));
                    if further > furthest {
                        (failure, furthest, patience, mark) =
                            (next, further, PATIENCE, self.engine.oracle.steps_left());
                    }
                }
                Err(_) => {}
            }
        }
        Err(failure)
    }

    /// Whether a proof that has been found also holds with only the assumptions of the kinds that are kept.
    pub fn holds_with(&mut self, keeps: impl Fn(Kind) -> bool) -> bool {
        let allowed = self.engine.assumptions.met.keys().filter(|line| keeps(line.0)).copied().collect();
        self.engine.assumptions.allowed = Some(allowed);
        self.attempt(Rigour::Equality).is_ok()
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
            enrich.into_iter().chain(others.into_iter().map(|pair| pair.1)).take(CHANGES_PER_FAILURE).collect();
        if failure.is_about_place && changes.len() > 1 && !matches!(changes[0], Change::Realign(..)) {
            changes.swap(0, 1);
        }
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
                .and_modify(|it| (it.is_rich, it.choice) = (choice.is_none(), choice.unwrap_or(it.choice)));
        }
    }
}
