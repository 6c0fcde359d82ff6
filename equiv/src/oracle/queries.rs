//! Starts each query from its condition alone, and adds the facts and lemmas that its solutions break.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use solver_shim::{Op, Outcome, Term};

use super::contexts::{Context, Contexts};
use super::decider::Decider;
use super::lemmas::lemmas;
use crate::symbolic::{Atom, Detail, Space, Valuation};

/// What a glance may take.
const SIDE_STEPS: u64 = 1_500;
/// How often a query is solved again.
const MOST_ROUNDS: usize = 80;
/// Looking at this many facts costs one step.
const FACTS_PER_STEP: usize = 100;

pub struct Oracle {
    pub contexts: Contexts,
    decider: Decider,
    detail: Detail,
    /// For a condition, sets of facts that rule it out.
    refutations: FxHashMap<Term, Vec<Vec<Term>>>,
    supports: FxHashMap<Term, Rc<[Term]>>,
    /// The last whole solution, which is likely to satisfy most facts again.
    preferred: Rc<FxHashMap<Term, u128>>,
    current: Facts,
}

/// Those of the context that was last asked about.
#[derive(Default)]
struct Facts {
    of: Option<(Context, usize)>,
    list: Rc<[Term]>,
    set: FxHashSet<Term>,
    minor: Rc<[Term]>,
}

pub enum Answer {
    Impossible,
    /// It proves nothing: facts leave out what loops and callees do.
    Possible(Box<Valuation>),
    Unknown,
}

impl Answer {
    /// For a condition that must be impossible: fails with an example, if one was found.
    pub fn into_result(self) -> Result<(), Option<Box<Valuation>>> {
        match self {
            Answer::Impossible => Ok(()),
            Answer::Possible(example) => Err(Some(example)),
            Answer::Unknown => Err(None),
        }
    }
}

impl Oracle {
    pub fn new(budget: u64) -> Oracle {
        let (contexts, refutations, supports, preferred, current) = Default::default();
        Oracle {
            contexts,
            decider: Decider::new(budget),
            detail: Detail::Exact,
            refutations,
            supports,
            preferred,
            current,
        }
    }

    pub fn steps_left(&self) -> u64 {
        self.decider.solver.steps_left()
    }

    pub fn set_budget(&mut self, steps: u64) {
        self.decider.solver.set_steps_left(steps);
    }

    pub fn spend(&mut self, steps: u64) {
        self.decider.solver.spend(steps);
    }

    /// For a query whose failure need not end the proof. It is cheap, and its example may break facts that seldom matter.
    pub fn glance(&mut self, space: &mut Space, context: Context, condition: Term) -> Answer {
        self.detail = Detail::Rough;
        let answer = self.solve_within(space, context, condition, SIDE_STEPS);
        self.detail = Detail::Exact;
        answer
    }

    /// Whether an example that was found in this context speaks against a claim, and against no fact that bears on it.
    pub fn is_refuted_by(&mut self, space: &mut Space, context: Context, example: &mut Valuation, claim: Term) -> bool {
        if example.holds(space, claim) {
            return false;
        }
        self.load_facts(space, context);
        let (facts, variables) = (self.current.list.clone(), leaves_and_reads(space, claim));
        facts.iter().all(|&fact| {
            example.holds(space, fact) || !self.support(space, fact).iter().any(|it| variables.contains(it))
        })
    }

    /// Like [`Self::solve`], but gives up after this many steps.
    pub fn solve_within(&mut self, space: &mut Space, context: Context, condition: Term, steps: u64) -> Answer {
        let kept = self.steps_left().saturating_sub(steps);
        self.set_budget(self.steps_left() - kept);
        let answer = self.solve(space, context, condition);
        self.set_budget(self.steps_left() + kept);
        answer
    }

    /// Whether `conclusion` is easily seen to hold where `premise` does.
    pub fn proves(&mut self, space: &mut Space, context: Context, premise: Term, conclusion: Term) -> bool {
        let wrong = space.math.not(conclusion);
        let condition = space.math.and(premise, wrong);
        matches!(self.glance(space, context, condition), Answer::Impossible)
    }

    /// Whether `condition` can hold in a context.
    pub fn solve(&mut self, space: &mut Space, context: Context, condition: Term) -> Answer {
        if condition == Term::FALSE {
            return Answer::Impossible;
        }
        self.load_facts(space, context);
        let is_known = |facts: &Vec<Term>| facts.iter().all(|fact| self.current.set.contains(fact));
        if self.refutations.get(&condition).is_some_and(|known| known.iter().any(is_known))
            || self.is_plainly_false(space, condition)
        {
            return Answer::Impossible;
        }
        let steps = self.steps_left();
        let (answer, facts) = self.refine(space, condition);
        let name = match answer {
            Answer::Impossible => "impossible",
            Answer::Possible(_) => "possible",
            Answer::Unknown => "unknown",
        };
        tracing::trace!(cost = steps - self.steps_left(), facts = facts.len(), "{name}: {}", space.show(condition));
        match answer {
            Answer::Impossible => self.refutations.entry(condition).or_default().push(facts),
            Answer::Unknown => facts.iter().for_each(|&fact| tracing::trace!("  given {}", space.show(fact))),
            Answer::Possible(_) => {}
        }
        answer
    }

    fn load_facts(&mut self, space: &mut Space, context: Context) {
        let of = Some((context, self.contexts.own_facts(context).len()));
        if self.current.of != of {
            let [list, minor] = self.contexts.facts(&mut space.math, context);
            let set = list.iter().chain(&minor).copied().collect();
            self.current = Facts { of, set, list: list.into(), minor: minor.into() };
        }
    }

    /// Also gives the facts that it needed.
    fn refine(&mut self, space: &mut Space, condition: Term) -> (Answer, Vec<Term>) {
        let (facts, minor, mut used) = (self.current.list.clone(), self.current.minor.clone(), Vec::new());
        let (mut active, mut is_active) = (vec![condition], FxHashSet::from_iter([condition]));
        let mut valuation = Valuation::new(FxHashMap::default(), self.preferred.clone());
        let mut linear = None;
        for _ in 0..MOST_ROUNDS {
            self.spend(1 + (facts.len() / FACTS_PER_STEP) as u64);
            if self.steps_left() == 0 {
                break;
            }
            let mut variables: Vec<Term> = active.iter().flat_map(|&term| self.support(space, term).to_vec()).collect();
            variables.sort_unstable();
            variables.dedup();
            let hints = variables.iter().map(|&variable| (variable, valuation.value(space, variable))).collect();
            let solution = match self.decider.decide(&mut space.math, &mut linear, &active, hints) {
                Ok(solution) => solution,
                Err(Outcome::Unsat) => return (Answer::Impossible, used),
                Err(_) => break,
            };
            valuation = Valuation::new(solution, self.preferred.clone());
            variables.iter().for_each(|&variable| _ = valuation.value(space, variable));
            let near: FxHashSet<Term> = valuation.variables.iter().copied().collect();
            let mut added = lemmas(space, &mut valuation, Detail::Rough);
            added.retain(|&lemma| is_active.insert(lemma));
            // Facts that share no variable with the query seldom refute it, and wait until no others are broken.
            for (tier, facts) in [&facts, &facts, &minor].into_iter().enumerate() {
                let is_rough = self.detail == Detail::Rough;
                if tier > 0 && !added.is_empty() || tier == 2 && is_rough {
                    break;
                }
                for &fact in &**facts {
                    let support = self.support(space, fact);
                    let is_due = support.iter().any(|it| near.contains(it))
                        || tier > 0 && (!is_rough || support.iter().all(|&it| space.math.width(it) == 1));
                    if is_due && !valuation.holds(space, fact) && is_active.insert(fact) {
                        used.push(fact);
                        added.push(fact);
                    }
                }
                if tier == 2 {
                    added.extend(
                        lemmas(space, &mut valuation, Detail::Exact).into_iter().filter(|&it| is_active.insert(it)),
                    );
                }
            }
            if added.is_empty() {
                let values: Vec<_> = valuation.variables.clone();
                let values: Vec<_> = values.into_iter().map(|it| (it, valuation.value(space, it))).collect();
                valuation.detach();
                Rc::make_mut(&mut self.preferred).extend(values);
                return (Answer::Possible(Box::new(valuation)), used);
            }
            active.extend(added);
        }
        (Answer::Unknown, used)
    }

    /// Whether the facts and its own conjuncts contradict a condition as they stand.
    fn is_plainly_false(&self, space: &mut Space, condition: Term) -> bool {
        let mut conjuncts = Vec::new();
        space.math.split_conjuncts(condition, &mut conjuncts);
        let is_given = |term: Term| self.current.set.contains(&term) || conjuncts.contains(&term);
        fn is_true(space: &Space, term: Term, is_given: &impl Fn(Term) -> bool, fuel: &mut u32) -> bool {
            *fuel = fuel.saturating_sub(1);
            let mut operands = space.math.operands(term).iter();
            is_given(term)
                || match space.math.op(term) {
                    Op::And if *fuel > 0 => operands.all(|&operand| is_true(space, operand, is_given, fuel)),
                    Op::Or if *fuel > 0 => operands.any(|&operand| is_true(space, operand, is_given, fuel)),
                    _ => false,
                }
        }
        conjuncts.iter().any(|&conjunct| {
            let opposite = space.math.not(conjunct);
            is_true(space, opposite, &is_given, &mut 200)
        })
    }

    /// The variables of a term, as the solver sees it.
    fn support(&mut self, space: &Space, term: Term) -> Rc<[Term]> {
        let find = || {
            let mut variables = Vec::new();
            space.math.walk(&[term], |inner| {
                variables.extend((space.math.op(inner) == Op::Variable).then_some(inner));
                space.math.operands(inner)
            });
            variables.into()
        };
        self.supports.entry(term).or_insert_with(find).clone()
    }
}

/// The variables of a term, and those of the addresses that it reads.
fn leaves_and_reads(space: &Space, term: Term) -> FxHashSet<Term> {
    let mut variables = FxHashSet::default();
    space.math.walk(&[term], |inner| {
        variables.extend((space.math.op(inner) == Op::Variable).then_some(inner));
        match space.atom(inner) {
            Some(Atom::Read { address, .. }) => std::slice::from_ref(address),
            _ => space.math.operands(inner),
        }
    });
    variables
}
