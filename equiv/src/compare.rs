//! From a pair to its verdict.

use crate::pair::Pair;
use crate::replay::{DEFAULT_EFFORT, find_difference};
use crate::verdict::Verdict;

/// In steps of the solver.
pub const DEFAULT_BUDGET: u64 = 200_000;

/// The same pair and budget always get the same verdict.
pub fn compare(pair: Pair, _budget: u64) -> Verdict {
    if let Some(difference) = find_difference(pair, None, DEFAULT_EFFORT) {
        return Verdict::Different(difference);
    }
    let unmodelled = pair.first.body.unmodelled.as_ref().or(pair.second.body.unmodelled.as_ref());
    Verdict::Unknown(unmodelled.map_or("no proof was found", |reason| reason).into())
}
