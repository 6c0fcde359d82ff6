//! What an edit may add that no run shows. A proof is refused for each, with the reason.

use stack_ir::{Contract, Op, Value};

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
    check_contract(&first.version.body.contract, &second.version.body.contract, "the function")
}

/// Two functions of the library that do the same, such as `printf` and `puts`, are not held to each other's contract.
pub fn check_call(programs: [&Program; 2], sites: [Value; 2]) -> Result<(), String> {
    let [first, second] = [0, 1].map(|side| {
        let (Program { version, function, .. }, site) = (programs[side], sites[side]);
        let callee = function.callee(site).map(|id| &version.module.symbols.globals[id].name);
        version.body.calls.iter().find(|pair| pair.0 == site).map(|pair| (callee, &pair.1))
    });
    match first.zip(second) {
        Some((first, second)) if first.0 == second.0 => check_contract(first.1, second.1, "a callee"),
        _ => Ok(()),
    }
}

fn check_contract(first: &Contract, second: &Contract, subject: &str) -> Result<(), String> {
    if first.convention != second.convention {
        return Err(format!("the two versions pass the arguments or the result of {subject} in different ways"));
    }
    match second.promises.iter().find(|promise| !first.promises.contains(promise)) {
        Some(promise) => Err(format!("only the second version gives {subject} '{promise}'")),
        None => Ok(()),
    }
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
