//! Iterators. The ghost is the position, as `containers.rs` describes it.

use stack_ir::{Ghost, Op, Operator, Primitive, Relation, Type, Value};

use super::body::{Body, Modelled, Unlisted};
use super::containers::{Container, any_node};
use super::table::{Class, is_library_namespace, is_of_libcxx};

const RELATIONS: [(&str, Relation); 6] = [
    ("operator==", Relation::Equal),
    ("operator!=", Relation::Unequal),
    ("operator<", Relation::Less),
    ("operator<=", Relation::AtMost),
    ("operator>", Relation::Greater),
    ("operator>=", Relation::AtLeast),
];

/// Whether the member needs its iterator to point to an element.
pub(super) fn needs_element(name: &str) -> bool {
    matches!(name, "operator*" | "operator->" | "operator++")
}

pub(super) fn is_comparison(name: &str) -> bool {
    RELATIONS.iter().any(|known| known.0 == name)
}

/// `range` is a container whose end the iterator must not be at.
pub(super) fn iterator(body: &mut Body, class: Class, range: Option<Container>) -> Modelled {
    let (this, signature, name) = (body.this, body.signature, &*body.signature.name);
    // A converting constructor may have another parameter, which only chooses the overload.
    let parameters =
        &signature.parameters[..signature.parameters.len().min(if signature.is_constructor() { 1 } else { 2 })];
    let is_like = parameters.iter().all(|parameter| Class::named(parameter) == Some(class));
    let other = body.arguments.first().copied().filter(|&other| is_like && body.type_of(other).is_pointer());
    let is_address = signature.copies_arguments || parameters.iter().all(|parameter| parameter.ends_with('&'));
    // libc++ converts its iterators by value.
    let other = match other {
        Some(other) if is_address => Some(body.get(other, 0, Ghost::Position)),
        other => other.filter(|_| signature.is_constructor() && is_of_libcxx(signature)),
    };
    if signature.is_constructor() || name == "operator=" {
        let position = if body.arguments.is_empty() { body.number(0) } else { other.ok_or(Unlisted)? };
        body.set(this, 0, Ghost::Position, position);
        return Ok(Some(this));
    }
    if is_library_namespace(&signature.scope) && other.is_none() {
        return Err(Unlisted);
    }
    let position = body.get(this, 0, Ghost::Position);
    if let Some(other) = other {
        return relate(body, position, other);
    }
    if needs_element(name) || name == "operator--" {
        let end = match range {
            _ if name == "operator--" => None,
            _ if class == Class::NodeCursor => Some(body.number(Ghost::END)),
            range => range.map(|range| range.peek_at_end(body)),
        };
        body.state(Primitive::RequirePosition, &Vec::from_iter([position].into_iter().chain(end)));
    }
    let operator = if name.contains('+') { Operator::Add } else { Operator::Sub };
    let moved = match (name, class, body.number_argument(0)) {
        ("operator*" | "operator->", Class::NodeCursor, _) => return Ok(Some(position)),
        ("operator*" | "operator->", ..) => {
            return Ok(Some(body.add(Op::Model(Primitive::Any), body.pointer, &[position])));
        }
        ("operator++", Class::NodeCursor, _) => any_node(body, position),
        ("operator--", Class::NodeCursor, _) => body.address(),
        ("operator++" | "operator--", ..) => body.step(operator, position),
        ("operator+" | "operator-" | "operator+=" | "operator-=", Class::Cursor, Some(count)) => {
            body.compute(operator, position, count)
        }
        _ => return Err(Unlisted),
    };
    if class == Class::Cursor {
        body.state(Primitive::Reach, &[moved]);
    }
    if matches!(name, "operator+" | "operator-") {
        return Ok(body.give_cursor(moved));
    }
    body.set(this, 0, Ghost::Position, moved);
    let is_postfix = signature.parameters == ["int"];
    Ok(if is_postfix { body.give_cursor(position) } else { Some(this) })
}

fn relate(body: &mut Body, a: Value, b: Value) -> Modelled {
    let relation = RELATIONS.iter().find(|known| known.0 == body.signature.name).map(|known| known.1);
    Ok(Some(match relation {
        Some(relation @ (Relation::Equal | Relation::Unequal)) => body.compare(relation, false, a, b),
        Some(relation) => {
            let (distance, zero) = (body.compute(Operator::Sub, a, b), body.number(0));
            body.compare(relation, true, distance, zero)
        }
        None if body.signature.name == "operator-" && body.result_type != Type::Void => {
            body.compute(Operator::Sub, a, b)
        }
        None => return Err(Unlisted),
    }))
}
