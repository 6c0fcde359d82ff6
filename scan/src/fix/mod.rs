//! Edits that mend a finding. They are guessed from the text, and only one that is proved is kept.

mod candidates;
mod includes;
mod layout;
mod order;
mod overflow;
mod patch;
mod proof;
mod site;
mod trial;

pub use patch::{Batch, Patch};
pub use proof::STACK_SIZE;
pub use trial::{Patches, Trial};
