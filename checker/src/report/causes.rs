//! Where a hazard is, the calls that lead there, and what its subject is called.

use std::sync::Arc;

use stack_ir::{Op, Position, Value};
use stack_summary::Origin;

use super::finding::{Cause, Phrase, Spot};
use super::inputs::Holders;
use crate::effects::Action;
use crate::encode::{Encoding, Hazard};
use crate::rules::portable;
use crate::written::{Listing, Names};

pub(super) struct Causes<'a> {
    pub listing: &'a Listing<'a>,
    pub encoding: &'a Encoding,
    pub names: &'a Names<'a>,
    pub holders: &'a Holders,
}

impl Causes<'_> {
    fn origin(&self, call: Value, need: Option<u8>) -> Option<&Origin> {
        self.listing.calls.need(call, need).map(|need| &need.origin)
    }

    /// What the hazard's instruction calls its subject. A folded constant is not the source's text, and a reserved
    /// name is a library's own.
    pub fn name(&self, hazard: &Hazard) -> Option<String> {
        let is_telling = |name: &String| !name.starts_with('_') || !self.listing.is_inlined(hazard.subject);
        let is_constant = matches!(self.listing.function.op(hazard.subject), Op::Constant { .. });
        self.names.spell(hazard.subject).filter(|name| !is_constant && is_telling(name))
    }

    fn name_in_callee(&self, origin: &Origin) -> Option<String> {
        self.listing.sources.variable_in(&origin.frames.first()?.place.as_ref()?.file, origin.subject?)
    }

    /// A rule's words in the function's own terms, or those for an argument that a callee first computes with.
    pub fn phrase(&self, hazard: &Hazard, words: &'static str, of_argument: &'static str) -> Phrase {
        let held = || Some(self.holders.name(self.listing, self.names, self.encoding.values[hazard.subject]?)?.1);
        let name = if self.listing.is_inlined(hazard.subject) { held() } else { self.name(hazard) };
        match self.origin(hazard.instruction, hazard.need) {
            Some(origin) if origin.is_indirect => Phrase { words: of_argument, noun: portable::NOUN, name },
            _ => Phrase { words, noun: hazard.rule.noun, name },
        }
    }

    pub fn of(&self, hazard: &Hazard) -> Cause {
        let (listing, origin) = (self.listing, self.origin(hazard.instruction, hazard.need));
        let name = origin.map_or_else(|| self.name(hazard), |origin| self.name_in_callee(origin));
        let mut cause =
            self.located(hazard.instruction, origin, Phrase { words: hazard.rule.cause, noun: hazard.rule.noun, name });
        if let (true, Some(Spot::Here(inside))) = (hazard.rule.is_at_closing_brace, &mut cause.spot) {
            let frame = listing.function.frames[listing.function.values[hazard.instruction].frame];
            let declaration = listing.symbols.definition(frame.function).position;
            *inside = declaration.and_then(|start| listing.closing_brace(start, *inside)).unwrap_or(*inside);
        }
        cause
    }

    pub fn release(&self, hazard: &Hazard) -> Option<Cause> {
        let call = hazard.release?;
        let (words, noun, argument) = match self.listing.action(call) {
            Action::EndsScope => ("the variable's scope ends here", "", 0),
            Action::Frees { argument, is_stream: true } => ("{} is closed here", "the stream", argument),
            Action::Frees { argument, .. } => ("{} is freed here", "the memory", argument),
            _ => ("{} is reallocated here", "the memory", 0),
        };
        let origin = self.origin(call, self.listing.calls.freeing_need(call));
        let own_name = || self.names.spell(self.listing.function.operands(call)[usize::from(argument) + 1]);
        let name = origin.map_or_else(own_name, |origin| self.name_in_callee(origin));
        Some(self.located(call, origin, Phrase { words, noun, name }))
    }

    /// A cause at `instruction`, or in its callee. One in a system header moves out to its caller.
    fn located(&self, instruction: Value, origin: Option<&Origin>, phrase: Phrase) -> Cause {
        let (listing, function) = (self.listing, self.listing.function);
        let is_shown = |at: &Position| !listing.sources.is_system_header(listing.symbols, at.file);
        let summarised = origin.iter().flat_map(|origin| &origin.frames);
        let mut frames: Vec<(Arc<str>, Option<Spot>)> =
            summarised.map(|frame| (frame.function.clone(), frame.place.clone().map(Spot::InCallee))).collect();
        let mut position = function.values[instruction].position;
        for frame in function.inlining_chain(instruction) {
            let name = listing.symbols.definition(frame.function).name.as_str();
            frames.push((name.into(), position.filter(is_shown).map(Spot::Here)));
            position = frame.call_position;
        }
        let is_parameter = function.op(instruction).is_requirement();
        let own = position.or(listing.definition().position.filter(|_| is_parameter)).map(Spot::Here);
        let spots: Vec<Option<Spot>> = frames.iter().map(|frame| frame.1.clone()).chain([own]).collect();
        let first = spots.iter().position(Option::is_some).unwrap_or(frames.len());
        let call =
            |(index, (name, _)): (usize, (Arc<str>, _))| (name, spots[index + 1].clone().filter(|_| index >= first));
        Cause { calls: frames.into_iter().enumerate().map(call).collect(), spot: spots[first].clone(), phrase }
    }
}
