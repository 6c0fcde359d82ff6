//! The description of each call in one function.

use index_vec::{IndexVec, index_vec};
use stack_ir::{Function, Op, Symbols, Value};

use super::description::{Effects, Gives};
use super::library::Library;

pub(crate) struct Calls {
    /// For each value, where its description is.
    places: IndexVec<Value, u32>,
    descriptions: Vec<Effects>,
}

impl Calls {
    pub fn describe(function: &Function, symbols: &Symbols, library: &mut Library) -> Calls {
        let mut calls = Calls { places: index_vec![u32::MAX; function.values.len()], descriptions: Vec::new() };
        for value in function.instructions() {
            let effects = match function.op(value) {
                Op::Call(call) => library.effects(function, symbols, value).unwrap_or_else(|| {
                    // An intrinsic computes something definite, so its result is no input.
                    let is_intrinsic =
                        function.callee(value).is_some_and(|id| symbols.globals[id].name.starts_with("llvm."));
                    let gives = if is_intrinsic { Gives::Unmodelled } else { Effects::ANYTHING.gives };
                    Effects { gives, ..Effects::ANYTHING }.with_attributes(call)
                }),
                Op::Effect => Effects::ANYTHING,
                _ => continue,
            };
            calls.places[value] = calls.descriptions.len() as u32;
            calls.descriptions.push(effects);
        }
        calls
    }

    #[inline]
    pub fn of(&self, value: Value) -> Option<&Effects> {
        self.descriptions.get(self.places[value] as usize)
    }

    /// A line for each call.
    pub fn print(&self, function: &Function) -> String {
        function.instructions().filter_map(|value| Some(format!("v{}: {:?}\n", value.raw(), self.of(value)?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::description::{Action, Writes};
    use super::*;

    fn describe(global: &str, call: &str) -> Effects {
        let text = format!(
            "global 1 {global}\nfunction 0 f\nv0 p64 = address global=1\nv1 p64 = argument\nblock b0\nv2 {call}\nv3 void = return"
        );
        let (symbols, functions) = stack_ir::parse(&text).unwrap();
        *Calls::describe(&functions[0], &symbols, &mut Library::default()).of(Value::new(2)).unwrap()
    }

    #[test]
    fn the_library_needs_its_name_its_prototype_and_builtins() {
        assert_eq!(describe("free external", "void = call writes builtin v0 v1").action, Action::Frees);
        for (global, call) in [
            ("free", "void = call writes builtin v0 v1"),
            ("free external", "void = call writes v0 v1"),
            ("free external", "void = call writes builtin v0 v1 v1"),
            ("free.old external", "void = call writes builtin v0 v1"),
        ] {
            let effects = describe(global, call);
            assert_eq!((effects.action, effects.writes), (Action::None, Writes::Escaped), "{global}: {call}");
        }
        assert_eq!(describe("_ZdlPv external", "void = call writes v0 v1").action, Action::Frees);
    }

    #[test]
    fn attributes_fill_in_what_a_row_leaves_open() {
        let effects = describe("getenv external", "p64 = call reads builtin v0 v1");
        assert!(effects.non_null == [0] && effects.is_idle());
        assert_eq!(describe("other", "i32 = call returns-twice v0").writes, Writes::Everything);
    }
}
