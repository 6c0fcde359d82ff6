//! Clauses over linear inequalities. A SAT solver picks the inequalities, and the simplex method checks them.

use std::collections::BTreeMap;

use index_vec::{IndexVec, index_vec};
use num_integer::Integer;
use rustc_hash::FxHashMap;

use super::simplex::{Bound, GaveUp, Parts, Simplex, Variable, combine, times};

pub const TRUE: i32 = 1;
const MOST_CONFLICTS: i32 = 2000;
const MOST_SPLITS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Impossible,
    Possible,
    Unknown,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Sum {
    pub parts: Parts,
    pub constant: i128,
    /// The least and the most that it is in any solution.
    pub range: (i128, i128),
}

struct Domain {
    range: (i128, i128),
    /// It is a multiple of this.
    grain: i128,
    /// If it is a sum.
    parts: Parts,
    /// Literals that say what it is, each after one that says when.
    rules: Vec<(i32, i32)>,
    /// For a number, the literal that says that it is at most that.
    limits: BTreeMap<i128, i32>,
}

/// What a literal stands for.
#[derive(Clone, Copy)]
enum Gate {
    Input,
    And(i32, i32),
    Choice(i32, i32, i32),
    Limit(Variable, i128),
}

pub struct Constraints {
    sat: cadical::Solver,
    gates: Vec<Gate>,
    roots: Vec<i32>,
    simplex: Simplex,
    domains: IndexVec<Variable, Domain>,
    sums: FxHashMap<Parts, Variable>,
}

impl Sum {
    pub fn number(value: i128) -> Sum {
        Sum { parts: Vec::new(), constant: value, range: (value, value) }
    }

    pub fn plus(&self, factor: i128, other: &Sum) -> Result<Sum, GaveUp> {
        let add = |own: i128, other: i128| times(other, factor).and_then(|it| times(it + own, 1)).ok_or(GaveUp);
        let (low, high) = if factor < 0 { (other.range.1, other.range.0) } else { other.range };
        let (parts, constant) =
            (combine(&self.parts, 1, &other.parts, factor).ok_or(GaveUp)?, add(self.constant, other.constant)?);
        let range =
            if parts.is_empty() { (constant, constant) } else { (add(self.range.0, low)?, add(self.range.1, high)?) };
        Ok(Sum { parts, constant, range })
    }
}

impl Constraints {
    pub fn new() -> Constraints {
        let (sat, roots, simplex, domains, sums) = Default::default();
        let mut constraints = Constraints { sat, gates: vec![Gate::Input; 2], roots, simplex, domains, sums };
        constraints.assert(TRUE);
        constraints
    }

    pub fn literal(&mut self) -> i32 {
        self.gate(Gate::Input)
    }

    pub fn assert(&mut self, literal: i32) {
        self.roots.push(literal);
        self.clause(&[literal]);
    }

    pub fn choose(&mut self, condition: i32, then: i32, otherwise: i32) -> i32 {
        let result = self.gate(Gate::Choice(condition, then, otherwise));
        for (case, arm) in [(condition, then), (-condition, otherwise)] {
            self.clause(&[-case, -arm, result]);
            self.clause(&[-case, arm, -result]);
        }
        result
    }

    pub fn and(&mut self, a: i32, b: i32) -> i32 {
        let result = self.gate(Gate::And(a, b));
        [&[-result, a][..], &[-result, b], &[result, -a, -b]].into_iter().for_each(|clause| self.clause(clause));
        result
    }

    /// A multiple of `grain`, as the ends of the range are. The search starts near `value`.
    pub fn variable(&mut self, range: (i128, i128), grain: i128, value: i128) -> Sum {
        self.domains.push(Domain { range, grain, parts: Vec::new(), rules: Vec::new(), limits: BTreeMap::new() });
        Sum { parts: vec![(self.simplex.add_variable(range.0, range.1, value), 1)], constant: 0, range }
    }

    /// The literal for `sum <= limit`. It does not trust the sum's range, so it can be what ensures that.
    pub fn at_most(&mut self, sum: &Sum, limit: i128) -> Result<i32, GaveUp> {
        let limit = limit - sum.constant;
        let Some(first) = sum.parts.first() else { return Ok(if limit >= 0 { TRUE } else { -TRUE }) };
        let common = sum.parts.iter().fold(0, |all, part| all.gcd(&part.1)) * first.1.signum();
        let variable = self.variable_for(sum.parts.iter().map(|part| (part.0, part.1 / common)).collect())?;
        let floor = Integer::div_floor(&limit, &common.abs());
        Ok(if common > 0 { self.limit(variable, floor) } else { -self.limit(variable, -floor - 1) })
    }

    /// The literals for the two ends of a range.
    pub fn within(&mut self, sum: &Sum, (low, high): (i128, i128)) -> Result<[i32; 2], GaveUp> {
        Ok([-self.at_most(sum, low - 1)?, self.at_most(sum, high)?])
    }

    /// Where `condition` holds, the sum is in the range. That is only checked where `defined` matters.
    pub fn require(&mut self, condition: i32, sum: &Sum, range: (i128, i128), defined: &Sum) -> Result<(), GaveUp> {
        for literal in self.within(sum, range)? {
            self.clause(&[-condition, literal]);
            defined.parts.iter().for_each(|part| self.domains[part.0].rules.push((condition, literal)));
        }
        Ok(())
    }

    pub fn solve(&mut self, fuel: &mut u64) -> Result<Outcome, GaveUp> {
        let mut splits = 0;
        while splits < MOST_SPLITS {
            *fuel = fuel.checked_sub(2 * self.gates.len() as u64).ok_or(GaveUp)?;
            self.sat.set_limit("conflicts", MOST_CONFLICTS).map_err(|_| GaveUp)?;
            if !self.sat.solve().ok_or(GaveUp)? {
                return Ok(Outcome::Impossible);
            }
            let relevant = self.set_bounds();
            match self.simplex.check(fuel)? {
                Some(reasons) => self.sat.add_clause(reasons.into_iter().map(|reason| -reason)),
                None if self.split(&relevant)? => splits += 1,
                None => return Ok(Outcome::Possible),
            }
        }
        Err(GaveUp)
    }

    /// These two are for a solution that has just been found.
    pub fn holds(&self, literal: i32) -> bool {
        self.sat.value(literal.abs()).unwrap_or(false) == (literal > 0)
    }

    pub fn value(&self, sum: &Sum) -> Option<i128> {
        sum.parts.iter().try_fold(sum.constant, |total, &(part, factor)| {
            let (value, divisor) = self.simplex.value(part).ok()?;
            total.checked_add(times(value / divisor, factor)?)
        })
    }

    fn gate(&mut self, gate: Gate) -> i32 {
        let literal = self.gates.len() as i32;
        self.gates.push(gate);
        // The solver has a value only for what it has seen.
        self.clause(&[literal, -literal]);
        literal
    }

    fn clause(&mut self, literals: &[i32]) {
        self.sat.add_clause(literals.iter().copied());
    }

    /// Sets those that the roots depend on in the SAT solver's solution, and says which variables they reach.
    fn set_bounds(&mut self) -> IndexVec<Variable, bool> {
        for (column, domain) in self.simplex.columns.iter_mut().zip(&self.domains) {
            [column.low, column.high] = [domain.range.0, domain.range.1].map(|value| Bound { value, reason: None });
        }
        let (mut relevant, mut seen) = (index_vec![false; self.domains.len()], vec![false; self.gates.len()]);
        let mut pending = self.roots.clone();
        while let Some(literal) = pending.pop().map(i32::abs) {
            match self.gates[literal as usize] {
                _ if std::mem::replace(&mut seen[literal as usize], true) => {}
                Gate::Input => {}
                Gate::And(a, b) if self.holds(literal) => pending.extend([a, b]),
                Gate::And(a, b) => {
                    pending.push(if self.holds(a) || !self.holds(b) && seen[b.unsigned_abs() as usize] { b } else { a })
                }
                Gate::Choice(condition, a, b) => pending.extend([condition, if self.holds(condition) { a } else { b }]),
                Gate::Limit(variable, limit) => {
                    let (holds, domain) = (self.holds(literal), &self.domains[variable]);
                    let column = &mut self.simplex.columns[variable];
                    if holds && limit < column.high.value {
                        column.high = Bound { value: limit, reason: Some(literal) };
                    } else if !holds && limit >= column.low.value {
                        column.low = Bound { value: limit + domain.grain, reason: Some(-literal) };
                    }
                    for part in domain.parts.iter().map(|part| part.0).chain([variable]) {
                        let rules = self.domains[part].rules.iter().filter(|_| !relevant[part]);
                        pending.extend(rules.filter(|rule| self.holds(rule.0)).flat_map(|rule| [rule.0, rule.1]));
                        relevant[part] = true;
                    }
                }
            }
        }
        relevant
    }

    /// Adds a case distinction for a variable whose value is not whole, and says whether there was one.
    fn split(&mut self, relevant: &IndexVec<Variable, bool>) -> Result<bool, GaveUp> {
        let mut best = None;
        for (variable, domain) in self.domains.iter_enumerated().filter(|pair| relevant[pair.0]) {
            let (total, divisor) = self.simplex.value(variable)?;
            if total % times(divisor, domain.grain).ok_or(GaveUp)? != 0 {
                let column = &self.simplex.columns[variable];
                let cases = (column.high.value - column.low.value) / domain.grain;
                let choice = (cases, domain.parts.len(), variable, Integer::div_floor(&total, &divisor));
                best = Some(best.map_or(choice, |best| choice.min(best)));
            }
        }
        let Some((.., variable, floor)) = best else { return Ok(false) };
        let literal = self.limit(variable, floor);
        self.domains[variable].rules.push((TRUE, literal));
        Ok(true)
    }

    fn variable_for(&mut self, parts: Parts) -> Result<Variable, GaveUp> {
        if let Some(&known) = self.sums.get(&parts).or((parts.len() == 1).then_some(&parts[0].0)) {
            return Ok(known);
        }
        let (mut span, mut grain) = (Sum::default(), 0);
        for &(part, factor) in &parts {
            span = span.plus(factor, &Sum { parts: vec![(part, 1)], constant: 0, range: self.domains[part].range })?;
            grain = grain.gcd(&times(factor, self.domains[part].grain).ok_or(GaveUp)?);
        }
        let variable = self.simplex.add_sum(&parts, span.range.0, span.range.1)?;
        self.domains.push(Domain {
            range: span.range,
            grain,
            parts: parts.clone(),
            rules: Vec::new(),
            limits: BTreeMap::new(),
        });
        self.sums.insert(parts, variable);
        Ok(variable)
    }

    fn limit(&mut self, variable: Variable, limit: i128) -> i32 {
        let Domain { range, grain, ref limits, .. } = self.domains[variable];
        let limit = limit - limit.mod_floor(&grain);
        let [below, above] =
            [limits.range(..limit).next_back(), limits.range(limit..).next()].map(|it| it.map(|it| (*it.0, *it.1)));
        match above {
            _ if limit < range.0 => return -TRUE,
            _ if limit >= range.1 => return TRUE,
            Some((same, literal)) if same == limit => return literal,
            _ => {}
        }
        let literal = self.gate(Gate::Limit(variable, limit));
        below.into_iter().for_each(|stronger| self.clause(&[-stronger.1, literal]));
        above.into_iter().for_each(|weaker| self.clause(&[-literal, weaker.1]));
        self.domains[variable].limits.insert(limit, literal);
        literal
    }
}
