//! An LLVM module as the checker's [`Program`]: its symbols, files and types, numbered as they come up.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use stack_checker::ir::{Function, Position};
use stack_checker::program::{
    Definition, FileId, Global, GlobalId, Initial, Piece, Probe, Program, Question, SourceFile, Symbols, TypeNode,
    TypeTag,
};

use crate::lift;
use crate::llvm::bridge::{self, ConstantKind, FileName, InitialPiece, Place};
use crate::llvm::{Module, Value};

pub struct LlvmProgram<'m> {
    pub module: Module<'m>,
    level: &'m str,
    symbols: Symbols,
    values: Vec<Value<'m>>,
    globals: FxHashMap<Value<'m>, GlobalId>,
    files: FxHashMap<usize, FileId>,
    /// By an access's metadata, and by a type's metadata and an offset into it.
    tags: FxHashMap<usize, TypeTag>,
    types: FxHashMap<(usize, u64), TypeTag>,
    structs: FxHashMap<u64, u32>,
    /// Every global variable by its handle, and whether it keeps its initialiser once that is known.
    by_handle: OnceCell<FxHashMap<usize, (Value<'m>, OnceCell<bool>)>>,
}

impl<'m> LlvmProgram<'m> {
    pub fn new(module: Module<'m>, level: &'m str) -> Self {
        let main = bridge::main_file_in_debug_info(module.0);
        let symbols = Symbols {
            main_file: path(bridge::main_file(module.0)),
            main_file_in_debug_info: (!main.name.is_empty()).then(|| source_file(main)),
            is_big_endian: bridge::is_big_endian(module.0),
            ..Symbols::default()
        };
        let (globals, files, tags, types, structs, by_handle) = Default::default();
        LlvmProgram { module, level, symbols, values: Vec::new(), globals, files, tags, types, structs, by_handle }
    }

    pub fn value_of(&self, global: GlobalId) -> Value<'m> {
        self.values[global.index()]
    }

    pub fn global(&mut self, value: Value<'m>) -> GlobalId {
        if let Some(&id) = self.globals.get(&value) {
            return id;
        }
        let (facts, name) = (bridge::global_facts(value.bridge()), value.name());
        // Clang gives this suffix to a fortified wrapper that replaces a library function.
        let is_from_library = facts.is_function && (facts.is_external || name.ends_with(".inline"));
        let global = Global {
            size: Some(facts.size).filter(|&size| size > 0),
            handle: value.handle(),
            alignment: facts.alignment,
            is_constant: facts.is_constant,
            is_opaque: facts.is_opaque,
            is_distinct: facts.is_distinct,
            definition: facts.has_body.then(|| self.definition(value)),
            ..if is_from_library { Global::external_function(name) } else { Global { name, ..Global::default() } }
        };
        let id = self.symbols.globals.push(global);
        self.values.push(value);
        self.globals.insert(value, id);
        id
    }

    fn definition(&mut self, function: Value<'m>) -> Definition {
        let facts = bridge::function_facts(function.bridge());
        Definition {
            name: String::from_utf8_lossy(&facts.source_name).into_owned(),
            position: self.position(facts.place, function),
            parameters: function.parameters().map(|parameter| self.module.type_of(parameter)).collect(),
            result: self.module.inner_type(function),
            has_this: facts.has_this,
            is_variadic: facts.is_variadic,
            can_inline: facts.can_inline,
            is_replaceable: facts.is_replaceable,
            size: bridge::instruction_count(function.bridge()),
        }
    }

    /// The position of `owner`, whose place this is.
    pub fn position(&mut self, Place { file, line, column }: Place, owner: Value<'m>) -> Option<Position> {
        let files = &mut self.symbols.files;
        let add = || {
            // One file may have several nodes, with and without a checksum.
            let new = source_file(bridge::file_name(owner.bridge()));
            files
                .position(|known| known.name == new.name && known.directory == new.directory)
                .unwrap_or_else(|| files.push(new))
        };
        (line != 0).then(|| Position { file: *self.files.entry(file).or_insert_with(add), line, column })
    }

    /// The type of `access`, whose tag this is.
    pub fn tag(&mut self, tag: usize, access: Value<'m>) -> Option<TypeTag> {
        if tag == 0 {
            return None;
        }
        if let Some(&known) = self.tags.get(&tag) {
            return Some(known);
        }
        let new = bridge::type_tags(access.bridge()).into_iter().fold(None, |parent, facts| {
            let add = || self.symbols.types.push(TypeNode { parent, is_member: facts.is_member });
            Some(*self.types.entry((facts.node, facts.offset)).or_insert_with(add))
        })?;
        self.tags.insert(tag, new);
        Some(new)
    }

    fn variable(&self, handle: usize) -> Option<&(Value<'m>, OnceCell<bool>)> {
        let all = || self.module.variables().map(|value| (value.handle(), (value, OnceCell::new()))).collect();
        self.by_handle.get_or_init(all).get(&handle)
    }

    /// The struct that `operand` of `address` steps into, whose key this is.
    pub fn structure(&mut self, key: u64, address: Value<'m>, operand: u32) -> u32 {
        *self.structs.entry(key).or_insert_with(|| {
            self.symbols.structs.push(bridge::struct_name(address.bridge(), operand));
            self.symbols.structs.len() as u32 - 1
        })
    }
}

impl Program for LlvmProgram<'_> {
    fn definitions(&mut self) -> Vec<GlobalId> {
        let is_defined_here = |function: &Value| {
            let facts = bridge::global_facts(function.bridge());
            facts.has_body && !facts.is_external
        };
        self.module.functions().filter(is_defined_here).map(|function| self.global(function)).collect()
    }

    fn lift(&mut self, function: GlobalId) -> Function {
        lift::lift(self, function)
    }

    fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    fn is_never_written(&self, global: usize) -> bool {
        self.variable(global)
            .is_some_and(|(value, known)| *known.get_or_init(|| bridge::is_never_written(value.bridge())))
    }

    fn initial_piece(&self, global: usize, offset: u64) -> Option<Piece> {
        let (value, _) = self.variable(global)?;
        let InitialPiece { kind, start, size, low, high } = bridge::initial_piece(value.bridge(), offset);
        let content = match kind {
            ConstantKind::Bits => Initial::Bits(u128::from(high) << 64 | u128::from(low)),
            ConstantKind::Address => Initial::Address { global: high as usize, offset: low as i64 },
            _ => Initial::Unmodelled,
        };
        (size > 0).then_some(Piece { bytes: start..start + size, content })
    }

    fn survive_optimisation(&mut self, probes: &[Probe]) -> Option<Vec<bool>> {
        let mut resolved = Vec::new();
        for of_function in probes.chunk_by(|a, b| a.function == b.function) {
            let instructions = self.value_of(of_function[0].function).blocks().flat_map(Value::instructions);
            let by_handle: FxHashMap<usize, Value> =
                instructions.map(|instruction| (instruction.handle(), instruction)).collect();
            for probe in of_function {
                let (question, detail) = match probe.question {
                    Question::Outcome(value) => (bridge::Question::Outcome, value.into()),
                    Question::Successor(index) => (bridge::Question::Successor, index),
                    Question::Shape => (bridge::Question::Shape, 0),
                    Question::Presence => (bridge::Question::Presence, 0),
                };
                resolved.push((*by_handle.get(&probe.handle)?, question, detail));
            }
        }
        let answers = self.module.survive(&resolved, self.level);
        (!answers.is_empty()).then(|| answers.into_iter().map(|answer| answer != 0).collect())
    }
}

fn path(bytes: Vec<u8>) -> PathBuf {
    OsString::from_vec(bytes).into()
}

fn source_file(file: FileName) -> SourceFile {
    SourceFile { directory: path(file.directory), name: path(file.name) }
}
