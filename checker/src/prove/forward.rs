//! Checks with an outcome that must run into undefined behaviour.

use smallvec::SmallVec;
use solver_shim::{Op, Term};
use stack_ir::{BlockId, Cycle};

use super::decision::{Assumption, Decision, Method, Request};
use super::index::AtomList;
use super::prover::{Possibility, Proof, Prover};
use super::slice::{self, Focus};
use crate::doubt::{Answer, first_yes};
use crate::encode::{Check, HazardId, Site};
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

pub(super) fn decide_forward(prover: &mut Prover, check: &Check, focus: &Focus, request: Request) -> Answer<Decision> {
    let _span = tracing::trace_span!("forward").entered();
    let (flow, mut tested) = (prover.flow, AtomList::new());
    prover.index.add_atoms(&prover.encoding.terms, check.condition, &mut tested);
    first_yes(check.outcomes(), |&fires| {
        let [goal, opposite] = [fires, !fires].map(|value| prover.encoding.terms.literal(check.condition, value));
        let own_arm = prover.encoding.arm(check, goal).filter(|&arm| flow.nodes[arm].predecessors.len() == 1);
        let (region, mut hazards) = ahead(prover, check, opposite);
        hazards.retain(|&mut id| {
            let hazard = &prover.encoding.hazards[id];
            hazard.undefined != opposite
                && (request.admits)(hazard)
                && (request.admits_ahead)(id, hazard, own_arm.is_some_and(|arm| flow.dominates(arm, hazard.site.block)))
                && may_depend_on(prover, id, check, &tested)
        });
        if hazards.is_empty() {
            return Ok(None);
        }
        let assumptions = assume_ahead(prover, &region, &hazards, focus);
        let context = slice::context(prover, check.site, &[goal], &assumptions);
        let Proof::Needs(causes) = prover.refute(request.effort, &[goal], &context, &assumptions)? else {
            return Ok(None);
        };
        let (region, hazards) = ahead(prover, check, goal);
        let assumptions = assume_ahead(prover, &region, &hazards, focus);
        let has_way_out = prover.ask(request.effort, &[opposite], &context, &assumptions)? == Possibility::Open;
        Ok(has_way_out.then(|| Decision::new(check, fires, Method::Forward, causes, vec![goal])))
    })
}

/// The blocks and hazards after a check, leaving out edges that need `excluded`.
fn ahead(prover: &Prover, check: &Check, excluded: Term) -> (Region, SmallVec<[HazardId; 32]>) {
    let encoding = &prover.encoding;
    let (mut region, mut hazards) = (Region::new(), SmallVec::new());
    // Descending, so that a block is taken after all that lead to it.
    let mut pending: Region = smallvec::smallvec![check.site.block];
    while let Some(block) = pending.pop().filter(|_| region.len() < MOST_BLOCKS && hazards.len() < MOST_HAZARDS) {
        let start = if region.is_empty() { check.site } else { Site::start_of(block) };
        let barrier = barrier_after(prover, start);
        let end = barrier.unwrap_or(Site::end_of(block));
        let (first, next) = (prover.index.first_hazards[block], prover.index.first_hazards.get(block + 1).copied());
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
            pending.extend(can_follow(prover, block, case).then_some(case));
            continue;
        }
        for &(next, condition) in encoding.blocks[block].exits.iter().take(MOST_BLOCKS) {
            if condition != excluded
                && condition != Term::FALSE
                && can_follow(prover, block, next)
                && let Err(place) = pending.binary_search_by(|other| next.cmp(other))
            {
                pending.insert(place, next);
            }
        }
    }
    (region, hazards)
}

/// Whether what is known in `next` describes the very next visit to it.
fn can_follow(prover: &Prover, block: BlockId, next: BlockId) -> bool {
    next > block && (prover.flow.nodes[next].cycle == Cycle::None || prover.encoding.blocks[next].is_steady)
}

fn barrier_after(prover: &Prover, start: Site) -> Option<Site> {
    let barriers = &prover.encoding.barriers;
    barriers
        .get(barriers.partition_point(|&barrier| barrier < start))
        .copied()
        .filter(|barrier| barrier.block == start.block)
}

/// Whether the check's outcome may settle the hazard: through a shared value, or through a value
/// that is merged after the check from a constant or from one that it tested.
fn may_depend_on(prover: &mut Prover, id: HazardId, check: &Check, tested: &[Term]) -> bool {
    let (hazard, terms) = (&prover.encoding.hazards[id], &prover.encoding.terms);
    let mut parts = AtomList::from_slice(prover.index.atoms.of(terms, hazard.undefined));
    if hazard.rule.reach == Reach::EarlierChecks || parts.iter().any(|atom| tested.contains(atom)) {
        return true;
    }
    for _ in 0..MOST_ARMS {
        let Some(part) = parts.pop() else { break };
        if terms.op(part) == Op::Ite && prover.encoding.born(part) > prover.encoding.born(check.condition) {
            parts.extend_from_slice(&terms.operands(part)[1..]);
        } else if tested.contains(&part) || (terms.op(part) == Op::Constant && hazard.rule.is_met_by_constants) {
            return true;
        }
    }
    false
}

/// For each hazard: if control gets there from the check, it does not happen.
fn assume_ahead(prover: &mut Prover, region: &Region, hazards: &[HazardId], focus: &Focus) -> Vec<Assumption> {
    let last = hazards.last().map(|&id| prover.encoding.hazards[id].site.block);
    let mut reached: SmallVec<[Term; MOST_BLOCKS]> = SmallVec::from_elem(Term::FALSE, region.len());
    reached[0] = Term::TRUE;
    for (index, &block) in region.iter().enumerate().take_while(|&(_, &block)| Some(block) < last) {
        // `ahead` has not gone on from a first block with a barrier after the check.
        if index > 0 && barrier_after(prover, Site::start_of(block)).is_some() {
            continue;
        }
        for (later, &next) in region.iter().enumerate().skip(index + 1) {
            let exits = &prover.encoding.blocks[block].exits;
            if let Ok(exit) = exits.binary_search_by_key(&next, |exit| exit.0) {
                let condition = exits[exit].1;
                let arrives = prover.encoding.terms.and(reached[index], condition);
                reached[later] = prover.encoding.terms.or(reached[later], arrives);
            }
        }
    }
    let assume = |&id: &HazardId| {
        let hazard = prover.encoding.hazards[id];
        let index = region.binary_search(&hazard.site.block).expect("hazards lie in the region");
        let defined = prover.encoding.terms.not(hazard.undefined);
        Assumption {
            hazard: id,
            bearing: slice::bearing(prover, focus, id),
            holds: prover.encoding.terms.implies(reached[index], defined),
        }
    };
    hazards.iter().map(assume).collect()
}
