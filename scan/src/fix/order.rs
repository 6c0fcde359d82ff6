//! Puts a test before the operations that it was meant to guard.

use std::collections::BTreeSet;
use std::ops::Range;

use stack_equivalence::Manner;
use stack_source::{ASSIGNMENT, POSTFIX, splice};

use super::layout::Paragraph;
use super::site::{Draft, Site, opposite};

type Tokens = Range<usize>;

/// The statement with the check, and the earlier ones that must come after it.
struct Disorder<'a> {
    site: &'a Site,
    statements: &'a [Tokens],
    test: usize,
    early: Vec<usize>,
}

/// The likeliest comes first.
pub fn drafts(site: &Site) -> Vec<Draft> {
    let statements = site.text.statements_of(0).unwrap_or_default();
    let Some(test) = statements.iter().position(|it| it.contains(&site.check.start)) else { return Vec::new() };
    let with_causes = (0..test).filter(|&index| site.causes.iter().any(|cause| statements[index].contains(cause)));
    let with_causes = Vec::from_iter(with_causes);
    if with_causes.is_empty() {
        return Vec::from_iter(swap(site));
    }
    // A finding names one use, though there may be more.
    let tested = site.spellings(tested(site));
    let place_in = |&index: &usize| {
        statements[index].clone().filter(|&at| site.spellings(at..at + tested.len()) == tested).collect::<Vec<_>>()
    };
    let sets = |index: &usize| {
        place_in(index).iter().any(|at| site.text.precedence(at + tested.len()) == Some(ASSIGNMENT))
            || declarators(site, &statements[*index]).iter().any(|it| [site.text.spelling(it.0)] == *tested)
    };
    let since_set = (0..test).rev().take_while(|index| !sets(index));
    // A test that repeats an earlier one was meant for something else, and moving it would hide that.
    let check = site.spellings(site.check.clone());
    let repeats = |index: usize| {
        let statement = site.spellings(statements[index].clone());
        statement[0] == b"if"
            && statement.windows(check.len() + 1).any(|it| it.starts_with(&check) && it[check.len()] == b")")
    };
    if since_set.clone().any(repeats) {
        return Vec::new();
    }
    let uses = since_set.filter(|index| !place_in(index).is_empty());
    let all = Vec::from_iter(BTreeSet::from_iter(uses.chain(with_causes.iter().copied())));
    let mut choices = vec![with_causes, all];
    choices.dedup();
    let disorders = choices.into_iter().map(|early| Disorder { site, statements: &statements, test, early });
    let mut ranked = Vec::from_iter(disorders.flat_map(|it| it.with_dependents().drafts().into_iter().enumerate()));
    ranked.sort_by_key(|pair| pair.0);
    ranked.into_iter().filter_map(|pair| pair.1).collect()
}

/// Whether the token is a name that is not written like a constant's.
fn may_vary(site: &Site, token: usize) -> bool {
    let word = site.text.spelling(token);
    site.text.is_name(token) && word != b"nullptr" && (word.len() == 1 || word.iter().any(u8::is_ascii_lowercase))
}

/// What the check compares with a constant, or tests for truth.
fn tested(site: &Site) -> Tokens {
    match site.comparison() {
        Some((_, [left, right])) => {
            if left.clone().any(|token| may_vary(site, token)) {
                left
            } else {
                right
            }
        }
        None => site.check.start + usize::from(site.text.spelling(site.check.start) == b"!")..site.check.end,
    }
}

/// For a declaration, the name of each variable and its initial value, which may be empty.
fn declarators(site: &Site, statement: &Tokens) -> Vec<(usize, Tokens)> {
    let text = &site.text;
    let is_of_type =
        |&token: &usize| text.is_name(token) || matches!(text.spelling(token), b"*" | b"&" | b"::" | b"<" | b">");
    let (mut start, mut found) = (statement.start, Vec::new());
    while let Some(name) = (start..statement.end).take_while(is_of_type).last().filter(|&name| text.is_name(name)) {
        let has_type = name > statement.start && text.is_name(statement.start) && text.before(name) != b"::";
        let value = match text.spelling(name + 1) {
            b"=" if has_type => name + 2..text.extend_right(name + 2, ASSIGNMENT),
            b"," | b";" if has_type => name + 1..name + 1,
            _ => break,
        };
        start = value.end + 1;
        found.push((name, value));
        if text.before(start) != b"," {
            break;
        }
    }
    found
}

impl Disorder<'_> {
    /// The variables that a statement declares or assigns.
    fn results(&self, index: usize) -> Vec<&[u8]> {
        let (text, statement) = (&self.site.text, &self.statements[index]);
        let assigned = (text.precedence(statement.start + 1) == Some(ASSIGNMENT)).then_some(statement.start);
        let declared = declarators(self.site, statement).into_iter().map(|it| it.0);
        declared.chain(assigned).map(|name| text.spelling(name)).collect()
    }

    fn mentions(&self, tokens: Tokens, names: &[&[u8]]) -> bool {
        tokens.into_iter().any(|token| names.contains(&self.site.text.spelling(token)))
    }

    /// Adds the statements before the test that use a result of the early ones.
    fn with_dependents(self) -> Self {
        let (mut names, mut early) = (Vec::new(), Vec::new());
        for index in self.early[0]..self.test {
            if self.early.contains(&index) || self.mentions(self.statements[index].clone(), &names) {
                names.extend(self.results(index));
                early.push(index);
            }
        }
        Disorder { early, ..self }
    }

    /// C keeps its declarations first, unless the block already has one after the test.
    fn drafts(&self) -> [Option<Draft>; 5] {
        let is_declaration = |statement: &Tokens| !declarators(self.site, statement).is_empty();
        let dialect = self.site.dialect;
        let crosses_declaration = self.statements[self.early[0]..self.test].iter().any(is_declaration);
        let is_mixed =
            dialect.is_cpp || !crosses_declaration || self.statements[self.test..].iter().any(is_declaration);
        let may_mix = is_mixed || !dialect.is_old;
        let may_move = self.may_move();
        [
            self.dropped(),
            (may_move && !is_mixed).then(|| self.sunk(true)),
            (may_move && may_mix).then(|| self.hoisted()),
            (may_move && may_mix).then(|| self.sunk(false)),
            self.guarded(),
        ]
    }

    /// Statements move with their own lines, or within one line.
    fn may_move(&self) -> bool {
        let (text, test) = (&self.site.text, &self.statements[self.test]);
        let crossed = self.statements[self.early[0]].start..test.start;
        let results = Vec::from_iter(self.early.iter().flat_map(|&index| self.results(index)));
        let has_lines = self.early.iter().chain([&self.test]).all(|&index| self.paragraph(index).is_some());
        let is_one_line = memchr::memchr2(b'\r', b'\n', self.site.bytes(crossed.start..test.end)).is_none();
        let reads_result =
            |token: usize| self.mentions(token..token + 1, &results) && !matches!(text.before(token), b"." | b"->");
        (has_lines || is_one_line)
            && !self.site.hollow.iter().any(|name| crossed.contains(name))
            && !(self.site.check.end..test.end).any(reads_result)
    }

    fn draft(&self, edits: Vec<(Range<usize>, Vec<u8>)>, description: String) -> Draft {
        Draft { bytes: splice(self.site.text.bytes(), edits), description, manner: Manner::InPlace }
    }

    fn moving(&self, edits: Vec<(Range<usize>, Vec<u8>)>) -> Draft {
        let jumps = ["return", "goto", "break", "continue", "throw", "co_return"].map(str::as_bytes);
        let has_jump = self.mentions(self.statements[self.test].clone(), &jumps);
        let manner = if has_jump { Manner::MovedBehindJump } else { Manner::Moved };
        Draft { manner, ..self.draft(edits, format!("test '{}' first", self.test())) }
    }

    fn test(&self) -> String {
        self.site.text.quote(self.site.check.clone())
    }

    fn paragraph(&self, index: usize) -> Option<Paragraph> {
        Paragraph::of(&self.site.text, &self.statements[index])
    }

    /// With the space up to the next token.
    fn inline(&self, index: usize) -> Range<usize> {
        let Range { start, end } = self.site.text.extent(self.statements[index].clone());
        start..end + self.site.text.bytes()[end..].iter().take_while(|&&byte| byte == b' ').count()
    }

    /// A variable that only the old test used would now be unused.
    fn dropped(&self) -> Option<Draft> {
        let &[index] = &self.early[..] else { return None };
        let (statement, last) = (&self.statements[index], self.statements.last()?);
        let is_unused = declarators(self.site, statement).len() == 1
            && !self.mentions(statement.end..last.end, &self.results(index));
        let bytes = self.paragraph(index).map_or_else(|| self.inline(index), |it| it.with_gap);
        is_unused.then(|| self.draft(vec![(bytes, Vec::new())], format!("test '{}' instead", self.test())))
    }

    fn hoisted(&self) -> Draft {
        let (moved, target) = match (self.paragraph(self.test), self.paragraph(self.early[0])) {
            (Some(test), Some(first)) => (test.with_gap, first.bytes.start),
            _ => (self.inline(self.test), self.inline(self.early[0]).start),
        };
        let text = self.site.text.bytes()[moved.clone()].to_vec();
        self.moving(vec![(target..target, text), (moved, Vec::new())])
    }

    /// With `splits`, a declaration stays where it is, and only its value moves.
    fn sunk(&self, splits: bool) -> Draft {
        let (site, all) = (self.site, self.site.text.bytes());
        let lines = self.paragraph(self.test).filter(|_| self.early.iter().all(|&it| self.paragraph(it).is_some()));
        let statement = |text: &[u8]| match &lines {
            Some(test) => [&test.indentation, text, &test.line_ending].concat(),
            None => [b" ", text].concat(),
        };
        let (mut edits, mut moved) = (Vec::new(), Vec::new());
        for &index in &self.early {
            let declared = declarators(site, &self.statements[index]);
            if splits && !declared.is_empty() {
                for (name, value) in declared.into_iter().filter(|it| it.1.clone().any(|token| may_vary(site, token))) {
                    let removed = site.text.extent(name..name + 1).end..site.text.extent(value.clone()).end;
                    moved.extend(statement(&[site.text.spelling(name), b" = ", site.bytes(value), b";"].concat()));
                    edits.push((removed, Vec::new()));
                }
            } else if let Some(own) = self.paragraph(index).filter(|_| lines.is_some()) {
                moved.extend(&all[own.bytes]);
                edits.push((own.with_gap, Vec::new()));
            } else {
                moved.extend(statement(site.bytes(self.statements[index].clone())));
                edits.push((self.inline(index), Vec::new()));
            }
        }
        let end = lines.map_or(site.text.extent(self.statements[self.test].clone()).end, |test| test.bytes.end);
        edits.push((end..end, moved));
        self.moving(edits)
    }

    /// Where no statement can move, a variable gets its value only if the test allows.
    fn guarded(&self) -> Option<Draft> {
        let (site, text) = (self.site, &self.site.text);
        let declared = declarators(site, &self.statements[self.early[0]]);
        let (name, value) = declared.into_iter().find(|it| site.causes.iter().all(|cause| it.1.contains(cause)))?;
        let condition = match (site.assumed?, site.comparison()) {
            (true, _) => site.bytes(site.check.clone()).to_vec(),
            (false, Some((operator, [left, right]))) => {
                [site.bytes(left), opposite(text.spelling(operator)).as_bytes(), site.bytes(right)].join(&b' ')
            }
            (false, None) if text.spelling(site.check.start) == b"!" => site.bytes(tested(site)).to_vec(),
            (false, None) => return None,
        };
        let otherwise: &[u8] = match text.before(name - usize::from(text.before(name) == b"const")) {
            b"*" if site.dialect.is_cpp && !site.dialect.is_old => b"nullptr",
            b"*" => b"NULL",
            _ => b"0",
        };
        let choice = [&condition, &b"?"[..], site.bytes(value.clone()), b":", otherwise].join(&b' ');
        Some(self.draft(vec![(text.extent(value), choice)], format!("test '{}' first", self.test())))
    }
}

/// In `a[i] && i < n`, the test moves before the operand with its cause.
fn swap(site: &Site) -> Option<Draft> {
    let (text, mut test) = (&site.text, site.check.clone());
    while text.before(test.start) == b"(" && text.spelling(test.end) == b")" {
        test = text.extend_left(test.start - 1, POSTFIX)..test.end + 1;
    }
    let (operator, cause) = (test.start.checked_sub(1)?, *site.causes.iter().min()?);
    let level = text.precedence(operator).filter(|_| matches!(text.spelling(operator), b"&&" | b"||"))?;
    let earlier =
        |&start: &usize| (text.precedence(start - 1) == Some(level)).then(|| text.extend_left(start - 1, level + 1));
    let start = std::iter::successors(Some(test.start), earlier).skip(1).find(|&start| start <= cause)?;
    let at = text.extent(start..start + 1).start;
    let inserted = [site.bytes(test.clone()), text.spelling(operator), b""].join(&b' ');
    let removed = text.extent(operator - 1..operator).end..text.extent(test).end;
    let bytes = splice(text.bytes(), vec![(at..at, inserted), (removed, Vec::new())]);
    Some(Draft {
        bytes,
        description: format!("test '{}' first", text.quote(site.check.clone())),
        manner: Manner::InPlace,
    })
}
