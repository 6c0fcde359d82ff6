//! The C library's functions on bytes and strings.

use solver_shim::{mask, sign_bit};
use stack_ir::Type;

use super::access::{Space, is_in_array};
use super::callee::ByteFunction;
use super::datum::{Datum, Halt, Rules};
use super::memory::{BYTE, Byte, Place};
use super::setting::Stance;
use super::world::World;

struct Call<'c, 'a> {
    space: &'c mut Space,
    world: &'c mut World<'a>,
}

/// `width` is that of the result.
pub fn call(
    space: &mut Space,
    world: &mut World,
    function: ByteFunction,
    width: u32,
    [a, b, c]: [Datum; 3],
) -> Result<Datum, Halt> {
    let mut call = Call { space, world };
    match function {
        ByteFunction::Fill => call.fill(&a, Byte::of(&b, 0), count(&c)?).map(|()| a),
        ByteFunction::Copy | ByteFunction::Move => {
            call.copy(&a, &b, count(&c)?, function == ByteFunction::Move).map(|()| a)
        }
        ByteFunction::CopyString => {
            let length = call.scan(&b, i64::MAX, Some(0))?.len();
            call.copy(&a, &b, length as i64, false).map(|()| a)
        }
        ByteFunction::Length => Ok(Datum::number(call.scan(&a, i64::MAX, Some(0))?.len() as u128 - 1)),
        ByteFunction::FindByte | ByteFunction::FindCharacter => {
            let wanted = b.decisive()? as u8;
            let (most, last) = if function == ByteFunction::FindByte { (count(&c)?, wanted) } else { (i64::MAX, 0) };
            let found = call.scan(&a, most, Some(last))?.iter().position(|&byte| byte == wanted);
            Ok(found.map_or(Datum::ZERO, |index| Datum { bits: a.bits + index as u128, ..a }))
        }
        ByteFunction::CompareBytes
        | ByteFunction::TestBytes
        | ByteFunction::CompareStrings
        | ByteFunction::ComparePrefixes => {
            let most = if function == ByteFunction::CompareStrings { i64::MAX } else { count(&c)? };
            let last = matches!(function, ByteFunction::CompareStrings | ByteFunction::ComparePrefixes).then_some(0);
            let order = call.scan(&a, most, last)?.cmp(&call.scan(&b, most, last)?);
            let known = if function == ByteFunction::TestBytes { 0 } else { sign_bit(width) };
            let bits = if order.is_lt() { known } else { 0 };
            Ok(if order.is_eq() {
                Datum::ZERO
            } else {
                Datum { bits, unknown: mask(width) & !known, is_nonzero: true, ..Datum::ZERO }
            })
        }
    }
}

fn count(datum: &Datum) -> Result<i64, Halt> {
    let count = i64::try_from(datum.decisive()?).ok().filter(|_| datum.is_plain());
    count.ok_or(Halt::Doubt("an object would be huge"))
}

impl Call<'_, '_> {
    /// The place of the first byte.
    fn locate(&mut self, pointer: &Datum, size: i64, is_store: bool) -> Result<Place, Halt> {
        let (object, offset) = match self.space.locate(self.world, pointer, size, is_store) {
            Err(Halt::Undefined(_)) if size == 0 => return Err(Halt::Doubt("a pointer to no bytes is not valid")),
            located => located?,
        };
        // The compiler knows the types that an assignment of a struct copies, and the copy does not.
        let may_break_types = self.world.setting.stance == Stance::Compiler && self.world.facts[object].is_aliased;
        if may_break_types || !is_in_array(pointer, offset, size) {
            return Err(Halt::Doubt("bytes may be of another type or array"));
        }
        Ok(Place { object, offset, ty: BYTE })
    }

    fn fill(&mut self, to: &Datum, byte: Byte, size: i64) -> Result<(), Halt> {
        if size == 0 && self.space.rules == Rules::Machine {
            return Ok(());
        }
        let to = self.locate(to, size, true)?;
        self.world.spend(size as u64)?;
        pieces(to, size).for_each(|piece| self.space.put(self.world, piece, &[byte; 8][..piece.size() as usize]));
        Ok(())
    }

    fn copy(&mut self, to: &Datum, from: &Datum, size: i64, may_overlap: bool) -> Result<(), Halt> {
        if size == 0 && self.space.rules == Rules::Machine {
            return Ok(());
        }
        let (to, from) = (self.locate(to, size, true)?, self.locate(from, size, false)?);
        if !may_overlap && to.object == from.object && to.offset.abs_diff(from.offset) < size as u64 {
            // A struct may be assigned to itself.
            return Err(if to == from {
                Halt::Doubt("bytes are copied to themselves")
            } else {
                Halt::Undefined("copies overlapping bytes")
            });
        }
        self.world.spend(size as u64)?;
        let mut bytes = vec![Byte::UNKNOWN; size as usize];
        let within = |start: Place, piece: Place| {
            (piece.offset - start.offset) as usize..(piece.offsets().end - start.offset) as usize
        };
        for piece in pieces(from, size) {
            self.space.fetch(self.world, piece, &mut bytes[within(from, piece)])?;
        }
        pieces(to, size).for_each(|piece| self.space.put(self.world, piece, &bytes[within(to, piece)]));
        Ok(())
    }

    /// At most `most` bytes, up to and with the first that is `last`.
    fn scan(&mut self, from: &Datum, most: i64, last: Option<u8>) -> Result<Vec<u8>, Halt> {
        let mut bytes = Vec::new();
        if self.space.rules != Rules::Machine {
            self.locate(from, 0, false)?;
        }
        while (bytes.len() as i64) < most && (last.is_none() || bytes.last().copied() != last) {
            self.world.spend(3)?;
            let place = self.locate(&Datum { bits: from.bits + bytes.len() as u128, ..*from }, 1, false)?;
            bytes.push(self.space.peek(self.world, place)?.decisive()? as u8);
        }
        Ok(bytes)
    }
}

/// Aligned integers that cover `size` bytes.
fn pieces(start: Place, size: i64) -> impl Iterator<Item = Place> {
    let end = start.offset + size;
    let piece = move |offset: i64| {
        let size = [8, 4, 2, 1].into_iter().find(|size| offset % size == 0 && offset + size <= end)?;
        Some(Place { offset, ty: Type::Integer(size as u8 * 8), ..start })
    };
    std::iter::successors(piece(start.offset), move |last| piece(last.offsets().end))
}
