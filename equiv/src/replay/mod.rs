//! Looks for an input on which two versions differ, by running them. It shares nothing with the prover but the IR.
//!
//! A difference is a claim, so a run is given up wherever the language, LLVM or the C library leaves room for doubt.

mod access;
mod arithmetic;
mod callee;
mod calls;
mod coverage;
mod datum;
mod describe;
mod floats;
mod input;
mod intrinsics;
mod machine;
mod memory;
mod objects;
mod outside;
mod pointers;
mod sameness;
mod search;
mod setting;
mod shrink;
mod strings;
mod suspect;
mod trial;
mod world;

pub use search::{DEFAULT_EFFORT, find_difference, tell_mutant_apart};
