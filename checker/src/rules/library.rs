//! The preconditions of the C++ library.

use stack_kinds::Kind;

use super::rule::{About, Reach, Rule};

pub(crate) static EMPTY_OPTIONAL: Rule = Rule {
    condition: "!o.has_value()",
    noun: "the optional",
    premise: "once {} has been dereferenced",
    cause: "{} is dereferenced here",
    certain: Some("{} is always empty when it is dereferenced here"),
    ..Rule::of(Kind::EmptyOptional, Reach::BothWays, About::Operands)
};

pub(crate) static UNEXPECTED_VALUE: Rule = Rule {
    noun: "the expected",
    certain: Some("{} always holds an error when it is dereferenced here"),
    ..EMPTY_OPTIONAL
};

pub(crate) static UNEXPECTED_ERROR: Rule = Rule {
    condition: "e.has_value()",
    noun: "the expected",
    premise: "once the error of {} has been read",
    cause: "the error of {} is read here",
    certain: Some("{} always holds a value when its error is read here"),
    hint: Some("test that it holds no value before reading its error"),
    ..Rule::of(Kind::EmptyOptional, Reach::BothWays, About::Operands)
};

pub(crate) static EMPTY_CONTAINER: Rule = Rule {
    condition: "v.empty()",
    noun: "the container",
    premise: "once an element of {} has been used",
    cause: "{} must not be empty here",
    certain: Some("{} is always empty here, where it must have an element"),
    hint: Some("test that it is not empty before using an element"),
    ..Rule::of(Kind::BufferOverflow, Reach::BothWays, About::Operands)
};

pub(crate) static CONTAINER_INDEX: Rule = Rule {
    condition: "i >= v.size()",
    noun: "the container",
    premise: "once {} has been indexed",
    cause: "the index must be within {} here",
    certain: Some("the index is always outside {} here"),
    hint: Some("compare the index with the size before using it"),
    has_length: true,
    // `i % 4 == 3` picks a case. It does not guard a range.
    is_incidental: |evidence| evidence.tests_some_bits(),
    ..Rule::of(Kind::BufferOverflow, Reach::BothWays, About::Operands)
};

pub(crate) static END_ITERATOR: Rule = Rule {
    condition: "i == v.end()",
    noun: "the iterator",
    premise: "once {} has been used",
    cause: "{} must point to an element here",
    certain: Some("{} is always at the end here, where it must point to an element"),
    input: Some("end()"),
    ..Rule::of(Kind::InvalidIterator, Reach::BothWays, About::Operands)
};

pub(crate) static ERASED_ITERATOR: Rule = Rule {
    condition: "i was given to erase",
    noun: "the iterator",
    premise: "because {} is used after its element is erased",
    cause: "{} is used here",
    certain: Some("the element of {} has always been erased when it is used here"),
    hint: Some("go on with the iterator that erase returns"),
    ..Rule::of(Kind::InvalidIterator, Reach::BothWays, About::Operands)
};
