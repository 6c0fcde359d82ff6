//! Copies an LLVM function into the checker's IR. This module has the values and the control flow.
//!
//! Scalar stack slots and LLVM's own phis both become locals, so that the checker can inline and edit
//! edges freely before it builds SSA form once.

mod operations;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use stack_checker::ir::{self, Block, BlockId, Function, Local, Op, Position, Requirement, Type};
use stack_checker::program::{GlobalId, Program};

use crate::llvm::bridge::{self, ConstantKind, NonNull, Promises};
use crate::llvm::{Opcode, Value};
use crate::program::LlvmProgram;

pub fn lift<'m>(program: &mut LlvmProgram<'m>, id: GlobalId) -> Function {
    let source = program.value_of(id);
    let definition = program.symbols().globals[id].definition.as_ref().expect("only definitions are lifted");
    let (size, declaration, facts) = (definition.size, definition.position, bridge::function_facts(source.bridge()));
    let mut lifter = Lifter {
        program,
        function: Function::new(id, size + size / 2),
        null_is_valid: facts.null_is_valid,
        must_progress: facts.must_progress,
        values: FxHashMap::with_capacity_and_hasher(size, Default::default()),
        locals: FxHashMap::default(),
        blocks: source.blocks().zip((0..).map(BlockId::from_usize)).collect(),
        invokes: FxHashMap::default(),
        phis: Vec::new(),
        block: ir::ENTRY,
        origin: Origin { position: declaration, handle: 0, is_generated: false },
    };
    lifter.function.blocks.resize(lifter.blocks.len(), Block::default());
    lifter.origin.handle = source.blocks().flat_map(Value::instructions).next().map_or(0, Value::handle);
    lifter.parameters(source);
    for (index, block) in source.blocks().enumerate() {
        lifter.block = index.into();
        block.instructions().for_each(|instruction| lifter.instruction(instruction));
    }
    lifter.set_phis();
    lifter.function
}

struct Lifter<'a, 'm> {
    program: &'a mut LlvmProgram<'m>,
    function: Function,
    null_is_valid: bool,
    must_progress: bool,
    values: FxHashMap<Value<'m>, ir::Value>,
    locals: FxHashMap<Value<'m>, Local>,
    blocks: FxHashMap<Value<'m>, BlockId>,
    /// For an edge out of an `invoke`, the block that was put on it.
    invokes: FxHashMap<(BlockId, BlockId), BlockId>,
    phis: Vec<(Value<'m>, BlockId, Local)>,
    block: BlockId,
    origin: Origin,
}

/// What all values that are made from the current instruction have in common.
struct Origin {
    position: Option<Position>,
    handle: usize,
    is_generated: bool,
}

type Operands = SmallVec<[ir::Value; 8]>;

impl<'m> Lifter<'_, 'm> {
    fn parameters(&mut self, function: Value<'m>) {
        for (parameter, index) in function.parameters().zip(0..) {
            let argument = self.function.add(Op::Argument, self.type_of(parameter));
            self.values.insert(parameter, argument);
            self.function.arguments.push(argument);
            let promises = bridge::promises(function.bridge(), index);
            self.function.restricted.extend(promises.is_restricted.then_some(argument));
            self.require(&promises, argument, Requirement::ObjectParameter, Requirement::Parameter);
        }
    }

    fn require(&mut self, promises: &Promises, pointer: ir::Value, of_object: Requirement, otherwise: Requirement) {
        if promises.non_null != NonNull::No {
            let requirement = if promises.non_null == NonNull::Object { of_object } else { otherwise };
            self.append(Op::RequireNonNull(requirement), Type::Void, &[pointer]);
        }
        if promises.alignment > 1 && !matches!(self.function.values[pointer].op, Op::Slot { .. } | Op::Global { .. }) {
            self.append(Op::RequireAlignment(promises.alignment), Type::Void, &[pointer]);
        }
    }

    fn type_of(&self, value: Value<'m>) -> Type {
        self.in_this_function(self.program.module.type_of(value))
    }

    fn in_this_function(&self, ty: Type) -> Type {
        match ty {
            Type::Pointer { width, .. } if self.null_is_valid => Type::Pointer { width, null_is_valid: true },
            _ => ty,
        }
    }

    /// The copy of a value. An instruction that comes later in the text is filled in by `define`.
    fn value(&mut self, value: Value<'m>) -> ir::Value {
        if let Some(&known) = self.values.get(&value) {
            return known;
        }
        let (module, ty) = (self.program.module.0, self.type_of(value));
        let facts =
            ty.width().filter(|_| value.opcode().is_none()).map(|_| bridge::constant_facts(module, value.bridge()));
        let op = match facts {
            Some(facts) if facts.kind == ConstantKind::Bits => Op::Constant { low: facts.low, high: facts.high },
            Some(facts) if facts.kind == ConstantKind::Address => {
                let id = self.program.global(Value::from_bridge(bridge::global_under(module, value.bridge())));
                Op::Global { id, offset: facts.low as i64 }
            }
            // Each use of `undef` may differ.
            Some(_) => return self.function.add(Op::Unknown, ty),
            None => Op::Unknown,
        };
        let copy = self.function.add(op, ty);
        self.values.insert(value, copy);
        copy
    }

    fn operands(&mut self, instruction: Value<'m>) -> Operands {
        (0..instruction.operand_count()).map(|index| self.value(instruction.operand(index))).collect()
    }

    /// Adds a value that no LLVM value stands for to the current block.
    fn append(&mut self, op: Op, ty: Type, operands: &[ir::Value]) -> ir::Value {
        let value = self.function.add(op, ty);
        self.place(value, operands)
    }

    /// Adds the copy of `instruction` to the current block.
    fn define(&mut self, instruction: Value<'m>, op: Op, operands: &[ir::Value]) -> ir::Value {
        let ty = self.type_of(instruction);
        let value = *self.values.entry(instruction).or_insert_with(|| self.function.add(op, ty));
        self.function.values[value].op = op;
        self.place(value, operands)
    }

    fn place(&mut self, value: ir::Value, operands: &[ir::Value]) -> ir::Value {
        let copy = &mut self.function.values[value];
        (copy.position, copy.handle, copy.is_generated) =
            (self.origin.position, self.origin.handle, self.origin.is_generated);
        self.function.set_operands(value, operands.iter().copied());
        self.function.blocks[self.block].instructions.push(value);
        value
    }

    fn instruction(&mut self, instruction: Value<'m>) {
        let facts = bridge::instruction_facts(instruction.bridge());
        let position = self.program.position(facts.place, instruction);
        self.origin = Origin { position, handle: instruction.handle(), is_generated: facts.from_sanitizer };
        match instruction.opcode().expect("blocks hold instructions") {
            Opcode::LLVMPHI => {
                let local = self.function.locals.push(self.type_of(instruction));
                self.phis.push((instruction, self.block, local));
                self.define(instruction, Op::Get(local), &[]);
            }
            opcode if instruction.is_terminator() => self.terminator(opcode, instruction),
            opcode => self.operation(opcode, instruction, facts.no_signed_wrap),
        }
    }

    fn terminator(&mut self, opcode: Opcode, instruction: Value<'m>) {
        let successors: SmallVec<[BlockId; 4]> = instruction.successors().map(|block| self.blocks[&block]).collect();
        let must_progress = self.must_progress || bridge::loop_must_progress(instruction.bridge());
        let (op, operands) = match opcode {
            Opcode::LLVMBr if successors.len() == 2 => {
                (Op::Branch { must_progress }, smallvec![self.value(instruction.operand(0))])
            }
            Opcode::LLVMBr => (Op::Jump { must_progress }, Operands::new()),
            Opcode::LLVMSwitch if self.type_of(instruction.operand(0)).width().is_some() => {
                let labels = (0..successors.len() as u32 - 1)
                    .map(|case| Value::from_bridge(bridge::case_label(instruction.bridge(), case)));
                (
                    Op::Switch,
                    std::iter::once(instruction.operand(0)).chain(labels).map(|value| self.value(value)).collect(),
                )
            }
            Opcode::LLVMRet => (Op::Return, self.operands(instruction)),
            Opcode::LLVMUnreachable => (Op::Unreachable, Operands::new()),
            Opcode::LLVMInvoke => return self.invoke(instruction, successors[0], successors[1]),
            _ => {
                let operands = self.operands(instruction);
                self.define(instruction, Op::Effect, &operands);
                (Op::JUMP, Operands::new())
            }
        };
        self.end_block(op, &operands, successors);
    }

    fn end_block(&mut self, op: Op, operands: &[ir::Value], successors: SmallVec<[BlockId; 4]>) {
        self.append(op, Type::Void, operands);
        self.function.blocks[self.block].successors = successors;
    }

    /// A call that throws has not done all that it would, so the choice comes before the call.
    fn invoke(&mut self, instruction: Value<'m>, normal: BlockId, unwind: BlockId) {
        let (start, [returns, throws]) = (self.block, [(); 2].map(|()| self.function.blocks.push(Block::default())));
        self.invokes.extend([((start, normal), returns), ((start, unwind), throws)]);
        self.end_block(Op::JUMP, &[], smallvec![returns, throws]);
        self.block = returns;
        self.call(instruction);
        self.end_block(Op::JUMP, &[], smallvec![normal]);
        self.block = throws;
        let arguments = self.arguments(instruction);
        self.append(Op::Effect, Type::Void, &arguments);
        self.end_block(Op::JUMP, &[], smallvec![unwind]);
    }

    /// Sets each phi's local at the end of each predecessor.
    fn set_phis(&mut self) {
        self.origin = Origin { position: None, handle: 0, is_generated: true };
        for (phi, block, local) in std::mem::take(&mut self.phis) {
            for (from, index) in phi.incoming_blocks().zip(0..) {
                let (from, value) = (self.blocks[&from], self.value(phi.operand(index)));
                self.block = self.invokes.get(&(from, block)).copied().unwrap_or(from);
                let terminator = self.function.blocks[self.block].instructions.pop();
                self.append(Op::Set(local), Type::Void, &[value]);
                self.function.blocks[self.block].instructions.extend(terminator);
            }
        }
    }
}
