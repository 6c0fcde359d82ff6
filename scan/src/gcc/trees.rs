//! Reads GCC's last dump of trees.

use std::collections::{BTreeSet, HashMap};

/// How it writes a test.
const TESTS: [&str; 9] = [" < ", " <= ", " > ", " >= ", " == ", " != ", "case ", "MIN_EXPR", "MAX_EXPR"];
/// Through how many definitions the operands of a test are followed.
const DEPTH: usize = 6;

pub struct Trees(pub String);

impl Trees {
    pub fn count_tests(&self) -> usize {
        TESTS.iter().map(|test| self.0.matches(test).count()).sum()
    }

    /// The conditions of the branches to a block that has this marker, with definitions in place of their operands.
    pub fn tests_before(&self, marker: &str) -> BTreeSet<String> {
        let functions = self.0.split(";; Function ").filter(|function| function.contains(marker));
        functions.flat_map(|function| tests_before(function, marker)).collect()
    }
}

fn tests_before(function: &str, marker: &str) -> Vec<String> {
    let lines = Vec::from_iter(function.lines().map(str::trim));
    let definitions = lines.iter().filter_map(|line| line.strip_suffix(';')?.split_once(" = ")).collect();
    let (mut block, mut jumps) = ("", Vec::new());
    for line in &lines {
        if line.starts_with("<bb ") {
            block = line.split_inclusive('>').next().unwrap_or_default();
        } else if line.contains(marker) {
            jumps.push(format!("goto {block}"));
        }
    }
    let leads_there = |line: &&str| jumps.iter().any(|jump| line.starts_with(jump));
    // A branch takes four lines.
    let branches = lines.windows(4).filter(|branch| branch.iter().any(leads_there));
    branches.filter_map(|branch| Some(expand(branch[0].strip_prefix("if ")?, &definitions, DEPTH))).collect()
}

/// An operand that is not followed loses its version, as `x_3` does.
fn expand(text: &str, definitions: &HashMap<&str, &str>, depth: usize) -> String {
    let pieces = words(text).map(|(word, end)| {
        let versioned = word.rsplit_once('_').filter(|(_, version)| version.parse::<u32>().is_ok());
        match (versioned, definitions.get(word)) {
            (None, _) => [word, end].concat(),
            (_, Some(definition)) if depth > 0 => format!("({}){end}", expand(definition, definitions, depth - 1)),
            (Some((name, _)), _) => format!("{}{end}", name.split('.').next().unwrap_or(name)),
        }
    });
    pieces.collect()
}

/// Each of GCC's names, which may be empty, with the character that ends it.
pub fn words(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_end = |it: char| !it.is_alphanumeric() && !"._$".contains(it);
    text.split_inclusive(is_end).map(move |piece| piece.split_at(piece.trim_end_matches(is_end).len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_written_out_down_to_its_inputs() {
        let trees = Trees(
            ";; Function f\n  <bb 2> :\n  _1 = -x_3(D);\n  if (_1 < 0)\n    goto <bb 3>; [INV]\n  else\n    goto <bb 31>;\n\n\
             <bb 3> [local count: 1]:\n  __asm__(\"mark\");\n  if (y_2 > 0)\n    goto <bb 31>;\n  else\n    goto <bb 5>;\n"
                .into(),
        );
        assert_eq!(Vec::from_iter(trees.tests_before("mark")), ["((-x(D)) < 0)"]);
        assert_eq!(trees.count_tests(), 2);
    }
}
