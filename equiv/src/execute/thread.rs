//! The state of one version at one place.

use index_vec::IndexVec;
use solver_shim::Term;
use stack_ir::Value;

use super::setting::Region;
use crate::program::Place;
use crate::symbolic::{Algebra, Memory, Space};

#[derive(Clone, PartialEq, Eq)]
pub struct Thread {
    pub place: Place,
    /// When it gets here from the start of the step.
    pub guard: Guard,
    /// The live values, in order.
    pub registers: Vec<(Value, Register)>,
    pub memory: IndexVec<Region, Memory>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Register {
    pub bits: Term,
    /// When it is poison or uninitialised.
    pub poison: Term,
}

impl Register {
    pub fn of(bits: Term) -> Register {
        Register { bits, poison: Term::FALSE }
    }

    pub fn choose(math: &mut Algebra, condition: Term, a: Register, b: Register) -> Register {
        Register { bits: math.ite(condition, a.bits, b.bits), poison: math.ite(condition, a.poison, b.poison) }
    }
}

impl Thread {
    pub fn register(&self, value: Value) -> Option<Register> {
        self.registers.binary_search_by_key(&value, |pair| pair.0).ok().map(|at| self.registers[at].1)
    }

    pub fn set(&mut self, value: Value, register: Register) {
        match self.registers.binary_search_by_key(&value, |pair| pair.0) {
            Ok(at) => self.registers[at].1 = register,
            Err(at) => self.registers.insert(at, (value, register)),
        }
    }

    /// For threads at one place.
    pub fn merge(space: &mut Space, threads: &[&Thread], guard: Guard, selector: &Selector) -> Thread {
        let merge_register = |&(value, _): &(Value, Register)| {
            let ways: Vec<Register> = threads.iter().map(|thread| thread.register(value)).collect::<Option<_>>()?;
            Some((value, selector.select(&ways, &mut |it, a, b| Register::choose(&mut space.math, it, a, b))))
        };
        let registers = threads[0].registers.iter().filter_map(merge_register).collect();
        let merge_region = |region: Region| {
            let ways = Vec::from_iter(threads.iter().map(|thread| thread.memory[region]));
            selector.select(&ways, &mut |it, a, b| space.choose(it, a, b))
        };
        let memory = threads[0].memory.indices().map(merge_region).collect();
        Thread { place: threads[0].place, guard, registers, memory }
    }
}

/// The conditions of the branches taken, each with the conjunction up to it.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Guard(Vec<(Term, Term)>);

/// Tells which of several ways was taken, if any was, by the conditions at which they parted.
pub enum Selector {
    Way(usize),
    Fork(Term, Box<Selector>, Box<Selector>),
}

impl Guard {
    pub fn term(&self) -> Term {
        self.0.last().map_or(Term::TRUE, |last| last.1)
    }

    pub fn and(&self, math: &mut Algebra, condition: Term) -> Guard {
        let (mut guard, opposite) = (self.clone(), math.not(condition));
        if self.0.iter().any(|pair| pair.0 == opposite) {
            guard.0.push((Term::FALSE, Term::FALSE));
        } else if condition != Term::TRUE && self.0.iter().all(|pair| pair.0 != condition) {
            guard.0.push((condition, math.and(self.term(), condition)));
        }
        guard
    }

    /// For one way or more, which exclude each other.
    pub fn merge(math: &mut Algebra, ways: &[&Guard]) -> (Guard, Selector) {
        let is_shared = |&depth: &usize| ways.iter().all(|way| way.0.get(depth) == ways[0].0.get(depth));
        let depth = (0..ways[0].0.len()).take_while(is_shared).count();
        let (rest, selector) = Guard::part(math, ways, &Vec::from_iter(0..ways.len()), depth);
        (Guard(ways[0].0[..depth].to_vec()).and(math, rest), selector)
    }

    /// For ways that agree up to `depth`: when one of them is taken, and which.
    fn part(math: &mut Algebra, ways: &[&Guard], group: &[usize], depth: usize) -> (Term, Selector) {
        let next = |way: usize| ways[way].0.get(depth).map(|pair| pair.0);
        if let Some(&way) = group.iter().find(|&&way| next(way).is_none()) {
            return (Term::TRUE, Selector::Way(way));
        }
        let condition = next(group[0]).expect("no way ends here");
        let (same, others): (Vec<usize>, Vec<usize>) = group.iter().partition(|&&way| next(way) == Some(condition));
        let (inner, then) = Guard::part(math, ways, &same, depth + 1);
        let (taken, opposite) = (math.and(condition, inner), math.not(condition));
        if others.is_empty() {
            (taken, then)
        } else if others.iter().all(|&way| next(way) == Some(opposite)) {
            let (other, otherwise) = Guard::part(math, ways, &others, depth + 1);
            (math.ite(condition, inner, other), Selector::Fork(condition, then.into(), otherwise.into()))
        } else {
            let (other, otherwise) = Guard::part(math, ways, &others, depth);
            (math.or(taken, other), Selector::Fork(taken, then.into(), otherwise.into()))
        }
    }
}

impl Selector {
    pub fn select<T: Copy>(&self, of_way: &[T], choose: &mut impl FnMut(Term, T, T) -> T) -> T {
        match self {
            Selector::Way(way) => of_way[*way],
            Selector::Fork(condition, then, otherwise) => {
                let (then, otherwise) = (then.select(of_way, choose), otherwise.select(of_way, choose));
                choose(*condition, then, otherwise)
            }
        }
    }
}
