//! Copies slots, and plain reads and writes of memory.

use smallvec::smallvec;
use stack_ir::{self as ir, Access, Op, Type, TypeTag};

use super::addresses::add_bytes;
use super::copier::{Copier, Lanes};
use super::shape::{Exact, Lane, MAX_LANES, Shape, Unmodelled};
use crate::llvm::Value;
use crate::llvm::bridge::{self, CopyFacts};

/// Where the lanes of a value lie, from an address.
pub struct Layout {
    pub lanes: Vec<Lane>,
    pub alignment: u32,
    tag: Option<TypeTag>,
}

impl Layout {
    pub fn of_access<'m>(copier: &mut Copier<'_, 'm>, access: Value<'m>, shape: Shape) -> Exact<Layout> {
        if shape.shares_bytes {
            return Err(Unmodelled("it has a vector of bits in memory"));
        }
        let facts = bridge::access_facts(access.bridge());
        Ok(Layout { lanes: shape.lanes, alignment: facts.alignment, tag: copier.lifter.table.tag(facts.tag, access) })
    }

    /// For what is passed `byval`, if this parameter or argument is.
    pub fn of_copy(function_or_call: Value, index: u32) -> Exact<Option<Layout>> {
        let CopyFacts { is_copied, size, alignment } = bridge::copy_facts(function_or_call.bridge(), index);
        if size > MAX_LANES as u64 {
            return Err(Unmodelled("it passes more than 256 bytes by value"));
        }
        let lanes = (0..size).map(|offset| Lane { ty: Type::Integer(8), offset }).collect();
        Ok(is_copied.then_some(Layout { lanes, alignment, tag: None }))
    }

    pub fn read(&self, copier: &mut Copier, base: ir::Value) -> Lanes {
        let read = |lane: &Lane| {
            let address = add_bytes(copier, base, lane.offset as i64, false);
            copier.lifter.append(Op::Load(self.access(lane)), lane.ty, &[address])
        };
        self.lanes.iter().map(read).collect()
    }

    pub fn write(&self, copier: &mut Copier, base: ir::Value, values: &[ir::Value]) {
        for (lane, &value) in self.lanes.iter().zip(values) {
            let address = add_bytes(copier, base, lane.offset as i64, false);
            copier.lifter.append(Op::Store(self.access(lane)), Type::Void, &[address, value]);
        }
    }

    fn access(&self, lane: &Lane) -> Access {
        let alignment = 1 << (u64::from(self.alignment) | lane.offset).trailing_zeros();
        Access { size: lane.ty.width().map(|width| width.div_ceil(8)), alignment, tag: self.tag, ..Access::PLAIN }
    }
}

/// One that is promoted has locals, and no lanes.
pub fn slot<'m>(copier: &mut Copier<'_, 'm>, slot: Value<'m>) -> Exact<Lanes> {
    if !bridge::is_static_slot(slot.bridge()) {
        return Err(Unmodelled("it has a variable-length array, or calls alloca"));
    }
    let (facts, ty) = (bridge::slot_facts(slot.bridge()), copier.shape(slot)?.result_type());
    if let Some(shape) = copier.inner_shape(slot).ok().filter(|_| facts.is_promotable) {
        copier.add_locals(slot, &shape);
        copier.lifter.function.is_unoptimised = true;
        return Ok(Lanes::new());
    }
    let op = Op::Slot { size: Some(facts.size), alignment: facts.alignment.min(1 << 30) as u32 };
    let lanes: Lanes = smallvec![copier.lifter.append(op, ty, &[])];
    copier.name(&lanes, slot);
    Ok(lanes)
}

/// At either end of a promoted slot's life.
pub fn forget<'m>(copier: &mut Copier<'_, 'm>, slot: Value<'m>) {
    let function = &mut copier.lifter.function;
    let unset: Lanes =
        copier.locals[&slot].iter().map(|&local| function.add(Op::Uninitialised, function.locals[local])).collect();
    copier.lifter.origin.position = None;
    copier.set_locals(slot, &unset);
}
