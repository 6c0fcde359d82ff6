//! Checks that earlier undefined behaviour decides: elimination with the boolean oracle, and the
//! algebra oracle.

use solver_shim::{Op, Outcome, Term};

use super::proof::Proof;
use super::slice::{Assumption, Bearing, Focus, Scope};
use super::{Addend, Decider, Decision, Method, Rewrite};
use crate::encode::Check;
use crate::ir::{self, Operator, Step};

/// How many additions may separate the two sides of a comparison.
const LONGEST_SUM: usize = 3;

impl Decider<'_> {
    pub(super) fn decide_backward(&mut self, check: &Check, focus: &Focus, scope: Scope) -> Option<Decision> {
        let assumptions = self.assumptions(check.site, focus, scope);
        if assumptions.is_empty() {
            return None;
        }
        let context = self.context(check.site, &[check.condition], &assumptions);
        for &fires in check.outcomes() {
            let [goal, opposite] = [fires, !fires].map(|value| self.encoding.terms.literal(check.condition, value));
            match self.refute(&[goal], &context, &assumptions) {
                Proof::Possible | Proof::Unknown => {}
                Proof::Plain => return None,
                // If the other outcome is impossible too, the check is never reached, and that is not its fault.
                Proof::Needs(causes) => {
                    let is_reached = self.ask_assuming(&[opposite], &context, &assumptions) == Outcome::Sat;
                    return is_reached.then(|| Decision::new(check, fires, Method::Backward, causes, vec![goal]));
                }
            }
        }
        self.simplify_sum(check, &context, &assumptions, scope)
    }

    /// Proposes `y < 0` for `x + y < x`, and likewise for the other ways to write it.
    fn simplify_sum(
        &mut self,
        check: &Check,
        context: &[Term],
        assumptions: &[Assumption],
        scope: Scope,
    ) -> Option<Decision> {
        let terms = &self.encoding.terms;
        let is_less = terms.op(check.condition) != Op::Not;
        let less = if is_less { check.condition } else { terms.operands(check.condition)[0] };
        let (Op::Slt | Op::Ult, &[left, right]) = (terms.op(less), terms.operands(less)) else { return None };
        let (sum_is_left, sum) = [(true, left, right), (false, right, left)]
            .into_iter()
            .find_map(|(is_left, sum, base)| Some((is_left, self.sum_over(check, sum, base, assumptions)?)))?;
        // A sum that is compared with the other signedness wraps where it does not overflow.
        if sum.stride.is_some() != (self.encoding.terms.op(less) == Op::Ult) {
            return None;
        }
        let is_wrap_test = sum_is_left != sum.subtracts;
        if !is_wrap_test && !scope.is_wide {
            return None;
        }
        let terms = &mut self.encoding.terms;
        let zero = terms.constant(terms.width(sum.amount), 0);
        let proposal = if sum_is_left != sum.is_difference {
            terms.binary(Op::Slt, sum.amount, zero)
        } else {
            terms.binary(Op::Slt, zero, sum.amount)
        };
        let differs = terms.ne(less, proposal);
        // Without overflow the sum is exact, so the two always agree in C. What is left to ask is whether they do in C*.
        let witnesses = [vec![differs, less], vec![differs]];
        let witness = witnesses.into_iter().find(|goal| self.ask_assuming(goal, context, &[]) == Outcome::Sat)?;
        let rewrite = Rewrite { addends: sum.addends, tests_negative: is_wrap_test };
        Some(Decision::new(check, is_less, Method::Algebra(rewrite), sum.causes, witness))
    }

    /// How `sum` is computed from `base` by operations that may not overflow.
    fn sum_over(&mut self, check: &Check, mut sum: Term, base: Term, assumptions: &[Assumption]) -> Option<Sum> {
        let function = self.unit.function;
        let mut total: Option<Sum> = None;
        for _ in 0..LONGEST_SUM {
            let (cause, hazard) = assumptions.iter().find_map(|&assumption| {
                let hazard = self.encoding.hazards[assumption.hazard];
                let computes_sum = assumption.bearing == Bearing::Result && hazard.result == Some(sum);
                (computes_sum && self.unit.flow.dominates(hazard.site.block, check.site.block))
                    .then_some((assumption, hazard))
            })?;
            let (op, operands) = (function.op(hazard.instruction), function.operands(hazard.instruction));
            let side = match op {
                ir::Op::Arithmetic { operator: Operator::Add, .. } => usize::from(hazard.operands[1] != base),
                ir::Op::Arithmetic { operator: Operator::Sub, .. } | ir::Op::Offset { .. } => 1,
                _ => return None,
            };
            let is_difference = matches!(op, ir::Op::Arithmetic { operator: Operator::Sub, .. });
            let stride = match op {
                ir::Op::Offset { step: Step::Element { size, .. } | Step::Stride { size }, .. } => Some(size),
                _ => None,
            };
            let addend = *operands.get(side)?;
            // Clang writes `p - n` as `p + (0 - n)`, both at the operator.
            let is_negated = stride.is_some()
                && matches!(function.op(addend), ir::Op::Arithmetic { operator: Operator::Sub, .. })
                && function.op(function.operands(addend)[0]) == ir::Op::ZERO
                && function.values[addend].position == function.values[hazard.instruction].position;
            let value = if is_negated { function.operands(addend)[1] } else { addend };
            let step = Sum {
                amount: hazard.operands[side],
                addends: vec![Addend { value, sum: hazard.instruction, side }],
                stride,
                causes: vec![cause],
                is_difference,
                subtracts: is_difference != is_negated,
            };
            let goes_back = |sum: &Sum| sum.subtracts || self.encoding.terms.bounds(sum.amount).signed.1 < 0;
            total = Some(match total {
                None => step,
                // Offsets within one object add up without overflow, but integers need not.
                Some(later) if goes_back(&later) || goes_back(&step) || stride.is_none() || stride != later.stride => {
                    return None;
                }
                Some(later) => Sum {
                    amount: self.encoding.terms.binary(Op::Add, step.amount, later.amount),
                    addends: [step.addends, later.addends].concat(),
                    causes: [step.causes, later.causes].concat(),
                    ..later
                },
            });
            sum = hazard.operands[1 - side];
            if sum == base {
                return total;
            }
        }
        None
    }
}

struct Sum {
    amount: Term,
    addends: Vec<Addend>,
    /// The size of an element, for a pointer.
    stride: Option<u64>,
    causes: Vec<Assumption>,
    /// Whether the IR subtracts `amount`.
    is_difference: bool,
    /// Whether the source subtracts the addends.
    subtracts: bool,
}
