//! What each pointer is based on, and which slots no other pointer can lead to.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use stack_ir::{Function, GlobalId, Op, Step, Type, Value};

const MOST_SOURCES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Global(GlobalId),
    Slot(Value),
    Parameter(Value),
    Call(Value),
}

pub struct Origins {
    /// `None` if it may be based on anything.
    sources: IndexVec<Value, Option<SmallVec<[Source; 1]>>>,
    escaped: FxHashSet<Value>,
    strays: FxHashSet<Value>,
    followed: FxHashSet<Value>,
}

impl Origins {
    pub fn of<'a>(function: &Function, callee: impl Fn(Value) -> Option<&'a str>) -> Origins {
        let all = || function.blocks.iter().flat_map(|block| block.phis.iter().chain(&block.instructions)).copied();
        let (escaped, strays, followed) = Default::default();
        let mut origins = Origins { sources: index_vec![None; function.values.len()], escaped, strays, followed };
        for (value, instruction) in function.values.iter_enumerated() {
            if matches!(instruction.op, Op::Uninitialised | Op::Undef | Op::ZERO | Op::Offset { in_bounds: false, .. })
            {
                origins.strays.insert(value);
            }
            origins.sources[value] = match instruction.op {
                Op::ZERO if matches!(instruction.ty, Type::Pointer { null_is_valid: true, .. }) => None,
                Op::Uninitialised | Op::Undef | Op::Poison | Op::ZERO => Some(smallvec![]),
                _ if !instruction.ty.is_pointer() => None,
                Op::Global { id, .. } => Some(smallvec![Source::Global(id)]),
                Op::Slot { .. } => Some(smallvec![Source::Slot(value)]),
                Op::Argument => Some(smallvec![Source::Parameter(value)]),
                Op::Call(_) => Some(smallvec![Source::Call(value)]),
                _ => passed_on(function, value).first().map(|_| smallvec![]),
            };
        }
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for value in all() {
                for &operand in passed_on(function, value) {
                    has_grown |= origins.include(value, operand);
                    has_grown |= origins.may_stray(operand) && origins.strays.insert(value);
                }
            }
        }
        for user in all() {
            if let Op::Load(_) | Op::Store(_) | Op::Offset { step: Step::Member { .. } | Step::Element { .. }, .. } =
                function.op(user)
            {
                origins.followed.insert(function.definition(function.operands(user)[0]));
            }
            let is_plain = callee(user).is_some_and(|name| PLAIN_USERS.iter().any(|start| name.starts_with(start)));
            let leaked = match function.op(user) {
                Op::Load(_) | Op::Compare(_) | Op::Set(_) => &[],
                op if op.is_requirement() || is_plain => &[],
                Op::Store(_) => &function.operands(user)[1..],
                _ if origins.only_slot(user).is_some()
                    && passed_on(function, user).iter().all(|&it| {
                        origins.sources[it] == origins.sources[user] || !matches!(function.op(it), Op::ZERO)
                    }) =>
                {
                    &[]
                }
                _ => function.operands(user),
            };
            for &operand in leaked {
                let slots = origins.sources[operand].iter().flatten().filter_map(|&source| match source {
                    Source::Slot(slot) => Some(slot),
                    _ => None,
                });
                origins.escaped.extend(slots);
            }
        }
        origins
    }

    /// Empty if it may be based on anything.
    pub fn sources(&self, pointer: Value) -> &[Source] {
        self.sources[pointer].as_deref().unwrap_or_default()
    }

    pub fn only_slot(&self, pointer: Value) -> Option<Value> {
        if let [Source::Slot(slot)] = *self.sources(pointer) { Some(slot) } else { None }
    }

    /// Whether its address may be used by anything but accesses that are surely based on it.
    pub fn escapes(&self, slot: Value) -> bool {
        self.escaped.contains(&slot)
    }

    /// Whether it may lie outside all of its sources, as null does, and still be defined.
    pub fn may_stray(&self, pointer: Value) -> bool {
        self.strays.contains(&pointer)
    }

    /// Whether what it points to is read, written or taken apart.
    pub fn is_followed(&self, pointer: Value) -> bool {
        self.followed.contains(&pointer)
    }

    fn include(&mut self, value: Value, operand: Value) -> bool {
        let more = self.sources[operand].clone();
        let Some(sources) = &mut self.sources[value] else { return false };
        let count = sources.len();
        for &source in more.iter().flatten() {
            if !sources.contains(&source) {
                sources.push(source);
            }
        }
        if more.is_some() && sources.len() <= MOST_SOURCES {
            return sources.len() > count;
        }
        self.sources[value] = None;
        true
    }
}

/// Callees that only read or write where their arguments point.
const PLAIN_USERS: [&str; 5] = ["llvm.lifetime.", "llvm.memset", "llvm.memcpy", "llvm.memmove", "llvm.objectsize"];

/// The operands that a pointer may be based on.
fn passed_on(function: &Function, value: Value) -> &[Value] {
    match function.op(value) {
        Op::Offset { .. } | Op::Freeze => &function.operands(value)[..1],
        Op::Get(_) | Op::Phi(_) => function.operands(value),
        Op::Select => &function.operands(value)[1..],
        _ => &[],
    }
}
