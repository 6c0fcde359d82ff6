//! A call such as `p == nullptr`, `v.empty()` or `if (owner)` is a check where it is written.

use index_vec::{IndexVec, index_vec};
use stack_ir::{Frame, FrameId, Function, Idiom, OWN_FRAME, Op, Symbols, Type};

/// After callees are inlined. One with branches has checks of its own.
pub(crate) fn mark_predicates(function: &mut Function, symbols: &Symbols) {
    let mut outermost: IndexVec<FrameId, FrameId> = IndexVec::with_capacity(function.frames.len());
    for (id, frame) in function.frames.iter_enumerated() {
        outermost.push(if frame.caller == OWN_FRAME { id } else { outermost[frame.caller] });
    }
    let is_candidate = |frame: &Frame| frame.caller == OWN_FRAME && is_question(function, symbols, frame);
    let mut is_predicate: IndexVec<FrameId, bool> = function.frames.iter().map(is_candidate).collect();
    if !is_predicate.iter().any(|&is_one| is_one) {
        return;
    }
    let mut has_test: IndexVec<FrameId, bool> = index_vec![false; function.frames.len()];
    for instruction in &function.values {
        let frame = outermost[instruction.frame];
        is_predicate[frame] &= !matches!(instruction.op, Op::Branch { .. } | Op::Switch);
        has_test[frame] |= instruction.ty == Type::BOOL
            && (matches!(instruction.op, Op::Compare(_) | Op::Convert(_))
                || classifies_float(symbols, &function.frames[frame]));
    }
    for instruction in function.values.iter_mut().filter(|it| it.ty == Type::BOOL && it.idiom == Idiom::None) {
        if is_predicate[outermost[instruction.frame]] {
            instruction.idiom = Idiom::InPredicate;
        }
    }
    for id in is_predicate.indices().filter(|&id| is_predicate[id] && has_test[id]) {
        if let Some(call) = function.frames[id].call.filter(|&call| function.values[call].ty == Type::BOOL) {
            function.values[call].idiom = Idiom::Predicate;
        }
    }
}

/// Whether it gives a `bool`, and is an operator, a constant member without parameters, or like `std::isnan`.
fn is_question(function: &Function, symbols: &Symbols, frame: &Frame) -> bool {
    let (Some(call), Some(signature)) = (frame.call, &symbols.globals[frame.function].signature) else { return false };
    let is_operator = signature
        .name
        .strip_prefix("operator")
        .is_some_and(|sign| ["==", "!=", "<", "<=", ">", ">=", "!", " bool"].contains(&sign));
    let is_plain = signature.is_const && signature.parameters.is_empty();
    // Its result goes into a comparison with zero at the same place.
    signature.name == "operator<=>"
        || (function.values[call].ty == Type::BOOL && (is_operator || is_plain || classifies_float(symbols, frame)))
}

/// libc++ 16 defines these outside its namespace.
fn classifies_float(symbols: &Symbols, frame: &Frame) -> bool {
    let global = &symbols.globals[frame.function];
    (global.is_of_library() || global.signature.as_ref().is_some_and(|it| it.scope.is_empty()))
        && ["isnan", "isinf", "isfinite"].contains(&symbols.name_of(frame.function))
}
