//! Proves that two versions of a function do the same, or finds an input on which they do not.

#![forbid(unsafe_code)]

mod compare;
mod execute;
mod invariant;
mod linear;
mod oracle;
mod pair;
mod product;
mod program;
mod repair;
mod replay;
mod symbolic;
mod verdict;

pub use compare::{DEFAULT_BUDGET, compare, prove};
pub use pair::{Change, Identity, Origin, Pair, Version};
pub use repair::{Manner, prove_guarded, prove_repair};
pub use replay::{DEFAULT_EFFORT, find_difference, tell_mutant_apart};
pub use verdict::{Cause, Difference, Reliance, Suspicion, Verdict};
