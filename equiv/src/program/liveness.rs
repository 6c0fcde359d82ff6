//! Which values may still be read.

use index_vec::{IndexVec, index_vec};
use stack_ir::{BlockId, Flow, Function, Op, Value};

type Homes = IndexVec<Value, Option<BlockId>>;

pub struct Liveness {
    at_end: IndexVec<BlockId, Vec<Value>>,
}

impl Liveness {
    pub fn of(function: &Function, flow: &Flow, homes: &Homes) -> Liveness {
        // The blocks at whose end each value is needed for a use nearby.
        let mut needs: IndexVec<Value, Vec<BlockId>> = index_vec![Vec::new(); function.values.len()];
        for (block, contents) in function.blocks.iter_enumerated() {
            let predecessors = &flow.nodes[block].predecessors;
            for &phi in &contents.phis {
                let incoming = function.operands(phi).iter().zip(predecessors);
                incoming.filter(|pair| is_held(function, homes, *pair.0)).for_each(|(&it, &from)| needs[it].push(from));
            }
            for used in contents.instructions.iter().flat_map(|&user| uses(function, homes, user)) {
                if homes[used] != Some(block) {
                    needs[used].extend(predecessors);
                }
            }
        }
        let mut at_end: IndexVec<BlockId, Vec<Value>> = index_vec![Vec::new(); function.blocks.len()];
        for (value, mut pending) in needs.into_iter_enumerated() {
            while let Some(block) = pending.pop() {
                if at_end[block].last() != Some(&value) {
                    at_end[block].push(value);
                    pending.extend(flow.nodes[block].predecessors.iter().filter(|_| homes[value] != Some(block)));
                }
            }
        }
        Liveness { at_end }
    }

    pub fn at(&self, function: &Function, homes: &Homes, block: BlockId, index: usize) -> Vec<Value> {
        let mut rest = function.blocks[block].instructions[index..].to_vec();
        let mut live: Vec<Value> = rest.iter().flat_map(|&user| uses(function, homes, user)).collect();
        live.extend(&self.at_end[block]);
        live.sort_unstable();
        live.dedup();
        rest.sort_unstable();
        live.retain(|value| rest.binary_search(value).is_err());
        live
    }
}

fn is_held(function: &Function, homes: &Homes, value: Value) -> bool {
    homes[value].is_some() && !matches!(function.op(value), Op::Slot { .. })
}

fn uses(function: &Function, homes: &Homes, user: Value) -> impl Iterator<Item = Value> {
    let operands = if matches!(function.op(user), Op::Get(_) | Op::Set(_)) { &[] } else { function.operands(user) };
    operands.iter().map(|&operand| function.definition(operand)).filter(|&used| is_held(function, homes, used))
}
