//! Bit-vector terms of up to 128 bits, and a solver for conjunctions of them.
//!
//! [`Terms`] builds and shares terms; a boolean is a term one bit wide. [`Solver`] decides them with
//! the cheapest method that works, and with Boolector when none does.

#![deny(unsafe_code)]

#[allow(unsafe_code)]
mod boolector;
mod bounds;
mod cases;
mod circuit;
mod fold;
mod invert;
mod lemmas;
mod op;
mod propagate;
mod search;
mod semantics;
mod smtlib;
mod solver;
mod term;

pub use bounds::Bounds;
pub use op::Op;
pub use semantics::{evaluate, mask, sign_bit, to_signed};
pub use solver::{Extent, Model, Outcome, Shortfall, Solver, Statistics, Strategy};
pub use term::{MAX_WIDTH, Term, Terms};
