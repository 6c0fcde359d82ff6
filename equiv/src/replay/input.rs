//! An input: an answer to every question that a run may ask, of which only a few are written down.

use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};
use solver_shim::{mask, sign_bit};
use stack_ir::Type;

/// Stands for an object in every run, whichever objects came before it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(pub u64);

/// Calls are counted from zero, and only those that are events.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    Argument(usize),
    /// At the start; or for a slot, after the call that first saw it.
    Memory {
        object: Name,
        offset: i64,
        call: Option<u32>,
    },
    Result {
        call: u32,
        lane: u32,
    },
    /// Of a call that is no event. `call` is a hash of the callee and the arguments.
    PureResult {
        call: u64,
        lane: u32,
    },
    Write {
        call: u32,
        object: Name,
        offset: i64,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    /// Null, for a pointer.
    Number(u128),
    Pointer {
        object: Name,
        offset: i64,
    },
    NoWrite,
}

/// How the answers that are not written down are drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Each field is a chance in 16.
    Mixed { wild: u8, null: u8, alias: u8, write: u8 },
    /// Loops should end after this many rounds.
    Long(u32),
    /// Every number is this one, and every pointer is fresh.
    Flat(u8),
}

#[derive(Clone)]
pub struct Input {
    pub seed: u64,
    pub style: Style,
    pub answers: FxHashMap<Question, Answer>,
}

impl Question {
    /// The object that no other question's answer points to, unless it copies this one's.
    pub fn own_object(self) -> Name {
        Name(FxBuildHasher.hash_one(self) | 1 << 63)
    }

    pub fn fresh_pointer(self) -> Answer {
        Answer::Pointer { object: self.own_object(), offset: 0 }
    }
}

/// An earlier pointer, or a variable and its size.
#[derive(Clone, Copy)]
pub struct Target {
    pub object: Name,
    pub size: Option<u64>,
}

impl Input {
    pub fn new(seed: u64, style: Style) -> Input {
        Input { seed, style, answers: FxHashMap::default() }
    }

    pub fn random(random: &mut Rng) -> Input {
        let mut pick = |chances: &[u8]| chances[random.usize(..chances.len())];
        let (wild, null) = (pick(&[0, 1, 3, 8, 14]), pick(&[0, 0, 1, 4]));
        let style = Style::Mixed { wild, null, alias: pick(&[0, 0, 2, 10]), write: pick(&[0, 0, 2, 8]) };
        Input::new(random.u64(..), style)
    }

    pub fn answer(&self, question: Question, ty: Type, constants: &[i128], targets: &[Target]) -> Answer {
        if let Some(&answer) = self.answers.get(&question) {
            return answer;
        }
        let random = &mut Rng::with_seed(self.seed ^ question.own_object().0);
        let is_write = matches!(question, Question::Write { .. });
        match self.style {
            Style::Mixed { write, .. } if is_write && random.u8(..16) >= write => Answer::NoWrite,
            Style::Mixed { null, alias, .. } if ty.is_pointer() => match random.u8(..16) {
                roll if roll < null => Answer::Number(0),
                roll if roll < null + alias => any_alias(random, targets).unwrap_or(question.fresh_pointer()),
                _ => question.fresh_pointer(),
            },
            Style::Mixed { wild, .. } if random.u8(..16) < wild => Answer::Number(any_number(random, ty, constants)),
            Style::Mixed { .. } => Answer::Number(whole(ty, [0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 5, 8][random.usize(..12)])),
            _ if is_write => Answer::NoWrite,
            _ if ty.is_pointer() => question.fresh_pointer(),
            Style::Flat(number) => Answer::Number(whole(ty, number.into())),
            Style::Long(rounds) => Answer::Number(whole(ty, prolonging(random, question, ty, rounds.into()))),
        }
    }
}

/// Counts are large, and strings and streams end late.
fn prolonging(random: &mut Rng, question: Question, ty: Type, rounds: i64) -> i128 {
    let size = ty.width().map_or(1, |width| width.div_ceil(8));
    match question {
        Question::Argument(_) if random.u8(..4) > 0 => rounds.into(),
        Question::Argument(_) => random.i128(0..2),
        Question::Memory { offset, .. } if offset >= rounds * i64::from(size) => 0,
        Question::Memory { offset: 0..32, .. } if size >= 4 && random.u8(..3) == 0 => rounds.into(),
        Question::Result { call, .. } if i64::from(call) >= rounds => -random.i128(0..2),
        _ => random.i128(1..4),
    }
}

/// The bits of a whole number in this type.
pub fn whole(ty: Type, number: i128) -> u128 {
    match ty {
        Type::Float(32) => (number as f32).to_bits().into(),
        Type::Float(64) => (number as f64).to_bits().into(),
        _ => number as u128 & mask(ty.width().unwrap_or(128)),
    }
}

pub fn any_number(random: &mut Rng, ty: Type, constants: &[i128]) -> u128 {
    let width = ty.width().unwrap_or(128);
    let nudge = [0, 0, 1, u128::MAX][random.usize(..4)];
    let bits = match (random.u8(..10), ty) {
        (0..3, _) => (constants[random.usize(..constants.len())] as u128).wrapping_add(nudge),
        (3..5, _) => whole(ty, random.i128(-4..20)),
        (5, _) => whole(ty, random.i128(-130..300)),
        (6..9, Type::Float(32 | 64)) => {
            let odd = [-0.0, 0.1, 0.5, -1.5, 2.5, 1e10, 1e30, 1e-30, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
            let number = odd[random.usize(..odd.len())];
            if width == 32 { (number as f32).to_bits().into() } else { number.to_bits().into() }
        }
        (6, _) => [0, sign_bit(width)][random.usize(..2)].wrapping_add(nudge),
        (7, _) => (1u128 << random.u32(..width)).wrapping_add(nudge),
        (8, _) => random.u128(..) >> (127 - random.u32(..width)),
        _ => random.u128(..),
    };
    bits & mask(width)
}

pub fn any_alias(random: &mut Rng, targets: &[Target]) -> Option<Answer> {
    let Target { object, size } = *random.choice(targets)?;
    let offset = [0, 0, 0, 0, 0, 0, 1, 2, 4, 4, 8, 8, 12, 16, -1, -4, -8][random.usize(..17)];
    let is_inside = size.is_none_or(|size| (0..size as i64).contains(&offset));
    Some(Answer::Pointer { object, offset: if is_inside { offset } else { 0 } })
}
