//! Writes an exact copy of a module, for `stack-equiv`.

mod module;
mod request;

pub use request::{Request, take_mode, will_isolate};
