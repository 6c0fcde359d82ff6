//! Checks that a fact carried from one iteration of a loop to the next decides.

use smallvec::SmallVec;
use solver_shim::{Op, Term};
use stack_ir::LoopId;

use super::decision::{Assumption, Decision, Effort, Method, Request};
use super::index::MOST_ATOMS;
use super::prover::{Possibility, Proof, Prover};
use super::slice::{self, Focus};
use crate::doubt::{Answer, Doubt, first_yes};
use crate::encode::{Check, Encoding, Hazard, Recurrence, Site};

/// A loop with more back edges than this is not followed.
const MOST_LATCHES: usize = 8;

/// What induction says about an outcome.
pub(super) enum Induction {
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

/// Unless `seeks_plain`, only invariants that may need an assumption are looked for.
pub(super) fn decide_by_induction(
    prover: &mut Prover,
    check: &Check,
    focus: &Focus,
    request: Request,
    seeks_plain: bool,
) -> Answer<Induction> {
    if !focus.atoms.iter().any(|atom| prover.encoding.recurrences.contains_key(atom)) {
        return Ok(None);
    }
    let _span = tracing::trace_span!("induction").entered();
    // The first invariant that holds settles it, with or without a result.
    let settled = first_yes(check.outcomes(), |&fires| {
        let [goal, opposite] = [fires, !fires].map(|value| prover.encoding.terms.literal(check.condition, value));
        first_yes(guess_invariants(prover, check, focus, goal), |invariant| {
            let Some(obligations) = obligations(prover, check, focus, goal, &invariant, request)? else {
                return Ok(None);
            };
            if !seeks_plain && obligations.iter().all(|obligation| obligation.assumptions.is_empty()) {
                return Ok(None);
            }
            let Some(decision) = discharge(prover, request.effort, check, fires, obligations)? else { return Ok(None) };
            if decision.causes.is_empty() {
                return Ok(Some(Some(Induction::Plain)));
            }
            let context = slice::context(prover, check.site, &[goal], &[]);
            let is_reached =
                prover.ask(request.effort, &[opposite, invariant.holds], &context, &[])? == Possibility::Open;
            Ok(Some(is_reached.then_some(Induction::Decided(decision))))
        })
    });
    settled.map(Option::flatten)
}

/// A decision with all the assumptions that the obligations need, which may be none.
fn discharge(
    prover: &mut Prover,
    effort: Effort,
    check: &Check,
    fires: bool,
    obligations: Vec<Obligation>,
) -> Answer<Decision> {
    let mut decision = Decision::new(check, fires, Method::Induction, Vec::new(), Vec::new());
    for Obligation { site, goal, context, assumptions } in obligations {
        match prover.refute(effort, &goal, &context, &assumptions)? {
            Proof::Possible => return Ok(None),
            Proof::Plain => {}
            Proof::Needs(causes) => {
                decision.causes.extend(causes);
                decision.witness = (site, goal);
            }
        }
    }
    decision.causes.sort_by_key(|cause| cause.hazard);
    decision.causes.dedup_by_key(|cause| cause.hazard);
    Ok(Some(decision))
}

/// That the outcome never happens, and that the one loop variable keeps its sign, if that is compared with zero or with
/// what it becomes.
fn guess_invariants(prover: &mut Prover, check: &Check, focus: &Focus, goal: Term) -> SmallVec<[Invariant; 3]> {
    let Encoding { terms, births, recurrences, .. } = &mut prover.encoding;
    let mut guesses = SmallVec::new();
    let newest = focus
        .atoms
        .iter()
        .copied()
        .filter(|atom| recurrences.contains_key(atom))
        .max_by_key(|&atom| births.of(terms, atom));
    let Some(newest) = newest.filter(|_| focus.atoms.len() < MOST_ATOMS) else { return guesses };
    let id = recurrences[&newest].id;
    let is_variable = |atom: &Term| recurrences.get(atom).is_some_and(|recurrence| recurrence.id == id);
    let variables: SmallVec<[Term; 2]> = focus.atoms.iter().copied().filter(is_variable).collect();
    // Atoms that are born after the loop's variables may change with every iteration.
    if focus.atoms.iter().all(|&atom| births.of(terms, atom) <= births.of(terms, newest)) {
        guesses.push(Invariant { id, variables: variables.clone(), holds: terms.not(goal) });
    }
    let is_zero = |side| terms.as_constant(side) == Some(0);
    let is_next = |side| side != newest && recurrences[&newest].next.iter().any(|next| next.1 == side);
    let spans_rounds = check.operands.contains(&newest) && check.operands.into_iter().any(is_next);
    if variables.len() == 1 && (spans_rounds || check.operands.into_iter().any(is_zero)) && check.id.case.is_none() {
        let zero = terms.constant(terms.width(newest), 0);
        let (positive, negative) = (terms.binary(Op::Slt, zero, newest), terms.is_negative(newest));
        let signs = [positive, terms.not(negative), negative];
        guesses.extend(signs.map(|holds| Invariant { id, variables: variables.clone(), holds }));
    }
    guesses
}

/// What must be impossible for `invariant` to rule out `goal`: that it fails on entry, that it allows the
/// goal, and that an iteration breaks it. No if one of those is easily seen to be possible, as
/// one nearly always is. Looking for that first spares the proofs of the others.
fn obligations(
    prover: &mut Prover,
    check: &Check,
    focus: &Focus,
    goal: Term,
    invariant: &Invariant,
    request: Request,
) -> Answer<Vec<Obligation>> {
    let (flow, mut obligations) = (prover.flow, Vec::new());
    let header = flow.loops[invariant.id].header;
    let in_loop = |hazard: &Hazard| hazard.site.block >= header && (request.admits)(hazard);
    let is_use = |hazard: &Hazard| hazard.rule.rules_out_null && (request.admits)(hazard);
    let (of_cursor, request) = (Request { admits: &is_use, ..request }, Request { admits: &in_loop, ..request });
    // A cursor that is tested against null may have been followed before each time.
    let tests_cursor = matches!(*invariant.variables, [only] if prover.encoding.terms.is_zero(only) == goal);
    let uses_of = |prover: &mut Prover, values: &[Term], site| match tests_cursor {
        true => {
            let focus = Focus::of(prover, values, false);
            slice::assumptions(prover, site, &focus, of_cursor)
        }
        false => Vec::new(),
    };
    let mut may_hold =
        |prover: &mut Prover, site, goal: Vec<Term>, assumptions: Vec<Assumption>| -> Result<bool, Doubt> {
            let context = slice::context(prover, site, &goal, &assumptions);
            let is_open = prover.is_plainly_open(request.effort, &goal, &context, &assumptions)?;
            obligations.push(Obligation { site, goal, context, assumptions });
            Ok(!is_open)
        };

    let Some((fails, values)) = fails_with(prover, invariant, |recurrence| Some(recurrence.initial)) else {
        return Ok(None);
    };
    let assumptions = uses_of(prover, &values, Site::start_of(header));
    if !may_hold(prover, Site::start_of(header), vec![fails], assumptions)? {
        return Ok(None);
    }
    if prover.encoding.terms.not(goal) != invariant.holds {
        let assumptions = slice::assumptions(prover, check.site, focus, request);
        if !may_hold(prover, check.site, vec![goal, invariant.holds], assumptions)? {
            return Ok(None);
        }
    }
    for (count, latch) in flow.latches(header).enumerate() {
        let next = |recurrence: &Recurrence| recurrence.next.iter().find(|next| next.0 == latch).map(|next| next.1);
        let taken = prover.encoding.blocks[latch].exits.iter().find(|exit| exit.0 == header).map(|exit| exit.1);
        let Some(((fails, values), taken)) =
            fails_with(prover, invariant, next).zip(taken).filter(|_| count < MOST_LATCHES)
        else {
            return Ok(None);
        };
        let mut focus = Focus::of(prover, &values, false);
        focus.atoms = invariant.variables.iter().copied().collect();
        let mut assumptions = slice::assumptions(prover, Site::end_of(latch), &focus, request);
        assumptions.extend(uses_of(prover, &values, Site::end_of(latch)));
        if !may_hold(prover, Site::end_of(latch), vec![invariant.holds, taken, fails], assumptions)? {
            return Ok(None);
        }
    }
    Ok(Some(obligations))
}

/// The condition that the invariant fails when its variables have other values, and those values.
fn fails_with(
    prover: &mut Prover,
    invariant: &Invariant,
    value: impl Fn(&Recurrence) -> Option<Term>,
) -> Option<(Term, Vec<Term>)> {
    let pair = |variable: &Term| Some((*variable, value(&prover.encoding.recurrences[variable])?));
    let pairs: SmallVec<[_; 2]> = invariant.variables.iter().map(pair).collect::<Option<_>>()?;
    let holds = prover.encoding.terms.substitute(invariant.holds, &pairs);
    Some((prover.encoding.terms.not(holds), pairs.iter().map(|pair| pair.1).collect()))
}
