//! The undefined-behaviour rules, one file for each family of kinds. No other file asks which kind a rule has.

pub(crate) mod access;
pub(crate) mod arithmetic;
pub(crate) mod bounds;
pub(crate) mod control;
pub(crate) mod library;
pub(crate) mod lifetime;
pub(crate) mod null;
pub(crate) mod portable;
mod rule;

pub(crate) use rule::{About, Evidence, Reach, Residue, Rule};
