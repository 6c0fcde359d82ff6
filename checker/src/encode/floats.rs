//! Comparisons and conversions of IEEE bit patterns. Floating-point arithmetic is not modelled.

use smallvec::{SmallVec, smallvec};
use solver_shim::{Op, Term, Terms, mask};
use stack_ir::{Conversion, Value};

use super::builder::Builder;
use super::meanings::Meaning;
use crate::effects::{Computation, Gives};
use crate::rules::arithmetic::{FLOAT_CAST, INFINITE, NOT_A_NUMBER, NOT_FINITE};

pub(super) fn compare(builder: &mut Builder, relations: u8, operands: &[Value]) -> Option<Term> {
    let (x, y) = (builder.used(operands[0])?, builder.used(operands[1])?);
    let terms = &mut builder.out.terms;
    let (x_is_nan, y_is_nan) = (is_nan(terms, x), is_nan(terms, y));
    let unordered = terms.or(x_is_nan, y_is_nan);
    let (a, b) = (rank(terms, x), rank(terms, y));
    let ordered = match relations & 7 {
        0 | 7 => Term::FALSE,
        1 | 6 => terms.eq(a, b),
        2 | 5 => terms.binary(Op::Slt, b, a),
        _ => terms.binary(Op::Slt, a, b),
    };
    let ordered = terms.literal(ordered, (relations & 7).count_ones() < 2);
    let condition = terms.ite(unordered, if relations & 8 == 0 { Term::FALSE } else { Term::TRUE }, ordered);
    // The check is about what the programmer compares, before it is promoted.
    let function = builder.unit.function;
    let promoted = |side: Value| {
        (function.op(side) == stack_ir::Op::Convert(Conversion::WidenFloat)).then(|| function.operands(side)[0])
    };
    let [left, right] = [0, 1].map(|side| promoted(operands[side]).and_then(|narrow| builder.term(narrow)));
    let sides = [left.unwrap_or(x), right.unwrap_or(y)];
    builder.out.ranked.extend([a, b].into_iter().zip(sides));
    Some(builder.check(None, condition, sides))
}

/// `isnan`, `isinf` and `isfinite`, from a mask of LLVM's ten classes.
pub(super) fn class(builder: &mut Builder, operand: Value, classes: u128) -> Option<Term> {
    const NAN: u128 = 0x3;
    const INFINITY: u128 = 0x204;
    const FINITE: u128 = 0x1f8;
    let x = builder.used(operand)?;
    let terms = &mut builder.out.terms;
    let (size, infinity) = (magnitude(terms, x), Format::of(terms, x).infinity());
    let condition = match classes {
        NAN => is_nan(terms, x),
        INFINITY => terms.with_constant(Op::Eq, size, infinity),
        FINITE => terms.with_constant(Op::Ult, size, infinity),
        _ => return None,
    };
    Some(builder.check(None, condition, [x, Term::FALSE]))
}

pub(super) fn require_finite(builder: &mut Builder, operands: &[Value], no_nan: bool, no_infinity: bool) {
    let (unit, function) = (builder.unit, builder.unit.function);
    let as_written = |operand: Value| match (function.op(operand), function.operands(operand)) {
        (stack_ir::Op::Convert(Conversion::WidenFloat), &[narrow]) => narrow,
        (_, &[_, signed]) if unit.effects(operand).is_some_and(|it| it.gives == Gives::FloatAbs) => signed,
        _ => operand,
    };
    let subjects: SmallVec<[Value; 2]> = operands.iter().map(|&operand| as_written(operand)).collect();
    let Some(sides) = builder.terms_of(&subjects) else { return };
    for (index, &subject) in subjects.iter().enumerate() {
        let (terms, x) = (&mut builder.out.terms, sides[index]);
        let (size, infinity) = (magnitude(terms, x), Format::of(terms, x).infinity());
        let (rule, undefined) = match (no_nan, no_infinity) {
            _ if terms.as_constant(x).is_some() => continue,
            (true, true) => (&NOT_FINITE, terms.exceeds(size, infinity - 1)),
            (true, false) => (&NOT_A_NUMBER, is_nan(terms, x)),
            (false, _) => (&INFINITE, terms.with_constant(Op::Eq, size, infinity)),
        };
        builder.hazard(rule, subject, undefined, &[x, sides[sides.len() - 1 - index]]);
    }
}

pub(super) fn to_integer(builder: &mut Builder, operand: Value, width: u32, signed: bool) -> Option<Term> {
    let x = builder.used(operand)?;
    let terms = &mut builder.out.terms;
    let format = Format::of(terms, x);
    // The smallest magnitudes that do not fit once the fraction is cut off.
    let (too_positive, too_negative) = if signed {
        let limit = format.power_of_two(width - 1);
        (limit, (limit + (1 << format.fraction.saturating_sub(width - 1))).min(format.infinity()))
    } else {
        (format.power_of_two(width), format.power_of_two(0))
    };
    let (negative, size) = (terms.is_negative(x), magnitude(terms, x));
    let (below, above) = (terms.exceeds(size, too_negative - 1), terms.exceeds(size, too_positive - 1));
    let does_not_fit = terms.ite(negative, below, above);
    if does_not_fit == Term::FALSE && terms.as_constant(x).is_some() {
        return Some(cut_off_fraction(terms, x, width));
    }
    let result = builder.result(Meaning::Computed(Computation::FloatToInteger, smallvec![x, does_not_fit]));
    builder.hazard_of_result(&FLOAT_CAST, operand, does_not_fit, &[x], result);
    result
}

/// The integer that `x` becomes, if it fits.
pub(crate) fn cut_off_fraction(terms: &mut Terms, x: Term, width: u32) -> Term {
    let (format, wide) = (Format::of(terms, x), width.max(terms.width(x)));
    let size = terms.with_constant(Op::And, x, mask(terms.width(x)) >> 1);
    let size = terms.resize_unsigned(size, wide);
    let (exponent, fraction) = (
        terms.with_constant(Op::LShr, size, format.fraction.into()),
        terms.with_constant(Op::And, size, mask(format.fraction)),
    );
    let digits = terms.with_constant(Op::Or, fraction, 1 << format.fraction);
    let up = terms.with_constant(Op::Sub, exponent, format.bias() + u128::from(format.fraction));
    let (down, is_small) = (terms.negate(up), terms.is_negative(up));
    let (small, large) = (terms.binary(Op::LShr, digits, down), terms.binary(Op::Shl, digits, up));
    let whole = terms.ite(is_small, small, large);
    let whole = terms.resize_unsigned(whole, width);
    let (is_negative, negated) = (terms.is_negative(x), terms.negate(whole));
    terms.ite(is_negative, negated, whole)
}

/// Exact, except that a subnormal number becomes an unknown one in the same range.
pub(super) fn widen(builder: &mut Builder, x: Term, width: u32) -> Term {
    let terms = &mut builder.out.terms;
    let (from, to) = (Format::of(terms, x), Format::with_width(width));
    let (size, negative, is_zero) = (magnitude(terms, x), terms.is_negative(x), rank(terms, x));
    let (is_zero, is_special) = (terms.is_zero(is_zero), terms.exceeds(size, from.infinity() - 1));
    let wide = terms.resize_unsigned(size, width);
    let aligned = terms.with_constant(Op::Shl, wide, (to.fraction - from.fraction).into());
    let rebiased = terms.with_constant(Op::Add, aligned, (to.bias() - from.bias()) << to.fraction);
    let special = terms.with_constant(Op::Or, aligned, to.infinity());
    let is_normal = terms.exceeds(size, mask(from.fraction));
    let tiny = if is_normal == Term::TRUE || is_zero == Term::TRUE {
        wide
    } else {
        let smallest_normal = (to.bias() - from.bias() + 1) << to.fraction;
        let range = smallest_normal - (u128::from(from.fraction) << to.fraction)..=smallest_normal - 1;
        builder.result_in(width, range, Meaning::Computed(Computation::WidenSubnormal, smallvec![size]))
    };
    let terms = &mut builder.out.terms;
    let tiny = terms.ite(is_zero, wide, tiny);
    let finite = terms.ite(is_normal, rebiased, tiny);
    let size = terms.ite(is_special, special, finite);
    let with_sign = terms.with_constant(Op::Or, size, 1 << (width - 1));
    terms.ite(negative, with_sign, size)
}

pub(super) fn magnitude(terms: &mut Terms, x: Term) -> Term {
    terms.with_constant(Op::And, x, mask(terms.width(x)) >> 1)
}

fn is_nan(terms: &mut Terms, x: Term) -> Term {
    let size = magnitude(terms, x);
    terms.exceeds(size, Format::of(terms, x).infinity())
}

/// A signed integer that orders like the number. Both zeros have rank zero.
fn rank(terms: &mut Terms, x: Term) -> Term {
    let (negative, size) = (terms.is_negative(x), magnitude(terms, x));
    let negated = terms.negate(size);
    terms.ite(negative, negated, size)
}

/// The widths of a format's fields.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    exponent: u32,
    pub fraction: u32,
}

impl Format {
    pub fn of(terms: &Terms, x: Term) -> Format {
        Format::with_width(terms.width(x))
    }

    pub fn with_width(width: u32) -> Format {
        let exponent = match width {
            16 => 5,
            32 => 8,
            64 => 11,
            _ => 15,
        };
        Format { exponent, fraction: width - 1 - exponent }
    }

    pub fn bias(self) -> u128 {
        mask(self.exponent - 1)
    }

    fn infinity(self) -> u128 {
        mask(self.exponent) << self.fraction
    }

    fn power_of_two(self, power: u32) -> u128 {
        ((self.bias() + u128::from(power)) << self.fraction).min(self.infinity())
    }
}
