//! Decides which checks of one function are unstable, and which operations are always undefined.

mod backward;
mod certain;
mod confirm;
mod forward;
mod idle;
mod incidental;
mod index;
mod induction;
mod policy;
mod proof;
mod slice;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use index_vec::IndexVec;
use solver_shim::{Shortfall, Solver, Statistics, Term};

use self::induction::Induction;
use self::slice::{Assumption, Scope};
use crate::encode::{self, Check, Encoding, HazardId, Settings, Site};
use crate::execution::Execution;
use crate::ir::{BlockId, Value};
use crate::source::{Names, Origin};
use crate::unit::Unit;

/// A function's budget is that of this many queries, plus one more for this many checks.
const BASE_QUERIES: u64 = 8;
const CHECKS_PER_QUERY: u64 = 16;
/// Going over the whole function again costs one step for this many values.
const VALUES_PER_STEP: usize = 200;

pub(crate) struct Conclusions<'a> {
    pub encoding: Encoding,
    pub unstable: Vec<Unstable>,
    pub undefined: Vec<HazardId>,
    pub undecided: Vec<Undecided>,
    pub statistics: Statistics,
    pub names: OnceCell<Names<'a>>,
}

pub(crate) struct Unstable {
    pub decision: Decision,
    pub origin: Origin,
    /// An execution under C* for which the check was meant to fire.
    pub execution: Box<Execution>,
}

pub(crate) struct Undecided {
    pub instruction: Value,
    pub is_check: bool,
    pub doubt: Doubt,
}

#[derive(Clone, Copy)]
pub(crate) enum Doubt {
    Budget(Shortfall),
    /// No execution was found that gets there, nor a proof that there is none.
    NoExecution,
}

pub(crate) struct Decision {
    pub check: Check,
    /// The outcome that undefined behaviour rules out, or changes the meaning of.
    pub fires: bool,
    pub method: Method,
    causes: Vec<Assumption>,
    /// What an execution does that shows the difference, and where.
    pub witness: (Site, Vec<Term>),
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Method {
    Backward,
    Forward,
    Induction,
    Algebra(Rewrite),
}

/// A comparison that becomes a test of the sign of a sum.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Rewrite {
    pub addends: Vec<Addend>,
    /// Whether it fires for a negative sum, or else for a positive one.
    pub tests_negative: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Addend {
    pub value: Value,
    /// The instruction that adds it, and which of its operands it is or is negated in.
    pub sum: Value,
    pub side: usize,
}

impl Decision {
    fn new(check: &Check, fires: bool, method: Method, causes: Vec<Assumption>, witness: Vec<Term>) -> Decision {
        Decision { check: *check, fires, method, causes, witness: (check.site, witness) }
    }

    /// The cause that the check is most about.
    pub fn leading_cause(&self) -> HazardId {
        self.causes.iter().rev().max_by_key(|cause| cause.bearing).expect("a decision has a cause").hazard
    }

    pub fn causes(&self) -> impl Iterator<Item = HazardId> {
        self.causes.iter().map(|cause| cause.hazard)
    }
}

impl Check {
    /// The outcomes whose loss is a finding. For a switch, that is a case being taken.
    fn outcomes(&self) -> &'static [bool] {
        if self.id.case.is_some() { &[true] } else { &[true, false] }
    }
}

pub(crate) fn decide<'a>(unit: &'a Unit<'a>) -> Conclusions<'a> {
    let encoding = encode::encode(unit, &Settings::default());
    let _span = tracing::debug_span!("decide").entered();
    let budget = unit.options.budget;
    let total = budget * (BASE_QUERIES + encoding.checks.len() as u64 / CHECKS_PER_QUERY);
    let first_hazard = |block| HazardId::new(encoding.hazards.raw.partition_point(|hazard| hazard.site.block < block));
    let mut decider = Decider {
        unit,
        index: index::Index::new(unit.flow, &encoding),
        first_hazards: encoding.blocks.indices().map(first_hazard).collect(),
        encoding,
        solver: Solver::new(unit.options.strategy, budget, total),
        certain: BTreeSet::new(),
        doubt: None,
        undecided: Vec::new(),
        effort: Effort::Full,
        names: OnceCell::new(),
    };
    let undefined = decider.find_certain();
    let mut candidates = Vec::new();
    for index in 0..decider.encoding.checks.len() {
        let check = decider.encoding.checks[index];
        let line = unit.function.own_position(check.id.instruction).map(|position| position.line);
        let found = tracing::trace_span!("check", line).in_scope(|| decider.reportable(&check));
        decider.note_doubt(check.id.instruction, true);
        candidates.extend(found);
    }
    let unstable = decider.confirm(candidates);
    let Decider { encoding, undecided, solver, names, .. } = decider;
    Conclusions { encoding, unstable, undefined, undecided, statistics: solver.statistics(), names }
}

struct Decider<'a> {
    unit: &'a Unit<'a>,
    encoding: Encoding,
    index: index::Index,
    first_hazards: IndexVec<BlockId, HazardId>,
    solver: Solver,
    /// The hazards that happen whenever they are reached.
    certain: BTreeSet<HazardId>,
    /// Set when a question about the current check or operation gets no answer.
    doubt: Option<Doubt>,
    undecided: Vec<Undecided>,
    effort: Effort,
    names: OnceCell<Names<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effort {
    Full,
    /// Queries that need Boolector are not answered.
    Glance,
    /// A glance has met such a query, so the check must be looked at again.
    Deferred,
}

impl Decider<'_> {
    fn decide(&mut self, check: &Check, scope: Scope) -> Option<Decision> {
        if self.encoding.terms.as_constant(check.condition).is_some() {
            return None;
        }
        let focus = self.focus_on(check);
        let backward = self.decide_backward(check, &focus, scope);
        match self.decide_by_induction(check, &focus, scope, backward.is_some()) {
            Induction::Plain => None,
            Induction::Decided(decision) => backward.or(Some(decision)),
            Induction::Nothing => backward.or_else(|| self.decide_forward(check, &focus, scope)),
        }
    }

    fn origin(&self, check: &Check) -> Origin {
        Origin::of(self.unit, self.names.get_or_init(|| Names::new(self.unit)), check)
    }

    fn note_doubt(&mut self, instruction: Value, is_check: bool) {
        if let Some(doubt) = self.doubt.take() {
            self.undecided.push(Undecided { instruction, is_check, doubt });
        }
    }

    /// Pays for work that is linear in the function, so that many findings cannot make it quadratic.
    fn spend_on_whole_function(&mut self) -> bool {
        let affordable = self.solver.spend((self.unit.function.values.len() / VALUES_PER_STEP) as u64);
        if !affordable {
            self.doubt = Some(Doubt::Budget(Shortfall::Total));
        }
        affordable
    }
}
