//! Proves that an edit mends an unstable check.

use serde::{Deserialize, Serialize};
use stack_kinds::Kind;

use crate::compare::prover;
use crate::pair::{Change, Pair, Version};

/// A way to be undefined, with its line and column.
type Operation = (Kind, u32, u32);

/// What becomes of the operations that made the check unstable. It decides what must be proved.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Manner {
    /// They are gone, or evaluated only if the test allows.
    InPlace,
    /// Their statements now follow the test.
    Moved,
    /// The same, and the test has a `return` or another jump.
    MovedBehindJump,
}

/// Whether an edit is proved to mend a check that is unstable because of these operations.
///
/// The edit must be defined and do the same wherever the first version is defined, or is undefined only in one of those.
/// It must also do the same if nothing is assumed but strict aliasing, so its check fires where the first was meant to.
pub fn prove_repair(pair: Pair, causes: &[Operation], manner: Manner, budget: u64) -> bool {
    let Ok(mut prover) = prover(pair, budget) else { return false };
    // A test often guards only one end of a range. If it leaves, what it fires for is no longer undefined.
    let must_be_defined = |&(kind, ..): &Operation| match manner {
        Manner::InPlace => !matches!(kind, Kind::OversizedShift | Kind::BufferOverflow),
        Manner::Moved => true,
        Manner::MovedBehindJump => false,
    };
    prover.engine.assumptions.waived = causes.iter().copied().filter(must_be_defined).collect();
    let keeps = |kind| kind == Kind::StrictAliasing && causes.iter().all(|cause| cause.0 != kind);
    prover.search().is_ok() && prover.holds_with(keeps)
}

/// Whether a function has one of these operations, and is proved never to be undefined only in them.
pub fn prove_guarded(version: Version, operations: &[Operation], budget: u64) -> bool {
    let pair = Pair { first: version, second: version, change: Change::Edit };
    let Ok(mut prover) = prover(pair, budget) else { return false };
    prover.engine.assumptions.waived = operations.into();
    prover.search().is_ok() && prover.engine.assumptions.has_met_waived
}
