//! Copies `getelementptr`, with a step for each index.

use smallvec::smallvec;
use stack_ir::{self as ir, Conversion, Op, Operator, Relation, Step, Type};

use super::copier::{Copier, Lanes, across};
use super::shape::{Exact, Shape, Unmodelled};
use crate::lift::operations::step;
use crate::llvm::Value;
use crate::llvm::bridge::{self, FlagFacts};

pub fn address<'m>(copier: &mut Copier<'_, 'm>, address: Value<'m>, shape: &Shape, operands: &[Lanes]) -> Exact<Lanes> {
    let flags = bridge::flag_facts(address.bridge());
    if address.opcode().is_none() {
        let mut bytes = 0;
        if !bridge::constant_offset(copier.lifter.table.module.0, address.bridge(), &mut bytes) {
            return Err(Unmodelled("it has a constant address that is not modelled"));
        }
        return Ok(smallvec![add_bytes(copier, operands[0][0], bytes, flags.in_bounds)]);
    }
    let steps = (1..operands.len() as u32).map(|operand| step(&mut copier.lifter, address, operand));
    let steps: Vec<Step> = steps.collect::<Option<_>>().ok_or(Unmodelled("it has a scalable vector"))?;
    let lanes = (0..shape.lanes.len()).map(|lane| {
        let operands = across(operands, lane);
        let is_idle = steps.len() > 1 && copier.op(operands[1]) == Op::ZERO;
        let indices = steps.iter().zip(&operands[1..]).skip(is_idle.into());
        indices.fold(operands[0], |base, (&step, &index)| take_step(copier, &flags, step, base, index))
    });
    Ok(lanes.collect())
}

pub fn add_bytes(copier: &mut Copier, base: ir::Value, bytes: i64, in_bounds: bool) -> ir::Value {
    if bytes == 0 {
        return base;
    }
    let index = copier.constant(Type::Integer(copier.width(base) as u8), bytes as u128);
    copier.lifter.append(Op::Offset { step: Step::Stride { size: 1 }, in_bounds }, copier.ty(base), &[base, index])
}

fn take_step(copier: &mut Copier, flags: &FlagFacts, step: Step, base: ir::Value, mut index: ir::Value) -> ir::Value {
    let (op, ty) = (Op::Offset { step, in_bounds: flags.in_bounds }, copier.ty(base));
    let integer = Type::Integer(copier.width(base) as u8);
    let (result, size) = match step {
        Step::Member { offset, .. } => {
            index = copier.constant(integer, 1);
            (copier.lifter.append(op, ty, &[base]), offset)
        }
        Step::Element { size, .. } | Step::Stride { size } => {
            if copier.width(index) > copier.width(base) {
                index = copier.convert(Conversion::Unsigned, index, integer);
            }
            // Within an object, only a step backwards wraps without a sign.
            if copier.keeps_promises
                && flags.in_bounds
                && flags.no_unsigned_wrap
                && size > 0
                && may_be_negative(copier, index)
            {
                let is_negative = copier.is_negative(index);
                index = copier.poison_if(is_negative, index);
            }
            (copier.lifter.append(op, ty, &[base, index]), size)
        }
    };
    if !copier.keeps_promises || flags.in_bounds || !(flags.no_signed_wrap || flags.no_unsigned_wrap) {
        return result;
    }
    let (must_not_overflow, must_not_wrap) = (flags.no_signed_wrap, flags.no_unsigned_wrap);
    let multiply = Op::Arithmetic { operator: Operator::Mul, must_not_overflow, must_not_wrap, is_exact: false };
    let factors = [copier.convert(Conversion::Signed, index, integer), copier.constant(integer, size.into())];
    let bytes = copier.lifter.append(multiply, integer, &factors);
    let (goes_back, is_below) = (copier.is_negative(bytes), copier.compare(Relation::Less, false, result, base));
    let is_broken = match (must_not_overflow, must_not_wrap) {
        (true, true) => copier.arithmetic(Operator::Or, goes_back, is_below),
        (true, false) => copier.arithmetic(Operator::Xor, goes_back, is_below),
        // The product takes part only because it may be poison.
        (false, _) => copier.select(goes_back, is_below, is_below),
    };
    copier.poison_if(is_broken, result)
}

fn may_be_negative(copier: &Copier, index: ir::Value) -> bool {
    match (copier.op(index), copier.lifter.function.operands(index)) {
        (Op::Convert(Conversion::Unsigned), &[narrow]) => copier.width(narrow) >= copier.width(index),
        _ => copier.number(index).is_none_or(|number| number >> (copier.width(index) - 1) != 0),
    }
}
