//! Which decided checks are reported by default: those written at this place, about the behaviour that decides them.

use std::ops::RangeInclusive;

use solver_shim::Term;
use stack_ir::{LoopId, Op, Position, Step};

use super::evidence::ask_rules;
use super::idle::is_idle;
use super::outcomes::{doomed_arm, has_own_statement, is_declared_impossible};
use crate::doubt::{Answer, Doubt};
use crate::encode::{Check, Hazard, HazardId};
use crate::prove::{self, AtomList, Bearing, Decision, Effort, Method, Possibility, Prover, Request};
use crate::written::{Author, Listing, Origin};

/// The decision to report by default for a check with this origin.
pub(super) fn worth_reading(
    listing: &Listing,
    prover: &mut Prover,
    check: &Check,
    origin: &Origin,
    request: Request,
) -> Answer<Decision> {
    let decision = match &origin.author {
        Author::Programmer => prove::decide(prover, check, request)?,
        Author::Compiler => None,
        Author::Macro(expansion) => wrong_by_itself(listing, prover, check, expansion, request)?,
    };
    let Some(decision) = decision else { return Ok(None) };
    let closest = decision.leading_cause().bearing;
    let is_about = match decision.method {
        // An assertion may restate what earlier code relied on, but not a result that it takes for granted.
        _ if origin.is_assertion => closest == Bearing::Result && decision.method != Method::Forward,
        Method::Forward => leads_straight_in(listing, prover, &decision, origin),
        Method::Backward | Method::Algebra(_) | Method::Induction => closest >= Bearing::Operands,
    };
    if !is_about
        || is_declared_impossible(listing, prover, &decision)
        || ask_rules(listing, prover, &decision, |rule, evidence| (rule.is_incidental)(evidence).then_some(()))
            .is_some()
    {
        return Ok(None);
    }
    // An `if` with nothing in it is still the programmer's test, unless a macro has emptied it.
    if origin.is_argument || decision.method == Method::Forward {
        prover.spend_on_whole_function()?;
        if is_idle(listing, &prover.encoding, check) {
            return Ok(None);
        }
    }
    Ok(Some(decision))
}

/// A check in a macro's body counts only if the same body decides it, wherever the macro is used.
fn wrong_by_itself(
    listing: &Listing,
    prover: &mut Prover,
    check: &Check,
    expansion: &RangeInclusive<Position>,
    request: Request,
) -> Answer<Decision> {
    let is_inside = |hazard: &Hazard| {
        (request.admits)(hazard) && listing.is_in_macro_body(hazard.instruction, hazard.subject, expansion)
    };
    let Some(decision) = prove::decide(prover, check, Request { admits: &is_inside, ..request })? else {
        return Ok(None);
    };
    let stands = !only_tests_member_address(prover, &decision)
        && (decision.method != Method::Backward || holds_at_every_use(prover, &decision, expansion)?);
    Ok(stands.then_some(decision))
}

/// A general macro tests its argument, and another hands it a member's address. A loop's test is meant to fail.
fn only_tests_member_address(prover: &Prover, decision: &Decision) -> bool {
    let (function, flow, check) = (prover.function, prover.flow, &decision.check);
    let is_address = |&side| {
        let op = function.op(function.definition(side));
        matches!(op, Op::Offset { step: Step::Member { .. } | Step::Element { .. }, .. })
    };
    let forms_address =
        |id: HazardId| matches!(function.op(prover.encoding.hazards[id].instruction), Op::Offset { .. });
    let sides = function.operands(check.id.instruction);
    let is_null_test = sides.iter().any(|&side| function.op(side) == Op::ZERO && function.values[side].ty.is_pointer());
    let leaves = |id| function.blocks[check.site.block].successors.iter().any(|&next| !flow.is_in_loop(next, id));
    let is_own_loop = |&id: &LoopId| {
        let header = flow.loops[id].header;
        function.values[function.terminator(header)].position == function.values[check.id.instruction].position
    };
    is_null_test
        && (sides.iter().any(is_address) || decision.hazards().all(forms_address))
        && !flow.nodes[check.site.block].innermost_loop.filter(is_own_loop).is_some_and(leaves)
}

/// Whether the macro's own conditions are enough, without those of the code around it.
fn holds_at_every_use(
    prover: &mut Prover,
    decision: &Decision,
    expansion: &RangeInclusive<Position>,
) -> Result<bool, Doubt> {
    let (function, checks) = (prover.function, &prover.encoding.checks);
    let earlier = checks[..checks.partition_point(|check| check.site < decision.check.site)].iter().rev();
    let is_inside =
        |check: &&Check| function.own_position(check.id.instruction).is_some_and(|at| expansion.contains(&at));
    let own: Vec<Term> = earlier.take_while(is_inside).map(|check| check.condition).collect();
    let mut context = prove::context(prover, decision.check.site, &decision.witness.1, &decision.causes);
    context.retain(|&given| own.contains(&given) || own.contains(&prover.encoding.terms.not(given)));
    Ok(prover.ask(Effort::Full, &decision.witness.1, &context, &decision.causes)? == Possibility::RuledOut)
}

/// Callers often guarantee that a search succeeds or that a switch has a case for their value. So a
/// doomed outcome counts only if the programmer has planned for it.
fn leads_straight_in(listing: &Listing, prover: &mut Prover, decision: &Decision, origin: &Origin) -> bool {
    if let Some(is_planned) = ask_rules(listing, prover, decision, |rule, evidence| (rule.is_planned_for)(evidence)) {
        return is_planned;
    }
    let (flow, check) = (listing.flow, &decision.check);
    let mut blocks = decision.hazards().map(|id| prover.encoding.hazards[id].site.block);
    let leaves_loop =
        flow.nodes[check.site.block].innermost_loop.is_some_and(|id| blocks.any(|block| !flow.is_in_loop(block, id)));
    let tests_operand = tests_the_very_operands(prover, decision);
    let has_statement = doomed_arm(prover, decision)
        .is_some_and(|arm| has_own_statement(listing, arm, check.site.block))
        || ask_rules(listing, prover, decision, |rule, evidence| (rule.needs_no_statement)(evidence).then_some(()))
            .is_some();
    // The arms of `?:` and the code after a loop are not statements of an outcome.
    let chooses_statement = if origin.has_text { origin.is_in_if || check.id.case.is_some() } else { !leaves_loop };
    (tests_operand && !leaves_loop) || (has_statement && chooses_statement && origin.author == Author::Programmer)
}

/// Whether the check tests the operands of every cause, and nothing else goes into them.
fn tests_the_very_operands(prover: &mut Prover, decision: &Decision) -> bool {
    let (terms, tested) = (&prover.encoding.terms, &mut AtomList::new());
    decision.check.operands.iter().for_each(|&side| prover.index.add_atoms(terms, side, tested));
    decision.causes.iter().all(|cause| {
        let hazard = &prover.encoding.hazards[cause.hazard];
        let is_tested = |&operand: &Term| {
            let atoms = prover.index.atoms.of(terms, operand);
            !atoms.is_empty() && atoms.iter().all(|atom| tested.contains(atom))
        };
        cause.bearing >= Bearing::Operands && hazard.operands.iter().any(is_tested)
    })
}
