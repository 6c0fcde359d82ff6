//! Goes through a function once, for what it does with its parameters, what it writes, and what it calls.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use stack_ir::{BlockId, Idiom, Op, Primitive, Returns, Step, Value};
use stack_summary::{self as summary, Argument, Call, Elsewhere, Globals, Parameters, Summary};

use crate::effects::{Action, Effects, Gives, Length, Usage, Writes, prototype};
use crate::encode::{Encoding, Site};
use crate::unit::Unit;

/// Only this many parameters are followed.
const MOST_PARAMETERS: usize = 63;

pub(super) struct Survey<'a> {
    unit: Unit<'a>,
    encoding: &'a Encoding,
    /// What each value is made from.
    pub roots: IndexVec<Value, Argument>,
    /// As if the calls that are left open did nothing.
    pub own: Summary,
    pub calls: Vec<Call>,
    indices: FxHashMap<Call, u32>,
    /// Each call that is left open, and which of the different ones it is. In order, like the next three.
    pub open: Vec<(Point, u32)>,
    /// Where the body itself may stop.
    pub stops: Vec<Point>,
    pub touches: Vec<Touch>,
    pub frees: Vec<(Point, u8)>,
}

/// An instruction and its place. Unlike a site of the encoding, this counts instructions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Point {
    pub block: BlockId,
    pub index: u32,
    pub value: Value,
}

/// A sure access through a parameter.
pub(super) struct Touch {
    pub point: Point,
    pub pointer: Value,
    pub parameter: u8,
    /// An offset and a size.
    pub bytes: Option<(u64, u64)>,
    pub writes: bool,
    pub need: Option<u8>,
}

impl Point {
    pub fn at(unit: Unit, site: Site, value: Value) -> Point {
        let instructions = &unit.function.blocks[site.block].instructions;
        // A site's step is at least the number of its instruction.
        let earlier = &instructions[..instructions.len().min(site.step as usize)];
        Point { block: site.block, index: earlier.iter().rposition(|&other| other == value).unwrap_or(0) as u32, value }
    }
}

impl<'a> Survey<'a> {
    pub fn of(unit: Unit<'a>, encoding: &'a Encoding) -> Survey<'a> {
        let (function, definition) = (unit.function, unit.definition());
        let own = Summary {
            name: definition.name.as_str().into(),
            prototype: summary::Prototype {
                is_variadic: definition.is_variadic,
                ..prototype(definition.result, definition.parameters.iter().copied())
            },
            needs: Vec::new(),
            returns: summary::Returns::Maybe,
            writes: Vec::new(),
            elsewhere: Elsewhere::Nothing,
            spares_owners: false,
            keeps: Parameters::starting_at(function.arguments.len().min(MOST_PARAMETERS)),
            tests: Parameters::NONE,
            gives: summary::Gives::Anything,
        };
        let (calls, indices, open, stops, touches, frees) = Default::default();
        let roots = index_vec![Argument::Other; function.values.len()];
        let mut survey = Survey { unit, encoding, roots, own, calls, indices, open, stops, touches, frees };
        for (&argument, index) in function.arguments.iter().zip(0..MOST_PARAMETERS as u8) {
            let is_copy = definition.copied.contains(&index.into());
            survey.roots[argument] = if is_copy { Argument::Own } else { Argument::Parameter(index, Some(0)) };
        }
        for (block, contents) in function.blocks.iter_enumerated() {
            for (&value, index) in contents.instructions.iter().zip(0..) {
                survey.roots[value] = survey.instruction(Point { block, index, value });
            }
        }
        function.blocks.iter().flat_map(|block| &block.phis).for_each(|&phi| survey.keep(function.operands(phi)));
        survey
    }

    fn root(&self, value: Value) -> Argument {
        match self.unit.function.op(value) {
            Op::Global { id, .. } => {
                let global = &self.unit.symbols.globals[id];
                let largest = global.size.unwrap_or(u64::MAX);
                Argument::Global(Globals { largest, largest_seen: if global.is_unseen { 0 } else { largest } })
            }
            Op::ZERO if self.unit.function.values[value].ty.is_pointer() => Argument::Own,
            _ => self.roots[value],
        }
    }

    fn keep(&mut self, values: &[Value]) {
        for &value in values {
            if let Argument::Parameter(index, _) = self.roots[value] {
                self.own.keeps.add(index.into());
            }
        }
    }

    fn constant(&self, value: Value) -> Option<i128> {
        let (terms, term) = (&self.encoding.terms, self.encoding.values[value]?);
        Some(solver_shim::to_signed(terms.width(term), terms.as_constant(term)?))
    }

    /// Returns what the instruction's result is made from.
    fn instruction(&mut self, point: Point) -> Argument {
        let function = self.unit.function;
        let (op, operands) = (function.op(point.value), function.operands(point.value));
        match op {
            Op::Get(_) => return self.root(operands[0]),
            Op::Slot { .. } => return Argument::Own,
            Op::Offset { step, .. } => {
                let Argument::Parameter(index, start) = self.root(operands[0]) else { return self.root(operands[0]) };
                let distance = match step {
                    Step::Member { offset, .. } => Some(offset),
                    Step::Element { size, .. } | Step::Stride { size } => {
                        self.constant(operands[1]).and_then(|index| u64::try_from(index).ok()?.checked_mul(size))
                    }
                };
                let offset = start.zip(distance).and_then(|(start, distance)| start.checked_add(distance));
                return Argument::Parameter(index, offset.filter(|&offset| offset <= u32::MAX.into()));
            }
            Op::Load(access) | Op::Store(access) => {
                let (bytes, writes) = (access.size.map(|size| (0, size.into())), matches!(op, Op::Store(_)));
                self.touch(point, operands[0], bytes, writes, None);
                if writes {
                    self.root(operands[0]).is_written(bytes, &mut self.own);
                    self.keep(&operands[1..]);
                }
                if access.is_shared() {
                    self.own.elsewhere = Elsewhere::Anything;
                    self.stops.extend(writes.then_some(point));
                }
            }
            Op::Set(_) | Op::Compare(_) => {}
            // Its result is no function of the arguments and memory.
            Op::Model(Primitive::Any | Primitive::Guess | Primitive::Address) => {
                self.own.elsewhere.add(Elsewhere::Globals(Globals::default()))
            }
            Op::Model(primitive) if primitive != Primitive::Parts => {}
            _ if op.is_requirement() => {}
            _ => match self.unit.effects(point.value) {
                Some(effects) => return self.call(point, effects),
                None => self.keep(operands),
            },
        }
        Argument::Other
    }

    fn touch(&mut self, point: Point, pointer: Value, bytes: Option<(u64, u64)>, writes: bool, need: Option<u8>) {
        if let Argument::Parameter(parameter, start) = self.roots[pointer] {
            let bytes = bytes.zip(start).map(|((offset, size), start)| (start + offset, size));
            self.touches.push(Touch { point, pointer, parameter, bytes, writes, need });
        }
    }

    fn call(&mut self, point: Point, effects: &Effects) -> Argument {
        let (function, calls) = (self.unit.function, self.unit.calls);
        let operands = function.operands(point.value);
        let arguments = if function.op(point.value) == Op::Effect { operands } else { &operands[1..] };
        for one in calls.uses(point.value) {
            let Usage::Touches { offset, length, writes, .. } = one.usage else { continue };
            let pointer = arguments[usize::from(one.argument)];
            match length {
                Length::Bytes(size) => self.touch(point, pointer, Some((offset, size)), writes, one.need),
                Length::Unknown | Length::Text { limit: None, .. } => {
                    self.touch(point, pointer, None, writes, one.need)
                }
                _ => {}
            }
        }
        if let Action::Frees { argument, .. } = effects.action
            && function.values[point.value].idiom != Idiom::Deletes
            && let Argument::Parameter(parameter, Some(0)) = self.roots[arguments[usize::from(argument)]]
        {
            self.frees.push((point, parameter));
        }
        let Some(callee) = calls.open_callee(point.value) else {
            self.closed_call(point, effects, arguments);
            return if matches!(effects.gives, Gives::Block { .. }) { Argument::Own } else { Argument::Other };
        };
        let call = Call {
            callee: callee.raw(),
            prototype: prototype(function.values[point.value].ty, arguments.iter().map(|&it| function.values[it].ty)),
            arguments: arguments.iter().map(|&argument| self.root(argument)).collect(),
            is_sure: false,
        };
        let index = *self.indices.entry(call).or_insert_with_key(|call| {
            self.calls.push(call.clone());
            self.calls.len() as u32 - 1
        });
        self.open.push((point, index));
        Argument::Other
    }

    /// One that no summary will tell more about.
    fn closed_call(&mut self, point: Point, effects: &Effects, arguments: &[Value]) {
        for (_, &argument) in arguments.iter().enumerate().filter(|&(index, _)| effects.keeps.has(index)) {
            self.keep(&[argument]);
        }
        for one in self.unit.calls.uses(point.value).iter().filter(|one| one.usage.may_write()) {
            self.root(arguments[usize::from(one.argument)]).is_written(None, &mut self.own);
        }
        if let Action::Copies { .. } | Action::Fills = effects.action {
            let size = self.constant(arguments[2]).and_then(|size| u32::try_from(size).ok());
            let bytes = size.filter(|&size| size > 0).map(|size| (0, size.into()));
            self.root(arguments[0]).is_written(bytes, &mut self.own);
            for (index, writes) in [(0, true), (1, false)].into_iter().filter(|_| bytes.is_some()) {
                if writes || effects.action != Action::Fills {
                    self.touch(point, arguments[index], bytes, writes, None);
                }
            }
        }
        self.own.elsewhere.add(match (effects.writes, effects.action) {
            (Writes::Nothing, Action::Frees { .. } | Action::Unseen) => Elsewhere::Globals(Globals::default()),
            (Writes::Nothing, _) => Elsewhere::Nothing,
            (Writes::Globals(globals), _) => Elsewhere::Globals(globals),
            (Writes::AsAllocator | Writes::Escaped | Writes::Everything, _) => Elsewhere::Anything,
        });
        self.stops.extend((effects.returns != Returns::Always).then_some(point));
    }
}
