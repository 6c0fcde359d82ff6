//! Block order, dominators and loops.
//!
//! Blocks are numbered in a preorder of the dominator tree in which every edge goes to a higher number,
//! unless it closes a cycle. A block therefore dominates exactly a range of numbers.

use index_vec::{IndexVec, define_index_type, index_vec};
use smallvec::SmallVec;

use crate::function::{BlockId, ENTRY, Function};

define_index_type! { pub struct LoopId = u32; }

type Blocks = SmallVec<[BlockId; 4]>;

pub struct Flow {
    pub nodes: IndexVec<BlockId, Node>,
    /// Inner loops come before the loops around them.
    pub loops: IndexVec<LoopId, Loop>,
}

#[derive(Clone)]
pub struct Node {
    /// Ascending, without repeats.
    pub predecessors: Blocks,
    pub dominator: BlockId,
    /// The first block after this one that it does not dominate.
    pub dominated_end: BlockId,
    pub cycle: Cycle,
    pub innermost_loop: Option<LoopId>,
    /// Whether a cycle comes back to it or to a dominator. Only then can a later block run before it.
    pub is_under_cycle: bool,
    /// The first block that every path from here passes, unless one may end or turn back first.
    pub post_dominator: Option<BlockId>,
    /// Bit `n` is set if the block `n + 1` places earlier leads here without closing a cycle.
    ancestors: u128,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cycle {
    None,
    Header(LoopId),
    /// A cycle comes back here that can also be entered elsewhere.
    Irreducible,
}

pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
}

impl Flow {
    /// Renumbers the function's blocks, and drops those that cannot be reached.
    pub fn order_blocks(function: &mut Function) -> Flow {
        let postorder = postorder(function);
        renumber(function, postorder.into_iter().rev().collect());
        let dominators = dominators(&predecessors(function));

        let mut sizes: IndexVec<BlockId, usize> = index_vec![1; dominators.len()];
        for block in dominators.indices().skip(1).rev() {
            sizes[dominators[block]] += sizes[block];
        }
        let mut numbers: IndexVec<BlockId, BlockId> = index_vec![ENTRY; sizes.len()];
        let mut next_child: IndexVec<BlockId, BlockId> = index_vec![ENTRY + 1; sizes.len()];
        let mut order = vec![ENTRY; sizes.len()];
        for block in dominators.indices().skip(1) {
            numbers[block] = next_child[dominators[block]];
            next_child[dominators[block]] += sizes[block];
            next_child[block] = numbers[block] + 1;
            order[numbers[block].index()] = block;
        }
        let node = |(predecessors, &old): (Blocks, &BlockId)| Node {
            predecessors,
            dominator: numbers[dominators[old]],
            dominated_end: numbers[old] + sizes[old],
            cycle: Cycle::None,
            innermost_loop: None,
            is_under_cycle: false,
            post_dominator: None,
            ancestors: 0,
        };
        renumber(function, order.clone());
        let nodes = predecessors(function).into_iter().zip(&order).map(node).collect();
        let mut flow = Flow { nodes, loops: IndexVec::new() };
        flow.find_loops();
        for block in flow.nodes.indices() {
            let Node { cycle, dominator, .. } = flow.nodes[block];
            flow.nodes[block].is_under_cycle = cycle != Cycle::None || flow.nodes[dominator].is_under_cycle;
        }
        flow.find_post_dominators(function);
        flow.find_ancestors();
        flow
    }

    #[inline]
    pub fn dominates(&self, upper: BlockId, lower: BlockId) -> bool {
        upper <= lower && lower < self.nodes[upper].dominated_end
    }

    /// False only if no path without a back edge goes from `from` to `to`.
    pub fn may_lead_to(&self, from: BlockId, to: BlockId) -> bool {
        from == to
            || (from < to
                && self.nodes[to].ancestors.checked_shr((to - from).raw() - 1).is_none_or(|bits| bits & 1 == 1))
    }

    pub fn is_in_loop(&self, block: BlockId, id: LoopId) -> bool {
        let mut around = std::iter::successors(self.nodes[block].innermost_loop, |&inner| self.loops[inner].parent);
        self.dominates(self.loops[id].header, block) && around.any(|around| around == id)
    }

    /// The predecessors that close a cycle.
    pub fn latches(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.nodes[block].predecessors.iter().copied().filter(move |&from| from >= block)
    }

    fn find_loops(&mut self) {
        // For each loop, one that encloses it, or itself.
        let mut outer: IndexVec<LoopId, LoopId> = IndexVec::new();
        for header in self.nodes.indices().rev() {
            let mut pending: Vec<BlockId> = self.latches(header).collect();
            if pending.iter().any(|&latch| !self.dominates(header, latch)) {
                self.nodes[header].cycle = Cycle::Irreducible;
            } else if !pending.is_empty() {
                let id = self.loops.push(Loop { header, parent: None });
                outer.push(id);
                self.nodes[header].cycle = Cycle::Header(id);
                self.nodes[header].innermost_loop = Some(id);
                while let Some(mut block) = pending.pop() {
                    if let Some(mut inner) = self.nodes[block].innermost_loop {
                        while outer[inner] != inner {
                            outer[inner] = outer[outer[inner]];
                            inner = outer[inner];
                        }
                        if inner == id {
                            continue;
                        }
                        outer[inner] = id;
                        self.loops[inner].parent = Some(id);
                        block = self.loops[inner].header;
                    }
                    self.nodes[block].innermost_loop.get_or_insert(id);
                    pending.extend(&self.nodes[block].predecessors);
                }
            }
        }
    }

    fn find_post_dominators(&mut self, function: &Function) {
        for (block, contents) in function.blocks.iter_enumerated().rev() {
            let mut onward = contents.successors.clone();
            onward.sort_unstable();
            if onward.iter().any(|&next| next <= block || self.nodes[next].cycle == Cycle::Irreducible) {
                continue;
            }
            let meet = |mut a: BlockId, mut b: BlockId| {
                while a != b {
                    (a, b) = (self.nodes[a.min(b)].post_dominator?, a.max(b));
                }
                Some(a)
            };
            self.nodes[block].post_dominator =
                onward.first().and_then(|&first| onward.iter().copied().try_fold(first, meet));
        }
    }

    fn find_ancestors(&mut self) {
        for block in self.nodes.indices() {
            let earlier = self.nodes[block].predecessors.iter().filter(|&&from| from < block);
            let shifted = |&from: &BlockId| (self.nodes[from].ancestors << 1 | 1).checked_shl((block - from).raw() - 1);
            self.nodes[block].ancestors = earlier.filter_map(shifted).fold(0, |all, some| all | some);
        }
    }
}

/// The reachable blocks. Successors are visited last first, so the reverse is close to source order.
fn postorder(function: &Function) -> Vec<BlockId> {
    let mut seen: IndexVec<BlockId, bool> = index_vec![false; function.blocks.len()];
    seen[ENTRY] = true;
    let (mut order, mut stack) = (Vec::new(), vec![(ENTRY, function.blocks[ENTRY].successors.iter())]);
    while let Some((block, successors)) = stack.last_mut() {
        match successors.next_back() {
            Some(&next) if !std::mem::replace(&mut seen[next], true) => {
                stack.push((next, function.blocks[next].successors.iter()))
            }
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order
}

fn renumber(function: &mut Function, order: Vec<BlockId>) {
    let mut numbers: IndexVec<BlockId, BlockId> = index_vec![ENTRY; function.blocks.len()];
    order.iter().enumerate().for_each(|(number, &old)| numbers[old] = number.into());
    function.blocks = order.into_iter().map(|old| std::mem::take(&mut function.blocks[old])).collect();
    function.blocks.iter_mut().flat_map(|block| &mut block.successors).for_each(|next| *next = numbers[*next]);
}

fn predecessors(function: &Function) -> IndexVec<BlockId, Blocks> {
    let mut predecessors: IndexVec<BlockId, Blocks> = index_vec![Blocks::new(); function.blocks.len()];
    for (block, contents) in function.blocks.iter_enumerated() {
        for &next in &contents.successors {
            if predecessors[next].last() != Some(&block) {
                predecessors[next].push(block);
            }
        }
    }
    predecessors
}

/// Immediate dominators by iteration, for blocks in reverse postorder.
fn dominators(predecessors: &IndexVec<BlockId, Blocks>) -> IndexVec<BlockId, BlockId> {
    let mut dominators: IndexVec<BlockId, BlockId> = index_vec![ENTRY; predecessors.len()];
    for pass in 0.. {
        let mut changed = false;
        for block in predecessors.indices().skip(1) {
            let known = predecessors[block].iter().rev().copied().filter(|&from| pass > 0 || from < block);
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    (a, b) = (dominators[a.max(b)], a.min(b));
                }
                a
            });
            let common = common.expect("a reachable block has an earlier predecessor");
            changed |= std::mem::replace(&mut dominators[block], common) != common;
        }
        if pass > 0 && !changed {
            break;
        }
    }
    dominators
}
