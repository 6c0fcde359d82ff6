//! Makes an input simpler, as long as the versions still part on it.

use solver_shim::to_signed;
use stack_ir::Type;

use super::input::{Answer, Input, Question, Style, whole};
use super::world::Drawn;

/// Of a longer input, only the first and the last answers are simplified one by one.
const MOST_SINGLE: usize = 48;

/// An input that gives these answers, and zero or a fresh pointer for any other.
pub fn written_down(drawn: &[Drawn]) -> Input {
    Input { answers: drawn.iter().map(|it| (it.question, it.answer)).collect(), ..Input::new(0, Style::Flat(0)) }
}

/// `parts` gives what was drawn from an input, if the versions part on it.
pub fn shrink(mut drawn: Vec<Drawn>, mut parts: impl FnMut(&Input) -> Option<Vec<Drawn>>) -> Input {
    let pointers: Vec<Drawn> = drawn.iter().filter(|it| it.ty.is_pointer()).take(MOST_SINGLE).copied().collect();
    for pointer in pointers {
        let mut simpler = [cut_at(&drawn, pointer), moved_to_start(&drawn, pointer)].into_iter().flatten();
        drawn = simpler.find_map(|input| parts(&input).filter(|it| it.len() <= drawn.len())).unwrap_or(drawn);
    }
    let is_in_bulk = |it: &Drawn| !it.ty.is_pointer() && !matches!(it.question, Question::Argument(_));
    for (number, spared) in [(0, 0), (1, 0), (0, 4), (1, 4)] {
        let mut simpler = drawn.clone();
        for it in simpler.iter_mut().rev().skip(spared).filter(|it| is_in_bulk(it)) {
            let is_write = matches!(it.question, Question::Write { .. });
            it.answer = if is_write { Answer::NoWrite } else { Answer::Number(whole(it.ty, number)) };
        }
        if let Some(found) = parts(&written_down(&simpler)) {
            drawn = found;
            break;
        }
    }
    // Each round at least halves a number, so this many reach any that can be reached.
    for _ in 0..64 {
        let mut has_shrunk = false;
        let mut index = 0;
        while let Some(&one) = drawn.get(index) {
            let mut input = written_down(&drawn);
            let found = simpler_answers(one).into_iter().find_map(|answer| {
                input.answers.insert(one.question, answer);
                parts(&input).filter(|found| found.len() <= drawn.len() + 2)
            });
            if let Some(found) = found {
                (drawn, has_shrunk) = (found, true);
            }
            index = if index + 1 == MOST_SINGLE { drawn.len().saturating_sub(4).max(index + 1) } else { index + 1 };
        }
        if !has_shrunk {
            break;
        }
    }
    written_down(&drawn)
}

/// Ends a list at a pointer in memory. What is new to the run is one, since zero hides more.
fn cut_at(drawn: &[Drawn], pointer: Drawn) -> Option<Input> {
    let mut input = Input { style: Style::Flat(1), ..written_down(drawn) };
    input.answers.insert(pointer.question, Answer::Number(0));
    matches!(pointer.question, Question::Memory { .. }).then_some(input)
}

/// Moves all of the pointer's object, so that the pointer is to its start.
fn moved_to_start(drawn: &[Drawn], pointer: Drawn) -> Option<Input> {
    let Answer::Pointer { object: moved, offset: distance } = pointer.answer else { return None };
    let mut drawn = drawn.to_vec();
    for Drawn { question, answer, .. } in &mut drawn {
        if let Question::Memory { object, offset, .. } | Question::Write { object, offset, .. } = question
            && *object == moved
        {
            *offset -= distance;
        }
        if let Answer::Pointer { object, offset } = answer
            && *object == moved
        {
            *offset -= distance;
        }
    }
    (distance != 0 && moved == pointer.question.own_object()).then(|| written_down(&drawn))
}

/// The simplest first.
fn simpler_answers(Drawn { question, ty, answer }: Drawn) -> Vec<Answer> {
    let mut answers = Vec::from_iter(matches!(question, Question::Write { .. }).then_some(Answer::NoWrite));
    match (answer, ty) {
        (Answer::Pointer { object, .. }, _) => {
            answers.extend([question.fresh_pointer(), Answer::Pointer { object, offset: 0 }])
        }
        (Answer::Number(bits), Type::Integer(width)) => {
            let number = to_signed(width.into(), bits);
            let smaller = [0, 1, -1, 2, 3, number / 256, number / 2, number - number / 8, number - number.signum()];
            let rank = |it: i128| (it.unsigned_abs(), it < 0);
            answers.extend(
                smaller.into_iter().filter(|&it| rank(it) < rank(number)).map(|it| Answer::Number(whole(ty, it))),
            );
        }
        (_, Type::Float(_)) => answers.extend([0, 1, -1, 2].map(|number| Answer::Number(whole(ty, number)))),
        _ => {}
    }
    answers.dedup();
    answers.into_iter().take_while(|&it| it != answer).collect()
}
