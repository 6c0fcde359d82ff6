//! Turns terms into sums of integers. A result that may wrap has a multiple of its modulus taken off.

use num_integer::Integer;
use rustc_hash::FxHashMap;
use solver_shim::{Op, Term, mask, to_signed};

use super::constraints::{Constraints, Outcome, Sum, TRUE};
use super::simplex::GaveUp;
use crate::symbolic::Algebra;

const WIDEST: u32 = 64;
const LARGEST_FACTOR: i128 = 1 << 32;
/// Of set bits in a mask.
const MOST_RUNS: u32 = 3;
/// Truncations to fewer bits than this share their quotient with shifts and masks.
const WORD: u32 = 32;

pub struct Linear {
    constraints: Constraints,
    literals: FxHashMap<Term, i32>,
    /// The value of a term, read as signed or not.
    values: FxHashMap<(Term, bool), Sum>,
    /// For each term that is no sum, one of its two values.
    atoms: FxHashMap<Term, Sum>,
    quotients: FxHashMap<(Sum, i128), Sum>,
    /// Where the search starts.
    pub hints: FxHashMap<Term, u128>,
    added: usize,
    has_given_up: bool,
}

impl Linear {
    pub fn new() -> Linear {
        let (literals, values, atoms, quotients, hints) = Default::default();
        Linear {
            constraints: Constraints::new(),
            literals,
            values,
            atoms,
            quotients,
            hints,
            added: 0,
            has_given_up: false,
        }
    }

    /// The conditions start with those of the last call.
    pub fn solve(&mut self, math: &mut Algebra, conditions: &[Term], fuel: &mut u64) -> Outcome {
        let mut attempt = |this: &mut Linear| {
            for &condition in &conditions[std::mem::replace(&mut this.added, conditions.len())..] {
                let literal = this.literal(math, condition)?;
                this.constraints.assert(literal);
            }
            this.constraints.solve(fuel)
        };
        let outcome = if self.has_given_up { Err(GaveUp) } else { attempt(self) };
        self.has_given_up = outcome.is_err();
        outcome.unwrap_or(Outcome::Unknown)
    }

    /// In the solution that has just been found, unless only what is not linear depends on the variable.
    pub fn value_of(&self, math: &Algebra, variable: Term) -> Option<u128> {
        match self.literals.get(&variable) {
            Some(&literal) => Some(self.constraints.holds(literal).into()),
            None => Some(self.constraints.value(self.atoms.get(&variable)?)? as u128 & mask(math.width(variable))),
        }
    }

    fn literal(&mut self, math: &mut Algebra, term: Term) -> Result<i32, GaveUp> {
        if let Some(&known) = self.literals.get(&term) {
            return Ok(known);
        }
        let (op, operands) = (math.op(term), math.operands(term).to_vec());
        let literal = match operands.first().map(|&first| math.width(first)) {
            None if op == Op::Constant => {
                if term == Term::TRUE {
                    TRUE
                } else {
                    -TRUE
                }
            }
            Some(1) => {
                let inputs = operands.iter().map(|&it| self.literal(math, it)).collect::<Result<Vec<_>, _>>()?;
                match (op, &inputs[..]) {
                    (Op::Not, &[a]) => -a,
                    (Op::And, &[a, b]) => self.constraints.and(a, b),
                    (Op::Or, &[a, b]) => -self.constraints.and(-a, -b),
                    (Op::Xor, &[a, b]) => self.constraints.choose(a, -b, b),
                    (Op::Eq, &[a, b]) => self.constraints.choose(a, b, -b),
                    (Op::Ite, &[condition, a, b]) => self.constraints.choose(condition, a, b),
                    _ => self.constraints.literal(),
                }
            }
            Some(width @ ..=WIDEST) => self.comparison(math, op, &operands, width)?,
            _ => self.constraints.literal(),
        };
        self.literals.insert(term, literal);
        Ok(literal)
    }

    fn comparison(&mut self, math: &mut Algebra, op: Op, operands: &[Term], width: u32) -> Result<i32, GaveUp> {
        let factor = operands.last().and_then(|&last| math.as_constant(last));
        let signed = match op {
            Op::Eq => self.prefers_signed(operands[0], width),
            Op::Ult | Op::UnsignedMulOverflows | Op::Truncate => false,
            _ => true,
        };
        let (a, b) = (self.value(math, operands[0], signed)?, self.value(math, operands[operands.len() - 1], signed)?);
        let (sum, range, is_inside) = match (op, factor) {
            (Op::Eq, _) => (a.plus(-1, &b)?, (0, 0), true),
            (Op::Ult | Op::Slt, _) => return self.constraints.at_most(&a.plus(-1, &b)?, -1),
            (Op::Truncate, _) => (self.remainder(&a, 2)?, (1, 1), true),
            (Op::SignedAddOverflows, _) => (a.plus(1, &b)?, range_of(width, true), false),
            (Op::SignedSubOverflows, _) => (a.plus(-1, &b)?, range_of(width, true), false),
            (Op::SignedMulOverflows | Op::UnsignedMulOverflows, Some(_)) if b.constant.abs() <= LARGEST_FACTOR => {
                (Sum::default().plus(b.constant, &a)?, range_of(width, signed), false)
            }
            _ => return Ok(self.constraints.literal()),
        };
        let [above, below] = self.constraints.within(&sum, range)?;
        Ok(self.constraints.and(above, below) * if is_inside { 1 } else { -1 })
    }

    fn prefers_signed(&self, term: Term, width: u32) -> bool {
        let [as_unsigned, as_signed] = [false, true].map(|signed| self.values.contains_key(&(term, signed)));
        if as_signed == as_unsigned { width == WORD } else { as_signed }
    }

    fn value(&mut self, math: &mut Algebra, term: Term, signed: bool) -> Result<Sum, GaveUp> {
        if let Some(known) = self.values.get(&(term, signed)) {
            return Ok(known.clone());
        }
        let (width, sum) = (math.width(term), math.sum(term));
        let (range, constant) = (bounds_of(math, term, signed), to_signed(width, sum.constant));
        let mut total = Sum::number(constant);
        if sum.parts.iter().any(|part| to_signed(width, part.1).abs() > LARGEST_FACTOR) {
            total = self.any(math, term, signed);
        } else if constant != 0 && !sum.parts.is_empty() {
            // So near values differ by at most one wrap.
            let core = math.offset(term, sum.constant.wrapping_neg());
            total = total.plus(1, &self.value(math, core, signed)?)?;
        } else {
            for &(part, factor) in &sum.parts {
                total = total.plus(to_signed(width, factor), &self.atom(math, part)?)?;
            }
        }
        let is_exact = range_of(width, signed).0 <= total.range.0 && total.range.1 <= range_of(width, signed).1;
        let other = self.values.get(&(term, !signed)).filter(|_| !is_exact).cloned();
        let value = self.wrap(&other.unwrap_or(total), width, range)?;
        self.values.insert((term, signed), value.clone());
        Ok(value)
    }

    /// The number in `range` that has the same lowest bits. There is one.
    fn wrap(&mut self, sum: &Sum, width: u32, range: (i128, i128)) -> Result<Sum, GaveUp> {
        let modulus = 1i128 << width;
        let (fewest, most) = (
            Integer::div_ceil(&(sum.range.0 - range.1), &modulus),
            Integer::div_floor(&(sum.range.1 - range.0), &modulus),
        );
        let excess = match fewest < most {
            true => self.constraints.variable((fewest * modulus, most * modulus), modulus, 0),
            false => Sum::number(most * modulus),
        };
        let wrapped = sum.plus(-1, &excess)?;
        if wrapped.range.0 < range.0 || wrapped.range.1 > range.1 {
            self.constraints.require(TRUE, &wrapped, range, if fewest < most { &excess } else { sum })?;
        }
        Ok(Sum { range: (wrapped.range.0.max(range.0), wrapped.range.1.min(range.1)), ..wrapped })
    }

    fn atom(&mut self, math: &mut Algebra, term: Term) -> Result<Sum, GaveUp> {
        if let Some(known) = self.atoms.get(&term) {
            return Ok(known.clone());
        }
        let (op, width, operands) = (math.op(term), math.width(term), math.operands(term).to_vec());
        let constant = operands.last().and_then(|&last| math.as_constant(last));
        let sum = match (op, &operands[..], constant) {
            _ if width == 1 => {
                let (literal, bit) = (self.literal(math, term)?, self.constraints.variable((0, 1), 1, 0));
                self.constraints.require(literal, &bit, (1, 1), &bit)?;
                self.constraints.require(-literal, &bit, (0, 0), &bit)?;
                bit
            }
            (Op::ZeroExtend | Op::SignExtend, &[a], _) => self.value(math, a, op == Op::SignExtend)?,
            (Op::Truncate, &[a], _) if math.width(a) <= WIDEST => {
                let whole = self.value(math, a, false)?;
                match width {
                    ..WORD => self.remainder(&whole, 1 << width)?,
                    _ => self.wrap(&whole, width, bounds_of(math, term, true))?,
                }
            }
            (Op::Ite, &[condition, a, b], _) => {
                let (literal, signed) = (self.literal(math, condition)?, self.prefers_signed(a, width));
                let result = self.any(math, term, signed);
                for (case, arm) in [(literal, a), (-literal, b)] {
                    let difference = result.plus(-1, &self.value(math, arm, signed)?)?;
                    self.constraints.require(case, &difference, (0, 0), &result)?;
                }
                result
            }
            (Op::LShr | Op::AShr, &[a, _], Some(count)) if count < width.into() => {
                let whole = self.value(math, a, op == Op::AShr)?;
                self.quotient(&whole, 1 << count)?
            }
            (Op::UDiv, &[a, _], Some(divisor @ 1..)) => {
                let whole = self.value(math, a, false)?;
                self.quotient(&whole, divisor as i128)?
            }
            (Op::SDiv | Op::SRem, &[a, _], Some(divisor)) if to_signed(width, divisor) > 0 => {
                let (whole, divisor) = (self.value(math, a, true)?, divisor as i128);
                let quotient = self.constraints.variable((whole.range.0 / divisor, whole.range.1 / divisor), 1, 0);
                let (rest, is_negative) = (whole.plus(-divisor, &quotient)?, self.constraints.at_most(&whole, -1)?);
                self.constraints.require(is_negative, &rest, (1 - divisor, 0), &quotient)?;
                self.constraints.require(-is_negative, &rest, (0, divisor - 1), &quotient)?;
                if op == Op::SDiv { quotient } else { Sum { range: (1 - divisor, divisor - 1), ..rest } }
            }
            (Op::And | Op::Or | Op::Xor, &[a, _], Some(bits)) if (bits ^ bits << 1).count_ones() <= 2 * MOST_RUNS => {
                let (whole, mut kept) = (self.value(math, a, false)?, Sum::default());
                for edge in (0..=width).filter(|&at| (bits ^ bits << 1) >> at & 1 == 1) {
                    let sign = if bits >> edge & 1 == 1 { 1 } else { -1 };
                    kept = kept.plus(sign << edge, &self.quotient(&whole, 1 << edge)?)?;
                }
                let both = whole.plus(1, &Sum::number(bits as i128))?;
                let result = if op == Op::And { kept } else { both.plus(if op == Op::Or { -1 } else { -2 }, &kept)? };
                Sum { range: bounds_of(math, term, false), ..result }
            }
            (Op::And | Op::Or, &[a, b], _) => {
                let (result, sign) = (self.any(math, term, false), if op == Op::And { -1 } else { 1 });
                for operand in [a, b] {
                    let difference =
                        Sum::default().plus(sign, &result.plus(-1, &self.value(math, operand, false)?)?)?;
                    self.constraints.require(TRUE, &difference, (0, difference.range.1), &result)?;
                }
                result
            }
            _ => self.any(math, term, width == WORD),
        };
        self.atoms.insert(term, sum.clone());
        Ok(sum)
    }

    fn any(&mut self, math: &Algebra, term: Term, signed: bool) -> Sum {
        let hint =
            self.hints.get(&term).map_or(0, |&it| if signed { to_signed(math.width(term), it) } else { it as i128 });
        self.constraints.variable(bounds_of(math, term, signed), 1, hint)
    }

    /// Rounded down.
    fn quotient(&mut self, whole: &Sum, divisor: i128) -> Result<Sum, GaveUp> {
        let range = (Integer::div_floor(&whole.range.0, &divisor), Integer::div_floor(&whole.range.1, &divisor));
        match self.quotients.get(&(whole.clone(), divisor)) {
            Some(known) => return Ok(known.clone()),
            None if divisor == 1 => return Ok(whole.clone()),
            None if range.0 == range.1 => return Ok(Sum::number(range.0)),
            None => {}
        }
        let quotient = self.constraints.variable(range, 1, 0);
        self.constraints.require(TRUE, &whole.plus(-divisor, &quotient)?, (0, divisor - 1), &quotient)?;
        self.quotients.insert((whole.clone(), divisor), quotient.clone());
        Ok(quotient)
    }

    fn remainder(&mut self, whole: &Sum, divisor: i128) -> Result<Sum, GaveUp> {
        Ok(Sum { range: (0, divisor - 1), ..whole.plus(-divisor, &self.quotient(whole, divisor)?)? })
    }
}

fn range_of(width: u32, signed: bool) -> (i128, i128) {
    if signed { (-1 << (width - 1), (1 << (width - 1)) - 1) } else { (0, (1 << width) - 1) }
}

fn bounds_of(math: &Algebra, term: Term, signed: bool) -> (i128, i128) {
    let bounds = math.bounds(term);
    if signed { bounds.signed } else { (bounds.unsigned.0 as i128, bounds.unsigned.1 as i128) }
}

#[cfg(test)]
mod tests {
    use solver_shim::evaluate;

    use super::*;

    /// Each random term is pinned to the value that it has for one input, so the conditions can be met.
    #[test]
    fn never_refutes_what_has_a_solution() {
        use Op::*;
        let mut random = fastrand::Rng::with_seed(1);
        let (mut refuted, rounds) = (0, 4000);
        for _ in 0..rounds {
            let (mut math, mut made) = (Algebra::default(), Vec::new());
            for width in [1, 8, 32, 32, 64, 64] {
                let edges = [0, 1, 3, mask(width) >> 1, 1 << (width - 1), u128::MAX, random.u128(..)];
                let value = random.choice(edges).unwrap().wrapping_sub(random.u128(..2));
                made.push((math.variable(width), value & mask(width)));
            }
            for _ in 0..10 {
                let (a, x) = made[random.usize(..made.len())];
                let (from, small) = (math.width(a), random.i128(-9..40) as u128);
                let peers: Vec<_> = made.iter().copied().filter(|other| math.width(other.0) == from).collect();
                let (b, y) = random
                    .choice(peers)
                    .filter(|_| random.bool())
                    .unwrap_or((math.constant(from, small), small & mask(from)));
                let overflows = [SignedAddOverflows, SignedSubOverflows, SignedMulOverflows, UnsignedMulOverflows];
                let all =
                    [&[Add, Sub, Mul, Shl, LShr, AShr, And, Or, Xor, UDiv, SDiv, SRem, Eq, Ult, Slt][..], &overflows]
                        .concat();
                let (op, width) = (random.choice(all).unwrap(), random.choice([1, 2, 8, 32, 64]).unwrap());
                let (flag, is_set) = made[0];
                made.push(match random.u8(..8) {
                    0 => (math.ite(flag, a, b), if is_set == 1 { x } else { y }),
                    1 => (math.resize(a, width, false), x & mask(width)),
                    2 => (math.resize(a, width, true), to_signed(from, x) as u128 & mask(width)),
                    _ => {
                        (math.binary(op, a, b), evaluate(op, if op.is_predicate() { 1 } else { from }, from, [x, y, 0]))
                    }
                });
            }
            let mut conditions: Vec<Term> = made.iter().map(|&(term, value)| math.with(Eq, term, value)).collect();
            assert_ne!(Linear::new().solve(&mut math, &conditions, &mut 10_000_000), Outcome::Impossible);
            let last = conditions.pop().unwrap();
            conditions.push(math.not(last));
            refuted += usize::from(Linear::new().solve(&mut math, &conditions, &mut 10_000_000) == Outcome::Impossible);
        }
        assert!(refuted > rounds / 2, "{refuted}");
    }
}
