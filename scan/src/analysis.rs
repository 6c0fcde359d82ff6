//! Has the plugin analyse one file, and reads what it leaves.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use stack_project::cache::Product;
use stack_project::clang::{Clang, Reading};
use stack_project::command::Command;
use stack_project::{files, process};
use stack_summary::{Imports, Unit};

use crate::records::{self, Record};
use crate::rivals::Libraries;

#[derive(Serialize, Deserialize)]
pub struct Analysis {
    pub records: Vec<Record>,
    pub reading: Reading,
    /// What it tells other files. Empty once it has been given their summaries.
    pub unit: Unit,
    /// A cause in a callee is named from the callee's text.
    cited: Vec<PathBuf>,
}

impl Analysis {
    pub fn empty(reading: Reading) -> Analysis {
        Analysis { records: Vec::new(), reading, unit: Unit::default(), cited: Vec::new() }
    }
}

impl Product for Analysis {
    fn readings(&self) -> &[Reading] {
        std::slice::from_ref(&self.reading)
    }

    fn cited(&self) -> &[PathBuf] {
        &self.cited
    }
}

pub struct Analyser<'a> {
    pub clang: &'a Clang,
    pub options: String,
    pub libraries: Libraries,
}

impl Analyser<'_> {
    pub fn analyse(&self, command: &Command, imports: &Imports) -> Result<Analysis> {
        let directory = process::scratch()?;
        let scratch = directory.path();
        std::fs::write(scratch.join("imports"), serde_json::to_vec(&(imports, &command.overlay))?)?;
        let options = [command.options.join(","), self.options.clone(), "discard-module".into()].join(",");
        let reading = self.clang.compile(command, scratch, |clang| {
            clang
                .args(["-o", "/dev/null", "-fsave-optimization-record", "-foptimization-record-passes=^stack$"])
                .arg(format!("-foptimization-record-file={}", scratch.join("records").display()))
                .env("STACK_EXCHANGE", scratch)
                .env("STACK_OPTIONS", &options);
        })?;
        let records = records::parse(&files::read_text(&scratch.join("records"))?)?;
        // The plugin does not run on a precompiled header, for example.
        let exports = std::fs::read(scratch.join("exports")).ok();
        let mut unit: Unit = exports.map(|text| serde_json::from_slice(&text)).transpose()?.unwrap_or_default();
        unit.rename_files(|file| files::resolve(&command.directory.join(file)).to_string_lossy().into_owned());
        unit.of_libraries = self.libraries.declared(&reading.inputs, unit.external_names());
        let cited = records.iter().filter_map(Record::file).filter(|_| !imports.is_empty());
        let cited = cited.map(|file| command.directory.join(file)).collect();
        Ok(Analysis { records, reading, unit, cited })
    }
}
