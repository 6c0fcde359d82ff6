//! `strlen`, `strcmp` and their kin, on bytes that do not depend on the input.

use solver_shim::{Op, Term};

use super::evaluator::{Evaluated, Evaluator};
use super::visits::Rounds;
use crate::effects::Inspection;
use crate::encode::State;

const LONGEST_STRING: u128 = 256;

pub(super) enum Inspected {
    Exactly(i128),
    /// The input decides the result, up to each of these.
    AtMost(Vec<Term>),
}

pub(super) fn inspect(
    evaluator: &mut Evaluator,
    inspection: Inspection,
    memory: (State, Rounds),
    arguments: &[Term],
) -> Evaluated<Inspected> {
    let (strings, stops_at_zero) = match inspection {
        Inspection::Length => (&arguments[..1], true),
        Inspection::Order { stops_at_zero } => (&arguments[..2], stops_at_zero),
        Inspection::Other => return Ok(Inspected::AtMost(Vec::new())),
    };
    let limit = arguments.get(strings.len()).copied();
    let count = limit.map_or(Some(u128::MAX), |limit| evaluator.terms.as_constant(limit));
    for index in count.map_or(0..0, |_| 0..LONGEST_STRING) {
        let ended = Inspected::Exactly(if inspection == Inspection::Length { index as i128 } else { 0 });
        if Some(index) == count {
            return Ok(ended);
        }
        let (first, last) =
            (byte(evaluator, memory, strings[0], index)?, byte(evaluator, memory, strings[strings.len() - 1], index)?);
        match first.zip(last) {
            Some((a, b)) if a != b => return Ok(Inspected::Exactly(a as i128 - b as i128)),
            Some((0, _)) if stops_at_zero => return Ok(ended),
            Some(_) => {}
            None => break,
        }
    }
    let size = evaluator.size_of_object(strings[0]).map(|size| evaluator.terms.with_constant(Op::Sub, size, 1));
    Ok(Inspected::AtMost(limit.into_iter().chain(size).filter(|_| inspection == Inspection::Length).collect()))
}

fn byte(
    evaluator: &mut Evaluator,
    (state, rounds): (State, Rounds),
    string: Term,
    index: u128,
) -> Evaluated<Option<u128>> {
    let distance = evaluator.terms.constant(evaluator.terms.width(string), index);
    let address = evaluator.terms.binary(Op::Add, string, distance);
    evaluator.note_derivation(address, string, distance);
    let byte = evaluator.read_at(state, rounds, address, 1)?;
    Ok(evaluator.terms.as_constant(byte.value).filter(|_| byte.is_known == Term::TRUE))
}
