//! The check that a call such as `p == nullptr` or `a < b` is.

use solver_shim::{Op as TermOp, Term, Terms};
use stack_ir::{Function, Op, Operator, Value};

use super::builder::Builder;

/// `a <=> b` chooses among four results at most.
const DEEPEST_CHOICE: u32 = 3;

/// Returns the condition that later code sees.
pub(super) fn predicate(builder: &mut Builder, mut condition: Term) -> Term {
    let function = builder.unit.function;
    let mut sides = sides_of(function, builder.current);
    if let Some((ordering, compared)) = sides.and_then(|[left, _]| three_way(builder, left)) {
        (condition, sides) = (by_cases(&mut builder.out.terms, condition, ordering, DEEPEST_CHOICE), Some(compared));
    }
    let sides = sides.and_then(|[a, b]| Some([builder.term(a)?, builder.term(b)?]));
    builder.check(None, condition, sides.unwrap_or([condition, Term::FALSE]))
}

/// Of the comparison that `value` comes from, under any negations.
fn sides_of(function: &Function, value: Value) -> Option<[Value; 2]> {
    let mut test = function.definition(value);
    while let (Op::Arithmetic { operator: Operator::Xor, .. }, &[inner, _]) =
        (function.op(test), function.operands(test))
    {
        test = function.definition(inner);
    }
    function.operands(test).try_into().ok().filter(|_| matches!(function.op(test), Op::Compare(_)))
}

/// If `value` is the result of `<=>`: the term that chooses it, and the two values that were compared.
fn three_way(builder: &Builder, value: Value) -> Option<(Term, [Value; 2])> {
    let (function, terms) = (builder.unit.function, &builder.out.terms);
    let mut ordering = builder.out.values[value]?;
    while let (TermOp::SignExtend, &[narrow]) = (terms.op(ordering), terms.operands(ordering)) {
        ordering = narrow;
    }
    let here = function.values[builder.current].position;
    let is_written_here =
        |&&select: &&Value| terms.op(ordering) == TermOp::Ite && function.own_position(select) == here;
    let select = *builder.choices.get(&ordering).filter(is_written_here)?;
    Some((ordering, sides_of(function, function.operands(select)[0])?))
}

/// The same condition, in terms of what makes the choice.
fn by_cases(terms: &mut Terms, condition: Term, choice: Term, depth: u32) -> Term {
    let (TermOp::Ite, &[test, a, b], 1..) = (terms.op(choice), terms.operands(choice), depth) else { return condition };
    let [a, b] = [a, b].map(|arm| {
        let assumed = terms.substitute(condition, &[(choice, arm)]);
        by_cases(terms, assumed, arm, depth - 1)
    });
    terms.ite(test, a, b)
}
