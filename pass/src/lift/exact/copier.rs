//! An exact copy in the making, and short ways to add scalars to it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use stack_ir::{self as ir, Comparison, Contract, Conversion, Local, Op, Operator, Relation, Type};

use super::shape::{Exact, MAX_LANES, Shape};
use crate::lift::lifter::{Lifter, Operands};
use crate::llvm::{Opcode, Value, bridge};

pub type Lanes = Operands;

pub struct Copier<'a, 'm> {
    pub lifter: Lifter<'a, 'm>,
    /// Whether what flags, attributes and metadata promise is spelled out.
    pub keeps_promises: bool,
    pub lanes: FxHashMap<Value<'m>, Lanes>,
    /// For a phi or a promoted slot, one for each lane.
    pub locals: FxHashMap<Value<'m>, SmallVec<[Local; 2]>>,
    pub names: Vec<(ir::Value, String)>,
    pub calls: Vec<(ir::Value, Contract)>,
}

impl<'m> Copier<'_, 'm> {
    pub fn shape(&self, value: Value<'m>) -> Exact<Shape> {
        Shape::new(&bridge::shape(self.lifter.table.module.0, value.bridge(), MAX_LANES), self.lifter.null_is_valid)
    }

    /// Of what a slot holds, or a function returns.
    pub fn inner_shape(&self, value: Value<'m>) -> Exact<Shape> {
        let facts = bridge::inner_shape(self.lifter.table.module.0, value.bridge(), MAX_LANES);
        Shape::new(&facts, self.lifter.null_is_valid)
    }

    pub fn add_locals(&mut self, owner: Value<'m>, shape: &Shape) {
        self.locals.insert(owner, shape.lanes.iter().map(|lane| self.lifter.function.locals.push(lane.ty)).collect());
    }

    pub fn is_promoted(&self, address: Value<'m>) -> bool {
        address.opcode() == Some(Opcode::LLVMAlloca) && self.locals.contains_key(&address)
    }

    pub fn get_locals(&mut self, owner: Value<'m>) -> Lanes {
        let lifter = &mut self.lifter;
        let get = |&local: &Local| lifter.append(Op::Get(local), lifter.function.locals[local], &[]);
        let lanes: Lanes = self.locals[&owner].iter().map(get).collect();
        self.name(&lanes, owner);
        lanes
    }

    pub fn set_locals(&mut self, owner: Value<'m>, lanes: &[ir::Value]) {
        for (&local, &lane) in self.locals[&owner].iter().zip(lanes) {
            self.lifter.append(Op::Set(local), Type::Void, &[lane]);
        }
    }

    pub fn name(&mut self, lanes: &[ir::Value], original: Value<'m>) {
        let name = original.name();
        let name = name.strip_suffix(".addr").unwrap_or(&name);
        match *lanes {
            _ if name.is_empty() => {}
            [only] => self.names.push((only, name.to_owned())),
            _ => self.names.extend(lanes.iter().enumerate().map(|(index, &lane)| (lane, format!("{name}[{index}]")))),
        }
    }

    pub fn op(&self, value: ir::Value) -> Op {
        self.lifter.function.op(value)
    }

    pub fn ty(&self, value: ir::Value) -> Type {
        self.lifter.function.values[value].ty
    }

    pub fn width(&self, value: ir::Value) -> u32 {
        self.ty(value).width().expect("lanes are scalars")
    }

    pub fn number(&self, value: ir::Value) -> Option<u128> {
        let Op::Constant { low, high } = self.op(value) else { return None };
        Some(u128::from(high) << 64 | u128::from(low))
    }

    pub fn constant(&mut self, ty: Type, number: u128) -> ir::Value {
        let bits = number & u128::MAX >> (128 - ty.width().expect("constants are scalars"));
        self.lifter.function.add(Op::Constant { low: bits as u64, high: (bits >> 64) as u64 }, ty)
    }

    pub fn poison(&mut self, ty: Type) -> ir::Value {
        self.lifter.function.add(Op::Poison, ty)
    }

    pub fn require(&mut self, requirement: Op, operands: &[ir::Value]) {
        self.lifter.append(requirement, Type::Void, operands);
    }

    pub fn arithmetic(&mut self, operator: Operator, a: ir::Value, b: ir::Value) -> ir::Value {
        let op = Op::Arithmetic { operator, must_not_overflow: false, must_not_wrap: false, is_exact: false };
        self.lifter.append(op, self.ty(a), &[a, b])
    }

    pub fn arithmetic_with(&mut self, operator: Operator, value: ir::Value, number: u128) -> ir::Value {
        let number = self.constant(self.ty(value), number);
        self.arithmetic(operator, value, number)
    }

    pub fn compare(&mut self, relation: Relation, signed: bool, a: ir::Value, b: ir::Value) -> ir::Value {
        self.lifter.append(Op::Compare(Comparison { relation, signed }), Type::BOOL, &[a, b])
    }

    /// Without a sign.
    pub fn compare_with(&mut self, relation: Relation, value: ir::Value, number: u128) -> ir::Value {
        let number = self.constant(self.ty(value), number);
        self.compare(relation, false, value, number)
    }

    pub fn is_negative(&mut self, value: ir::Value) -> ir::Value {
        let zero = self.constant(self.ty(value), 0);
        self.compare(Relation::Less, true, value, zero)
    }

    pub fn convert(&mut self, conversion: Conversion, value: ir::Value, ty: Type) -> ir::Value {
        if self.ty(value) == ty { value } else { self.lifter.append(Op::Convert(conversion), ty, &[value]) }
    }

    /// The bits of any scalar, as an integer.
    pub fn bits(&mut self, value: ir::Value) -> ir::Value {
        self.convert(Conversion::Unsigned, value, Type::Integer(self.width(value) as u8))
    }

    pub fn select(&mut self, condition: ir::Value, a: ir::Value, b: ir::Value) -> ir::Value {
        self.lifter.append(Op::Select, self.ty(a), &[condition, a, b])
    }

    pub fn poison_if(&mut self, is_broken: ir::Value, value: ir::Value) -> ir::Value {
        let poison = self.poison(self.ty(value));
        self.select(is_broken, poison, value)
    }
}

/// What each operand has in one lane. A scalar stands in all of them.
pub fn across(operands: &[Lanes], lane: usize) -> Operands {
    operands.iter().map(|lanes| if let [only] = lanes[..] { only } else { lanes[lane] }).collect()
}
