//! One version in SSA form, and what can be known of it without running it.

pub mod gains;
mod lifetimes;
mod liveness;
mod origins;
mod prepared;

pub use origins::Source;
pub use prepared::{Place, Program};
