//! The concrete input for which a check was meant to fire, in the source's names.

use rustc_hash::FxHashMap;
use solver_shim::{Op as TermOp, Term, mask, sign_bit, to_signed};
use stack_kinds::Kind;

use crate::encode::{Encoding, Hazard};
use crate::execution::Execution;
use crate::ir::{Conversion, Op, Operator, Type, Value};
use crate::source::Names;
use crate::unit::Unit;

const MOST_INPUTS: usize = 6;
/// How many terms of the check and its causes are searched for inputs.
const MOST_TERMS: usize = 200;

/// The values of the function's own code that have each term, in order.
pub(super) struct Holders(FxHashMap<Term, Vec<Value>>);

impl Holders {
    pub fn new(unit: &Unit, encoding: &Encoding) -> Holders {
        let mut holders: FxHashMap<Term, Vec<Value>> = FxHashMap::default();
        for value in unit.function.arguments.iter().copied().chain(unit.function.instructions()) {
            // A constant, and an expression that only happens to come out as one of its parts, name nothing.
            let is_computed = matches!(unit.function.op(value), Op::Offset { .. } | Op::Arithmetic { .. });
            let is_own = |&term: &Term| match encoding.terms.op(term) {
                TermOp::Constant => false,
                TermOp::Variable | TermOp::Ite => !is_computed,
                _ => true,
            };
            if let Some(term) = encoding.values[value].filter(is_own).filter(|_| !unit.is_inlined(value)) {
                holders.entry(term).or_default().push(value);
            }
        }
        Holders(holders)
    }

    /// A value with this term and its name. A parameter is best, and then a variable.
    pub fn name(&self, unit: &Unit, names: &Names, term: Term) -> Option<(Value, String)> {
        let holders = self.0.get(&term)?;
        let is_variable = |&value: &Value| match unit.function.op(value) {
            Op::Get(local) => names.of_local(local).is_some(),
            op => op == Op::Argument,
        };
        let mut ranked = holders.iter().copied().filter(is_variable).chain(holders.iter().copied()).take(32);
        ranked.find_map(|value| Some((value, names.spell(value)?)))
    }
}

/// Like `x = 2147483647, y = 1`; `None` if no input has a name.
pub(super) fn describe(
    unit: &Unit,
    encoding: &Encoding,
    (names, holders): (&Names, &Holders),
    (goal, model): (&[Term], &mut Execution),
    causes: &[Hazard],
) -> Option<String> {
    let (terms, function) = (&encoding.terms, unit.function);
    let (mut unknowns, mut bounds, mut visited) = (Vec::new(), Vec::new(), 0);
    let roots: Vec<Term> = goal.iter().copied().chain(causes.iter().map(|cause| cause.undefined)).collect();
    let is_merged = |(value, _): (Value, String)| matches!(function.op(function.definition(value)), Op::Phi(_));
    let is_variable = |term| holders.name(unit, names, term).is_some_and(is_merged);
    terms.walk(&roots, |term| {
        visited += 1;
        match (terms.op(term), terms.operands(term)) {
            (TermOp::Variable, _) => unknowns.push(term),
            // A variable that was set on several paths says more than all that went into it.
            (TermOp::Ite, _) if is_variable(term) => {
                unknowns.push(term);
                return &[];
            }
            (TermOp::Ult, &[limit, _]) => bounds.extend(terms.as_constant(limit).map(|limit| limit.wrapping_add(1))),
            _ => {}
        }
        if visited < MOST_TERMS { terms.operands(term) } else { &[] }
    });
    unknowns.reverse();
    // The parameters that steer the way here belong to the input too.
    let tested = unknowns.len();
    let arguments = function.arguments.iter().filter_map(|&argument| encoding.values[argument]);
    unknowns.extend(arguments.filter(|argument| !unknowns.contains(argument)).collect::<Vec<_>>());

    let overflows = causes.iter().any(|cause| cause.rule.kind == Kind::SignedOverflow);
    let mut inputs = Vec::new();
    for (index, &unknown) in unknowns.iter().enumerate() {
        let Some((value, name)) = holders.name(unit, names, unknown).filter(|_| model.value(unknown).is_some()) else {
            continue;
        };
        let is_address = matches!(function.op(function.definition(value)), Op::Slot { .. } | Op::Global { .. });
        if is_address || inputs.len() == MOST_INPUTS || inputs.iter().any(|(_, _, other, _)| *other == name) {
            continue;
        }
        let (ty, width) = (function.values[value].ty, terms.width(unknown));
        let extremes = [sign_bit(width) - 1, sign_bit(width), mask(width)];
        let plain = match ty {
            Type::Float(_) => Vec::new(),
            Type::Pointer { .. } => vec![0x1000, 0, 0x1001, mask(width)],
            _ if index >= tested => vec![0, 1, 2, 16, 256, 4096, mask(width)],
            // A value that a loop has doubled is a power of two.
            _ if encoding.recurrences.contains_key(&unknown) => {
                [&[0, 1, sign_bit(width) >> 1][usize::from(!overflows) * 3..], &bounds, &extremes].concat()
            }
            _ if overflows => [&[0, 1][..], &extremes].concat(),
            _ => [&[0, 1][..], &bounds, &extremes].concat(),
        };
        // Values that must be equal can only move together.
        let equal: Vec<Term> =
            unknowns[index..].iter().copied().filter(|&other| model.value(other) == model.value(unknown)).collect();
        let _ = [&[unknown][..], &equal]
            .into_iter()
            .any(|group| plain.iter().any(|candidate| model.try_value(group, candidate & mask(width))));
        inputs.push((unknown, ty, name, index < tested));
    }
    let shown = inputs.into_iter().filter_map(|(unknown, ty, name, is_tested)| {
        let bits = model.value(unknown)?;
        let text = match ty {
            Type::Pointer { .. } if bits == 0 => "NULL".to_owned(),
            Type::Pointer { .. } if is_tested => format!("{bits:#x}"),
            Type::Pointer { .. } => return None,
            Type::Float(32) => format!("{:?}", f32::from_bits(bits as u32)),
            Type::Float(64) => format!("{:?}", f64::from_bits(bits as u64)),
            Type::Float(_) => format!("the bits {bits:#x}"),
            _ if is_signed(unit, encoding, Some(unknown)) => to_signed(terms.width(unknown), bits).to_string(),
            _ => bits.to_string(),
        };
        Some(format!("{name} = {text}"))
    });
    Some(shown.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
}

/// The IR has no signed types, so this goes by what is done with the value.
pub(super) fn is_signed(unit: &Unit, encoding: &Encoding, term: Option<Term>) -> bool {
    let function = unit.function;
    function.instructions().any(|user| {
        let treats_as_signed = match function.op(user) {
            Op::Arithmetic { operator, must_not_overflow } => {
                must_not_overflow || matches!(operator, Operator::SDiv | Operator::SRem)
            }
            Op::Compare(comparison) => comparison.signed,
            Op::Convert(conversion) => conversion == Conversion::Signed,
            _ => unit.role(user) == Some(crate::library::Role::Abs),
        };
        treats_as_signed && function.operands(user).iter().any(|&operand| encoding.values[operand] == term)
    })
}
