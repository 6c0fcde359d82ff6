//! What C++ says of objects' lives, where clang leaves no trace of it but in the text.

use stack_ir::{Function, Idiom, Op, Primitive, Requirement, Side, Signature, Symbols, Type, Value};

use crate::sources::Sources;

/// How many values may lie between the clearing of an object and its constructor.
const LONGEST_CLEARING: usize = 32;

/// Before callees are inlined.
pub(crate) fn mark_objects(function: &mut Function, symbols: &Symbols, sources: &Sources) {
    let reader = Reader { function, symbols, sources };
    let marks: Vec<_> = function.instructions().filter_map(|value| Some((value, reader.mark(value)?))).collect();
    let mut additions = Vec::new();
    for (value, mark) in marks {
        let (primitive, side, size) = match mark {
            Mark::Deletes => {
                function.values[value].idiom = Idiom::Deletes;
                continue;
            }
            Mark::Binds(pointer) => {
                let requirement = Op::RequireNonNull(Requirement::ObjectArgument);
                additions.push((
                    value,
                    Side::Before,
                    function.add_beside(pointer, requirement, Type::Void, &[pointer]),
                ));
                continue;
            }
            Mark::Constructs(size) => (Primitive::Construct, Side::Before, size),
            Mark::Destroys(size) => (Primitive::Destroy, Side::After, size),
        };
        let operands =
            [function.operands(value)[1], function.add(Op::Constant { low: size, high: 0 }, Type::Integer(64))];
        additions.push((value, side, function.add_beside(value, Op::Model(primitive), Type::Void, &operands)));
    }
    function.insert(additions);
}

enum Mark {
    /// `T &r = *pointer;`
    Binds(Value),
    /// `new (place) T`, with the object's size.
    Constructs(u64),
    /// `p->~T()`
    Destroys(u64),
    /// `delete p`, with a virtual destructor.
    Deletes,
}

struct Reader<'a> {
    function: &'a Function,
    symbols: &'a Symbols,
    sources: &'a Sources<'a>,
}

impl Reader<'_> {
    fn mark(&self, value: Value) -> Option<Mark> {
        let (function, position) = (self.function, self.function.values[value].position?);
        let token = || self.sources.token_at(self.symbols, position);
        let signature = || self.symbols.globals[function.callee(value)?].signature.as_deref();
        // An empty class may share its byte with another object.
        let size = |signature: &Signature| Some(signature.object_size).filter(|&size| size > 1);
        match (function.op(value), function.operands(value)) {
            (Op::Set(_), &[pointer]) if matches!(function.op(pointer), Op::Get(_) | Op::Load(_)) => {
                let (text, name) = function.values[pointer].ty.is_pointer().then(token)??;
                let binds = matches!(text.before(name), b"&" | b"&&")
                    && matches!(text.spelling(name + 1), b"=" | b"{" | b"(")
                    && text.spelling(name + 2) == b"*";
                binds.then_some(Mark::Binds(pointer))
            }
            (Op::Call(_), &[callee, _]) if matches!(function.op(callee), Op::Load(_)) => {
                let (text, token) = (function.values[value].ty == Type::Void).then(token)??;
                (text.spelling(token) == b"delete").then_some(Mark::Deletes)
            }
            (Op::Call(_), [_, _]) if signature()?.is_destructor() => {
                let (text, token) = token()?;
                let is_called = text.spelling(token) == b"~" && matches!(text.before(token), b"->" | b"." | b"::");
                is_called.then_some(Mark::Destroys(size(signature()?)?))
            }
            (Op::Call(_), &[_, object, ..]) if signature()?.is_constructor() => {
                let (text, token) = token()?;
                let is_placed = text.before(token) == b")" && text.before(text.opener(token - 1)?) == b"new";
                (is_placed && !self.is_zeroed_for(object, value)).then_some(Mark::Constructs(size(signature()?)?))
            }
            _ => None,
        }
    }

    /// For `T()` with a constructor that the compiler wrote, it clears the object first, at the same position.
    fn is_zeroed_for(&self, object: Value, constructor: Value) -> bool {
        let function = self.function;
        let position = function.values[constructor].position;
        let mut nearby = (constructor.index().saturating_sub(LONGEST_CLEARING)..constructor.index()).map(Value::new);
        nearby.any(|other| {
            matches!(function.op(other), Op::Call(_))
                && function.values[other].position == position
                && function.operands(other).get(1) == Some(&object)
        })
    }
}
