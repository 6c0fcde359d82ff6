//! The simplex method with bounds, after Dutertre and de Moura, in exact arithmetic.

use index_vec::{IndexVec, define_index_type};
use num_integer::Integer;

define_index_type! { pub struct Variable = u32; }

/// In order, and without zeros.
pub type Parts = Vec<(Variable, i128)>;

/// A number did not fit, or the fuel ran out.
pub struct GaveUp;

#[derive(Clone, Copy)]
pub struct Bound {
    pub value: i128,
    /// The literal that sets it, unless it always holds.
    pub reason: Option<i32>,
}

pub struct Column {
    pub low: Bound,
    pub high: Bound,
    /// It counts while the variable has no row.
    value: i128,
    row: Option<usize>,
}

/// `divisor * basic` is the sum of the parts, and the divisor is positive.
struct Row {
    basic: Variable,
    divisor: i128,
    parts: Parts,
}

#[derive(Default)]
pub struct Simplex {
    pub columns: IndexVec<Variable, Column>,
    rows: Vec<Row>,
}

impl Simplex {
    pub fn add_variable(&mut self, low: i128, high: i128, value: i128) -> Variable {
        let [low, high] = [low, high].map(|value| Bound { value, reason: None });
        self.columns.push(Column { low, high, value, row: None })
    }

    /// A variable that equals a sum.
    pub fn add_sum(&mut self, parts: &Parts, low: i128, high: i128) -> Result<Variable, GaveUp> {
        let mut row = Row { basic: self.add_variable(low, high, 0), divisor: 1, parts: parts.clone() };
        for part in parts {
            self.columns[part.0].row.map_or(Ok(()), |other| row.eliminate(&self.rows[other]))?;
        }
        let basic = row.basic;
        self.columns[basic].row = Some(self.rows.len());
        self.rows.push(row);
        Ok(basic)
    }

    /// As a numerator and a positive denominator.
    pub fn value(&self, variable: Variable) -> Result<(i128, i128), GaveUp> {
        let Some(row) = self.columns[variable].row else { return Ok((self.columns[variable].value, 1)) };
        let add =
            |sum: i128, &(part, factor): &(Variable, i128)| sum.checked_add(times(factor, self.columns[part].value)?);
        Ok((self.rows[row].parts.iter().try_fold(0, add).ok_or(GaveUp)?, self.rows[row].divisor))
    }

    /// Meets all bounds, or gives the reasons of some that cannot be met together.
    pub fn check(&mut self, fuel: &mut u64) -> Result<Option<Vec<i32>>, GaveUp> {
        self.columns.iter_mut().for_each(|it| it.value = it.value.min(it.high.value).max(it.low.value));
        loop {
            *fuel = fuel.checked_sub(1 + self.rows.len() as u64).ok_or(GaveUp)?;
            let Some((basic, is_low)) = self.first_violation()? else { return Ok(None) };
            let (index, broken) = (self.columns[basic].row.expect("it is basic"), self.bound(basic, !is_low));
            let limit = |&(part, factor): &(Variable, i128)| self.bound(part, is_low == (factor > 0));
            let parts = &self.rows[index].parts;
            let Some(&(entering, _)) = parts.iter().find(|part| limit(part).value != self.columns[part.0].value) else {
                return Ok(Some(parts.iter().map(limit).chain([broken]).filter_map(|bound| bound.reason).collect()));
            };
            self.pivot(index, entering, fuel)?;
            self.columns[basic].value = broken.value;
        }
    }

    fn bound(&self, variable: Variable, is_high: bool) -> Bound {
        if is_high { self.columns[variable].high } else { self.columns[variable].low }
    }

    /// Taking the first one each time keeps the method from cycling. Says whether it is too low.
    fn first_violation(&self) -> Result<Option<(Variable, bool)>, GaveUp> {
        for (variable, column) in self.columns.iter_enumerated().filter(|pair| pair.1.row.is_some()) {
            let (total, divisor) = self.value(variable)?;
            let [low, high] = [column.low, column.high].map(|bound| times(bound.value, divisor).ok_or(GaveUp));
            let is_low = total < low?;
            if is_low || total > high? {
                return Ok(Some((variable, is_low)));
            }
        }
        Ok(None)
    }

    fn pivot(&mut self, index: usize, entering: Variable, fuel: &mut u64) -> Result<(), GaveUp> {
        let Row { basic, divisor, mut parts } = self.rows.swap_remove(index);
        let factor = parts.remove(parts.partition_point(|part| part.0 < entering)).1;
        parts.insert(parts.partition_point(|part| part.0 < basic), (basic, -divisor));
        parts.iter_mut().for_each(|part| part.1 *= -factor.signum());
        let solved = Row { basic: entering, divisor: factor.abs(), parts };
        for row in self.rows.iter_mut().filter(|row| row.parts.binary_search_by_key(&entering, |part| part.0).is_ok()) {
            row.eliminate(&solved)?;
            *fuel = fuel.saturating_sub(row.parts.len() as u64);
        }
        self.rows.push(solved);
        self.columns[basic].row = None;
        for at in [index, self.rows.len() - 1] {
            self.columns[self.rows[at].basic].row = Some(at);
        }
        Ok(())
    }
}

impl Row {
    /// Puts the other row's sum in the place of its basic variable.
    fn eliminate(&mut self, other: &Row) -> Result<(), GaveUp> {
        let factor = self.parts.remove(self.parts.partition_point(|part| part.0 < other.basic)).1;
        self.parts = combine(&self.parts, other.divisor, &other.parts, factor).ok_or(GaveUp)?;
        self.divisor = times(self.divisor, other.divisor).ok_or(GaveUp)?;
        let common = self.parts.iter().fold(self.divisor, |all, part| if all == 1 { 1 } else { all.gcd(&part.1) });
        if common > 1 {
            self.divisor /= common;
            self.parts.iter_mut().for_each(|part| part.1 /= common);
        }
        Ok(())
    }
}

/// `x * a + y * b`.
pub fn combine(a: &Parts, x: i128, b: &Parts, y: i128) -> Option<Parts> {
    let (mut sum, mut rest) = (Vec::with_capacity(a.len() + b.len()), b.iter().peekable());
    for &(variable, factor) in a {
        while let Some(&(earlier, factor)) = rest.next_if(|part| part.0 < variable) {
            sum.push((earlier, times(factor, y)?));
        }
        let other = rest.next_if(|part| part.0 == variable).map_or(0, |part| part.1);
        sum.push((variable, times(factor, x)?.checked_add(times(other, y)?)?));
    }
    for &(later, factor) in rest {
        sum.push((later, times(factor, y)?));
    }
    sum.retain(|part| part.1 != 0);
    Some(sum)
}

/// Leaves room for a few additions and a negation.
pub fn times(a: i128, b: i128) -> Option<i128> {
    let bits = |it: i128| 128 - it.unsigned_abs().leading_zeros();
    (bits(a) + bits(b) <= 120).then(|| a * b)
}
