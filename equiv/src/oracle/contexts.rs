//! What is known at each point of the proof. Where ways meet, the facts of each hold if that way was taken.

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashSet;
use solver_shim::Term;

use crate::symbolic::Algebra;

define_index_type! { pub struct Context = u32; }

#[derive(Default)]
pub struct Contexts {
    points: IndexVec<Context, Point>,
    /// Facts that are costly and seldom needed.
    pub minor: FxHashSet<Term>,
}

struct Point {
    /// One of these was reached before. They gain no more facts.
    parents: Vec<Context>,
    dominator: Option<Context>,
    /// A variable that is true in the runs that come here, or else `TRUE`.
    reached: Term,
    facts: Vec<Term>,
}

impl Contexts {
    pub fn add(&mut self, parents: Vec<Context>, reached: Term) -> Context {
        let meet = |a: Option<Context>, b: Option<Context>| {
            let (mut a, mut b) = (a?, b?);
            while a != b {
                (a, b) = (self.points[a.max(b)].dominator?, a.min(b));
            }
            Some(a)
        };
        let dominator = parents.iter().copied().map(Some).reduce(meet).flatten();
        self.points.push(Point { parents, dominator, reached, facts: Vec::new() })
    }

    pub fn assume(&mut self, math: &Algebra, context: Context, fact: Term) {
        math.split_conjuncts(fact, &mut self.points[context].facts);
    }

    pub fn reached(&self, context: Context) -> Term {
        self.points[context].reached
    }

    /// Those that it adds to its parents'.
    pub fn own_facts(&self, context: Context) -> &[Term] {
        &self.points[context].facts
    }

    /// All that holds in the runs that reach a context, the latest first, with the minor facts apart.
    pub fn facts(&self, math: &mut Algebra, context: Context) -> [Vec<Term>; 2] {
        let (mut facts, mut seen) = ([Vec::new(), Vec::new()], FxHashSet::default());
        let (mut pending, mut dominator) = (std::collections::BTreeSet::from([context]), Some(context));
        while let Some(next) = pending.pop_last() {
            let point = &self.points[next];
            let is_sure = dominator == Some(next);
            let came_here = math.any(point.parents.iter().map(|&parent| self.points[parent].reached));
            let own = point.facts.iter().rev().copied().chain((!point.parents.is_empty()).then_some(came_here));
            for fact in own.chain([point.reached]) {
                let list = &mut facts[usize::from(self.minor.contains(&fact))];
                let fact = if is_sure { fact } else { math.implies(point.reached, fact) };
                list.extend((fact != Term::TRUE && seen.insert(fact)).then_some(fact));
            }
            dominator = if is_sure { point.dominator } else { dominator };
            pending.extend(&point.parents);
        }
        facts
    }
}
