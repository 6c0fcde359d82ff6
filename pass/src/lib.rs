//! `libstack.so`: shows LLVM's IR to the checker, and emits what it finds as optimisation remarks.

#![deny(unsafe_code)]

mod disk;
mod driver;
#[allow(unsafe_code)]
mod entry;
mod exchange;
mod export;
mod flagless;
mod host;
mod lift;
#[allow(unsafe_code)]
mod llvm;
mod symbols;
