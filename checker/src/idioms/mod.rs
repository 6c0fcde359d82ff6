//! What depends on clang's habits or on the source text is recorded in the IR here, before it is encoded.

mod literals;
mod marks;
mod objects;
mod parameters;
mod predicates;
mod returns;
mod scope_exits;

pub(crate) use marks::mark_idioms;
pub(crate) use objects::mark_objects;
pub(crate) use parameters::mark_own_addresses;
pub(crate) use predicates::mark_predicates;
pub(crate) use returns::require_at_each_return;
pub(crate) use scope_exits::thread_scope_exits;
