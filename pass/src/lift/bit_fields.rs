//! Finds the values that GCC's `-funsigned-bitfields` may change. Clang ignores that flag, and only the names that it
//! gives to values show a bit-field. Nothing shows whether one was declared `signed`.

use crate::llvm::{Opcode, Value};

/// Whether it extends a bit-field's sign, or reads one that fills its word.
pub(super) fn depends_on_sign(opcode: Opcode, instruction: Value) -> bool {
    let is_of_bit_field = |value: Value| value.name().starts_with("bf.");
    match opcode {
        Opcode::LLVMAShr | Opcode::LLVMSExt => is_of_bit_field(instruction),
        Opcode::LLVMLoad => {
            is_of_bit_field(instruction) && !instruction.next_instruction().is_some_and(is_of_bit_field)
        }
        _ => false,
    }
}
