//! Spells out what flags, attributes and metadata promise, as requirements or as poison.

use stack_ir::{self as ir, Contract, Conversion, Op, Operator, Relation, Requirement, Type};

use super::copier::{Copier, Lanes};
use super::shape::{Exact, Unmodelled};
use crate::lift::lifter::Operands;
use crate::llvm::Value;
use crate::llvm::bridge::{self, ContractFacts, FlagFacts, ValuePromises};

/// LLVM's masks for classes of floats.
const NAN: u32 = 0x3;
const INFINITE: u32 = 0x204;

/// What a promise is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Parameter(u32),
    Argument(u32),
    Result,
    Returned,
    Loaded,
}

/// The lanes of a value, under what the function, call or load that is `owner` promises of it.
pub fn apply(copier: &mut Copier, owner: Value, subject: Subject, lanes: &[ir::Value]) -> Exact<Lanes> {
    if !copier.keeps_promises {
        return Ok(lanes.into());
    }
    let index = if let Subject::Parameter(index) | Subject::Argument(index) = subject { index } else { u32::MAX };
    let promises = bridge::value_promises(owner.bridge(), index);
    let [no_nan, no_infinity] = [NAN, INFINITE].map(|class| promises.excluded_classes & class != 0);
    if ![0, NAN, INFINITE, NAN | INFINITE].contains(&promises.excluded_classes) {
        return Err(Unmodelled("it rules out a class of floats that is not modelled"));
    }
    require_finite(copier, no_nan, no_infinity, lanes);
    let apply = |&lane: &ir::Value| match copier.ty(lane) {
        Type::Pointer { .. } => apply_to_pointer(copier, &promises, subject, lane),
        Type::Integer(_) => apply_to_integer(copier, &promises, lane),
        _ => lane,
    };
    let lanes: Lanes = lanes.iter().map(apply).collect();
    let may_be_unset = |&lane: &ir::Value| {
        !matches!(copier.op(lane), Op::Constant { .. } | Op::Global { .. } | Op::Slot { .. } | Op::Argument)
    };
    let must_be_set: Operands = lanes.iter().copied().filter(may_be_unset).collect();
    if promises.is_set && !must_be_set.is_empty() {
        copier.require(Op::RequireSet, &must_be_set);
    }
    Ok(lanes)
}

/// What is left of a function's or a call's promises, which only an edit can be held to.
pub fn contract(copier: &Copier, owner: Value) -> Contract {
    if !copier.keeps_promises {
        return Contract::default();
    }
    let ContractFacts { convention, promises } = bridge::contract_facts(owner.bridge());
    Contract { convention, promises }
}

fn apply_to_pointer(copier: &mut Copier, promises: &ValuePromises, subject: Subject, pointer: ir::Value) -> ir::Value {
    let (is_slot, known_alignment) = match copier.op(pointer) {
        Op::Slot { alignment, .. } => (true, alignment.into()),
        Op::Global { id, offset: 0 } => (false, copier.lifter.table.symbols.globals[id].alignment),
        _ => (false, 1),
    };
    let is_non_null =
        !is_slot && (promises.is_non_null || (promises.is_dereferenceable && !copier.lifter.null_is_valid));
    let is_aligned = u64::from(promises.alignment) > known_alignment.max(1);
    let is_object = promises.is_dereferenceable || promises.alignment > 1;
    let requirement = match subject {
        Subject::Parameter(_) if is_object => Requirement::ObjectParameter,
        Subject::Parameter(_) => Requirement::Parameter,
        Subject::Argument(_) if is_object => Requirement::ObjectArgument,
        Subject::Argument(_) => Requirement::Argument,
        Subject::Result | Subject::Loaded => Requirement::Result,
        Subject::Returned => Requirement::Returned,
    };
    // C's results lack `noundef`, but C leaves a broken promise about one undefined all the same.
    let is_strict = promises.is_set || matches!(subject, Subject::Result | Subject::Returned);
    let mut result = pointer;
    if is_non_null && is_strict {
        copier.require(Op::RequireNonNull(requirement), &[pointer]);
    } else if is_non_null {
        let is_null = copier.compare_with(Relation::Equal, pointer, 0);
        result = copier.poison_if(is_null, result);
    }
    if is_aligned && (is_strict || promises.is_accessed) {
        copier.require(Op::RequireAlignment(promises.alignment), &[pointer]);
    } else if is_aligned {
        let address = copier.bits(pointer);
        let excess = copier.arithmetic_with(Operator::And, address, (promises.alignment - 1).into());
        let is_misaligned = copier.compare_with(Relation::Unequal, excess, 0);
        result = copier.poison_if(is_misaligned, result);
    }
    result
}

fn apply_to_integer(copier: &mut Copier, promises: &ValuePromises, integer: ir::Value) -> ir::Value {
    let width = copier.width(integer);
    promises.gaps.iter().fold(integer, |result, gap| {
        let [first, last] = [gap.first, gap.last].map(|[low, high]| u128::from(high) << 64 | u128::from(low));
        let low = last.wrapping_add(1) & u128::MAX >> (128 - width);
        if promises.is_set && width <= 64 && low != first {
            copier.require(Op::RequireRange { low: low as u64, end: first as u64 }, &[integer]);
            return result;
        }
        let distance = copier.arithmetic_with(Operator::Sub, integer, first);
        let is_inside = copier.compare_with(Relation::AtMost, distance, last.wrapping_sub(first));
        copier.poison_if(is_inside, result)
    })
}

/// The result of an operation, under those of its flags that the IR lacks.
pub fn apply_flags(copier: &mut Copier, flags: &FlagFacts, operands: &[ir::Value], plain: ir::Value) -> ir::Value {
    if !copier.keeps_promises {
        return plain;
    }
    let mut faults = Operands::new();
    if flags.is_disjoint {
        let shared = copier.arithmetic(Operator::And, operands[0], operands[1]);
        faults.push(copier.compare_with(Relation::Unequal, shared, 0));
    }
    if flags.is_non_negative {
        faults.push(copier.is_negative(operands[0]));
    }
    if flags.has_same_sign {
        let [a, b] = [operands[0], operands[1]].map(|operand| copier.is_negative(operand));
        faults.push(copier.arithmetic(Operator::Xor, a, b));
    }
    for (is_promised, back) in
        [(flags.no_signed_wrap, Conversion::Signed), (flags.no_unsigned_wrap, Conversion::Unsigned)]
    {
        if is_promised {
            let restored = copier.convert(back, plain, copier.ty(operands[0]));
            faults.push(copier.compare(Relation::Unequal, false, restored, operands[0]));
        }
    }
    faults.into_iter().fold(plain, |result, is_broken| copier.poison_if(is_broken, result))
}

/// Of those values that are floats.
pub fn require_finite(copier: &mut Copier, no_nan: bool, no_infinity: bool, values: &[ir::Value]) {
    let floats: Operands = values.iter().copied().filter(|&value| matches!(copier.ty(value), Type::Float(_))).collect();
    if copier.keeps_promises && (no_nan || no_infinity) && !floats.is_empty() {
        copier.require(Op::RequireFinite { no_nan, no_infinity }, &floats);
    }
}
