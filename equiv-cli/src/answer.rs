//! Asks the prover about one function, and puts its verdict in a report's terms.

use std::panic::{AssertUnwindSafe, catch_unwind};

use stack_equivalence::{Change, Difference, Reliance, Verdict, Version, compare};
use stack_ir::Position;
use stack_project::excerpt::Place;

use crate::functions::{Bodies, Locator, Subject};
use crate::report::{Answer, Cause, INTERNAL_ERROR, Input, Outcome, Part};

/// `first` locates the positions of the first version.
pub fn answer(subject: &Subject, first: &Locator, budget: u64) -> Answer {
    let _span = tracing::info_span!("compare", function = subject.heading.name).entered();
    let place = |position: Option<Position>| {
        position.filter(|position| position.line > 0).map_or(subject.start.clone(), |position| first.place(position))
    };
    let verdict = contained(|| match subject.bodies {
        Bodies::Both(pair) => compare(pair, budget),
        Bodies::OnlyFirst(_) => Verdict::Unknown("only the first version has it".into()),
        Bodies::OnlySecond(_) => Verdict::Unknown("only the second version has it".into()),
    });
    Answer { has_loop: has_loop(subject.bodies), ..of_verdict(verdict, place) }
}

/// In the user's text: the optimiser may make or remove a loop.
fn has_loop(bodies: Bodies) -> bool {
    let written = match bodies {
        Bodies::Both(pair) if pair.change == Change::Optimisation => vec![pair.first],
        _ => bodies.versions(),
    };
    // A body that this panics on has made the prover panic too.
    catch_unwind(AssertUnwindSafe(|| written.iter().any(Version::has_loop))).unwrap_or(false)
}

/// The prover only reads what it is given, so a panic spoils nothing for other functions.
fn contained(prove: impl FnOnce() -> Verdict) -> Verdict {
    catch_unwind(AssertUnwindSafe(prove)).unwrap_or_else(|_| Verdict::Unknown(INTERNAL_ERROR.into()))
}

fn of_verdict(verdict: Verdict, place: impl Fn(Option<Position>) -> Place) -> Answer {
    match verdict {
        Verdict::Equivalent => Answer::plain(Outcome::Equivalent),
        Verdict::Unknown(reason) => Answer { reason: Some(reason), ..Answer::plain(Outcome::Unknown) },
        Verdict::Relies(Reliance { mut kinds, causes, is_minimal }) => {
            kinds.sort();
            let cause = |it: stack_equivalence::Cause| Cause {
                place: place(it.position),
                kind: it.kind.name().into(),
                message: it.message.into(),
            };
            let mut causes: Vec<Cause> = causes.into_iter().map(cause).collect();
            causes.sort();
            let kinds = kinds.into_iter().map(|kind| kind.name().into()).collect();
            Answer { kinds, causes, is_minimal: Some(is_minimal), ..Answer::plain(Outcome::Relies) }
        }
        Verdict::Different(Difference { input, first, second }) => {
            let parts = input.into_iter().map(|(name, value)| Part { name, value }).collect();
            Answer { input: Some(Input { parts, first, second }), ..Answer::plain(Outcome::Different) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_unknown_result() {
        let answer = of_verdict(contained(|| panic!("on purpose")), |_| unreachable!());
        assert!(answer.result == Outcome::Unknown && answer.is_internal_error());
    }
}
