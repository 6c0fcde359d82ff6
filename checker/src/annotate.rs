//! Lists each instruction's undefined-behaviour conditions, for `opt -passes=stack-annotate`.

use stack_ir::GlobalId;

use crate::encode::{self, Settings};
use crate::host::{Files, Host};
use crate::prepare::Preparer;
use crate::sources::Sources;

pub struct Annotation {
    pub function: GlobalId,
    /// Which of its instructions in the host.
    pub number: u32,
    pub kind: &'static str,
    pub condition: &'static str,
}

/// Conditions that can never hold, such as overflow in a sum of two promoted bytes, are left out.
pub fn annotate(host: &mut dyn Host, files: &dyn Files) -> Vec<Annotation> {
    let (sources, mut preparer, mut annotations) = (Sources::new(files, &[]), Preparer::default(), Vec::new());
    for function in host.definitions() {
        let lifted = host.lift(function);
        let whole = preparer.inline(host, &sources, lifted, false);
        let prepared = preparer.finish(host, &sources, whole);
        let encoding =
            encode::encode(prepared.unit(host.symbols()), &Settings { keep_repeats: true, ..Settings::default() });
        annotations.extend(encoding.hazards.iter().map(|hazard| Annotation {
            function,
            number: prepared.function.values[hazard.instruction].number,
            kind: hazard.rule.kind.name(),
            condition: hazard.rule.condition,
        }));
    }
    annotations
}
