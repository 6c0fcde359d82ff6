//! Decides a conjunction: by a quick search, over the integers, and last with Boolector.

use rustc_hash::FxHashMap;
use solver_shim::{Op, Outcome, Solver, Strategy, Term};

use crate::linear::{self, Linear};
use crate::symbolic::Algebra;

/// What one call of Boolector may take, and one try over the integers.
const STEPS_PER_CALL: u64 = 12_000;
const LINEAR_STEPS: u64 = 1_500;
const FUEL_PER_STEP: u64 = 2_000;

type Solution = FxHashMap<Term, u128>;

pub struct Decider {
    pub solver: Solver,
}

impl Decider {
    pub fn new(budget: u64) -> Decider {
        Decider { solver: Solver::new(Strategy::Fast, STEPS_PER_CALL, budget) }
    }

    /// `hints` has a value to start from for each variable. `linear` is kept while conditions are only added.
    pub fn decide(
        &mut self,
        math: &mut Algebra,
        linear: &mut Option<Linear>,
        conditions: &[Term],
        mut hints: Solution,
    ) -> Result<Solution, Outcome> {
        let outcome = self.ask(math, conditions, &hints, 0);
        if !matches!(outcome, Err(Outcome::Unknown(_))) {
            return outcome;
        }
        let (linear, allowed) =
            (linear.get_or_insert_with(Linear::new), LINEAR_STEPS.min(self.solver.steps_left() * 2 / 3));
        let mut fuel = allowed * FUEL_PER_STEP;
        linear.hints = hints.clone();
        let outcome = linear.solve(math, conditions, &mut fuel);
        self.solver.spend(3 + allowed - fuel / FUEL_PER_STEP);
        tracing::trace!(cost = allowed - fuel / FUEL_PER_STEP, "  linear {outcome:?}");
        match outcome {
            linear::Outcome::Impossible => return Err(Outcome::Unsat),
            linear::Outcome::Possible => {
                hints.iter_mut().for_each(|(&it, hint)| *hint = linear.value_of(math, it).unwrap_or(*hint))
            }
            linear::Outcome::Unknown => {}
        }
        let simpler = simplify(math, conditions);
        self.ask(math, &simpler, &hints, STEPS_PER_CALL)
    }

    fn ask(
        &mut self,
        math: &mut Algebra,
        conditions: &[Term],
        hints: &Solution,
        steps: u64,
    ) -> Result<Solution, Outcome> {
        hints.iter().for_each(|(&variable, &value)| self.solver.suggest(variable, value));
        self.solver.set_steps_per_query(steps);
        let model = self.solver.solve(math, conditions, &[])?;
        Ok(hints.iter().map(|(&variable, &hint)| (variable, model.value(variable).unwrap_or(hint))).collect())
    }
}

/// The same conjunction, in which each conjunct is known to hold inside the others.
fn simplify(math: &mut Algebra, conditions: &[Term]) -> Vec<Term> {
    fn rebuild(math: &mut Algebra, term: Term, done: &mut FxHashMap<Term, Term>) -> Term {
        let mut operands = math.operands(term).to_vec();
        for operand in &mut operands {
            *operand = done.get(operand).copied().unwrap_or_else(|| {
                let new = rebuild(math, *operand, done);
                done.insert(*operand, new);
                new
            });
        }
        if operands == math.operands(term) { term } else { math.apply(math.op(term), math.width(term), &operands) }
    }
    let mut conjuncts = conditions.to_vec();
    for _ in 0..3 {
        let all = std::mem::take(&mut conjuncts);
        all.iter().for_each(|&condition| math.split_conjuncts(condition, &mut conjuncts));
        let atom =
            |&it: &Term| if math.op(it) == Op::Not { (math.operands(it)[0], Term::FALSE) } else { (it, Term::TRUE) };
        let atoms: Vec<(Term, Term)> = conjuncts.iter().map(atom).collect();
        let mut done = atoms.iter().copied().collect();
        for (conjunct, (atom, value)) in conjuncts.iter_mut().zip(atoms) {
            let new = rebuild(math, atom, &mut done);
            *conjunct = if value == Term::TRUE { new } else { math.not(new) };
        }
    }
    conjuncts
}
