//! What a comparison needs of a command's flags, beyond what any run of the plugin does.

use stack_project::command::Command;

/// What follows `-O` in the flag that counts.
pub fn level(command: &Command) -> Option<&str> {
    command.flags.iter().rev().find_map(|flag| match flag.as_str() {
        "--optimize" => Some(""),
        flag => flag.strip_prefix("-O").or(flag.strip_prefix("--optimize=")),
    })
}

pub fn optimises(command: &Command) -> bool {
    level(command).is_some_and(|level| level != "0")
}

pub fn names_target(command: &Command) -> bool {
    command.flags.iter().any(|flag| flag == "-target" || flag.starts_with("--target="))
}
