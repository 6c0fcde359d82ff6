//! Copies calls, and makes calls of what only an unknown function can stand for.

use smallvec::smallvec;
use stack_ir::{self as ir, Call, Op, Requirement, Returns, Type};

use super::copier::{Copier, Lanes, across};
use super::memory::{self, Layout};
use super::promises::{self, Subject};
use super::shape::{Exact, Lane, Shape, Unmodelled};
use super::{values, vectors};
use crate::lift::operations::call_flags;
use crate::llvm::Value;
use crate::llvm::bridge::{self, CallKind};

const PURE: Call = Call { writes_memory: false, reads_memory: false, returns: Returns::Always, may_be_builtin: false };
/// Can be seen from outside, but leaves memory alone.
pub const EVENT: Call = Call { returns: Returns::Maybe, ..PURE };
pub const ANYTHING: Call = Call { writes_memory: true, reads_memory: true, ..EVENT };

#[derive(Default)]
pub struct Called {
    /// None if it was spelled out, or became several calls.
    pub call: Option<ir::Value>,
    pub lanes: Lanes,
}

/// The result is not yet under its promises, which an `invoke` that throws does not make.
pub fn call<'m>(copier: &mut Copier<'_, 'm>, call: Value<'m>) -> Exact<Called> {
    let (facts, exact) = (bridge::call_facts(call.bridge()), bridge::exact_call_facts(call.bridge()));
    let callee = call.operand(call.operand_count() - 1);
    let intrinsic = if exact.kind == CallKind::Intrinsic { callee.name() } else { String::new() };
    if exact.kind == CallKind::Remark {
        return Ok(Called::default());
    } else if exact.kind == CallKind::Identity {
        return Ok(Called { call: None, lanes: values::lanes(copier, call.operand(0))? });
    } else if exact.kind == CallKind::Forwards {
        return Err(Unmodelled("it passes on its arguments where they lie"));
    } else if ["llvm.masked.", "llvm.vp."].iter().any(|prefix| intrinsic.starts_with(prefix)) {
        return Err(Unmodelled("it has a masked vector operation"));
    } else if intrinsic.starts_with("llvm.experimental.constrained.") {
        return Err(Unmodelled("it depends on the floating-point environment"));
    } else if intrinsic.starts_with("llvm.lifetime.") {
        let slot = call.operand(facts.argument_count - 1);
        if copier.is_promoted(slot) {
            memory::forget(copier, slot);
            return Ok(Called::default());
        }
    }
    require_bundles(copier, call, intrinsic == "llvm.assume")?;
    let (shape, arguments) = (copier.shape(call)?, arguments(copier, call, facts.argument_count)?);
    let flat: Lanes = arguments.iter().flatten().copied().collect();
    let (flags, own) = (bridge::flag_facts(call.bridge()), bridge::instruction_facts(call.bridge()));
    promises::require_finite(
        copier,
        flags.no_nan || own.assumes_number,
        flags.no_infinity || own.assumes_no_infinity,
        &flat,
    );
    match exact.kind {
        CallKind::Assembly => return made_up(copier, call, ANYTHING, &flat),
        CallKind::PureAssembly => return made_up(copier, call, PURE, &flat),
        _ => {}
    }
    if let Some(result) = vectors::reduce(copier, &intrinsic, &flat) {
        return Ok(Called { call: None, lanes: smallvec![result] });
    }
    let callee = values::lanes(copier, callee)?[0];
    let mut flags = call_flags(&copier.lifter, call, &facts, callee);
    flags.may_be_builtin &= !exact.is_no_builtin;
    match arguments.first().map(Lanes::len) {
        Some(count @ 2..) if exact.kind == CallKind::Elementwise => {
            Ok(Called { call: None, lanes: elementwise(copier, flags, callee, &arguments, &shape, count) })
        }
        _ => {
            let called = append(copier, flags, callee, &flat, &shape);
            if exact.kind == CallKind::Ordinary {
                let contract = promises::contract(copier, call);
                copier.calls.extend(called.call.map(|call| (call, contract)));
            }
            Ok(called)
        }
    }
}

pub fn result(copier: &mut Copier, call: Value, lanes: &[ir::Value]) -> Exact<Lanes> {
    // What is promised of a thread's variable holds of any variable.
    if bridge::exact_call_facts(call.bridge()).kind == CallKind::Identity {
        return Ok(lanes.into());
    }
    let flags = bridge::flag_facts(call.bridge());
    promises::require_finite(copier, flags.no_nan, flags.no_infinity, lanes);
    promises::apply(copier, call, Subject::Result, lanes)
}

/// A call of a function whose name describes `instruction`.
pub fn made_up<'m>(
    copier: &mut Copier<'_, 'm>,
    instruction: Value<'m>,
    flags: Call,
    arguments: &[ir::Value],
) -> Exact<Called> {
    let shape = copier.shape(instruction)?;
    let parameters = type_list(arguments.iter().map(|&argument| copier.ty(argument)));
    let results = type_list(shape.lanes.iter().map(|lane| lane.ty));
    let name = format!("{} ({parameters}) -> ({results})", bridge::operation_name(instruction.bridge()));
    let (id, width) = (copier.lifter.table.make_up(name), bridge::pointer_width(copier.lifter.table.module.0) as u8);
    let ty = Type::Pointer { width, null_is_valid: copier.lifter.null_is_valid };
    let callee = copier.lifter.function.add(Op::Global { id, offset: 0 }, ty);
    Ok(append(copier, flags, callee, arguments, &shape))
}

fn type_list(types: impl Iterator<Item = Type>) -> String {
    let name = |ty| match ty {
        Type::Integer(width) => format!("i{width}"),
        Type::Float(width) => format!("f{width}"),
        _ => "ptr".to_owned(),
    };
    types.map(name).collect::<Vec<_>>().join(", ")
}

fn arguments<'m>(copier: &mut Copier<'_, 'm>, call: Value<'m>, count: u32) -> Exact<Vec<Lanes>> {
    let argument = |index| {
        let lanes = values::lanes(copier, call.operand(index))?;
        match Layout::of_copy(call, index)? {
            Some(layout) => Ok(layout.read(copier, lanes[0])),
            None => promises::apply(copier, call, Subject::Argument(index), &lanes),
        }
    };
    (0..count).map(argument).collect()
}

fn require_bundles<'m>(copier: &mut Copier<'_, 'm>, call: Value<'m>, is_assumption: bool) -> Exact<()> {
    if is_assumption && !copier.keeps_promises {
        return Ok(());
    }
    for bundle in bridge::bundle_facts(call.bridge()) {
        let requirement = match bundle.alignment {
            _ if bundle.is_non_null => Op::RequireNonNull(Requirement::Argument),
            0 if is_assumption => return Err(Unmodelled("it has an assumption that is not modelled")),
            0 => return Err(Unmodelled("it has a call with an operand bundle")),
            alignment => Op::RequireAlignment(alignment),
        };
        let pointer = values::lanes(copier, call.operand(bundle.operand))?;
        copier.require(requirement, &pointer);
    }
    Ok(())
}

/// One call for each of `count` lanes. A result that is a struct of vectors takes a lane of each from every call.
fn elementwise(
    copier: &mut Copier,
    flags: Call,
    callee: ir::Value,
    arguments: &[Lanes],
    shape: &Shape,
    count: usize,
) -> Lanes {
    let members: Vec<Lane> = shape.lanes.iter().step_by(count).copied().collect();
    let scalar = Shape { lanes: members, is_scalar: false, shares_bytes: true };
    let results: Vec<Lanes> =
        (0..count).map(|lane| append(copier, flags, callee, &across(arguments, lane), &scalar).lanes).collect();
    (0..scalar.lanes.len()).flat_map(|member| results.iter().map(move |lanes| lanes[member])).collect()
}

fn append(copier: &mut Copier, flags: Call, callee: ir::Value, arguments: &[ir::Value], shape: &Shape) -> Called {
    let call = copier.lifter.append(Op::Call(flags), shape.result_type(), &[&[callee], arguments].concat());
    let part = |(lane, index): (&Lane, u32)| {
        let offset = lane.offset.try_into().ok().filter(|_| !shape.shares_bytes);
        copier.lifter.append(Op::Part { index, offset }, lane.ty, &[call])
    };
    let lanes = if shape.lanes.len() == 1 { smallvec![call] } else { shape.lanes.iter().zip(0..).map(part).collect() };
    Called { call: Some(call), lanes }
}
