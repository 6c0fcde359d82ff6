//! Finds the givens and hazards that share an unknown with a term, without looking at the others.

use index_vec::IndexVec;
use smallvec::SmallVec;
use solver_shim::{Op, Term, Terms};
use stack_ir::{BlockId, Flow};

use crate::encode::{Encoding, HazardId, Site};

pub(crate) const MOST_ATOMS: usize = 7;
const NONE: u32 = u32::MAX;

/// The atoms of every term: the unknowns, and the choices between values, that it is computed from.
/// A term with many keeps the newest.
#[derive(Default)]
pub(crate) struct Atoms(Vec<AtomSet>);

#[derive(Clone, Copy)]
struct AtomSet {
    count: u32,
    newest_first: [Term; MOST_ATOMS],
}

impl Atoms {
    #[inline]
    pub fn of(&mut self, terms: &Terms, term: Term) -> &[Term] {
        if term.index() >= self.0.len() {
            self.catch_up(terms);
        }
        let set = &self.0[term.index()];
        &set.newest_first[..set.count as usize]
    }

    fn catch_up(&mut self, terms: &Terms) {
        self.0.reserve(terms.count() - self.0.len());
        for term in terms.since(self.0.len()) {
            let sets = terms.operands(term).iter().map(|operand| self.0[operand.index()]);
            let is_atom = terms.op(term) == Op::Variable || (terms.op(term) == Op::Ite && terms.width(term) > 1);
            let own = AtomSet { count: is_atom.into(), newest_first: [term; MOST_ATOMS] };
            let set = if is_atom { own } else { sets.reduce(AtomSet::union).unwrap_or(own) };
            self.0.push(set);
        }
    }
}

impl AtomSet {
    fn union(self, other: AtomSet) -> AtomSet {
        if other.count == 0 {
            return self;
        }
        let (mut a, mut b) = (&self.newest_first[..self.count as usize], &other.newest_first[..other.count as usize]);
        let mut union = AtomSet { count: 0, ..self };
        for slot in &mut union.newest_first {
            let Some(&newest) = a.first().max(b.first()) else { break };
            a = a.strip_prefix(&[newest]).unwrap_or(a);
            b = b.strip_prefix(&[newest]).unwrap_or(b);
            *slot = newest;
            union.count += 1;
        }
        union
    }
}

/// For each atom, the items that have it, in the order of their sites.
pub(crate) struct Postings<Item> {
    starts: Vec<u32>,
    entries: Vec<Posting<Item>>,
}

#[derive(Clone, Copy)]
struct Posting<Item> {
    site: Site,
    item: Item,
    /// The last earlier entry for the same atom that dominates this one.
    above: u32,
}

impl<Item: Copy> Postings<Item> {
    fn new(flow: &Flow, term_count: usize, items: &[(Term, Site, Item)]) -> Postings<Item> {
        let mut starts = vec![0; term_count + 2];
        items.iter().for_each(|item| starts[item.0.index() + 2] += 1);
        (2..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut entries: Vec<_> = items.iter().map(|&(_, site, item)| Posting { site, item, above: NONE }).collect();
        let firsts = starts[1..].to_vec();
        for &(atom, site, item) in items {
            let slot = starts[atom.index() + 1];
            starts[atom.index() + 1] += 1;
            let mut above = if slot == firsts[atom.index()] { NONE } else { slot - 1 };
            while above != NONE && !flow.dominates(entries[above as usize].site.block, site.block) {
                above = entries[above as usize].above;
            }
            entries[slot as usize] = Posting { site, item, above };
        }
        Postings { starts, entries }
    }

    /// The positions of the entries for `atom` up to `site`.
    fn up_to(&self, atom: Term, site: Site) -> std::ops::Range<usize> {
        let Some(&[start, end]) = self.starts.get(atom.index()..atom.index() + 2) else { return 0..0 };
        let (start, end) = (start as usize, end as usize);
        start..start + self.entries[start..end].partition_point(|entry| entry.site <= site)
    }

    /// The items on every path to `site`, nearest first.
    pub fn dominating<'a>(&'a self, flow: &'a Flow, atom: Term, site: Site) -> impl Iterator<Item = Item> {
        let nearest = self.up_to(atom, site).last().map(|index| &self.entries[index]);
        let chain = std::iter::successors(nearest, |entry| self.entries.get(entry.above as usize));
        chain.skip_while(move |entry| !flow.dominates(entry.site.block, site.block)).map(|entry| entry.item)
    }

    /// Of the last `window` items before `site`, those on some paths to it but not on all.
    pub fn conditional<'a>(
        &'a self,
        flow: &'a Flow,
        atom: Term,
        site: Site,
        window: usize,
    ) -> impl Iterator<Item = Item> {
        let recent = self.entries[self.up_to(atom, site)].iter().rev().take(window);
        recent
            .filter(move |entry| {
                !flow.dominates(entry.site.block, site.block) && flow.may_lead_to(entry.site.block, site.block)
            })
            .map(|entry| entry.item)
    }
}

pub(crate) struct Index {
    pub atoms: Atoms,
    /// Each conjunct of each given.
    pub givens: Postings<Term>,
    pub hazards: Postings<HazardId>,
    /// The first hazard in or after each block.
    pub first_hazards: IndexVec<BlockId, HazardId>,
}

impl Index {
    pub fn new(flow: &Flow, encoding: &Encoding) -> Index {
        let _span = tracing::debug_span!("index").entered();
        let (terms, mut atoms) = (&encoding.terms, Atoms::default());
        let (mut givens, mut hazards, mut conjuncts) = (Vec::new(), Vec::new(), Vec::new());
        let has_conversions = !encoding.ranked.is_empty() && encoding.hazards.iter().any(|it| it.rule.converts_float);
        for &(site, given) in &encoding.givens {
            terms.split_conjuncts(given, &mut conjuncts);
            for conjunct in conjuncts.drain(..) {
                for &atom in atoms.of(terms, conjunct) {
                    let float = encoding.ranked.get(&atom).filter(|_| has_conversions);
                    givens.extend(std::iter::once(&atom).chain(float).map(|&atom| (atom, site, conjunct)));
                }
            }
        }
        for (id, hazard) in encoding.hazards.iter_enumerated() {
            hazards.extend(atoms.of(terms, hazard.undefined).iter().map(|&atom| (atom, hazard.site, id)));
            // A result that is a choice, like that of `abs`, is an atom itself, and so is a converted float.
            let is_atom = |&result: &Term| terms.op(result) == Op::Ite || hazard.rule.converts_float;
            hazards.extend(hazard.result.filter(is_atom).map(|atom| (atom, hazard.site, id)));
        }
        let first_hazard =
            |block| HazardId::new(encoding.hazards.raw.partition_point(|hazard| hazard.site.block < block));
        Index {
            first_hazards: encoding.blocks.indices().map(first_hazard).collect(),
            atoms,
            givens: Postings::new(flow, terms.count(), &givens),
            hazards: Postings::new(flow, terms.count(), &hazards),
        }
    }

    /// Adds the atoms of `term` to `found`, each once.
    pub fn add_atoms(&mut self, terms: &Terms, term: Term, found: &mut AtomList) {
        for &atom in self.atoms.of(terms, term) {
            if !found.contains(&atom) {
                found.push(atom);
            }
        }
    }
}

pub(crate) type AtomList = SmallVec<[Term; 16]>;
