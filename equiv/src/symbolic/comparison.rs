//! Compares two memories, at the addresses that either has written since they parted.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use solver_shim::Term;

use super::memory::{Footprint, Label, LabelId, Memory, Node, Owner, Write};
use super::objects::ObjectId;
use super::reading::{label_of, read};
use super::space::{Name, Space};

/// A longer write is compared at one unknown offset.
const LONGEST_IN_WORDS: u128 = 2048;

/// Two terms that are to be equal where a guard holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    pub guard: Term,
    pub sides: [Term; 2],
}

/// Claims that make the memories equal.
pub fn agreement(space: &mut Space, a: Memory, b: Memory) -> Vec<Claim> {
    let hopeless = Claim { guard: Term::TRUE, sides: [Term::TRUE, Term::FALSE] };
    let Some(writes) = differing_writes(space, a, b) else { return vec![hopeless] };
    let mut guards: BTreeMap<[Term; 2], Term> = BTreeMap::new();
    for Claim { guard, sides } in writes.into_iter().flat_map(|write| write.1) {
        let either = guards.entry(sides).or_insert(Term::FALSE);
        *either = space.math.or(*either, guard);
    }
    guards.into_iter().map(|(sides, guard)| Claim { guard, sides }).collect()
}

/// The writes at which the memories may differ, each with such claims. `None` if they may differ elsewhere too.
pub fn differing_writes(space: &mut Space, a: Memory, b: Memory) -> Option<Vec<(Write, Vec<Claim>)>> {
    let (plain_a, plain_b) = (space.without_labels(a), space.without_labels(b));
    let common = meet(space, plain_a, plain_b, &mut FxHashMap::default());
    let done = &mut FxHashMap::default();
    if common.is_none() && without_writes(space, a, done, &|_, _| true) != without_writes(space, b, done, &|_, _| true)
    {
        return None;
    }
    let (mut pending, mut seen, mut writes) = (vec![a, b], FxHashSet::default(), Vec::new());
    while let Some(memory) = pending.pop() {
        if !seen.insert(memory) || Some(space.without_labels(memory)) == common {
            continue;
        }
        match space.memories[memory] {
            Node::Choice { then, otherwise, .. } => pending.extend([then, otherwise]),
            Node::Write(write) => {
                pending.push(write.before);
                let mut claims = claims_at(space, a, b, &write);
                claims.retain(|claim| claim.sides[0] != claim.sides[1]);
                writes.extend((!claims.is_empty()).then_some((write, claims)));
            }
            Node::Unknown(_) | Node::Known { .. } | Node::Table(_) => {}
        }
    }
    Some(writes)
}

/// All that was written between `origin` and `memory`, unless a call may have written anything.
pub fn footprints_since(space: &mut Space, origin: Memory, memory: Memory) -> Option<Vec<Footprint>> {
    let (mut pending, mut seen, mut footprints) = (vec![memory], FxHashSet::from_iter([origin]), Vec::new());
    while let Some(memory) = pending.pop() {
        match space.memories[memory].clone() {
            _ if !seen.insert(memory) => {}
            Node::Choice { then, otherwise, .. } => pending.extend([then, otherwise]),
            Node::Write(Write { before, address, length, label, .. }) => {
                let label = footprint_label(space, address, length, label);
                footprints.push(Footprint { place: Some((address, length)), label });
                pending.push(before);
            }
            Node::Known { frame: Some(frame), .. } => {
                footprints.extend(&*frame.footprints);
                pending.push(frame.before);
            }
            Node::Unknown(_) | Node::Known { .. } | Node::Table(_) => return None,
        }
    }
    Some(footprints)
}

pub fn footprint_label(space: &mut Space, address: Term, length: Term, label: Option<LabelId>) -> LabelId {
    let label = Label { guard: Term::TRUE, ..label_of(space, address, length, label) };
    space.labels.intern(label)
}

/// The memory without the writes to objects whose contents no longer matter.
pub fn without_objects(space: &mut Space, memory: Memory, objects: &[ObjectId]) -> Memory {
    let is_dropped = |space: &mut Space, write: &Write| {
        let owners = label_of(space, write.address, write.length, write.label).owners;
        !owners.is_empty() && owners.iter().all(|owner| matches!(owner, Owner::Object(id) if objects.contains(id)))
    };
    if objects.is_empty() { memory } else { without_writes(space, memory, &mut FxHashMap::default(), &is_dropped) }
}

/// The same for writes with these addresses and lengths.
pub fn without_places(space: &mut Space, memory: Memory, places: &[(Term, Term)]) -> Memory {
    without_writes(space, memory, &mut FxHashMap::default(), &|_, write| {
        places.contains(&(write.address, write.length))
    })
}

fn without_writes(
    space: &mut Space,
    memory: Memory,
    done: &mut FxHashMap<Memory, Memory>,
    is_dropped: &dyn Fn(&mut Space, &Write) -> bool,
) -> Memory {
    if let Some(&known) = done.get(&memory) {
        return known;
    }
    let filtered = match space.memories[memory] {
        Node::Choice { condition, then, otherwise } => {
            let [then, otherwise] = [then, otherwise].map(|arm| without_writes(space, arm, done, is_dropped));
            space.choose(condition, then, otherwise)
        }
        Node::Write(write) => {
            let before = without_writes(space, write.before, done, is_dropped);
            if is_dropped(space, &write) { before } else { space.write(Write { before, ..write }) }
        }
        Node::Unknown(_) | Node::Known { .. } | Node::Table(_) => memory,
    };
    done.insert(memory, filtered);
    filtered
}

fn claims_at(space: &mut Space, a: Memory, b: Memory, write: &Write) -> Vec<Claim> {
    let mut guard = write.label.map_or(Term::TRUE, |label| space.labels[label].guard);
    let places: Vec<(Term, u32)> = match space.math.as_constant(write.length) {
        Some(length) if length <= LONGEST_IN_WORDS => {
            let words = (0..length).step_by(8);
            words.map(|at| (space.math.offset(write.address, at), (length - at).min(8) as u32)).collect()
        }
        _ => {
            let offset = space.named(Name::of(("offset", write.address, write.length)), space.pointer_width);
            let is_inside = space.math.less(offset, write.length, false);
            guard = space.math.and(guard, is_inside);
            vec![(space.math.add(write.address, offset), 1)]
        }
    };
    let label = label_of(space, write.address, write.length, write.label);
    let label = Some(space.labels.intern(label));
    let claim =
        |(address, size)| Claim { guard, sides: [a, b].map(|memory| read(space, memory, address, size, label)) };
    places.into_iter().map(claim).collect()
}

/// The latest memory that every history of both passes through. A memory is newer than those that it is made of.
fn meet(space: &Space, mut a: Memory, mut b: Memory, done: &mut FxHashMap<Memory, Option<Memory>>) -> Option<Memory> {
    while a != b {
        let newer = a.max(b);
        let below = match (&space.memories[newer], done.get(&newer)) {
            (Node::Write(write), _) => Some(write.before),
            (Node::Choice { .. }, Some(&known)) => known,
            (&Node::Choice { then, otherwise, .. }, None) => {
                let below = meet(space, then, otherwise, done);
                *done.entry(newer).or_insert(below)
            }
            (Node::Unknown(_) | Node::Known { .. } | Node::Table(_), _) => None,
        };
        (a, b) = (below?, a.min(b));
    }
    Some(a)
}
