//! Classes that are copied as plain bytes: `optional`, `expected`, `array`, `span` and `string_view`. Their ghosts are
//! where the library has the real members, so the members without a model can be inlined.

use stack_ir::{Ghost, Operator, Primitive, Type, Value};

use super::body::{Body, Modelled, Unlisted};
use super::table::{Class, is_of_libcxx};

pub(super) fn optional(body: &mut Body, class: Class) -> Modelled {
    let (size, alignment) = (body.signature.object_size, body.signature.object_alignment);
    // The flag follows the contents. In libc++, that of an `expected` may lie in their padding instead.
    let is_known =
        size > 0 && (class == Class::Optional || !is_of_libcxx(body.signature) || (size - 1) % alignment == 0);
    if !is_known || body.signature.has_result_slot {
        return Err(Unlisted);
    }
    let (offset, name) = (size.next_multiple_of(alignment) - alignment, &*body.signature.name);
    if name == "reset" || (name == "operator=" && body.signature.parameters == ["std::nullopt_t"]) {
        let no = body.number(0);
        body.run_unknown(&[]);
        body.set(body.this, offset, Ghost::Engaged, no);
        return Ok(Some(body.this));
    }
    let flag = body.get(body.this, offset, Ghost::Engaged);
    let precondition = match (name, class) {
        ("has_value" | "operator bool", _) => return Ok(Some(body.convert(flag, Type::BOOL))),
        ("operator*" | "operator->", Class::Optional) => Primitive::RequireContents,
        ("operator*" | "operator->", _) => Primitive::RequireValue,
        ("error", _) => Primitive::RequireError,
        _ => return Err(Unlisted),
    };
    body.state(precondition, &[flag]);
    Ok(Some(body.this))
}

pub(super) fn array(body: &mut Body) -> Modelled {
    let length = body.template_argument(1).parse().ok().filter(|&length| length > 0).ok_or(Unlisted)?;
    let (index, size) = (body.number_argument(0).ok_or(Unlisted)?, body.signature.referent_size);
    if body.signature.name != "operator[]" || size == 0 {
        return Err(Unlisted);
    }
    let length = body.number(length);
    body.state(Primitive::RequireIndex, &[body.this, index, length]);
    Ok(Some(body.offset(body.this, index, size)))
}

/// Where a `string_view` has its length and its address, in words.
pub(super) fn string_view_layout(body: &Body) -> [u64; 2] {
    if is_of_libcxx(body.signature) { [1, 0] } else { [0, 1] }
}

pub(super) fn view(body: &mut Body, class: Class) -> Modelled {
    let (this, signature) = (body.this, body.signature);
    let layout = if class == Class::Span { [1, 0] } else { string_view_layout(body) };
    let [length_at, address_at] = layout.map(|words| words * body.word_size());
    if class == Class::StringView && signature.is_constructor() && signature.parameters.len() == 1 {
        let length = body.measured_argument().ok_or(Unlisted)?;
        body.set(this, length_at, Ghost::Length, length);
        body.set(this, address_at, Ghost::Position, body.arguments[0]);
        return Ok(None);
    }
    if !["size", "length", "empty", "data", "operator[]", "front", "back"].contains(&&*signature.name) {
        return Err(Unlisted);
    }
    // A span whose type has its length holds only the address.
    let extent = body.template_argument(1).parse().ok().filter(|_| signature.object_size == body.word_size());
    let length = match extent {
        Some(extent) => body.number(extent),
        None if signature.object_size == 2 * body.word_size() => body.get(this, length_at, Ghost::Length),
        None => return Err(Unlisted),
    };
    let address = body.get(this, address_at, Ghost::Position);
    match &*signature.name {
        "data" => {
            // It is null only if there are no elements.
            let guess = body.guess(0);
            body.state(Primitive::Link, &[address, guess]);
            Ok(Some(address))
        }
        _ => element_or_size(body, Elements { subject: if extent.is_some() { this } else { length }, length, address }),
    }
}

/// Some elements in a row.
pub(super) struct Elements {
    /// What a finding speaks of.
    pub subject: Value,
    pub length: Value,
    pub address: Value,
}

/// The members that every sequence has.
pub(super) fn element_or_size(body: &mut Body, Elements { subject, length, address }: Elements) -> Modelled {
    let index = match &*body.signature.name {
        "size" | "length" => return Ok(Some(length)),
        "empty" => return Ok(Some(body.is_zero(length))),
        _ if body.signature.referent_size == 0 => return Err(Unlisted),
        "operator[]" => {
            let index = body.number_argument(0).ok_or(Unlisted)?;
            body.state(Primitive::RequireIndex, &[subject, index, length]);
            index
        }
        name @ ("front" | "back") => {
            body.state(Primitive::RequireElement, &[subject, length]);
            if name == "back" { body.step(Operator::Sub, length) } else { body.number(0) }
        }
        _ => return Err(Unlisted),
    };
    Ok(Some(body.offset(address, index, body.signature.referent_size)))
}
