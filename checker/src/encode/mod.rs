//! Encodes values, reachability and undefined-behaviour conditions as terms.
//!
//! Back edges are cut. A value in a loop stands for its latest iteration, so everything here describes
//! the one path without cycles that an execution has taken last.

mod arithmetic;
mod calls;
mod floats;
mod lifetimes;
mod loops;
mod memory;
mod paths;
mod pointers;

use index_vec::{IndexVec, define_index_type, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use solver_shim::{Term, Terms};

pub(crate) use self::loops::Recurrence;
use crate::ir::{BlockId, ENTRY, Instruction, Op, Value};
use crate::program::GlobalId;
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
        },
        site: Site::start_of(ENTRY),
        current: Value::new(0),
        unset: index_vec![Term::FALSE; values],
        latest_hazard: FxHashMap::default(),
        opaque: FxHashMap::default(),
        globals: FxHashMap::default(),
        paths: paths::Paths::new(blocks),
        pointers: pointers::Pointers::new(unit),
        memory: memory::Memory::new(blocks),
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
    /// The results of functions that are not modelled, by function, result width and arguments.
    opaque: FxHashMap<(u64, u32, SmallVec<[Term; 4]>), Term>,
    globals: FxHashMap<GlobalId, Term>,
    paths: paths::Paths,
    pointers: pointers::Pointers,
    memory: memory::Memory,
    lifetimes: lifetimes::Lifetimes,
    loop_effects: IndexVec<crate::prepare::LoopId, loops::Effects>,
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
            Op::Opaque(function) => self.opaque_operation(function, operands),
            Op::Part(index) => self.part_of_result(operands[0], index),
            Op::Slot { size } => self.slot(size),
            Op::Offset { step, in_bounds } => self.offset(step, in_bounds, operands),
            Op::Load(access) => self.load(access, operands[0]),
            Op::Store(access) => self.store(access, operands[0], operands[1]).and(None),
            Op::Call(call) => self.call(call, operands[0], &operands[1..]),
            Op::RequireRange { low, end } => self.require_range(operands[0], low, end).and(None),
            Op::RequireNonNull(requirement) => self.require_non_null(requirement, operands[0]).and(None),
            Op::Effect => {
                self.out.barriers.push(self.site);
                self.memory.clobber_escaped();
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
        result.filter(|&term| self.out.terms.width(term) == width).or_else(|| Some(self.out.terms.variable(width)))
    }

    /// The term of a value; `None` if its type has none.
    fn term(&mut self, value: Value) -> Option<Term> {
        if self.out.values[value].is_none() {
            let Instruction { op, ty, .. } = self.unit.function.values[value];
            let width = ty.width()?;
            self.out.values[value] = Some(match op {
                Op::Constant { low, high } => self.out.terms.constant(width, u128::from(high) << 64 | u128::from(low)),
                Op::Global { id, offset } => self.global_address(id, offset, width),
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
        if undefined == Term::FALSE {
            return None;
        }
        let id = self.out.hazards.next_idx();
        let latest = self.latest_hazard.entry(undefined).or_insert(id);
        if let Some(earlier) = self.out.hazards.get(*latest).filter(|_| !self.settings.keep_repeats) {
            let says_as_much = earlier.is(rule)
                || earlier.rule.reach == Reach::BothWays
                    && earlier.operands[0] == operands[0]
                    && undefined != Term::TRUE;
            if says_as_much && self.unit.flow.dominates(earlier.site.block, self.site.block) {
                return None;
            }
        }
        *latest = id;
        let operands = [operands[0], operands.get(1).copied().unwrap_or(Term::FALSE)];
        let (site, instruction) = (self.site, self.current);
        self.out.hazards.push(Hazard {
            rule,
            site,
            instruction,
            subject,
            undefined,
            operands,
            result: None,
            release: None,
        });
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
        if let Some(hazard) = self.hazard(rule, subject, undefined, operands) {
            hazard.result = Some(result);
        }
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

    /// The result of a function about which only this is known: equal arguments give equal results.
    fn uninterpreted(&mut self, function: u64, arguments: &[Value]) -> Option<Term> {
        let width = self.unit.function.values[self.current].ty.width()?;
        let arguments = arguments.iter().map(|&argument| self.term(argument)).collect::<Option<_>>()?;
        Some(*self.opaque.entry((function, width, arguments)).or_insert_with(|| self.out.terms.variable(width)))
    }
}
