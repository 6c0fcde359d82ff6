//! A saved report, turned into SARIF, is valid against the standard's schema and has what GitHub needs.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

/// Written by the first release, so this also shows that such reports still open.
const REPORT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/report-v1.json");

fn schema() -> Value {
    let metadata = cargo_metadata::MetadataCommand::new().exec().unwrap();
    let package = metadata.packages.iter().find(|package| package.name == "serde-sarif").unwrap();
    serde_json::from_slice(&std::fs::read(package.manifest_path.with_file_name("src/schema.json")).unwrap()).unwrap()
}

fn sarif_of(report: &Path) -> Value {
    let mut merge = Command::new(env!("CARGO_BIN_EXE_stack-scan"));
    let output = merge.args(["merge", "--format", "sarif"]).arg(report).output().unwrap();
    assert_eq!(output.status.code(), Some(3), "the report has a file that failed");
    serde_json::from_slice(&output.stdout).unwrap()
}

fn is_valid(sarif: &Value) -> bool {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:sarif", schema()).unwrap();
    let index = compiler.compile("urn:sarif", &mut schemas).unwrap();
    schemas.validate(sarif, index).is_ok()
}

#[test]
fn a_fix_is_valid() {
    let mut report: Value = serde_json::from_slice(&std::fs::read(REPORT).unwrap()).unwrap();
    let edits = json!([{"line": 1, "old": "", "new": "#include <limits.h>\n"}, {"line": 4, "old": "a;\n", "new": ""}]);
    report["findings"][0]["fix"] = json!({"description": "test first", "edits": edits});
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("report-with-fix.json");
    std::fs::write(&path, report.to_string()).unwrap();
    let sarif = sarif_of(&path);
    assert!(is_valid(&sarif));
    let replacements = &sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"];
    assert_eq!(replacements[1]["deletedRegion"]["endLine"], 5);
}

#[test]
fn sarif_is_valid_and_complete() {
    let mut sarif = sarif_of(REPORT.as_ref());
    assert!(is_valid(&sarif));

    let (run, result) = (&sarif["runs"][0], &sarif["runs"][0]["results"][0]);
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "src/caf%C3%A9%20menu.c");
    assert_eq!((&place["region"]["startLine"], &place["region"]["startColumn"]), (&4.into(), &17.into()));
    assert_eq!(result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 3);
    let rule = run["tool"]["driver"]["rules"].as_array().unwrap().iter().find(|rule| rule["id"] == result["ruleId"]);
    assert!(rule.unwrap()["help"]["markdown"].as_str().unwrap().contains("To fix it"));
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);

    sarif["runs"][0]["results"][0]["level"] = "loud".into();
    assert!(!is_valid(&sarif), "the schema is not being applied");
}
