//! Searches for a real execution of a function.
//!
//! A solution of the encoding is not one: a loop's variable has any value there, and so has a load that was not
//! resolved. Here each such unknown is replaced, on demand, by what it stands for. The function's parameters, the
//! memory that it starts with, and what other functions return and write remain free: they are its input.

mod aliasing;
mod evaluator;
mod memory;
mod operations;
mod query;
mod real;
mod request;
mod rounds;
mod search;
mod strings;
mod tables;
mod values;
mod visits;

pub(crate) use query::Execution;
pub(crate) use request::Request;
pub(crate) use search::search;
