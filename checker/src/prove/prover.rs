//! The differential question: is this impossible only because undefined behaviour is ruled out?

use std::cmp::Reverse;

use smallvec::SmallVec;
use solver_shim::{Extent, Outcome, Shortfall, Solver, Term};
use stack_ir::{Flow, Function};

use super::decision::{Assumption, Bearing, Effort};
use super::index::Index;
use crate::doubt::Doubt;
use crate::encode::Encoding;

/// Going over the whole function again costs one step for this many values.
const VALUES_PER_STEP: usize = 200;

/// One function's encoding, and the solver with that function's budget.
pub(crate) struct Prover<'a> {
    pub function: &'a Function,
    pub flow: &'a Flow,
    pub encoding: Encoding,
    pub index: Index,
    pub solver: Solver,
}

/// What a query about the encoding, or about a slice of it, tells. Its solutions are not executions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Possibility {
    Open,
    RuledOut,
}

impl Possibility {
    pub fn of(outcome: Outcome) -> Result<Possibility, Doubt> {
        match outcome {
            Outcome::Sat => Ok(Possibility::Open),
            Outcome::Unsat => Ok(Possibility::RuledOut),
            Outcome::Unknown(shortfall) => Err(Doubt::Budget(shortfall)),
        }
    }
}

pub(super) enum Proof {
    /// A well-defined execution may do it.
    Possible,
    /// It is impossible in C* too.
    Plain,
    /// It is impossible given these, and none of them could be left out.
    Needs(Vec<Assumption>),
}

impl<'a> Prover<'a> {
    pub fn new(function: &'a Function, flow: &'a Flow, encoding: Encoding, solver: Solver) -> Prover<'a> {
        Prover { function, flow, index: Index::new(flow, &encoding), encoding, solver }
    }

    /// Pays for work that is linear in the function, so that many findings cannot make it quadratic.
    pub fn spend_on_whole_function(&mut self) -> Result<(), Doubt> {
        let is_affordable = self.solver.spend((self.function.values.len() / VALUES_PER_STEP) as u64);
        if is_affordable { Ok(()) } else { Err(Doubt::Budget(Shortfall::Total)) }
    }

    /// Whether `goal` can hold together with `context` and the assumptions.
    pub fn ask(
        &mut self,
        effort: Effort,
        goal: &[Term],
        context: &[Term],
        assumptions: &[Assumption],
    ) -> Result<Possibility, Doubt> {
        match effort {
            Effort::Full => Possibility::of(self.solver.check(
                &mut self.encoding.terms,
                &query(goal, context, assumptions),
                Extent::Window,
            )),
            Effort::Glance => Possibility::of(
                self.solver.glance(&self.encoding.terms, &query(goal, context, assumptions)).ok_or(Doubt::Deferred)?,
            ),
        }
    }

    /// Whether that is open at a glance. With full effort, a glance that does not tell is no.
    pub(super) fn is_plainly_open(
        &mut self,
        effort: Effort,
        goal: &[Term],
        context: &[Term],
        assumptions: &[Assumption],
    ) -> Result<bool, Doubt> {
        match self.ask(Effort::Glance, goal, context, assumptions) {
            Err(Doubt::Deferred) if effort == Effort::Full => Ok(false),
            answer => Ok(answer? == Possibility::Open),
        }
    }

    pub(super) fn refute(
        &mut self,
        effort: Effort,
        goal: &[Term],
        context: &[Term],
        assumptions: &[Assumption],
    ) -> Result<Proof, Doubt> {
        // Nearly every check is live, and then one look is enough. Most of the others are dead anyway, which is the
        // smaller query.
        Ok(if self.is_plainly_open(effort, goal, context, assumptions)? {
            Proof::Possible
        } else if self.ask(effort, goal, context, &[])? == Possibility::RuledOut {
            Proof::Plain
        } else if assumptions.is_empty() || self.ask(effort, goal, context, assumptions)? == Possibility::Open {
            Proof::Possible
        } else {
            Proof::Needs(self.minimise(effort, goal, context, assumptions)?)
        })
    }

    /// Drops every assumption that the proof can do without, starting with those that explain least.
    fn minimise(
        &mut self,
        effort: Effort,
        goal: &[Term],
        context: &[Term],
        assumptions: &[Assumption],
    ) -> Result<Vec<Assumption>, Doubt> {
        let mut kept = assumptions.to_vec();
        kept.sort_by_key(|assumption| {
            let hazard = &self.encoding.hazards[assumption.hazard];
            // Of the results that a check tests, the nearest explains it. Of the uses of a value, the first does.
            let nearness = (assumption.bearing == Bearing::Result).then_some(hazard.site);
            (assumption.bearing >= Bearing::Operands, !hazard.rule.only_forms_address, nearness, Reverse(hazard.site))
        });
        let mut next = 0;
        while next < kept.len() && kept.len() > 1 {
            let candidate = kept.remove(next);
            match self.ask(effort, goal, context, &kept) {
                Ok(Possibility::RuledOut) => {}
                Err(Doubt::Deferred) => return Err(Doubt::Deferred),
                // The proof stands with it.
                Ok(Possibility::Open) | Err(_) => {
                    kept.insert(next, candidate);
                    next += 1;
                }
            }
        }
        kept.sort_by_key(|assumption| assumption.hazard);
        Ok(kept)
    }
}

fn query(goal: &[Term], context: &[Term], assumptions: &[Assumption]) -> SmallVec<[Term; 48]> {
    goal.iter().chain(context).copied().chain(assumptions.iter().map(|assumption| assumption.holds)).collect()
}
