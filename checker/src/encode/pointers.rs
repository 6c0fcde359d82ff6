//! Pointer arithmetic, the objects that pointers derive from, and what makes an access undefined.

use index_vec::{IndexVec, index_vec};
use solver_shim::{Term, mask};

use super::{Change, Encoder, Meaning, State, Values};
use crate::ir::{Op, Operator, Relation, Requirement, Step, Tail, Type, Value};
use crate::library::Role;
use crate::program::GlobalId;
use crate::rules::{self, Rule};
use crate::unit::Unit;

/// How many members and elements deep an address is searched for array indices.
const DEEPEST_SUBOBJECT: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Object {
    pub storage: Storage,
    pub size: Option<Term>,
    pub alignment: u64,
    /// The state in which its address was first handed on, to a call, to memory or to a phi.
    pub exposed: Option<State>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Stack { escapes: bool },
    Static { handle: usize, is_constant: bool, is_distinct: bool },
    Heap,
}

impl Object {
    /// Whether no other object that is known by its address shares its memory.
    pub fn is_distinct(self) -> bool {
        !matches!(self.storage, Storage::Static { is_distinct: false, .. })
    }
}

/// Some bytes at an offset from a root pointer. Without a size, any bytes of the root's object.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub root: Term,
    pub offset: Term,
    pub size: Option<u64>,
}

/// The stack slots whose address may reach memory, another function or a phi.
pub(super) fn escaped_slots(unit: &Unit) -> Values {
    let function = unit.function;
    let mut escaped = Values::default();
    if !function.values.iter().any(|value| matches!(value.op, Op::Slot { .. })) {
        return escaped;
    }
    let mut slot_of: IndexVec<Value, Option<Value>> = index_vec![None; function.values.len()];
    for value in function.instructions() {
        let operands = function.operands(value);
        let captured = match (function.op(value), unit.role(value)) {
            (Op::Slot { .. }, _) => {
                slot_of[value] = Some(value);
                continue;
            }
            (Op::Get(_) | Op::Offset { .. }, _) => {
                slot_of[value] = slot_of[operands[0]];
                continue;
            }
            (Op::Set(_) | Op::Load(_) | Op::Compare(_), _) => continue,
            (op, _) if op.is_requirement() => continue,
            (_, Some(Role::StartsScope | Role::EndsScope)) => continue,
            (_, Some(Role::Copies { .. } | Role::Fills)) if function.values[value].ty == Type::Void => continue,
            (Op::Store(_), _) => &operands[1..],
            _ => operands,
        };
        escaped.extend(captured.iter().filter_map(|&operand| slot_of[operand]));
    }
    let phis = function.blocks.iter().flat_map(|block| &block.phis);
    escaped.extend(phis.flat_map(|&phi| function.operands(phi)).filter_map(|&operand| slot_of[operand]));
    escaped
}

impl Encoder<'_> {
    pub(super) fn place(&mut self, pointer: Term, size: Option<u64>) -> Place {
        let derivation = self.out.behind.derivations.get(&pointer).copied();
        let (root, offset) =
            derivation.unwrap_or_else(|| (pointer, self.out.terms.constant(self.out.terms.width(pointer), 0)));
        Place { root, offset, size }
    }

    pub(super) fn object(&self, root: Term) -> Option<Object> {
        self.out.behind.objects.get(&root).copied()
    }

    /// The address of a variable: not null, and with room for the variable below the top of memory.
    fn new_variable(&mut self, width: u32, size: Option<u64>, alignment: u64, storage: Storage) -> Term {
        let size = size.map(u128::from).filter(|&size| size <= mask(width) >> 1);
        let meaning = if matches!(storage, Storage::Static { .. }) { Meaning::Input } else { Meaning::Choice };
        let address = self.unknown_in(width, 1..=mask(width) - size.unwrap_or(0), meaning);
        let size = size.map(|size| self.out.terms.constant(width, size));
        self.out.behind.objects.insert(address, Object { storage, size, alignment, exposed: None });
        address
    }

    /// Notes that from here on, other functions may know the object that `pointer` points into.
    pub(super) fn expose(&mut self, pointer: Term) {
        let behind = &mut self.out.behind;
        let root = behind.derivations.get(&pointer).map_or(pointer, |derivation| derivation.0);
        if let Some(object) = behind.objects.get_mut(&root) {
            object.exposed.get_or_insert(behind.history.current);
        }
    }

    pub(super) fn expose_all(&mut self, values: &[Value]) {
        for &value in values {
            self.out.values[value].into_iter().for_each(|term| self.expose(term));
        }
    }

    pub(super) fn slot(&mut self, size: Option<u64>, alignment: u32) -> Option<Term> {
        let width = self.unit.function.values[self.current].ty.width()?;
        let escapes = self.escaped_slots.contains(&self.current);
        let root = self.new_variable(width, size, alignment.into(), Storage::Stack { escapes });
        self.record(Change::Reset(root));
        Some(root)
    }

    pub(super) fn global_address(&mut self, id: GlobalId, offset: i64, width: u32) -> Term {
        let global = &self.unit.symbols.globals[id];
        let storage =
            Storage::Static { handle: global.handle, is_constant: global.is_constant, is_distinct: global.is_distinct };
        let root = match self.out.behind.globals.get(&global.handle) {
            Some(&root) if self.out.terms.width(root) == width => root,
            _ if global.is_opaque => self.unknown(width, Meaning::Input),
            _ => self.new_variable(width, global.size, global.alignment, storage),
        };
        self.out.behind.globals.insert(global.handle, root);
        let offset = self.out.terms.constant(width, offset as u128);
        self.advance(root, offset).0
    }

    /// `base + distance`, and where that lies from the root.
    pub(super) fn advance(&mut self, base: Term, distance: Term) -> (Term, Place) {
        let mut place = self.place(base, None);
        let pointer = self.out.terms.binary(Operator::Add, base, distance);
        place.offset = self.out.terms.binary(Operator::Add, place.offset, distance);
        if pointer > place.root {
            self.out.behind.derivations.entry(pointer).or_insert((place.root, place.offset));
        }
        (pointer, place)
    }

    pub(super) fn offset(&mut self, step: Step, in_bounds: bool, operands: &[Value]) -> Option<Term> {
        let base = self.term(operands[0])?;
        let width = self.out.terms.width(base);
        self.unset[self.current] = self.unset[operands[0]];
        let (distance, too_far) = match step {
            Step::Member { offset, .. } => (self.out.terms.constant(width, offset.into()), Term::FALSE),
            Step::Element { size, .. } | Step::Stride { size } => {
                let index = self.used(operands[1])?;
                let terms = &mut self.out.terms;
                let (index, size) = (terms.resize_signed(index, width), terms.constant(width, size.into()));
                (terms.binary(Operator::Mul, index, size), terms.binary(Operator::SignedMulOverflows, index, size))
            }
        };
        if self.out.terms.as_constant(distance) == Some(0) {
            return Some(base);
        }
        let before = self.place(base, None).offset;
        let (pointer, place) = self.advance(base, distance);
        // Arithmetic on a constant address is `offsetof`, or a device's register.
        if self.out.terms.as_constant(place.root).is_some() {
            return Some(pointer);
        }
        // `-fwrapv` and its kin let addresses wrap, but do not make arrays longer.
        if let Some((count, false)) = self.array_length(self.current) {
            self.require_index(&rules::INDEX_ADDRESS, operands[1], count);
        }
        if !in_bounds {
            return Some(pointer);
        }
        let object = self.object(place.root);
        let terms = &mut self.out.terms;
        let backwards = terms.is_negative(distance);
        let wraps = match backwards {
            Term::FALSE => terms.binary(Operator::Ult, pointer, base),
            _ => {
                let (fell, rose) =
                    (terms.binary(Operator::Ult, pointer, base), terms.binary(Operator::Ult, base, pointer));
                terms.ite(backwards, rose, fell)
            }
        };
        // No object fills half of the address space.
        let too_large = terms.binary(Operator::SignedAddOverflows, before, distance);
        let mut undefined = [too_far, too_large].into_iter().fold(wraps, |any, part| terms.or(any, part));
        let mut rule = &rules::POINTER_WRAPS;
        if let Some(Object { size: Some(size), storage: Storage::Stack { .. } | Storage::Static { .. }, .. }) = object {
            let outside = terms.binary(Operator::Ult, size, place.offset);
            (rule, undefined) = (&rules::POINTER_LEAVES_OBJECT, terms.or(outside, too_far));
        }
        self.hazard_of_result(rule, self.current, undefined, &[base, distance], pointer);
        if base == place.root && self.null_is_invalid(operands[0]) {
            let terms = &mut self.out.terms;
            let (is_null, moves) = (terms.is_zero(base), terms.is_nonzero(distance));
            let undefined = terms.and(is_null, moves);
            self.hazard(&rules::NULL_OFFSET, operands[0], undefined, &[base]);
        }
        Some(pointer)
    }

    /// If `address` indexes an array with a real length: that length, and whether the array may be the
    /// end of a struct, which programs allocate more room for.
    fn array_length(&self, address: Value) -> Option<(u64, bool)> {
        let function = self.unit.function;
        let Op::Offset { step: Step::Element { count: count @ 2.., is_declared, .. }, .. } = function.op(address)
        else {
            return None;
        };
        let array = function.definition(function.operands(address)[0]);
        let is_complete = match function.op(array) {
            Op::Slot { .. }
            | Op::Offset { step: Step::Element { .. } | Step::Member { tail: Tail::Members, .. }, .. } => true,
            Op::Offset { step: Step::Member { tail: Tail::Bytes, structure, .. }, .. } => function.values[array]
                .position
                .is_some_and(|position| self.unit.names_inner_member(structure, position)),
            _ => is_declared,
        };
        Some((count, !is_complete))
    }

    fn require_index(&mut self, rule: &'static Rule, index: Value, largest: u64) -> Option<()> {
        let term = self.term(index)?;
        let terms = &mut self.out.terms;
        let largest = terms.constant(terms.width(term), u128::from(largest).min(mask(terms.width(term)) >> 1));
        let outside = terms.binary(Operator::Ult, largest, term);
        self.hazard(rule, index, outside, &[term, largest]).map(drop)
    }

    fn null_is_invalid(&self, pointer: Value) -> bool {
        matches!(self.unit.function.values[pointer].ty, Type::Pointer { null_is_valid: false, .. })
    }

    /// The value that `pointer` is computed from, under all pointer arithmetic.
    pub(super) fn base_value(&self, mut pointer: Value) -> Value {
        while let Op::Offset { .. } = self.unit.function.op(pointer) {
            pointer = self.unit.function.operands(pointer)[0];
        }
        pointer
    }

    pub(super) fn forbid_null(&mut self, rule: &'static Rule, pointer: Value) -> Option<()> {
        let term = self.term(pointer).filter(|_| self.null_is_invalid(pointer))?;
        let root = self.place(term, None).root;
        let is_null = self.out.terms.is_zero(root);
        self.hazard(rule, self.base_value(pointer), is_null, &[root]).map(drop)
    }

    pub(super) fn require_non_null(&mut self, requirement: Requirement, pointer: Value) -> Option<()> {
        let rule = match requirement {
            Requirement::ObjectParameter => &rules::NULL_OBJECT_PARAMETER,
            Requirement::Parameter => &rules::NULL_PARAMETER,
            Requirement::ObjectArgument => &rules::NULL_OBJECT_ARGUMENT,
            Requirement::Argument => &rules::NULL_ARGUMENT,
            Requirement::Result => &rules::NULL_RESULT,
        };
        self.forbid_null(rule, pointer)
    }

    pub(super) fn require_alignment(&mut self, rule: &'static Rule, address: Value, alignment: u32) {
        let Some(pointer) = self.term(address).filter(|_| alignment > 1) else { return };
        let root = self.place(pointer, None).root;
        if self.object(root).is_none() && self.out.terms.as_constant(root).is_none() {
            let terms = &mut self.out.terms;
            let (start, offset) = terms.split_offset(pointer);
            let aligned = if offset % u128::from(alignment) == 0 { start } else { pointer };
            let low_bits = terms.with_constant(Operator::And, aligned, (alignment - 1).into());
            let misaligned = terms.is_nonzero(low_bits);
            self.hazard(rule, self.base_value(address), misaligned, &[aligned]);
        }
    }

    /// The hazards of a load or store that the address itself brings.
    pub(super) fn dereference(&mut self, address: Value, alignment: u32, is_volatile: bool) -> Option<()> {
        let function = self.unit.function;
        let pointer = self.term(address)?;
        let root = self.place(pointer, None).root;
        if self.unset[address] != Term::FALSE {
            self.hazard(&rules::UNINITIALISED, self.base_value(address), self.unset[address], &[root]);
        }
        // A volatile access to null is a crash on purpose.
        if !is_volatile {
            self.forbid_null(&rules::NULL_DEREFERENCE, address);
        }
        self.require_alignment(&rules::MISALIGNED, address, alignment);
        let mut part = function.definition(address);
        for _ in 0..DEEPEST_SUBOBJECT {
            let Op::Offset { step: Step::Member { .. } | Step::Element { .. }, .. } = function.op(part) else { break };
            if let Some((count, is_trailing)) = self.array_length(part) {
                let rule = if is_trailing { &rules::TRAILING_INDEX_ACCESS } else { &rules::INDEX_ACCESS };
                self.require_index(rule, function.operands(part)[1], count - 1);
            }
            part = function.definition(function.operands(part)[0]);
        }
        Some(())
    }

    /// The hazards of reading or writing `length` bytes that the object behind `address` brings.
    pub(super) fn touch(&mut self, address: Value, length: Option<Term>, writes: bool) -> Option<()> {
        let pointer = self.term(address)?;
        let (Place { root, offset, .. }, base) = (self.place(pointer, None), self.base_value(address));
        let touches = length.map_or(Term::TRUE, |length| self.out.terms.is_nonzero(length));
        self.require_live(base, root, touches);
        let object = self.object(root)?;
        if writes && matches!(object.storage, Storage::Static { is_constant: true, .. }) {
            self.hazard(&rules::CONST_WRITE, base, touches, &[root]);
        }
        let terms = &mut self.out.terms;
        let (size, length) = (object.size?, terms.resize_unsigned(length?, terms.width(root)));
        let room = terms.binary(Operator::Sub, size, length);
        let (too_long, too_late) =
            (terms.binary(Operator::Ult, size, length), terms.binary(Operator::Ult, room, offset));
        let outside = terms.or(too_long, too_late);
        let (outside, end) = (terms.and(touches, outside), terms.binary(Operator::Add, offset, length));
        self.hazard(&rules::OBJECT_BOUNDS, base, outside, &[end, size])?.result =
            Some(pointer).filter(|&pointer| pointer != root);
        Some(())
    }

    /// Two variables do not overlap, and pointers into them have no order.
    pub(super) fn relate_objects(&mut self, relation: Relation, x: Term, y: Term) -> Option<()> {
        let distinct = |encoder: &mut Self, pointer| {
            let root = encoder.place(pointer, None).root;
            encoder.object(root).filter(|object| object.is_distinct()).map(|object| (root, object))
        };
        let ((a, first), (b, second)) = (distinct(self, x)?, distinct(self, y)?);
        if a == b
            || (first.storage == Storage::Heap && second.storage == Storage::Heap && self.lifetimes.has_releases())
        {
            return None;
        }
        // C++ leaves the order unspecified, not undefined.
        if !matches!(relation, Relation::Equal | Relation::Unequal) && !self.unit.is_cpp() {
            self.hazard(&rules::UNRELATED_POINTERS, self.current, Term::TRUE, &[x, y]);
        }
        if first.storage != Storage::Heap && second.storage != Storage::Heap {
            let terms = &mut self.out.terms;
            let (a_end, b_end) =
                (terms.binary(Operator::Add, a, first.size?), terms.binary(Operator::Add, b, second.size?));
            let (a_starts_early, b_starts_early) =
                (terms.binary(Operator::Ult, a, b_end), terms.binary(Operator::Ult, b, a_end));
            let overlap = terms.and(a_starts_early, b_starts_early);
            let apart = terms.not(overlap);
            self.give(apart);
        }
        Some(())
    }
}
