//! From a pair to its verdict.

use stack_kinds::Kind;

use crate::execute::{Engine, SHARED, Setting, Side};
use crate::pair::{Change, Pair};
use crate::product::{Failure, Prover, minimise};
use crate::replay::{DEFAULT_EFFORT, find_difference};
use crate::symbolic::{Name, Space, Valuation};
use crate::verdict::{Suspicion, Verdict};

/// In steps of the solver.
pub const DEFAULT_BUDGET: u64 = 200_000;

/// The same pair and budget always get the same verdict.
pub fn compare(pair: Pair, budget: u64) -> Verdict {
    let replay = |suspicion| find_difference(pair, suspicion, DEFAULT_EFFORT).map(Verdict::Different);
    // An edit is often wrong, and running it is cheaper than a search that fails.
    let is_edit = pair.change == Change::Edit;
    if let Some(different) = is_edit.then(|| replay(None)).flatten() {
        return different;
    }
    let (reason, suspicion) = match prover(pair, budget) {
        Err(reason) => (reason, None),
        Ok(mut prover) => match prover.search() {
            Ok(()) => return minimise(&mut prover, budget),
            Err(Failure { reason, example, .. }) => (reason, example.map(|it| suspicion(&mut prover, *it))),
        },
    };
    let different = (!is_edit || suspicion.is_some()).then(|| replay(suspicion.as_ref())).flatten();
    different.unwrap_or(Verdict::Unknown(reason))
}

/// Whether the prover alone finds a proof, with all assumptions.
pub fn prove(pair: Pair, budget: u64) -> bool {
    prover(pair, budget).is_ok_and(|mut prover| prover.search().is_ok())
}

/// Whether an edit is proved to mend a check that is unstable because of these operations, each a kind with its line
/// and column.
///
/// The edit must be defined and do the same wherever the first version is defined, or is undefined only in one of those.
/// Shifts and indices are exempt from the latter, since a test often guards only one end of their range.
/// It must also do the same if nothing is assumed but strict aliasing, so its check fires where the first was meant to.
pub fn prove_repair(pair: Pair, causes: &[(Kind, u32, u32)], budget: u64) -> bool {
    let Ok(mut prover) = prover(pair, budget) else { return false };
    let is_one_sided = |kind| matches!(kind, Kind::OversizedShift | Kind::BufferOverflow);
    prover.engine.assumptions.waived = causes.iter().copied().filter(|cause| !is_one_sided(cause.0)).collect();
    let keeps = |kind| kind == Kind::StrictAliasing && causes.iter().all(|cause| cause.0 != kind);
    prover.search().is_ok() && prover.holds_with(keeps)
}

fn prover(pair: Pair, budget: u64) -> Result<Prover, String> {
    let mut space = Space::new(&pair.first.module.symbols, pair.first.module.pointer_width);
    let setting = Setting::new(pair, &mut space)?;
    Ok(Prover::new(Engine::new(space, pair.change, budget), setting))
}

fn suspicion(prover: &mut Prover, mut example: Valuation) -> Suspicion {
    let (space, setting) = (&mut prover.engine.space, &prover.setting);
    let start = space.unknown_memory(Name::of(SHARED));
    let globals = setting.globals.iter().filter(|global| global.0.0 == Side::First);
    let mut globals = Vec::from_iter(globals.map(|(&(_, id), &(address, _))| (id, address)));
    globals.sort_unstable();
    Suspicion {
        arguments: setting.arguments.iter().map(|&argument| example.value(space, argument)).collect(),
        addresses: globals
            .into_iter()
            .map(|(id, it)| (setting.first().version.identity(id), example.value(space, it)))
            .collect(),
        memory: example.bytes_of(start).collect(),
        results: prover.engine.results.iter().map(|(&call, &result)| (call, example.value(space, result))).collect(),
    }
}
