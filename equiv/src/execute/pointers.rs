//! Pointer arithmetic, and the accesses that go through pointers.

use solver_shim::{Op as Gate, Term};
use stack_ir::{Op, Operator, Step, Type, Value};
use stack_kinds::Kind;

use super::arithmetic::{overflows, require_alignment};
use super::audit;
use super::ledger::{Access, Request};
use super::library::is_allocator;
use super::machine::{Machine, Unmodelled};
use super::reshaping::{Form, for_each_arm, form_of};
use super::setting::{Region, SHARED, Side, Slots};
use super::thread::Register;
use crate::pair::Change;
use crate::program::{Program, Source};
use crate::symbolic::{self, Contents, Label, LabelId, Memory, ObjectId, Owner, Space, Write};

const IN_BOUNDS: &str = "the access stays within its object";

/// An access that is about to be made.
#[derive(Clone, Copy)]
struct Target {
    region: Region,
    address: Term,
    label: Option<LabelId>,
}

impl Request {
    fn piece(self, machine: &mut Machine, (offset, size): (u128, u128)) -> Request {
        Request {
            address: machine.math().offset(self.address, offset),
            length: machine.engine.space.size(size as u64),
            ..self
        }
    }
}

pub fn offset(machine: &mut Machine, step: Step, in_bounds: bool) -> Register {
    let (base, width) = (machine.operand(0), machine.engine.space.pointer_width);
    let (index, size) = match step {
        Step::Member { offset, .. } => (Register::of(machine.math().constant(width, 1)), offset),
        Step::Element { size, .. } | Step::Stride { size } => (machine.operand(1), size),
    };
    if let (Step::Element { count, .. }, Change::Edit) = (step, machine.setting.change) {
        audit::index(machine, index.bits, count);
    }
    let math = machine.math();
    let (count, size) = (math.resize(index.bits, width, true), math.constant(width, size.into()));
    let distance = math.binary(Gate::Mul, count, size);
    let (bits, mut poison) = (math.add(base.bits, distance), math.or(base.poison, index.poison));
    let nothing = machine.engine.space.size(0);
    if in_bounds && machine.engine.space.object_around(bits, nothing).is_none() {
        let wraps = machine.promise(Kind::PointerOverflow, "the pointer arithmetic does not wrap", |math| {
            let (is_backward, has_fallen) = (math.is_negative(distance), math.less(bits, base.bits, false));
            let ways =
                [overflows(math, Operator::Mul, count, size, true), math.binary(Gate::Xor, is_backward, has_fallen)];
            math.any(ways)
        });
        let leaves = match known_objects(machine, machine.site)[..] {
            [object] => {
                let mut outside = outside(&mut machine.engine.space, object, bits, nothing);
                if machine.program.origins.may_stray(machine.site) {
                    let moves = machine.math().is_nonzero(distance);
                    outside = machine.math().and(moves, outside);
                }
                machine.promise(Kind::PointerOverflow, "the pointer stays within its object", |_| outside)
            }
            _ => Term::FALSE,
        };
        poison = machine.math().any([poison, wraps, leaves]);
    }
    Register { bits, poison }
}

pub fn load(machine: &mut Machine, access: stack_ir::Access) -> Result<Register, Unmodelled> {
    let (Some(size), Some(width)) = (access.size, machine.program.width(machine.site)) else {
        return Err("it loads a type that is not modelled".into());
    };
    let request = request(machine, access, size, false);
    let stored = read(machine, request);
    let whole = in_memory_order(machine, stored);
    Ok(Register::of(machine.math().resize(whole, width, false)))
}

pub fn store(machine: &mut Machine, access: stack_ir::Access) -> Result<(), Unmodelled> {
    let size = access.size.ok_or("it stores a type that is not modelled")?;
    let (request, value) = (request(machine, access, size, true), machine.operand(1));
    // A part of a struct or vector that was never set is copied like any other.
    if !matches!(machine.program.function.op(machine.program.operand(machine.site, 1)), Op::Undef | Op::Poison) {
        machine.forbid(value.poison, "the second version may store poison or an uninitialised value");
    }
    let whole = machine.math().resize(value.bits, 8 * size, false);
    let contents = Contents::Value(in_memory_order(machine, whole));
    write(machine, request, contents);
    Ok(())
}

/// For a request of a constant length.
pub fn read(machine: &mut Machine, request: Request) -> Term {
    match form_of(machine, request.address, request.length) {
        Form::Pieces(pieces) => {
            let read_piece = |piece| {
                let request = request.piece(machine, piece);
                read(machine, request)
            };
            let parts: Vec<Term> = pieces.into_iter().map(read_piece).collect();
            machine.math().concatenate(&parts)
        }
        Form::Either(condition, arms) => {
            let [then, otherwise] =
                for_each_arm(machine, condition, arms, |it, address| read(it, Request { address, ..request }));
            machine.math().ite(condition, then, otherwise)
        }
        Form::Whole => {
            let Target { region, address, label } = prepare(machine, request);
            if machine.setting.change == Change::Edit {
                audit::read(machine, Request { address, ..request });
            }
            let (space, memory) = (&mut machine.engine.space, machine.memory[region]);
            let size = space.math.bounds(request.length).unsigned.0 as u32;
            let value = symbolic::read(space, memory, address, size, label);
            match machine.side {
                Side::First => value,
                Side::Second => machine.ledger.speculate(machine.engine, memory, (address, size), label, value),
            }
        }
    }
}

pub fn write(machine: &mut Machine, request: Request, contents: Contents) {
    let region = machine.setting.region_of(machine.side, request.pointer);
    match form_of(machine, request.address, request.length) {
        Form::Pieces(pieces) => {
            for (offset, size) in pieces {
                let (request, at) = (request.piece(machine, (offset, size)), machine.engine.space.size(offset as u64));
                let contents = match contents {
                    Contents::Copy { source, from } => Contents::Copy { source, from: machine.math().add(from, at) },
                    Contents::Fill(_) if size > 16 => contents,
                    _ => Contents::Value(symbolic::part_of(&mut machine.engine.space, contents, at, size as u32)),
                };
                write(machine, request, contents);
            }
        }
        Form::Either(condition, arms) => {
            let before = machine.memory[region];
            let [then, otherwise] = for_each_arm(machine, condition, arms, |machine, address| {
                write(machine, Request { address, ..request }, contents);
                std::mem::replace(&mut machine.memory[region], before)
            });
            machine.memory[region] = machine.engine.space.choose(condition, then, otherwise);
        }
        Form::Whole => {
            let Target { address, label, .. } = prepare(machine, request);
            let write = Write { before: machine.memory[region], address, length: request.length, contents, label };
            machine.memory[region] = machine.engine.space.write(write);
        }
    }
}

/// The memory that a copy reads, and the address.
pub fn source(machine: &mut Machine, request: Request) -> (Memory, Term) {
    let Target { region, address, label } = prepare(machine, request);
    (symbolic::snapshot(&mut machine.engine.space, machine.memory[region], address, request.length, label), address)
}

fn prepare(machine: &mut Machine, request: Request) -> Target {
    let Request { pointer, mut address, length, is_write, .. } = request;
    let region = machine.setting.region_of(machine.side, pointer);
    let is_sure = machine.engine.space.object_around(address, length).is_some();
    let is_made = machine.math().is_nonzero(length);
    let guard = machine.engine.space.math.all([machine.ledger.reached, machine.guard, is_made]);
    if !is_sure && matches!(machine.program.function.values[pointer].ty, Type::Pointer { null_is_valid: false, .. }) {
        let base = member_of(machine.program, pointer).0;
        // What was computed in an earlier step may be gone.
        let is_kept = machine.registers.contains_key(&base) || machine.program.blocks[base].is_none();
        let base = if is_kept { machine.value(base, machine.engine.space.pointer_width).bits } else { address };
        machine.hazard(Kind::NullDeref, "the pointer is not null", |math| {
            let is_null = math.is_zero(base);
            math.and(is_made, is_null)
        });
    }
    let label = match machine.side {
        Side::First => Label { guard, ..assume_valid(machine, request, is_sure, is_made) },
        Side::Second => {
            let made = machine.engine.space.math.and(machine.guard, is_made);
            if machine.engine.space.math.sum(address).parts.len() > 1 || !is_sure {
                address = machine.ledger.adopt(machine.engine, made, address, length);
            }
            Label { guard, ..inherit(machine, Request { address, ..request }, made) }
        }
    };
    let label = machine.engine.space.labels.intern(label);
    let alive = match machine.setting.change {
        Change::Edit if machine.side == Side::First => {
            machine.setting.alive_in_first(machine.program.place_of(machine.site))
        }
        _ => Slots::default(),
    };
    let access = Access { region, address, length, label, is_write, alive };
    if machine.side == Side::First && !machine.ledger.accesses.contains(&access) {
        machine.ledger.accesses.push(access);
    }
    Target { region, address, label: Some(label) }
}

/// The pointer to the outermost struct that this one points to a member of, and the member's offset.
fn member_of(program: &Program, mut pointer: Value) -> (Value, u64) {
    let mut total = 0u64;
    while let Op::Offset { step: Step::Member { offset, .. }, in_bounds: true } = program.function.op(pointer) {
        (pointer, total) = (program.operand(pointer, 0), total.saturating_add(offset));
    }
    (pointer, total)
}

fn request(machine: &mut Machine, access: stack_ir::Access, size: u32, is_write: bool) -> Request {
    let (address, length) = (machine.sure_operand(0), machine.engine.space.size(size.into()));
    let around = machine.engine.space.object_around(address, length);
    let is_aligned = around.is_some_and(|(object, offset)| {
        let zeros = machine.math().trailing_zeros(offset).min(32);
        machine.engine.space.objects[object].alignment.min(1 << zeros) >= access.alignment.into()
    });
    if access.alignment > 1 && !is_aligned {
        require_alignment(machine, address, access.alignment);
    }
    Request { pointer: machine.program.operand(machine.site, 0), address, length, tag: access.tag, is_write }
}

fn in_memory_order(machine: &mut Machine, value: Term) -> Term {
    if machine.program.version.module.symbols.is_big_endian { machine.math().swap_bytes(value) } else { value }
}

/// What the first version's being defined says of an access.
fn assume_valid(machine: &mut Machine, request: Request, is_sure: bool, is_made: Term) -> Label {
    let Request { pointer, address, length, tag, .. } = request;
    let is_shared = machine.setting.region_of(Side::First, pointer) == SHARED;
    let message = "the access overlaps none of another type";
    let tag = tag.filter(|_| is_shared && machine.counts(Kind::StrictAliasing, message));
    let mut label = Label { tag, ..Label::default() };
    if is_sure {
        return label;
    }
    let is_bounded = machine.counts(Kind::BufferOverflow, IN_BOUNDS);
    let (program, setting) = (machine.program, machine.setting);
    let mut owner = |&source: &Source| match source {
        Source::Parameter(value) => {
            let message = "no other pointer reaches what a 'restrict' parameter does";
            let is_restricted = program.function.restricted.contains(&value) && machine.counts(Kind::Restrict, message);
            let is_told_apart = is_bounded || !program.function.restricted.is_empty();
            is_told_apart.then_some(Owner::Parameter { value, is_restricted, is_bounded })
        }
        Source::Call(call) => (is_bounded && is_allocator(program, call)).then_some(Owner::Block(call)),
        Source::Global(_) | Source::Slot(_) => {
            setting.object_of(Side::First, source).filter(|_| is_bounded).map(Owner::Object)
        }
    };
    label.owners = program.origins.sources(pointer).iter().map(&mut owner).collect::<Option<_>>().unwrap_or_default();
    if is_bounded {
        let size = machine.math().bounds(length).unsigned.0 as u64;
        label.extent = if size == 0 { 0 } else { size.saturating_add(member_of(program, pointer).1) };
        let wrong = match known_objects(machine, pointer)[..] {
            [object] => outside(&mut machine.engine.space, object, address, length),
            _ => overflows(machine.math(), Operator::Add, address, length, false),
        };
        let wrong = machine.math().and(is_made, wrong);
        machine.forbid(wrong, IN_BOUNDS);
    }
    label
}

/// What is known of the second version's access, from one of the first or from its address.
fn inherit(machine: &mut Machine, request: Request, made: Term) -> Label {
    let Request { pointer, address, length, .. } = request;
    let around = machine.engine.space.object_around(address, length).map(|pair| pair.0);
    let covered = machine.ledger.cover(machine.engine, made, address, length);
    let objects = known_objects(machine, pointer);
    let is_outside = match objects[..] {
        [object] => outside(&mut machine.engine.space, object, address, length),
        _ => Term::TRUE,
    };
    if machine.is_audited() {
        let is_unbounded = covered.is_none() || objects.len() == 1;
        let wrong = if is_unbounded { machine.math().and(made, is_outside) } else { Term::FALSE };
        machine.forbid(wrong, "the second version may access memory that the first does not");
        audit::access(machine, request, made, covered.as_ref());
    }
    covered.unwrap_or_else(|| {
        let is_inside = machine.math().not(is_outside);
        let is_owned = around.is_none()
            && is_inside != Term::FALSE
            && machine.engine.confirms(machine.ledger.context, made, is_inside);
        Label { owners: objects.into_iter().filter(|_| is_owned).map(Owner::Object).collect(), ..Label::default() }
    })
}

/// Empty unless all that the pointer may be based on are objects of a known size.
fn known_objects(machine: &Machine, pointer: Value) -> Vec<ObjectId> {
    let object = |&source: &Source| {
        machine.setting.object_of(machine.side, source).filter(|&id| machine.engine.space.objects[id].size.is_some())
    };
    machine.program.origins.sources(pointer).iter().map(object).collect::<Option<_>>().unwrap_or_default()
}

fn outside(space: &mut Space, object: ObjectId, address: Term, length: Term) -> Term {
    let (start, size) = (space.objects[object].address, space.size(space.objects[object].size.unwrap_or(0)));
    let math = &mut space.math;
    let (offset, room) = (math.subtract(address, start), math.subtract(size, length));
    let ways = [math.less(size, length, false), math.less(room, offset, false)];
    math.any(ways)
}
