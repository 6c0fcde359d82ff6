//! Writes terms and queries as SMT-LIB. A condition is a bit-vector of width one there too.

use crate::op::Op;
use crate::semantics::mask;
use crate::term::{Term, Terms};

impl Terms {
    /// A script that asks whether all `conditions` can be true together.
    pub fn query_as_smtlib(&self, conditions: &[Term]) -> String {
        let assertions: String =
            conditions.iter().map(|&condition| format!("(assert (= {} #b1))\n", self.name(condition))).collect();
        format!("(set-logic QF_BV)\n{}{assertions}(check-sat)\n", self.definitions(conditions))
    }

    /// A line for each term under `roots` that is no constant, oldest first.
    pub fn definitions(&self, roots: &[Term]) -> String {
        let mut lines = Vec::new();
        self.walk(roots, |term| {
            let (name, width, (low, high)) = (self.name(term), self.width(term), self.bounds(term).unsigned);
            match self.op(term) {
                Op::Constant => {}
                Op::Variable => {
                    if (low, high) != (0, mask(width)) {
                        lines.push(format!(
                            "(assert (and (bvule (_ bv{low} {width}) {name}) (bvule {name} (_ bv{high} {width}))))\n"
                        ));
                    }
                    lines.push(format!("(declare-const {name} (_ BitVec {width}))\n"));
                }
                _ => lines.push(format!("(define-fun {name} () (_ BitVec {width}) {})\n", self.application(term))),
            }
            self.operands(term)
        });
        lines.into_iter().rev().collect()
    }

    /// A constant, or the name that [`Self::definitions`] gives to a term.
    pub fn name(&self, term: Term) -> String {
        self.as_constant(term)
            .map_or_else(|| format!("t{}", term.index()), |value| format!("(_ bv{value} {})", self.width(term)))
    }

    fn application(&self, term: Term) -> String {
        let operands: Vec<String> = self.operands(term).iter().map(|&operand| self.name(operand)).collect();
        let (width, from) = (self.width(term), self.width(self.operands(term)[0]));
        let apply = |name: &str| format!("({name} {})", operands.join(" "));
        let as_bit = |condition: String| format!("(ite {condition} #b1 #b0)");
        // The result differs from the one that twice as many bits give.
        let overflows = |name: &str, extend: &str| {
            let wide = |narrow: &str| format!("((_ {extend} {from}) {narrow})");
            as_bit(format!("(distinct {} ({name} {} {}))", wide(&apply(name)), wide(&operands[0]), wide(&operands[1])))
        };
        match self.op(term) {
            Op::Constant | Op::Variable => unreachable!("leaves have no operands"),
            Op::ZeroExtend => apply(&format!("(_ zero_extend {})", width - from)),
            Op::SignExtend => apply(&format!("(_ sign_extend {})", width - from)),
            Op::Truncate => apply(&format!("(_ extract {} 0)", width - 1)),
            Op::Not => apply("bvnot"),
            Op::And => apply("bvand"),
            Op::Or => apply("bvor"),
            Op::Xor => apply("bvxor"),
            Op::Add => apply("bvadd"),
            Op::Sub => apply("bvsub"),
            Op::Mul => apply("bvmul"),
            Op::UDiv => apply("bvudiv"),
            Op::SDiv => apply("bvsdiv"),
            Op::URem => apply("bvurem"),
            Op::SRem => apply("bvsrem"),
            Op::Shl => apply("bvshl"),
            Op::LShr => apply("bvlshr"),
            Op::AShr => apply("bvashr"),
            Op::Eq => as_bit(apply("=")),
            Op::Ult => as_bit(apply("bvult")),
            Op::Slt => as_bit(apply("bvslt")),
            Op::SignedAddOverflows => overflows("bvadd", "sign_extend"),
            Op::SignedSubOverflows => overflows("bvsub", "sign_extend"),
            Op::SignedMulOverflows => overflows("bvmul", "sign_extend"),
            Op::UnsignedMulOverflows => overflows("bvmul", "zero_extend"),
            Op::Ite => format!("(ite (= {} #b1) {} {})", operands[0], operands[1], operands[2]),
        }
    }
}
