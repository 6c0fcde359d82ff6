//! Finds the lanes of an operand. A constant expression becomes instructions where it is used.

use smallvec::smallvec;
use stack_ir::Op;

use super::copier::{Copier, Lanes};
use super::operations;
use super::shape::{Exact, Unmodelled};
use crate::llvm::Value;
use crate::llvm::bridge::{self, ConstantKind};

pub fn lanes<'m>(copier: &mut Copier<'_, 'm>, value: Value<'m>) -> Exact<Lanes> {
    if let Some(known) = copier.lanes.get(&value) {
        return Ok(known.clone());
    }
    assert!(value.opcode().is_none(), "an instruction is copied before its users");
    let (shape, module) = (copier.shape(value)?, copier.lifter.table.module.0);
    let Some(ty) = shape.lanes.first().map(|lane| lane.ty) else { return Ok(Lanes::new()) };
    let facts = bridge::constant_facts(module, value.bridge());
    let op = match (facts.kind, value.operator()) {
        (ConstantKind::Address, _) => {
            let id = copier.lifter.table.global(Value::from_bridge(bridge::global_under(module, value.bridge())));
            Op::Global { id, offset: facts.low as i64 }
        }
        (_, Some(opcode)) => {
            let operands = operands(copier, value, value.operand_count())?;
            return operations::compute(copier, opcode, value, &operands);
        }
        _ if !shape.is_scalar => {
            return value.elements().try_fold(Lanes::new(), |mut all, element| {
                all.extend(lanes(copier, element)?);
                Ok(all)
            });
        }
        (ConstantKind::Bits, _) => Op::Constant { low: facts.low, high: facts.high },
        (ConstantKind::Poison, _) => Op::Poison,
        // Each use of `undef` may differ.
        (ConstantKind::Undef, _) => return Ok(smallvec![copier.lifter.function.add(Op::Undef, ty)]),
        _ => return Err(Unmodelled("it has a constant that is not modelled, such as a label's address")),
    };
    let copy: Lanes = smallvec![copier.lifter.function.add(op, ty)];
    copier.lanes.insert(value, copy.clone());
    Ok(copy)
}

/// The lanes of each of the first `count` operands.
pub fn operands<'m>(copier: &mut Copier<'_, 'm>, user: Value<'m>, count: u32) -> Exact<Vec<Lanes>> {
    (0..count).map(|index| lanes(copier, user.operand(index))).collect()
}
