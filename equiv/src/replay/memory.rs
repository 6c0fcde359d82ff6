//! The bytes of one object.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use stack_ir::{Type, TypeTag};

use super::datum::{Datum, Flaw, ObjectId};

/// Where a value of some type lies.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub object: ObjectId,
    pub offset: i64,
    pub ty: Type,
}

pub const BYTE: Type = Type::Integer(8);

impl Place {
    pub fn size(self) -> i64 {
        self.ty.width().map_or(0, |width| width.div_ceil(8).into())
    }

    pub fn offsets(self) -> Range<i64> {
        self.offset..self.offset + self.size()
    }

    pub fn bytes(self) -> impl Iterator<Item = Place> {
        self.offsets().map(move |offset| Place { offset, ty: BYTE, ..self })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Byte {
    pub bits: u8,
    pub unknown: u8,
    pub is_poison: bool,
    /// The object that it is part of an address of, and which part.
    pub address: Option<(ObjectId, u8)>,
}

impl Byte {
    pub const UNKNOWN: Byte = Byte { unknown: u8::MAX, ..Byte::number(0) };

    pub const fn number(bits: u8) -> Byte {
        Byte { bits, unknown: 0, is_poison: false, address: None }
    }

    pub fn of(datum: &Datum, index: usize) -> Byte {
        Byte {
            bits: (datum.bits >> (8 * index)) as u8,
            unknown: (datum.unknown >> (8 * index)) as u8,
            is_poison: datum.flaw.is_some(),
            address: datum.object.map(|object| (object, index as u8)),
        }
    }
}

/// Pieces of an address make an unknown value.
pub fn join(bytes: &[Byte], pointer_width: u32) -> Datum {
    let object = bytes[0].address.map(|address| address.0);
    let mut datum = Datum { object, ..Datum::ZERO };
    let mut is_whole = object.is_none() || bytes.len() as u32 * 8 == pointer_width;
    for (index, byte) in bytes.iter().enumerate().rev() {
        datum.bits = datum.bits << 8 | u128::from(byte.bits);
        datum.unknown = datum.unknown << 8 | u128::from(byte.unknown);
        datum.flaw = datum.flaw.or(byte.is_poison.then_some(Flaw::Poison));
        is_whole &= byte.address == object.map(|object| (object, index as u8));
    }
    if is_whole { datum } else { Datum::unknown(bytes.len() as u32 * 8) }
}

/// An access with a tag, to some bytes of a word.
#[derive(Clone, Copy, PartialEq)]
struct Use {
    tag: TypeTag,
    is_store: bool,
    bytes: u8,
}

#[derive(Default)]
struct Word {
    bytes: [Option<Byte>; 8],
    /// The bytes that were stored to since they were last compared.
    changed: u8,
    uses: SmallVec<[Use; 2]>,
}

#[derive(Default)]
pub struct Memory {
    words: FxHashMap<i64, Word>,
}

/// Each word that the offsets fall in, and which of its bytes.
fn words(offsets: Range<i64>) -> impl Iterator<Item = (i64, Range<usize>)> {
    (offsets.start >> 3..(offsets.end + 7) >> 3)
        .map(move |word| (word, (offsets.start - word * 8).max(0) as usize..(offsets.end - word * 8).min(8) as usize))
}

fn bit_mask(bytes: &Range<usize>) -> u8 {
    ((1u16 << bytes.end) - (1 << bytes.start)) as u8
}

impl Memory {
    pub fn byte(&self, offset: i64) -> Option<Byte> {
        self.words.get(&(offset >> 3))?.bytes[offset as usize & 7]
    }

    /// Fails unless all are there.
    pub fn read(&self, offset: i64, into: &mut [Byte]) -> bool {
        let (end, mut into) = (offset + into.len() as i64, into.iter_mut());
        words(offset..end).all(|(word, bytes)| {
            let Some(word) = self.words.get(&word) else { return false };
            word.bytes[bytes].iter().zip(&mut into).all(|(byte, into)| byte.map(|byte| *into = byte).is_some())
        })
    }

    /// Tells whether any byte is new.
    pub fn write(&mut self, offset: i64, from: &[Byte]) -> bool {
        let (end, mut from, mut is_new) = (offset + from.len() as i64, from.iter(), false);
        for (word, bytes) in words(offset..end) {
            for (byte, &from) in self.words.entry(word).or_default().bytes[bytes].iter_mut().zip(&mut from) {
                is_new |= byte.replace(from) != Some(from);
            }
        }
        is_new
    }

    /// Tells whether any mark is new.
    pub fn mark_changed(&mut self, offsets: Range<i64>, is_changed: bool) -> bool {
        let mut is_new = false;
        for (word, bytes) in words(offsets) {
            let (changed, bytes) = (&mut self.words.entry(word).or_default().changed, bit_mask(&bytes));
            is_new |= *changed & bytes != bytes;
            *changed = if is_changed { *changed | bytes } else { *changed & !bytes };
        }
        is_new
    }

    /// Records an access, and tells whether it agrees with all earlier ones to the same bytes.
    pub fn record_use(
        &mut self,
        offsets: Range<i64>,
        tag: TypeTag,
        is_store: bool,
        may_alias: impl Fn(TypeTag) -> bool,
    ) -> bool {
        for (word, bytes) in words(offsets) {
            let (uses, bytes) = (&mut self.words.entry(word).or_default().uses, bit_mask(&bytes));
            let conflicts =
                |it: &Use| it.tag != tag && it.bytes & bytes != 0 && (it.is_store || is_store) && !may_alias(it.tag);
            if uses.iter().any(conflicts) {
                return false;
            }
            match uses.iter_mut().find(|it| (it.tag, it.is_store) == (tag, is_store)) {
                Some(same) => same.bytes |= bytes,
                None => uses.push(Use { tag, is_store, bytes }),
            }
        }
        true
    }

    /// Makes it lack the bytes that `model` lacks, and no others.
    pub fn leave_gaps_of(&mut self, model: &Memory) {
        self.words.retain(|word, _| model.words.contains_key(word));
        for (&word, model) in &model.words {
            for (byte, model) in self.words.entry(word).or_default().bytes.iter_mut().zip(model.bytes) {
                *byte = model.and(byte.or(Some(Byte::UNKNOWN)));
            }
        }
    }
}
