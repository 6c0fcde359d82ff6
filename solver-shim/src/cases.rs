//! Refutes what ranges alone cannot: by comparing comparisons, and by splitting on a few conditions.

use crate::bounds::Bounds;
use crate::circuit::{Circuit, Gate};
use crate::op::Op;
use crate::propagate;

/// How many conditions may be split on in one case.
const DEEPEST_SPLIT: u32 = 5;

/// Returns true only if the circuit, whose ranges have been narrowed, has no solution.
pub(crate) fn refute(circuit: &Circuit) -> bool {
    refute_within(&circuit.gates, &circuit.bounds, DEEPEST_SPLIT)
}

fn refute_within(gates: &[Gate], bounds: &[Bounds], depth: u32) -> bool {
    if has_order_conflict(gates, bounds) {
        return true;
    }
    let Some(condition) = open_condition(gates, bounds).filter(|_| depth > 0) else { return false };
    [0, 1].into_iter().all(|value| {
        let mut bounds = bounds.to_vec();
        !propagate::narrow(gates, &mut bounds, &[(condition, value)]) || refute_within(gates, &bounds, depth - 1)
    })
}

/// The newest undecided condition that chooses a value, or else that may be what settles an `and` or `or`.
fn open_condition(gates: &[Gate], bounds: &[Bounds]) -> Option<usize> {
    let is_open = |index: usize| bounds[index].only_value().is_none();
    let choice = gates.iter().rev().find(|gate| gate.op == Op::Ite && is_open(gate.operands[0]));
    let is_unexplained = |&(index, gate): &(usize, &Gate)| {
        matches!(gate.op, Op::And | Op::Or)
            && gate.width == 1
            && !is_open(index)
            && gate.operands[..2].iter().all(|&operand| is_open(operand))
    };
    choice
        .or_else(|| gates.iter().enumerate().rev().find(is_unexplained).map(|(_, gate)| gate))
        .map(|gate| gate.operands[0])
}

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;

/// Whether the comparisons with a known outcome leave two values without any order.
fn has_order_conflict(gates: &[Gate], bounds: &[Bounds]) -> bool {
    // Sees through choices that have been made.
    let chosen = |mut index: usize| {
        while let (Op::Ite, Some(condition)) = (gates[index].op, bounds[gates[index].operands[0]].only_value()) {
            index = gates[index].operands[2 - condition as usize];
        }
        index
    };
    // For each pair, the orders that are left: as unsigned, and as signed.
    let mut known: Vec<((usize, usize), [u8; 2])> = Vec::new();
    let mut note = |a: usize, b: usize, orders: [u8; 2]| {
        let mirror = |order: u8| order & EQUAL | (order & LESS) << 2 | (order & GREATER) >> 2;
        known.push(if a <= b { ((a, b), orders) } else { ((b, a), orders.map(mirror)) });
    };
    for (gate, outcome) in gates.iter().zip(bounds).filter(|(gate, _)| matches!(gate.op, Op::Eq | Op::Ult | Op::Slt)) {
        let Some(holds) = outcome.only_value().map(|value| value == 1) else { continue };
        let (a, b, any) = (chosen(gate.operands[0]), chosen(gate.operands[1]), LESS | EQUAL | GREATER);
        let in_own_order = |order: u8| if gate.op == Op::Ult { [order, any] } else { [any, order] };
        match (gate.op, holds) {
            (Op::Eq, true) => note(a, b, [EQUAL; 2]),
            (Op::Eq, false) => note(a, b, [LESS | GREATER; 2]),
            (_, false) => note(a, b, in_own_order(EQUAL | GREATER)),
            (_, true) => {
                note(a, b, in_own_order(LESS).map(|order| order & !EQUAL));
                // `a < x + 1` means `a <= x`: had the sum wrapped, nothing would be below it.
                let Gate { op, operands: [x, step, _], .. } = gates[b];
                if op == Op::Add && bounds[step].only_value() == Some(1) {
                    note(a, chosen(x), in_own_order(LESS | EQUAL));
                }
            }
        }
    }
    known.sort_unstable();
    known.chunk_by(|a, b| a.0 == b.0).any(|facts| {
        let (a, b) = facts[0].0;
        let start = if a == b { EQUAL } else { LESS | EQUAL | GREATER };
        [0, 1].into_iter().any(|reading| facts.iter().fold(start, |left, fact| left & fact.1[reading]) == 0)
    })
}
