//! The parameters that are pointers only because the ABI passes or returns an object by its address.

use stack_ir::{Function, Idiom, Op, Symbols, Value};

/// Before callees are inlined and locals are promoted.
pub(crate) fn mark_own_addresses(function: &mut Function, symbols: &Symbols) {
    let definition = symbols.definition(function.id());
    let indices = definition.copied.iter().copied().chain(definition.has_result_slot.then_some(0));
    let mut own: Vec<_> = indices.map(|index| function.arguments[index as usize]).collect();
    // A class with a copy constructor has no attribute. But where clang reads a pointer from a local, it uses this
    // address as it is.
    let is_by_value = |parameter: &String| !parameter.ends_with(['&', '*']);
    let signature = symbols.globals[function.id()].signature.as_ref();
    if function.is_unoptimised && signature.is_some_and(|it| it.parameters.iter().any(is_by_value)) {
        let is_written =
            |&user: &Value| function.values[user].position.is_some() && !function.op(user).is_requirement();
        let used = function.instructions().filter(is_written).flat_map(|user| function.operands(user));
        own.extend(used.filter(|&&it| function.op(it) == Op::Argument && function.values[it].ty.is_pointer()));
    }
    for argument in own {
        if function.values[argument].idiom == Idiom::None {
            function.values[argument].idiom = Idiom::OwnAddress;
        }
    }
}
