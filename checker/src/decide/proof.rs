//! The differential question: is this impossible only because undefined behaviour is ruled out?

use std::cmp::Reverse;

use smallvec::SmallVec;
use solver_shim::{Extent, Outcome, Shortfall, Term};

use super::slice::{Assumption, Bearing};
use super::{Decider, Doubt, Effort};
use crate::encode::Site;
use crate::rules;

pub(super) enum Proof {
    /// A well-defined execution may do it.
    Possible,
    /// It is impossible in C* too.
    Plain,
    /// It is impossible given these, and none of them can be left out.
    Needs(Vec<Assumption>),
    Unknown,
}

impl Decider<'_> {
    /// Asks the solver, and remembers a query that it could not decide.
    pub(super) fn ask(&mut self, conditions: &[Term], extent: Extent) -> Outcome {
        let outcome = self.solver.check(&mut self.encoding.terms, conditions, extent);
        if let Outcome::Unknown(shortfall) = outcome {
            self.doubt = Some(Doubt::Budget(shortfall));
        }
        outcome
    }

    /// The path conditions at `site` that bear on `goal` or on the assumptions.
    pub(super) fn context(&mut self, site: Site, goal: &[Term], assumptions: &[Assumption]) -> Vec<Term> {
        self.path_slice(site, goal.iter().copied().chain(assumptions.iter().map(|assumption| assumption.holds)))
    }

    /// Whether `goal` can hold together with `context` and the assumptions.
    pub(super) fn refute(&mut self, goal: &[Term], context: &[Term], assumptions: &[Assumption]) -> Proof {
        // Nearly every check is live, and then this one look is enough.
        if self.glance(goal, context, assumptions) == Some(Outcome::Sat) {
            return Proof::Possible;
        }
        // Most of the others are dead anyway, which is the smaller query.
        match self.ask_assuming(goal, context, &[]) {
            Outcome::Unsat => Proof::Plain,
            Outcome::Unknown(_) => Proof::Unknown,
            Outcome::Sat if assumptions.is_empty() => Proof::Possible,
            Outcome::Sat => match self.ask_assuming(goal, context, assumptions) {
                Outcome::Sat => Proof::Possible,
                Outcome::Unsat => Proof::Needs(self.minimise(goal, context, assumptions)),
                Outcome::Unknown(_) => Proof::Unknown,
            },
        }
    }

    pub(super) fn ask_assuming(&mut self, goal: &[Term], context: &[Term], assumptions: &[Assumption]) -> Outcome {
        if self.effort == Effort::Full {
            return self.ask(&query(goal, context, assumptions), Extent::Window);
        }
        self.glance(goal, context, assumptions).unwrap_or(Outcome::Unknown(Shortfall::Query))
    }

    /// The answer, if it is to be had without Boolector.
    pub(super) fn glance(&mut self, goal: &[Term], context: &[Term], assumptions: &[Assumption]) -> Option<Outcome> {
        if self.effort == Effort::Deferred {
            return None;
        }
        let outcome = self.solver.glance(&self.encoding.terms, &query(goal, context, assumptions));
        if outcome.is_none() && self.effort == Effort::Glance {
            self.effort = Effort::Deferred;
        }
        outcome
    }

    /// Drops every assumption that the proof can do without, starting with those that explain least.
    fn minimise(&mut self, goal: &[Term], context: &[Term], assumptions: &[Assumption]) -> Vec<Assumption> {
        let mut kept = assumptions.to_vec();
        kept.sort_by_key(|assumption| {
            let hazard = &self.encoding.hazards[assumption.hazard];
            let only_forms_address = hazard.is(&rules::NULL_OFFSET) || hazard.is(&rules::INDEX_ADDRESS);
            // Of the results that a check tests, the nearest explains it. Of the uses of a value, the first does.
            let nearness = (assumption.bearing == Bearing::Result).then_some(hazard.site);
            (assumption.bearing >= Bearing::Operands, !only_forms_address, nearness, Reverse(hazard.site))
        });
        let mut next = 0;
        while next < kept.len() && kept.len() > 1 {
            let candidate = kept.remove(next);
            if self.ask_assuming(goal, context, &kept) != Outcome::Unsat {
                kept.insert(next, candidate);
                next += 1;
            }
        }
        kept.sort_by_key(|assumption| assumption.hazard);
        kept
    }
}

fn query(goal: &[Term], context: &[Term], assumptions: &[Assumption]) -> SmallVec<[Term; 48]> {
    goal.iter().chain(context).copied().chain(assumptions.iter().map(|assumption| assumption.holds)).collect()
}
