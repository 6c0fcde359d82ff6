//! Runs all paths from a place at once, up to where each has to stop. No block runs twice.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use smallvec::SmallVec;
use solver_shim::Term;
use stack_ir::{BlockId, LoopId, Op, Value};
use stack_kinds::Kind;

use super::calls::{self, Outcome, TOKEN_WIDTH};
use super::ledger::{Engine, Ledger};
use super::machine::{Event, Machine, Unmodelled};
use super::setting::{Region, SHARED, Setting, Side};
use super::thread::{Guard, Register, Thread};
use super::{arithmetic, pointers};
use crate::program::Place;
use crate::symbolic::{Memory, Name};

#[derive(Clone, Copy)]
pub enum Mode<'m> {
    /// Stops at calls, at the heads of loops, and at these blocks.
    Exact(&'m [BlockId]),
    /// The same, but leaves out all that is outside this loop.
    Ahead(LoopId),
    /// Makes up what calls and inner loops do, and stops at the head of this loop or at this block. It leaves out
    /// all that is outside the loop, and only serves for guessing.
    Probe(LoopId, BlockId),
}

pub enum Stop {
    /// The thread stands after the call, and lacks its result.
    Call(Thread, Event),
    Return(Thread, Vec<Register>),
    Block(Thread),
    Unreachable(Thread),
}

pub struct Layer {
    pub stops: Vec<Stop>,
    /// Of the first version.
    pub facts: Vec<Term>,
    /// In a probe, all values that were computed.
    pub values: Vec<(Value, Term)>,
    /// The blocks that it ran, each with when.
    pub blocks: Vec<(BlockId, Term)>,
}

impl Stop {
    pub fn thread(&self) -> &Thread {
        let (Stop::Call(thread, _) | Stop::Return(thread, _) | Stop::Block(thread) | Stop::Unreachable(thread)) = self;
        thread
    }
}

struct Edge {
    from: BlockId,
    guard: Guard,
    memory: IndexVec<Region, Memory>,
}

struct Run<'r, 'a> {
    machine: Machine<'r, 'a>,
    mode: Mode<'r>,
    /// By whether they close a cycle, and by their target.
    edges: BTreeMap<(bool, BlockId), Vec<Edge>>,
    stops: Vec<Stop>,
}

pub fn run<'a>(
    engine: &mut Engine<'a>,
    ledger: &mut Ledger,
    setting: &Setting<'a>,
    side: Side,
    start: &Thread,
    mode: Mode,
) -> Result<Layer, Unmodelled> {
    let (program, terms) = (setting.program(side), engine.space.math.count());
    let machine = Machine {
        engine,
        ledger,
        setting,
        program,
        side,
        registers: start.registers.iter().copied().collect(),
        memory: start.memory.clone(),
        guard: start.guard.term(),
        site: program.function.terminator(start.place.block),
        facts: Vec::new(),
    };
    let mut run = Run { machine, mode, edges: BTreeMap::new(), stops: Vec::new() };
    let mut blocks = vec![(start.place.block, start.guard.term())];
    run.block(start.place, &start.guard)?;
    while let Some(((closes, block), edges)) = run.edges.pop_first() {
        let (guard, phis) = run.merge(block, &edges);
        let stops = match mode {
            Mode::Exact(watched) => program.is_header(block) || watched.contains(&block),
            Mode::Ahead(_) => program.is_header(block),
            Mode::Probe(id, goal) => block == goal || block == program.flow.loops[id].header,
        };
        if stops {
            let thread = run.thread(Place::start(block), &guard, &phis);
            run.stops.push(Stop::Block(thread));
        } else if !closes {
            run.machine.registers.extend(phis);
            if program.is_header(block) {
                run.forget_loop(block);
            }
            run.block(Place::start(block), &guard)?;
            blocks.push((block, guard.term()));
        }
    }
    let Run { machine: Machine { engine, registers, facts, .. }, stops, .. } = run;
    engine.oracle.spend((blocks.len() / 8 + (engine.space.math.count() - terms) / 400) as u64);
    let mut values = Vec::new();
    if let Mode::Probe(..) = mode {
        values.extend(registers.into_iter().map(|(value, register)| (value, register.bits)));
        values.sort_unstable();
    }
    Ok(Layer { stops, facts, values, blocks })
}

impl Run<'_, '_> {
    /// Takes on the memory of these edges, and gives their guard and the values of the block's phis.
    fn merge(&mut self, block: BlockId, edges: &[Edge]) -> (Guard, Vec<(Value, Register)>) {
        let (machine, guards) = (&mut self.machine, Vec::from_iter(edges.iter().map(|edge| &edge.guard)));
        let ((guard, selector), program) = (Guard::merge(machine.math(), &guards), machine.program);
        for region in machine.memory.indices() {
            let memories = Vec::from_iter(edges.iter().map(|edge| edge.memory[region]));
            machine.memory[region] = selector.select(&memories, &mut |it, a, b| machine.engine.space.choose(it, a, b));
        }
        let merge_phi = |&phi: &Value| {
            let incoming = |edge: &Edge| {
                let index =
                    program.flow.nodes[block].predecessors.binary_search(&edge.from).expect("edges go both ways");
                machine.site = phi;
                machine.value(program.operand(phi, index), program.width(phi).unwrap_or(1))
            };
            let (ways, math) = (Vec::from_iter(edges.iter().map(incoming)), machine.math());
            (phi, selector.select(&ways, &mut |it, a, b| Register::choose(math, it, a, b)))
        };
        (guard, program.function.blocks[block].phis.iter().map(merge_phi).collect())
    }

    fn thread(&self, place: Place, guard: &Guard, phis: &[(Value, Register)]) -> Thread {
        let held = |value: Value| {
            let phi = phis.iter().find(|phi| phi.0 == value).copied();
            phi.or_else(|| Some((value, *self.machine.registers.get(&value)?)))
        };
        let registers = self.machine.program.live_at(place).into_iter().filter_map(held).collect();
        Thread { place, guard: guard.clone(), registers, memory: self.machine.memory.clone() }
    }

    fn block(&mut self, place: Place, guard: &Guard) -> Result<(), Unmodelled> {
        let program = self.machine.program;
        self.machine.guard = guard.term();
        for (index, &site) in program.function.blocks[place.block].instructions.iter().enumerate().skip(place.index) {
            let machine = &mut self.machine;
            machine.site = site;
            let result = match program.function.op(site) {
                Op::Get(_) | Op::Set(_) | Op::Slot { .. } => continue,
                op if op.is_requirement() => {
                    arithmetic::require(machine, op);
                    continue;
                }
                Op::Store(access) => {
                    pointers::store(machine, access)?;
                    continue;
                }
                Op::Load(access) => pointers::load(machine, access)?,
                Op::Offset { step, in_bounds } => pointers::offset(machine, step, in_bounds),
                Op::Part { index, .. } => calls::part(machine, index)?,
                Op::Call(flags) => match (calls::call(machine, flags)?, self.mode) {
                    (Outcome::Nothing, _) => continue,
                    (Outcome::Value(result), _) => result,
                    (Outcome::Event(event), Mode::Exact(_) | Mode::Ahead(_)) => {
                        machine.registers.remove(&site);
                        let thread = self.thread(Place { index: index + 1, ..place }, guard, &[]);
                        self.stops.push(Stop::Call(thread, event));
                        break;
                    }
                    (Outcome::Event(event), Mode::Probe(..)) => {
                        if event.writes {
                            self.forget(SHARED);
                        }
                        let threw = event.threw.map(|it| (it, Register::of(self.machine.math().variable(1))));
                        self.machine.registers.extend(threw);
                        Register::of(self.machine.math().variable(program.width(site).unwrap_or(TOKEN_WIDTH)))
                    }
                },
                op @ (Op::Jump { .. } | Op::Branch { .. } | Op::Switch | Op::Return | Op::Unreachable) => {
                    return self.leave(Place { index, ..place }, op, guard);
                }
                op => arithmetic::compute(machine, op)?,
            };
            self.machine.registers.insert(site, result);
        }
        Ok(())
    }

    fn leave(&mut self, place: Place, op: Op, guard: &Guard) -> Result<(), Unmodelled> {
        let (program, machine) = (self.machine.program, &mut self.machine);
        let (successors, count) =
            (&program.function.blocks[place.block].successors, program.function.operands(machine.site).len());
        let conditions: SmallVec<[Term; 2]> = match op {
            Op::Return => {
                let results = (0..count).map(|index| machine.operand(index)).collect();
                self.stops.push(Stop::Return(self.thread(place, guard, &[]), results));
                return Ok(());
            }
            Op::Unreachable => {
                let (kind, message) = (Kind::MissingReturn, "this point is never reached");
                if machine.side == Side::First && machine.counts(kind, message) {
                    machine.forbid(Term::TRUE, message);
                }
                self.stops.push(Stop::Unreachable(self.thread(place, guard, &[])));
                return Ok(());
            }
            Op::Branch { .. } => {
                let condition = machine.sure_operand(0);
                [condition, machine.math().not(condition)].into()
            }
            Op::Switch => {
                let tested = machine.sure_operand(0);
                let is_case = |index| {
                    let label = machine.operand(index).bits;
                    machine.math().eq(tested, label)
                };
                let mut cases: SmallVec<_> = (1..count).map(is_case).collect();
                let is_listed = machine.math().any(cases.iter().copied());
                cases.insert(0, machine.math().not(is_listed));
                cases
            }
            _ if successors.len() == 1 => [Term::TRUE].into_iter().collect(),
            _ => return Err("it has a jump that is not modelled".into()),
        };
        let mut targets: BTreeMap<BlockId, Term> = BTreeMap::new();
        for (&target, condition) in successors.iter().zip(conditions) {
            let either = targets.entry(target).or_insert(Term::FALSE);
            *either = machine.math().or(*either, condition);
        }
        for (target, condition) in targets {
            let guard = guard.and(machine.math(), condition);
            let is_left_out =
                matches!(self.mode, Mode::Probe(id, _) | Mode::Ahead(id) if !program.flow.is_in_loop(target, id));
            if guard.term() != Term::FALSE && !is_left_out {
                let edge = Edge { from: place.block, guard, memory: machine.memory.clone() };
                self.edges.entry((target <= place.block, target)).or_default().push(edge);
            }
        }
        Ok(())
    }

    /// Its writes stay out of sight until they run, which is near enough for a guess.
    fn forget_loop(&mut self, header: BlockId) {
        let program = self.machine.program;
        for &phi in &program.function.blocks[header].phis {
            let any = self.machine.math().variable(program.width(phi).unwrap_or(1));
            self.machine.registers.insert(phi, Register::of(any));
        }
    }

    fn forget(&mut self, region: Region) {
        let name = Name::of(("probe", self.machine.math().variable(1)));
        self.machine.memory[region] = self.machine.engine.space.unknown_memory(name);
    }
}
