//! Tries each way in which undefined behaviour can decide a check.

use super::decision::{Decision, Request};
use super::induction::{self, Induction};
use super::prover::Prover;
use super::slice::Focus;
use super::{backward, forward};
use crate::doubt::{Answer, Doubt};
use crate::encode::Check;

pub(crate) fn decide(prover: &mut Prover, check: &Check, request: Request) -> Answer<Decision> {
    if prover.encoding.terms.as_constant(check.condition).is_some() {
        return Ok(None);
    }
    let focus = Focus::on(prover, check);
    let backward = backward::decide_backward(prover, check, &focus, request);
    if matches!(backward, Err(Doubt::Deferred)) {
        return backward;
    }
    // Induction may show that a check which looks decided is dead in C* too.
    let induction = induction::decide_by_induction(prover, check, &focus, request, matches!(backward, Ok(Some(_))));
    match (backward, induction) {
        (_, Ok(Some(Induction::Plain))) => Ok(None),
        (_, Err(Doubt::Deferred)) => Err(Doubt::Deferred),
        (Ok(Some(decision)), _) | (_, Ok(Some(Induction::Decided(decision)))) => Ok(Some(decision)),
        (backward, induction) => match forward::decide_forward(prover, check, &focus, request)? {
            None => backward.and(induction).map(|_| None),
            decision => Ok(decision),
        },
    }
}

#[cfg(test)]
mod tests {
    use solver_shim::{Shortfall, Solver, Strategy};

    use super::super::decision::{Effort, Method};
    use super::*;
    use crate::testing::{Example, TESTS_AFTER_USE, USES_AFTER_TEST, counts_to};

    fn method(function: &str, request: Request, solver: Solver) -> Answer<Method> {
        let example = Example::new(function, "");
        let mut prover = Prover::new(&example.prepared.function, &example.prepared.flow, example.encode(), solver);
        let check = prover.encoding.checks[0];
        Ok(decide(&mut prover, &check, request)?.map(|decision| decision.method))
    }

    fn fast() -> Solver {
        Solver::new(Strategy::Fast, 2500, 20_000)
    }

    #[test]
    fn each_way_uses_only_what_the_request_admits() {
        let stays_positive = counts_to(0).replace("compare < signed v5 v0", "compare >= signed v5 v0");
        for (function, way) in [
            (TESTS_AFTER_USE, Method::Backward),
            (USES_AFTER_TEST, Method::Forward),
            (&stays_positive, Method::Induction),
        ] {
            assert_eq!(method(function, Request::NEARBY, fast()), Ok(Some(way)));
            assert_eq!(method(function, Request { admits: &|_| false, ..Request::NEARBY }, fast()), Ok(None));
        }
        assert_eq!(method(&counts_to(9), Request::NEARBY, fast()), Ok(None));
    }

    #[test]
    fn too_little_effort_or_budget_is_a_doubt_and_not_a_no() {
        let (glance, plain) =
            (Request { effort: Effort::Glance, ..Request::NEARBY }, |steps| Solver::new(Strategy::Plain, steps, steps));
        assert_eq!(method(TESTS_AFTER_USE, glance, plain(2500)), Err(Doubt::Deferred));
        assert_eq!(method(TESTS_AFTER_USE, Request::NEARBY, plain(0)), Err(Doubt::Budget(Shortfall::Query)));
    }
}
