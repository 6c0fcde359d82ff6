//! Models of the C++ library. A member that the table knows gets a small body of its own, which keeps a few ghost
//! values in the object and states its preconditions. That body is inlined in the place of the library's.

mod body;
mod call_sites;
mod catalogue;
mod containers;
mod iterators;
mod owners;
mod strings;
mod table;
mod values;

pub(crate) use call_sites::adapt_calls;
pub(crate) use catalogue::{Models, may_change_owner};
