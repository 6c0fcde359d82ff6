//! `unique_ptr`, `shared_ptr` and `weak_ptr`. The ghost is the pointer.

use stack_ir::{Ghost, Op, Primitive, Relation, Requirement, Type, Value};

use super::body::{Body, Modelled, Unlisted};
use super::table::Class;

/// `frees` says that it is a sole owner with the usual deleter.
pub(super) fn owner(body: &mut Body, class: Class, frees: bool) -> Modelled {
    let (this, signature) = (body.this, body.signature);
    if signature.is_constructor() {
        let pointer = taken_pointer(body, class)?;
        body.set(this, 0, Ghost::Owned, pointer);
        return Ok(None);
    }
    let owned = body.get(this, 0, Ghost::Owned);
    match &*signature.name {
        "get" if body.result_type.is_pointer() => {}
        "operator*" | "operator->" if body.result_type.is_pointer() => dereference(body, owned),
        "operator[]" if signature.referent_size > 0 => {
            dereference(body, owned);
            let index = body.number_argument(0).ok_or(Unlisted)?;
            return Ok(Some(body.offset(owned, index, signature.referent_size)));
        }
        "operator bool" => {
            let null = body.number(0);
            return Ok(Some(body.compare(Relation::Unequal, false, owned, null)));
        }
        "release" if body.result_type.is_pointer() => forget(body, this),
        "swap" => {
            let other = *body.arguments.first().ok_or(Unlisted)?;
            let theirs = body.get(other, 0, Ghost::Owned);
            body.set(other, 0, Ghost::Owned, owned);
            body.set(this, 0, Ghost::Owned, theirs);
        }
        "reset" | "operator=" => {
            let pointer = taken_pointer(body, class)?;
            // Moving an owner into itself releases nothing.
            let old = body.get(this, 0, Ghost::Owned);
            drop_owned(body, frees, old);
            body.set(this, 0, Ghost::Owned, pointer);
            return Ok(Some(this));
        }
        _ if signature.is_destructor() => drop_owned(body, frees, owned),
        _ => return Err(Unlisted),
    }
    Ok(Some(owned))
}

pub(super) fn weak(body: &mut Body) -> Modelled {
    let slot = body.result_slot.filter(|_| body.signature.name == "lock").ok_or(Unlisted)?;
    // Another thread may have let go of it.
    body.run_unknown(&[]);
    let pointer = body.any(body.pointer);
    body.set(slot, 0, Ghost::Owned, pointer);
    Ok(None)
}

/// `make_unique`, `make_shared` and their kin.
pub(super) fn make(body: &mut Body) -> Modelled {
    let slot = body.result_slot.ok_or(Unlisted)?;
    let given: Vec<Value> = [body.this].iter().chain(&body.arguments).copied().filter(|&it| it != slot).collect();
    body.run_unknown(&given);
    let pointer = body.address();
    body.set(slot, 0, Ghost::Owned, pointer);
    Ok(None)
}

/// Leaves the owner at `address` empty, as a move does.
pub(super) fn forget(body: &mut Body, address: Value) {
    let null = body.number(0);
    body.set(address, 0, Ghost::Owned, null);
}

fn dereference(body: &mut Body, owned: Value) {
    body.add(Op::RequireNonNull(Requirement::Owner), Type::Void, &[owned]);
}

/// What an owner holds once it is made from the arguments, or has been assigned them.
fn taken_pointer(body: &mut Body, class: Class) -> Result<Value, Unlisted> {
    let (parameter, Some(&first)) = (body.parameter(0), body.arguments.first()) else { return Ok(body.number(0)) };
    let is_owner = Class::named(parameter).is_some_and(Class::is_owner) && body.arguments.len() == 1;
    let is_raw = parameter.ends_with('*') && body.type_of(first).is_pointer();
    let given = match parameter {
        "std::nullptr_t" => return Ok(body.number(0)),
        _ if is_raw => first,
        _ if is_owner => body.get(first, 0, Ghost::Owned),
        _ => return Err(Unlisted),
    };
    if is_owner && body.moves_argument() {
        forget(body, first);
    }
    // A shared owner allocates, and a deleter is copied.
    if is_raw && (class == Class::Shared || body.arguments.len() > 1) {
        body.run_with_arguments();
    }
    let has_own_type = class == Class::Unique || parameter.strip_suffix('*') == Some(body.template_argument(0));
    if !body.signature.is_template || (is_raw && has_own_type) {
        return Ok(given);
    }
    // A base may lie at an offset. The old address must stay known to others.
    let (null, moved) = (body.number(0), body.address());
    body.convert(given, body.word);
    Ok(body.if_zero(given, null, moved))
}

fn drop_owned(body: &mut Body, frees: bool, owned: Value) {
    body.run_unknown(&[owned]);
    if frees {
        body.state(Primitive::Release, &[owned]);
    }
}
