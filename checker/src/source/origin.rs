//! Who wrote a check: the programmer at this place, a macro's body, or the compiler.
//!
//! Up to clang 19 all code from a macro has the position of its name. Later, arguments keep their own,
//! but a body's `if (p)` lands on the argument too. So positions alone settle nothing, and a check
//! counts as written only if the text holds a condition that matches it.

use std::ops::{Range, RangeInclusive};

use super::Names;
use super::expression::{Form, WrittenTest};
use super::lexer::Class;
use super::text::SourceText;
use crate::encode::Check;
use crate::ir::{BlockId, Instruction, Op, Position, Relation, Returns, Value};
use crate::library::Role;
use crate::program::GlobalId;
use crate::unit::Unit;

/// How many blocks may lie between an assertion's test and its failure.
const ASSERTION_REACH: usize = 12;
/// How many instructions of a check's operands are compared with the text.
const LARGEST_OPERAND: usize = 32;

pub(crate) struct Origin {
    pub author: Author,
    /// Whether it is in a macro that stops the program on one outcome.
    pub is_assertion: bool,
    /// Where to report it.
    pub position: Option<Position>,
    /// The condition as written, or the macro that holds it.
    pub quote: Option<String>,
    /// Whether the quoted condition is the opposite of the IR's.
    pub is_negated: bool,
    /// Whether it is part of an `if` statement's condition.
    pub is_in_if: bool,
    /// False if the text could not be read, so that the author is a guess.
    pub has_text: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Author {
    Programmer,
    /// The body of the macro that is used at these positions.
    Macro(RangeInclusive<Position>),
    Compiler,
}

impl Origin {
    pub fn of(unit: &Unit, names: &Names, check: &Check) -> Origin {
        let instruction = unit.function.values[check.id.instruction];
        let mut origin = Origin {
            author: Author::Programmer,
            is_assertion: false,
            position: instruction.position,
            quote: None,
            is_negated: false,
            is_in_if: false,
            has_text: true,
        };
        let classifier = Classifier { unit, names, check, instruction };
        match instruction.position.map(|position| (position, unit.token_at(position))) {
            _ if instruction.is_generated => origin.author = Author::Compiler,
            Some((position, Some((text, token)))) => {
                classifier.read_text(&mut origin, &text, token, position);
                classifier.retry_at_operand(&mut origin, text.is_name(token));
            }
            Some((position, None)) => classifier.guess(&mut origin, position),
            // In a function with positions, only the compiler's own code lacks one.
            None if unit.definition().position.is_some() => origin.author = Author::Compiler,
            None => origin.is_in_if = unit.flow.nodes[check.site.block].innermost_loop.is_none(),
        }
        if let (Some(case), Author::Programmer) = (check.id.case, &origin.author) {
            origin.position = first_statement(unit, case).or(origin.position);
        }
        origin
    }
}

/// The position of the first statement in a block.
fn first_statement(unit: &Unit, block: BlockId) -> Option<Position> {
    let function = unit.function;
    let positions = function.blocks[block].instructions.iter().filter_map(|&value| function.values[value].position);
    let first = positions.clone().next()?;
    positions.filter(|position| (position.file, position.line) == (first.file, first.line)).min()
}

struct Classifier<'a> {
    unit: &'a Unit<'a>,
    names: &'a Names<'a>,
    check: &'a Check,
    instruction: Instruction,
}

impl Classifier<'_> {
    fn read_text(&self, origin: &mut Origin, text: &SourceText, token: usize, position: Position) {
        let own_expansion = self.macro_at(text, token);
        let test = match &own_expansion {
            _ if self.instruction.op == Op::Switch && text.spelling(token) == b"switch" => {
                origin.quote = text.closer(token + 1, 200).map(|close| text.quote(token + 2..close.max(token + 2)));
                return;
            }
            Some(span) => self.match_argument(text, span.start + 2..span.end.saturating_sub(1)),
            None => {
                text.comparison_at(token).or_else(|| text.truth_test_at(token)).filter(|test| self.has_form(test.form))
            }
        };
        origin.is_assertion = self.is_assertion(text, token);
        if let Some(test) = test {
            origin.position = Some(text.position_of(test.anchor, position));
            origin.is_negated = test.form == Form::Truth { negated: true };
            let openers = std::iter::successors(text.opener(test.anchor), |&open| text.opener(open));
            let in_parentheses = openers.take_while(|&open| text.spelling(open) == b"(");
            origin.is_in_if = in_parentheses.take(16).any(|open| text.spelling(open.wrapping_sub(1)) == b"if");
            origin.quote = Some(text.quote(test.span));
        } else if let Some(span) =
            own_expansion.or_else(|| text.invocation_around(token)).filter(|_| !self.looks_generated())
        {
            let (first, last) = (text.position_of(span.start, position), text.position_of(span.end - 1, position));
            (origin.author, origin.position, origin.quote) =
                (Author::Macro(first..=last), Some(first), Some(text.quote(span)));
        } else {
            origin.author = Author::Compiler;
        }
    }

    /// In `while (p)` and `a && p`, clang puts the test of `p` at the keyword or the operator.
    fn retry_at_operand(&self, origin: &mut Origin, is_at_name: bool) {
        let function = self.unit.function;
        let is_unexplained = origin.author == Author::Compiler || (origin.author != Author::Programmer && !is_at_name);
        let position = function.values[function.operands(self.check.id.instruction)[0]].position;
        if let Some((position, (text, token))) = position.and_then(|at| Some((at, self.unit.token_at(at)?)))
            && is_unexplained
            && self.has_form(Form::Truth { negated: false })
        {
            let mut at_operand = Classifier { ..*self };
            at_operand.instruction.position = Some(position);
            origin.author = Author::Programmer;
            at_operand.read_text(origin, &text, token, position);
        }
    }

    /// The use of a macro that starts at `token`. A name is a macro's if no call or variable explains the check.
    fn macro_at(&self, text: &SourceText, token: usize) -> Option<Range<usize>> {
        if !text.is_name(token) || text.spelling(token) == b"bool" {
            return None;
        }
        let is_plain_test = self.has_form(Form::Truth { negated: false }) && self.checks_at_this_position() <= 1;
        match text.invocation_at(token) {
            Some(_) if is_plain_test && !text.defines_macro(token) && self.tests_call_of(text.spelling(token)) => None,
            None if !text.defines_macro(token) && (is_plain_test || self.looks_generated()) => None,
            span => span.or(Some(token..token + 1)),
        }
    }

    fn checks_at_this_position(&self) -> usize {
        let function = self.unit.function;
        let is_here = |other: &&Instruction| {
            (other.position, other.frame) == (self.instruction.position, self.instruction.frame)
                && !other.is_generated
                && (matches!(other.op, Op::Compare(_) | Op::CompareFloats(_)) || other.op == self.instruction.op)
        };
        // A position's instructions are lifted together.
        let here = self.check.id.instruction.index();
        function.values.raw[here.saturating_sub(400)..function.values.len().min(here + 400)]
            .iter()
            .filter(is_here)
            .count()
    }

    /// Whether the tested value comes from calling a function with this name, or through a pointer.
    fn tests_call_of(&self, name: &[u8]) -> bool {
        let function = self.unit.function;
        let is_named =
            |id: GlobalId| memchr::memmem::find(self.unit.symbols.globals[id].name.as_bytes(), name).is_some();
        let tested = function.operands(self.check.id.instruction)[0];
        match function.op(tested) {
            Op::Call(_) => function.callee(tested).is_none_or(is_named),
            _ => function
                .frames
                .iter()
                .any(|frame| frame.call_position == self.instruction.position && is_named(frame.function)),
        }
    }

    fn has_form(&self, form: Form) -> bool {
        let function = self.unit.function;
        let against_zero = || function.op(function.operands(self.check.id.instruction)[1]) == Op::ZERO;
        let relation = match self.instruction.op {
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
            _ => return matches!(form, Form::Truth { .. }),
        };
        match form {
            Form::Comparison(written) => written == relation,
            Form::Truth { .. } => relation == Relation::Unequal && against_zero(),
        }
    }

    /// The condition in a macro's arguments that the check was made from.
    fn match_argument(&self, text: &SourceText, arguments: Range<usize>) -> Option<WrittenTest> {
        let function = self.unit.function;
        let operands = function.operands(self.check.id.instruction);
        let (mut parts, mut next) = (operands.to_vec(), 0);
        while next < parts.len().min(LARGEST_OPERAND) {
            if !matches!(function.op(parts[next]), Op::Get(_)) {
                parts.extend(function.operands(parts[next]));
            }
            next += 1;
        }
        let reads_memory =
            parts.iter().any(|&part| matches!(function.op(part), Op::Load(_) | Op::Call(_) | Op::Offset { .. }));
        let matches = |test: &WrittenTest| {
            let holds = |word: &[u8]| test.span.clone().any(|token| text.spelling(token) == word);
            let has_call = test.span.clone().any(|token| text.invocation_at(token).is_some());
            let names_agree = parts.iter().all(|&part| match function.op(part) {
                Op::Get(local) => match self.names.of_local(local) {
                    Some(name) => name == "this" || holds(name.as_bytes()),
                    None => has_call || !self.is_private_to_expansion(part),
                },
                _ => true,
            });
            let shapes_agree = has_call || reads_memory || !(holds(b"->") || holds(b"["));
            let literals_agree = !matches!(test.form, Form::Comparison(_))
                || [test.span.start..test.anchor, test.anchor + 1..test.span.end].into_iter().zip(operands).all(
                    |(side, &operand)| {
                        let is_zero = function.op(operand) == Op::ZERO;
                        match text.spelling(side.start) {
                            _ if side.len() != 1 => true,
                            b"0" | b"NULL" | b"nullptr" => is_zero,
                            [b'1'..=b'9', ..] => !is_zero && matches!(function.op(operand), Op::Constant { .. }),
                            _ => {
                                text.class(side.start) != Some(Class::Literal)
                                    || matches!(function.op(operand), Op::Constant { .. })
                            }
                        }
                    },
                );
            self.has_form(test.form) && names_agree && shapes_agree && literals_agree
        };
        text.tests_within(arguments).into_iter().find(matches).filter(|_| !self.looks_generated())
    }

    /// Whether the local that `read` reads is only ever set at the check's position: a macro's temporary.
    fn is_private_to_expansion(&self, read: Value) -> bool {
        let function = self.unit.function;
        let Op::Get(local) = function.op(read) else { return false };
        let mut writes = function.values.iter().filter(|other| other.op == Op::Set(local));
        writes.all(|write| write.position == self.instruction.position)
    }

    /// The null tests for `delete` and for casts go on to use the very value that they tested. Written
    /// code reads the variable again.
    fn looks_generated(&self) -> bool {
        let function = self.unit.function;
        let &[tested, null] = function.operands(self.check.id.instruction) else { return false };
        let successors = function.blocks[self.check.site.block].successors.iter();
        let mut later = successors.flat_map(|&block| &function.blocks[block].instructions);
        self.has_form(Form::Comparison(Relation::Equal))
            && function.values[tested].ty.is_pointer()
            && function.op(null) == Op::ZERO
            && later.any(|&user| !matches!(function.op(user), Op::Get(_)) && function.operands(user).contains(&tested))
    }

    /// The positions of the nearby instructions that stop the program.
    fn stops(&self) -> Vec<Position> {
        let function = self.unit.function;
        let (mut blocks, mut next) = (vec![self.check.site.block], 0);
        while next < blocks.len().min(ASSERTION_REACH) {
            blocks.extend(function.blocks[blocks[next]].successors.iter().take(2));
            next += 1;
        }
        let stops = |&value: &Value| match function.op(value) {
            Op::Call(call) => call.returns == Returns::Never || self.unit.role(value) == Some(Role::Assumes),
            op => op == Op::Unreachable,
        };
        let instructions = blocks.into_iter().flat_map(|block| function.blocks[block].instructions.iter().copied());
        instructions
            .filter(stops)
            .flat_map(|stop| [function.values[stop].position, function.own_position(stop)])
            .flatten()
            .collect()
    }

    fn is_assertion(&self, text: &SourceText, token: usize) -> bool {
        let file = self.instruction.position.map(|position| position.file);
        let mut stops =
            self.stops().into_iter().filter(|stop| Some(stop.file) == file).filter_map(|stop| text.token_at(stop));
        stops.any(|stop| text.is_name(stop) && text.invocation_at(stop).unwrap_or(stop..stop + 1).contains(&token))
    }

    /// Without the text: a macro's instructions share one position.
    fn guess(&self, origin: &mut Origin, position: Position) {
        let function = self.unit.function;
        origin.has_text = false;
        // The jumps and conversions of a written test may have its position too.
        let arms = function.blocks[self.check.site.block].successors.iter();
        let mut guarded = arms.flat_map(|&arm| &function.blocks[arm].instructions).copied();
        let is_work_here = |value| {
            let is_work = matches!(function.op(value), Op::Load(_) | Op::Store(_) | Op::Set(_) | Op::Call(_));
            is_work
                && function.values[value].position == Some(position)
                && self.unit.role(value) != Some(Role::EndsScope)
        };
        // Without columns, all instructions on a line share one.
        let shares_position = position.column > 0 && (self.checks_at_this_position() > 1 || guarded.any(is_work_here));
        origin.is_assertion = self.stops().contains(&position) && position.column > 0;
        if self.looks_generated() {
            origin.author = Author::Compiler;
        } else if shares_position {
            origin.author = Author::Macro(position..=position);
        }
    }
}
