//! Turns a term of the encoding into one over the function's input alone.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use solver_shim::{Op, Term, Terms};
use stack_kinds::Kind;

use super::memory::{Memory, Read};
use super::rounds::{Carried, LAST, Loops, Rounds};
use super::strings::Inspected;
use super::{Effort, Request, operations};
use crate::encode::{Arguments, Behind, BlockTerms, Encoding, Meaning, Recurrence, State};
use crate::ir::BlockId;
use crate::unit::Unit;

/// Work that lies deeper than this is done first, from a list, so that the stack stays small.
const DEEPEST_GOAL: u32 = 64;

/// A value of an execution. Where it is not known, `value` is free to be what the real one is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Real {
    pub value: Term,
    pub is_known: Term,
}

impl Real {
    pub fn known(value: Term) -> Real {
        Real { value, is_known: Term::TRUE }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Goal {
    Value(Term, Rounds),
    Read(State, Rounds, Read),
}

pub(super) enum Stop {
    TooDeep(Goal),
    OutOfSteps,
}

pub(super) type Evaluated<T = Real> = Result<T, Stop>;

pub(super) struct Evaluator<'a> {
    pub unit: &'a Unit<'a>,
    pub request: &'a Request<'a>,
    pub effort: Effort,
    pub terms: &'a mut Terms,
    pub behind: &'a Behind,
    pub blocks: &'a IndexVec<BlockId, BlockTerms>,
    pub recurrences: &'a FxHashMap<Term, Recurrence>,
    pub memory: Memory,
    pub loops: Loops,
    /// What holds of the input, such as the alignment of variables.
    pub facts: Vec<Term>,
    pub steps_left: usize,
    depth: u32,
    done: FxHashMap<Goal, Real>,
    /// For each function without effects and each state that it reads, its calls so far.
    pure_calls: FxHashMap<(Term, State, Rounds), Vec<(Arguments, Term)>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(unit: &'a Unit, encoding: &'a mut Encoding, request: &'a Request, effort: Effort, steps: usize) -> Self {
        let Encoding { terms, behind, blocks, recurrences, .. } = encoding;
        Evaluator {
            unit,
            request,
            effort,
            terms,
            behind,
            blocks,
            recurrences,
            memory: Memory::default(),
            loops: Loops::default(),
            facts: Vec::new(),
            steps_left: steps,
            depth: 0,
            done: FxHashMap::default(),
            pure_calls: FxHashMap::default(),
        }
    }

    /// The value of `term` when the execution gets to its end; `None` if the steps run out.
    pub fn evaluate(&mut self, term: Term) -> Option<Real> {
        self.finish(|evaluator| evaluator.value(term, LAST))
    }

    /// Runs `work` until it needs nothing that lies too deep. It must have no effect unless it succeeds.
    pub fn finish<T>(&mut self, mut work: impl FnMut(&mut Self) -> Evaluated<T>) -> Option<T> {
        let mut pending = Vec::new();
        loop {
            let stop = match pending.last() {
                Some(&goal) => self.reach(goal).map(|_| pending.pop()).err(),
                None => match work(self) {
                    Ok(result) => return Some(result),
                    Err(stop) => Some(stop),
                },
            };
            match stop {
                Some(Stop::TooDeep(goal)) => pending.push(goal),
                Some(Stop::OutOfSteps) => return None,
                None => {}
            }
        }
    }

    pub fn spend(&mut self, steps: usize) -> Evaluated<()> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Stop::OutOfSteps)?;
        Ok(())
    }

    pub fn reach(&mut self, goal: Goal) -> Evaluated {
        self.spend(1)?;
        if let Some(&real) = self.done.get(&goal) {
            return Ok(real);
        }
        if self.depth == DEEPEST_GOAL {
            return Err(Stop::TooDeep(goal));
        }
        self.depth += 1;
        let result = match goal {
            Goal::Value(term, rounds) => self.compute(term, rounds),
            Goal::Read(state, rounds, read) => self.look_up(state, rounds, read),
        };
        self.depth -= 1;
        result.inspect(|&real| _ = self.done.insert(goal, real))
    }

    pub fn value(&mut self, term: Term, rounds: Rounds) -> Evaluated {
        if self.terms.op(term) == Op::Constant {
            return Ok(Real::known(term));
        }
        let rounds = self.loops.around(rounds, |id| term.index() >= self.behind.loops[id].first_term);
        self.reach(Goal::Value(term, rounds))
    }

    fn compute(&mut self, term: Term, rounds: Rounds) -> Evaluated {
        let (op, width) = (self.terms.op(term), self.terms.width(term));
        let operands = Arguments::from_slice(self.terms.operands(term));
        let real = match op {
            Op::Variable => return self.resolve(term, rounds),
            Op::Ite => {
                let condition = self.value(operands[0], rounds)?;
                self.branch(condition, |this| this.value(operands[1], rounds), |this| this.value(operands[2], rounds))?
            }
            // One operand may settle these, whatever the other is.
            Op::And | Op::Or if width == 1 => {
                let settles = Real::known(if op == Op::Or { Term::TRUE } else { Term::FALSE });
                let first = self.value(operands[0], rounds)?;
                if first == settles {
                    return Ok(settles);
                }
                let second = self.value(operands[1], rounds)?;
                self.connect(op, first, second)
            }
            _ => {
                let (values, is_known) = self.values(&operands, rounds)?;
                let has_result = self.has_result(op, &values);
                let value = self.terms.apply(op, width, &values);
                self.provided(Real { value, is_known }, has_result)
            }
        };
        if let Some(&(root, offset)) = self.behind.derivations.get(&term) {
            let (root, offset) = (self.value(root, rounds)?, self.value(offset, rounds)?);
            self.note_derivation(real.value, root.value, offset.value);
        }
        Ok(real)
    }

    /// The solver's operators are total, but machines differ on these results, or trap.
    fn has_result(&mut self, op: Op, operands: &[Term]) -> Term {
        match op {
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem if !self.request.allowed.contains(&Kind::DivisionByZero) => {
                self.terms.is_nonzero(operands[1])
            }
            Op::Shl | Op::LShr | Op::AShr if !self.request.allowed.contains(&Kind::OversizedShift) => {
                let is_oversized = self.terms.exceeds(operands[1], (self.terms.width(operands[1]) - 1).into());
                self.terms.not(is_oversized)
            }
            _ => Term::TRUE,
        }
    }

    /// The values of some terms, and when all are known.
    fn values(&mut self, terms: &[Term], rounds: Rounds) -> Evaluated<(Arguments, Term)> {
        let (mut values, mut is_known) = (SmallVec::new(), Term::TRUE);
        for &term in terms {
            let real = self.value(term, rounds)?;
            values.push(real.value);
            is_known = self.terms.and(is_known, real.is_known);
        }
        Ok((values, is_known))
    }

    fn resolve(&mut self, variable: Term, rounds: Rounds) -> Evaluated {
        if let Some(recurrence) = self.recurrences.get(&variable) {
            return self.carry(Carried::Variable(variable), recurrence.id, rounds);
        }
        let width = self.terms.width(variable);
        Ok(match self.behind.meanings.get(&variable) {
            Some(Meaning::Input) if rounds != LAST => self.value(variable, LAST)?,
            Some(Meaning::Input | Meaning::Choice) => {
                let input = if rounds == LAST { variable } else { self.like(variable) };
                self.note_object(variable, input);
                Real::known(input)
            }
            Some(&Meaning::Content { state, address, size }) => {
                let address = self.value(address, rounds)?;
                let content = self.read_at(state, rounds, address.value, size)?;
                let value = self.terms.resize_unsigned(content.value, width);
                self.provided(Real { value, ..content }, address.is_known)
            }
            Some(Meaning::Pure { state, arguments, inspection }) => {
                let (arguments, is_known) = self.values(arguments, rounds)?;
                let value = match self.inspect(*inspection, (*state, rounds), &arguments[1..])? {
                    Inspected::Exactly(result) => self.terms.constant(width, result as u128),
                    Inspected::AtMost(limits) => {
                        let any = self.pure_call(*state, rounds, arguments, width)?;
                        limits.into_iter().fold(any, |length, limit| {
                            let limit = self.terms.resize_unsigned(limit, width);
                            let is_shorter = self.terms.binary(Op::Ult, length, limit);
                            self.terms.ite(is_shorter, length, limit)
                        })
                    }
                };
                Real { value, is_known }
            }
            Some(Meaning::Computed(computation, arguments)) => {
                let (arguments, is_known) = self.values(arguments, rounds)?;
                let result = operations::compute(
                    self.terms,
                    *computation,
                    &arguments,
                    width,
                    self.request.allowed.contains(&Kind::FloatCast),
                );
                self.provided(result, is_known)
            }
            Some(Meaning::Shortcut(conditions)) => {
                let value = self.like(variable);
                let mut is_known = self.terms.is_zero(value);
                for (&condition, number) in conditions.iter().zip(1..) {
                    let (arrives, is_taken) =
                        (self.value(condition, rounds)?, self.terms.with_constant(Op::Eq, value, number));
                    let really = self.terms.and(arrives.value, arrives.is_known);
                    is_known = self.terms.ite(is_taken, really, is_known);
                }
                Real { value, is_known }
            }
            Some(&Meaning::FirstTime(value)) => {
                let first = self.value(value, rounds)?;
                self.at_least(first)
            }
            Some(Meaning::Opaque(..)) | None => Real { value: self.like(variable), is_known: Term::FALSE },
        })
    }

    /// Any result, but the same for the same arguments.
    fn pure_call(&mut self, state: State, rounds: Rounds, arguments: Arguments, width: u32) -> Evaluated<Term> {
        let key = (arguments[0], state, self.rounds_at(state, rounds));
        self.spend(self.pure_calls.get(&key).map_or(0, Vec::len))?;
        let (terms, calls) = (&mut *self.terms, self.pure_calls.entry(key).or_default());
        let mut result = terms.variable(width);
        for (earlier, earlier_result) in calls.iter() {
            let widths = |arguments: &Arguments| arguments.iter().map(|&term| terms.width(term)).collect::<Vec<_>>();
            if widths(earlier) == widths(&arguments) && terms.width(*earlier_result) == width {
                let is_same = earlier.iter().zip(&arguments).fold(Term::TRUE, |all, (&a, &b)| {
                    let equal = terms.eq(a, b);
                    terms.and(all, equal)
                });
                result = terms.ite(is_same, *earlier_result, result);
            }
        }
        if !arguments.iter().any(|&argument| self.loops.varies(terms, argument)) {
            calls.push((arguments, result));
        }
        Ok(result)
    }

    /// A new unknown with the same range.
    fn like(&mut self, variable: Term) -> Term {
        let (low, high) = self.terms.bounds(variable).unsigned;
        self.terms.variable_in(self.terms.width(variable), low, high)
    }

    pub fn unknown(&mut self, width: u32) -> Real {
        Real { value: self.terms.variable(width), is_known: Term::FALSE }
    }

    /// `real`, known only if `condition` holds too.
    pub fn provided(&mut self, real: Real, condition: Term) -> Real {
        Real { is_known: self.terms.and(real.is_known, condition), ..real }
    }

    /// `real`, or else another value that is not known.
    pub fn at_least(&mut self, real: Real) -> Real {
        let (is_it, other) = (self.terms.variable(1), self.unknown(self.terms.width(real.value)));
        self.choose(Real::known(is_it), real, other)
    }

    /// `and` or `or`.
    pub fn connect(&mut self, op: Op, a: Real, b: Real) -> Real {
        let terms = &mut *self.terms;
        let mut is_known = terms.and(a.is_known, b.is_known);
        for side in [a, b].into_iter().filter(|_| a.is_known != Term::TRUE || b.is_known != Term::TRUE) {
            let settles = terms.literal(side.value, op == Op::Or);
            let surely_settles = terms.and(side.is_known, settles);
            is_known = terms.or(is_known, surely_settles);
        }
        Real { value: terms.binary(op, a.value, b.value), is_known }
    }

    pub fn choose(&mut self, condition: Real, a: Real, b: Real) -> Real {
        if a == b {
            return a;
        }
        let is_known = self.terms.ite(condition.value, a.is_known, b.is_known);
        let value = self.terms.ite(condition.value, a.value, b.value);
        self.provided(Real { value, is_known }, condition.is_known)
    }

    /// Like [`Self::choose`], without working out an arm that cannot be taken.
    pub fn branch(
        &mut self,
        condition: Real,
        a: impl FnOnce(&mut Self) -> Evaluated,
        b: impl FnOnce(&mut Self) -> Evaluated,
    ) -> Evaluated {
        let taken = match condition.value {
            Term::TRUE => a(self)?,
            Term::FALSE => b(self)?,
            _ => {
                let (a, b) = (a(self)?, b(self)?);
                return Ok(self.choose(condition, a, b));
            }
        };
        Ok(self.provided(taken, condition.is_known))
    }

    /// The arm whose condition holds. They exclude each other, and one holds.
    pub fn merge(
        &mut self,
        arms: &[(BlockId, Term)],
        rounds: Rounds,
        mut arm: impl FnMut(&mut Self, BlockId) -> Evaluated,
    ) -> Evaluated {
        let (&(last, _), others) = arms.split_last().expect("there is a way here");
        let mut merged = arm(self, last)?;
        let usual = merged;
        for &(from, condition) in others.iter().rev() {
            let real = arm(self, from)?;
            if real != usual {
                let condition = self.value(condition, rounds)?;
                merged = self.choose(condition, real, merged);
            }
        }
        Ok(merged)
    }
}
