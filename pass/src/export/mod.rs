//! Writes an exact copy of a module, for `stack-equiv`.

mod module;
mod request;

pub use request::{Mode, Request, take_mode, will_isolate};
