//! What the runs so far have reached, and the comparisons that kept the latest from going elsewhere.

use index_vec::IndexVec;
use stack_ir::{BlockId, Function};

const MOST_COMPARISONS: usize = 32;

pub struct Coverage {
    /// For each block, the edges out of it that were taken.
    edges: IndexVec<BlockId, u64>,
    pub has_grown: bool,
    /// The operands of the latest comparisons.
    pub comparisons: Vec<[u128; 2]>,
    next: usize,
}

impl Coverage {
    pub fn new(function: &Function) -> Coverage {
        let edges = function.blocks.iter().map(|_| 0).collect();
        Coverage { edges, has_grown: false, comparisons: Vec::new(), next: 0 }
    }

    pub fn start_run(&mut self) {
        self.has_grown = false;
        self.comparisons.clear();
    }

    #[inline]
    pub fn take_edge(&mut self, block: BlockId, successor: usize) {
        let edge = 1 << (successor % 64);
        self.has_grown |= self.edges[block] & edge == 0;
        self.edges[block] |= edge;
    }

    #[inline]
    pub fn compare(&mut self, operands: [u128; 2]) {
        if self.comparisons.len() < MOST_COMPARISONS {
            self.comparisons.push(operands);
        } else {
            self.next = (self.next + 1) % MOST_COMPARISONS;
            self.comparisons[self.next] = operands;
        }
    }
}
