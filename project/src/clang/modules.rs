//! Compiles the C++20 modules that a file imports. The build's own are for its compiler, and may not exist yet.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use stack_source::{SourceText, decode};
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

use super::launcher::{Concessions, Launcher, Reading};
use crate::command::Command;
use crate::memo::Memo;
use crate::process::scratch;

/// A failure is kept as its words, since many files may meet it.
type Shared<T> = Result<Arc<T>, String>;

#[derive(Default)]
pub struct Modules {
    /// The commands that may provide each module or partition.
    providers: BTreeMap<String, Vec<Command>>,
    /// Changes whenever they do.
    pub digest: u64,
    imports: Memo<Command, Shared<Vec<String>>>,
    compiled: Memo<Command, Shared<Compiled>>,
}

pub struct Compiled {
    directory: TempDir,
    /// Of this module alone.
    pub reading: Reading,
    /// Of the command, for what it read.
    pub base: PathBuf,
    imported: Imported,
}

/// By name, with those that they import.
#[derive(Default)]
pub struct Imported(pub BTreeMap<String, Arc<Compiled>>);

impl Imported {
    pub fn flags(&self) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .map(|(name, it)| format!("-fmodule-file={name}={}", it.directory.path().join("module.pcm").display()))
    }
}

impl Modules {
    pub fn of(commands: impl Iterator<Item = Command>) -> Modules {
        let mut providers: BTreeMap<String, Vec<Command>> = BTreeMap::new();
        for command in commands.filter(|command| command.uses_modules) {
            let text = std::fs::read(command.directory.join(&command.file)).unwrap_or_default();
            if let Some(name) = Declarations::of(text).provided {
                providers.entry(name).or_default().push(command);
            }
        }
        Modules { digest: xxh3_64(format!("{providers:?}").as_bytes()), providers, ..Modules::default() }
    }

    pub fn imported_by(&self, command: &Command, launcher: &Launcher) -> Result<Imported> {
        if !command.uses_modules {
            return Ok(Imported::default());
        }
        // Threads that compiled the parts of a cycle would wait for each other.
        self.refuse_cycles(command, launcher, &mut Vec::new(), &mut BTreeSet::new())?;
        self.compile_imports(command, launcher)
    }

    fn refuse_cycles<'a>(
        &'a self,
        command: &Command,
        launcher: &Launcher,
        path: &mut Vec<&'a Command>,
        done: &mut BTreeSet<&'a Command>,
    ) -> Result<()> {
        for (name, provider) in self.dependencies(command, launcher)? {
            ensure!(!path.contains(&provider), "the module {name} imports itself");
            if done.insert(provider) {
                path.push(provider);
                self.refuse_cycles(provider, launcher, path, done)?;
                path.pop();
            }
        }
        Ok(())
    }

    fn compile_imports(&self, command: &Command, launcher: &Launcher) -> Result<Imported> {
        let mut imported = Imported::default();
        for (name, provider) in self.dependencies(command, launcher)? {
            let provider = &Command { overlay: command.overlay.clone(), ..provider.clone() };
            let compile = || self.compile(provider, launcher).with_context(|| format!("in the module {name}"));
            let compiled = shared(&self.compiled, provider, compile)?;
            imported.0.extend(compiled.imported.0.clone());
            imported.0.insert(name, compiled);
        }
        Ok(imported)
    }

    fn compile(&self, command: &Command, launcher: &Launcher) -> Result<Compiled> {
        let (imported, directory) = (self.compile_imports(command, launcher)?, scratch()?);
        let reading = launcher.read(command, Concessions::default(), directory.path(), |clang| {
            clang.args(imported.flags()).args(["-xc++-module", "--precompile", "-o"]);
            clang.arg(directory.path().join("module.pcm"));
        })?;
        Ok(Compiled { directory, reading, base: command.directory.clone(), imported })
    }

    /// Of several providers, the one with the most flags in common. Clang names a module that has none.
    fn dependencies(&self, command: &Command, launcher: &Launcher) -> Result<Vec<(String, &Command)>> {
        let imports = shared(&self.imports, command, || {
            let (directory, concessions) = (scratch()?, Concessions::default());
            let output = directory.path().join("text");
            launcher.read(command, concessions, directory.path(), |clang| _ = clang.args(["-E", "-o"]).arg(&output))?;
            Ok(Declarations::of(std::fs::read(output)?).imported)
        })?;
        let likeness = |other: &&Command| other.flags.iter().filter(|flag| command.flags.contains(flag)).count();
        let provider = |name: &String| Some((name.clone(), self.providers.get(name)?.iter().max_by_key(likeness)?));
        Ok(imports.iter().filter_map(provider).collect())
    }
}

fn shared<T>(memo: &Memo<Command, Shared<T>>, key: &Command, compute: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    memo.get(key, || compute().map(Arc::new).map_err(|error| format!("{error:#}"))).map_err(|words| anyhow!(words))
}

#[derive(Debug, Default, PartialEq)]
struct Declarations {
    provided: Option<String>,
    imported: Vec<String>,
}

impl Declarations {
    fn of(bytes: Vec<u8>) -> Declarations {
        let (text, mut found, mut module) = (SourceText::new(bytes), Declarations::default(), String::new());
        for token in text.tokens() {
            let (keyword, before) = (text.spelling(token), text.before(token));
            if !matches!(keyword, b"module" | b"import") || !matches!(before, b"" | b";" | b"}" | b"export") {
                continue;
            }
            let is_part = |&part: &usize| text.is_name(part) || matches!(text.spelling(part), b"." | b":");
            let name = String::from_iter((token + 1..).take_while(is_part).map(|part| decode(text.spelling(part))));
            match (keyword, name.split_once(':')) {
                _ if name.is_empty() => {}
                (b"import", Some(("", _))) => found.imported.push(format!("{module}{name}")),
                (b"import", _) => found.imported.push(name),
                (_, Some(("", _))) => {}
                (_, Some((whole, _))) => (module, found.provided) = (whole.into(), Some(name)),
                _ if before == b"export" => (module, found.provided) = (name.clone(), Some(name)),
                // The implementation of a module imports its interface.
                _ => {
                    module.clone_from(&name);
                    found.imported.push(name);
                }
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn partitions_have_their_modules_name() {
        let of = |text: &str| Declarations::of(text.into());
        let interface = of("module;\n// import no;\nexport module a.b:c; export import :d; import e; module :private;");
        assert_eq!(
            (interface.provided.unwrap(), interface.imported),
            ("a.b:c".into(), vec!["a.b:d".into(), "e".into()])
        );
        assert_eq!(
            of("module a; import :d;"),
            Declarations { provided: None, imported: vec!["a".into(), "a:d".into()] }
        );
        assert_eq!(of("int module; int f() { return import + 1; }"), Declarations::default());
    }
}
