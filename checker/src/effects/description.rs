//! The description of a call. Its parts are independent of each other.

use stack_ir::{Call, FloatOperation, Operator, Returns};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Effects {
    /// The arguments that must not be null, counted from zero.
    pub non_null: &'static [usize],
    /// Whether it surely uses the memory behind those.
    pub dereferences: bool,
    /// Whether it may keep or return a pointer that it is given.
    pub captures: bool,
    pub reads: bool,
    /// What it may write besides what its action does.
    pub writes: Writes,
    pub returns: Returns,
    pub action: Action,
    pub gives: Gives,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Writes {
    Nothing,
    /// As `Escaped`, but only `errno` unless the program has replaced the allocator.
    AsAllocator,
    /// All that another function can reach.
    Escaped,
    Everything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    None,
    /// One that the checker does not follow, but that keeps a loop from being idle.
    Unseen,
    /// Ends the paths on which its argument is false.
    Assumes,
    StartsScope,
    EndsScope,
    Frees,
    /// Frees its first argument if it gives a block, and moves the contents there.
    Reallocates,
    /// `(to, from, length)`
    Copies {
        may_overlap: bool,
    },
    /// `(to, byte, length)`
    Fills,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gives {
    Unmodelled,
    /// Anything. If it writes nothing, that is the same for the same arguments and memory.
    Input(Inspection),
    FirstArgument,
    /// New memory, as large as the product of the arguments `size` if there are any.
    Block {
        size: &'static [usize],
        alignment: Option<usize>,
        is_cleared: bool,
    },
    Abs,
    FloatAbs,
    FloatClass,
    Computed(Computation),
    /// The wrapped result, and whether it overflowed.
    Checked {
        operator: Operator,
        signed: bool,
    },
}

/// What a function tells of strings. The first two may take a limit as their last argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Inspection {
    Length,
    Order { stops_at_zero: bool },
    Other,
}

/// An operation that is too costly to spell out in every query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Computation {
    CountZeros {
        leading: bool,
    },
    CountOnes,
    SwapBytes,
    /// LLVM's funnel shifts, which rotate if both halves are the same.
    ShiftPair {
        left: bool,
    },
    /// Of the number's magnitude.
    WidenSubnormal,
    /// The second argument is the condition that the first does not fit.
    FloatToInteger,
    Float(FloatOperation),
}

impl Effects {
    pub const NOTHING: Effects = Effects {
        non_null: &[],
        dereferences: false,
        captures: true,
        reads: false,
        writes: Writes::Nothing,
        returns: Returns::Always,
        action: Action::None,
        gives: Gives::Unmodelled,
    };

    pub const ANYTHING: Effects = Effects {
        reads: true,
        writes: Writes::Escaped,
        returns: Returns::Maybe,
        gives: Gives::Input(Inspection::Other),
        ..Effects::NOTHING
    };

    /// These effects, with what a call's attributes say of memory and of returning.
    pub fn with_attributes(self, call: Call) -> Effects {
        let writes = match call.returns {
            Returns::Twice => Writes::Everything,
            _ if call.writes_memory => Writes::Escaped,
            _ => Writes::Nothing,
        };
        Effects { reads: call.reads_memory, writes, returns: call.returns, ..self }
    }

    /// Whether it only computes, reads and marks scopes.
    pub fn is_idle(&self) -> bool {
        matches!(self.action, Action::None | Action::StartsScope | Action::EndsScope)
            && self.writes == Writes::Nothing
            && self.returns == Returns::Always
    }
}
