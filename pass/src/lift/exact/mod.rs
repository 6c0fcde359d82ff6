//! Copies a function so that nothing is approximated, as `stack_ir::Export` describes, or says why it cannot.

mod addresses;
mod calls;
mod control;
mod copier;
mod memory;
mod operations;
mod promises;
mod shape;
mod values;
mod vectors;

pub use control::copy;
