//! A copy in the making, and the values that stand for LLVM's.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use stack_checker::Dialect;
use stack_ir::{self as ir, Block, BlockId, Function, GlobalId, Local, Op, Position, Requirement, Type};

use crate::llvm::Value;
use crate::llvm::bridge::{self, ConstantKind, NonNull, Promises};
use crate::symbols::SymbolTable;

pub(super) struct Lifter<'a, 'm> {
    pub table: &'a mut SymbolTable<'m>,
    pub function: Function,
    pub dialect: Dialect,
    pub null_is_valid: bool,
    pub limits_builtins: bool,
    pub must_progress: bool,
    pub values: FxHashMap<Value<'m>, ir::Value>,
    pub locals: FxHashMap<Value<'m>, Local>,
    pub blocks: FxHashMap<Value<'m>, BlockId>,
    /// For an edge out of an `invoke`, the block that was put on it.
    pub invokes: FxHashMap<(BlockId, BlockId), BlockId>,
    pub phis: Vec<(Value<'m>, BlockId, Local)>,
    pub block: BlockId,
    pub origin: Origin,
}

/// What all values that are made from the current instruction have in common.
pub(super) struct Origin {
    pub position: Option<Position>,
    pub number: u32,
    pub is_generated: bool,
}

pub(super) type Operands = SmallVec<[ir::Value; 8]>;

impl<'a, 'm> Lifter<'a, 'm> {
    /// Starts with an empty block for each of the function's.
    pub fn new(table: &'a mut SymbolTable<'m>, id: GlobalId, dialect: Dialect) -> Self {
        let source = table.value_of(id);
        let definition = table.symbols.globals[id].definition.as_ref().expect("only definitions are lifted");
        let (size, declaration, facts) =
            (definition.size, definition.position, bridge::function_facts(source.bridge()));
        let mut lifter = Lifter {
            table,
            function: Function::new(id, size + size / 2),
            dialect,
            null_is_valid: facts.null_is_valid,
            limits_builtins: facts.limits_builtins,
            must_progress: facts.must_progress,
            values: FxHashMap::with_capacity_and_hasher(size, Default::default()),
            locals: FxHashMap::default(),
            blocks: source.blocks().zip((0..).map(BlockId::from_usize)).collect(),
            invokes: FxHashMap::default(),
            phis: Vec::new(),
            block: ir::ENTRY,
            origin: Origin { position: declaration, number: 0, is_generated: false },
        };
        lifter.function.blocks.resize(lifter.blocks.len(), Block::default());
        lifter
    }

    pub fn require(&mut self, promises: &Promises, pointer: ir::Value, of_object: Requirement, otherwise: Requirement) {
        if promises.non_null != NonNull::No {
            let requirement = if promises.non_null == NonNull::Object { of_object } else { otherwise };
            self.append(Op::RequireNonNull(requirement), Type::Void, &[pointer]);
        }
        if promises.alignment > 1 && !matches!(self.function.values[pointer].op, Op::Slot { .. } | Op::Global { .. }) {
            self.append(Op::RequireAlignment(promises.alignment), Type::Void, &[pointer]);
        }
    }

    pub fn type_of(&self, value: Value<'m>) -> Type {
        self.in_this_function(self.table.module.type_of(value))
    }

    pub fn in_this_function(&self, ty: Type) -> Type {
        match ty {
            Type::Pointer { width, .. } if self.null_is_valid => Type::Pointer { width, null_is_valid: true },
            _ => ty,
        }
    }

    /// The copy of a value. An instruction that comes later in the text is filled in by `define`.
    pub fn value(&mut self, value: Value<'m>) -> ir::Value {
        if let Some(&known) = self.values.get(&value) {
            return known;
        }
        let (module, ty) = (self.table.module.0, self.type_of(value));
        let facts =
            ty.width().filter(|_| value.opcode().is_none()).map(|_| bridge::constant_facts(module, value.bridge()));
        let op = match facts {
            Some(facts) if facts.kind == ConstantKind::Bits => Op::Constant { low: facts.low, high: facts.high },
            Some(facts) if facts.kind == ConstantKind::Address => {
                let id = self.table.global(Value::from_bridge(bridge::global_under(module, value.bridge())));
                Op::Global { id, offset: facts.low as i64 }
            }
            Some(facts) if facts.kind == ConstantKind::Poison => return self.function.add(Op::Poison, ty),
            // Each use of `undef` may differ.
            Some(facts) if facts.kind == ConstantKind::Undef => return self.function.add(Op::Undef, ty),
            Some(_) => return self.function.add(Op::Unknown, ty),
            None => Op::Unknown,
        };
        let copy = self.function.add(op, ty);
        self.values.insert(value, copy);
        copy
    }

    pub fn operands(&mut self, instruction: Value<'m>) -> Operands {
        (0..instruction.operand_count()).map(|index| self.value(instruction.operand(index))).collect()
    }

    /// Adds a value that no LLVM value stands for to the current block.
    pub fn append(&mut self, op: Op, ty: Type, operands: &[ir::Value]) -> ir::Value {
        let value = self.function.add(op, ty);
        self.place(value, operands)
    }

    /// Adds the copy of `instruction` to the current block.
    pub fn define(&mut self, instruction: Value<'m>, op: Op, operands: &[ir::Value]) -> ir::Value {
        let ty = self.type_of(instruction);
        let value = *self.values.entry(instruction).or_insert_with(|| self.function.add(op, ty));
        self.function.values[value].op = op;
        self.place(value, operands)
    }

    fn place(&mut self, value: ir::Value, operands: &[ir::Value]) -> ir::Value {
        let copy = &mut self.function.values[value];
        (copy.position, copy.number, copy.is_generated) =
            (self.origin.position, self.origin.number, self.origin.is_generated);
        self.function.set_operands(value, operands.iter().copied());
        self.function.blocks[self.block].instructions.push(value);
        value
    }

    pub fn end_block(&mut self, op: Op, operands: &[ir::Value], successors: SmallVec<[BlockId; 4]>) {
        self.append(op, Type::Void, operands);
        self.function.blocks[self.block].successors = successors;
    }
}
