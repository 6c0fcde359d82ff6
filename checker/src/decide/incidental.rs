//! Checks that test an operation's values, and yet were not written with its undefined behaviour in mind.
//! They are merely redundant, and only `pedantic` reports them.

use solver_shim::Op as TermOp;
use stack_kinds::Kind;

use super::slice::Bearing;
use super::{Decider, Decision, Method};
use crate::encode::{Check, Hazard};
use crate::ir::{Block, BlockId, Op, Operator, Relation};
use crate::rules::{self, Reach};

impl Decider<'_> {
    pub(super) fn is_incidental(&mut self, decision: &Decision) -> bool {
        let check = &decision.check;
        let is_overflow_test = matches!(decision.method, Method::Algebra(_));
        if decision.method == Method::Induction && self.is_ordinary_counter(decision) {
            return true;
        }
        let mut wraps = Vec::new();
        for cause in &decision.causes {
            let hazard = self.encoding.hazards[cause.hazard];
            let is_incidental = match hazard.rule.kind {
                // `size - at < n` after `at + n > size` is the same condition rearranged.
                Kind::SignedOverflow => cause.bearing < Bearing::Operands && decision.method == Method::Backward,
                Kind::BufferOverflow if hazard.is(&rules::TRAILING_INDEX_ACCESS) => {
                    !self.has_length_as_bound(check, &hazard)
                }
                Kind::BufferOverflow | Kind::OversizedShift => self.tests_some_bits(check, &hazard),
                _ => false,
            };
            if is_incidental {
                return true;
            }
            wraps.extend(hazard.is(&rules::POINTER_WRAPS).then_some(hazard));
        }
        !wraps.is_empty() && !is_overflow_test && !wraps.iter().any(|hazard| self.tests_for_wrapping(check, hazard))
    }

    /// A counter that moves by a constant does not overflow in practice, so `count > 0` is no test for that.
    /// It is one if the loop relies on it to end, or if it asks in the loop whether the count is negative.
    fn is_ordinary_counter(&mut self, decision: &Decision) -> bool {
        let (function, flow, check) = (self.unit.function, self.unit.flow, &decision.check);
        let arm = self.doomed_arm(decision);
        let asks_negative = matches!(function.op(check.id.instruction), Op::Compare(comparison) if comparison.relation == Relation::Less);
        // In `while (a && b)`, a false `a` goes to a block that only reads the result and branches.
        let leaves = |arm: BlockId, id| {
            let Block { instructions, successors, .. } = &function.blocks[arm];
            !flow.is_in_loop(arm, id)
                || (instructions.len() == 2 && successors.iter().any(|&next| !flow.is_in_loop(next, id)))
        };
        decision.causes().map(|id| &self.encoding.hazards[id]).all(|step| {
            let is_counted = step.is(&rules::SIGNED_OVERFLOW)
                && matches!(
                    function.op(step.instruction),
                    Op::Arithmetic { operator: Operator::Add | Operator::Sub, .. }
                )
                && step.operands.iter().any(|&operand| self.encoding.terms.as_constant(operand).is_some());
            let is_tested_in =
                |id| flow.is_in_loop(check.site.block, id) && (asks_negative || arm.is_none_or(|arm| leaves(arm, id)));
            is_counted && !flow.nodes[step.site.block].innermost_loop.is_some_and(is_tested_in)
        })
    }

    /// Programs allocate more than a struct's last array declares. Its length is taken at its word only
    /// by a check that has it as a bound.
    fn has_length_as_bound(&self, check: &Check, hazard: &Hazard) -> bool {
        let terms = &self.encoding.terms;
        let is_bound = matches!(self.unit.function.op(check.id.instruction), Op::Compare(comparison)
            if !matches!(comparison.relation, Relation::Equal | Relation::Unequal));
        let limit = check.operands.iter().find_map(|&side| terms.as_constant(side));
        is_bound
            && limit
                .zip(terms.as_constant(hazard.operands[1]))
                .is_some_and(|(limit, last)| limit == last || limit == last + 1)
    }

    /// `i % 4 == 3` and `mask & 0xff00` pick a case. They do not guard a range.
    fn tests_some_bits(&self, check: &Check, hazard: &Hazard) -> bool {
        let terms = &self.encoding.terms;
        let widened = |term| match terms.op(term) {
            TermOp::ZeroExtend | TermOp::SignExtend => terms.operands(term)[0],
            _ => term,
        };
        let picks_bits = |side| {
            matches!(terms.op(side), TermOp::And | TermOp::SRem | TermOp::URem) && side != widened(hazard.operands[0])
        };
        check.operands.into_iter().map(widened).any(picks_bits)
    }

    /// A test for wrapping has the very pointer that was computed here, not one of several. If it is against
    /// null, it stands in for a test of the base, unless the base is known to point to an object.
    fn tests_for_wrapping(&mut self, check: &Check, hazard: &Hazard) -> bool {
        let terms = &self.encoding.terms;
        let Some(side) = check.operands.iter().position(|&side| Some(side) == hazard.result) else { return false };
        let (other, base) = (check.operands[1 - side], terms.split_offset(hazard.operands[0]).0);
        if terms.as_constant(other).is_none() {
            return terms.op(other) != TermOp::Ite || self.focus(&hazard.operands[..1], false).atoms.contains(&other);
        }
        let uses = self.index.hazards.dominating(self.unit.flow, base, check.site).map(|id| &self.encoding.hazards[id]);
        let is_used = |earlier: &Hazard| {
            earlier.rule.reach == Reach::BothWays && earlier.rule.kind == Kind::NullDeref && earlier.operands[0] == base
        };
        !self.unit.is_inlined(hazard.instruction) && !uses.into_iter().any(is_used)
    }
}
