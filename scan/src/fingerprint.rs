//! What a baseline knows a finding by. This is part of the stored format, and must not change.

use stack_project::excerpt::Place;
use xxhash_rust::xxh3::xxh3_64;

const LONGEST_LINE: usize = 1000;
/// How much each of the lines around a finding says of which one it is.
const WEIGHTS: [u32; 5] = [1, 3, 9, 4, 2];

/// Nothing in it depends on line numbers, on white space, or on the words of the message.
pub fn of(file: &str, function: &str, kind: &str, code: &str) -> String {
    let code: String = code.split_whitespace().collect();
    format!("{:016x}", xxh3_64([file, function, kind, &code].join("\0").as_bytes()))
}

/// The code of a finding that has no check.
pub fn code_of(line: &[u8]) -> String {
    stack_source::identity(line).trim_start_matches('\u{feff}').chars().take(LONGEST_LINE).collect()
}

/// A short hash of each of the five lines around a place, which tells findings with one fingerprint apart.
pub fn surroundings(place: &Place) -> Option<String> {
    let excerpt = place.excerpt.as_ref()?;
    let hashes = (0..WEIGHTS.len()).map(|offset| {
        let line = (place.line + offset).checked_sub(excerpt.first_line + 2).and_then(|index| excerpt.lines.get(index));
        let code: String = line.iter().flat_map(|line| line.split_whitespace()).collect();
        format!("{:04x}", xxh3_64(code.as_bytes()) as u16)
    });
    Some(Vec::from_iter(hashes).join(" "))
}

pub fn likeness(a: &Option<String>, b: &Option<String>) -> u32 {
    let [a, b] = [a, b].map(|hashes| hashes.iter().flat_map(|hashes| hashes.split(' ')));
    a.zip(b).zip(WEIGHTS).filter(|((a, b), _)| a == b).map(|pair| pair.1).sum()
}
