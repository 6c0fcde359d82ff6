//! Integer operations, comparisons and conversions.

use smallvec::smallvec;
use solver_shim::{Op, Term, Terms, mask, sign_bit};
use stack_ir::{Comparison, Conversion, Idiom, Operator, Relation, Type, Value};

use super::builder::Builder;
use super::meanings::Meaning;
use super::{floats, pointers};
use crate::effects::Computation;
use crate::rules::access::INVALID_VALUE;
use crate::rules::arithmetic::{ABS_OVERFLOW, BUILTIN_ZERO, DIVISION_BY_ZERO, OVERSIZED_SHIFT, SIGNED_OVERFLOW};

/// What an operator computes in C*.
pub(super) fn apply(terms: &mut Terms, operator: Operator, x: Term, y: Term) -> Term {
    let op = match operator {
        Operator::Add => Op::Add,
        Operator::Sub => Op::Sub,
        Operator::Mul => Op::Mul,
        Operator::UDiv => Op::UDiv,
        Operator::SDiv => Op::SDiv,
        Operator::URem => Op::URem,
        Operator::SRem => Op::SRem,
        Operator::Shl => Op::Shl,
        Operator::LShr => Op::LShr,
        Operator::AShr => Op::AShr,
        Operator::And => Op::And,
        Operator::Or => Op::Or,
        Operator::Xor => Op::Xor,
    };
    terms.binary(op, x, y)
}

/// Of the flags, only `nsw` on a sum, difference or product is something that C lets the programmer break.
pub(super) fn operation(
    builder: &mut Builder,
    operator: Operator,
    must_not_overflow: bool,
    operands: &[Value],
) -> Option<Term> {
    use Operator::*;
    let (function, current, left, right) = (builder.unit.function, builder.current, operands[0], operands[1]);
    let idiom = function.values[current].idiom;
    let may_be_masked = idiom == Idiom::MasksWord && matches!(function.op(right), stack_ir::Op::Convert(_));
    let y = if may_be_masked && matches!(operator, And | Or) { builder.term(right)? } else { builder.used(right)? };
    if idiom == Idiom::MovesBytes {
        builder.unset[current] = builder.unset[left];
    }
    let x =
        if matches!(idiom, Idiom::MasksWord | Idiom::MovesBytes) { builder.term(left)? } else { builder.used(left)? };
    let terms = &mut builder.out.terms;
    let (result, width) = (apply(terms, operator, x, y), terms.width(x));
    match operator {
        Add | Sub | Mul if must_not_overflow => {
            let overflows = overflows(terms, operator, true, x, y);
            match idiom {
                Idiom::AbsoluteValue => builder.hazard_of_result(&ABS_OVERFLOW, right, overflows, &[y], Some(result)),
                _ => builder.hazard_of_result(&SIGNED_OVERFLOW, current, overflows, &[x, y], Some(result)),
            };
        }
        UDiv | URem | SDiv | SRem => {
            let by_zero = terms.is_zero(y);
            builder.hazard(&DIVISION_BY_ZERO, right, by_zero, &[y]);
            if matches!(operator, SDiv | SRem) {
                let terms = &mut builder.out.terms;
                let (smallest, minus_one) =
                    (terms.with_constant(Op::Eq, x, sign_bit(width)), terms.with_constant(Op::Eq, y, u128::MAX));
                let overflows = terms.and(smallest, minus_one);
                builder.hazard_of_result(&SIGNED_OVERFLOW, current, overflows, &[x, y], Some(result));
            }
        }
        Shl | LShr | AShr => {
            let subject = if idiom == Idiom::NarrowedCount { function.operands(right)[0] } else { right };
            let count = builder.term(subject).unwrap_or(y);
            let oversized = builder.out.terms.exceeds(count, (width - 1).into());
            builder.hazard_of_result(&OVERSIZED_SHIFT, subject, oversized, &[count], Some(result));
        }
        And | Or if width == 1 => return Some(builder.check(None, result, [x, y])),
        _ => {}
    }
    Some(result)
}

pub(super) fn overflows(terms: &mut Terms, operator: Operator, signed: bool, x: Term, y: Term) -> Term {
    match (operator, signed) {
        (Operator::Add, true) => terms.binary(Op::SignedAddOverflows, x, y),
        (Operator::Sub, true) => terms.binary(Op::SignedSubOverflows, x, y),
        (_, true) => terms.binary(Op::SignedMulOverflows, x, y),
        (Operator::Add, false) => {
            let sum = terms.binary(Op::Add, x, y);
            terms.binary(Op::Ult, sum, x)
        }
        (Operator::Sub, false) => terms.binary(Op::Ult, x, y),
        (_, false) => terms.binary(Op::UnsignedMulOverflows, x, y),
    }
}

pub(super) fn compare(
    builder: &mut Builder,
    Comparison { relation, signed }: Comparison,
    operands: &[Value],
    has_freed: bool,
) -> Option<Term> {
    let (x, y) = (builder.used(operands[0])?, builder.used(operands[1])?);
    if builder.unit.function.values[operands[0]].ty.is_pointer() {
        pointers::relate_objects(builder, relation, [x, y], has_freed);
    }
    let less = if signed { Op::Slt } else { Op::Ult };
    let (operator, left, right, holds) = match relation {
        Relation::Equal => (Op::Eq, x, y, true),
        Relation::Unequal => (Op::Eq, x, y, false),
        Relation::Less => (less, x, y, true),
        Relation::AtLeast => (less, x, y, false),
        Relation::Greater => (less, y, x, true),
        Relation::AtMost => (less, y, x, false),
    };
    let test = builder.out.terms.binary(operator, left, right);
    let condition = builder.out.terms.literal(test, holds);
    Some(builder.check(None, condition, [x, y]))
}

pub(super) fn convert(builder: &mut Builder, conversion: Conversion, operand: Value) -> Option<Term> {
    let ty = builder.unit.function.values[builder.current].ty;
    let (from, width) = (builder.term(operand)?, ty.width()?);
    builder.unset[builder.current] = builder.unset[operand];
    if builder.unit.function.values[operand].ty.is_pointer() {
        builder.expose(from);
    }
    match conversion {
        Conversion::Unsigned if ty == Type::BOOL => {
            let bit = builder.out.terms.resize_unsigned(from, 1);
            Some(builder.check(None, bit, [bit, Term::FALSE]))
        }
        Conversion::Unsigned => Some(builder.out.terms.resize_unsigned(from, width)),
        Conversion::Signed => Some(builder.out.terms.resize_signed(from, width)),
        Conversion::WidenFloat => Some(floats::widen(builder, from, width)),
        Conversion::NegateFloat => Some(builder.out.terms.with_constant(Op::Xor, from, sign_bit(width))),
        Conversion::FloatToInteger { signed } => floats::to_integer(builder, operand, width, signed),
    }
}

pub(super) fn opaque(builder: &mut Builder, function: u32, operands: &[Value]) -> Option<Term> {
    if operands.iter().any(|&operand| builder.used(operand).is_none()) {
        builder.out.unmodelled.get_or_insert(builder.current);
    }
    builder.expose_all(operands);
    let arguments = builder.terms_of(operands)?;
    builder.result(Meaning::Opaque(function, arguments))
}

pub(super) fn require_range(builder: &mut Builder, value: Value, low: u64, end: u64) {
    let Some(term) = builder.term(value) else { return };
    let terms = &mut builder.out.terms;
    let above_low = terms.with_constant(Op::Sub, term, low.into());
    let outside = terms.exceeds(above_low, u128::from(end.wrapping_sub(low).wrapping_sub(1)) & mask(terms.width(term)));
    builder.hazard(&INVALID_VALUE, value, outside, &[term]);
}

/// An intrinsic's second argument says whether the awkward input gives poison.
fn is_checked(builder: &Builder, arguments: &[Value]) -> bool {
    arguments.get(1).is_none_or(|&flag| builder.unit.function.op(flag) != stack_ir::Op::ZERO)
}

pub(super) fn absolute_value(builder: &mut Builder, arguments: &[Value]) -> Option<Term> {
    let (x, is_checked) = (builder.used(arguments[0])?, is_checked(builder, arguments));
    let terms = &mut builder.out.terms;
    let (negative, negated) = (terms.is_negative(x), terms.negate(x));
    let result = terms.ite(negative, negated, x);
    if is_checked {
        let smallest = terms.with_constant(Op::Eq, x, sign_bit(terms.width(x)));
        builder.hazard_of_result(&ABS_OVERFLOW, arguments[0], smallest, &[x], Some(result));
    }
    Some(result)
}

/// An unknown, in the range that the computation has.
pub(super) fn compute(builder: &mut Builder, computation: Computation, arguments: &[Value]) -> Option<Term> {
    if !matches!(computation, Computation::CountOnes | Computation::CountZeros { .. }) {
        return builder.computed(computation, arguments);
    }
    let x = builder.used(arguments[0])?;
    let (bits, meaning) = (builder.out.terms.width(x), Meaning::Computed(computation, smallvec![x]));
    if computation == Computation::CountOnes {
        return Some(builder.result_in(bits, 0..=bits.into(), meaning));
    }
    // There are as many zeros as bits in zero, and otherwise fewer.
    let fewer = builder.result_in(bits, 0..=(bits - 1).into(), meaning);
    let terms = &mut builder.out.terms;
    let (is_zero, all) = (terms.is_zero(x), terms.constant(bits, bits.into()));
    let result = terms.ite(is_zero, all, fewer);
    if is_checked(builder, arguments) {
        builder.hazard_of_result(&BUILTIN_ZERO, arguments[0], is_zero, &[x], Some(result));
    }
    Some(result)
}
