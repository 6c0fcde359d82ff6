//! Lists each instruction's undefined-behaviour conditions, for `opt -passes=stack-annotate`.

use crate::encode::{self, Settings};
use crate::options::Options;
use crate::prepare;
use crate::program::Program;
use crate::source::Sources;
use crate::unit::Unit;

pub struct Annotation {
    /// The host's instruction.
    pub handle: usize,
    pub kind: &'static str,
    pub condition: &'static str,
}

/// Conditions that can never hold, such as overflow in a sum of two promoted bytes, are left out.
pub fn annotate(program: &mut dyn Program) -> Vec<Annotation> {
    let (sources, options) = (Sources::default(), Options::default());
    let mut annotations = Vec::new();
    for id in program.definitions() {
        let (function, flow) = prepare::prepare(program, id, None);
        let unit = Unit {
            function: &function,
            flow: &flow,
            program,
            symbols: program.symbols(),
            sources: &sources,
            options: &options,
        };
        let encoding = encode::encode(&unit, &Settings { keep_repeats: true, ..Settings::default() });
        annotations.extend(encoding.hazards.iter().map(|hazard| Annotation {
            handle: function.values[hazard.instruction].handle,
            kind: hazard.rule.kind.name(),
            condition: hazard.rule.condition,
        }));
    }
    annotations
}
