//! What a baseline knows a finding by. This is part of the stored format, and must not change.

use xxhash_rust::xxh3::xxh3_64;

const LONGEST_LINE: usize = 1000;

/// Nothing in it depends on line numbers, on white space, or on the words of the message.
pub fn of(file: &str, function: &str, kind: &str, code: &str) -> String {
    let code: String = code.split_whitespace().collect();
    format!("{:016x}", xxh3_64([file, function, kind, &code].join("\0").as_bytes()))
}

/// The code of a finding that has no check.
pub fn code_of(line: &[u8]) -> String {
    stack_source::identity(line).trim_start_matches('\u{feff}').chars().take(LONGEST_LINE).collect()
}
