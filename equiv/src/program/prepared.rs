//! A body with its blocks in order and its locals promoted.

use index_vec::{IndexVec, index_vec};
use stack_ir::{BlockId, Cycle, Flow, Function, LoopId, Op, Returns, Value, promote_locals};

use super::lifetimes::Lifetimes;
use super::liveness::Liveness;
use super::origins::Origins;
use crate::pair::Version;

pub struct Program<'a> {
    pub version: Version<'a>,
    pub function: Function,
    pub flow: Flow,
    pub origins: Origins,
    /// The block of each instruction and phi.
    pub blocks: IndexVec<Value, Option<BlockId>>,
    liveness: Liveness,
    lifetimes: Lifetimes,
}

/// Before an instruction, and after the phis of its block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub block: BlockId,
    pub index: usize,
}

impl Place {
    pub fn start(block: BlockId) -> Place {
        Place { block, index: 0 }
    }
}

impl<'a> Program<'a> {
    /// Fails with the reason why it cannot be modelled.
    pub fn new(version: Version<'a>) -> Result<Program<'a>, String> {
        if let Some(reason) = &version.body.unmodelled {
            return Err(reason.clone());
        }
        let mut function = version.body.function.clone();
        let flow = Flow::order_blocks(&mut function);
        if flow.nodes.iter().any(|node| node.cycle == Cycle::Irreducible) {
            return Err("it has a loop with several entries".into());
        }
        promote_locals(&mut function, &flow);
        if function.first_lost_read.is_some() {
            return Err("it has too many variables and branches".into());
        }
        let mut blocks = index_vec![None; function.values.len()];
        for (block, contents) in function.blocks.iter_enumerated() {
            for &value in contents.phis.iter().chain(&contents.instructions) {
                match function.op(value) {
                    Op::Slot { size, .. } if size.is_none() || flow.nodes[block].is_under_cycle => {
                        return Err("it allocates on the stack as it goes".into());
                    }
                    Op::Call(call) if call.returns == Returns::Twice => {
                        return Err("it calls a function that returns twice".into());
                    }
                    _ => blocks[value] = Some(block),
                }
            }
        }
        let name = |value| function.callee(value).map(|id| version.module.symbols.globals[id].name.as_str());
        let (origins, lifetimes) =
            (Origins::of(&function, name), Lifetimes::of(&function, &flow, version.origin, name));
        let liveness = Liveness::of(&function, &flow, &blocks);
        Ok(Program { version, function, flow, origins, blocks, liveness, lifetimes })
    }

    pub fn operand(&self, value: Value, index: usize) -> Value {
        self.function.definition(self.function.operands(value)[index])
    }

    /// The instructions and phis whose values may be read from here on, in order. Slots are left out.
    pub fn live_at(&self, place: Place) -> Vec<Value> {
        self.liveness.at(&self.function, &self.blocks, place.block, place.index)
    }

    pub fn is_used(&self, value: Value) -> bool {
        let Some(block) = self.blocks[value] else { return true };
        let index = self.function.blocks[block].instructions.iter().position(|&it| it == value);
        index.is_none_or(|index| self.live_at(Place { block, index: index + 1 }).contains(&value))
    }

    /// The slots whose life has surely not begun here, or is over.
    pub fn dead_slots(&self, place: Place) -> Vec<Value> {
        self.lifetimes.dead_at(place.block, place.index)
    }

    /// The slots that a pointer may lead to here although they are not alive.
    pub fn dangling_slots(&self, place: Place) -> impl Iterator<Item = Value> {
        self.lifetimes.dangling_at(place.block, place.index).into_iter()
    }

    /// Once for each marker that starts a life.
    pub fn slots_started_in(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self.lifetimes.started_in(block)
    }

    /// Of an instruction that is no phi.
    pub fn place_of(&self, site: Value) -> Place {
        let block = self.blocks[site].expect("an instruction is in a block");
        let index = self.function.blocks[block].instructions.iter().position(|&it| it == site);
        Place { block, index: index.expect("its block lists it") }
    }

    pub fn name_of(&self, value: Value) -> Option<&'a str> {
        self.version.body.names.iter().find(|pair| pair.0 == value).map(|pair| pair.1.as_str())
    }

    /// The next line of source that runs, for the log.
    pub fn line_at(&self, place: Place) -> Option<u32> {
        let rest = &self.function.blocks[place.block].instructions[place.index..];
        rest.iter().find_map(|&value| self.function.values[value].position).map(|position| position.line)
    }

    pub fn loop_of(&self, block: BlockId) -> Option<LoopId> {
        self.flow.nodes[block].innermost_loop
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.flow.nodes[block].cycle != Cycle::None
    }

    pub fn blocks_of(&self, id: LoopId) -> impl Iterator<Item = BlockId> {
        let header = self.flow.loops[id].header;
        let dominated = header.index()..self.flow.nodes[header].dominated_end.index();
        dominated.map(BlockId::from).filter(move |&block| self.flow.is_in_loop(block, id))
    }

    pub fn width(&self, value: Value) -> Option<u32> {
        self.function.values[value].ty.width()
    }
}
