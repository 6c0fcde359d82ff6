//! The exit status.

use std::process::ExitCode;

use anyhow::Result;

use crate::console::Program;

const FINDINGS: u8 = 1;
const ERROR: u8 = 2;
const INCOMPLETE: u8 = 3;

pub fn of_report(has_failures: bool, has_findings: bool) -> ExitCode {
    ExitCode::from(match (has_failures, has_findings) {
        (true, _) => INCOMPLETE,
        (false, true) => FINDINGS,
        (false, false) => 0,
    })
}

/// Prints the error, if there is one.
pub fn of_run(program: Program, outcome: Result<ExitCode>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        program.say(format_args!("error: {error:#}"));
        ExitCode::from(ERROR)
    })
}
