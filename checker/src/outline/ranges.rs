//! Reads a condition as a range of one unknown.

use solver_shim::{Op, Term, Terms, mask, sign_bit};
use stack_summary::Values;

/// How deep a condition is read.
const DEEPEST: u32 = 6;

/// The unknown that `condition` is about, and the values for which it holds.
pub(super) fn range_of(terms: &Terms, condition: Term) -> Option<(Term, Values)> {
    read(terms, condition, DEEPEST)
}

fn read(terms: &Terms, condition: Term, depth: u32) -> Option<(Term, Values)> {
    let (op, depth) = (terms.op(condition), depth.checked_sub(1)?);
    match (op, terms.operands(condition)) {
        (Op::Not, &[inner]) => read(terms, inner, depth).and_then(|(term, values)| Some((term, values.others()?))),
        (Op::Or | Op::And, &[a, b]) => {
            let ((term, a), (other, b)) = (read(terms, a, depth)?, read(terms, b, depth)?);
            let both = || if op == Op::Or { a.union(b) } else { a.others()?.union(b.others()?)?.others() };
            Some((term, (term == other).then(both)??))
        }
        (Op::Eq | Op::Ult | Op::Slt, &[a, b]) => {
            let width = Some(terms.width(a)).filter(|&width| width <= 64)?;
            let lowest = if op == Op::Slt { sign_bit(width) } else { 0 };
            let (term, first, last) = match (terms.as_constant(a), terms.as_constant(b)) {
                (None, Some(value)) if op == Op::Eq => (a, value, value),
                (None, Some(end)) if end != lowest => (a, lowest, end.wrapping_sub(1)),
                (Some(below), None) if op != Op::Eq && below != lowest ^ mask(width) => {
                    (b, below + 1, lowest ^ mask(width))
                }
                _ => return None,
            };
            before(terms, term, Values::new(width as u8, first as u64, last as u64))
        }
        (Op::Variable, _) => Some((condition, Values::only(1, 1))),
        _ => None,
    }
}

/// Undoes extensions and the addition of constants.
fn before(terms: &Terms, term: Term, values: Values) -> Option<(Term, Values)> {
    match (terms.op(term), terms.split_offset(term)) {
        (op @ (Op::ZeroExtend | Op::SignExtend), _) => {
            let narrow = terms.operands(term)[0];
            before(terms, narrow, values.before_extension(terms.width(narrow) as u8, op == Op::SignExtend)?)
        }
        (_, (base, offset)) if base != term => before(terms, base, values.moved(offset.wrapping_neg() as u64)),
        _ => Some((term, values)),
    }
}

/// What `condition` is whenever `term` has one of these values, if that settles it.
pub(super) fn truth(terms: &Terms, condition: Term, term: Term, values: Values) -> Option<bool> {
    settle(terms, condition, (term, values), DEEPEST)
}

fn settle(terms: &Terms, condition: Term, given: (Term, Values), depth: u32) -> Option<bool> {
    let depth = depth.checked_sub(1)?;
    match (terms.op(condition), terms.operands(condition)) {
        (Op::Not, &[inner]) => settle(terms, inner, given, depth).map(|holds| !holds),
        (op @ (Op::And | Op::Or), &[a, b]) => match [a, b].map(|part| settle(terms, part, given, depth)) {
            parts if parts.contains(&Some(op == Op::Or)) => Some(op == Op::Or),
            [a, b] => a.and(b),
        },
        _ => {
            let (_, holding) = range_of(terms, condition).filter(|range| range.0 == given.0)?;
            if holding.covers(given.1) { Some(true) } else { (!holding.meets(given.1)).then_some(false) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_holds_just_the_values_that_meet_the_condition() {
        let (mut random, mut read) = (fastrand::Rng::with_seed(11), 0);
        for _ in 0..3000 {
            let terms = &mut Terms::default();
            let x = terms.variable(4);
            let mut test = |terms: &mut Terms| {
                let wide = if random.bool() { terms.resize_signed(x, 6) } else { terms.resize_unsigned(x, 6) };
                let (sum, limit) =
                    (terms.with_constant(Op::Add, wide, random.u128(..)), terms.constant(6, random.u128(..)));
                let (a, b) = if random.bool() { (sum, limit) } else { (limit, sum) };
                let compared = terms.binary([Op::Eq, Op::Ult, Op::Slt][random.usize(..3)], a, b);
                terms.literal(compared, random.bool())
            };
            let (a, b) = (test(terms), test(terms));
            let condition = if random.bool() { terms.and(a, b) } else { terms.or(a, b) };
            let (range, given) = (range_of(terms, condition), Values::new(4, random.u64(..), random.u64(..)));
            let settled = truth(terms, condition, x, given);
            read += usize::from(range.is_some());
            for value in 0..16 {
                let constant = terms.constant(4, value.into());
                let holds = terms.substitute(condition, &[(x, constant)]) == Term::TRUE;
                assert!(range.is_none_or(|(term, values)| term == x && values.contains(value) == holds));
                assert!(!given.contains(value) || settled.is_none_or(|settled| settled == holds));
            }
        }
        assert!(read > 300);
    }
}
