//! Calls that were not inlined, by their description.

use solver_shim::{Op as TermOp, Term};
use stack_ir::{Idiom, Op, Returns, Type, Value};

use super::builder::Builder;
use super::history::{Change, START, Source};
use super::meanings::Meaning;
use super::memory::Memory;
use super::objects::Storage;
use super::{arithmetic, floats, pointers};
use crate::effects::{Action, Effects, Gives, Writes};
use crate::rules::{bounds, control, null};

/// Encodes the current instruction, which has a description, and returns its result.
pub(super) fn call(builder: &mut Builder, memory: &mut Memory) -> Option<Term> {
    let (function, effects) = (builder.unit.function, builder.unit.effects(builder.current)?);
    let mut arguments = function.operands(builder.current);
    if let (Op::Call(_), &[callee, ref rest @ ..]) = (function.op(builder.current), arguments) {
        arguments = rest;
        check_callee(builder, callee, arguments);
    }
    for &index in effects.non_null {
        pointers::forbid_null(builder, &null::NULL_ARGUMENT, arguments[index]);
    }
    for &index in effects.non_null.iter().filter(|_| effects.dereferences) {
        memory.touch(builder, arguments[index], None, false);
    }
    if effects.captures {
        builder.expose_all(arguments);
    }
    if effects.returns != Returns::Always {
        builder.barrier();
    }
    match effects.writes {
        Writes::Nothing => {}
        Writes::AsAllocator => builder.record(Change::Escaped { site: builder.site, by_allocator: true }),
        Writes::Escaped => builder.record(Change::Escaped { site: builder.site, by_allocator: false }),
        Writes::Everything => builder.record(Change::Everything),
    }
    let result = result(builder, effects, arguments);
    act(builder, memory, effects.action, arguments, result);
    result
}

fn check_callee(builder: &mut Builder, callee: Value, arguments: &[Value]) {
    let function = builder.unit.function;
    let Some(id) = function.callee(builder.current) else {
        builder.used(callee);
        return pointers::forbid_null(builder, &null::NULL_CALLEE, callee);
    };
    let Some(definition) = builder.unit.symbols.globals[id].definition.as_ref().filter(|body| !body.is_replaceable)
    else {
        return;
    };
    let differs = |(&argument, wanted): (&Value, &Type)| {
        let given = function.values[argument].ty;
        given.width() != wanted.width() || matches!(given, Type::Float(_)) != matches!(wanted, Type::Float(_))
    };
    let count = definition.parameters.len();
    if arguments.len() < count
        || (arguments.len() > count && !definition.is_variadic)
        || arguments.iter().zip(&definition.parameters).any(differs)
    {
        builder.hazard(&control::BAD_CALL, callee, Term::TRUE, &[Term::FALSE]);
    }
}

fn result(builder: &mut Builder, effects: &Effects, arguments: &[Value]) -> Option<Term> {
    let is_pure = effects.writes == Writes::Nothing && effects.action == Action::None && builder.width().is_some();
    let state = if effects.reads { builder.state() } else { START };
    let operands = builder.unit.function.operands(builder.current);
    match effects.gives {
        Gives::Unmodelled | Gives::Input(_) if !is_pure => None,
        Gives::Unmodelled => {
            builder.terms_of(operands).and_then(|arguments| builder.result(Meaning::Opaque(state.raw(), arguments)))
        }
        Gives::Input(inspection) => builder
            .terms_of(operands)
            .and_then(|arguments| builder.result(Meaning::Pure { state, arguments, inspection })),
        Gives::FirstArgument => builder.term(arguments[0]),
        Gives::Block { size, alignment, is_cleared } => allocate(
            builder,
            size.iter().map(|&index| arguments[index]),
            alignment.map(|index| arguments[index]),
            is_cleared,
        ),
        Gives::Abs => arithmetic::absolute_value(builder, arguments),
        Gives::FloatAbs => builder.term(arguments[0]).map(|x| floats::magnitude(&mut builder.out.terms, x)),
        Gives::FloatClass => {
            let classes = builder.term(arguments[1])?;
            floats::class(builder, arguments[0], builder.out.terms.as_constant(classes)?)
        }
        Gives::Computed(computation) => arithmetic::compute(builder, computation, arguments),
        // Each part is encoded where it is taken.
        Gives::Checked { .. } => None,
    }
}

pub(super) fn part_of_result(builder: &mut Builder, call: Value, index: u32) -> Option<Term> {
    let Gives::Checked { operator, signed } = builder.unit.effects(call)?.gives else { return None };
    let &[_, left, right] = builder.unit.function.operands(call) else { return None };
    let (x, y) = (builder.term(left)?, builder.term(right)?);
    let terms = &mut builder.out.terms;
    Some(if index == 0 {
        arithmetic::apply(terms, operator, x, y)
    } else {
        arithmetic::overflows(terms, operator, signed, x, y)
    })
}

/// A new block whose size is the product of `factors`, if there are any.
fn allocate(
    builder: &mut Builder,
    factors: impl Iterator<Item = Value>,
    alignment: Option<Value>,
    is_cleared: bool,
) -> Option<Term> {
    let (width, mut size) = (builder.width()?, None);
    for factor in factors {
        let factor = builder.term(factor)?;
        let factor = builder.out.terms.resize_unsigned(factor, width);
        size = Some(size.map_or(factor, |size| builder.out.terms.binary(TermOp::Mul, size, factor)));
    }
    let asked =
        alignment.and_then(|alignment| builder.term(alignment)).and_then(|term| builder.out.terms.as_constant(term));
    let alignment =
        asked.filter(|asked| asked.is_power_of_two()).map_or(u64::from(width / 8), |asked| asked.min(1 << 12) as u64);
    let address = builder.unknown(width, Meaning::Choice);
    builder.add_object(address, Storage::Heap, size, alignment);
    if let Some(length) = size.filter(|_| is_cleared) {
        let place = builder.place(address, None);
        builder.write(place, Source::Fill { byte: Term::FALSE, length });
    }
    Some(address)
}

fn act(builder: &mut Builder, memory: &mut Memory, action: Action, arguments: &[Value], result: Option<Term>) {
    match action {
        Action::None | Action::Unseen => {}
        Action::Assumes => builder.term(arguments[0]).into_iter().for_each(|assumed| builder.give(assumed)),
        Action::StartsScope | Action::EndsScope => {
            memory.lifetimes.change_scope(builder, arguments[arguments.len() - 1], action == Action::StartsScope)
        }
        Action::Frees => memory.lifetimes.release(builder, arguments[0], None),
        Action::Reallocates => {
            memory.lifetimes.release(builder, arguments[0], result);
            if let (Some(from), Some(block)) = (builder.term(arguments[0]), result) {
                // What lies past the old block's end is as good as uninitialised.
                let (place, length) = (builder.place(block, None), builder.out.terms.constant(32, i32::MAX as u128));
                builder.write(place, Source::Copy { state: builder.state(), from, length });
            }
        }
        Action::Copies { .. } | Action::Fills => transfer(builder, memory, action, arguments),
    }
}

/// `memcpy`, `memmove` and `memset`.
fn transfer(builder: &mut Builder, memory: &Memory, action: Action, arguments: &[Value]) {
    let Some(&[target, source, length]) = builder.terms_of(&arguments[..3]).as_deref() else {
        return builder.record(Change::Everything);
    };
    let known_length = builder.out.terms.as_constant(length);
    let is_call = builder.unit.function.values[builder.current].idiom != Idiom::AssignsObject;
    for (&pointer, writes) in arguments.iter().zip([true, false]).take(if action == Action::Fills { 1 } else { 2 }) {
        if is_call || known_length != Some(0) {
            pointers::forbid_null(
                builder,
                if is_call { &null::NULL_ARGUMENT } else { &null::NULL_DEREFERENCE },
                pointer,
            );
        }
        memory.touch(builder, pointer, Some(length), writes);
    }
    let (place, state) =
        (builder.place(target, known_length.and_then(|length| length.try_into().ok())), builder.state());
    let source_of_bytes = if action == Action::Fills {
        Source::Fill { byte: source, length }
    } else {
        Source::Copy { state, from: source, length }
    };
    builder.write(place, source_of_bytes);
    if action == (Action::Copies { may_overlap: false }) {
        forbid_overlap(builder, arguments[0], [target, source], length, is_call);
    }
}

fn forbid_overlap(
    builder: &mut Builder,
    subject: Value,
    [target, source]: [Term; 2],
    length: Term,
    even_exactly: bool,
) {
    let (a, b, width) = (builder.place(target, None), builder.place(source, None), builder.out.terms.width(target));
    let is_named = |place| builder.object(place).is_some_and(|object| object.is_distinct());
    if width != builder.out.terms.width(source) || (a.object != b.object && is_named(a) && is_named(b)) {
        return;
    }
    let (x, y) = if a.root == b.root { (a.offset, b.offset) } else { (target, source) };
    let terms = &mut builder.out.terms;
    let length = terms.resize_unsigned(length, width);
    let [ahead, behind] = [(x, y), (y, x)].map(|(later, earlier)| {
        let gap = terms.binary(TermOp::Sub, later, earlier);
        terms.binary(TermOp::Ult, gap, length)
    });
    let (overlap, differs) = (terms.or(ahead, behind), if even_exactly { Term::TRUE } else { terms.ne(x, y) });
    let undefined = terms.and(overlap, differs);
    builder.hazard(&bounds::COPY_OVERLAPS, subject, undefined, &[target, source]);
}
