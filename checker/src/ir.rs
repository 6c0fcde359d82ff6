//! The checker's own IR: a compact copy of one function, with C*'s meaning.
//!
//! Arithmetic wraps and null is address zero. What C leaves undefined is kept only as flags, from
//! which the encoder builds conditions. Nothing here is ever folded, so no evidence is lost.

use index_vec::{IndexVec, define_index_type};
use smallvec::SmallVec;
pub use solver_shim::{MAX_WIDTH, Op as Operator};

use crate::program::{FileId, GlobalId, TypeTag};

define_index_type! { pub struct Value = u32; }
define_index_type! { pub struct BlockId = u32; }
define_index_type! {
    /// A scalar variable whose address is never taken.
    pub struct Local = u32;
}
define_index_type! {
    /// The function itself, or one inlined call.
    pub struct FrameId = u32;
}

pub const ENTRY: BlockId = BlockId::from_raw_unchecked(0);
pub const OWN_FRAME: FrameId = FrameId::from_raw_unchecked(0);

#[derive(Clone, Default)]
pub struct Function {
    pub values: IndexVec<Value, Instruction>,
    pub blocks: IndexVec<BlockId, Block>,
    pub locals: IndexVec<Local, Type>,
    pub frames: IndexVec<FrameId, Frame>,
    pub arguments: Vec<Value>,
    /// The arguments that are declared `restrict`.
    pub restricted: Vec<Value>,
    /// The first read of a local that has too many definitions to be followed.
    pub(crate) first_lost_read: Option<Value>,
    operands: Vec<Value>,
}

#[derive(Clone, Default)]
pub struct Block {
    /// Empty until locals are promoted. A phi has one operand for each predecessor, in block order.
    pub phis: Vec<Value>,
    /// Ends with the terminator.
    pub instructions: Vec<Value>,
    pub successors: SmallVec<[BlockId; 4]>,
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub function: GlobalId,
    pub caller: FrameId,
    pub call_position: Option<Position>,
    pub depth: u32,
}

#[derive(Clone, Copy)]
pub struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub position: Option<Position>,
    pub frame: FrameId,
    /// The host's name for the instruction that this came from.
    pub handle: usize,
    /// Whether a sanitizer added it.
    pub is_generated: bool,
    operands: (u32, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub file: FileId,
    pub line: u32,
    /// In bytes from 1; zero if unknown.
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Void,
    Integer(u8),
    Pointer {
        width: u8,
        null_is_valid: bool,
    },
    /// An IEEE binary format, held as its bit pattern.
    Float(u8),
    /// Vectors, aggregates, and integers wider than a term.
    Unmodelled,
}

impl Type {
    pub const BOOL: Type = Type::Integer(1);

    pub fn width(self) -> Option<u32> {
        match self {
            Type::Integer(width) | Type::Pointer { width, .. } | Type::Float(width) => Some(width.into()),
            Type::Void | Type::Unmodelled => None,
        }
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Type::Pointer { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    // These five need not be in a block.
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
    /// Any value.
    Unknown,

    /// Reads a local. Promotion gives it the value read as its operand.
    Get(Local),
    Set(Local),
    Phi(Local),

    Arithmetic {
        operator: Operator,
        must_not_overflow: bool,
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

    /// The operand is undefined outside the wrapping range `low..end`.
    RequireRange {
        low: u64,
        end: u64,
    },
    RequireNonNull(Requirement),
    RequireAlignment(u32),
    /// The operands are undefined if they are uninitialised.
    RequireSet,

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
        matches!(self, Op::RequireRange { .. } | Op::RequireNonNull(_) | Op::RequireAlignment(_) | Op::RequireSet)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub relation: Relation,
    pub signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    Members,
    /// Bytes that are either padding or one more member.
    Bytes,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// `structure` tells struct types apart.
    Member { offset: u64, structure: u32, tail: Tail },
    /// Indexes an array. One that `is_declared` is part of a global variable's own type.
    Element { size: u64, count: u64, is_declared: bool },
    /// Adds to a pointer.
    Stride { size: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub size: Option<u32>,
    pub alignment: u32,
    pub is_volatile: bool,
    pub is_atomic: bool,
    pub tag: Option<TypeTag>,
}

impl Access {
    /// Whether a device or another thread may use the memory too.
    pub fn is_shared(self) -> bool {
        self.is_volatile || self.is_atomic
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub writes_memory: bool,
    pub reads_memory: bool,
    pub returns: Returns,
    /// Whether the library table describes it: builtins are on, and the name and prototype match.
    pub is_library: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    Always,
    Maybe,
    Never,
    /// Like `setjmp`.
    Twice,
}

/// Why a pointer must not be null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requirement {
    /// `this`, or a reference parameter.
    ObjectParameter,
    Parameter,
    ObjectArgument,
    Argument,
    Result,
}

impl Function {
    /// An empty function: no blocks, and only its own frame.
    pub fn new(id: GlobalId, expected_values: usize) -> Function {
        let mut function = Function::default();
        function.values.reserve(expected_values);
        function.operands.reserve(expected_values);
        function.frames.push(Frame { function: id, caller: OWN_FRAME, call_position: None, depth: 0 });
        function
    }

    /// Adds a value without operands, outside any block.
    pub fn add(&mut self, op: Op, ty: Type) -> Value {
        self.values.push(Instruction {
            op,
            ty,
            position: None,
            frame: OWN_FRAME,
            handle: 0,
            is_generated: false,
            operands: (0, 0),
        })
    }

    /// Adds a jump, outside any block, that stands at the same place in the source as `model`.
    pub(crate) fn add_jump(&mut self, model: Value) -> Value {
        self.values.push(Instruction { op: Op::JUMP, ty: Type::Void, operands: (0, 0), ..self.values[model] })
    }

    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        let (start, end) = self.values[value].operands;
        &self.operands[start as usize..end as usize]
    }

    pub(crate) fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        let (start, end) = self.values[value].operands;
        &mut self.operands[start as usize..end as usize]
    }

    #[inline]
    pub fn set_operands(&mut self, value: Value, operands: impl IntoIterator<Item = Value>) {
        let start = self.operands.len() as u32;
        self.operands.extend(operands);
        self.values[value].operands = (start, self.operands.len() as u32);
    }

    #[inline]
    pub(crate) fn op(&self, value: Value) -> Op {
        self.values[value].op
    }

    pub(crate) fn terminator(&self, block: BlockId) -> Value {
        *self.blocks[block].instructions.last().expect("a block ends with a terminator")
    }

    /// What `value` is, seen through reads of promoted locals.
    pub(crate) fn definition(&self, value: Value) -> Value {
        match (self.op(value), self.operands(value)) {
            (Op::Get(_), &[definition]) => definition,
            _ => value,
        }
    }

    /// The function that `value` calls, if it is a call and that is known.
    pub(crate) fn callee(&self, value: Value) -> Option<GlobalId> {
        let Op::Call(_) = self.op(value) else { return None };
        match self.op(self.definition(self.operands(value)[0])) {
            Op::Global { id, offset: 0 } => Some(id),
            _ => None,
        }
    }

    /// The inlined calls that lead to `value`, innermost first.
    pub(crate) fn inlining_chain(&self, value: Value) -> impl Iterator<Item = &Frame> {
        let frames = std::iter::successors(Some(self.values[value].frame), |&frame| Some(self.frames[frame].caller));
        frames.take_while(|&frame| frame != OWN_FRAME).map(|frame| &self.frames[frame])
    }

    /// Where the function's own text has `value`, or the call that leads to it.
    pub(crate) fn own_position(&self, value: Value) -> Option<Position> {
        self.inlining_chain(value).last().map_or(self.values[value].position, |frame| frame.call_position)
    }

    /// Every instruction, in block order.
    pub(crate) fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| &block.instructions).copied()
    }
}
