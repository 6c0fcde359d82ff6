//! Values that a loop carries from one round to the next.
//!
//! The encoding describes a loop's last round. Before it come a few rounds that are worked out one by one, or else
//! any number of skipped ones, in which each value that matters moves by a fixed step.

use index_vec::{IndexVec, define_index_type, index_vec};
use rustc_hash::FxHashMap;
use solver_shim::{Op, Term, Terms, mask, to_signed};

use super::evaluator::{Evaluated, Evaluator, Real};
use super::memory::Read;
use crate::encode::State;
use crate::ir::BlockId;
use crate::prepare::LoopId;

/// With an effort of more than a few rounds, this many are followed while the loop surely goes on.
const FEW_ROUNDS: usize = 16;
const MOST_SURE_ROUNDS: usize = 1024;

define_index_type! {
    /// A round for each of some nested loops. Every other loop is in its last.
    pub struct Rounds = u32;
}

pub(super) const LAST: Rounds = Rounds::from_raw_unchecked(0);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Round {
    /// One that is not the last, counted from zero.
    Nth(usize),
    /// Any of the skipped ones. A choice that is made in them is the same in all.
    Skipped,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Carried {
    Variable(Term),
    /// With the state at the loop's header.
    Memory(State, Read),
}

/// If it `is_needed`, `holds` must be true for every `round` below `count`.
#[derive(Clone, Copy)]
pub(super) struct Promise {
    pub is_needed: Term,
    pub round: Term,
    pub count: Term,
    pub holds: Term,
}

/// One time that a loop is entered: the loop, and the rounds of those around it.
type Visit = (LoopId, Rounds);

#[derive(Clone, Copy)]
struct Skip {
    is_taken: Term,
    round: Term,
    count: Term,
}

/// The guess that a value starts as `initial` and moves by `step` in each skipped round.
#[derive(Clone, Copy)]
struct Guess {
    initial: Real,
    step: Term,
    is_right: Term,
}

pub(super) struct Loops {
    /// The innermost loop with its round, and the rounds of the others.
    rounds: IndexVec<Rounds, Option<(Visit, Round)>>,
    numbers: FxHashMap<(Visit, Round), Rounds>,
    /// For each of the first rounds, when it is not the last.
    goes_on: FxHashMap<Visit, (Vec<Real>, bool)>,
    back_edges: FxHashMap<LoopId, Vec<(BlockId, Term)>>,
    skips: FxHashMap<Visit, Skip>,
    guesses: FxHashMap<(Visit, Carried), Guess>,
    /// What must still be promised: a guess, or else that the loop goes on.
    unpromised: Vec<(Visit, Option<Carried>)>,
    /// From the first skip's terms on, whether each differs between skipped rounds.
    varying: Option<(usize, Vec<bool>)>,
    /// Whether some loop may have more rounds than were followed.
    pub is_cut_short: bool,
}

impl Default for Loops {
    fn default() -> Loops {
        let (numbers, goes_on, back_edges, skips, guesses, unpromised) = Default::default();
        let rounds = index_vec![None];
        Loops { rounds, numbers, goes_on, back_edges, skips, guesses, unpromised, varying: None, is_cut_short: false }
    }
}

impl Loops {
    /// `rounds` without the inner loops that something is not inside.
    pub fn around(&self, mut rounds: Rounds, is_inside: impl Fn(LoopId) -> bool) -> Rounds {
        while let Some(((_, outer), _)) = self.rounds[rounds].filter(|&((id, _), _)| !is_inside(id)) {
            rounds = outer;
        }
        rounds
    }

    fn enter(&mut self, visit: Visit, round: Round) -> Rounds {
        *self.numbers.entry((visit, round)).or_insert_with(|| self.rounds.push(Some((visit, round))))
    }

    pub fn varies(&mut self, terms: &Terms, term: Term) -> bool {
        let Some((first, varying)) = &mut self.varying else { return false };
        let is_set =
            |varying: &[bool], term: &Term| term.index().checked_sub(*first).is_some_and(|index| varying[index]);
        for new in terms.since(*first + varying.len()) {
            let is_round = || self.skips.values().any(|skip| skip.round == new);
            let operands = terms.operands(new);
            varying.push(if operands.is_empty() {
                is_round()
            } else {
                operands.iter().any(|term| is_set(varying, term))
            });
        }
        is_set(varying, &term)
    }
}

impl Evaluator<'_> {
    pub(super) fn rounds_at(&self, state: State, rounds: Rounds) -> Rounds {
        self.loops.around(rounds, |id| Some(state) >= self.behind.loops[id].first_state)
    }

    /// What `carried` is at the header of loop `id`.
    pub(super) fn carry(&mut self, carried: Carried, id: LoopId, rounds: Rounds) -> Evaluated {
        match self.loops.rounds[rounds].filter(|&((inner, _), _)| inner == id) {
            Some((visit, Round::Nth(0))) => self.initial(carried, visit),
            Some((visit, Round::Nth(number))) => self.handed_on(carried, visit, Round::Nth(number - 1)),
            Some((visit, Round::Skipped)) => self.after_skipping(carried, visit, self.loops.skips[&visit].round),
            None => self.in_last_round(carried, (id, rounds)),
        }
    }

    pub(super) fn initial(&mut self, carried: Carried, (_, outer): Visit) -> Evaluated {
        match carried {
            Carried::Variable(variable) => self.value(self.recurrences[&variable].initial, outer),
            Carried::Memory(state, read) => self.read(self.behind.history.changes[state].0, outer, read),
        }
    }

    fn in_round(&mut self, carried: Carried, visit: Visit, number: usize) -> Evaluated {
        let rounds = self.loops.enter(visit, Round::Nth(number));
        match carried {
            Carried::Variable(variable) => self.value(variable, rounds),
            Carried::Memory(state, read) => self.read(state, rounds, read),
        }
    }

    /// What `carried` is at the end of `round`.
    fn handed_on(&mut self, carried: Carried, visit: Visit, round: Round) -> Evaluated {
        let (rounds, edges) = (self.loops.enter(visit, round), self.back_edges(visit.0));
        self.merge(&edges, rounds, |this, latch| match carried {
            Carried::Variable(variable) => match this.recurrences[&variable].next.iter().find(|next| next.0 == latch) {
                Some(&(_, next)) => this.value(next, rounds),
                // The variable's scope starts again.
                None => Ok(Real::known(this.terms.variable(this.terms.width(variable)))),
            },
            Carried::Memory(_, read) => this.read(this.behind.history.at_exit[latch], rounds, read),
        })
    }

    /// Each latch, with the condition for getting from the header through it and back.
    fn back_edges(&mut self, id: LoopId) -> Vec<(BlockId, Term)> {
        let (flow, blocks, terms) = (self.unit.flow, self.blocks, &mut *self.terms);
        let header = flow.loops[id].header;
        let edge = |latch: BlockId| {
            let taken = blocks[latch].exits.iter().find(|exit| exit.0 == header).map_or(Term::FALSE, |exit| exit.1);
            let above = std::iter::successors(Some(latch), |&block| Some(flow.nodes[block].dominator));
            (
                latch,
                above
                    .take_while(|&block| block != header)
                    .fold(taken, |all, block| terms.and(all, blocks[block].entry)),
            )
        };
        self.loops.back_edges.entry(id).or_insert_with(|| flow.latches(header).map(edge).collect()).clone()
    }

    /// Whether `round` ends by going back to the header.
    fn repeats(&mut self, visit: Visit, round: Round) -> Evaluated {
        let (rounds, mut repeats) = (self.loops.enter(visit, round), Real::known(Term::FALSE));
        for (_, condition) in self.back_edges(visit.0) {
            let is_taken = self.value(condition, rounds)?;
            repeats = self.connect(Op::Or, repeats, is_taken);
        }
        Ok(repeats)
    }

    /// For each round that is followed, when it is not the last; and whether no more can come than one after those.
    fn first_rounds(&mut self, visit: Visit) -> Evaluated<(Vec<Real>, bool)> {
        if let Some(known) = self.loops.goes_on.get(&visit) {
            return Ok(known.clone());
        }
        let (mut goes_on, mut doubtful, mut is_all) = (Vec::new(), 0, false);
        // The execution may stop in any round of a loop that it ends in. Others run until they are left.
        let may_stop = visit.1 == LAST && self.unit.flow.is_in_loop(self.request.block, visit.0);
        while doubtful <= self.effort.rounds && goes_on.len() <= MOST_SURE_ROUNDS {
            let repeats = self.repeats(visit, Round::Nth(goes_on.len()))?;
            is_all = repeats == Real::known(Term::FALSE);
            if is_all {
                break;
            }
            doubtful += usize::from(may_stop || repeats.value != Term::TRUE || self.effort.rounds < FEW_ROUNDS);
            goes_on.push(repeats);
        }
        for repeats in goes_on.iter_mut().filter(|_| may_stop) {
            let stops = self.terms.variable(1);
            let goes_on = Real::known(self.terms.not(stops));
            *repeats = self.connect(Op::And, *repeats, goes_on);
        }
        self.loops.is_cut_short |= !is_all;
        self.loops.goes_on.insert(visit, (goes_on.clone(), is_all));
        Ok((goes_on, is_all))
    }

    fn in_last_round(&mut self, carried: Carried, visit: Visit) -> Evaluated {
        if self.effort.rounds == 0 {
            self.loops.is_cut_short = true;
            return self.initial(carried, visit);
        }
        let (goes_on, is_all) = self.first_rounds(visit)?;
        let values = (0..goes_on.len() + usize::from(is_all)).map(|number| self.in_round(carried, visit, number));
        let values: Vec<Real> = values.collect::<Evaluated<_>>()?;
        let mut last = if is_all { values[goes_on.len()] } else { self.unknown(self.terms.width(values[0].value)) };
        for (&goes_on, &value) in goes_on.iter().zip(&values).rev() {
            last = self.choose(goes_on, last, value);
        }
        if !self.effort.skips || is_all {
            return Ok(last);
        }
        let skip = self.skip(visit);
        let after = self.after_skipping(carried, visit, skip.count)?;
        Ok(self.choose(Real::known(skip.is_taken), after, last))
    }

    fn skip(&mut self, visit: Visit) -> Skip {
        *self.loops.skips.entry(visit).or_insert_with(|| {
            self.loops.varying.get_or_insert((self.terms.count(), Vec::new()));
            self.loops.unpromised.push((visit, None));
            let (is_taken, round) = (self.terms.variable(1), self.terms.variable(64));
            Skip { is_taken, round, count: self.terms.variable_in(64, 1, u64::MAX.into()) }
        })
    }

    /// What `carried` is after `count` skipped rounds.
    fn after_skipping(&mut self, carried: Carried, visit: Visit, count: Term) -> Evaluated {
        // The guess would be about other memory in each round.
        if let Carried::Memory(_, read) = carried
            && self.read_varies(read)
        {
            let is_stored_to = self.is_stored_to(visit, read)?;
            return if is_stored_to { Ok(self.unknown(8 * read.size)) } else { self.initial(carried, visit) };
        }
        if !self.loops.guesses.contains_key(&(visit, carried)) {
            let (initial, second) = (self.initial(carried, visit)?, self.in_round(carried, visit, 1)?);
            let (step, is_right) = (self.terms.binary(Op::Sub, second.value, initial.value), self.terms.variable(1));
            self.loops.guesses.insert((visit, carried), Guess { initial, step, is_right });
            self.loops.unpromised.push((visit, Some(carried)));
        }
        let Guess { initial, step, is_right } = self.loops.guesses[&(visit, carried)];
        // A value that goes all the way round comes back to where fewer rounds would have taken it.
        let width = self.terms.width(step);
        let size = self.terms.as_constant(step).map_or(0, |step| to_signed(width, step).unsigned_abs());
        let goes_round = self.terms.exceeds(count, mask(width).checked_div(size).unwrap_or(u128::MAX));
        let is_right = self.terms.ite(goes_round, Term::FALSE, is_right);
        let count = self.terms.resize_unsigned(count, width);
        let distance = self.terms.binary(Op::Mul, count, step);
        let value = self.terms.binary(Op::Add, initial.value, distance);
        self.note_derivation(value, initial.value, distance);
        Ok(self.provided(Real { value, ..initial }, is_right))
    }

    /// What makes the skipped rounds real; `None` if the steps run out.
    pub(super) fn promises(&mut self) -> Option<Vec<Promise>> {
        let mut promises = Vec::new();
        while let Some((visit, carried)) = self.loops.unpromised.pop() {
            let Skip { is_taken, round, count } = self.loops.skips[&visit];
            let (is_needed, holds) = self.finish(|this| {
                let Some(carried) = carried else { return Ok((is_taken, this.repeats(visit, Round::Skipped)?)) };
                let Guess { step, is_right, .. } = this.loops.guesses[&(visit, carried)];
                let (before, after) =
                    (this.after_skipping(carried, visit, round)?, this.handed_on(carried, visit, Round::Skipped)?);
                let expected = this.terms.binary(Op::Add, before.value, step);
                Ok((this.terms.and(is_taken, is_right), Real { value: this.terms.eq(after.value, expected), ..after }))
            })?;
            promises.push(Promise { is_needed, round, count, holds: self.terms.and(holds.value, holds.is_known) });
        }
        Some(promises)
    }
}
