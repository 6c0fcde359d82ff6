//! Why an attempt at a proof stopped.

use stack_ir::BlockId;

use crate::symbolic::Valuation;

pub const OUT_OF_BUDGET: &str = "the budget ran out";
const TOO_HARD: &str = "a query was too hard for the solver";

pub struct Failure {
    pub reason: String,
    pub example: Option<Box<Valuation>>,
    /// The heads of the second version's loops whose alignment or invariant may be at fault, the likeliest first.
    pub suspects: Vec<BlockId>,
    /// Whether the versions went to different places, which an alignment is likelier to cause than an invariant.
    pub is_about_place: bool,
}

impl Failure {
    pub fn new(reason: impl Into<String>) -> Failure {
        Failure { reason: reason.into(), example: None, suspects: Vec::new(), is_about_place: false }
    }

    /// For a claim that the solver refuted with an example, or left open.
    pub fn of_claim(reason: &'static str) -> impl Fn(Option<Box<Valuation>>) -> Failure {
        move |example| {
            let reason = if example.is_some() { reason } else { TOO_HARD };
            Failure { example, ..Failure::new(reason) }
        }
    }
}
