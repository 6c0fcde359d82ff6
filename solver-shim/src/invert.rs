//! Runs one gate backwards for the local search. These are guesses: evaluation has the last word.

use fastrand::Rng;

use crate::bounds::Bounds;
use crate::circuit::{Circuit, Gate};
use crate::op::Op;
use crate::semantics::{mask, sign_bit, to_signed};

/// An operand of `gate` to change, and a value for it that moves the gate towards `wanted`.
pub(crate) fn wanted_operand(circuit: &Circuit, gate: &Gate, wanted: u128, random: &mut Rng) -> (usize, u128) {
    let [a, b, c] = gate.operands;
    let allows = |at: usize, value| circuit.bounds[at].contains(circuit.gates[at].width, value);
    match gate.op {
        Op::Not => (a, !wanted & mask(gate.width)),
        Op::ZeroExtend | Op::SignExtend => (a, wanted & mask(gate.from)),
        Op::Truncate => (a, circuit.values[a] & !mask(gate.width) | wanted),
        Op::Ite => {
            let (taken, other) = if circuit.values[a] == 1 { (b, c) } else { (c, b) };
            let flipped = circuit.values[a] ^ 1;
            let tempting = circuit.values[other] == wanted || random.u8(..3) == 0;
            if allows(a, flipped) && (!allows(taken, wanted) || (tempting && random.u8(..5) > 0)) {
                (a, flipped)
            } else {
                (taken, wanted)
            }
        }
        _ => {
            // The newer operand is the one that fewer other conditions depend on.
            let first = usize::from((b > a) == (random.u8(..4) > 0));
            let movable = [first, 1 - first].map(|side| (side, gate.operands[side]));
            let mut movable = movable.into_iter().filter(|&(_, at)| {
                circuit.gates[at].op != Op::Constant
                    && circuit.bounds[at].only_value().is_none_or(|value| value != circuit.values[at])
            });
            for (side, at) in movable.clone() {
                let operand = Operand { side, now: circuit.values[at], bounds: &circuit.bounds[at], width: gate.from };
                match operand.inverse(gate.op, circuit.values[gate.operands[1 - side]], wanted, random) {
                    Some(value) if value != operand.now && allows(at, value) => return (at, value),
                    _ => {}
                }
            }
            let at = movable.next().map_or(a, |(_, at)| at);
            (at, nearest_within(&circuit.bounds[at], gate.from, telling_value(gate.from, wanted, random)))
        }
    }
}

/// `value` if the range has it, and otherwise the end of the range that is closer to zero.
pub(crate) fn nearest_within(bounds: &Bounds, width: u32, value: u128) -> u128 {
    let (least, most) = bounds.signed;
    let clamped = to_signed(width, value).clamp(least, most) as u128 & mask(width);
    if bounds.contains(width, clamped) { clamped } else { bounds.unsigned.0 }
}

/// A value of the sort that flips comparisons: small, extreme, a power of two, or arbitrary.
fn telling_value(width: u32, wanted: u128, random: &mut Rng) -> u128 {
    let value = match random.u8(..10) {
        0 | 1 => random.u128(..3),
        2..=4 => random.u128(..) & mask(random.u32(1..=12)),
        5 => wanted,
        6 => random.u128(1..4).wrapping_neg(),
        7 => sign_bit(width) - random.u128(..2),
        8 => 1 << random.u32(..width),
        _ => random.u128(..),
    };
    value & mask(width)
}

struct Operand<'a> {
    /// 0 for the left operand, 1 for the right.
    side: usize,
    now: u128,
    bounds: &'a Bounds,
    width: u32,
}

impl Operand<'_> {
    /// A value that makes `op` give `wanted` while the other operand stays `other`.
    fn inverse(&self, op: Op, other: u128, wanted: u128, random: &mut Rng) -> Option<u128> {
        let (width, left) = (self.width, self.side == 0);
        let (all, signed_other, signed_wanted) = (mask(width), to_signed(width, other), to_signed(width, wanted));
        let small_shift = other < width.into();
        let value = match op {
            Op::And if wanted & !other == 0 => self.now & !other | wanted,
            Op::And if self.now & wanted != wanted => self.now | wanted,
            Op::Or if other & !wanted == 0 => self.now & other | wanted & !other,
            Op::Or if self.now & !wanted != 0 => self.now & wanted,
            Op::Xor => wanted ^ other,
            Op::Add => wanted.wrapping_sub(other),
            Op::Sub if left => wanted.wrapping_add(other),
            Op::Sub => other.wrapping_sub(wanted),
            Op::Mul => {
                let quotient = signed_wanted.checked_div(signed_other)?;
                let rounding = if signed_wanted % signed_other == 0 { 0 } else { random.i128(-1..=1) };
                quotient.wrapping_add(rounding) as u128
            }
            Op::UDiv | Op::SDiv if left => wanted.wrapping_mul(other),
            Op::UDiv => other.checked_div(wanted).unwrap_or(other.wrapping_add(1)),
            Op::SDiv => signed_other.checked_div(signed_wanted).unwrap_or(signed_other.wrapping_add(1)) as u128,
            Op::URem | Op::SRem if left && wanted < other => wanted.wrapping_add(other.wrapping_mul(random.u128(..3))),
            Op::URem | Op::SRem if !left && other > wanted && other - wanted > wanted => other - wanted,
            Op::URem | Op::SRem if !left && wanted != 0 => wanted.wrapping_add(random.u128(1..64)),
            Op::Shl if left && small_shift => {
                (wanted >> other).wrapping_add((wanted & !(all << other) != 0 && random.bool()).into())
            }
            Op::Shl if !left => wanted.leading_zeros().abs_diff(other.leading_zeros()) as u128 + random.u128(..2),
            Op::LShr | Op::AShr if left && small_shift => wanted << other | self.now & !(all << other),
            Op::LShr | Op::AShr if !left => wanted.leading_zeros().checked_sub(other.leading_zeros())?.into(),
            Op::Eq if wanted == 1 => other,
            Op::Eq if width == 1 => !other,
            Op::Eq => self.beside(other, self.bounds.unsigned, other >= self.bounds.unsigned.1, true, random)?,
            Op::Ult => self.beside(other, self.bounds.unsigned, left == (wanted == 1), wanted == 1, random)?,
            Op::Slt => {
                // Flipping the sign bit turns the signed order into the unsigned one.
                let biased = |value: i128| (value as u128 ^ sign_bit(width)) & all;
                let range = (biased(self.bounds.signed.0), biased(self.bounds.signed.1));
                self.beside(biased(signed_other), range, left == (wanted == 1), wanted == 1, random)? ^ sign_bit(width)
            }
            _ if op.is_predicate() && wanted == 0 => random.u128(..4),
            _ if op.is_predicate() => sign_bit(width) - random.u128(..2),
            _ => return None,
        };
        Some(value & all)
    }

    /// A value in `range` below or above `pivot`, mostly close to it.
    fn beside(&self, pivot: u128, range: (u128, u128), below: bool, strictly: bool, random: &mut Rng) -> Option<u128> {
        let gap = u128::from(strictly);
        let (low, high) = if below {
            (range.0, range.1.min(pivot.checked_sub(gap)?))
        } else {
            (range.0.max(pivot.checked_add(gap)?), range.1)
        };
        let room = high.checked_sub(low)?;
        let distance = match random.u8(..16) {
            0..=5 => 0,
            6..=13 => random.u128(..=room.min(mask(random.clone().u32(1..=10)))),
            14 => random.u128(..=room),
            _ => room,
        };
        Some(if below { high - distance } else { low + distance })
    }
}
