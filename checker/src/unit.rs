//! One prepared function, with what the later stages read about it. It has no source text.

use stack_ir::{Definition, Flow, Function, Language, Symbols, Value};

use crate::effects::{Action, Calls, Effects};

#[derive(Clone, Copy)]
pub(crate) struct Unit<'a> {
    pub function: &'a Function,
    pub flow: &'a Flow,
    pub calls: &'a Calls,
    pub symbols: &'a Symbols,
}

impl<'a> Unit<'a> {
    pub fn definition(&self) -> &'a Definition {
        self.symbols.definition(self.function.id())
    }

    /// What `value` does, if it is a call or acts like one.
    #[inline]
    pub fn effects(&self, value: Value) -> Option<&'a Effects> {
        self.calls.of(value)
    }

    pub fn action(&self, value: Value) -> Action {
        self.effects(value).map_or(Action::None, |effects| effects.action)
    }

    pub fn is_cpp(&self) -> bool {
        self.symbols.language == Language::Cpp
    }

    /// Whether the function is a C program's `main`. In C++, constructors run before it.
    pub fn starts_program(&self) -> bool {
        self.symbols.globals[self.function.id()].name == "main" && !self.is_cpp()
    }

    pub fn is_inlined(&self, value: Value) -> bool {
        self.function.is_inlined(value)
    }
}
