//! Copies an LLVM function into the checker's IR.
//!
//! Scalar stack slots and LLVM's own phis both become locals, so that the checker can inline and edit
//! edges freely before it builds SSA form once.

mod bit_fields;
mod control;
pub mod exact;
mod lifter;
mod operations;

pub use control::lift;
