//! Reads LLVM's optimisation records, and makes a report of one file's.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::files;
use crate::report::{Category, Cause, Excerpt, Finding, Place, Report, Undecided};

/// How many lines are kept before and after a place, and how many characters of each.
const CONTEXT: usize = 2;
const LONGEST_LINE: usize = 1000;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Record {
    name: String,
    debug_loc: Option<Location>,
    function: String,
    args: Vec<BTreeMap<String, String>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Location {
    file: String,
    line: usize,
    column: usize,
}

impl Record {
    fn field(&self, key: &str) -> Option<String> {
        self.args.iter().find_map(|piece| piece.get(key)).cloned()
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

/// Adds to `report` what the records say about `source`, which was compiled in `directory`.
pub fn add_to(report: &mut Report, records: &[Record], source: &Path, directory: &Path) {
    let root = report.root.clone();
    let name_of = |file: &str| files::relative(&files::resolve(&directory.join(file)), &root);
    let mut texts: HashMap<String, Vec<u8>> = HashMap::new();
    for record in records {
        let pieces = record.args.iter().flatten().map(|(key, text)| match text.rsplit_once(':') {
            Some((file, line)) if key == "CallSite" => format!("{}:{line}", name_of(file)),
            _ => text.clone(),
        });
        let message: String = pieces.collect();
        let (file, line, column) = match &record.debug_loc {
            Some(at) => (name_of(&at.file), at.line, at.column.max(1)),
            None => (files::relative(source, &root), 1, 1),
        };
        let mut place = || {
            let text = texts.entry(file.clone()).or_insert_with(|| std::fs::read(root.join(&file)).unwrap_or_default());
            Place { file: file.clone(), line, column, excerpt: excerpt(text, line, column) }
        };
        match record.name.as_str() {
            "Counts" => {
                report.summary.checks += record.field("Checks").and_then(|count| count.parse().ok()).unwrap_or(0)
            }
            "UnstableCode" | "UndefinedBehavior" => {
                let included = file != files::relative(source, &root);
                report.findings.push(finding(record, place(), &message, included));
            }
            "Cause" => {
                let cause = Cause { place: place(), message: message.trim_start_matches("cause: ").to_owned() };
                report.findings.last_mut().into_iter().for_each(|finding| finding.causes.push(cause.clone()));
            }
            "UndecidedCheck" | "UndecidedOperation" | "Skipped" => {
                report.undecided.push(Undecided { file, line, column, message })
            }
            _ => {}
        }
    }
}

fn finding(record: &Record, place: Place, message: &str, included: bool) -> Finding {
    let kinds = record.field("Kinds").unwrap_or_default();
    // Nothing in this depends on line numbers, on white space, or on the words of the message.
    let line = place.source_line().map(Into::into);
    let code: String = record.field("Check").or(line).unwrap_or_default().split_whitespace().collect();
    let identity = [&place.file, &record.function, kinds.split(',').next().unwrap_or_default(), &code].join("\0");
    Finding {
        place,
        verdict: record.field("Verdict"),
        category: if record.name == "UnstableCode" { Category::Unstable } else { Category::Undefined },
        kinds: kinds.split(',').map(Into::into).collect(),
        function: record.function.clone(),
        message: message.rsplit_once("; hint: ").map_or(message, |parts| parts.0).to_owned(),
        check: record.field("Check"),
        becomes: record.field("Becomes"),
        input: record.field("Input"),
        hint: record.field("Hint").unwrap_or_default(),
        fingerprint: format!("{:016x}", xxh3_64(identity.as_bytes())),
        causes: Vec::new(),
        included: Some(included),
    }
}

fn excerpt(text: &[u8], line: usize, column: usize) -> Option<Excerpt> {
    let ends =
        memchr::memchr2_iter(b'\n', b'\r', text).filter(|&end| !text[end..].starts_with(b"\r\n")).map(|end| end + 1);
    let ends = ends.chain(Some(text.len()).filter(|_| text.last().is_some_and(|last| !b"\r\n".contains(last))));
    let lines = ends.scan(0, |start, end| Some(text[std::mem::replace(start, end)..end].trim_ascii_end()));
    let first_line = line.saturating_sub(CONTEXT).max(1);
    let lines: Vec<&[u8]> = lines.take(line + CONTEXT).skip(first_line - 1).collect();
    let own = lines.get(line.checked_sub(first_line)?)?;
    Some(Excerpt {
        first_line,
        character: files::decode(&own[..own.len().min(column - 1)]).chars().count() + 1,
        lines: lines.iter().map(|line| files::decode(line).chars().take(LONGEST_LINE).collect()).collect(),
    })
}
