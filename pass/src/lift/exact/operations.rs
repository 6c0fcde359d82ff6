//! Copies the instructions and constant expressions that only compute a value.

use stack_ir::{Conversion, Op};

use super::copier::{Copier, Lanes, across};
use super::shape::{Exact, Unmodelled};
use super::{addresses, promises, vectors};
use crate::lift::operations::scalar_operation;
use crate::llvm::{Opcode, Value, bridge};

/// The opcode of `ptrtoaddr`, which has no name before LLVM 22.
const POINTER_TO_ADDRESS: u32 = 69;

pub fn compute<'m>(
    copier: &mut Copier<'_, 'm>,
    opcode: Opcode,
    operation: Value<'m>,
    operands: &[Lanes],
) -> Exact<Lanes> {
    use Opcode::*;
    let shape = copier.shape(operation)?;
    let op = match opcode {
        LLVMGetElementPtr => return addresses::address(copier, operation, &shape, operands),
        LLVMBitCast => return Ok(vectors::reshape(copier, &operands[0], &shape)),
        LLVMExtractElement => return Ok(vectors::extract(copier, &operands[0], operands[1][0])),
        LLVMInsertElement => return Ok(vectors::insert(copier, &operands[0], operands[1][0], operands[2][0])),
        LLVMShuffleVector => return Ok(vectors::shuffle(copier, operands, &bridge::shuffle_mask(operation.bridge()))),
        LLVMExtractValue => {
            return Ok(operands[0][bridge::first_lane(operation.bridge())..][..shape.lanes.len()].into());
        }
        LLVMInsertValue => {
            let mut whole = operands[0].clone();
            whole[bridge::first_lane(operation.bridge())..][..operands[1].len()].copy_from_slice(&operands[1]);
            return Ok(whole);
        }
        // The C API never renumbers an opcode.
        LLVMFRem => Op::Opaque(opcode as u32),
        _ if opcode as u32 == POINTER_TO_ADDRESS => Op::Convert(Conversion::Unsigned),
        _ => scalar_operation(opcode, operation, &bridge::instruction_facts(operation.bridge()))
            .ok_or(Unmodelled("it has an instruction that is not modelled"))?,
    };
    let flags = bridge::flag_facts(operation.bridge());
    let lanes = shape.lanes.iter().enumerate().map(|(index, lane)| {
        let operands = across(operands, index);
        // What a `select` does not pick may be anything.
        if op != Op::Select {
            promises::require_finite(copier, flags.no_nan, flags.no_infinity, &operands);
        }
        let result = copier.lifter.append(op, lane.ty, &operands);
        promises::require_finite(copier, flags.no_nan, flags.no_infinity, &[result]);
        promises::apply_flags(copier, &flags, &operands, result)
    });
    Ok(lanes.collect())
}
