//! Proves two large terms equal by their structure: case by case where one chooses, and part by part where they agree.

use solver_shim::{Op, Term};

use super::contexts::Context;
use super::queries::{Answer, Oracle};
use crate::symbolic::{Atom, Contents, Memory, Node, Space, Substitution};

/// In steps, for a query that is worth asking only if it is easy.
const GLANCE: u64 = 300;
/// How many cases and parts one claim may be taken apart into.
const MOST_PARTS: u32 = 200;

const MOST_CASES: u32 = 16;

/// How two terms that are not the same are related.
enum Likeness {
    /// One of them chooses by this condition.
    Cases(Term),
    /// They are equal if these pairs are.
    Parts(Vec<(Term, Term)>),
    None,
}

struct Comparison<'c, 'a> {
    oracle: &'c mut Oracle,
    space: &'c mut Space<'a>,
    context: Context,
    parts_left: u32,
}

impl Oracle {
    /// Whether `a` and `b` can differ where `premise` holds.
    pub fn distinguish(&mut self, space: &mut Space, context: Context, premise: Term, a: Term, b: Term) -> Answer {
        let differ = space.math.ne(a, b);
        let wrong = space.math.and(premise, differ);
        match self.solve_within(space, context, wrong, GLANCE) {
            Answer::Unknown => {}
            answer => return answer,
        }
        if self.are_built_alike(space, context, premise, a, b) {
            return Answer::Impossible;
        }
        self.solve(space, context, wrong)
    }

    /// Like [`Self::solve`], but first tries a hard condition case by case.
    pub fn solve_by_cases(&mut self, space: &mut Space, context: Context, condition: Term) -> Answer {
        match self.solve_within(space, context, condition, 3 * GLANCE) {
            Answer::Unknown => {}
            answer => return answer,
        }
        let (mut cases, mut left) = (vec![(Term::TRUE, condition)], MOST_CASES);
        while let Some((premise, rest)) = cases.pop() {
            let whole = space.math.and(premise, rest);
            let split = fork(space, rest).filter(|_| left > 0);
            let answer = match split {
                Some(_) if premise == Term::TRUE => Answer::Unknown,
                Some(_) => self.solve_within(space, context, whole, GLANCE / 2),
                None => self.solve(space, context, whole),
            };
            match (answer, split) {
                (Answer::Impossible, _) => {}
                (Answer::Unknown, Some(fork)) => {
                    left -= 1;
                    for value in [Term::TRUE, Term::FALSE] {
                        let (case, mut known) = (space.math.eq(fork, value), Substitution::default());
                        known.bind(fork, value);
                        cases.push((space.math.and(premise, case), known.term(space, rest)));
                    }
                }
                (answer, _) => return answer,
            }
        }
        Answer::Impossible
    }

    /// Whether their structure shows that `a` and `b` are equal where `premise` holds.
    pub fn are_built_alike(&mut self, space: &mut Space, context: Context, premise: Term, a: Term, b: Term) -> bool {
        Comparison { oracle: self, space, context, parts_left: MOST_PARTS }.by_structure(premise, a, b)
    }
}

impl Comparison<'_, '_> {
    fn by_structure(&mut self, premise: Term, a: Term, b: Term) -> bool {
        match likeness(self.space, a, b) {
            Likeness::Cases(condition) => [Term::TRUE, Term::FALSE].into_iter().all(|value| {
                let case = self.space.math.eq(condition, value);
                let (premise, mut known) = (self.space.math.and(premise, case), Substitution::default());
                known.bind(condition, value);
                let [a, b] = [a, b].map(|term| known.term(self.space, term));
                a == b || self.is_impossible(premise, GLANCE) || self.are_equal(premise, a, b, true)
            }),
            Likeness::Parts(pairs) => pairs.into_iter().all(|(a, b)| self.are_equal(premise, a, b, false)),
            Likeness::None => false,
        }
    }

    /// A part may well differ although the whole does not, so less is spent on it.
    fn are_equal(&mut self, premise: Term, a: Term, b: Term, is_whole: bool) -> bool {
        let Some(left) = self.parts_left.checked_sub(1) else { return false };
        self.parts_left = left;
        let differ = self.space.math.ne(a, b);
        let wrong = self.space.math.and(premise, differ);
        match self.oracle.solve_within(self.space, self.context, wrong, GLANCE / 4) {
            Answer::Unknown => {
                self.by_structure(premise, a, b)
                    || self.is_impossible(wrong, if is_whole { 12 * GLANCE } else { 4 * GLANCE })
            }
            answer => matches!(answer, Answer::Impossible),
        }
    }

    fn is_impossible(&mut self, condition: Term, steps: u64) -> bool {
        matches!(self.oracle.solve_within(self.space, self.context, condition, steps), Answer::Impossible)
    }
}

/// The latest condition by which paths were merged into a term, or into a memory that it reads.
fn fork(space: &Space, term: Term) -> Option<Term> {
    let (math, mut latest) = (&space.math, None);
    math.walk(&[term], |inner| match (space.atom(inner), math.operands(inner)) {
        (Some(Atom::Read { memory, address }), _) => {
            let before =
                |it: &Memory| if let Node::Write(write) = space.memories[*it] { Some(write.before) } else { None };
            let bottom = std::iter::successors(Some(*memory), before).last().map(|it| &space.memories[it]);
            latest = latest.max(if let Some(&Node::Choice { condition, .. }) = bottom {
                Some((true, condition))
            } else {
                None
            });
            std::slice::from_ref(address)
        }
        (_, operands) => {
            let is_merge = math.op(inner) == Op::Ite && math.op(operands[0]) == Op::Variable;
            latest = latest.max(is_merge.then(|| (false, operands[0])));
            operands
        }
    });
    latest.map(|pair| pair.1)
}

fn likeness(space: &mut Space, a: Term, b: Term) -> Likeness {
    let math = &mut space.math;
    if let Some(choice) = [a, b].into_iter().filter(|&it| math.op(it) == Op::Ite).max() {
        return Likeness::Cases(math.operands(choice)[0]);
    }
    let (left, right) = (math.sum(a), math.sum(b));
    let [only_left, only_right] = [(&left, &right), (&right, &left)]
        .map(|(own, other)| Vec::from_iter(own.parts.iter().filter(|it| !other.parts.contains(it))));
    if let Some(choice) = only_left.iter().chain(&only_right).find(|part| math.op(part.0) == Op::Ite) {
        return Likeness::Cases(math.operands(choice.0)[0]);
    }
    let mut pairs = Vec::new();
    match (space.atom(a).cloned(), space.atom(b).cloned(), &only_left[..], &only_right[..]) {
        (.., &[&(x, first)], &[&(y, second)])
            if (x, y) != (a, b) && (first, left.constant) == (second, right.constant) =>
        {
            pairs.push((x, y));
        }
        (Some(Atom::Read { memory, address }), Some(Atom::Read { memory: other, address: there }), ..) => {
            pairs.push((address, there));
            if let Some(likeness) = compare_memories(space, memory, other, &mut pairs) {
                return likeness;
            }
        }
        (
            Some(Atom::Apply { function, arguments, memory }),
            Some(Atom::Apply { function: other, arguments: more, memory: too }),
            ..,
        ) if (&function, arguments.len(), memory) == (&other, more.len(), too) => {
            pairs.extend(arguments.iter().copied().zip(more.iter().copied()));
        }
        (None, None, ..) if space.math.op(a) == space.math.op(b) && !space.math.operands(a).is_empty() => {
            let (own, mut others) = (space.math.operands(a), space.math.operands(b).to_vec());
            let commutes = matches!(space.math.op(a), Op::And | Op::Or | Op::Xor | Op::Add | Op::Mul | Op::Eq);
            let is_crossed = |x: Term, y: Term| {
                x == y || space.math.op(x) == space.math.op(y) && space.math.op(own[0]) != space.math.op(others[0])
            };
            if commutes && (is_crossed(own[0], others[1]) || own[1] == others[0]) {
                others.reverse();
            }
            pairs.extend(own.iter().copied().zip(others));
        }
        _ => return Likeness::None,
    }
    pairs.retain(|pair| pair.0 != pair.1);
    let is_sound = pairs.iter().all(|pair| space.math.width(pair.0) == space.math.width(pair.1));
    if is_sound { Likeness::Parts(pairs) } else { Likeness::None }
}

/// Adds the pairs that make two memories equal, or else says what to do instead.
fn compare_memories(space: &Space, mut a: Memory, mut b: Memory, pairs: &mut Vec<(Term, Term)>) -> Option<Likeness> {
    while a != b {
        let (first, second) = match (&space.memories[a], &space.memories[b]) {
            (&Node::Choice { condition, .. }, _) | (_, &Node::Choice { condition, .. }) => {
                return Some(Likeness::Cases(condition));
            }
            (Node::Write(first), Node::Write(second)) => (first, second),
            _ => return Some(Likeness::None),
        };
        pairs.extend([(first.address, second.address), (first.length, second.length)]);
        match (first.contents, second.contents) {
            (Contents::Value(x), Contents::Value(y)) | (Contents::Fill(x), Contents::Fill(y)) => pairs.push((x, y)),
            (x, y) if x == y => {}
            _ => return Some(Likeness::None),
        }
        (a, b) = (first.before, second.before);
    }
    None
}
