//! One query, copied out of the term store into a dense array in evaluation order.

use crate::bounds::Bounds;
use crate::op::Op;
use crate::semantics::evaluate;
use crate::term::{Term, Terms};

#[derive(Clone, Copy)]
pub(crate) struct Gate {
    pub term: Term,
    /// `Variable` for every input, also one that stands for a term left out of the circuit.
    pub op: Op,
    pub width: u32,
    /// The width of the first operand.
    pub from: u32,
    pub operands: [usize; 3],
}

#[derive(Default)]
pub(crate) struct Circuit {
    pub gates: Vec<Gate>,
    /// The gates that must be true.
    pub roots: Vec<usize>,
    /// A range for each gate that holds in every solution.
    pub bounds: Vec<Bounds>,
    pub values: Vec<u128>,
    /// The gate of each term; stale for terms outside this circuit.
    gate_of: Vec<u32>,
}

impl Circuit {
    /// Loads the conjunction of `roots`. Terms that `cut` accepts become inputs, and so do those further
    /// than `window` operators from the roots. That only adds solutions.
    pub fn load(&mut self, terms: &Terms, roots: &[Term], window: usize, cut: impl Fn(Term) -> bool) {
        self.gate_of.resize(terms.count(), 0);
        self.gates.clear();
        roots.iter().for_each(|&root| self.add_input(terms, root));
        let mut next = 0;
        while next < self.gates.len().min(window) {
            let term = self.gates[next].term;
            if !cut(term) {
                self.gates[next].op = terms.op(term);
                terms.operands(term).iter().for_each(|&operand| self.add_input(terms, operand));
            }
            next += 1;
        }
        self.gates.sort_unstable_by_key(|gate| gate.term);
        self.bounds.clear();
        for (index, gate) in self.gates.iter_mut().enumerate() {
            self.gate_of[gate.term.index()] = index as u32;
            self.bounds.push(*terms.bounds(gate.term));
            let operands = &terms.operands(gate.term)[..gate.op.arity()];
            gate.from = operands.first().map_or(gate.width, |&first| terms.width(first));
            for (slot, operand) in gate.operands.iter_mut().zip(operands) {
                *slot = self.gate_of[operand.index()] as usize;
            }
        }
        self.values.clear();
        self.values.extend(self.bounds.iter().map(|bounds| bounds.unsigned.0));
        self.roots.clear();
        self.roots.extend(roots.iter().map(|root| self.gate_of[root.index()] as usize));
    }

    fn add_input(&mut self, terms: &Terms, term: Term) {
        if self.find(term).is_none() {
            self.gate_of[term.index()] = self.gates.len() as u32;
            let op = if terms.op(term) == Op::Constant { Op::Constant } else { Op::Variable };
            self.gates.push(Gate { term, op, width: terms.width(term), from: 0, operands: [0; 3] });
        }
    }

    pub fn find(&self, term: Term) -> Option<usize> {
        let index = *self.gate_of.get(term.index())? as usize;
        self.gates.get(index).is_some_and(|gate| gate.term == term).then_some(index)
    }

    pub fn inputs(&self) -> impl Iterator<Item = (usize, &Gate)> {
        self.gates.iter().enumerate().filter(|(_, gate)| gate.op == Op::Variable)
    }

    /// Recomputes the gates from `first` on.
    pub fn evaluate_from(&mut self, first: usize) {
        for (index, gate) in self.gates.iter().enumerate().skip(first) {
            if gate.op.arity() > 0 {
                self.values[index] = evaluate(gate.op, gate.width, gate.from, gate.operands.map(|at| self.values[at]));
            }
        }
    }

    pub fn is_satisfied(&self) -> bool {
        self.roots.iter().all(|&root| self.values[root] == 1)
    }
}
