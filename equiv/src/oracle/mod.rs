//! Answers questions about terms, under what is known at a point of the proof.

mod contexts;
mod decider;
mod equality;
mod lemmas;
mod queries;

pub use contexts::Context;
pub use queries::{Answer, Oracle};
