//! A branch hint around a bare argument, as in `likely(p)`, tests what the programmer wrote and nothing else.

use std::ops::Range;

use stack_ir::{Op, Operator, Value};
use stack_source::{Form, SourceText, WrittenTest};

use super::arguments::{Matcher, has_form};
use super::listing::Listing;
use super::names::Names;
use super::sense;
use crate::effects::Gives;

/// How many instructions after the check may be the macro's, and how many may compute its argument.
const LONGEST_HINT: usize = 32;

/// The argument that `check` tests, if the macro at `invocation` is such a hint.
pub(super) fn hinted_test(
    listing: &Listing,
    names: &Names,
    check: Value,
    text: &SourceText,
    invocation: Range<usize>,
) -> Option<WrittenTest> {
    let function = listing.function;
    let matcher = Matcher { listing, names, text, arguments: invocation.start + 2..invocation.end - 1 };
    let arguments = matcher.split(matcher.arguments.clone());
    let is_builtin = text.spelling(invocation.start) == b"__builtin_expect";
    let span = arguments.first().filter(|first| !first.is_empty() && (arguments.len() == 1 || is_builtin))?.clone();
    text.truth_test_at(invocation.start).filter(|_| has_form(listing, check, Form::Truth))?;

    let is_inside = |value: &Value| {
        let token = function.own_position(*value).and_then(|at| text.token_at(at));
        token.is_some_and(|token| invocation.contains(&token))
    };
    let is_hint = |value: Value| listing.effects(value).is_some_and(|it| it.gives == Gives::FirstArgument);
    let later = (1..LONGEST_HINT).map(|distance| check + distance).take_while(|&it| it < function.values.next_idx());
    let rest: Vec<Value> = later.filter(is_inside).collect();
    let count = |wanted: fn(Op) -> bool| rest.iter().filter(|&&value| wanted(function.op(value))).count();
    let is_idle = |&value: &Value| match function.op(value) {
        Op::Arithmetic { operator, .. } => operator == Operator::Xor,
        Op::Load(_) | Op::Store(_) | Op::Offset { .. } | Op::Call(_) | Op::Effect => is_hint(value),
        _ => true,
    };
    // Without optimisation, all that is left of `__builtin_expect(!!p, 1)` are negations and conversions.
    let parts = function.expression(function.operands(check)[0], LONGEST_HINT);
    let has_hint = rest.iter().chain(&parts).any(|&value| is_hint(value))
        || (count(|op| matches!(op, Op::Arithmetic { .. })) == 2 && count(|op| matches!(op, Op::Convert(_))) >= 2);

    let reads = parts.iter().filter(|&&part| matches!(function.op(part), Op::Load(_) | Op::Arithmetic { .. })).count();
    let operators = span.clone().filter(|&token| !text.is_name(token)).count();
    let is_bare = (span.len() == 1 || reads <= operators)
        && matcher.may_spell(span.clone(), function.operands(check)[0])
        && sense::is_negated(listing, names, check, text, span.clone()).is_some();
    (has_hint && is_bare && rest.iter().all(is_idle) && count(|op| matches!(op, Op::Compare(_))) <= 1)
        .then_some(WrittenTest { anchor: span.start, span, form: Form::Truth })
}
