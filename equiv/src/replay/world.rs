//! What both runs of one input share: the answers so far, the objects that they brought up, and the steps left.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use solver_shim::mask;
use stack_ir::{Type, Value};

use super::datum::{Datum, Halt, ObjectId};
use super::input::{Answer, Input, Name, Question, Target};
use super::memory::{BYTE, Byte, Memory, Place};
use super::objects::MOST_OBJECTS;
use super::setting::{FIRST, Setting, Stance};
use super::suspect::Suspect;

const STEPS_FOR_AN_ANSWER: u64 = 6;

#[derive(Clone, Copy)]
pub struct Drawn {
    pub question: Question,
    pub ty: Type,
    pub answer: Answer,
}

/// The type of the callee and of each argument is kept for the description.
pub type Lanes = SmallVec<[(Datum, Type); 4]>;

#[derive(Default)]
pub struct Facts {
    /// Whether any callee can reach it.
    pub is_visible: bool,
    /// Whether more than one name or pointer of the input leads to it.
    pub is_aliased: bool,
    /// Whether the first version computed with its address.
    pub is_located: bool,
    pub is_called: bool,
    /// Whether it may have to be larger than the accesses show, as a struct has.
    pub has_type: bool,
    /// Whether the library has freed it or may have written to it.
    pub is_spoilt: bool,
    pub is_freed: bool,
    /// Whether it came from a call, and may be memory that the caller has no other way to.
    pub is_allocated: bool,
    /// Of what `malloc` gave.
    pub size: Option<u64>,
    /// The least and the greatest offset that the first version or the input needs to lie inside it, or at its end.
    pub extent: (i64, i64),
}

pub struct World<'a> {
    pub setting: &'a Setting<'a>,
    input: &'a Input,
    suspect: Option<Suspect<'a>>,
    pub steps_left: u64,
    pub drawn: Vec<Drawn>,
    pub facts: IndexVec<ObjectId, Facts>,
    pub names: IndexVec<ObjectId, Name>,
    pub targets: Vec<Target>,
    /// The callee of each event.
    pub calls: Vec<ObjectId>,
    /// The callee and the arguments of each call that is no event, by their hash.
    pub pure_calls: FxHashMap<u64, Lanes>,
    pub latest_call: Option<Value>,
    /// What either version has read or written, latest last.
    pub touched: Vec<Place>,
    input_objects: FxHashMap<Name, ObjectId>,
    results: FxHashMap<Question, Datum>,
    memories: FxHashMap<(ObjectId, Option<u32>), Memory>,
}

impl<'a> World<'a> {
    pub fn new(setting: &'a Setting<'a>, input: &'a Input, suspect: Option<Suspect<'a>>, steps: u64) -> World<'a> {
        let objects = &setting.objects.all;
        let name = |object: ObjectId| Name(object.index() as u64);
        let target = |id: ObjectId| Some(Target { object: name(id), size: Some(objects[id].room()?) });
        World {
            setting,
            input,
            suspect,
            steps_left: steps,
            drawn: Vec::new(),
            facts: objects.iter().map(|it| Facts { is_visible: !it.is_slot(), ..Facts::default() }).collect(),
            names: objects.indices().map(name).collect(),
            targets: objects.indices().filter_map(target).collect(),
            calls: Vec::new(),
            pure_calls: FxHashMap::default(),
            latest_call: None,
            touched: Vec::new(),
            input_objects: FxHashMap::default(),
            results: FxHashMap::default(),
            memories: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn spend(&mut self, steps: u64) -> Result<(), Halt> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Halt::OutOfSteps)?;
        Ok(())
    }

    pub fn is_of_input(&self, object: ObjectId) -> bool {
        object.index() >= self.setting.objects.all.len()
    }

    pub fn object_named(&self, name: Name) -> Option<ObjectId> {
        let is_fixed = name.0 < self.setting.objects.all.len() as u64;
        if is_fixed { Some(ObjectId::new(name.0 as usize)) } else { self.input_objects.get(&name).copied() }
    }

    /// The same question gets the same value.
    pub fn result(&mut self, question: Question, ty: Type) -> Result<Datum, Halt> {
        self.plausible_result(question, ty, |answer| answer)
    }

    pub fn plausible_result(
        &mut self,
        question: Question,
        ty: Type,
        adjust: impl FnOnce(Answer) -> Answer,
    ) -> Result<Datum, Halt> {
        if let Some(&known) = self.results.get(&question) {
            return Ok(known);
        }
        let answer = adjust(self.answer(question, ty));
        let datum = self.accept(question, ty, answer)?;
        self.results.insert(question, datum);
        Ok(datum)
    }

    /// What a call writes at a place, if anything.
    pub fn written(&mut self, call: u32, place: Place) -> Result<Option<Datum>, Halt> {
        let question = Question::Write { call, object: self.names[place.object], offset: place.offset };
        match self.answer(question, place.ty) {
            Answer::NoWrite => self.spend(1).map(|()| None),
            answer => self.accept(question, place.ty, answer).map(Some),
        }
    }

    /// What a place holds at the start, or once `call` has filled it.
    pub fn initial(&mut self, place: Place, call: Option<u32>, into: &mut [Byte]) -> Result<(), Halt> {
        let memory = self.memories.entry((place.object, call)).or_default();
        if memory.read(place.offset, into) {
            return Ok(());
        }
        if place.offsets().any(|offset| memory.byte(offset).is_some()) {
            return place.bytes().zip(into.chunks_mut(1)).try_for_each(|(byte, into)| self.initial(byte, call, into));
        }
        let question = Question::Memory { object: self.names[place.object], offset: place.offset, call };
        let ty = if place.size() == 1 { BYTE } else { place.ty };
        let answer = self.answer(question, ty);
        let datum = self.accept(question, ty, answer)?;
        into.iter_mut().enumerate().for_each(|(index, byte)| *byte = Byte::of(&datum, index));
        self.memories.entry((place.object, call)).or_default().write(place.offset, into);
        Ok(())
    }

    /// Notes that a run's course depends on the address in `datum`, which is an input only for the input's objects.
    pub fn observe(&mut self, datum: &Datum) -> Result<(), Halt> {
        match datum.object {
            Some(object) if self.is_of_input(object) => self.facts[object].is_located = true,
            Some(_) => return Err(Halt::Doubt("the address of a variable is observed")),
            None => {}
        }
        Ok(())
    }

    pub fn extend(&mut self, object: ObjectId, from: i64, to: i64) {
        let extent = &mut self.facts[object].extent;
        *extent = (extent.0.min(from), extent.1.max(to));
    }

    fn answer(&mut self, question: Question, ty: Type) -> Answer {
        let suspected = self.suspect.as_mut().and_then(|it| it.answer(question, ty, self.latest_call));
        suspected.unwrap_or_else(|| self.input.answer(question, ty, &self.setting.constants, &self.targets))
    }

    /// Records the answer, or the nearest one that is allowed.
    fn accept(&mut self, question: Question, ty: Type, answer: Answer) -> Result<Datum, Halt> {
        self.spend(STEPS_FOR_AN_ANSWER)?;
        let width = ty.width().ok_or(Halt::Doubt("an input is no scalar"))?;
        let (answer, datum) = match answer {
            Answer::Pointer { object, offset } if ty.is_pointer() && width == self.setting.layout.pointer_width => {
                let (object, offset) = self.point(question, object, offset)?;
                self.extend(object, offset, offset);
                (Answer::Pointer { object: self.names[object], offset }, self.setting.layout.pointer(object, offset))
            }
            Answer::Number(bits) if !ty.is_pointer() => {
                (Answer::Number(bits & mask(width)), Datum::number(bits & mask(width)))
            }
            _ => (Answer::Number(0), Datum::ZERO),
        };
        self.drawn.push(Drawn { question, ty, answer });
        Ok(datum)
    }

    fn point(&mut self, question: Question, wanted: Name, offset: i64) -> Result<(ObjectId, i64), Halt> {
        let function = self.setting.function(FIRST);
        let is_restricted =
            matches!(question, Question::Argument(index) if function.restricted.contains(&function.arguments[index]));
        // The copy does not say which callees are declared to return memory that nothing else points to.
        let is_allocated = matches!(question, Question::Result { .. });
        let is_alone = is_restricted || is_allocated;
        let fits = |it: &Target| it.object == wanted && it.size.is_none_or(|size| (0..size as i64).contains(&offset));
        let own = question.own_object();
        if !is_alone && wanted != own && self.targets.iter().any(fits) {
            let object = self.object_named(wanted).expect("a target exists");
            self.facts[object].is_aliased = true;
            return Ok((object, offset));
        }
        if self.facts.len() >= MOST_OBJECTS {
            return Err(Halt::Doubt("there are too many objects"));
        }
        let is_private = is_restricted || (is_allocated && self.setting.stance == Stance::Compiler);
        let object = self.facts.push(Facts { is_visible: !is_private, is_allocated, ..Facts::default() });
        self.names.push(own);
        self.input_objects.insert(own, object);
        self.targets.extend((!is_alone).then_some(Target { object: own, size: None }));
        Ok((object, if wanted == own && !is_alone { offset } else { 0 }))
    }
}
