//! Checks whose outcome changes nothing, such as what is left of an assertion that is compiled out.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use solver_shim::Term;
use stack_ir::{Op, Value};

use crate::effects::{Action, Gives};
use crate::encode::{Check, Encoding};
use crate::unit::Unit;

/// Whether the function does the same on either outcome of `check`.
pub(super) fn is_idle(unit: &Unit, encoding: &Encoding, check: &Check) -> bool {
    let function = unit.function;
    let mut dependent: FxHashSet<Value> = [check.id.instruction].into_iter().collect();
    let is_constant =
        |value: Value| encoding.values[value].is_some_and(|term| encoding.terms.as_constant(term).is_some());
    // Where control may be next, while that depends on the check.
    let mut ahead = BTreeSet::new();
    for (block, contents) in function.blocks.iter_enumerated().skip(check.site.block.index()) {
        let is_entered = ahead.remove(&block);
        let mut is_conditional = is_entered && !ahead.is_empty();
        for &value in contents.phis.iter().chain(&contents.instructions) {
            let (op, operands) = (function.op(value), function.operands(value));
            let depends = operands.iter().any(|operand| dependent.contains(operand)) || value == check.id.instruction;
            let has_effect = match op {
                Op::Call(_) => unit.effects(value).is_none_or(|effects| {
                    effects.gives != Gives::FirstArgument
                        && !matches!(effects.action, Action::StartsScope | Action::EndsScope)
                }),
                Op::Load(access) => access.is_shared(),
                _ => matches!(op, Op::Store(_) | Op::Effect | Op::Return | Op::Unreachable),
            };
            if has_effect && (depends || is_conditional) {
                return false;
            }
            if (depends || (is_entered && matches!(op, Op::Phi(_)))) && !is_constant(value) {
                dependent.insert(value);
            }
            is_conditional |= depends && matches!(op, Op::Branch { .. } | Op::Switch);
        }
        for &(next, _) in encoding.blocks[block].exits.iter().filter(|exit| is_conditional && exit.1 != Term::FALSE) {
            if next <= block {
                return false;
            }
            ahead.insert(next);
        }
    }
    // A later round of a loop may use what depends on it.
    let mut phis = function
        .blocks
        .iter()
        .flat_map(|block| &block.phis)
        .filter(|&phi| !dependent.contains(phi) && !is_constant(*phi));
    !phis.any(|&phi| function.operands(phi).iter().any(|operand| dependent.contains(operand)))
}
