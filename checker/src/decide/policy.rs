//! Which decided checks are reported by default: those written at this place, about the behaviour that decides them.

use std::ops::RangeInclusive;

use solver_shim::{Outcome, Term};

use super::idle::is_idle;
use super::index::AtomList;
use super::slice::{Bearing, Scope};
use super::{Decider, Decision, Effort, Method};
use crate::encode::{Check, Hazard, HazardId};
use crate::ir::{BlockId, Op, Position, Step};
use crate::library::Role;
use crate::prepare::LoopId;
use crate::source::{Author, Origin};
use stack_kinds::Kind;

impl Decider<'_> {
    /// The decision to report for `check`, if there is one.
    pub(super) fn reportable(&mut self, check: &Check) -> Option<(Decision, Origin)> {
        let (unit, options) = (self.unit, self.unit.options);
        let is_enabled = |hazard: &Hazard| !options.disabled.contains(&hazard.rule.kind);
        let found = if unit.is_inlined(check.id.instruction) || unit.function.values[check.id.instruction].is_generated
        {
            None
        } else {
            self.worth_reading(check, &is_enabled)
        };
        found.or_else(|| {
            let decision =
                options.pedantic.then(|| self.decide(check, Scope { is_wide: true, admits: &is_enabled }))??;
            Some((decision, self.origin(check)))
        })
    }

    fn worth_reading(&mut self, check: &Check, is_enabled: &dyn Fn(&Hazard) -> bool) -> Option<(Decision, Origin)> {
        // Reading the text costs more than a glance at the check, but far less than Boolector.
        self.effort = Effort::Glance;
        let is_decided = self.decide(check, Scope { is_wide: false, admits: is_enabled }).is_some();
        if std::mem::replace(&mut self.effort, Effort::Full) == Effort::Glance && !is_decided {
            return None;
        }
        let (origin, unit) = (self.origin(check), self.unit);
        let decision = match &origin.author {
            Author::Programmer => self.decide(check, Scope { is_wide: false, admits: is_enabled })?,
            Author::Compiler => return None,
            // A macro that is wrong by itself.
            Author::Macro(expansion) => {
                let is_inside = |hazard: &Hazard| is_enabled(hazard) && unit.is_in_macro_body(hazard, expansion);
                let decision = self.decide(check, Scope { is_wide: false, admits: &is_inside });
                decision
                    .filter(|found| !self.only_tests_member_address(found))
                    .filter(|found| found.method != Method::Backward || self.holds_at_every_use(found, expansion))?
            }
        };
        let closest = decision.causes.iter().map(|cause| cause.bearing).max()?;
        let is_about = match decision.method {
            // An assertion may restate what earlier code relied on, but not a result that it takes for granted.
            _ if origin.is_assertion => closest == Bearing::Result && decision.method != Method::Forward,
            Method::Forward => self.leads_straight_in(&decision, &origin),
            Method::Backward | Method::Algebra(_) | Method::Induction => closest >= Bearing::Operands,
        };
        let is_reported = is_about && !self.is_declared_impossible(&decision) && !self.is_incidental(&decision);
        // An `if` with nothing in it is still the programmer's test, unless a macro has emptied it.
        let may_be_emptied = origin.is_argument || decision.method == Method::Forward;
        let is_emptied =
            is_reported && may_be_emptied && (!self.spend_on_whole_function() || is_idle(unit, &self.encoding, check));
        (is_reported && !is_emptied).then_some((decision, origin))
    }

    /// A general macro tests its argument, and another hands it a member's address. A loop's test is meant to fail.
    fn only_tests_member_address(&mut self, decision: &Decision) -> bool {
        let (function, flow, check) = (self.unit.function, self.unit.flow, &decision.check);
        let is_address = |&side| {
            let op = function.op(function.definition(side));
            matches!(op, Op::Offset { step: Step::Member { .. } | Step::Element { .. }, .. })
        };
        let forms_address =
            |id: HazardId| matches!(function.op(self.encoding.hazards[id].instruction), Op::Offset { .. });
        let sides = function.operands(check.id.instruction);
        let is_null_test =
            sides.iter().any(|&side| function.op(side) == Op::ZERO && function.values[side].ty.is_pointer());
        let leaves = |id| function.blocks[check.site.block].successors.iter().any(|&next| !flow.is_in_loop(next, id));
        let is_own_loop = |&id: &LoopId| {
            let header = flow.loops[id].header;
            function.values[function.terminator(header)].position == function.values[check.id.instruction].position
        };
        is_null_test
            && (sides.iter().any(is_address) || decision.causes().all(forms_address))
            && !flow.nodes[check.site.block].innermost_loop.filter(is_own_loop).is_some_and(leaves)
    }

    /// Whether the macro's own conditions are enough, without those of the code around it.
    fn holds_at_every_use(&mut self, decision: &Decision, expansion: &RangeInclusive<Position>) -> bool {
        let (function, checks) = (self.unit.function, &self.encoding.checks);
        let earlier = checks[..checks.partition_point(|check| check.site < decision.check.site)].iter().rev();
        let is_inside =
            |check: &&Check| function.own_position(check.id.instruction).is_some_and(|at| expansion.contains(&at));
        let own: Vec<Term> = earlier.take_while(is_inside).map(|check| check.condition).collect();
        let mut context = self.context(decision.check.site, &decision.witness.1, &decision.causes);
        context.retain(|&given| own.contains(&given) || own.contains(&self.encoding.terms.not(given)));
        self.ask_assuming(&decision.witness.1, &context, &decision.causes) == Outcome::Unsat
    }

    /// Callers often guarantee that a search succeeds or that a switch has a case for their value. So a
    /// doomed outcome counts only if the programmer has planned for it.
    fn leads_straight_in(&mut self, decision: &Decision, origin: &Origin) -> bool {
        let (flow, check) = (self.unit.flow, &decision.check);
        let hazards = || decision.causes.iter().map(|cause| &self.encoding.hazards[cause.hazard]);
        if let Some(latch) = hazards().find(|hazard| hazard.rule.kind == Kind::InfiniteLoop) {
            return !self.unit.loop_body_has_empty_macro(latch.instruction);
        }
        let own_loop = flow.nodes[check.site.block].innermost_loop;
        let leaves_loop = own_loop.is_some_and(|id| hazards().any(|hazard| !flow.is_in_loop(hazard.site.block, id)));
        let tests_operand = self.tests_the_very_operands(decision);
        let has_statement = self.doomed_arm(decision).is_some_and(|arm| self.has_own_statement(arm, check.site.block))
            || self.skips_only_assignment(decision);
        // The arms of `?:` and the code after a loop are not statements of an outcome.
        let chooses_statement = if origin.has_text { origin.is_in_if || check.id.case.is_some() } else { !leaves_loop };
        (tests_operand && !leaves_loop) || (has_statement && chooses_statement && origin.author == Author::Programmer)
    }

    /// A lone `if` that alone sets a variable plans for not setting it. The last one of a chain does not.
    fn skips_only_assignment(&self, decision: &Decision) -> bool {
        let (function, flow) = (self.unit.function, self.unit.flow);
        let &[cause] = &decision.causes[..] else { return false };
        let hazard = &self.encoding.hazards[cause.hazard];
        let (branch, merged) = (decision.check.site.block, function.definition(hazard.subject));
        let Some(join) = flow.nodes[branch].post_dominator.filter(|_| hazard.rule.kind == Kind::Uninitialized) else {
            return false;
        };
        function.blocks[join].phis.contains(&merged)
            && function.operands(merged).iter().filter(|&&arm| function.op(arm) != Op::Uninitialised).count() == 1
            && decision.check.id.case.is_none()
    }

    /// Whether the check tests the operands of every cause, and nothing else goes into them.
    fn tests_the_very_operands(&mut self, decision: &Decision) -> bool {
        let (terms, tested) = (&self.encoding.terms, &mut AtomList::new());
        decision.check.operands.iter().for_each(|&side| self.index.add_atoms(terms, side, tested));
        decision.causes.iter().all(|cause| {
            let hazard = &self.encoding.hazards[cause.hazard];
            let is_tested = |&operand: &Term| {
                let atoms = self.index.atoms.of(terms, operand);
                !atoms.is_empty() && atoms.iter().all(|atom| tested.contains(atom))
            };
            cause.bearing >= Bearing::Operands && hazard.operands.iter().any(is_tested)
        })
    }

    pub(super) fn doomed_arm(&mut self, decision: &Decision) -> Option<BlockId> {
        let outcome: Term = self.encoding.terms.literal(decision.check.condition, decision.fires);
        decision.check.id.case.or_else(|| self.arm(&decision.check, outcome))
    }

    /// Whether `arm` has code of its own, and is not just where the arms of `branch` meet again.
    fn has_own_statement(&self, arm: BlockId, branch: BlockId) -> bool {
        let (function, flow) = (self.unit.function, self.unit.flow);
        let is_chosen = flow.nodes[branch].post_dominator != Some(arm)
            && flow.nodes[arm].predecessors.iter().all(|&from| function.blocks[from].successors.len() > 1);
        let test = function.values[function.terminator(branch)].position;
        is_chosen
            && function.blocks[arm].instructions.iter().any(|&value| {
                let position = function.values[value].position;
                let is_ending = function.op(value) == Op::Unreachable || self.unit.role(value) == Some(Role::EndsScope);
                let is_keyword =
                    || position.and_then(|at| self.unit.byte_at(at)).is_none_or(|first| b"gbcr".contains(&first));
                position.is_some()
                    && position != test
                    && !is_ending
                    && (!matches!(function.op(value), Op::Jump { .. }) || is_keyword())
            })
    }

    /// Whether the outcome goes straight to `__builtin_unreachable()`, or is a `default` that was never written.
    fn is_declared_impossible(&mut self, decision: &Decision) -> bool {
        let (function, branch) = (self.unit.function, decision.check.site.block);
        let Some(arm) = self.doomed_arm(decision) else { return false };
        let is_default = decision.check.id.case == function.blocks[branch].successors.first().copied();
        function.op(function.blocks[arm].instructions[0]) == Op::Unreachable
            || (is_default && !self.has_own_statement(arm, branch))
    }
}
