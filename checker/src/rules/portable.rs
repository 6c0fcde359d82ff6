//! The rules that a summary can name. Its callers are undefined by them too.

use super::arithmetic::{ABS_OVERFLOW, BUILTIN_ZERO, DIVISION_BY_ZERO, OVERSIZED_SHIFT, SIGNED_OVERFLOW};
use super::bounds::{CHARACTER_RANGE, INDEX_ACCESS};
use super::null::{NULL_ARGUMENT, NULL_CALLEE, NULL_DEREFERENCE, NULL_OBJECT_ARGUMENT};
use super::rule::Rule;

static RULES: [&Rule; 11] = [
    &NULL_DEREFERENCE,
    &NULL_ARGUMENT,
    &NULL_CALLEE,
    &NULL_OBJECT_ARGUMENT,
    &DIVISION_BY_ZERO,
    &OVERSIZED_SHIFT,
    &SIGNED_OVERFLOW,
    &ABS_OVERFLOW,
    &BUILTIN_ZERO,
    &INDEX_ACCESS,
    &CHARACTER_RANGE,
];

/// In place of a rule's own words, where its operation is not on the argument itself.
pub(crate) const PREMISE: &str = "once {} has been passed to a function that is undefined otherwise";
pub(crate) const CERTAIN: &str = "{} always has a value here for which the call is undefined";
pub(crate) const NOUN: &str = "the argument";

pub(crate) fn number_of(rule: &Rule) -> Option<u8> {
    RULES.iter().position(|known| known.is(rule)).map(|number| number as u8)
}

pub(crate) fn numbered(number: u8) -> Option<&'static Rule> {
    RULES.get(usize::from(number)).copied()
}
