//! The operations that models of the C++ library are made of.

use solver_shim::{Op as TermOp, Term, mask};
use stack_ir::{Op, Primitive, Value};

use super::builder::Builder;
use super::contents::{FIRST_ADDRESS, largest_size};
use super::history::{START, Source};
use super::lifetimes::Ending;
use super::meanings::Meaning;
use super::memory::{Memory, Touch};
use super::{pointers, strings};
use crate::effects::Inspection;
use crate::rules::{Rule, library, null};

pub(super) fn primitive(builder: &mut Builder, memory: &mut Memory, primitive: Primitive) -> Option<Term> {
    let operands = builder.unit.function.operands(builder.current);
    let terms = builder.terms_of(operands)?;
    match primitive {
        Primitive::RequireContents => require_flag(builder, &library::EMPTY_OPTIONAL, operands[0], terms[0], true),
        Primitive::RequireValue => require_flag(builder, &library::UNEXPECTED_VALUE, operands[0], terms[0], true),
        Primitive::RequireError => require_flag(builder, &library::UNEXPECTED_ERROR, operands[0], terms[0], false),
        Primitive::RequireElement => {
            let is_empty = builder.out.terms.is_zero(terms[1]);
            builder.hazard(&library::EMPTY_CONTAINER, operands[0], is_empty, &terms[1..]);
        }
        Primitive::RequireIndex => {
            let all = &mut builder.out.terms;
            let is_outside = match all.as_constant(terms[2]) {
                Some(length @ 1..) => all.exceeds(terms[1], length - 1),
                _ => {
                    let is_inside = all.binary(TermOp::Ult, terms[1], terms[2]);
                    all.not(is_inside)
                }
            };
            builder.hazard(&library::CONTAINER_INDEX, operands[0], is_outside, &terms[1..]);
        }
        Primitive::RequirePosition => {
            memory.lifetimes.require_unerased(builder, operands[0], terms[0]);
            if let [position, end] = terms[..] {
                let is_end = builder.out.terms.eq(position, end);
                builder.hazard(&library::END_ITERATOR, operands[0], is_end, &terms);
            }
        }
        Primitive::Release => memory.lifetimes.end(builder, terms[0], Ending::Disowned),
        Primitive::Erase => memory.lifetimes.end(builder, terms[0], Ending::Erased),
        Primitive::Destroy | Primitive::Construct => {
            let size = builder.out.terms.as_constant(terms[1]).map(|size| size as u64);
            let place = builder.place(terms[0], size);
            builder.write(place, if primitive == Primitive::Destroy { Source::Destroyed } else { Source::Unset });
        }
        Primitive::Any if terms.is_empty() => return Some(builder.unknown(builder.width()?, Meaning::Choice)),
        Primitive::Any => {
            let arguments = [Term::TRUE].into_iter().chain(terms).collect();
            let (meaning, width) =
                (Meaning::Pure { state: START, arguments, inspection: Inspection::Other }, builder.width()?);
            return Some(builder.result_in(width, 1..=mask(width), meaning));
        }
        Primitive::Guess if terms.is_empty() => return Some(builder.unknown(builder.width()?, Meaning::Guess)),
        Primitive::Link => builder.out.behind.links.entry(terms[0]).or_default().extend_from_slice(&terms[1..]),
        Primitive::Reach => memory.lifetimes.revive(terms[0]),
        Primitive::Guess => {
            let (width, lowest) = (builder.width()?, builder.out.terms.as_constant(terms[0])?);
            return Some(builder.unknown_in(width, lowest..=largest_size(width), Meaning::Guess));
        }
        Primitive::Address => {
            let width = builder.width()?;
            return Some(builder.unknown_in(width, FIRST_ADDRESS..=mask(width), Meaning::Choice));
        }
        Primitive::Measure => {
            pointers::forbid_null(builder, &null::NULL_ARGUMENT, operands[0]);
            let byte = builder.out.terms.constant(64, 1);
            memory.touch(builder, operands[0], Touch::of(byte, false));
            return strings::length(builder, operands[0]);
        }
        Primitive::Parts => builder.expose_all(operands),
    }
    None
}

/// A member of a struct that a model returns. Those that it does not give may be anything.
pub(super) fn part(builder: &mut Builder, whole: Value, index: u32) -> Option<Term> {
    let (function, whole) = (builder.unit.function, builder.unit.function.definition(whole));
    let given = function.operands(whole).get(index as usize);
    match (function.op(whole), given) {
        (Op::Model(Primitive::Parts), Some(&part)) => builder.term(part),
        (Op::Model(Primitive::Parts | Primitive::Guess), _) => Some(builder.unknown(builder.width()?, Meaning::Guess)),
        _ => None,
    }
}

/// The library tests the lowest bit of a `bool`.
fn require_flag(builder: &mut Builder, rule: &'static Rule, subject: Value, flag: Term, wanted: bool) {
    let bit = builder.out.terms.resize_unsigned(flag, 1);
    let undefined = builder.out.terms.literal(bit, !wanted);
    builder.hazard(rule, subject, undefined, &[flag]);
}
