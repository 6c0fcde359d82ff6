//! Decides conditions over the integers, with each wrap made explicit. Sums and comparisons that take a
//! bit-level solver seconds take it a moment. What is not linear may have any value, so only a refutation is sure.

mod constraints;
mod encoding;
mod simplex;

pub use constraints::Outcome;
pub use encoding::Linear;
