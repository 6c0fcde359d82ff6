//! A saved report, turned into SARIF, is valid against the standard's schema and has what GitHub needs.

use std::process::Command;

use serde_json::Value;

/// Written by the first release, so this also shows that such reports still open.
const REPORT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/report-v1.json");

fn schema() -> Value {
    let metadata = cargo_metadata::MetadataCommand::new().exec().unwrap();
    let package = metadata.packages.iter().find(|package| package.name == "serde-sarif").unwrap();
    serde_json::from_slice(&std::fs::read(package.manifest_path.with_file_name("src/schema.json")).unwrap()).unwrap()
}

#[test]
fn sarif_is_valid_and_complete() {
    let output =
        Command::new(env!("CARGO_BIN_EXE_stack-scan")).args(["merge", REPORT, "--format", "sarif"]).output().unwrap();
    assert_eq!(output.status.code(), Some(3), "the report has a file that failed");
    let mut sarif: Value = serde_json::from_slice(&output.stdout).unwrap();

    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:sarif", schema()).unwrap();
    let index = compiler.compile("urn:sarif", &mut schemas).unwrap();
    schemas.validate(&sarif, index).unwrap();

    let (run, result) = (&sarif["runs"][0], &sarif["runs"][0]["results"][0]);
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "src/caf%C3%A9%20menu.c");
    assert_eq!((&place["region"]["startLine"], &place["region"]["startColumn"]), (&4.into(), &17.into()));
    assert_eq!(result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 3);
    let rule = run["tool"]["driver"]["rules"].as_array().unwrap().iter().find(|rule| rule["id"] == result["ruleId"]);
    assert!(rule.unwrap()["help"]["markdown"].as_str().unwrap().contains("To fix it"));
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);

    sarif["runs"][0]["results"][0]["level"] = "loud".into();
    assert!(schemas.validate(&sarif, index).is_err(), "the schema is not being applied");
}
