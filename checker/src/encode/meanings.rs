//! What the unknowns of an encoding stand for. A proof may give them any value, but a real execution may not.

use smallvec::SmallVec;
use solver_shim::Term;

use super::history::State;
use crate::effects::{Computation, Inspection};

pub(crate) type Arguments = SmallVec<[Term; 3]>;

/// An unknown without a meaning, unless it is a loop's variable, has a value that is not modelled.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    /// A parameter, or the address of a global.
    Input,
    /// Chosen anew each time: a call's result, a volatile read, a new address, an uninitialised value.
    Choice,
    /// Like a choice, which serves to get somewhere. But the library makes it, so a check must not fire by it.
    Guess,
    /// The `size` bytes at `address`.
    Content {
        state: State,
        address: Term,
        size: u32,
    },
    /// The result of calling the first argument, which reads `state` at most and writes nothing.
    Pure {
        state: State,
        arguments: Arguments,
        inspection: Inspection,
    },
    Computed(Computation, Arguments),
    /// Equal operations give equal results, and no more is known. The number tells operations apart.
    Opaque(u32, Arguments),
    /// Picks a block in an irreducible cycle to jump to, or none if it is zero. For each such block, there is the
    /// condition that control really gets there.
    Shortcut(Vec<Term>),
    /// A phi in an irreducible cycle, with the value that it has the first time.
    FirstTime(Term),
}
