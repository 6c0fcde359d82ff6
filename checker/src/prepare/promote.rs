//! Puts locals into SSA form. Reads stay where they are, with their positions, and get the value
//! that they read as an operand. No phi is folded, so an uninitialised arm stays visible.

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use super::Flow;
use crate::ir::{BlockId, Function, Local, Op, Type, Value};

pub(super) fn promote_locals(function: &mut Function, flow: &Flow) {
    let unset = function.add(Op::Uninitialised, Type::Unmodelled);
    place_phis(function, flow, unset);
    connect_reads(function, flow, unset);
    drop_unread_phis(function);
}

fn place_phis(function: &mut Function, flow: &Flow, unset: Value) {
    let mut frontiers: IndexVec<BlockId, SmallVec<[BlockId; 4]>> = index_vec![SmallVec::new(); flow.nodes.len()];
    for (join, node) in flow.nodes.iter_enumerated() {
        for &(mut block) in &node.predecessors {
            while block != node.dominator && frontiers[block].last() != Some(&join) {
                frontiers[block].push(join);
                block = flow.nodes[block].dominator;
            }
        }
    }
    let mut writers: IndexVec<Local, SmallVec<[BlockId; 4]>> = index_vec![SmallVec::new(); function.locals.len()];
    let mut needs_phis: IndexVec<Local, bool> = index_vec![false; function.locals.len()];
    for (block, contents) in function.blocks.iter_enumerated() {
        for &value in &contents.instructions {
            match function.op(value) {
                Op::Set(local) if writers[local].last() != Some(&block) => writers[local].push(block),
                Op::Get(local) if writers[local].last() != Some(&block) => needs_phis[local] = true,
                _ => {}
            }
        }
    }
    let mut has_phi_for: IndexVec<BlockId, Option<Local>> = index_vec![None; flow.nodes.len()];
    for (local, mut pending) in writers.into_iter_enumerated().filter(|&(local, _)| needs_phis[local]) {
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block] {
                if has_phi_for[join].replace(local) != Some(local) {
                    let phi = function.add(Op::Phi(local), function.locals[local]);
                    function.set_operands(phi, flow.nodes[join].predecessors.iter().map(|_| unset));
                    function.blocks[join].phis.push(phi);
                    pending.push(join);
                }
            }
        }
    }
}

fn connect_reads(function: &mut Function, flow: &Flow, unset: Value) {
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
