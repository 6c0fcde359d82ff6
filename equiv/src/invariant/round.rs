//! What one round of a loop seems to do. It is only a source of guesses, so it may be wrong.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use solver_shim::{Op, Term};
use stack_ir::BlockId;

use super::formals::{self, Cell, Formal, Home};
use crate::execute::{
    Access, Engine, Guard, Layer, Ledger, Mode, Register, Rigour, Setting, Side, Stop, TOKEN_WIDTH, Thread, run,
};
use crate::program::Place;
use crate::symbolic::{self, Contents, Loader, Memory, Node, Space, Substitution, leaves};

const MOST_CELLS: usize = 48;

/// All terms are in formals.
#[derive(Default)]
pub struct Round {
    /// Only the first version has any. An address may depend on the cells before it.
    pub cells: Vec<Cell>,
    pub written: Vec<Cell>,
    /// What a round adds to a formal, where that is always the same.
    pub steps: FxHashMap<Term, Term>,
    /// The formals that get data or the result of bit operations, and so have no order from round to round.
    pub scrambled: Vec<Term>,
    pub values: Vec<Term>,
    /// The comparisons that decide whether another round follows.
    pub tests: Vec<Term>,
    /// Those that lie between the head of the loop and the start of the round.
    pub entry_tests: Vec<Term>,
    /// The round as it ran, if that took one layer.
    pub end: Option<Thread>,
    pub accesses: Vec<Access>,
}

#[derive(Default)]
pub struct Rounds(FxHashMap<(Side, BlockId), Rc<Round>>);

impl Rounds {
    /// The round that starts and ends at `block`.
    pub fn at<'a>(&mut self, engine: &mut Engine<'a>, setting: &Setting<'a>, side: Side, block: BlockId) -> Rc<Round> {
        let probe = || {
            let (rigour, met) = (std::mem::replace(&mut engine.rigour, Rigour::Sketch), engine.assumptions.met.clone());
            let round = Probe::new(engine, setting, side, block).round().unwrap_or_default();
            (engine.rigour, engine.assumptions.met) = (rigour, met);
            Rc::new(round)
        };
        self.0.entry((side, block)).or_insert_with(probe).clone()
    }
}

struct Probe<'p, 'a> {
    engine: &'p mut Engine<'a>,
    setting: &'p Setting<'a>,
    side: Side,
    block: BlockId,
    ledger: Ledger,
    /// With their formals.
    cells: Vec<(Cell, Term)>,
    cleaned: Substitution,
}

impl<'p, 'a> Probe<'p, 'a> {
    fn new(engine: &'p mut Engine<'a>, setting: &'p Setting<'a>, side: Side, block: BlockId) -> Self {
        let ledger = Ledger::new(engine.oracle.contexts.add(Vec::new(), Term::TRUE), Term::TRUE, &[]);
        Probe { engine, setting, side, block, ledger, cells: Vec::new(), cleaned: Substitution::default() }
    }

    fn round(mut self) -> Option<Round> {
        let program = self.setting.program(self.side);
        let header = program.flow.loops[program.loop_of(self.block)?].header;
        let start = self.thread_at(self.block);
        let (mut end, mut values) = self.run(&start, header)?;
        let whole = (header == self.block).then(|| end.clone());
        let mut entry_tests = Vec::new();
        if header != self.block {
            let (last, more) = self.run(&end, self.block)?;
            let from_header = self.thread_at(header);
            let (entered, early) = self.run(&from_header, self.block)?;
            self.engine.space.math.split_conjuncts(entered.guard.term(), &mut entry_tests);
            (end, values) = (last, [early, values, more].concat());
        }
        let mut changes: Vec<(Term, Term)> = Vec::new();
        for &(value, register) in &start.registers {
            changes.extend(end.register(value).map(|next| (register.bits, next.bits)));
        }
        let mut fixed: FxHashSet<Term> = self.setting.arguments.iter().copied().collect();
        fixed.extend(changes.iter().filter(|change| change.0 == change.1).map(|change| change.0));
        let written = if self.side == Side::First { self.find_cells(&mut fixed) } else { Vec::new() };
        changes = changes.into_iter().map(|(formal, next)| (formal, self.clean(next))).collect();
        for (cell, formal) in self.cells.clone() {
            let memory = end.memory[cell.region];
            let next = self.hopefully(memory, cell, formal, &mut FxHashMap::default());
            changes.push((formal, next.map_or(formal, |next| self.clean(next))));
        }
        let mut steps = FxHashMap::default();
        for &(formal, next) in &changes {
            let step = self.engine.space.math.subtract(next, formal);
            if leaves(&self.engine.space, step).iter().all(|leaf| fixed.contains(leaf)) {
                steps.insert(formal, step);
            }
        }
        let scrambled = changes.iter().filter(|it| is_scrambled(&self.engine.space, it.1)).map(|it| it.0).collect();
        let mut known: FxHashSet<Term> = changes.iter().map(|change| change.0).chain(fixed).collect();
        for &memory in start.memory.iter().filter(|_| self.side == Side::First) {
            known.extend(if let Node::Unknown(it) = self.engine.space.memories[memory] { Some(it) } else { None });
        }
        let tests = comparisons(&self.engine.space, end.guard.term());
        let [mut values, tests, entry_tests] = [values, tests, entry_tests].map(|terms| {
            let mut seen = FxHashSet::default();
            let mut terms: Vec<Term> = terms.into_iter().map(|term| self.clean(term)).collect();
            let space = &self.engine.space;
            terms.retain(|&term| seen.insert(term) && leaves(space, term).iter().all(|leaf| known.contains(leaf)));
            terms
        });
        // A cell that is reached through another may move after all.
        for &(cell, _) in &self.cells {
            let space = &mut self.engine.space;
            if leaves(space, cell.address).iter().any(|leaf| self.cells.iter().any(|other| other.1 == *leaf)) {
                let memory = formals::memory(space, cell.region);
                values.insert(0, symbolic::read(space, memory, cell.address, cell.size, None));
            }
        }
        let cells = self.cells.iter().map(|pair| pair.0).collect();
        Some(Round {
            cells,
            written,
            steps,
            scrambled,
            values,
            tests,
            entry_tests,
            end: whole,
            accesses: self.ledger.accesses,
        })
    }

    fn thread_at(&mut self, block: BlockId) -> Thread {
        let (program, space, place) = (self.setting.program(self.side), &mut self.engine.space, Place::start(block));
        let register = |value| {
            let width = program.width(value).unwrap_or(TOKEN_WIDTH);
            (value, Register::of(Formal::new(space, self.side, Home::Bits(value), width).now))
        };
        let registers = program.live_at(place).into_iter().map(register).collect();
        let memory = self.setting.regions.indices().map(|region| formals::memory(space, region)).collect();
        Thread { place, guard: Guard::default(), registers, memory }
    }

    fn run(&mut self, start: &Thread, goal: BlockId) -> Option<(Thread, Vec<Term>)> {
        let mode = Mode::Probe(self.setting.program(self.side).loop_of(self.block)?, goal);
        let Layer { stops, values, .. } =
            run(self.engine, &mut self.ledger, self.setting, self.side, start, mode).ok()?;
        let arrives = |stop: &&Stop| matches!(stop, Stop::Block(thread) if thread.place.block == goal);
        let ends: Vec<&Thread> = stops.iter().filter(arrives).map(Stop::thread).collect();
        Some((ends.first().copied()?.clone(), values.into_iter().map(|pair| pair.1).collect()))
    }

    /// Gives those that are written, and adds the formals of the others to `fixed`.
    fn find_cells(&mut self, fixed: &mut FxHashSet<Term>) -> Vec<Cell> {
        let (accesses, mut written) = (self.ledger.accesses.clone(), Vec::new());
        for access in &accesses {
            let address = self.clean(access.address);
            let space = &mut self.engine.space;
            let Some(size) = space.math.as_constant(access.length).filter(|size| (1..=8).contains(size)) else {
                continue;
            };
            let cell = Cell { region: access.region, address, size: size as u32 };
            let is_new = self.cells.len() < MOST_CELLS && self.cells.iter().all(|known| known.0 != cell);
            if is_new && leaves(space, address).iter().all(|leaf| fixed.contains(leaf)) {
                let formal = Formal::new(space, Side::First, Home::Cell(cell), 8 * cell.size).now;
                self.cells.push((cell, formal));
                if accesses.iter().any(|other| other.is_write && other.address == access.address) {
                    written.push(cell);
                } else {
                    fixed.insert(formal);
                }
            }
        }
        written
    }

    /// With formals in the place of reads of cells.
    fn clean(&mut self, term: Term) -> Term {
        let mut cleaned = std::mem::take(&mut self.cleaned);
        let term = cleaned.term(self, term);
        self.cleaned = cleaned;
        term
    }

    /// What a cell holds if only the writes that name it change it. `None` is what it held at the start.
    fn hopefully(
        &mut self,
        memory: Memory,
        cell: Cell,
        formal: Term,
        done: &mut FxHashMap<Memory, Option<Term>>,
    ) -> Option<Term> {
        if let Some(&known) = done.get(&memory) {
            return known;
        }
        let value = match self.engine.space.memories[memory] {
            Node::Choice { condition, then, otherwise } => {
                let arms = [then, otherwise].map(|arm| self.hopefully(arm, cell, formal, done));
                let [then, otherwise] = arms.map(|arm| arm.unwrap_or(formal));
                (arms != [None, None]).then(|| self.engine.space.math.ite(condition, then, otherwise))
            }
            Node::Write(write) => match write.contents {
                Contents::Value(value)
                    if self.engine.space.math.width(value) == 8 * cell.size
                        && (write.address == cell.address || self.clean(write.address) == cell.address) =>
                {
                    Some(value)
                }
                _ => self.hopefully(write.before, cell, formal, done),
            },
            _ => {
                let is_start = memory == formals::memory(&mut self.engine.space, cell.region);
                (!is_start).then(|| self.engine.space.math.variable(8 * cell.size))
            }
        };
        done.insert(memory, value);
        value
    }
}

impl<'a> Loader<'a> for Probe<'_, 'a> {
    fn space(&mut self) -> &mut Space<'a> {
        &mut self.engine.space
    }

    fn load(&mut self, memory: Memory, address: Term, size: u32) -> Term {
        match self.cells.iter().find(|known| (known.0.address, known.0.size) == (address, size)) {
            Some(&(cell, formal)) => self.hopefully(memory, cell, formal, &mut FxHashMap::default()).unwrap_or(formal),
            None => symbolic::read(&mut self.engine.space, memory, address, size, None),
        }
    }
}

fn is_scrambled(space: &Space, next: Term) -> bool {
    let (math, mut found) = (&space.math, false);
    math.walk(&[next], |term| match (math.op(term), math.operands(term)) {
        (Op::Ite, operands) => &operands[1..],
        (Op::Add | Op::Sub | Op::ZeroExtend | Op::SignExtend | Op::Truncate, operands) if math.width(term) > 1 => {
            operands
        }
        (op, _) => {
            found |= math.width(term) > 1 && (matches!(op, Op::Or | Op::Xor | Op::Mul) || space.atom(term).is_some());
            &[]
        }
    });
    found
}

/// The comparisons of numbers that a condition is made of.
pub fn comparisons(space: &Space, condition: Term) -> Vec<Term> {
    let (math, mut found) = (&space.math, Vec::new());
    math.walk(&[condition], |term| match math.operands(term) {
        operands if operands.iter().all(|&operand| math.width(operand) == 1) => operands,
        _ => {
            found.extend(matches!(math.op(term), Op::Eq | Op::Ult | Op::Slt).then_some(term));
            &[]
        }
    });
    found
}
