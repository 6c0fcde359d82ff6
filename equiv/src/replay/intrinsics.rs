//! LLVM's functions on integers.

use solver_shim::{mask, sign_bit, to_signed};
use stack_ir::Operator;

use super::arithmetic::{overflows, wrapping};
use super::callee::Intrinsic;
use super::datum::{Datum, Halt, Rules};

/// The result's lanes, of which only a checked operation has two. `width` is that of the first argument.
pub fn evaluate(
    rules: Rules,
    intrinsic: Intrinsic,
    (width, result_width): (u32, u32),
    [a, b, c]: [u128; 3],
) -> Result<[Datum; 2], Halt> {
    let order = |signed| if signed { to_signed(width, a).cmp(&to_signed(width, b)) } else { a.cmp(&b) };
    let (spare, is_flagged) = (128 - width, b != 0 && rules != Rules::Machine);
    let count = (c % u128::from(width)) as u32;
    let bits = match intrinsic {
        Intrinsic::Absolute if is_flagged && a == sign_bit(width) => return Ok([rules.breach("overflows")?; 2]),
        Intrinsic::LeadingZeros | Intrinsic::TrailingZeros if is_flagged && a == 0 => {
            return Ok([rules.breach("counts the zeros of zero")?; 2]);
        }
        Intrinsic::Checked { operator, signed } => {
            let lanes = [wrapping(operator, width, a, b), overflows(operator, signed, width, a, b).into()];
            return Ok(lanes.map(Datum::number));
        }
        Intrinsic::Identity => a,
        Intrinsic::Absolute => to_signed(width, a).unsigned_abs(),
        Intrinsic::Least { signed } => [a, b][usize::from(order(signed).is_gt())],
        Intrinsic::Greatest { signed } => [a, b][usize::from(order(signed).is_lt())],
        Intrinsic::Order { signed } => order(signed) as i128 as u128,
        Intrinsic::Ones => a.count_ones().into(),
        Intrinsic::LeadingZeros => (a.leading_zeros() - spare).into(),
        Intrinsic::TrailingZeros => a.trailing_zeros().min(width).into(),
        Intrinsic::SwapBytes => a.swap_bytes() >> spare,
        Intrinsic::ReverseBits => a.reverse_bits() >> spare,
        Intrinsic::FunnelLeft if count == 0 => a,
        Intrinsic::FunnelLeft => a << count | b >> (width - count),
        Intrinsic::FunnelRight if count == 0 => b,
        Intrinsic::FunnelRight => a << (width - count) | b >> count,
        Intrinsic::Saturating { operator, signed } => match (overflows(operator, signed, width, a, b), signed) {
            (false, _) => wrapping(operator, width, a, b),
            (true, true) => sign_bit(width) - u128::from(a < sign_bit(width)),
            (true, false) if operator == Operator::Sub => 0,
            (true, false) => u128::MAX,
        },
    };
    Ok([Datum::number(bits & mask(result_width)), Datum::ZERO])
}
