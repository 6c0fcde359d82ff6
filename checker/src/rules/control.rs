//! Control that goes where it may not: off the end of a function, round for ever, or into the wrong callee.

use stack_kinds::Kind;

use super::rule::{About, Reach, Rule};

pub(crate) static MISSING_RETURN: Rule = Rule {
    condition: "this is reached",
    noun: "the function",
    premise: "because {} may be assumed to return a value",
    cause: "{} ends here without returning a value",
    is_at_closing_brace: true,
    is_audited: true,
    ..Rule::of(Kind::MissingReturn, Reach::EarlierChecks, About::Operands)
};

pub(crate) static NO_RETURN: Rule = Rule {
    certain: Some("the function ends here without returning a value, and returns none anywhere else"),
    ..MISSING_RETURN
};

pub(crate) static ENDLESS_LOOP: Rule = Rule {
    condition: "the loop repeats with nothing changed",
    noun: "the loop",
    premise: "because {} may be assumed to end",
    cause: "{} repeats here with nothing changed",
    drops_loop: true,
    // A loop with an empty macro does nothing only in this configuration.
    is_planned_for: |evidence| Some(!evidence.loop_has_empty_macro()),
    ..Rule::of(Kind::InfiniteLoop, Reach::EarlierChecks, About::Operands)
};

pub(crate) static BAD_CALL: Rule = Rule {
    condition: "the arguments do not match the definition",
    noun: "the function",
    premise: "because the call may be assumed to match {}",
    cause: "{} is called here",
    certain: Some("this call does not match the definition of {}"),
    ..Rule::of(Kind::BadCall, Reach::LaterChecks, About::Operands)
};
