//! What `basic_string` has besides the members of a container.

use stack_ir::{Ghost, Op, Operator, Primitive, Relation, Value};

use super::body::{Body, Modelled, Unlisted, is_movable};
use super::containers::{self, Container};
use super::table::Class;
use super::values;

const SEARCHES: &str = "find rfind find_first_of find_last_of find_first_not_of find_last_not_of compare starts_with \
    ends_with contains";

pub(super) fn string(body: &mut Body) -> Modelled {
    let (own, signature) = (Container { class: Class::String, address: body.this }, body.signature);
    let is_search = SEARCHES.split(' ').any(|known| known == signature.name);
    // Unless a count follows it, a pointer is a C string.
    let is_counted = body.number_argument(if is_search { 2 } else { 1 }).is_some();
    let text = if is_counted || body.parameter(1).ends_with('*') { None } else { body.measured_argument() };
    let new_size = match (&*signature.name, text) {
        _ if is_search => {
            let size = own.size(body);
            return Ok(body.answer(body.result_type, &[size]));
        }
        ("c_str", _) => {
            let ghosts = [own.start(body), own.size(body)];
            body.state(Primitive::Link, &ghosts);
            return Ok(Some(ghosts[0]));
        }
        (name, _) if name.starts_with("operator std::") && name.ends_with("basic_string_view") => {
            return view(body, own);
        }
        ("substr", _) => {
            let part = Container { address: body.result_slot.filter(|_| signature.is_const).ok_or(Unlisted)?, ..own };
            let size = part_size(body, own)?;
            body.run_unknown(&[]);
            part.change(body, size);
            return Ok(None);
        }
        (_, Some(length)) if signature.is_constructor() => {
            own.change(body, length);
            return Ok(None);
        }
        ("operator=" | "assign", Some(length)) => length,
        ("erase", _) if body.number_argument(0).is_some() && signature.referent_size > 0 => {
            let (size, erased) = (own.size(body), part_size(body, own)?);
            body.compute(Operator::Sub, size, erased)
        }
        ("append" | "operator+=", _) => {
            let (size, more) = (own.size(body), text.unwrap_or_else(|| appended(body)));
            body.compute(Operator::Add, size, more)
        }
        _ => return containers::container(body, own),
    };
    body.run_with_arguments();
    own.change(body, new_size);
    Ok(Some(own.address))
}

/// `a + b`, which libc++ builds from the strings' insides.
pub(super) fn sum(body: &mut Body) -> Modelled {
    let (address, parameters) = (body.result_slot.ok_or(Unlisted)?, &body.signature.parameters);
    let operands: Vec<Value> = [body.this].iter().chain(&body.arguments).copied().collect();
    let mut size = body.number(0);
    body.run_unknown(&[]);
    for (parameter, operand) in parameters.iter().zip(operands) {
        let string = Container { class: Class::String, address: operand };
        let more = match (Class::named(parameter), &**parameter) {
            (Some(Class::String), _) => string.size(body),
            (_, "const char*") => body.add(Op::Model(Primitive::Measure), body.word, &[operand]),
            (_, "char") => body.number(1),
            _ => body.guess(0),
        };
        if is_movable(parameter) && Class::named(parameter) == Some(Class::String) {
            string.forget(body);
        }
        size = body.compute(Operator::Add, size, more);
    }
    Container { class: Class::String, address }.change(body, size);
    Ok(None)
}

/// The size of the part that a position and a count name.
fn part_size(body: &mut Body, own: Container) -> Result<Value, Unlisted> {
    let ((position, count), size) =
        (body.number_argument(0).zip(body.number_argument(1)).ok_or(Unlisted)?, own.size(body));
    let is_inside = body.compare(Relation::AtMost, false, position, size);
    body.throw_unless(is_inside);
    let rest = body.compute(Operator::Sub, size, position);
    Ok(body.smaller(count, rest))
}

fn appended(body: &mut Body) -> Value {
    match (body.parameter(0), &body.arguments[..]) {
        (ty, &[other]) if Class::named(ty) == Some(Class::String) => body.get(other, 0, Ghost::Size),
        ("char", [_]) => body.number(1),
        _ => body.guess(0),
    }
}

fn view(body: &mut Body, own: Container) -> Modelled {
    let ([length_at, address_at], size, start) = (values::string_view_layout(body), own.size(body), own.start(body));
    if let Some(slot) = body.result_slot {
        body.set(slot, length_at * body.word_size(), Ghost::Length, size);
        body.set(slot, address_at * body.word_size(), Ghost::Position, start);
    }
    Ok(Some(body.parts(&if length_at == 0 { [size, start] } else { [start, size] })))
}
