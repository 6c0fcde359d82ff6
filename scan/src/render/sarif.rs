//! SARIF 2.1.0, as GitHub code scanning takes it.

use std::collections::{BTreeMap, HashMap};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_sarif::sarif::{
    self, ArtifactChange, ArtifactContent, ArtifactLocation, Invocation, Location, Message, MultiformatMessageString,
    Notification, PhysicalLocation, PropertyBag, Region, Replacement, ReportingDescriptor, ResultLevel, Run, Sarif,
    Tool, ToolComponent,
};
use stack_kinds::Kind;
use stack_project::excerpt::Place;

use crate::report::{Category, Finding, Fix, Report};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn render(report: &Report) -> Sarif {
    let rules: Vec<_> = Kind::ALL.iter().copied().map(rule).collect();
    let driver =
        ToolComponent::builder().name("Stack").semantic_version(env!("CARGO_PKG_VERSION")).rules(rules).build();
    let notify = |level: &str, text: String| Notification::builder().level(level).message(message(&text)).build();
    let failures = report
        .failures
        .iter()
        .map(|failure| notify("error", format!("{} was not analysed: {}", failure.file, failure.reason)));
    let remarks = report.remarks().map(|(file, line, _, message)| notify("note", format!("{file}:{line}: {message}")));
    let invocation = Invocation::builder()
        .execution_successful(report.failures.is_empty())
        .tool_execution_notifications(failures.chain(remarks).collect::<Vec<_>>())
        .build();
    let mut repeats: HashMap<&str, u32> = HashMap::new();
    let results = report.findings.iter().map(|finding| {
        result(finding, *repeats.entry(&finding.fingerprint).and_modify(|count| *count += 1).or_insert(1))
    });
    let run = Run::builder()
        .tool(Tool::builder().driver(driver).build())
        .column_kind("unicodeCodePoints")
        .invocations(vec![invocation])
        .results(results.collect::<Vec<_>>())
        .build();
    Sarif::builder().schema(SCHEMA).version("2.1.0").runs(vec![run]).build()
}

fn rule(kind: Kind) -> ReportingDescriptor {
    let (description, text) = (kind.describe(), |text: String| MultiformatMessageString::builder().text(text));
    ReportingDescriptor::builder()
        .id(description.name)
        .short_description(text(format!("Code that relies on {}", description.title)).build())
        .full_description(text(description.explanation.into()).build())
        .help(
            text(format!("{} To fix it, {}.", description.explanation, description.hint))
                .markdown(kind.manual())
                .build(),
        )
        .properties(PropertyBag::builder().tags(vec!["correctness".into(), "undefined-behavior".into()]).build())
        .build()
}

/// `repeat` tells findings with one fingerprint apart.
fn result(finding: &Finding, repeat: u32) -> sarif::Result {
    let causes = finding.causes.iter().zip(1..).map(|(cause, id)| {
        Location::builder()
            .id(id as i64)
            .physical_location(physical(&cause.place))
            .message(message(&cause.message))
            .build()
    });
    let mut text = message(&format!("{}. Hint: {}.", finding.message, finding.hint));
    text.text
        .iter_mut()
        .for_each(|text| text.extend((1..=finding.causes.len()).map(|id| format!(" [Cause {id}]({id})."))));
    let properties = [
        ("kinds", finding.kinds.clone().into()),
        ("verdict", finding.verdict.clone().into()),
        ("compiler", finding.compiler.clone().into()),
        ("input", finding.input.clone().into()),
    ];
    let own = ("stack/v1".to_owned(), format!("{}:{repeat}", finding.fingerprint));
    let of_line = finding.line_hash.clone().map(|hash| ("primaryLocationLineHash".to_owned(), hash));
    let mut result = sarif::Result::builder()
        .rule_id(finding.kinds.first().cloned().unwrap_or_default())
        .level(if finding.category == Category::Undefined { ResultLevel::Error } else { ResultLevel::Warning })
        .message(text)
        .locations(vec![Location::builder().physical_location(physical(&finding.place)).build()])
        .related_locations(causes.collect::<Vec<_>>())
        .partial_fingerprints(BTreeMap::from_iter(of_line.into_iter().chain([own])))
        .properties(
            PropertyBag::builder()
                .additional_properties(BTreeMap::from(properties.map(|(key, value)| (key.to_owned(), value))))
                .build(),
        )
        .build();
    result.fixes = finding.fix.as_ref().map(|it| vec![fix(it, &finding.place.file)]);
    result
}

fn fix(fix: &Fix, file: &str) -> sarif::Fix {
    let replacements = fix.edits.iter().map(|edit| {
        let (line, rest) = edit.end();
        let deleted = Region::builder().start_line(edit.line as i64).start_column(1).end_line(line as i64);
        Replacement::builder()
            .deleted_region(deleted.end_column(rest.chars().count() as i64 + 1).build())
            .inserted_content(ArtifactContent::builder().text(&edit.new).build())
            .build()
    });
    let change = ArtifactChange::builder().artifact_location(artifact(file)).replacements(Vec::from_iter(replacements));
    sarif::Fix::builder().description(message(&fix.description)).artifact_changes(vec![change.build()]).build()
}

/// In SARIF, `[text](target)` is a link and `{0}` a placeholder. Quoted code is neither.
fn message(text: &str) -> Message {
    let linkless = if text.contains("](") {
        text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
    } else {
        text.to_owned()
    };
    Message::builder().text(linkless.replace('{', "{{").replace('}', "}}")).build()
}

fn artifact(file: &str) -> ArtifactLocation {
    let path = utf8_percent_encode(file, ESCAPED_IN_PATHS).to_string();
    if path.starts_with('/') {
        ArtifactLocation::builder().uri(format!("file://{path}")).build()
    } else {
        ArtifactLocation::builder().uri(path).uri_base_id("%SRCROOT%").build()
    }
}

fn physical(place: &Place) -> PhysicalLocation {
    let (line, column) = (
        place.line.max(1) as i64,
        place.excerpt.as_ref().map_or(place.column, |excerpt| excerpt.character).max(1) as i64,
    );
    let region = Region::builder().start_line(line).start_column(column).end_line(line).end_column(column + 1).build();
    let mut location = PhysicalLocation::builder().artifact_location(artifact(&place.file)).region(region).build();
    location.context_region = place
        .source_line()
        .map(|text| Region::builder().start_line(line).snippet(ArtifactContent::builder().text(text).build()).build());
    location
}
