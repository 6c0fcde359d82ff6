//! Recognises a loop that only counts, fills and copies.

use std::rc::Rc;

use solver_shim::{Op as Gate, Term, to_signed};
use stack_ir::BlockId;

use super::formals::{self, Cell, Formal, Home};
use super::round::Round;
use crate::execute::{Region, Setting, Side};
use crate::symbolic::{Atom, Contents, LabelId, Node, Space, Write, leaves};

pub struct Sweeps {
    pub header: BlockId,
    pub round: Rc<Round>,
    pub sweeps: Vec<Sweep>,
    /// The cells that it writes, with the label of that.
    pub counters: Vec<(Cell, LabelId)>,
    /// The address of the byte that a round tests, if the loop only seeks the end of a string.
    pub string: Option<Term>,
    /// Whether a formula in the number of rounds gives all that the loop computes and tests.
    pub is_exact: bool,
}

/// A store that moves on by its own size in each round.
pub struct Sweep {
    pub to: Range,
    pub source: Source,
    pub size: u32,
    pub is_downward: bool,
}

#[derive(Clone, Copy)]
pub struct Range {
    pub region: Region,
    /// In formals.
    pub address: Term,
    pub label: LabelId,
}

pub enum Source {
    Byte(Term),
    Copy(Range),
}

impl Sweeps {
    pub fn of(space: &mut Space, setting: &Setting, header: BlockId, round: Rc<Round>) -> Option<Sweeps> {
        let (program, end) = (setting.first(), round.end.as_ref()?);
        let id = program.loop_of(header)?;
        if program.blocks_of(id).any(|block| program.loop_of(block) != Some(id)) {
            return None;
        }
        let (mut sweeps, mut counters) = (Vec::new(), Vec::new());
        for (region, &last) in end.memory.iter_enumerated() {
            let (mut memory, base) = (last, formals::memory(space, region));
            while memory != base {
                let Node::Write(write) = space.memories[memory] else { return None };
                match round.written.iter().find(|cell| (cell.region, cell.address) == (region, write.address)) {
                    Some(&cell) => counters.insert(0, (cell, write.label?)),
                    None => sweeps.insert(0, sweep(space, &round, region, &write)?),
                }
                memory = write.before;
            }
        }
        let is_counted = |leaf: &Term| round.steps.contains_key(leaf) || setting.arguments.contains(leaf);
        let string = tested_byte(space, &round).filter(|_| sweeps.is_empty() && counters.is_empty());
        let is_exact = (string.is_some() || round.tests.iter().all(|&test| leaves(space, test).iter().all(is_counted)))
            && counters.iter().all(|&(cell, _)| {
                round.steps.contains_key(&Formal::new(space, Side::First, Home::Cell(cell), 8 * cell.size).now)
            })
            && end.registers.iter().all(|&(value, register)| {
                let width = space.math.width(register.bits);
                round.steps.contains_key(&Formal::new(space, Side::First, Home::Bits(value), width).now)
            });
        Some(Sweeps { header, round, sweeps, counters, string, is_exact })
    }
}

fn tested_byte(space: &mut Space, round: &Round) -> Option<Term> {
    let [test] = round.tests[..] else { return None };
    let byte = space.math.operands(test).iter().copied().find(|&it| space.math.as_constant(it).is_none())?;
    let &Atom::Read { address, .. } = space.atom(byte)? else { return None };
    let is_plain = space.math.width(byte) == 8 && space.math.with(Gate::Eq, byte, 0) == test;
    (is_plain && stride(space, round, address) == Some(1)).then_some(address)
}

fn sweep(space: &mut Space, round: &Round, region: Region, write: &Write) -> Option<Sweep> {
    let size = space.math.as_constant(write.length).filter(|&size| size < 1 << 20)? as u32;
    let step = stride(space, round, write.address).filter(|step| step.unsigned_abs() == size.into())?;
    let copy = |space: &mut Space, address: Term| {
        let access = round.accesses.iter().find(|access| access.address == address && !access.is_write)?;
        let range = Range { region: access.region, address, label: access.label };
        (stride(space, round, address) == Some(step)).then_some(Source::Copy(range))
    };
    let source = match write.contents {
        Contents::Fill(byte) => Source::Byte(byte),
        Contents::Copy { from, .. } => copy(space, from)?,
        Contents::Value(value) => match space.atom(value).cloned() {
            Some(Atom::Read { address, .. }) if stride(space, round, address) != Some(0) => copy(space, address)?,
            _ => {
                let byte = space.math.resize(value, 8, false);
                (space.math.concatenate(&vec![byte; size as usize]) == value).then_some(Source::Byte(byte))?
            }
        },
    };
    if matches!(source, Source::Byte(byte) if stride(space, round, byte) != Some(0)) {
        return None;
    }
    Some(Sweep {
        to: Range { region, address: write.address, label: write.label? },
        source,
        size,
        is_downward: step < 0,
    })
}

/// What a round adds to a term, unless something overflows.
fn stride(space: &mut Space, round: &Round, term: Term) -> Option<i128> {
    let (sum, width) = (space.math.sum(term), space.math.width(term));
    let mut total = 0u128;
    for &(part, factor) in &sum.parts {
        let own = match (space.atom(part), space.math.op(part), space.math.operands(part).to_vec()) {
            (Some(&Atom::Read { address, .. }), ..) => stride(space, round, address).filter(|&it| it == 0)?,
            (_, Gate::Variable, _) if round.end.as_ref()?.registers.iter().any(|it| it.1.bits == part) => 0,
            (_, Gate::Variable, _) => match round.steps.get(&part) {
                Some(&step) => to_signed(space.math.width(step), space.math.as_constant(step)?),
                None => 0,
            },
            (_, Gate::ZeroExtend | Gate::SignExtend | Gate::Truncate, inner) => stride(space, round, inner[0])?,
            (.., operands) => operands.into_iter().all(|it| stride(space, round, it) == Some(0)).then_some(0)?,
        };
        total = total.wrapping_add((own as u128).wrapping_mul(factor));
    }
    Some(to_signed(width, total & solver_shim::mask(width)))
}
