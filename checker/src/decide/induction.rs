//! Checks that a fact carried from one iteration of a loop to the next decides.

use smallvec::SmallVec;
use solver_shim::{Op, Outcome, Term};

use super::index::MOST_ATOMS;
use super::proof::Proof;
use super::slice::{Assumption, Focus, Scope};
use super::{Decider, Decision, Method};
use crate::encode::{Check, Hazard, Recurrence, Site};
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

/// Something that must be impossible at a site.
struct Obligation {
    site: Site,
    goal: Vec<Term>,
    context: Vec<Term>,
    assumptions: Vec<Assumption>,
}

impl Decider<'_> {
    /// Unless `seeks_plain`, only invariants that may need an assumption are looked for.
    pub(super) fn decide_by_induction(
        &mut self,
        check: &Check,
        focus: &Focus,
        scope: Scope,
        seeks_plain: bool,
    ) -> Induction {
        if !focus.atoms.iter().any(|atom| self.encoding.recurrences.contains_key(atom)) {
            return Induction::Nothing;
        }
        let _span = tracing::trace_span!("induction").entered();
        for &fires in check.outcomes() {
            let [goal, opposite] = [fires, !fires].map(|value| self.encoding.terms.literal(check.condition, value));
            for invariant in self.guess_invariants(check, focus, goal) {
                let Some(obligations) = self.obligations(check, focus, goal, &invariant, scope) else { continue };
                if !seeks_plain && obligations.iter().all(|obligation| obligation.assumptions.is_empty()) {
                    continue;
                }
                let mut decision = Decision::new(check, fires, Method::Induction, Vec::new(), Vec::new());
                let holds = obligations.iter().all(|Obligation { site, goal, context, assumptions }| {
                    match self.refute(goal, context, assumptions) {
                        Proof::Possible | Proof::Unknown => return false,
                        Proof::Plain => {}
                        Proof::Needs(causes) => {
                            decision.causes.extend(causes);
                            decision.witness = (*site, goal.clone());
                        }
                    }
                    true
                });
                if !holds {
                    continue;
                }
                if decision.causes.is_empty() {
                    return Induction::Plain;
                }
                let context = self.context(check.site, &[goal], &[]);
                if self.ask_assuming(&[opposite, invariant.holds], &context, &[]) != Outcome::Sat {
                    return Induction::Nothing;
                }
                decision.causes.sort_by_key(|cause| cause.hazard);
                decision.causes.dedup_by_key(|cause| cause.hazard);
                return Induction::Decided(decision);
            }
        }
        Induction::Nothing
    }

    /// That the outcome never happens, and, for a test against zero, that its one loop variable keeps its sign.
    fn guess_invariants(&mut self, check: &Check, focus: &Focus, goal: Term) -> SmallVec<[Invariant; 3]> {
        let (terms, recurrences) = (&mut self.encoding.terms, &self.encoding.recurrences);
        let mut guesses = SmallVec::new();
        let newest = focus.atoms.iter().copied().filter(|atom| recurrences.contains_key(atom)).max();
        let Some(newest) = newest.filter(|_| focus.atoms.len() < MOST_ATOMS) else { return guesses };
        let id = recurrences[&newest].id;
        let is_variable = |atom: &Term| recurrences.get(atom).is_some_and(|recurrence| recurrence.id == id);
        let variables: SmallVec<[Term; 2]> = focus.atoms.iter().copied().filter(is_variable).collect();
        // Atoms that are newer than the loop's variables may change with every iteration.
        if focus.atoms.iter().all(|&atom| atom <= newest) {
            guesses.push(Invariant { id, variables: variables.clone(), holds: terms.not(goal) });
        }
        let is_zero = |side| terms.as_constant(side) == Some(0);
        if variables.len() == 1 && check.operands.into_iter().any(is_zero) && check.id.case.is_none() {
            let zero = terms.constant(terms.width(newest), 0);
            let (positive, negative) = (terms.binary(Op::Slt, zero, newest), terms.is_negative(newest));
            let signs = [positive, terms.not(negative), negative];
            guesses.extend(signs.map(|holds| Invariant { id, variables: variables.clone(), holds }));
        }
        guesses
    }

    /// What must be impossible for `invariant` to rule out `goal`: that it fails on entry, that it allows the
    /// goal, and that an iteration breaks it. `None` if one of those is easily seen to be possible, as
    /// one nearly always is. Looking for that first spares the proofs of the others.
    fn obligations(
        &mut self,
        check: &Check,
        focus: &Focus,
        goal: Term,
        invariant: &Invariant,
        scope: Scope,
    ) -> Option<Vec<Obligation>> {
        let flow = self.unit.flow;
        let header = flow.loops[invariant.id].header;
        let in_loop = |hazard: &Hazard| hazard.site.block >= header && (scope.admits)(hazard);
        let scope = Scope { admits: &in_loop, ..scope };

        let (fails, _) = self.fails_with(invariant, |recurrence| Some(recurrence.initial))?;
        let mut obligations = vec![self.obligation(Site::start_of(header), vec![fails], Vec::new())?];
        if self.encoding.terms.not(goal) != invariant.holds {
            let assumptions = self.assumptions(check.site, focus, scope);
            obligations.push(self.obligation(check.site, vec![goal, invariant.holds], assumptions)?);
        }
        for (count, latch) in flow.latches(header).enumerate() {
            let next = |recurrence: &Recurrence| recurrence.next.iter().find(|next| next.0 == latch).map(|next| next.1);
            let (fails, values) = self.fails_with(invariant, next).filter(|_| count < MOST_LATCHES)?;
            let taken = self.encoding.blocks[latch].exits.iter().find(|exit| exit.0 == header)?.1;
            let mut focus = self.focus(&values, false);
            focus.atoms = invariant.variables.iter().copied().collect();
            let assumptions = self.assumptions(Site::end_of(latch), &focus, scope);
            obligations.push(self.obligation(Site::end_of(latch), vec![invariant.holds, taken, fails], assumptions)?);
        }
        Some(obligations)
    }

    fn obligation(&mut self, site: Site, goal: Vec<Term>, assumptions: Vec<Assumption>) -> Option<Obligation> {
        let context = self.context(site, &goal, &assumptions);
        match self.glance(&goal, &context, &assumptions) {
            Some(Outcome::Sat) => None,
            _ => Some(Obligation { site, goal, context, assumptions }),
        }
    }

    /// The condition that the invariant fails when its variables have other values, and those values.
    fn fails_with(
        &mut self,
        invariant: &Invariant,
        value: impl Fn(&Recurrence) -> Option<Term>,
    ) -> Option<(Term, Vec<Term>)> {
        let pair = |variable: &Term| Some((*variable, value(&self.encoding.recurrences[variable])?));
        let pairs: SmallVec<[_; 2]> = invariant.variables.iter().map(pair).collect::<Option<_>>()?;
        let holds = self.encoding.terms.substitute(invariant.holds, &pairs);
        Some((self.encoding.terms.not(holds), pairs.iter().map(|pair| pair.1).collect()))
    }
}
