//! Tells which condition in a macro's arguments a check was made from. Up to clang 19, all have the macro's position.

use std::ops::Range;

use super::Names;
use super::expression::{Form, WrittenTest};
use super::lexer::Class;
use super::text::SourceText;
use crate::ir::{Instruction, Op, Relation, Step, Value};
use crate::unit::Unit;

/// How many instructions of a check's operands are compared with the text.
const LARGEST_OPERAND: usize = 32;
/// How far from a check, in instructions, others of the same macro are looked for.
const LARGEST_EXPANSION: usize = 4000;

pub(super) enum Match {
    None,
    One(WrittenTest),
    /// It is one of these.
    Several(Vec<WrittenTest>),
}

pub(super) struct Matcher<'a> {
    pub unit: &'a Unit<'a>,
    pub names: &'a Names<'a>,
    pub text: &'a SourceText,
}

impl Matcher<'_> {
    pub fn find(&self, check: Value, arguments: Range<usize>) -> Match {
        let mut tests = self.text.tests_within(arguments);
        tests.retain(|test| self.fits(check, test));
        let is_doubtful = |test: &WrittenTest| {
            test.form == Form::Truth
                && self.text.may_convert_to_bool(&test.span)
                && self.text.spelling(test.span.start) != b"!"
        };
        if !tests.iter().all(is_doubtful) {
            tests.retain(|test| !is_doubtful(test));
        }
        if tests.len() < 2 {
            return tests.pop().map_or(Match::None, Match::One);
        }
        // Checks that look alike come in the order of the text, once for each time that the macro uses it.
        let twins: Vec<Value> =
            checks_beside(self.unit, check, LARGEST_EXPANSION).filter(|&other| self.fits(other, &tests[0])).collect();
        match twins.iter().position(|&twin| twin == check) {
            Some(number) if twins.len().is_multiple_of(tests.len()) => {
                Match::One(tests.swap_remove(number % tests.len()))
            }
            _ => Match::Several(tests),
        }
    }

    fn fits(&self, check: Value, test: &WrittenTest) -> bool {
        let operands = self.unit.function.operands(check);
        has_form(self.unit, check, test.form)
            && match test.form {
                Form::Comparison(_) => {
                    let sides = [test.span.start..test.anchor, test.anchor + 1..test.span.end];
                    sides.into_iter().zip(operands).all(|(side, &operand)| self.may_spell(side, operand))
                }
                Form::Truth => self.may_spell(test.span.clone(), operands[0]),
            }
    }

    /// Whether the tokens have the variables, the shape and the literal that `operand` has.
    fn may_spell(&self, span: Range<usize>, operand: Value) -> bool {
        let (function, text) = (self.unit.function, self.text);
        let (mut parts, mut next) = (vec![operand], 0);
        while next < parts.len().min(LARGEST_OPERAND) {
            if !matches!(function.op(parts[next]), Op::Get(_)) {
                parts.extend(function.operands(parts[next]));
            }
            next += 1;
        }
        let has = |wanted: fn(Op) -> bool| parts.iter().any(|&part| wanted(function.op(part)));
        let holds = |word: &[u8]| span.clone().any(|token| text.spelling(token) == word);
        let has_call = span.clone().any(|token| text.invocation_at(token).is_some());
        let names_agree = parts.iter().all(|&part| match function.op(part) {
            Op::Get(local) => match self.names.of_local(local) {
                Some(name) => name == "this" || holds(name.as_bytes()),
                None => has_call || !self.is_private_to_expansion(part),
            },
            _ => true,
        });
        let shapes_agree = has_call
            || if holds(b"->") || holds(b"[") {
                has(|op| matches!(op, Op::Load(_) | Op::Call(_) | Op::Offset { .. }))
            } else {
                holds(b".")
                    || self.unit.is_cpp()
                    || !has(|op| matches!(op, Op::Offset { step: Step::Member { .. }, .. }))
            };
        let (is_zero, is_constant) =
            (function.op(operand) == Op::ZERO, matches!(function.op(operand), Op::Constant { .. }));
        let literals_agree = match text.spelling(span.start) {
            _ if span.len() != 1 => true,
            b"0" | b"NULL" | b"nullptr" => is_zero,
            [b'1'..=b'9', ..] => !is_zero && is_constant,
            _ => text.class(span.start) != Some(Class::Literal) || is_constant,
        };
        names_agree && shapes_agree && literals_agree
    }

    /// Whether the local that `read` reads is only ever set at the same position: a macro's temporary.
    fn is_private_to_expansion(&self, read: Value) -> bool {
        let function = self.unit.function;
        let Op::Get(local) = function.op(read) else { return false };
        let mut writes = function.values.iter().filter(|other| other.op == Op::Set(local));
        writes.all(|write| write.position == function.values[read].position)
    }
}

/// The checks within `reach` instructions of `check` that have its position, itself included.
pub(super) fn checks_beside<'a>(unit: &Unit<'a>, check: Value, reach: usize) -> impl Iterator<Item = Value> + use<'a> {
    let function = unit.function;
    let own = function.values[check];
    let is_here = move |other: &Instruction| {
        (other.position, other.frame) == (own.position, own.frame)
            && !other.is_generated
            && (matches!(other.op, Op::Compare(_) | Op::CompareFloats(_)) || (other.op, other.ty) == (own.op, own.ty))
    };
    // A position's instructions are lifted together.
    let nearby = check.index().saturating_sub(reach)..function.values.len().min(check.index() + reach);
    nearby.map(Value::new).filter(move |&other| is_here(&function.values[other]))
}

/// Whether `check` is what clang makes of a condition of this form.
pub(super) fn has_form(unit: &Unit, check: Value, form: Form) -> bool {
    let function = unit.function;
    let relation = match function.op(check) {
        Op::Compare(comparison) => comparison.relation,
        Op::CompareFloats(relations) => match relations & 7 {
            1 => Relation::Equal,
            2 => Relation::Greater,
            3 => Relation::AtLeast,
            4 => Relation::Less,
            5 => Relation::AtMost,
            _ => Relation::Unequal,
        },
        Op::Switch => return false,
        _ => return form == Form::Truth,
    };
    match form {
        Form::Comparison(written) => written == relation,
        Form::Truth => relation == Relation::Unequal && function.op(function.operands(check)[1]) == Op::ZERO,
    }
}
