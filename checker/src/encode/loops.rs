//! What changes from one iteration of a loop to the next.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use solver_shim::{Op as TermOp, Term};
use stack_ir::{Function, Ghost, LoopId, Op, Step, Value};

use super::builder::Builder;
use super::encoding::{LoopWrites, Recurrence};
use super::history::Change;
use super::objects::Place;
use super::punning;
use crate::effects::{Action, Writes};
use crate::rules::control;
use crate::unit::Unit;

/// A loop that writes to more places than this counts as writing everywhere.
const MOST_WRITES: usize = 16;
/// How many steps and joins may move a cursor in one round.
const LONGEST_MOVE: usize = 16;

/// What each loop does, as far as that is known before it is encoded.
pub(super) struct Loops(IndexVec<LoopId, Summary>);

#[derive(Clone, Default)]
struct Summary {
    /// Pointers, each with the offset and size written from it if those are constant.
    writes: Vec<(Value, Option<(u64, u32)>)>,
    calls: bool,
    writes_everything: bool,
    changes_owners: bool,
    /// Whether it does anything but compute and read.
    is_observable: bool,
}

impl Summary {
    fn add_write(&mut self, write: (Value, Option<(u64, u32)>)) {
        self.writes_everything |= self.writes.len() == MOST_WRITES;
        self.is_observable = true;
        if !self.writes_everything && !self.writes.contains(&write) {
            self.writes.push(write);
        }
    }

    fn add(&mut self, unit: Unit, bases: &mut Bases, value: Value) {
        let (function, operands) = (unit.function, unit.function.operands(value));
        match (function.op(value), unit.effects(value)) {
            (Op::Offset { step, .. }, _) => bases.note(function, value, step),
            (Op::Store(access), _) => {
                self.changes_owners |= access.ghost == Some(Ghost::Owned);
                self.add_write(bases.written_place(function, operands[0], access.size));
            }
            (Op::Load(access), _) => self.is_observable |= access.is_shared(),
            (_, Some(effects)) => {
                if matches!(effects.action, Action::Copies { .. } | Action::Fills) {
                    self.add_write(bases.written_place(function, operands[1], None));
                }
                for one in unit.calls.uses(value).iter().filter(|one| one.usage.may_write()) {
                    self.add_write(bases.written_place(function, operands[usize::from(one.argument) + 1], None));
                }
                self.calls |= matches!(effects.writes, Writes::Globals(_) | Writes::AsAllocator | Writes::Escaped);
                self.writes_everything |= effects.writes == Writes::Everything;
                self.changes_owners |=
                    (effects.writes != Writes::Nothing || effects.writes_arguments) && !unit.calls.spares_owners(value);
                self.is_observable |= !effects.is_idle();
            }
            (_, None) => {}
        }
    }
}

impl Loops {
    pub fn new(unit: Unit) -> Loops {
        let mut all: IndexVec<LoopId, Summary> = index_vec![Summary::default(); unit.flow.loops.len()];
        let mut bases = Bases::default();
        for (block, node) in unit.flow.nodes.iter_enumerated() {
            if let Some(id) = node.innermost_loop {
                unit.function.blocks[block].instructions.iter().for_each(|&value| all[id].add(unit, &mut bases, value));
            }
        }
        for (id, parent) in unit.flow.loops.iter_enumerated().filter_map(|(id, inner)| Some((id, inner.parent?))) {
            let (inner, outer) = (all[id].clone(), &mut all[parent]);
            inner.writes.into_iter().for_each(|write| outer.add_write(write));
            outer.changes_owners |= inner.changes_owners;
            outer.calls |= inner.calls;
            outer.writes_everything |= inner.writes_everything;
            outer.is_observable |= inner.is_observable;
        }
        Loops(all)
    }

    /// Replaces what the loop changes by unknowns, which stand for any iteration.
    pub fn enter(&self, builder: &mut Builder, id: LoopId) {
        let (function, header, summary) = (builder.unit.function, builder.site.block, &self.0[id]);
        let phis = &function.blocks[header].phis;
        // Variables that start and go on alike, as `last` does after `last = sum`, are one.
        let mut twins: FxHashMap<(Term, SmallVec<[Value; 2]>), Term> = FxHashMap::default();
        for &phi in phis {
            let Some(initial) = builder.out.values[phi] else { continue };
            builder.expose(initial);
            let handed_on = &function.operands(phi)[builder.out.behind.history.arrivals[header].len()..];
            if builder.unset[phi] != Term::FALSE && !handed_on.iter().all(|&next| is_update_of(function, next, phi, 4))
            {
                builder.unset[phi] = Term::FALSE;
            }
            let key = (initial, handed_on.iter().map(|&next| function.definition(next)).collect());
            builder.out.values[phi] = Some(*twins.entry(key).or_insert_with(|| start(builder, id, phi, initial)));
        }
        builder.out.blocks[header].is_steady = phis.is_empty() && !summary.is_observable;
        let (calls, everything, changes_owners) = (summary.calls, summary.writes_everything, summary.changes_owners);
        let mut writes = LoopWrites { calls, everything, changes_owners, ..LoopWrites::default() };
        for &(pointer, range) in &summary.writes {
            let is_global = matches!(function.op(pointer), Op::Global { .. });
            let known = if is_global { builder.term(pointer) } else { builder.out.values[pointer] };
            // A variable of the loop points somewhere else in each round.
            let Some(base) = known.filter(|_| !phis.contains(&pointer)) else {
                writes.escaped |= !matches!(function.op(pointer), Op::Slot { .. });
                continue;
            };
            let mut place = builder.place(base, range.map(|(_, size)| size.into()));
            if let Some((offset, _)) = range {
                place.offset = builder.out.terms.with_constant(TermOp::Add, place.offset, offset.into());
            }
            writes.places.push(place);
        }
        builder.record(Change::Loop(id));
        builder.out.behind.loops[id] = LoopWrites { state: Some(builder.state()), ..writes };
    }

    /// Encodes the back edge that leaves the current block if `taken` holds.
    pub fn repeat(&self, builder: &mut Builder, id: LoopId, taken: Term) {
        let (function, flow, latch) = (builder.unit.function, builder.unit.flow, builder.site.block);
        let header = flow.loops[id].header;
        let edge = flow.nodes[header].predecessors.binary_search(&latch).expect("a latch is a predecessor");
        let must_progress = matches!(
            function.op(builder.current),
            Op::Jump { must_progress: true } | Op::Branch { must_progress: true }
        );
        let mut stuck = if must_progress && !self.0[id].is_observable { taken } else { Term::FALSE };
        for &phi in &function.blocks[header].phis {
            let Some((mut variable, mut next)) =
                builder.out.values[phi].zip(builder.term(function.operands(phi)[edge]))
            else {
                stuck = Term::FALSE;
                continue;
            };
            if let Some(Place { root, offset, .. }) = builder.out.behind.objects.derivation(variable) {
                let moved = builder.out.behind.objects.derivation(next).filter(|moved| moved.root == root);
                variable = offset;
                next = moved.map_or_else(|| builder.out.terms.binary(TermOp::Sub, next, root), |moved| moved.offset);
            }
            if let Some(recurrence) = builder.out.recurrences.get_mut(&variable) {
                recurrence.next.push((latch, next));
            }
            if next != variable {
                stuck = Term::FALSE;
            }
        }
        builder.hazard(&control::ENDLESS_LOOP, builder.current, stuck, &[Term::FALSE]);
    }
}

/// The value of `phi` in any round. For a cursor in an object whose size or type is known, the variable is its offset.
fn start(builder: &mut Builder, id: LoopId, phi: Value, mut initial: Term) -> Term {
    let variable = builder.out.terms.variable(builder.out.terms.width(initial));
    let (function, mut value) = (builder.unit.function, variable);
    let entering = builder.out.behind.history.arrivals[builder.site.block].len();
    if function.values[phi].ty.is_pointer() {
        let place = builder.place(initial, None);
        let is_known =
            builder.object(place).is_some_and(|it| it.size.is_some()) || punning::was_written(builder, place);
        if is_known && is_moved_from(function, &function.operands(phi)[entering..], phi) {
            (initial, value) = (place.offset, builder.advance(place.root, variable).0);
        }
    }
    builder.out.recurrences.insert(variable, Recurrence { id, initial, next: SmallVec::new() });
    builder.out.variables[id].push(variable);
    value
}

/// Whether all of `pointers` come from `cursor` by arithmetic alone.
fn is_moved_from(function: &Function, pointers: &[Value], cursor: Value) -> bool {
    let (mut sources, mut next): (SmallVec<[Value; LONGEST_MOVE]>, _) = (pointers.into(), 0);
    while let Some(&source) = sources.get(next).filter(|_| sources.len() < LONGEST_MOVE) {
        let source = function.definition(source);
        let from = match function.op(source) {
            _ if source == cursor => &[],
            Op::Offset { .. } => &function.operands(source)[..1],
            Op::Phi(_) => function.operands(source),
            _ => return false,
        };
        for earlier in from.iter().map(|&earlier| function.definition(earlier)) {
            if sources.len() < LONGEST_MOVE && !sources.contains(&earlier) {
                sources.push(earlier);
            }
        }
        next += 1;
    }
    next == sources.len()
}

/// For each address that is computed from another: the pointer under all arithmetic, and the offset if it is constant.
#[derive(Default)]
struct Bases(FxHashMap<Value, (Value, Option<u64>)>);

impl Bases {
    fn note(&mut self, function: &Function, address: Value, step: Step) {
        let (pointer, start) = self.of(function, function.operands(address)[0]);
        let offset = match step {
            Step::Member { offset, .. } => start.map(|start| start.wrapping_add(offset)),
            Step::Element { .. } | Step::Stride { .. } => None,
        };
        self.0.insert(address, (pointer, offset));
    }

    fn of(&self, function: &Function, address: Value) -> (Value, Option<u64>) {
        let address = function.definition(address);
        self.0.get(&address).copied().unwrap_or((address, Some(0)))
    }

    fn written_place(&self, function: &Function, address: Value, size: Option<u32>) -> (Value, Option<(u64, u32)>) {
        let (pointer, offset) = self.of(function, address);
        (pointer, offset.zip(size))
    }
}

/// Whether `value` is always `variable` or computed from it, as after `sum += x`. Then the loop never gives
/// an uninitialised variable a value.
fn is_update_of(function: &Function, value: Value, variable: Value, depth: u32) -> bool {
    let value = function.definition(value);
    let mut operands = function.operands(value).iter();
    let is_update = |&operand: &Value| is_update_of(function, operand, variable, depth - 1);
    match function.op(value) {
        _ if value == variable => true,
        Op::Phi(_) if depth > 0 && operands.len() <= 4 => operands.all(is_update),
        Op::Arithmetic { .. } | Op::Convert(_) | Op::Float(_) | Op::Opaque(_) | Op::Offset { .. } if depth > 0 => {
            operands.any(is_update)
        }
        _ => false,
    }
}
