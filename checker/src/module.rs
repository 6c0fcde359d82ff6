//! Takes every function of a translation unit through the stages.

use std::panic::{AssertUnwindSafe, catch_unwind};

use solver_shim::Solver;
use stack_ir::{Flow, Function, GlobalId, Position};

use crate::encode::{self, Encoding, Settings};
use crate::filter;
use crate::host::{Files, Host};
use crate::options::{Options, Stage};
use crate::policy::{self, Undecided};
use crate::prepare::Preparer;
use crate::prove::Prover;
use crate::report::{self, Finding, Note, Remark, Speaker, Topic};
use crate::sources::Sources;
use crate::written::Listing;

/// A function with more of the host's instructions than this is skipped.
const LARGEST_FUNCTION: usize = 250_000;
/// A function's budget is that of this many queries, plus one more for this many checks.
const BASE_QUERIES: u64 = 8;
const CHECKS_PER_QUERY: u64 = 16;

/// Returns the findings with their causes, then what was left undecided, and with `counts` a remark for each function.
pub fn analyse(host: &mut dyn Host, files: &dyn Files, options: &Options, counts: bool) -> Vec<Remark> {
    let _span = tracing::info_span!("module").entered();
    let sources = &Sources::new(files, &options.system_prefixes);
    let mut functions = host.definitions();
    let is_system = |at: Position| sources.is_system_header(host.symbols(), at.file);
    functions.retain(|&id| options.pedantic || !host.symbols().definition(id).position.is_some_and(is_system));
    let mut run =
        Run { host, options, counts, sources, preparer: Preparer::default(), findings: Vec::new(), notes: Vec::new() };
    functions.iter().for_each(|&id| run.check_contained(id));

    filter::drop_repeats_of_callees(&mut run.findings);
    if !options.pedantic {
        filter::drop_disputed_instantiations(&mut run.findings, run.host, &functions);
    }
    run.notes.extend(filter::drop_suppressed(&mut run.findings, run.host.symbols(), sources));
    filter::keep_one_at_each_place(&mut run.findings);
    run.get_verdicts();
    let speaker = Speaker { symbols: run.host.symbols(), sources };
    run.findings
        .iter()
        .flat_map(|finding| speaker.finding(finding))
        .chain(run.notes.iter().map(|note| speaker.note(note)))
        .collect()
}

struct Run<'a> {
    host: &'a mut dyn Host,
    options: &'a Options,
    counts: bool,
    sources: &'a Sources<'a>,
    preparer: Preparer,
    findings: Vec<Finding>,
    notes: Vec<Note>,
}

impl Run<'_> {
    /// A panic costs only this function's analysis.
    fn check_contained(&mut self, id: GlobalId) {
        let size = self.host.symbols().definition(id).size;
        let topic = if size > LARGEST_FUNCTION {
            Topic::TooLarge { size, limit: LARGEST_FUNCTION }
        } else {
            let Err(panic) = catch_unwind(AssertUnwindSafe(|| self.check(id))) else { return };
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Topic::InternalError(text.unwrap_or("unknown").into())
        };
        self.notes.push(Note { function: id, position: None, topic });
    }

    fn check(&mut self, id: GlobalId) {
        let _span = tracing::info_span!("function", name = self.host.symbols().definition(id).name).entered();
        let (options, sources) = (self.options, self.sources);
        let lifted = tracing::debug_span!("lift").in_scope(|| self.host.lift(id));
        self.print_function(Stage::Lifted, &lifted, None);
        let prepared = self.preparer.prepare(self.host, sources, lifted, true);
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
        self.take_notes(&prover, &conclusions.undecided, &findings);
        self.findings.extend(findings);
    }

    fn solver_for(&self, encoding: &Encoding) -> Solver {
        let (budget, queries) = (self.options.budget, BASE_QUERIES + encoding.checks.len() as u64 / CHECKS_PER_QUERY);
        let mut solver = Solver::new(self.options.strategy, budget, budget * queries);
        solver.log = self.options.printed.contains(&Stage::Queries).then(String::new);
        solver
    }

    fn print(&mut self, stage: Stage, id: GlobalId, text: impl FnOnce() -> String) {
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
    fn take_notes(&mut self, prover: &Prover, undecided: &[Undecided], findings: &[Finding]) {
        let (function, encoding) = (prover.function, &prover.encoding);
        let mut note = |position, topic| self.notes.push(Note { function: function.id(), position, topic });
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
    }

    fn get_verdicts(&mut self) {
        let probes: Vec<_> = self.findings.iter().filter_map(|finding| finding.probe).collect();
        let Some(first) = probes.first() else { return };
        let _span = tracing::info_span!("verdicts", probes = probes.len()).entered();
        let Some(answers) = self.host.survive_optimisation(&probes) else {
            return self.notes.push(Note { function: first.function, position: None, topic: Topic::NoVerdict });
        };
        let probed = self.findings.iter_mut().filter(|finding| finding.probe.is_some());
        probed.zip(answers).for_each(|(finding, survives)| finding.survives = Some(survives));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Category;
    use crate::testing::{OneFile, TESTS_AFTER_USE, TextHost};

    fn remarks(host: &mut TextHost, source: &str) -> Vec<(Remark, String)> {
        let with_text = |remark: Remark| {
            let text = remark.message.iter().map(|piece| piece.1.as_str()).collect();
            (remark, text)
        };
        analyse(host, &OneFile(source.into()), &Options::default(), true).into_iter().map(with_text).collect()
    }

    #[test]
    fn a_panic_or_a_huge_function_costs_only_that_function() {
        let returns = |(id, name)| format!("function {id} {name}\nblock b0\nv0 void = return\n");
        let mut host = TextHost::new(&[(0, "broken"), (1, "huge"), (2, "fine")].map(returns).concat());
        host.functions[0].blocks.clear();
        host.symbols.globals[1].definition.as_mut().unwrap().size = LARGEST_FUNCTION + 1;
        let seen = remarks(&mut host, "");
        assert!(
            seen[0].0.category == Category::Missed && seen[0].1.starts_with("function 'broken' was skipped: internal")
        );
        assert!(
            seen[1].0.category == Category::Missed
                && seen[1].1.starts_with("function 'huge' was skipped: it has 250001")
        );
        assert!(seen[2].0.category == Category::Analysis && seen[2].1.starts_with("'fine': 0 checks"));
    }

    #[test]
    fn a_finding_has_its_span_and_can_be_suppressed() {
        let source = "v = *p; if (((p != 0)))";
        let seen = remarks(&mut TextHost::new(TESTS_AFTER_USE), source);
        assert!(seen[0].1.starts_with("unstable code: 'p != 0' is always true once"), "{}", seen[0].1);
        assert!(seen[0].0.details.contains(&("EndColumn", "21".into())) && seen[1].0.category == Category::Cause);
        let suppressed = remarks(&mut TextHost::new(TESTS_AFTER_USE), &format!("{source} // NOLINT(stack-null-*)"));
        assert!(suppressed.iter().all(|(remark, _)| remark.category == Category::Analysis));
    }
}
