//! A whole module, copied so exactly that two versions of a function can be compared.
//!
//! A body differs from the checker's copy in these ways:
//! - Every value is a scalar. A vector, struct or array is its *lanes*, in order, also as a parameter, an argument or
//!   the operands of `Return`. A call with several lanes has the type `Unmodelled`, and a `Part` reads each.
//! - An intrinsic is a call of its name, once for each lane. Reductions are spelled out.
//! - What is passed `byval` is passed as lanes of its bytes, which the callee stores in a slot.
//! - An `invoke` is a call, and a `Branch` on its `Part` with the index [`THREW`].
//! - Inline assembly, volatile and atomic operations, landing pads and `resume` are calls of made-up external
//!   functions, whose names hold all that tells two of them apart. No such name is a C identifier. A volatile load is
//!   given what a plain one reads, which it may or may not return.
//! - The number of an `Opaque` operation means the same in every module.
//! - There is no `Effect` and no `Unknown`, and a `Jump` has one successor. Otherwise the body is not modelled.

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use crate::function::{Function, Value};
use crate::symbols::{GlobalId, Initialiser, Symbols, TypeTag};

/// The index of the `Part` that tells whether a call threw.
pub const THREW: u32 = u32::MAX;

#[derive(Default, Serialize, Deserialize)]
pub struct Export {
    /// Constants have their initialisers.
    pub symbols: Symbols,
    pub declarations: IndexVec<GlobalId, Declaration>,
    /// What stands for each tag in every module.
    pub type_names: IndexVec<TypeTag, String>,
    pub pointer_width: u32,
    pub bodies: Vec<Body>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Declaration {
    pub is_function: bool,
    /// Of a variable's declared type, unless that is incomplete or ends in an array without a length.
    pub size: Option<u64>,
    /// Whether it is a constant whose address means nothing, such as a string, and so is known by its contents.
    pub is_anonymous: bool,
    /// Whether LLVM takes it for the C or C++ library's function, by its name and prototype.
    pub is_library: bool,
    pub is_thread_local: bool,
    /// What a variable that is no constant starts with, unless the module is optimised.
    pub start: Option<Initialiser>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Body {
    /// The symbol, which is the same in both versions.
    pub name: String,
    /// Its locals are not promoted. Its own global has a definition.
    pub function: Function,
    /// The names of its parameters, slots and the reads of its locals, where the compiler kept them.
    pub names: Vec<(Value, String)>,
    /// Why it has no exact copy, as a phrase such as "it has a computed goto".
    pub unmodelled: Option<String>,
    /// Empty in an optimised module, like the calls'.
    pub contract: Contract,
    /// Of the calls that are neither made up nor of an intrinsic.
    pub calls: Vec<(Value, Contract)>,
}

/// What a function or a call says of itself that no instruction spells out, in words that mean the same in every module.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Contract {
    /// How the arguments and the result are passed.
    pub convention: String,
    /// Such as `noreturn`, `readonly on parameter 1`, or the fast-math flags of a body.
    pub promises: Vec<String>,
}
