//! Where the first version may stand when the second is at the head of a loop. Source positions suggest it.

use std::cmp::Reverse;
use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;
use stack_ir::{BlockId, LoopId, Op, Value};

use crate::execute::Setting;
use crate::pair::Change;
use crate::program::Program;

const MOST_ALIGNMENTS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alignment {
    /// Of the first version.
    pub block: BlockId,
    /// How many of its rounds make one of the second's.
    pub factor: u32,
    /// The second version's blocks before the loop that run rounds of it, and how many.
    pub prologue: Vec<(BlockId, u32)>,
}

type Key = (u32, u32, Discriminant<Op>);

pub struct Aligner<'s, 'a> {
    first: &'s Program<'a>,
    second: &'s Program<'a>,
    /// The first version's block for each instruction at a position.
    homes: FxHashMap<Key, Vec<BlockId>>,
}

impl<'s, 'a> Aligner<'s, 'a> {
    pub fn new(setting: &'s Setting<'a>) -> Self {
        let (first, mut homes) = (setting.first(), FxHashMap::<Key, Vec<BlockId>>::default());
        for block in first.function.blocks.indices().filter(|_| setting.change == Change::Optimisation) {
            keys(first, block).for_each(|(key, _)| homes.entry(key).or_default().push(block));
        }
        Aligner { first, second: setting.second(), homes }
    }

    /// For a loop of the second version, the likeliest first.
    pub fn alignments(&self, id: LoopId) -> Vec<Alignment> {
        let mut all = Vec::new();
        for (rank, original) in self.originals(id).into_iter().take(2).enumerate() {
            let (factor, copies, is_sure) = self.unrolling(id, original);
            for (order, block) in self.starts(id, original).into_iter().enumerate() {
                let [likely, other] = if is_sure { [copies.clone(), Vec::new()] } else { [Vec::new(), copies.clone()] };
                all.push(Alignment { block, factor, prologue: likely });
                if (rank, order) == (0, 0) && !copies.is_empty() {
                    all.push(Alignment { block, factor, prologue: other });
                }
            }
        }
        if let (Some(best), true) = (all.first().cloned(), self.homes.is_empty()) {
            all.truncate(MOST_ALIGNMENTS - 2);
            all.extend([2, 4].map(|factor| Alignment { factor, ..best.clone() }));
        }
        all.truncate(MOST_ALIGNMENTS);
        all
    }

    /// The first version's loops that it may have been made from.
    fn originals(&self, id: LoopId) -> Vec<LoopId> {
        let size = |original| self.first.blocks_of(original).count();
        let cover = |id: LoopId, original: LoopId| {
            let homes = self
                .second
                .blocks_of(id)
                .flat_map(|block| keys(self.second, block))
                .filter_map(|it| self.homes.get(&it.0));
            homes.filter(|homes| homes.iter().any(|&home| self.first.flow.is_in_loop(home, original))).count()
        };
        let best = |id: LoopId| {
            let covers: Vec<_> =
                self.first.flow.loops.indices().map(|original| (original, cover(id, original))).collect();
            let most = covers.iter().map(|pair| pair.1).max().unwrap_or(0);
            let tied: Vec<LoopId> = covers.iter().filter(|pair| pair.1 == most).map(|pair| pair.0).collect();
            let holds_another = |outer: LoopId| {
                tied.iter()
                    .any(|&it| it != outer && self.first.flow.is_in_loop(self.first.flow.loops[it].header, outer))
            };
            tied.iter().copied().filter(|&it| most == 0 || !holds_another(it)).rev().collect::<Vec<_>>()
        };
        // Loops that are told apart by nothing, as within one macro, pair off in order.
        let mut originals = best(id);
        if originals.len() > 1 {
            let rank = self.second.flow.loops.indices().filter(|&other| other > id && best(other) == originals).count();
            let count = originals.len();
            originals.rotate_left(rank % count);
        }
        let mut others: Vec<LoopId> = self.first.flow.loops.indices().filter(|it| !originals.contains(it)).collect();
        others.sort_by_cached_key(|&original| (Reverse(cover(id, original)), size(original)));
        originals.extend(others.into_iter().take(1).filter(|&original| cover(id, original) > 0));
        originals
    }

    /// The blocks at which a round of the original may start, if it is rotated like the loop.
    fn starts(&self, id: LoopId, original: LoopId) -> Vec<BlockId> {
        let (flow, header) = (&self.first.flow, self.second.flow.loops[id].header);
        let mut instructions: Vec<_> = keys(self.second, header).collect();
        instructions.sort_by_key(|it| !touches_memory(self.second, it.1));
        let home =
            |&(key, _): &(Key, Value)| self.homes.get(&key)?.iter().copied().find(|&it| flow.is_in_loop(it, original));
        let homes: Vec<BlockId> = instructions.iter().filter_map(home).collect();
        let above = |&block: &BlockId| (block != flow.loops[original].header).then(|| flow.nodes[block].dominator);
        let dominators = std::iter::successors(homes.first().copied(), above);
        let latch = flow.latches(flow.loops[original].header).last();
        let mut spine: Vec<BlockId> = std::iter::successors(latch, above).collect();
        spine.reverse();
        let mut starts = Vec::new();
        for mut block in dominators.chain(homes.iter().copied()).chain(spine) {
            while let Some(upper) = above(&block).filter(|&upper| {
                self.first.loop_of(block) != Some(original)
                    || flow.nodes[upper].post_dominator == Some(block)
                    || self.first.loop_of(upper) != Some(original)
            }) {
                block = upper;
            }
            starts.extend((!starts.contains(&block)).then_some(block));
        }
        let head = flow.loops[original].header;
        let tests_last = |program: &Program, id: LoopId| {
            let mut successors = program
                .flow
                .latches(program.flow.loops[id].header)
                .flat_map(|it| &program.function.blocks[it].successors);
            successors.any(|&next| !program.flow.is_in_loop(next, id))
        };
        let tests_first =
            self.first.function.blocks[head].successors.iter().any(|&next| !flow.is_in_loop(next, original));
        // What is computed twice keeps the earlier position, and all of a macro has one.
        let is_sure = instructions.first().is_some_and(|&(key, value)| {
            touches_memory(self.second, value)
                && self
                    .homes
                    .get(&key)
                    .is_some_and(|homes| homes.iter().all(|&home| home == head || !flow.is_in_loop(home, original)))
        });
        let is_rotated = tests_first && tests_last(self.second, id) && !tests_last(self.first, original);
        if starts.len() > 1 && starts[0] == head && is_rotated && !is_sure {
            starts.swap(0, 1);
        }
        starts
    }

    /// By an instruction that each round of the original runs once: the factor, the copies before the loop, and
    /// whether those are likely to be whole rounds.
    fn unrolling(&self, id: LoopId, original: LoopId) -> (u32, Vec<(BlockId, u32)>, bool) {
        let is_always_run = |program: &Program, block: BlockId, id: LoopId| {
            program.loop_of(block) == Some(id)
                && program.flow.latches(program.flow.loops[id].header).all(|latch| program.flow.dominates(block, latch))
        };
        let mut markers: Vec<(Key, u32, bool)> = Vec::new();
        for block in self.second.blocks_of(id).filter(|&block| is_always_run(self.second, block, id)) {
            for (key, value) in keys(self.second, block) {
                let Some(&[home]) = self.homes.get(&key).map(Vec::as_slice) else { continue };
                match markers.iter_mut().find(|marker| marker.0 == key) {
                    _ if !is_always_run(self.first, home, original) => {}
                    Some(marker) => marker.1 += 1,
                    None => markers.push((key, 1, matches!(self.second.function.op(value), Op::Store(_)))),
                }
            }
        }
        let is_load = |key: &Key| {
            keys(self.first, self.homes[key][0])
                .any(|it| it.0 == *key && matches!(self.first.function.op(it.1), Op::Load(_)))
        };
        let peers = |count: u32| markers.iter().filter(|marker| marker.1 == count).count();
        let rank = |&&(key, count, is_store): &&(Key, u32, bool)| {
            (is_store, is_load(&key), peers(count), count, self.homes[&key][0])
        };
        let Some(&(marker, factor, is_store)) = markers.iter().max_by_key(rank) else { return (1, Vec::new(), false) };
        let this = &self.second.flow.loops[id];
        let earlier =
            (0..this.header.index()).map(BlockId::from).filter(|&block| self.second.loop_of(block) == this.parent);
        let copies = earlier.map(|block| (block, keys(self.second, block).filter(|it| it.0 == marker).count() as u32));
        (factor, copies.filter(|copy| copy.1 > 0).collect(), is_store || factor > 1)
    }
}

fn touches_memory(program: &Program, value: Value) -> bool {
    matches!(program.function.op(value), Op::Load(_) | Op::Store(_) | Op::Call(_))
}

fn keys(program: &Program, block: BlockId) -> impl Iterator<Item = (Key, Value)> {
    program.function.blocks[block].instructions.iter().filter_map(|&value| {
        let (op, position) = (program.function.op(value), program.function.values[value].position?);
        let name = program.function.callee(value).map(|id| &program.version.module.symbols.globals[id].name);
        let is_idle = matches!(op, Op::Get(_) | Op::Set(_) | Op::Jump { .. } | Op::Branch { .. })
            || op.is_requirement()
            || name.is_some_and(|name| name.starts_with("llvm.lifetime") || name.starts_with("llvm.dbg"));
        (position.line != 0 && !is_idle).then_some(((position.line, position.column, discriminant(&op)), value))
    })
}
