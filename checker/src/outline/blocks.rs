//! What a function could learn from a callee's result being a new block. Like all interests, this is a guess.

use smallvec::SmallVec;
use solver_shim::{Op as TermOp, Term};
use stack_ir::{Op, Value};
use stack_summary::Wish;

use crate::effects::Action;
use crate::encode::Encoding;
use crate::unit::Unit;

/// How many terms of a size or an offset are searched for the unknowns that they share.
const MOST_TERMS: usize = 32;

/// `users` load from, store to or are handed the result of `call`, in order.
pub(super) fn wishes(unit: Unit, encoding: &Encoding, call: Value, users: &[Value]) -> Vec<Wish> {
    let (function, terms, mut wishes) = (unit.function, &encoding.terms, Vec::new());
    // How far constant offsets reach, and the other offsets and lengths.
    let (mut reach, mut variables, mut stored) = (0u64, Vec::new(), Vec::new());
    let (mut may_be_set, mut is_freed) = (false, false);
    for &user in users {
        let operands = function.operands(user);
        wishes.extend(is_freed.then_some(Wish::Allocates));
        if let Op::Load(access) | Op::Store(access) = function.op(user) {
            let place = encoding.values[operands[0]].and_then(|address| encoding.behind.objects.derivation(address));
            let offset = place.map_or(Ok(0), |place| terms.as_constant(place.offset).ok_or(place.offset));
            match offset {
                Ok(offset) => reach = reach.max((offset as u64).saturating_add(access.size.unwrap_or(1).into())),
                Err(term) => variables.push(term),
            }
            match function.op(user) {
                Op::Store(_) if offset.is_ok() => stored.push(offset),
                Op::Store(_) => may_be_set = true,
                _ => wishes.extend((!may_be_set && !stored.contains(&offset)).then_some(Wish::AllocatesUnset)),
            }
        } else if matches!(unit.action(user), Action::Frees { .. } | Action::Reallocates) {
            is_freed = true;
        } else {
            may_be_set = true;
            // The library goes as far as a number or a string that it is given.
            let given = operands.iter().skip(1).filter(|_| unit.calls.open_callee(user).is_none());
            for (&argument, term) in given.filter_map(|argument| Some((argument, encoding.values[*argument]?))) {
                match terms.as_constant(term) {
                    _ if function.values[argument].ty.is_pointer() && unit.action(user) != Action::None => {}
                    Some(length) => reach = reach.max(length as u64),
                    None if encoding.values[call] != Some(term) => variables.push(term),
                    None => {}
                }
            }
        }
    }
    if reach == 0 && variables.is_empty() {
        return wishes;
    }
    wishes.push(Wish::AllocatesLess(if variables.is_empty() { reach } else { u64::MAX }));
    let steering = unknowns(encoding, &variables);
    for (&argument, index) in function.operands(call)[1..].iter().zip(0..u8::MAX) {
        let Some(size) = encoding.values[argument] else { continue };
        let matters = match terms.as_constant(size) {
            Some(size) => size < reach.into() || !variables.is_empty(),
            None => unknowns(encoding, &[size]).iter().any(|unknown| steering.contains(unknown)),
        };
        wishes.extend(matters.then_some(Wish::AllocatesBy(index)));
    }
    wishes
}

fn unknowns(encoding: &Encoding, roots: &[Term]) -> SmallVec<[Term; 8]> {
    let (terms, mut found) = (&encoding.terms, SmallVec::new());
    for &root in roots {
        let (mut parts, mut next) = (vec![root], 0);
        while let Some(&term) = parts.get(next).filter(|_| next < MOST_TERMS) {
            match terms.op(term) {
                TermOp::Variable | TermOp::Ite => found.push(term),
                _ => parts.extend(terms.operands(term)),
            }
            next += 1;
        }
    }
    found
}
