//! What a call does, in one description whatever its source: the library table, or else the call's attributes.

mod calls;
mod description;
mod library;

pub(crate) use calls::Calls;
pub(crate) use description::{Action, Computation, Effects, Gives, Inspection, Writes};
pub(crate) use library::Library;
