//! All that the runs of one pair have in common.

use index_vec::IndexVec;
use rustc_hash::FxHashSet;
use solver_shim::{mask, to_signed};
use stack_ir::{Function, Op, Returns, Step, Value};

use super::callee::Callee;
use super::datum::{Datum, ObjectId, Rules};
use super::objects::{Layout, Objects, Shape};
use crate::pair::{Change, Origin, Pair, Version};

pub const FIRST: usize = 0;
pub const SECOND: usize = 1;

/// What a difference would be held against, and so how much is allowed for.
#[derive(Clone, Copy, PartialEq)]
pub enum Stance {
    /// The compiler, which knows the library, and attributes that the copy lacks.
    Compiler,
    Author,
    /// A mutation. A run of the unmutated version on the same input rules out all other causes.
    Mutation,
}

pub struct Setting<'a> {
    pub versions: [Version<'a>; 2],
    pub rules: [Rules; 2],
    pub stance: Stance,
    pub layout: Layout,
    pub objects: Objects,
    pub callees: IndexVec<ObjectId, Callee>,
    /// The functions that either version calls as ones that write nothing and always return.
    pub pure: FxHashSet<ObjectId>,
    /// The numbers that either version names, in order.
    pub constants: Vec<i128>,
    /// Whether the compiler may compute floating-point results in other ways.
    pub has_fast_math: bool,
}

impl<'a> Setting<'a> {
    /// Fails if the versions cannot be run on one input.
    pub fn new(pair: Pair<'a>, stance: Stance) -> Option<Setting<'a>> {
        let versions = [pair.first, pair.second];
        let pointer_width = pair.first.module.pointer_width;
        let can_run = |it: &Version| {
            it.body.unmodelled.is_none()
                && !it.body.function.blocks.is_empty()
                && !it.module.symbols.is_big_endian
                && it.module.pointer_width == pointer_width
        };
        let [before, after] = versions.map(|it| {
            let function = &it.body.function;
            let parameters: Vec<_> = function.arguments.iter().map(|&argument| function.values[argument].ty).collect();
            (parameters, it.module.symbols.globals[function.id()].definition.as_ref().map(|it| it.result))
        });
        if !versions.iter().all(can_run) || before != after || !matches!(pointer_width, 32 | 64) {
            return None;
        }
        let rules_of = |it: Version| if it.origin == Origin::Source { Rules::Source } else { Rules::Ir };
        let second_rules = if pair.change == Change::Edit { rules_of(pair.second) } else { Rules::Machine };
        let objects = Objects::of(versions)?;
        let callee = |shapes: [Option<Shape>; 2]| {
            let named = |(shape, version): (Option<Shape>, Version)| {
                let id = shape.filter(|it| it.is_function)?.global?;
                Some(Callee::named(&version.module.symbols.globals[id].name, &version.module.declarations[id]))
            };
            shapes.into_iter().zip(versions).find_map(named).unwrap_or(Callee::Unsupported)
        };
        let functions = versions.map(|it| &it.body.function);
        Some(Setting {
            versions,
            rules: [rules_of(pair.first), second_rules],
            stance,
            layout: Layout { pointer_width },
            callees: objects.all.iter().map(|object| callee(object.shapes)).collect(),
            pure: pure_callees(functions, &objects),
            objects,
            constants: constants(functions),
            has_fast_math: functions
                .iter()
                .flat_map(|it| &it.values)
                .any(|it| matches!(it.op, Op::RequireFinite { .. })),
        })
    }

    pub fn function(&self, side: usize) -> &'a Function {
        &self.versions[side].body.function
    }

    /// None for an object of the input.
    pub fn shape(&self, object: ObjectId, side: usize) -> Option<&Shape> {
        let shapes = &self.objects.all.get(object)?.shapes;
        shapes[side].as_ref().or(shapes[1 - side].as_ref())
    }

    pub fn is_slot(&self, object: ObjectId) -> bool {
        self.objects.all.get(object).is_some_and(|it| it.is_slot())
    }

    pub fn is_constant(&self, object: ObjectId) -> bool {
        self.objects.all.get(object).is_some_and(|it| it.is_constant())
    }

    /// The values of a version, with those filled in that are the same in every run.
    pub fn fixed_values(&self, side: usize) -> IndexVec<Value, Datum> {
        let fixed = |(value, instruction): (Value, &stack_ir::Instruction)| {
            let width = instruction.ty.width().unwrap_or(128);
            match instruction.op {
                Op::Constant { low, high } => Datum::number((u128::from(high) << 64 | u128::from(low)) & mask(width)),
                Op::Global { id, offset } => self.layout.pointer(self.objects.globals[side][&id], offset),
                Op::Slot { .. } => self.layout.pointer(self.objects.slots[side][&value], 0),
                Op::Poison => Datum::POISON,
                Op::Uninitialised => Datum::UNSET,
                _ => Datum::unknown(width),
            }
        };
        self.function(side).values.iter_enumerated().map(fixed).collect()
    }
}

fn pure_callees(functions: [&Function; 2], objects: &Objects) -> FxHashSet<ObjectId> {
    let mut pure = FxHashSet::default();
    for (function, globals) in functions.into_iter().zip(&objects.globals) {
        let is_pure = |&value: &Value| matches!(function.op(value), Op::Call(call) if !call.writes_memory && call.returns == Returns::Always);
        pure.extend(function.instructions().filter(is_pure).filter_map(|call| Some(globals[&function.callee(call)?])));
    }
    pure
}

fn constants(functions: [&Function; 2]) -> Vec<i128> {
    let named = |instruction: &stack_ir::Instruction| match instruction.op {
        Op::Constant { low, high } => {
            Some(to_signed(instruction.ty.width()?, u128::from(high) << 64 | u128::from(low)))
        }
        Op::Offset { step: Step::Element { count, .. }, .. } => Some(count.into()),
        _ => None,
    };
    let mut constants: Vec<i128> = functions.iter().flat_map(|it| &it.values).filter_map(named).chain([0]).collect();
    constants.sort_unstable();
    constants.dedup();
    constants
}
