//! What a comparison needs of a command's flags, beyond what any run of the plugin does.

use stack_project::command::Command;

/// These add code that the source does not have, or only work with LTO. Every run leaves out
/// `-flto` and the flags for profiles, unless they follow `-Xclang`.
const SPOILING_PREFIXES: &str = "-fsanitize -fno-sanitize -finstrument-function -fxray- -pg -fcs-profile-generate \
    -fmemory-profile -fpseudo-probe -fwhole-program-vtables -fvirtual-function-elimination -ffat-lto-objects \
    -funified-lto -fthinlto- -fthin-link-bitcode -fembed-bitcode -flto -fprofile-";

/// Takes out the flags that would spoil a comparison, and gives them.
pub fn remove_spoiling(command: &mut Command) -> Vec<String> {
    let spoils = |flag: &String| SPOILING_PREFIXES.split(' ').any(|prefix| flag.starts_with(prefix));
    let (mut kept, mut removed) = (Vec::<String>::new(), Vec::new());
    for flag in command.flags.drain(..) {
        if spoils(&flag) {
            kept.pop_if(|before| before == "-Xclang");
            removed.push(flag);
        } else {
            kept.push(flag);
        }
    }
    command.flags = kept;
    removed
}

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
