//! Walks both versions in step, and searches for the way of doing so that gives a proof.

mod alignment;
mod failure;
mod minimise;
mod plan;
mod scout;
mod search;
mod step;
mod unify;
mod walk;

pub use failure::Failure;
pub use minimise::minimise;
pub use search::Prover;
