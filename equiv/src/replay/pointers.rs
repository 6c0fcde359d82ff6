//! Arithmetic on addresses, and comparisons of them.

use solver_shim::{mask, to_signed};
use stack_ir::{Comparison, Operator, Relation, Step};

use super::access::{Space, is_in_array};
use super::datum::{Datum, Halt, NO_ARRAY, ObjectId, Rules};
use super::setting::FIRST;
use super::world::World;

/// No object lies this near to null, where programs keep marks such as `(void *)-1`.
const LEAST_ADDRESS: u128 = 4096;

/// `index` is sign-extended.
pub fn offset(
    space: &mut Space,
    world: &mut World,
    base: &Datum,
    (step, in_bounds): (Step, bool),
    index: i64,
) -> Result<Datum, Halt> {
    let layout = world.setting.layout;
    let distance = match step {
        Step::Member { offset, .. } => i128::from(offset),
        Step::Element { size, .. } | Step::Stride { size } => i128::from(size) * i128::from(index),
    };
    let mut result = Datum { bits: base.bits.wrapping_add_signed(distance) & mask(layout.pointer_width), ..*base };
    if space.rules == Rules::Machine {
        return Ok(result);
    }
    let Some(object) = base.object else {
        return match (in_bounds, base.bits) {
            (false, _) => Ok(result),
            (true, 0) if distance != 0 => space.rules.breach("computes an address from null"),
            (true, _) => Err(Halt::Doubt("an address is computed from no object")),
        };
    };
    let start = layout.offset(object, base.bits);
    let end = i128::from(start) + distance;
    if in_bounds && space.size(world, object).is_some_and(|size| !(0..=size.into()).contains(&end)) {
        return space.rules.breach("computes an address out of bounds");
    }
    if start.unsigned_abs() >= layout.reach() as u64 || end.unsigned_abs() >= layout.reach() as u128 {
        return Err(Halt::Doubt("an object would be huge"));
    }
    let end = end as i64;
    if in_bounds {
        let starts_at_zero = !world.is_of_input(object) || world.facts[object].is_allocated;
        let is_inside = start >= 0 && end >= 0 && space.size(world, object).is_none_or(|size| start as u64 <= size);
        if (starts_at_zero && !is_inside) || space.region(object).is_dead || !is_in_array(base, end, 0) {
            return Err(Halt::Doubt("an address may be out of bounds"));
        }
        if space.side == FIRST {
            world.extend(object, start.min(end), start.max(end));
        }
    }
    world.facts[object].has_type |= !matches!(step, Step::Stride { .. });
    match step {
        // A struct's last array may run on if it is declared with one element or none.
        Step::Element { size, count, is_declared } if count > 1 || (is_declared && count > 0) => {
            if index < 0 || index as u64 > count {
                return Err(space.out_of_array());
            }
            let array_end = i128::from(start) + i128::from(size) * i128::from(count);
            if !is_in_array(base, start, 1) {
                return Err(Halt::Doubt("an array lies outside its own array"));
            }
            result.array = i32::try_from(start).ok().zip(i32::try_from(array_end).ok()).unwrap_or(NO_ARRAY);
        }
        Step::Member { .. } | Step::Element { .. } | Step::Stride { .. } => {}
    }
    Ok(result)
}

/// The object that the result of arithmetic on integers points into, if either operand was an address.
pub fn provenance(
    space: &Space,
    world: &mut World,
    operator: Operator,
    [a, b]: [&Datum; 2],
) -> Result<Option<ObjectId>, Halt> {
    match (operator, a.object, b.object) {
        (Operator::Sub, Some(left), Some(right)) if left == right => Ok(None),
        (Operator::Add | Operator::Sub, object, None) | (Operator::Add, None, object) => Ok(object),
        _ if space.rules == Rules::Machine => Ok(None),
        (Operator::Sub, Some(_), Some(_)) => Err(Halt::Doubt("unrelated pointers are subtracted")),
        _ => world.observe(a).and_then(|()| world.observe(b)).map(|()| None),
    }
}

/// Fails unless comparing the addresses gives the only answer that a compiler may give.
pub fn check_comparison(
    space: &mut Space,
    world: &mut World,
    comparison: Comparison,
    operands: [&Datum; 2],
) -> Result<(), Halt> {
    let (setting, doubt) = (world.setting, Err(Halt::Doubt("a comparison of pointers has no one answer")));
    let layout = setting.layout;
    let is_equality = matches!(comparison.relation, Relation::Equal | Relation::Unequal);
    let are_related = operands[0].object == operands[1].object;
    if space.rules == Rules::Machine {
        return Ok(());
    }
    if !are_related && (!is_equality || operands.iter().all(|it| it.object.is_some_and(|it| setting.is_constant(it)))) {
        return doubt;
    }
    for (pointer, other) in [(operands[0], operands[1]), (operands[1], operands[0])] {
        let Some(object) = pointer.object else {
            if to_signed(layout.pointer_width, pointer.bits).unsigned_abs() >= LEAST_ADDRESS {
                world.observe(other)?;
            }
            continue;
        };
        let (offset, size) = (layout.offset(object, pointer.bits), space.size(world, object));
        // The end of one object may be the start of the next.
        let may_be_at_end = are_related || other.object.is_none();
        let is_inside = size.is_none_or(|size| offset >= 0 && (offset as u64) < size + u64::from(may_be_at_end));
        let is_doubtful = setting.shape(object, space.side).is_some_and(|it| it.is_doubtful);
        if !is_inside || is_doubtful || offset.unsigned_abs() >= layout.reach() as u64 || space.region(object).is_dead {
            return doubt;
        }
        if space.side == FIRST {
            world.extend(object, offset, offset);
        }
    }
    Ok(())
}
