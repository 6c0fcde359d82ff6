//! Memory as a history of changes.

use index_vec::{IndexVec, define_index_type, index_vec};
use smallvec::SmallVec;
use solver_shim::Term;
use stack_ir::{BlockId, LoopId, Value};

use super::objects::{ObjectId, Place};
use super::site::Site;
use crate::effects::Writes;

define_index_type! { pub struct State = u32; }

pub(crate) const START: State = State::from_raw_unchecked(0);

/// Predecessors, each with the condition for arriving from it.
pub(crate) type Arrivals = SmallVec<[(BlockId, Term); 2]>;

pub(crate) struct History {
    /// Each change, and the state that it was made to.
    pub changes: IndexVec<State, (State, Change)>,
    pub at_exit: IndexVec<BlockId, State>,
    /// For each block, its predecessors that close no cycle. Conditions are those of the edges until the block
    /// is entered, and relative to its dominator afterwards.
    pub arrivals: IndexVec<BlockId, Arrivals>,
    pub(super) current: State,
}

#[derive(Clone, Copy)]
pub(crate) enum Change {
    /// The function starts, or `setjmp` returns.
    Everything,
    /// A call writes what it can reach, or only some of that.
    Escaped {
        site: Site,
        writes: Writes,
        call: Value,
    },
    Join(BlockId),
    /// Any round of a loop starts.
    Loop(LoopId),
    /// Control gets to this block in an irreducible cycle, perhaps not for the first time.
    Reentry(BlockId),
    /// A stack slot or a block starts its life, and is not set.
    Reset(ObjectId),
    Write(Write),
}

#[derive(Clone, Copy)]
pub(crate) struct Write {
    pub place: Place,
    pub source: Source,
    pub instruction: Value,
}

#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// A value, and when it is uninitialised.
    Value(Term, Term),
    Fill {
        byte: Term,
        length: Term,
    },
    /// What was at `from` in `state`.
    Copy {
        state: State,
        from: Term,
        length: Term,
    },
    /// Any bytes: what a call writes, or a vector or struct that comes from outside.
    Input,
    Unmodelled,
    /// A constructor starts, and what was there is no longer set.
    Unset,
    /// A destructor has run. The bytes stay as they are, but must not be read.
    Destroyed,
}

impl History {
    pub(super) fn new(blocks: usize) -> History {
        History {
            changes: index_vec![(START, Change::Everything)],
            at_exit: index_vec![START; blocks],
            arrivals: index_vec![Arrivals::new(); blocks],
            current: START,
        }
    }

    pub(super) fn record(&mut self, change: Change) {
        self.current = self.changes.push((self.current, change));
    }

    pub(super) fn enter(&mut self, block: BlockId) {
        self.current = self.at_exit[self.arrivals[block][0].0];
        if self.arrivals[block].iter().any(|arrival| self.at_exit[arrival.0] != self.current) {
            self.record(Change::Join(block));
        }
    }

    pub(super) fn leave(&mut self, block: BlockId) {
        self.at_exit[block] = self.current;
    }
}
