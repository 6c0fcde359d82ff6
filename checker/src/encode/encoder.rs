//! Goes through a function once, and hands each instruction to the part that knows it.

use rustc_hash::FxHashSet;
use solver_shim::Term;
use stack_ir::{Idiom, Op, Value};

use super::builder::{Builder, Settings};
use super::encoding::Encoding;
use super::meanings::Meaning;
use super::memory::Memory;
use super::paths::Paths;
use super::site::Site;
use super::{arithmetic, calls, floats, pointers, poison, predicates, primitives};
use crate::effects::Computation;
use crate::rules::access;
use crate::unit::Unit;

pub(crate) fn encode(unit: Unit, settings: &Settings) -> Encoding {
    let _span = tracing::debug_span!("encode").entered();
    let mut encoder = Encoder {
        builder: Builder::new(unit, settings),
        paths: Paths::new(unit),
        memory: Memory::default(),
        escaped_slots: pointers::escaped_slots(unit),
    };
    for &argument in &unit.function.arguments {
        if unit.function.values[argument].idiom == Idiom::OwnObject {
            pointers::own_object(&mut encoder.builder, argument, encoder.escaped_slots.contains(&argument));
        }
        encoder.builder.term(argument);
    }
    for (block, contents) in unit.function.blocks.iter_enumerated() {
        encoder.builder.go_to(Site::start_of(block));
        encoder.paths.enter_block(&mut encoder.builder);
        for &value in &contents.instructions {
            encoder.builder.go_to(Site { block, step: encoder.builder.site.step + 1 });
            encoder.builder.current = value;
            let result = encoder.instruction(value);
            encoder.builder.out.values[value] = as_typed(&mut encoder.builder, result);
            if unit.function.values[value].idiom == Idiom::Returned {
                encoder.builder.used(value);
            }
        }
    }
    encoder.builder.go_to(encoder.builder.site);
    let mut out = encoder.builder.out;
    out.behind.restricted = unit.function.restricted.iter().filter_map(|&argument| out.values[argument]).collect();
    out.behind.frees = encoder.memory.lifetimes.has_releases();
    out
}

struct Encoder<'a> {
    builder: Builder<'a>,
    paths: Paths,
    memory: Memory,
    escaped_slots: FxHashSet<Value>,
}

impl Encoder<'_> {
    /// The instruction's result, if it has one that is modelled.
    fn instruction(&mut self, value: Value) -> Option<Term> {
        let (builder, memory) = (&mut self.builder, &mut self.memory);
        let (op, operands) = (builder.unit.function.op(value), builder.unit.function.operands(value));
        match op {
            Op::Get(_) => {
                builder.unset[value] = builder.unset_when(operands[0]);
                let term = builder.term(operands[0])?;
                let is_predicate = builder.unit.function.values[value].idiom == Idiom::Predicate;
                Some(if is_predicate { predicates::predicate(builder, term) } else { term })
            }
            Op::Model(primitive) => primitives::primitive(builder, memory, primitive),
            Op::Arithmetic { operator, must_not_overflow, .. } => {
                arithmetic::operation(builder, operator, must_not_overflow, operands)
            }
            Op::Compare(comparison) => {
                arithmetic::compare(builder, comparison, operands, memory.lifetimes.has_releases())
            }
            Op::CompareFloats(relations) => floats::compare(builder, relations, operands),
            Op::Convert(conversion) => arithmetic::convert(builder, conversion, operands[0]),
            Op::Select => poison::select(builder, operands),
            Op::Freeze => poison::freeze(builder, operands[0]),
            Op::Float(operation) => builder.computed(Computation::Float(operation), operands),
            Op::Opaque(function) => arithmetic::opaque(builder, function, operands),
            Op::Part { index, offset } => calls::part_of_result(builder, operands[0], index)
                .or_else(|| primitives::part(builder, operands[0], index))
                .or_else(|| memory.part_of_load(builder, operands[0], offset?)),
            Op::Slot { size, alignment } => {
                pointers::slot(builder, size, alignment, self.escaped_slots.contains(&value))
            }
            Op::Offset { step, in_bounds } => pointers::offset(builder, step, in_bounds, operands),
            Op::Load(access) => memory.load(builder, access, operands[0]),
            Op::Call(_) | Op::Effect => calls::call(builder, memory),
            Op::Constant { .. } | Op::Global { .. } | Op::Argument | Op::Uninitialised | Op::Undef | Op::Poison => {
                builder.term(value)
            }
            Op::Unknown => {
                builder.expose_all(operands);
                builder.term(value)
            }
            _ => {
                self.statement(op, operands);
                None
            }
        }
    }

    fn statement(&mut self, op: Op, operands: &[Value]) {
        let builder = &mut self.builder;
        match op {
            Op::Store(access) => self.memory.store(builder, access, operands[0], operands[1]),
            Op::RequireRange { low, end } => arithmetic::require_range(builder, operands[0], low, end),
            Op::RequireNonNull(requirement) => pointers::require_non_null(builder, requirement, operands[0]),
            Op::RequireAlignment(alignment) => {
                pointers::require_alignment(builder, &access::MISALIGNED_OBJECT, operands[0], alignment)
            }
            Op::RequireFinite { no_nan, no_infinity } => floats::require_finite(builder, operands, no_nan, no_infinity),
            Op::RequireSet => operands.iter().for_each(|&operand| _ = builder.used(operand)),
            Op::Jump { .. } | Op::Branch { .. } | Op::Switch | Op::Return | Op::Unreachable => {
                self.paths.leave_block(builder, op, operands)
            }
            _ => {}
        }
    }
}

/// What is not modelled, or not as the IR types it, may have any value.
fn as_typed(builder: &mut Builder, result: Option<Term>) -> Option<Term> {
    let width = builder.width()?;
    Some(match result.filter(|&term| builder.out.terms.width(term) == width) {
        Some(term) => term,
        None if builder.is_chosen_outside(builder.current) => builder.unknown(width, Meaning::Choice),
        None => builder.out.terms.variable(width),
    })
}

#[cfg(test)]
mod tests {
    use stack_ir::Value;

    use crate::rules::null;
    use crate::testing::{Example, TESTS_AFTER_USE};

    #[test]
    fn a_load_has_a_hazard_and_a_comparison_is_a_check() {
        let mut encoding = Example::new(TESTS_AFTER_USE, "").encode();
        let (hazard, check) = (encoding.hazards[0], encoding.checks[0]);
        assert!(hazard.rule.is(&null::NULL_DEREFERENCE) && hazard.site < check.site);
        assert_eq!(encoding.terms.not(check.condition), hazard.undefined);
    }

    /// Stores to a new block and then through `v0` or through a later call's result, and reads the block again.
    fn reads_what_it_stored(through: &str) -> bool {
        let function = format!(
            "global 1 malloc external
            global 2 other external
            function 0 f
            v0 p64 = argument
            v1 p64 = address global=1
            v2 p64 = address global=2
            v3 i64 = constant value=8
            v4 i64 = constant
            block b0
            v5 p64 = call writes builtin v1 v3
            v6 p64 = call writes v2 v5
            v7 void = store size=8 v5 v3
            v8 void = store size=8 {through} v4
            v9 i64 = load size=8 v5
            v10 void = return v9"
        );
        let values = Example::new(&function, "").encode().values;
        values[Value::new(9)] == values[Value::new(3)]
    }

    #[test]
    fn an_object_is_out_of_reach_only_of_pointers_from_before_its_birth() {
        assert!(reads_what_it_stored("v0") && !reads_what_it_stored("v6"));
    }
}
