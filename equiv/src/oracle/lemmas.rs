//! Truths about reads, functions and addresses that a solution has broken.

use solver_shim::{Op, Term};

use crate::symbolic::{Atom, Conflict, Detail, ObjectId, Space, Valuation, definition};

pub fn lemmas(space: &mut Space, valuation: &mut Valuation, detail: Detail) -> Vec<Term> {
    let mut conflicts = valuation.conflicts.clone();
    conflicts.dedup();
    let mut lemmas: Vec<Term> = conflicts.into_iter().filter_map(|conflict| resolve(space, conflict, detail)).collect();
    let object = |&variable: &Term| match space.atom(variable) {
        Some(&Atom::Address(id)) => Some(id),
        _ => None,
    };
    let objects: Vec<ObjectId> = valuation.variables.iter().filter_map(object).collect();
    let mut placed: Vec<(u128, ObjectId)> =
        objects.into_iter().map(|id| (valuation.value(space, space.objects[id].address), id)).collect();
    for &(address, id) in &placed {
        let (variable, alignment) = (space.objects[id].address, u128::from(space.objects[id].alignment.max(1)));
        if address % alignment != 0 && detail == Detail::Exact {
            let low = space.math.with(Op::And, variable, alignment - 1);
            lemmas.push(space.math.is_zero(low));
        }
    }
    placed.retain(|place| space.objects[place.1].is_distinct);
    placed.sort_unstable();
    for pair in placed.windows(2) {
        if pair[1].0 - pair[0].0 < extent(space, pair[0].1) {
            let [before, after] = [(pair[0].1, pair[1].1), (pair[1].1, pair[0].1)].map(|(lower, upper)| {
                let end = space.math.offset(space.objects[lower].address, extent(space, lower));
                space.math.at_most(end, space.objects[upper].address, false)
            });
            lemmas.push(space.math.or(before, after));
        }
    }
    lemmas
}

fn extent(space: &Space, id: ObjectId) -> u128 {
    space.objects[id].size.unwrap_or(1).into()
}

fn resolve(space: &mut Space, conflict: Conflict, detail: Detail) -> Option<Term> {
    match conflict {
        Conflict::Definition(read) => {
            let value = definition(space, read, detail)?;
            Some(space.math.eq(read, value))
        }
        Conflict::Reads(a, b, distance) => {
            let (low, high, distance) = if distance < 0 { (b, a, -distance) } else { (a, b, distance) };
            let (&Atom::Read { address: start, .. }, &Atom::Read { address, .. }) =
                (space.atom(low)?, space.atom(high)?)
            else {
                return None;
            };
            let is_plain = distance == 0 && space.math.width(a) == space.math.width(b);
            if detail == Detail::Rough && !is_plain && space.math.distance(start, address).is_none() {
                return None;
            }
            let (math, shift) = (&mut space.math, 8 * distance as u32);
            let (there, width) = (math.offset(start, distance as u128), math.width(high).min(math.width(low) - shift));
            let (left, right) = (math.extract(low, shift, width), math.extract(high, 0, width));
            let (overlap, agree) = (math.eq(there, address), math.eq(left, right));
            Some(math.implies(overlap, agree))
        }
        Conflict::Results(a, b) => {
            let (Atom::Apply { arguments: left, .. }, Atom::Apply { arguments: right, .. }) =
                (space.atom(a)?.clone(), space.atom(b)?.clone())
            else {
                return None;
            };
            let equalities: Vec<Term> = left.iter().zip(&*right).map(|(&x, &y)| space.math.eq(x, y)).collect();
            let (same, agree) = (space.math.all(equalities), space.math.eq(a, b));
            Some(space.math.implies(same, agree))
        }
    }
}
