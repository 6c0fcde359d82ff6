//! How clang returns from a function, and what it leaves where a function fails to.

use stack_ir::{
    Block, Call, Function, GlobalId, Idiom, Language, Op, Requirement, Returns, Side, Symbols, Type, Value,
};

use crate::sources::Sources;

/// How many values may lie between the last call of a function and its end.
const LONGEST_ENDING: usize = 32;

/// Clang keeps the result in a local, which it reads at the place of the `ret`. If control falls off the end, that is
/// not set, and in C no harm is done. A read at another place is the programmer's.
pub(super) fn returned_reads(function: &Function) -> Vec<Value> {
    let mut exits = function.blocks.indices().map(|block| function.terminator(block));
    let exit = exits.rfind(|&exit| function.op(exit) == Op::Return);
    let Some((exit, &result)) = exit.and_then(|exit| Some((exit, function.operands(exit).first()?))) else {
        return Vec::new();
    };
    let read_for = |user: Value| {
        let read = function.operands(user)[0];
        (function.values[read].position != function.values[user].position).then_some(read)
    };
    let mut reads = match (read_for(exit), function.op(result)) {
        (None, Op::Get(local)) => {
            let is_write = |&set: &Value| function.op(set) == Op::Set(local) && !function.values[set].is_generated;
            function.instructions().filter(is_write).filter_map(read_for).collect()
        }
        (read, _) => Vec::from_iter(read),
    };
    reads.retain(|&read| {
        matches!(function.op(read), Op::Get(_) | Op::Load(_)) && function.values[read].position.is_some()
    });
    reads
}

/// Moves what is required of the result to each `return` statement. Before locals are promoted.
pub(crate) fn require_at_each_return(function: &mut Function) {
    let requirement = Op::RequireNonNull(Requirement::Returned);
    let Some((block, last)) = function.blocks.iter_enumerated().find_map(|(block, contents)| {
        let last = contents.instructions.len().checked_sub(2)?;
        (function.op(contents.instructions[last]) == requirement).then_some((block, last))
    }) else {
        return;
    };
    let shared = function.blocks[block].instructions[last];
    let read = function.operands(shared)[0];
    if let Op::Get(local) = function.op(read)
        && function.values[read].position == function.values[shared].position
    {
        function.blocks[block].instructions.remove(last);
        let writes: Vec<Value> = function.instructions().filter(|&it| function.op(it) == Op::Set(local)).collect();
        let before = |write: Value| {
            let result = function.operands(write)[0];
            (write, Side::Before, function.add_beside(write, requirement, Type::Void, &[result]))
        };
        let additions = writes.into_iter().map(before).collect();
        function.insert(additions);
    }
}

/// Clang leaves such an `unreachable` the position of the statement before. One that was asked for is at the builtin or
/// at a macro, and one that ends a function which is declared not to return has no value to miss. Assembly may
/// return by itself, as that of a naked function does.
pub(super) fn falls_off_the_end(function: &Function, symbols: &Symbols, sources: &Sources, block: &Block) -> bool {
    let stops =
        |&value: &Value| matches!(function.op(value), Op::Effect | Op::Call(Call { returns: Returns::Never, .. }));
    let end = block.instructions[block.instructions.len() - 1];
    let (position, frame) = (function.values[end].position, function.frames[function.values[end].frame]);
    let definition = symbols.definition(frame.function);
    let has_result = definition.result != Type::Void || definition.has_result_slot;
    if symbols.language != Language::Cpp || !has_result || block.instructions.iter().any(stops) {
        return false;
    }
    position.and_then(|at| sources.token_at(symbols, at)).is_some_and(|(text, token)| {
        let is_named =
            |id: GlobalId| memchr::memmem::find(symbols.globals[id].name.as_bytes(), text.spelling(token)).is_some();
        let is_its_call = |call: Value| {
            let inlined = || function.frames.iter().find(|frame| frame.call == Some(call)).map(|frame| frame.function);
            function.values[call].position == position
                && (function.callee(call).is_some_and(is_named)
                    || (matches!(function.op(call), Op::Get(_)) && inlined().is_some_and(is_named)))
        };
        let is_call = matches!(text.before(token), b"." | b"->")
            || (end.index().saturating_sub(LONGEST_ENDING)..end.index()).map(Value::new).any(is_its_call);
        let is_statement = text.spelling(token + 1) == b";" && text.before(token) != b"return";
        let may_be_macro = is_statement || (text.invocation_at(token).is_some() && !is_call);
        !text.is_name(token) || !(may_be_macro || text.defines_macro(token))
    })
}

/// Where a function that never returns falls off its end, no caller can be keeping it from that.
pub(super) fn mark_only_end(function: &mut Function) {
    let ends = || function.blocks.indices().map(|block| function.terminator(block));
    if function.instructions().all(|it| !matches!(function.op(it), Op::Return | Op::Effect))
        && let Some(end) =
            ends().find(|&end| function.values[end].idiom == Idiom::FallsOffEnd && !function.is_inlined(end))
    {
        function.values[end].idiom = Idiom::OnlyEnd;
    }
}
