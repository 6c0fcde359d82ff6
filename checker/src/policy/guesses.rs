//! An execution is real only as far as the models of the C++ library are exact.

use rustc_hash::FxHashSet;
use solver_shim::{Op as TermOp, Term};
use stack_ir::{Ghost, GlobalId, Op, Primitive};

use crate::encode::{Change, Check, Encoding, Meaning, Write};
use crate::unit::Unit;

/// Whether the check tests what a model has guessed, or the path has asked the library something that may settle it.
/// After `s.starts_with("/")`, for one, the model still takes an empty `s` to be possible.
pub(super) fn rests_on_guess(unit: Unit, encoding: &Encoding, check: &Check) -> bool {
    let own = unknowns(encoding, vec![check.condition, check.operands[0], check.operands[1]], false);
    let tested = unknowns(encoding, linked(encoding, own.iter()), false);
    let is_tested = |term: &Term| own.contains(term) || tested.contains(term);
    if own.iter().chain(&tested).any(|&term| is_guess(unit, encoding, term)) {
        return true;
    }
    !encoding.behind.links.is_empty() && {
        let answers = unknowns(encoding, encoding.whole_path(unit.flow, check.site), true);
        let others = answers.iter().filter(|term| !is_tested(term));
        unknowns(encoding, linked(encoding, others), false).iter().any(is_tested)
    }
}

/// A ghost is one too if it is read from what the library has left there, unless that is input from a stream.
fn is_guess(unit: Unit, encoding: &Encoding, variable: Term) -> bool {
    let (function, behind) = (unit.function, &encoding.behind);
    let (state, address) = match behind.meanings.get(&variable) {
        Some(&Meaning::Content { state, address, .. }) => (state, address),
        meaning => return meaning == Some(&Meaning::Guess),
    };
    let root = |pointer| behind.objects.derivation(pointer).map_or(pointer, |place| place.root);
    let is_ghost = |load| {
        matches!(function.op(load), Op::Load(access) if access.ghost.is_some_and(|ghost| ghost != Ghost::Position))
            && encoding.values[load] == Some(variable)
    };
    match behind.history.changes[state].1 {
        Change::Write(Write { instruction, .. }) => {
            let stored = function.operands(instruction).last().map(|&value| function.op(function.definition(value)));
            stored == Some(Op::Model(Primitive::Guess))
        }
        Change::Escaped { call, .. } => {
            let is_library = |id: GlobalId| {
                unit.symbols.globals[id].is_of_library()
                    && !["getline", "operator>>"].contains(&unit.symbols.name_of(id))
            };
            function.callee(call).is_some_and(is_library)
                && function.operands(call).iter().any(|&given| encoding.values[given].map(root) == Some(root(address)))
                && function.instructions().any(is_ghost)
        }
        _ => false,
    }
}

fn linked<'a>(encoding: &Encoding, terms: impl Iterator<Item = &'a Term>) -> Vec<Term> {
    terms.filter_map(|term| encoding.behind.links.get(term)).flatten().copied().collect()
}

/// Those under `pending`, and perhaps those that the addresses of loaded ones are made from.
fn unknowns(encoding: &Encoding, mut pending: Vec<Term>, has_addresses: bool) -> FxHashSet<Term> {
    let mut seen = FxHashSet::default();
    while let Some(term) = pending.pop() {
        if seen.insert(term) {
            pending.extend(encoding.terms.operands(term));
            if let (Some(&Meaning::Content { address, .. }), true) =
                (encoding.behind.meanings.get(&term), has_addresses)
            {
                pending.push(address);
            }
        }
    }
    seen.retain(|&term| encoding.terms.op(term) == TermOp::Variable);
    seen
}
