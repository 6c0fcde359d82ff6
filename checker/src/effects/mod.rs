//! What a call does, in one description whatever its source: the library table, a summary, or the call's attributes.

mod calls;
mod description;
mod format;
mod library;
mod owners;
mod summaries;
mod table;

pub(crate) use calls::Calls;
pub(crate) use description::{Action, Computation, Effects, Family, Gives, Inspection, Length, Usage, Use, Writes};
pub(crate) use library::Library;
pub(crate) use owners::{Owners, replaces_allocator};
pub(crate) use summaries::{Summaries, prototype};
