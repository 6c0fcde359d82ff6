//! Value ranges, and how each operator maps its operands' ranges to its own.

use crate::op::Op;
use crate::semantics::{evaluate, mask, sign_bit, to_signed};

/// Inclusive limits on one value, read as unsigned and as signed. Both hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub unsigned: (u128, u128),
    pub signed: (i128, i128),
}

impl Bounds {
    #[inline]
    pub(crate) fn any(width: u32) -> Bounds {
        let largest = (mask(width) >> 1) as i128;
        Bounds { unsigned: (0, mask(width)), signed: (-largest - 1, largest) }
    }

    #[inline]
    pub(crate) fn exactly(width: u32, value: u128) -> Bounds {
        let signed = to_signed(width, value);
        Bounds { unsigned: (value, value), signed: (signed, signed) }
    }

    pub(crate) fn from_unsigned(width: u32, low: u128, high: u128) -> Bounds {
        let one_sign = (low ^ high) & sign_bit(width) == 0;
        let signed = if one_sign { (to_signed(width, low), to_signed(width, high)) } else { Bounds::any(width).signed };
        Bounds { unsigned: (low, high), signed }
    }

    pub(crate) fn from_signed(width: u32, low: i128, high: i128) -> Bounds {
        let all = mask(width);
        let unsigned = if (low < 0) == (high < 0) { (low as u128 & all, high as u128 & all) } else { (0, all) };
        Bounds { unsigned, signed: (low, high) }
    }

    #[inline]
    pub fn only_value(&self) -> Option<u128> {
        (self.unsigned.0 == self.unsigned.1).then_some(self.unsigned.0)
    }

    #[inline]
    pub fn contains(&self, width: u32, value: u128) -> bool {
        (self.unsigned.0..=self.unsigned.1).contains(&value)
            && (self.signed.0..=self.signed.1).contains(&to_signed(width, value))
    }

    /// The values in both ranges, or `None` if there are none.
    pub(crate) fn intersect(&self, width: u32, other: &Bounds) -> Option<Bounds> {
        let (low, high) = (self.unsigned.0.max(other.unsigned.0), self.unsigned.1.min(other.unsigned.1));
        let (least, most) = (self.signed.0.max(other.signed.0), self.signed.1.min(other.signed.1));
        // Each sign's half is one interval under both readings.
        let piece = |from: i128, to: i128| {
            let piece = (low.max(from as u128 & mask(width)), high.min(to as u128 & mask(width)));
            (from <= to && piece.0 <= piece.1).then_some(piece)
        };
        match (piece(least.max(0), most), piece(least, most.min(-1))) {
            (None, None) => None,
            (Some((low, high)), None) | (None, Some((low, high))) => Some(Bounds::from_unsigned(width, low, high)),
            (Some(positive), Some(negative)) => Some(Bounds {
                unsigned: (positive.0, negative.1),
                signed: (to_signed(width, negative.0), positive.1 as i128),
            }),
        }
    }

    /// The range of `op`'s result. `from` is the width of its first operand.
    pub(crate) fn of(op: Op, width: u32, from: u32, operands: [&Bounds; 3]) -> Bounds {
        if operands[..op.arity()].iter().all(|operand| operand.only_value().is_some()) {
            return Bounds::exactly(width, evaluate(op, width, from, operands.map(|operand| operand.unsigned.0)));
        }
        let [a, b, c] = operands;
        let any = Bounds::any(width);
        let ((a_low, a_high), (b_low, b_high)) = (a.unsigned, b.unsigned);
        let unsigned = |low, high| Bounds::from_unsigned(width, low, high);
        let signed = |low, high| Bounds::from_signed(width, low, high);
        let decided = |yes: bool, no: bool| unsigned(yes.into(), (!no).into());
        let overflow = |arithmetic| {
            let (least, most) = Bounds::any(from).signed;
            let exact = exact_signed(arithmetic, a, b);
            exact.map_or(any, |(low, high)| decided(low > most || high < least, low >= least && high <= most))
        };
        let fits = |&(low, high): &(i128, i128)| low >= any.signed.0 && high <= any.signed.1;
        let all_ones_up_to = |value: u128| u128::MAX.checked_shr(value.leading_zeros()).unwrap_or(0);
        let small_shift = b_high < width.into();
        match op {
            Op::Not => {
                Bounds { unsigned: (!a_high & mask(width), !a_low & mask(width)), signed: (!a.signed.1, !a.signed.0) }
            }
            Op::ZeroExtend => unsigned(a_low, a_high),
            Op::SignExtend => signed(a.signed.0, a.signed.1),
            Op::Truncate if a_high <= mask(width) => unsigned(a_low, a_high),
            Op::Truncate if fits(&a.signed) => signed(a.signed.0, a.signed.1),
            Op::And => unsigned(0, a_high.min(b_high)),
            Op::Or => unsigned(a_low.max(b_low), all_ones_up_to(a_high | b_high)),
            Op::Xor => unsigned(0, all_ones_up_to(a_high | b_high)),
            Op::Add | Op::Sub | Op::Mul => {
                let by_unsigned = exact_unsigned(op, a, b).filter(|range| range.1 <= mask(width));
                let by_signed = exact_signed(op, a, b).filter(fits);
                match (by_unsigned, by_signed) {
                    (Some(unsigned), Some(signed)) => Bounds { unsigned, signed },
                    (Some((low, high)), None) => unsigned(low, high),
                    (None, Some((low, high))) => signed(low, high),
                    (None, None) => any,
                }
            }
            Op::UDiv if b_low > 0 => unsigned(a_low / b_high, a_high / b_low),
            Op::URem => unsigned(0, if b_low > 0 { a_high.min(b_high - 1) } else { a_high }),
            Op::SDiv if b.signed.0 > 0 => {
                let ((least, most), (small, large)) = (a.signed, b.signed);
                signed((least / small).min(least / large), (most / small).max(most / large))
            }
            Op::SRem if b.signed.0 > 0 => {
                signed(a.signed.0.clamp(1 - b.signed.1, 0), a.signed.1.clamp(0, b.signed.1 - 1))
            }
            Op::Shl if small_shift && a_high <= mask(width) >> b_high => unsigned(a_low << b_low, a_high << b_high),
            Op::LShr if small_shift => unsigned(a_low >> b_high, a_high >> b_low),
            Op::LShr => unsigned(0, a_high),
            Op::AShr => {
                let ((least, most), fewest, furthest) = (a.signed, b_low.min(127), b_high.min(127));
                signed((least >> fewest).min(least >> furthest), (most >> fewest).max(most >> furthest))
            }
            Op::Eq => {
                decided(false, a_high < b_low || b_high < a_low || a.signed.1 < b.signed.0 || b.signed.1 < a.signed.0)
            }
            Op::Ult => decided(a_high < b_low, a_low >= b_high),
            Op::Slt => decided(a.signed.1 < b.signed.0, a.signed.0 >= b.signed.1),
            Op::SignedAddOverflows => overflow(Op::Add),
            Op::SignedSubOverflows => overflow(Op::Sub),
            Op::SignedMulOverflows => overflow(Op::Mul),
            Op::UnsignedMulOverflows => {
                exact_unsigned(Op::Mul, a, b).map_or(any, |(low, high)| decided(low > mask(from), high <= mask(from)))
            }
            Op::Ite if a_low == 1 => *b,
            Op::Ite if a_high == 0 => *c,
            Op::Ite => Bounds {
                unsigned: (b_low.min(c.unsigned.0), b_high.max(c.unsigned.1)),
                signed: (b.signed.0.min(c.signed.0), b.signed.1.max(c.signed.1)),
            },
            _ => any,
        }
    }
}

/// The range of a sum, difference or product of unsigned values, if it never leaves `u128`.
fn exact_unsigned(op: Op, a: &Bounds, b: &Bounds) -> Option<(u128, u128)> {
    let (a, b) = (a.unsigned, b.unsigned);
    Some(match op {
        Op::Add => (a.0.checked_add(b.0)?, a.1.checked_add(b.1)?),
        Op::Sub => (a.0.checked_sub(b.1)?, a.1.checked_sub(b.0)?),
        _ => (a.0.checked_mul(b.0)?, a.1.checked_mul(b.1)?),
    })
}

/// The range of a sum, difference or product of signed values, if it never leaves `i128`.
pub(crate) fn exact_signed(op: Op, a: &Bounds, b: &Bounds) -> Option<(i128, i128)> {
    let (a, b) = (a.signed, b.signed);
    Some(match op {
        Op::Add => (a.0.checked_add(b.0)?, a.1.checked_add(b.1)?),
        Op::Sub => (a.0.checked_sub(b.1)?, a.1.checked_sub(b.0)?),
        _ => {
            let corners = [a.0.checked_mul(b.0)?, a.0.checked_mul(b.1)?, a.1.checked_mul(b.0)?, a.1.checked_mul(b.1)?];
            (corners.into_iter().min()?, corners.into_iter().max()?)
        }
    })
}
