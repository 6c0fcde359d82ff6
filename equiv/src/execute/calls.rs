//! Calls: those whose meaning is known are run, and the others are events or uninterpreted functions.

use solver_shim::{Op as Gate, Term};
use stack_ir::{Call, Op, Returns, THREW, Value};
use stack_kinds::Kind;

use super::ledger::{PureCall, Request};
use super::machine::{Event, Machine, Unmodelled};
use super::setting::{SHARED, Side};
use super::thread::Register;
use super::{audit, intrinsics, library, pointers};
use crate::pair::Change;
use crate::symbolic::{Atom, Contents};

/// The width of what stands for a result with several lanes.
pub const TOKEN_WIDTH: u32 = 63;
/// The uninterpreted function for the library's `strlen`. No function of the program can have this name.
pub const STRING_LENGTH: &str = "length of string";
/// The optimiser spells out comparisons with strings of up to this many bytes.
const SHORT_STRING: usize = 3;

const WITHOUT_EFFECT: &str =
    "lifetime. dbg. experimental.noalias invariant. prefetch donothing sideeffect var.annotation pseudoprobe fake.use";
const EVENTS: &str = "va_start va_end va_copy trap debugtrap ubsantrap";

pub enum Outcome {
    Nothing,
    Value(Register),
    Event(Event),
}

pub fn call(machine: &mut Machine, own: Call) -> Result<Outcome, Unmodelled> {
    let (program, site) = (machine.program, machine.site);
    let name = program.function.callee(site).map(|id| program.version.module.symbols.globals[id].name.as_str());
    if let Some(outcome) = name.and_then(|name| name.strip_prefix("llvm.")).and_then(|name| intrinsic(machine, name)) {
        return outcome;
    }
    let count = program.function.operands(site).len();
    let arguments: Vec<Register> = (usize::from(name.is_some())..count).map(|index| machine.operand(index)).collect();
    let bits: Vec<Term> = arguments.iter().map(|argument| argument.bits).collect();
    let declared = name.and_then(|name| machine.setting.declared.get(name));
    let builtin = library::callee(program, site).filter(|_| declared.is_none_or(|it| it.may_be_builtin));
    if let Some(result) = builtin.and_then(|name| modelled(machine, name, &bits)) {
        (1..count).for_each(|index| _ = machine.sure_operand(index));
        return Ok(Outcome::Value(Register::of(result)));
    }
    let unknown = Call { writes_memory: true, reads_memory: true, returns: Returns::Maybe, may_be_builtin: false };
    let is_edit = machine.setting.change == Change::Edit;
    let is_believed = machine.side == Side::First || is_edit;
    let flags = match (builtin, declared) {
        (Some(name), _) if is_edit && library::may_set_errno(name) && machine.setting.names_errno() => unknown,
        (Some(name), _) if library::only_reads(name) => {
            Call { writes_memory: false, returns: Returns::Always, ..unknown }
        }
        (Some(name), _) if library::allocates(name) || name == "free" => {
            Call { writes_memory: false, reads_memory: false, ..unknown }
        }
        (_, Some(&declared)) => declared,
        _ if is_believed && name.is_some() => own,
        _ => unknown,
    };
    let name = name.unwrap_or_default();
    if !flags.writes_memory && flags.returns == Returns::Always {
        (1..count).for_each(|index| _ = machine.sure_operand(index));
        let width = program.width(site).unwrap_or(TOKEN_WIDTH);
        return Ok(Outcome::Value(Register::of(pure(machine, name, &bits, flags.reads_memory, width))));
    }
    if name.is_empty() {
        machine.sure_operand(0);
        machine.hazard(Kind::NullDeref, "the function pointer is not null", |math| math.is_zero(bits[0]));
    }
    let output = builtin
        .filter(|_| !program.is_used(site))
        .and_then(|it| library::as_output(&mut machine.engine.space, it, &bits));
    let (name, arguments) = match output {
        Some((name, _)) if name == "write \"\"" => return Ok(Outcome::Nothing),
        Some((name, bits)) => (name, bits.into_iter().map(Register::of).collect()),
        None => (name.to_owned(), arguments),
    };
    let (reads, writes, returns) = (flags.reads_memory, flags.writes_memory, flags.returns != Returns::Never);
    Ok(Outcome::Event(Event {
        site,
        name,
        arguments,
        reads,
        writes,
        returns,
        frees: builtin == Some("free"),
        threw: threw(machine),
    }))
}

/// A lane of a call's result, or whether it threw.
pub fn part(machine: &mut Machine, index: u32) -> Result<Register, Unmodelled> {
    let (program, call) = (machine.program, machine.program.operand(machine.site, 0));
    let name = program.function.callee(call).map_or("", |id| &program.version.module.symbols.globals[id].name);
    if let Some(name) = name.strip_prefix("llvm.") {
        return intrinsics::with_overflow(machine, name, call, index).ok_or_else(|| unmodelled(name));
    }
    let width = program.width(machine.site).ok_or("it has a value of a type that is not modelled")?;
    if index == THREW {
        // Whoever gave an event its result has set this too. Other calls do not throw.
        return Ok(machine.registers.get(&machine.site).copied().unwrap_or(Register::of(Term::FALSE)));
    }
    let result = machine.registers.get(&call).ok_or("it takes a value apart in a way that is not modelled")?.bits;
    Ok(Register::of(machine.engine.space.uninterpreted(&format!("part {index}"), &[result], width)))
}

fn unmodelled(intrinsic: &str) -> Unmodelled {
    let is_word = |part: &&str| !part.contains(|it: char| it.is_ascii_digit()) || *part == "x86";
    format!(
        "it calls llvm.{}, which is not modelled",
        intrinsic.split('.').take_while(is_word).collect::<Vec<_>>().join(".")
    )
}

/// `None` for one that is called like any other function.
fn intrinsic(machine: &mut Machine, name: &str) -> Option<Result<Outcome, Unmodelled>> {
    let is_among = |list: &str| list.split(' ').any(|start| name.starts_with(start));
    match name.split('.').next()? {
        _ if is_among(EVENTS) || name.starts_with("eh.typeid") => return None,
        _ if is_among(WITHOUT_EFFECT) || name.contains(".with.overflow") => {}
        "assume" => {
            let holds = machine.operand(1).bits;
            machine.hazard(Kind::InvalidValue, "what the code tells the compiler to assume is true", |math| {
                math.not(holds)
            });
        }
        stem @ ("memset" | "memcpy" | "memmove") if machine.program.function.operands(machine.site).len() == 5 => {
            if machine.operand(4).bits != Term::FALSE || name.contains("pattern") {
                return Some(Err("it copies or fills volatile memory".into()));
            }
            let [to, from, length] = [1, 2, 3].map(|index| machine.sure_operand(index));
            transfer(machine, stem, to, from, length);
        }
        _ => return Some(intrinsics::compute(machine, name).map(Outcome::Value).ok_or_else(|| unmodelled(name))),
    }
    Some(Ok(Outcome::Nothing))
}

/// For a call whose first two arguments are the destination, and the source or the byte.
fn transfer(machine: &mut Machine, name: &str, to: Term, from: Term, length: Term) {
    let length = machine.engine.space.math.resize(length, machine.engine.space.pointer_width, false);
    let is_short = machine.math().as_constant(length).is_some_and(|length| length <= 16);
    let (to, length) = match machine.side {
        Side::Second if !is_short => machine.ledger.adopt_range(machine.engine, machine.guard, to, length),
        _ => (to, length),
    };
    let contents = if name == "memset" {
        Contents::Fill(machine.math().resize(from, 8, false))
    } else {
        let (source, from) = pointers::source(machine, bytes(machine, 2, from, length, false));
        Contents::Copy { source, from }
    };
    if name == "memcpy" {
        machine.hazard(Kind::MemcpyOverlap, "the two blocks do not overlap", |math| {
            let ways = [(to, from), (from, to)].map(|(a, b)| {
                let distance = math.subtract(a, b);
                math.less(distance, length, false)
            });
            let (overlap, differ) = (math.any(ways), math.ne(to, from));
            math.and(overlap, differ)
        });
    }
    pointers::write(machine, bytes(machine, 1, to, length, true), contents);
}

fn bytes(machine: &Machine, operand: usize, address: Term, length: Term, is_write: bool) -> Request {
    Request { pointer: machine.program.operand(machine.site, operand), address, length, tag: None, is_write }
}

fn pure(machine: &mut Machine, name: &str, arguments: &[Term], reads: bool, width: u32) -> Term {
    let shared = machine.memory[SHARED];
    let memory = reads.then(|| match machine.side {
        Side::First => {
            machine.ledger.views.extend((!machine.ledger.views.contains(&shared)).then_some(shared));
            machine.engine.space.without_labels(shared)
        }
        Side::Second => machine.ledger.adopt_view(machine.engine, machine.guard, shared),
    });
    let result = machine
        .engine
        .space
        .variable_for(Atom::Apply { function: name.into(), arguments: arguments.into(), memory }, width);
    match machine.side {
        Side::First => machine.ledger.pure_calls.push(PureCall { site: machine.site, result, guard: machine.guard }),
        Side::Second if machine.is_audited() => audit::pure_call(machine, result),
        Side::Second => {}
    }
    result
}

/// Runs a function of the library, and gives its result.
fn modelled(machine: &mut Machine, name: &str, arguments: &[Term]) -> Option<Term> {
    let (width, pointer_width) = (machine.program.width(machine.site)?, machine.engine.space.pointer_width);
    let text = |machine: &mut Machine, pointer| library::constant_string(&mut machine.engine.space, pointer);
    Some(match (name, arguments) {
        ("memset" | "memcpy" | "memmove", &[to, from, length]) => {
            transfer(machine, name, to, from, length);
            to
        }
        ("abs" | "labs" | "llabs", &[a]) => {
            let message = "the absolute value does not overflow";
            machine.hazard(Kind::AbsOverflow, message, |math| math.with(Gate::Eq, a, solver_shim::sign_bit(width)));
            intrinsics::absolute(machine.math(), a)
        }
        ("strlen", &[string]) => length_of(machine, string),
        ("strcpy" | "stpcpy", &[to, from]) => {
            let length = text(machine, from)?.len() as u128;
            let whole = machine.math().constant(pointer_width, length + 1);
            transfer(machine, "memmove", to, from, whole);
            machine.math().offset(to, if name == "stpcpy" { length } else { 0 })
        }
        ("strcat", &[to, from]) if machine.math().op(from) == Gate::Ite => {
            let (word, old) = (library::short_string(&mut machine.engine.space, from)?, length_of(machine, to));
            let (end, size) = (machine.math().add(to, old), machine.math().width(word) / 8);
            let size = machine.engine.space.size(size.into());
            pointers::write(machine, bytes(machine, 1, end, size, true), Contents::Value(word));
            to
        }
        ("strcat", &[to, from]) => {
            let (length, old) = (text(machine, from)?.len() as u128, length_of(machine, to));
            let (end, whole) = (machine.math().add(to, old), machine.math().constant(pointer_width, length + 1));
            transfer(machine, "memmove", end, from, whole);
            to
        }
        ("strcmp" | "strncmp", &[a, b, ..]) => {
            let limit = arguments.get(2).map_or(Some(u128::MAX), |&limit| machine.math().as_constant(limit))?;
            let lengths = [a, b].map(|it| text(machine, it).map(|bytes| bytes.len() as u128 + 1));
            let length = lengths.into_iter().flatten().fold(limit, u128::min);
            let is_short = length <= SHORT_STRING as u128 || lengths.iter().all(Option::is_some);
            let order = is_short.then(|| compare_bytes(machine, [a, b], length, true, width))?;
            as_promised(machine, name, order)
        }
        ("memcmp" | "bcmp", &[a, b, length]) => {
            let order = match machine.math().as_constant(length).filter(|&it| it <= 16) {
                Some(length) => compare_bytes(machine, [a, b], length, false, width),
                None => pure(machine, "memcmp", arguments, true, width),
            };
            as_promised(machine, name, order)
        }
        _ => return None,
    })
}

/// The optimiser may choose what a comparison gives. An edit can count only on its sign, and for `bcmp` not even on that.
fn as_promised(machine: &mut Machine, name: &str, order: Term) -> Term {
    if machine.setting.change == Change::Optimisation {
        return order;
    }
    let width = machine.math().width(order);
    let any = machine.engine.space.uninterpreted(&format!("result of {name}"), &[order], width);
    let math = machine.math();
    let (is_equal, is_zero) = (math.is_zero(order), math.is_zero(any));
    let signs = math.binary(Gate::Xor, order, any);
    let is_opposite = if name == "bcmp" { Term::FALSE } else { math.is_negative(signs) };
    let is_unfit = math.any([is_equal, is_zero, is_opposite]);
    math.ite(is_unfit, order, any)
}

fn length_of(machine: &mut Machine, string: Term) -> Term {
    match library::constant_string(&mut machine.engine.space, string) {
        Some(bytes) => machine.engine.space.size(bytes.len() as u64),
        None => pure(machine, STRING_LENGTH, &[string], true, machine.engine.space.pointer_width),
    }
}

/// The difference of the first two bytes that differ, which has the sign that the library promises.
fn compare_bytes(machine: &mut Machine, pointers: [Term; 2], length: u128, ends_at_zero: bool, width: u32) -> Term {
    let (outer, one) = (machine.guard, machine.engine.space.size(1));
    let mut steps = Vec::new();
    for at in 0..length {
        let [a, b] = [0, 1].map(|side| {
            let address = machine.math().offset(pointers[side], at);
            let byte = pointers::read(machine, bytes(machine, side + 1, address, one, false));
            machine.math().resize(byte, width, false)
        });
        let (mut goes_on, difference) = (machine.math().eq(a, b), machine.math().subtract(a, b));
        if ends_at_zero {
            let are_letters = [a, b].map(|it| machine.math().is_nonzero(it));
            goes_on = machine.math().all([goes_on, are_letters[0], are_letters[1]]);
            machine.guard = machine.engine.space.math.and(machine.guard, goes_on);
        }
        steps.push((goes_on, difference));
    }
    machine.guard = outer;
    let zero = machine.math().constant(width, 0);
    steps.into_iter().rev().fold(zero, |later, (goes_on, difference)| machine.math().ite(goes_on, later, difference))
}

/// The instruction that asks whether the running call threw.
fn threw(machine: &Machine) -> Option<Value> {
    let (program, call) = (machine.program, machine.site);
    let tests_it = |&it: &Value| {
        matches!(program.function.op(it), Op::Part { index: THREW, .. }) && program.operand(it, 0) == call
    };
    program.function.blocks[program.blocks[call]?].instructions.iter().copied().find(tests_it)
}
