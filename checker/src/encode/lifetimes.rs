//! When memory stops being valid: `free`, `realloc`, and the end of a scope.

use rustc_hash::FxHashMap;
use solver_shim::Term;

use super::{Change, Encoder, Meaning, Object, Source, Storage};
use crate::ir::{BlockId, Operator, Value};
use crate::rules::{self, Rule};

/// How many of the latest releases a use is compared with.
const RECENT_RELEASES: usize = 12;

#[derive(Default)]
pub(super) struct Lifetimes {
    releases: Vec<Release>,
    /// The stack slots whose scope has ended, and where.
    ended: FxHashMap<Term, (BlockId, Value)>,
}

#[derive(Clone, Copy)]
struct Release {
    call: Value,
    block: BlockId,
    root: Term,
    /// When the call releases the memory; `None` if it always does.
    succeeds: Option<Term>,
    /// A pointer with a newer term than this may point to a later allocation at the same address.
    terms_before: usize,
}

impl Lifetimes {
    pub fn has_releases(&self) -> bool {
        !self.releases.is_empty()
    }
}

impl Encoder<'_> {
    pub(super) fn change_scope(&mut self, slot: Value, starts: bool) -> Option<Term> {
        let root = self.term(slot)?;
        if starts {
            self.lifetimes.ended.remove(&root);
            self.record(Change::Reset(root));
        } else {
            self.lifetimes.ended.insert(root, (self.site.block, self.current));
        }
        None
    }

    /// A new allocation whose size is the product of `factors`, if there are any. Two are `calloc`'s, which clears it.
    pub(super) fn allocate(&mut self, factors: impl ExactSizeIterator<Item = Option<Value>>) -> Option<Term> {
        let width = self.unit.function.values[self.current].ty.width()?;
        let (mut size, is_cleared) = (None, factors.len() == 2);
        for factor in factors {
            let factor = self.term(factor?)?;
            let factor = self.out.terms.resize_unsigned(factor, width);
            size = Some(size.map_or(factor, |size| self.out.terms.binary(Operator::Mul, size, factor)));
        }
        let address = self.unknown(width, Meaning::Choice);
        self.out
            .behind
            .objects
            .insert(address, Object { storage: Storage::Heap, size, alignment: u64::from(width / 8), exposed: None });
        if let Some(length) = size.filter(|_| is_cleared) {
            let place = self.place(address, None);
            self.write(place, Source::Fill { byte: Term::FALSE, length });
        }
        Some(address)
    }

    /// Releases `pointer`. For `realloc`, returns the new block.
    pub(super) fn release(&mut self, pointer: Value, reallocates: bool) -> Option<Term> {
        let term = self.term(pointer)?;
        let (place, is_live) = (self.place(term, None), self.out.terms.is_nonzero(term));
        let not_allocated = match self.object(place.root).map(|object| object.storage) {
            Some(Storage::Heap) => self.out.terms.is_nonzero(place.offset),
            Some(_) => Term::TRUE,
            None => Term::FALSE,
        };
        self.hazard(&rules::FREE_OF_NON_ALLOCATION, pointer, not_allocated, &[term]);
        self.hazard(&rules::UNINITIALISED, pointer, self.unset[pointer], &[term]);
        self.require_unreleased(Some(&rules::DOUBLE_FREE), pointer, place.root, is_live);

        let terms_before = self.out.terms.count();
        let replacement = reallocates.then(|| self.allocate(std::iter::empty())).flatten();
        let succeeds = replacement.map(|replacement| self.out.terms.is_nonzero(replacement));
        if self.out.terms.as_constant(place.root).is_none() {
            let (call, block) = (self.current, self.site.block);
            self.lifetimes.releases.push(Release { call, block, root: place.root, succeeds, terms_before });
        }
        replacement
    }

    /// The hazards of using the memory behind `root`, if `touches` holds.
    pub(super) fn require_live(&mut self, subject: Value, root: Term, touches: Term) {
        match self.lifetimes.ended.get(&root) {
            Some(&(block, end)) if self.unit.flow.dominates(block, self.site.block) => {
                if let Some(hazard) = self.hazard(&rules::USE_AFTER_SCOPE, subject, touches, &[root]) {
                    hazard.release = Some(end);
                }
            }
            _ => self.require_unreleased(None, subject, root, touches),
        }
    }

    fn require_unreleased(&mut self, rule: Option<&'static Rule>, subject: Value, root: Term, applies: Term) {
        let (flow, here, count) = (self.unit.flow, self.site.block, self.lifetimes.releases.len());
        for index in count.saturating_sub(RECENT_RELEASES)..count {
            let release = self.lifetimes.releases[index];
            let may_be_same = || {
                flow.dominates(release.block, here)
                    && root.index() < release.terms_before
                    && self.object(root).is_none()
                    && self.out.terms.width(root) == self.out.terms.width(release.root)
            };
            if !flow.may_lead_to(release.block, here) || (root != release.root && !may_be_same()) {
                continue;
            }
            let Some(released) = self.out.guard(flow, release.block, here) else { continue };
            let terms = &mut self.out.terms;
            let parts = [applies, released, release.succeeds.unwrap_or(Term::TRUE)];
            let undefined = parts.into_iter().fold(terms.eq(root, release.root), |all, part| terms.and(all, part));
            let rule = rule.unwrap_or(if release.succeeds.is_some() {
                &rules::USE_AFTER_REALLOC
            } else {
                &rules::USE_AFTER_FREE
            });
            let other = release.succeeds.filter(|_| root == release.root).unwrap_or(release.root);
            if let Some(hazard) = self.hazard(rule, subject, undefined, &[root, other]) {
                hazard.release = Some(release.call);
            }
        }
    }
}
