//! Copies a function's parameters, blocks, edges and phis, and hands each instruction to its part.

use std::panic::{self, AssertUnwindSafe};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use stack_checker::Dialect;
use stack_ir::{self as ir, Block, BlockId, Body, Call, GlobalId, Op, Returns, THREW, Type};

use super::calls::{self, ANYTHING, EVENT};
use super::copier::{Copier, Lanes};
use super::memory::{self, Layout};
use super::promises::{self, Subject};
use super::shape::{Exact, Unmodelled};
use super::{operations, values};
use crate::lift::lifter::{Lifter, Origin};
use crate::llvm::{Opcode, Value, bridge};
use crate::symbols::SymbolTable;

const INTERNAL_ERROR: Unmodelled = Unmodelled("copying it met an internal error");

pub fn copy(table: &mut SymbolTable, id: GlobalId, keeps_promises: bool) -> Body {
    let name = table.symbols.globals[id].name.clone();
    let (lanes, locals, names, calls) = Default::default();
    let mut copier =
        Copier { lifter: Lifter::new(table, id, Dialect::default()), keeps_promises, lanes, locals, names, calls };
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| function(&mut copier)));
    let contract = promises::contract(&copier, copier.lifter.table.value_of(id));
    let Copier { mut lifter, names, calls, .. } = copier;
    let Err(Unmodelled(reason)) = outcome.unwrap_or(Err(INTERNAL_ERROR)) else {
        return Body { name, function: lifter.function, names, unmodelled: None, contract, calls };
    };
    (lifter.function, lifter.block) = (ir::Function::new(id, 0), ir::ENTRY);
    lifter.function.blocks.push(Block::default());
    lifter.append(Op::Effect, Type::Void, &[]);
    lifter.end_block(Op::Return, &[], SmallVec::new());
    let unmodelled = Some(reason.to_owned());
    Body { name, function: lifter.function, names: Vec::new(), unmodelled, contract, calls: Vec::new() }
}

fn function(copier: &mut Copier) -> Exact<()> {
    let source = copier.lifter.table.value_of(copier.lifter.function.id());
    if bridge::is_coroutine(source.bridge()) {
        return Err(Unmodelled("it is a coroutine"));
    }
    let (mut first_numbers, mut count) = (FxHashMap::default(), 0);
    for block in source.blocks() {
        first_numbers.insert(block, count);
        for instruction in block.instructions() {
            refuse_jump(instruction)?;
            count += 1;
        }
    }
    signature(copier, source)?;
    let order = reverse_postorder(source);
    for phi in order.iter().flat_map(|&block| phis(block)) {
        let shape = copier.shape(phi)?;
        copier.add_locals(phi, &shape);
    }
    for block in order {
        copier.lifter.block = copier.lifter.blocks[&block];
        for (original, number) in block.instructions().zip(first_numbers[&block]..) {
            let facts = bridge::instruction_facts(original.bridge());
            let position = copier.lifter.table.position(facts.place, original);
            copier.lifter.origin = Origin { position, number, is_generated: facts.from_sanitizer };
            if original.is_terminator() {
                terminator(copier, block, original)?;
            } else {
                let lanes = instruction(copier, original)?;
                copier.lanes.insert(original, lanes);
            }
        }
    }
    // What no edge leads to has not been copied.
    for block in copier.lifter.function.blocks.indices() {
        if copier.lifter.function.blocks[block].instructions.is_empty() {
            copier.lifter.block = block;
            copier.lifter.end_block(Op::Unreachable, &[], SmallVec::new());
        }
    }
    ir::verify(&copier.lifter.function, None).map_err(|_| INTERNAL_ERROR)
}

/// These come first, as they tell more than the labels' addresses and tokens that go with them.
fn refuse_jump(instruction: Value) -> Exact<()> {
    use Opcode::*;
    match instruction.opcode() {
        Some(LLVMIndirectBr) => Err(Unmodelled("it has a computed goto")),
        Some(LLVMCallBr) => Err(Unmodelled("it has an asm goto")),
        Some(LLVMCatchSwitch | LLVMCatchPad | LLVMCleanupPad) => Err(Unmodelled("it handles exceptions with funclets")),
        _ => Ok(()),
    }
}

/// Each value then comes before its users, other than phis.
fn reverse_postorder(function: Value) -> Vec<Value> {
    let entry = function.blocks().next().expect("only definitions are copied");
    let (mut order, mut seen) = (Vec::new(), FxHashSet::from_iter([entry]));
    let mut path = vec![(entry, successors(entry))];
    while let Some((block, unvisited)) = path.last_mut() {
        match unvisited.pop() {
            Some(next) if seen.insert(next) => path.push((next, successors(next))),
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

fn successors(block: Value) -> Vec<Value> {
    let last = block.instructions().last().expect("a block ends with a terminator");
    let only_returns = last.opcode() == Some(Opcode::LLVMInvoke) && !may_throw(last);
    last.successors().take(if only_returns { 1 } else { usize::MAX }).collect()
}

fn may_throw(call: Value) -> bool {
    bridge::exact_call_facts(call.bridge()).may_throw
}

fn phis(block: Value) -> impl Iterator<Item = Value> {
    block.instructions().take_while(|instruction| instruction.opcode() == Some(Opcode::LLVMPHI))
}

/// Adds the parameters, and makes the function's definition speak of lanes too.
fn signature<'m>(copier: &mut Copier<'_, 'm>, function: Value<'m>) -> Exact<()> {
    for (parameter, index) in function.parameters().zip(0..) {
        let (shape, copy) = (copier.shape(parameter)?, Layout::of_copy(function, index)?);
        let lanes = copy.as_ref().map_or(&shape.lanes, |layout| &layout.lanes);
        let arguments: Lanes = lanes.iter().map(|lane| copier.lifter.function.add(Op::Argument, lane.ty)).collect();
        copier.lifter.function.arguments.extend(&arguments);
        copier.name(&arguments, parameter);
        let lanes = if let Some(layout) = copy {
            let op = Op::Slot { size: Some(arguments.len() as u64), alignment: layout.alignment };
            let slot = copier.lifter.append(op, shape.result_type(), &[]);
            copier.name(&[slot], parameter);
            layout.write(copier, slot, &arguments);
            smallvec![slot]
        } else {
            if bridge::promises(function.bridge(), index).is_restricted {
                copier.lifter.function.restricted.extend(&arguments);
            }
            promises::apply(copier, function, Subject::Parameter(index), &arguments)?
        };
        copier.lanes.insert(parameter, lanes);
    }
    let parameters = copier.lifter.function.arguments.iter().map(|&argument| copier.ty(argument)).collect();
    let (result, id) = (copier.inner_shape(function)?.result_type(), copier.lifter.function.id());
    let definition = copier.lifter.table.symbols.globals[id].definition.as_mut().expect("only definitions are copied");
    (definition.parameters, definition.result, definition.copied) = (parameters, result, Vec::new());
    Ok(())
}

fn instruction<'m>(copier: &mut Copier<'_, 'm>, instruction: Value<'m>) -> Exact<Lanes> {
    use Opcode::*;
    match instruction.opcode().expect("blocks hold instructions") {
        LLVMPHI => {
            let (lanes, flags) = (copier.get_locals(instruction), bridge::flag_facts(instruction.bridge()));
            promises::require_finite(copier, flags.no_nan, flags.no_infinity, &lanes);
            Ok(lanes)
        }
        LLVMAlloca => memory::slot(copier, instruction),
        LLVMLoad => load(copier, instruction),
        LLVMStore => store(copier, instruction).map(|()| Lanes::new()),
        LLVMCall => {
            let called = calls::call(copier, instruction)?;
            calls::result(copier, instruction, &called.lanes)
        }
        LLVMLandingPad => Ok(calls::made_up(copier, instruction, EVENT, &[])?.lanes),
        LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMFence | LLVMVAArg => as_call(copier, instruction, ANYTHING),
        opcode => {
            let operands = values::operands(copier, instruction, instruction.operand_count())?;
            operations::compute(copier, opcode, instruction, &operands)
        }
    }
}

fn as_call<'m>(copier: &mut Copier<'_, 'm>, instruction: Value<'m>, flags: Call) -> Exact<Lanes> {
    let operands = values::operands(copier, instruction, instruction.operand_count())?;
    let arguments: Lanes = operands.into_iter().flatten().collect();
    Ok(calls::made_up(copier, instruction, flags, &arguments)?.lanes)
}

fn load<'m>(copier: &mut Copier<'_, 'm>, load: Value<'m>) -> Exact<Lanes> {
    let (address, facts) = (load.operand(0), bridge::access_facts(load.bridge()));
    let lanes = if copier.is_promoted(address) {
        copier.get_locals(address)
    } else if facts.is_atomic {
        as_call(copier, load, ANYTHING)?
    } else {
        let (shape, address) = (copier.shape(load)?, values::lanes(copier, address)?[0]);
        let stored = Layout::of_access(copier, load, shape)?.read(copier, address);
        if facts.is_volatile {
            calls::made_up(copier, load, EVENT, &[&[address], &stored[..]].concat())?.lanes
        } else {
            stored
        }
    };
    promises::apply(copier, load, Subject::Loaded, &lanes)
}

fn store<'m>(copier: &mut Copier<'_, 'm>, store: Value<'m>) -> Exact<()> {
    let (value, address, facts) = (store.operand(0), store.operand(1), bridge::access_facts(store.bridge()));
    let lanes = values::lanes(copier, value)?;
    if copier.is_promoted(address) {
        copier.set_locals(address, &lanes);
        return Ok(());
    }
    let (shape, address) = (copier.shape(value)?, values::lanes(copier, address)?[0]);
    if facts.is_atomic || facts.is_volatile {
        let flags = if facts.is_atomic { ANYTHING } else { EVENT };
        calls::made_up(copier, store, flags, &[&[address], &lanes[..]].concat())?;
    }
    if !facts.is_atomic {
        Layout::of_access(copier, store, shape)?.write(copier, address, &lanes);
    }
    Ok(())
}

fn terminator<'m>(copier: &mut Copier<'_, 'm>, block: Value<'m>, instruction: Value<'m>) -> Exact<()> {
    let targets = successors(block);
    let must_progress = copier.lifter.must_progress || bridge::loop_must_progress(instruction.bridge());
    let (op, operands) = match instruction.opcode().expect("blocks hold instructions") {
        Opcode::LLVMBr if targets.len() == 2 => {
            (Op::Branch { must_progress }, values::lanes(copier, instruction.operand(0))?)
        }
        Opcode::LLVMBr => (Op::Jump { must_progress }, Lanes::new()),
        Opcode::LLVMSwitch => {
            let mut operands = values::lanes(copier, instruction.operand(0))?;
            for case in 0..targets.len() as u32 - 1 {
                operands
                    .extend(values::lanes(copier, Value::from_bridge(bridge::case_label(instruction.bridge(), case)))?);
            }
            (Op::Switch, operands)
        }
        Opcode::LLVMRet => {
            let function = copier.lifter.table.value_of(copier.lifter.function.id());
            let result = values::operands(copier, instruction, instruction.operand_count())?.pop().unwrap_or_default();
            (Op::Return, promises::apply(copier, function, Subject::Returned, &result)?)
        }
        Opcode::LLVMResume => {
            as_call(copier, instruction, Call { returns: Returns::Never, ..ANYTHING })?;
            (Op::Unreachable, Lanes::new())
        }
        Opcode::LLVMUnreachable => (Op::Unreachable, Lanes::new()),
        Opcode::LLVMInvoke => return invoke(copier, block, instruction, &targets, must_progress),
        _ => return Err(Unmodelled("it has an instruction that is not modelled")),
    };
    set_phis(copier, block, &targets)?;
    let successors = targets.iter().map(|target| copier.lifter.blocks[target]).collect();
    copier.lifter.end_block(op, &operands, successors);
    Ok(())
}

/// The edge on which it returns gets a block of its own, for what is promised of the result.
fn invoke<'m>(
    copier: &mut Copier<'_, 'm>,
    block: Value<'m>,
    invoke: Value<'m>,
    targets: &[Value<'m>],
    must_progress: bool,
) -> Exact<()> {
    let called = calls::call(copier, invoke)?;
    if let (Some(call), &[_, pad]) = (called.call, targets) {
        let threw = copier.lifter.append(Op::Part { index: THREW, offset: None }, Type::BOOL, &[call]);
        set_phis(copier, block, &[pad])?;
        let returns: BlockId = copier.lifter.function.blocks.push(Block::default());
        copier.lifter.end_block(Op::Branch { must_progress }, &[threw], smallvec![copier.lifter.blocks[&pad], returns]);
        copier.lifter.block = returns;
    }
    let lanes = calls::result(copier, invoke, &called.lanes)?;
    copier.lanes.insert(invoke, lanes);
    set_phis(copier, block, &targets[..1])?;
    copier.lifter.end_block(Op::Jump { must_progress }, &[], smallvec![copier.lifter.blocks[&targets[0]]]);
    Ok(())
}

/// A phi's locals are read only as its block is entered, so setting them for an edge that is not taken does no harm.
fn set_phis<'m>(copier: &mut Copier<'_, 'm>, from: Value<'m>, targets: &[Value<'m>]) -> Exact<()> {
    let origin = std::mem::replace(&mut copier.lifter.origin, Origin { position: None, number: 0, is_generated: true });
    let mut seen = FxHashSet::default();
    for phi in targets.iter().filter(|&&target| seen.insert(target)).flat_map(|&target| phis(target)) {
        let edge = phi.incoming_blocks().position(|block| block == from).expect("a phi has a value for each edge");
        let lanes = values::lanes(copier, phi.operand(edge as u32))?;
        copier.set_locals(phi, &lanes);
    }
    copier.lifter.origin = origin;
    Ok(())
}
