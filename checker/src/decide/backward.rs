//! Checks that earlier undefined behaviour decides: elimination with the boolean oracle, and the
//! algebra oracle.

use solver_shim::{Op, Outcome, Term};

use super::proof::Proof;
use super::slice::{Assumption, Bearing, Focus, Scope};
use super::{Decider, Decision, Method, Rewrite};
use crate::encode::Check;
use crate::ir::{self, Operator, Value};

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
            .find_map(|(is_left, sum, base)| Some((is_left, self.sum_over(sum, base, assumptions)?)))?;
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
        let Proof::Needs(causes) = self.refute(&[differs], context, assumptions) else { return None };
        let fires_in_c_star = self.ask_assuming(&[differs, less], context, &[]) == Outcome::Sat;
        let witness = if fires_in_c_star { vec![differs, less] } else { vec![differs] };
        let rewrite = Rewrite { addends: sum.addends, tests_negative: is_wrap_test };
        Some(Decision::new(check, is_less, Method::Algebra(rewrite), causes, witness))
    }

    /// How `sum` is computed from `base` by operations that may not overflow.
    fn sum_over(&mut self, mut sum: Term, base: Term, assumptions: &[Assumption]) -> Option<Sum> {
        let function = self.unit.function;
        let mut total: Option<Sum> = None;
        for _ in 0..LONGEST_SUM {
            let results = assumptions.iter().filter(|assumption| assumption.bearing == Bearing::Result);
            let hazard = *results
                .map(|assumption| &self.encoding.hazards[assumption.hazard])
                .find(|hazard| hazard.result == Some(sum))?;
            let (op, operands) = (function.op(hazard.instruction), function.operands(hazard.instruction));
            let side = match op {
                ir::Op::Arithmetic { operator: Operator::Add, .. } => usize::from(hazard.operands[1] != base),
                ir::Op::Arithmetic { operator: Operator::Sub, .. } | ir::Op::Offset { .. } => 1,
                _ => return None,
            };
            let is_difference = matches!(op, ir::Op::Arithmetic { operator: Operator::Sub, .. });
            // Clang writes `p - n` as `p + (0 - n)`.
            let negated =
                operands.get(side).and_then(|&addend| match (function.op(addend), function.operands(addend)) {
                    (ir::Op::Arithmetic { operator: Operator::Sub, .. }, &[zero, value])
                        if function.op(zero) == ir::Op::ZERO =>
                    {
                        Some(value)
                    }
                    _ => None,
                });
            let addend = negated.or(operands.get(side).copied())?;
            let step = Sum {
                amount: hazard.operands[side],
                addends: vec![addend],
                is_difference,
                subtracts: is_difference != negated.is_some(),
            };
            total = Some(match total {
                None => step,
                Some(later) if later.subtracts || step.subtracts => return None,
                Some(later) => Sum {
                    amount: self.encoding.terms.binary(Op::Add, step.amount, later.amount),
                    addends: [step.addends, later.addends].concat(),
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
    addends: Vec<Value>,
    /// Whether the IR subtracts `amount`.
    is_difference: bool,
    /// Whether the source subtracts the addends.
    subtracts: bool,
}
