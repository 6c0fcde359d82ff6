//! Makes one small change to a function, and keeps it well formed.

use fastrand::Rng;
use solver_shim::mask;
use stack_ir::{BlockId, Comparison, Conversion, Function, Op, Operator, Relation, Step, Type, Value};

/// The instruction to change, and where it is.
#[derive(Clone, Copy)]
struct Site {
    block: BlockId,
    index: usize,
    value: Value,
}

/// Gives false, and changes nothing, where it does not apply.
type Mutation = fn(&mut Function, Site, &mut Rng) -> bool;

const MUTATIONS: &[(&str, Mutation)] = &[
    ("constant", change_constant),
    ("constant", change_constant),
    ("operator", change_operator),
    ("comparison", change_comparison),
    ("extension", change_extension),
    ("swapped branch", swap_successors),
    ("swapped operands", swap_operands),
    ("other operand", replace_operand),
    ("dropped store", drop_store),
    ("moved store or call", move_effect),
    ("retargeted store", retarget_store),
    ("offset", change_offset),
    ("dropped call", drop_call),
    ("callee", change_callee),
    ("loop bound or step", change_loop),
];

/// The mutant, the kind of change, and the instruction that was changed.
pub fn mutate(original: &Function, random: &mut Rng) -> Option<(Function, &'static str, Value)> {
    let mut function = original.clone();
    let mut sites = Vec::new();
    for (block, it) in function.blocks.iter_enumerated() {
        sites.extend(it.instructions.iter().enumerate().map(|(index, &value)| Site { block, index, value }));
    }
    sites.retain(|site| !function.op(site.value).is_requirement() && !is_marker(&function, site.value));
    random.shuffle(&mut sites);
    let mut mutations = MUTATIONS.to_vec();
    random.shuffle(&mut mutations);
    let (kind, site) = mutations.into_iter().find_map(|(kind, mutation)| {
        Some((kind, *sites.iter().find(|&&site| mutation(&mut function, site, random))?))
    })?;
    Some((function, kind, site.value))
}

/// Whether it starts or ends a slot's lifetime, going by its form.
fn is_marker(function: &Function, value: Value) -> bool {
    let is_slot = |&operand: &Value| matches!(function.op(operand), Op::Slot { .. });
    matches!(function.op(value), Op::Call(call) if call.returns == stack_ir::Returns::Always)
        && function.operands(value).len() <= 3
        && function.operands(value).last().is_some_and(is_slot)
        && function.values[value].ty == Type::Void
}

fn set_operand(function: &mut Function, value: Value, index: usize, operand: Value) {
    let mut operands = function.operands(value).to_vec();
    operands[index] = operand;
    function.set_operands(value, operands);
}

fn number(function: &mut Function, ty: Type, bits: u128) -> Value {
    let bits = bits & mask(ty.width().expect("a constant is a scalar"));
    function.add(Op::Constant { low: bits as u64, high: (bits >> 64) as u64 }, ty)
}

fn change_constant(function: &mut Function, site: Site, random: &mut Rng) -> bool {
    let operands = function.operands(site.value).to_vec();
    let constant = |(index, &operand): (usize, &Value)| match (function.op(operand), function.values[operand].ty) {
        (Op::Constant { low, high }, ty @ (Type::Integer(_) | Type::Float(_))) => {
            Some((index, ty, u128::from(high) << 64 | u128::from(low)))
        }
        _ => None,
    };
    let constants: Vec<_> = operands.iter().enumerate().filter_map(constant).collect();
    let Some(&(index, ty, bits)) = random.choice(&constants) else { return false };
    let flipped = bits ^ 1 << random.u32(..ty.width().expect("a constant is a scalar"));
    let other = number(function, ty, [bits.wrapping_add(1), bits.wrapping_sub(1), flipped][random.usize(..3)]);
    let is_repeated_case =
        function.op(site.value) == Op::Switch && operands.iter().any(|&it| function.op(it) == function.op(other));
    if !is_repeated_case {
        set_operand(function, site.value, index, other);
    }
    !is_repeated_case
}

fn change_operator(function: &mut Function, site: Site, random: &mut Rng) -> bool {
    use Operator::*;
    let Op::Arithmetic { operator, .. } = &mut function.values[site.value].op else { return false };
    let near: &[Operator] = match operator {
        Add => &[Sub, Or, Xor],
        Sub => &[Add, Xor],
        Mul => &[Add, And],
        UDiv => &[SDiv, URem],
        SDiv => &[UDiv, SRem],
        URem => &[SRem, UDiv],
        SRem => &[URem, SDiv],
        Shl => &[LShr, Mul],
        LShr => &[AShr, Shl],
        AShr => &[LShr],
        And => &[Or, Xor],
        Or => &[Xor, Add, And],
        Xor => &[Or, Add],
    };
    *operator = near[random.usize(..near.len())];
    true
}

fn change_comparison(function: &mut Function, site: Site, random: &mut Rng) -> bool {
    use Relation::*;
    let Op::Compare(Comparison { relation, signed }) = &mut function.values[site.value].op else { return false };
    match (*relation, random.u8(..3)) {
        (Equal, roll) => *relation = [Unequal, AtMost, AtLeast][usize::from(roll)],
        (Unequal, roll) => *relation = [Equal, Less, Greater][usize::from(roll)],
        (_, 0) => *signed = !*signed,
        (Less, _) => *relation = AtMost,
        (AtMost, _) => *relation = Less,
        (Greater, _) => *relation = AtLeast,
        (AtLeast, _) => *relation = Greater,
    }
    true
}

fn change_extension(function: &mut Function, site: Site, _: &mut Rng) -> bool {
    let other = match function.op(site.value) {
        Op::Convert(Conversion::Signed) => Conversion::Unsigned,
        Op::Convert(Conversion::Unsigned) => Conversion::Signed,
        _ => return false,
    };
    let [from, to] = [function.operands(site.value)[0], site.value].map(|it| function.values[it].ty);
    let is_extension = matches!((from, to), (Type::Integer(from), Type::Integer(to)) if from < to);
    if is_extension {
        function.values[site.value].op = Op::Convert(other);
    }
    is_extension
}

fn swap_successors(function: &mut Function, site: Site, random: &mut Rng) -> bool {
    let is_choice = matches!(function.op(site.value), Op::Branch { .. } | Op::Switch);
    let successors = &mut function.blocks[site.block].successors;
    if !is_choice || successors.len() < 2 {
        return false;
    }
    let index = random.usize(1..successors.len());
    successors.swap(index - 1, index);
    successors[index - 1] != successors[index]
}

fn swap_operands(function: &mut Function, site: Site, random: &mut Rng) -> bool {
    use Operator::*;
    let mut operands = function.operands(site.value).to_vec();
    let index = match function.op(site.value) {
        Op::Arithmetic { operator: Add | Mul | And | Or | Xor, .. } => return false,
        Op::Compare(Comparison { relation: Relation::Equal | Relation::Unequal, .. }) => return false,
        Op::Arithmetic { .. } | Op::Compare(_) | Op::CompareFloats(_) => 0,
        Op::Select => 1,
        Op::Call(_) if operands.len() > 2 => random.usize(1..operands.len() - 1),
        _ => return false,
    };
    let (a, b) = (operands[index], operands[index + 1]);
    let can_swap = a != b && function.values[a].ty == function.values[b].ty;
    if can_swap {
        operands.swap(index, index + 1);
        function.set_operands(site.value, operands);
    }
    can_swap
}

/// Puts a parameter, or an earlier value of the block, in an operand's place.
fn replace(function: &mut Function, site: Site, index: usize, random: &mut Rng) -> bool {
    let old = function.operands(site.value)[index];
    let earlier = function.arguments.iter().chain(&function.blocks[site.block].instructions[..site.index]);
    let ty = function.values[old].ty;
    let others: Vec<Value> =
        earlier.copied().filter(|&it| it != old && function.values[it].ty == ty && ty.width().is_some()).collect();
    random.choice(others).map(|other| set_operand(function, site.value, index, other)).is_some()
}

fn replace_operand(function: &mut Function, site: Site, random: &mut Rng) -> bool {
    let count = function.operands(site.value).len();
    let indices = match function.op(site.value) {
        Op::Call(_) => 1..count,
        Op::Switch => 0..1,
        _ => 0..count,
    };
    random.choice(indices).is_some_and(|index| replace(function, site, index, random))
}

fn retarget_store(function: &mut Function, site: Site, random: &mut Rng) -> bool {
    matches!(function.op(site.value), Op::Store(_)) && replace(function, site, 0, random)
}

fn drop_store(function: &mut Function, site: Site, _: &mut Rng) -> bool {
    let is_store = matches!(function.op(site.value), Op::Store(_));
    if is_store {
        function.blocks[site.block].instructions.remove(site.index);
    }
    is_store
}

/// Past the next instruction that uses memory.
fn move_effect(function: &mut Function, site: Site, _: &mut Rng) -> bool {
    let uses_memory = |value| matches!(function.op(value), Op::Load(_) | Op::Store(_) | Op::Call(_));
    let later = &function.blocks[site.block].instructions[site.index + 1..];
    let Some(distance) = later.iter().position(|&it| uses_memory(it)) else { return false };
    let is_needed = later[..=distance].iter().any(|&it| function.operands(it).contains(&site.value));
    let are_loads = [site.value, later[distance]].iter().all(|&it| matches!(function.op(it), Op::Load(_)));
    let can_move =
        uses_memory(site.value) && !is_needed && !are_loads && function.values[site.value].ty != Type::Unmodelled;
    if can_move {
        function.blocks[site.block].instructions[site.index..=site.index + 1 + distance].rotate_left(1);
    }
    can_move
}

fn change_offset(function: &mut Function, site: Site, random: &mut Rng) -> bool {
    let distance = 1 << random.u8(..4);
    match &mut function.values[site.value].op {
        Op::Offset { step: Step::Member { offset, .. }, .. } => *offset += distance,
        Op::Offset { step: Step::Element { size, .. } | Step::Stride { size }, .. } => *size *= 2,
        Op::Load(_) | Op::Store(_) => {
            let address = function.operands(site.value)[0];
            let Op::Global { id, offset } = function.op(address) else { return false };
            let moved = function.add(Op::Global { id, offset: offset + distance as i64 }, function.values[address].ty);
            set_operand(function, site.value, 0, moved);
        }
        _ => return false,
    }
    true
}

fn drop_call(function: &mut Function, site: Site, _: &mut Rng) -> bool {
    let ty = function.values[site.value].ty;
    if !matches!(function.op(site.value), Op::Call(_)) || ty == Type::Unmodelled {
        return false;
    }
    if ty == Type::Void {
        function.blocks[site.block].instructions.remove(site.index);
    } else {
        let zero = number(function, ty, 0);
        function.values[site.value].op = Op::Freeze;
        function.set_operands(site.value, [zero]);
    }
    true
}

/// For one that the function also calls, with the same types.
fn change_callee(function: &mut Function, site: Site, random: &mut Rng) -> bool {
    let Some(callee) = function.callee(site.value) else { return false };
    let types = |call: Value| {
        function.operands(call).iter().chain([&call]).map(|&it| function.values[it].ty).collect::<Vec<_>>()
    };
    let is_other =
        |&call: &Value| function.callee(call).is_some_and(|it| it != callee) && types(call) == types(site.value);
    let Some(other) = random.choice(function.instructions().filter(is_other).collect::<Vec<_>>()) else { return false };
    function.values[site.value].op = function.op(other);
    set_operand(function, site.value, 0, function.operands(other)[0]);
    true
}

/// Adds one to what a block that jumps back compares or counts.
fn change_loop(function: &mut Function, site: Site, random: &mut Rng) -> bool {
    let jumps_back = function.blocks[site.block].successors.iter().any(|&it| it <= site.block);
    let counts = matches!(function.op(site.value), Op::Compare(_) | Op::Arithmetic { operator: Operator::Add, .. });
    if !jumps_back || !counts {
        return false;
    }
    let operand = function.operands(site.value)[1];
    let ty @ Type::Integer(_) = function.values[operand].ty else { return false };
    let one = number(function, ty, if random.bool() { 1 } else { u128::MAX });
    let add =
        Op::Arithmetic { operator: Operator::Add, must_not_overflow: false, must_not_wrap: false, is_exact: false };
    let sum = function.add_beside(site.value, add, ty, &[operand, one]);
    function.blocks[site.block].instructions.insert(site.index, sum);
    set_operand(function, site.value, 1, sum);
    true
}
