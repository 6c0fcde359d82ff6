//! Tells which condition in a macro's arguments a check was made from. Up to clang 19, all have the macro's position.

use std::ops::Range;

use stack_ir::{Instruction, Op, Relation, Step, Value};
use stack_source::{Class, Form, POSTFIX, SourceText, WrittenTest};

use super::listing::Listing;
use super::names::Names;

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
    pub listing: &'a Listing<'a>,
    pub names: &'a Names<'a>,
    pub text: &'a SourceText,
    pub arguments: Range<usize>,
}

impl Matcher<'_> {
    pub fn find(&self, check: Value) -> Match {
        let (function, text) = (self.listing.function, self.text);
        let mut tests = text.tests_within(self.arguments.clone());
        // What is assigned or returned is tested only to make a `bool` of it.
        let makes_bool = function
            .values
            .get(check + 1)
            .is_some_and(|next| matches!(next.op, Op::Convert(_) | Op::Return | Op::Set(_)));
        let is_test = |test: &WrittenTest| {
            test.form != Form::Truth
                || makes_bool
                || !text.may_convert_to_bool(&test.span)
                || text.spelling(test.span.start) == b"!"
        };
        tests.retain(|test| is_test(test) && self.fits(check, test));
        if tests.is_empty() || self.may_test_bare_argument(check, &tests) {
            return Match::None;
        }
        if tests.len() == 1 {
            return Match::One(tests.remove(0));
        }
        // A macro may use its arguments in any order, and the step of a `for` runs after its body.
        let (first, last) = (tests[0].span.start, tests[tests.len() - 1].span.end);
        let is_in_order = self.split(self.arguments.clone()).iter().any(|argument| {
            let is_loop =
                |token: usize| text.spelling(token) == b"for" && text.closer(token + 1, argument.len()) > Some(first);
            argument.start <= first && last <= argument.end && !(argument.start..last).any(is_loop)
        });
        // Checks that look alike come in the order of the text, once for each time that the macro uses it.
        let twins: Vec<Value> = checks_beside(self.listing, check, LARGEST_EXPANSION)
            .filter(|&other| self.fits(other, &tests[0]))
            .collect();
        match twins.iter().position(|&twin| twin == check) {
            Some(number) if is_in_order && twins.len().is_multiple_of(tests.len()) => {
                Match::One(tests.swap_remove(number % tests.len()))
            }
            _ => Match::Several(tests),
        }
    }

    /// The parts of `list` between its commas.
    pub fn split(&self, list: Range<usize>) -> Vec<Range<usize>> {
        let (mut parts, mut start, mut token) = (Vec::new(), list.start, list.start);
        while token < list.end {
            match self.text.spelling(token) {
                b"(" => token = self.text.closer(token, list.len()).unwrap_or(list.end),
                b"," => parts.push(std::mem::replace(&mut start, token + 1)..token),
                _ => {}
            }
            token += 1;
        }
        parts.push(start..list.end);
        parts
    }

    /// Whether the check may as well be a macro's own test of an argument that none of `tests` is about.
    fn may_test_bare_argument(&self, check: Value, tests: &[WrittenTest]) -> bool {
        let (function, text) = (self.listing.function, self.text);
        let operands = function.operands(check);
        if operands.get(1).is_some_and(|&other| function.op(other) != Op::ZERO) {
            return false;
        }
        let inner = self
            .arguments
            .clone()
            .filter_map(|token| text.invocation_at(token))
            .map(|call| call.start + 2..call.end - 1);
        let mut all = std::iter::once(self.arguments.clone()).chain(inner).flat_map(|list| self.split(list));
        all.any(|argument| {
            let is_designator = !argument.is_empty()
                && text.is_name(argument.start)
                && text.extend_right(argument.start, POSTFIX) >= argument.end;
            let is_apart = |test: &WrittenTest| !text.quote(test.span.clone()).contains(&text.quote(argument.clone()));
            is_designator
                && text.invocation_at(argument.start).is_none()
                && tests.iter().all(is_apart)
                && matches!(function.op(operands[0]), Op::Load(_))
                && self.may_spell(argument, operands[0])
        })
    }

    fn fits(&self, check: Value, test: &WrittenTest) -> bool {
        let operands = self.listing.function.operands(check);
        has_form(self.listing, check, test.form)
            && match test.form {
                Form::Comparison(_) => {
                    let sides = [test.span.start..test.anchor, test.anchor + 1..test.span.end];
                    sides.into_iter().zip(operands).all(|(side, &operand)| self.may_spell(side, operand))
                }
                Form::Truth => self.may_spell(test.span.clone(), operands[0]),
            }
    }

    /// Whether the tokens have the variables, the shape and the literal that `operand` has.
    pub fn may_spell(&self, span: Range<usize>, operand: Value) -> bool {
        let (function, text) = (self.listing.function, self.text);
        let parts = function.expression(operand, LARGEST_OPERAND);
        let has = |wanted: fn(Op) -> bool| parts.iter().any(|&part| wanted(function.op(part)));
        let holds = |word: &[u8]| span.clone().any(|token| text.spelling(token) == word);
        let has_call = span.clone().any(|token| text.invocation_at(token).is_some());
        let is_declared_here = |token: usize| {
            let declares =
                |at: usize| text.spelling(at) == text.spelling(token) && matches!(text.spelling(at + 1), b"=" | b";");
            text.is_name(token) && (self.arguments.start..token).any(declares)
        };
        let names_agree = parts.iter().all(|&part| match (function.op(part), function.operands(part)) {
            (Op::Get(local), _) => match self.names.of_local(local) {
                Some(name) => name == "this" || holds(name.as_bytes()),
                None => has_call || !self.is_private_to_expansion(part) || span.clone().any(is_declared_here),
            },
            _ if has_call => true,
            (Op::Load(_), &[address]) => match function.op(address) {
                Op::Global { id, .. } => span.clone().any(|token| self.names.is_symbol(id, text.spelling(token))),
                _ => true,
            },
            (Op::Offset { step: Step::Member { offset, structure, .. }, .. }, _) => {
                self.names.of_member(structure, offset).is_none_or(|name| holds(name.as_bytes()))
            }
            (Op::Offset { .. }, &[_, index]) => {
                let is_literal = |token: &usize| text.before(*token) == b"[" && text.spelling(token + 1) == b"]";
                let mut literals = span
                    .clone()
                    .filter(is_literal)
                    .filter_map(|token| str::from_utf8(text.spelling(token)).ok()?.parse().ok());
                let first = literals.next();
                first.is_none_or(|low| {
                    literals.next().is_some()
                        || !matches!(function.op(index), Op::Constant { .. })
                        || function.op(index) == Op::Constant { low, high: 0 }
                })
            }
            _ => true,
        });
        // From clang 22 on, what an argument computes has its own position.
        let places_agree =
            parts.iter().filter_map(|&part| text.token_at(function.values[part].position?)).all(|token| {
                span.contains(&token)
                    || !self.arguments.contains(&token)
                    || span.clone().any(|own| text.spelling(own) == text.spelling(token))
            });
        let shapes_agree = has_call
            || if holds(b"->") || holds(b"[") {
                has(|op| matches!(op, Op::Load(_) | Op::Call(_) | Op::Offset { .. }))
            } else {
                holds(b".")
                    || self.listing.is_cpp()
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
        names_agree && places_agree && shapes_agree && literals_agree
    }

    /// Whether the local that `read` reads is only ever set at the same position: a macro's temporary.
    fn is_private_to_expansion(&self, read: Value) -> bool {
        let function = self.listing.function;
        let Op::Get(local) = function.op(read) else { return false };
        let mut writes = function.values.iter().filter(|other| other.op == Op::Set(local));
        writes.all(|write| write.position == function.values[read].position)
    }
}

/// The checks within `reach` instructions of `check` that have its position, itself included.
pub(super) fn checks_beside<'a>(
    listing: &Listing<'a>,
    check: Value,
    reach: usize,
) -> impl Iterator<Item = Value> + use<'a> {
    let function = listing.function;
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
pub(super) fn has_form(listing: &Listing, check: Value, form: Form) -> bool {
    let function = listing.function;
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
