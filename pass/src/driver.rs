//! One run of a pass: options in, diagnostics out. Nothing unwinds into LLVM.

use std::collections::{HashMap, HashSet};
use std::error::Error;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::sync::Once;

use stack_checker::{Category, Dialect, Location, Options, Remark, Setting};
use stack_summary::Unit;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

use crate::disk::Disk;
use crate::exchange::Exchange;
use crate::export::{self, Request};
use crate::flagless;
use crate::host::LlvmHost;
use crate::llvm::bridge::{self, Diagnostic, Piece, Severity};
use crate::llvm::{self, Module, Value};
use crate::symbols::SymbolTable;

/// Returns whether the module was changed.
pub fn run_pass(mut module: Pin<&mut bridge::Module>, name: &str, level: &str) -> bool {
    static SET_UP: Once = Once::new();
    SET_UP.call_once(set_up_logging);
    let run = AssertUnwindSafe(|| {
        if name == "stack-annotate" {
            let notes = annotations(Module(&module), level);
            llvm::annotate(module.as_mut(), &notes);
            return true;
        }
        if name == "stack-keep-tables" {
            bridge::keep_tables(module.as_mut());
            return true;
        }
        let Ok((options, request)) = options().inspect_err(|message| bridge::emit_error(&module, message)) else {
            return false;
        };
        if let Some(request) = request {
            if let Err(error) = request.serve(module.as_mut()) {
                bridge::emit_error(&module, &format!("STACK_EXPORT: {error}"));
            }
            return true;
        }
        if let Err(error) = check(Module(&module), &options, level) {
            bridge::emit_error(&module, &format!("STACK_EXCHANGE: {error}"));
        }
        if options.discard_module {
            bridge::discard(module.as_mut());
        }
        options.discard_module
    });
    panic::catch_unwind(run).unwrap_or_else(|_| {
        emit_skipped(Module(&module), "the whole file was skipped: internal error".into());
        false
    })
}

/// The handle of each instruction that has a condition, and its text.
fn annotations(module: Module, level: &str) -> Vec<(usize, String)> {
    let mut host = LlvmHost { table: SymbolTable::new(module), level, dialect: Dialect::default() };
    let annotations = stack_checker::annotate(&mut host, &Disk::default());
    let instructions =
        host.instructions(&annotations.iter().map(|note| (note.function, note.number)).collect::<Vec<_>>());
    let texts = annotations.iter().map(|note| format!("{}: {}", note.kind, note.condition));
    instructions.into_iter().map(|instruction| instruction.handle()).zip(texts).collect()
}

/// The environment first, so that the command line wins.
fn options() -> Result<(Options, Option<Request>), String> {
    let mut options = Options::default();
    let mut environment = std::env::var_os("STACK_OPTIONS").unwrap_or_default().to_string_lossy().into_owned();
    let export_path = std::env::var_os("STACK_EXPORT");
    let mode = export_path.as_ref().and_then(|_| export::take_mode(&mut environment));
    options.apply(&environment).map_err(|error| format!("STACK_OPTIONS: {error}"))?;
    for list in bridge::command_line_options() {
        options.apply(&list).map_err(|error| format!("-stack-options: {error}"))?;
    }
    Ok((options, export_path.zip(mode).map(|(path, mode)| Request { path: path.into(), mode })))
}

fn check(module: Module, options: &Options, level: &str) -> Result<(), Box<dyn Error>> {
    let listeners = bridge::listeners(module.0);
    if !(listeners.findings || listeners.missed || listeners.analysis || options.warn || options.prints()) {
        return Ok(());
    }
    // A real build never takes part in it.
    let exchange = Exchange::from_environment().filter(|_| options.discard_module);
    let (imports, overlay) = exchange.as_ref().map(Exchange::read).transpose()?.unwrap_or_default();
    let disk = Disk { overlay };
    let exports = exchange.is_some() && imports.is_empty();
    let setting = Setting { counts: listeners.analysis, exports, imports, is_flagless: false };
    let mut host = LlvmHost { table: SymbolTable::new(module), level, dialect: options.dialect };
    let other_setting = options.ignore_flags.then(|| Setting { counts: false, is_flagless: true, ..setting.clone() });
    let (remarks, mut unit) = stack_checker::analyse(&mut host, &disk, options, setting);
    let places: HashSet<_> = remarks.iter().map(|remark| (remark.category, remark.location.clone())).collect();
    remarks.into_iter().for_each(|remark| emit(host.table.value_of(remark.function), remark, options));

    if let Some(setting) = other_setting {
        let parse = |bitcode: Vec<u8>| {
            let parsed = bridge::parse_bitcode(&bitcode);
            if parsed.is_null() { Err("clang's second output is no bitcode".to_owned()) } else { Ok(parsed) }
        };
        match flagless::bitcode(&host.table.symbols.main_file).and_then(|found| found.map(parse).transpose()) {
            Ok(None) => {}
            Ok(Some(parsed)) => {
                let dialect = Dialect { pointers_wrap: None, ..options.dialect };
                let copy = LlvmHost { table: SymbolTable::new(Module(parsed.module())), level, dialect };
                unit = check_flagless(module, copy, &disk, options, setting, &places);
            }
            Err(reason) => emit_skipped(module, format!("ignore-flags was not applied: {reason}")),
        }
    }
    exchange.map_or(Ok(()), |exchange| exchange.write(&unit))
}

/// Emits on `module` what only its copy without the flags has.
fn check_flagless(
    module: Module,
    mut copy: LlvmHost,
    disk: &Disk,
    options: &Options,
    setting: Setting,
    known: &HashSet<(Category, Option<Location>)>,
) -> Unit {
    let (remarks, unit) = stack_checker::analyse(&mut copy, disk, options, setting);
    let functions: HashMap<String, Value> = module.functions().map(|function| (function.name(), function)).collect();
    let mut is_new = false;
    for remark in remarks {
        if remark.category != Category::Cause {
            is_new = !known.contains(&(remark.category, remark.location.clone()));
        }
        let function = functions.get(&copy.table.symbols.globals[remark.function].name);
        if let Some(&function) = function.filter(|function| is_new && function.blocks().next().is_some()) {
            emit(function, remark, options);
        }
    }
    unit
}

fn emit(function: Value, Remark { category, name, location, message, details, .. }: Remark, options: &Options) {
    let severity = match category {
        Category::Finding if options.warn => Severity::Warning,
        Category::Finding | Category::Cause => Severity::Remark,
        Category::Missed => Severity::Missed,
        Category::Analysis => Severity::Analysis,
    };
    let (file, line, column) =
        location.map(|at| (at.file.as_os_str().as_bytes().to_vec(), at.line, at.column)).unwrap_or_default();
    let [pieces, details] =
        [message, details].map(|all| all.into_iter().map(|(key, text)| Piece { key: key.into(), text }).collect());
    bridge::emit(function.bridge(), &Diagnostic { severity, name: name.into(), file, line, column, pieces, details });
}

/// Says on the first function what was left out of the whole file.
fn emit_skipped(module: Module, text: String) {
    let (pieces, (file, details)) = (vec![Piece { key: "Reason".into(), text }], Default::default());
    let (severity, name) = (Severity::Missed, "Skipped".into());
    if let Some(function) = module.functions().find(|function| function.blocks().next().is_some()) {
        bridge::emit(function.bridge(), &Diagnostic { severity, name, file, line: 0, column: 0, pieces, details });
    }
}

/// `STACK_LOG` takes a level, or a list like `stack_checker=debug,solver_shim=trace`.
fn set_up_logging() {
    let Ok(filter) = std::env::var("STACK_LOG") else {
        // Panics are reported as remarks. This hook belongs to the plugin's own copy of the standard library.
        return panic::set_hook(Box::new(|_| {}));
    };
    match filter.parse::<Targets>() {
        Ok(targets) => {
            let output = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_span_events(FmtSpan::CLOSE);
            // Saying that standard error is closed would panic.
            let output = output.log_internal_errors(false);
            // A subscriber that is already set keeps logging.
            let _ = tracing_subscriber::registry().with(output).with(targets).try_init();
        }
        Err(error) => _ = writeln!(std::io::stderr(), "warning: STACK_LOG is ignored: {error}"),
    }
}
