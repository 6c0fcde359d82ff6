//! Copies small callees into their caller, so that their undefined behaviour and results count there.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use crate::ir::{Block, BlockId, Frame, Function, Instruction, Op, Returns, Value};
use crate::program::{GlobalId, Program};

/// The largest callee, in the host's instructions before locals are promoted.
const LARGEST_CALLEE: usize = 80;
/// `std::unique_ptr` has its pointer seven calls deep.
const DEEPEST_CHAIN: u32 = 10;
/// A caller may grow by this many instructions, plus this many for each of its own.
const BASE_GROWTH: usize = 600;
const GROWTH_FACTOR: usize = 2;

/// The callees lifted so far.
#[derive(Default)]
pub(crate) struct Callees(FxHashMap<GlobalId, Rc<Function>>);

/// Inlines the function's own calls first, then the calls that those brought in, and so on.
pub(super) fn inline_small_callees(function: &mut Function, program: &mut dyn Program, callees: &mut Callees) {
    let mut allowance = BASE_GROWTH + GROWTH_FACTOR * function.values.len();
    let mut block = BlockId::new(0);
    while block < function.blocks.next_idx() {
        if function.blocks[block].instructions.iter().all(|&value| small_callee(function, program, value).is_none()) {
            block += 1;
            continue;
        }
        let Block { instructions, successors, .. } = std::mem::take(&mut function.blocks[block]);
        let mut current = block;
        for value in instructions {
            let small = small_callee(function, program, value);
            if let Some((id, left)) = small.and_then(|(id, size)| Some((id, allowance.checked_sub(size)?))) {
                allowance = left;
                let callee = callees.0.entry(id).or_insert_with(|| Rc::new(super::lift(program, id))).clone();
                current = splice(function, current, value, id, &callee);
            }
            function.blocks[current].instructions.push(value);
        }
        function.blocks[current].successors = successors;
        block += 1;
    }
}

/// The function that `call` calls and its size, if it can be inlined.
fn small_callee(function: &Function, program: &dyn Program, call: Value) -> Option<(GlobalId, usize)> {
    let id = function.callee(call)?;
    let global = &program.symbols().globals[id];
    let definition = global.definition.as_ref().filter(|callee| callee.can_inline && callee.size <= LARGEST_CALLEE)?;
    let Instruction { op, ty, frame, .. } = function.values[call];
    let arguments = function.operands(call)[1..].iter().map(|&argument| function.values[argument].ty.width());
    let fits = !definition.is_variadic
        && arguments.eq(definition.parameters.iter().map(|parameter| parameter.width()))
        && ty.width() == definition.result.width();
    let recurses =
        function.frames.raw[0].function == id || function.inlining_chain(call).any(|frame| frame.function == id);
    let is_plain =
        matches!(op, Op::Call(call) if !call.is_library && matches!(call.returns, Returns::Always | Returns::Maybe));
    (fits && is_plain && !recurses && function.frames[frame].depth < DEEPEST_CHAIN).then_some((id, definition.size))
}

/// Ends `block` with a copy of `callee`, turns `call` into a read of the result, and returns the
/// empty block where the caller goes on.
fn splice(function: &mut Function, block: BlockId, call: Value, id: GlobalId, callee: &Function) -> BlockId {
    let Instruction { ty, position, frame: caller, .. } = function.values[call];
    let depth = function.frames[caller].depth + 1;
    let frame = function.frames.push(Frame { function: id, caller, call_position: position, depth });
    let (first_value, first_block, first_local) =
        (function.values.next_idx(), function.blocks.next_idx(), function.locals.next_idx());
    let resume = first_block + callee.blocks.len();
    function.locals.extend_from_slice(&callee.locals);
    let result = function.locals.push(ty);

    let mut renamed: Vec<Value> = callee.values.indices().map(|value| first_value + value).collect();
    for (parameter, &argument) in callee.arguments.iter().zip(&function.operands(call)[1..]) {
        renamed[parameter.index()] = argument;
    }
    for (value, &instruction) in callee.values.iter_enumerated() {
        let copy = function.values.push(instruction);
        function.values[copy].frame = frame;
        if let Op::Get(local) | Op::Set(local) = &mut function.values[copy].op {
            *local += first_local;
        }
        function.set_operands(copy, callee.operands(value).iter().map(|operand| renamed[operand.index()]));
    }
    for source in &callee.blocks {
        let mut instructions: Vec<Value> = source.instructions.iter().map(|&value| first_value + value).collect();
        let mut successors = source.successors.iter().map(|&successor| first_block + successor).collect();
        if let Some(&exit) = instructions.last().filter(|&&last| function.op(last) == Op::Return) {
            function.values[exit].op = Op::Set(result);
            if function.operands(exit).is_empty() {
                instructions.pop();
            }
            instructions.push(function.add_jump(exit));
            successors = smallvec![resume];
        }
        function.blocks.push(Block { phis: Vec::new(), instructions, successors });
    }
    let enter = function.add_jump(call);
    function.blocks[block].instructions.push(enter);
    function.blocks[block].successors = smallvec![first_block];
    function.values[call].op = Op::Get(result);
    function.set_operands(call, []);
    function.blocks.push(Block::default())
}
