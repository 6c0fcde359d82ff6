//! The term store. Equal terms have equal ids, and operands have smaller ids than their users.

use std::collections::BinaryHeap;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use crate::bounds::Bounds;
use crate::op::Op;
use crate::semantics::mask;

/// The widest term, in bits.
pub const MAX_WIDTH: u32 = 128;

/// A term in one [`Terms`] store. Older terms compare less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);

    /// A dense number, for side tables.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Node {
    op: Op,
    width: u8,
    operands: [Term; 3],
}

/// Two words are hashed faster than five fields.
impl Hash for Node {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let [a, b, c] = self.operands.map(|operand| u64::from(operand.0));
        hasher.write_u64(a << 32 | b);
        hasher.write_u64(c << 16 | u64::from(self.width) << 8 | self.op as u64);
    }
}

/// Owns terms. Constructors fold constants, and anything that value ranges alone decide.
pub struct Terms {
    nodes: Vec<Node>,
    bounds: Vec<Bounds>,
    shared: FxHashMap<Node, Term>,
    constants: FxHashMap<(u32, u128), Term>,
}

impl Default for Terms {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl Terms {
    pub fn with_capacity(terms: usize) -> Self {
        let mut store = Terms {
            nodes: Vec::with_capacity(terms),
            bounds: Vec::with_capacity(terms),
            shared: FxHashMap::with_capacity_and_hasher(terms / 2, Default::default()),
            constants: FxHashMap::with_capacity_and_hasher(terms.min(50), Default::default()),
        };
        store.constant(1, 0);
        store.constant(1, 1);
        store
    }

    /// How many terms exist. Every later term has at least this index.
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    /// The terms from index `first` on, oldest first.
    pub fn since(&self, first: usize) -> impl Iterator<Item = Term> + use<> {
        (first as u32..self.nodes.len() as u32).map(Term)
    }

    /// The low `width` bits of `value`.
    pub fn constant(&mut self, width: u32, value: u128) -> Term {
        let value = value & mask(width);
        if let Some(&term) = self.constants.get(&(width, value)) {
            return term;
        }
        let term = self.leaf(Op::Constant, width, Bounds::exactly(width, value));
        self.constants.insert((width, value), term);
        term
    }

    /// A new unknown.
    pub fn variable(&mut self, width: u32) -> Term {
        self.leaf(Op::Variable, width, Bounds::any(width))
    }

    /// A new unknown whose unsigned value lies in `low..=high`.
    pub fn variable_in(&mut self, width: u32, low: u128, high: u128) -> Term {
        assert!(low <= high && high <= mask(width), "empty range");
        self.leaf(Op::Variable, width, Bounds::from_unsigned(width, low, high))
    }

    #[inline]
    pub fn op(&self, term: Term) -> Op {
        self.nodes[term.index()].op
    }

    #[inline]
    pub fn width(&self, term: Term) -> u32 {
        self.nodes[term.index()].width.into()
    }

    #[inline]
    pub fn operands(&self, term: Term) -> &[Term] {
        let node = &self.nodes[term.index()];
        &node.operands[..node.op.arity()]
    }

    /// A range that holds the term's value under every assignment.
    #[inline]
    pub fn bounds(&self, term: Term) -> &Bounds {
        &self.bounds[term.index()]
    }

    #[inline]
    pub fn as_constant(&self, term: Term) -> Option<u128> {
        (self.op(term) == Op::Constant).then(|| self.bounds(term).unsigned.0)
    }

    /// Visits each term under `roots` once, newest first. `visit` returns the operands to go on with.
    pub fn walk<'a>(&'a self, roots: &[Term], mut visit: impl FnMut(Term) -> &'a [Term]) {
        let mut pending = BinaryHeap::with_capacity(roots.len() + 16);
        pending.extend(roots);
        let mut last = None;
        while let Some(term) = pending.pop() {
            if last.replace(term) != Some(term) {
                pending.extend(visit(term));
            }
        }
    }

    /// Appends the conjuncts of `condition` to `parts`, each once.
    pub fn split_conjuncts(&self, condition: Term, parts: &mut Vec<Term>) {
        match self.op(condition) {
            _ if condition == Term::TRUE => {}
            Op::And => self.walk(&[condition], |term| {
                if self.op(term) == Op::And {
                    return self.operands(term);
                }
                parts.push(term);
                &[]
            }),
            _ => parts.push(condition),
        }
    }

    /// `term` with each `(old, new)` pair applied at once.
    pub fn substitute(&mut self, term: Term, pairs: &[(Term, Term)]) -> Term {
        let Some(oldest) = pairs.iter().map(|pair| pair.0).min() else { return term };
        let mut replaced: FxHashMap<Term, Term> = pairs.iter().copied().collect();
        let mut users = Vec::new();
        self.walk(&[term], |inner| {
            if inner < oldest || replaced.contains_key(&inner) || self.op(inner).arity() == 0 {
                return &[];
            }
            users.push(inner);
            self.operands(inner)
        });
        for &user in users.iter().rev() {
            let Node { op, width, operands } = self.nodes[user.index()];
            let operands = operands.map(|operand| replaced.get(&operand).copied().unwrap_or(operand));
            let rebuilt = self.apply(op, width.into(), &operands[..op.arity()]);
            replaced.insert(user, rebuilt);
        }
        replaced.get(&term).copied().unwrap_or(term)
    }

    /// Builds a term without rewriting it; a term with one possible value still becomes a constant.
    pub(crate) fn intern(&mut self, op: Op, width: u32, operands: [Term; 3]) -> Term {
        let node = Node { op, width: width as u8, operands };
        if let Some(&term) = self.shared.get(&node) {
            return term;
        }
        let inputs = operands.map(|operand| self.bounds(operand));
        let bounds = Bounds::of(op, width, self.width(operands[0]), inputs);
        if let Some(value) = bounds.only_value() {
            return self.constant(width, value);
        }
        let term = self.push(node, bounds);
        self.shared.insert(node, term);
        term
    }

    fn leaf(&mut self, op: Op, width: u32, bounds: Bounds) -> Term {
        assert!((1..=MAX_WIDTH).contains(&width), "unsupported width {width}");
        self.push(Node { op, width: width as u8, operands: [Term::FALSE; 3] }, bounds)
    }

    fn push(&mut self, node: Node, bounds: Bounds) -> Term {
        self.nodes.push(node);
        self.bounds.push(bounds);
        Term(self.nodes.len() as u32 - 1)
    }
}
