//! Operations on `float` and `double`. A result that depends on the compiler's or the processor's choice is `None`.

use std::cmp::Ordering;

use solver_shim::{mask, sign_bit, to_signed};
use stack_ir::FloatOperation;

use super::datum::{Datum, Halt, Rules};

pub fn decode(width: u32, bits: u128) -> Option<f64> {
    match width {
        32 => Some(f32::from_bits(bits as u32).into()),
        64 => Some(f64::from_bits(bits as u64)),
        _ => None,
    }
}

/// A NaN may have any sign and payload.
pub fn encode(width: u32, number: f64) -> Option<u128> {
    match width {
        _ if number.is_nan() => None,
        32 => Some((number as f32).to_bits().into()),
        64 => Some(number.to_bits().into()),
        _ => None,
    }
}

/// `from` is the width of the first operand. Rounding to `double` and then to `float` is exact for all that do so.
pub fn evaluate(operation: FloatOperation, from: u32, width: u32, bits: [u128; 3]) -> Option<u128> {
    let operand = |index: usize| decode(from, bits[index]);
    let number = match operation {
        FloatOperation::FromInteger { signed } => match (signed, width) {
            (true, 32) => (to_signed(from, bits[0]) as f32).into(),
            (false, 32) => (bits[0] as f32).into(),
            (true, _) => to_signed(from, bits[0]) as f64,
            (false, _) => bits[0] as f64,
        },
        FloatOperation::Add => operand(0)? + operand(1)?,
        FloatOperation::Subtract => operand(0)? - operand(1)?,
        FloatOperation::Multiply => operand(0)? * operand(1)?,
        FloatOperation::Divide => operand(0)? / operand(1)?,
        FloatOperation::MultiplyAdd => {
            let (a, b, c) = (operand(0)?, operand(1)?, operand(2)?);
            let (fused, apart) = match width {
                32 => ((a as f32).mul_add(b as f32, c as f32).into(), (a as f32 * b as f32 + c as f32).into()),
                _ => (a.mul_add(b, c), a * b + c),
            };
            return encode(width, fused).filter(|&bits| Some(bits) == encode(width, apart));
        }
        FloatOperation::Narrow => operand(0)?,
        FloatOperation::Floor => operand(0)?.floor(),
        FloatOperation::Ceiling => operand(0)?.ceil(),
        FloatOperation::Truncate => operand(0)?.trunc(),
        FloatOperation::Round => operand(0)?.round(),
        FloatOperation::RoundToEven => operand(0)?.round_ties_even(),
        FloatOperation::SquareRoot => operand(0)?.sqrt(),
        FloatOperation::CopySign => operand(0)?.copysign(operand(1)?),
        FloatOperation::Smaller | FloatOperation::Larger => {
            return match operand(0)?.partial_cmp(&operand(1)?)? {
                Ordering::Equal => (bits[0] == bits[1]).then_some(bits[0]),
                order => Some(bits[usize::from(order.is_lt() == (operation == FloatOperation::Larger))]),
            };
        }
    };
    encode(width, number)
}

pub fn negate(width: u32, bits: u128) -> Option<u128> {
    decode(width, bits).filter(|number| !number.is_nan()).map(|_| bits ^ sign_bit(width))
}

pub fn compare(relations: u8, width: u32, a: u128, b: u128) -> Option<u128> {
    let relation = match decode(width, a)?.partial_cmp(&decode(width, b)?) {
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        Some(Ordering::Less) => 4,
        None => 8,
    };
    Some((relations & relation != 0).into())
}

pub fn to_integer(rules: Rules, signed: bool, from: u32, width: u32, bits: u128) -> Result<Datum, Halt> {
    let whole = decode(from, bits).ok_or(Halt::Doubt("a floating-point format is not modelled"))?.trunc();
    let limit = 2f64.powi((width - u32::from(signed)) as i32);
    if !(if signed { -limit } else { 0.0 }..limit).contains(&whole) {
        return rules.breach("converts a number that does not fit");
    }
    Ok(Datum::number(if signed { whole as i128 as u128 & mask(width) } else { whole as u128 }))
}
