//! The answer.

use rustc_hash::FxHashMap;
use stack_ir::Position;
use stack_kinds::Kind;

use crate::pair::Identity;

#[derive(Debug)]
pub enum Verdict {
    Equivalent,
    Relies(Reliance),
    Different(Difference),
    /// Why, as a phrase. It names no value of the function, so equal reasons can be counted.
    Unknown(String),
}

#[derive(Debug)]
pub struct Reliance {
    /// Without any one of them the proof fails.
    pub kinds: Vec<Kind>,
    /// The proof holds with the assumptions on these lines alone.
    pub causes: Vec<Cause>,
    /// False if the budget ran out before each cause was shown to be needed.
    pub is_minimal: bool,
}

/// The assumptions of one kind on one line of the first version.
#[derive(Clone, Debug)]
pub struct Cause {
    pub kind: Kind,
    /// Of the first of them, with a file of the first version's module.
    pub position: Option<Position>,
    /// What is assumed, as in "the signed arithmetic does not overflow".
    pub message: &'static str,
}

/// An input, and what the interpreter saw each version do with it.
#[derive(Debug)]
pub struct Difference {
    /// Each part of the input with its value, as in `("n", "3")` or `("the 4 bytes at p + 8", "0")`.
    pub input: Vec<(String, String)>,
    /// As in "returns 3", "calls emit(2)" or "overflows on line 7".
    pub first: String,
    pub second: String,
}

/// Values that the solver found where a proof failed. They need not belong to any real run.
#[derive(Debug, Default)]
pub struct Suspicion {
    pub arguments: Vec<u128>,
    pub addresses: FxHashMap<Identity, u128>,
    /// Bytes of memory at the start.
    pub memory: FxHashMap<u128, u8>,
    /// The first lane of the result of each call, by the call's value in the first version.
    pub results: FxHashMap<stack_ir::Value, u128>,
}
