//! What the encoder makes of a function.

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use solver_shim::{Op, Term, Terms};
use stack_ir::{BlockId, Flow, GlobalId, LoopId, Value};

use super::history::{History, State};
use super::meanings::Meaning;
use super::objects::{Object, Objects, Place, Storage};
use super::site::{Births, Site};
use crate::rules::Rule;

/// How many branches may separate a conditional operation from the path that it is related to.
pub(crate) const LONGEST_GUARD: usize = 32;
/// How many terms are looked at to see that a value is the same in all rounds of a loop.
const LARGEST_INVARIANT: usize = 64;

define_index_type! { pub struct HazardId = u32; }

pub(crate) struct Encoding {
    pub terms: Terms,
    pub births: Births,
    pub values: IndexVec<Value, Option<Term>>,
    pub blocks: IndexVec<BlockId, BlockTerms>,
    /// What holds in C* from a site on, wherever the site dominates. In order, like the next three.
    pub givens: Vec<(Site, Term)>,
    pub hazards: IndexVec<HazardId, Hazard>,
    pub checks: Vec<Check>,
    /// Sites that control may not get past.
    pub barriers: Vec<Site>,
    /// Each instruction that has a description.
    pub calls: Vec<(Site, Value)>,
    /// The loop variables, by the unknown that stands for each.
    pub recurrences: FxHashMap<Term, Recurrence>,
    pub variables: IndexVec<LoopId, SmallVec<[Term; 4]>>,
    /// For what is read from a constant table at an index that varies, the table and the offset into it.
    pub table_reads: FxHashMap<Term, (GlobalId, Term)>,
    /// For the integer that orders like a float in comparisons, that float before any promotion.
    pub ranked: FxHashMap<Term, Term>,
    /// The first operation on a type that terms cannot hold.
    pub unmodelled: Option<Value>,
    pub behind: Behind,
}

/// What lies behind the unknowns. After the encoder, only the search for a real execution needs it.
pub(crate) struct Behind {
    pub meanings: FxHashMap<Term, Meaning>,
    /// For a value of the C++ library's, the ghosts that it tells more of than their models know.
    pub links: FxHashMap<Term, Vec<Term>>,
    pub history: History,
    pub loops: IndexVec<LoopId, LoopWrites>,
    pub objects: Objects,
    /// The parameters that are declared `restrict`.
    pub restricted: Vec<Term>,
    /// Whether the function frees anything, so that two blocks may have one address.
    pub frees: bool,
}

#[derive(Clone)]
pub(crate) struct BlockTerms {
    /// When control gets here from the immediate dominator.
    pub entry: Term,
    /// Each successor once, with the condition for going there.
    pub exits: SmallVec<[(BlockId, Term); 2]>,
    /// Whether this is the header of a loop whose iterations all start in the same state.
    pub is_steady: bool,
}

/// A variable that a loop changes.
pub(crate) struct Recurrence {
    pub id: LoopId,
    pub initial: Term,
    /// The value that each latch hands on.
    pub next: SmallVec<[(BlockId, Term); 2]>,
}

/// What the rounds of a loop may write.
#[derive(Clone, Default)]
pub(crate) struct LoopWrites {
    /// The state at its header.
    pub state: Option<State>,
    pub places: Vec<Place>,
    /// Whether it stores through a pointer that it computes.
    pub escaped: bool,
    pub everything: bool,
    /// Whether it calls something that may write.
    pub calls: bool,
    /// Whether any of that may be a smart pointer.
    pub changes_owners: bool,
}

/// One way in which one instruction can be undefined.
#[derive(Clone, Copy)]
pub(crate) struct Hazard {
    pub rule: &'static Rule,
    pub site: Site,
    pub instruction: Value,
    /// The value that the rule's wording speaks of.
    pub subject: Value,
    pub undefined: Term,
    /// What the condition is about; a constant where there is only one.
    pub operands: [Term; 2],
    pub result: Option<Term>,
    /// The earlier instruction that ended the memory's life.
    pub release: Option<Value>,
    /// Which need of the callee's summary it is.
    pub need: Option<u8>,
    /// Whether the callee may stop before it gets there. Then it only tells what holds after the call.
    pub is_late: bool,
}

/// A condition that the program computes.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub id: CheckId,
    pub site: Site,
    pub condition: Term,
    pub operands: [Term; 2],
}

/// Names a check in every encoding of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CheckId {
    pub instruction: Value,
    /// For a switch, the block that it tests for.
    pub case: Option<BlockId>,
}

impl Check {
    /// The outcomes whose loss is a finding. For a switch, that is a case being taken.
    pub fn outcomes(&self) -> &'static [bool] {
        if self.id.case.is_some() { &[true] } else { &[true, false] }
    }
}

impl Encoding {
    /// The site at which `term` gets its value.
    pub fn born(&self, term: Term) -> Site {
        self.births.of(&self.terms, term)
    }

    /// Whether `term` has one value in all rounds of a loop.
    pub fn is_invariant(&self, flow: &Flow, id: LoopId, term: Term) -> bool {
        let (start, is_older) =
            (Site::start_of(flow.loops[id].header), |state| Some(state) < self.behind.loops[id].state);
        let mut pending: SmallVec<[Term; 16]> = smallvec::smallvec![term];
        for _ in 0..LARGEST_INVARIANT {
            let Some(part) = pending.pop() else { return true };
            match (self.terms.op(part), self.behind.meanings.get(&part)) {
                _ if self.born(part) < start => {}
                (Op::Variable, Some(&Meaning::Content { state, address, .. })) if is_older(state) => {
                    pending.push(address)
                }
                (Op::Variable, Some(Meaning::Pure { state, arguments, .. })) if is_older(*state) => {
                    pending.extend_from_slice(arguments)
                }
                (Op::Variable, _) => return false,
                _ => pending.extend_from_slice(self.terms.operands(part)),
            }
        }
        false
    }

    /// When an execution that reaches `observer` has passed through `block`; `None` if that is too involved.
    pub fn guard(&mut self, flow: &Flow, mut block: BlockId, observer: BlockId) -> Option<Term> {
        let mut guard = Term::TRUE;
        for _ in 0..LONGEST_GUARD {
            if flow.dominates(block, observer) {
                return Some(guard);
            }
            guard = self.terms.and(guard, self.blocks[block].entry);
            block = flow.nodes[block].dominator;
        }
        None
    }

    /// The condition that an execution that reaches `site` has not met an earlier hazard.
    pub fn avoided_before(&mut self, flow: &Flow, id: HazardId, site: Site) -> Option<Term> {
        let Hazard { undefined, site: Site { block, .. }, .. } = self.hazards[id];
        let reached = self.guard(flow, block, site.block)?;
        let defined = self.terms.not(undefined);
        Some(self.terms.implies(reached, defined))
    }

    /// That the block which a hazard is about is not null. What only a failed allocation avoids is as good as certain.
    pub fn allocation_succeeded(&mut self, hazard: &Hazard) -> Term {
        let objects = &self.behind.objects;
        let block = self.values[hazard.subject].filter(|_| hazard.rule.needs_allocation);
        match block.and_then(|pointer| objects.of(objects.derivation(pointer)?)) {
            Some(Object { storage: Storage::Heap, address, .. }) => self.terms.is_nonzero(address),
            _ => Term::TRUE,
        }
    }

    /// Everything that holds at `site` in C*.
    pub fn whole_path(&self, flow: &Flow, site: Site) -> Vec<Term> {
        let holds = |at: Site| at <= site && flow.dominates(at.block, site.block);
        self.givens.iter().filter(|given| holds(given.0)).map(|given| given.1).collect()
    }

    /// The whole path to `check`, and that it has this outcome.
    pub fn path_with(&mut self, flow: &Flow, check: &Check, outcome: bool) -> Vec<Term> {
        let mut conditions = self.whole_path(flow, check.site);
        conditions.push(self.terms.literal(check.condition, outcome));
        conditions
    }

    /// The block that control goes to exactly when `outcome` holds, if the check ends its block.
    pub fn arm(&self, check: &Check, outcome: Term) -> Option<BlockId> {
        self.blocks[check.site.block].exits.iter().find(|exit| exit.1 == outcome).map(|exit| exit.0)
    }
}
