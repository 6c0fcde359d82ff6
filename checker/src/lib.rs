//! Finds unstable code, and operations that are always undefined, in one translation unit.
//!
//! The host copies functions into the [`ir`]. Each then passes through `prepare`, `encode`, `decide`
//! and `report`, which read the `source` text where the IR does not tell enough.

#![forbid(unsafe_code)]

mod annotate;
mod decide;
mod encode;
mod execution;
pub mod ir;
mod library;
mod module;
mod options;
mod prepare;
pub mod program;
mod report;
mod rules;
mod source;
mod unit;

pub use annotate::{Annotation, annotate};
pub use module::analyse;
pub use options::Options;
pub use report::{Category, Location, Message, Remark};
