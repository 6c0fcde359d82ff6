//! Moves values between lanes.

use smallvec::smallvec;
use stack_ir::{self as ir, Conversion, Operator, Relation, Type};

use super::copier::{Copier, Lanes};
use super::shape::Shape;

pub fn extract(copier: &mut Copier, vector: &[ir::Value], index: ir::Value) -> Lanes {
    let poison = copier.poison(copier.ty(vector[0]));
    if let Some(number) = copier.number(index) {
        return smallvec![usize::try_from(number).ok().and_then(|lane| vector.get(lane)).copied().unwrap_or(poison)];
    }
    let chosen = vector.iter().zip(0..=largest(copier, index)).fold(poison, |otherwise, (&lane, number)| {
        let is_chosen = copier.compare_with(Relation::Equal, index, number);
        copier.select(is_chosen, lane, otherwise)
    });
    smallvec![chosen]
}

pub fn insert(copier: &mut Copier, vector: &[ir::Value], element: ir::Value, index: ir::Value) -> Lanes {
    let (mut lanes, count) = (Lanes::from(vector), vector.len() as u128);
    match copier.number(index) {
        Some(number) if number < count => lanes[number as usize] = element,
        Some(_) => lanes.fill(copier.poison(copier.ty(element))),
        None => {
            let largest = largest(copier, index);
            let is_outside = copier.compare_with(Relation::Greater, index, largest.min(count - 1));
            for (lane, number) in lanes.iter_mut().zip(0..) {
                if number <= largest {
                    let is_chosen = copier.compare_with(Relation::Equal, index, number);
                    *lane = copier.select(is_chosen, element, *lane);
                }
                *lane = copier.poison_if(is_outside, *lane);
            }
        }
    }
    lanes
}

fn largest(copier: &Copier, index: ir::Value) -> u128 {
    u128::MAX >> (128 - copier.width(index))
}

pub fn shuffle(copier: &mut Copier, operands: &[Lanes], mask: &[i32]) -> Lanes {
    let both = [&operands[0][..], &operands[1]].concat();
    let pick = |&lane| usize::try_from(lane).map_or_else(|_| copier.poison(copier.ty(both[0])), |lane| both[lane]);
    mask.iter().map(pick).collect()
}

/// The same bits in other lanes. A lane is poison if any that it overlaps is.
pub fn reshape(copier: &mut Copier, source: &[ir::Value], shape: &Shape) -> Lanes {
    let ty = shape.lanes[0].ty;
    if source.len() == shape.lanes.len() {
        return source.iter().map(|&lane| copier.convert(Conversion::Unsigned, lane, ty)).collect();
    }
    let (from, to) = (copier.width(source[0]) as usize, ty.width().expect("lanes are scalars") as usize);
    let is_big_endian = copier.lifter.table.symbols.is_big_endian;
    let mut pieces: Lanes = source.iter().map(|&lane| copier.bits(lane)).collect();
    if is_big_endian {
        pieces.reverse();
    }
    let mut lanes = Lanes::new();
    for start in (0..shape.lanes.len()).map(|lane| lane * to) {
        let mut whole = None;
        for (index, &piece) in pieces.iter().enumerate().take((start + to).div_ceil(from)).skip(start / from) {
            let piece = shift(copier, Operator::LShr, piece, start.saturating_sub(index * from));
            let piece = copier.convert(Conversion::Unsigned, piece, Type::Integer(to as u8));
            let piece = shift(copier, Operator::Shl, piece, (index * from).saturating_sub(start));
            whole = Some(whole.map_or(piece, |lower| copier.arithmetic(Operator::Or, lower, piece)));
        }
        lanes.push(copier.convert(Conversion::Unsigned, whole.expect("both shapes have the same size"), ty));
    }
    if is_big_endian {
        lanes.reverse();
    }
    lanes
}

fn shift(copier: &mut Copier, operator: Operator, value: ir::Value, count: usize) -> ir::Value {
    if count == 0 { value } else { copier.arithmetic_with(operator, value, count as u128) }
}

/// Spells out a call of `intrinsic`, if that reduces a vector of integers.
pub fn reduce(copier: &mut Copier, intrinsic: &str, vector: &[ir::Value]) -> Option<ir::Value> {
    enum Step {
        Apply(Operator),
        Keep { relation: Relation, signed: bool },
    }
    let step = match intrinsic.strip_prefix("llvm.vector.reduce.")?.split('.').next()? {
        "add" => Step::Apply(Operator::Add),
        "mul" => Step::Apply(Operator::Mul),
        "and" => Step::Apply(Operator::And),
        "or" => Step::Apply(Operator::Or),
        "xor" => Step::Apply(Operator::Xor),
        "smax" => Step::Keep { relation: Relation::Greater, signed: true },
        "smin" => Step::Keep { relation: Relation::Less, signed: true },
        "umax" => Step::Keep { relation: Relation::Greater, signed: false },
        "umin" => Step::Keep { relation: Relation::Less, signed: false },
        _ => return None,
    };
    vector.iter().copied().reduce(|a, b| match step {
        Step::Apply(operator) => copier.arithmetic(operator, a, b),
        Step::Keep { relation, signed } => {
            let keeps_first = copier.compare(relation, signed, a, b);
            copier.select(keeps_first, a, b)
        }
    })
}
