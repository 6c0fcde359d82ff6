//! Calls into LLVM. `entry.rs` has those that come from it.

pub mod bridge;
mod sys;
mod value;

pub use sys::{LLVMIntPredicate as Predicate, LLVMOpcode as Opcode};
pub use value::{Module, Value, annotate};
