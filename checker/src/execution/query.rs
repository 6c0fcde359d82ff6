//! Solves for an execution, and repairs a solution that breaks what was assumed in building the query.

use rustc_hash::FxHashMap;
use solver_shim::{Model, Op, Outcome, Solver, Term, Terms, mask};

use super::evaluator::Evaluator;
use super::real::Real;
use super::request::Request;
use super::rounds;
use super::visits::Promise;

/// How often a solution may turn out to break an assumption before the attempt is given up.
const MOST_REPAIRS: usize = 6;
/// Pointers that are assumed not to alias are at least this far apart.
const GAP: u128 = 0x100;

pub(super) struct Query {
    /// What every execution meets, if values that are not known may be anything.
    pub loosely: Vec<Term>,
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
    pub fn build(evaluator: &mut Evaluator, request: &Request) -> Option<Query> {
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
        let promises = rounds::promises(evaluator)?;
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

    pub fn solve(self, terms: &mut Terms, solver: &mut Solver) -> Result<Execution, Outcome> {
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
