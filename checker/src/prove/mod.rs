//! Proves that undefined behaviour decides a check, or that an operation is undefined whenever it is reached.
//!
//! The prover knows no policy. A request says which assumptions it may use, and how much effort.

mod backward;
mod certain;
mod check;
mod clearing;
mod counting;
mod decision;
mod forward;
mod index;
mod induction;
mod prover;
mod rounds;
mod slice;

pub(crate) use backward::decide_backward;
pub(crate) use certain::always_happens;
pub(crate) use check::decide;
pub(crate) use clearing::{Bytes, end_of_life};
pub(crate) use decision::{Addend, Bearing, Decision, Effort, Method, Request, Rewrite};
pub(crate) use index::AtomList;
pub(crate) use prover::{Possibility, Prover};
pub(crate) use rounds::{Round, RoundProver, Rounds};
pub(crate) use slice::{Focus, context};
