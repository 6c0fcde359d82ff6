//! Small questions that the other stages ask of the text at a position.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::text::SourceText;
use crate::encode::Hazard;
use crate::ir::{Op, Operator, Position, Value};
use crate::unit::Unit;

/// How many tokens of an idle loop are read.
const LONGEST_LOOP: usize = 500;

impl Unit<'_> {
    pub(crate) fn text(&self, position: Position) -> Option<Rc<SourceText>> {
        self.sources.get(self.symbols, position.file)
    }

    pub(super) fn token_at(&self, position: Position) -> Option<(Rc<SourceText>, usize)> {
        let text = self.text(position)?;
        text.token_at(position).map(|token| (text, token))
    }

    pub(crate) fn byte_at(&self, position: Position) -> Option<u8> {
        self.text(position)?.rest_of_line(position)?.first().copied()
    }

    /// Whether the text at `position` calls `memcpy` or one of its kin.
    pub(crate) fn names_memory_function(&self, position: Position) -> bool {
        let Some(text) = self.text(position) else { return false };
        let rest = text.rest_of_line(position).unwrap_or_default();
        let length = rest.iter().take_while(|&&byte| super::lexer::is_word_byte(byte) || byte == b':').count();
        let (name, rest) = rest.split_at(length);
        let name = name.to_ascii_lowercase();
        ["memcpy", "mempcpy", "memmove", "memset"].iter().any(|known| name.ends_with(known.as_bytes()))
            && rest.trim_ascii_start().first().is_none_or(|&next| next == b'(')
    }

    /// Whether `position` names a member of `structure` that the same file declares with another member after it.
    pub(crate) fn names_inner_member(&self, structure: u32, position: Position) -> bool {
        // LLVM calls it `struct.space::name`, with a number if that is taken.
        let tag = self.symbols.structs[structure as usize].split('.').nth(1).and_then(|name| name.rsplit("::").next());
        tag.zip(self.token_at(position)).is_some_and(|(tag, (text, token))| {
            text.inner_members().contains(&format!("{tag}.{}", text.quote(token..token + 1)))
        })
    }

    /// Whether an `unreachable` here was not asked for. Clang leaves it the position of the statement
    /// before; one that was asked for is at the builtin or at a macro.
    pub(crate) fn is_implicit_end(&self, position: Position) -> bool {
        self.token_at(position).is_some_and(|(text, token)| {
            let is_statement = text.spelling(token + 1) == b";" && text.spelling(token.wrapping_sub(1)) != b"return";
            !text.is_name(token) || !(text.invocation_at(token).is_some() || is_statement || text.defines_macro(token))
        })
    }

    /// The brace that closes the function that is declared at `declaration` and holds `inside`.
    pub(crate) fn closing_brace(&self, declaration: Position, inside: Position) -> Option<Position> {
        let (text, token) = self.token_at(inside).filter(|_| declaration.file == inside.file)?;
        let mut opens =
            (text.first_token_from_line(declaration.line)?..token).filter(|&open| text.spelling(open) == b"{");
        let close = opens.find_map(|open| text.closer(open, usize::MAX).filter(|&close| close >= token))?;
        Some(text.position_of(close, inside))
    }

    /// Whether the hazard's operation comes from the body of the macro used at `expansion`. Before clang 22
    /// an argument has the macro's position too, so whatever an argument could have spelled does not count.
    pub(crate) fn is_in_macro_body(&self, hazard: &Hazard, expansion: &RangeInclusive<Position>) -> bool {
        let function = self.function;
        let Some((text, name)) = self.token_at(*expansion.start()) else {
            return function.own_position(hazard.instruction) == Some(*expansion.start());
        };
        let arguments = text.invocation_at(name).map_or(0..0, |span| span.start + 1..span.end);
        let count = |operators: &[&str]| {
            arguments.clone().filter(|&token| operators.iter().any(|op| op.as_bytes() == text.spelling(token))).count()
        };
        let is_spelled = match function.op(hazard.instruction) {
            _ if self.is_inlined(hazard.instruction) => count(&["("]) > 1,
            Op::Arithmetic { operator, .. } => {
                count(match operator {
                    Operator::Add => &["+", "++", "+="],
                    Operator::Sub => &["-", "--", "-="],
                    Operator::Mul => &["*", "*="],
                    Operator::Shl | Operator::LShr | Operator::AShr => &["<<", ">>"],
                    _ => &["/", "%"],
                }) > 0
            }
            Op::Offset { .. } => count(&["&", "+", "-", "["]) > 0,
            // The argument `a->b` dereferences `a`, but not `a->b`.
            Op::Load(_) | Op::Store(_) => {
                let chain = std::iter::successors(Some(hazard.subject), |&part| {
                    function.operands(part).first().copied().filter(|_| !matches!(function.op(part), Op::Get(_)))
                });
                count(&["->", "[", "*"]) > chain.filter(|&part| matches!(function.op(part), Op::Load(_))).count()
            }
            _ => count(&["("]) > 1,
        };
        !is_spelled && function.own_position(hazard.instruction).is_some_and(|at| expansion.contains(&at))
    }

    /// Whether the loop that `latch` repeats has a statement like `WAIT(x);` that gave no call. Such a
    /// loop does nothing only in this configuration.
    pub(crate) fn loop_body_has_empty_macro(&self, latch: Value) -> bool {
        let Some(position) = self.function.values[latch].position else { return false };
        let Some((text, token)) = self.token_at(position) else { return false };
        let body = || match text.spelling(token) {
            b"}" => Some(text.opener(token)?..token),
            _ => {
                let start = text.closer(token + 1, LONGEST_LOOP)? + 1;
                Some(start..text.closer(start, LONGEST_LOOP)? + 1)
            }
        };
        body().into_iter().flatten().any(|token| {
            let at = Some(text.position_of(token, position));
            text.invocation_at(token).is_some_and(|call| text.spelling(call.end) == b";")
                && !self.function.frames.iter().any(|frame| frame.call_position == at)
        })
    }
}
