//! Copies the instructions inside a block.

use stack_ir::{
    self as ir, Access, Call, Comparison, Conversion, FloatOperation, Op, Operator, Relation, Requirement, Returns,
    Step, Tail, Type,
};

use super::lifter::{Lifter, Operands};
use crate::llvm::bridge::{self, AccessFacts, CallFacts, InstructionFacts, StepKind};
use crate::llvm::{Opcode, Predicate, Value};

pub(super) fn operation<'m>(
    lifter: &mut Lifter<'_, 'm>,
    opcode: Opcode,
    instruction: Value<'m>,
    facts: &InstructionFacts,
) {
    use Opcode::*;
    if facts.assumes_number || facts.assumes_no_infinity {
        let count = if opcode == LLVMFCmp { 2 } else { 1 };
        let tested: Operands = (0..count).map(|index| lifter.value(instruction.operand(index))).collect();
        let requirement = Op::RequireFinite { no_nan: facts.assumes_number, no_infinity: facts.assumes_no_infinity };
        lifter.append(requirement, Type::Void, &tested);
    }
    match opcode {
        LLVMAlloca => return slot(lifter, instruction),
        LLVMLoad => return load(lifter, instruction),
        LLVMStore => return store(lifter, instruction),
        LLVMCall => return call(lifter, instruction),
        LLVMGetElementPtr => return address(lifter, instruction),
        _ => {}
    }
    let operands = lifter.operands(instruction);
    let is_modelled = |ty: Type| ty.width().is_some();
    let is_scalar = is_modelled(lifter.type_of(instruction))
        && operands.iter().all(|&operand| is_modelled(lifter.function.values[operand].ty));
    let op = match opcode {
        LLVMAtomicRMW | LLVMAtomicCmpXchg => {
            let access = Access { alignment: 1, is_atomic: true, ..Access::PLAIN };
            lifter.append(Op::Load(access), Type::Unmodelled, &operands[..1]);
            Op::Effect
        }
        LLVMFence | LLVMVAArg | LLVMLandingPad | LLVMCatchPad | LLVMCleanupPad => Op::Effect,
        LLVMExtractValue => {
            let offset = bridge::part_offset(instruction.bridge()).try_into().ok();
            instruction.member_index().map_or(Op::Unknown, |index| Op::Part { index, offset })
        }
        LLVMInsertValue => Op::Unknown,
        _ if !is_scalar => Op::Opaque(opcode as u32),
        _ => scalar_operation(opcode, instruction, facts).unwrap_or(Op::Opaque(opcode as u32)),
    };
    lifter.define(instruction, op, &operands);
}

/// What an instruction or a constant expression does to scalars, if the IR has an operation for that.
pub(super) fn scalar_operation(opcode: Opcode, instruction: Value, facts: &InstructionFacts) -> Option<Op> {
    use Opcode::*;
    let arithmetic = |operator| Op::Arithmetic {
        operator,
        must_not_overflow: facts.no_signed_wrap,
        must_not_wrap: facts.no_unsigned_wrap,
        is_exact: facts.is_exact,
    };
    Some(match opcode {
        LLVMAdd => arithmetic(Operator::Add),
        LLVMSub => arithmetic(Operator::Sub),
        LLVMMul => arithmetic(Operator::Mul),
        LLVMUDiv => arithmetic(Operator::UDiv),
        LLVMSDiv => arithmetic(Operator::SDiv),
        LLVMURem => arithmetic(Operator::URem),
        LLVMSRem => arithmetic(Operator::SRem),
        LLVMShl => arithmetic(Operator::Shl),
        LLVMLShr => arithmetic(Operator::LShr),
        LLVMAShr => arithmetic(Operator::AShr),
        LLVMAnd => arithmetic(Operator::And),
        LLVMOr => arithmetic(Operator::Or),
        LLVMXor => arithmetic(Operator::Xor),
        LLVMICmp => comparison(instruction.integer_predicate()?),
        LLVMFCmp => Op::CompareFloats(instruction.float_relations()?),
        LLVMTrunc | LLVMZExt | LLVMPtrToInt | LLVMIntToPtr | LLVMBitCast => Op::Convert(Conversion::Unsigned),
        LLVMSExt => Op::Convert(Conversion::Signed),
        LLVMFPExt => Op::Convert(Conversion::WidenFloat),
        LLVMFNeg => Op::Convert(Conversion::NegateFloat),
        LLVMFPToSI | LLVMFPToUI => Op::Convert(Conversion::FloatToInteger { signed: opcode == LLVMFPToSI }),
        LLVMFAdd => Op::Float(FloatOperation::Add),
        LLVMFSub => Op::Float(FloatOperation::Subtract),
        LLVMFMul => Op::Float(FloatOperation::Multiply),
        LLVMFDiv => Op::Float(FloatOperation::Divide),
        LLVMFPTrunc => Op::Float(FloatOperation::Narrow),
        LLVMSIToFP | LLVMUIToFP => Op::Float(FloatOperation::FromInteger { signed: opcode == LLVMSIToFP }),
        LLVMSelect => Op::Select,
        LLVMFreeze => Op::Freeze,
        _ => return None,
    })
}

fn slot<'m>(lifter: &mut Lifter<'_, 'm>, slot: Value<'m>) {
    let (facts, ty) =
        (bridge::slot_facts(slot.bridge()), lifter.in_this_function(lifter.table.module.inner_type(slot)));
    if facts.is_promotable && ty.width().is_some() {
        let local = lifter.function.locals.push(ty);
        lifter.locals.insert(slot, local);
        lifter.function.is_unoptimised = true;
    } else {
        let (size, alignment) = (Some(facts.size).filter(|&size| size > 0), facts.alignment.min(1 << 30) as u32);
        lifter.define(slot, Op::Slot { size, alignment }, &[]);
    }
}

fn access<'m>(lifter: &mut Lifter<'_, 'm>, facts: &AccessFacts, instruction: Value<'m>) -> Access {
    if facts.synchronises {
        lifter.append(Op::Effect, Type::Void, &[]);
    }
    let (size, tag) = (Some(facts.size).filter(|&size| size > 0), lifter.table.tag(facts.tag, instruction));
    Access {
        size,
        alignment: facts.alignment,
        is_volatile: facts.is_volatile,
        is_atomic: facts.is_atomic,
        tag,
        ghost: None,
    }
}

fn load<'m>(lifter: &mut Lifter<'_, 'm>, load: Value<'m>) {
    let (address, mut facts) = (load.operand(0), None);
    let value = match lifter.locals.get(&address) {
        Some(&local) => {
            // Of the locals, only an enum can hold what its type rules out.
            if matches!(lifter.function.locals[local], Type::Integer(16..)) {
                facts = Some(bridge::access_facts(load.bridge()));
            }
            lifter.define(load, Op::Get(local), &[])
        }
        None => {
            let access = access(lifter, facts.insert(bridge::access_facts(load.bridge())), load);
            let address = lifter.value(address);
            lifter.define(load, Op::Load(access), &[address])
        }
    };
    if let Some(AccessFacts { has_range: true, low, end, .. }) = facts {
        lifter.append(Op::RequireRange { low, end }, Type::Void, &[value]);
    }
}

fn store<'m>(lifter: &mut Lifter<'_, 'm>, store: Value<'m>) {
    let (value, address) = (lifter.value(store.operand(0)), store.operand(1));
    if let Some(&local) = lifter.locals.get(&address) {
        lifter.append(Op::Set(local), Type::Void, &[value]);
    } else {
        let (access, address) = (access(lifter, &bridge::access_facts(store.bridge()), store), lifter.value(address));
        lifter.append(Op::Store(access), Type::Void, &[address, value]);
    }
}

/// Each index of a `getelementptr` becomes a step of its own.
fn address<'m>(lifter: &mut Lifter<'_, 'm>, address: Value<'m>) {
    let (operands, ty) = (lifter.operands(address), lifter.type_of(address));
    let in_bounds = lifter.dialect.pointers_wrap.map_or(address.is_in_bounds(), |wraps| !wraps);
    let mut pointer = operands[0];
    for (position, &index) in operands.iter().enumerate().skip(1) {
        let is_last = position + 1 == operands.len();
        if position == 1 && !is_last && lifter.function.values[index].op == Op::ZERO {
            continue;
        }
        let Some(step) = ty.is_pointer().then(|| step(lifter, address, position as u32)).flatten() else { break };
        let count = if matches!(step, Step::Member { .. }) { 1 } else { 2 };
        let (op, operands) = (Op::Offset { step, in_bounds }, &[pointer, index][..count]);
        if is_last {
            lifter.define(address, op, operands);
            return;
        }
        pointer = lifter.append(op, ty, operands);
    }
    lifter.define(address, Op::Unknown, &operands);
}

/// What the index that is this operand of a `getelementptr` does.
pub(super) fn step<'m>(lifter: &mut Lifter<'_, 'm>, address: Value<'m>, operand: u32) -> Option<Step> {
    let facts = bridge::step_facts(address.bridge(), operand);
    match facts.kind {
        StepKind::Member => {
            let tail = match facts.tail {
                bridge::Tail::Members => Tail::Members,
                bridge::Tail::Bytes => Tail::Bytes,
                _ => Tail::Nothing,
            };
            let structure = lifter.table.structure(facts.number, address, operand);
            Some(Step::Member { offset: facts.bytes, structure, tail })
        }
        StepKind::Element => {
            Some(Step::Element { size: facts.bytes, count: facts.number, is_declared: facts.is_declared })
        }
        StepKind::Stride => Some(Step::Stride { size: facts.bytes }),
        _ => None,
    }
}

pub(super) fn arguments<'m>(lifter: &mut Lifter<'_, 'm>, call: Value<'m>) -> Operands {
    (0..bridge::call_facts(call.bridge()).argument_count).map(|index| lifter.value(call.operand(index))).collect()
}

pub(super) fn call<'m>(lifter: &mut Lifter<'_, 'm>, call: Value<'m>) {
    let (facts, callee) = (bridge::call_facts(call.bridge()), call.operand(call.operand_count() - 1));
    if facts.is_debug_info {
        return;
    }
    // The only calls that take a promoted slot mark its scope.
    let last_argument = facts.argument_count.checked_sub(1).map(|index| call.operand(index));
    if let Some(&local) = last_argument.and_then(|slot| lifter.locals.get(&slot)) {
        if facts.is_lifetime_start {
            let unset = lifter.function.add(Op::Uninitialised, Type::Unmodelled);
            lifter.origin.position = None;
            lifter.append(Op::Set(local), Type::Void, &[unset]);
        }
        return;
    }
    let mut operands: Operands = (0..facts.argument_count).map(|index| lifter.value(call.operand(index))).collect();
    if callee.is_inline_assembly() {
        lifter.define(call, Op::Effect, &operands);
        return;
    }
    require_of_arguments(lifter, call, &operands);
    operands.insert(0, lifter.value(callee));
    let result = lifter.define(call, Op::Call(call_flags(lifter, call, &facts, operands[0])), &operands);
    if lifter.function.values[result].ty.is_pointer() {
        lifter.require(&bridge::promises(call.bridge(), u32::MAX), result, Requirement::Result, Requirement::Result);
    }
}

pub(super) fn call_flags(lifter: &Lifter, call: Value, facts: &CallFacts, callee: ir::Value) -> Call {
    let is_direct = matches!(lifter.function.values[callee].op, Op::Global { offset: 0, .. });
    let may_be_builtin = is_direct && (!lifter.limits_builtins || bridge::may_be_builtin(call.bridge()));
    let returns = match facts {
        _ if facts.returns_twice => Returns::Twice,
        _ if facts.never_returns => Returns::Never,
        _ if facts.will_return => Returns::Always,
        _ => Returns::Maybe,
    };
    Call { writes_memory: facts.writes, reads_memory: facts.reads, returns, may_be_builtin }
}

fn require_of_arguments<'m>(lifter: &mut Lifter<'_, 'm>, call: Value<'m>, arguments: &[ir::Value]) {
    let mut must_be_set = Operands::new();
    for (&argument, index) in arguments.iter().zip(0..) {
        let ir::Instruction { op, ty, .. } = lifter.function.values[argument];
        let may_be_unset = matches!(op, Op::Get(_) | Op::Load(_) | Op::Convert(_) | Op::Arithmetic { .. });
        if may_be_unset || ty.is_pointer() {
            let promises = bridge::promises(call.bridge(), index);
            lifter.require(&promises, argument, Requirement::ObjectArgument, Requirement::Argument);
            must_be_set.extend((may_be_unset && promises.is_set).then_some(argument));
        }
    }
    if !must_be_set.is_empty() {
        lifter.append(Op::RequireSet, Type::Void, &must_be_set);
    }
}

fn comparison(predicate: Predicate) -> Op {
    use Predicate::*;
    let relation = match predicate {
        LLVMIntEQ => Relation::Equal,
        LLVMIntNE => Relation::Unequal,
        LLVMIntULT | LLVMIntSLT => Relation::Less,
        LLVMIntULE | LLVMIntSLE => Relation::AtMost,
        LLVMIntUGT | LLVMIntSGT => Relation::Greater,
        LLVMIntUGE | LLVMIntSGE => Relation::AtLeast,
    };
    Op::Compare(Comparison { relation, signed: matches!(predicate, LLVMIntSLT | LLVMIntSLE | LLVMIntSGT | LLVMIntSGE) })
}
