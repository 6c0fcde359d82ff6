//! From a pair to its verdict.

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

pub(crate) fn prover(pair: Pair, budget: u64) -> Result<Prover, String> {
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
