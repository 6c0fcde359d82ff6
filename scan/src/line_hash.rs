//! The hash by which GitHub's code scanning follows a result from one commit to the next.

use std::collections::HashMap;

const WINDOW: usize = 100;
const BASE: u64 = 37;
const END: u16 = u16::MAX;

/// One for each line: a polynomial of the next hundred UTF-16 units that are no space or tab, and how many lines so far
/// have the same. The upload action computes this too, and warns if it differs.
pub fn line_hashes(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "");
    let units = Vec::from_iter(text.encode_utf16().chain([END]));
    let starts = (0..units.len()).filter(|&at| at == 0 || units[at - 1] == u16::from(b'\n'));
    let mut counts = HashMap::<u64, usize>::new();
    let hashes = starts.map(|start| {
        let window = units[start..].iter().copied().chain(std::iter::repeat(0)).take(WINDOW);
        let hash = window.fold(0, |hash: u64, unit| hash.wrapping_mul(BASE).wrapping_add(unit.into()));
        format!("{hash:x}:{}", counts.entry(hash).and_modify(|count| *count += 1).or_insert(1))
    });
    hashes.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_what_the_upload_action_computes() {
        assert_eq!(line_hashes(b""), ["c129715d7a2bc9a3:1"]);
        let expected = ["271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"];
        assert_eq!(line_hashes(b" a\nb\n  \t\tc\n d"), expected);
        assert_eq!(line_hashes(b"a\r\nb\rc\nd"), expected);
    }
}
