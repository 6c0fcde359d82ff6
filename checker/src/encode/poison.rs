//! An operation that gives poison does no harm where its result is thrown away.

use smallvec::SmallVec;
use solver_shim::Term;
use stack_ir::{Op, Value};

use super::builder::Builder;
use crate::effects::Gives;
use crate::unit::Unit;

/// How many instructions of one expression are looked at.
const LARGEST_EXPRESSION: usize = 16;

type Expression = SmallVec<[Value; LARGEST_EXPRESSION]>;

pub(super) fn select(builder: &mut Builder, operands: &[Value]) -> Option<Term> {
    let (condition, a, b) = (builder.used(operands[0])?, builder.term(operands[1])?, builder.term(operands[2])?);
    let otherwise = builder.out.terms.not(condition);
    guard(builder, operands[1], condition, &[operands[0], operands[2]]);
    guard(builder, operands[2], otherwise, &operands[..2]);
    builder.expose_all(&operands[1..]);
    let chosen = builder.out.terms.ite(condition, a, b);
    if builder.width() == Some(8) {
        builder.choices.insert(chosen, builder.current);
    }
    Some(chosen)
}

pub(super) fn freeze(builder: &mut Builder, operand: Value) -> Option<Term> {
    guard(builder, operand, Term::FALSE, &[]);
    builder.term(operand)
}

/// Makes the hazards of computing `value` hold only if it `is_used`, unless `others` need the same work.
fn guard(builder: &mut Builder, value: Value, is_used: Term, others: &[Value]) {
    let (shared, mut own) = (expression(builder.unit, others), expression(builder.unit, &[value]));
    own.retain(|part| !shared.contains(part));
    let Some(&earliest) = own.iter().min() else { return };
    let recent = builder.out.hazards.iter().rev().take_while(|hazard| hazard.site.block == builder.site.block);
    let count = recent.take_while(|hazard| hazard.instruction >= earliest).count();
    builder.guard_hazards(count, is_used, |hazard| own.contains(&hazard.instruction));
}

/// The operations that compute `roots`, back to the variables and memory that they read.
fn expression(unit: Unit, roots: &[Value]) -> Expression {
    let is_operation = |&value: &Value| match unit.function.op(value) {
        Op::Arithmetic { .. } | Op::Convert(_) | Op::Compare(_) | Op::Offset { .. } | Op::Select => true,
        _ => unit.effects(value).is_some_and(|effects| matches!(effects.gives, Gives::Abs | Gives::Computed(_))),
    };
    let (mut parts, mut next): (Expression, _) = (roots.iter().copied().filter(is_operation).collect(), 0);
    while next < parts.len().min(LARGEST_EXPRESSION) {
        parts.extend(unit.function.operands(parts[next]).iter().copied().filter(is_operation));
        next += 1;
    }
    parts
}
