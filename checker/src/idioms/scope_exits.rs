//! Removes the `switch` through which clang leaves a scope that has clean-ups.
//!
//! Each exit stores a number in a slot and jumps to shared code that switches on it. That hides
//! dominance, so every exit gets its own copy of the clean-up and jumps straight on.

use stack_ir::{BlockId, Function, Local, Op, Type, Value};

/// How many blocks and instructions of clean-up one exit may pass.
const LONGEST_CLEANUP: usize = 96;

pub(crate) fn thread_scope_exits(function: &mut Function) {
    let Some(slot) = function.blocks.indices().find_map(|block| dispatched_slot(function, block)) else { return };
    for block in function.blocks.indices() {
        if let Some((cleanup, target)) = follow_exit(function, block, slot) {
            let copies: Vec<Value> =
                cleanup.into_iter().map(|value| function.values.push(function.values[value])).collect();
            let block = &mut function.blocks[block];
            let end = block.instructions.len() - 1;
            block.instructions.splice(end..end, copies);
            block.successors[0] = target;
        }
    }
}

/// The local that `block` ends by switching on, if the compiler made up that switch.
fn dispatched_slot(function: &Function, block: BlockId) -> Option<Local> {
    let &[.., read, switch] = function.blocks[block].instructions.as_slice() else { return None };
    let Op::Get(slot) = function.op(read) else { return None };
    let is_generated = function.op(switch) == Op::Switch && function.values[read].position.is_none();
    (is_generated && function.operands(switch)[0] == read).then_some(slot)
}

/// If `block` leaves a scope: the clean-up that runs, and where control goes after it.
fn follow_exit(function: &Function, block: BlockId, slot: Local) -> Option<(Vec<Value>, BlockId)> {
    let only_successor = |block: BlockId| match *function.blocks[block].successors {
        [next] if matches!(function.op(function.terminator(block)), Op::Jump { .. }) => Some(next),
        _ => None,
    };
    let mut next = only_successor(block)?;
    let store = function.blocks[block].instructions.iter().rfind(|&&value| function.op(value) == Op::Set(slot))?;
    let number @ Op::Constant { .. } = function.op(function.operands(*store)[0]) else { return None };

    let (mut cleanup, mut threaded) = (Vec::new(), None);
    for passed in 0.. {
        let dispatches = dispatched_slot(function, next) == Some(slot);
        let instructions = &function.blocks[next].instructions;
        let body = &instructions[..instructions.len() - 1 - usize::from(dispatches)];
        // Only calls without a result are copied, so no value gets two definitions.
        let is_cleanup = |&value: &Value| {
            let op = function.op(value);
            (matches!(op, Op::Call(_)) || op.is_requirement()) && function.values[value].ty == Type::Void
        };
        if passed + cleanup.len() + body.len() > LONGEST_CLEANUP || !body.iter().all(is_cleanup) {
            break;
        }
        cleanup.extend(body);
        if dispatches {
            let cases = &function.operands(function.terminator(next))[1..];
            let case = cases.iter().position(|&case| function.op(case) == number);
            next = function.blocks[next].successors[case.map_or(0, |case| case + 1)];
            threaded = Some((cleanup.len(), next));
        } else if let Some(successor) = only_successor(next) {
            next = successor;
        } else {
            break;
        }
    }
    let (length, target) = threaded?;
    cleanup.truncate(length);
    Some((cleanup, target))
}
