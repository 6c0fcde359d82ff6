//! Takes one function through the stages.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use solver_shim::Solver;
use stack_ir::{Flow, Function, GlobalId};
use stack_summary::{Interest, Outline};

use crate::encode::{self, Encoding, Settings};
use crate::host::Host;
use crate::options::{Options, Stage};
use crate::outline;
use crate::policy::{self, Undecided};
use crate::prepare::Preparer;
use crate::prove::Prover;
use crate::report::{self, Finding, Note, Topic};
use crate::sources::Sources;
use crate::written::Listing;

/// A function with more of the host's instructions than this is skipped.
pub(crate) const LARGEST_FUNCTION: usize = 250_000;
/// A function's budget is that of this many queries, plus one more for this many checks.
const BASE_QUERIES: u64 = 8;
const CHECKS_PER_QUERY: u64 = 16;

pub(crate) struct Stages<'a> {
    pub host: &'a mut dyn Host,
    pub options: &'a Options,
    /// Whether each function gets a note with its counts.
    pub counts: bool,
    pub sources: &'a Sources<'a>,
    pub preparer: Preparer,
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub findings: Vec<Finding>,
    pub notes: Vec<Note>,
    pub outline: Option<Outline>,
    pub interests: BTreeSet<Interest>,
}

impl Stages<'_> {
    /// The function with its small callees inlined, or why it is skipped.
    pub fn open(&mut self, id: GlobalId) -> Result<Function, Topic> {
        let size = self.host.symbols().definition(id).size;
        if size > LARGEST_FUNCTION {
            return Err(Topic::TooLarge { size, limit: LARGEST_FUNCTION });
        }
        contained(|| {
            let _span = tracing::debug_span!("function", name = self.host.symbols().definition(id).name).entered();
            let lifted = tracing::debug_span!("lift").in_scope(|| self.host.lift(id));
            self.print_function(Stage::Lifted, &lifted, None);
            self.preparer.inline(self.host, self.sources, lifted, true)
        })
    }

    /// The remaining stages. Interests are worth finding only if `may_learn_more` of the callees.
    pub fn close(&mut self, id: GlobalId, opened: Result<Function, Topic>, may_learn_more: bool) -> Outcome {
        let outcome = opened.and_then(|function| contained(|| self.check(function, may_learn_more)));
        outcome.unwrap_or_else(|topic| Outcome {
            notes: vec![Note { function: id, position: None, topic }],
            ..Outcome::default()
        })
    }

    fn check(&mut self, function: Function, may_learn_more: bool) -> Outcome {
        let (id, options, sources) = (function.id(), self.options, self.sources);
        let _span = tracing::info_span!("function", name = self.host.symbols().definition(id).name).entered();
        let prepared = self.preparer.finish(self.host, sources, function);
        let function = &prepared.function;
        self.print_function(Stage::Prepared, function, Some(&prepared.flow));
        self.print(Stage::Effects, id, || prepared.calls.print(function));

        let settings = Settings { keep_other_rules: options.disables_any(), ..Settings::default() };
        let encoding = encode::encode(prepared.unit(self.host.symbols()), &settings);
        self.print(Stage::Encoded, id, || encode::print(&encoding));

        let solver = self.solver_for(&encoding);
        let mut prover = Prover::new(function, &prepared.flow, encoding, solver);
        let proposals =
            policy::propose(&Listing { unit: prepared.unit(self.host.symbols()), sources }, options, &mut prover);
        self.print(Stage::Proved, id, || proposals.print(&prover));

        if !proposals.is_empty() {
            self.preparer.lift_initialisers(self.host, function);
        }
        let listing = Listing { unit: prepared.unit(self.host.symbols()), sources };
        let mut conclusions = policy::confirm(listing.unit, options, &mut prover, proposals);
        let findings = report::describe(&listing, &prover.encoding, &mut conclusions);
        self.print(Stage::Findings, id, || findings.iter().map(|finding| format!("{finding:#?}\n")).collect());
        self.print(Stage::Queries, id, || prover.solver.log.take().unwrap_or_default());
        let notes = self.notes(&prover, &conclusions.undecided, &findings);

        let listing = Listing { unit: prepared.unit(self.host.symbols()), sources };
        let has_results = !findings.is_empty() || !conclusions.undecided.is_empty();
        let interests = may_learn_more.then(|| outline::interests(listing.unit, &prover, has_results));
        // The library's own code does not keep the ghosts that its callers have.
        let has_outline = listing.definition().is_plain && !listing.symbols.globals[id].is_of_library();
        let outline = has_outline.then(|| outline::outline(&listing, &mut prover));
        Outcome { findings, notes, outline, interests: interests.unwrap_or_default() }
    }

    fn solver_for(&self, encoding: &Encoding) -> Solver {
        let (budget, queries) = (self.options.budget, BASE_QUERIES + encoding.checks.len() as u64 / CHECKS_PER_QUERY);
        let mut solver = Solver::new(self.options.strategy, budget, budget * queries);
        solver.log = self.options.printed.contains(&Stage::Queries).then(String::new);
        solver
    }

    pub fn print(&mut self, stage: Stage, id: GlobalId, text: impl FnOnce() -> String) {
        if self.options.printed.contains(&stage) {
            let heading = format!("; {} of {}\n", stage.name(), self.host.symbols().globals[id].name.escape_debug());
            self.host.print(&(heading + &text()));
        }
    }

    /// What is printed is verified too.
    fn print_function(&mut self, stage: Stage, function: &Function, flow: Option<&Flow>) {
        if self.options.printed.contains(&stage) {
            self.preparer.lift_initialisers(self.host, function);
            let fault = stack_ir::verify(function, flow).err().map(|fault| format!("; malformed: {fault}\n"));
            let text = stack_ir::print(function, self.host.symbols()) + &fault.unwrap_or_default();
            self.print(stage, function.id(), || text);
        }
    }

    /// What was not decided or modelled in a function, and its counts if they are wanted.
    fn notes(&self, prover: &Prover, undecided: &[Undecided], findings: &[Finding]) -> Vec<Note> {
        let (function, encoding, mut notes) = (prover.function, &prover.encoding, Vec::new());
        let mut note = |position, topic| notes.push(Note { function: function.id(), position, topic });
        for &Undecided { instruction, is_check, doubt } in undecided {
            note(function.own_position(instruction), Topic::Undecided { is_check, doubt });
        }
        if let Some(value) = encoding.unmodelled.filter(|&value| !function.is_inlined(value)) {
            note(function.own_position(value), Topic::UnmodelledType);
        }
        if let Some(value) = function.first_lost_read {
            note(function.own_position(value), Topic::LostVariables);
        }
        if self.counts {
            let checks = encoding
                .checks
                .iter()
                .filter(|check| self.options.pedantic || !function.is_inlined(check.id.instruction))
                .count();
            let (undecided, statistics) =
                (undecided.iter().filter(|open| open.is_check).count(), prover.solver.statistics());
            note(None, Topic::Counts { checks, findings: findings.len(), undecided, statistics });
        }
        findings.iter().filter(|finding| !finding.has_text).for_each(|finding| note(finding.position, Topic::NoSource));
        notes
    }
}

/// A panic costs only one function's analysis.
fn contained<T>(work: impl FnOnce() -> T) -> Result<T, Topic> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Topic::InternalError(text.unwrap_or("unknown").into())
    })
}
