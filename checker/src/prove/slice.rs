//! Chooses what goes into a query: the path conditions and hazards that bear on a check.

use smallvec::SmallVec;
use solver_shim::{Op, Term};
use stack_ir::Idiom;

use super::decision::{Assumption, Bearing, Request};
use super::index::AtomList;
use super::prover::Prover;
use crate::encode::{Check, HazardId, Site, cut_off_fraction};
use crate::rules::About;

/// A slice follows at most this many atoms, and takes this many conditions in all and for each atom.
const MOST_ATOMS: usize = 40;
const MOST_GIVENS: usize = 32;
const MOST_PER_ATOM: usize = 12;
/// How many hazards on one atom are looked at, and how many are assumed in one query.
const HAZARD_WINDOW: usize = 96;
const MOST_HAZARDS: usize = 32;
/// How much of a check's operands is searched for the result of an operation.
const MOST_SUBTERMS: usize = 24;
/// In a function with no more hazards than this, a wide request assumes them all.
const FEW_HAZARDS: usize = 64;

/// What a check is made of.
pub(crate) struct Focus {
    pub atoms: AtomList,
    subterms: SmallVec<[Term; MOST_SUBTERMS]>,
    tests_address_bits: bool,
}

impl Focus {
    pub fn on(prover: &mut Prover, check: &Check) -> Focus {
        let function = prover.function;
        if function.values[check.id.instruction].idiom == Idiom::Predicate {
            // The comparison of a chosen value may have been folded into a test of what chooses it.
            let mut focus = Focus::of(prover, &check.operands, false);
            focus.subterms.push(check.condition);
            return focus;
        }
        let is_pointer = function.values[function.operands(check.id.instruction)[0]].ty.is_pointer();
        let against_number =
            check.operands.iter().any(|&side| prover.encoding.terms.as_constant(side).is_some_and(|value| value != 0));
        Focus::of(prover, &check.operands, !is_pointer || against_number)
    }

    pub fn of(prover: &mut Prover, operands: &[Term], tests_address_bits: bool) -> Focus {
        let terms = &prover.encoding.terms;
        let mut focus = Focus { atoms: AtomList::new(), subterms: operands.into(), tests_address_bits };
        operands.iter().for_each(|&operand| prover.index.add_atoms(terms, operand, &mut focus.atoms));
        let mut next = 0;
        while let Some(&term) = focus.subterms.get(next) {
            // What a choice depends on is not part of its value, unless the choice is the operation.
            let skipped = usize::from(terms.op(term) == Op::Ite);
            for &operand in &terms.operands(term)[skipped..] {
                if focus.subterms.len() < MOST_SUBTERMS
                    && terms.op(operand) != Op::Constant
                    && !focus.subterms.contains(&operand)
                {
                    focus.subterms.push(operand);
                }
            }
            next += 1;
        }
        focus
    }
}

pub(super) fn bearing(prover: &mut Prover, focus: &Focus, id: HazardId) -> Bearing {
    let (hazard, terms) = (&prover.encoding.hazards[id], &prover.encoding.terms);
    let about = hazard.rule.about;
    if about != About::Operands && hazard.result.is_some_and(|result| focus.subterms.contains(&result)) {
        return Bearing::Result;
    }
    if about == About::Result || (about == About::AddressBits && !focus.tests_address_bits) {
        return Bearing::Remote;
    }
    let mut is_operand =
        |atom| hazard.operands.iter().any(|&operand| prover.index.atoms.of(terms, operand).contains(atom));
    if !focus.atoms.is_empty() && focus.atoms.iter().all(&mut is_operand) {
        Bearing::Operands
    } else {
        Bearing::Incidental
    }
}

/// What may be assumed at `site` about the values in `focus`; nothing if no hazard is close enough.
pub(super) fn assumptions(prover: &mut Prover, site: Site, focus: &Focus, request: Request) -> Vec<Assumption> {
    let flow = prover.flow;
    let mut atoms = focus.atoms.clone();
    focus.subterms.iter().for_each(|&term| prover.index.add_atoms(&prover.encoding.terms, term, &mut atoms));
    let mut ids: SmallVec<[HazardId; 32]> = SmallVec::new();
    let mut next = 0;
    while let Some(&atom) = atoms.get(next).filter(|_| next < MOST_ATOMS) {
        let (postings, first) = (&prover.index.hazards, ids.len());
        ids.extend(postings.dominating(flow, atom, site).take(HAZARD_WINDOW));
        ids.extend(postings.conditional(flow, atom, site, HAZARD_WINDOW));
        if request.is_wide {
            for &id in &ids[first..] {
                prover.index.add_atoms(&prover.encoding.terms, prover.encoding.hazards[id].undefined, &mut atoms);
            }
        }
        next += 1;
    }
    let takes_all = request.is_wide && prover.encoding.hazards.len() <= FEW_HAZARDS;
    if takes_all {
        let earlier = |id: &HazardId| {
            let hazard = &prover.encoding.hazards[*id];
            hazard.site <= site && flow.may_lead_to(hazard.site.block, site.block)
        };
        ids = prover.encoding.hazards.indices().filter(earlier).collect();
    }
    ids.sort_unstable_by(|a, b| b.cmp(a));
    ids.dedup();

    let least = if request.is_wide { Bearing::Remote } else { Bearing::Incidental };
    let mut chosen: SmallVec<[(Bearing, HazardId); 16]> = SmallVec::new();
    for id in ids {
        let bearing = bearing(prover, focus, id);
        let hazard = prover.encoding.hazards[id];
        // A converted float that nothing has tested may become any integer.
        let says_nothing =
            hazard.rule.converts_float && bearing == Bearing::Result && !is_tested(prover, hazard.operands[0], site);
        if bearing >= least && !says_nothing && (request.admits)(&hazard) {
            chosen.push((bearing, id));
        }
    }
    if !request.is_wide && chosen.iter().all(|choice| choice.0 < Bearing::Operands) {
        return Vec::new();
    }
    chosen.sort_by_key(|choice| std::cmp::Reverse(choice.0));
    chosen.truncate(if takes_all { FEW_HAZARDS } else { MOST_HAZARDS });
    let assume = |(bearing, hazard)| {
        let holds = prover.encoding.avoided_before(flow, hazard, site)?;
        Some(Assumption { hazard, bearing, holds: with_conversion(prover, hazard, holds, site) })
    };
    chosen.into_iter().filter_map(assume).collect()
}

/// Whether a condition on every way to `site` speaks of `term`.
fn is_tested(prover: &mut Prover, term: Term, site: Site) -> bool {
    let atoms = AtomList::from_slice(prover.index.atoms.of(&prover.encoding.terms, term));
    atoms.iter().any(|&atom| prover.index.givens.dominating(prover.flow, atom, site).next().is_some())
}

/// Adds what a float that fits is converted to. That is too costly to have in every query.
fn with_conversion(prover: &mut Prover, id: HazardId, holds: Term, site: Site) -> Term {
    let hazard = prover.encoding.hazards[id];
    let is_known = |_: &Term| hazard.rule.converts_float && prover.flow.dominates(hazard.site.block, site.block);
    let Some(result) = hazard.result.filter(is_known) else { return holds };
    let terms = &mut prover.encoding.terms;
    let exact = cut_off_fraction(terms, hazard.operands[0], terms.width(result));
    let is_exact = terms.eq(result, exact);
    terms.and(holds, is_exact)
}

/// The path conditions at `site` that are linked to `goal` or to the assumptions by shared atoms, nearest first.
pub(crate) fn context(prover: &mut Prover, site: Site, goal: &[Term], assumptions: &[Assumption]) -> Vec<Term> {
    let terms = &prover.encoding.terms;
    let (mut atoms, mut givens) = (AtomList::new(), Vec::new());
    let seeds = goal.iter().copied().chain(assumptions.iter().map(|assumption| assumption.holds));
    seeds.for_each(|seed| prover.index.add_atoms(terms, seed, &mut atoms));
    let mut next = 0;
    while let Some(&atom) = atoms.get(next).filter(|_| next < MOST_ATOMS && givens.len() < MOST_GIVENS) {
        let first = givens.len();
        for given in prover.index.givens.dominating(prover.flow, atom, site).take(MOST_PER_ATOM) {
            if !givens.contains(&given) {
                givens.push(given);
            }
        }
        if atoms.len() < MOST_ATOMS {
            givens[first..]
                .iter()
                .chain(terms.operands(atom))
                .for_each(|&term| prover.index.add_atoms(terms, term, &mut atoms));
        }
        next += 1;
    }
    givens
}
