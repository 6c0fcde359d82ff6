//! What a function would have to learn of its callees to get a finding that it does not have.
//!
//! This is a guess. One too many costs a second analysis, and one too few may cost a finding, but none makes one.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use solver_shim::{Op as TermOp, Term};
use stack_ir::{Ghost, Op, Returns, Value};
use stack_summary::{Interest, Symbol, Values, Wish};

use super::blocks;
use super::ranges::{range_of, truth};
use crate::effects::{Action, Writes};
use crate::encode::{Change, Check, Meaning, Site, Storage};
use crate::prove::Prover;
use crate::unit::Unit;

/// How many tests or accesses on each side of a use are looked at, and how many calls between the two.
const NEAREST: usize = 8;
const MOST_BETWEEN: usize = 12;
/// How many loads deep two values are compared, as in `a->b->c`.
const DEEPEST_LOAD: u32 = 3;

type Wishes = Vec<(Symbol, Wish)>;

/// `has_results` says that the function has a finding or a doubt, which any summary might take away.
pub(crate) fn interests(unit: Unit, prover: &Prover, has_results: bool) -> BTreeSet<Interest> {
    let _span = tracing::debug_span!("interests").entered();
    let encoding = &prover.encoding;
    let open =
        || encoding.calls.iter().filter_map(|&(site, call)| Some((site, call, unit.calls.open_callee(call)?.raw())));
    if open().next().is_none() {
        return BTreeSet::new();
    }
    let mut finder = Finder::new(unit, prover);
    finder.found.extend(open().filter(|_| has_results).map(|(.., callee)| Interest(vec![(callee, Wish::HasSummary)])));
    let results: FxHashMap<Term, Value> =
        open().filter_map(|(_, call, _)| Some((encoding.values[call]?, call))).collect();
    for hazard in encoding.hazards.iter().filter(|hazard| hazard.rule.certain.is_some()) {
        let Some((term, values)) = range_of(&encoding.terms, hazard.undefined) else { continue };
        finder.relate_to_tests(hazard.site, term, |tested| values.covers(tested).then(Vec::new));
        if let Some(&call) = results.get(&term).filter(|_| finder.may_be(term, values, hazard.site)) {
            finder.add_for(call, Wish::GivesOnly(values));
        }
    }
    for (site, call, _) in open() {
        for (&argument, index) in unit.function.operands(call)[1..].iter().zip(0..u8::MAX) {
            finder.argument(site, call, index, argument);
        }
        let accesses = encoding.values[call].and_then(|result| finder.accesses.get(&finder.key(result, 0)));
        let users: Vec<Value> = accesses.into_iter().flatten().map(|access| access.instruction).collect();
        blocks::wishes(unit, encoding, call, &users).into_iter().for_each(|wish| finder.add_for(call, wish));
    }
    finder.found
}

struct Test<'a> {
    check: &'a Check,
    term: Term,
    /// For which it holds.
    values: Values,
}

/// Something that is done with a pointer.
#[derive(Clone, Copy)]
struct Access {
    site: Site,
    root: Term,
    instruction: Value,
}

struct Finder<'a> {
    unit: Unit<'a>,
    prover: &'a Prover<'a>,
    /// These two are by [`Finder::key`], and in order.
    tests: FxHashMap<u64, Vec<Test<'a>>>,
    accesses: FxHashMap<u64, Vec<Access>>,
    /// The first write to each object.
    written: FxHashMap<Term, Value>,
    /// What smart pointers hold.
    owned: FxHashSet<Term>,
    found: BTreeSet<Interest>,
}

impl<'a> Finder<'a> {
    fn new(unit: Unit<'a>, prover: &'a Prover) -> Finder<'a> {
        let ((tests, accesses, written, owned, found), encoding) = (Default::default(), &prover.encoding);
        let mut finder = Finder { unit, prover, tests, accesses, written, owned, found };
        for check in encoding.checks.iter().filter(|check| !unit.is_inlined(check.id.instruction)) {
            if let Some((term, values)) = range_of(&encoding.terms, check.condition) {
                finder.tests.entry(finder.key(term, DEEPEST_LOAD)).or_default().push(Test { check, term, values });
            }
        }
        let function = unit.function;
        for (block, contents) in function.blocks.iter_enumerated() {
            let mut calls = encoding.calls[encoding.calls.partition_point(|call| call.0.block < block)..].iter();
            let mut site = Site::start_of(block);
            for &instruction in &contents.instructions {
                let operands = function.operands(instruction);
                if matches!(function.op(instruction), Op::Load(access) if access.ghost == Some(Ghost::Owned)) {
                    finder.owned.extend(encoding.values[instruction]);
                }
                // An access has the site just after the last call, which is near enough.
                let (pointers, here) = match function.op(instruction) {
                    Op::Load(_) | Op::Store(_) => (&operands[..1], Site { step: site.step + 1, ..site }),
                    Op::Call(_) | Op::Effect => {
                        site = calls.next().map_or(site, |call| call.0);
                        (
                            if matches!(unit.action(instruction), Action::StartsScope | Action::EndsScope) {
                                &[]
                            } else {
                                operands
                            },
                            site,
                        )
                    }
                    _ => continue,
                };
                for root in pointers.iter().filter_map(|&pointer| finder.root(pointer)).collect::<Vec<_>>() {
                    let key = finder.key(root, DEEPEST_LOAD);
                    finder.accesses.entry(key).or_default().push(Access { site: here, root, instruction });
                }
            }
        }
        for (_, change) in &encoding.behind.history.changes {
            if let Change::Write(write) = change {
                finder.written.entry(write.place.root).or_insert(write.instruction);
            }
        }
        finder
    }

    fn root(&self, pointer: Value) -> Option<Term> {
        let encoding = &self.prover.encoding;
        let term = encoding.values[pointer].filter(|_| self.unit.function.values[pointer].ty.is_pointer())?;
        Some(encoding.behind.objects.derivation(term).map_or(term, |place| place.root))
    }

    /// The same for two values that are loaded from one place, whatever happens between.
    fn key(&self, term: Term, depth: u32) -> u64 {
        let encoding = &self.prover.encoding;
        match encoding.behind.meanings.get(&term) {
            Some(&Meaning::Content { address, .. }) if depth > 0 => {
                let (base, offset) = encoding.terms.split_offset(address);
                FxBuildHasher.hash_one((self.key(base, depth - 1), offset))
            }
            _ => term.index() as u64,
        }
    }

    /// False if a test or an earlier use on every way to `site` rules these values out.
    fn may_be(&self, term: Term, values: Values, site: Site) -> bool {
        let (Prover { index, encoding, flow, .. }, before) =
            (self.prover, Site { step: site.step.saturating_sub(1), ..site });
        let mut givens = index.givens.dominating(flow, term, site).take(NEAREST);
        let mut hazards = index.hazards.dominating(flow, term, before).take(NEAREST).map(|id| &encoding.hazards[id]);
        let truth = |condition| truth(&encoding.terms, condition, term, values);
        !givens.any(|given| truth(given) == Some(false))
            && !hazards.any(|hazard| !hazard.rule.only_forms_address && truth(hazard.undefined) == Some(true))
    }

    /// Adds `wish` to `wishes`, unless it is met already. Returns false if it never can be.
    fn wish(&self, wishes: &mut Wishes, call: Value, wish: Wish) -> bool {
        let Some(callee) = self.unit.calls.open_callee(call) else { return false };
        if !self.unit.calls.summary(call).is_some_and(|summary| wish.is_met_by(summary)) {
            wishes.push((callee.raw(), wish));
        }
        true
    }

    fn add(&mut self, mut wishes: Wishes) {
        wishes.sort_unstable();
        wishes.dedup();
        self.found.extend((!wishes.is_empty()).then_some(Interest(wishes)));
    }

    fn add_for(&mut self, call: Value, wish: Wish) {
        let mut wishes = Vec::new();
        self.wish(&mut wishes, call, wish);
        self.add(wishes);
    }

    /// Adds what it takes for `call` to leave alone the memory that `loaded` is from. Returns false if it never does.
    fn spare(&self, wishes: &mut Wishes, call: Value, writes: Writes, loaded: Term) -> bool {
        match self.unit.calls.sparing_owners.get(&call).filter(|_| self.owned.contains(&loaded)) {
            Some(open) => wishes.extend(open.iter().map(|&symbol| (symbol, Wish::SparesOwners))),
            None if matches!(writes, Writes::Nothing | Writes::Globals(_)) => {}
            None => return self.wish(wishes, call, Wish::WritesLittle),
        }
        true
    }

    /// Adds what the calls from one site up to another must do: spare what is reloaded, or return if `must_return`.
    fn between(
        &self,
        wishes: &mut Wishes,
        [from, to]: [Site; 2],
        reloaded: Option<Term>,
        must_return: impl Fn(Site) -> bool,
    ) -> bool {
        let (calls, flow) = (&self.prover.encoding.calls, self.unit.flow);
        let range = calls.partition_point(|call| call.0 < from)..calls.partition_point(|call| call.0 < to);
        let on_the_way = |call: &&(Site, Value)| {
            flow.may_lead_to(from.block, call.0.block) && flow.may_lead_to(call.0.block, to.block)
        };
        let is_short = range.len() <= 4 * MOST_BETWEEN;
        is_short
            && calls[range].iter().filter(on_the_way).all(|&(site, call)| {
                self.unit.effects(call).is_some_and(|effects| {
                    reloaded.is_none_or(|loaded| self.spare(wishes, call, effects.writes, loaded))
                        && (effects.returns == Returns::Always
                            || !must_return(site)
                            || self.wish(wishes, call, Wish::Returns))
                })
            })
            && wishes.len() <= MOST_BETWEEN
    }

    /// For a use of `term` at `site`. `forbids` gives what it takes for the use to be undefined for some values.
    fn relate_to_tests(&mut self, site: Site, term: Term, forbids: impl Fn(Values) -> Option<Wishes>) {
        let (Some(tests), flow) = (self.tests.get(&self.key(term, DEEPEST_LOAD)), self.unit.flow) else { return };
        let (middle, mut found) = (tests.partition_point(|test| test.check.site < site), Vec::new());
        for Test { check, term: tested, values } in
            &tests[middle.saturating_sub(NEAREST)..tests.len().min(middle + NEAREST)]
        {
            let outcomes = [Some(*values), values.others()].into_iter().zip([true, false]);
            for (values, holds) in outcomes.filter_map(|(values, holds)| Some((values?, holds))) {
                let is_open = || {
                    values.width as u32 == self.prover.encoding.terms.width(term)
                        && [(term, site), (*tested, site), (*tested, check.site)].iter().all(|&(term, at)| {
                            (term == *tested && at == check.site && site < at) || self.may_be(term, values, at)
                        })
                };
                let Some(mut wishes) = forbids(values).filter(|_| is_open()) else { continue };
                let reloaded = Some(term).filter(|term| term != tested);
                let is_possible = if site < check.site {
                    flow.dominates(site.block, check.site.block)
                        && (reloaded.is_none() || self.between(&mut wishes, [site, check.site], reloaded, |_| false))
                } else {
                    let exits = &self.prover.encoding.blocks[check.site.block].exits;
                    let arm = exits
                        .iter()
                        .find(|exit| truth(&self.prover.encoding.terms, exit.1, *tested, values) == Some(true));
                    let is_in_arm = |at: Site| {
                        arm.is_some_and(|arm| {
                            flow.nodes[arm.0].predecessors.len() == 1 && flow.dominates(arm.0, at.block)
                        })
                    };
                    let must_return =
                        |at: Site| !is_in_arm(site) && (is_in_arm(at) || flow.dominates(at.block, site.block));
                    (holds || check.id.case.is_none())
                        && flow.may_lead_to(arm.map_or(check.site.block, |arm| arm.0), site.block)
                        && self.between(&mut wishes, [check.site, site], reloaded, must_return)
                };
                found.extend(is_possible.then_some(wishes));
            }
        }
        found.into_iter().for_each(|wishes| self.add(wishes));
    }

    fn argument(&mut self, site: Site, call: Value, index: u8, argument: Value) {
        let (terms, root) = (&self.prover.encoding.terms, self.root(argument));
        let Some(term) = root.or(self.prover.encoding.values[argument]).filter(|&term| terms.width(term) <= 64) else {
            return;
        };
        let (callee, summary) = (self.unit.calls.open_callee(call), self.unit.calls.summary(call));
        let forbids = |values: Values| {
            let wish = Some(Wish::IsUndefinedFor(index, values)).filter(|_| root.is_none() || values.is_null())?;
            Some(if summary.is_some_and(|summary| wish.is_met_by(summary)) {
                vec![]
            } else {
                vec![(callee?.raw(), wish)]
            })
        };
        for (constant, since) in self.constants(term, site) {
            let values = Values::only(terms.width(term) as u8, constant as u64);
            let must_return = |at: Site| self.unit.flow.dominates(at.block, site.block);
            if let Some(mut wishes) = forbids(values).filter(|_| self.may_be(term, values, site))
                && self.between(&mut wishes, [since, site], None, must_return)
            {
                self.add(wishes);
            }
        }
        if terms.op(term) != TermOp::Constant {
            self.relate_to_tests(site, term, forbids);
        }
        if let Some(root) = root.filter(|&root| terms.op(root) != TermOp::Constant) {
            self.memory(site, call, index, argument, root);
        }
    }

    /// Each constant that `term` is at `site`, or that an earlier choice leads there without fail; and since where.
    fn constants(&self, term: Term, site: Site) -> Vec<(u128, Site)> {
        let (encoding, terms) = (&self.prover.encoding, &self.prover.encoding.terms);
        let (TermOp::Ite, &[condition, a, b]) = (terms.op(term), terms.operands(term)) else {
            return Vec::from_iter(terms.as_constant(term).map(|constant| (constant, site)));
        };
        let join = encoding.born(term);
        let above = std::iter::successors(Some(site.block), |&block| Some(self.unit.flow.nodes[block].dominator));
        let guards =
            above.take_while(|&block| block > join.block).take(4 * NEAREST).map(|it| encoding.blocks[it].entry);
        let negates = |a, b| terms.op(a) == TermOp::Not && terms.operands(a)[0] == b;
        let mut is_sure = true;
        for guard in guards {
            if guard == condition || negates(guard, condition) || negates(condition, guard) {
                return Vec::from_iter(terms.as_constant(if guard == condition { a } else { b }).map(|it| (it, site)));
            }
            is_sure &= guard == Term::TRUE;
        }
        [a, b].into_iter().filter_map(|arm| Some((terms.as_constant(arm).filter(|_| is_sure)?, join))).collect()
    }

    /// What the callee could do wrong with the memory, or could leave wrong for the function.
    fn memory(&mut self, site: Site, call: Value, index: u8, argument: Value, root: Term) {
        let (encoding, flow) = (&self.prover.encoding, self.unit.flow);
        let all = self.accesses.get(&self.key(root, DEEPEST_LOAD)).map_or(&[][..], Vec::as_slice);
        let (earlier, later) =
            (&all[..all.partition_point(|it| it.site < site)], &all[all.partition_point(|it| it.site <= site)..]);
        let is_freed = earlier.iter().rev().take(NEAREST).any(|access| {
            matches!(self.unit.action(access.instruction), Action::Frees { .. } | Action::Reallocates)
                && access.root == root
                && flow.may_lead_to(access.site.block, site.block)
        });
        let next = later.iter().take(NEAREST).find(|access| flow.may_lead_to(site.block, access.site.block)).copied();
        let is_first = earlier.is_empty() && !self.written.contains_key(&root);
        if is_freed {
            self.add_for(call, Wish::Touches(index, 0));
            self.add_for(call, Wish::Frees(index));
        }
        let mut wishes = Vec::new();
        if next.is_some_and(|next| {
            next.root == root || self.between(&mut wishes, [site, next.site], Some(root), |_| false)
        }) {
            self.wish(&mut wishes, call, Wish::Frees(index));
            self.add(wishes);
        }
        let Some(place) = encoding.values[argument].and_then(|pointer| encoding.behind.objects.derivation(pointer))
        else {
            return;
        };
        let Some(object) = encoding.behind.objects.of(place) else { return };
        let constants =
            object.size.and_then(|size| encoding.terms.as_constant(size)).zip(encoding.terms.as_constant(place.offset));
        if let Some((size, offset)) = constants {
            self.add_for(call, Wish::Touches(index, size.saturating_sub(offset) as u64));
        }
        match object.storage {
            Storage::Static { is_constant: true, .. } => self.add_for(call, Wish::SurelyWrites(index)),
            Storage::Stack { .. } | Storage::Heap if is_first && next.is_some() => {
                self.add_for(call, Wish::LeavesAlone(index))
            }
            _ => {}
        }
        if object.storage != Storage::Heap {
            self.add_for(call, Wish::Frees(index));
        }
    }
}
