//! Writes the body of a model.

use smallvec::smallvec;
use stack_ir::{
    Access, Block, BlockId, Comparison, Conversion, ENTRY, Function, Ghost, GlobalId, Idiom, Op, Operator, Primitive,
    Relation, Requirement, Signature, Step, Type, Value,
};

use super::table::Class;

pub(super) struct Body<'a> {
    function: Function,
    block: BlockId,
    pub signature: &'a Signature,
    /// Where the result goes, unless it is returned.
    pub result_slot: Option<Value>,
    pub result_type: Type,
    /// The object, or else the first argument.
    pub this: Value,
    pub arguments: Vec<Value>,
    pub pointer: Type,
    /// An integer as wide as a pointer.
    pub word: Type,
}

impl<'a> Body<'a> {
    /// `None` unless some argument is a pointer, which tells how wide a word is.
    pub fn new(id: GlobalId, signature: &'a Signature, result_type: Type, types: &[Type]) -> Option<Body<'a>> {
        let mut function = Function::new(id, 16);
        function.blocks.push(Block::default());
        function.arguments = types.iter().map(|&ty| function.add(Op::Argument, ty)).collect();
        let (result_slot, given) = match &function.arguments[..] {
            [slot, rest @ ..] if signature.has_result_slot => (Some(*slot), rest),
            all => (None, all),
        };
        let (this, arguments) = (given.first().copied().or(result_slot)?, given.iter().skip(1).copied().collect());
        let pointer = *types.first().filter(|ty| ty.is_pointer())?;
        let word = Type::Integer(pointer.width()? as u8);
        Some(Body { function, block: ENTRY, signature, result_slot, result_type, this, arguments, pointer, word })
    }

    /// Without a result of the model's, it is a guess.
    pub fn finish(mut self, result: Option<Value>) -> Function {
        let result = match (self.result_type, result) {
            (Type::Void, _) => None,
            (Type::Unmodelled, Some(parts)) if self.type_of(parts) == Type::Unmodelled => Some(parts),
            (ty, Some(value)) if ty != Type::Unmodelled => Some(self.convert(value, ty)),
            (ty, _) => Some(self.add(Op::Model(Primitive::Guess), ty, &[])),
        };
        self.add(Op::Return, Type::Void, result.as_slice());
        self.function
    }

    pub fn add(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let value = self.function.add(op, ty);
        self.function.set_operands(value, operands.iter().copied());
        self.function.values[value].idiom = Idiom::Modelled;
        self.function.blocks[self.block].instructions.push(value);
        value
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function.values[value].ty
    }

    pub fn word_size(&self) -> u64 {
        (self.word.width().unwrap_or(0) / 8).into()
    }

    pub fn number(&mut self, low: u64) -> Value {
        self.function.add(Op::Constant { low, high: 0 }, self.word)
    }

    pub fn convert(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.add(Op::Convert(Conversion::Unsigned), ty, &[value]) }
    }

    pub fn compute(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        let operands = [a, b].map(|operand| self.convert(operand, self.word));
        let op = Op::Arithmetic { operator, must_not_overflow: false, must_not_wrap: false, is_exact: false };
        self.add(op, self.word, &operands)
    }

    pub fn step(&mut self, operator: Operator, value: Value) -> Value {
        let one = self.number(1);
        self.compute(operator, value, one)
    }

    pub fn compare(&mut self, relation: Relation, signed: bool, a: Value, b: Value) -> Value {
        self.add(Op::Compare(Comparison { relation, signed }), Type::BOOL, &[a, b])
    }

    pub fn is_zero(&mut self, value: Value) -> Value {
        let zero = self.number(0);
        self.compare(Relation::Equal, false, value, zero)
    }

    /// `zero` if `tested` is, and else `other`.
    pub fn if_zero(&mut self, tested: Value, zero: Value, other: Value) -> Value {
        let is_zero = self.is_zero(tested);
        self.add(Op::Select, self.type_of(other), &[is_zero, zero, other])
    }

    /// `count` elements of `size` bytes after `address`.
    pub fn offset(&mut self, address: Value, count: Value, size: u64) -> Value {
        self.add(Op::Offset { step: Step::Stride { size }, in_bounds: false }, self.pointer, &[address, count])
    }

    fn access(&mut self, object: Value, bytes: u64, ghost: Ghost) -> (Value, Access, Type) {
        let (ty, size) = match ghost {
            Ghost::Engaged => (Type::Integer(8), 1),
            Ghost::Size | Ghost::Length => (self.word, self.word_size()),
            Ghost::Owned | Ghost::Elements | Ghost::First | Ghost::Position => (self.pointer, self.word_size()),
        };
        let distance = self.number(bytes);
        let address = if bytes == 0 { object } else { self.offset(object, distance, 1) };
        (address, Access { size: Some(size as u32), ghost: Some(ghost), ..Access::PLAIN }, ty)
    }

    /// The ghost that lies `bytes` into an object.
    pub fn get(&mut self, object: Value, bytes: u64, ghost: Ghost) -> Value {
        let (address, access, ty) = self.access(object, bytes, ghost);
        self.add(Op::Load(access), ty, &[address])
    }

    /// The same, from an object that the program does not use here, and that need not be alive.
    pub fn peek(&mut self, object: Value, bytes: u64, ghost: Ghost) -> Value {
        let value = self.get(object, bytes, ghost);
        self.function.values[value].is_generated = true;
        value
    }

    pub fn set(&mut self, object: Value, bytes: u64, ghost: Ghost, value: Value) {
        let (address, access, ty) = self.access(object, bytes, ghost);
        let value = self.convert(value, ty);
        self.add(Op::Store(access), Type::Void, &[address, value]);
    }

    pub fn state(&mut self, primitive: Primitive, operands: &[Value]) {
        self.add(Op::Model(primitive), Type::Void, operands);
    }

    pub fn any(&mut self, ty: Type) -> Value {
        self.add(Op::Model(Primitive::Any), ty, &[])
    }

    /// A size from `lowest` on that depends on more than the model knows.
    pub fn guess(&mut self, lowest: u64) -> Value {
        let lowest = self.number(lowest);
        self.add(Op::Model(Primitive::Guess), self.word, &[lowest])
    }

    /// Any result, which depends on the contents of the objects that have these ghosts.
    pub fn answer(&mut self, ty: Type, ghosts: &[Value]) -> Option<Value> {
        let answer = self.any(ty.width().map(|_| ty)?);
        self.state(Primitive::Link, &[&[answer], ghosts].concat());
        Some(answer)
    }

    pub fn smaller(&mut self, a: Value, b: Value) -> Value {
        let is_less = self.compare(Relation::Less, false, a, b);
        self.add(Op::Select, self.word, &[is_less, a, b])
    }

    /// Any pointer but null and the end.
    pub fn address(&mut self) -> Value {
        self.add(Op::Model(Primitive::Address), self.pointer, &[])
    }

    /// Runs unknown code, such as an element's constructor, which learns of these values.
    pub fn run_unknown(&mut self, given: &[Value]) {
        self.add(Op::Effect, Type::Void, given);
    }

    /// The same with the arguments and the result's slot, but for constant library objects: those are only read.
    pub fn run_with_arguments(&mut self) {
        let is_read = |index: usize| {
            let parameter = self.parameter(index);
            // An element of another type is made from it by the program's own constructor.
            let class = Class::named(parameter).filter(|class| class.is_sealed() && parameter.starts_with("const "));
            class.is_some() && (!self.signature.is_template || class == Class::named(self.template_argument(0)))
        };
        let given = self.arguments.iter().enumerate().filter(|&(index, _)| !is_read(index)).map(|pair| *pair.1);
        let given: Vec<Value> = given.chain(self.result_slot).collect();
        self.run_unknown(&given);
    }

    pub fn throw_unless(&mut self, condition: Value) {
        let [next, thrower] = [(); 2].map(|()| self.function.blocks.push(Block::default()));
        self.add(Op::Branch { must_progress: false }, Type::Void, &[condition]);
        self.function.blocks[self.block].successors = smallvec![next, thrower];
        self.block = thrower;
        self.run_unknown(&[]);
        self.add(Op::Unreachable, Type::Void, &[]);
        self.block = next;
    }

    /// The type of an argument of a member; `?` if a struct before it may have been split or left out.
    pub fn parameter(&self, index: usize) -> &'a str {
        let parameters = &self.signature.parameters;
        let is_in_step = index == 0 || parameters.len() == self.arguments.len();
        parameters.get(index).filter(|_| is_in_step && index < self.arguments.len()).map_or("?", String::as_str)
    }

    /// Whether the first argument may be moved from.
    pub fn moves_argument(&self) -> bool {
        is_movable(self.parameter(0))
    }

    /// The argument with this index, if it is a number as wide as a word.
    pub fn number_argument(&self, index: usize) -> Option<Value> {
        self.arguments.get(index).copied().filter(|&argument| self.type_of(argument) == self.word)
    }

    /// The length of the first argument, if that is a C string.
    pub fn measured_argument(&mut self) -> Option<Value> {
        let (character, text) = (self.parameter(0).strip_prefix("const ")?.strip_suffix('*')?, self.arguments[0]);
        if character == "char" {
            return Some(self.add(Op::Model(Primitive::Measure), self.word, &[text]));
        }
        self.add(Op::RequireNonNull(Requirement::Argument), Type::Void, &[text]);
        Some(self.guess(0))
    }

    pub fn template_argument(&self, index: usize) -> &'a str {
        self.signature.scope_arguments.get(index).map_or("?", String::as_str)
    }

    /// Returns an iterator at `position`, in whichever way the ABI does that.
    pub fn give_cursor(&mut self, position: Value) -> Option<Value> {
        match self.result_slot {
            Some(slot) => self.set(slot, 0, Ghost::Position, position),
            None if self.result_type == Type::Unmodelled => return Some(self.parts(&[position])),
            None => {}
        }
        Some(position)
    }

    pub fn parts(&mut self, parts: &[Value]) -> Value {
        self.add(Op::Model(Primitive::Parts), Type::Unmodelled, parts)
    }
}

pub(super) fn is_movable(parameter: &str) -> bool {
    parameter.ends_with("&&") && !parameter.starts_with("const ")
}

/// What a model gives: a result, if it knows one. An error means that there is no model for this member.
pub(super) type Modelled = Result<Option<Value>, Unlisted>;

pub(super) struct Unlisted;
