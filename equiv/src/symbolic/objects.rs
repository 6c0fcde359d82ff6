//! Variables and functions: what has an address of its own.

use std::rc::Rc;

use index_vec::define_index_type;
use solver_shim::Term;

define_index_type! { pub struct ObjectId = u32; }

pub struct Object {
    /// A variable, because a proof must hold wherever the linker puts it.
    pub address: Term,
    pub size: Option<u64>,
    pub alignment: u64,
    /// Whether it surely overlaps no other object that is distinct.
    pub is_distinct: bool,
    pub is_slot: bool,
    pub table: Option<Rc<Table>>,
}

/// What a constant holds.
pub struct Table {
    /// Zeros follow, up to the object's size.
    pub bytes: Vec<u8>,
    /// Values that are no numbers, by offset and in order.
    pub holes: Vec<(u64, Term)>,
}
