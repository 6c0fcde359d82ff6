//! LLVM's intrinsics that compute a value.

use solver_shim::{Op as Gate, Term, mask, sign_bit};
use stack_ir::{Operator, Value};
use stack_kinds::Kind;

use super::arithmetic::{gate, overflows};
use super::floats;
use super::machine::Machine;
use super::thread::Register;
use crate::symbolic::Algebra;

/// Functions of floats that are left uninterpreted.
const OF_FLOATS: &str = "fma sqrt floor ceil trunc round roundeven rint nearbyint lround llround lrint llrint \
                         minnum maxnum minimum maximum sin cos tan exp exp2 exp10 log log2 log10 pow powi ldexp is.fpclass";

/// The result of the running call, if `name` is such an intrinsic, less `llvm.`.
pub fn compute(machine: &mut Machine, name: &str) -> Option<Register> {
    let (width, count) = (machine.program.width(machine.site)?, machine.program.function.operands(machine.site).len());
    let operands: Vec<Register> = (1..count).map(|index| machine.operand(index)).collect();
    let bits: Vec<Term> = operands.iter().map(|operand| operand.bits).collect();
    let (stem, mut own) = (name.split('.').next()?, Term::FALSE);
    let bits = match (stem, &bits[..]) {
        ("expect" | "launder" | "strip" | "threadlocal" | "annotation" | "ptr", &[a, ..]) => a,
        ("smax" | "smin" | "umax" | "umin", &[a, b]) => {
            let is_less = machine.math().less(a, b, stem.starts_with('s'));
            if stem.ends_with("min") { machine.math().ite(is_less, a, b) } else { machine.math().ite(is_less, b, a) }
        }
        ("scmp" | "ucmp", &[a, b]) => {
            let [greater, less] = [(b, a), (a, b)].map(|(x, y)| {
                let holds = machine.math().less(x, y, stem == "scmp");
                machine.math().resize(holds, width, false)
            });
            machine.math().subtract(greater, less)
        }
        ("abs", &[a, is_poison]) => {
            own = machine.if_counted(Kind::AbsOverflow, "the absolute value does not overflow", |math| {
                let is_smallest = math.with(Gate::Eq, a, sign_bit(width));
                math.and(is_poison, is_smallest)
            });
            absolute(machine.math(), a)
        }
        ("ctlz" | "cttz", &[a, is_poison]) => {
            own = machine.if_counted(Kind::BuiltinZero, "the argument is not zero", |math| {
                let is_zero = math.is_zero(a);
                math.and(is_poison, is_zero)
            });
            count_zeros(machine.math(), a, stem == "ctlz")
        }
        ("ctpop", &[a]) => {
            let math = machine.math();
            let total = (0..width).fold(math.constant(8, 0), |total, at| {
                let bit = math.extract(a, at, 1);
                let bit = math.resize(bit, 8, false);
                math.add(total, bit)
            });
            math.resize(total, width, false)
        }
        ("bswap", &[a]) => machine.math().swap_bytes(a),
        ("bitreverse", &[a]) => {
            let all: Vec<Term> = (0..width).rev().map(|at| machine.math().extract(a, at, 1)).collect();
            machine.math().concatenate(&all)
        }
        ("fshl" | "fshr", &[high, low, count]) => funnel(machine.math(), high, low, count, stem == "fshl"),
        ("sadd" | "ssub" | "uadd" | "usub", &[a, b]) if name.contains(".sat") => saturate(machine.math(), stem, a, b)?,
        ("ptrmask", &[a, b]) if machine.math().width(b) == width => machine.math().binary(Gate::And, a, b),
        ("fabs", &[a]) => floats::magnitude(&mut machine.engine.space, a),
        ("copysign", &[a, b]) => {
            let (size, sign) =
                (floats::magnitude(&mut machine.engine.space, a), machine.math().with(Gate::And, b, sign_bit(width)));
            machine.math().binary(Gate::Or, size, sign)
        }
        ("fmuladd", &[a, b, c]) => floats::multiply_and_add(&mut machine.engine.space, a, b, c),
        _ => {
            let is_named = |known: &&str| name.strip_prefix(known).is_some_and(|rest| rest.starts_with('.'));
            machine.engine.space.uninterpreted(OF_FLOATS.split_whitespace().find(is_named)?, &bits, width)
        }
    };
    let poison = machine.math().any(operands.iter().map(|operand| operand.poison).chain([own]));
    Some(Register { bits, poison })
}

/// The result, and whether it overflowed, of a call such as `sadd.with.overflow`.
pub fn with_overflow(machine: &mut Machine, name: &str, call: Value, index: u32) -> Option<Register> {
    let (operator, signed) = operator_of(name.split_once(".with.overflow")?.0)?;
    let part = std::mem::replace(&mut machine.site, call);
    let (a, b) = (machine.operand(1), machine.operand(2));
    machine.site = part;
    let math = machine.math();
    let bits = match index {
        0 => math.binary(gate(operator), a.bits, b.bits),
        _ => overflows(math, operator, a.bits, b.bits, signed),
    };
    Some(Register { bits, poison: math.or(a.poison, b.poison) })
}

pub fn absolute(math: &mut Algebra, a: Term) -> Term {
    let (is_negative, negated) = (math.is_negative(a), math.scale(a, u128::MAX));
    math.ite(is_negative, negated, a)
}

fn operator_of(stem: &str) -> Option<(Operator, bool)> {
    let all = [("add", Operator::Add), ("sub", Operator::Sub), ("mul", Operator::Mul)];
    Some((all.into_iter().find(|pair| stem.get(1..) == Some(pair.0))?.1, stem.starts_with('s')))
}

fn saturate(math: &mut Algebra, stem: &str, a: Term, b: Term) -> Option<Term> {
    let ((operator, signed), width) = (operator_of(stem)?, math.width(a));
    let limit = if signed {
        let [smallest, largest] = [sign_bit(width), mask(width) >> 1].map(|it| math.constant(width, it));
        let is_negative = math.is_negative(a);
        math.ite(is_negative, smallest, largest)
    } else {
        math.constant(width, if operator == Operator::Add { u128::MAX } else { 0 })
    };
    let (exceeds, exact) = (overflows(math, operator, a, b, signed), math.binary(gate(operator), a, b));
    Some(math.ite(exceeds, limit, exact))
}

fn count_zeros(math: &mut Algebra, a: Term, from_the_top: bool) -> Term {
    let width = math.width(a);
    (0..width).rev().fold(math.constant(width, width.into()), |later, zeros| {
        let is_set = math.extract(a, if from_the_top { width - 1 - zeros } else { zeros }, 1);
        let count = math.constant(width, zeros.into());
        math.ite(is_set, count, later)
    })
}

/// A shift by the whole width gives zero.
fn funnel(math: &mut Algebra, high: Term, low: Term, count: Term, is_left: bool) -> Term {
    let width = math.width(high);
    let (count, whole) = (math.with(Gate::URem, count, width.into()), math.constant(width, width.into()));
    let rest = math.subtract(whole, count);
    let (left, right) = if is_left { (count, rest) } else { (rest, count) };
    let (upper, lower) = (math.binary(Gate::Shl, high, left), math.binary(Gate::LShr, low, right));
    math.binary(Gate::Or, upper, lower)
}
