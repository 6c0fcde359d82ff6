//! Puts locals into SSA form. Reads stay where they are, with their positions, and get the value
//! that they read as an operand. No phi is folded, so an uninitialised arm stays visible.

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use crate::flow::Flow;
use crate::function::{BlockId, Function, Value};
use crate::op::{Local, Op};
use crate::symbols::Type;

/// Phis may have this many operands in all, plus this many for each value of the function.
const BASE_OPERANDS: usize = 200_000;
const OPERANDS_PER_VALUE: usize = 4;

type Blocks = SmallVec<[BlockId; 4]>;

pub fn promote_locals(function: &mut Function, flow: &Flow) {
    let unset = function.add(Op::Uninitialised, Type::Unmodelled);
    let is_lost = place_phis(function, flow, unset);
    connect_reads(function, flow, unset, &is_lost);
    drop_unread_phis(function);
}

fn frontiers(flow: &Flow) -> IndexVec<BlockId, Blocks> {
    let mut frontiers: IndexVec<BlockId, Blocks> = index_vec![SmallVec::new(); flow.nodes.len()];
    for (join, node) in flow.nodes.iter_enumerated() {
        for &(mut block) in &node.predecessors {
            while block != node.dominator && frontiers[block].last() != Some(&join) {
                frontiers[block].push(join);
                block = flow.nodes[block].dominator;
            }
        }
    }
    frontiers
}

/// For each local that needs phis, the blocks that write to it.
fn merged_locals(function: &Function, flow: &Flow) -> IndexVec<Local, Blocks> {
    let mut writers: IndexVec<Local, Blocks> = index_vec![SmallVec::new(); function.locals.len()];
    // Each read of what another block wrote, with the number of writers before it.
    let mut reads = Vec::new();
    for (block, contents) in function.blocks.iter_enumerated() {
        for &value in &contents.instructions {
            match function.op(value) {
                Op::Set(local) if writers[local].last() != Some(&block) => writers[local].push(block),
                Op::Get(local) if writers[local].last() != Some(&block) => {
                    reads.push((local, block, writers[local].len()))
                }
                _ => {}
            }
        }
    }
    let mut needs_phis: IndexVec<Local, bool> = index_vec![false; function.locals.len()];
    for (local, block, earlier) in reads {
        // A writer that dominates the read and no other writer is the only one that it can see.
        let (before, after) = writers[local].split_at(earlier);
        needs_phis[local] |= before.last().is_none_or(|&writer| {
            !flow.dominates(writer, block) || after.first().is_some_and(|&next| flow.dominates(writer, next))
        });
    }
    writers.iter_mut().zip(needs_phis).filter(|pair| !pair.1).for_each(|pair| pair.0.clear());
    writers
}

/// Returns which locals were left without their phis, because those would be too large.
fn place_phis(function: &mut Function, flow: &Flow, unset: Value) -> IndexVec<Local, bool> {
    let (frontiers, mut allowance) = (frontiers(flow), BASE_OPERANDS + OPERANDS_PER_VALUE * function.values.len());
    let mut has_phi_for: IndexVec<BlockId, Option<Local>> = index_vec![None; flow.nodes.len()];
    let mut is_lost = index_vec![false; function.locals.len()];
    for (local, mut pending) in merged_locals(function, flow).into_iter_enumerated() {
        while let Some(block) = pending.pop().filter(|_| !is_lost[local]) {
            for &join in &frontiers[block] {
                if has_phi_for[join].replace(local) == Some(local) {
                    continue;
                }
                let Some(left) = allowance.checked_sub(flow.nodes[join].predecessors.len()) else {
                    is_lost[local] = true;
                    break;
                };
                allowance = left;
                let phi = function.add(Op::Phi(local), function.locals[local]);
                function.set_operands(phi, flow.nodes[join].predecessors.iter().map(|_| unset));
                function.blocks[join].phis.push(phi);
                pending.push(join);
            }
        }
    }
    is_lost
}

fn connect_reads(function: &mut Function, flow: &Flow, unset: Value, is_lost: &IndexVec<Local, bool>) {
    // For each local, the values that it was given in the blocks above, innermost last.
    let mut history: IndexVec<Local, SmallVec<[(BlockId, Value); 2]>> =
        index_vec![SmallVec::new(); function.locals.len()];
    let current = |history: &mut SmallVec<[(BlockId, Value); 2]>, block| {
        while history.last().is_some_and(|&(writer, _)| !flow.dominates(writer, block)) {
            history.pop();
        }
        history.last().map_or(unset, |&(_, value)| value)
    };
    for block in function.blocks.indices() {
        let contents = std::mem::take(&mut function.blocks[block]);
        for &value in contents.phis.iter().chain(&contents.instructions) {
            match function.op(value) {
                Op::Phi(local) if is_lost[local] => {}
                Op::Get(local) if is_lost[local] && history[local].last().is_none_or(|last| last.0 != block) => {
                    let unknown = function.add(Op::Unknown, function.locals[local]);
                    history[local].push((block, unknown));
                    function.set_operands(value, [unknown]);
                    function.first_lost_read.get_or_insert(value);
                }
                Op::Phi(local) => history[local].push((block, value)),
                Op::Set(local) => history[local].push((block, function.definition(function.operands(value)[0]))),
                Op::Get(local) => function.set_operands(value, [current(&mut history[local], block)]),
                _ => {}
            }
        }
        function.blocks[block] = contents;
        for exit in 0..function.blocks[block].successors.len() {
            let next = function.blocks[block].successors[exit];
            let edge = flow.nodes[next].predecessors.binary_search(&block).expect("edges go both ways");
            for index in 0..function.blocks[next].phis.len() {
                let phi = function.blocks[next].phis[index];
                if let Op::Phi(local) = function.op(phi) {
                    function.operands_mut(phi)[edge] = current(&mut history[local], block);
                }
            }
        }
    }
}

fn drop_unread_phis(function: &mut Function) {
    let is_phi = |value: &Value| matches!(function.op(*value), Op::Phi(_));
    let mut pending: Vec<Value> =
        function.instructions().map(|value| function.definition(value)).filter(is_phi).collect();
    let mut is_read: IndexVec<Value, bool> = index_vec![false; function.values.len()];
    while let Some(phi) = pending.pop() {
        if !std::mem::replace(&mut is_read[phi], true) {
            pending.extend(function.operands(phi).iter().copied().filter(is_phi));
        }
    }
    function.blocks.iter_mut().for_each(|block| block.phis.retain(|&phi| is_read[phi]));
}
