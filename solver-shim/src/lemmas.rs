//! Facts about multiplication and division that hold for all values. With them, most queries are
//! refuted without building a multiplier or a divider.

use crate::op::Op;
use crate::semantics::sign_bit;
use crate::term::{Term, Terms};

/// Whether `term` needs a circuit that is quadratic in a large width.
pub(crate) fn is_nonlinear(terms: &Terms, term: Term) -> bool {
    let &[a, b] = terms.operands(term) else { return false };
    terms.width(a) > 12
        && match terms.op(term) {
            Op::Mul => terms.as_constant(b).is_none_or(|factor| factor.count_ones() > 4),
            Op::SDiv if terms.as_constant(b).is_some_and(|divisor| is_shift(terms.width(b), divisor)) => false,
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::SignedMulOverflows | Op::UnsignedMulOverflows => true,
            _ => false,
        }
}

/// Whether signed division by this constant is a shift, as in a difference of pointers.
pub(crate) fn is_shift(width: u32, divisor: u128) -> bool {
    divisor.is_power_of_two() && divisor != sign_bit(width)
}

/// What is known about `term` when its circuit is left out.
pub(crate) fn about(terms: &mut Terms, term: Term) -> Vec<Term> {
    let &[a, b] = terms.operands(term) else { return Vec::new() };
    let at_most = |terms: &mut Terms, less: Op, x, y| {
        let greater = terms.binary(less, y, x);
        terms.not(greater)
    };
    let zero = terms.constant(terms.width(a), 0);
    let (a_nonzero, b_nonzero) = (terms.is_nonzero(a), terms.is_nonzero(b));
    let (a_natural, b_positive) = (at_most(terms, Op::Slt, zero, a), terms.binary(Op::Slt, zero, b));
    let rules = match terms.op(term) {
        Op::Mul => {
            let (nonzero, factors_nonzero) = (terms.is_nonzero(term), terms.and(a_nonzero, b_nonzero));
            let [fits_signed, fits_unsigned] = [Op::SignedMulOverflows, Op::UnsignedMulOverflows].map(|test| {
                let overflows = terms.binary(test, a, b);
                terms.not(overflows)
            });
            let [a_negative, b_negative, negative] = [a, b, term].map(|value| terms.is_negative(value));
            let signs_differ = terms.ne(a_negative, b_negative);
            vec![
                (vec![nonzero], factors_nonzero),
                (vec![fits_signed, factors_nonzero], nonzero),
                (vec![fits_signed, factors_nonzero], terms.eq(negative, signs_differ)),
                (vec![fits_signed, a_natural, b_positive], at_most(terms, Op::Slt, a, term)),
                (vec![fits_signed, a_natural, a_nonzero, b_positive], at_most(terms, Op::Slt, b, term)),
                (vec![fits_unsigned, b_nonzero], at_most(terms, Op::Ult, a, term)),
                (vec![fits_unsigned, a_nonzero], at_most(terms, Op::Ult, b, term)),
            ]
        }
        Op::UDiv => {
            let (vanishes, smaller) = (terms.is_zero(term), terms.binary(Op::Ult, a, b));
            vec![(vec![b_nonzero], at_most(terms, Op::Ult, term, a)), (vec![b_nonzero], terms.eq(vanishes, smaller))]
        }
        Op::URem => vec![(vec![b_nonzero], terms.binary(Op::Ult, term, b)), (vec![], at_most(terms, Op::Ult, term, a))],
        Op::SDiv => {
            let (by_minus_one, negated) = (terms.with_constant(Op::Eq, b, u128::MAX), terms.negate(a));
            vec![
                (vec![a_natural, b_positive], at_most(terms, Op::Ult, term, a)),
                (vec![by_minus_one], terms.eq(term, negated)),
            ]
        }
        Op::SRem => vec![
            (vec![b_positive], terms.binary(Op::Slt, term, b)),
            (vec![a_natural], at_most(terms, Op::Ult, term, a)),
        ],
        _ => Vec::new(),
    };
    let lemmas = rules.into_iter().map(|(premises, conclusion)| {
        premises.into_iter().fold(conclusion, |conclusion, premise| terms.implies(premise, conclusion))
    });
    lemmas.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lemma_holds_for_all_five_bit_values() {
        for op in [Op::Mul, Op::UDiv, Op::URem, Op::SDiv, Op::SRem] {
            let mut terms = Terms::default();
            let (a, b) = (terms.variable(5), terms.variable(5));
            let term = terms.binary(op, a, b);
            let lemmas = about(&mut terms, term);
            assert!(lemmas.len() >= 2);
            for values in 0..1024 {
                let pairs = [(a, terms.constant(5, values)), (b, terms.constant(5, values >> 5))];
                for &lemma in &lemmas {
                    assert_eq!(terms.substitute(lemma, &pairs), Term::TRUE, "{op:?} at {values:010b}");
                }
            }
        }
    }
}
