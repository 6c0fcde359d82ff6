//! Terms and memories as text, for the log. What lies deep is named by its number.

use solver_shim::{Op, Term, to_signed};

use super::memory::{Contents, Memory, Node};
use super::space::{Atom, Space};

const DEPTH: u32 = 7;

impl Space<'_> {
    pub fn show(&self, term: Term) -> String {
        show_term(self, term, DEPTH)
    }

    pub fn show_memory(&self, memory: Memory) -> String {
        show_memory(self, memory, DEPTH)
    }
}

fn show_term(space: &Space, term: Term, depth: u32) -> String {
    let (math, width) = (&space.math, space.math.width(term));
    let list = |terms: &[Term]| Vec::from_iter(terms.iter().map(|&it| show_term(space, it, depth - 1))).join(" ");
    match (math.as_constant(term), space.atom(term), math.op(term)) {
        (Some(bit), ..) if width == 1 => (bit == 1).to_string(),
        (Some(value), ..) => to_signed(width, value).to_string(),
        (_, Some(Atom::Address(id)), _) => format!("@{}", id.index()),
        (_, None, Op::Variable) => format!("v{}", term.index()),
        _ if depth == 0 => format!("#{}", term.index()),
        (_, Some(&Atom::Read { memory, address }), _) => format!("m{}[{}]:{width}", memory.index(), list(&[address])),
        (_, Some(Atom::Apply { function, arguments, .. }), _) => format!("({function:?} {})", list(arguments)),
        (.., op @ (Op::ZeroExtend | Op::SignExtend | Op::Truncate)) => {
            format!("({op:?}{width} {})", list(math.operands(term)))
        }
        (.., op) => format!("({op:?} {})", list(math.operands(term))),
    }
}

fn show_memory(space: &Space, memory: Memory, depth: u32) -> String {
    let term = |term| show_term(space, term, DEPTH / 2 + 1);
    match space.memories[memory] {
        Node::Choice { condition, then, otherwise } if depth > 0 => {
            let [then, otherwise] = [then, otherwise].map(|arm| show_memory(space, arm, depth / 2));
            format!("(if {} then {then} else {otherwise})", term(condition))
        }
        Node::Write(write) if depth > 0 => {
            let contents = match write.contents {
                Contents::Value(value) => term(value),
                Contents::Fill(byte) => format!("all {}", term(byte)),
                Contents::Copy { source, from } => format!("m{}[{}..]", source.index(), term(from)),
            };
            let before = show_memory(space, write.before, depth - 1);
            format!("{before}; [{}; {}] = {contents}", term(write.address), term(write.length))
        }
        _ => format!("m{}", memory.index()),
    }
}
