//! Turns a lifted function into the form that the encoder takes: small callees inlined, blocks in
//! dominator order, and locals in SSA form.

mod flow;
mod inline;
mod promote;
mod thread;

pub(crate) use flow::{Cycle, Flow, LoopId};
pub(crate) use inline::Callees;

use crate::ir::Function;
use crate::program::{GlobalId, Program};

/// Prepares a function. Without `callees`, nothing is inlined.
pub(crate) fn prepare(program: &mut dyn Program, id: GlobalId, callees: Option<&mut Callees>) -> (Function, Flow) {
    let mut function = lift(program, id);
    if let Some(callees) = callees {
        let _span = tracing::debug_span!("inline").entered();
        inline::inline_small_callees(&mut function, program, callees);
    }
    let _span = tracing::debug_span!("promote").entered();
    let flow = Flow::order_blocks(&mut function);
    promote::promote_locals(&mut function, &flow);
    (function, flow)
}

fn lift(program: &mut dyn Program, id: GlobalId) -> Function {
    let _span = tracing::debug_span!("lift").entered();
    let mut function = program.lift(id);
    thread::thread_scope_exits(&mut function);
    function
}
