//! One prepared function, with everything that the later stages read about it.

use crate::ir::{Call, Function, OWN_FRAME, Op, Value};
use crate::library::{Role, Row};
use crate::options::Options;
use crate::prepare::Flow;
use crate::program::{Definition, Program, Symbols};
use crate::source::Sources;

pub(crate) struct Unit<'a> {
    pub function: &'a Function,
    pub flow: &'a Flow,
    pub program: &'a dyn Program,
    pub symbols: &'a Symbols,
    pub sources: &'a Sources,
    pub options: &'a Options,
}

impl Unit<'_> {
    pub fn definition(&self) -> &Definition {
        self.symbols.definition(self.function.frames[OWN_FRAME].function)
    }

    /// What `value` does, if it calls a library function.
    #[inline]
    pub fn role(&self, value: Value) -> Option<Role> {
        Some(self.library_row(value)?.role)
    }

    #[inline]
    pub fn library_row(&self, value: Value) -> Option<&'static Row> {
        let Op::Call(Call { is_library: true, .. }) = self.function.op(value) else { return None };
        Some(self.symbols.globals[self.function.callee(value)?].library?.row)
    }

    /// The IR does not name its language, but symbols and the file's name do.
    pub fn is_cpp(&self) -> bool {
        let extension = self.symbols.main_file.extension().and_then(|extension| extension.to_str());
        self.symbols.globals[self.function.frames[OWN_FRAME].function].name.starts_with("_Z")
            || matches!(extension, Some("cpp" | "cc" | "cxx" | "c++" | "C" | "ii" | "mm"))
    }

    /// Whether the function is a C program's `main`. In C++, constructors run before it.
    pub fn starts_program(&self) -> bool {
        self.symbols.globals[self.function.frames[OWN_FRAME].function].name == "main" && !self.is_cpp()
    }

    pub fn is_inlined(&self, value: Value) -> bool {
        self.function.values[value].frame != OWN_FRAME
    }
}
