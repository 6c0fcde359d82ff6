//! The operators of terms.

/// Operators, with SMT-LIB's meaning: arithmetic wraps, and division and shifts are total.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant,
    Variable,
    Not,
    ZeroExtend,
    SignExtend,
    Truncate,
    And,
    Or,
    Xor,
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
    Eq,
    Ult,
    Slt,
    SignedAddOverflows,
    SignedSubOverflows,
    SignedMulOverflows,
    UnsignedMulOverflows,
    Ite,
}

impl Op {
    #[inline]
    pub fn arity(self) -> usize {
        match self {
            Op::Constant | Op::Variable => 0,
            Op::Not | Op::ZeroExtend | Op::SignExtend | Op::Truncate => 1,
            Op::Ite => 3,
            _ => 2,
        }
    }

    /// Whether the result is one bit wide whatever the operands are.
    pub fn is_predicate(self) -> bool {
        use Op::*;
        matches!(
            self,
            Eq | Ult | Slt | SignedAddOverflows | SignedSubOverflows | SignedMulOverflows | UnsignedMulOverflows
        )
    }

    pub(crate) fn commutes(self) -> bool {
        use Op::*;
        matches!(self, And | Or | Xor | Add | Mul | Eq | SignedAddOverflows | SignedMulOverflows | UnsignedMulOverflows)
    }
}
