//! Memory that is cleared, and then ends its life on every path before anything can read it.

use rustc_hash::FxHashSet;
use solver_shim::Term;
use stack_ir::{BlockId, Cycle, Op, Value};

use crate::effects::{Action, Family};
use crate::encode::{Encoding, Object, Storage};
use crate::unit::Unit;

/// How many instructions are followed from a clearing.
const LONGEST_WAY: usize = 256;

/// Some bytes at an offset from a pointer.
#[derive(Clone, Copy)]
pub(crate) struct Bytes {
    pub root: Term,
    pub object: Option<Object>,
    /// The offset and the size, if they are constants.
    pub offset: Option<u64>,
    pub size: Option<u64>,
}

impl Bytes {
    pub fn at(encoding: &Encoding, pointer: Value, size: Option<u64>) -> Option<Bytes> {
        let (address, objects) = (encoding.values[pointer]?, &encoding.behind.objects);
        Some(objects.derivation(address).map_or(
            Bytes { root: address, object: None, offset: Some(0), size },
            |place| {
                let offset = encoding.terms.as_constant(place.offset).and_then(|offset| u32::try_from(offset).ok());
                Bytes { root: place.root, object: objects.of(place), offset: offset.map(u64::from), size }
            },
        ))
    }

    fn is_apart_from(&self, other: &Bytes, encoding: &Encoding) -> bool {
        let ends_before = |a: &Bytes, b: &Bytes| Some(a.offset?.saturating_add(a.size?) <= b.offset?);
        match (self.object, other.object) {
            _ if self.root == other.root => [ends_before(self, other), ends_before(other, self)].contains(&Some(true)),
            (Some(_), Some(_)) => true,
            (Some(object), None) => object.is_out_of_reach(encoding.born(other.root)),
            (None, Some(object)) => object.is_out_of_reach(encoding.born(self.root)),
            (None, None) => false,
        }
    }
}

enum Step {
    Passes,
    Ends,
    MayRead,
}

/// The first instruction that ends the life of `cleared`, if all paths from `start` in `block` get to one unread.
pub(crate) fn end_of_life(
    unit: Unit,
    encoding: &Encoding,
    cleared: Bytes,
    (block, start): (BlockId, Value),
) -> Option<Value> {
    let (function, terms) = (unit.function, &encoding.terms);
    let first = function.blocks[block].instructions.iter().position(|&value| value == start)? + 1;
    let (mut pending, mut seen, mut end, mut steps) =
        (vec![(block, first)], FxHashSet::default(), None, 0..LONGEST_WAY);
    'paths: while let Some((block, first)) = pending.pop() {
        for &value in &function.blocks[block].instructions[first..] {
            match steps.next().map_or(Step::MayRead, |_| step(unit, encoding, &cleared, value)) {
                Step::Passes => {}
                Step::MayRead => return None,
                Step::Ends => {
                    end.get_or_insert(value);
                    continue 'paths;
                }
            }
        }
        // What has been cleared is not at address zero.
        let is_null = |condition: Term| {
            terms.op(condition) == solver_shim::Op::Eq
                && terms.operands(condition).contains(&cleared.root)
                && terms.operands(condition).iter().any(|&side| terms.as_constant(side) == Some(0))
        };
        for &(next, _) in encoding.blocks[block].exits.iter().filter(|exit| exit.1 != Term::FALSE && !is_null(exit.1)) {
            let is_same_root = match unit.flow.nodes[next].cycle {
                Cycle::Header(id) => next > block || encoding.is_invariant(unit.flow, id, cleared.root),
                cycle => cycle == Cycle::None,
            };
            if !is_same_root {
                return None;
            }
            pending.extend(seen.insert(next).then_some((next, 0)));
        }
    }
    end
}

fn step(unit: Unit, encoding: &Encoding, cleared: &Bytes, value: Value) -> Step {
    let (function, operands) = (unit.function, unit.function.operands(value));
    let reads = |pointer, size| match Bytes::at(encoding, pointer, size) {
        Some(read) if read.is_apart_from(cleared, encoding) => Step::Passes,
        _ => Step::MayRead,
    };
    let is_root = |&pointer: &Value| Bytes::at(encoding, pointer, None).is_some_and(|it| it.root == cleared.root);
    match (function.op(value), unit.effects(value)) {
        (Op::Load(access) | Op::Store(access), _) if access.is_atomic => Step::MayRead,
        (Op::Load(access), _) => reads(operands[0], access.size.map(u64::from)),
        (Op::Return, _) => {
            let is_parameter = |&parameter: &Value| encoding.values[parameter] == Some(cleared.root);
            let is_local = cleared.object.is_some_and(|object| matches!(object.storage, Storage::Stack { .. }));
            let ends = match function.arguments.iter().position(is_parameter) {
                Some(index) => index == 0 && unit.is_cpp() && unit.definition().name.starts_with('~'),
                None => is_local,
            };
            if ends { Step::Ends } else { Step::MayRead }
        }
        (Op::Effect, _) => Step::MayRead,
        (_, None) => Step::Passes,
        (_, Some(effects)) => match effects.action {
            Action::EndsScope if is_root(&operands[operands.len() - 1]) => Step::Ends,
            Action::Frees { .. } if effects.family.is_some() && is_root(&operands[1]) => Step::Ends,
            Action::Frees { .. } if effects.family == Some(Family::Malloc) => Step::Passes,
            Action::StartsScope | Action::EndsScope | Action::Fills | Action::Assumes => Step::Passes,
            Action::Copies { .. } => reads(operands[2], None),
            Action::None if effects.is_idle() && !effects.reads => Step::Passes,
            _ if cleared.object.is_some_and(|it| it.is_private()) && !operands.iter().any(is_root) => Step::Passes,
            _ => Step::MayRead,
        },
    }
}
