//! What the prover is asked, and what it answers.

use solver_shim::Term;
use stack_ir::Value;

use crate::encode::{Check, Hazard, HazardId, Site};

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    /// Which hazards may be assumed not to happen.
    pub admits: &'a dyn Fn(&Hazard) -> bool,
    /// Which of those may be used if they come after the check. The flag says that only the doomed outcome leads there.
    pub admits_ahead: &'a dyn Fn(HazardId, &Hazard, bool) -> bool,
    /// Whether a hazard can decide a check that is not about it.
    pub is_wide: bool,
    /// Whether `x < x + n` may be simplified, and not only `x + n < x`.
    pub rewrites_any_sum: bool,
    pub effort: Effort,
}

impl Request<'_> {
    /// Every hazard that the check is about, with full effort.
    pub const NEARBY: Request<'static> = Request {
        admits: &|_| true,
        admits_ahead: &|_, _, _| true,
        is_wide: false,
        rewrites_any_sum: false,
        effort: Effort::Full,
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    Full,
    /// A query that needs Boolector is deferred.
    Glance,
}

pub(crate) struct Decision {
    pub check: Check,
    /// The outcome that undefined behaviour rules out, or changes the meaning of.
    pub fires: bool,
    pub method: Method,
    pub causes: Vec<Assumption>,
    /// What an execution does that shows the difference, and where.
    pub witness: (Site, Vec<Term>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Backward,
    Forward,
    Induction,
    Algebra(Rewrite),
}

/// A comparison that becomes a test of the sign of a sum.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rewrite {
    pub addends: Vec<Addend>,
    /// Whether it fires for a negative sum, or else for a positive one.
    pub tests_negative: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Addend {
    pub value: Value,
    /// The instruction that adds it, and which of its operands it is or is negated in.
    pub sum: Value,
    pub side: usize,
}

/// A hazard, and the condition that it does not happen.
#[derive(Clone, Copy)]
pub(crate) struct Assumption {
    pub hazard: HazardId,
    pub bearing: Bearing,
    pub holds: Term,
}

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

impl Decision {
    pub(super) fn new(
        check: &Check,
        fires: bool,
        method: Method,
        causes: Vec<Assumption>,
        witness: Vec<Term>,
    ) -> Decision {
        Decision { check: *check, fires, method, causes, witness: (check.site, witness) }
    }

    /// The cause that the check is most about.
    pub fn leading_cause(&self) -> Assumption {
        *self.causes.iter().rev().max_by_key(|cause| cause.bearing).expect("a decision has a cause")
    }

    pub fn hazards(&self) -> impl Iterator<Item = HazardId> {
        self.causes.iter().map(|cause| cause.hazard)
    }
}
