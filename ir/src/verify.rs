//! Checks that a function is well formed.

use index_vec::{IndexVec, index_vec};

use crate::flow::Flow;
use crate::function::{BlockId, Function, Value};
use crate::op::{Op, Step};
use crate::symbols::Type;

/// With `flow`, the function must also be in SSA form. The error names the first fault.
pub fn verify(function: &Function, flow: Option<&Flow>) -> Result<(), String> {
    let mut places: IndexVec<Value, Option<(BlockId, usize)>> = index_vec![None; function.values.len()];
    for (block, contents) in function.blocks.iter_enumerated() {
        let fail = |fault: &str| Err(format!("b{}: {fault}", block.raw()));
        let Some(&last) = contents.instructions.last() else { return fail("it is empty") };
        for (index, &value) in contents.phis.iter().chain(&contents.instructions).enumerate() {
            let fail = |fault: &str| Err(format!("v{}: {fault}", value.raw()));
            if places[value].replace((block, index)).is_some() {
                return fail("it is in two places");
            } else if function.operands(value).iter().any(|&operand| function.values.get(operand).is_none()) {
                return fail("an operand does not exist");
            } else if !has_fitting_operands(function, value, flow.is_some()) {
                return fail("its operands do not fit its operation");
            } else if takes_successors(function, value, contents.successors.len()).is_some() != (value == last) {
                return fail("a block ends with a terminator, and has no other");
            }
        }
        if takes_successors(function, last, contents.successors.len()) != Some(true) {
            return fail("its successors do not fit its terminator");
        } else if contents.successors.iter().any(|&next| function.blocks.get(next).is_none()) {
            return fail("a successor does not exist");
        }
    }
    flow.map_or(Ok(()), |flow| verify_dominance(function, flow, &places))
}

/// For a terminator, whether it may have this many successors.
fn takes_successors(function: &Function, value: Value, count: usize) -> Option<bool> {
    match function.op(value) {
        Op::Jump { .. } => Some(true),
        Op::Branch { .. } => Some(count == 2),
        Op::Switch => Some(count == function.operands(value).len()),
        Op::Return | Op::Unreachable => Some(count == 0),
        _ => None,
    }
}

fn has_fitting_operands(function: &Function, value: Value, is_promoted: bool) -> bool {
    let own = function.values[value].ty;
    let types: Vec<Type> = function.operands(value).iter().map(|&operand| function.values[operand].ty).collect();
    match (function.op(value), &types[..]) {
        (Op::Get(local), operands) => {
            function.locals.get(local).is_some() && operands.len() == usize::from(is_promoted)
        }
        (Op::Set(local), operands) => function.locals.get(local).is_some() && operands.len() == 1,
        (Op::Arithmetic { .. }, operands) => operands == [own, own],
        (Op::Compare(_) | Op::CompareFloats(_), &[a, b]) => a.width() == b.width() && own == Type::BOOL,
        (Op::Select, &[condition, a, b]) => {
            condition == Type::BOOL && a.width() == own.width() && b.width() == own.width()
        }
        (Op::Offset { step: Step::Member { .. }, .. } | Op::Load(_), &[address]) => address.is_pointer(),
        (Op::Offset { step: Step::Element { .. } | Step::Stride { .. }, .. } | Op::Store(_), &[address, _]) => {
            address.is_pointer()
        }
        (Op::Branch { .. }, operands) => operands == [Type::BOOL],
        (Op::Convert(_) | Op::Freeze | Op::Part { .. } | Op::RequireRange { .. }, operands) => operands.len() == 1,
        (Op::RequireNonNull(_) | Op::RequireAlignment(_), operands) => operands.len() == 1,
        (Op::Call(_) | Op::Switch | Op::Float(_), operands) => !operands.is_empty(),
        (Op::Compare(_) | Op::CompareFloats(_) | Op::Select | Op::Offset { .. } | Op::Load(_) | Op::Store(_), _) => {
            false
        }
        _ => true,
    }
}

fn verify_dominance(
    function: &Function,
    flow: &Flow,
    places: &IndexVec<Value, Option<(BlockId, usize)>>,
) -> Result<(), String> {
    for (value, &place) in places.iter_enumerated() {
        let Some((block, index)) = place else { continue };
        let (operands, predecessors) = (function.operands(value), &flow.nodes[block].predecessors);
        let is_phi = matches!(function.op(value), Op::Phi(_));
        if is_phi && operands.len() != predecessors.len() {
            return Err(format!("v{}: a phi has one operand for each predecessor", value.raw()));
        }
        for (edge, &operand) in operands.iter().enumerate() {
            let used = if is_phi { (predecessors[edge], usize::MAX) } else { (block, index) };
            if places[operand].is_some_and(|defined| !flow.dominates(defined.0, used.0) || defined >= used) {
                return Err(format!("v{}: v{} does not dominate it", value.raw(), operand.raw()));
            }
        }
    }
    Ok(())
}
