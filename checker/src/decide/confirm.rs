//! Keeps the decisions that a real execution bears out, and that do not merely follow from another.

use rustc_hash::FxHashSet;
use solver_shim::{Extent, Outcome, Solver, Term};
use stack_kinds::Kind;

use super::slice::Scope;
use super::{Decider, Decision, Doubt, Method, Unstable};
use crate::encode::{self, Encoding, HazardId, Settings, Site};
use crate::execution::{self, Execution, Request, Search};
use crate::source::Origin;

/// How many terms of a check and its causes are observed, to be shown as its input.
const MOST_OBSERVED: usize = 200;
const MOST_AVOIDED: usize = 32;

impl Decider<'_> {
    pub(super) fn confirm(&mut self, candidates: Vec<(Decision, Origin)>) -> Vec<Unstable> {
        let _span = tracing::debug_span!("confirm").entered();
        let mut consequences = self.encode_with_decided_checks(&candidates);
        let mut confirmed = Vec::new();
        for (decision, origin) in candidates {
            let instruction = decision.check.id.instruction;
            let stands = self.spend_on_whole_function()
                && consequences.as_mut().is_none_or(|(encoding, solver)| self.fires_in(encoding, solver, &decision))
                && self.fires_past_certain_hazards(&decision);
            if let Some(execution) = stands.then(|| self.execution_that_fires(&decision)).flatten() {
                // Other ways to decide it may have run out of budget, but this one has not.
                self.undecided.retain(|undecided| !undecided.is_check || undecided.instruction != instruction);
                confirmed.push(Unstable { decision, origin, execution });
            }
            self.note_doubt(instruction, true);
        }
        confirmed
    }

    fn execution_that_fires(&mut self, decision: &Decision) -> Option<Box<Execution>> {
        let (check, (site, goal)) = (decision.check, &decision.witness);
        let causes = || decision.causes().map(|id| &self.encoding.hazards[id]);
        let kinds: Vec<Kind> = causes().map(|cause| cause.rule.kind).collect();
        let allowed = if self.unit.options.pedantic { Kind::ALL } else { &kinds };
        let (terms, mut observed) = (&self.encoding.terms, Vec::new());
        let roots: Vec<Term> =
            causes().map(|cause| cause.undefined).chain(check.operands).chain(goal.clone()).collect();
        terms.walk(&roots, |term| {
            observed.push(term);
            if observed.len() < MOST_OBSERVED { terms.operands(term) } else { &[] }
        });
        let request = Request {
            block: check.site.block,
            conditions: &[],
            avoided: &[],
            observed: &[],
            allowed,
            allocators_write: true,
        };
        let also_needed = match decision.method {
            // If every outcome is the doomed one, the check is not to blame.
            Method::Forward => Some(!decision.fires),
            // The witness is the round that breaks the invariant, and the check must also get to see that.
            Method::Induction => Some(decision.fires),
            Method::Backward | Method::Algebra(_) => None,
        };
        if let Some(outcome) = also_needed {
            let mut conditions = self.encoding.whole_path(self.unit.flow, check.site);
            conditions.push(self.encoding.terms.literal(check.condition, outcome));
            self.find_execution(&Request { conditions: &conditions, ..request })?;
        }
        let conditions = [self.encoding.whole_path(self.unit.flow, *site), goal.clone()].concat();
        let request = Request { block: site.block, conditions: &conditions, observed: &observed, ..request };
        // The best input meets no other undefined behaviour on the way, and needs no unusual allocator.
        let avoided = self.avoid_unrelated(decision);
        let (doubt, plain) =
            (self.doubt, self.find_execution(&Request { avoided: &avoided, allocators_write: false, ..request }));
        self.doubt = doubt;
        plain.or_else(|| self.find_execution(&request))
    }

    /// That the last few hazards before the witness do not happen, unless they are about the values of a cause.
    fn avoid_unrelated(&mut self, decision: &Decision) -> Vec<Term> {
        let (site, hazards) = (decision.witness.0, &self.encoding.hazards);
        let is_unrelated = |&id: &HazardId| {
            let hazard = &hazards[id];
            hazard.rule.certain.is_some()
                && hazard.site <= site
                && self.unit.flow.may_lead_to(hazard.site.block, site.block)
                && decision.causes().all(|cause| hazards[cause].operands[0] != hazard.operands[0])
        };
        let unrelated: Vec<HazardId> = hazards.indices().rev().filter(is_unrelated).take(MOST_AVOIDED).collect();
        unrelated.into_iter().filter_map(|id| self.avoided_before(id, site)).collect()
    }

    pub(super) fn find_execution(&mut self, request: &Request) -> Option<Box<Execution>> {
        // What the encoding rules out needs no search.
        if self.ask(&[request.conditions, request.avoided].concat(), Extent::Whole) != Outcome::Sat {
            return None;
        }
        match execution::search(self.unit, &mut self.encoding, &mut self.solver, request) {
            Search::Found(execution) => return Some(execution),
            Search::Impossible => {}
            Search::Unknown(shortfall) => self.doubt = Some(shortfall.map_or(Doubt::NoExecution, Doubt::Budget)),
        }
        None
    }

    /// The function again, with the decided checks that the candidates depend on replaced by their results.
    fn encode_with_decided_checks(&mut self, candidates: &[(Decision, Origin)]) -> Option<(Encoding, Solver)> {
        let last = candidates.last()?.0.check.site;
        let flow = self.unit.flow;
        let mut roots: Vec<Term> = candidates.iter().map(|candidate| candidate.0.check.condition).collect();
        let is_above_candidate = |site: Site| {
            let next = candidates.partition_point(|candidate| candidate.0.check.site < site);
            candidates.get(next).is_some_and(|candidate| flow.dominates(site.block, candidate.0.check.site.block))
        };
        roots.extend(self.encoding.givens.iter().filter(|given| is_above_candidate(given.0)).map(|given| given.1));
        let (terms, mut upstream) = (&self.encoding.terms, FxHashSet::default());
        terms.walk(&roots, |term| {
            upstream.insert(term);
            terms.operands(term)
        });

        let mut settings = Settings::default();
        for (decision, _) in candidates.iter().filter(|candidate| !matches!(candidate.0.method, Method::Algebra(_))) {
            settings.decided.insert(decision.check.id, !decision.fires);
        }
        for index in 0..self.encoding.checks.partition_point(|check| check.site < last) {
            let check = self.encoding.checks[index];
            let opposite = self.encoding.terms.not(check.condition);
            if (upstream.contains(&check.condition) || upstream.contains(&opposite))
                && !settings.decided.contains_key(&check.id)
            {
                let focus = self.focus_on(&check);
                let decision = self.decide_backward(&check, &focus, Scope { is_wide: false, admits: &|_| true });
                settings.decided.extend(
                    decision.filter(|found| found.method == Method::Backward).map(|found| (check.id, !found.fires)),
                );
                // The function's own checks have had their turn.
                if !self.unit.is_inlined(check.id.instruction) {
                    self.doubt = None;
                }
                self.note_doubt(check.id.instruction, true);
            }
        }
        let has_effect = settings.decided.keys().any(|&id| id != candidates[candidates.len() - 1].0.check.id);
        has_effect.then(|| (encode::encode(self.unit, &settings), self.solver.split_off()))
    }

    fn fires_in(&mut self, encoding: &mut Encoding, solver: &mut Solver, decision: &Decision) -> bool {
        let Some(&check) = encoding.checks.iter().find(|check| check.id == decision.check.id) else { return false };
        let mut conditions = encoding.whole_path(self.unit.flow, check.site);
        conditions.push(encoding.terms.literal(check.condition, decision.fires));
        let outcome = solver.check(&mut encoding.terms, &conditions, Extent::Whole);
        if let Outcome::Unknown(shortfall) = outcome {
            self.doubt = Some(Doubt::Budget(shortfall));
        }
        outcome == Outcome::Sat
    }

    /// An outcome that only a certain hazard rules out is that hazard's consequence.
    fn fires_past_certain_hazards(&mut self, decision: &Decision) -> bool {
        let site = decision.check.site;
        let earlier: Vec<HazardId> =
            self.certain.iter().copied().filter(|&id| self.encoding.hazards[id].site <= site).collect();
        if earlier.is_empty() {
            return true;
        }
        let mut conditions = self.encoding.whole_path(self.unit.flow, site);
        conditions.extend(earlier.into_iter().filter_map(|id| self.avoided_before(id, site)));
        conditions.push(self.encoding.terms.literal(decision.check.condition, decision.fires));
        self.ask(&conditions, Extent::Whole) == Outcome::Sat
    }
}
