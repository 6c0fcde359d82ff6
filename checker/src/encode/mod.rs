//! Encodes values, reachability and undefined-behaviour conditions as terms.
//!
//! Back edges are cut. A value in a loop stands for its latest iteration, so everything here describes
//! the one path without cycles that an execution has taken last.

mod arithmetic;
mod builder;
mod calls;
mod characters;
mod contents;
mod encoder;
mod encoding;
mod floats;
mod history;
mod lifetimes;
mod loops;
mod meanings;
mod memory;
mod objects;
mod overlap;
mod paths;
mod pointers;
mod poison;
mod predicates;
mod primitives;
mod print;
mod punning;
mod restrict;
mod site;
mod strings;
mod tables;
mod uses;

pub(crate) use builder::Settings;
pub(crate) use encoder::encode;
pub(crate) use encoding::{Behind, BlockTerms, Check, Encoding, Hazard, HazardId, LONGEST_GUARD, Recurrence};
pub(crate) use floats::{Format, cut_off_fraction};
pub(crate) use history::{Change, START, Source, State, Write};
pub(crate) use meanings::{Arguments, Meaning};
pub(crate) use objects::{Object, ObjectId, Place, Storage, may_be_among};
pub(crate) use print::print;
pub(crate) use site::{Births, Site};
