//! Where slots are alive, by their markers.

use std::collections::BTreeSet;

use index_vec::{IndexVec, index_vec};
use stack_ir::{BlockId, ENTRY, Flow, Function, Op, Value};

use crate::pair::Origin;

pub struct Lifetimes {
    marked: BTreeSet<Value>,
    markers: IndexVec<BlockId, Vec<Marker>>,
    may_live: Spread,
    may_dangle: Spread,
}

struct Marker {
    index: usize,
    slot: Value,
    starts: bool,
}

/// The slots whose last marker is a start on some path, or else those for which it is an end.
struct Spread {
    starts: bool,
    at_start: IndexVec<BlockId, BTreeSet<Value>>,
}

impl Lifetimes {
    pub fn of<'a>(
        function: &Function,
        flow: &Flow,
        origin: Origin,
        callee: impl Fn(Value) -> Option<&'a str>,
    ) -> Lifetimes {
        let marker = |(index, &call): (usize, &Value)| {
            let edge = callee(call)?.strip_prefix("llvm.lifetime.")?;
            let slot = *function.operands(call).last()?;
            matches!(function.op(slot), Op::Slot { .. }).then_some(Marker {
                index,
                slot,
                starts: edge.starts_with("start"),
            })
        };
        let markers: IndexVec<BlockId, Vec<_>> =
            function.blocks.iter().map(|it| it.instructions.iter().enumerate().filter_map(marker).collect()).collect();
        let marked: BTreeSet<_> = markers.iter().flatten().filter(|it| it.starts).map(|it| it.slot).collect();
        // Source cannot take the address of a variable before its life begins.
        let unborn = if origin == Origin::Ir { marked.clone() } else { BTreeSet::new() };
        let may_live = Spread::of(flow, &markers, true, BTreeSet::new());
        let may_dangle = Spread::of(flow, &markers, false, unborn);
        Lifetimes { marked, markers, may_live, may_dangle }
    }

    pub fn dead_at(&self, block: BlockId, index: usize) -> Vec<Value> {
        self.marked.difference(&self.may_live.at(&self.markers[block], block, index)).copied().collect()
    }

    pub fn dangling_at(&self, block: BlockId, index: usize) -> BTreeSet<Value> {
        self.may_dangle.at(&self.markers[block], block, index)
    }

    pub fn started_in(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self.markers[block].iter().filter(|it| it.starts).map(|it| it.slot)
    }
}

impl Spread {
    fn of(flow: &Flow, markers: &IndexVec<BlockId, Vec<Marker>>, starts: bool, at_entry: BTreeSet<Value>) -> Spread {
        let mut spread = Spread { starts, at_start: index_vec![BTreeSet::new(); markers.len()] };
        spread.at_start[ENTRY] = at_entry;
        let mut has_grown = markers.iter().any(|markers| !markers.is_empty());
        while std::mem::take(&mut has_grown) {
            for (block, node) in flow.nodes.iter_enumerated() {
                for &from in &node.predecessors {
                    for slot in spread.at(&markers[from], from, usize::MAX) {
                        has_grown |= spread.at_start[block].insert(slot);
                    }
                }
            }
        }
        spread
    }

    fn at(&self, markers: &[Marker], block: BlockId, index: usize) -> BTreeSet<Value> {
        let mut slots = self.at_start[block].clone();
        for marker in markers.iter().filter(|marker| marker.index < index) {
            _ = if marker.starts == self.starts { slots.insert(marker.slot) } else { slots.remove(&marker.slot) };
        }
        slots
    }
}
