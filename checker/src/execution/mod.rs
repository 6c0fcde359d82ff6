//! Searches for a real execution of a function.
//!
//! A solution of the encoding is not one: a loop's variable has any value there, and so has a load that was not
//! resolved. Here each such unknown is replaced, on demand, by what it stands for. The function's parameters, the
//! memory that it starts with, and what other functions return and write remain free: they are its input.

mod evaluator;
mod memory;
mod operations;
mod rounds;
mod strings;
mod tables;

use rustc_hash::FxHashMap;
use solver_shim::{Extent, Model, Op, Outcome, Shortfall, Solver, Term, Terms, mask};
use stack_kinds::Kind;

use self::evaluator::{Evaluator, Real};
use self::rounds::Promise;
use crate::encode::Encoding;
use crate::ir::BlockId;
use crate::unit::Unit;

/// One attempt may take this many steps for each step of a query's budget, and this many for each term.
const STEPS_PER_BUDGET: usize = 24;
const STEPS_PER_TERM: usize = 8;
/// This many of those steps cost one of the solver's.
const STEPS_PER_SOLVER_STEP: usize = 100;
/// How often a solution may turn out to break an assumption before the attempt is given up.
const MOST_REPAIRS: usize = 6;
/// Pointers that are assumed not to alias are at least this far apart.
const GAP: u128 = 0x100;

pub(crate) struct Request<'a> {
    /// Where the execution must get to.
    pub block: BlockId,
    /// What must hold there, the whole path included.
    pub conditions: &'a [Term],
    /// What must hold as well, as far as its values are modelled.
    pub avoided: &'a [Term],
    /// The terms whose values are wanted.
    pub observed: &'a [Term],
    /// The kinds of undefined behaviour whose results it may go on with: a quotient of zero, an oversized shift's
    /// bits, or what lies beside a constant table.
    pub allowed: &'a [Kind],
    /// Whether an allocator may write, as one that the program has replaced can.
    pub allocators_write: bool,
}

pub(crate) enum Search {
    Found(Box<Execution>),
    Impossible,
    /// The solver's budget ran out, or else the way there depends on what is not modelled.
    Unknown(Option<Shortfall>),
}

/// How much one attempt looks at.
#[derive(Clone, Copy)]
struct Effort {
    /// How many rounds of a loop may come before its last.
    rounds: usize,
    /// Whether a loop may instead go round any number of times, if its variables move in equal steps.
    skips: bool,
    /// Whether pointers from different sources may point to the same memory.
    aliases: bool,
}

const ATTEMPTS: [Effort; 7] = [
    Effort { rounds: 0, skips: false, aliases: false },
    Effort { rounds: 2, skips: false, aliases: false },
    Effort { rounds: 2, skips: false, aliases: true },
    Effort { rounds: 1, skips: true, aliases: false },
    Effort { rounds: 11, skips: false, aliases: false },
    Effort { rounds: 66, skips: false, aliases: false },
    Effort { rounds: 66, skips: false, aliases: true },
];

pub(crate) fn search(unit: &Unit, encoding: &mut Encoding, solver: &mut Solver, request: &Request) -> Search {
    let _span = tracing::debug_span!("execution").entered();
    let steps = unit.options.budget as usize * STEPS_PER_BUDGET + unit.function.values.len() * STEPS_PER_TERM;
    let (mut shortfall, mut rounds_matter, mut aliases_matter, mut rounds_seen) = (None, true, false, 0);
    for effort in ATTEMPTS {
        let is_new =
            if effort.aliases { aliases_matter && (rounds_matter || effort.rounds <= 2) } else { rounds_matter };
        if !is_new || (effort.aliases && effort.rounds > rounds_seen.max(2)) {
            continue;
        }
        let mut evaluator = Evaluator::new(unit, encoding, request, effort, steps);
        let query = Query::build(&mut evaluator, request);
        let (cuts_loops, assumes_apart) = (evaluator.loops.is_cut_short, !evaluator.memory.apart.is_empty());
        if !solver.spend(((steps - evaluator.steps_left) / STEPS_PER_SOLVER_STEP) as u64) {
            return Search::Unknown(Some(Shortfall::Total));
        }
        let Some(query) = query else {
            shortfall = Some(Shortfall::Query);
            continue;
        };
        let loosely = query.loosely.clone();
        let outcome = match query.solve(&mut encoding.terms, solver) {
            Ok(execution) => return Search::Found(Box::new(execution)),
            Err(outcome) => outcome,
        };
        tracing::trace!(effort.rounds, effort.skips, effort.aliases, ?outcome, "attempt");
        let covers_all = !assumes_apart && !effort.skips && (effort.rounds > 0 || !cuts_loops);
        match outcome {
            Outcome::Unknown(short) => shortfall = Some(short),
            _ if covers_all && solver.check(&mut encoding.terms, &loosely, Extent::Whole) == Outcome::Unsat => {
                return Search::Impossible;
            }
            _ => {}
        }
        aliases_matter |= assumes_apart;
        rounds_seen = effort.rounds;
        if !effort.skips && !cuts_loops && (effort.aliases || effort.rounds > 2) {
            rounds_matter = false;
        }
    }
    Search::Unknown(shortfall)
}

struct Query {
    /// What every execution meets, if values that are not known may be anything.
    loosely: Vec<Term>,
    /// What makes a solution of that a real execution, if it also keeps the promises and has the pointers apart.
    exactly: Vec<Term>,
    promises: Vec<Promise>,
    /// Each unknown that stands for any skipped round, and the number of those rounds.
    skipped: Vec<(Term, Term)>,
    /// The pointers that were assumed to be apart, and the addresses of objects, which are.
    apart: [Vec<Term>; 2],
    values: FxHashMap<Term, Real>,
}

impl Query {
    fn build(evaluator: &mut Evaluator, request: &Request) -> Option<Query> {
        let (mut loosely, mut exactly, mut values) = (Vec::new(), Vec::new(), FxHashMap::default());
        for &condition in request.conditions {
            let real = evaluator.evaluate(condition)?;
            loosely.push(real.value);
            exactly.push(real.is_known);
        }
        for &condition in request.avoided {
            loosely.push(evaluator.evaluate(condition)?.value);
        }
        for &term in request.observed {
            values.insert(term, evaluator.evaluate(term)?);
        }
        let promises = evaluator.promises()?;
        for Promise { is_needed, round, count, holds } in promises.iter().copied() {
            let terms = &mut *evaluator.terms;
            for instance in [terms.constant(terms.width(count), 0), terms.with_constant(Op::Sub, count, 1)] {
                let holds = terms.substitute(holds, &[(round, instance)]);
                exactly.push(terms.implies(is_needed, holds));
            }
        }
        loosely.append(&mut evaluator.facts);
        let mut skipped: Vec<_> = promises.iter().map(|promise| (promise.round, promise.count)).collect();
        skipped.sort_unstable();
        skipped.dedup();
        Some(Query {
            loosely,
            exactly,
            promises,
            skipped,
            apart: [evaluator.memory.apart.iter().copied().collect(), evaluator.memory.distinct.clone()],
            values,
        })
    }

    fn solve(self, terms: &mut Terms, solver: &mut Solver) -> Result<Execution, Outcome> {
        let mut conditions = [&self.loosely[..], &self.exactly].concat();
        let mut observed: Vec<Term> = self.values.values().flat_map(|real| [real.value, real.is_known]).collect();
        observed.extend(self.promises.iter().flat_map(|promise| [promise.is_needed, promise.holds, promise.count]));
        observed.extend(self.apart.iter().flatten());
        for _ in 0..MOST_REPAIRS {
            let mut model = solver.solve(terms, &conditions, &observed)?;
            let mut lemmas = self.move_apart(terms, &mut model);
            let needed: Vec<&Promise> =
                self.promises.iter().filter(|promise| model.value(promise.is_needed) == Some(1)).collect();
            for promise in &needed {
                lemmas.extend(self.broken_instance(terms, solver, &model, promise)?);
            }
            if lemmas.is_empty() {
                let is_pinned = !needed.is_empty();
                return Ok(Execution { model, values: self.values, apart: self.apart, is_pinned });
            }
            conditions.append(&mut lemmas);
        }
        Err(Outcome::Unsat)
    }

    /// Moves pointers that are too close, and returns conditions for those that will not move.
    fn move_apart(&self, terms: &mut Terms, model: &mut Model) -> Vec<Term> {
        let mut places = 16..;
        for (first, second) in too_close(model, &self.apart) {
            let spacing = 1 << (terms.width(first) / 2);
            let place = places.next().unwrap_or_default() * spacing;
            _ = [second, first].into_iter().any(|root| model.try_value(&[root], place & mask(terms.width(root))));
        }
        let pairs = too_close(model, &self.apart).into_iter();
        let same_width: Vec<_> = pairs.filter(|&(a, b)| terms.width(a) == terms.width(b)).collect();
        let keep_apart = |(a, b)| {
            let distance = terms.binary(Op::Sub, a, b);
            let shifted = terms.with_constant(Op::Add, distance, GAP - 1);
            terms.exceeds(shifted, 2 * GAP - 2)
        };
        same_width.into_iter().map(keep_apart).collect()
    }

    /// The promise for one round in which the solution breaks it, if there is such a round.
    fn broken_instance(
        &self,
        terms: &mut Terms,
        solver: &mut Solver,
        model: &Model,
        promise: &Promise,
    ) -> Result<Option<Term>, Outcome> {
        let in_range = self.skipped.iter().fold(Term::TRUE, |all, &(round, count)| {
            let is_skipped = terms.binary(Op::Ult, round, count);
            terms.and(all, is_skipped)
        });
        let claim = terms.implies(in_range, promise.holds);
        let mut inputs = Vec::new();
        terms.walk(&[claim], |term| {
            inputs.extend((terms.op(term) == Op::Variable).then_some(term));
            terms.operands(term)
        });
        let (rounds, inputs): (Vec<_>, _) =
            inputs.iter().partition(|&&input| self.skipped.iter().any(|pair| pair.0 == input));
        let fix = |terms: &mut Terms, model: &Model, variables: &[Term]| {
            let pair =
                |&variable: &Term| Some((variable, terms.constant(terms.width(variable), model.value(variable)?)));
            let pairs: Vec<_> = variables.iter().filter_map(pair).collect();
            terms.substitute(claim, &pairs)
        };
        let for_these_inputs = fix(terms, model, &inputs);
        let fails = terms.not(for_these_inputs);
        match solver.solve(terms, &[fails], &rounds) {
            Ok(counterexample) => {
                let for_that_round = fix(terms, &counterexample, &rounds);
                Ok(Some(terms.implies(promise.is_needed, for_that_round)))
            }
            Err(Outcome::Unsat) => Ok(None),
            Err(unknown) => Err(unknown),
        }
    }
}

/// The neighbours in each group that are less than the gap apart. Any number of allocations may fail.
fn too_close(model: &Model, [pointers, objects]: &[Vec<Term>; 2]) -> Vec<(Term, Term)> {
    let mut pairs = Vec::new();
    for (group, lowest) in [(pointers, 0), (objects, 1)] {
        let mut placed: Vec<(u128, Term)> = group.iter().filter_map(|&root| Some((model.value(root)?, root))).collect();
        placed.retain(|place| place.0 >= lowest);
        placed.sort_unstable();
        pairs.extend(placed.windows(2).filter(|pair| pair[1].0 - pair[0].0 < GAP).map(|pair| (pair[0].1, pair[1].1)));
    }
    pairs
}

/// One run of the function in C*, up to the place that was asked for.
pub(crate) struct Execution {
    model: Model,
    values: FxHashMap<Term, Real>,
    /// The pointers that were assumed to be apart, and the addresses of objects, which are.
    apart: [Vec<Term>; 2],
    /// Whether it skips rounds of a loop, which has been checked for these values only.
    is_pinned: bool,
}

impl Execution {
    /// The value of an observed term, or of an input that the execution depends on.
    pub fn value(&self, term: Term) -> Option<u128> {
        match self.values.get(&term) {
            Some(real) => self.model.value(real.value).filter(|_| self.model.value(real.is_known) == Some(1)),
            None => self.model.value(term),
        }
    }

    /// Gives the terms another value if they are inputs and the result is still an execution, and says whether it did.
    pub fn try_value(&mut self, terms: &[Term], value: u128) -> bool {
        let inputs: Vec<Term> =
            terms.iter().map(|term| self.values.get(term).map_or(*term, |real| real.value)).collect();
        let Some(before) = inputs.first().and_then(|&input| self.model.value(input)) else { return false };
        if before == value || self.is_pinned || !self.model.try_value(&inputs, value) {
            return before == value;
        }
        let is_real = too_close(&self.model, &self.apart).is_empty();
        if !is_real {
            self.model.try_value(&inputs, before);
        }
        is_real
    }
}
