//! Operations that are undefined in one round of a loop, which every execution that reaches them gets to.

use std::cell::OnceCell;

use smallvec::SmallVec;
use solver_shim::{Op, Term};
use stack_ir::{BlockId, LoopId};

use super::certain::uses_before_release;
use super::counting::{Counting, Pairs};
use super::decision::Effort;
use super::index::AtomList;
use super::prover::{Possibility, Prover};
use super::slice;
use crate::doubt::{Answer, first_yes};
use crate::encode::{Hazard, LONGEST_GUARD, Site};
use crate::unit::Unit;

const DEEPEST_NEST: usize = 3;
/// Each round is tried of a loop that reads a table of at most this many entries.
const MOST_ENTRIES: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Round {
    /// Counted from zero.
    Nth(u64),
    Last,
}

/// A round of each loop that matters, from the inside out.
pub(crate) type Rounds = SmallVec<[(LoopId, Round); 2]>;

/// What is to be shown, with the variables of some inner loops replaced by their values in one round.
#[derive(Clone)]
struct Instance {
    rounds: Rounds,
    /// The operation's block, or the header of the outermost of those loops.
    block: BlockId,
    depth: usize,
    undefined: Term,
    /// What holds if the operation is reached at all.
    premises: Vec<Term>,
    /// What must hold for it to be reached in these rounds.
    needs: Vec<Term>,
}

#[derive(Default)]
pub(crate) struct RoundProver(OnceCell<Counting>);

impl RoundProver {
    /// Only the executions count in which `given` holds.
    pub fn find(&mut self, unit: Unit, prover: &mut Prover, hazard: &Hazard, given: Term) -> Answer<Rounds> {
        let block = hazard.site.block;
        let Some(id) = prover.flow.nodes[block].innermost_loop.filter(|_| !hazard.is_late) else { return Ok(None) };
        let Some(tables) = may_be_settled(unit, prover, hazard) else { return Ok(None) };
        self.0.get_or_init(|| Counting::new(prover));
        let counting = self.0.get_mut().expect("it has just been made");
        let undefined = prover.encoding.terms.substitute(hazard.undefined, &tables);
        let start =
            Instance { rounds: Rounds::new(), block, depth: 0, undefined, premises: vec![given], needs: Vec::new() };
        Search { prover, counting, hazard, tables }.in_loop(id, &start)
    }
}

/// If the choice of a round may settle the hazard: what its reads from tables stand for.
fn may_be_settled(unit: Unit, prover: &mut Prover, hazard: &Hazard) -> Option<Pairs> {
    let Prover { encoding, index, flow, .. } = prover;
    let atoms = AtomList::from_slice(index.atoms.of(&encoding.terms, hazard.undefined));
    if let [only] = atoms[..]
        && encoding.table_reads.contains_key(&only)
    {
        return Some([(only, entries(unit, prover, only, hazard.undefined)?)].into_iter().collect());
    }
    let is_counter =
        |atom: &Term| encoding.recurrences.get(atom).is_some_and(|it| flow.is_in_loop(hazard.site.block, it.id));
    let is_open = hazard.rule.has_length || hazard.release.is_some();
    let may = if is_open { atoms.iter().any(is_counter) } else { !atoms.is_empty() && atoms.iter().all(is_counter) };
    may.then(Pairs::new)
}

/// What `read` is for each offset, if some entry makes `undefined` true.
fn entries(unit: Unit, prover: &mut Prover, read: Term, undefined: Term) -> Option<Term> {
    let (terms, (global, offset)) = (&mut prover.encoding.terms, prover.encoding.table_reads[&read]);
    let (table, width) = (unit.symbols.globals[global].initialiser.as_ref()?, terms.width(read));
    let size = width.div_ceil(8);
    let starts = (0..table.size).step_by(size as usize).filter(|_| table.size / u64::from(size) <= MOST_ENTRIES);
    let entry = |start| Some((start, terms.constant(width, table.number(start, size, unit.symbols.is_big_endian)?)));
    let all: Vec<(u64, Term)> = starts.filter_map(entry).collect();
    all.iter().find(|entry| terms.substitute(undefined, &[(read, entry.1)]) == Term::TRUE)?;
    Some(all.into_iter().fold(read, |other, (start, entry)| {
        let is_there = terms.with_constant(Op::Eq, offset, start.into());
        terms.ite(is_there, entry, other)
    }))
}

struct Search<'a, 'p> {
    prover: &'a mut Prover<'p>,
    counting: &'a mut Counting,
    hazard: &'a Hazard,
    tables: Pairs,
}

impl Search<'_, '_> {
    fn in_loop(&mut self, id: LoopId, inner: &Instance) -> Answer<Rounds> {
        let matters = self.depends_on(inner.undefined, |other| other == id);
        let mut rounds = vec![Round::Nth(0)];
        if matters {
            rounds.extend((self.hazard.release == Some(self.hazard.instruction)).then_some(Round::Nth(1)));
            rounds.push(Round::Last);
            rounds.extend((1..MOST_ENTRIES).take_while(|_| !self.tables.is_empty()).map(Round::Nth));
        }
        first_yes(rounds, |round| {
            let Some(mut instance) = self.instance(id, round, inner) else { return Ok(None) };
            instance.rounds.extend(matters.then_some((id, round)));
            let flow = self.prover.flow;
            match flow.loops[id].parent {
                Some(outer) if self.depends_on(instance.undefined, |other| flow.is_in_loop(instance.block, other)) => {
                    if instance.depth < DEEPEST_NEST {
                        self.in_loop(outer, &instance)
                    } else {
                        Ok(None)
                    }
                }
                _ => self.prove(instance),
            }
        })
    }

    fn depends_on(&self, term: Term, is_wanted: impl Fn(LoopId) -> bool) -> bool {
        let (encoding, mut found) = (&self.prover.encoding, false);
        let mut steps = 0..4 * MOST_ENTRIES;
        encoding.terms.walk(&[term], |part| {
            found |= encoding.recurrences.get(&part).is_some_and(|recurrence| is_wanted(recurrence.id));
            if found || steps.next().is_none() { &[] } else { encoding.terms.operands(part) }
        });
        found
    }

    /// `inner` in one round of the loop around it; `None` if the operation is defined there, or is not surely reached.
    fn instance(&mut self, id: LoopId, round: Round, inner: &Instance) -> Option<Instance> {
        let (flow, encoding) = (self.prover.flow, &self.prover.encoding);
        let header = flow.loops[id].header;
        let first: Pairs = encoding.variables[id].iter().map(|it| (*it, encoding.recurrences[it].initial)).collect();
        let (values, mut needs) = match round {
            Round::Nth(0) => (first.clone(), Vec::new()),
            _ => self.later_round(id, round, inner.block)?,
        };
        let undefined = self.prover.encoding.terms.substitute(inner.undefined, &values);
        let may_hold = self.hazard.rule.has_length || self.hazard.release.is_some() || flow.loops[id].parent.is_some();
        if undefined == Term::FALSE || (undefined != Term::TRUE && !may_hold) {
            return None;
        }
        let mut premises = Vec::new();
        let conditions = self.conditions(id, inner.block)?;
        let encoding = &mut self.prover.encoding;
        for &premise in &inner.premises {
            let is_kept = encoding.is_invariant(flow, id, premise) || inner.depth == 0;
            if is_kept { premises.push(premise) } else { needs.push(encoding.terms.substitute(premise, &values)) }
        }
        needs.extend(inner.needs.iter().map(|&need| encoding.terms.substitute(need, &values)));
        for (block, condition) in conditions {
            let is_own = !self.prover.function.is_inlined(self.prover.function.terminator(flow.nodes[block].dominator));
            let at_first = encoding.terms.substitute(condition, &first);
            // What every round passes, the first has passed.
            let is_passed = flow.latches(header).all(|latch| flow.dominates(block, latch))
                && (round == Round::Nth(0) || encoding.is_invariant(flow, id, at_first));
            premises.extend((is_passed || (is_own && encoding.is_invariant(flow, id, condition))).then_some(at_first));
            needs.push(encoding.terms.substitute(condition, &values));
        }
        needs.retain(|need| *need != Term::TRUE && !premises.contains(need));
        let is_possible = !needs.contains(&Term::FALSE) && !premises.contains(&Term::FALSE);
        let (rounds, depth) = (inner.rounds.clone(), inner.depth + 1);
        is_possible.then_some(Instance { rounds, block: header, depth, undefined, premises, needs })
    }

    /// The values of the counters in a round that reaches `block`, and what it takes for the loop to get that far.
    fn later_round(&mut self, id: LoopId, round: Round, block: BlockId) -> Option<(Pairs, Vec<Term>)> {
        let count = self.counting.count(self.prover, id)?;
        let is_after_test = count.test.0 != block && self.prover.flow.dominates(count.test.0, block);
        let terms = &mut self.prover.encoding.terms;
        let width = terms.width(count.passes);
        let number = match round {
            Round::Nth(number) => terms.constant(width, number.into()),
            Round::Last => terms.with_constant(Op::Sub, count.passes, is_after_test.into()),
        };
        let earlier = terms.variable(width);
        let is_earlier = terms.binary(Op::Ult, earlier, number);
        let [values, before] = [number, earlier].map(|round| count.in_round(self.prover, round));
        let terms = &mut self.prover.encoding.terms;
        let goes_on = terms.substitute(count.test.1, &before);
        Some((values, vec![terms.implies(is_earlier, goes_on)]))
    }

    /// What takes a round from the header to `block`, if calls return and inner loops end.
    fn conditions(&mut self, id: LoopId, block: BlockId) -> Option<Vec<(BlockId, Term)>> {
        let (flow, encoding, mut conditions) = (self.prover.flow, &mut self.prover.encoding, Vec::new());
        let above = std::iter::successors(Some(block), |&block| Some(flow.nodes[block].dominator));
        for (block, count) in above.take_while(|&block| block != flow.loops[id].header).zip(0..) {
            let from = flow.nodes[block].dominator;
            let inner = flow.nodes[from].innermost_loop.filter(|&inner| inner != id);
            if count == LONGEST_GUARD {
                return None;
            } else if inner.is_none_or(|inner| self.counting.exits[inner][..] != [(from, block)]) {
                let known = [&self.counting.calm[id][..], &self.tables].concat();
                conditions.push((block, encoding.terms.substitute(encoding.blocks[block].entry, &known)));
            }
        }
        Some(conditions)
    }

    fn prove(&mut self, Instance { rounds, block, undefined, premises, needs, .. }: Instance) -> Answer<Rounds> {
        let (prover, site) = (&mut *self.prover, Site::start_of(block));
        let terms = &mut prover.encoding.terms;
        let is_reached = needs.into_iter().fold(Term::TRUE, |all, need| terms.and(all, need));
        let fails = [undefined, is_reached].map(|claim| terms.not(claim));
        for (fails, assumptions) in fails.into_iter().zip([uses_before_release(prover, self.hazard), Vec::new()]) {
            let goal = [&[fails], &premises[..]].concat();
            let context = slice::context(prover, site, &goal, &assumptions);
            if fails != Term::FALSE && prover.ask(Effort::Full, &goal, &context, &assumptions)? == Possibility::Open {
                return Ok(None);
            }
        }
        Ok(Some(rounds).filter(|rounds| !rounds.is_empty()))
    }
}
