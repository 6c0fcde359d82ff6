//! The state of a run within a block, and what all instructions need of it.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use solver_shim::Term;
use stack_ir::{Op, Value};
use stack_kinds::Kind;

use super::ledger::{Engine, Ledger, Obligation, Rigour};
use super::setting::{Region, Setting, Side};
use super::thread::Register;
use crate::pair::{Change, Origin};
use crate::program::Program;
use crate::symbolic::{Algebra, Memory};

pub struct Machine<'r, 'a> {
    pub engine: &'r mut Engine<'a>,
    pub ledger: &'r mut Ledger,
    pub setting: &'r Setting<'a>,
    pub program: &'r Program<'a>,
    pub side: Side,
    pub registers: FxHashMap<Value, Register>,
    pub memory: IndexVec<Region, Memory>,
    pub guard: Term,
    /// The instruction that is running.
    pub site: Value,
    /// Those of the first version, which the ledger's context has too.
    pub facts: Vec<Term>,
}

/// A call that both versions must make.
#[derive(Clone)]
pub struct Event {
    pub site: Value,
    /// The name of the callee, or of what it does. If it is empty, the first argument is the callee.
    pub name: String,
    pub arguments: Vec<Register>,
    pub reads: bool,
    pub writes: bool,
    pub returns: bool,
    /// Whether it frees its first argument.
    pub frees: bool,
    /// What tells whether the callee threw, if the function goes on then.
    pub threw: Option<Value>,
}

/// Why an instruction cannot be modelled.
pub type Unmodelled = String;

impl Machine<'_, '_> {
    pub fn math(&mut self) -> &mut Algebra {
        &mut self.engine.space.math
    }

    pub fn operand(&mut self, index: usize) -> Register {
        let operand = self.program.function.operands(self.site)[index];
        self.value(self.program.function.definition(operand), self.program.width(operand).unwrap_or(1))
    }

    /// An operand that makes the program undefined if it is poison.
    pub fn sure_operand(&mut self, index: usize) -> Term {
        let Register { bits, poison } = self.operand(index);
        self.forbid(poison, "the second version may use poison or an uninitialised value");
        bits
    }

    /// `width` is for a value that has no type of its own.
    pub fn value(&mut self, value: Value, width: u32) -> Register {
        let (function, space) = (&self.program.function, &mut self.engine.space);
        Register::of(match function.op(value) {
            Op::Constant { low, high } => space.math.constant(width, u128::from(high) << 64 | u128::from(low)),
            Op::Global { id, offset } => space.math.offset(self.setting.globals[&(self.side, id)].0, offset as u128),
            Op::Slot { .. } => space.objects[self.setting.slots[&(self.side, value)].0].address,
            Op::Argument => {
                let index = function.arguments.iter().position(|&argument| argument == value);
                self.setting.arguments[index.expect("an argument is listed")]
            }
            Op::Uninitialised | Op::Undef | Op::Poison => {
                let bits = space.math.variable(width);
                let counts = self.counts(Kind::Uninitialized, "no uninitialised value is used");
                return Register { bits, poison: if counts { Term::TRUE } else { Term::FALSE } };
            }
            _ => return self.registers[&value],
        })
    }

    /// Whether undefined behaviour of this kind here is assumed away in the first version, or sought in the second.
    pub fn counts(&mut self, kind: Kind, message: &'static str) -> bool {
        match self.side {
            Side::First => {
                let own = || self.program.version.module.symbols.definition(self.program.function.id()).position;
                self.engine.assumptions.allows(
                    kind,
                    self.program.function.values[self.site].position.or_else(own),
                    message,
                )
            }
            Side::Second => {
                self.is_audited()
                    || self.engine.rigour == Rigour::Safety
                        && matches!(kind, Kind::DivisionByZero | Kind::OversizedShift)
            }
        }
    }

    /// Whether this is a second version whose every undefined operation is sought.
    pub fn is_audited(&self) -> bool {
        (self.side, self.setting.change, self.engine.rigour) == (Side::Second, Change::Edit, Rigour::Safety)
    }

    /// The instruction is undefined if `wrong` holds.
    pub fn hazard(&mut self, kind: Kind, message: &'static str, wrong: impl FnOnce(&mut Algebra) -> Term) {
        let wrong = self.if_counted(kind, message, wrong);
        self.forbid(wrong, "the second version may be undefined where the first is not");
    }

    /// The same for what is undefined at once in C, and poison in LLVM. Gives when the result is poison.
    pub fn promise(&mut self, kind: Kind, message: &'static str, wrong: impl FnOnce(&mut Algebra) -> Term) -> Term {
        if self.program.version.origin == Origin::Ir {
            return self.if_counted(kind, message, wrong);
        }
        self.hazard(kind, message, wrong);
        Term::FALSE
    }

    pub fn if_counted(&mut self, kind: Kind, message: &'static str, wrong: impl FnOnce(&mut Algebra) -> Term) -> Term {
        if self.side == Side::Second && !self.counts(kind, message) {
            return Term::FALSE;
        }
        let wrong = wrong(self.math());
        if wrong != Term::FALSE && self.counts(kind, message) { wrong } else { Term::FALSE }
    }

    pub fn forbid(&mut self, wrong: Term, reason: &'static str) {
        let wrong = self.engine.space.math.and(self.guard, wrong);
        match self.side {
            _ if wrong == Term::FALSE => {}
            Side::First => {
                let fact = self.math().not(wrong);
                self.facts.push(fact);
                self.engine.assume(self.ledger.context, fact);
            }
            Side::Second => self.ledger.obligations.push(Obligation { wrong, reason }),
        }
    }
}
