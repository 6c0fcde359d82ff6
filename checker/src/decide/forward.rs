//! Checks with an outcome that must run into undefined behaviour.

use smallvec::SmallVec;
use solver_shim::{Op, Outcome, Term};
use stack_kinds::Kind;

use super::index::AtomList;
use super::proof::Proof;
use super::slice::{Assumption, Focus, Scope};
use super::{Decider, Decision, Method};
use crate::encode::{Check, HazardId, Site};
use crate::ir::BlockId;
use crate::prepare::Cycle;
use crate::rules::Reach;

/// How many blocks ahead of a check are followed, and how many hazards in them.
const MOST_BLOCKS: usize = 24;
const MOST_HAZARDS: usize = 192;
/// How many hazards of one block are searched for those.
const HAZARD_WINDOW: usize = 768;
/// How many arms of a merged value are looked at.
const MOST_ARMS: usize = 24;

/// The blocks that control may get to from a check without passing a barrier, in order.
type Region = SmallVec<[BlockId; MOST_BLOCKS]>;

impl Decider<'_> {
    pub(super) fn decide_forward(&mut self, check: &Check, focus: &Focus, scope: Scope) -> Option<Decision> {
        let _span = tracing::trace_span!("forward").entered();
        let mut tested = AtomList::new();
        self.index.add_atoms(&self.encoding.terms, check.condition, &mut tested);
        for &fires in check.outcomes() {
            let [goal, opposite] = [fires, !fires].map(|value| self.encoding.terms.literal(check.condition, value));
            let arm = self.arm(check, goal);
            // What is undefined whenever this outcome is taken, and only then, is reported by itself.
            let flow = self.unit.flow;
            let own_arm = arm.filter(|&arm| flow.nodes[arm].predecessors.len() == 1);
            let (region, mut hazards) = self.ahead(check, opposite);
            hazards.retain(|&mut id| {
                let hazard = &self.encoding.hazards[id];
                let is_exclusive =
                    hazard.rule.certain.is_some() && own_arm.is_some_and(|arm| flow.dominates(arm, hazard.site.block));
                !is_exclusive
                    && hazard.undefined != opposite
                    && (scope.admits)(hazard)
                    && !self.certain.contains(&id)
                    && self.may_depend_on(id, check, &tested)
            });
            if hazards.is_empty() {
                continue;
            }
            let assumptions = self.assume_ahead(&region, &hazards, focus);
            let context = self.context(check.site, &[goal], &assumptions);
            let Proof::Needs(causes) = self.refute(&[goal], &context, &assumptions) else { continue };
            let (region, hazards) = self.ahead(check, goal);
            let assumptions = self.assume_ahead(&region, &hazards, focus);
            if self.ask_assuming(&[opposite], &context, &assumptions) == Outcome::Sat {
                return Some(Decision::new(check, fires, Method::Forward, causes, vec![goal]));
            }
        }
        None
    }

    /// The block that control goes to exactly when `outcome` holds, if the check ends its block.
    pub(super) fn arm(&self, check: &Check, outcome: Term) -> Option<BlockId> {
        self.encoding.blocks[check.site.block].exits.iter().find(|exit| exit.1 == outcome).map(|exit| exit.0)
    }

    /// The blocks and hazards after a check, leaving out edges that need `excluded`.
    fn ahead(&self, check: &Check, excluded: Term) -> (Region, SmallVec<[HazardId; 32]>) {
        let encoding = &self.encoding;
        let (mut region, mut hazards) = (Region::new(), SmallVec::new());
        // Descending, so that a block is taken after all that lead to it.
        let mut pending: Region = smallvec::smallvec![check.site.block];
        while let Some(block) = pending.pop().filter(|_| region.len() < MOST_BLOCKS && hazards.len() < MOST_HAZARDS) {
            let start = if region.is_empty() { check.site } else { Site::start_of(block) };
            let barrier = self.barrier_after(start);
            let end = barrier.unwrap_or(Site::end_of(block));
            let (first, next) = (self.first_hazards[block], self.first_hazards.get(block + 1).copied());
            let in_block = &encoding.hazards[first..next.unwrap_or(encoding.hazards.next_idx())].raw;
            let first = first + in_block.partition_point(|hazard| hazard.site < start);
            let here = encoding.hazards[first..].iter().enumerate().take_while(|(_, hazard)| hazard.site <= end);
            let usable = here.take(HAZARD_WINDOW).filter(|(_, hazard)| hazard.rule.reach != Reach::LaterChecks);
            hazards.extend(usable.map(|(offset, _)| first + offset).take(MOST_HAZARDS));
            let is_start = region.is_empty();
            region.push(block);
            if barrier.is_some() {
                continue;
            }
            if let Some(case) = check.id.case.filter(|_| is_start && excluded != check.condition) {
                pending.extend(self.can_follow(block, case).then_some(case));
                continue;
            }
            for &(next, condition) in encoding.blocks[block].exits.iter().take(MOST_BLOCKS) {
                if condition != excluded
                    && condition != Term::FALSE
                    && self.can_follow(block, next)
                    && let Err(place) = pending.binary_search_by(|other| next.cmp(other))
                {
                    pending.insert(place, next);
                }
            }
        }
        (region, hazards)
    }

    /// Whether what is known in `next` describes the very next visit to it.
    fn can_follow(&self, block: BlockId, next: BlockId) -> bool {
        next > block && (self.unit.flow.nodes[next].cycle == Cycle::None || self.encoding.blocks[next].is_steady)
    }

    fn barrier_after(&self, start: Site) -> Option<Site> {
        let barriers = &self.encoding.barriers;
        barriers
            .get(barriers.partition_point(|&barrier| barrier < start))
            .copied()
            .filter(|barrier| barrier.block == start.block)
    }

    /// Whether the check's outcome may settle the hazard: through a shared value, or through a value
    /// that is merged after the check from a constant or from one that it tested.
    fn may_depend_on(&mut self, id: HazardId, check: &Check, tested: &[Term]) -> bool {
        let (hazard, terms) = (&self.encoding.hazards[id], &self.encoding.terms);
        let mut parts = AtomList::from_slice(self.index.atoms.of(terms, hazard.undefined));
        if hazard.rule.reach == Reach::EarlierChecks || parts.iter().any(|atom| tested.contains(atom)) {
            return true;
        }
        for _ in 0..MOST_ARMS {
            let Some(part) = parts.pop() else { break };
            if terms.op(part) == Op::Ite && part > check.condition {
                parts.extend_from_slice(&terms.operands(part)[1..]);
            } else if tested.contains(&part)
                || (terms.op(part) == Op::Constant && hazard.rule.kind != Kind::SignedOverflow)
            {
                return true;
            }
        }
        false
    }

    /// For each hazard: if control gets there from the check, it does not happen.
    fn assume_ahead(&mut self, region: &Region, hazards: &[HazardId], focus: &Focus) -> Vec<Assumption> {
        let last = hazards.last().map(|&id| self.encoding.hazards[id].site.block);
        let mut reached: SmallVec<[Term; MOST_BLOCKS]> = SmallVec::from_elem(Term::FALSE, region.len());
        reached[0] = Term::TRUE;
        for (index, &block) in region.iter().enumerate().take_while(|&(_, &block)| Some(block) < last) {
            // `ahead` has not gone on from a first block with a barrier after the check.
            if index > 0 && self.barrier_after(Site::start_of(block)).is_some() {
                continue;
            }
            for (later, &next) in region.iter().enumerate().skip(index + 1) {
                let exits = &self.encoding.blocks[block].exits;
                if let Ok(exit) = exits.binary_search_by_key(&next, |exit| exit.0) {
                    let condition = exits[exit].1;
                    let arrives = self.encoding.terms.and(reached[index], condition);
                    reached[later] = self.encoding.terms.or(reached[later], arrives);
                }
            }
        }
        let assume = |&id: &HazardId| {
            let hazard = self.encoding.hazards[id];
            let index = region.binary_search(&hazard.site.block).expect("hazards lie in the region");
            let defined = self.encoding.terms.not(hazard.undefined);
            Assumption {
                hazard: id,
                bearing: self.bearing(focus, id),
                holds: self.encoding.terms.implies(reached[index], defined),
            }
        };
        hazards.iter().map(assume).collect()
    }
}
