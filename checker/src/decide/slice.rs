//! Chooses what goes into a query: the path conditions and hazards that bear on a check.

use smallvec::SmallVec;
use solver_shim::{Op, Term};

use super::Decider;
use super::index::AtomList;
use crate::encode::{Check, Hazard, HazardId, Site};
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
/// In a function with no more hazards than this, `pedantic` assumes them all.
const FEW_HAZARDS: usize = 64;

/// How closely a hazard bears on a check, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Bearing {
    Remote,
    /// It constrains some of the values.
    Incidental,
    /// The check tests nothing but its operands.
    Operands,
    /// The check tests what it computed.
    Result,
}

/// What a check is made of.
pub(super) struct Focus {
    pub atoms: AtomList,
    subterms: SmallVec<[Term; MOST_SUBTERMS]>,
    tests_address_bits: bool,
}

/// A hazard, and the condition that it does not happen.
#[derive(Clone, Copy)]
pub(super) struct Assumption {
    pub hazard: HazardId,
    pub bearing: Bearing,
    pub holds: Term,
}

/// Which hazards a query may assume.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    /// Whether hazards that the check is not about can decide it.
    pub is_wide: bool,
    pub admits: &'a dyn Fn(&Hazard) -> bool,
}

impl Decider<'_> {
    pub(super) fn focus(&mut self, operands: &[Term], tests_address_bits: bool) -> Focus {
        let terms = &self.encoding.terms;
        let mut focus = Focus { atoms: AtomList::new(), subterms: operands.into(), tests_address_bits };
        operands.iter().for_each(|&operand| self.index.add_atoms(terms, operand, &mut focus.atoms));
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

    pub(super) fn focus_on(&mut self, check: &Check) -> Focus {
        let function = self.unit.function;
        let is_pointer = function.values[function.operands(check.id.instruction)[0]].ty.is_pointer();
        let against_number =
            check.operands.iter().any(|&side| self.encoding.terms.as_constant(side).is_some_and(|value| value != 0));
        self.focus(&check.operands, !is_pointer || against_number)
    }

    pub(super) fn bearing(&mut self, focus: &Focus, id: HazardId) -> Bearing {
        let (hazard, terms) = (&self.encoding.hazards[id], &self.encoding.terms);
        let about = hazard.rule.about;
        if about != About::Operands && hazard.result.is_some_and(|result| focus.subterms.contains(&result)) {
            return Bearing::Result;
        }
        if about == About::Result || (about == About::AddressBits && !focus.tests_address_bits) {
            return Bearing::Remote;
        }
        let mut is_operand =
            |atom| hazard.operands.iter().any(|&operand| self.index.atoms.of(terms, operand).contains(atom));
        if !focus.atoms.is_empty() && focus.atoms.iter().all(&mut is_operand) {
            Bearing::Operands
        } else {
            Bearing::Incidental
        }
    }

    /// What may be assumed at `site` about the values in `focus`; nothing if no hazard is close enough.
    pub(super) fn assumptions(&mut self, site: Site, focus: &Focus, scope: Scope) -> Vec<Assumption> {
        let flow = self.unit.flow;
        let mut atoms = focus.atoms.clone();
        focus.subterms.iter().for_each(|&term| self.index.add_atoms(&self.encoding.terms, term, &mut atoms));
        let mut ids: SmallVec<[HazardId; 32]> = SmallVec::new();
        let mut next = 0;
        while let Some(&atom) = atoms.get(next).filter(|_| next < MOST_ATOMS) {
            let (postings, first) = (&self.index.hazards, ids.len());
            ids.extend(postings.dominating(flow, atom, site).take(HAZARD_WINDOW));
            ids.extend(postings.conditional(flow, atom, site, HAZARD_WINDOW));
            if scope.is_wide {
                for &id in &ids[first..] {
                    self.index.add_atoms(&self.encoding.terms, self.encoding.hazards[id].undefined, &mut atoms);
                }
            }
            next += 1;
        }
        let takes_all = scope.is_wide && self.encoding.hazards.len() <= FEW_HAZARDS;
        if takes_all {
            let earlier = |id: &HazardId| {
                let hazard = &self.encoding.hazards[*id];
                hazard.site <= site && flow.may_lead_to(hazard.site.block, site.block)
            };
            ids = self.encoding.hazards.indices().filter(earlier).collect();
        }
        ids.sort_unstable_by(|a, b| b.cmp(a));
        ids.dedup();

        let least = if scope.is_wide { Bearing::Remote } else { Bearing::Incidental };
        let mut chosen: SmallVec<[(Bearing, HazardId); 16]> = SmallVec::new();
        for id in ids {
            let bearing = self.bearing(focus, id);
            if bearing >= least && (scope.admits)(&self.encoding.hazards[id]) {
                chosen.push((bearing, id));
            }
        }
        if !scope.is_wide && chosen.iter().all(|choice| choice.0 < Bearing::Operands) {
            return Vec::new();
        }
        chosen.sort_by_key(|choice| std::cmp::Reverse(choice.0));
        chosen.truncate(if takes_all { FEW_HAZARDS } else { MOST_HAZARDS });
        let assume =
            |(bearing, hazard)| Some(Assumption { hazard, bearing, holds: self.avoided_before(hazard, site)? });
        chosen.into_iter().filter_map(assume).collect()
    }

    /// The condition that an execution that reaches `site` has not met an earlier hazard.
    pub(super) fn avoided_before(&mut self, id: HazardId, site: Site) -> Option<Term> {
        let Hazard { undefined, site: Site { block, .. }, .. } = self.encoding.hazards[id];
        let reached = self.encoding.guard(self.unit.flow, block, site.block)?;
        let defined = self.encoding.terms.not(undefined);
        Some(self.encoding.terms.implies(reached, defined))
    }

    /// The path conditions at `site` that are linked to `seeds` by shared atoms, nearest first.
    pub(super) fn path_slice(&mut self, site: Site, seeds: impl IntoIterator<Item = Term>) -> Vec<Term> {
        let terms = &self.encoding.terms;
        let (mut atoms, mut givens) = (AtomList::new(), Vec::new());
        seeds.into_iter().for_each(|seed| self.index.add_atoms(terms, seed, &mut atoms));
        let mut next = 0;
        while let Some(&atom) = atoms.get(next).filter(|_| next < MOST_ATOMS && givens.len() < MOST_GIVENS) {
            let first = givens.len();
            for given in self.index.givens.dominating(self.unit.flow, atom, site).take(MOST_PER_ATOM) {
                if !givens.contains(&given) {
                    givens.push(given);
                }
            }
            if atoms.len() < MOST_ATOMS {
                givens[first..]
                    .iter()
                    .chain(terms.operands(atom))
                    .for_each(|&term| self.index.add_atoms(terms, term, &mut atoms));
            }
            next += 1;
        }
        givens
    }
}

impl crate::encode::Encoding {
    /// Everything that holds at `site` in C*.
    pub(super) fn whole_path(&self, flow: &crate::prepare::Flow, site: Site) -> Vec<Term> {
        let holds = |at: Site| at <= site && flow.dominates(at.block, site.block);
        self.givens.iter().filter(|given| holds(given.0)).map(|given| given.1).collect()
    }
}
