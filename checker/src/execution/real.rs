//! A value of a real execution.

use solver_shim::Term;

/// A value of an execution. Where it is not known, `value` is free to be what the real one is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Real {
    pub value: Term,
    pub is_known: Term,
}

impl Real {
    pub fn known(value: Term) -> Real {
        Real { value, is_known: Term::TRUE }
    }
}

/// Some bytes at an offset from a pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Read {
    pub root: Term,
    pub offset: Term,
    /// In bytes.
    pub size: u32,
}
