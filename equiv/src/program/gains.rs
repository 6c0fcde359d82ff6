//! What an edit may add that no run shows. A proof is refused for each, with the reason.

use stack_ir::{Op, Value};

use super::prepared::Program;

pub fn check_function(first: &Program, second: &Program) -> Result<(), String> {
    let is_restricted = |program: &Program, it| program.function.restricted.contains(it);
    let mut twins = first.function.arguments.iter().zip(&second.function.arguments);
    if twins.any(|(old, new)| is_restricted(second, new) && !is_restricted(first, old)) {
        return Err("the second version has a new 'restrict' parameter".into());
    }
    if unset_stores(second) > unset_stores(first) {
        return Err("the second version stores poison or an undefined value".into());
    }
    let mut started = Vec::from_iter(second.function.blocks.indices().flat_map(|it| second.slots_started_in(it)));
    started.sort_unstable();
    if started.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err("the second version starts the life of a variable in several places".into());
    }
    Ok(())
}

/// Memory holds only numbers, so what these store would come back as one.
fn unset_stores(program: &Program) -> usize {
    let function = &program.function;
    let is_unset = |&site: &Value| {
        matches!(function.op(site), Op::Store(_))
            && matches!(function.op(program.operand(site, 1)), Op::Undef | Op::Poison)
    };
    function.instructions().filter(is_unset).count()
}
