//! A check and its causes, in the text of the innermost block that holds them.

use std::ops::Range;
use std::path::Path;

use stack_equivalence::Manner;
use stack_project::command::Command;
use stack_project::language::Language;
use stack_source::{POSTFIX, SourceText, splice};

#[derive(Clone, Copy)]
pub struct Dialect {
    pub is_cpp: bool,
    /// C89 or C++98, which lack `long long` and `stdint.h`.
    pub is_old: bool,
    pub has_library: bool,
}

impl Dialect {
    /// A header is written in C unless it shows otherwise, whichever language includes it.
    pub fn of(command: &Command, file: &Path, text: &SourceText) -> Dialect {
        let mut tokens = text.tokens().map(|token| text.spelling(token));
        let may_be_c = file.extension().is_some_and(|it| it == "h")
            && !tokens.any(|word| matches!(word, b"::" | b"namespace" | b"template" | b"class"));
        let has = |wanted: &str| command.flags.iter().any(|flag| flag == wanted);
        let standard = command.flags.iter().rfind(|flag| flag.starts_with("-std=") || *flag == "-ansi");
        let is_old = |flag: &String| ["89", "90", "199409", "98", "03", "ansi"].iter().any(|year| flag.ends_with(year));
        Dialect {
            is_cpp: !may_be_c
                && (has("-xc++") || (Language::of_source(&command.file) == Some(Language::Cpp) && !has("-xc"))),
            is_old: standard.is_some_and(is_old),
            has_library: !has("-nostdinc"),
        }
    }
}

/// Its numbers are those of tokens. The first is the block's brace.
pub struct Site {
    pub text: SourceText,
    pub check: Range<usize>,
    pub causes: Vec<usize>,
    /// The macros before the check that do nothing in this build. In another they may take a lock.
    pub hollow: Vec<usize>,
    /// What the compiler takes the check to be, if that is a constant.
    pub assumed: Option<bool>,
    pub dialect: Dialect,
}

/// A new text for the block.
pub struct Draft {
    pub bytes: Vec<u8>,
    pub description: String,
    pub manner: Manner,
}

impl Site {
    pub fn bytes(&self, tokens: Range<usize>) -> &[u8] {
        if tokens.is_empty() { &[] } else { &self.text.bytes()[self.text.extent(tokens)] }
    }

    pub fn spellings(&self, tokens: Range<usize>) -> Vec<&[u8]> {
        tokens.map(|token| self.text.spelling(token)).collect()
    }

    /// Whether no binary operator stands outside its brackets.
    pub fn is_operand(&self, tokens: &Range<usize>) -> bool {
        self.text.extend_right(tokens.start, POSTFIX) >= tokens.end
    }

    /// The names before the check that make a statement, alone or with arguments.
    pub fn invocations(&self) -> impl Iterator<Item = usize> {
        let text = &self.text;
        let starts_statement = |token: usize| match text.before(token) {
            b")" => text.opener(token - 1).is_some_and(|open| matches!(text.before(open), b"if" | b"for" | b"while")),
            before => matches!(before, b";" | b"{" | b"}" | b"else"),
        };
        (1..self.check.start).filter(move |&name| {
            let end = text.invocation_at(name).map_or(name + 1, |call| call.end);
            text.is_name(name) && text.spelling(end) == b";" && starts_statement(name)
        })
    }

    /// The comparison that the check is: its operator, and both sides.
    pub fn comparison(&self) -> Option<(usize, [Range<usize>; 2])> {
        let is_whole = |&token: &usize| self.text.comparison_at(token).is_some_and(|test| test.span == self.check);
        let operator = self.check.clone().find(is_whole)?;
        Some((operator, [self.check.start..operator, operator + 1..self.check.end]))
    }

    /// With another check, which gets brackets if it binds more loosely than what is around it.
    pub fn with_check(&self, condition: &[u8], precedence: u8) -> Site {
        let around = [self.check.start - 1, self.check.end].map(|token| self.text.precedence(token).unwrap_or(0));
        let needs_brackets = around.iter().any(|&other| other >= precedence);
        let condition = if needs_brackets { [b"(", condition, b")"].concat() } else { condition.into() };
        let old = self.text.extent(self.check.clone());
        let end = old.start + condition.len();
        let text = SourceText::new(splice(self.text.bytes(), vec![(old, condition)]));
        let causes = self.causes.iter().copied().filter(|&cause| cause < self.check.start).collect();
        Site { check: self.check.start..text.token_from(end), text, causes, hollow: self.hollow.clone(), ..*self }
    }
}

/// The comparison that holds whenever this one does not.
pub fn opposite(relation: &[u8]) -> &'static str {
    let pairs = [("<", ">="), (">", "<="), ("==", "!=")].into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    pairs.filter(|pair| pair.0.as_bytes() == relation).map(|pair| pair.1).next().unwrap_or("!=")
}
