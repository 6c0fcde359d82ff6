//! `<ctype.h>`, as functions and as glibc's table. Only the digits are the same in every locale.

use solver_shim::{Op as TermOp, Term};
use stack_ir::{Op, Step, Value};

use super::builder::Builder;
use super::meanings::Meaning;
use crate::rules::bounds;

fn is_within(builder: &mut Builder, character: Term, first: i64, last: i64) -> Term {
    let terms = &mut builder.out.terms;
    let rank = terms.with_constant(TermOp::Sub, character, first as u128);
    terms.with_constant(TermOp::Ult, rank, (last - first + 1) as u128)
}

pub(super) fn require_character(builder: &mut Builder, character: Value) {
    let Some(term) = builder.term(character).filter(|&term| builder.out.terms.width(term) > 8) else { return };
    let is_valid = is_within(builder, term, -1, 255);
    let undefined = builder.out.terms.not(is_valid);
    builder.hazard(&bounds::CHARACTER_RANGE, character, undefined, &[term]);
}

/// For a digit, the result is anything but zero, with this meaning.
pub(super) fn is_digit(builder: &mut Builder, character: Value, meaning: Meaning) -> Option<Term> {
    let (term, width) = (builder.term(character)?, builder.width()?);
    let (holds, yes) =
        (is_within(builder, term, 48, 57), builder.result_in(width, 1..=solver_shim::mask(width), meaning));
    let no = builder.out.terms.constant(width, 0);
    Some(builder.out.terms.ite(holds, yes, no))
}

/// The classes that a load from `address` gives, if that is in the table whose address is at `table`.
pub(super) fn classes(builder: &mut Builder, table: Term, address: Value, loaded: Term) -> Option<Term> {
    let function = builder.unit.function;
    let (Op::Offset { step: Step::Stride { size: 2 }, .. }, &[start, index]) =
        (function.op(address), function.operands(address))
    else {
        return None;
    };
    let is_table = matches!(builder.out.behind.meanings.get(&builder.out.values[start]?),
        Some(&Meaning::Content { address, .. }) if address == table);
    let character = builder.term(index).filter(|_| is_table && builder.out.terms.width(loaded) == 16)?;
    require_character(builder, index);
    // `_ISdigit` is bit 3 of the byte that comes second in memory.
    let bit = if builder.unit.symbols.is_big_endian { 3 } else { 11 };
    let (holds, terms) = (is_within(builder, character, 48, 57), &mut builder.out.terms);
    let (wide, others) = (terms.resize_unsigned(holds, 16), terms.with_constant(TermOp::And, loaded, !(1 << bit)));
    let digit = terms.with_constant(TermOp::Shl, wide, bit);
    Some(terms.binary(TermOp::Or, others, digit))
}
