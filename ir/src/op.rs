//! What an instruction does.

use index_vec::define_index_type;
use serde::{Deserialize, Serialize};

use crate::model::{Ghost, Primitive};
use crate::symbols::{GlobalId, TypeTag};

define_index_type! {
    /// A scalar variable whose address is never taken.
    pub struct Local = u32;
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Op {
    // These seven need not be in a block.
    Constant {
        low: u64,
        high: u64,
    },
    Global {
        id: GlobalId,
        offset: i64,
    },
    Argument,
    Uninitialised,
    Undef,
    Poison,
    /// A value that is not modelled.
    Unknown,

    /// Reads a local. Promotion gives it the value read as its operand.
    Get(Local),
    Set(Local),
    Phi(Local),

    /// The flags are LLVM's `nsw`, `nuw` and `exact`. If one does not hold, the result is poison.
    Arithmetic {
        operator: Operator,
        must_not_overflow: bool,
        must_not_wrap: bool,
        is_exact: bool,
    },
    Compare(Comparison),
    /// Holds the relations that make it true, as a mask: 1 equal, 2 greater, 4 less, 8 unordered.
    CompareFloats(u8),
    Convert(Conversion),
    Select,
    /// The operand, or any value if that is poison or uninitialised.
    Freeze,
    Float(FloatOperation),
    /// A function of its operands that is not modelled. The number tells such functions apart.
    Opaque(u32),
    /// A member of a struct that is a value, such as a call's result.
    Part {
        index: u32,
        offset: Option<u32>,
    },

    /// Reserves stack memory.
    Slot {
        size: Option<u64>,
        alignment: u32,
    },
    /// `[base]` for a member, and `[base, index]` otherwise.
    Offset {
        step: Step,
        in_bounds: bool,
    },
    /// `[address]`
    Load(Access),
    /// `[address, value]`
    Store(Access),
    /// `[callee, arguments..]`
    Call(Call),
    /// May write any memory that has escaped and may not return; gives any value.
    Effect,
    Model(Primitive),

    /// The operand is undefined outside the wrapping range `low..end`.
    RequireRange {
        low: u64,
        end: u64,
    },
    RequireNonNull(Requirement),
    RequireAlignment(u32),
    /// The operands are undefined if they are uninitialised.
    RequireSet,
    /// The operands are undefined if they are NaN, or if they are infinite.
    RequireFinite {
        no_nan: bool,
        no_infinity: bool,
    },

    /// Goes to any successor. `must_progress` marks a loop that may be assumed to end.
    Jump {
        must_progress: bool,
    },
    /// `[condition]`, to the first successor if it is true.
    Branch {
        must_progress: bool,
    },
    /// `[value, cases..]`. The first successor is the default, and one for each case follows.
    Switch,
    Return,
    Unreachable,
}

impl Op {
    pub const ZERO: Op = Op::Constant { low: 0, high: 0 };
    pub const JUMP: Op = Op::Jump { must_progress: false };

    /// Whether it only states what its operands must be.
    pub fn is_requirement(self) -> bool {
        matches!(
            self,
            Op::RequireRange { .. }
                | Op::RequireNonNull(_)
                | Op::RequireAlignment(_)
                | Op::RequireSet
                | Op::RequireFinite { .. }
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    pub relation: Relation,
    pub signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Conversion {
    /// Zero-extends, truncates or keeps the bits.
    Unsigned,
    Signed,
    WidenFloat,
    NegateFloat,
    FloatToInteger {
        signed: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FloatOperation {
    Add,
    Subtract,
    Multiply,
    Divide,
    MultiplyAdd,
    Narrow,
    FromInteger {
        signed: bool,
    },
    Floor,
    Ceiling,
    Truncate,
    /// Takes a half away from zero.
    Round,
    RoundToEven,
    SquareRoot,
    Smaller,
    Larger,
    CopySign,
}

/// What follows a member in its struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tail {
    Members,
    /// Bytes that are either padding or one more member.
    Bytes,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// `structure` tells struct types apart.
    Member { offset: u64, structure: u32, tail: Tail },
    /// Indexes an array. One that `is_declared` is part of a global variable's own type.
    Element { size: u64, count: u64, is_declared: bool },
    /// Adds to a pointer.
    Stride { size: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    pub size: Option<u32>,
    pub alignment: u32,
    pub is_volatile: bool,
    pub is_atomic: bool,
    pub tag: Option<TypeTag>,
    pub ghost: Option<Ghost>,
}

impl Access {
    pub const PLAIN: Access =
        Access { size: None, alignment: 0, is_volatile: false, is_atomic: false, tag: None, ghost: None };

    /// Whether a device or another thread may use the memory too.
    pub fn is_shared(self) -> bool {
        self.is_volatile || self.is_atomic
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub writes_memory: bool,
    pub reads_memory: bool,
    pub returns: Returns,
    /// Whether it names its callee, and builtins are on for that name.
    pub may_be_builtin: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Returns {
    Always,
    Maybe,
    Never,
    /// Like `setjmp`.
    Twice,
}

/// Why a pointer must not be null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Requirement {
    /// `this`, or a reference parameter.
    ObjectParameter,
    Parameter,
    ObjectArgument,
    Argument,
    Result,
    /// What a function returns that is declared `returns_nonnull`.
    Returned,
    /// A smart pointer is dereferenced.
    Owner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
}

/// What the source meant by an instruction, where clang's habits or the text tell more than its operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Idiom {
    None,
    /// A shift whose count clang has narrowed to the width of the shifted value.
    NarrowedCount,
    /// The negation in an `abs` that is spelled out.
    AbsoluteValue,
    /// Picks or changes some bits of a word or byte in memory whose other bits need not be set.
    MasksWord,
    /// A shift by whole bytes, which may pack a struct that is all padding into a register.
    MovesBytes,
    /// A copy or fill that assigns or clears an object, and is no call in the source.
    AssignsObject,
    /// An offset that the source subtracts: its index is `0 - n`.
    Subtracts,
    /// The end of a C++ function that should have returned a value.
    FallsOffEnd,
    /// The same, in one that has no other end.
    OnlyEnd,
    /// A read whose value a `return` statement gives.
    Returned,
    /// Part of a model, and not of the program.
    Modelled,
    /// Part of the function behind a [`Idiom::Predicate`], which stands for it.
    InPredicate,
    /// The result of a call such as `p == nullptr` or `v.empty()`, which is a check where it is called.
    Predicate,
    /// A virtual call that `delete` makes.
    Deletes,
    /// A parameter that is the address of the function's own object, which was passed by value or will be returned.
    /// It is never null or misaligned.
    OwnAddress,
    /// The same for an object of the C++ library, which is followed like a variable.
    OwnObject,
}
