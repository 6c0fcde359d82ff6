//! The summaries that a translation unit has so far, and the description of a call that has one.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use stack_ir::{Function, GlobalId, Op, Returns, Symbols, Type, Value};
use stack_summary::{
    self as summary, ALLOCATOR, ALLOCATOR_NAME, Demand, Elsewhere, Imports, Prototype, Size, Summary, Symbol,
};

use super::description::{Action, Effects, Gives, Inspection, Length, Usage, Use, Writes};

#[derive(Default)]
pub(crate) struct Summaries {
    pub own: FxHashMap<GlobalId, Arc<Summary>>,
    pub imported: Imports,
}

impl Summaries {
    pub fn of(&self, symbols: &Symbols, id: GlobalId) -> Option<&Arc<Summary>> {
        let global = &symbols.globals[id];
        if global.is_external { self.imported.get(&global.name) } else { self.own.get(&id) }
    }

    pub fn of_symbol(&self, symbols: &Symbols, symbol: Symbol) -> Option<&Arc<Summary>> {
        if symbol == ALLOCATOR {
            self.imported.get(ALLOCATOR_NAME)
        } else {
            self.of(symbols, GlobalId::from_raw(symbol))
        }
    }

    /// The summary of what `call` calls, if the call has the types that that takes.
    pub fn of_call(&self, function: &Function, symbols: &Symbols, call: Value) -> Option<&Arc<Summary>> {
        let summary = self.of(symbols, function.callee(call)?)?;
        let types = function.operands(call)[1..].iter().map(|&argument| function.values[argument].ty);
        let is_plain = matches!(function.op(call), Op::Call(call) if call.returns != Returns::Twice);
        (is_plain && summary.prototype.takes(&prototype(function.values[call].ty, types))).then_some(summary)
    }
}

pub(crate) fn prototype(result: Type, parameters: impl Iterator<Item = Type>) -> Prototype {
    // A float is passed in other registers than an integer of its width.
    let code =
        |ty: Type| ty.width().map_or(0, |width| width as u8 + if matches!(ty, Type::Float(_)) { 127 } else { 0 });
    Prototype { result: code(result), parameters: parameters.map(code).collect(), is_variadic: false }
}

/// What a call of a function with this summary does. Its uses are added to `uses`.
pub(super) fn describe(summary: &Summary, uses: &mut Vec<Use>) -> Effects {
    let forbids_null = |parameter| {
        let mut demands = summary.needs.iter().filter(|need| need.parameter == parameter).map(|need| &need.demand);
        demands.any(|demand| matches!(demand, Demand::Avoids { values, .. } if values.contains(0)))
    };
    let (mut action, first) = (Action::None, uses.len());
    for (need, index) in summary.needs.iter().zip(0..) {
        let usage = match need.demand {
            Demand::Avoids { rule, values } => Usage::Avoids { rule, values },
            Demand::Touches { offset, size, writes } => {
                let length = if size == 0 { Length::Unknown } else { Length::Bytes(size) };
                Usage::Touches { offset, length, writes, may_be_null: !forbids_null(need.parameter) }
            }
            Demand::Frees { is_stream } => {
                action = Action::Frees { argument: need.parameter, is_stream };
                continue;
            }
        };
        uses.push(Use { argument: need.parameter, usage, need: Some(index) });
    }
    uses[first..].sort_by_key(|one| one.need.map(|index| summary.needs[usize::from(index)].is_late));
    uses.extend(summary.writes.iter().map(|extent| Usage::MayWrite(extent.bytes).of(extent.parameter)));
    Effects {
        keeps: summary.keeps,
        reads: true,
        writes_arguments: !summary.writes.is_empty(),
        writes: match summary.elsewhere {
            Elsewhere::Nothing => Writes::Nothing,
            Elsewhere::Globals(globals) => Writes::Globals(globals),
            Elsewhere::Anything => Writes::Escaped,
        },
        returns: match summary.returns {
            summary::Returns::Always => Returns::Always,
            summary::Returns::Maybe => Returns::Maybe,
            summary::Returns::Never => Returns::Never,
        },
        action,
        family: None,
        gives: match summary.gives {
            summary::Gives::Anything => Gives::Input(Inspection::Other),
            summary::Gives::Parameter(index) => Gives::Argument(index),
            summary::Gives::OneOf(values) => Gives::OneOf(values),
            summary::Gives::Block { size, contents, may_fail } => {
                let size = match size {
                    Size::Unknown => Length::Unknown,
                    Size::Bytes(bytes) => Length::Bytes(bytes),
                    Size::Parameter(index) => Length::Argument(index),
                    Size::Product(a, b) => Length::Product(a, b),
                };
                Gives::Block { size, alignment: None, contents, may_fail }
            }
        },
    }
}
