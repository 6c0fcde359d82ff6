//! Term constructors and the rewrites that they apply. Every rewrite holds for all values.

use crate::op::Op;
use crate::semantics::{mask, sign_bit, to_signed};
use crate::term::{Term, Terms};

impl Terms {
    /// Applies any operator. `width` matters only to extensions and truncation.
    pub fn apply(&mut self, op: Op, width: u32, operands: &[Term]) -> Term {
        match (op, operands) {
            (Op::Not, &[a]) => self.not(a),
            (Op::ZeroExtend | Op::Truncate, &[a]) => self.resize_unsigned(a, width),
            (Op::SignExtend, &[a]) => self.resize_signed(a, width),
            (Op::Ite, &[condition, a, b]) => self.ite(condition, a, b),
            (_, &[a, b]) => self.binary(op, a, b),
            _ => panic!("{op:?} does not take {} operands", operands.len()),
        }
    }

    pub fn not(&mut self, a: Term) -> Term {
        match self.op(a) {
            _ if a == Term::TRUE => Term::FALSE,
            _ if a == Term::FALSE => Term::TRUE,
            Op::Not => self.operands(a)[0],
            _ => self.intern(Op::Not, self.width(a), [a, Term::FALSE, Term::FALSE]),
        }
    }

    /// `condition` if `holds`, and its negation otherwise.
    pub fn literal(&mut self, condition: Term, holds: bool) -> Term {
        if holds { condition } else { self.not(condition) }
    }

    #[inline]
    pub fn and(&mut self, a: Term, b: Term) -> Term {
        match (a, b) {
            (Term::FALSE, _) | (_, Term::FALSE) => Term::FALSE,
            (Term::TRUE, other) | (other, Term::TRUE) => other,
            _ => self.binary(Op::And, a, b),
        }
    }

    #[inline]
    pub fn or(&mut self, a: Term, b: Term) -> Term {
        match (a, b) {
            (Term::TRUE, _) | (_, Term::TRUE) => Term::TRUE,
            (Term::FALSE, other) | (other, Term::FALSE) => other,
            _ => self.binary(Op::Or, a, b),
        }
    }

    pub fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let vacuous = self.not(premise);
        self.or(vacuous, conclusion)
    }

    pub fn eq(&mut self, a: Term, b: Term) -> Term {
        self.binary(Op::Eq, a, b)
    }

    pub fn ne(&mut self, a: Term, b: Term) -> Term {
        let equal = self.eq(a, b);
        self.not(equal)
    }

    pub fn is_zero(&mut self, a: Term) -> Term {
        match self.as_constant(a) {
            Some(0) => Term::TRUE,
            Some(_) => Term::FALSE,
            None => self.with_constant(Op::Eq, a, 0),
        }
    }

    pub fn is_nonzero(&mut self, a: Term) -> Term {
        let zero = self.is_zero(a);
        self.not(zero)
    }

    pub fn is_negative(&mut self, a: Term) -> Term {
        self.with_constant(Op::Slt, a, 0)
    }

    /// Whether unsigned `a` is greater than `limit`.
    pub fn exceeds(&mut self, a: Term, limit: u128) -> Term {
        let limit = self.constant(self.width(a), limit.min(mask(self.width(a))));
        self.binary(Op::Ult, limit, a)
    }

    pub fn negate(&mut self, a: Term) -> Term {
        let zero = self.constant(self.width(a), 0);
        self.binary(Op::Sub, zero, a)
    }

    /// `a op value`, with `value` as wide as `a`.
    pub fn with_constant(&mut self, op: Op, a: Term, value: u128) -> Term {
        let b = self.constant(self.width(a), value);
        self.binary(op, a, b)
    }

    /// Zero-extends or truncates.
    pub fn resize_unsigned(&mut self, a: Term, width: u32) -> Term {
        self.resize(Op::ZeroExtend, a, width)
    }

    /// Sign-extends or truncates.
    pub fn resize_signed(&mut self, a: Term, width: u32) -> Term {
        self.resize(Op::SignExtend, a, width)
    }

    fn resize(&mut self, extend: Op, a: Term, width: u32) -> Term {
        let (from, inner) = (self.width(a), self.op(a));
        if from == width {
            a
        } else if inner == Op::ZeroExtend || (inner == Op::SignExtend && (width < from || extend == inner)) {
            self.resize(inner, self.operands(a)[0], width)
        } else {
            self.intern(if width < from { Op::Truncate } else { extend }, width, [a, Term::FALSE, Term::FALSE])
        }
    }

    pub fn ite(&mut self, condition: Term, a: Term, b: Term) -> Term {
        assert!(self.width(condition) == 1 && self.width(a) == self.width(b), "ill-sorted ite");
        match (condition, a, b) {
            _ if a == b => a,
            (Term::TRUE, ..) => a,
            (Term::FALSE, ..) => b,
            _ if self.op(condition) == Op::Not => self.ite(self.operands(condition)[0], b, a),
            (_, Term::TRUE, _) => self.or(condition, b),
            (_, _, Term::FALSE) => self.and(condition, a),
            (_, _, Term::TRUE) => self.implies(condition, a),
            (_, Term::FALSE, _) => {
                let otherwise = self.not(condition);
                self.and(otherwise, b)
            }
            _ => self.intern(Op::Ite, self.width(a), [condition, a, b]),
        }
    }

    pub fn binary(&mut self, op: Op, mut a: Term, mut b: Term) -> Term {
        let width = self.width(a);
        assert!(op.arity() == 2 && width == self.width(b), "ill-sorted {op:?}");
        let rank = |term| (self.op(term) == Op::Constant, term);
        if op.commutes() && rank(a) > rank(b) {
            std::mem::swap(&mut a, &mut b);
        }
        let rewritten = match (self.as_constant(a), self.as_constant(b)) {
            (None, Some(value)) => self.rewrite_with_constant(op, a, value),
            _ => None,
        };
        rewritten
            .or_else(|| self.rewrite_related(op, a, b))
            .unwrap_or_else(|| self.intern(op, if op.is_predicate() { 1 } else { width }, [a, b, Term::FALSE]))
    }

    fn rewrite_with_constant(&mut self, op: Op, a: Term, value: u128) -> Option<Term> {
        let width = self.width(a);
        let (smallest, largest) = (to_signed(width, sign_bit(width)), (mask(width) >> 1) as i128);
        let signed = to_signed(width, value);
        Some(match op {
            Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr if value == 0 => a,
            Op::Mul | Op::UDiv if value == 1 => a,
            Op::And if value == mask(width) => a,
            Op::Xor if value == mask(width) => self.not(a),
            Op::Sub => self.with_constant(Op::Add, a, value.wrapping_neg()),
            Op::Add if self.op(a) == Op::Add => {
                let (base, offset) = self.split_offset(a);
                (offset != 0).then(|| self.with_constant(Op::Add, base, offset.wrapping_add(value)))?
            }
            Op::UDiv if value.is_power_of_two() => self.with_constant(Op::LShr, a, value.trailing_zeros().into()),
            Op::URem if value.is_power_of_two() => self.with_constant(Op::And, a, value - 1),
            Op::Eq => return self.rewrite_equals_constant(a, value),
            Op::SignedAddOverflows if signed >= 0 => self.outside(a, smallest, largest - signed),
            Op::SignedAddOverflows => self.outside(a, smallest - signed, largest),
            Op::SignedSubOverflows if signed >= 0 => self.outside(a, smallest + signed, largest),
            Op::SignedSubOverflows => self.outside(a, smallest, largest + signed),
            Op::SignedMulOverflows if signed > 0 => self.outside(a, smallest / signed, largest / signed),
            Op::UnsignedMulOverflows if value > 0 => self.exceeds(a, mask(width) / value),
            _ => return None,
        })
    }

    fn rewrite_equals_constant(&mut self, a: Term, value: u128) -> Option<Term> {
        let width = self.width(a);
        if width == 1 {
            return Some(self.literal(a, value == 1));
        }
        if !self.bounds(a).contains(width, value) {
            return Some(Term::FALSE);
        }
        match (self.op(a), self.operands(a)) {
            (Op::ZeroExtend | Op::SignExtend, &[narrow]) => Some(self.with_constant(Op::Eq, narrow, value)),
            (Op::Ite, &[condition, x, y]) if self.op(x) != Op::Ite && self.op(y) != Op::Ite => {
                self.as_constant(x).or(self.as_constant(y))?;
                let (x, y) = (self.with_constant(Op::Eq, x, value), self.with_constant(Op::Eq, y, value));
                Some(self.ite(condition, x, y))
            }
            _ => None,
        }
    }

    /// Rewrites that apply when one operand is, negates or contains the other.
    fn rewrite_related(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        let width = self.width(a);
        let (older, newer) = (a.min(b), a.max(b));
        let opposite = self.op(newer) == Op::Not && self.operands(newer)[0] == older;
        Some(match op {
            Op::And | Op::Or if a == b => a,
            Op::And if opposite => self.constant(width, 0),
            Op::Or if opposite => self.constant(width, u128::MAX),
            Op::Xor | Op::Sub if a == b => self.constant(width, 0),
            Op::Ult | Op::Slt if a == b => Term::FALSE,
            Op::Sub => match (self.split_offset(a), self.split_offset(b)) {
                ((x, x_offset), (y, y_offset)) if x == y => self.constant(width, x_offset.wrapping_sub(y_offset)),
                _ => self.other_operand(Op::Add, a, b)?,
            },
            Op::Eq if self.op(older) != Op::Constant && self.other_operand(Op::Add, newer, older).is_some() => {
                self.is_zero(self.other_operand(Op::Add, newer, older)?)
            }
            Op::Eq if self.op(newer) == Op::Ite && self.operands(newer)[1] == older => {
                let &[condition, _, other] = self.operands(newer) else { return None };
                let rest = self.intern(Op::Eq, 1, [older.min(other), older.max(other), Term::FALSE]);
                self.or(condition, rest)
            }
            Op::Eq => {
                let ((x, x_offset), (y, y_offset)) = (self.split_offset(a), self.split_offset(b));
                (x == y).then(|| self.constant(1, (x_offset == y_offset).into()))?
            }
            // Dividing a product by a factor gives the other factor, unless the product wrapped.
            Op::SDiv | Op::UDiv => {
                let factor = self.other_operand(Op::Mul, a, b)?;
                let test = if op == Op::SDiv { Op::SignedMulOverflows } else { Op::UnsignedMulOverflows };
                let (wraps, divisible) = (self.binary(test, factor, b), self.is_nonzero(b));
                let fits = self.not(wraps);
                let exact = self.and(fits, divisible);
                let quotient = self.intern(op, width, [a, b, Term::FALSE]);
                self.ite(exact, factor, quotient)
            }
            _ => return None,
        })
    }

    /// If `term` is `known op x` or `x op known`, that `x`.
    fn other_operand(&self, op: Op, term: Term, known: Term) -> Option<Term> {
        match *self.operands(term) {
            [x, y] if self.op(term) == op && x == known => Some(y),
            [x, y] if self.op(term) == op && y == known => Some(x),
            _ => None,
        }
    }

    /// `term` as a base plus a constant, which is zero if it has no such form.
    pub fn split_offset(&self, term: Term) -> (Term, u128) {
        match *self.operands(term) {
            [base, offset] if self.op(term) == Op::Add => self.as_constant(offset).map_or((term, 0), |k| (base, k)),
            _ => (term, 0),
        }
    }

    /// Whether signed `a` lies outside `low..=high`.
    fn outside(&mut self, a: Term, low: i128, high: i128) -> Term {
        let below = self.with_constant(Op::Slt, a, low as u128);
        let high = self.constant(self.width(a), high as u128);
        let above = self.binary(Op::Slt, high, a);
        self.or(below, above)
    }
}
