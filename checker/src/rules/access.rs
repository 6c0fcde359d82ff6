//! Reads and writes that do not suit the object: its value, alignment, type or constness.

use stack_kinds::Kind;

use super::rule::{About, Reach, Residue, Rule};

pub(crate) static UNINITIALISED: Rule = Rule {
    condition: "x has not been set",
    noun: "the value",
    premise: "because {} may be assumed to have been set",
    cause: "{} is used here",
    certain: Some("{} is always uninitialized when it is used here"),
    // A lone `if` that alone sets a variable plans for not setting it. The last one of a chain does not.
    needs_no_statement: |evidence| evidence.skips_only_assignment(),
    ..Rule::of(Kind::Uninitialized, Reach::BothWays, About::Operands)
};

pub(crate) static INVALID_VALUE: Rule = Rule {
    condition: "x is outside its type's range",
    noun: "the value",
    premise: "because {} may be assumed to be in its type's range",
    cause: "{} is read as a bool or enum here",
    ..Rule::of(Kind::InvalidValue, Reach::LaterChecks, About::Operands)
};

pub(crate) static MISALIGNED: Rule = Rule {
    condition: "p % alignment != 0",
    noun: "the pointer",
    premise: "because the access assumes that {} is aligned",
    cause: "{} is assumed to be aligned here",
    ..Rule::of(Kind::Misaligned, Reach::LaterChecks, About::AddressBits)
};

pub(crate) static MISALIGNED_OBJECT: Rule = Rule {
    condition: "&reference % alignment != 0",
    noun: "the object",
    premise: "because {} may be assumed to be aligned for its type",
    cause: "{} is assumed to be aligned for its type here",
    ..Rule::of(Kind::Misaligned, Reach::LaterChecks, About::AddressBits)
};

pub(crate) static STRICT_ALIASING: Rule = Rule {
    condition: "a write of another type is seen",
    noun: "the object",
    premise: "because a write through another type may be assumed not to change {}",
    cause: "{} is written through another type here",
    ..Rule::of(Kind::StrictAliasing, Reach::LaterChecks, About::Result)
};

pub(crate) static PUNNED_READ: Rule = Rule {
    condition: "p was written as another type",
    noun: "the object",
    premise: "because {} may be assumed to be read as its own type",
    cause: "{} is read as another type here",
    certain: Some("{} is always read here as another type than it was written as"),
    earlier_cause: Some("it is written here"),
    ..Rule::of(Kind::StrictAliasing, Reach::LaterChecks, About::Result)
};

pub(crate) static RESTRICTED: Rule = Rule {
    condition: "p == q, one is restrict, and one is written through",
    noun: "the pointer",
    premise: "because restrict says that {} and the other pointer lead to different memory",
    cause: "{} is used here",
    earlier_cause: Some("the other pointer is used here"),
    leaves: Some(Residue::SharedBytes),
    ..Rule::of(Kind::Restrict, Reach::BothWays, About::Operands)
};

pub(crate) static CONST_WRITE: Rule = Rule {
    condition: "p points to a constant",
    noun: "the pointer",
    premise: "because {} may be assumed not to point to a constant",
    cause: "{} is written through here",
    certain: Some("this write to {} always changes a constant"),
    ..Rule::of(Kind::ConstWrite, Reach::BothWays, About::Operands)
};
