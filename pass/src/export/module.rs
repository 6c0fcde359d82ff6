//! Gathers a module's bodies, and all that they refer to.

use std::path::PathBuf;

use stack_ir::{Declaration, Export, GlobalId};

use crate::lift::exact;
use crate::llvm::{Module, Value, bridge};
use crate::symbols::SymbolTable;

/// Ends the name of a body that is optimised alone.
pub(super) const ALONE: &str = ".stack.alone";

pub(super) fn export(module: Module, is_optimised: bool) -> Export {
    let mut table = SymbolTable::new(module);
    let is_defined_here = |function: &Value| {
        let facts = bridge::global_facts(function.bridge());
        facts.has_body && !facts.is_external
    };
    let mut export = Export { pointer_width: bridge::pointer_width(module.0), ..Export::default() };
    for function in module.functions().filter(is_defined_here) {
        let id = table.global(function);
        let mut body = exact::copy(&mut table, id, !is_optimised);
        if is_optimised {
            let definition = table.symbols.globals[id].definition.as_mut().expect("it has a body");
            for name in [&mut body.name, &mut definition.name] {
                name.truncate(name.strip_suffix(ALONE).unwrap_or(name).len());
            }
        }
        export.bodies.push(body);
    }
    // An initialiser may bring up more globals.
    while export.declarations.len() < table.symbols.globals.len() {
        export.declarations.push(declare(&mut table, export.declarations.next_idx(), is_optimised));
    }
    export.type_names = table.type_names().into();
    export.symbols = table.symbols;
    let symbols = &mut export.symbols;
    let files = symbols.files.iter_mut().chain(&mut symbols.main_file_in_debug_info);
    for path in files.flat_map(|file| [&mut file.directory, &mut file.name]).chain([&mut symbols.main_file]) {
        // JSON holds only Unicode.
        *path = PathBuf::from(path.to_string_lossy().into_owned());
    }
    export
}

fn declare(table: &mut SymbolTable, id: GlobalId, is_optimised: bool) -> Declaration {
    if table.is_made_up(id) {
        return Declaration { is_function: true, ..Declaration::default() };
    }
    let facts = bridge::declaration_facts(table.value_of(id).bridge());
    let global = &mut table.symbols.globals[id];
    // What other functions do with a variable is not known of a function alone.
    (global.is_never_written, global.is_unseen) = (facts.is_constant, false);
    let is_constant = global.is_constant;
    if is_constant || !is_optimised {
        table.lift_initialiser(id);
    }
    let start = table.symbols.globals[id].initialiser.take_if(|_| !is_constant);
    let mut holes = table.symbols.globals[id].initialiser.iter().flat_map(|initialiser| &initialiser.holes);
    Declaration {
        is_function: facts.is_function,
        size: facts.has_size.then_some(facts.size),
        is_anonymous: facts.is_anonymous && holes.all(|hole| hole.address.is_some()),
        is_library: facts.is_library,
        is_thread_local: facts.is_thread_local,
        start,
    }
}
