//! Encodes values, reachability and undefined-behaviour conditions as terms.
//!
//! Back edges are cut. A value in a loop stands for its latest iteration, so everything here describes
//! the one path without cycles that an execution has taken last.

mod arithmetic;
mod calls;
mod floats;
mod history;
mod lifetimes;
mod loops;
mod meanings;
mod memory;
mod paths;
mod pointers;
mod poison;

use std::ops::RangeInclusive;

use index_vec::{IndexVec, define_index_type, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use solver_shim::{Term, Terms};

pub(crate) use self::floats::Format;
pub(crate) use self::history::{Change, History, START, Source, State, Write};
pub(crate) use self::loops::{LoopTerms, Recurrence};
pub(crate) use self::meanings::{Arguments, Computation, Meaning};
pub(crate) use self::pointers::{Object, Storage};
use crate::ir::{BlockId, ENTRY, Instruction, Op, Value};
use crate::library::Role;
use crate::prepare::LoopId;
use crate::rules::{self, Reach, Rule};
use crate::unit::Unit;

define_index_type! { pub struct HazardId = u32; }

pub(crate) struct Encoding {
    pub terms: Terms,
    pub values: IndexVec<Value, Option<Term>>,
    pub blocks: IndexVec<BlockId, BlockTerms>,
    /// What holds in C* from a site on, wherever the site dominates. In order, like the next three.
    pub givens: Vec<(Site, Term)>,
    pub hazards: IndexVec<HazardId, Hazard>,
    pub checks: Vec<Check>,
    /// Sites that control may not get past.
    pub barriers: Vec<Site>,
    /// The loop variables, by the unknown that stands for each.
    pub recurrences: FxHashMap<Term, Recurrence>,
    /// The first operation on a type that terms cannot hold.
    pub unmodelled: Option<Value>,
    pub behind: Behind,
}

/// What lies behind the unknowns. Only the search for a real execution needs it.
pub(crate) struct Behind {
    pub meanings: FxHashMap<Term, Meaning>,
    pub history: History,
    pub loops: IndexVec<LoopId, LoopTerms>,
    /// For a pointer, the one under all its arithmetic, and the distance from that.
    pub derivations: FxHashMap<Term, (Term, Term)>,
    pub objects: FxHashMap<Term, Object>,
    /// The parameters that are declared `restrict`.
    pub restricted: Vec<Term>,
    /// Whether the function frees anything, so that two blocks may have one address.
    pub frees: bool,
    /// The address of each global, by its handle.
    pub globals: FxHashMap<usize, Term>,
}

/// A place in the function. The order is that of execution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Site {
    pub block: BlockId,
    pub step: u32,
}

impl Site {
    pub fn start_of(block: BlockId) -> Site {
        Site { block, step: 0 }
    }

    pub fn end_of(block: BlockId) -> Site {
        Site { block, step: u32::MAX }
    }
}

#[derive(Clone)]
pub(crate) struct BlockTerms {
    /// When control gets here from the immediate dominator.
    pub entry: Term,
    /// Each successor once, with the condition for going there.
    pub exits: SmallVec<[(BlockId, Term); 2]>,
    /// Whether this is the header of a loop whose iterations all start in the same state.
    pub is_steady: bool,
}

/// One way in which one instruction can be undefined.
#[derive(Clone, Copy)]
pub(crate) struct Hazard {
    pub rule: &'static Rule,
    pub site: Site,
    pub instruction: Value,
    /// The value that the rule's wording speaks of.
    pub subject: Value,
    pub undefined: Term,
    /// What the condition is about; a constant where there is only one.
    pub operands: [Term; 2],
    pub result: Option<Term>,
    /// The earlier instruction that ended the memory's life.
    pub release: Option<Value>,
}

impl Hazard {
    pub fn is(&self, rule: &Rule) -> bool {
        std::ptr::eq(self.rule, rule)
    }
}

/// A condition that the program computes.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub id: CheckId,
    pub site: Site,
    pub condition: Term,
    pub operands: [Term; 2],
}

/// Names a check in every encoding of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CheckId {
    pub instruction: Value,
    /// For a switch, the block that it tests for.
    pub case: Option<BlockId>,
}

#[derive(Default)]
pub(crate) struct Settings {
    /// Checks to replace by a constant.
    pub decided: FxHashMap<CheckId, bool>,
    /// Whether to keep a hazard that repeats one above it.
    pub keep_repeats: bool,
}

pub(crate) fn encode(unit: &Unit, settings: &Settings) -> Encoding {
    let _span = tracing::debug_span!("encode").entered();
    let (values, blocks) = (unit.function.values.len(), unit.function.blocks.len());
    let mut encoder = Encoder {
        unit,
        settings,
        out: Encoding {
            terms: Terms::with_capacity(values),
            values: index_vec![None; values],
            blocks: index_vec![BlockTerms { entry: Term::TRUE, exits: SmallVec::new(), is_steady: false }; blocks],
            givens: Vec::new(),
            hazards: IndexVec::new(),
            checks: Vec::new(),
            barriers: Vec::new(),
            recurrences: FxHashMap::default(),
            unmodelled: None,
            behind: Behind {
                meanings: FxHashMap::default(),
                history: History::new(blocks),
                loops: index_vec![LoopTerms::default(); unit.flow.loops.len()],
                derivations: FxHashMap::default(),
                objects: FxHashMap::default(),
                restricted: Vec::new(),
                frees: false,
                globals: FxHashMap::default(),
            },
        },
        site: Site::start_of(ENTRY),
        current: Value::new(0),
        unset: index_vec![Term::FALSE; values],
        latest_hazard: FxHashMap::default(),
        results: FxHashMap::default(),
        paths: paths::Paths::new(blocks),
        escaped_slots: pointers::escaped_slots(unit),
        loads: memory::Loads::default(),
        lifetimes: lifetimes::Lifetimes::default(),
        loop_effects: loops::summarise(unit),
    };
    for &argument in &unit.function.arguments {
        encoder.term(argument);
    }
    for (block, contents) in unit.function.blocks.iter_enumerated() {
        encoder.site = Site::start_of(block);
        encoder.enter_block();
        for &value in &contents.instructions {
            encoder.site.step += 1;
            encoder.current = value;
            encoder.out.values[value] = encoder.instruction(value);
        }
    }
    encoder.out.behind.restricted =
        unit.function.restricted.iter().filter_map(|&argument| encoder.out.values[argument]).collect();
    encoder.out.behind.frees = encoder.lifetimes.has_releases();
    encoder.out
}

struct Encoder<'a> {
    unit: &'a Unit<'a>,
    settings: &'a Settings,
    out: Encoding,
    site: Site,
    current: Value,
    /// When each value is uninitialised.
    unset: IndexVec<Value, Term>,
    latest_hazard: FxHashMap<Term, HazardId>,
    /// The results of functions that are not modelled, by their meaning and width.
    results: FxHashMap<(Meaning, u32), Term>,
    paths: paths::Paths,
    escaped_slots: Values,
    loads: memory::Loads,
    lifetimes: lifetimes::Lifetimes,
    loop_effects: IndexVec<LoopId, loops::Effects>,
}

type Values = FxHashSet<Value>;

impl Encoder<'_> {
    fn instruction(&mut self, value: Value) -> Option<Term> {
        let Instruction { op, ty, .. } = self.unit.function.values[value];
        let operands = self.unit.function.operands(value);
        let result = match op {
            Op::Get(_) => {
                self.unset[value] = self.unset_when(operands[0]);
                self.term(operands[0])
            }
            Op::Arithmetic { operator, must_not_overflow } => self.arithmetic(operator, must_not_overflow, operands),
            Op::Compare(comparison) => self.compare(comparison, operands),
            Op::CompareFloats(relations) => self.compare_floats(relations, operands),
            Op::Convert(conversion) => self.convert(conversion, operands[0]),
            Op::Select => self.select(operands),
            Op::Freeze => self.freeze(operands[0]),
            Op::Float(operation) => self.computed(Computation::Float(operation), operands),
            Op::Opaque(function) => self.opaque_operation(function, operands),
            Op::Part { index, offset } => {
                self.part_of_result(operands[0], index).or_else(|| self.part_of_load(operands[0], offset?))
            }
            Op::Slot { size, alignment } => self.slot(size, alignment),
            Op::Offset { step, in_bounds } => self.offset(step, in_bounds, operands),
            Op::Load(access) => self.load(access, operands[0]),
            Op::Store(access) => self.store(access, operands[0], operands[1]).and(None),
            Op::Call(call) => self.call(call, operands[0], &operands[1..]),
            Op::RequireRange { low, end } => self.require_range(operands[0], low, end).and(None),
            Op::RequireNonNull(requirement) => self.require_non_null(requirement, operands[0]).and(None),
            Op::RequireAlignment(alignment) => {
                self.require_alignment(&rules::MISALIGNED_OBJECT, operands[0], alignment);
                None
            }
            Op::RequireSet => {
                operands.iter().for_each(|&operand| _ = self.used(operand));
                None
            }
            Op::Effect => {
                self.out.barriers.push(self.site);
                self.expose_all(operands);
                self.record(Change::Escaped { by_allocator: false });
                None
            }
            Op::Jump { .. } | Op::Branch { .. } | Op::Switch | Op::Return | Op::Unreachable => {
                self.leave_block(op, operands);
                None
            }
            Op::Constant { .. } | Op::Global { .. } | Op::Argument | Op::Uninitialised | Op::Unknown => {
                self.term(value)
            }
            Op::Set(_) | Op::Phi(_) => None,
        };
        // What is not modelled, or not as the IR types it, may have any value.
        let width = ty.width()?;
        Some(match result.filter(|&term| self.out.terms.width(term) == width) {
            Some(term) => term,
            None if self.is_chosen_outside(value) => self.unknown(width, Meaning::Choice),
            None => self.out.terms.variable(width),
        })
    }

    /// Whether a value that the encoder has no term for is up to the function's surroundings.
    fn is_chosen_outside(&self, value: Value) -> bool {
        let (function, symbols) = (self.unit.function, self.unit.symbols);
        match (function.op(value), self.unit.role(value)) {
            (Op::Get(_), _) => function.op(function.definition(value)) == Op::Uninitialised,
            (Op::Load(access), _) => access.is_shared(),
            (Op::Part { .. }, _) => {
                let whole = function.definition(function.operands(value)[0]);
                matches!(function.op(whole), Op::Call(_) | Op::Effect) && self.is_chosen_outside(whole)
            }
            (Op::Call(_), Some(role)) => matches!(role, Role::Other | Role::Varies | Role::Ignored),
            (Op::Call(_), None) => {
                function.callee(value).is_none_or(|id| !symbols.globals[id].name.starts_with("llvm."))
            }
            (op, _) => matches!(op, Op::Effect | Op::Argument),
        }
    }

    fn unknown(&mut self, width: u32, meaning: Meaning) -> Term {
        self.unknown_in(width, 0..=solver_shim::mask(width), meaning)
    }

    fn unknown_in(&mut self, width: u32, range: RangeInclusive<u128>, meaning: Meaning) -> Term {
        let variable = self.out.terms.variable_in(width, *range.start(), *range.end());
        self.out.behind.meanings.insert(variable, meaning);
        variable
    }

    fn record(&mut self, change: Change) {
        self.out.behind.history.record(change);
    }

    /// The term of a value; `None` if its type has none.
    fn term(&mut self, value: Value) -> Option<Term> {
        if self.out.values[value].is_none() {
            let Instruction { op, ty, .. } = self.unit.function.values[value];
            let width = ty.width()?;
            self.out.values[value] = Some(match op {
                Op::Constant { low, high } => self.out.terms.constant(width, u128::from(high) << 64 | u128::from(low)),
                Op::Global { id, offset } => self.global_address(id, offset, width),
                Op::Argument => self.unknown(width, Meaning::Input),
                _ => self.out.terms.variable(width),
            });
        }
        self.out.values[value]
    }

    fn unset_when(&self, value: Value) -> Term {
        if self.unit.function.op(value) == Op::Uninitialised { Term::TRUE } else { self.unset[value] }
    }

    /// The term of a value that is tested, dereferenced or computed with, and so must have been set.
    fn used(&mut self, value: Value) -> Option<Term> {
        let term = self.term(value)?;
        self.hazard(&rules::UNINITIALISED, value, self.unset[value], &[term]);
        Some(term)
    }

    /// Notes that the current instruction is undefined if `undefined` holds. Returns the new hazard.
    #[inline]
    fn hazard(
        &mut self,
        rule: &'static Rule,
        subject: Value,
        undefined: Term,
        operands: &[Term],
    ) -> Option<&mut Hazard> {
        self.hazard_with(rule, subject, undefined, operands, None)
    }

    #[inline]
    fn hazard_with(
        &mut self,
        rule: &'static Rule,
        subject: Value,
        undefined: Term,
        operands: &[Term],
        result: Option<Term>,
    ) -> Option<&mut Hazard> {
        if undefined == Term::FALSE {
            return None;
        }
        let id = self.out.hazards.next_idx();
        let latest = self.latest_hazard.entry(undefined).or_insert(id);
        if let Some(earlier) = self.out.hazards.get(*latest).filter(|_| !self.settings.keep_repeats) {
            let says_as_much = (result.is_none() || result == earlier.result)
                && (earlier.is(rule)
                    || earlier.rule.reach == Reach::BothWays
                        && earlier.operands[0] == operands[0]
                        && !self.unit.options.disabled.contains(&earlier.rule.kind)
                        && undefined != Term::TRUE);
            if says_as_much && self.unit.flow.dominates(earlier.site.block, self.site.block) {
                return None;
            }
        }
        *latest = id;
        let operands = [operands[0], operands.get(1).copied().unwrap_or(Term::FALSE)];
        let (site, instruction) = (self.site, self.current);
        self.out.hazards.push(Hazard { rule, site, instruction, subject, undefined, operands, result, release: None });
        self.out.hazards.last_mut()
    }

    /// Like [`Self::hazard`], for an operation with a result that a check may test.
    fn hazard_of_result(
        &mut self,
        rule: &'static Rule,
        subject: Value,
        undefined: Term,
        operands: &[Term],
        result: Term,
    ) {
        self.hazard_with(rule, subject, undefined, operands, Some(result));
    }

    /// Records a check, and returns the condition that later code sees.
    fn check(&mut self, case: Option<BlockId>, condition: Term, operands: [Term; 2]) -> Term {
        let id = CheckId { instruction: self.current, case };
        // The instruction's own hazards come first.
        self.site.step += 1;
        self.out.checks.push(Check { id, site: self.site, condition, operands });
        self.settings.decided.get(&id).map_or(condition, |&value| if value { Term::TRUE } else { Term::FALSE })
    }

    fn give(&mut self, condition: Term) {
        if condition != Term::TRUE {
            self.out.givens.push((self.site, condition));
        }
    }

    fn arguments(&mut self, values: &[Value]) -> Option<Arguments> {
        values.iter().map(|&value| self.term(value)).collect()
    }

    /// The current instruction's result as an unknown, which is the same whenever its meaning is.
    fn result(&mut self, meaning: Meaning) -> Option<Term> {
        let width = self.unit.function.values[self.current].ty.width()?;
        Some(self.result_in(width, 0..=solver_shim::mask(width), meaning))
    }

    fn result_in(&mut self, width: u32, range: RangeInclusive<u128>, meaning: Meaning) -> Term {
        let key = (meaning, width);
        if let Some(&known) = self.results.get(&key) {
            return known;
        }
        let variable = self.unknown_in(width, range, key.0.clone());
        self.results.insert(key, variable);
        variable
    }

    fn computed(&mut self, computation: Computation, operands: &[Value]) -> Option<Term> {
        let arguments = operands.iter().map(|&operand| self.used(operand)).collect::<Option<_>>()?;
        self.result(Meaning::Computed(computation, arguments))
    }
}
