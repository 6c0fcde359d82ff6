//! What an instruction gives: a value, or a reason to stop.

use index_vec::define_index_type;
use solver_shim::mask;

define_index_type! {
    /// A global, a slot, or memory that an input points to.
    pub struct ObjectId = u16;
}

#[derive(Clone, Copy, PartialEq)]
pub struct Datum {
    /// Zero where they are unknown.
    pub bits: u128,
    /// The bits that are uninitialised, or that a compiler or a library may choose. No claim rests on them.
    pub unknown: u128,
    /// The object whose address it was computed from, even if it is an integer now.
    pub object: Option<ObjectId>,
    /// The offsets in the object of the declared array that it points into.
    pub array: (i32, i32),
    pub flaw: Option<Flaw>,
    /// Whether some bit is set though it is not known which, as in the result of `strcmp`.
    pub is_nonzero: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flaw {
    Poison,
    /// It is in a local that was never set.
    Unset,
}

pub const NO_ARRAY: (i32, i32) = (i32::MIN, i32::MAX);

impl Datum {
    pub const ZERO: Datum = Datum::number(0);
    pub const POISON: Datum = Datum { flaw: Some(Flaw::Poison), ..Datum::ZERO };
    pub const UNSET: Datum = Datum { flaw: Some(Flaw::Unset), ..Datum::ZERO };

    pub const fn number(bits: u128) -> Datum {
        Datum { bits, unknown: 0, object: None, array: NO_ARRAY, flaw: None, is_nonzero: false }
    }

    pub fn unknown(width: u32) -> Datum {
        Datum { unknown: mask(width), ..Datum::ZERO }
    }

    pub fn is_known(&self) -> bool {
        self.unknown == 0 && self.flaw.is_none()
    }

    /// Whether it is a known number that says nothing of where an object lies.
    pub fn is_plain(&self) -> bool {
        self.is_known() && self.object.is_none()
    }

    /// The bits, for a use that decides what happens next.
    pub fn decisive(&self) -> Result<u128, Halt> {
        match self.flaw {
            Some(Flaw::Poison) => Err(USES_POISON),
            _ if !self.is_known() => Err(Halt::Doubt("an unknown value is used")),
            _ => Ok(self.bits),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt {
    /// Certainly undefined. It says what the function does, as in "divides by zero".
    Undefined(&'static str),
    /// Perhaps undefined, or not modelled.
    Doubt(&'static str),
    OutOfSteps,
}

pub const USES_POISON: Halt = Halt::Undefined("uses poison");

/// When a run is undefined.
#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    Source,
    Ir,
    /// Only where a processor would trap: flags, tags and requirements mean nothing.
    Machine,
}

impl Rules {
    /// The result of an operation that is undefined in C, and poison in LLVM.
    pub fn breach(self, what: &'static str) -> Result<Datum, Halt> {
        if self == Rules::Source { Err(Halt::Undefined(what)) } else { Ok(Datum::POISON) }
    }
}
