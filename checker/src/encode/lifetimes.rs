//! When memory stops being valid: `free`, `realloc`, and the end of a scope.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use solver_shim::{Op as TermOp, Term};
use stack_ir::{BlockId, Idiom, Value};

use super::builder::Builder;
use super::encoding::Encoding;
use super::history::Change;
use super::objects::{ObjectId, Place, Storage};
use super::site::Site;
use crate::effects::Family;
use crate::rules::{Rule, access, library, lifetime};

/// How many of the latest releases of its own pointer a use is compared with, and how many of any.
const RECENT_RELEASES: usize = 12;
/// How many of a loop's variables tell a later round from the first.
const MOST_COUNTERS: usize = 4;
/// Through how many joins a pointer is followed to a compound literal.
const DEEPEST_CHOICE: u32 = 6;

const NOWHERE: Place = Place { root: Term::FALSE, object: None, offset: Term::FALSE, size: None };

#[derive(Default)]
pub(super) struct Lifetimes {
    releases: Vec<Release>,
    /// The indices of the releases of each pointer.
    by_root: FxHashMap<Term, Vec<usize>>,
    /// Of those that another pointer may turn out to be about.
    aliasing: Vec<usize>,
    frees: bool,
    /// The call that made each block, if it is the library's.
    pub allocations: FxHashMap<ObjectId, (Value, Family)>,
    /// The stack slots whose scope has ended, and where.
    ended: FxHashMap<ObjectId, (BlockId, Value)>,
}

struct Release {
    call: Value,
    site: Site,
    root: Term,
    ending: Ending,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Freed,
    /// A stream, which need not be on the heap.
    Closed,
    /// By `realloc`, unless this result is null.
    ReplacedBy(Term),
    /// By a smart pointer or a container.
    Disowned,
    /// Not memory, but an iterator's position.
    Erased,
}

impl Lifetimes {
    pub fn has_releases(&self) -> bool {
        self.frees
    }

    pub fn change_scope(&mut self, builder: &mut Builder, slot: Value, starts: bool) {
        let Some(object) = builder.term(slot).and_then(|address| builder.place(address, None).object) else { return };
        if starts {
            self.ended.remove(&object);
            builder.record(Change::Reset(object));
        } else {
            self.ended.insert(object, (builder.site.block, builder.current));
        }
    }

    pub fn release(&mut self, builder: &mut Builder, pointer: Value, ending: Ending) {
        let Some(term) = builder.term(pointer) else { return };
        let (place, is_live) = (builder.place(term, None), builder.out.terms.is_nonzero(term));
        let not_allocated = match builder.object(place).map(|object| object.storage) {
            // A virtual destructor finds the whole object, and may have an `operator delete` of its own.
            _ if ending == Ending::Closed || builder.unit.function.values[builder.current].idiom == Idiom::Deletes => {
                Term::FALSE
            }
            Some(Storage::Heap) => builder.out.terms.is_nonzero(place.offset),
            Some(Storage::Stack { .. } | Storage::Static { .. }) => Term::TRUE,
            None => Term::FALSE,
        };
        builder.hazard(&lifetime::FREE_OF_NON_ALLOCATION, pointer, not_allocated, &[term]);
        let family = builder.unit.effects(builder.current).and_then(|effects| effects.family);
        if let Some((own, allocation)) = family.zip(place.object.and_then(|id| self.allocations.get(&id)))
            && own != allocation.1
            && let Some(hazard) = builder.hazard(&lifetime::WRONG_RELEASE, pointer, is_live, &[term])
        {
            hazard.release = Some(allocation.0);
        }
        builder.hazard(&access::UNINITIALISED, pointer, builder.unset[pointer], &[term]);
        match ending {
            // Closing a null stream is undefined too.
            Ending::Closed if builder.need.is_none() => {
                self.require_unreleased(builder, None, pointer, place, Term::TRUE)
            }
            Ending::Closed => self.require_unreleased(builder, None, pointer, place, is_live),
            _ => self.require_unreleased(builder, Some(&lifetime::DOUBLE_FREE), pointer, place, is_live),
        }
        if matches!(ending, Ending::Freed | Ending::Closed) {
            forbid_next_round(builder, pointer, place.root, is_live, ending);
        }
        self.frees = true;
        self.record(builder, place.root, ending, true);
    }

    /// An ending that only uses of the very same pointer or position are compared with.
    pub fn end(&mut self, builder: &mut Builder, pointer: Term, ending: Ending) {
        let root = if ending == Ending::Erased { pointer } else { builder.place(pointer, None).root };
        self.frees |= builder.object(builder.out.behind.objects.derivation(root).unwrap_or(NOWHERE)).is_some();
        self.record(builder, root, ending, false);
    }

    fn record(&mut self, builder: &Builder, root: Term, ending: Ending, may_alias: bool) {
        if builder.out.terms.as_constant(root).is_none() {
            self.by_root.entry(root).or_default().push(self.releases.len());
            self.aliasing.extend(may_alias.then_some(self.releases.len()));
            self.releases.push(Release { call: builder.current, site: builder.site, root, ending });
        }
    }

    pub fn revive(&mut self, position: Term) {
        self.by_root
            .entry(position)
            .and_modify(|own| own.retain(|&index| self.releases[index].ending != Ending::Erased));
    }

    pub fn require_unerased(&self, builder: &mut Builder, subject: Value, position: Term) {
        let place = Place { root: position, ..NOWHERE };
        self.require_unreleased(builder, Some(&library::ERASED_ITERATOR), subject, place, Term::TRUE);
    }

    /// The hazards of using the memory at `place`, if `touches` holds.
    pub fn require_live(&self, builder: &mut Builder, subject: Value, place: Place, touches: Term) {
        if !builder.unit.function.literals.is_empty() {
            require_in_block(builder, subject, place.root, touches);
        }
        match place.object.and_then(|object| self.ended.get(&object)) {
            Some(&(block, end)) if builder.unit.flow.dominates(block, builder.site.block) => {
                if let Some(hazard) = builder.hazard(&lifetime::USE_AFTER_SCOPE, subject, touches, &[place.root]) {
                    hazard.release = Some(end);
                }
            }
            _ => self.require_unreleased(builder, None, subject, place, touches),
        }
    }

    fn require_unreleased(
        &self,
        builder: &mut Builder,
        rule: Option<&'static Rule>,
        subject: Value,
        place: Place,
        applies: Term,
    ) {
        let (flow, here, root) = (builder.unit.flow, builder.site.block, place.root);
        let latest = |all: &[usize]| SmallVec::from_slice(&all[all.len().saturating_sub(RECENT_RELEASES)..]);
        let is_position = rule.is_some_and(|rule| rule.is(&library::ERASED_ITERATOR));
        let mut indices: SmallVec<[usize; 2 * RECENT_RELEASES]> =
            latest(if is_position { &[] } else { &self.aliasing });
        indices.extend(self.by_root.get(&root).into_iter().flat_map(|own| latest(own)));
        indices.sort_unstable();
        indices.dedup();
        let releases = indices.into_iter().map(|index| &self.releases[index]);
        for release in releases.filter(|release| is_position == (release.ending == Ending::Erased)) {
            // A pointer that got its value after the release may point to a later allocation at the same address.
            let may_be_same = || {
                flow.dominates(release.site.block, here)
                    && builder.out.born(root) < release.site
                    && place.object.is_none()
                    && builder.out.terms.width(root) == builder.out.terms.width(release.root)
            };
            if !flow.may_lead_to(release.site.block, here) || (root != release.root && !may_be_same()) {
                continue;
            }
            let Some(released) = builder.out.guard(flow, release.site.block, here) else { continue };
            let terms = &mut builder.out.terms;
            let (succeeds, of_use) = match release.ending {
                Ending::Freed => (None, &lifetime::USE_AFTER_FREE),
                Ending::Disowned | Ending::Erased => (None, &lifetime::USE_AFTER_OWNER),
                Ending::Closed => (None, &lifetime::USE_AFTER_CLOSE),
                Ending::ReplacedBy(block) => (Some(terms.is_nonzero(block)), &lifetime::USE_AFTER_REALLOC),
            };
            let parts = [applies, released, succeeds.unwrap_or(Term::TRUE)];
            let undefined = parts.into_iter().fold(terms.eq(root, release.root), |all, part| terms.and(all, part));
            let other = succeeds.filter(|_| root == release.root).unwrap_or(release.root);
            if let Some(hazard) = builder.hazard(rule.unwrap_or(of_use), subject, undefined, &[root, other]) {
                hazard.release = Some(release.call);
            }
        }
    }
}

/// A loop that releases the same pointer in each round must not have a second.
fn forbid_next_round(builder: &mut Builder, pointer: Value, root: Term, is_live: Term, ending: Ending) {
    let (flow, here, out) = (builder.unit.flow, builder.site.block, &mut builder.out);
    let Some(id) = flow.nodes[here].innermost_loop.filter(|&id| out.is_invariant(flow, id, root)) else { return };
    let is_passed = |latch| out.guard(flow, here, latch).is_some_and(|guard| out.is_invariant(flow, id, guard));
    if !flow.latches(flow.loops[id].header).all(is_passed) {
        return;
    }
    let has_moved = out.variables[id].iter().take(MOST_COUNTERS).fold(Term::FALSE, |any, variable| {
        let differs = out.terms.ne(*variable, out.recurrences[variable].initial);
        out.terms.or(any, differs)
    });
    let (undefined, call) = (out.terms.and(is_live, has_moved), builder.current);
    let rule = if ending == Ending::Closed { &lifetime::USE_AFTER_CLOSE } else { &lifetime::DOUBLE_FREE };
    if let Some(hazard) = builder.hazard(rule, pointer, undefined, &[root, root]) {
        hazard.release = Some(call);
    }
}

/// Code that stands after the block of a compound literal must not use it.
fn require_in_block(builder: &mut Builder, subject: Value, root: Term, touches: Term) {
    let function = builder.unit.function;
    let Some(here) = function.own_position(builder.current) else { return };
    let ended = function.literals.iter().filter(|literal| literal.end.file == here.file && literal.end < here);
    let ended: Vec<(Term, Value)> = ended.filter_map(|it| Some((builder.out.values[it.slot]?, it.made))).collect();
    let mut made = None;
    let points_there = leads_to(&mut builder.out, root, DEEPEST_CHOICE, &mut |address| {
        ended.iter().find(|literal| literal.0 == address).inspect(|literal| _ = made.get_or_insert(literal.1)).is_some()
    });
    let undefined = builder.out.terms.and(touches, points_there);
    if let Some(hazard) = builder.hazard(&lifetime::USE_AFTER_BLOCK, subject, undefined, &[root]) {
        hazard.release = made;
    }
}

/// When `pointer` is chosen to point into an object whose address is wanted.
fn leads_to(out: &mut Encoding, pointer: Term, depth: u32, is_wanted: &mut impl FnMut(Term) -> bool) -> Term {
    let root = out.behind.objects.derivation(pointer).map_or(pointer, |place| place.root);
    match (out.terms.op(root), out.terms.operands(root)) {
        (TermOp::Ite, &[condition, a, b]) if depth > 0 => {
            let [a, b] = [a, b].map(|arm| leads_to(out, arm, depth - 1, is_wanted));
            out.terms.ite(condition, a, b)
        }
        _ if is_wanted(root) => Term::TRUE,
        _ => Term::FALSE,
    }
}
