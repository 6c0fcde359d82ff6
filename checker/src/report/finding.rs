//! The words of a finding and of its causes.

use stack_kinds::Kind;

use super::witness::{Holders, Inputs};
use super::{Category, Location, Message, Remark, simpler};
use crate::decide::{Conclusions, Method, Unstable};
use crate::encode::{Encoding, Hazard};
use crate::ir::{OWN_FRAME, Op, Position, Value};
use crate::library::Role;
use crate::program::{GlobalId, Probe, Question, Symbols};
use crate::source::{self, Author, Names};
use crate::unit::Unit;

pub(crate) struct Finding {
    pub function: GlobalId,
    pub position: Option<Position>,
    /// The position of the instruction itself, which may be a macro's or in an inlined callee.
    pub source_position: Option<Position>,
    /// For a case, the statement after its label. A comment there suppresses it too.
    pub statement: Option<Position>,
    pub is_inlined: bool,
    /// False if the author of the check was guessed from the IR.
    pub has_text: bool,
    pub kinds: Vec<Kind>,
    /// How to learn what the optimiser does with the check.
    pub probe: Option<Probe>,
    name: &'static str,
    message: Message,
    causes: Vec<(Option<Position>, Message)>,
}

impl Finding {
    /// The finding and its causes. `survives` is the answer to the probe.
    pub fn into_remarks(self, symbols: &Symbols, survives: Option<bool>) -> impl Iterator<Item = Remark> {
        let Finding { function, position, kinds, probe, name, mut message, causes, .. } = self;
        if let Some((probe, survives)) = probe.zip(survives) {
            let (verdict, rest) = match probe.question {
                _ if survives => ("latent", ": this compiler keeps it with these flags"),
                Question::Shape => ("rewritten", " by this compiler with these flags"),
                _ => ("removed", " by this compiler with these flags"),
            };
            message = message.text("; ").field("Verdict", verdict).text(rest);
        }
        let names: Vec<&str> = kinds.iter().map(|kind| kind.name()).collect();
        let message = message
            .text("; hint: ")
            .field("Hint", kinds[0].describe().hint)
            .text(" [")
            .field("Kinds", names.join(","))
            .text("]");
        let remark = move |category, name, position: Option<Position>, message| Remark {
            category,
            name,
            function,
            location: position.map(|position| Location::new(symbols, position)),
            message,
        };
        let finding = remark(Category::Finding, name, position, message);
        std::iter::once(finding).chain(
            causes.into_iter().map(move |(position, message)| remark(Category::Cause, "Cause", position, message)),
        )
    }
}

pub(crate) fn describe<'a>(unit: &'a Unit<'a>, conclusions: &mut Conclusions<'a>) -> Vec<Finding> {
    let Conclusions { encoding, unstable, undefined, names, .. } = conclusions;
    if unstable.is_empty() && undefined.is_empty() {
        return Vec::new();
    }
    let names = names.get_or_init(|| Names::new(unit));
    let writer = Writer { unit, encoding, names, holders: Holders::new(unit, encoding) };
    let certain = undefined
        .iter()
        .map(|&id| &encoding.hazards[id])
        .filter(|hazard| !unit.options.disabled.contains(&hazard.rule.kind));
    let mut findings: Vec<Finding> = certain.map(|hazard| writer.undefined(hazard)).collect();
    findings.extend(unstable.iter_mut().map(|unstable| writer.unstable(unstable)));
    findings.sort_by_key(|finding| finding.position);
    findings
}

struct Writer<'a> {
    unit: &'a Unit<'a>,
    encoding: &'a Encoding,
    names: &'a Names<'a>,
    holders: Holders,
}

impl Writer<'_> {
    fn finding(&self, instruction: Value, name: &'static str, message: Message, kinds: Vec<Kind>) -> Finding {
        let function = self.unit.function;
        Finding {
            function: function.frames[OWN_FRAME].function,
            position: function.own_position(instruction),
            source_position: function.values[instruction].position,
            statement: None,
            is_inlined: self.unit.is_inlined(instruction),
            has_text: true,
            kinds,
            probe: None,
            name,
            message,
            causes: Vec::new(),
        }
    }

    fn undefined(&self, hazard: &Hazard) -> Finding {
        let is_offset = matches!(hazard.rule.kind, Kind::NullDeref | Kind::NullArgument)
            && self.encoding.values[hazard.subject] != Some(hazard.operands[0]);
        let words = hazard.rule.certain.expect("only rules with these words are certain");
        let words = if is_offset { "{} is always an offset from a null pointer when it is used here" } else { words };
        let mut message = Message::default()
            .text("undefined behavior: ")
            .field("Operation", self.fill(words, self.own_name(hazard).or_else(|| self.name(hazard)), hazard));
        if let Some(frame) = self.unit.function.inlining_chain(hazard.instruction).last() {
            message = message
                .text(", inside '")
                .field("Callee", &self.unit.symbols.definition(frame.function).name)
                .text("'");
        }
        let mut finding = self.finding(hazard.instruction, "UndefinedBehavior", message, vec![hazard.rule.kind]);
        finding.causes.extend(self.release(hazard));
        if finding.is_inlined {
            finding.causes.push(self.cause(hazard));
        }
        finding
    }

    fn unstable(&self, Unstable { decision, origin, execution }: &mut Unstable) -> Finding {
        let (function, id) = (self.unit.function, decision.check.id);
        let mut causes: Vec<Hazard> = decision.causes().map(|id| self.encoding.hazards[id]).collect();
        let closest = self.encoding.hazards[decision.leading_cause()];
        // Of several causes, the words name one that the input runs into.
        let is_met =
            |cause: &Hazard| cause.rule.kind == closest.rule.kind && execution.value(cause.undefined) == Some(1);
        let leading = std::iter::once(closest).chain(causes.iter().copied()).find(is_met).unwrap_or(closest);
        let mut kinds = vec![leading.rule.kind];
        for cause in &causes {
            if !kinds.contains(&cause.rule.kind) {
                kinds.push(cause.rule.kind);
            }
        }
        let (before, after) = match (id.case, &origin.author) {
            (_, Author::Macro(_)) => ("a test in '", "'"),
            (Some(_), _) => ("this case of '", "'"),
            _ => ("'", "'"),
        };
        let mut message = Message::default().text("unstable code: ");
        message = match &origin.quote {
            Some(quote) => message.text(before).field("Check", quote).text(after),
            None if id.case.is_some() => message.text("this case"),
            None if origin.author == Author::Compiler => message.text("a test that the compiler adds here"),
            None => message.text("this check"),
        };
        // The IR's sense is not the source's, and without the text only the IR's is known.
        let fires = origin
            .is_negated
            .filter(|_| origin.author == Author::Programmer)
            .map(|is_negated| decision.fires != is_negated);
        message = match (&decision.method, fires) {
            (Method::Algebra(rewrite), _) => {
                let check = (id.instruction, origin.position);
                match fires.and_then(|fires| simpler::test(self.unit, self.encoding, self.names, rewrite, check, fires))
                {
                    Some(test) => message.text(" becomes '").field("Becomes", test).text("'"),
                    None => message.text(" becomes ").field("Becomes", "a test of the offset's sign"),
                }
            }
            _ if id.case.is_some() => message.text(" is ").field("Becomes", "never taken"),
            (_, Some(fires)) => message.text(" is always ").field("Becomes", !fires),
            _ => message.text(" is ").field("Becomes", "constant"),
        };
        message = match decision.method {
            Method::Forward => {
                message.text(format!(", because otherwise {} would follow", leading.rule.kind.describe().title))
            }
            _ => message.text(" ").text(self.fill(leading.rule.premise, self.own_name(&leading), &leading)),
        };
        let inputs = Inputs { unit: self.unit, encoding: self.encoding, names: self.names, holders: &self.holders };
        let goal = [&decision.witness.1[..], &decision.check.operands].concat();
        if let Some(input) = inputs.describe(&goal, &causes, execution) {
            let is_earlier = decision.witness.0 != decision.check.site;
            let words = if is_earlier {
                "; it was meant to fire after an iteration with "
            } else {
                "; it was meant to fire for "
            };
            message = message.text(words).field("Input", input);
        }

        let mut finding = self.finding(id.instruction, "UnstableCode", message, kinds);
        finding.has_text = origin.has_text;
        if !finding.is_inlined {
            let successors = &function.blocks[decision.check.site.block].successors;
            let question = match successors.iter().position(|&block| Some(block) == id.case) {
                Some(index) => Question::Successor(index as u32),
                None if matches!(decision.method, Method::Algebra(_)) => Question::Shape,
                None if finding.kinds.contains(&Kind::InfiniteLoop) => Question::Presence,
                None => Question::Outcome(decision.fires),
            };
            (finding.position, finding.statement) = (origin.position, origin.statement);
            finding.probe =
                Some(Probe { function: finding.function, handle: function.values[id.instruction].handle, question });
        }
        causes.dedup_by_key(|cause| (cause.instruction, cause.rule.kind, cause.subject));
        finding.causes =
            causes.iter().flat_map(|cause| self.release(cause).into_iter().chain([self.cause(cause)])).collect();
        finding
    }

    fn fill(&self, words: &str, name: Option<String>, hazard: &Hazard) -> String {
        words.replace("{}", &name.map_or(hazard.rule.noun.to_owned(), |name| format!("'{name}'")))
    }

    /// What the code at the hazard calls its subject. A folded constant is not the source's text, and a reserved
    /// name is a library's own.
    fn name(&self, hazard: &Hazard) -> Option<String> {
        let is_telling = |name: &String| !name.starts_with('_') || !self.unit.is_inlined(hazard.subject);
        let is_constant = matches!(self.unit.function.op(hazard.subject), Op::Constant { .. });
        self.names.spell(hazard.subject).filter(|name| !is_constant && is_telling(name))
    }

    /// What the function itself calls the subject, which may be in a callee.
    fn own_name(&self, hazard: &Hazard) -> Option<String> {
        if !self.unit.is_inlined(hazard.subject) {
            return self.name(hazard);
        }
        Some(self.holders.name(self.unit, self.names, self.encoding.values[hazard.subject]?)?.1)
    }

    fn cause(&self, hazard: &Hazard) -> (Option<Position>, Message) {
        let (position, message) =
            self.located(hazard.instruction, self.fill(hazard.rule.cause, self.name(hazard), hazard));
        let function = self.unit.function;
        let declaration =
            self.unit.symbols.definition(function.frames[function.values[hazard.instruction].frame].function).position;
        let end = || self.unit.closing_brace(declaration?, position?);
        (if hazard.rule.kind == Kind::MissingReturn { end().or(position) } else { position }, message)
    }

    fn release(&self, hazard: &Hazard) -> Option<(Option<Position>, Message)> {
        let call = hazard.release?;
        let pointer = self
            .names
            .spell(self.unit.function.operands(call)[1])
            .map_or("the memory".into(), |name| format!("'{name}'"));
        Some(self.located(
            call,
            match self.unit.role(call) {
                Some(Role::EndsScope) => "the variable's scope ends here".into(),
                Some(Role::Reallocates) => format!("{pointer} is reallocated here"),
                _ => format!("{pointer} is freed here"),
            },
        ))
    }

    /// A cause at `instruction`, with the calls that lead there. One in a system header moves out to its caller.
    fn located(&self, instruction: Value, words: String) -> (Option<Position>, Message) {
        let Unit { function, symbols, options, .. } = self.unit;
        let is_hidden = |position: Option<Position>| {
            position.is_none_or(|at| source::is_system_header(symbols, at.file, &options.system_prefixes))
        };
        let mut position = function.values[instruction].position;
        let mut message = Message::default().text("cause: ").field("Cause", words);
        for frame in function.inlining_chain(instruction) {
            message = message.text(", in '").field("Callee", &symbols.definition(frame.function).name).text("'");
            match frame.call_position {
                _ if is_hidden(position) => position = frame.call_position,
                Some(call) => {
                    let Location { file, line, .. } = Location::new(symbols, call);
                    message = message.text(" called at ").field("CallSite", format!("{}:{line}", file.display()));
                }
                None => {}
            }
        }
        let is_parameter = function.op(instruction).is_requirement();
        (position.or(self.unit.definition().position.filter(|_| is_parameter)), message)
    }
}
