//! Instructions that compute a value from their operands, and what they require of those.

use solver_shim::{Op as Gate, Term, mask, sign_bit};
use stack_ir::{Comparison, Conversion, Op, Operator, Relation};
use stack_kinds::Kind;

use super::floats;
use super::machine::{Machine, Unmodelled};
use super::setting::Side;
use super::thread::Register;
use crate::pair::{Change, Origin};
use crate::symbolic::Algebra;

pub fn compute(machine: &mut Machine, op: Op) -> Result<Register, Unmodelled> {
    let width = machine.program.width(machine.site).ok_or("it has a value of a type that is not modelled")?;
    if op == Op::Select && is_promise(machine) {
        return Ok(promised(machine));
    }
    let count = machine.program.function.operands(machine.site).len();
    let operands: Vec<Register> = (0..count).map(|index| machine.operand(index)).collect();
    let bits: Vec<Term> = operands.iter().map(|operand| operand.bits).collect();
    let mut poison = machine.math().any(operands.iter().map(|operand| operand.poison));
    let bits = match (op, &bits[..]) {
        (Op::Arithmetic { operator, .. }, &[a, b]) => {
            let own = promises(machine, op, a, b);
            poison = machine.math().or(poison, own);
            result(machine, operator, a, b)
        }
        (Op::Compare(comparison), &[a, b]) => compare(machine.math(), comparison, a, b),
        (Op::Convert(Conversion::Unsigned), &[a]) => machine.math().resize(a, width, false),
        (Op::Convert(Conversion::Signed), &[a]) => machine.math().resize(a, width, true),
        (Op::Select, &[condition, a, b]) => {
            let chosen = machine.math().ite(condition, operands[1].poison, operands[2].poison);
            poison = machine.math().or(operands[0].poison, chosen);
            machine.math().ite(condition, a, b)
        }
        // The first version may give any value, so it gives the one that wrapping does.
        (Op::Freeze, &[a]) if !machine.is_audited() => return Ok(Register::of(a)),
        (Op::Freeze, &[a]) => {
            let any = machine.math().variable(width);
            return Ok(Register::of(machine.math().ite(poison, any, a)));
        }
        (Op::Opaque(number), _) => machine.engine.space.uninterpreted(&format!("opaque {number}"), &bits, width),
        (Op::Convert(Conversion::FloatToInteger { signed }), &[a]) => {
            let fits = machine.engine.space.uninterpreted(&format!("fits {width} {signed}"), &[a], 1);
            let own = machine.promise(Kind::FloatCast, "the number fits the integer type", |math| math.not(fits));
            poison = machine.math().or(poison, own);
            floats::compute(&mut machine.engine.space, op, &bits, width)
                .ok_or("it has a conversion that is not modelled")?
        }
        _ => floats::compute(&mut machine.engine.space, op, &bits, width)
            .ok_or("it has an operation that is not modelled")?,
    };
    Ok(Register { bits, poison })
}

/// Processors disagree on an oversized shift and a division by zero, so unless those are ruled out they give anything.
fn result(machine: &mut Machine, operator: Operator, a: Term, b: Term) -> Term {
    use Operator::*;
    let (plain, width) = (machine.math().binary(gate(operator), a, b), machine.math().width(a));
    let kind = match operator {
        Shl | LShr | AShr => Kind::OversizedShift,
        UDiv | SDiv | URem | SRem => Kind::DivisionByZero,
        Add | Sub | Mul | And | Or | Xor => return plain,
    };
    let assumptions = &machine.engine.assumptions;
    // An edit's own were ruled out with all assumptions, of whatever kind.
    let is_open = match machine.setting.change {
        Change::Optimisation => assumptions.withholds(kind),
        Change::Edit => assumptions.allowed.is_some(),
    };
    if !is_open {
        return plain;
    }
    let math = machine.math();
    let is_undefined = if kind == Kind::OversizedShift { math.exceeds(b, (width - 1).into()) } else { math.is_zero(b) };
    let any = machine.engine.space.uninterpreted(&format!("undefined {operator:?}"), &[a, b], width);
    machine.math().ite(is_undefined, any, plain)
}

pub fn compare(math: &mut Algebra, Comparison { relation, signed }: Comparison, a: Term, b: Term) -> Term {
    match relation {
        Relation::Equal => math.eq(a, b),
        Relation::Unequal => math.ne(a, b),
        Relation::Less => math.less(a, b, signed),
        Relation::AtMost => math.at_most(a, b, signed),
        Relation::Greater => math.less(b, a, signed),
        Relation::AtLeast => math.at_most(b, a, signed),
    }
}

/// Whether the running `Select` is how the export spells a flag: poison if it is broken, and otherwise the value.
fn is_promise(machine: &Machine) -> bool {
    let has_promises = machine.side == Side::First || machine.setting.change == Change::Edit;
    has_promises && machine.program.function.op(machine.program.operand(machine.site, 1)) == Op::Poison
}

fn promised(machine: &mut Machine) -> Register {
    let (is_broken, value, program) = (machine.operand(0), machine.operand(2), machine.program);
    // The only order that clang promises is that an unsigned index does not lead backwards.
    let (kind, message) = match (program.version.origin, program.function.op(program.operand(machine.site, 0))) {
        (Origin::Source, Op::Compare(Comparison { relation: Relation::Less, .. })) => {
            (Kind::PointerOverflow, "the pointer arithmetic does not wrap")
        }
        _ => (Kind::InvalidValue, "the value is what its flag or attribute promises"),
    };
    let own = machine.if_counted(kind, message, |_| is_broken.bits);
    Register { bits: value.bits, poison: machine.math().any([is_broken.poison, value.poison, own]) }
}

pub fn require(machine: &mut Machine, op: Op) {
    for index in 0..machine.program.function.operands(machine.site).len() {
        let value = machine.operand(index).bits;
        match op {
            Op::RequireRange { low, end } => {
                machine.hazard(Kind::InvalidValue, "the value is one of its type", |math| {
                    let (shifted, count) = (math.offset(value, u128::from(low).wrapping_neg()), end.wrapping_sub(low));
                    let is_inside = math.with(Gate::Ult, shifted, count.into());
                    math.not(is_inside)
                })
            }
            Op::RequireNonNull(_) => {
                machine.hazard(Kind::NullArgument, "the pointer is not null, as declared", |math| math.is_zero(value));
            }
            Op::RequireAlignment(bytes) => require_alignment(machine, value, bytes),
            Op::RequireFinite { no_nan, no_infinity } => {
                let class = floats::classify(&mut machine.engine.space, value);
                machine.hazard(Kind::FiniteMath, "the number is finite", |math| {
                    math.any(no_nan.then_some(class.is_nan).into_iter().chain(no_infinity.then_some(class.is_infinite)))
                });
            }
            _ => _ = machine.sure_operand(index),
        }
    }
}

pub fn require_alignment(machine: &mut Machine, pointer: Term, bytes: u32) {
    let before = machine.facts.len();
    machine.hazard(Kind::Misaligned, "the pointer is aligned", |math| {
        let low = math.with(Gate::And, pointer, bytes.saturating_sub(1).into());
        math.is_nonzero(low)
    });
    machine.engine.oracle.contexts.minor.extend(&machine.facts[before..]);
}

/// Whether an addition, subtraction, multiplication or left shift loses bits.
pub fn overflows(math: &mut Algebra, operator: Operator, a: Term, b: Term, signed: bool) -> Term {
    match (operator, signed) {
        (Operator::Add, true) => math.binary(Gate::SignedAddOverflows, a, b),
        (Operator::Sub, true) => math.binary(Gate::SignedSubOverflows, a, b),
        (Operator::Mul, true) => math.binary(Gate::SignedMulOverflows, a, b),
        (Operator::Mul, false) => math.binary(Gate::UnsignedMulOverflows, a, b),
        (Operator::Sub, false) => math.less(a, b, false),
        (Operator::Add, false) => {
            let room = math.apply(Gate::Not, math.width(b), &[b]);
            math.less(room, a, false)
        }
        _ => {
            let shifted = math.binary(Gate::Shl, a, b);
            let back = math.binary(if signed { Gate::AShr } else { Gate::LShr }, shifted, b);
            math.ne(back, a)
        }
    }
}

/// Gives when the result is poison although the operands are not.
fn promises(machine: &mut Machine, op: Op, a: Term, b: Term) -> Term {
    use Operator::*;
    let Op::Arithmetic { operator, must_not_overflow, must_not_wrap, is_exact } = op else { return Term::FALSE };
    let (width, mut poisons) = (machine.math().width(a), Vec::new());
    if matches!(operator, UDiv | SDiv | URem | SRem) {
        machine.sure_operand(1);
        machine.hazard(Kind::DivisionByZero, "the divisor is not zero", |math| math.is_zero(b));
    }
    if matches!(operator, SDiv | SRem) {
        machine.hazard(Kind::SignedOverflow, "the division does not overflow", |math| {
            let extremes = [math.with(Gate::Eq, a, sign_bit(width)), math.with(Gate::Eq, b, mask(width))];
            math.all(extremes)
        });
    }
    if matches!(operator, Shl | LShr | AShr) {
        let message = "the count of the shift is less than the width";
        poisons.push(machine.promise(Kind::OversizedShift, message, |math| math.exceeds(b, (width - 1).into())));
    }
    if must_not_overflow {
        let message = "the signed arithmetic does not overflow";
        poisons.push(machine.promise(Kind::SignedOverflow, message, |math| overflows(math, operator, a, b, true)));
    }
    if must_not_wrap {
        let message = "the arithmetic does not wrap, as its flag says";
        poisons.push(machine.promise(Kind::SignedOverflow, message, |math| overflows(math, operator, a, b, false)));
    }
    if is_exact {
        poisons.push(machine.promise(
            Kind::UnrelatedPointers,
            "the difference is a whole number of elements",
            |math| {
                let result = math.binary(gate(operator), a, b);
                let back = math.binary(if matches!(operator, UDiv | SDiv) { Gate::Mul } else { Gate::Shl }, result, b);
                math.ne(back, a)
            },
        ));
    }
    machine.math().any(poisons)
}

pub fn gate(operator: Operator) -> Gate {
    match operator {
        Operator::Add => Gate::Add,
        Operator::Sub => Gate::Sub,
        Operator::Mul => Gate::Mul,
        Operator::UDiv => Gate::UDiv,
        Operator::SDiv => Gate::SDiv,
        Operator::URem => Gate::URem,
        Operator::SRem => Gate::SRem,
        Operator::Shl => Gate::Shl,
        Operator::LShr => Gate::LShr,
        Operator::AShr => Gate::AShr,
        Operator::And => Gate::And,
        Operator::Or => Gate::Or,
        Operator::Xor => Gate::Xor,
    }
}
