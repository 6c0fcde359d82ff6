//! Prepares the calls of a function for the models of their callees.

use rustc_hash::{FxHashMap, FxHashSet};
use stack_ir::{
    Access, Block, ENTRY, Function, Ghost, Idiom, Local, Op, Primitive, Side, Signature, Step, Symbols, Type, Value,
};

use super::catalogue::Models;
use super::iterators::{is_comparison, needs_element};
use super::table::{Class, is_library_namespace};

/// How many members and loads the address of a container may be made of, to be formed again.
const LONGEST_ADDRESS: usize = 6;

/// A call of a function that has a model.
#[derive(Clone, Copy)]
struct Site<'a> {
    call: Value,
    signature: &'a Signature,
    class: Option<Class>,
    /// Its object, or else its first argument.
    this: Value,
}

/// What goes before or after each instruction.
type Additions = Vec<(Value, Side, Value)>;

pub(crate) fn adapt_calls(function: &mut Function, symbols: &Symbols, models: &mut Models) {
    let site = |call: Value| {
        models.of_call(function, symbols, call)?;
        let signature = symbols.globals[function.callee(call)?].signature.as_deref()?;
        let this = *function.operands(call).get(1 + usize::from(signature.has_result_slot)).unwrap_or(&call);
        Some(Site { call, signature, class: Class::of(signature), this })
    };
    let sites: Vec<Site> = function.instructions().filter_map(site).collect();
    if sites.is_empty() {
        return;
    }
    let mut additions = Additions::new();
    mark_own_objects(function, symbols, &sites);
    add_ranges(function, &sites, &mut additions);
    let throws: FxHashMap<Value, Value> = function.blocks.iter().filter_map(|it| invoke_in(function, it)).collect();
    for site in &sites {
        throws.get(&site.call).into_iter().for_each(|&effect| adapt_throw(function, site, effect, &mut additions));
    }
    divert_results(function, symbols, &sites, &throws, &mut additions);
    function.insert(additions);
}

/// Clang copies a pointer or a reference to a local, but uses the address of an object that is passed by value as it is.
fn mark_own_objects(function: &mut Function, symbols: &Symbols, sites: &[Site]) {
    let Some(own) = &symbols.globals[function.id()].signature else { return };
    let is_object = |parameter: &&String| !parameter.ends_with(['&', '*']) && Class::named(parameter).is_some();
    let objects = usize::from(own.has_result_slot) + own.parameters.iter().filter(is_object).count();
    if objects > 0 && (function.is_unoptimised || objects == function.arguments.len()) {
        for site in sites.iter().filter(|site| site.class.is_some()) {
            if function.op(site.this) == Op::Argument {
                function.values[site.this].idiom = Idiom::OwnObject;
            }
        }
    }
}

/// If `block` chooses between a call and its throwing: the call, and the effect that stands for the other.
fn invoke_in(function: &Function, block: &Block) -> Option<(Value, Value)> {
    let (&[returns, throws], Op::Jump { .. }) = (&block.successors[..], function.op(*block.instructions.last()?))
    else {
        return None;
    };
    let effect = function.blocks[throws].instructions[0];
    let is_it = |&call: &Value| {
        matches!(function.op(call), Op::Call(_)) && function.values[call].number == function.values[effect].number
    };
    let call = function.blocks[returns].instructions.iter().copied().find(is_it)?;
    (function.op(effect) == Op::Effect).then_some((call, effect))
}

/// A member that throws keeps no pointer to a library object, but may have changed it.
fn adapt_throw(function: &mut Function, site: &Site, effect: Value, additions: &mut Additions) {
    let (Site { signature, this, .. }, mut kept) = (site, Vec::new());
    let is_member = !is_library_namespace(&signature.scope);
    let first = usize::from(signature.has_result_slot) + usize::from(is_member);
    let operands = function.operands(effect).to_vec();
    let is_in_step = operands.len() == first + signature.parameters.len();
    for (index, operand) in operands.into_iter().enumerate() {
        let parameter =
            index.checked_sub(first).and_then(|index| signature.parameters.get(index).filter(|_| is_in_step));
        let (class, is_const) = match parameter {
            Some(parameter) if parameter.ends_with('&') => (Class::named(parameter), parameter.starts_with("const ")),
            None if is_member && operand == *this => (site.class, signature.is_const || signature.is_constructor()),
            None if index == 0 && signature.has_result_slot => continue,
            _ => (None, false),
        };
        match class.filter(|class| class.is_sealed()) {
            Some(class) if !is_const => {
                for (ghost, words) in ghosts_of(class) {
                    let ty = ghost_type(function, operand, ghost);
                    let any = function.add_beside(effect, Op::Model(Primitive::Any), ty, &[]);
                    additions.push((effect, Side::Before, any));
                    access(function, (effect, Side::Before), (operand, words, ghost), Some(any), additions);
                }
            }
            Some(_) => {}
            None => kept.push(operand),
        }
    }
    function.set_operands(effect, kept);
}

/// A function that returns an object keeps no pointer to it. So it is given another slot, and the ghosts are copied.
fn divert_results(
    function: &mut Function,
    symbols: &Symbols,
    sites: &[Site],
    throws: &FxHashMap<Value, Value>,
    additions: &mut Additions,
) {
    let is_whole = |site: &&Site| {
        matches!(function.op(site.this), Op::Slot { size: Some(size), .. } if size == site.signature.object_size)
            && site.signature.is_destructor()
    };
    let objects: FxHashMap<Value, Class> =
        sites.iter().filter(is_whole).filter_map(|site| Some((site.this, site.class?))).collect();
    let modelled: FxHashSet<Value> = sites.iter().map(|site| site.call).collect();
    let returns_object = |call: Value| {
        let signature = symbols.globals[function.callee(call)?].signature.as_deref()?;
        let slot =
            *function.operands(call).get(1).filter(|_| signature.has_result_slot && !modelled.contains(&call))?;
        Some((call, slot, *objects.get(&slot).filter(|class| class.is_owner() || class.is_container())?))
    };
    let calls: Vec<(Value, Value, Class)> = function.instructions().filter_map(returns_object).collect();
    for (call, slot, class) in calls {
        let other = function.add_beside(slot, function.op(slot), function.values[slot].ty, &[]);
        additions.push((function.blocks[ENTRY].instructions[0], Side::Before, other));
        for user in [call].into_iter().chain(throws.get(&call).copied()) {
            let operands = function.operands(user).iter().map(|&it| if it == slot { other } else { it });
            function.set_operands(user, operands.collect::<Vec<_>>());
        }
        for (ghost, words) in ghosts_of(class) {
            let value = access(function, (call, Side::After), (other, words, ghost), None, additions);
            access(function, (call, Side::After), (slot, words, ghost), Some(value), additions);
        }
    }
}

/// Each with the number of words before it.
fn ghosts_of(class: Class) -> Vec<(Ghost, u64)> {
    match class {
        Class::String | Class::Nodes => vec![(Ghost::Size, 0), (Ghost::First, 1)],
        _ if class.is_container() => vec![(Ghost::Size, 0), (Ghost::Elements, 1)],
        Class::Weak => Vec::new(),
        _ if class.is_owner() => vec![(Ghost::Owned, 0)],
        _ => vec![(Ghost::Position, 0)],
    }
}

fn ghost_type(function: &Function, object: Value, ghost: Ghost) -> Type {
    let pointer = function.values[object].ty;
    if ghost == Ghost::Size { Type::Integer(pointer.width().unwrap_or(0) as u8) } else { pointer }
}

/// Adds a store of a ghost, or without a value a load.
fn access(
    function: &mut Function,
    (model, side): (Value, Side),
    (object, words, ghost): (Value, u64, Ghost),
    value: Option<Value>,
    additions: &mut Additions,
) -> Value {
    let (pointer, ty) = (function.values[object].ty, ghost_type(function, object, ghost));
    let size = pointer.width().unwrap_or(0) / 8;
    let count = function.add(Op::Constant { low: words, high: 0 }, ghost_type(function, object, Ghost::Size));
    let step = Op::Offset { step: Step::Stride { size: size.into() }, in_bounds: false };
    let address = function.add_beside(model, step, pointer, &[object, count]);
    let access = Access { size: Some(size), ghost: Some(ghost), ..Access::PLAIN };
    let done = match value {
        Some(value) => function.add_beside(model, Op::Store(access), Type::Void, &[address, value]),
        None => function.add_beside(model, Op::Load(access), ty, &[address]),
    };
    for added in [address, done] {
        (function.values[added].idiom, function.values[added].is_generated) = (Idiom::Modelled, true);
        additions.push((model, side, added));
    }
    done
}

/// An iterator's variable: its slot, or the local that refers to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    At(Value),
    Reference(Local),
}

fn variable(function: &Function, address: Value) -> Variable {
    match function.op(function.base_of(address)) {
        Op::Get(local) if function.base_of(address) == address => Variable::Reference(local),
        Op::Slot { .. } => Variable::At(function.base_of(address)),
        _ => Variable::At(address),
    }
}

/// No container's end is an element. So a use of a sequence's iterator gets one more argument: a container that the
/// iterator comes from or is compared with. It does no harm if that is not the iterator's own.
fn add_ranges(function: &mut Function, sites: &[Site], additions: &mut Additions) {
    let is_use = |site: &&Site| site.class == Some(Class::Cursor) && needs_element(&site.signature.name);
    if !sites.iter().any(|site| is_use(&site)) {
        return;
    }
    let is_bound = |site: &&Site| {
        site.class.is_some_and(Class::is_container)
            && ["begin", "cbegin", "end", "cend"].contains(&&*site.signature.name)
    };
    let bounds: FxHashMap<Value, Value> = sites.iter().filter(is_bound).map(|site| (site.call, site.this)).collect();
    let mut ranges: FxHashMap<Variable, Value> = FxHashMap::default();
    for value in function.instructions() {
        let (target, call) = match (function.op(value), function.operands(value)) {
            (Op::Store(_), &[target, stored]) if matches!(function.op(stored), Op::Part { .. } | Op::Convert(_)) => {
                (target, function.operands(stored)[0])
            }
            (Op::Store(_), &[target, stored]) => (target, stored),
            (Op::Call(_), &[_, slot, _]) => (slot, value),
            _ => continue,
        };
        ranges.extend(bounds.get(&call).map(|&container| (variable(function, target), container)));
    }
    for site in sites.iter().filter(|site| site.class == Some(Class::Cursor)) {
        let joins = is_comparison(&site.signature.name) || site.signature.is_constructor();
        let (&[_, a, b, ..], true) = (function.operands(site.call), joins) else { continue };
        for (to, from) in [(a, b), (b, a)].map(|(to, from)| (variable(function, to), variable(function, from))) {
            ranges.get(&from).copied().into_iter().for_each(|container| _ = ranges.entry(to).or_insert(container));
        }
    }
    for site in sites.iter().filter(is_use) {
        let container = ranges.get(&variable(function, site.this));
        if let Some(address) = container.and_then(|&it| form_again(function, it, site.call, LONGEST_ADDRESS, additions))
        {
            let operands = [function.operands(site.call), &[address]].concat();
            function.set_operands(site.call, operands);
        }
    }
}

/// Computes `address` before `call` too, without assuming anything of the pointers on the way.
fn form_again(
    function: &mut Function,
    address: Value,
    call: Value,
    depth: usize,
    additions: &mut Additions,
) -> Option<Value> {
    let op = match function.op(address) {
        Op::Slot { .. } if function.blocks[ENTRY].instructions.contains(&address) => return Some(address),
        Op::Argument | Op::Global { .. } => return Some(address),
        Op::Get(local) => Op::Get(local),
        Op::Offset { step: step @ Step::Member { .. }, .. } => Op::Offset { step, in_bounds: false },
        Op::Load(access) if !access.is_shared() => Op::Load(Access { ghost: Some(Ghost::Position), ..access }),
        _ => return None,
    };
    let inner = match function.operands(address).first() {
        Some(&inner) => Some(form_again(function, inner, call, depth.checked_sub(1)?, additions)?),
        None => None,
    };
    let copy = function.add_beside(call, op, function.values[address].ty, inner.as_slice());
    let instruction = &mut function.values[copy];
    (instruction.idiom, instruction.is_generated, instruction.position) = (Idiom::Modelled, true, None);
    additions.push((call, Side::Before, copy));
    Some(copy)
}
