//! Reads LLVM's optimisation records, and makes a report of one file's.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use stack_project::excerpt::{Listing, Place};
use stack_project::files;
use stack_project::overlay::Overlay;
use stack_project::plan::Job;

use crate::fingerprint;
use crate::line_hash::line_hashes;
use crate::report::{Category, Cause, Finding, Note, Point, Report, Span, Undecided};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Record {
    name: String,
    debug_loc: Option<Location>,
    function: String,
    args: Vec<BTreeMap<String, String>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Location {
    file: String,
    line: usize,
    column: usize,
}

impl Record {
    fn fields(&self, key: &str) -> impl Iterator<Item = &String> {
        self.args.iter().filter_map(move |piece| piece.get(key))
    }

    pub fn field(&self, key: &str) -> Option<String> {
        self.fields(key).next().cloned()
    }

    /// Changes a field that it has.
    pub fn set(&mut self, key: &str, value: &str) {
        self.args.iter_mut().filter_map(|piece| piece.get_mut(key)).for_each(|old| *old = value.into());
    }

    pub fn is_unstable_code(&self) -> bool {
        self.name == "UnstableCode"
    }

    pub fn is_finding(&self) -> bool {
        self.is_unstable_code() || self.name == "UndefinedBehavior"
    }

    pub fn point(&self) -> Option<Point> {
        self.debug_loc.as_ref().map(|at| Point { line: at.line, column: at.column })
    }

    /// The words of a note, which has no other keys.
    fn text(&self) -> String {
        self.args.iter().flat_map(BTreeMap::values).map(String::as_str).collect()
    }

    /// The words of a cause without their prefix, and with the files of its calls as `name_of` names them.
    fn cause(&self, name_of: impl Fn(&str) -> String) -> String {
        let mut sites = self.fields("CallFile").zip(self.fields("CallLine"));
        let pieces = self.args.iter().flatten().skip_while(|(key, _)| *key != "Cause");
        let words = pieces.filter_map(|(key, text)| match key.as_str() {
            "CallSite" => sites.next().map(|(file, line)| format!("{}:{line}", name_of(file))),
            "CallFile" | "CallLine" => None,
            _ => Some(text.clone()),
        });
        words.collect()
    }

    /// The file that it is in, as the compiler names that.
    pub fn file(&self) -> Option<&str> {
        self.debug_loc.as_ref().map(|at| at.file.as_str())
    }

    pub fn span(&self) -> Option<Span> {
        let number = |key| self.field(key)?.parse().ok();
        let point = |line, column| Some(Point { line: number(line)?, column: number(column)? });
        Some(Span { start: point("StartLine", "StartColumn")?, end: point("EndLine", "EndColumn")? })
    }
}

/// Keeps what a report needs. Counts are summed, and each finding's function gets its name in the source.
pub fn parse(yaml: &str) -> Result<Vec<Record>> {
    let documents = serde_yaml_ng::Deserializer::from_str(yaml).filter(|_| !yaml.trim().is_empty());
    let records: Vec<Record> =
        documents.map(Record::deserialize).collect::<Result<_, _>>().context("cannot read clang's records")?;
    let (counts, mut records): (Vec<_>, Vec<_>) = records.into_iter().partition(|record| record.name == "Counts");
    let names: HashMap<&str, &Record> = counts.iter().map(|record| (record.function.as_str(), record)).collect();
    for record in &mut records {
        if let Some(name) = names.get(record.function.as_str()).and_then(|counts| counts.field("Function")) {
            record.function = name.split('<').next().unwrap_or_default().to_owned();
        }
    }
    let checks: u64 = counts.iter().filter_map(|record| record.field("Checks")?.parse::<u64>().ok()).sum();
    let args = vec![[("Checks".to_owned(), checks.to_string())].into()];
    records.push(Record { name: "Counts".into(), debug_loc: None, function: String::new(), args });
    Ok(records)
}

/// Adds to `report` what the records of a job say, in the files that it `shows`.
pub fn add_to(report: &mut Report, records: &[Record], job: &Job, overlay: &Overlay, shows: impl Fn(&str) -> bool) {
    let (source, directory) = (job.source, &job.command.directory);
    let root = report.root.clone();
    let name_of = |file: &str| files::relative(&files::resolve(&directory.join(file)), &root);
    let mut listings: HashMap<String, Listing> = HashMap::new();
    let (mut hashes, mut is_shown) = (HashMap::new(), false);
    for record in records {
        let (file, line, column) = match &record.debug_loc {
            Some(at) => (name_of(&at.file), at.line, at.column.max(1)),
            None => (files::relative(source, &root), 1, 1),
        };
        if record.name == "UsedNolint" {
            report.used_suppressions.insert((file, line));
            continue;
        }
        // A cause goes with its finding.
        is_shown = if record.name == "Cause" { is_shown } else { record.name == "Counts" || shows(&file) };
        if !is_shown {
            continue;
        }
        let read = || Listing::read(overlay.path_of(&root.join(&file)));
        let place =
            |listing: &Listing| Place { file: file.clone(), line, column, excerpt: listing.excerpt(line, column) };
        match record.name.as_str() {
            "Counts" => {
                report.summary.checks += record.field("Checks").and_then(|count| count.parse().ok()).unwrap_or(0)
            }
            _ if record.is_finding() => {
                let listing = listings.entry(file.clone()).or_insert_with(read);
                let included = file != files::relative(source, &root);
                let hashes = hashes.entry(file.clone()).or_insert_with(|| line_hashes(listing.bytes()));
                let line_hash = hashes.get(line.wrapping_sub(1)).filter(|_| listing.line(line).is_some()).cloned();
                report.findings.push(Finding { line_hash, ..finding(record, place(listing), listing, included) });
            }
            "Cause" => {
                let place = place(listings.entry(file.clone()).or_insert_with(read));
                if let Some(finding) = report.findings.last_mut() {
                    finding.causes.push(Cause { place, message: record.cause(name_of) });
                }
            }
            "UndecidedCheck" | "UndecidedOperation" | "Skipped" => {
                report.undecided.push(Undecided { file, line, column, message: record.text() })
            }
            topic => report.notes.push(Note { file, line, column, topic: topic.to_owned(), message: record.text() }),
        }
    }
}

fn finding(record: &Record, place: Place, listing: &Listing, included: bool) -> Finding {
    let in_characters = |at: Point| Some(Point { column: listing.character(at.line, at.column)?, ..at });
    let kinds: Vec<String> = record.field("Kinds").unwrap_or_default().split(',').map(Into::into).collect();
    let code =
        record.field("Identity").or_else(|| listing.line(place.line).map(fingerprint::code_of)).unwrap_or_default();
    Finding {
        fingerprint: fingerprint::of(&place.file, &record.function, &kinds[0], &code),
        place,
        verdict: record.field("Verdict"),
        compiler: record.field("Compiler"),
        category: if record.is_unstable_code() { Category::Unstable } else { Category::Undefined },
        kinds,
        function: record.function.clone(),
        message: record.field("Message").unwrap_or_else(|| record.text()),
        check: record.field("Check"),
        span: record.span(),
        span_in_characters: record
            .span()
            .and_then(|it| Some(Span { start: in_characters(it.start)?, end: in_characters(it.end)? })),
        line_hash: None,
        fix: None,
        becomes: record.field("Becomes"),
        input: record.field("Input"),
        hint: record.field("Hint").unwrap_or_default(),
        causes: Vec::new(),
        included: Some(included),
    }
}
