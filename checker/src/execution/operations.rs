//! The operations that the encoding leaves out. Integer ones are exact. Floating-point arithmetic is known for
//! constants and for a few sample values.

use solver_shim::{Op, Term, Terms, mask, sign_bit, to_signed};
use stack_ir::FloatOperation;

use super::real::Real;
use crate::effects::Computation;
use crate::encode::{Format, cut_off_fraction};

const SAMPLES: [f64; 14] =
    [0.0, 1.0, -1.0, 0.5, 2.0, 10.0, 1e3, 1e-10, 1e10, -1e10, 1e30, -1e30, f64::INFINITY, f64::NAN];

pub(super) fn compute(
    terms: &mut Terms,
    computation: Computation,
    arguments: &[Term],
    width: u32,
    may_not_fit: bool,
) -> Real {
    let x = arguments[0];
    let bit = |terms: &mut Terms, index: u32| {
        let shifted = terms.with_constant(Op::LShr, x, index.into());
        terms.resize_unsigned(shifted, 1)
    };
    let zero = terms.constant(width, 0);
    Real::known(match computation {
        Computation::CountZeros { leading } => (0..width).rev().fold(zero, |more, count| {
            let (is_set, count) =
                (bit(terms, if leading { width - 1 - count } else { count }), terms.constant(width, count.into()));
            terms.ite(is_set, count, more)
        }),
        Computation::CountOnes => {
            let sum = (0..width).fold(terms.constant(8, 0), |sum, index| {
                let is_set = bit(terms, index);
                let one = terms.resize_unsigned(is_set, 8);
                terms.binary(Op::Add, sum, one)
            });
            terms.resize_unsigned(sum, width)
        }
        Computation::SwapBytes => (0..width).step_by(8).fold(zero, |swapped, from| {
            let shifted = terms.with_constant(Op::LShr, x, from.into());
            let byte = terms.with_constant(Op::And, shifted, 0xff);
            let placed = terms.with_constant(Op::Shl, byte, (width - 8 - from).into());
            terms.or(swapped, placed)
        }),
        Computation::ShiftPair { left } => {
            let (count, all) =
                (terms.with_constant(Op::URem, arguments[2], width.into()), terms.constant(width, width.into()));
            let rest = terms.binary(Op::Sub, all, count);
            let (up, down) = if left { (count, rest) } else { (rest, count) };
            let (high, low) = (terms.binary(Op::Shl, x, up), terms.binary(Op::LShr, arguments[1], down));
            terms.or(high, low)
        }
        Computation::WidenSubnormal => {
            let (from, to, wide) = (Format::of(terms, x), Format::with_width(width), terms.resize_unsigned(x, width));
            (0..from.fraction).fold(zero, |smaller, top| {
                // The top bit moves into the exponent, and so adds one to it.
                let exponent = to.bias() + u128::from(top) - from.bias() - u128::from(from.fraction);
                let aligned = terms.with_constant(Op::Shl, wide, (to.fraction - top).into());
                let (is_set, number) =
                    (bit(terms, top), terms.with_constant(Op::Add, aligned, exponent << to.fraction));
                terms.ite(is_set, number, smaller)
            })
        }
        Computation::FloatToInteger => {
            let (exact, any) = (cut_off_fraction(terms, x, width), terms.variable(width));
            let is_known = if may_not_fit { Term::TRUE } else { terms.not(arguments[1]) };
            return Real { value: terms.ite(arguments[1], any, exact), is_known };
        }
        Computation::Float(operation) => return sampled(terms, operation, arguments, width),
    })
}

/// The first argument that is not constant may be any sample, and later ones zero or one.
fn sampled(terms: &mut Terms, operation: FloatOperation, arguments: &[Term], width: u32) -> Real {
    let mut points: Vec<Vec<u128>> = vec![Vec::new()];
    for &argument in arguments {
        let (bits, count) = (terms.width(argument), if points.len() == 1 { SAMPLES.len() } else { 2 });
        let values: Vec<u128> = match (terms.as_constant(argument), operation) {
            (Some(constant), _) => vec![constant],
            (None, FloatOperation::FromInteger { .. }) => {
                [0, 1, 2, 10, 1000, u128::MAX, sign_bit(bits) - 1, sign_bit(bits)]
                    .map(|value| value & mask(bits))
                    .into()
            }
            (None, _) => SAMPLES[..count].iter().filter_map(|&sample| to_bits(sample, bits)).collect(),
        };
        points = points.iter().flat_map(|point| values.iter().map(|&value| [&point[..], &[value]].concat())).collect();
    }
    let mut result = Real { value: terms.variable(width), is_known: Term::FALSE };
    // Any number is left alone by a factor of one, or an addend of minus zero.
    let (neutral, sides): (f64, &[usize]) = match operation {
        FloatOperation::Multiply => (1.0, &[0, 1]),
        FloatOperation::Divide => (1.0, &[1]),
        FloatOperation::Add => (-0.0, &[0, 1]),
        FloatOperation::Subtract => (0.0, &[1]),
        _ => (0.0, &[]),
    };
    for (&side, neutral) in sides.iter().zip(std::iter::repeat(to_bits(neutral, width)).map_while(|bits| bits)) {
        let is_neutral = terms.with_constant(Op::Eq, arguments[side], neutral);
        result = Real {
            value: terms.ite(is_neutral, arguments[1 - side], result.value),
            is_known: terms.or(is_neutral, result.is_known),
        };
    }
    for point in points {
        let Some(value) = apply(operation, &point, terms.width(arguments[0]), width) else { continue };
        let is_here = arguments.iter().zip(point).fold(Term::TRUE, |all, (&argument, value)| {
            let equal = terms.with_constant(Op::Eq, argument, value);
            terms.and(all, equal)
        });
        let value = terms.constant(width, value);
        result = Real { value: terms.ite(is_here, value, result.value), is_known: terms.or(is_here, result.is_known) };
    }
    result
}

/// A double has more than twice the digits of a float, so rounding twice does no harm.
fn apply(operation: FloatOperation, arguments: &[u128], from: u32, width: u32) -> Option<u128> {
    let number = |index: usize| match from {
        32 => Some(f64::from(f32::from_bits(arguments[index] as u32))),
        64 => Some(f64::from_bits(arguments[index] as u64)),
        _ => None,
    };
    let result = match operation {
        FloatOperation::FromInteger { signed } => match (signed, width) {
            (true, 32) => (to_signed(from, arguments[0]) as f32).into(),
            (true, _) => to_signed(from, arguments[0]) as f64,
            (false, 32) => (arguments[0] as f32).into(),
            (false, _) => arguments[0] as f64,
        },
        FloatOperation::Add => number(0)? + number(1)?,
        FloatOperation::Subtract => number(0)? - number(1)?,
        FloatOperation::Multiply => number(0)? * number(1)?,
        FloatOperation::Divide => number(0)? / number(1)?,
        // The compiler may round the product or not.
        FloatOperation::MultiplyAdd if width == 32 => f64::from((number(0)? * number(1)?) as f32) + number(2)?,
        FloatOperation::MultiplyAdd => number(0)? * number(1)? + number(2)?,
        FloatOperation::Narrow => number(0)?,
        FloatOperation::Floor => number(0)?.floor(),
        FloatOperation::Ceiling => number(0)?.ceil(),
        FloatOperation::Truncate => number(0)?.trunc(),
        FloatOperation::Round => number(0)?.round(),
        FloatOperation::RoundToEven => number(0)?.round_ties_even(),
        FloatOperation::Smaller => number(0)?.min(number(1)?),
        FloatOperation::Larger => number(0)?.max(number(1)?),
        FloatOperation::CopySign => number(0)?.copysign(number(1)?),
        FloatOperation::SquareRoot => number(0)?.sqrt(),
    };
    to_bits(result, width)
}

fn to_bits(number: f64, width: u32) -> Option<u128> {
    match width {
        32 => Some((number as f32).to_bits().into()),
        64 => Some(number.to_bits().into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_constants(computation: Computation, bits: u128, from: u32, width: u32) -> u128 {
        let mut terms = Terms::default();
        let arguments = [terms.constant(from, bits), Term::FALSE];
        let result = compute(&mut terms, computation, &arguments, width, false);
        terms.as_constant(result.value).unwrap()
    }

    #[test]
    fn exact_operations_agree_with_the_machine() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..2000 {
            let x = (random.u32(..) >> random.u32(..32) << random.u32(..8)).max(1);
            let of_x = |computation| on_constants(computation, x.into(), 32, 32) as u32;
            assert_eq!(of_x(Computation::CountZeros { leading: true }), x.leading_zeros());
            assert_eq!(of_x(Computation::CountZeros { leading: false }), x.trailing_zeros());
            assert_eq!(of_x(Computation::CountOnes), x.count_ones());
            assert_eq!(of_x(Computation::SwapBytes), x.swap_bytes());
            let tiny = (x & 0x7f_ffff).max(1);
            let widened = on_constants(Computation::WidenSubnormal, tiny.into(), 32, 64);
            assert_eq!(f64::from_bits(widened as u64), f64::from(f32::from_bits(tiny)));
            let number = (x as f32 - 1000.0) * [1e-9, 0.37, 1e6][random.usize(..3)];
            assert_eq!(
                on_constants(Computation::FloatToInteger, number.to_bits().into(), 32, 64) as i64,
                number as i64
            );
        }
    }
}
