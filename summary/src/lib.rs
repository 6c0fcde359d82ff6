//! What a function needs of its arguments, and what it does, for its callers.
//!
//! An [`Outline`] says that of a function's own body, and names its callees. [`link`] turns outlines into summaries.
//! The checker does that within a file, and `stack-scan` across files, with a [`Project`].

#![forbid(unsafe_code)]

mod interest;
mod link;
mod outline;
mod project;
mod summary;
mod values;

pub use interest::{Interest, Wish};
pub use link::{Target, link};
pub use outline::{ALLOCATOR, ALLOCATOR_NAME, Argument, Call, Case, Outline, Pass, Result, Symbol, Timing};
pub use project::{Export, Imports, Project, Unit};
pub use summary::{
    Contents, Demand, Elsewhere, Extent, Frame, Gives, Globals, Need, Origin, Parameters, Place, Prototype, Returns,
    Size, Summary,
};
pub use values::Values;
