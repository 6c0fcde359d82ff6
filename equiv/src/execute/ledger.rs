//! What the first version's run lets a proof assume, and what the second's obliges it to show.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use solver_shim::Term;
use stack_ir::{TypeTag, Value};

use super::assumptions::Assumptions;
use super::setting::{Region, Slots};
use crate::oracle::{Answer, Context, Oracle};
use crate::pair::Change;
use crate::symbolic::{self, Algebra, Claim, Label, LabelId, Memory, ObjectId, Space, Valuation, agreement};

/// How many older accesses are kept.
const LONGEST_HISTORY: usize = 600;

/// How many of the first version's addresses one of the second is compared with, in each of two ways.
const TRIES: usize = 3;

pub struct Engine<'a> {
    pub space: Space<'a>,
    pub oracle: Oracle,
    pub assumptions: Assumptions,
    pub rigour: Rigour,
    pub(super) change: Change,
    /// What each call of the first version last returned, for reading an example.
    pub results: BTreeMap<Value, Term>,
    samples: [Valuation; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rigour {
    /// Only invariants are sought, so likely shortcuts are taken unchecked. That proves nothing.
    Sketch,
    Equality,
    /// The second version must also be defined.
    Safety,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Access {
    pub region: Region,
    pub address: Term,
    pub length: Term,
    pub label: LabelId,
    pub is_write: bool,
    /// In an edit, the slots that may be alive when it is made.
    pub alive: Slots,
}

impl Access {
    fn covers(&self, math: &mut Algebra, address: Term, length: Term) -> bool {
        let ends = math.distance(address, self.address).zip(math.as_constant(length)).map(|(at, n)| at + n);
        (self.address, self.length) == (address, length)
            || ends.zip(math.as_constant(self.length)).is_some_and(|(end, whole)| end <= whole)
    }
}

/// What an instruction asks for.
#[derive(Clone, Copy)]
pub struct Request {
    /// The operand that the address is based on.
    pub pointer: Value,
    pub address: Term,
    pub length: Term,
    pub tag: Option<TypeTag>,
    pub is_write: bool,
}

/// A call without effects that the first version makes.
pub struct PureCall {
    pub site: Value,
    pub result: Term,
    pub guard: Term,
}

pub struct Obligation {
    /// What must be impossible.
    pub wrong: Term,
    pub reason: &'static str,
}

/// The record of one step.
pub struct Ledger {
    /// It gets the first version's facts as they come up.
    pub context: Context,
    /// True in the runs that reach the start of the step.
    pub reached: Term,
    /// Of the first version, since the last call that may have changed what memory is for.
    pub accesses: Vec<Access>,
    /// The memories that the first version's calls without effects have read.
    pub views: Vec<Memory>,
    pub pure_calls: Vec<PureCall>,
    /// In an edit, when the first version indexes an array past its end.
    pub overruns: Vec<Term>,
    /// In an edit, the addresses in its slots that the first version may read before it sets them, and when.
    pub unset_reads: Vec<(Term, Term)>,
    /// Of the second version.
    pub obligations: Vec<Obligation>,
}

impl<'a> Engine<'a> {
    pub fn new(space: Space<'a>, change: Change, budget: u64) -> Engine<'a> {
        let (oracle, samples) = (Oracle::new(budget), [1, 2].map(Valuation::sample));
        Engine {
            space,
            oracle,
            assumptions: Assumptions::default(),
            rigour: Rigour::Sketch,
            change,
            results: BTreeMap::new(),
            samples,
        }
    }

    pub fn assume(&mut self, context: Context, fact: Term) {
        self.oracle.contexts.assume(&self.space.math, context, fact);
    }

    /// A context for more facts, which hold in the same runs.
    pub fn extend(&mut self, context: Context) -> Context {
        let reached = self.oracle.contexts.reached(context);
        self.oracle.contexts.add(vec![context], reached)
    }

    /// For a run from a point with this context, to which it adds nothing.
    pub fn ledger(&mut self, context: Context, history: &[Access]) -> Ledger {
        Ledger::new(self.extend(context), self.oracle.contexts.reached(context), history)
    }

    /// A sketch takes it for granted.
    pub fn confirms(&mut self, context: Context, premise: Term, conclusion: Term) -> bool {
        self.rigour == Rigour::Sketch || self.oracle.proves(&mut self.space, context, premise, conclusion)
    }

    /// Fails with an example, if one was found.
    pub fn refute(&mut self, context: Context, wrong: Term) -> Result<(), Option<Box<Valuation>>> {
        self.oracle.solve_by_cases(&mut self.space, context, wrong).into_result()
    }

    /// Proves that two memories agree outside the `dead` objects.
    pub fn compare(
        &mut self,
        context: Context,
        premise: Term,
        memories: [Memory; 2],
        dead: &[ObjectId],
    ) -> Result<(), Option<Box<Valuation>>> {
        let [first, second] = memories.map(|memory| symbolic::without_objects(&mut self.space, memory, dead));
        if self.space.without_labels(first) != self.space.without_labels(second) {
            tracing::trace!("first  {}", self.space.show_memory(first));
            tracing::trace!("second {}", self.space.show_memory(second));
        }
        agreement(&mut self.space, first, second).into_iter().try_for_each(|Claim { guard, sides }| {
            let premise = self.space.math.and(premise, guard);
            self.equate(context, premise, sides)
        })
    }

    pub fn equate(&mut self, context: Context, premise: Term, [a, b]: [Term; 2]) -> Result<(), Option<Box<Valuation>>> {
        self.oracle.distinguish(&mut self.space, context, premise, a, b).into_result()
    }

    /// Whether two terms agree on small numbers, where extensions and overflow play no part.
    pub fn look_alike(&mut self, a: Term, b: Term) -> bool {
        let space = &self.space;
        self.samples.iter_mut().all(|sample| (sample.value(space, a) ^ sample.value(space, b)) as u32 == 0)
    }
}

impl Ledger {
    pub fn new(context: Context, reached: Term, history: &[Access]) -> Ledger {
        let accesses = history[history.len().saturating_sub(LONGEST_HISTORY)..].to_vec();
        let (views, pure_calls, overruns, unset_reads, obligations) = Default::default();
        Ledger { context, reached, accesses, views, pure_calls, overruns, unset_reads, obligations }
    }

    /// The term by which the first version knows this address, so that all that follows from it is the same term too.
    pub fn adopt(&self, engine: &mut Engine, guard: Term, address: Term, length: Term) -> Term {
        if self.accesses.iter().any(|access| access.address == address) {
            return address;
        }
        let is_sized = |access: &&Access| access.length == length || engine.space.math.as_constant(length).is_none();
        let mut candidates: Vec<Term> =
            self.accesses.iter().rev().filter(is_sized).map(|access| access.address).collect();
        let mut seen = FxHashSet::default();
        candidates.retain(|&it| seen.insert(it) && engine.space.math.distance(it, address).is_none());
        let alike: Vec<Term> =
            candidates.iter().copied().filter(|&it| engine.look_alike(it, address)).take(TRIES).collect();
        let mut is_same = |&other: &Term| {
            let is_same = engine.space.math.eq(other, address);
            engine.oracle.proves(&mut engine.space, self.context, guard, is_same)
        };
        if let Some(same) = alike.into_iter().find(&mut is_same) {
            return same;
        }
        // They may be equal only by what is known here.
        let base = engine.space.math.sum(address).parts.clone();
        candidates.retain(|&other| engine.space.math.sum(other).parts.iter().any(|part| base.contains(part)));
        for _ in 0..TRIES {
            let Some(&other) = candidates.first() else { break };
            let differ = engine.space.math.ne(other, address);
            let wrong = engine.space.math.and(guard, differ);
            match engine.oracle.glance(&mut engine.space, self.context, wrong) {
                Answer::Impossible => return other,
                Answer::Possible(mut it) => {
                    candidates.retain(|&other| it.value(&engine.space, other) == it.value(&engine.space, address))
                }
                Answer::Unknown => break,
            }
        }
        if !self.accesses.is_empty() {
            tracing::trace!("no twin for {}", engine.space.show(address));
        }
        address
    }

    /// The same for the address and length of a copy or fill, where the first version may have a loop.
    pub fn adopt_range(&self, engine: &mut Engine, guard: Term, address: Term, length: Term) -> (Term, Term) {
        let is_range = |access: &&Access| engine.space.math.as_constant(access.length).is_none_or(|it| it > 16);
        let ranges: Vec<&Access> = self.accesses.iter().rev().filter(is_range).collect();
        if ranges.iter().any(|range| (range.address, range.length) == (address, length)) {
            return (address, length);
        }
        let mut is_same = |range: &&Access| {
            let math = &mut engine.space.math;
            let both = [math.eq(range.address, address), math.eq(range.length, length)];
            let both = math.all(both);
            both != Term::FALSE && engine.oracle.proves(&mut engine.space, self.context, guard, both)
        };
        ranges.into_iter().take(8).find(&mut is_same).map_or((address, length), |range| (range.address, range.length))
    }

    /// The label of the first version's accesses to these bytes, if it surely makes one when `guard` holds.
    pub fn cover(&self, engine: &mut Engine, guard: Term, address: Term, length: Term) -> Option<Label> {
        let groups = self.labels_at(engine, address, length);
        let group = groups.into_iter().find(|group| engine.confirms(self.context, guard, group.guard))?;
        Some(Label { guard: engine.space.math.and(self.reached, guard), ..group })
    }

    /// When the first version makes an access to these bytes that `counts`.
    pub fn when_made(&self, space: &mut Space, address: Term, length: Term, counts: impl Fn(&Access) -> bool) -> Term {
        let covering = self.accesses.iter().filter(|it| counts(it) && it.covers(&mut space.math, address, length));
        let guards = Vec::from_iter(covering.map(|access| space.labels[access.label].guard));
        space.math.any(guards)
    }

    /// Makes more of `value`, which was read with this label, in the runs in which the first version reads it too.
    pub fn speculate(
        &self,
        engine: &mut Engine,
        memory: Memory,
        (address, size): (Term, u32),
        label: Option<LabelId>,
        value: Term,
    ) -> Term {
        let length = engine.space.size(size.into());
        if label.is_some_and(|label| engine.space.labels[label].tag.is_some()) {
            return value;
        }
        self.labels_at(engine, address, length).into_iter().take(2).fold(value, |otherwise, label| {
            let (is_made, label) = (label.guard, engine.space.labels.intern(label));
            let informed = symbolic::read(&mut engine.space, memory, address, size, Some(label));
            if informed == value { otherwise } else { engine.space.math.ite(is_made, informed, otherwise) }
        })
    }

    /// Those of the first version's accesses to these bytes, the most telling first.
    fn labels_at(&self, engine: &mut Engine, address: Term, length: Term) -> Vec<Label> {
        let covers = |access: &&Access| access.covers(&mut engine.space.math, address, length);
        let labels: Vec<LabelId> = self.accesses.iter().rev().filter(covers).map(|access| access.label).collect();
        let labels: Vec<Label> = labels.into_iter().map(|id| engine.space.labels[id].clone()).collect();
        let mut groups: Vec<Label> = Vec::new();
        for label in labels {
            match groups
                .iter_mut()
                .find(|group| (group.tag, &group.owners, group.extent) == (label.tag, &label.owners, label.extent))
            {
                Some(group) => group.guard = engine.space.math.or(group.guard, label.guard),
                None => groups.push(label),
            }
        }
        groups.sort_by_key(|group| (group.tag.is_none(), group.owners.is_empty()));
        if groups.len() > 1 {
            let tag = groups[0].tag.filter(|_| groups.iter().all(|group| group.tag == groups[0].tag));
            let are_same = groups.iter().all(|group| group.owners == groups[0].owners);
            let owners = if are_same { groups[0].owners.clone() } else { Default::default() };
            let guard = engine.space.math.any(groups.iter().map(|group| group.guard));
            let extent = groups.iter().map(|group| group.extent).min().unwrap_or(0);
            groups.push(Label { guard, tag, owners, extent });
        }
        let is_wanted = engine.rigour == Rigour::Safety && engine.change == Change::Edit;
        groups.retain(|group| is_wanted || group.is_telling());
        groups
    }

    /// Reads what the first version need not read at this very point.
    pub fn load(&self, engine: &mut Engine, memory: Memory, address: Term, size: u32) -> Term {
        let length = engine.space.size(size.into());
        let address = self.adopt(engine, Term::TRUE, address, length);
        symbolic::read_surely(&mut engine.space, memory, address, size).unwrap_or_else(|| {
            let label = self.cover(engine, Term::TRUE, address, length).map(|label| engine.space.labels.intern(label));
            let value = symbolic::read(&mut engine.space, memory, address, size, label);
            self.speculate(engine, memory, (address, size), label, value)
        })
    }

    /// The same for a memory that a call without effects reads.
    pub fn adopt_view(&self, engine: &mut Engine, guard: Term, memory: Memory) -> Memory {
        let own = engine.space.without_labels(memory);
        let views: Vec<_> = self.views.iter().map(|&view| (view, engine.space.without_labels(view))).collect();
        if views.iter().any(|view| view.1 == own) {
            return own;
        }
        let mut is_equal = |view: &&(Memory, Memory)| {
            agreement(&mut engine.space, view.0, memory).into_iter().all(|Claim { guard: inner, sides: [a, b] }| {
                let (premise, agree) = (engine.space.math.and(guard, inner), engine.space.math.eq(a, b));
                agree != Term::FALSE && engine.oracle.proves(&mut engine.space, self.context, premise, agree)
            })
        };
        views.iter().take(8).find(&mut is_equal).map_or(own, |view| view.1)
    }
}
