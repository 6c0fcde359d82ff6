//! Runs a version on terms, from one place to the next calls, returns and loop heads.

mod arithmetic;
mod assumptions;
pub mod audit;
mod calls;
mod floats;
mod intrinsics;
mod layer;
mod ledger;
mod library;
mod machine;
mod pointers;
mod reshaping;
mod setting;
mod state;
mod thread;

pub use assumptions::Line;
pub use calls::{STRING_LENGTH, TOKEN_WIDTH};
pub use layer::{Layer, Mode, Stop, run};
pub use ledger::{Access, Engine, Ledger, Rigour};
pub use machine::Event;
pub use setting::{Region, SHARED, Setting, Side};
pub use state::{State, look_ahead};
pub use thread::{Guard, Register, Thread};
