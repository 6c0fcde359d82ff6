//! Operations that can be reached, and are undefined on every execution that reaches them.

use solver_shim::{Outcome, Term};
use stack_kinds::Kind;

use super::Decider;
use super::index::AtomList;
use super::slice::Scope;
use crate::encode::{Hazard, HazardId};
use crate::execution::Request;

impl Decider<'_> {
    /// Fills `self.certain`, and returns the members that no earlier undefined behaviour hides.
    pub(super) fn find_certain(&mut self) -> Vec<HazardId> {
        let _span = tracing::debug_span!("certain").entered();
        let mut reached = Vec::new();
        for id in self.encoding.hazards.indices() {
            let hazard = self.encoding.hazards[id];
            if hazard.rule.certain.is_some() && self.always_happens(&hazard) && self.is_unconditional_in_callee(&hazard)
            {
                self.certain.insert(id);
                // In a function with positions, only the compiler's own code lacks one.
                let is_written = self.unit.function.own_position(hazard.instruction).is_some()
                    || self.unit.definition().position.is_none();
                if is_written && self.is_reached_without_undefined_behaviour(id) {
                    reached.push(id);
                }
            }
            self.note_doubt(hazard.instruction, false);
        }
        reached
    }

    fn always_happens(&mut self, hazard: &Hazard) -> bool {
        if hazard.undefined == Term::TRUE {
            return true;
        }
        // Releasing null releases nothing, and often only an access rules null out.
        let assumptions = if hazard.release.is_some() {
            let focus = self.focus(&hazard.operands[..1], false);
            self.assumptions(
                hazard.site,
                &focus,
                Scope { is_wide: false, admits: &|other| other.rule.kind == Kind::NullDeref },
            )
        } else {
            Vec::new()
        };
        // An index can be past a length that is not known, whatever the path says.
        let has_unknown_length =
            hazard.rule.kind == Kind::BufferOverflow && self.encoding.terms.as_constant(hazard.operands[1]).is_none();
        if assumptions.is_empty() && !has_unknown_length && !self.path_may_force(hazard) {
            return false;
        }
        let defined = self.encoding.terms.not(hazard.undefined);
        let context = self.context(hazard.site, &[defined], &assumptions);
        !context.contains(&defined) && self.ask_assuming(&[defined], &context, &assumptions) == Outcome::Unsat
    }

    /// Whether any condition on the way speaks of the hazard's values, or of what chooses among them.
    fn path_may_force(&mut self, hazard: &Hazard) -> bool {
        let terms = &self.encoding.terms;
        let mut atoms = AtomList::from_slice(self.index.atoms.of(terms, hazard.undefined));
        for index in 0..atoms.len() {
            terms.operands(atoms[index]).iter().for_each(|&operand| self.index.add_atoms(terms, operand, &mut atoms));
        }
        atoms.iter().any(|&atom| self.index.givens.dominating(self.unit.flow, atom, hazard.site).next().is_some())
    }

    /// A helper's branch that this caller never takes in practice is not the caller's fault.
    fn is_unconditional_in_callee(&self, hazard: &Hazard) -> bool {
        let above =
            std::iter::successors(Some(hazard.site.block), |&block| Some(self.unit.flow.nodes[block].dominator));
        let mut inlined = above.take_while(|&block| self.unit.is_inlined(self.unit.function.terminator(block)));
        inlined.all(|block| self.encoding.blocks[block].entry == Term::TRUE)
    }

    fn is_reached_without_undefined_behaviour(&mut self, id: HazardId) -> bool {
        let (site, flow) = (self.encoding.hazards[id].site, self.unit.flow);
        if !self.spend_on_whole_function() {
            return false;
        }
        let (conditions, mut avoided) = (self.encoding.whole_path(flow, site), Vec::new());
        for earlier in self.encoding.hazards.indices().take(id.index()) {
            let other = &self.encoding.hazards[earlier];
            let is_certain = self.certain.contains(&earlier);
            // Forming an address is part of the access that uses it.
            let counts = other.rule.certain.is_some() && flow.may_lead_to(other.site.block, site.block);
            if is_certain || counts {
                avoided.extend(self.avoided_before(earlier, site));
            }
        }
        let (block, conditions, avoided) = (site.block, &conditions, &avoided);
        let request = Request { block, conditions, avoided, observed: &[], allowed: &[], allocators_write: false };
        self.find_execution(&request).is_some()
    }
}
