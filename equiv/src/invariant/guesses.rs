//! The grammar of invariants.

use rustc_hash::FxHashSet;
use solver_shim::{Op, Term};

use super::formals::{self, Formal, Home};
use super::round::{Round, comparisons};
use crate::execute::Side;
use crate::symbolic::{Space, Substitution, leaves};

const MOST_VALUES: usize = 80;
const MOST_TESTS: usize = 24;

#[derive(Clone, Copy)]
pub struct Guess {
    pub formula: Term,
    /// A formal, and what the formula says that it equals.
    pub definition: Option<(Term, Term)>,
    /// A formula that implies it. While that stands, this is held in reserve.
    pub stronger: Option<Term>,
    /// Whether it is one of many that are seldom true, and so is dropped unless it looks true.
    pub is_long_shot: bool,
    /// Whether it is worth some effort even after a rough example has spoken against it.
    pub is_likely: bool,
}

#[derive(Clone, Copy)]
pub struct Sources<'s> {
    pub formals: &'s [Formal],
    pub first: &'s Round,
    /// `None` for a loop of the first version alone, which is then looked at before its test.
    pub second: Option<&'s Round>,
    /// How many rounds of the first version make one of the second.
    pub factor: u32,
    /// Whether to add what is seldom needed.
    pub is_rich: bool,
}

struct Guesser<'g, 'a> {
    space: &'g mut Space<'a>,
    sources: &'g Sources<'g>,
    guesses: Vec<Guess>,
    seen: FxHashSet<Term>,
}

/// The better definitions of a formal come first.
pub fn guesses(space: &mut Space, sources: &Sources) -> Vec<Guess> {
    let mut guesser = Guesser { space, sources, guesses: Vec::new(), seen: FxHashSet::default() };
    for &formal in sources.formals {
        match (formal.side, formal.home) {
            (_, Home::Poison(_)) => guesser.poison(formal),
            (Side::First, _) => guesser.progress(formal),
            (Side::Second, Home::Cell(_)) => guesser.stale_cell(formal),
            (Side::Second, Home::Bits(_)) => guesser.counterpart(formal),
        }
    }
    for round in [Some(sources.first), sources.second].into_iter().flatten() {
        guesser.tests(round);
    }
    guesser.guesses
}

impl Guesser<'_, '_> {
    fn add(&mut self, formula: Term, definition: Option<(Term, Term)>, stronger: Option<Term>) {
        if self.space.math.as_constant(formula).is_none() && self.seen.insert(formula) {
            self.guesses.push(Guess { formula, definition, stronger, is_long_shot: false, is_likely: false });
        }
    }

    fn define(&mut self, formal: Formal, value: Term) {
        let formula = self.space.math.eq(formal.now, value);
        self.add(formula, Some((formal.now, value)), None);
    }

    fn step(&self, formal: Formal) -> Option<Term> {
        let round = if formal.side == Side::First { self.sources.first } else { self.sources.second? };
        round.steps.get(&formal.now).copied()
    }

    fn constant_step(&self, formal: Formal) -> Option<u128> {
        self.space.math.as_constant(self.step(formal)?)
    }

    fn poison(&mut self, formal: Formal) {
        self.define(formal, Term::FALSE);
        self.define(formal, formal.start);
        let is_flag = |other: &&Formal| other.side == Side::First && matches!(other.home, Home::Poison(_));
        for other in self.sources.formals.iter().filter(is_flag).filter(|_| formal.side == Side::Second) {
            let formula = self.space.math.implies(formal.now, other.now);
            let is_clean = self.space.math.eq(formal.now, Term::FALSE);
            self.add(formula, None, Some(is_clean));
        }
    }

    /// How a formal relates to its value at the start.
    fn progress(&mut self, formal: Formal) {
        let (width, is_rich) = (self.space.math.width(formal.now), self.sources.is_rich);
        let is_probed = !matches!(formal.home, Home::Cell(cell) if !self.sources.first.cells.contains(&cell));
        let is_fixed = self.constant_step(formal) == Some(0) || !is_probed;
        let step = self.step(formal).filter(|_| !is_fixed && (is_rich || self.constant_step(formal).is_some()));
        let unchanged = self.space.math.eq(formal.now, formal.start);
        if let Some(step) = step {
            self.count_up(formal, step);
        }
        if step.is_none() || is_rich {
            self.define(formal, formal.start);
        }
        let rounds = [Some(self.sources.first), self.sources.second];
        if is_fixed
            || width == 1
            || !is_rich && rounds.into_iter().flatten().any(|it| it.scrambled.contains(&formal.now))
        {
            return;
        }
        for signed in [true, false] {
            for (low, high) in [(formal.start, formal.now), (formal.now, formal.start)] {
                let formula = self.space.math.at_most(low, high, signed);
                self.add(formula, None, Some(unchanged));
            }
        }
        let limits = [0, 1, 255, 65535].into_iter().filter(|_| is_rich).chain([solver_shim::mask(width - 1)]);
        let mut stronger = None;
        for limit in limits.filter(|&limit| limit < solver_shim::mask(width)) {
            let formula = self.space.math.with(Op::Ult, formal.now, limit + 1);
            self.add(formula, None, stronger.replace(formula));
        }
        if step.is_none() && formal.side == Side::First && matches!(formal.home, Home::Bits(_)) {
            let even = self.space.math.with(Op::And, formal.now, !1);
            self.define(formal, even);
        }
        if self.constant_step(formal) == Some(1) {
            let formula = self.space.math.with(Op::Ult, formal.now, solver_shim::mask(width));
            self.add(formula, None, stronger);
        }
        if is_rich {
            let formula = self.space.math.is_nonzero(formal.now);
            self.add(formula, None, None);
        }
    }

    /// It grows by `step` in each round, and perhaps without wrapping.
    fn count_up(&mut self, formal: Formal, step: Term) {
        let (count, width) = (formals::count(self.space), self.space.math.width(formal.now));
        let factor = if formal.side == Side::First { self.sources.factor } else { 1 };
        let (wide, math) = (self.space.pointer_width.max(width), &mut self.space.math);
        let (count, step) = (math.resize(count, wide, false), math.resize(step, wide, true));
        let step = math.scale(step, factor.into());
        let total = math.binary(Op::Mul, count, step);
        let narrow = math.resize(total, width, false);
        let value = math.add(formal.start, narrow);
        self.define(formal, value);
        if width < self.space.pointer_width && self.constant_step(formal).is_some_and(|step| step != 1 || factor != 1) {
            let is_small = self.space.math.with(Op::Ult, count, 1 << width);
            self.add(is_small, None, None);
        }
        for signed in [true, false] {
            let math = &mut self.space.math;
            let [now, start] = [formal.now, formal.start].map(|it| math.resize(it, wide, signed));
            let exact = math.add(start, total);
            let formula = math.eq(now, exact);
            self.add(formula, None, None);
        }
    }

    /// The second version may keep a cell in a register, and leave the memory as it was.
    fn stale_cell(&mut self, formal: Formal) {
        let twin = Formal::new(self.space, Side::First, formal.home, self.space.math.width(formal.now));
        self.define(formal, twin.now);
        self.guesses.last_mut().into_iter().for_each(|guess| guess.is_likely = true);
        self.define(formal, formal.start);
    }

    /// What a register of the second version may be in terms of the first.
    fn counterpart(&mut self, formal: Formal) {
        let (Sources { formals, first, is_rich, .. }, step) = (*self.sources, self.constant_step(formal));
        if step == Some(0) {
            return self.define(formal, formal.start);
        }
        let is_near = |other: &&Formal| match (other.side, other.home, self.constant_step(**other)) {
            (Side::Second, ..) | (_, Home::Poison(_), _) => false,
            _ if is_rich => true,
            (_, Home::Bits(_), Some(0)) => false,
            (_, Home::Cell(_), Some(0)) | (_, _, None) => step.is_none(),
            (_, _, Some(own)) => {
                step.is_none_or(|step| step as u8 == (own as u8).wrapping_mul(self.sources.factor as u8))
            }
        };
        let others: Vec<Formal> = formals.iter().filter(is_near).copied().collect();
        let width = self.space.math.width(formal.now);
        let is_wanted = |&&value: &&Term| {
            let is_computed = formals.iter().all(|other| other.now != value);
            is_computed && (step.is_none() || is_rich) && (self.space.math.width(value) == 1) == (width == 1)
        };
        let values: Vec<Term> = first.values.iter().filter(is_wanted).take(MOST_VALUES).copied().collect();
        for (terms, is_long_shot) in [(others.iter().map(|other| other.now).collect(), false), (values, true)] {
            let before = self.guesses.len();
            for is_exact in [true, false] {
                for &term in &terms {
                    if (self.space.math.width(term) == width) == is_exact {
                        self.equate(formal, term);
                    }
                }
            }
            self.guesses[before..].iter_mut().for_each(|guess| guess.is_long_shot = is_long_shot);
        }
        self.progress(formal);
        for &other in &others {
            self.follow(formal, other);
        }
    }

    fn equate(&mut self, formal: Formal, term: Term) {
        let (width, from) = (self.space.math.width(formal.now), self.space.math.width(term));
        for signed in [true, false] {
            let value = self.space.math.resize(term, width, signed);
            self.define(formal, value);
            if from > width && self.sources.formals.iter().any(|other| other.now == term) {
                let wide = self.space.math.resize(formal.now, from, signed);
                let formula = self.space.math.eq(wide, term);
                self.add(formula, None, None);
            }
        }
    }

    /// It keeps its distance from `other`, or equals that once it is set.
    fn follow(&mut self, formal: Formal, other: Formal) {
        let (width, is_counted) = (self.space.math.width(formal.now), self.constant_step(formal).is_some());
        let flag = match other.home {
            Home::Bits(value) => {
                self.sources.formals.iter().find(|it| (it.side, it.home) == (Side::First, Home::Poison(value)))
            }
            _ => None,
        };
        for signed in [true, false] {
            let [now, start] = [other.now, other.start].map(|it| self.space.math.resize(it, width, signed));
            if let Some(flag) = flag {
                let value = self.space.math.ite(flag.now, formal.now, now);
                let (formula, plain) = (self.space.math.eq(formal.now, value), self.space.math.eq(formal.now, now));
                self.add(formula, Some((formal.now, value)), Some(plain));
            }
            if !is_counted && self.sources.is_rich {
                let moved = self.space.math.subtract(now, start);
                let value = self.space.math.add(formal.start, moved);
                self.define(formal, value);
            }
        }
    }

    /// Orders between the two sides of each test, as they are now and as they were when the last round ended.
    fn tests(&mut self, round: &Round) {
        let mut earlier = Substitution::default();
        for formal in self.sources.formals {
            if let Some(&step) = round.steps.get(&formal.now) {
                earlier.bind(formal.now, self.space.math.subtract(formal.now, step));
            }
        }
        let mut tests = round.tests.clone();
        if self.sources.is_rich {
            let conditions = round.values.iter().filter(|&&value| self.space.math.width(value) == 1);
            tests.extend(conditions.flat_map(|&value| comparisons(self.space, value)));
        }
        for &test in &round.entry_tests {
            self.add(test, None, None);
        }
        for test in tests.into_iter().take(MOST_TESTS) {
            let leaves = leaves(self.space, test);
            let is_fixed =
                |leaf: &Term| round.steps.get(leaf).is_some_and(|&it| self.space.math.as_constant(it) == Some(0));
            let moves = |leaf: &Term| !is_fixed(leaf) && self.sources.formals.iter().any(|formal| formal.now == *leaf);
            if !leaves.iter().any(moves) {
                continue;
            }
            if leaves.iter().filter(|leaf| moves(leaf)).all(|leaf| round.steps.contains_key(leaf)) {
                let before = earlier.term(self.space, test);
                self.orders(before);
                self.approach(round, test);
            }
            if self.sources.is_rich || self.sources.second.is_none() {
                self.orders(test);
            }
        }
    }

    /// Two sides that are tested for equality have not passed each other.
    fn approach(&mut self, round: &Round, test: Term) {
        let (Op::Eq, &[a, b]) = (self.space.math.op(test), self.space.math.operands(test)) else { return };
        let (gap, mut first, mut next) =
            (self.space.math.subtract(a, b), Substitution::default(), Substitution::default());
        for formal in self.sources.formals {
            if let Some(&step) = round.steps.get(&formal.now) {
                first.bind(formal.now, formal.start);
                next.bind(formal.now, self.space.math.add(formal.now, step));
            }
        }
        let (start, next) = (first.term(self.space, gap), next.term(self.space, gap));
        let (width, math) = (self.space.math.width(gap), &mut self.space.math);
        let Some(step) = math.distance(next, gap).filter(|&step| step != 0) else { return };
        let sign = if step < solver_shim::sign_bit(width) { u128::MAX } else { 1 };
        let [left, whole] = [gap, start].map(|it| math.scale(it, sign));
        let formula = math.at_most(left, whole, false);
        self.add(formula, None, None);
    }

    fn orders(&mut self, test: Term) {
        let count = formals::count(self.space);
        let is_excused = if self.sources.second.is_none() { self.space.math.is_zero(count) } else { Term::FALSE };
        for test in comparisons(self.space, test) {
            let (op, &[a, b]) = (self.space.math.op(test), self.space.math.operands(test)) else { continue };
            let mut stronger = None;
            for signed in [true, false].into_iter().filter(|&signed| op != if signed { Op::Ult } else { Op::Slt }) {
                for (low, high) in [(a, b), (b, a)] {
                    let math = &mut self.space.math;
                    let both = [math.less(low, high, signed), math.at_most(low, high, signed)];
                    let [strict, loose] = both.map(|it| math.or(is_excused, it));
                    self.add(strict, None, None);
                    self.add(loose, None, Some(strict));
                    stronger = stronger.or(Some(strict));
                }
            }
            if op == Op::Eq {
                let differ = self.space.math.not(test);
                let formula = self.space.math.or(is_excused, differ);
                self.add(formula, None, stronger);
                if self.sources.is_rich {
                    self.add(test, None, None);
                }
            }
        }
    }
}
