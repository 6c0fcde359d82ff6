//! What a function tells its callers, and what it would like to know of its callees.

mod blocks;
mod cuts;
mod interests;
mod needs;
mod ranges;
mod result;
mod survey;

pub(crate) use interests::interests;
pub(crate) use needs::outline;
