//! Copies the instructions inside a block.

use stack_checker::ir::{
    self, Access, Call, Comparison, Conversion, FloatOperation, Op, Operator, Relation, Requirement, Returns, Step,
    Tail, Type,
};
use stack_checker::program::Program;

use super::{Lifter, Operands};
use crate::llvm::bridge::{self, AccessFacts, StepKind};
use crate::llvm::{Opcode, Predicate, Value};

impl<'m> Lifter<'_, 'm> {
    pub(super) fn operation(&mut self, opcode: Opcode, instruction: Value<'m>, no_signed_wrap: bool) {
        use Opcode::*;
        match opcode {
            LLVMAlloca => return self.slot(instruction),
            LLVMLoad => return self.load(instruction),
            LLVMStore => return self.store(instruction),
            LLVMCall => return self.call(instruction),
            LLVMGetElementPtr => return self.address(instruction),
            _ => {}
        }
        let operands = self.operands(instruction);
        let is_modelled = |ty: Type| ty.width().is_some();
        let is_scalar = is_modelled(self.type_of(instruction))
            && operands.iter().all(|&operand| is_modelled(self.function.values[operand].ty));
        let arithmetic = |operator| Op::Arithmetic { operator, must_not_overflow: no_signed_wrap };
        let op = match opcode {
            LLVMAtomicRMW | LLVMAtomicCmpXchg => {
                let access = Access { size: None, alignment: 1, is_volatile: false, is_atomic: true, tag: None };
                self.append(Op::Load(access), Type::Unmodelled, &operands[..1]);
                Op::Effect
            }
            LLVMFence | LLVMVAArg | LLVMLandingPad | LLVMCatchPad | LLVMCleanupPad => Op::Effect,
            LLVMExtractValue => {
                let offset = bridge::part_offset(instruction.bridge()).try_into().ok();
                instruction.member_index().map_or(Op::Unknown, |index| Op::Part { index, offset })
            }
            LLVMInsertValue => Op::Unknown,
            _ if !is_scalar => Op::Opaque(opcode as u32),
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
            LLVMICmp => instruction.integer_predicate().map_or(Op::Unknown, comparison),
            LLVMFCmp => instruction.float_relations().map_or(Op::Unknown, Op::CompareFloats),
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
            _ => Op::Opaque(opcode as u32),
        };
        self.define(instruction, op, &operands);
    }

    fn slot(&mut self, slot: Value<'m>) {
        let (facts, ty) =
            (bridge::slot_facts(slot.bridge()), self.in_this_function(self.program.module.inner_type(slot)));
        if facts.is_promotable && ty.width().is_some() {
            let local = self.function.locals.push(ty);
            self.locals.insert(slot, local);
        } else {
            let (size, alignment) = (Some(facts.size).filter(|&size| size > 0), facts.alignment.min(1 << 30) as u32);
            self.define(slot, Op::Slot { size, alignment }, &[]);
        }
    }

    fn access(&mut self, facts: &AccessFacts, instruction: Value<'m>) -> Access {
        if facts.synchronises {
            self.append(Op::Effect, Type::Void, &[]);
        }
        let (size, tag) = (Some(facts.size).filter(|&size| size > 0), self.program.tag(facts.tag, instruction));
        Access { size, alignment: facts.alignment, is_volatile: facts.is_volatile, is_atomic: facts.is_atomic, tag }
    }

    fn load(&mut self, load: Value<'m>) {
        let (address, mut facts) = (load.operand(0), None);
        let value = match self.locals.get(&address) {
            Some(&local) => {
                // Of the locals, only an enum can hold what its type rules out.
                if matches!(self.function.locals[local], Type::Integer(16..)) {
                    facts = Some(bridge::access_facts(load.bridge()));
                }
                self.define(load, Op::Get(local), &[])
            }
            None => {
                let access = self.access(facts.insert(bridge::access_facts(load.bridge())), load);
                let address = self.value(address);
                self.define(load, Op::Load(access), &[address])
            }
        };
        if let Some(AccessFacts { has_range: true, low, end, .. }) = facts {
            self.append(Op::RequireRange { low, end }, Type::Void, &[value]);
        }
    }

    fn store(&mut self, store: Value<'m>) {
        let (value, address) = (self.value(store.operand(0)), store.operand(1));
        if let Some(&local) = self.locals.get(&address) {
            self.append(Op::Set(local), Type::Void, &[value]);
        } else {
            let (access, address) = (self.access(&bridge::access_facts(store.bridge()), store), self.value(address));
            self.append(Op::Store(access), Type::Void, &[address, value]);
        }
    }

    /// Each index of a `getelementptr` becomes a step of its own.
    fn address(&mut self, address: Value<'m>) {
        let (operands, in_bounds, ty) = (self.operands(address), address.is_in_bounds(), self.type_of(address));
        let mut pointer = operands[0];
        for (position, &index) in operands.iter().enumerate().skip(1) {
            let is_last = position + 1 == operands.len();
            if position == 1 && !is_last && self.function.values[index].op == Op::ZERO {
                continue;
            }
            let facts = bridge::step_facts(address.bridge(), position as u32);
            let (step, count) = match facts.kind {
                StepKind::Member => {
                    let tail = match facts.tail {
                        bridge::Tail::Members => Tail::Members,
                        bridge::Tail::Bytes => Tail::Bytes,
                        _ => Tail::Nothing,
                    };
                    (
                        Step::Member {
                            offset: facts.bytes,
                            structure: self.program.structure(facts.number, address, position as u32),
                            tail,
                        },
                        1,
                    )
                }
                StepKind::Element => {
                    (Step::Element { size: facts.bytes, count: facts.number, is_declared: facts.is_declared }, 2)
                }
                StepKind::Stride => (Step::Stride { size: facts.bytes }, 2),
                _ => break,
            };
            let (op, operands) = (Op::Offset { step, in_bounds }, &[pointer, index][..count]);
            if is_last {
                self.define(address, op, operands);
                return;
            }
            pointer = self.append(op, ty, operands);
        }
        self.define(address, Op::Unknown, &operands);
    }

    pub(super) fn arguments(&mut self, call: Value<'m>) -> Operands {
        (0..bridge::call_facts(call.bridge()).argument_count).map(|index| self.value(call.operand(index))).collect()
    }

    pub(super) fn call(&mut self, call: Value<'m>) {
        let (facts, callee) = (bridge::call_facts(call.bridge()), call.operand(call.operand_count() - 1));
        if facts.is_debug_info {
            return;
        }
        // The only calls that take a promoted slot mark its scope.
        let last_argument = facts.argument_count.checked_sub(1).map(|index| call.operand(index));
        if let Some(&local) = last_argument.and_then(|slot| self.locals.get(&slot)) {
            if facts.is_lifetime_start {
                let unset = self.function.add(Op::Uninitialised, Type::Unmodelled);
                self.origin.position = None;
                self.append(Op::Set(local), Type::Void, &[unset]);
            }
            return;
        }
        let mut operands: Operands = (0..facts.argument_count).map(|index| self.value(call.operand(index))).collect();
        if callee.is_inline_assembly() {
            self.define(call, Op::Effect, &operands);
            return;
        }
        self.require_of_arguments(call, &operands);
        operands.insert(0, self.value(callee));
        let is_library = self.is_library_call(call, &operands);
        let returns = match facts {
            _ if facts.returns_twice => Returns::Twice,
            _ if facts.never_returns => Returns::Never,
            _ if facts.will_return => Returns::Always,
            _ => Returns::Maybe,
        };
        let result = self.define(
            call,
            Op::Call(Call { writes_memory: facts.writes, reads_memory: facts.reads, returns, is_library }),
            &operands,
        );
        if self.function.values[result].ty.is_pointer() {
            self.require(&bridge::promises(call.bridge(), u32::MAX), result, Requirement::Result, Requirement::Result);
        }
    }

    fn require_of_arguments(&mut self, call: Value<'m>, arguments: &[ir::Value]) {
        let mut must_be_set = Operands::new();
        for (&argument, index) in arguments.iter().zip(0..) {
            let ir::Instruction { op, ty, .. } = self.function.values[argument];
            let may_be_unset = matches!(op, Op::Get(_) | Op::Load(_) | Op::Convert(_) | Op::Arithmetic { .. });
            if may_be_unset || ty.is_pointer() {
                let promises = bridge::promises(call.bridge(), index);
                self.require(&promises, argument, Requirement::ObjectArgument, Requirement::Argument);
                must_be_set.extend((may_be_unset && promises.is_set).then_some(argument));
            }
        }
        if !must_be_set.is_empty() {
            self.append(Op::RequireSet, Type::Void, &must_be_set);
        }
    }

    fn is_library_call(&self, call: Value<'m>, operands: &[ir::Value]) -> bool {
        let Op::Global { id, offset: 0 } = self.function.values[operands[0]].op else { return false };
        self.program.symbols().globals[id].library.is_some_and(|entry| {
            let arguments = operands[1..].iter().map(|&argument| self.function.values[argument].ty);
            entry.has_prototype(self.type_of(call), arguments)
                && (entry.is_reserved() || bridge::may_be_builtin(call.bridge()))
        })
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
