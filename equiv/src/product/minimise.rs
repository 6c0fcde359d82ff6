//! Repeats a proof with fewer assumptions: first by kind, and then by line.

use std::collections::{BTreeMap, BTreeSet};

use stack_kinds::Kind;

use super::failure::OUT_OF_BUDGET;
use super::search::Prover;
use crate::execute::{Line, Rigour};
use crate::verdict::{Cause, Reliance, Verdict};

/// The kinds that explain most are given up last, so that they are the ones named where another would do too.
const KEPT_LONGEST: [Kind; 4] = [Kind::NullDeref, Kind::StrictAliasing, Kind::BufferOverflow, Kind::SignedOverflow];

struct Minimiser<'m, 'a> {
    prover: &'m mut Prover<'a>,
    /// A proof holds with these.
    needed: BTreeMap<Line, Cause>,
    is_minimal: bool,
}

/// For a prover that has found a proof. The kinds may take `budget` steps, and the lines what is left of a third of it.
pub fn minimise(prover: &mut Prover, budget: u64) -> Verdict {
    prover.engine.oracle.set_budget(budget);
    let mut it = Minimiser { needed: prover.engine.assumptions.met.clone(), prover, is_minimal: true };
    if it.needed.is_empty() || it.drops(|_| true) {
        return Verdict::Equivalent;
    }
    let mut kinds = it.kinds();
    kinds.sort_by_key(|kind| KEPT_LONGEST.iter().position(|other| other == kind));
    let rare = kinds.partition_point(|kind| !KEPT_LONGEST.contains(kind));
    if rare > 0 && rare < kinds.len() {
        it.thin(&kinds[..rare], &|kind, line| line.0 == *kind);
        kinds.drain(..rare);
    }
    for kind in kinds {
        if it.kinds() != [kind] {
            it.drops(|line| line.0 == kind);
        }
    }
    let spent = budget - it.prover.engine.oracle.steps_left();
    it.prover.engine.oracle.set_budget((budget / 3).saturating_sub(spent));
    for kind in it.kinds() {
        let lines: Vec<Line> = it.needed.keys().filter(|line| line.0 == kind).copied().collect();
        it.thin_needed(&lines, &|a, b| a == b);
    }
    Verdict::Relies(Reliance {
        kinds: it.kinds(),
        causes: it.needed.into_values().collect(),
        is_minimal: it.is_minimal,
    })
}

impl Minimiser<'_, '_> {
    fn kinds(&self) -> Vec<Kind> {
        Vec::from_iter(BTreeSet::from_iter(self.needed.keys().map(|line| line.0)))
    }

    /// Gives up as many of the groups as it can, and says whether that was all.
    fn thin<T>(&mut self, groups: &[T], holds: &impl Fn(&T, &Line) -> bool) -> bool {
        let is_dropped = self.drops(|line| groups.iter().any(|group| holds(group, line)));
        if !is_dropped {
            self.thin_needed(groups, holds);
        }
        is_dropped
    }

    /// The same, where they cannot all be given up.
    fn thin_needed<T>(&mut self, groups: &[T], holds: &impl Fn(&T, &Line) -> bool) {
        if groups.len() > 1 {
            let (front, back) = groups.split_at(groups.len() / 2);
            if self.thin(front, holds) {
                self.thin_needed(back, holds);
            } else {
                self.thin(back, holds);
            }
        }
    }

    /// Whether the proof holds without these lines, which are then given up.
    fn drops(&mut self, is_dropped: impl Fn(&Line) -> bool) -> bool {
        let allowed: BTreeSet<Line> = self.needed.keys().filter(|line| !is_dropped(line)).copied().collect();
        if allowed.len() == self.needed.len() {
            return true;
        }
        if self.prover.engine.oracle.steps_left() == 0 {
            self.is_minimal = false;
            return false;
        }
        let plan = self.prover.plan.clone();
        self.prover.engine.assumptions.allowed = Some(allowed);
        let outcome = self.prover.attempt(Rigour::Equality);
        tracing::debug!(
            is_proved = outcome.is_ok(),
            left = self.prover.engine.oracle.steps_left(),
            "fewer assumptions"
        );
        match outcome {
            Ok(()) => self.needed = self.prover.engine.assumptions.met.clone(),
            Err((ref failure, _)) => {
                self.is_minimal &= failure.reason != OUT_OF_BUDGET;
                self.prover.plan = plan;
            }
        }
        outcome.is_ok()
    }
}
