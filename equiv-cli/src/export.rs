//! Has clang and the plugin make the two versions of a module.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use stack_equivalence::{Change, Origin};
use stack_ir::Export;
use stack_project::clang::{Clang, Reading};
use stack_project::command::Command;
use stack_project::language::is_ir;
use stack_project::{files, process};

use crate::comparison::Versions;
use crate::flags;

pub struct Modules<'a> {
    pub first: Module<'a>,
    pub second: Module<'a>,
    pub change: Change,
}

pub struct Module<'a> {
    pub export: Export,
    /// Of the user's file that it comes from.
    pub command: &'a Command,
    pub origin: Origin,
}

/// Also gives what each of the commands read.
pub fn modules<'a>(clang: &Clang, versions: &'a Versions) -> Result<(Modules<'a>, Vec<Reading>)> {
    let nowhere = Path::new("/dev/null");
    match versions {
        Versions::Edited(commands) => {
            let [old, new] = &**commands;
            let (first, old_reading) = module(clang, old, "export", nowhere)?;
            let (second, new_reading) = module(clang, new, "export", nowhere)?;
            let layout = |Module { export, .. }: &Module| (export.pointer_width, export.symbols.is_big_endian);
            ensure!(layout(&first) == layout(&second), "the two files are for different targets; see clang's --target");
            Ok((Modules { first, second, change: Change::Edit }, vec![old_reading, new_reading]))
        }
        Versions::Optimised(command) => {
            let scratch = process::scratch()?;
            let bitcode = scratch.path().join("optimised.bc");
            let (first, reading) = module(clang, command, "export-and-isolate", &bitcode)?;
            // The other flags stay, since any of them may choose the target.
            let mut again = Command { file: bitcode, uses_modules: false, ..with_target(command) };
            again.flags.extend(["-O0", "-xir"].map(Into::into));
            let (export, _) = export(clang, &again, "export-optimised", nowhere)?;
            let second = Module { export, command, origin: Origin::Ir };
            Ok((Modules { first, second, change: Change::Optimisation }, vec![reading]))
        }
    }
}

fn module<'a>(clang: &Clang, command: &'a Command, option: &str, bitcode: &Path) -> Result<(Module<'a>, Reading)> {
    let (export, reading) = export(clang, &with_target(command), option, bitcode)?;
    let origin = if is_ir(&command.file) { Origin::Ir } else { Origin::Source };
    Ok((Module { export, command, origin }, reading))
}

fn export(clang: &Clang, command: &Command, option: &str, bitcode: &Path) -> Result<(Export, Reading)> {
    let may_lose_target = command.file.extension().is_some_and(|it| it == "bc") && !flags::names_target(command);
    let exported =
        clang.export(command, option, may_lose_target.then_some("-Werror=override-module").as_slice(), bitcode);
    exported.map_err(|error| match error.to_string().contains("override-module") {
        true => anyhow!("{} is not for clang's default target; name its own with --target", command.file.display()),
        false => error,
    })
}

/// Clang would give a module of IR its own default target, and so change the sizes of its types.
fn with_target(command: &Command) -> Command {
    let mut command = command.clone();
    if is_ir(&command.file) && !flags::names_target(&command) {
        let text = files::read_text(&command.directory.join(&command.file)).unwrap_or_default();
        let triple = text.lines().find_map(|line| line.trim_start().strip_prefix("target triple")?.split('"').nth(1));
        command.flags.extend(triple.filter(|triple| !triple.is_empty()).map(|triple| format!("--target={triple}")));
    }
    command
}
