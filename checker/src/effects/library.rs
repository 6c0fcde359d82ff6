//! Knows a call to the library, and describes it from its row of the table and its arguments.

use std::sync::{LazyLock, OnceLock};

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use stack_ir::{Function, GlobalId, Op, Symbols, Type, Value};
use stack_summary::Parameters;

use super::description::{Effects, Length, Usage, Use, Writes};
use super::format;
use super::table::ROWS;

pub(crate) struct Entry {
    /// The letters of the result and of the parameters.
    prototype: &'static [u8],
    effects: Effects,
    uses: Vec<Use>,
    /// Whether the name keeps its meaning without builtins, as those of intrinsics, `new` and `delete` do.
    is_reserved: bool,
}

/// The entry for each global of one translation unit that has been called so far.
#[derive(Default)]
pub(crate) struct Library(IndexVec<GlobalId, Option<Option<&'static Entry>>>);

impl Library {
    /// The function that `call` calls, if it is the library's: builtins are on, and the name and the prototype match.
    pub fn entry(&mut self, function: &Function, symbols: &Symbols, call: Value) -> Option<&'static Entry> {
        let (Op::Call(attributes), operands) = (function.op(call), function.operands(call)) else { return None };
        let Op::Global { id, offset: 0 } = function.op(operands[0]) else { return None };
        if self.0.len() <= id.index() {
            self.0.resize(symbols.globals.len(), None);
        }
        let global = &symbols.globals[id];
        let entry = (*self.0[id].get_or_insert_with(|| find(&global.name).filter(|_| global.is_external)))?;
        let types = std::iter::once(&call).chain(&operands[1..]).map(|&value| function.values[value].ty);
        ((entry.is_reserved || attributes.may_be_builtin) && has_prototype(entry.prototype, types)).then_some(entry)
    }
}

impl Entry {
    fn new(name: &str, prototype: &'static [u8], effects: Effects, more: &[Use]) -> Entry {
        let having = |letters: &'static [u8]| {
            (0..).zip(prototype.iter().skip(1)).filter(move |(_, letter)| letters.contains(letter)).map(|pair| pair.0)
        };
        let mut uses: Vec<Use> = having(b"nros%").map(|index| Usage::NotNull.of(index)).collect();
        uses.extend(having(b"c").map(|index| Usage::Character.of(index)));
        uses.extend(having(b"rs%").map(|index| Length::Bytes(1).is_read(index)));
        uses.extend(more);
        uses.extend(having(b"ow").map(|index| Usage::MayWrite(None).of(index)));
        let effects = Effects { writes_arguments: uses.iter().any(|one| one.usage.may_write()), ..effects };
        Entry { prototype, effects, uses, is_reserved: prototype.is_empty() || name.starts_with("_Z") }
    }

    /// Whether the text of a constant string among its arguments may matter.
    pub fn reads_strings(&self) -> bool {
        self.prototype.iter().any(|letter| b"r%".contains(letter))
    }

    /// What `call` does. Its uses are added to `uses`.
    pub(super) fn describe(&self, function: &Function, symbols: &Symbols, call: Value, uses: &mut Vec<Use>) -> Effects {
        let (mut effects, arguments) = (self.effects, &function.operands(call)[1..]);
        let position = |letter| self.prototype.iter().position(|&other| other == letter).map(|at| at as u8 - 1);
        uses.extend(&self.uses);
        let mut is_contained =
            position(b's').is_none_or(|stream| is_standard_stream(function, symbols, arguments[usize::from(stream)]));
        if let Some(index) = position(b'%') {
            let printing = format::Printing { index, limit: position(b'l'), has_buffer: effects.writes_arguments };
            is_contained &= printing.describe(function, symbols, arguments, uses);
        }
        if !is_contained {
            (effects.keeps, effects.writes) = (Parameters::ALL, Writes::Escaped);
        }
        match function.op(call) {
            Op::Call(attributes) if effects.writes == Writes::Escaped => effects.with_attributes(attributes),
            _ => effects,
        }
    }
}

pub(super) fn is_allocator(name: &str) -> bool {
    find(name).is_some_and(|entry| entry.effects.family.is_some())
}

fn is_standard_stream(function: &Function, symbols: &Symbols, stream: Value) -> bool {
    let load = function.definition(stream);
    let (Op::Load(_), &[address]) = (function.op(load), function.operands(load)) else { return false };
    matches!(function.op(address), Op::Global { id, offset: 0 }
        if matches!(symbols.globals[id].name.as_str(), "stdout" | "stderr"))
}

fn has_prototype(prototype: &[u8], types: impl Iterator<Item = Type>) -> bool {
    let mut letters = prototype.iter().peekable();
    for ty in types {
        let fitting: &[u8] = match ty {
            Type::Void => b"v",
            Type::Integer(_) => b"icl",
            Type::Float(_) => b"f",
            Type::Pointer { .. } => b"pnrows%",
            Type::Unmodelled => b"",
        };
        if letters.next_if(|letter| fitting.contains(letter)).is_none() {
            return prototype.is_empty() || letters.peek() == Some(&&b'+');
        }
    }
    letters.all(|&letter| letter == b'+')
}

/// Suffixes after a dot, which name an intrinsic's types or mark a fortified wrapper, do not count.
fn find(mut name: &str) -> Option<&'static Entry> {
    type Row = (&'static str, &'static Effects, &'static [Use]);
    // A compile needs few of the entries, so each is made when it is first asked for.
    static BY_NAME: LazyLock<FxHashMap<&str, (Row, OnceLock<Entry>)>> = LazyLock::new(|| {
        let entries = ROWS.iter().flat_map(|(functions, effects, uses)| {
            functions.split(' ').map(move |function| {
                let (name, prototype) = function.split_once(':').unwrap_or((function, ""));
                (name, ((prototype, effects, *uses), OnceLock::new()))
            })
        });
        entries.collect()
    });
    loop {
        if let Some(((prototype, effects, uses), entry)) = BY_NAME.get(name) {
            return Some(entry.get_or_init(|| Entry::new(name, prototype.as_bytes(), **effects, uses)));
        }
        name = name.rsplit_once('.').filter(|&(_, suffix)| name.starts_with("llvm.") || suffix == "inline")?.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_function_is_in_one_row_whose_uses_are_of_its_pointers() {
        let mut names = std::collections::BTreeSet::new();
        for function in ROWS.iter().flat_map(|row| row.0.split(' ')) {
            let name = function.split(':').next().unwrap();
            assert!(names.insert(name), "{name} is there twice");
            let Entry { prototype, uses, .. } = find(name).unwrap();
            assert!(prototype.iter().all(|letter| b"vifpcnrows%l+".contains(letter)), "{function}");
            for one in uses.iter().filter(|one| !prototype.is_empty() && one.usage != Usage::Character) {
                assert!(b"pnrows%".contains(&prototype[usize::from(one.argument) + 1]), "{function}");
            }
        }
    }
}
