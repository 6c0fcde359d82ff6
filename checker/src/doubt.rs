//! Why a question has no answer.

use solver_shim::Shortfall;

/// Yes, with what shows it; no; or unknown.
pub(crate) type Answer<T> = Result<Option<T>, Doubt>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// It needs more effort than was asked for.
    Deferred,
    Budget(Shortfall),
    /// No execution was found that gets there, nor a proof that there is none.
    NoExecution,
}

/// The first of some attempts to say yes. Otherwise no, unless one of them was in doubt.
pub(crate) fn first_yes<I, T>(
    attempts: impl IntoIterator<Item = I>,
    mut attempt: impl FnMut(I) -> Answer<T>,
) -> Answer<T> {
    let mut answer = Ok(None);
    for item in attempts {
        match attempt(item) {
            Ok(None) => {}
            settled @ (Ok(Some(_)) | Err(Doubt::Deferred)) => return settled,
            doubt @ Err(_) => answer = doubt,
        }
    }
    answer
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doubt_is_lost_only_to_a_yes() {
        let doubt = Err(Doubt::NoExecution);
        assert_eq!(first_yes([doubt, Ok(None)], |answer| answer), doubt);
        assert_eq!(first_yes([doubt, Ok(Some(1))], |answer| answer), Ok(Some(1)));
    }
}
