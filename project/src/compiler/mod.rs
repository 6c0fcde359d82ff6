//! What a build's compiler is, by its name or by its own answer, and how clang comes to read code as it does.

mod compilers;
mod dialect;
mod headers;
mod macros;
mod name;
mod permission;
mod profile;
mod query;
mod target;

pub use compilers::Compilers;
pub(crate) use profile::Request;
