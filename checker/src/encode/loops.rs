//! What changes from one iteration of a loop to the next.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use solver_shim::Term;

use super::pointers::Place;
use super::{Change, Encoder, State};
use crate::ir::{BlockId, Function, Op, Operator, Returns, Step, Value};
use crate::library::Role;
use crate::prepare::LoopId;
use crate::rules;
use crate::unit::Unit;

/// A loop that writes to more places than this counts as writing everywhere.
const MOST_WRITES: usize = 16;

/// A variable that a loop changes.
pub(crate) struct Recurrence {
    pub id: LoopId,
    pub initial: Term,
    /// The value that each latch hands on.
    pub next: SmallVec<[(BlockId, Term); 2]>,
}

/// Where a loop's terms and states start, and what its rounds may write.
#[derive(Clone, Default)]
pub(crate) struct LoopTerms {
    pub first_term: usize,
    pub first_state: Option<State>,
    pub places: Vec<Place>,
    pub writes_escaped: bool,
    pub writes_everything: bool,
    /// Whether it calls something that may write.
    pub calls: bool,
}

#[derive(Clone, Default)]
pub(super) struct Effects {
    /// Pointers, each with the offset and size written from it if those are constant.
    writes: Vec<(Value, Option<(u64, u32)>)>,
    calls: bool,
    writes_everything: bool,
    /// Whether it does anything but compute and read.
    is_observable: bool,
}

impl Effects {
    fn add_write(&mut self, write: (Value, Option<(u64, u32)>)) {
        self.writes_everything |= self.writes.len() == MOST_WRITES;
        if !self.writes_everything && !self.writes.contains(&write) {
            self.writes.push(write);
        }
    }
}

pub(super) fn summarise(unit: &Unit) -> IndexVec<LoopId, Effects> {
    let function = unit.function;
    let mut all: IndexVec<LoopId, Effects> = index_vec![Effects::default(); unit.flow.loops.len()];
    let mut bases = Bases::default();
    for (block, node) in unit.flow.nodes.iter_enumerated() {
        let Some(effects) = node.innermost_loop.map(|id| &mut all[id]) else { continue };
        for &value in &function.blocks[block].instructions {
            let operands = function.operands(value);
            match (function.op(value), unit.role(value)) {
                (Op::Offset { step, .. }, _) => {
                    bases.note(function, value, step);
                    continue;
                }
                (Op::Store(access), _) => effects.add_write(bases.written_place(function, operands[0], access.size)),
                (_, Some(Role::Copies { .. } | Role::Fills)) if operands.len() > 1 => {
                    effects.add_write(bases.written_place(function, operands[1], None));
                }
                (_, Some(Role::Inspects(_) | Role::StartsScope | Role::EndsScope | Role::Abs)) => continue,
                (Op::Load(access), _) if access.is_shared() => {}
                (_, Some(Role::Ignored | Role::Assumes | Role::Frees { may_write: false })) => {}
                (Op::Call(call), _) if call.returns == Returns::Twice => effects.writes_everything = true,
                (Op::Call(call), _) if !call.writes_memory && call.returns == Returns::Always => continue,
                (Op::Call(call), _) => effects.calls |= call.writes_memory,
                (Op::Effect, _) => effects.calls = true,
                _ => continue,
            }
            effects.is_observable = true;
        }
    }
    for (id, inner) in unit.flow.loops.iter_enumerated() {
        if let Some(parent) = inner.parent {
            let inner = all[id].clone();
            let outer = &mut all[parent];
            inner.writes.into_iter().for_each(|write| outer.add_write(write));
            outer.calls |= inner.calls;
            outer.writes_everything |= inner.writes_everything;
            outer.is_observable |= inner.is_observable;
        }
    }
    all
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

impl Encoder<'_> {
    /// Replaces what the loop changes by unknowns, which stand for any iteration.
    pub(super) fn enter_loop(&mut self, id: LoopId) {
        let (function, header) = (self.unit.function, self.site.block);
        let (phis, first_term) = (&function.blocks[header].phis, self.out.terms.count());
        for &phi in phis {
            let Some(initial) = self.out.values[phi] else { continue };
            self.expose(initial);
            let variable = self.out.terms.variable(self.out.terms.width(initial));
            self.out.values[phi] = Some(variable);
            let entries = self.out.behind.history.arrivals[header].len();
            if self.unset[phi] != Term::FALSE
                && !function.operands(phi)[entries..].iter().all(|&next| is_update_of(function, next, phi, 4))
            {
                self.unset[phi] = Term::FALSE;
            }
            self.out.recurrences.insert(variable, Recurrence { id, initial, next: SmallVec::new() });
        }
        let effects = self.loop_effects[id].clone();
        self.out.blocks[header].is_steady = phis.is_empty() && !effects.is_observable;
        let (calls, writes_everything) = (effects.calls, effects.writes_everything);
        let mut summary = LoopTerms { first_term, calls, writes_everything, ..LoopTerms::default() };
        for (pointer, range) in effects.writes {
            let is_global = matches!(function.op(pointer), Op::Global { .. });
            let known = if is_global { self.term(pointer) } else { self.out.values[pointer] };
            // A variable of the loop points somewhere else in each round.
            let Some(base) = known.filter(|_| !phis.contains(&pointer)) else {
                summary.writes_escaped |= !matches!(function.op(pointer), Op::Slot { .. });
                continue;
            };
            let mut place = self.place(base, range.map(|(_, size)| size.into()));
            if let Some((offset, _)) = range {
                place.offset = self.out.terms.with_constant(Operator::Add, place.offset, offset.into());
            }
            summary.places.push(place);
        }
        self.record(Change::Loop(id));
        summary.first_state = Some(self.out.behind.history.current);
        self.out.behind.loops[id] = summary;
    }

    /// Encodes the back edge that leaves the current block if `taken` holds.
    pub(super) fn repeat_loop(&mut self, id: LoopId, taken: Term) {
        let (function, latch, header) = (self.unit.function, self.site.block, self.unit.flow.loops[id].header);
        let edge = self.unit.flow.nodes[header].predecessors.binary_search(&latch).expect("a latch is a predecessor");
        let must_progress =
            matches!(function.op(self.current), Op::Jump { must_progress: true } | Op::Branch { must_progress: true });
        let mut stuck = if must_progress && !self.loop_effects[id].is_observable { taken } else { Term::FALSE };
        for &phi in &function.blocks[header].phis {
            let Some((variable, next)) = self.out.values[phi].zip(self.term(function.operands(phi)[edge])) else {
                stuck = Term::FALSE;
                continue;
            };
            if let Some(recurrence) = self.out.recurrences.get_mut(&variable) {
                recurrence.next.push((latch, next));
            }
            if next != variable {
                stuck = Term::FALSE;
            }
        }
        self.hazard(&rules::ENDLESS_LOOP, self.current, stuck, &[Term::FALSE]);
    }
}
