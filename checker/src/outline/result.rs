//! What a function returns.

use solver_shim::{Op as TermOp, Term, Terms};
use stack_ir::{BlockId, Cycle, Op, Type, Value};
use stack_summary::{self as summary, Contents, Size, Summary, Values};

use super::ranges::truth;
use super::survey::Point;
use crate::effects::Gives;
use crate::encode::{Encoding, Site};
use crate::prove::Prover;
use crate::unit::Unit;

/// Notes in `own` what the function gives. If that is the result of one of the `open` calls, returns which.
pub(super) fn describe(
    unit: &Unit,
    prover: &Prover,
    own: &mut Summary,
    open: &[(Point, u32)],
    exits: &[BlockId],
) -> Option<(summary::Result, Value)> {
    let (function, encoding, terms) = (unit.function, &prover.encoding, &prover.encoding.terms);
    let &[exit] = exits else { return None };
    let returned = *function.operands(function.terminator(exit)).first()?;
    let ty = function.values[returned].ty;
    let whole = encoding.values[returned].filter(|&term| terms.width(term) <= 64 && !matches!(ty, Type::Float(_)))?;
    let parameter =
        |term| function.arguments.iter().take(63).position(|&it| encoding.values[it] == Some(term)).map(|it| it as u8);
    if let Some(index) = parameter(whole) {
        own.gives = summary::Gives::Parameter(index);
        return None;
    }
    let null = Values::only(terms.width(whole) as u8, 0);
    let mut givens = prover.index.givens.dominating(unit.flow, whole, Site::end_of(exit));
    let is_checked = ty.is_pointer() && givens.any(|given| truth(terms, given, whole, null) == Some(false));
    let range = if is_checked { null.others() } else { range_of(terms, whole) };
    own.gives = range.map_or(summary::Gives::Anything, summary::Gives::OneOf);

    let unless_null = if ty.is_pointer() { apart_from_null(terms, whole) } else { whole };
    let &(_, call) = encoding.calls.iter().find(|call| encoding.values[call.1] == Some(unless_null))?;
    let is_untouched = ty.is_pointer() && !is_touched(unit, encoding, [whole, unless_null]);
    if let Gives::Block { contents, .. } = unit.effects(call)?.gives {
        let size = encoding.behind.objects.of(encoding.behind.objects.derivation(unless_null)?)?.size;
        let size = size.and_then(|size| match (terms.as_constant(size), terms.op(size), terms.operands(size)) {
            (Some(bytes), ..) => Some(Size::Bytes(bytes as u64)),
            (_, TermOp::Mul, &[a, b]) => Some(Size::Product(parameter(a)?, parameter(b)?)),
            (_, TermOp::ZeroExtend, &[narrow]) => parameter(narrow).map(Size::Parameter),
            _ => parameter(size).map(Size::Parameter),
        });
        own.gives = summary::Gives::Block {
            size: size.unwrap_or(Size::Unknown),
            contents: if is_untouched { contents } else { Contents::Any },
            may_fail: range.is_none_or(|values| values.contains(0)),
        };
    }
    let &(_, index) = open.iter().find(|open| open.0.value == call && whole == unless_null)?;
    Some((summary::Result { call: index, is_untouched, is_checked }, call))
}

/// The narrower of the term's two ranges, unless that is all.
fn range_of(terms: &Terms, term: Term) -> Option<Values> {
    let (bounds, width) = (terms.bounds(term), terms.width(term) as u8);
    let both = [(bounds.unsigned.0 as u64, bounds.unsigned.1 as u64), (bounds.signed.0 as u64, bounds.signed.1 as u64)];
    let ranges = both.into_iter().map(|(first, last)| Values::new(width, first, last));
    ranges.min_by_key(|values| values.rank(values.last)).filter(|values| !values.is_all())
}

/// What a pointer is when it is not the constant null.
fn apart_from_null(terms: &Terms, mut pointer: Term) -> Term {
    while let (TermOp::Ite, &[_, a, b]) = (terms.op(pointer), terms.operands(pointer)) {
        pointer = match (terms.as_constant(a), terms.as_constant(b)) {
            (Some(0), _) => b,
            (_, Some(0)) => a,
            _ => break,
        };
    }
    pointer
}

/// Whether anything but a test or a return has one of these pointers.
fn is_touched(unit: &Unit, encoding: &Encoding, pointers: [Term; 2]) -> bool {
    let function = unit.function;
    let has_it = |value| {
        function.operands(value).iter().any(|&it| encoding.values[it].is_some_and(|term| pointers.contains(&term)))
    };
    let is_use = |op: Op| !matches!(op, Op::Get(_) | Op::Set(_) | Op::Compare(_) | Op::Return) && !op.is_requirement();
    let mut phis = function
        .blocks
        .iter_enumerated()
        .flat_map(|(block, contents)| contents.phis.iter().map(move |&phi| (block, phi)));
    function.instructions().any(|value| is_use(function.op(value)) && has_it(value))
        || phis.any(|(block, phi)| {
            has_it(phi)
                && (unit.flow.nodes[block].cycle != Cycle::None
                    || encoding.values[phi].is_none_or(|term| !pointers.contains(&term)))
        })
}
