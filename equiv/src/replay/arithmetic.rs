//! Operations on integers, with their flags and their unknown bits.

use solver_shim::{mask, sign_bit, to_signed};
use stack_ir::{Comparison, Operator, Relation};

use super::datum::{Datum, Flaw, Halt, Rules};

#[derive(Clone, Copy)]
pub struct Flags {
    pub must_not_overflow: bool,
    pub must_not_wrap: bool,
    pub is_exact: bool,
}

/// The result of an operation one of whose operands is not known.
pub fn vague(rules: Rules, width: u32, operands: &[Datum]) -> Result<Datum, Halt> {
    if operands.iter().any(|it| it.flaw == Some(Flaw::Poison)) {
        Ok(Datum::POISON)
    } else if rules == Rules::Machine {
        Ok(Datum::unknown(width))
    } else {
        Err(Halt::Doubt("an unknown value is used"))
    }
}

/// Whether a sum, difference or product does not fit.
pub fn overflows(operator: Operator, signed: bool, width: u32, a: u128, b: u128) -> bool {
    if signed {
        let (a, b) = (to_signed(width, a), to_signed(width, b));
        let exact = match operator {
            Operator::Add => a.checked_add(b),
            Operator::Sub => a.checked_sub(b),
            _ => a.checked_mul(b),
        };
        exact.is_none_or(|exact| to_signed(width, exact as u128) != exact)
    } else {
        let exact = match operator {
            Operator::Add => a.checked_add(b),
            Operator::Sub => a.checked_sub(b),
            _ => a.checked_mul(b),
        };
        exact.is_none_or(|exact| exact > mask(width))
    }
}

/// A divisor is not zero, and a count is less than the width.
#[inline]
pub fn wrapping(operator: Operator, width: u32, a: u128, b: u128) -> u128 {
    let signed = |bits| to_signed(width, bits);
    let bits = match operator {
        Operator::Add => a.wrapping_add(b),
        Operator::Sub => a.wrapping_sub(b),
        Operator::Mul => a.wrapping_mul(b),
        Operator::UDiv => a / b,
        Operator::URem => a % b,
        Operator::SDiv => signed(a).wrapping_div(signed(b)) as u128,
        Operator::SRem => signed(a).wrapping_rem(signed(b)) as u128,
        Operator::Shl => a << b,
        Operator::LShr => a >> b,
        Operator::AShr => (signed(a) >> b) as u128,
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Xor => a ^ b,
    };
    bits & mask(width)
}

#[inline]
pub fn compute(rules: Rules, operator: Operator, flags: Flags, width: u32, [a, b]: [&Datum; 2]) -> Result<Datum, Halt> {
    use Operator::*;
    if matches!(operator, UDiv | URem | SDiv | SRem) {
        if b.decisive()? == 0 {
            return Err(Halt::Undefined("divides by zero"));
        }
        if matches!(operator, SDiv | SRem) && b.bits == mask(width) && a.decisive()? == sign_bit(width) {
            return Err(Halt::Undefined("overflows"));
        }
    }
    if matches!(operator, Shl | LShr | AShr) && b.is_known() && b.bits >= width.into() {
        return rules.breach("shifts by too many bits");
    }
    if !a.is_known() || !b.is_known() {
        return partly_known(rules, operator, flags, width, [a, b]);
    }
    let (a, b) = (a.bits, b.bits);
    let bits = wrapping(operator, width, a, b);
    let is_broken = rules != Rules::Machine
        && match operator {
            Add | Sub | Mul => {
                (flags.must_not_overflow && overflows(operator, true, width, a, b))
                    || (flags.must_not_wrap && overflows(operator, false, width, a, b))
            }
            Shl => {
                (flags.must_not_overflow && wrapping(AShr, width, bits, b) != a)
                    || (flags.must_not_wrap && bits >> b != a)
            }
            LShr | AShr => flags.is_exact && wrapping(Shl, width, bits, b) != a,
            UDiv | SDiv => flags.is_exact && wrapping(Mul, width, bits, b) != a,
            URem | SRem | And | Or | Xor => false,
        };
    match is_broken {
        true if flags.is_exact => rules.breach("divides with a remainder where there must be none"),
        true => rules.breach("overflows"),
        false => Ok(Datum::number(bits)),
    }
}

/// Bit-fields and padding are set, cleared and moved beside bits that are uninitialised.
fn partly_known(
    rules: Rules,
    operator: Operator,
    flags: Flags,
    width: u32,
    [a, b]: [&Datum; 2],
) -> Result<Datum, Halt> {
    let has_flags = rules != Rules::Machine && (flags.must_not_overflow || flags.must_not_wrap || flags.is_exact);
    let unknown = match operator {
        _ if a.flaw.is_some() || b.flaw.is_some() || has_flags => return vague(rules, width, &[*a, *b]),
        Operator::And => (a.unknown | b.unknown) & (a.bits | a.unknown) & (b.bits | b.unknown),
        Operator::Or => (a.unknown | b.unknown) & !(a.bits | b.bits),
        Operator::Shl | Operator::LShr | Operator::AShr if b.is_known() => wrapping(operator, width, a.unknown, b.bits),
        _ => return vague(rules, width, &[*a, *b]),
    };
    Ok(Datum { unknown, ..Datum::number(wrapping(operator, width, a.bits, b.bits) & !unknown) })
}

#[inline]
pub fn holds(comparison: Comparison, width: u32, a: u128, b: u128) -> bool {
    let order = if comparison.signed { to_signed(width, a).cmp(&to_signed(width, b)) } else { a.cmp(&b) };
    match comparison.relation {
        Relation::Equal => order.is_eq(),
        Relation::Unequal => order.is_ne(),
        Relation::Less => order.is_lt(),
        Relation::AtMost => order.is_le(),
        Relation::Greater => order.is_gt(),
        Relation::AtLeast => order.is_ge(),
    }
}

/// Compares a number that is known only by its sign, or not to be zero, with a constant.
pub fn holds_by_sign(comparison: Comparison, width: u32, a: &Datum, b: &Datum) -> Option<bool> {
    if !a.is_nonzero || !b.is_plain() || ![0, 1, mask(width)].contains(&b.bits) {
        return None;
    }
    let samples = [1, 2, sign_bit(width) - 1, sign_bit(width), mask(width) - 1, mask(width)];
    let mut answers =
        samples.into_iter().filter(|it| it & !a.unknown == a.bits).map(|it| holds(comparison, width, it, b.bits));
    let first = answers.next()?;
    answers.all(|answer| answer == first).then_some(first)
}

pub fn resize(datum: &Datum, from: u32, to: u32, signed: bool) -> Datum {
    let resize = |bits| (if signed { to_signed(from, bits) as u128 } else { bits }) & mask(to);
    Datum { unknown: resize(datum.unknown), flaw: datum.flaw, ..Datum::number(resize(datum.bits)) }
}
