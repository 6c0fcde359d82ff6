//! Vectors, deques, lists, maps and sets, and what strings share with them. The ghosts are the size, and where the
//! elements start. Each change gives a new start, so that nothing is assumed of older pointers and iterators.

use stack_ir::{Ghost, Op, Operator, Primitive, Relation, Type, Value};

use super::body::{Body, Modelled, Unlisted};
use super::owners;
use super::table::{Class, is_of_libcxx, unqualified};
use super::values::{Elements, element_or_size};

/// One container.
#[derive(Clone, Copy)]
pub(super) struct Container {
    pub class: Class,
    pub address: Value,
}

impl Container {
    pub fn size(self, body: &mut Body) -> Value {
        body.get(self.address, 0, Ghost::Size)
    }

    fn start_ghost(self) -> Ghost {
        if matches!(self.class, Class::String | Class::Nodes) { Ghost::First } else { Ghost::Elements }
    }

    pub fn start(self, body: &mut Body) -> Value {
        body.get(self.address, body.word_size(), self.start_ghost())
    }

    /// The end of a sequence that the program does not name here.
    pub fn peek_at_end(self, body: &mut Body) -> Value {
        let start = body.peek(self.address, body.word_size(), self.start_ghost());
        let size = body.peek(self.address, 0, Ghost::Size);
        body.compute(Operator::Add, start, size)
    }

    fn set(self, body: &mut Body, size: Value, start: Value) {
        body.set(self.address, 0, Ghost::Size, size);
        body.set(self.address, body.word_size(), self.start_ghost(), start);
    }

    /// Gives it this size and new elements, and returns where they start.
    pub fn change(self, body: &mut Body, size: Value) -> Value {
        let start = body.address();
        self.set(body, size, start);
        start
    }

    pub fn clear(self, body: &mut Body) {
        let (zero, has_start) = (body.number(0), self.start_ghost() == Ghost::First);
        let start = if has_start { body.address() } else { body.any(body.pointer) };
        self.set(body, zero, start);
    }

    /// Gives it a size that the model does not know.
    pub fn forget(self, body: &mut Body) {
        let size = body.guess(0);
        let start = if self.start_ghost() == Ghost::First { body.address() } else { body.any(body.pointer) };
        self.set(body, size, start);
    }

    /// The argument, if it is the only one and a container like this.
    fn given(self, body: &Body) -> Option<Container> {
        let is_like = Class::named(body.parameter(0)) == Some(self.class) && body.arguments.len() == 1;
        (is_like && !body.signature.is_template).then(|| Container { address: body.arguments[0], ..self })
    }
}

pub(super) fn container(body: &mut Body, own: Container) -> Modelled {
    let signature = body.signature;
    match &*signature.name {
        _ if signature.is_constructor() => construct(body, own),
        _ if signature.is_destructor() => {
            let start = own.start(body);
            if !has_plain_elements(body) {
                body.run_unknown(&[]);
            }
            body.state(Primitive::Release, &[start]);
            Ok(None)
        }
        "operator=" => construct(body, own).map(|_| Some(own.address)),
        "swap" => {
            let other = own.given(body).ok_or(Unlisted)?;
            let [(size, start), (their_size, their_start)] = [own, other].map(|it| (it.size(body), it.start(body)));
            if own.class == Class::String {
                own.change(body, their_size);
                other.change(body, size);
            } else {
                own.set(body, their_size, their_start);
                other.set(body, size, start);
            }
            Ok(None)
        }
        "begin" | "cbegin" | "end" | "cend" | "find" | "lower_bound" | "upper_bound" => position(body, own),
        "erase" if signature.parameters.len() == 1 && is_cursor(body.parameter(0)) => erase(body, own),
        "erase" if signature.parameters.len() == 1 && own.class == Class::Nodes => {
            body.run_with_arguments();
            let (size, count) = (own.size(body), count(body, own));
            let fewer = body.compute(Operator::Sub, size, count);
            own.change(body, fewer);
            Ok(Some(count))
        }
        "capacity" | "max_size" => Ok(None),
        "count" | "contains" => {
            compare_keys(body);
            Ok(Some(count(body, own)))
        }
        "size" | "length" | "empty" => element(body, own),
        "operator[]" | "at" | "front" | "back" | "data" if own.class != Class::Nodes => element(body, own),
        _ => change(body, own),
    }
}

/// `a == b` and `a != b`.
pub(super) fn equality(body: &mut Body) -> Modelled {
    let (&[other], mut sizes) = (&body.arguments[..], Vec::new()) else { return Err(Unlisted) };
    let (parameters, operands) = (&body.signature.parameters, [body.this, other]);
    for (parameter, operand) in parameters.iter().zip(operands) {
        match Class::named(parameter) {
            Some(class) if class.is_container() => sizes.push(body.get(operand, 0, Ghost::Size)),
            _ if parameter == "const char*" => _ = body.add(Op::Model(Primitive::Measure), body.word, &[operand]),
            _ => return Err(Unlisted),
        }
    }
    if !parameters.iter().any(|parameter| Class::named(parameter) == Some(Class::String)) {
        body.run_unknown(&[]);
    }
    Ok(body.answer(body.result_type, &sizes))
}

/// An iterator by value. One by reference is a key.
fn is_cursor(parameter: &str) -> bool {
    !parameter.ends_with('&') && Class::named(parameter).is_some_and(Class::is_cursor)
}

/// How many elements have some key.
fn count(body: &mut Body, own: Container) -> Value {
    let (size, one) = (own.size(body), body.number(1));
    let any = body.answer(body.word, &[size]).unwrap_or(size);
    let is_unique = !body.signature.scope.contains("multi") && !body.signature.is_template;
    let most = if is_unique { body.smaller(size, one) } else { size };
    body.smaller(any, most)
}

/// Or assigns.
fn construct(body: &mut Body, own: Container) -> Modelled {
    if body.arguments.is_empty() {
        own.clear(body);
    } else if let Some(other) = own.given(body) {
        let (size, moves) = (other.size(body), body.moves_argument());
        if !body.signature.is_constructor() || !(moves || has_plain_elements(body)) {
            body.run_unknown(&[]);
        }
        // What a move leaves behind is not specified.
        if moves {
            other.forget(body);
        }
        own.change(body, size);
    } else if let Some(size) = body.number_argument(0).filter(|_| !body.signature.is_template && is_sequence(body, own))
    {
        body.run_with_arguments();
        own.change(body, size);
    } else {
        return Err(Unlisted);
    }
    Ok(None)
}

fn is_sequence(body: &Body, own: Container) -> bool {
    own.class != Class::Nodes || unqualified(&body.signature.scope) == Some("list")
}

fn element(body: &mut Body, own: Container) -> Modelled {
    let length = own.size(body);
    if matches!(&*body.signature.name, "size" | "length" | "empty") {
        return element_or_size(body, Elements { subject: length, length, address: own.address });
    }
    let (address, size) = (own.start(body), body.signature.referent_size);
    match (&*body.signature.name, body.number_argument(0)) {
        ("data", _) => {
            // It is null only if there are no elements.
            let guess = if own.class == Class::String { length } else { body.guess(0) };
            body.state(Primitive::Link, &[address, guess]);
            Ok(Some(address))
        }
        ("at", Some(index)) if size > 0 => {
            let is_inside = body.compare(Relation::Less, false, index, length);
            body.throw_unless(is_inside);
            Ok(Some(body.offset(address, index, size)))
        }
        // A string's terminator may be read.
        ("operator[]", _) if own.class == Class::String => {
            body.state(Primitive::Link, &[address, length]);
            let with_terminator = body.step(Operator::Add, length);
            element_or_size(body, Elements { subject: length, length: with_terminator, address })
        }
        _ => element_or_size(body, Elements { subject: length, length, address }),
    }
}

/// An iterator of a sequence counts elements from the start. One of nodes is the address of its element.
fn position(body: &mut Body, own: Container) -> Modelled {
    let name = &*body.signature.name;
    // With an argument, `begin` is that of a bucket. libc++ can be built with iterators that carry their bounds.
    let is_bounded = own.class != Class::Deque && is_of_libcxx(body.signature) && body.result_slot.is_some();
    let is_search = !(name.ends_with("begin") || name.ends_with("end"));
    if is_search == body.arguments.is_empty() || (is_bounded && body.word_size() == 8) {
        return Err(Unlisted);
    }
    let position = match (own.class, name.ends_with("end")) {
        (Class::Nodes, true) => body.number(Ghost::END),
        (Class::Nodes, false) => {
            if is_search {
                compare_keys(body);
            }
            let (size, end) = (own.size(body), body.number(Ghost::END));
            let found = if is_search { any_node(body, size) } else { own.start(body) };
            body.if_zero(size, end, found)
        }
        (_, true) => {
            let (start, size) = (own.start(body), own.size(body));
            body.compute(Operator::Add, start, size)
        }
        (_, false) => own.start(body),
    };
    Ok(body.give_cursor(position))
}

/// A node or the end, in a container with this ghost.
pub(super) fn any_node(body: &mut Body, ghost: Value) -> Value {
    let (choice, end, node) = (body.answer(body.word, &[ghost]), body.number(Ghost::END), body.address());
    body.if_zero(choice.unwrap_or(ghost), end, node)
}

fn erase(body: &mut Body, own: Container) -> Modelled {
    let given = body.arguments[0];
    let is_address = body.signature.copies_arguments || (own.class == Class::Deque && !is_of_libcxx(body.signature));
    let position = match body.type_of(given) {
        Type::Unmodelled => return Err(Unlisted),
        _ if is_address => body.get(given, 0, Ghost::Position),
        _ => body.convert(given, body.pointer),
    };
    let (size, start) = (own.size(body), own.start(body));
    let end =
        if own.class == Class::Nodes { body.number(Ghost::END) } else { body.compute(Operator::Add, start, size) };
    body.state(Primitive::RequirePosition, &[position, end]);
    body.run_unknown(&[]);
    body.state(Primitive::Erase, &[position]);
    let fewer = body.step(Operator::Sub, size);
    let new_start = own.change(body, fewer);
    let next = if own.class == Class::Nodes {
        body.state(Primitive::Release, &[position]);
        any_node(body, fewer)
    } else {
        let index = body.compute(Operator::Sub, position, start);
        body.compute(Operator::Add, new_start, index)
    };
    Ok(body.give_cursor(next))
}

fn change(body: &mut Body, own: Container) -> Modelled {
    let (name, size) = (&*body.signature.name, own.size(body));
    let new_size = match name {
        "clear" => {
            body.run_unknown(&[]);
            own.clear(body);
            return Ok(None);
        }
        "front" | "back" => {
            body.state(Primitive::RequireElement, &[size, size]);
            return Ok(Some(body.address()));
        }
        "pop_back" | "pop_front" => {
            body.state(Primitive::RequireElement, &[size, size]);
            body.step(Operator::Sub, size)
        }
        "push_back" | "push_front" | "emplace_back" | "emplace_front" => body.step(Operator::Add, size),
        "reserve" | "shrink_to_fit" | "rehash" => size,
        "resize" => body.number_argument(0).ok_or(Unlisted)?,
        "operator[]" | "emplace" | "emplace_hint" | "try_emplace" | "insert_or_assign" => body.guess(1),
        // A list or a node handle may be empty.
        "insert" if body.signature.parameters.len() == 1 => {
            let is_one =
                !["initializer_list", "node_handle", "_Node_handle"].iter().any(|it| body.parameter(0).contains(it));
            body.guess(is_one.into())
        }
        _ => return Err(Unlisted),
    };
    let element = Class::named(body.template_argument(0)).filter(|element| element.is_owner());
    let is_moved = body.arguments.len() == 1 && body.moves_argument() && is_sequence(body, own);
    if is_moved && element.is_some() && Class::named(body.parameter(0)) == element {
        let owned = body.get(body.arguments[0], 0, Ghost::Owned);
        body.run_unknown(&[owned]);
        owners::forget(body, body.arguments[0]);
    } else {
        body.run_with_arguments();
    }
    own.change(body, new_size);
    Ok((body.signature.referent_size > 0).then(|| body.address()))
}

/// A search runs the program's own code, unless the keys and their order are the library's.
fn compare_keys(body: &mut Body) {
    let is_map = body.signature.scope.ends_with("map");
    let others = body.signature.scope_arguments.iter().skip(1 + usize::from(is_map));
    if !is_plain(body.template_argument(0)) || others.into_iter().any(|ty| unqualified(ty).is_none()) {
        body.run_with_arguments();
    }
}

/// Whether copying and destroying them runs none of the program's code.
fn has_plain_elements(body: &Body) -> bool {
    let (is_map, last) = (body.signature.scope.ends_with("map"), body.signature.scope_arguments.last());
    is_plain(body.template_argument(0))
        && (!is_map || is_plain(body.template_argument(1)))
        && last.and_then(|allocator| unqualified(allocator)) == Some("allocator")
}

fn is_plain(ty: &str) -> bool {
    let is_number =
        |word| ["bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"].contains(&word);
    ty.ends_with('*') || ty.split(' ').all(is_number) || Class::named(ty) == Some(Class::String)
}
