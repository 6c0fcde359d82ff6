//! What each operator computes on concrete values. A value is kept in the low bits of a `u128`.

use crate::op::Op;

/// The largest unsigned value of this width.
#[inline]
pub fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

/// The bit pattern of the smallest signed value of this width.
#[inline]
pub fn sign_bit(width: u32) -> u128 {
    1 << (width - 1)
}

#[inline]
pub fn to_signed(width: u32, value: u128) -> i128 {
    ((value << (128 - width)) as i128) >> (128 - width)
}

/// Applies `op`. `from` is the width of the first operand, and `width` that of the result.
#[inline]
pub fn evaluate(op: Op, width: u32, from: u32, [a, b, c]: [u128; 3]) -> u128 {
    let signed = |value| to_signed(from, value);
    let overflows = |exact: Option<i128>| u128::from(exact.is_none_or(|value| signed(value as u128) != value));
    let result = match op {
        Op::Constant | Op::Variable => unreachable!("leaves have no operands"),
        Op::Not => !a,
        Op::ZeroExtend | Op::Truncate => a,
        Op::SignExtend => signed(a) as u128,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b).unwrap_or(u128::MAX),
        Op::URem => a.checked_rem(b).unwrap_or(a),
        Op::SDiv if b == 0 && signed(a) < 0 => 1,
        Op::SDiv if b == 0 => u128::MAX,
        Op::SDiv => signed(a).wrapping_div(signed(b)) as u128,
        Op::SRem if b == 0 => a,
        Op::SRem => signed(a).wrapping_rem(signed(b)) as u128,
        Op::Shl | Op::LShr if b >= width.into() => 0,
        Op::Shl => a << b,
        Op::LShr => a >> b,
        Op::AShr => (signed(a) >> b.min(127)) as u128,
        Op::Eq => (a == b).into(),
        Op::Ult => (a < b).into(),
        Op::Slt => (signed(a) < signed(b)).into(),
        Op::SignedAddOverflows => overflows(signed(a).checked_add(signed(b))),
        Op::SignedSubOverflows => overflows(signed(a).checked_sub(signed(b))),
        Op::SignedMulOverflows => overflows(signed(a).checked_mul(signed(b))),
        Op::UnsignedMulOverflows => a.checked_mul(b).is_none_or(|product| product > mask(from)).into(),
        Op::Ite if a != 0 => b,
        Op::Ite => c,
    };
    result & mask(width)
}
