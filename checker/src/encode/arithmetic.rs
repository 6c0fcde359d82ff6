//! Integer operations, comparisons and conversions.

use smallvec::smallvec;
use solver_shim::{Term, sign_bit};

use super::{Computation, Encoder, Meaning};
use crate::ir::{Comparison, Conversion, Op, Operator, Relation, Type, Value};
use crate::rules;

impl Encoder<'_> {
    pub(super) fn arithmetic(
        &mut self,
        operator: Operator,
        must_not_overflow: bool,
        operands: &[Value],
    ) -> Option<Term> {
        use Operator::*;
        let (left, right) = (operands[0], operands[1]);
        // A bit-field is read and written by masking a word whose other bits need not be set.
        let masks_word =
            matches!(operator, And | Shl | LShr | AShr) && matches!(self.unit.function.op(left), Op::Load(_));
        let y = self.used(right)?;
        // Big-endian ABIs pass a small struct, which may be all padding, in the high bytes of a register.
        let moves_bytes =
            matches!(operator, Shl | LShr) && self.out.terms.as_constant(y).is_some_and(|bits| bits % 8 == 0);
        if moves_bytes && !masks_word {
            self.unset[self.current] = self.unset[left];
        }
        let x = if masks_word || moves_bytes { self.term(left)? } else { self.used(left)? };
        let terms = &mut self.out.terms;
        let (result, width) = (terms.binary(operator, x, y), terms.width(x));
        match operator {
            Add | Sub | Mul if must_not_overflow => {
                let overflows = self.overflows(operator, true, x, y);
                match self.absolute_value_argument() {
                    Some(argument) => self.hazard_of_result(&rules::ABS_OVERFLOW, argument, overflows, &[y], result),
                    None => self.hazard_of_result(&rules::SIGNED_OVERFLOW, self.current, overflows, &[x, y], result),
                }
            }
            UDiv | URem | SDiv | SRem => {
                let by_zero = terms.is_zero(y);
                self.hazard(&rules::DIVISION_BY_ZERO, right, by_zero, &[y]);
                if matches!(operator, SDiv | SRem) {
                    let terms = &mut self.out.terms;
                    let (smallest, minus_one) =
                        (terms.with_constant(Eq, x, sign_bit(width)), terms.with_constant(Eq, y, u128::MAX));
                    let overflows = terms.and(smallest, minus_one);
                    self.hazard_of_result(&rules::SIGNED_OVERFLOW, self.current, overflows, &[x, y], result);
                }
            }
            Shl | LShr | AShr => {
                let subject = self.untruncated_count(right).unwrap_or(right);
                let count = self.term(subject).unwrap_or(y);
                let oversized = self.out.terms.exceeds(count, (width - 1).into());
                self.hazard_of_result(&rules::OVERSIZED_SHIFT, subject, oversized, &[count], result);
            }
            And | Or if width == 1 => return Some(self.check(None, result, [x, y])),
            _ => {}
        }
        Some(result)
    }

    /// Clang narrows a shift count to the width of the shifted value, at the shift's own position.
    fn untruncated_count(&self, count: Value) -> Option<Value> {
        let function = self.unit.function;
        let position = function.values[count].position?;
        let is_implicit = function.op(count) == Op::Convert(Conversion::Unsigned)
            && function.values[self.current].position == Some(position)
            && matches!(self.unit.byte_at(position), Some(b'<' | b'>'));
        is_implicit.then(|| function.operands(count)[0])
    }

    /// Clang 16 writes `abs(x)` as `0 - x`, a test of `x` and a select, all at one position.
    fn absolute_value_argument(&self) -> Option<Value> {
        let function = self.unit.function;
        let (select, operands) = (self.current + 2, function.operands(self.current));
        let is_abs = function.op(operands[0]) == Op::ZERO
            && function.values.get(select).is_some_and(|select| select.op == Op::Select)
            && function.operands(select)[1..] == [self.current, operands[1]];
        is_abs.then_some(operands[1])
    }

    pub(super) fn overflows(&mut self, operator: Operator, signed: bool, x: Term, y: Term) -> Term {
        let terms = &mut self.out.terms;
        match (operator, signed) {
            (Operator::Add, true) => terms.binary(Operator::SignedAddOverflows, x, y),
            (Operator::Sub, true) => terms.binary(Operator::SignedSubOverflows, x, y),
            (_, true) => terms.binary(Operator::SignedMulOverflows, x, y),
            (Operator::Add, false) => {
                let sum = terms.binary(Operator::Add, x, y);
                terms.binary(Operator::Ult, sum, x)
            }
            (Operator::Sub, false) => terms.binary(Operator::Ult, x, y),
            (_, false) => terms.binary(Operator::UnsignedMulOverflows, x, y),
        }
    }

    pub(super) fn compare(&mut self, Comparison { relation, signed }: Comparison, operands: &[Value]) -> Option<Term> {
        let (x, y) = (self.used(operands[0])?, self.used(operands[1])?);
        if self.unit.function.values[operands[0]].ty.is_pointer() {
            self.relate_objects(relation, x, y);
        }
        let less = if signed { Operator::Slt } else { Operator::Ult };
        let (operator, left, right, holds) = match relation {
            Relation::Equal => (Operator::Eq, x, y, true),
            Relation::Unequal => (Operator::Eq, x, y, false),
            Relation::Less => (less, x, y, true),
            Relation::AtLeast => (less, x, y, false),
            Relation::Greater => (less, y, x, true),
            Relation::AtMost => (less, y, x, false),
        };
        let test = self.out.terms.binary(operator, left, right);
        let condition = self.out.terms.literal(test, holds);
        Some(self.check(None, condition, [x, y]))
    }

    pub(super) fn convert(&mut self, conversion: Conversion, operand: Value) -> Option<Term> {
        let ty = self.unit.function.values[self.current].ty;
        let (from, width) = (self.term(operand)?, ty.width()?);
        self.unset[self.current] = self.unset[operand];
        match conversion {
            // This is how a `bool` variable is read.
            Conversion::Unsigned if ty == Type::BOOL => {
                let bit = self.out.terms.resize_unsigned(from, 1);
                Some(self.check(None, bit, [bit, Term::FALSE]))
            }
            Conversion::Unsigned => Some(self.out.terms.resize_unsigned(from, width)),
            Conversion::Signed => Some(self.out.terms.resize_signed(from, width)),
            Conversion::WidenFloat => Some(self.widen_float(from, width)),
            Conversion::NegateFloat => Some(self.out.terms.with_constant(Operator::Xor, from, sign_bit(width))),
            Conversion::FloatToInteger { signed } => self.float_to_integer(operand, width, signed),
        }
    }

    pub(super) fn opaque_operation(&mut self, function: u32, operands: &[Value]) -> Option<Term> {
        if operands.iter().any(|&operand| self.used(operand).is_none()) {
            self.out.unmodelled.get_or_insert(self.current);
        }
        let arguments = self.arguments(operands)?;
        self.result(Meaning::Opaque(function, arguments))
    }

    pub(super) fn require_range(&mut self, value: Value, low: u64, end: u64) -> Option<()> {
        let term = self.term(value)?;
        let terms = &mut self.out.terms;
        let above_low = terms.with_constant(Operator::Sub, term, low.into());
        let span = u128::from(end.wrapping_sub(low).wrapping_sub(1)) & solver_shim::mask(terms.width(term));
        let outside = terms.exceeds(above_low, span);
        self.hazard(&rules::INVALID_VALUE, value, outside, &[term]).map(drop)
    }

    pub(super) fn absolute_value(&mut self, argument: Value, is_checked: bool) -> Option<Term> {
        let x = self.used(argument)?;
        let terms = &mut self.out.terms;
        let (negative, negated) = (terms.is_negative(x), terms.negate(x));
        let result = terms.ite(negative, negated, x);
        if is_checked {
            let smallest = terms.with_constant(Operator::Eq, x, sign_bit(terms.width(x)));
            self.hazard_of_result(&rules::ABS_OVERFLOW, argument, smallest, &[x], result);
        }
        Some(result)
    }

    pub(super) fn count_ones(&mut self, argument: Value) -> Option<Term> {
        let x = self.used(argument)?;
        let bits = self.out.terms.width(x);
        Some(self.result_in(bits, 0..=bits.into(), Meaning::Computed(Computation::CountOnes, smallvec![x])))
    }

    /// The count is the width for zero, and otherwise some smaller number.
    pub(super) fn count_zeros(&mut self, arguments: &[Value], leading: bool, is_checked: bool) -> Option<Term> {
        let x = self.used(arguments[0])?;
        let bits = self.out.terms.width(x);
        let meaning = Meaning::Computed(Computation::CountZeros { leading }, smallvec![x]);
        let fewer = self.result_in(bits, 0..=(bits - 1).into(), meaning);
        let terms = &mut self.out.terms;
        let (is_zero, width) = (terms.is_zero(x), terms.constant(bits, bits.into()));
        let result = terms.ite(is_zero, width, fewer);
        if is_checked {
            self.hazard_of_result(&rules::BUILTIN_ZERO, arguments[0], is_zero, &[x], result);
        }
        Some(result)
    }
}
