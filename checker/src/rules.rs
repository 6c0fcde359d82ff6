//! The undefined-behaviour rules: how each may be used, and the words for it.
//! The encoder builds their conditions. In the wording, `{}` is the rule's subject.

use stack_kinds::Kind;

pub(crate) struct Rule {
    pub kind: Kind,
    pub reach: Reach,
    pub about: About,
    /// The condition under which the instruction is undefined, for `stack-annotate`.
    pub condition: &'static str,
    /// Stands in for a subject that cannot be quoted.
    pub noun: &'static str,
    /// Completes "'check' is always false …".
    pub premise: &'static str,
    pub cause: &'static str,
    /// The words for an operation that is undefined whenever it runs. Without them, it is only a cause.
    pub certain: Option<&'static str>,
}

/// Which checks a rule can decide.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Those that come after it.
    LaterChecks,
    /// Also those with an outcome that leads into it.
    BothWays,
    /// It ends the path, and so dooms whatever leads there.
    EarlierChecks,
}

/// Which values a check must test to be about the rule, and so to be reported by default.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum About {
    Operands,
    Result,
    Either,
    /// The bits of the address, not whether it is null or equals another.
    AddressBits,
}

/// `NAME: kind, reach, about, condition, noun, premise, cause[, certain];`
macro_rules! rules {
    ($($name:ident: $kind:ident, $reach:ident, $about:ident, $condition:literal, $noun:literal,
       $premise:literal, $cause:literal $(, $certain:literal)?;)*) => {$(
        pub(crate) static $name: Rule = Rule {
            kind: Kind::$kind,
            reach: Reach::$reach,
            about: About::$about,
            condition: $condition,
            noun: $noun,
            premise: $premise,
            cause: $cause,
            certain: rules!(@optional $($certain)?),
        };
    )*};
    (@optional) => { None };
    (@optional $text:literal) => { Some($text) };
}

rules! {
    POINTER_WRAPS: PointerOverflow, LaterChecks, Result, "p + x leaves the address space", "the pointer arithmetic",
        "because {} may be assumed not to wrap around", "{} is assumed not to wrap around here";
    POINTER_LEAVES_OBJECT: PointerOverflow, LaterChecks, Result, "p + x leaves its object", "the pointer arithmetic",
        "because {} may be assumed to stay within its object", "{} is assumed to stay within its object here";
    NULL_DEREFERENCE: NullDeref, BothWays, Operands, "p == NULL", "the pointer",
        "once {} has been dereferenced", "{} is dereferenced here", "{} is always null when it is dereferenced here";
    NULL_OFFSET: NullDeref, LaterChecks, Operands, "p == NULL && x != 0", "the pointer",
        "once an address has been formed from {}", "an address is formed from {} here";
    NULL_CALLEE: NullDeref, BothWays, Operands, "f == NULL", "the function pointer",
        "once {} has been called", "{} is called here", "{} is always null when it is called here";
    NULL_OBJECT_PARAMETER: NullDeref, LaterChecks, Operands, "this == NULL || &reference == NULL", "the parameter",
        "because {} always refers to an object", "{} always refers to an object";
    NULL_OBJECT_ARGUMENT: NullDeref, BothWays, Operands, "this == NULL || &reference == NULL", "the pointer",
        "once {} has been used as an object", "{} is used as an object here",
        "{} is always null when it is used as an object here";
    NULL_RESULT: NullDeref, LaterChecks, Operands, "the result is NULL", "the call",
        "because {} never gives null", "{} never gives null";
    NULL_PARAMETER: NullArgument, LaterChecks, Operands, "p == NULL", "the parameter",
        "because {} is declared nonnull", "{} is declared nonnull";
    NULL_ARGUMENT: NullArgument, BothWays, Operands, "p == NULL", "the pointer",
        "once {} has been passed where null is not allowed", "{} is passed here, where null is not allowed",
        "{} is always null here, where null is not allowed";
    SIGNED_OVERFLOW: SignedOverflow, BothWays, Either, "x op y leaves the signed range", "the signed arithmetic",
        "because {} may be assumed not to overflow", "{} is assumed not to overflow here", "{} always overflows here";
    DIVISION_BY_ZERO: DivisionByZero, BothWays, Operands, "y == 0", "the divisor",
        "once {} has been used as a divisor", "{} is used as a divisor here", "{} is always zero in this division";
    OVERSIZED_SHIFT: OversizedShift, BothWays, Either, "y < 0 || y >= width", "the count",
        "once {} has been used as a shift count", "{} is used as a shift count here",
        "{} is always out of range for this shift";
    INDEX_ADDRESS: BufferOverflow, LaterChecks, Operands, "x < 0 || x > ARRAY_SIZE(a)", "this index",
        "once {} has indexed the array", "{} must be within the array here";
    INDEX_ACCESS: BufferOverflow, BothWays, Operands, "x < 0 || x >= ARRAY_SIZE(a)", "this index",
        "once {} has indexed the array", "{} must be within the array here", "{} is always outside the array here";
    TRAILING_INDEX_ACCESS: BufferOverflow, LaterChecks, Operands, "x < 0 || x >= ARRAY_SIZE(a)", "this index",
        "once {} has indexed the array", "{} must be within the array here";
    OBJECT_BOUNDS: BufferOverflow, BothWays, Either, "the access leaves its object", "the object",
        "because the access may be assumed to stay within {}", "this access is assumed to stay within {}",
        "this access always goes outside {}";
    ABS_OVERFLOW: AbsOverflow, BothWays, Either, "x == MIN", "the argument",
        "because {} may be assumed to have an absolute value", "the absolute value of {} is taken here",
        "{} is always the most negative value here, which has no absolute value";
    COPY_OVERLAPS: MemcpyOverlap, BothWays, Operands, "|dst - src| < len", "the destination",
        "because memcpy may assume that {} does not overlap the source",
        "{} is assumed not to overlap the source here", "{} always overlaps the source of this copy";
    USE_AFTER_FREE: UseAfterFree, BothWays, Operands, "alias(p, q) after free(p)", "the pointer",
        "because {} is used after the other pointer is freed", "{} is used here", "{} has always been freed when it is used here";
    USE_AFTER_REALLOC: UseAfterRealloc, BothWays, Operands, "alias(p, q) && realloc(p, n) != NULL", "the pointer",
        "because {} is used after realloc", "{} is used here", "{} has always been replaced by realloc when it is used here";
    DOUBLE_FREE: InvalidFree, BothWays, Operands, "alias(p, q) after free(p)", "the pointer",
        "because {} is freed after the other pointer is", "{} is freed here", "{} has always been freed already here";
    FREE_OF_NON_ALLOCATION: InvalidFree, BothWays, Operands, "p is not the start of an allocation", "the pointer",
        "once {} has been freed", "{} is freed here", "{} is freed here, but is never the start of an allocation";
    MISALIGNED: Misaligned, LaterChecks, AddressBits, "p % alignment != 0", "the pointer",
        "because the access assumes that {} is aligned", "{} is assumed to be aligned here";
    MISALIGNED_OBJECT: Misaligned, LaterChecks, AddressBits, "&reference % alignment != 0", "the object",
        "because {} may be assumed to be aligned for its type", "{} is assumed to be aligned for its type here";
    BUILTIN_ZERO: BuiltinZero, BothWays, Either, "x == 0", "the argument",
        "because counting zeros assumes that {} is not zero", "{} is assumed not to be zero here",
        "{} is always zero here, and its zeros cannot be counted";
    INVALID_VALUE: InvalidValue, LaterChecks, Operands, "x is outside its type's range", "the value",
        "because {} may be assumed to be in its type's range", "{} is read as a bool or enum here";
    FLOAT_CAST: FloatCast, BothWays, Operands, "x is NaN or does not fit", "the value",
        "once {} has been converted to an integer", "{} is converted to an integer here",
        "{} never fits the integer type here";
    UNINITIALISED: Uninitialized, BothWays, Operands, "x has not been set", "the value",
        "because {} may be assumed to have been set", "{} is used here", "{} is always uninitialized when it is used here";
    MISSING_RETURN: MissingReturn, EarlierChecks, Operands, "this is reached", "the function",
        "because {} may be assumed to return a value", "{} ends here without returning a value";
    ENDLESS_LOOP: InfiniteLoop, EarlierChecks, Operands, "the loop repeats with nothing changed", "the loop",
        "because {} may be assumed to end", "{} repeats here with nothing changed";
    STRICT_ALIASING: StrictAliasing, LaterChecks, Result, "a write of another type is seen", "the object",
        "because a write through another type may be assumed not to change {}", "{} is written through another type here";
    USE_AFTER_SCOPE: UseAfterScope, BothWays, Operands, "p's variable is out of scope", "the pointer",
        "because {} may be assumed to point to a live variable", "{} is used here",
        "{} always points to a variable whose scope has ended here";
    CONST_WRITE: ConstWrite, BothWays, Operands, "p points to a constant", "the pointer",
        "because {} may be assumed not to point to a constant", "{} is written through here",
        "this write to {} always changes a constant";
    UNRELATED_POINTERS: UnrelatedPointers, LaterChecks, Operands, "p and q point to different objects", "the comparison",
        "because {} may be assumed to stay within one object", "{} orders two pointers here",
        "{} always orders pointers to different objects";
    BAD_CALL: BadCall, LaterChecks, Operands, "the arguments do not match the definition", "the function",
        "because the call may be assumed to match {}", "{} is called here",
        "this call does not match the definition of {}";
}
