//! The words for operations and types. The printer and the parser both go through them, and so cannot disagree.

use crate::model::{Ghost, Primitive};
use crate::op::{
    Access, Call, Comparison, Conversion, FloatOperation, Idiom, Local, Op, Operator, Relation, Requirement, Returns,
    Step, Tail,
};
use crate::symbols::{Global, GlobalId, Type, TypeTag};

/// Writes each field that it is shown, or else reads it.
pub(crate) trait Fields {
    /// `name=number`, left out for none.
    fn optional(&mut self, name: &str, number: &mut Option<u64>);

    /// One of some words, left out if that is empty.
    fn choice<T: Copy + PartialEq>(&mut self, value: &mut T, words: &[(T, &str)]);

    fn flag(&mut self, name: &str, flag: &mut bool) {
        self.choice(flag, &[(false, ""), (true, name)]);
    }

    /// Left out for zero.
    fn number<T: Copy + Into<u64> + TryFrom<u64>>(&mut self, name: &str, number: &mut T) {
        let mut wide = Some((*number).into()).filter(|&wide| wide != 0);
        self.optional(name, &mut wide);
        *number = T::try_from(wide.unwrap_or(0)).unwrap_or(*number);
    }

    fn narrow(&mut self, name: &str, number: &mut Option<u32>) {
        let mut wide = number.map(u64::from);
        self.optional(name, &mut wide);
        *number = wide.and_then(|wide| wide.try_into().ok());
    }

    fn index(&mut self, name: &str, index: u32) -> usize {
        let mut given = Some(index);
        self.narrow(name, &mut given);
        given.unwrap_or(0) as usize
    }
}

const LOCAL: Local = Local::from_raw_unchecked(0);

/// Each operation's name, and one of its sort.
pub(crate) const OPS: [(&str, Op); 36] = [
    ("constant", Op::ZERO),
    ("address", Op::Global { id: GlobalId::from_raw_unchecked(0), offset: 0 }),
    ("argument", Op::Argument),
    ("uninitialised", Op::Uninitialised),
    ("undef", Op::Undef),
    ("poison", Op::Poison),
    ("unknown", Op::Unknown),
    ("get", Op::Get(LOCAL)),
    ("set", Op::Set(LOCAL)),
    ("phi", Op::Phi(LOCAL)),
    (
        "integer",
        Op::Arithmetic { operator: Operator::Add, must_not_overflow: false, must_not_wrap: false, is_exact: false },
    ),
    ("compare", Op::Compare(Comparison { relation: Relation::Equal, signed: false })),
    ("compare-floats", Op::CompareFloats(0)),
    ("convert", Op::Convert(Conversion::Unsigned)),
    ("select", Op::Select),
    ("freeze", Op::Freeze),
    ("float", Op::Float(FloatOperation::Add)),
    ("opaque", Op::Opaque(0)),
    ("part", Op::Part { index: 0, offset: None }),
    ("slot", Op::Slot { size: None, alignment: 0 }),
    ("offset", Op::Offset { step: Step::Stride { size: 0 }, in_bounds: false }),
    ("load", Op::Load(Access::PLAIN)),
    ("store", Op::Store(Access::PLAIN)),
    (
        "call",
        Op::Call(Call { writes_memory: false, reads_memory: false, returns: Returns::Always, may_be_builtin: false }),
    ),
    ("effect", Op::Effect),
    ("model", Op::Model(Primitive::Any)),
    ("require-range", Op::RequireRange { low: 0, end: 0 }),
    ("require-non-null", Op::RequireNonNull(Requirement::Parameter)),
    ("require-alignment", Op::RequireAlignment(0)),
    ("require-set", Op::RequireSet),
    ("require-finite", Op::RequireFinite { no_nan: false, no_infinity: false }),
    ("jump", Op::JUMP),
    ("branch", Op::Branch { must_progress: false }),
    ("switch", Op::Switch),
    ("return", Op::Return),
    ("unreachable", Op::Unreachable),
];

pub(crate) fn op_fields(op: &mut Op, fields: &mut impl Fields) {
    match op {
        Op::Constant { low, high } => {
            fields.number("value", low);
            fields.number("high", high);
        }
        Op::Global { id, offset } => {
            let mut bits = offset.cast_unsigned();
            *id = fields.index("global", id.raw()).into();
            fields.number("offset", &mut bits);
            *offset = bits.cast_signed();
        }
        Op::Get(local) | Op::Set(local) | Op::Phi(local) => *local = fields.index("local", local.raw()).into(),
        Op::Arithmetic { operator, must_not_overflow, must_not_wrap, is_exact } => {
            fields.choice(operator, OPERATORS);
            fields.flag("nsw", must_not_overflow);
            fields.flag("nuw", must_not_wrap);
            fields.flag("exact", is_exact);
        }
        Op::Compare(Comparison { relation, signed }) => {
            fields.choice(relation, RELATIONS);
            fields.flag("signed", signed);
        }
        Op::CompareFloats(relations) => fields.number("relations", relations),
        Op::Convert(conversion) => fields.choice(conversion, CONVERSIONS),
        Op::Float(operation) => fields.choice(operation, FLOAT_OPERATIONS),
        Op::Opaque(number) => fields.number("number", number),
        Op::Part { index, offset } => {
            fields.number("index", index);
            fields.narrow("offset", offset);
        }
        Op::Slot { size, alignment } => {
            fields.optional("size", size);
            fields.number("align", alignment);
        }
        Op::Offset { step, in_bounds } => {
            step_fields(step, fields);
            fields.flag("in-bounds", in_bounds);
        }
        Op::Load(access) | Op::Store(access) => {
            let mut tag = access.tag.map(TypeTag::raw);
            fields.narrow("size", &mut access.size);
            fields.number("align", &mut access.alignment);
            fields.flag("volatile", &mut access.is_volatile);
            fields.flag("atomic", &mut access.is_atomic);
            fields.narrow("tag", &mut tag);
            fields.choice(&mut access.ghost, GHOSTS);
            access.tag = tag.map(TypeTag::from_raw);
        }
        Op::Model(primitive) => fields.choice(primitive, PRIMITIVES),
        Op::Call(call) => {
            fields.flag("reads", &mut call.reads_memory);
            fields.flag("writes", &mut call.writes_memory);
            fields.choice(&mut call.returns, RETURNS);
            fields.flag("builtin", &mut call.may_be_builtin);
        }
        Op::RequireRange { low, end } => {
            fields.number("low", low);
            fields.number("end", end);
        }
        Op::RequireFinite { no_nan, no_infinity } => {
            fields.flag("nnan", no_nan);
            fields.flag("ninf", no_infinity);
        }
        Op::RequireNonNull(requirement) => fields.choice(requirement, REQUIREMENTS),
        Op::RequireAlignment(alignment) => fields.number("align", alignment),
        Op::Jump { must_progress } | Op::Branch { must_progress } => fields.flag("must-progress", must_progress),
        Op::Argument
        | Op::Uninitialised
        | Op::Undef
        | Op::Poison
        | Op::Unknown
        | Op::Select
        | Op::Freeze
        | Op::Effect => {}
        Op::RequireSet | Op::Switch | Op::Return | Op::Unreachable => {}
    }
}

fn step_fields(step: &mut Step, fields: &mut impl Fields) {
    let (mut structure, mut count, mut bytes) = match *step {
        Step::Member { structure, offset, .. } => (Some(structure), None, offset),
        Step::Element { size, count, .. } => (None, Some(count), size),
        Step::Stride { size } => (None, None, size),
    };
    let mut tail = if let Step::Member { tail, .. } = *step { tail } else { Tail::Members };
    let mut is_declared = matches!(step, Step::Element { is_declared: true, .. });
    fields.narrow("struct", &mut structure);
    fields.optional("count", &mut count);
    fields.number("bytes", &mut bytes);
    fields.choice(&mut tail, &[(Tail::Members, ""), (Tail::Bytes, "before-bytes"), (Tail::Nothing, "last")]);
    fields.flag("declared", &mut is_declared);
    *step = match (structure, count) {
        (Some(structure), _) => Step::Member { offset: bytes, structure, tail },
        (None, Some(count)) => Step::Element { size: bytes, count, is_declared },
        (None, None) => Step::Stride { size: bytes },
    };
}

pub(crate) fn global_fields(global: &mut Global, fields: &mut impl Fields) {
    fields.optional("size", &mut global.size);
    fields.number("align", &mut global.alignment);
    fields.flag("constant", &mut global.is_constant);
    fields.flag("opaque", &mut global.is_opaque);
    fields.flag("distinct", &mut global.is_distinct);
    fields.flag("external", &mut global.is_external);
    fields.flag("static", &mut global.is_static);
    fields.flag("unseen", &mut global.is_unseen);
    fields.flag("never-written", &mut global.is_never_written);
}

pub(crate) fn type_name(ty: Type) -> String {
    match ty {
        Type::Void => "void".into(),
        Type::Integer(width) => format!("i{width}"),
        Type::Pointer { width, null_is_valid } => format!("{}{width}", if null_is_valid { 'a' } else { 'p' }),
        Type::Float(width) => format!("f{width}"),
        Type::Unmodelled => "other".into(),
    }
}

pub(crate) fn named_type(name: &str) -> Option<Type> {
    let width = name.get(1..).and_then(|digits| digits.parse().ok()).unwrap_or(0);
    let pointer = |null_is_valid| Type::Pointer { width, null_is_valid };
    let types = [Type::Void, Type::Unmodelled, Type::Integer(width), Type::Float(width), pointer(false), pointer(true)];
    types.into_iter().find(|&ty| type_name(ty) == name)
}

const OPERATORS: &[(Operator, &str)] = &[
    (Operator::Add, "add"),
    (Operator::Sub, "sub"),
    (Operator::Mul, "mul"),
    (Operator::UDiv, "udiv"),
    (Operator::SDiv, "sdiv"),
    (Operator::URem, "urem"),
    (Operator::SRem, "srem"),
    (Operator::Shl, "shl"),
    (Operator::LShr, "lshr"),
    (Operator::AShr, "ashr"),
    (Operator::And, "and"),
    (Operator::Or, "or"),
    (Operator::Xor, "xor"),
];

const RELATIONS: &[(Relation, &str)] = &[
    (Relation::Equal, "=="),
    (Relation::Unequal, "!="),
    (Relation::Less, "<"),
    (Relation::AtMost, "<="),
    (Relation::Greater, ">"),
    (Relation::AtLeast, ">="),
];

const CONVERSIONS: &[(Conversion, &str)] = &[
    (Conversion::Unsigned, "unsigned"),
    (Conversion::Signed, "signed"),
    (Conversion::WidenFloat, "widen"),
    (Conversion::NegateFloat, "negate"),
    (Conversion::FloatToInteger { signed: true }, "to-signed"),
    (Conversion::FloatToInteger { signed: false }, "to-unsigned"),
];

const FLOAT_OPERATIONS: &[(FloatOperation, &str)] = &[
    (FloatOperation::Add, "add"),
    (FloatOperation::Subtract, "subtract"),
    (FloatOperation::Multiply, "multiply"),
    (FloatOperation::Divide, "divide"),
    (FloatOperation::MultiplyAdd, "multiply-add"),
    (FloatOperation::Narrow, "narrow"),
    (FloatOperation::Floor, "floor"),
    (FloatOperation::Ceiling, "ceiling"),
    (FloatOperation::Truncate, "truncate"),
    (FloatOperation::Round, "round"),
    (FloatOperation::RoundToEven, "round-to-even"),
    (FloatOperation::SquareRoot, "square-root"),
    (FloatOperation::Smaller, "smaller"),
    (FloatOperation::Larger, "larger"),
    (FloatOperation::CopySign, "copy-sign"),
    (FloatOperation::FromInteger { signed: true }, "from-signed"),
    (FloatOperation::FromInteger { signed: false }, "from-unsigned"),
];

const RETURNS: &[(Returns, &str)] = &[
    (Returns::Always, ""),
    (Returns::Maybe, "may-not-return"),
    (Returns::Never, "never-returns"),
    (Returns::Twice, "returns-twice"),
];

const REQUIREMENTS: &[(Requirement, &str)] = &[
    (Requirement::ObjectParameter, "object-parameter"),
    (Requirement::Parameter, "parameter"),
    (Requirement::ObjectArgument, "object-argument"),
    (Requirement::Argument, "argument"),
    (Requirement::Result, "result"),
    (Requirement::Returned, "returned-pointer"),
    (Requirement::Owner, "owner"),
];

const GHOSTS: &[(Option<Ghost>, &str)] = &[
    (None, ""),
    (Some(Ghost::Owned), "owned"),
    (Some(Ghost::Size), "container-size"),
    (Some(Ghost::Elements), "elements"),
    (Some(Ghost::First), "first"),
    (Some(Ghost::Engaged), "engaged"),
    (Some(Ghost::Length), "length"),
    (Some(Ghost::Position), "position"),
];

const PRIMITIVES: &[(Primitive, &str)] = &[
    (Primitive::RequireContents, "require-contents"),
    (Primitive::RequireValue, "require-value"),
    (Primitive::RequireError, "require-error"),
    (Primitive::RequireElement, "require-element"),
    (Primitive::RequireIndex, "require-index"),
    (Primitive::RequirePosition, "require-position"),
    (Primitive::Release, "release"),
    (Primitive::Erase, "erase"),
    (Primitive::Destroy, "destroy"),
    (Primitive::Construct, "construct"),
    (Primitive::Any, "any"),
    (Primitive::Guess, "guess"),
    (Primitive::Link, "link"),
    (Primitive::Reach, "reach"),
    (Primitive::Address, "address"),
    (Primitive::Measure, "measure"),
    (Primitive::Parts, "parts"),
];

pub(crate) const IDIOMS: &[(Idiom, &str)] = &[
    (Idiom::None, ""),
    (Idiom::NarrowedCount, "narrowed-count"),
    (Idiom::AbsoluteValue, "absolute-value"),
    (Idiom::MasksWord, "masks-word"),
    (Idiom::MovesBytes, "moves-bytes"),
    (Idiom::AssignsObject, "assigns-object"),
    (Idiom::Subtracts, "subtracts"),
    (Idiom::FallsOffEnd, "falls-off-end"),
    (Idiom::OnlyEnd, "only-end"),
    (Idiom::Returned, "returned"),
    (Idiom::Modelled, "modelled"),
    (Idiom::InPredicate, "in-predicate"),
    (Idiom::Predicate, "predicate"),
    (Idiom::Deletes, "deletes"),
    (Idiom::OwnAddress, "own-address"),
    (Idiom::OwnObject, "own-object"),
];
