//! The variables in which guesses are written, so that one guess can be asked of any state.

use solver_shim::Term;
use stack_ir::Value;

use crate::execute::{Engine, Ledger, Region, Side, Thread};
use crate::symbolic::{Loader, Memory, Name, Space};

/// Bytes that are at the same address in every round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    pub region: Region,
    pub address: Term,
    pub size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Home {
    Bits(Value),
    Poison(Value),
    Cell(Cell),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Formal {
    pub side: Side,
    pub home: Home,
    /// Its value in this round.
    pub now: Term,
    /// Its value when the loop was entered.
    pub start: Term,
}

impl Formal {
    pub fn new(space: &mut Space, side: Side, home: Home, width: u32) -> Formal {
        let [now, start] = ["now", "start"].map(|when| space.named(Name::of((when, side, home)), width));
        Formal { side, home, now, start }
    }

    /// `address` is that of a cell in this run.
    pub fn value_in(&self, engine: &mut Engine, ledger: &Ledger, thread: &Thread, address: Option<Term>) -> Term {
        let register = |value| thread.register(value).expect("each way to a place sets the same registers");
        match self.home {
            Home::Bits(value) => register(value).bits,
            Home::Poison(value) => register(value).poison,
            Home::Cell(cell) => {
                ledger.load(engine, thread.memory[cell.region], address.expect("a cell has a place"), cell.size)
            }
        }
    }
}

/// How many rounds are over.
pub fn count(space: &mut Space) -> Term {
    space.named(Name::of("rounds"), space.pointer_width)
}

/// The first version's, in this round.
pub fn memory(space: &mut Space, region: Region) -> Memory {
    space.unknown_memory(Name::of(("memory now", region)))
}

/// Reads with all that the first version's accesses let it assume.
pub struct Informed<'r, 'a>(pub &'r mut Engine<'a>, pub &'r Ledger);

impl<'a> Loader<'a> for Informed<'_, 'a> {
    fn space(&mut self) -> &mut Space<'a> {
        &mut self.0.space
    }

    fn load(&mut self, memory: Memory, address: Term, size: u32) -> Term {
        self.1.load(self.0, memory, address, size)
    }
}
