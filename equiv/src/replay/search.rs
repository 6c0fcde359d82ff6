//! Chooses the inputs to try: random ones, long ones, and variations of those that got somewhere new.

use fastrand::Rng;
use solver_shim::mask;

use super::datum::Halt;
use super::describe::describe;
use super::input::{Answer, Input, Question, Style, Target, any_alias, any_number};
use super::setting::{FIRST, SECOND, Setting, Stance};
use super::shrink::{shrink, written_down};
use super::suspect::Suspect;
use super::trial::Runner;
use super::world::{Drawn, World};
use crate::pair::{Change, Pair, Version};
use crate::verdict::{Difference, Suspicion};

/// In interpreted instructions. It takes some tens of milliseconds.
pub const DEFAULT_EFFORT: u64 = 2_000_000;

/// Starting a run takes about as long as this many instructions.
const STEPS_TO_START: u64 = 120;
const LEAST_SHORT_RUN: u64 = 3000;
/// Short runs get through a loop of fewer rounds.
const LEAST_LONG_LOOP: i128 = 32;
const VARIATIONS_OF_A_SUSPICION: usize = 64;

/// An input on which the first version is defined and the second does something else. `effort` counts interpreted
/// instructions; simplifying an input that was found may take twice as many again.
pub fn find_difference(pair: Pair, suspicion: Option<&Suspicion>, effort: u64) -> Option<Difference> {
    let setting = Setting::new(pair, if pair.change == Change::Edit { Stance::Author } else { Stance::Compiler })?;
    Search::new(&setting, None, effort).find(suspicion)
}

/// For tests of the prover: an input on which `pair.second`, a mutant of `original`, parts from the first version
/// and `original` does not. That control lets runs go through library calls, whose results may be anything.
pub fn tell_mutant_apart(pair: Pair, original: Version, effort: u64) -> Option<Difference> {
    let setting = Setting::new(pair, Stance::Mutation)?;
    let control = Setting::new(Pair { second: original, ..pair }, Stance::Mutation)?;
    Search::new(&setting, Some(Runner::new(&control)), effort).find(None)
}

/// An input that has been run, and what that showed.
struct Tried {
    input: Input,
    drawn: Vec<Drawn>,
    targets: Vec<Target>,
    comparisons: Vec<[u128; 2]>,
}

struct Search<'a> {
    setting: &'a Setting<'a>,
    runner: Runner<'a>,
    control: Option<Runner<'a>>,
    random: Rng,
    effort: u64,
    spent: u64,
    /// The inputs that took a new edge.
    kept: Vec<Tried>,
    /// The latest input that ran out of steps.
    unfinished: Option<Input>,
}

impl<'a> Search<'a> {
    fn new(setting: &'a Setting<'a>, control: Option<Runner<'a>>, effort: u64) -> Search<'a> {
        let (runner, random) = (Runner::new(setting), Rng::with_seed(1));
        Search { setting, runner, control, random, effort, spent: 0, kept: Vec::new(), unfinished: None }
    }

    fn find(mut self, suspicion: Option<&Suspicion>) -> Option<Difference> {
        let drawn = suspicion.and_then(|it| self.follow(it)).or_else(|| self.explore())?;
        let (steps, end) = (self.effort, self.spent + 2 * self.effort);
        let before = self.spent;
        self.attempt(&written_down(&drawn), None, steps)?;
        let most = 2 * (self.spent - before) + LEAST_SHORT_RUN;
        let input = shrink(drawn, |input| if self.spent < end { self.attempt(input, None, most) } else { None });
        let mut world = World::new(self.setting, &input, None, 4 * steps + most);
        let parting = self.runner.run(&mut world).ok()??;
        Some(describe(&world, &parting))
    }

    fn short_run(&self) -> u64 {
        let size = |side| self.setting.function(side).values.len() as u64;
        (LEAST_SHORT_RUN + 2 * (size(FIRST) + size(SECOND))).max(self.effort / 2000)
    }

    fn follow(&mut self, suspicion: &Suspicion) -> Option<Vec<Drawn>> {
        let suspect = Suspect::new(suspicion, &self.setting.objects);
        self.attempt(&Input::new(0, Style::Flat(0)), Some(suspect), self.effort / 4).or_else(|| {
            (0..VARIATIONS_OF_A_SUSPICION).find_map(|_| {
                let input = vary(&mut self.random, self.kept.first()?, &self.setting.constants);
                self.attempt(&input, None, self.short_run().min(self.effort.saturating_sub(self.spent)))
            })
        })
    }

    /// Short runs come first, since their inputs are easier to read. Then long ones get half of the effort.
    fn explore(&mut self) -> Option<Vec<Drawn>> {
        let bounds = LEAST_LONG_LOOP..i128::from(self.effort / 100);
        let rounds: Vec<u32> =
            self.setting.constants.iter().filter(|it| bounds.contains(it)).map(|&it| it as u32).collect();
        let has_loop = self.setting.versions.iter().any(Version::has_loop);
        let (mut spent_on_long, mut long_runs) = (0, 0);
        while self.spent < self.effort {
            let before = self.spent;
            let is_long = has_loop && 2 * spent_on_long + self.effort / 8 < self.spent;
            let input = match (is_long, self.random.choice(&self.kept)) {
                (true, _) if long_runs % 4 != 3 && !rounds.is_empty() => {
                    let rounds = rounds[rounds.len() - 1 - (long_runs - long_runs / 4) % rounds.len()];
                    Input::new(self.random.u64(..), Style::Long(rounds + 2))
                }
                (true, _) => self.unfinished.take().unwrap_or_else(|| Input::random(&mut self.random)),
                (false, Some(tried)) if self.random.u8(..3) > 0 => {
                    vary(&mut self.random, tried, &self.setting.constants)
                }
                (false, _) => Input::random(&mut self.random),
            };
            let steps = match input.style {
                _ if !is_long => self.short_run(),
                Style::Long(_) => self.effort / 3,
                _ => self.effort / 32,
            };
            if let Some(drawn) = self.attempt(&input, None, steps.min(self.effort - self.spent)) {
                return Some(drawn);
            }
            if is_long {
                (spent_on_long, long_runs) = (spent_on_long + self.spent - before, long_runs + 1);
            }
        }
        None
    }

    /// What was drawn from the input, if the versions part on it.
    fn attempt(&mut self, input: &Input, suspect: Option<Suspect>, steps: u64) -> Option<Vec<Drawn>> {
        let is_suspected = suspect.is_some();
        let mut world = World::new(self.setting, input, suspect, steps);
        let outcome = self.runner.run(&mut world);
        self.spent += STEPS_TO_START + 2 * self.setting.objects.all.len() as u64 + steps - world.steps_left;
        match outcome {
            Ok(Some(ref parting)) if self.passes_control(&world, parting.calls, steps) => return Some(world.drawn),
            Err(Halt::OutOfSteps) => self.unfinished = Some(input.clone()),
            Err(Halt::Doubt(why) | Halt::Undefined(why)) => tracing::trace!(why, "gave up an input"),
            Ok(_) => {}
        }
        let coverages = self.runner.machines.each_ref().map(|machine| &machine.coverage);
        if is_suspected || self.kept.is_empty() || coverages.iter().any(|it| it.has_grown) {
            let comparisons = coverages.iter().flat_map(|it| &it.comparisons).copied().collect();
            let input = if is_suspected { written_down(&world.drawn) } else { input.clone() };
            self.kept.push(Tried { input, drawn: world.drawn, targets: world.targets, comparisons });
        }
        None
    }

    /// Whether the unmutated version keeps in step past the point where the mutant did not.
    fn passes_control(&mut self, world: &World, calls: usize, steps: u64) -> bool {
        let Some(control) = &mut self.control else { return true };
        let input = written_down(&world.drawn);
        let mut world = World::new(control.setting, &input, None, 2 * steps);
        let outcome = control.run(&mut world);
        self.spent += STEPS_TO_START + 2 * steps - world.steps_left;
        match outcome {
            Ok(parting) => parting.is_none(),
            Err(_) => control.calls_in_step > calls,
        }
    }
}

/// Changes a few of the answers, most often late ones, which decided where the run ended.
fn vary(random: &mut Rng, tried: &Tried, constants: &[i128]) -> Input {
    let mut input = tried.input.clone();
    if tried.drawn.is_empty() || random.u8(..8) == 0 {
        // The same answers so far, and others from there on.
        let kept = &tried.drawn[..random.usize(..=tried.drawn.len().min(256))];
        return Input { answers: written_down(kept).answers, ..Input::random(random) };
    }
    for _ in 0..[1, 1, 1, 2, 2, 4][random.usize(..6)] {
        let earliest = if random.bool() { tried.drawn.len().saturating_sub(6) } else { 0 };
        let drawn = tried.drawn[random.usize(earliest..tried.drawn.len())];
        let matched = if random.u8(..3) == 0 { match_comparison(random, tried) } else { None };
        let (question, answer) =
            matched.unwrap_or_else(|| (drawn.question, other_answer(random, drawn, tried, constants)));
        input.answers.insert(question, answer);
    }
    input
}

/// Gives an answer that was compared with something that value, or a neighbour of it.
fn match_comparison(random: &mut Rng, tried: &Tried) -> Option<(Question, Answer)> {
    let mut operands = *random.choice(&tried.comparisons)?;
    if random.u8(..4) == 0 {
        operands.reverse();
    }
    let was_compared = |it: &&Drawn| {
        !it.ty.is_pointer() && it.answer == Answer::Number(operands[0] & mask(it.ty.width().unwrap_or(128)))
    };
    let candidates: Vec<&Drawn> = tried.drawn.iter().rev().take(64).filter(was_compared).collect();
    let nudge = [0, 0, 1, u128::MAX][random.usize(..4)];
    Some((random.choice(candidates)?.question, Answer::Number(operands[1].wrapping_add(nudge))))
}

fn other_answer(random: &mut Rng, drawn: Drawn, tried: &Tried, constants: &[i128]) -> Answer {
    match (drawn.answer, random.u8(..8)) {
        (Answer::Pointer { .. }, 0..2) => Answer::Number(0),
        (Answer::Pointer { object, offset }, 2) => Answer::Pointer { object, offset: offset + (1 << random.u8(..4)) },
        (Answer::Pointer { .. }, _) => any_alias(random, &tried.targets).unwrap_or(drawn.answer),
        _ if drawn.ty.is_pointer() => drawn.question.fresh_pointer(),
        (Answer::Number(bits), 0) => Answer::Number(bits.wrapping_add_signed(random.i128(-2..3))),
        (Answer::Number(bits), 1) => Answer::Number(bits ^ 1 << random.u32(..drawn.ty.width().unwrap_or(1))),
        (_, 2) => random.choice(&tried.drawn).filter(|it| !it.ty.is_pointer()).map_or(drawn.answer, |it| it.answer),
        _ => Answer::Number(any_number(random, drawn.ty, constants)),
    }
}
