//! Floats are their bits. Signs and comparisons are exact, and arithmetic is uninterpreted but for a few identities.

use solver_shim::{Op as Gate, Term, mask, sign_bit, to_signed};
use stack_ir::{Conversion, FloatOperation, Op};

use crate::symbolic::{Atom, Space};

const FROM_INTEGER: &str = "from integer";

pub struct Class {
    pub is_nan: Term,
    pub is_infinite: Term,
}

pub fn compute(space: &mut Space, op: Op, operands: &[Term], width: u32) -> Option<Term> {
    use FloatOperation::*;
    Some(match (op, operands) {
        (Op::CompareFloats(relations), &[a, b]) => compare(space, relations, a, b),
        (Op::Convert(Conversion::NegateFloat), &[a]) => space.math.with(Gate::Xor, a, sign_bit(width)),
        (Op::Convert(Conversion::WidenFloat) | Op::Float(Narrow), &[a]) => {
            let constant = number(space, a).and_then(|it| from_number(space, width, it));
            constant.unwrap_or_else(|| space.uninterpreted("resize float", &[a], width))
        }
        (Op::Convert(Conversion::FloatToInteger { signed }), &[a]) => {
            let fits = |it: &f64| (0.0..=(mask(width) >> 1) as f64 / 2.0).contains(it);
            match number(space, a).filter(fits) {
                Some(it) => space.math.constant(width, it as u128),
                None => space.uninterpreted(if signed { "to signed" } else { "to unsigned" }, &[a], width),
            }
        }
        (Op::Float(FromInteger { signed }), &[a]) if space.math.width(a) < 128 => {
            let wide = space.math.resize(a, 128, signed);
            let small = space.math.as_constant(wide).and_then(|it| i32::try_from(to_signed(128, it)).ok());
            let constant = small.and_then(|it| from_number(space, width, it.into()));
            constant.unwrap_or_else(|| space.uninterpreted(FROM_INTEGER, &[wide], width))
        }
        (Op::Float(Subtract), &[a, b]) => {
            let negated = space.math.with(Gate::Xor, b, sign_bit(width));
            commutative(space, Add, a, negated)
        }
        (Op::Float(operation @ (Add | Multiply)), &[a, b]) => commutative(space, operation, a, b),
        (Op::Float(Divide), &[a, b]) => {
            let is_power_of_two = |it: &f64| it.to_bits() << 12 == 0 && (1e-30..1e30).contains(&it.abs());
            match number(space, b).filter(is_power_of_two).and_then(|it| from_number(space, width, 1.0 / it)) {
                Some(inverse) => commutative(space, Multiply, a, inverse),
                None => space.uninterpreted("divide", operands, width),
            }
        }
        (Op::Float(operation), _) => space.uninterpreted(&format!("{operation:?}"), operands, width),
        _ => return None,
    })
}

/// With one rounding or two.
pub fn multiply_and_add(space: &mut Space, a: Term, b: Term, c: Term) -> Term {
    if let Some((other, _)) = [(a, b), (b, a)].into_iter().find(|pair| number(space, pair.1) == Some(1.0)) {
        return commutative(space, FloatOperation::Add, other, c);
    }
    let [a, b] = sorted(space, a, b);
    space.uninterpreted("multiply and add", &[a, b, c], space.math.width(c))
}

/// The same two terms in whichever order they are given.
fn sorted(space: &mut Space, a: Term, b: Term) -> [Term; 2] {
    let (older, newer) = (a.min(b), a.max(b));
    let is_sorted = space.math.less(older, newer, false);
    [space.math.ite(is_sorted, older, newer), space.math.ite(is_sorted, newer, older)]
}

pub fn magnitude(space: &mut Space, a: Term) -> Term {
    let width = space.math.width(a);
    space.math.with(Gate::And, a, mask(width) >> 1)
}

pub fn classify(space: &mut Space, a: Term) -> Class {
    let Some(infinity) = infinity(space.math.width(a)) else {
        return Class { is_nan: space.uninterpreted("nan", &[a], 1), is_infinite: space.uninterpreted("inf", &[a], 1) };
    };
    let size = magnitude(space, a);
    Class { is_nan: space.math.exceeds(size, infinity), is_infinite: space.math.with(Gate::Eq, size, infinity) }
}

fn infinity(width: u32) -> Option<u128> {
    let fraction = [(16, 10), (32, 23), (64, 52), (128, 112)].into_iter().find(|format| format.0 == width)?.1;
    Some(mask(width - 1) & !mask(fraction))
}

fn compare(space: &mut Space, relations: u8, a: Term, b: Term) -> Term {
    let nans = [a, b].map(|it| classify(space, it).is_nan);
    let (less, greater) = (is_less(space, a, b), is_less(space, b, a));
    let [when_equal, when_greater, when_less, when_unordered] =
        [1, 2, 4, 8].map(|bit| if relations & bit == 0 { Term::FALSE } else { Term::TRUE });
    let math = &mut space.math;
    let (unordered, not_less) = (math.any(nans), math.ite(greater, when_greater, when_equal));
    let ordered = math.ite(less, when_less, not_less);
    math.ite(unordered, when_unordered, ordered)
}

/// For numbers.
fn is_less(space: &mut Space, a: Term, b: Term) -> Term {
    if infinity(space.math.width(a)).is_none() {
        return space.uninterpreted("less", &[a, b], 1);
    }
    let [a, b] = [a, b].map(|it| {
        let size = magnitude(space, it);
        let (is_negative, negated) = (space.math.is_negative(it), space.math.negate(size));
        space.math.ite(is_negative, negated, size)
    });
    space.math.less(a, b, true)
}

fn commutative(space: &mut Space, operation: FloatOperation, a: Term, b: Term) -> Term {
    let (width, adds) = (space.math.width(a), operation == FloatOperation::Add);
    let (a, b) = if space.math.as_constant(a).is_some() { (b, a) } else { (a, b) };
    // Doubles have enough digits that rounding twice gives what floats would.
    let folded = number(space, a).zip(number(space, b)).map(|(x, y)| if adds { x + y } else { x * y });
    if let Some(constant) = folded.and_then(|it| from_number(space, width, it)) {
        return constant;
    }
    match number(space, b) {
        Some(it) if it.to_bits() == if adds { -0.0 } else { 1.0f64 }.to_bits() => a,
        // No integer becomes a negative zero.
        Some(0.0)
            if adds && matches!(space.atom(a), Some(Atom::Apply { function, .. }) if **function == *FROM_INTEGER) =>
        {
            a
        }
        Some(2.0) if !adds => commutative(space, FloatOperation::Add, a, a),
        _ => {
            let sorted = sorted(space, a, b);
            space.uninterpreted(if adds { "add" } else { "multiply" }, &sorted, width)
        }
    }
}

fn number(space: &Space, a: Term) -> Option<f64> {
    match (space.math.width(a), space.math.as_constant(a)?) {
        (32, bits) => Some(f32::from_bits(bits as u32).into()),
        (64, bits) => Some(f64::from_bits(bits as u64)),
        _ => None,
    }
}

fn from_number(space: &mut Space, width: u32, number: f64) -> Option<Term> {
    match width {
        _ if number.is_nan() => None,
        32 => Some(space.math.constant(32, (number as f32).to_bits().into())),
        64 => Some(space.math.constant(64, number.to_bits().into())),
        _ => None,
    }
}
