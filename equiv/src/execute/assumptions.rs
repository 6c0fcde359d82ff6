//! Which assumptions about the first version a proof may use, and which it has come across.

use std::collections::{BTreeMap, BTreeSet};

use stack_ir::{FileId, Position};
use stack_kinds::Kind;

use crate::verdict::Cause;

/// The assumptions of one kind on one line, which are allowed together.
pub type Line = (Kind, Option<(FileId, u32)>);

#[derive(Default)]
pub struct Assumptions {
    /// `None` allows all.
    pub allowed: Option<BTreeSet<Line>>,
    /// These are never allowed. Each has its line and column.
    pub waived: Vec<(Kind, u32, u32)>,
    pub has_met_waived: bool,
    pub met: BTreeMap<Line, Cause>,
    /// Those of earlier attempts too.
    ever_met: BTreeSet<Line>,
}

impl Assumptions {
    pub fn allows(&mut self, kind: Kind, position: Option<Position>, message: &'static str) -> bool {
        let line = (kind, position.map(|position| (position.file, position.line)));
        let is_waived = position.is_some_and(|at| self.waived.contains(&(kind, at.line, at.column)));
        self.has_met_waived |= is_waived;
        let is_allowed = !is_waived && self.allowed.as_ref().is_none_or(|allowed| allowed.contains(&line));
        if is_allowed {
            self.met.entry(line).or_insert(Cause { kind, position, message });
            self.ever_met.insert(line);
        }
        is_allowed
    }

    /// Whether the proof has to do without some line of this kind.
    pub fn withholds(&self, kind: Kind) -> bool {
        let is_withheld = |line: &Line| self.allowed.as_ref().is_some_and(|allowed| !allowed.contains(line));
        self.ever_met.range((kind, None)..).take_while(|line| line.0 == kind).any(is_withheld)
    }
}
