//! Edges, joins and phis. Conditions are relative to the immediate dominator, so the condition for
//! reaching a block is a conjunction with one part for each block above it.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use solver_shim::Term;

use super::{Change, Encoder, Encoding, Meaning};
use crate::ir::{BlockId, ENTRY, Op, Returns, Value};
use crate::prepare::{Cycle, Flow};
use crate::rules;

/// How many branches may separate a conditional operation from the path that it is related to.
const LONGEST_GUARD: usize = 32;

/// Predecessors, each with the condition for arriving from it.
pub(crate) type Arrivals = SmallVec<[(BlockId, Term); 2]>;

pub(super) struct Paths {
    /// For each block that an irreducible cycle comes back to, the unknown that picks it.
    shortcuts: FxHashMap<BlockId, Term>,
    /// The last condition found for reaching each block, and the dominator that it starts from.
    reach: IndexVec<BlockId, Option<(BlockId, Term)>>,
}

impl Paths {
    pub fn new(blocks: usize) -> Paths {
        Paths { shortcuts: FxHashMap::default(), reach: index_vec![None; blocks] }
    }
}

impl Encoding {
    /// When an execution that reaches `observer` has passed through `block`; `None` if that is too involved.
    pub fn guard(&mut self, flow: &Flow, mut block: BlockId, observer: BlockId) -> Option<Term> {
        let mut guard = Term::TRUE;
        for _ in 0..LONGEST_GUARD {
            if flow.dominates(block, observer) {
                return Some(guard);
            }
            guard = self.terms.and(guard, self.blocks[block].entry);
            block = flow.nodes[block].dominator;
        }
        None
    }
}

impl Encoder<'_> {
    pub(super) fn enter_block(&mut self) {
        let (block, flow) = (self.site.block, self.unit.flow);
        let node = &flow.nodes[block];
        if block == ENTRY {
            return;
        }
        let mut arrivals = std::mem::take(&mut self.out.behind.history.arrivals[block]);
        for (from, condition) in &mut arrivals {
            let reached = self.reach_from(node.dominator, *from);
            *condition = self.out.terms.and(reached, *condition);
        }
        if node.cycle == Cycle::Irreducible {
            return self.reenter(arrivals);
        }
        if flow.nodes[node.dominator].post_dominator != Some(block) {
            let entry = arrivals.iter().fold(Term::FALSE, |entry, arrival| self.out.terms.or(entry, arrival.1));
            self.out.blocks[block].entry = entry;
            self.give(entry);
        }
        for &phi in &self.unit.function.blocks[block].phis {
            self.merge_phi(phi, &arrivals);
        }
        self.out.behind.history.arrivals[block] = arrivals;
        self.out.behind.history.enter(block);
        if let Cycle::Header(id) = node.cycle {
            self.enter_loop(id);
        }
    }

    /// `leave_block` has set the entry condition. Phis and memory are unknown, except for the first time.
    fn reenter(&mut self, mut arrivals: Arrivals) {
        let (block, terms) = (self.site.block, &mut self.out.terms);
        let shortcut = self.paths.shortcuts[&block];
        let not_taken = [(shortcut, terms.constant(terms.width(shortcut), 0))];
        arrivals.iter_mut().for_each(|arrival| arrival.1 = terms.substitute(arrival.1, &not_taken));
        let arrives = arrivals.iter().fold(Term::FALSE, |any, arrival| terms.or(any, arrival.1));
        if let Some(Meaning::Shortcut(conditions)) = self.out.behind.meanings.get_mut(&shortcut) {
            conditions.push(arrives);
        }
        for &phi in &self.unit.function.blocks[block].phis {
            self.merge_phi(phi, &arrivals);
            self.unset[phi] = Term::FALSE;
            if let Some(first) = self.out.values[phi] {
                self.out.values[phi] = Some(self.unknown(self.out.terms.width(first), Meaning::FirstTime(first)));
            }
        }
        self.out.behind.history.arrivals[block] = arrivals;
        self.record(Change::Reentry(block));
        self.give(self.out.blocks[block].entry);
    }

    /// The condition for getting from `top` to `block`, which it dominates.
    fn reach_from(&mut self, top: BlockId, mut block: BlockId) -> Term {
        let (mut below, mut reach) = (SmallVec::<[BlockId; 8]>::new(), Term::TRUE);
        while block != top {
            if let Some((_, known)) = self.paths.reach[block].filter(|&(start, _)| start == top) {
                reach = known;
                break;
            }
            below.push(block);
            block = self.unit.flow.nodes[block].dominator;
        }
        for block in below.into_iter().rev() {
            reach = self.out.terms.and(reach, self.out.blocks[block].entry);
            self.paths.reach[block] = Some((top, reach));
        }
        reach
    }

    fn merge_phi(&mut self, phi: Value, arrivals: &Arrivals) {
        let function = self.unit.function;
        let Some(width) = function.values[phi].ty.width() else { return };
        // Arrivals are the predecessors that close no cycle, and those come first.
        let arms: SmallVec<[(Term, Term); 4]> = function.operands(phi)[..arrivals.len()]
            .iter()
            .map(|&arm| (self.term(arm).unwrap_or_else(|| self.unknown(width, Meaning::Choice)), self.unset_when(arm)))
            .collect();
        arms.iter().for_each(|arm| self.expose(arm.0));
        let (value, unset) = self.merge(arrivals, &arms);
        self.out.values[phi] = Some(value);
        self.unset[phi] = unset;
    }

    /// Chooses among `(value, when it is unset)` pairs by the way that control arrived.
    pub(super) fn merge(&mut self, arrivals: &[(BlockId, Term)], arms: &[(Term, Term)]) -> (Term, Term) {
        let terms = &mut self.out.terms;
        let mut choices = arrivals.iter().zip(arms).filter(|(arrival, _)| arrival.1 != Term::FALSE).rev();
        let last = choices.next().map_or(arms[0], |(_, &arm)| arm);
        // Arrivals exclude each other, so one that brings the last value needs no test.
        choices.fold(last, |rest, (&(_, arrived), &arm)| {
            let mut choose = |arm, last, rest| if arm == last { rest } else { terms.ite(arrived, arm, rest) };
            (choose(arm.0, last.0, rest.0), choose(arm.1, last.1, rest.1))
        })
    }

    pub(super) fn leave_block(&mut self, op: Op, operands: &[Value]) {
        let (block, flow) = (self.site.block, self.unit.flow);
        let successors = &self.unit.function.blocks[block].successors;
        let tested = operands.first().filter(|_| op != Op::Return).and_then(|&tested| self.used(tested));
        let conditions: SmallVec<[Term; 4]> = match (op, tested) {
            (Op::Branch { .. }, Some(condition)) => [condition, self.out.terms.not(condition)].into_iter().collect(),
            (Op::Switch, Some(value)) => self.case_conditions(value, &operands[1..]),
            _ => self.free_choice(successors.len(), Meaning::Choice).1,
        };
        let mut exits: Arrivals = successors.iter().copied().zip(conditions).collect();
        exits.sort_by_key(|exit| exit.0);
        exits.dedup_by(|later, kept| {
            later.0 == kept.0 && {
                kept.1 = self.out.terms.or(kept.1, later.1);
                true
            }
        });
        if let (Op::Switch, Some(value)) = (op, tested) {
            for (case, condition) in &mut exits {
                *condition = self.check(Some(*case), *condition, [value, Term::FALSE]);
            }
        }
        let stays_on_course = self.open_irreducible_entries();
        for (next, condition) in &mut exits {
            *condition = self.out.terms.and(*condition, stays_on_course);
            match flow.nodes[*next].cycle {
                Cycle::Header(id) if *next <= block => self.repeat_loop(id, *condition),
                Cycle::Irreducible if *next <= block => {}
                _ => self.out.behind.history.arrivals[*next].push((block, *condition)),
            }
        }
        self.out.blocks[block].exits = exits;
        self.out.behind.history.leave(block);
        if op == Op::Unreachable && self.falls_off_the_end() {
            self.hazard(&rules::MISSING_RETURN, self.current, Term::TRUE, &[Term::FALSE]);
        }
    }

    fn case_conditions(&mut self, value: Term, cases: &[Value]) -> SmallVec<[Term; 4]> {
        let mut conditions = SmallVec::from_elem(Term::TRUE, 1);
        for &case in cases {
            let label = self.term(case).expect("labels have the type of the value");
            let terms = &mut self.out.terms;
            let (matches, differs) = (terms.eq(value, label), terms.ne(value, label));
            conditions[0] = terms.and(conditions[0], differs);
            conditions.push(matches);
        }
        conditions
    }

    /// An unknown, and conditions on it of which exactly one holds.
    fn free_choice(&mut self, count: usize, meaning: Meaning) -> (Term, SmallVec<[Term; 4]>) {
        if count <= 1 {
            return (Term::FALSE, SmallVec::from_elem(Term::TRUE, count));
        }
        let choice = self.unknown_in(32, 0..=count as u128 - 1, meaning);
        let terms = &mut self.out.terms;
        (choice, (0..count).map(|index| terms.with_constant(solver_shim::Op::Eq, choice, index as u128)).collect())
    }

    /// A block in an irreducible cycle is entered straight from its dominator, in an unknown state.
    /// Returns the condition for following the real edges instead.
    fn open_irreducible_entries(&mut self) -> Term {
        let (block, nodes) = (self.site.block, &self.unit.flow.nodes);
        let children = std::iter::successors(Some(block + 1), |&child| nodes.get(child).map(|node| node.dominated_end));
        let children = children.take_while(|&child| child < nodes[block].dominated_end);
        let entries: SmallVec<[BlockId; 4]> =
            children.filter(|&child| nodes[child].cycle == Cycle::Irreducible).collect();
        let (shortcut, choices) = self.free_choice(entries.len() + 1, Meaning::Shortcut(Vec::new()));
        for (entry, &choice) in entries.into_iter().zip(&choices[1..]) {
            self.out.blocks[entry].entry = choice;
            self.paths.shortcuts.insert(entry, shortcut);
        }
        choices[0]
    }

    /// Whether the current `unreachable` is the end of a C++ function that should return a value. Only
    /// the source text tells that from `__builtin_unreachable()`.
    fn falls_off_the_end(&self) -> bool {
        let function = self.unit.function;
        let mut earlier = function.blocks[self.site.block].instructions.iter();
        let stops = |&value: &Value| matches!(function.op(value), Op::Call(call) if call.returns == Returns::Never);
        self.unit.is_cpp()
            && !earlier.any(stops)
            && function.values[self.current].position.is_some_and(|position| self.unit.is_implicit_end(position))
    }
}
