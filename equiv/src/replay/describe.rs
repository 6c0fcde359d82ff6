//! Puts an input, and what each version did with it, into words.

use rustc_hash::FxHashMap;
use solver_shim::to_signed;
use stack_ir::Type;

use super::datum::{Datum, ObjectId};
use super::floats;
use super::input::{Answer, Name, Question};
use super::objects::Label;
use super::sameness::text;
use super::setting::{FIRST, SECOND};
use super::trial::{Deed, Parting};
use super::world::{Drawn, Lanes, World};
use crate::pair::Identity;
use crate::verdict::Difference;

/// An input with more parts than this leaves out the memory that is zero.
const MOST_PARTS: usize = 16;

struct Words<'w, 'a> {
    world: &'w World<'a>,
    /// An expression for the address of each object of the input.
    labels: FxHashMap<ObjectId, String>,
}

pub fn describe(world: &World, parting: &Parting) -> Difference {
    let mut words = Words { world, labels: FxHashMap::default() };
    words.label_objects();
    let mut input = words.input();
    for (object, _) in world.facts.iter_enumerated().filter(|it| it.1.is_located) {
        let address = world.setting.layout.pointer(object, 0).bits;
        input.push((format!("the address in {}", words.address(object, 0)), format!("{address:#x}")));
    }
    if let Deed::Exceeds(object) = parting.deeds[SECOND] {
        let (from, to) = world.facts[object].extent;
        input.push((format!("the size of the object at {}", words.address(object, from)), (to - from).to_string()));
    }
    if parting.exits {
        input.push((words.call(world.calls.len() as u32 - 1), "does not return".into()));
    }
    let after = match parting.calls {
        0 => String::new(),
        calls => format!(" after {}", words.call(calls as u32 - 1)),
    };
    let [first, second] = parting.deeds.each_ref().map(|deed| words.deed(deed) + &after);
    Difference { input, first, second }
}

impl Words<'_, '_> {
    fn label_objects(&mut self) {
        let mut unnamed = 1..;
        for drawn in &self.world.drawn {
            if let Answer::Pointer { object, offset } = drawn.answer
                && object == drawn.question.own_object()
            {
                let label = match drawn.question {
                    Question::Argument(index) if offset == 0 => self.argument(index),
                    _ => format!("&object{}", unnamed.next().expect("numbers do not end")),
                };
                self.labels.insert(self.object(object), label);
            }
        }
    }

    fn object(&self, name: Name) -> ObjectId {
        self.world.object_named(name).expect("an answer names only objects that exist")
    }

    fn argument(&self, index: usize) -> String {
        let body = self.world.setting.versions[FIRST].body;
        let name = body.names.iter().find(|it| it.0 == body.function.arguments[index]);
        name.map_or_else(|| format!("argument {}", index + 1), |it| it.1.clone())
    }

    fn input(&self) -> Vec<(String, String)> {
        let is_next = |a: &Drawn, b: &Drawn| match (a.question, b.question) {
            (Question::Memory { object, offset, call }, Question::Memory { .. }) => {
                let next = Question::Memory { object, offset: offset + size(a.ty), call };
                b.question == next && (a.ty, a.answer) == (b.ty, b.answer)
            }
            _ => false,
        };
        let mut drawn = self.world.drawn.clone();
        drawn.sort_by_key(|it| match it.question {
            Question::Argument(_) => (0, None),
            Question::Memory { object, offset, call: None } => (1, Some((self.object(object), offset))),
            _ => (2, None),
        });
        let mut runs: Vec<&[Drawn]> = drawn.chunk_by(is_next).collect();
        let count = runs.len();
        if count > MOST_PARTS {
            runs.retain(|run| {
                !matches!(run[0], Drawn { question: Question::Memory { .. }, answer: Answer::Number(0), .. })
            });
        }
        let rest = (runs.len() < count).then(|| ("all other memory that is read".into(), "0".into()));
        runs.iter().map(|run| (self.question(&run[0], run.len()), self.answer(&run[0]))).chain(rest).collect()
    }

    /// `count` is how many neighbouring places in memory it stands for.
    fn question(&self, drawn: &Drawn, count: usize) -> String {
        let lane_of = |lane| if lane == 0 { String::new() } else { format!("part {} of ", lane + 1) };
        match drawn.question {
            Question::Argument(index) => self.argument(index),
            Question::Memory { object, offset, call } => {
                let (object, size) = (self.object(object), size(drawn.ty));
                let place = match (count, size) {
                    (1, _) => self.place(object, offset, drawn.ty),
                    (_, 1) => format!("each of the {count} bytes at {}", self.address(object, offset)),
                    _ => format!("each of the {count} values of {size} bytes at {}", self.address(object, offset)),
                };
                call.map_or(place.clone(), |call| format!("{place} after {}", self.call(call)))
            }
            Question::Write { call, object, offset } => {
                format!("{} after {}", self.place(self.object(object), offset, drawn.ty), self.call(call))
            }
            Question::Result { call, lane } => format!("{}the result of {}", lane_of(lane), self.call(call)),
            Question::PureResult { call, lane } => {
                let operands = &self.world.pure_calls[&call];
                let callee = operands[0].0.object.map_or("a function".into(), |it| self.function(it));
                format!("{}{callee}({})", lane_of(lane), self.list(&operands[1..].into()))
            }
        }
    }

    fn answer(&self, drawn: &Drawn) -> String {
        match drawn.answer {
            Answer::Number(bits) => self.value(&Datum::number(bits), drawn.ty),
            Answer::Pointer { object, offset: 0 }
                if matches!(drawn.question, Question::Argument(_)) && object == drawn.question.own_object() =>
            {
                "a valid pointer".into()
            }
            Answer::Pointer { object, offset } => self.address(self.object(object), offset),
            Answer::NoWrite => "unchanged".into(),
        }
    }

    fn call(&self, call: u32) -> String {
        let (calls, callee) = (&self.world.calls, self.world.calls[call as usize]);
        match calls.iter().filter(|&&it| it == callee).count() {
            1 => format!("the call of {}", self.function(callee)),
            _ => format!(
                "call {} of {}",
                calls[..=call as usize].iter().filter(|&&it| it == callee).count(),
                self.function(callee)
            ),
        }
    }

    fn function(&self, object: ObjectId) -> String {
        self.address(object, 0).trim_start_matches('&').into()
    }

    fn address(&self, object: ObjectId, offset: i64) -> String {
        let setting = self.world.setting;
        if let Some(text) = text(self.world, object, &setting.layout.pointer(object, offset)) {
            return format!("\"{}\"", text.escape_ascii());
        }
        let base = match setting.objects.all.get(object).map(|it| &it.label) {
            None => self.labels[&object].clone(),
            Some(Label::Global(Identity::Contents { .. })) => "a constant".into(),
            Some(Label::Slot(name, earlier)) if name.is_empty() => format!("&local{}", earlier + 1),
            Some(Label::Global(Identity::Name(name)) | Label::Slot(name, _)) => format!("&{name}"),
        };
        match offset {
            0 => base,
            ..0 => format!("{base} - {}", offset.unsigned_abs()),
            1.. => format!("{base} + {offset}"),
        }
    }

    fn place(&self, object: ObjectId, offset: i64, ty: Type) -> String {
        let address = self.address(object, offset);
        let is_whole = self.world.setting.shape(object, FIRST).is_some_and(|it| it.size == Some(size(ty) as u64));
        match size(ty) {
            _ if is_whole => address.trim_start_matches('&').into(),
            _ if ty.is_pointer() => format!("the pointer at {address}"),
            1 => format!("the byte at {address}"),
            size => format!("the {size} bytes at {address}"),
        }
    }

    fn value(&self, datum: &Datum, ty: Type) -> String {
        let (layout, width) = (self.world.setting.layout, ty.width().unwrap_or(128));
        let near =
            layout.object_at(datum.bits & u128::from(u64::MAX), self.world.facts.len()).filter(|_| ty.is_pointer());
        match (datum.object.or(near), ty) {
            _ if datum.flaw.is_some() => "poison".into(),
            _ if datum.unknown.count_ones() == width => "an unspecified value".into(),
            (Some(object), _) => self.address(object, layout.offset(object, datum.bits)),
            (None, Type::Pointer { .. }) if datum.bits == 0 => "null".into(),
            (None, Type::Integer(2..)) => to_signed(width, datum.bits).to_string(),
            (None, Type::Integer(_)) => datum.bits.to_string(),
            (None, Type::Float(_)) if floats::decode(width, datum.bits).is_some_and(f64::is_nan) => {
                format!("the NaN {:#x}", datum.bits)
            }
            (None, Type::Float(32)) => format!("{:?}", f32::from_bits(datum.bits as u32)),
            (None, Type::Float(64)) => format!("{:?}", f64::from_bits(datum.bits as u64)),
            (None, _) => format!("{:#x}", datum.bits),
        }
    }

    fn list(&self, lanes: &Lanes) -> String {
        lanes.iter().map(|(datum, ty)| self.value(datum, *ty)).collect::<Vec<_>>().join(", ")
    }

    fn deed(&self, deed: &Deed) -> String {
        match deed {
            Deed::Returns(lanes) => match lanes.len() {
                0 => "returns".into(),
                1 => format!("returns {}", self.list(lanes)),
                _ => format!("returns {{{}}}", self.list(lanes)),
            },
            Deed::Calls(callee, arguments) => format!("calls {}({})", self.function(*callee), self.list(arguments)),
            Deed::Leaves(place, datum, callee) => {
                let (value, place) = (self.value(datum, place.ty), self.place(place.object, place.offset, place.ty));
                match callee {
                    Some(callee) => format!("calls {} with {value} in {place}", self.function(*callee)),
                    None => format!("leaves {value} in {place}"),
                }
            }
            Deed::Undefined(what, at) => match self.world.setting.function(SECOND).values[*at].position {
                Some(position) if position.line > 0 => format!("{what} on line {}", position.line),
                _ => (*what).into(),
            },
            Deed::Exceeds(object) => {
                format!("goes out of the object at {}", self.address(*object, self.world.facts[*object].extent.0))
            }
            Deed::Loops => "never ends".into(),
        }
    }
}

fn size(ty: Type) -> i64 {
    ty.width().map_or(0, |width| width.div_ceil(8).into())
}
