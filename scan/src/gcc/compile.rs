//! Runs GCC, and reads from its output what does not depend on how it numbers things.

use std::collections::HashMap;
use std::path::Path;
use std::process;
use std::time::Duration;

use anyhow::{Result, ensure};
use stack_project::command::{Command, Gcc};
use stack_project::files;
use stack_project::process::{run, scratch};

use super::text::Text;
use super::trees::{Trees, words};

pub struct Compiler<'a> {
    pub command: &'a Command,
    pub gcc: &'a Gcc,
    pub timeout: Duration,
}

pub struct Code {
    /// With its local labels numbered in order.
    pub assembly: String,
    pub trees: Trees,
}

impl Compiler<'_> {
    pub fn preprocess(&self) -> Result<Text> {
        let scratch = scratch()?;
        let (mut gcc, output) = (self.start(), scratch.path().join("text"));
        gcc.args(&self.gcc.text_flags).arg("-E").arg("-o").arg(&output);
        gcc.arg(
            Path::new(if self.command.file.to_string_lossy().starts_with(['-', '@']) { "." } else { "" })
                .join(&self.command.file),
        );
        let finished = run(gcc, scratch.path(), self.timeout)?;
        ensure!(finished.status.success(), finished.complaint());
        Ok(Text::new(std::fs::read(output)?, &self.command.directory))
    }

    /// `None` if GCC refuses the text.
    pub fn compile(&self, text: &[u8], more_flags: &[&str]) -> Result<Option<Code>> {
        let scratch = scratch()?;
        let [input, output, dump] = ["text", "assembly", "dump"].map(|name| scratch.path().join(name));
        std::fs::write(&input, text)?;
        let mut gcc = self.start();
        gcc.args(more_flags).args(["-fpreprocessed", "-frandom-seed=0", "-S", "-o"]).args([&output, &input]);
        gcc.arg(format!("-fdump-tree-optimized={}", dump.display()));
        if !run(gcc, scratch.path(), self.timeout)?.status.success() {
            return Ok(None);
        }
        // Without a function there is no dump.
        let trees = Trees(files::read_text(&dump).unwrap_or_default());
        Ok(Some(Code { assembly: renumbered(&files::read_text(&output)?), trees }))
    }

    fn start(&self) -> process::Command {
        let mut gcc = in_build(self.gcc, self.command);
        gcc.args(&self.gcc.flags).args(["-w", "-fdirectives-only", self.gcc.language.flag()]);
        gcc.env("LC_ALL", "C").env("SOURCE_DATE_EPOCH", "0");
        gcc
    }
}

fn in_build(gcc: &Gcc, command: &Command) -> process::Command {
    let mut gcc = process::Command::new(&gcc.program);
    // These would make it write into the build.
    gcc.env_remove("DEPENDENCIES_OUTPUT").env_remove("SUNPRO_DEPENDENCIES").current_dir(&command.directory);
    gcc
}

/// Whether GCC takes the command's overlay, as far as it can be asked: it can be given another source, but no other header.
pub fn accepts(command: &Command, source: &Path, timeout: Duration) -> bool {
    let Some((gcc, copy)) = command.gcc.as_ref().zip(command.overlay.get(source)) else { return true };
    let compiles = |file: &Path| {
        let mut compile = in_build(gcc, command);
        compile.arg("-iquote").arg(files::directory_of(source)).args(&gcc.flags).args(&gcc.text_flags);
        compile.args(["-fsyntax-only", gcc.language.flag()]).arg(file);
        scratch().and_then(|it| run(compile, it.path(), timeout)).is_ok_and(|finished| finished.status.success())
    };
    compiles(copy) || !compiles(source)
}

/// Labels such as `.L12` and `count.3` get the order in which they first appear as their number.
fn renumbered(assembly: &str) -> String {
    let mut numbers = HashMap::new();
    let pieces = words(assembly).map(|(word, end)| {
        let stem = word.trim_end_matches(|it: char| it.is_ascii_digit());
        let is_label = stem.starts_with(".L") || stem.starts_with("$L") || stem.starts_with("$.L");
        let is_local = stem.ends_with('.') && !stem.starts_with(|it: char| it.is_ascii_digit());
        if stem == word || !(is_label || is_local) {
            return [word, end].concat();
        }
        let next = numbers.len();
        format!("{stem}{}{end}", numbers.entry(word).or_insert(next))
    });
    pieces.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_labels_are_renumbered() {
        assert_eq!(
            renumbered(".L7:\n mov n.2041, r24\n .float 1.25\n jmp .L7"),
            ".L0:\n mov n.1, r24\n .float 1.25\n jmp .L0"
        );
    }
}
