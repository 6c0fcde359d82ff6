//! How many rounds a loop has, and what its variables are in each.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use solver_shim::{Op, Term, Terms, to_signed};
use stack_ir::{self as ir, BlockId, Flow, LoopId};

use super::prover::Prover;

/// Replacements for terms.
pub(super) type Pairs = SmallVec<[(Term, Term); 4]>;

/// What is known of each loop of one function.
pub(super) struct Counting {
    /// The blocks that leave it, other than by an exception, each with the block that it goes to.
    pub exits: IndexVec<LoopId, SmallVec<[(BlockId, BlockId); 2]>>,
    /// What says that no call in it throws.
    pub calm: IndexVec<LoopId, Pairs>,
    counts: FxHashMap<LoopId, Option<Count>>,
}

/// A loop that only a test of its counters ends.
#[derive(Clone)]
pub(super) struct Count {
    /// The block that ends with that test, and when the loop goes on there.
    pub test: (BlockId, Term),
    /// How often it passes the test, if it does at all.
    pub passes: Term,
    /// The variables that move by a constant.
    steps: Pairs,
}

impl Counting {
    pub fn new(prover: &Prover) -> Counting {
        let (function, flow, loops) = (prover.function, prover.flow, prover.flow.loops.len());
        let (mut exits, mut calm) = (index_vec![SmallVec::new(); loops], index_vec![Pairs::new(); loops]);
        for (block, node) in flow.nodes.iter_enumerated().filter(|node| node.1.innermost_loop.is_some()) {
            let around = || std::iter::successors(node.innermost_loop, |&id| flow.loops[id].parent);
            let mut successors = &function.blocks[block].successors[..];
            if let (ir::Op::Jump { .. }, &[returns, throws]) = (function.op(function.terminator(block)), successors)
                && function.op(function.blocks[throws].instructions[0]) == ir::Op::Effect
            {
                let value = |next| if next == returns { Term::TRUE } else { Term::FALSE };
                let pairs = prover.encoding.blocks[block].exits.iter().map(|exit| (exit.1, value(exit.0)));
                around().for_each(|id: LoopId| calm[id].extend(pairs.clone()));
                successors = &successors[..1];
            }
            for &next in successors {
                let left = around().take_while(|&id| !flow.is_in_loop(next, id));
                left.for_each(|id: LoopId| exits[id].push((block, next)));
            }
        }
        let stopping = prover.encoding.barriers.iter().flat_map(|site| loops_that_may_stop_at(flow, site.block));
        Counting { exits, calm, counts: stopping.map(|id| (id, None)).collect() }
    }

    pub fn count(&mut self, prover: &mut Prover, id: LoopId) -> Option<Count> {
        if !self.counts.contains_key(&id) {
            let count = self.find_count(prover, id);
            self.counts.insert(id, count);
        }
        self.counts[&id].clone()
    }

    fn find_count(&mut self, prover: &mut Prover, id: LoopId) -> Option<Count> {
        let (flow, &[(block, outside)]) = (prover.flow, &self.exits[id][..]) else { return None };
        let is_in_each_round = flow.nodes[block].innermost_loop == Some(id)
            && flow.latches(flow.loops[id].header).all(|latch| flow.dominates(block, latch));
        let leaves = prover.encoding.blocks[block].exits.iter().find(|exit| exit.0 == outside && is_in_each_round)?.1;
        let variables = prover.encoding.variables[id].clone();
        let steps = variables.into_iter().filter_map(|it| Some((it, self.step(prover, id, it)?))).collect();
        let mut count = Count { test: (block, prover.encoding.terms.not(leaves)), passes: Term::FALSE, steps };
        count.passes = count.guess_passes(prover)?;
        let end = count.in_round(prover, count.passes);
        let goes_on = prover.encoding.terms.substitute(count.test.1, &end);
        (goes_on != Term::TRUE && prover.encoding.is_invariant(flow, id, count.passes)).then_some(count)
    }

    /// By how much each round moves `variable`. An inner loop of a fixed length may do the moving.
    fn step(&mut self, prover: &mut Prover, id: LoopId, variable: Term) -> Option<Term> {
        let Prover { encoding, flow, .. } = &*prover;
        let (handed_on, latches) = (&encoding.recurrences[&variable].next, flow.latches(flow.loops[id].header).count());
        let next = handed_on.first().filter(|first| handed_on.iter().all(|other| other.1 == first.1))?.1;
        if handed_on.len() < latches {
            return None;
        }
        let inner = encoding.recurrences.get(&encoding.terms.split_offset(next).0).map(|recurrence| recurrence.id);
        let next = match inner.filter(|&inner| flow.loops[inner].parent == Some(id)) {
            Some(inner) => {
                let count = self.count(prover, inner)?;
                let last = prover.encoding.terms.with_constant(Op::Sub, count.passes, 1);
                let [before, end] = [last, count.passes].map(|round| count.in_round(prover, round));
                let terms = &mut prover.encoding.terms;
                let [first, second] = [&before, &end].map(|pairs| terms.substitute(count.test.1, pairs));
                let is_short = terms.as_constant(count.passes).is_some_and(|passes| passes <= LONGEST_INNER_LOOP);
                (is_short && [first, second] == [Term::TRUE, Term::FALSE]).then(|| terms.substitute(next, &end))?
            }
            None => next,
        };
        let distance = distance(&prover.encoding.terms, variable, next)?;
        Some(prover.encoding.terms.constant(prover.encoding.terms.width(variable), distance as u128))
    }
}

/// A call that may not return and that only some rounds make, as in `if (i == n) finish()`, is a way out of its loop
/// and of those around it.
fn loops_that_may_stop_at(flow: &Flow, block: BlockId) -> impl Iterator<Item = LoopId> {
    let innermost = flow.nodes[block].innermost_loop.map(|id| (id, block));
    std::iter::successors(innermost, |&(id, _)| Some((flow.loops[id].parent?, flow.loops[id].header)))
        .skip_while(|&(id, block)| flow.latches(flow.loops[id].header).all(|latch| flow.dominates(block, latch)))
        .map(|(id, _)| id)
}

/// With so few rounds, no counter comes back to where it was.
const LONGEST_INNER_LOOP: u128 = 100;

impl Count {
    /// The variables that move by a constant, after `round` rounds.
    pub fn in_round(&self, prover: &mut Prover, round: Term) -> Pairs {
        let (terms, recurrences) = (&mut prover.encoding.terms, &prover.encoding.recurrences);
        let value = |&(variable, step): &(Term, Term)| {
            let round = terms.resize_unsigned(round, terms.width(step));
            let distance = terms.binary(Op::Mul, round, step);
            (variable, terms.binary(Op::Add, recurrences[&variable].initial, distance))
        };
        self.steps.iter().map(value).collect()
    }

    /// From the gap between the two sides of the test, and how fast it closes. Who uses this must prove it.
    fn guess_passes(&self, prover: &mut Prover) -> Option<Term> {
        let rounds = [Term::FALSE, Term::TRUE].map(|round| self.in_round(prover, round));
        let terms = &mut prover.encoding.terms;
        let is_negated = terms.op(self.test.1) == Op::Not;
        let test = terms.literal(self.test.1, !is_negated);
        let (op, &[a, b]) = (terms.op(test), terms.operands(test)) else { return None };
        let [[a, next_a], [b, next_b]] =
            [a, b].map(|side| rounds.each_ref().map(|pairs| terms.substitute(side, pairs)));
        let closing = distance(terms, a, next_a)?.checked_sub(distance(terms, b, next_b)?)?;
        let (low, high, extra) = match (op, is_negated, closing.signum()) {
            (Op::Slt | Op::Ult, false, 1) => (a, b, closing - 1),
            (Op::Slt | Op::Ult, true, -1) => (b, a, -closing),
            (Op::Eq, true, 1) => (a, b, 0),
            (Op::Eq, true, -1) => (b, a, 0),
            _ => return None,
        };
        let gap = match distance(terms, low, high) {
            Some(gap) => terms.constant(terms.width(a), gap as u128),
            None => terms.binary(Op::Sub, high, low),
        };
        let gap = terms.with_constant(Op::Add, gap, extra as u128);
        Some(terms.with_constant(Op::UDiv, gap, closing.unsigned_abs()))
    }
}

/// `to - from`, if that is a constant.
fn distance(terms: &Terms, from: Term, to: Term) -> Option<i128> {
    let split = |term| terms.as_constant(term).map_or_else(|| terms.split_offset(term), |all| (Term::FALSE, all));
    let (width, (base, start), (other, end)) = (terms.width(from), split(from), split(to));
    (base == other).then(|| to_signed(width, end.wrapping_sub(start) & solver_shim::mask(width)))
}
