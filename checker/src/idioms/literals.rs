//! Clang does not mark the scope of a compound literal, so that is read from the text.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use stack_ir::{ENTRY, Function, Literal, Op, Position, Symbols, Value};
use stack_source::SourceText;

use crate::effects::{Action, Calls};
use crate::sources::Sources;

const MOST_LITERALS: usize = 32;

/// Those whose address is kept, and whose block is not the function's own.
pub(super) fn find(function: &Function, calls: &Calls, symbols: &Symbols, sources: &Sources) -> Vec<Literal> {
    let is_slot =
        |&value: &Value| matches!(function.op(value), Op::Slot { .. }) && function.values[value].position.is_none();
    let slots = function.blocks[ENTRY].instructions.iter().copied().filter(is_slot);
    let mut users: FxHashMap<Value, SmallVec<[Value; 4]>> = slots.map(|slot| (slot, SmallVec::new())).collect();
    let starts_scope = |call: Value| calls.of(call).is_some_and(|effects| effects.action == Action::StartsScope);
    let (mut marks_scopes, mut kept) = (false, Vec::new());
    for user in function.instructions().take_while(|_| !users.is_empty()).collect::<Vec<_>>() {
        let operands = function.operands(user);
        let is_unset = matches!(function.op(user), Op::Set(_)) && function.op(operands[0]) == Op::Uninitialised;
        marks_scopes |= is_unset || starts_scope(user);
        for &operand in operands.iter().filter(|_| !matches!(function.op(user), Op::Get(_))) {
            users.entry(operand).and_modify(|all| all.push(user));
        }
        if let (Op::Set(_) | Op::Store(_), Some(&address)) = (function.op(user), operands.last()) {
            kept.extend(Some(function.base_of(address)).filter(|slot| users.contains_key(slot)));
        }
    }
    kept.sort_unstable();
    kept.dedup();
    let literal = |slot: Value| {
        let users = Some(&users[&slot]).filter(|users| !starts_scope(users[0]))?;
        let positions: Vec<Position> =
            users.iter().map(|&user| function.values[user].position).collect::<Option<_>>()?;
        let (text, start) = sources.token_at(symbols, positions[0])?;
        let tokens: Vec<usize> = positions.iter().map(|&at| text.token_at(at)).collect::<Option<_>>()?;
        // It has no name, so only one statement can speak of it.
        let is_one_statement = (*tokens.iter().min()?..*tokens.iter().max()?).all(|token| text.spelling(token) != b";");
        let is_literal = text.is_compound_literal(start) || (marks_scopes && is_from_macro(&text, start));
        let end = text.end_of_block(start).filter(|_| is_one_statement && is_literal)?;
        Some(Literal { slot, made: users[0], end: text.position_of(end, positions[0]) })
    };
    kept.into_iter().filter_map(literal).take(MOST_LITERALS).collect()
}

/// Clang marks the scope of a variable, unless a jump may pass its declaration or a label comes before it.
fn is_from_macro(text: &SourceText, token: usize) -> bool {
    let body = std::iter::successors(Some(token), |&inner| text.opener(inner)).last().unwrap_or(token);
    let mut tokens = body..text.closer(body, usize::MAX).unwrap_or(body);
    (text.invocation_at(token).is_some() || text.defines_macro(token))
        && text.spelling(body) == b"{"
        && tokens.all(|token| text.spelling(token) != b"goto")
}
