//! The scalars that make up a value.

use stack_ir::{MAX_WIDTH, Type};

use crate::llvm::bridge::{LaneFacts, LaneKind, ShapeFacts};

pub const MAX_LANES: usize = 256;

/// Why a function has no exact copy.
pub struct Unmodelled(pub &'static str);

pub type Exact<T> = Result<T, Unmodelled>;

pub struct Shape {
    pub lanes: Vec<Lane>,
    pub is_scalar: bool,
    /// Whether some lanes are not whole bytes in memory, so that their offsets mean nothing.
    pub shares_bytes: bool,
}

#[derive(Clone, Copy)]
pub struct Lane {
    pub ty: Type,
    pub offset: u64,
}

impl Shape {
    pub fn new(facts: &ShapeFacts, null_is_valid: bool) -> Exact<Shape> {
        if facts.lanes.len() > MAX_LANES {
            return Err(Unmodelled("it has a value with more than 256 parts"));
        }
        let lane = |lane: &LaneFacts| Ok(Lane { ty: lane_type(lane, null_is_valid)?, offset: lane.offset });
        let lanes = facts.lanes.iter().map(lane).collect::<Exact<_>>()?;
        Ok(Shape { lanes, is_scalar: facts.is_scalar, shares_bytes: facts.shares_bytes })
    }

    /// The type of a call that gives such a value.
    pub fn result_type(&self) -> Type {
        match self.lanes[..] {
            [] => Type::Void,
            [only] => only.ty,
            _ => Type::Unmodelled,
        }
    }
}

fn lane_type(lane: &LaneFacts, null_is_valid: bool) -> Exact<Type> {
    let width = lane.width as u8;
    match lane.kind {
        LaneKind::Integer if lane.width > MAX_WIDTH => Err(Unmodelled("it has an integer wider than 128 bits")),
        LaneKind::Integer => Ok(Type::Integer(width)),
        LaneKind::Pointer if lane.width <= 64 => Ok(Type::Pointer { width, null_is_valid }),
        LaneKind::Float => Ok(Type::Float(width)),
        LaneKind::ForeignPointer => Err(Unmodelled("it has a pointer into another address space")),
        LaneKind::ForeignFloat => Err(Unmodelled("it has a floating-point format that is not modelled")),
        LaneKind::Scalable => Err(Unmodelled("it has a scalable vector")),
        _ => Err(Unmodelled("it has a value of a type that is not modelled")),
    }
}
