//! Guesses what holds in every round of a loop, and drops guesses until the rest are inductive.

mod formals;
mod guesses;
mod joint;
mod round;
mod summary;
mod sweeps;
mod weeding;

pub use joint::{Joint, Lessons, Shape, Standing};
pub use round::Rounds;
pub use summary::summarise;
pub use sweeps::Sweeps;
pub use weeding::Dropped;
