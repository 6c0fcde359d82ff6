//! Narrows every gate's range, given that the roots are true. An empty range refutes the query.

use crate::bounds::{Bounds, exact_signed};
use crate::circuit::{Circuit, Gate};
use crate::op::Op;
use crate::semantics::mask;

const ROUNDS: usize = 5;

/// Returns false only if the circuit has no solution.
pub(crate) fn may_be_satisfiable(circuit: &mut Circuit) -> bool {
    let facts: Vec<_> = circuit.roots.iter().map(|&root| (root, 1)).collect();
    narrow(&circuit.gates, &mut circuit.bounds, &facts)
}

/// Gives these gates these values, and narrows the others. Returns false if that leaves no solution.
pub(crate) fn narrow(gates: &[Gate], bounds: &mut [Bounds], facts: &[(usize, u128)]) -> bool {
    Narrowing { gates, bounds, changed_in: vec![0; gates.len()], round: 1 }.run(facts).is_some()
}

struct Narrowing<'a> {
    gates: &'a [Gate],
    bounds: &'a mut [Bounds],
    /// The last round that narrowed each gate; zero for none.
    changed_in: Vec<usize>,
    round: usize,
}

impl Narrowing<'_> {
    fn run(&mut self, facts: &[(usize, u128)]) -> Option<()> {
        for &(gate, value) in facts {
            self.fix(gate, value)?;
        }
        while self.round <= ROUNDS {
            for index in (0..self.gates.len()).rev() {
                if self.changed_in[index] > 0 && self.is_fresh(index) {
                    self.narrow_operands(index)?;
                }
            }
            self.round += 1;
            for (index, gate) in self.gates.iter().enumerate() {
                if self.operands_are_fresh(gate) {
                    let result = Bounds::of(gate.op, gate.width, gate.from, gate.operands.map(|at| &self.bounds[at]));
                    self.narrow(index, result)?;
                }
            }
            if !self.changed_in.iter().any(|&round| round >= self.round - usize::from(self.round > 2)) {
                break;
            }
        }
        Some(())
    }

    fn is_fresh(&self, index: usize) -> bool {
        self.changed_in[index] == self.round || self.operands_are_fresh(&self.gates[index])
    }

    fn operands_are_fresh(&self, gate: &Gate) -> bool {
        gate.operands[..gate.op.arity()].iter().any(|&at| self.changed_in[at] >= (self.round - 1).max(1))
    }

    fn narrow(&mut self, index: usize, limit: Bounds) -> Option<()> {
        if limit != self.bounds[index] {
            let narrowed = self.bounds[index].intersect(self.gates[index].width, &limit)?;
            if narrowed != self.bounds[index] {
                self.bounds[index] = narrowed;
                self.changed_in[index] = self.round;
            }
        }
        Some(())
    }

    fn fix(&mut self, index: usize, value: u128) -> Option<()> {
        self.narrow(index, Bounds::exactly(self.gates[index].width, value))
    }

    fn limit_unsigned(&mut self, index: usize, unsigned: (u128, u128)) -> Option<()> {
        self.narrow(index, Bounds { unsigned, ..self.bounds[index] })
    }

    fn limit_signed(&mut self, index: usize, signed: (i128, i128)) -> Option<()> {
        self.narrow(index, Bounds { signed, ..self.bounds[index] })
    }

    /// Takes `other`'s only value off the ends of `index`'s range.
    fn exclude(&mut self, index: usize, other: &Bounds) -> Option<()> {
        let Some(value) = other.only_value() else { return Some(()) };
        let Bounds { unsigned: (low, high), signed: (least, most) } = self.bounds[index];
        let signed = other.signed.0;
        let unsigned = (low.checked_add((low == value).into())?, high.checked_sub((high == value).into())?);
        let signed = (least.checked_add((least == signed).into())?, most.checked_sub((most == signed).into())?);
        self.narrow(index, Bounds { unsigned, signed })
    }

    fn narrow_operands(&mut self, index: usize) -> Option<()> {
        let Gate { op, width, from, operands: [a, b, c], .. } = self.gates[index];
        let (result, left, right) = (self.bounds[index], self.bounds[a], self.bounds[b]);
        match (op, result.only_value()) {
            (Op::Not, _) => self.narrow(a, Bounds::of(Op::Not, width, width, [&result; 3])),
            (Op::ZeroExtend, _) => self.limit_unsigned(a, result.unsigned),
            (Op::SignExtend, _) => self.limit_signed(a, result.signed),
            (Op::Truncate, _) if left.unsigned.1 <= mask(width) => self.limit_unsigned(a, result.unsigned),
            (Op::And | Op::Or, Some(value)) if width == 1 && (value == 1) != (op == Op::And) => {
                match (left.only_value(), right.only_value()) {
                    (Some(known), _) if known != value => self.fix(b, value),
                    (_, Some(known)) if known != value => self.fix(a, value),
                    _ => Some(()),
                }
            }
            (Op::And, _) => {
                [a, b].into_iter().try_for_each(|at| self.limit_unsigned(at, (result.unsigned.0, u128::MAX)))
            }
            (Op::Or, _) => [a, b].into_iter().try_for_each(|at| self.limit_unsigned(at, (0, result.unsigned.1))),
            (Op::Add, _) => {
                self.narrow(a, Bounds::of(Op::Sub, width, width, [&result, &right, &right]))?;
                self.narrow(b, Bounds::of(Op::Sub, width, width, [&result, &left, &left]))
            }
            (Op::Sub, _) => {
                self.narrow(a, Bounds::of(Op::Add, width, width, [&result, &right, &right]))?;
                self.narrow(b, Bounds::of(Op::Sub, width, width, [&left, &result, &result]))
            }
            (Op::SDiv, _) if right.signed.0 > 0 => {
                let (least, most, large) = (result.signed.0.min(0), result.signed.1.max(0), right.signed.1);
                let low = if result.signed.0 > 0 {
                    result.signed.0.saturating_mul(right.signed.0)
                } else {
                    least.saturating_sub(1).saturating_mul(large)
                };
                let high = if result.signed.1 < 0 {
                    result.signed.1.saturating_mul(right.signed.0)
                } else {
                    most.saturating_add(1).saturating_mul(large)
                };
                self.limit_signed(a, (low, high))
            }
            (Op::LShr, _) if right.only_value().is_some_and(|count| count < width.into()) => {
                let (count, (low, high)) = (right.unsigned.0, result.unsigned);
                let high = high.min(mask(width) >> count) << count | ((1 << count) - 1);
                self.limit_unsigned(a, (low.min(mask(width) >> count) << count, high))
            }
            (Op::Eq, Some(1)) => self.narrow(a, right).and_then(|()| self.narrow(b, left)),
            (Op::Eq, Some(_)) => self.exclude(a, &right).and_then(|()| self.exclude(b, &left)),
            (Op::Ult, Some(holds)) => {
                let (small, large, gap) = if holds == 1 { (a, b, 1) } else { (b, a, 0) };
                self.limit_unsigned(small, (0, self.bounds[large].unsigned.1.checked_sub(gap)?))?;
                self.limit_unsigned(large, (self.bounds[small].unsigned.0.checked_add(gap)?, u128::MAX))
            }
            (Op::Slt, Some(holds)) => {
                let (small, large, gap) = if holds == 1 { (a, b, 1) } else { (b, a, 0) };
                self.limit_signed(small, (i128::MIN, self.bounds[large].signed.1.checked_sub(gap)?))?;
                self.limit_signed(large, (self.bounds[small].signed.0.checked_add(gap)?, i128::MAX))
            }
            (Op::SignedAddOverflows | Op::SignedSubOverflows | Op::SignedMulOverflows, Some(0)) => {
                self.narrow_exact_result(op, from, [a, b])
            }
            (Op::Ite, _) => match left.only_value() {
                Some(condition) => self.narrow(if condition == 1 { b } else { c }, result),
                None if right.intersect(width, &result).is_none() => {
                    self.fix(a, 0).and_then(|()| self.narrow(c, result))
                }
                None if self.bounds[c].intersect(width, &result).is_none() => {
                    self.fix(a, 1).and_then(|()| self.narrow(b, result))
                }
                None => Some(()),
            },
            _ => Some(()),
        }
    }

    /// An operation that does not overflow has the range of its exact result.
    fn narrow_exact_result(&mut self, test: Op, width: u32, [a, b]: [usize; 2]) -> Option<()> {
        let op = match test {
            Op::SignedAddOverflows => Op::Add,
            Op::SignedSubOverflows => Op::Sub,
            _ => Op::Mul,
        };
        let computes = |gate: &Gate| gate.op == op && gate.width == width && gate.operands[..2] == [a, b];
        let user = (a.max(b)..self.gates.len()).take(32).find(|&index| computes(&self.gates[index]));
        match (user, exact_signed(op, &self.bounds[a], &self.bounds[b])) {
            (Some(user), Some(exact)) => self.limit_signed(user, exact),
            _ => Some(()),
        }
    }
}
