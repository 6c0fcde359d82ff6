//! Local search for a solution: take a false root, push the wanted value down to one input, and repeat.

use fastrand::Rng;

use crate::circuit::Circuit;
use crate::invert::{nearest_within, wanted_operand};
use crate::op::Op;

/// Moves the circuit's inputs until every root is true. Gives up after `steps` moves.
pub(crate) fn find_solution(circuit: &mut Circuit, random: &mut Rng, steps: usize) -> bool {
    for index in 0..circuit.gates.len() {
        let gate = circuit.gates[index];
        if gate.op == Op::Variable {
            circuit.values[index] = nearest_within(&circuit.bounds[index], gate.width, circuit.values[index]);
        }
    }
    circuit.evaluate_from(0);
    let mut violated = Vec::new();
    for _ in 0..steps {
        violated.clear();
        violated.extend(circuit.roots.iter().copied().filter(|&root| circuit.values[root] == 0));
        let Some(&root) = random.choice(&violated) else { return true };
        if let Some((input, value)) = descend(circuit, random, root) {
            circuit.values[input] = value;
            circuit.evaluate_from(input + 1);
        }
    }
    circuit.is_satisfied()
}

/// An input, and a value for it that helps to make `root` true.
fn descend(circuit: &Circuit, random: &mut Rng, root: usize) -> Option<(usize, u128)> {
    let (mut index, mut wanted) = (root, 1);
    loop {
        let gate = &circuit.gates[index];
        match gate.op {
            Op::Constant => return None,
            Op::Variable => return Some((index, nearest_within(&circuit.bounds[index], gate.width, wanted))),
            _ => (index, wanted) = wanted_operand(circuit, gate, wanted, random),
        }
    }
}
