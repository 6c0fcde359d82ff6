//! Decides conjunctions: from memory, with the last solution, by ranges, by search, then with Boolector.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::circuit::Circuit;
use crate::invert::nearest_within;
use crate::op::Op;
use crate::semantics::mask;
use crate::term::{Term, Terms};
use crate::{boolector, cases, lemmas, propagate, search};

/// How many terms of a query [`Extent::Window`] keeps.
const WINDOW: usize = 256;
/// Moves of the first local search, and of the one that replaces a call to Boolector if it can.
const QUICK_MOVES: usize = 32;
const PATIENT_MOVES: usize = 48;
const RESTARTS: usize = 6;
/// Building this many and-gates costs one step of the budget.
const GATES_PER_STEP: u64 = 100;
/// Evaluating a whole query costs one step for this many terms.
const TERMS_PER_STEP: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Sat,
    Unsat,
    Unknown(Shortfall),
}

/// Which budget ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortfall {
    Query,
    Total,
}

/// How much of a query is looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Terms far from the conditions count as unknowns, so the cost is bounded. `Unsat` is still a proof.
    Window,
    Whole,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    #[default]
    Fast,
    /// Every query goes to Boolector. This is the oracle for `Fast`.
    Plain,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub queries: u64,
    pub boolector_calls: u64,
}

/// Decides queries over one [`Terms`] store. The same queries in the same order give the same answers.
pub struct Solver {
    strategy: Strategy,
    steps_per_query: u64,
    steps_left: u64,
    circuit: Circuit,
    /// `None` where a glance was not enough.
    answers: FxHashMap<Vec<Term>, Option<Outcome>>,
    /// The value that each input had in its last solution.
    last_values: Vec<Option<u128>>,
    random: Rng,
    statistics: Statistics,
    /// If it is set, each query that gets an answer is added to it as SMT-LIB.
    pub log: Option<String>,
}

impl Solver {
    pub fn new(strategy: Strategy, steps_per_query: u64, total_steps: u64) -> Solver {
        Solver {
            strategy,
            steps_per_query,
            steps_left: total_steps,
            circuit: Circuit::default(),
            answers: FxHashMap::default(),
            last_values: Vec::new(),
            random: Rng::with_seed(1),
            statistics: Statistics::default(),
            log: None,
        }
    }

    /// A solver for another term store, which takes half of the budget that is left.
    pub fn split_off(&mut self) -> Solver {
        self.steps_left /= 2;
        Solver {
            log: self.log.as_ref().map(|_| String::new()),
            ..Solver::new(self.strategy, self.steps_per_query, self.steps_left)
        }
    }

    pub fn statistics(&self) -> Statistics {
        self.statistics
    }

    pub fn steps_left(&self) -> u64 {
        self.steps_left
    }

    pub fn set_steps_left(&mut self, steps: u64) {
        self.steps_left = steps;
    }

    /// With none, Boolector is not asked.
    pub fn set_steps_per_query(&mut self, steps: u64) {
        self.steps_per_query = steps;
    }

    /// Has the next search start from this value of a variable, which is within its range.
    pub fn suggest(&mut self, variable: Term, value: u128) {
        if self.last_values.len() <= variable.index() {
            self.last_values.resize(variable.index() + 1, None);
        }
        self.last_values[variable.index()] = Some(value);
    }

    /// Takes `steps` from the total budget for work done elsewhere. Returns false if too few are left.
    pub fn spend(&mut self, steps: u64) -> bool {
        let enough = steps <= self.steps_left;
        self.steps_left = self.steps_left.saturating_sub(steps);
        enough
    }

    /// Whether all `conditions` can be true together.
    pub fn check(&mut self, terms: &mut Terms, conditions: &[Term], extent: Extent) -> Outcome {
        let outcome = self.answer(terms, conditions, extent);
        self.note(terms, conditions, extent, outcome);
        outcome
    }

    /// A window's solution need not be one of the whole query.
    fn note(&mut self, terms: &Terms, conditions: &[Term], extent: Extent, outcome: Outcome) {
        if let Some(log) = &mut self.log {
            *log += &format!("; {outcome:?} ({extent:?})\n{}(reset)\n", terms.query_as_smtlib(conditions));
        }
    }

    fn answer(&mut self, terms: &mut Terms, conditions: &[Term], extent: Extent) -> Outcome {
        self.statistics.queries += 1;
        let Some(roots) = normalise(terms, conditions) else { return Outcome::Unsat };
        match extent {
            Extent::Window if self.strategy == Strategy::Plain => self.decide(terms, &roots, WINDOW),
            Extent::Window => self.answers.get(&roots).copied().flatten().unwrap_or_else(|| {
                let outcome = self.decide(terms, &roots, WINDOW);
                self.answers.insert(roots, Some(outcome));
                outcome
            }),
            Extent::Whole => self.decide_whole(terms, &roots),
        }
    }

    /// Like [`Self::check`] on a window, but gives up where that would call Boolector.
    pub fn glance(&mut self, terms: &Terms, conditions: &[Term]) -> Option<Outcome> {
        self.quick_answer(terms, conditions).inspect(|&outcome| self.note(terms, conditions, Extent::Window, outcome))
    }

    fn quick_answer(&mut self, terms: &Terms, conditions: &[Term]) -> Option<Outcome> {
        if self.strategy == Strategy::Plain {
            return None;
        }
        self.statistics.queries += 1;
        let Some(roots) = normalise(terms, conditions) else { return Some(Outcome::Unsat) };
        if let Some(&answer) = self.answers.get(&roots) {
            return answer.filter(|outcome| !matches!(outcome, Outcome::Unknown(_)));
        }
        self.circuit.load(terms, &roots, WINDOW.max(roots.len()), |_| false);
        let outcome = self.decide_without_boolector().map(|outcome| self.keep_solution(terms, outcome));
        self.answers.insert(roots, outcome);
        outcome
    }

    /// A solution of all `conditions` that also gives values to `observed`, or why there is none.
    pub fn solve(&mut self, terms: &mut Terms, conditions: &[Term], observed: &[Term]) -> Result<Model, Outcome> {
        match self.check(terms, conditions, Extent::Whole) {
            Outcome::Sat => {}
            other => return Err(other),
        }
        let mut circuit = Circuit::default();
        circuit.load(terms, &[conditions, observed].concat(), usize::MAX, |_| false);
        circuit.roots.truncate(conditions.len());
        recall(&self.last_values, &mut circuit);
        Ok(Model(circuit))
    }

    /// Decides each group of conditions that shares no unknown with the others by itself.
    fn decide_whole(&mut self, terms: &mut Terms, roots: &[Term]) -> Outcome {
        if self.steps_left == 0 {
            return Outcome::Unknown(Shortfall::Total);
        }
        self.circuit.load(terms, roots, usize::MAX, |_| false);
        self.spend((self.circuit.gates.len() / TERMS_PER_STEP) as u64);
        let mut outcome = Outcome::Sat;
        for group in independent_groups(&self.circuit) {
            match self.decide(terms, &group, usize::MAX) {
                Outcome::Unsat => return Outcome::Unsat,
                Outcome::Sat => {}
                unknown @ Outcome::Unknown(_) => outcome = unknown,
            }
        }
        outcome
    }

    fn decide(&mut self, terms: &mut Terms, roots: &[Term], window: usize) -> Outcome {
        self.circuit.load(terms, roots, window.max(roots.len()), |_| false);
        let outcome = match self.strategy {
            Strategy::Fast => self
                .decide_without_boolector()
                .or_else(|| self.decide_without_products(terms, roots))
                .unwrap_or_else(|| self.ask_boolector(None)),
            Strategy::Plain => self.ask_boolector(None),
        };
        self.keep_solution(terms, outcome)
    }

    fn keep_solution(&mut self, terms: &Terms, outcome: Outcome) -> Outcome {
        if outcome == Outcome::Sat {
            self.last_values.resize(terms.count(), None);
            for (index, gate) in self.circuit.inputs() {
                self.last_values[gate.term.index()] = Some(self.circuit.values[index]);
            }
        }
        outcome
    }

    fn decide_without_boolector(&mut self) -> Option<Outcome> {
        let circuit = &mut self.circuit;
        recall(&self.last_values, circuit);
        if circuit.is_satisfied() {
            return Some(Outcome::Sat);
        }
        if !propagate::may_be_satisfiable(circuit) {
            return Some(Outcome::Unsat);
        }
        if search::find_solution(circuit, &mut self.random, QUICK_MOVES + circuit.roots.len().min(200)) {
            return Some(Outcome::Sat);
        }
        if self.steps_left == 0 {
            return None;
        }
        self.steps_left = self.steps_left.saturating_sub((circuit.gates.len() / TERMS_PER_STEP) as u64);
        if cases::refute(circuit) {
            return Some(Outcome::Unsat);
        }
        (0..RESTARTS).find_map(|restart| {
            for (gate, value) in
                circuit.gates.iter().zip(&mut circuit.values).filter(|(gate, _)| gate.op == Op::Variable)
            {
                *value = self.random.u128(..1 << (2 * restart)) & mask(gate.width);
            }
            search::find_solution(circuit, &mut self.random, PATIENT_MOVES).then_some(Outcome::Sat)
        })
    }

    /// Asks Boolector with lemmas in place of multipliers and dividers.
    fn decide_without_products(&mut self, terms: &mut Terms, roots: &[Term]) -> Option<Outcome> {
        let operators = self.circuit.gates.iter().filter(|gate| gate.op != Op::Variable);
        let products: Vec<Term> =
            operators.map(|gate| gate.term).filter(|&term| lemmas::is_nonlinear(terms, term)).collect();
        if products.is_empty() {
            return None;
        }
        let mut conditions = roots.to_vec();
        conditions.extend(products.iter().flat_map(|&product| lemmas::about(terms, product)));
        let is_input = |term| self.circuit.find(term).is_some_and(|index| self.circuit.gates[index].op == Op::Variable);
        let mut relaxed = Circuit::default();
        relaxed.load(terms, &conditions, usize::MAX, |term| is_input(term) || lemmas::is_nonlinear(terms, term));
        match self.ask_boolector(Some(&mut relaxed)) {
            Outcome::Unsat => Some(Outcome::Unsat),
            Outcome::Unknown(_) => None,
            Outcome::Sat => {
                for (index, gate) in relaxed.inputs() {
                    if let Some(exact) = self.circuit.find(gate.term) {
                        self.circuit.values[exact] = relaxed.values[index];
                    }
                }
                search::find_solution(&mut self.circuit, &mut self.random, PATIENT_MOVES).then_some(Outcome::Sat)
            }
        }
    }

    /// Asks about `other`, or else about the current circuit.
    fn ask_boolector(&mut self, other: Option<&mut Circuit>) -> Outcome {
        let circuit = other.unwrap_or(&mut self.circuit);
        let allowed = self.steps_per_query.min(self.steps_left);
        let shortfall = if allowed < self.steps_per_query { Shortfall::Total } else { Shortfall::Query };
        let building = 1 + boolector::size(circuit) / GATES_PER_STEP;
        if building >= allowed {
            return Outcome::Unknown(shortfall);
        }
        self.statistics.boolector_calls += 1;
        let mut steps = allowed - building;
        let answer = boolector::solve(circuit, &mut steps);
        self.steps_left -= allowed - steps;
        tracing::trace!(?answer, building, steps = allowed - steps, "Boolector");
        match answer {
            Some(true) => Outcome::Sat,
            Some(false) => Outcome::Unsat,
            None => Outcome::Unknown(shortfall),
        }
    }
}

/// A solution, and the values that it gives to the terms of its query.
pub struct Model(Circuit);

impl Model {
    /// The value of a term that occurs in the query.
    pub fn value(&self, term: Term) -> Option<u128> {
        self.0.find(term).map(|index| self.0.values[index])
    }

    /// Gives the variables another value if the result is still a solution, and says whether it did.
    pub fn try_value(&mut self, variables: &[Term], value: u128) -> bool {
        let circuit = &mut self.0;
        let before = circuit.values.clone();
        let mut is_allowed = true;
        for &variable in variables {
            let Some(index) = circuit.find(variable) else { continue };
            let gate = circuit.gates[index];
            is_allowed &= gate.op == Op::Variable && circuit.bounds[index].contains(gate.width, value);
            circuit.values[index] = value & mask(gate.width);
        }
        circuit.evaluate_from(0);
        let solves = is_allowed && circuit.is_satisfied();
        if !solves {
            circuit.values = before;
        }
        solves
    }
}

/// The sorted conjuncts, or `None` if one is false or negates another.
fn normalise(terms: &Terms, conditions: &[Term]) -> Option<Vec<Term>> {
    let mut roots = Vec::with_capacity(conditions.len() + 4);
    for &condition in conditions {
        assert_eq!(terms.width(condition), 1, "a condition is one bit wide");
        terms.split_conjuncts(condition, &mut roots);
    }
    roots.sort_unstable();
    roots.dedup();
    let refuted = |&root: &Term| {
        root == Term::FALSE || (terms.op(root) == Op::Not && roots.binary_search(&terms.operands(root)[0]).is_ok())
    };
    (!roots.iter().any(refuted)).then_some(roots)
}

/// Evaluates the circuit on the last solutions. A new input starts small, non-zero and aligned.
fn recall(last_values: &[Option<u128>], circuit: &mut Circuit) {
    for (index, gate) in circuit.gates.iter().enumerate() {
        if gate.op == Op::Variable {
            let last = last_values.get(gate.term.index()).copied().flatten();
            let fresh = if gate.width > 32 { 16 } else { 1 };
            circuit.values[index] = last.unwrap_or_else(|| nearest_within(&circuit.bounds[index], gate.width, fresh));
        }
    }
    circuit.evaluate_from(0);
}

fn independent_groups(circuit: &Circuit) -> Vec<Vec<Term>> {
    fn leader(leaders: &mut [usize], mut index: usize) -> usize {
        while leaders[index] != index {
            leaders[index] = leaders[leaders[index]];
            index = leaders[index];
        }
        index
    }
    let mut leaders: Vec<usize> = (0..circuit.gates.len()).collect();
    for (index, gate) in circuit.gates.iter().enumerate() {
        for &operand in &gate.operands[..gate.op.arity()] {
            if circuit.gates[operand].op != Op::Constant {
                let old = leader(&mut leaders, operand);
                leaders[old] = index;
            }
        }
    }
    let mut roots: Vec<_> = circuit.roots.iter().map(|&root| (leader(&mut leaders, root), root)).collect();
    roots.sort_unstable();
    let groups = roots.chunk_by(|a, b| a.0 == b.0);
    groups.map(|group| group.iter().map(|&(_, root)| circuit.gates[root].term).collect()).collect()
}
