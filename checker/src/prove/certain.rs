//! Operations that are undefined on every execution that reaches them.

use solver_shim::Term;

use super::decision::{Assumption, Effort, Request};
use super::index::AtomList;
use super::prover::{Possibility, Prover};
use super::slice::{self, Focus};
use crate::doubt::Doubt;
use crate::encode::Hazard;

/// Only the executions count in which `given` holds.
pub(crate) fn always_happens(prover: &mut Prover, hazard: &Hazard, given: Term) -> Result<bool, Doubt> {
    if hazard.is_late || hazard.undefined == Term::TRUE {
        return Ok(!hazard.is_late);
    }
    let assumptions = uses_before_release(prover, hazard);
    // An index can be past a length that is not known, whatever the path says.
    let has_unknown_length = hazard.rule.has_length && prover.encoding.terms.as_constant(hazard.operands[1]).is_none();
    if assumptions.is_empty() && given == Term::TRUE && !has_unknown_length && !path_may_force(prover, hazard) {
        return Ok(false);
    }
    let defined = prover.encoding.terms.not(hazard.undefined);
    let goal = [defined, given];
    let context = slice::context(prover, hazard.site, &goal, &assumptions);
    Ok(!context.contains(&defined) && prover.ask(Effort::Full, &goal, &context, &assumptions)? == Possibility::RuledOut)
}

/// Releasing null releases nothing, and often only an access rules null out.
pub(super) fn uses_before_release(prover: &mut Prover, hazard: &Hazard) -> Vec<Assumption> {
    if hazard.release.is_none() {
        return Vec::new();
    }
    let focus = Focus::of(prover, &hazard.operands[..1], false);
    let request = Request { admits: &|other| other.rule.rules_out_null, ..Request::NEARBY };
    slice::assumptions(prover, hazard.site, &focus, request)
}

/// Whether any condition on the way speaks of the hazard's values, or of what chooses among them.
fn path_may_force(prover: &mut Prover, hazard: &Hazard) -> bool {
    let terms = &prover.encoding.terms;
    let mut atoms = AtomList::from_slice(prover.index.atoms.of(terms, hazard.undefined));
    for index in 0..atoms.len() {
        terms.operands(atoms[index]).iter().for_each(|&operand| prover.index.add_atoms(terms, operand, &mut atoms));
    }
    atoms.iter().any(|&atom| prover.index.givens.dominating(prover.flow, atom, hazard.site).next().is_some())
}
