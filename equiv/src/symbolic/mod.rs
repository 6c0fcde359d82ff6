//! Terms for values and for memory.

mod algebra;
mod comparison;
mod definitions;
mod memory;
mod objects;
mod printing;
mod reading;
mod space;
mod substitution;
mod valuation;

pub use algebra::Algebra;
pub use comparison::{
    Claim, agreement, differing_writes, footprint_label, footprints_since, without_objects, without_places,
};
pub use definitions::{Detail, definition};
pub use memory::{Contents, Footprint, Frame, Known, Label, LabelId, Memory, Node, Owner, Write};
pub use objects::{ObjectId, Table};
pub use reading::{part_of, read, read_surely, snapshot};
pub use space::{Atom, Name, Space};
pub use substitution::{Loader, Substitution, leaves};
pub use valuation::{Conflict, Valuation};
