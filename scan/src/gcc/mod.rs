//! What GCC does to an unstable check, established by compiling the file with it.
//!
//! One variant has a marker in each outcome of each check, which shows whether GCC can tell the outcome. Markers may
//! change what it does, so the file as it is must agree, when it is compared with a variant that lacks the check.

mod check;
mod compile;
mod text;
mod trees;
mod verdicts;

pub use check::checks;
pub use compile::accepts;
pub use verdicts::Verdicts;
