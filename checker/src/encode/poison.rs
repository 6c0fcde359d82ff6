//! An operation that gives poison does no harm where its result is thrown away.

use smallvec::SmallVec;
use solver_shim::Term;

use super::Encoder;
use crate::ir::{Op, Value};

/// How many instructions of one expression are looked at.
const LARGEST_EXPRESSION: usize = 16;

type Expression = SmallVec<[Value; LARGEST_EXPRESSION]>;

impl Encoder<'_> {
    pub(super) fn select(&mut self, operands: &[Value]) -> Option<Term> {
        let (condition, a, b) = (self.used(operands[0])?, self.term(operands[1])?, self.term(operands[2])?);
        let otherwise = self.out.terms.not(condition);
        self.guard_hazards(operands[1], condition, &[operands[0], operands[2]]);
        self.guard_hazards(operands[2], otherwise, &operands[..2]);
        self.expose_all(&operands[1..]);
        Some(self.out.terms.ite(condition, a, b))
    }

    pub(super) fn freeze(&mut self, operand: Value) -> Option<Term> {
        self.guard_hazards(operand, Term::FALSE, &[]);
        self.term(operand)
    }

    /// Makes the hazards of computing `value` hold only if it `is_used`, unless `others` need the same work.
    fn guard_hazards(&mut self, value: Value, is_used: Term, others: &[Value]) {
        let (shared, mut own) = (self.expression(others), self.expression(&[value]));
        own.retain(|part| !shared.contains(part));
        let Some(&earliest) = own.iter().min() else { return };
        let hazards = &mut self.out.hazards;
        let recent = hazards.iter().rev().take_while(|hazard| hazard.site.block == self.site.block);
        let count = recent.take_while(|hazard| hazard.instruction >= earliest).count();
        let recent: Vec<_> = hazards.raw.drain(hazards.len() - count..).collect();
        for mut hazard in recent {
            self.latest_hazard.remove(&hazard.undefined);
            if own.contains(&hazard.instruction) {
                hazard.undefined = self.out.terms.and(hazard.undefined, is_used);
            }
            if hazard.undefined != Term::FALSE {
                self.latest_hazard.insert(hazard.undefined, hazards.push(hazard));
            }
        }
    }

    /// The operations that compute `roots`, back to the variables and memory that they read.
    fn expression(&self, roots: &[Value]) -> Expression {
        let function = self.unit.function;
        let is_operation = |value: &Value| match function.op(*value) {
            Op::Arithmetic { .. } | Op::Convert(_) | Op::Compare(_) | Op::Offset { .. } | Op::Select => true,
            Op::Call(call) => call.is_library && !call.reads_memory,
            _ => false,
        };
        let (mut parts, mut next): (Expression, _) = (roots.iter().copied().filter(is_operation).collect(), 0);
        while next < parts.len().min(LARGEST_EXPRESSION) {
            parts.extend(function.operands(parts[next]).iter().copied().filter(is_operation));
            next += 1;
        }
        parts
    }
}
