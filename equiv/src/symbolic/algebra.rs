//! Term constructors that keep sums in one normal form, so that what the optimiser reassociates is still one term.

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use solver_shim::{Op, Term, Terms, mask, sign_bit};

/// A product of two sums is multiplied out if that makes no more parts than this.
const MOST_PRODUCTS: usize = 12;

#[derive(Default)]
pub struct Algebra {
    terms: Terms,
    sums: FxHashMap<Term, Rc<Sum>>,
    truncations: FxHashMap<(Term, u32), Term>,
    extensions: FxHashMap<(Term, u32, bool), Term>,
}

#[derive(Clone, Default)]
pub struct Sum {
    /// Terms that are no sums, in order, each with a factor other than zero.
    pub parts: SmallVec<[(Term, u128); 4]>,
    pub constant: u128,
}

impl Sum {
    fn add(&mut self, other: &Sum, factor: u128, width: u32) {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor)) & mask(width);
        for &(term, own) in &other.parts {
            let at = self.parts.binary_search_by_key(&term, |part| part.0).unwrap_or_else(|at| {
                self.parts.insert(at, (term, 0));
                at
            });
            self.parts[at].1 = self.parts[at].1.wrapping_add(own.wrapping_mul(factor)) & mask(width);
        }
        self.parts.retain(|part| part.1 != 0);
    }
}

impl Deref for Algebra {
    type Target = Terms;

    fn deref(&self) -> &Terms {
        &self.terms
    }
}

impl DerefMut for Algebra {
    fn deref_mut(&mut self) -> &mut Terms {
        &mut self.terms
    }
}

impl Algebra {
    pub fn apply(&mut self, op: Op, width: u32, operands: &[Term]) -> Term {
        match (op, operands) {
            (Op::ZeroExtend | Op::Truncate, &[a]) => self.resize(a, width, false),
            (Op::SignExtend, &[a]) => self.resize(a, width, true),
            (Op::Not, &[a]) if width > 1 => self.combine(&[(a, u128::MAX)], u128::MAX),
            (_, &[a, b]) => self.binary(op, a, b),
            _ => self.terms.apply(op, width, operands),
        }
    }

    pub fn binary(&mut self, op: Op, a: Term, b: Term) -> Term {
        let width = self.width(a);
        let swaps = matches!(op, Op::And | Op::Xor | Op::Mul) && self.as_constant(a).is_some();
        let (a, b) = if swaps { (b, a) } else { (a, b) };
        match (op, self.as_constant(b)) {
            _ if width == 1 => self.terms.binary(op, a, b),
            (Op::Add, _) => self.add(a, b),
            (Op::Ult, _) if self.narrowest(a, b) < width => {
                let [a, b] = self.narrowed(a, b);
                self.binary(op, a, b)
            }
            (Op::Sub, _) => self.subtract(a, b),
            (Op::Mul, _) => self.multiply(a, b),
            (Op::Shl, Some(count)) if count < width.into() => self.scale(a, 1 << count),
            (Op::Shl, None) if self.as_constant(a).is_some_and(|it| it > 1) => {
                let (factor, one) = (self.bounds(a).unsigned.0, self.constant(width, 1));
                let power = self.terms.binary(Op::Shl, one, b);
                self.scale(power, factor)
            }
            (Op::Xor, Some(bits)) if bits == mask(width) => self.apply(Op::Not, width, &[a]),
            (Op::And, Some(bits)) if bits > 1 && bits & bits.wrapping_add(1) == 0 => {
                if self.bounds(a).unsigned.1 <= bits {
                    return a;
                }
                let low = self.resize(a, bits.count_ones(), false);
                self.resize(low, width, false)
            }
            (Op::URem, Some(divisor)) if divisor.is_power_of_two() => self.with(Op::And, a, divisor - 1),
            (Op::Or | Op::Xor, _) if self.is_below_bits_of(a, b) || self.is_below_bits_of(b, a) => self.add(a, b),
            (Op::And | Op::Or | Op::Xor, _) if self.narrowest(a, b) < width => {
                let [a, b] = self.narrowed(a, b);
                let narrow = self.binary(op, a, b);
                self.resize(narrow, width, false)
            }
            (Op::LShr, Some(count @ 1..)) if count < width.into() => self.shift_down(a, count as u32),
            (Op::AShr, _) if self.is_natural(a) => self.binary(Op::LShr, a, b),
            (Op::SDiv, _) if self.is_natural(a) && self.bounds(b).signed.0 > 0 => self.binary(Op::UDiv, a, b),
            (Op::SRem, _) if self.is_natural(a) && self.is_natural(b) => self.binary(Op::URem, a, b),
            // All divisions of a number share one divider, as narrow as it can be.
            (Op::SDiv, Some(divisor)) if divisor < sign_bit(width) && divisor.count_ones() > 1 => {
                let (is_negative, negated) = (self.is_negative(a), self.scale(a, u128::MAX));
                let [down, up] = [negated, a].map(|it| self.binary(Op::UDiv, it, b));
                let down = self.scale(down, u128::MAX);
                self.ite(is_negative, down, up)
            }
            (Op::SRem, Some(divisor)) if divisor < sign_bit(width) && divisor.count_ones() > 1 => {
                let quotient = self.binary(Op::SDiv, a, b);
                self.combine(&[(a, 1), (quotient, divisor.wrapping_neg())], 0)
            }
            (Op::URem, Some(divisor @ 1..)) => {
                let quotient = self.binary(Op::UDiv, a, b);
                let rest = self.combine(&[(a, 1), (quotient, divisor.wrapping_neg())], 0);
                self.with(Op::And, rest, mask(128 - divisor.leading_zeros()))
            }
            (Op::UDiv, Some(divisor)) if divisor.count_ones() > 1 => {
                let bits = 128 - self.bounds(a).unsigned.1.max(divisor).leading_zeros();
                let narrow = self.resize(a, bits.next_power_of_two().min(width), false);
                let quotient = self.terms.with_constant(Op::UDiv, narrow, divisor);
                self.resize(quotient, width, false)
            }
            (Op::Slt, _) if self.is_natural(a) && self.is_natural(b) => self.binary(Op::Ult, a, b),
            // The optimiser prefers strict comparisons with constants, on whichever side.
            (Op::Slt | Op::Ult, None) if self.as_constant(a).is_some() => {
                let largest = if op == Op::Slt { mask(width) >> 1 } else { mask(width) };
                let limit = self.bounds(a).unsigned.0;
                let is_at_most = if limit == largest { Term::TRUE } else { self.with(op, b, limit.wrapping_add(1)) };
                self.not(is_at_most)
            }
            (Op::Ult, Some(1)) => self.with(Op::Eq, a, 0),
            (Op::Eq, _) => self.eq(a, b),
            _ => self.terms.binary(op, a, b),
        }
    }

    /// `a op value`, with `value` as wide as `a`.
    pub fn with(&mut self, op: Op, a: Term, value: u128) -> Term {
        let b = self.terms.constant(self.terms.width(a), value);
        self.binary(op, a, b)
    }

    pub fn add(&mut self, a: Term, b: Term) -> Term {
        self.combine(&[(a, 1), (b, 1)], 0)
    }

    pub fn subtract(&mut self, a: Term, b: Term) -> Term {
        self.combine(&[(a, 1), (b, u128::MAX)], 0)
    }

    pub fn offset(&mut self, a: Term, by: u128) -> Term {
        self.combine(&[(a, 1)], by)
    }

    pub fn scale(&mut self, a: Term, factor: u128) -> Term {
        self.combine(&[(a, factor)], 0)
    }

    pub fn eq(&mut self, a: Term, b: Term) -> Term {
        let width = self.width(a);
        if width == 1 || a == b {
            return self.terms.eq(a, b);
        }
        if self.narrowest(a, b) < width {
            let [a, b] = self.narrowed(a, b);
            return self.eq(a, b);
        }
        let mut sum = (*self.sum(a)).clone();
        sum.add(&self.sum(b), u128::MAX, width);
        let is_negative = |factor: u128| factor > sign_bit(width);
        if sum.parts.first().is_some_and(|part| is_negative(part.1)) {
            let opposite = std::mem::take(&mut sum);
            sum.add(&opposite, u128::MAX, width);
        }
        let left = Sum { parts: sum.parts.iter().copied().filter(|part| !is_negative(part.1)).collect(), constant: 0 };
        let mut right = left.clone();
        right.add(&sum, u128::MAX, width);
        let (left, right) = (self.build(&left, width), self.build(&right, width));
        self.terms.eq(left, right)
    }

    pub fn ne(&mut self, a: Term, b: Term) -> Term {
        let equal = self.eq(a, b);
        self.not(equal)
    }

    pub fn less(&mut self, a: Term, b: Term, signed: bool) -> Term {
        self.binary(if signed { Op::Slt } else { Op::Ult }, a, b)
    }

    pub fn at_most(&mut self, a: Term, b: Term, signed: bool) -> Term {
        let greater = self.less(b, a, signed);
        self.not(greater)
    }

    pub fn all(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(Term::TRUE, |all, next| self.and(all, next))
    }

    pub fn any(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(Term::FALSE, |any, next| self.or(any, next))
    }

    /// Extends or truncates.
    pub fn resize(&mut self, a: Term, width: u32, signed: bool) -> Term {
        match self.width(a) {
            from if from > width => self.truncate(a, width),
            from if from < width && self.op(a) == Op::Ite => self.extend_arms(a, width, signed),
            _ if signed && !self.is_natural(a) => self.terms.resize_signed(a, width),
            _ => self.widen(a, width),
        }
    }

    fn extend_arms(&mut self, choice: Term, width: u32, signed: bool) -> Term {
        if let Some(&known) = self.extensions.get(&(choice, width, signed)) {
            return known;
        }
        let [condition, then, otherwise] = [0, 1, 2].map(|at| self.operands(choice)[at]);
        let [then, otherwise] = [then, otherwise].map(|arm| self.resize(arm, width, signed));
        let wide = self.ite(condition, then, otherwise);
        self.extensions.insert((choice, width, signed), wide);
        wide
    }

    /// The width of the smallest of C's types that holds both as natural numbers.
    fn narrowest(&self, a: Term, b: Term) -> u32 {
        let most = self.bounds(a).unsigned.1.max(self.bounds(b).unsigned.1);
        (128 - most.leading_zeros()).next_power_of_two().max(8)
    }

    fn narrowed(&mut self, a: Term, b: Term) -> [Term; 2] {
        let width = self.narrowest(a, b);
        [a, b].map(|it| self.resize(it, width, false))
    }

    /// Extends the parts of a sum instead, if it cannot wrap.
    fn widen(&mut self, a: Term, width: u32) -> Term {
        let (sum, from) = (self.sum(a), self.width(a));
        let most = |total: u128, &(part, factor): &(Term, u128)| {
            total.checked_add(self.bounds(part).unsigned.1.checked_mul(factor)?)
        };
        let is_exact = sum.parts.iter().try_fold(sum.constant, most).is_some_and(|most| most <= mask(from));
        if !is_exact || from == width || sum.parts.is_empty() {
            return self.terms.resize_unsigned(a, width);
        }
        let parts =
            Vec::from_iter(sum.parts.iter().map(|&(part, factor)| (self.terms.resize_unsigned(part, width), factor)));
        self.combine(&parts, sum.constant)
    }

    /// `width` bits from bit `low` on.
    pub fn extract(&mut self, a: Term, low: u32, width: u32) -> Term {
        let shifted = self.with(Op::LShr, a, low.into());
        self.resize(shifted, width, false)
    }

    /// The first part gets the lowest bits.
    pub fn concatenate(&mut self, parts: &[Term]) -> Term {
        let width = parts.iter().map(|&part| self.width(part)).sum();
        let (mut whole, mut low) = (self.constant(width, 0), 0);
        for &part in parts {
            let wide = self.resize(part, width, false);
            whole = self.combine(&[(whole, 1), (wide, 1 << low)], 0);
            low += self.width(part);
        }
        whole
    }

    pub fn swap_bytes(&mut self, a: Term) -> Term {
        let bytes: Vec<Term> = (0..self.width(a) / 8).rev().map(|byte| self.extract(a, 8 * byte, 8)).collect();
        self.concatenate(&bytes)
    }

    /// `a - b`, if that is the same for all values.
    pub fn distance(&mut self, a: Term, b: Term) -> Option<u128> {
        let (left, right) = (self.sum(a), self.sum(b));
        (left.parts == right.parts).then(|| left.constant.wrapping_sub(right.constant) & mask(self.width(a)))
    }

    /// How many of the lowest bits are surely zero.
    pub fn trailing_zeros(&mut self, a: Term) -> u32 {
        let sum = self.sum(a);
        let of_part = |&(part, factor): &(Term, u128)| {
            let inner = match (self.op(part), self.operands(part)) {
                (Op::ZeroExtend | Op::SignExtend, &[narrow]) => self.trailing_zeros(narrow),
                (Op::And, &[_, bits]) => self.as_constant(bits).map_or(0, u128::trailing_zeros),
                _ => 0,
            };
            inner + factor.trailing_zeros()
        };
        let zeros = sum.parts.iter().map(of_part).fold(sum.constant.trailing_zeros(), u32::min);
        zeros.min(self.width(a))
    }

    pub fn sum(&mut self, term: Term) -> Rc<Sum> {
        if let Some(sum) = self.sums.get(&term) {
            return sum.clone();
        }
        let (width, mut sum) = (self.width(term), Sum::default());
        let constant = self.operands(term).last().and_then(|&last| self.as_constant(last));
        let operands: SmallVec<[(Term, u128); 2]> = match (self.op(term), self.operands(term), constant) {
            (Op::Constant, ..) => {
                sum.constant = self.bounds(term).unsigned.0;
                smallvec![]
            }
            (Op::Add, &[a, b], _) => smallvec![(a, 1), (b, 1)],
            (Op::Sub, &[a, b], _) => smallvec![(a, 1), (b, u128::MAX)],
            (Op::Mul, &[a, _], Some(factor)) => smallvec![(a, factor)],
            (Op::Shl, &[a, _], Some(count)) if count < width.into() => smallvec![(a, 1 << count)],
            (Op::Not, &[a], _) if width > 1 => {
                sum.constant = mask(width);
                smallvec![(a, u128::MAX)]
            }
            _ => {
                sum.parts.push((term, 1));
                smallvec![]
            }
        };
        for (operand, factor) in operands {
            sum.add(&self.sum(operand), factor, width);
        }
        self.sums.entry(term).or_insert(Rc::new(sum)).clone()
    }

    fn combine(&mut self, parts: &[(Term, u128)], constant: u128) -> Term {
        let width = self.width(parts[0].0);
        let mut sum = Sum { parts: SmallVec::new(), constant };
        for &(term, factor) in parts {
            sum.add(&self.sum(term), factor, width);
        }
        self.build(&sum, width)
    }

    fn build(&mut self, sum: &Sum, width: u32) -> Term {
        let terms = &mut self.terms;
        if let [(term, factor)] = sum.parts[..]
            && (factor, sum.constant) == (mask(width), mask(width))
        {
            return terms.not(term);
        }
        let mut total = terms.constant(width, 0);
        for subtracts in [false, true] {
            for &(term, factor) in sum.parts.iter().filter(|part| (part.1 > sign_bit(width)) == subtracts) {
                let factor = if subtracts { factor.wrapping_neg() & mask(width) } else { factor };
                let scaled = match factor.is_power_of_two() {
                    true => terms.with_constant(Op::Shl, term, factor.trailing_zeros().into()),
                    false => terms.with_constant(Op::Mul, term, factor),
                };
                total = terms.binary(if subtracts { Op::Sub } else { Op::Add }, total, scaled);
            }
        }
        terms.with_constant(Op::Add, total, sum.constant)
    }

    fn multiply(&mut self, a: Term, b: Term) -> Term {
        let (left, right, width) = (self.sum(a), self.sum(b), self.width(a));
        if left.parts.len() * right.parts.len() > MOST_PRODUCTS {
            return self.terms.binary(Op::Mul, a, b);
        }
        let correction = left.constant.wrapping_mul(right.constant).wrapping_neg() & mask(width);
        let mut parts = vec![(a, right.constant), (b, left.constant)];
        for &(x, first) in &left.parts {
            for &(y, second) in &right.parts {
                parts.push((self.product([x, y]), first.wrapping_mul(second)));
            }
        }
        self.combine(&parts, correction)
    }

    /// Multiplies in the order of age, however the factors were grouped.
    fn product(&mut self, operands: [Term; 2]) -> Term {
        let (mut factors, mut pending) = (Vec::new(), operands.to_vec());
        while let Some(next) = pending.pop() {
            match self.op(next) {
                Op::Mul if factors.len() + pending.len() < MOST_PRODUCTS => pending.extend(self.operands(next)),
                _ => factors.push(next),
            }
        }
        factors.sort_unstable();
        factors.into_iter().reduce(|a, b| self.terms.binary(Op::Mul, a, b)).expect("there are two factors or more")
    }

    /// Truncates the operands instead where that is the same, as the optimiser does.
    fn truncate(&mut self, a: Term, width: u32) -> Term {
        if let Some(&known) = self.truncations.get(&(a, width)) {
            return known;
        }
        let sum = self.sum(a);
        let narrow = match (self.op(a), self.operands(a)) {
            (Op::Constant, _) => self.constant(width, sum.constant),
            (op @ (Op::ZeroExtend | Op::SignExtend | Op::Truncate), &[inner]) => {
                self.resize(inner, width, op == Op::SignExtend)
            }
            _ if sum.parts[..] != [(a, 1)] && !sum.parts.is_empty() => {
                let parts: Vec<_> = sum.parts.iter().map(|part| (self.truncate(part.0, width), part.1)).collect();
                self.combine(&parts, sum.constant)
            }
            (op @ (Op::And | Op::Or | Op::Xor | Op::Mul), &[x, y]) => {
                let (x, y) = (self.truncate(x, width), self.truncate(y, width));
                self.binary(op, x, y)
            }
            (Op::Ite, &[condition, x, y]) => {
                let (x, y) = (self.truncate(x, width), self.truncate(y, width));
                self.ite(condition, x, y)
            }
            _ => self.terms.resize_unsigned(a, width),
        };
        self.truncations.insert((a, width), narrow);
        narrow
    }

    /// Leaves out the parts of a sum that lie wholly below the cut, if the others lie wholly above it.
    fn shift_down(&mut self, a: Term, count: u32) -> Term {
        let (sum, width) = ((*self.sum(a)).clone(), self.width(a));
        let most = |total: u128, &(part, factor): &(Term, u128)| {
            total.checked_add(self.bounds(part).unsigned.1.checked_mul(factor)?)
        };
        let (high, low): (SmallVec<[_; 4]>, SmallVec<[_; 4]>) =
            sum.parts.iter().copied().partition(|part| part.1.trailing_zeros() >= count);
        let is_exact = sum.parts.iter().try_fold(sum.constant, most).is_some_and(|most| most <= mask(width));
        if !is_exact || low.iter().try_fold(sum.constant & mask(count), most).is_none_or(|most| most > mask(count)) {
            return self.terms.with_constant(Op::LShr, a, count.into());
        }
        self.build(
            &Sum {
                parts: high.iter().map(|part| (part.0, part.1 >> count)).collect(),
                constant: sum.constant >> count,
            },
            width,
        )
    }

    fn is_natural(&self, a: Term) -> bool {
        self.bounds(a).signed.0 >= 0
    }

    fn is_below_bits_of(&mut self, small: Term, other: Term) -> bool {
        let bits = 128 - self.bounds(small).unsigned.1.leading_zeros();
        bits <= self.trailing_zeros(other)
    }
}

#[cfg(test)]
mod tests {
    use solver_shim::evaluate;

    use super::*;

    fn value(terms: &Terms, term: Term, inputs: &FxHashMap<Term, u128>) -> u128 {
        let operands = terms.operands(term);
        let Some(&first) = operands.first() else { return terms.as_constant(term).unwrap_or_else(|| inputs[&term]) };
        let values = std::array::from_fn(|at| operands.get(at).map_or(0, |&operand| value(terms, operand, inputs)));
        evaluate(terms.op(term), terms.width(term), terms.width(first), values)
    }

    #[test]
    fn normal_forms_keep_their_value() {
        use Op::*;
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let (mut math, mut inputs, mut made) = (Algebra::default(), FxHashMap::default(), Vec::new());
            for width in [1, 3, 4, 4, 8, 16] {
                let (variable, number) = (math.variable(width), random.u128(..=mask(width)));
                inputs.insert(variable, number);
                made.push((variable, number));
            }
            for _ in 0..8 {
                let (a, x) = made[random.usize(..made.len())];
                let (from, number) = (math.width(a), random.u128(..));
                let peers = made.iter().copied().filter(|other| math.width(other.0) == from);
                let peer = random.choice(peers.collect::<Vec<_>>()).filter(|_| number & 256 == 0);
                let (b, y) = peer.unwrap_or((math.constant(from, number), number & mask(from)));
                let ((a, x), (b, y)) = if random.bool() { ((a, x), (b, y)) } else { ((b, y), (a, x)) };
                let all = [Add, Sub, Mul, Shl, LShr, AShr, And, Or, Xor, URem, SRem, UDiv, SDiv, Eq, Ult, Slt, Not];
                let (op, width) = match (random.choice(all).unwrap(), random.u32(1..64)) {
                    (_, width @ ..=20) if width < from => (Truncate, width),
                    (_, width @ ..=20) => (random.choice([ZeroExtend, SignExtend]).unwrap(), width),
                    (op, _) => (op, if op.is_predicate() { 1 } else { from }),
                };
                let (term, right) =
                    (math.apply(op, width, &[a, b][..op.arity()]), evaluate(op, width, from, [x, y, 0]));
                assert_eq!((math.width(term), value(&math, term, &inputs)), (width, right), "{op:?} {x} {y}");
                made.push((term, right));
                made.push((math.ite(made[0].0, a, b), if made[0].1 == 1 { x } else { y }));
            }
        }
    }
}
