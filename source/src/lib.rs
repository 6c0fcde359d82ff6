//! Reads C and C++ text without preprocessing it: lines, tokens, the extent of expressions, and `NOLINT` comments.
//! Files are passed in as bytes.

#![forbid(unsafe_code)]

mod blocks;
mod directives;
mod expression;
mod labels;
mod lexer;
mod lines;
mod members;
mod negations;
mod nolint;
mod paths;
mod statements;
mod text;

pub use directives::Directive;
pub use expression::{ASSIGNMENT, Form, POSTFIX, RELATIONAL, WrittenTest};
pub use labels::switch_labels;
pub use lexer::{BYTE_ORDER_MARK, Class, is_word_byte};
pub use lines::{Lines, decode, identity, splice};
pub use members::inner_members;
pub use negations::under_negations;
pub use nolint::Suppressions;
pub use paths::{is_system_header, is_system_path, possible_paths};
pub use text::{SourceText, Span};
