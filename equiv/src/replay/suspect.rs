//! Reads answers out of the solver's values, in which pointers are only numbers.

use stack_ir::{Type, Value};

use super::input::{Answer, Name, Question};
use super::objects::Objects;
use crate::verdict::Suspicion;

/// Addresses that are closer are taken to be in one object.
const NEAR: u128 = 1 << 16;

pub struct Suspect<'a> {
    suspicion: &'a Suspicion,
    /// The address of each object so far, and the size of a global.
    places: Vec<(Name, u128, Option<u64>)>,
}

impl<'a> Suspect<'a> {
    pub fn new(suspicion: &'a Suspicion, objects: &Objects) -> Suspect<'a> {
        let place = |(identity, &address)| {
            let object = objects.global(identity)?;
            Some((Name(object.index() as u64), address, Some(objects.all[object].room().unwrap_or(0))))
        };
        let mut places: Vec<_> = suspicion.addresses.iter().filter_map(place).collect();
        places.sort_by_key(|place| place.0.0);
        Suspect { suspicion, places }
    }

    /// `call` is the first version's latest call.
    pub fn answer(&mut self, question: Question, ty: Type, call: Option<Value>) -> Option<Answer> {
        let bits = match question {
            Question::Argument(index) => *self.suspicion.arguments.get(index)?,
            Question::Result { lane: 0, .. } | Question::PureResult { lane: 0, .. } => {
                *self.suspicion.results.get(&call?)?
            }
            Question::Memory { object, offset, call: None } => {
                let start = self.places.iter().find(|place| place.0 == object)?.1.wrapping_add_signed(offset.into());
                let byte = |index: u32| self.suspicion.memory.get(&start.wrapping_add(index.into())).copied();
                let indices = 0..ty.width()?.div_ceil(8);
                indices.clone().find_map(byte)?;
                indices.rev().fold(0, |bits, index| bits << 8 | u128::from(byte(index).unwrap_or(0)))
            }
            _ => return None,
        };
        Some(if ty.is_pointer() && bits != 0 { self.pointer(question, bits) } else { Answer::Number(bits) })
    }

    fn pointer(&mut self, question: Question, address: u128) -> Answer {
        let holds = |&&(_, start, size): &&(Name, u128, Option<u64>)| match size {
            Some(size) => address.wrapping_sub(start) < size.into(),
            None => address.abs_diff(start) < NEAR,
        };
        if let Some(&(object, start, _)) = self.places.iter().find(holds) {
            return Answer::Pointer { object, offset: address.wrapping_sub(start) as i64 };
        }
        self.places.push((question.own_object(), address, None));
        question.fresh_pointer()
    }
}
