//! `--diff`: the findings that the working tree has, and a revision does not.

mod affected;
mod earlier;
mod git;
mod inclusions;
mod reach;

pub use affected::analyse;
pub use git::Revision;
