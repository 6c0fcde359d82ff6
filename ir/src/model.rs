//! The operations that models of the C++ library are made of. No host produces them.

use serde::{Deserialize, Serialize};

/// A value that a model keeps in the bytes of a library object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ghost {
    /// What a smart pointer points to.
    Owned,
    /// How many elements a container has.
    Size,
    /// Where a vector's are, which may be null.
    Elements,
    /// Where a string's are, or which node is the first. It is never null, and never the end.
    First,
    /// Whether an `optional` or an `expected` has a value.
    Engaged,
    /// How many elements a view has.
    Length,
    /// Where an iterator or a view points.
    Position,
}

impl Ghost {
    /// The position of the end of every list, map and set. That of an iterator which belongs to none is zero.
    pub const END: u64 = 64;

    /// Whether only members of its class can change it. The others are copied as plain bytes.
    pub fn is_sealed(self) -> bool {
        matches!(self, Ghost::Owned | Ghost::Size | Ghost::Elements | Ghost::First)
    }
}

/// Where there are operands, the first is the one that a finding speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Primitive {
    /// `[engaged]` is true for an `optional`, or for an `expected`.
    RequireContents,
    RequireValue,
    /// `[engaged]` is false.
    RequireError,
    /// `[container, size]` has an element.
    RequireElement,
    /// `[container, index, bound]`
    RequireIndex,
    /// `[position]` has not been erased. With `[position, end]`, it is not the end either.
    RequirePosition,

    /// The owner of `[address]` releases that memory.
    Release,
    /// The element at `[position]` is erased.
    Erase,
    /// An iterator is moved to `[position]`, where there may be another element by now.
    Reach,
    /// A destructor has run on `[address, size]`.
    Destroy,
    /// A constructor is about to run on `[address, size]`.
    Construct,

    /// Any value. With operands, it is the same whenever they are.
    Any,
    /// Any value, or any size from `[lowest]` on, where the model does not know what the library does. No finding may
    /// rest on it.
    Guess,
    /// `[value, others..]` tells more of the others than the model knows, as a search does of a size.
    Link,
    /// Any value that [`Ghost::First`] can have.
    Address,
    /// The length of the C string `[text]`.
    Measure,
    /// A struct of its operands.
    Parts,
}
