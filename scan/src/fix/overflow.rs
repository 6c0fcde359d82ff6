//! Conditions that say what a test for wrapping was meant to, and cannot overflow.

use std::ops::Range;

use stack_source::{Class, POSTFIX, SourceText};

use super::site::{Site, opposite};

/// How far before a check a variable's declaration is sought, in tokens.
const REACH: usize = 4000;
/// What the names of the limits of signed types start with, by the type's last word, or the width in it.
/// Narrower ones are promoted.
const LIMITS: [(&str, &str); 14] = [
    ("signed", "INT"),
    ("char", "INT"),
    ("short", "INT"),
    ("8_t", "INT"),
    ("16_t", "INT"),
    ("int", "INT"),
    ("32", "INT32"),
    ("32_t", "INT32"),
    ("long", "LONG"),
    ("intptr_t", "INTPTR"),
    ("ptrdiff_t", "PTRDIFF"),
    ("64", "INT64"),
    ("64_t", "INT64"),
    ("intmax_t", "INTMAX"),
];

/// How tightly `<`, `==`, `&&`, `||` and `?:` bind.
const ORDER: u8 = 10;
const EQUALITY: u8 = 9;
const AND: u8 = 5;
const OR: u8 = 4;
const CHOICE: u8 = 3;

pub struct Condition {
    pub text: String,
    pub precedence: u8,
    /// The standard header that it needs, without its ending.
    pub header: Option<&'static str>,
}

/// The operation that may overflow. `b` is empty for one with a single operand.
pub struct Operation<'a> {
    site: &'a Site,
    sign: char,
    a: Range<usize>,
    b: Range<usize>,
}

impl<'a> Operation<'a> {
    pub fn at(site: &'a Site, cause: usize) -> Option<Operation<'a>> {
        let (text, none) = (&site.text, 0..0);
        let whole = text.expression_at(cause);
        let (sign, a, b) = match (text.spelling(cause), text.precedence(cause)) {
            (sign @ (b"++" | b"--"), _) if whole.start == cause => (sign[0], cause + 1..whole.end, none),
            (sign @ (b"++" | b"--"), _) => (sign[0], whole.start..cause, none),
            (b"-", None) => (b'-', cause + 1..text.extend_right(cause + 1, POSTFIX), none),
            (&[sign @ (b'+' | b'-' | b'*' | b'/')] | &[sign @ (b'+' | b'-' | b'*'), b'='], Some(_)) => {
                (sign, whole.start..cause, cause + 1..whole.end)
            }
            // A call such as `abs(x)`.
            _ => {
                let call = (cause..whole.end).find_map(|name| text.invocation_at(name))?;
                (b'-', call.start + 2..call.end - 1, none)
            }
        };
        let is_text = str::from_utf8(site.bytes(whole)).is_ok();
        (is_text && !a.is_empty()).then_some(Operation { site, sign: sign.into(), a, b })
    }

    fn text(&self, tokens: &Range<usize>) -> String {
        String::from_utf8_lossy(self.site.bytes(tokens.clone())).into()
    }

    fn operand(&self, tokens: &Range<usize>) -> String {
        if self.site.is_operand(tokens) { self.text(tokens) } else { format!("({})", self.text(tokens)) }
    }

    fn is_literal(&self, tokens: &Range<usize>) -> bool {
        tokens.len() == 1 && self.site.text.class(tokens.start) == Some(Class::Literal)
    }

    /// If the check compares the result with an operand: the operator with the result on its left, and the operands
    /// with that one first.
    fn against_operand(&self) -> Option<(String, [&Range<usize>; 2])> {
        let (operator, [left, right]) = self.site.comparison()?;
        let relation = self.site.text.quote(operator..operator + 1);
        let mirrored = relation
            .chars()
            .map(|it| {
                if it == '<' {
                    '>'
                } else if it == '>' {
                    '<'
                } else {
                    it
                }
            })
            .collect();
        let orders = [Some([&self.a, &self.b]), (self.sign == '+').then_some([&self.b, &self.a])];
        [(right, relation), (left, mirrored)].into_iter().find_map(|(side, relation)| {
            let is_side =
                |order: &[&Range<usize>; 2]| self.site.spellings(order[0].clone()) == self.site.spellings(side.clone());
            Some((relation, orders.into_iter().flatten().find(is_side)?))
        })
    }

    pub fn of_integers(&self, declared: impl Fn(&[u8]) -> Declared) -> Vec<Condition> {
        let operands = [&self.a, &self.b].into_iter().filter(|it| !it.is_empty() && !self.is_literal(it));
        let mut known = Vec::new();
        for operand in operands {
            match declared(self.site.text.spelling(operand.end - 1)) {
                Declared::Elsewhere => {}
                Declared::WithLimits(stem) => known.push(stem),
                Declared::WithoutLimits => return Vec::new(),
            }
        }
        let widest =
            known.into_iter().max_by_key(|stem| LIMITS.iter().position(|it| it.1 == *stem).unwrap_or(LIMITS.len()));
        let mut stems = Vec::from_iter(widest);
        stems.extend(["INT", "LONG", "LLONG"].into_iter().filter(|&stem| widest != Some(stem)));
        stems.retain(|stem| !self.site.dialect.is_old || matches!(*stem, "INT" | "LONG"));
        let conditions = stems.into_iter().flat_map(|stem| {
            let header = Some(if matches!(stem, "INT" | "LONG" | "LLONG") { "limits" } else { "stdint" });
            self.with_limits(stem).into_iter().map(move |(text, precedence)| Condition { text, precedence, header })
        });
        conditions.collect()
    }

    fn with_limits(&self, stem: &str) -> Vec<(String, u8)> {
        let (max, min, assumed) = (format!("{stem}_MAX"), format!("{stem}_MIN"), self.site.assumed);
        // The check is true on overflow if it is assumed to be false.
        let sense =
            |relation: &'static str| if assumed == Some(true) { opposite(relation.as_bytes()) } else { relation };
        let equals = |limit: &str| (format!("{} {} {limit}", self.operand(&self.a), sense("==")), EQUALITY);
        let undo = match self.sign {
            '+' if self.b.is_empty() => return vec![equals(&max)],
            _ if self.b.is_empty() || self.sign == '/' => return vec![equals(&min)],
            '+' => '-',
            '-' => '+',
            _ => '/',
        };
        let bound = |[a, b]: [&Range<usize>; 2], relation: &str, limit: &str| {
            let b = if self.site.text.extend_right(b.start, 14) >= b.end && undo != '/' {
                self.text(b)
            } else {
                self.operand(b)
            };
            format!("{} {relation} {limit} {undo} {b}", self.text(a))
        };
        if let (None, Some((relation, order))) = (assumed, self.against_operand()) {
            // Whether the result lies beyond the operand depends on the other's sign, unless it wraps.
            let is_above = matches!(&*relation, ">" | "<=");
            let holds = |it: &'static str| if relation.ends_with('=') { opposite(it.as_bytes()) } else { it };
            let [within, beyond] = match is_above {
                true => [bound(order, holds("<="), &max), bound(order, holds("<"), &min)],
                false => [bound(order, holds(">="), &min), bound(order, holds(">"), &max)],
            };
            let sign = if is_above == (self.sign == '+') { '>' } else { '<' };
            let other = format!("{} {sign} 0", self.text(order[1]));
            let mut conditions = vec![(format!("{other} ? {within} : {beyond}"), CHOICE)];
            // A result that is used afterwards must not wrap at the other end either.
            if self.a.start < self.site.check.start && !relation.ends_with('=') {
                conditions.insert(0, (format!("{other} || {beyond}"), OR));
            }
            return conditions;
        }
        let mut orders = vec![[&self.a, &self.b]];
        orders.extend((self.sign != '-').then_some([&self.b, &self.a]));
        orders.retain(|order| self.sign == '-' || !self.is_literal(order[0]));
        let conditions = orders.into_iter().flat_map(|order| {
            let [above, below] = [bound(order, sense(">"), &max), bound(order, sense("<"), &min)];
            let either = if assumed == Some(true) { ("&&", AND) } else { ("||", OR) };
            let both = (self.sign == '*').then(|| (format!("{above} {} {below}", either.0), either.1));
            let mut single = vec![(above, ORDER), (below, ORDER)];
            single.rotate_left(usize::from(self.sign == '-'));
            single.into_iter().chain(both)
        });
        conditions.collect()
    }

    pub fn of_pointers(&self) -> Vec<Condition> {
        let dialect = self.site.dialect;
        let (number, max, header) = match dialect.is_old {
            true => ("size_t", "(size_t)-1", Some("stddef")),
            false => ("uintptr_t", "UINTPTR_MAX", Some("stdint")),
        };
        let address = match dialect.is_cpp {
            true => format!("reinterpret_cast<{number}>({})", self.text(&self.a)),
            false => format!("({number}){}", self.operand(&self.a)),
        };
        let Some((relation, _)) = self.against_operand().filter(|_| !self.b.is_empty()) else { return Vec::new() };
        let (offset, sign) = (self.text(&self.b), self.sign);
        let mut texts = Vec::new();
        if let ('+', "<" | ">=") = (sign, &*relation) {
            let beyond = if relation == "<" { ">" } else { "<=" };
            texts.push(match self.is_literal(&self.b) {
                true => format!("{address} {beyond} {max} - {offset}"),
                false => format!("{offset} {beyond} {max} - {address}"),
            });
        }
        texts.push(format!("{address} {sign} {offset} {relation} {address}"));
        texts.push(format!("{address} {sign} {offset} * sizeof *{} {relation} {address}", self.operand(&self.a)));
        texts.into_iter().map(|text| Condition { text, precedence: ORDER, header }).collect()
    }
}

/// What the text says of a variable's type.
pub enum Declared {
    Elsewhere,
    /// What their names start with.
    WithLimits(&'static str),
    /// Such as `off_t` or a template's parameter, whose width may be another in another build.
    WithoutLimits,
}

impl Declared {
    /// For the variable or member with this name that is declared last before `token`.
    pub fn of(text: &SourceText, token: usize, name: &[u8]) -> Declared {
        let mut mentions = (token.saturating_sub(REACH)..token).rev().filter(|&it| text.spelling(it) == name);
        let Some(declared) = mentions.find(|&it| text.is_name(it.wrapping_sub(1))) else { return Declared::Elsewhere };
        let last = declared - usize::from(declared > 1 && matches!(text.before(declared), b"const" | b"volatile")) - 1;
        let word = text.spelling(last);
        let width = &word[word.iter().position(u8::is_ascii_digit).unwrap_or(0)..];
        match (text.before(last), word) {
            (b"long", b"long") => Declared::WithLimits("LLONG"),
            _ => LIMITS
                .iter()
                .find(|it| it.0.as_bytes() == width)
                .map_or(Declared::WithoutLimits, |it| Declared::WithLimits(it.1)),
        }
    }
}
