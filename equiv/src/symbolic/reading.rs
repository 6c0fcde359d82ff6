//! Reads memory. Writes that cannot matter are left out, so that a read is the same term wherever it is moved to.

use rustc_hash::FxHashMap;
use solver_shim::{Op, Term, mask};

use super::memory::{Contents, Footprint, Frame, Label, LabelId, Memory, Node, Owner, Write};
use super::objects::ObjectId;
use super::space::{Atom, Name, Space};

/// How far a write is moved to bring it into order.
const MOST_MOVES: usize = 32;

/// The value of `size` bytes, with the lowest address in the lowest bits.
pub fn read(space: &mut Space, memory: Memory, address: Term, size: u32, label: Option<LabelId>) -> Term {
    Reader::new(space, address, size, label).read(memory).0
}

/// The same, unless a label could make it simpler.
pub fn read_surely(space: &mut Space, memory: Memory, address: Term, size: u32) -> Option<Term> {
    let (value, is_sure) = Reader::new(space, address, size, None).read(memory);
    is_sure.then_some(value)
}

/// A memory without labels that has the same bytes in a range, for a copy to read.
pub fn snapshot(space: &mut Space, mut memory: Memory, address: Term, length: Term, label: Option<LabelId>) -> Memory {
    let label = label_of(space, address, length, label);
    if let Some(table) = table_of(space, &label) {
        return table;
    }
    let size = space.math.as_constant(length).and_then(|length| u32::try_from(length).ok());
    while let Node::Write(write) = space.memories[memory] {
        let other = label_of(space, write.address, write.length, write.label);
        let is_beside = size.is_some_and(|size| matches!(overlap(space, address, size, &write), Overlap::None));
        if !is_beside && !space.are_apart(&label, &other) {
            break;
        }
        memory = write.before;
    }
    space.without_labels(memory)
}

fn table_of(space: &mut Space, label: &Label) -> Option<Memory> {
    let [Owner::Object(id)] = label.owners[..] else { return None };
    space.objects[id].table.is_some().then(|| space.memories.intern(Node::Table(id)))
}

#[derive(Clone, Copy)]
pub(super) enum Overlap {
    None,
    /// The read lies within the write, this many bytes from its start.
    Within(Term),
    /// The write surely has some of the bytes, and surely lacks others.
    Partial,
    Unknown,
}

struct Reader<'s, 'a> {
    space: &'s mut Space<'a>,
    address: Term,
    size: u32,
    id: Option<LabelId>,
    label: Label,
    is_sure: bool,
    views: FxHashMap<Memory, Memory>,
    values: FxHashMap<Memory, Term>,
}

impl<'s, 'a> Reader<'s, 'a> {
    fn new(space: &'s mut Space<'a>, address: Term, size: u32, id: Option<LabelId>) -> Self {
        let length = space.size(size.into());
        let label = label_of(space, address, length, id);
        Reader { space, address, size, id, label, is_sure: true, views: Default::default(), values: Default::default() }
    }

    fn read(mut self, memory: Memory) -> (Term, bool) {
        let memory = table_of(self.space, &self.label).unwrap_or(memory);
        (self.value(memory), self.is_sure)
    }

    fn value(&mut self, memory: Memory) -> Term {
        if let Some(&known) = self.values.get(&memory) {
            return known;
        }
        let value = match self.space.memories[memory] {
            Node::Choice { condition, then, otherwise } => {
                let (then, otherwise) = (self.value(then), self.value(otherwise));
                self.space.math.ite(condition, then, otherwise)
            }
            Node::Write(write) => match self.overlap(&write) {
                Overlap::None => self.value(write.before),
                Overlap::Within(offset) => part_of(self.space, write.contents, offset, self.size),
                Overlap::Partial => {
                    let half = self.size.next_power_of_two() / 2;
                    let higher = self.space.math.offset(self.address, half.into());
                    let parts = [(self.address, half), (higher, self.size - half)].map(|(address, size)| {
                        let (part, is_sure) = Reader::new(self.space, address, size, self.id).read(memory);
                        self.is_sure &= is_sure;
                        part
                    });
                    self.space.math.concatenate(&parts)
                }
                Overlap::Unknown => {
                    self.is_sure = false;
                    let memory = self.view(memory);
                    tracing::trace!("m{} is {}", memory.index(), self.space.show_memory(memory));
                    self.space.variable_for(Atom::Read { memory, address: self.address }, 8 * self.size)
                }
            },
            Node::Known { frame: Some(ref frame), .. } => {
                let Frame { before, footprints } = frame.clone();
                if footprints.iter().all(|&footprint| self.misses(footprint)) {
                    self.value(before)
                } else {
                    self.is_sure = false;
                    first_value(self.space, memory, self.address, self.size)
                }
            }
            _ => first_value(self.space, memory, self.address, self.size),
        };
        self.values.insert(memory, value);
        value
    }

    /// A memory that has the same bytes where they are read.
    fn view(&mut self, memory: Memory) -> Memory {
        if let Some(&known) = self.views.get(&memory) {
            return known;
        }
        let view = match self.space.memories[memory] {
            Node::Choice { condition, then, otherwise } => {
                let (then, otherwise) = (self.view(then), self.view(otherwise));
                self.space.choose(condition, then, otherwise)
            }
            Node::Write(_) => self.view_of_writes(memory),
            _ => self.holding(memory),
        };
        self.views.insert(memory, view);
        view
    }

    /// The writes that matter come in one order, without those that are overwritten.
    fn view_of_writes(&mut self, mut memory: Memory) -> Memory {
        let mut writes: Vec<(Write, Label)> = Vec::new();
        let mut view = loop {
            let Node::Write(write) = self.space.memories[memory] else { break self.view(memory) };
            let is_overwritten = writes.iter().any(|it| (it.0.address, it.0.length) == (write.address, write.length));
            match self.overlap(&write) {
                Overlap::Within(_) => break self.holding(memory),
                Overlap::Partial | Overlap::Unknown if !is_overwritten => {
                    let label = label_of(self.space, write.address, write.length, write.label);
                    let mut commutes = |later: &&(Write, Label)| {
                        let size = self.space.math.as_constant(write.length).filter(|&size| size <= 16);
                        self.space.are_apart(&label, &later.1)
                            || size.is_some_and(|size| {
                                matches!(overlap(self.space, write.address, size as u32, &later.0), Overlap::None)
                            })
                    };
                    let first = writes.len() - writes.iter().rev().take(MOST_MOVES).take_while(&mut commutes).count();
                    let at =
                        (first..writes.len()).find(|&at| writes[at].0.address < write.address).unwrap_or(writes.len());
                    writes.insert(at, (write, label));
                }
                _ => {}
            }
            memory = write.before;
        };
        for (write, _) in writes.into_iter().rev() {
            view = self.space.write(Write { before: view, label: None, ..write });
        }
        view
    }

    /// A memory that depends on the value that is read alone, and not on how it got there.
    fn holding(&mut self, memory: Memory) -> Memory {
        let (value, nothing) = (self.value(memory), self.space.unknown_memory(Name::of("unread")));
        self.space.store(nothing, self.address, value, None)
    }

    fn misses(&mut self, Footprint { place, label }: Footprint) -> bool {
        let Some((address, length)) = place else {
            return self.space.are_apart(&self.label, &self.space.labels[label]);
        };
        let (before, contents) = (Memory::new(0), Contents::Fill(address));
        matches!(self.overlap(&Write { before, address, length, contents, label: Some(label) }), Overlap::None)
    }

    fn overlap(&mut self, write: &Write) -> Overlap {
        match overlap(self.space, self.address, self.size, write) {
            Overlap::Unknown => {
                let other = label_of(self.space, write.address, write.length, write.label);
                if self.space.are_apart(&self.label, &other) { Overlap::None } else { Overlap::Unknown }
            }
            sure => sure,
        }
    }
}

/// Adds the object that the bytes lie in without any assumption.
pub(super) fn label_of(space: &mut Space, address: Term, length: Term, id: Option<LabelId>) -> Label {
    let mut label = id.map_or_else(Label::default, |id| space.labels[id].clone());
    if let Some((object, _)) = space.object_around(address, length) {
        label.owners = [Owner::Object(object)].into_iter().collect();
    }
    label
}

/// By the addresses alone.
pub(super) fn overlap(space: &mut Space, address: Term, size: u32, write: &Write) -> Overlap {
    let (size, top) = (u128::from(size), mask(space.pointer_width));
    let (left, right) = (space.math.sum(address), space.math.sum(write.address));
    if left.parts != right.parts && !left.parts.iter().any(|part| right.parts.contains(part)) {
        return Overlap::Unknown;
    }
    let offset = space.math.subtract(address, write.address);
    let ((shortest, longest), bounds) = (space.math.bounds(write.length).unsigned, *space.math.bounds(offset));
    let (low, high) = bounds.unsigned;
    match write.contents {
        _ if low >= longest && high <= top - size + 1 => Overlap::None,
        Contents::Value(_) if low != high => Overlap::Unknown,
        _ if high + size <= shortest => Overlap::Within(offset),
        _ if low == high && shortest == longest => Overlap::Partial,
        _ => Overlap::Unknown,
    }
}

/// `size` bytes of what is written, from `offset` on.
pub fn part_of(space: &mut Space, contents: Contents, offset: Term, size: u32) -> Term {
    match contents {
        Contents::Value(value) => {
            let bytes = space.math.resize(offset, space.math.width(value), false);
            let bits = space.math.scale(bytes, 8);
            let shifted = space.math.binary(Op::LShr, value, bits);
            space.math.resize(shifted, 8 * size, false)
        }
        Contents::Fill(byte) => space.math.concatenate(&vec![byte; size as usize]),
        Contents::Copy { source, from } => {
            let address = space.math.add(from, offset);
            read(space, source, address, size, None)
        }
    }
}

/// Of a memory that has no writes.
pub(super) fn first_value(space: &mut Space, memory: Memory, address: Term, size: u32) -> Term {
    let known = match &space.memories[memory] {
        Node::Known { base, cells, .. } => {
            let cell = cells.iter().find(|cell| cell.address == address && space.math.width(cell.value) == 8 * size);
            return cell.map(|cell| cell.value).ok_or(*base).unwrap_or_else(|it| first_value(space, it, address, size));
        }
        &Node::Table(id) => {
            let offset = space.math.distance(address, space.objects[id].address);
            offset.and_then(|offset| entry(space, id, offset, size))
        }
        _ => None,
    };
    known.unwrap_or_else(|| space.variable_for(Atom::Read { memory, address }, 8 * size))
}

/// What a constant holds at `offset`, if that is inside it, and numbers or one whole hole.
pub(super) fn entry(space: &mut Space, id: ObjectId, offset: u128, size: u32) -> Option<Term> {
    let (object, end) = (&space.objects[id], offset + u128::from(size));
    let table = object.table.as_ref().filter(|_| object.size.is_some_and(|size| end <= size.into()))?;
    let end_of = |hole: &(u64, Term)| u128::from(hole.0) + u128::from(space.math.width(hole.1) / 8);
    match table.holes.get(table.holes.partition_point(|hole| end_of(hole) <= offset)) {
        Some(hole) if u128::from(hole.0) < end => ((hole.0.into(), end_of(hole)) == (offset, end)).then_some(hole.1),
        _ => {
            let bytes = (offset..end).rev().map(|at| table.bytes.get(at as usize).copied().unwrap_or(0));
            let number = bytes.fold(0, |bits: u128, byte| bits << 8 | u128::from(byte));
            Some(space.math.constant(8 * size, number))
        }
    }
}
