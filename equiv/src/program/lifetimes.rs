//! Where slots are alive, by their markers.

use std::collections::BTreeSet;

use index_vec::{IndexVec, index_vec};
use stack_ir::{BlockId, Flow, Function, Op, Value};

pub struct Lifetimes {
    marked: BTreeSet<Value>,
    /// In each block: the index of a marker, its slot, and whether it starts that.
    markers: IndexVec<BlockId, Vec<(usize, Value, bool)>>,
    may_live_at_start: IndexVec<BlockId, BTreeSet<Value>>,
}

impl Lifetimes {
    pub fn of<'a>(function: &Function, flow: &Flow, callee: impl Fn(Value) -> Option<&'a str>) -> Lifetimes {
        let marker = |(index, &call): (usize, &Value)| {
            let edge = callee(call)?.strip_prefix("llvm.lifetime.")?;
            let slot = *function.operands(call).last()?;
            matches!(function.op(slot), Op::Slot { .. }).then_some((index, slot, edge.starts_with("start")))
        };
        let markers: IndexVec<BlockId, Vec<_>> =
            function.blocks.iter().map(|it| it.instructions.iter().enumerate().filter_map(marker).collect()).collect();
        let marked = markers.iter().flatten().filter(|marker| marker.2).map(|marker| marker.1).collect();
        let mut all = Lifetimes { marked, may_live_at_start: index_vec![BTreeSet::new(); markers.len()], markers };
        let mut has_grown = !all.marked.is_empty();
        while std::mem::take(&mut has_grown) {
            for (block, node) in flow.nodes.iter_enumerated() {
                let alive: BTreeSet<_> = node.predecessors.iter().flat_map(|&from| all.at(from, usize::MAX)).collect();
                has_grown |= alive != all.may_live_at_start[block];
                all.may_live_at_start[block] = alive;
            }
        }
        all
    }

    pub fn dead_at(&self, block: BlockId, index: usize) -> Vec<Value> {
        self.marked.difference(&self.at(block, index)).copied().collect()
    }

    fn at(&self, block: BlockId, index: usize) -> BTreeSet<Value> {
        let mut alive = self.may_live_at_start[block].clone();
        for &(_, slot, starts) in self.markers[block].iter().filter(|marker| marker.0 < index) {
            _ = if starts { alive.insert(slot) } else { alive.remove(&slot) };
        }
        alive
    }
}
