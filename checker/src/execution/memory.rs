//! What memory really holds: each write before a read, down to what the input has there.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use solver_shim::{Op, Term};

use super::evaluator::{Evaluated, Evaluator, Goal, Real};
use super::rounds::{Carried, Rounds};
use super::tables::Tables;
use crate::encode::{Change, Object, Source, State, Storage, Write};
use crate::prepare::LoopId;

#[derive(Default)]
pub(super) struct Memory {
    /// For a pointer, the one under all its arithmetic, and the distance from that.
    derivations: FxHashMap<Term, (Term, Term)>,
    /// For the address of an object, the term that it has in the encoding.
    objects: FxHashMap<Term, Term>,
    /// For each state in which the input decides what memory holds, the reads so far.
    inputs: FxHashMap<(State, Rounds), Vec<(Read, Term)>>,
    /// The pointers that have been assumed to point to different memory.
    pub apart: BTreeSet<Term>,
    /// The addresses of the objects that share their memory with no other.
    pub distinct: Vec<Term>,
    pub tables: Tables,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Read {
    pub root: Term,
    pub offset: Term,
    /// In bytes.
    pub size: u32,
}

/// How a read lies to some written bytes. If it is neither inside nor outside them, it straddles their edge.
struct Overlap {
    /// From their start to its start.
    distance: Term,
    is_inside: Term,
    is_outside: Term,
}

impl Overlap {
    const NONE: Overlap = Overlap { distance: Term::FALSE, is_inside: Term::FALSE, is_outside: Term::TRUE };

    fn straddles(&self) -> bool {
        (self.is_inside, self.is_outside) == (Term::FALSE, Term::FALSE)
    }
}

impl Evaluator<'_> {
    /// Notes that `pointer` is `base + distance`.
    pub(super) fn note_derivation(&mut self, pointer: Term, base: Term, distance: Term) {
        let (root, offset) = self.locate(base, distance);
        if pointer > root && self.terms.op(pointer) != Op::Constant {
            self.memory.derivations.entry(pointer).or_insert((root, offset));
        }
    }

    /// Notes that `address` is what `variable` is in some round.
    pub(super) fn note_object(&mut self, variable: Term, address: Term) {
        if let Some(object) = self.behind.objects.get(&variable) {
            self.memory.objects.insert(address, variable);
            if object.is_distinct() && (object.storage != Storage::Heap || !self.behind.frees) {
                self.memory.distinct.push(address);
            }
            let low_bits = self.terms.with_constant(Op::And, address, object.alignment.saturating_sub(1).into());
            self.facts.push(self.terms.is_zero(low_bits));
        }
    }

    fn object(&self, root: Term) -> Option<&Object> {
        self.behind.objects.get(self.memory.objects.get(&root)?)
    }

    /// The size of the object that `pointer` points into, if that is a constant.
    pub(super) fn size_of_object(&mut self, pointer: Term) -> Option<Term> {
        let root = self.locate(pointer, Term::FALSE).0;
        self.object(root)?.size.filter(|&size| self.terms.as_constant(size).is_some())
    }

    fn is_private(&self, root: Term) -> bool {
        self.object(root).is_some_and(|object| object.storage == Storage::Stack { escapes: false })
    }

    /// `pointer + distance` as a root and an offset. All constant addresses have the root zero.
    fn locate(&mut self, pointer: Term, distance: Term) -> (Term, Term) {
        let zero = self.terms.constant(self.terms.width(pointer), 0);
        let plain = if self.terms.op(pointer) == Op::Constant { (zero, pointer) } else { (pointer, zero) };
        let (root, offset) = self.memory.derivations.get(&pointer).copied().unwrap_or(plain);
        let distance = self.terms.resize_signed(distance, self.terms.width(pointer));
        (root, self.terms.binary(Op::Add, offset, distance))
    }

    pub(super) fn read_varies(&mut self, read: Read) -> bool {
        self.loops.varies(self.terms, read.root) || self.loops.varies(self.terms, read.offset)
    }

    pub(super) fn read_at(&mut self, state: State, rounds: Rounds, address: Term, size: u32) -> Evaluated {
        let (root, offset) = self.locate(address, Term::FALSE);
        self.read(state, rounds, Read { root, offset, size })
    }

    pub(super) fn read(&mut self, state: State, rounds: Rounds, read: Read) -> Evaluated {
        self.reach(Goal::Read(state, self.rounds_at(state, rounds), read))
    }

    pub(super) fn look_up(&mut self, state: State, rounds: Rounds, read: Read) -> Evaluated {
        if let (Op::Ite, &[condition, a, b]) = (self.terms.op(read.root), self.terms.operands(read.root)) {
            let from = |this: &mut Self, arm| {
                let (root, offset) = this.locate(arm, read.offset);
                this.read(state, rounds, Read { root, offset, ..read })
            };
            return self.branch(Real::known(condition), |this| from(this, a), |this| from(this, b));
        }
        if let Some(content) = self.read_table(self.object(read.root).map(|object| object.storage), state, read)? {
            return Ok(content);
        }
        let history = &self.behind.history;
        let (previous, change) = history.changes[state];
        match change {
            Change::Everything => self.input(state, rounds, read),
            Change::Escaped { by_allocator } if self.is_open_to_call(read, state, by_allocator) => {
                self.input(state, rounds, read)
            }
            Change::Reset(slot) if self.memory.objects.get(&read.root) == Some(&slot) => {
                self.input(state, rounds, read)
            }
            Change::Escaped { .. } | Change::Reset(_) => self.read(previous, rounds, read),
            Change::Join(block) | Change::Reentry(block) => {
                let arm = |this: &mut Self, from| this.read(history.at_exit[from], rounds, read);
                let merged = self.merge(&history.arrivals[block], rounds, arm)?;
                Ok(if matches!(change, Change::Reentry(_)) { self.at_least(merged) } else { merged })
            }
            Change::Loop(id) => {
                let outer = self.rounds_at(previous, rounds);
                if (self.behind.loops[id].calls && !self.is_private(read.root))
                    || self.is_stored_to((id, outer), read)?
                {
                    self.carry(Carried::Memory(state, read), id, rounds)
                } else {
                    self.read(previous, outer, read)
                }
            }
            Change::Write(write) => self.read_past(state, rounds, read, write),
        }
    }

    /// Whether the call that leads to `state` can write what is read. An allocator can reach all of its own blocks.
    fn is_open_to_call(&self, read: Read, state: State, by_allocator: bool) -> bool {
        let is_reachable = self.object(read.root).is_none_or(|object| match object.storage {
            Storage::Static { handle, .. } => !self.unit.program.is_never_written(handle),
            Storage::Heap if by_allocator && 8 * read.size == self.terms.width(read.root) => true,
            Storage::Stack { .. } | Storage::Heap => object.exposed.is_some_and(|since| since < state),
        });
        is_reachable && (self.request.allocators_write || !by_allocator)
    }

    /// Whether a store in the loop may write what is read.
    pub(super) fn is_stored_to(&mut self, (id, outer): (LoopId, Rounds), read: Read) -> Evaluated<bool> {
        let effects = &self.behind.loops[id];
        if effects.writes_everything || (effects.writes_escaped && !self.is_private(read.root)) {
            return Ok(true);
        }
        for place in effects.places.iter() {
            if self.is_other_object(read, place.root) {
                continue;
            }
            let (root, offset) = (self.value(place.root, outer)?, self.value(place.offset, outer)?);
            let start = self.locate(root.value, offset.value);
            let is_outside = match place.size {
                Some(size) => {
                    let length = self.terms.constant(self.terms.width(root.value), size.into());
                    self.overlap(read, start, length).is_outside == Term::TRUE
                }
                None => self.are_apart(read.root, start.0),
            };
            if !is_outside || root.is_known != Term::TRUE {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the encoding alone tells that the read is not from the object behind its term `root`.
    fn is_other_object(&self, read: Read, root: Term) -> bool {
        let own = self.memory.objects.get(&read.root);
        let is_private = |object: &Object| object.storage == Storage::Stack { escapes: false };
        let other = self.behind.objects.get(&root);
        own != Some(&root)
            && (self.is_private(read.root) || other.is_some_and(|other| own.is_some() || is_private(other)))
    }

    fn are_apart(&mut self, a: Term, b: Term) -> bool {
        if a == b {
            return false;
        }
        let are_objects = self.object(a).is_some() && self.object(b).is_some();
        if are_objects || self.is_private(a) || self.is_private(b) || self.terms.width(a) != self.terms.width(b) {
            return true;
        }
        let is_plain = |root| self.terms.operands(root).is_empty();
        if is_plain(a) && is_plain(b) && [a, b].iter().any(|root| self.behind.restricted.contains(root)) {
            return true;
        }
        let is_assumed = !self.effort.aliases && is_plain(a) && is_plain(b);
        if is_assumed {
            self.memory.apart.extend([a, b]);
        }
        is_assumed
    }

    fn overlap(&mut self, read: Read, (root, offset): (Term, Term), length: Term) -> Overlap {
        if self.are_apart(read.root, root) {
            return Overlap::NONE;
        }
        let terms = &mut *self.terms;
        let (between_roots, within) =
            (terms.binary(Op::Sub, read.root, root), terms.binary(Op::Sub, read.offset, offset));
        let distance = terms.binary(Op::Add, between_roots, within);
        let length = terms.resize_unsigned(length, terms.width(distance));
        let (room, fits) =
            (terms.with_constant(Op::Sub, length, read.size.into()), terms.exceeds(length, (read.size - 1).into()));
        let is_late = if terms.as_constant(room) == Some(0) {
            terms.is_nonzero(distance)
        } else {
            terms.binary(Op::Ult, room, distance)
        };
        let is_inside = terms.ite(is_late, Term::FALSE, fits);
        let (starts_within, ahead) = (terms.binary(Op::Ult, distance, length), terms.negate(distance));
        let (ends_before, is_empty) = (terms.exceeds(ahead, (read.size - 1).into()), terms.is_zero(length));
        let misses = terms.or(ends_before, is_empty);
        Overlap { distance, is_inside, is_outside: terms.ite(starts_within, Term::FALSE, misses) }
    }

    fn read_past(&mut self, state: State, rounds: Rounds, read: Read, write: Write) -> Evaluated {
        let previous = self.behind.history.changes[state].0;
        if self.is_other_object(read, write.place.root) {
            return self.read(previous, rounds, read);
        }
        let base = self.value(write.place.root, rounds)?;
        let root = self.locate(base.value, Term::FALSE).0;
        if self.are_apart(read.root, root) {
            let older = self.read(previous, rounds, read)?;
            return Ok(self.provided(older, base.is_known));
        }
        let (offset, width) = (self.value(write.place.offset, rounds)?, 8 * read.size);
        let length = match (write.source, write.place.size) {
            (Source::Fill { length, .. } | Source::Copy { length, .. }, _) => self.value(length, rounds)?,
            (_, Some(size)) => Real::known(self.terms.constant(64, size.into())),
            (_, None) => return Ok(self.unknown(width)),
        };
        let start = self.locate(base.value, offset.value);
        let overlap = self.overlap(read, start, length.value);
        if overlap.straddles() {
            return self.read_bytes(state, rounds, read);
        }
        let written = |this: &mut Self| match write.source {
            Source::Value(value, _) => {
                let whole = this.value(value, rounds)?;
                Ok(Real { value: this.part(whole.value, overlap.distance, read.size), ..whole })
            }
            Source::Fill { byte, .. } => {
                let byte = this.value(byte, rounds)?;
                let low = this.terms.resize_unsigned(byte.value, 8);
                let wide = this.terms.resize_unsigned(low, width);
                Ok(Real { value: this.terms.with_constant(Op::Mul, wide, u128::MAX / 0xff), ..byte })
            }
            Source::Copy { state, from, .. } => {
                let from = this.value(from, rounds)?;
                let (root, offset) = this.locate(from.value, overlap.distance);
                let content = this.read(state, rounds, Read { root, offset, ..read })?;
                Ok(this.provided(content, from.is_known))
            }
            Source::Input => this.input(state, rounds, read),
            Source::Unmodelled => Ok(this.unknown(width)),
        };
        let otherwise = |this: &mut Self| {
            this.branch(
                Real::known(overlap.is_outside),
                |this| this.read(previous, rounds, read),
                |this| Ok(this.unknown(width)),
            )
        };
        let content = self.branch(Real::known(overlap.is_inside), written, otherwise)?;
        Ok([base, offset, length].into_iter().fold(content, |content, part| self.provided(content, part.is_known)))
    }

    /// The `size` bytes of `whole` that lie `distance` bytes into it in memory.
    pub(super) fn part(&mut self, whole: Term, distance: Term, size: u32) -> Term {
        let (terms, is_big_endian) = (&mut *self.terms, self.unit.symbols.is_big_endian);
        let bytes = terms.width(whole).div_ceil(8);
        let whole = terms.resize_unsigned(whole, 8 * bytes);
        if bytes <= size {
            return terms.resize_unsigned(whole, 8 * size);
        }
        let (distance, last) =
            (terms.resize_unsigned(distance, 8 * bytes), terms.constant(8 * bytes, (bytes - size).into()));
        let from_low_end = if is_big_endian { terms.binary(Op::Sub, last, distance) } else { distance };
        let bits = terms.with_constant(Op::Shl, from_low_end, 3);
        let shifted = terms.binary(Op::LShr, whole, bits);
        terms.resize_unsigned(shifted, 8 * size)
    }

    fn read_bytes(&mut self, state: State, rounds: Rounds, read: Read) -> Evaluated {
        let mut whole = Real::known(self.terms.constant(8 * read.size, 0));
        for index in 0..read.size {
            let offset = self.terms.with_constant(Op::Add, read.offset, index.into());
            let byte = self.read(state, rounds, Read { offset, size: 1, ..read })?;
            let place = if self.unit.symbols.is_big_endian { read.size - 1 - index } else { index };
            let wide = self.terms.resize_unsigned(byte.value, 8 * read.size);
            let placed = self.terms.with_constant(Op::Shl, wide, (8 * place).into());
            whole.value = self.terms.or(whole.value, placed);
            whole = self.provided(whole, byte.is_known);
        }
        Ok(whole)
    }

    /// Any content, but the same as earlier reads of this state have found.
    fn input(&mut self, state: State, rounds: Rounds, read: Read) -> Evaluated {
        let earlier = self.memory.inputs.get(&(state, rounds)).cloned().unwrap_or_default();
        self.spend(earlier.len() / 4)?;
        let mut content = Real::known(self.terms.variable(8 * read.size));
        for (other, value) in earlier {
            let length = self.terms.constant(64, other.size.into());
            let overlap = self.overlap(read, (other.root, other.offset), length);
            if overlap.straddles() {
                return self.read_bytes(state, rounds, read);
            }
            if overlap.is_outside != Term::TRUE {
                // Reads that may straddle each other are known only where they do not.
                let (part, is_clear) = (
                    self.part(value, overlap.distance, read.size),
                    self.terms.or(overlap.is_inside, overlap.is_outside),
                );
                content.value = self.terms.ite(overlap.is_inside, part, content.value);
                content = self.provided(content, is_clear);
            }
        }
        if !self.read_varies(read) {
            self.memory.inputs.entry((state, rounds)).or_default().push((read, content.value));
        }
        Ok(content)
    }
}
