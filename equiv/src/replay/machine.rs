//! Runs one version up to its next event.

use index_vec::IndexVec;
use solver_shim::{mask, to_signed};
use stack_ir::{BlockId, Conversion, ENTRY, Function, Local, Op, Operator, Type, Value};

use super::access::Space;
use super::arithmetic::{self, Flags, vague};
use super::calls::{self, Event, Made, Reply};
use super::coverage::Coverage;
use super::datum::{Datum, Flaw, Halt, Rules};
use super::setting::{FIRST, Setting};
use super::world::{Lanes, World};
use super::{floats, pointers};

/// A run is first checked for a repeated state after so many blocks without an event.
const FIRST_SNAPSHOT: u64 = 64;

pub enum Stop {
    Returns(Lanes),
    Calls(Event),
    /// It came back to a state that it had been in.
    Loops {
        must_progress: bool,
    },
    Halts(Halt),
}

struct Snapshot {
    block: BlockId,
    age: u64,
    locals: IndexVec<Local, Datum>,
    values: IndexVec<Value, Datum>,
}

pub struct Machine<'a> {
    function: &'a Function,
    pub space: Space,
    pub coverage: Coverage,
    /// What the last run left is harmless, since a value is set before it is used.
    values: IndexVec<Value, Datum>,
    locals: IndexVec<Local, Datum>,
    block: BlockId,
    next: usize,
    /// Of the calls whose results have several lanes.
    replies: Vec<(Value, Reply)>,
    snapshot: Option<Snapshot>,
    /// Whether a loop that must end was in progress since the snapshot.
    must_progress: bool,
}

impl<'a> Machine<'a> {
    pub fn new(setting: &Setting<'a>, side: usize) -> Machine<'a> {
        let function = setting.function(side);
        Machine {
            function,
            space: Space::new(setting, side),
            coverage: Coverage::new(function),
            values: setting.fixed_values(side),
            locals: function.locals.iter().map(|_| Datum::UNSET).collect(),
            block: ENTRY,
            next: 0,
            replies: Vec::new(),
            snapshot: None,
            must_progress: false,
        }
    }

    pub fn start(&mut self, setting: &Setting, arguments: &[Datum]) {
        self.space = Space::new(setting, self.space.side);
        self.coverage.start_run();
        self.locals.raw.fill(Datum::UNSET);
        (self.block, self.next) = (ENTRY, 0);
        self.replies.clear();
        self.function.arguments.iter().zip(arguments).for_each(|(&value, &datum)| self.values[value] = datum);
    }

    /// The instruction that it stopped at.
    pub fn current(&self) -> Value {
        self.function.blocks[self.block].instructions[self.next]
    }

    /// Goes past the event that it stopped at.
    pub fn resume(&mut self, world: &mut World, reply: Reply) -> Result<(), Halt> {
        self.receive(world, self.current(), reply)?;
        self.next += 1;
        Ok(())
    }

    pub fn run(&mut self, world: &mut World) -> Stop {
        self.snapshot = None;
        self.run_blocks(world).unwrap_or_else(Stop::Halts)
    }

    fn run_blocks(&mut self, world: &mut World) -> Result<Stop, Halt> {
        let (function, mut blocks) = (self.function, 0u64);
        loop {
            let block = &function.blocks[self.block];
            let (&terminator, body) = block.instructions.split_last().expect("a block ends with a terminator");
            while let Some(&value) = body.get(self.next) {
                world.spend(1)?;
                if let Some(event) = self.execute(world, value)? {
                    return Ok(Stop::Calls(event));
                }
                self.next += 1;
            }
            world.spend(1)?;
            let successor = match function.op(terminator) {
                Op::Return => return Ok(Stop::Returns(self.lanes(terminator))),
                op => self.choose(world, op, function.operands(terminator))?,
            };
            self.coverage.take_edge(self.block, successor);
            (self.block, self.next, blocks) = (block.successors[successor], 0, blocks + 1);
            if blocks >= FIRST_SNAPSHOT && self.repeats(blocks) {
                return Ok(Stop::Loops { must_progress: self.must_progress });
            }
        }
    }

    /// Brent's search for a cycle.
    fn repeats(&mut self, blocks: u64) -> bool {
        let (block, age) = (self.block, self.space.age);
        let is_same =
            |it: &Snapshot| (it.block, it.age) == (block, age) && it.locals == self.locals && it.values == self.values;
        if self.snapshot.as_ref().is_some_and(is_same) {
            return true;
        }
        if blocks.is_power_of_two() && blocks * 8 >= self.values.len() as u64 {
            self.snapshot = Some(Snapshot { block, age, locals: self.locals.clone(), values: self.values.clone() });
            self.must_progress = false;
        }
        false
    }

    fn lanes(&self, value: Value) -> Lanes {
        self.function.operands(value).iter().map(|&it| (self.values[it], self.function.values[it].ty)).collect()
    }

    fn width(&self, value: Value) -> u32 {
        self.function.values[value].ty.width().unwrap_or(128)
    }

    fn choose(&mut self, world: &mut World, op: Op, operands: &[Value]) -> Result<usize, Halt> {
        match op {
            Op::Jump { must_progress } if self.function.blocks[self.block].successors.len() == 1 => {
                self.must_progress |= must_progress;
                Ok(0)
            }
            Op::Branch { must_progress } => {
                self.must_progress |= must_progress;
                Ok(usize::from(self.values[operands[0]].decisive()? == 0))
            }
            Op::Switch => {
                let (datum, cases) = (&self.values[operands[0]], &operands[1..]);
                let bits = datum.decisive()?;
                if self.space.rules != Rules::Machine {
                    world.observe(datum)?;
                }
                if let Some(&case) = cases.get(world.steps_left as usize % cases.len().max(1)) {
                    self.coverage.compare([bits, self.values[case].bits]);
                }
                Ok(cases.iter().position(|&case| self.values[case].bits == bits).map_or(0, |index| index + 1))
            }
            Op::Unreachable => Err(Halt::Undefined("reaches code that is marked unreachable")),
            _ => Err(Halt::Doubt("an instruction is not interpreted")),
        }
    }

    #[inline]
    fn execute(&mut self, world: &mut World, value: Value) -> Result<Option<Event>, Halt> {
        let (function, rules) = (self.function, self.space.rules);
        let (instruction, operands) = (&function.values[value], function.operands(value));
        let operand = |index: usize| &self.values[operands[index]];
        self.values[value] = match instruction.op {
            Op::Get(local) => match self.locals[local].flaw {
                Some(Flaw::Unset) if rules == Rules::Source => {
                    return Err(Halt::Undefined("reads an uninitialised variable"));
                }
                Some(Flaw::Unset) => Datum::unknown(self.width(value)),
                _ => self.locals[local],
            },
            Op::Set(local) => {
                self.locals[local] = *operand(0);
                return Ok(None);
            }
            Op::Slot { size: Some(_), .. } if self.block == ENTRY => return Ok(None),
            Op::Load(access) => {
                let datum = self.space.load(world, operand(0), instruction.ty, access)?;
                if rules == Rules::Source && datum.unknown == mask(self.width(value)) && !self.masks_next() {
                    return Err(Halt::Doubt("uninitialised memory is read"));
                }
                datum
            }
            Op::Store(access) => {
                self.space.store(world, operand(0), (operand(1), function.values[operands[1]].ty), access)?;
                return Ok(None);
            }
            Op::Call(call) => {
                if self.space.side == FIRST {
                    world.latest_call = Some(value);
                }
                let lanes = self.lanes(value);
                return match calls::make(&mut self.space, world, call, lanes, instruction.ty)? {
                    Made::Reply(reply) => self.receive(world, value, reply).map(|()| None),
                    Made::Event(event) => Ok(Some(event)),
                };
            }
            Op::Part { index, .. } => {
                let reply = self.replies.iter().find(|it| it.0 == operands[0]).map_or(Reply::Unknown, |it| it.1);
                reply.lane(world, index, instruction.ty)?
            }
            op if op.is_requirement() => {
                if rules != Rules::Machine {
                    operands.iter().try_for_each(|&operand| self.require(world, op, operand))?;
                }
                return Ok(None);
            }
            op => self.compute(world, op, self.width(value), operands)?,
        };
        Ok(None)
    }

    /// Whether the next instruction may clear a bit-field in what this one loads.
    fn masks_next(&self) -> bool {
        let next = self.function.blocks[self.block].instructions[self.next + 1];
        matches!(self.function.op(next), Op::Arithmetic { operator: Operator::And, .. })
    }

    fn receive(&mut self, world: &mut World, call: Value, reply: Reply) -> Result<(), Halt> {
        match self.function.values[call].ty {
            Type::Void | Type::Unmodelled => {}
            ty => self.values[call] = reply.lane(world, 0, ty)?,
        }
        if self.function.values[call].ty == Type::Unmodelled {
            self.replies.retain(|it| it.0 != call);
            self.replies.push((call, reply));
        }
        Ok(())
    }

    #[inline]
    fn compute(&mut self, world: &mut World, op: Op, width: u32, operands: &[Value]) -> Result<Datum, Halt> {
        let Some(&first) = operands.first() else { return Err(Halt::Doubt("an instruction is not interpreted")) };
        let (rules, from) = (self.space.rules, self.width(first));
        let operand = |index: usize| operands.get(index).map_or(&Datum::ZERO, |&it| &self.values[it]);
        let (a, b) = (operand(0), operand(1));
        let has_address = a.object.is_some() || b.object.is_some();
        match op {
            Op::Arithmetic { operator, must_not_overflow, must_not_wrap, is_exact } => {
                let object =
                    if has_address { pointers::provenance(&self.space, world, operator, [a, b])? } else { None };
                let flags = Flags { must_not_overflow, must_not_wrap, is_exact };
                Ok(Datum { object, ..arithmetic::compute(rules, operator, flags, width, [a, b])? })
            }
            Op::Convert(Conversion::Unsigned) if from == width => Ok(*a),
            Op::Convert(conversion @ (Conversion::Unsigned | Conversion::Signed)) => {
                if rules != Rules::Machine {
                    world.observe(a)?;
                }
                Ok(arithmetic::resize(a, from, width, conversion == Conversion::Signed))
            }
            Op::Select if a.is_known() => Ok(*operand(if a.bits != 0 { 1 } else { 2 })),
            Op::Select => vague(rules, width, &[*a]),
            Op::Freeze => Ok(if a.flaw.is_some() { Datum::unknown(width) } else { *a }),
            Op::Compare(comparison) if a.is_known() && b.is_known() => {
                if has_address {
                    pointers::check_comparison(&mut self.space, world, comparison, [a, b])?;
                } else {
                    self.coverage.compare([a.bits, b.bits]);
                }
                Ok(Datum::number(arithmetic::holds(comparison, from, a.bits, b.bits).into()))
            }
            Op::Compare(comparison) => match arithmetic::holds_by_sign(comparison, from, a, b) {
                Some(holds) => Ok(Datum::number(holds.into())),
                None => vague(rules, width, &[*a, *b]),
            },
            Op::Offset { step, in_bounds }
                if a.is_known() && b.is_known() && width == world.setting.layout.pointer_width =>
            {
                if rules != Rules::Machine {
                    world.observe(b)?;
                }
                let index = operands.get(1).map_or(0, |&it| to_signed(self.width(it).min(width), b.bits) as i64);
                pointers::offset(&mut self.space, world, a, (step, in_bounds), index)
            }
            Op::Offset { .. } => vague(rules, width, &[*a, *b]),
            _ => float(world.setting, rules, op, (from, width), [*a, *b, *operand(2)]),
        }
    }

    fn require(&self, world: &mut World, op: Op, operand: Value) -> Result<(), Halt> {
        let (datum, width) = (&self.values[operand], self.width(operand));
        let is_met = match op {
            _ if !datum.is_known() => return Err(Halt::Doubt("an unknown value is used")),
            Op::RequireRange { low, end } => {
                let from_low = |bits: u128| bits.wrapping_sub(low.into()) & mask(width);
                datum.object.is_none() && from_low(datum.bits) < from_low(end.into())
            }
            Op::RequireNonNull(_) => {
                // The copy does not say how many bytes a reference needs.
                if let Some(object) = datum.object {
                    if self.function.op(operand) == Op::Argument && !world.is_of_input(object) {
                        return Err(Halt::Doubt("a variable may be too small for a reference"));
                    }
                    world.facts[object].has_type = true;
                }
                datum.bits != 0
            }
            Op::RequireAlignment(alignment) => return self.space.check_alignment(world, datum, alignment),
            Op::RequireFinite { no_nan, no_infinity } => floats::decode(width, datum.bits)
                .is_some_and(|it| !(no_nan && it.is_nan() || no_infinity && it.is_infinite())),
            _ => true,
        };
        match (is_met, self.space.rules, op) {
            (true, ..) => Ok(()),
            (false, Rules::Source, Op::RequireNonNull(_)) => Err(Halt::Undefined("has null where there must be none")),
            (false, ..) => Err(Halt::Doubt("a requirement is not met")),
        }
    }
}

fn float(
    setting: &Setting,
    rules: Rules,
    op: Op,
    (from, width): (u32, u32),
    operands: [Datum; 3],
) -> Result<Datum, Halt> {
    let bits = operands.map(|it| it.bits);
    let result = match op {
        Op::Convert(Conversion::FloatToInteger { .. }) if !operands[0].is_plain() => {
            return vague(rules, width, &operands);
        }
        Op::Convert(Conversion::FloatToInteger { signed }) => {
            return floats::to_integer(rules, signed, from, width, bits[0]);
        }
        Op::Convert(_) | Op::CompareFloats(_) | Op::Float(_) | Op::Opaque(_)
            if !operands.iter().all(Datum::is_plain) =>
        {
            None
        }
        Op::Convert(Conversion::NegateFloat) => floats::negate(width, bits[0]),
        Op::Convert(_) => floats::decode(from, bits[0]).and_then(|number| floats::encode(width, number)),
        Op::CompareFloats(relations) => floats::compare(relations, from, bits[0], bits[1]),
        Op::Float(operation) if !setting.has_fast_math => floats::evaluate(operation, from, width, bits),
        Op::Float(_) | Op::Opaque(_) => None,
        _ => return Err(Halt::Doubt("an instruction is not interpreted")),
    };
    Ok(result.map_or(Datum::unknown(width), Datum::number))
}
