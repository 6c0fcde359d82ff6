//! Checks every function, and applies the rules that need the whole translation unit.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rustc_hash::{FxHashMap, FxHashSet};
use solver_shim::Shortfall;

use crate::decide::{self, Conclusions, Doubt};
use crate::ir::Position;
use crate::options::Options;
use crate::prepare::{self, Callees};
use crate::program::{FileId, GlobalId, Program, Symbols};
use crate::report::{self, Category, Finding, Location, Message, Remark};
use crate::source::{self, Sources, Suppressions};
use crate::unit::Unit;

/// A function with more of the host's instructions than this is skipped.
const LARGEST_FUNCTION: usize = 250_000;

/// Returns the findings with their causes, then what was left undecided, and with `counts` a remark for each function.
pub fn analyse(program: &mut dyn Program, options: &Options, counts: bool) -> Vec<Remark> {
    let _span = tracing::info_span!("module").entered();
    let mut run = Run {
        options,
        counts,
        sources: Sources::default(),
        callees: Callees::default(),
        findings: Vec::new(),
        notes: Vec::new(),
    };
    let mut functions = program.definitions();
    let mut is_system: FxHashMap<FileId, bool> = FxHashMap::default();
    let symbols = program.symbols();
    functions.retain(|&id| {
        let Some(Position { file, .. }) = symbols.definition(id).position.filter(|_| !options.pedantic) else {
            return true;
        };
        !*is_system.entry(file).or_insert_with(|| source::is_system_header(symbols, file, &options.system_prefixes))
    });
    for &id in &functions {
        run.check_contained(program, id);
    }
    run.drop_repeats_of_callees();
    run.drop_disputed_instantiations(program, &functions);
    run.drop_suppressed(program.symbols());
    let mut places = FxHashSet::default();
    run.findings.retain(|finding| finding.position.is_none() || places.insert(finding.position));
    run.finish(program)
}

struct Run<'a> {
    options: &'a Options,
    counts: bool,
    sources: Sources,
    callees: Callees,
    findings: Vec<Finding>,
    notes: Vec<Note>,
}

/// A remark that is not part of a finding. Without a position, it is at the function.
struct Note {
    category: Category,
    name: &'static str,
    function: GlobalId,
    position: Option<Position>,
    message: Message,
}

impl Run<'_> {
    fn miss(&mut self, name: &'static str, function: GlobalId, position: Option<Position>, message: Message) {
        self.notes.push(Note { category: Category::Missed, name, function, position, message });
    }

    /// A panic costs only this function's analysis.
    fn check_contained(&mut self, program: &mut dyn Program, id: GlobalId) {
        let size = program.symbols().definition(id).size;
        let reason = if size > LARGEST_FUNCTION {
            format!("it has {size} instructions, and the limit is {LARGEST_FUNCTION}")
        } else {
            let Err(panic) = catch_unwind(AssertUnwindSafe(|| self.check(program, id))) else { return };
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("internal error: {}", text.unwrap_or("unknown"))
        };
        let name = &program.symbols().definition(id).name;
        let message = Message::default()
            .text("function '")
            .field("Function", name)
            .text("' was skipped: ")
            .field("Reason", reason);
        self.miss("Skipped", id, None, message);
    }

    fn check(&mut self, program: &mut dyn Program, id: GlobalId) {
        let _span = tracing::info_span!("function", name = program.symbols().definition(id).name).entered();
        let (function, flow) = prepare::prepare(program, id, Some(&mut self.callees));
        let unit = Unit {
            function: &function,
            flow: &flow,
            program,
            symbols: program.symbols(),
            sources: &self.sources,
            options: self.options,
        };
        let mut conclusions = decide::decide(&unit);
        let findings = report::describe(&unit, &mut conclusions);
        let notes = notes(&unit, id, &conclusions, self.counts.then_some(findings.len()));
        drop(conclusions);
        self.notes.extend(notes);
        for finding in findings.iter().filter(|finding| !finding.has_text) {
            let message = "the source text is not available here, so who wrote this check was judged from the IR alone";
            self.miss("NoSource", id, finding.position, Message::default().text(message));
        }
        self.findings.extend(findings);
    }

    /// What is wrong in a callee by itself is reported there, and not at each call.
    fn drop_repeats_of_callees(&mut self) {
        let own = self.findings.iter().filter(|finding| !finding.is_inlined);
        let own: FxHashSet<Position> = own.filter_map(|finding| finding.source_position).collect();
        self.findings
            .retain(|finding| !finding.is_inlined || finding.source_position.is_none_or(|at| !own.contains(&at)));
    }

    /// A template is reported only if every instantiation that has the code has the finding.
    fn drop_disputed_instantiations(&mut self, program: &mut dyn Program, functions: &[GlobalId]) {
        if self.options.pedantic || self.findings.is_empty() {
            return;
        }
        let template = |symbols: &Symbols, id| {
            let definition = symbols.definition(id);
            Some((definition.position?, definition.name.split('<').next()?.to_owned()))
        };
        // Code from a macro's argument, and a case, are reported away from the instruction.
        let place = |finding: &Finding| if finding.is_inlined { finding.position } else { finding.source_position };
        let found: FxHashSet<_> = self.findings.iter().map(|finding| (finding.function, finding.position)).collect();
        let mut by_template: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
        for finding in &self.findings {
            if let Some(template) = template(program.symbols(), finding.function) {
                by_template.entry(template).or_default().insert((finding.position, place(finding)));
            }
        }
        let mut disputed = FxHashSet::default();
        for &id in functions {
            let Some(claims) = template(program.symbols(), id).and_then(|template| by_template.get(&template)) else {
                continue;
            };
            let missing: Vec<_> = claims.iter().filter(|claim| !found.contains(&(id, claim.0))).collect();
            if !missing.is_empty() {
                let present: FxHashSet<_> = program.lift(id).values.iter().map(|value| value.position).collect();
                disputed.extend(missing.into_iter().filter(|claim| present.contains(&claim.1)).map(|claim| claim.0));
            }
        }
        self.findings.retain(|finding| !disputed.contains(&finding.position));
    }

    fn drop_suppressed(&mut self, symbols: &Symbols) {
        let mut by_file: FxHashMap<FileId, Suppressions> = FxHashMap::default();
        for finding in std::mem::take(&mut self.findings) {
            let is_suppressed = finding.position.is_some_and(|position| {
                let suppressions = by_file.entry(position.file).or_insert_with(|| {
                    let read = self
                        .sources
                        .get(symbols, position.file)
                        .map(|text| Suppressions::read(&text))
                        .unwrap_or_default();
                    for &line in &read.unmatched {
                        let message = Message::default().text(
                            "this NOLINTBEGIN or NOLINTEND has no partner with the same list, so it suppresses nothing",
                        );
                        self.miss(
                            "UnmatchedNolint",
                            finding.function,
                            Some(Position { line, column: 1, ..position }),
                            message,
                        );
                    }
                    read
                });
                let mut places = [Some(position), finding.statement].into_iter().flatten();
                places.any(|place| place.file == position.file && suppressions.covers(place.line, &finding.kinds))
            });
            if !is_suppressed {
                self.findings.push(finding);
            }
        }
    }

    fn finish(mut self, program: &mut dyn Program) -> Vec<Remark> {
        let probes: Vec<_> = self.findings.iter().filter_map(|finding| finding.probe).collect();
        let answers = probes.first().and_then(|first| {
            let _span = tracing::info_span!("verdicts", probes = probes.len()).entered();
            let answers = program.survive_optimisation(&probes);
            if answers.is_none() {
                self.miss(
                    "NoVerdict",
                    first.function,
                    None,
                    Message::default().text("the optimiser could not be run on a copy"),
                );
            }
            answers
        });
        let (symbols, mut answers, mut remarks) = (program.symbols(), answers.into_iter().flatten(), Vec::new());
        for finding in self.findings {
            let survives = finding.probe.and_then(|_| answers.next());
            remarks.extend(finding.into_remarks(symbols, survives));
        }
        remarks.extend(self.notes.into_iter().map(|Note { category, name, function, position, message }| {
            let location = position.or(symbols.definition(function).position).map(|at| Location::new(symbols, at));
            Remark { category, name, function, location, message }
        }));
        remarks
    }
}

/// What was not decided or modelled in a function, and its counts if the number of `findings` is given.
fn notes(unit: &Unit, function: GlobalId, conclusions: &Conclusions, findings: Option<usize>) -> Vec<Note> {
    let missed = |name, value, message| Note {
        category: Category::Missed,
        name,
        function,
        position: unit.function.own_position(value),
        message,
    };
    let mut notes = Vec::new();
    for undecided in &conclusions.undecided {
        let (name, what) =
            if undecided.is_check { ("UndecidedCheck", "check") } else { ("UndecidedOperation", "operation") };
        let reason = match undecided.doubt {
            Doubt::Budget(Shortfall::Query) => "the solver's budget for one query ran out",
            Doubt::Budget(Shortfall::Total) => "the solver's budget for the function ran out",
            Doubt::NoExecution => "it depends on a long loop or on values that are not modelled",
        };
        let message = Message::default().text(format!("this {what} was left undecided: ")).field("Reason", reason);
        notes.push(missed(name, undecided.instruction, message));
    }
    if let Some(value) = conclusions.encoding.unmodelled.filter(|&value| !unit.is_inlined(value)) {
        let message = "vectors, integers wider than 128 bits and non-IEEE floats are not modelled; operations on them, from here on, may give any value";
        notes.push(missed("Unmodelled", value, Message::default().text(message)));
    }
    if let Some(value) = unit.function.first_lost_read {
        let message = "too many variables meet on too many paths; some of them, from here on, may have any value";
        notes.push(missed("Unmodelled", value, Message::default().text(message)));
    }
    if let Some(findings) = findings {
        let checks = conclusions
            .encoding
            .checks
            .iter()
            .filter(|check| unit.options.pedantic || !unit.is_inlined(check.id.instruction));
        let message = Message::default()
            .text("'")
            .field("Function", &unit.definition().name)
            .text("': ")
            .field("Checks", checks.count())
            .text(" checks, ")
            .field("Findings", findings)
            .text(" findings, ")
            .field("Undecided", conclusions.undecided.iter().filter(|undecided| undecided.is_check).count())
            .text(" undecided, ")
            .field("Queries", conclusions.statistics.queries)
            .text(" queries, ")
            .field("BoolectorCalls", conclusions.statistics.boolector_calls)
            .text(" to Boolector");
        notes.push(Note { category: Category::Analysis, name: "Counts", function, position: None, message });
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Block, Function, Op, Type};
    use crate::program::{Definition, Global, Piece, Probe};

    /// Three functions that only return. Lifting the first panics, and the second is too large.
    struct Awkward(Symbols);

    impl Program for Awkward {
        fn definitions(&mut self) -> Vec<GlobalId> {
            let function = |(name, size): (&str, usize)| {
                let definition = Definition {
                    name: name.into(),
                    position: None,
                    parameters: Vec::new(),
                    result: Type::Void,
                    has_this: false,
                    is_variadic: false,
                    can_inline: false,
                    is_replaceable: false,
                    size,
                };
                self.0.globals.push(Global { definition: Some(definition), ..Global::default() })
            };
            [("broken", 1), ("huge", LARGEST_FUNCTION + 1), ("fine", 1)].map(function).into()
        }

        fn lift(&mut self, id: GlobalId) -> Function {
            assert!(id == 2, "cannot lift");
            let mut function = Function::new(id, 1);
            let exit = function.add(Op::Return, Type::Void);
            function.blocks.push(Block { instructions: vec![exit], ..Block::default() });
            function
        }

        fn symbols(&self) -> &Symbols {
            &self.0
        }

        fn is_never_written(&self, _: usize) -> bool {
            false
        }

        fn initial_piece(&self, _: usize, _: u64) -> Option<Piece> {
            None
        }

        fn survive_optimisation(&mut self, _: &[Probe]) -> Option<Vec<bool>> {
            None
        }
    }

    #[test]
    fn a_panic_or_a_huge_function_costs_only_that_function() {
        let remarks = analyse(&mut Awkward(Symbols::default()), &Options::default(), true);
        let seen: Vec<_> = remarks.iter().map(|remark| (remark.category, remark.message.to_string())).collect();
        assert_eq!(seen[0], (Category::Missed, "function 'broken' was skipped: internal error: cannot lift".into()));
        assert!(seen[1].0 == Category::Missed && seen[1].1.starts_with("function 'huge' was skipped: it has 250001"));
        assert!(seen[2].0 == Category::Analysis && seen[2].1.starts_with("'fine': 0 checks"));
    }
}
