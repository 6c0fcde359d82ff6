//! What a settings file may say. It comes with the checkout, so it may not run, load or write anything.

use crate::language::{is_among, starts_with_any};

const SHARED: &str = "build color exclude extra-arg format jobs no-cache remove-arg root timeout";
/// Each command's table, and the keys that only it has.
const TABLES: [(&str, &str); 2] = [
    ("scan", "audit baseline no-fixes options pedantic unused-suppressions within-files without-wrapv"),
    ("equiv", "budget function"),
];
const OF_PROGRAMS: &str = "clang plugin query-driver";
const OF_OUTPUTS: &str = "cache-dir output write-baseline write-summaries";

const HARMLESS_PREFIXES: &str = "-D -U -I -isystem -iquote -idirafter -include -imacros -std= -O -W -m -f --sysroot= \
    --target= -nostdinc -stdlib= -pthread";
const HARMFUL_PREFIXES: &str = "-Wp, -mllvm -fplugin -fpass-plugin -fmodule -fopenmp- -foffload";

pub fn is_table(name: &str) -> bool {
    TABLES.iter().any(|table| table.0 == name)
}

/// Why the key cannot be in this table, or outside all tables.
pub fn objection(key: &str, table: Option<&str>) -> Option<String> {
    let own = TABLES.iter().filter(|(name, _)| table.is_none_or(|table| table == *name)).map(|table| table.1);
    let known = Vec::from_iter(std::iter::once(SHARED).chain(own)).join(" ");
    let refusal = |what| Some(format!("'{key}' names {what}, which a file in the checkout may not do; pass --{key}"));
    match key {
        _ if is_among(&known, key) => None,
        _ if is_among(OF_PROGRAMS, key) => refusal("a program to run or load"),
        _ if is_among(OF_OUTPUTS, key) => refusal("a place to write to"),
        _ => Some(format!("unknown key '{key}'; the keys here are {}", known.replace(' ', ", "))),
    }
}

/// Whether `extra-arg` may have this word. Only the flags for headers may name a path.
pub fn is_harmless(word: &str) -> bool {
    let may_name_path = starts_with_any("-f -m --target=", word) && word.contains('/');
    let is_flag = starts_with_any(HARMLESS_PREFIXES, word) && !starts_with_any(HARMFUL_PREFIXES, word);
    !word.starts_with(['-', '@']) || (is_flag && !may_name_path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_extra_argument_reaches_another_program() {
        assert!(["-DA=/x", "-isystem", "sdk/include", "-mcpu=cortex-m4", "-fno-common"].into_iter().all(is_harmless));
        let harmful =
            "@more -Xclang -Wp,-load,x.so -fplugin=x.so -fpass-plugin=x.so -mllvm -Bbin --config=x --target=../x";
        assert!(!harmful.split(' ').any(is_harmless));
    }
}
