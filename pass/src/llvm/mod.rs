//! The boundary with LLVM, and the only module with `unsafe`.

pub mod bridge;
mod entry;
mod value;

#[cfg(feature = "llvm16")]
use llvm_sys_16 as sys;
#[cfg(feature = "llvm17")]
use llvm_sys_17 as sys;
#[cfg(feature = "llvm18")]
use llvm_sys_18 as sys;
#[cfg(feature = "llvm19")]
use llvm_sys_19 as sys;
#[cfg(feature = "llvm20")]
use llvm_sys_20 as sys;
#[cfg(feature = "llvm21")]
use llvm_sys_21 as sys;
#[cfg(feature = "llvm22")]
use llvm_sys_22 as sys;
pub use sys::{LLVMIntPredicate as Predicate, LLVMOpcode as Opcode};
pub use value::{Module, Value, annotate};
