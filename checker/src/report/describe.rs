//! Gathers what is to be said of each conclusion: its place, its claim, its input and its causes.

use stack_ir::{Op, Position, Value};
use stack_kinds::Kind;

use super::finding::{Becomes, Cause, Claim, Finding, Phrase, Subject};
use super::inputs::{Holders, Inputs};
use super::simpler;
use crate::effects::Action;
use crate::encode::{Encoding, Hazard};
use crate::host::{Probe, Question};
use crate::policy::{Conclusions, Unstable};
use crate::prove::{Decision, Method};
use crate::written::{Author, Listing, Names, Origin};

/// In the order of the source.
pub(crate) fn describe(listing: &Listing, encoding: &Encoding, conclusions: &mut Conclusions) -> Vec<Finding> {
    let Conclusions { unstable, undefined, .. } = conclusions;
    if unstable.is_empty() && undefined.is_empty() {
        return Vec::new();
    }
    let writer = Writer { listing, encoding, names: &Names::new(listing), holders: Holders::new(listing, encoding) };
    let mut findings: Vec<Finding> = undefined.iter().map(|&id| writer.undefined(&encoding.hazards[id])).collect();
    findings.extend(unstable.iter_mut().map(|unstable| writer.unstable(unstable)));
    findings.sort_by_key(|finding| finding.position);
    findings
}

struct Writer<'a> {
    listing: &'a Listing<'a>,
    encoding: &'a Encoding,
    names: &'a Names<'a>,
    holders: Holders,
}

impl Writer<'_> {
    fn finding(&self, instruction: Value, kinds: Vec<Kind>, claim: Claim, causes: Vec<Cause>) -> Finding {
        let function = self.listing.function;
        Finding {
            function: function.id(),
            position: function.own_position(instruction),
            source_position: function.values[instruction].position,
            statement: None,
            is_inlined: function.is_inlined(instruction),
            has_text: true,
            kinds,
            claim,
            causes,
            probe: None,
            survives: None,
        }
    }

    fn undefined(&self, hazard: &Hazard) -> Finding {
        let is_offset = self.encoding.values[hazard.subject] != Some(hazard.operands[0]);
        let words = hazard.rule.certain_of_offset.filter(|_| is_offset).or(hazard.rule.certain);
        let name = self.own_name(hazard).or_else(|| self.name(hazard));
        let operation =
            Phrase { words: words.expect("only rules with these words are certain"), noun: hazard.rule.noun, name };
        let callee = self.listing.function.inlining_chain(hazard.instruction).last().map(|frame| frame.function);
        let causes = self.release(hazard).into_iter().chain(callee.map(|_| self.cause(hazard))).collect();
        self.finding(hazard.instruction, vec![hazard.rule.kind], Claim::Undefined { operation, callee }, causes)
    }

    fn unstable(&self, Unstable { decision, origin, execution }: &mut Unstable) -> Finding {
        let (id, Writer { listing, encoding, names, .. }) = (decision.check.id, self);
        let mut hazards: Vec<Hazard> = decision.hazards().map(|id| encoding.hazards[id]).collect();
        let closest = encoding.hazards[decision.leading_cause().hazard];
        // Of several causes, the words name one that the input runs into.
        let is_met =
            |cause: &Hazard| cause.rule.kind == closest.rule.kind && execution.value(cause.undefined) == Some(1);
        let leading = std::iter::once(closest).chain(hazards.iter().copied()).find(is_met).unwrap_or(closest);
        let mut kinds = vec![leading.rule.kind];
        for hazard in &hazards {
            if !kinds.contains(&hazard.rule.kind) {
                kinds.push(hazard.rule.kind);
            }
        }
        let goal = [&decision.witness.1[..], &decision.check.operands].concat();
        let premise = || Phrase { words: leading.rule.premise, noun: leading.rule.noun, name: self.own_name(&leading) };
        let claim = Claim::Unstable {
            check: match (&origin.author, id.case) {
                (Author::Macro(_), case) if origin.quote.is_some() || case.is_none() => Subject::InMacro,
                (_, Some(_)) => Subject::Case,
                (Author::Compiler, None) => Subject::AddedByCompiler,
                (_, None) => Subject::Condition,
            },
            quote: origin.quote.clone(),
            becomes: self.becomes(decision, origin),
            premise: (decision.method != Method::Forward).then(premise),
            inputs: Inputs { unit: listing, encoding, names, holders: &self.holders }
                .describe(&goal, &hazards, execution),
            is_round_before: decision.witness.0 != decision.check.site,
        };
        let probe = (!listing.is_inlined(id.instruction)).then(|| self.probe(decision, &hazards));
        hazards.dedup_by_key(|cause| (cause.instruction, cause.rule.kind, cause.subject));
        let causes =
            hazards.iter().flat_map(|cause| self.release(cause).into_iter().chain([self.cause(cause)])).collect();
        let mut finding =
            Finding { has_text: origin.has_text, probe, ..self.finding(id.instruction, kinds, claim, causes) };
        if !finding.is_inlined {
            (finding.position, finding.statement) = (origin.position, origin.statement);
        }
        finding
    }

    fn becomes(&self, decision: &Decision, origin: &Origin) -> Becomes {
        // The IR's sense is not the source's, and without the text only the IR's is known.
        let is_negated = origin.is_negated.filter(|_| origin.author == Author::Programmer);
        let (fires, id) = (is_negated.map(|is_negated| decision.fires != is_negated), decision.check.id);
        match &decision.method {
            Method::Algebra(rewrite) => Becomes::Simpler(fires.and_then(|fires| {
                simpler::test(
                    self.listing,
                    self.encoding,
                    self.names,
                    rewrite,
                    (id.instruction, origin.position),
                    fires,
                )
            })),
            _ if id.case.is_some() => Becomes::NeverTaken,
            _ => Becomes::Constant(fires.map(|fires| !fires)),
        }
    }

    fn probe(&self, decision: &Decision, hazards: &[Hazard]) -> Probe {
        let (function, check) = (self.listing.function, &decision.check);
        let question =
            match function.blocks[check.site.block].successors.iter().position(|&block| Some(block) == check.id.case) {
                Some(index) => Question::Successor(index as u32),
                None if matches!(decision.method, Method::Algebra(_)) => Question::Shape,
                None if hazards.iter().any(|hazard| hazard.rule.drops_loop) => Question::Presence,
                None => Question::Outcome(decision.fires),
            };
        Probe { function: function.id(), number: function.values[check.id.instruction].number, question }
    }

    /// What the code at the hazard calls its subject. A folded constant is not the source's text, and a reserved
    /// name is a library's own.
    fn name(&self, hazard: &Hazard) -> Option<String> {
        let is_telling = |name: &String| !name.starts_with('_') || !self.listing.is_inlined(hazard.subject);
        let is_constant = matches!(self.listing.function.op(hazard.subject), Op::Constant { .. });
        self.names.spell(hazard.subject).filter(|name| !is_constant && is_telling(name))
    }

    /// What the function itself calls the subject, which may be in a callee.
    fn own_name(&self, hazard: &Hazard) -> Option<String> {
        if !self.listing.is_inlined(hazard.subject) {
            return self.name(hazard);
        }
        Some(self.holders.name(self.listing, self.names, self.encoding.values[hazard.subject]?)?.1)
    }

    fn cause(&self, hazard: &Hazard) -> Cause {
        let mut cause = self.located(
            hazard.instruction,
            Phrase { words: hazard.rule.cause, noun: hazard.rule.noun, name: self.name(hazard) },
        );
        if hazard.rule.is_at_closing_brace {
            let function = self.listing.function;
            let declaration = self
                .listing
                .symbols
                .definition(function.frames[function.values[hazard.instruction].frame].function)
                .position;
            let brace =
                declaration.zip(cause.position).and_then(|(start, inside)| self.listing.closing_brace(start, inside));
            cause.position = brace.or(cause.position);
        }
        cause
    }

    fn release(&self, hazard: &Hazard) -> Option<Cause> {
        let call = hazard.release?;
        let words = match self.listing.action(call) {
            Action::EndsScope => "the variable's scope ends here",
            Action::Reallocates => "{} is reallocated here",
            _ => "{} is freed here",
        };
        Some(self.located(
            call,
            Phrase { words, noun: "the memory", name: self.names.spell(self.listing.function.operands(call)[1]) },
        ))
    }

    /// A cause at `instruction`, with the calls that lead there. One in a system header moves out to its caller.
    fn located(&self, instruction: Value, phrase: Phrase) -> Cause {
        let (listing, function) = (self.listing, self.listing.function);
        let is_hidden = |position: Option<Position>| {
            position.is_none_or(|at| listing.sources.is_system_header(listing.symbols, at.file))
        };
        let (mut position, mut calls) = (function.values[instruction].position, Vec::new());
        for frame in function.inlining_chain(instruction) {
            calls.push((frame.function, frame.call_position.filter(|_| !is_hidden(position))));
            if is_hidden(position) {
                position = frame.call_position;
            }
        }
        let is_parameter = function.op(instruction).is_requirement();
        Cause { position: position.or(listing.definition().position.filter(|_| is_parameter)), phrase, calls }
    }
}
