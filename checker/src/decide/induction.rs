//! Checks that a fact carried from one iteration of a loop to the next decides.

use smallvec::SmallVec;
use solver_shim::{Op, Outcome, Term};

use super::proof::Proof;
use super::slice::{Assumption, Focus, Scope};
use super::{Decider, Decision, Method};
use crate::encode::{Check, Hazard, Site};
use crate::prepare::LoopId;

/// A loop with more back edges than this is not followed.
const MOST_LATCHES: usize = 8;

/// What induction says about an outcome.
pub(super) enum Induction {
    Nothing,
    /// It is impossible in C* too.
    Plain,
    Decided(Decision),
}

/// A guess at what holds whenever a loop's header is reached, about some of its variables.
struct Invariant {
    id: LoopId,
    variables: SmallVec<[Term; 2]>,
    holds: Term,
}

impl Decider<'_> {
    pub(super) fn decide_by_induction(&mut self, check: &Check, focus: &Focus, scope: Scope) -> Induction {
        if !focus.atoms.iter().any(|atom| self.encoding.recurrences.contains_key(atom)) {
            return Induction::Nothing;
        }
        for &fires in check.outcomes() {
            let goal = self.encoding.terms.literal(check.condition, fires);
            for invariant in self.guess_invariants(check, focus, goal) {
                if !self.holds_on_entry(&invariant) {
                    continue;
                }
                let header = self.unit.flow.loops[invariant.id].header;
                let in_loop = |hazard: &Hazard| hazard.site.block >= header && (scope.admits)(hazard);
                let scope = Scope { admits: &in_loop, ..scope };
                let assumptions = self.assumptions(check.site, focus, scope);
                let context = self.context(check.site, &[goal], &assumptions);
                let mut causes = match self.refute(&[goal, invariant.holds], &context, &assumptions) {
                    Proof::Possible | Proof::Unknown => continue,
                    Proof::Plain => Vec::new(),
                    Proof::Needs(causes) => causes,
                };
                let mut decision =
                    Decision::new(check, fires, Method::Induction, Vec::new(), vec![goal, invariant.holds]);
                if !self.is_kept(&invariant, scope, &mut causes, &mut decision) {
                    continue;
                }
                if causes.is_empty() {
                    return Induction::Plain;
                }
                let opposite = self.encoding.terms.not(goal);
                if self.ask_assuming(&[opposite, invariant.holds], &context, &assumptions) != Outcome::Sat {
                    return Induction::Nothing;
                }
                causes.sort_by_key(|cause| cause.hazard);
                causes.dedup_by_key(|cause| cause.hazard);
                return Induction::Decided(Decision { causes, ..decision });
            }
        }
        Induction::Nothing
    }

    /// That the outcome never happens, and, for a test of one counter, that the counter keeps its sign.
    fn guess_invariants(&mut self, check: &Check, focus: &Focus, goal: Term) -> SmallVec<[Invariant; 3]> {
        let (terms, recurrences) = (&mut self.encoding.terms, &self.encoding.recurrences);
        let mut guesses = SmallVec::new();
        let newest = *focus.atoms.iter().max().expect("a loop variable is among the atoms");
        // Terms that are newer than the loop's variables may change with every iteration.
        let Some(id) = recurrences.get(&newest).map(|recurrence| recurrence.id) else { return guesses };
        let is_variable = |atom: &Term| recurrences.get(atom).is_some_and(|recurrence| recurrence.id == id);
        let variables: SmallVec<[Term; 2]> = focus.atoms.iter().copied().filter(is_variable).collect();
        if focus.atoms.len() >= super::index::MOST_ATOMS {
            return guesses;
        }
        guesses.push(Invariant { id, variables: variables.clone(), holds: terms.not(goal) });
        let is_small = |side| {
            terms
                .as_constant(side)
                .is_some_and(|value| solver_shim::to_signed(terms.width(side), value).unsigned_abs() <= 1)
        };
        if focus.atoms.len() == 1 && check.operands.into_iter().any(is_small) && check.id.case.is_none() {
            let zero = terms.constant(terms.width(newest), 0);
            let (positive, negative) = (terms.binary(Op::Slt, zero, newest), terms.is_negative(newest));
            let signs = [positive, terms.not(negative), negative];
            guesses.extend(signs.map(|holds| Invariant { id, variables: variables.clone(), holds }));
        }
        guesses
    }

    fn holds_on_entry(&mut self, invariant: &Invariant) -> bool {
        let initial = |variable: &Term| (*variable, self.encoding.recurrences[variable].initial);
        let pairs: SmallVec<[_; 2]> = invariant.variables.iter().map(initial).collect();
        let holds = self.encoding.terms.substitute(invariant.holds, &pairs);
        if let Some(value) = self.encoding.terms.as_constant(holds) {
            return value == 1;
        }
        let fails = self.encoding.terms.not(holds);
        let context = self.context(Site::start_of(self.unit.flow.loops[invariant.id].header), &[fails], &[]);
        // Without a condition on the way in, nothing is known about a value that is not constant.
        !context.is_empty() && self.ask_assuming(&[fails], &context, &[]) == Outcome::Unsat
    }

    /// Whether every back edge keeps the invariant. Adds the causes that this needs, and makes an
    /// iteration that breaks it in C* the decision's witness.
    fn is_kept(
        &mut self,
        invariant: &Invariant,
        scope: Scope,
        causes: &mut Vec<Assumption>,
        decision: &mut Decision,
    ) -> bool {
        let header = self.unit.flow.loops[invariant.id].header;
        let latches: SmallVec<[_; 2]> = self.unit.flow.latches(header).collect();
        if latches.len() > MOST_LATCHES {
            return false;
        }
        for latch in latches {
            let next = |variable: &Term| {
                Some((*variable, self.encoding.recurrences[variable].next.iter().find(|next| next.0 == latch)?.1))
            };
            let Some(pairs) = invariant.variables.iter().map(next).collect::<Option<SmallVec<[_; 2]>>>() else {
                return false;
            };
            let taken = self.encoding.blocks[latch]
                .exits
                .iter()
                .find(|exit| exit.0 == header)
                .expect("a latch leads to its header")
                .1;
            let kept = self.encoding.terms.substitute(invariant.holds, &pairs);
            let (site, goal) = (Site::end_of(latch), [invariant.holds, taken, self.encoding.terms.not(kept)]);
            let values: SmallVec<[Term; 2]> = pairs.iter().map(|pair| pair.1).collect();
            let mut focus = self.focus(&values, false);
            focus.atoms = invariant.variables.iter().copied().collect();
            let assumptions = self.assumptions(site, &focus, scope);
            let context = self.context(site, &goal, &assumptions);
            match self.refute(&goal, &context, &assumptions) {
                Proof::Possible | Proof::Unknown => return false,
                Proof::Plain => {}
                Proof::Needs(needed) => {
                    causes.extend(needed);
                    decision.witness = (site, goal.to_vec());
                }
            }
        }
        true
    }
}
