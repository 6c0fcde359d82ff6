//! Whether a value that is used as a condition has the sense of the IR's test, or the opposite one.
//!
//! Clang tests the operand under all negations against zero, and then swaps the branches.

use std::ops::Range;

use stack_ir::{Op, Operator, Value};
use stack_source::{SourceText, under_negations};

use super::listing::Listing;
use super::names::Names;
use crate::effects::Gives;

/// Whether the condition at `span` is the opposite of `check`; `None` if the text does not establish that.
pub(super) fn is_negated(
    listing: &Listing,
    names: &Names,
    check: Value,
    text: &SourceText,
    span: Range<usize>,
) -> Option<bool> {
    let function = listing.function;
    let (operand, is_negated) = under_negations(text, span)?;
    let mut tested = function.operands(check)[0];
    loop {
        tested = match (function.op(tested), function.operands(tested)) {
            (Op::Convert(_), &[inner]) => inner,
            (_, &[_, inner, ..])
                if listing.effects(tested).is_some_and(|effects| effects.gives == Gives::FirstArgument) =>
            {
                inner
            }
            _ => break,
        };
    }
    // A test of another test's result lies outside some of the negations.
    let is_outer = matches!(function.op(tested), Op::Compare(_) | Op::CompareFloats(_))
        || (matches!(function.op(tested), Op::Arithmetic { operator: Operator::Xor, .. })
            && function.values[tested].ty.width() == Some(1));
    let is_test = matches!(function.op(check), Op::Compare(_) | Op::CompareFloats(_) | Op::Convert(_));
    (is_test && !is_outer && is_what_it_seems(names, tested, text, operand)).then_some(is_negated)
}

/// Whether a lone name or call is the variable or function that the IR has. A header's macro looks the same.
fn is_what_it_seems(names: &Names, tested: Value, text: &SourceText, operand: Range<usize>) -> bool {
    match text.spelling(operand.start) {
        name if operand.len() == 1 => name == b"this" || names.reads(tested, name),
        name => text.invocation_at(operand.start) != Some(operand) || names.calls(tested, name),
    }
}
