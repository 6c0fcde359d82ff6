//! An encoding as text: its terms as SMT-LIB, and then what each is for.

use solver_shim::Term;

use super::encoding::Encoding;

pub(crate) fn print(encoding: &Encoding) -> String {
    let (terms, mut roots, mut lines) = (&encoding.terms, Vec::new(), Vec::new());
    let mut name = |term: Term| {
        roots.push(term);
        terms.name(term)
    };
    for (value, term) in encoding.values.iter_enumerated() {
        lines.extend(term.map(|term| format!("v{} = {}", value.raw(), name(term))));
    }
    for (id, object) in encoding.behind.objects.iter() {
        lines.push(format!("object {} at {}", id.raw(), name(object.address)));
    }
    for &(site, given) in &encoding.givens {
        lines.push(format!("given in b{}: {}", site.block.raw(), name(given)));
    }
    for hazard in &encoding.hazards {
        let (kind, condition) = (hazard.rule.kind.name(), name(hazard.undefined));
        lines.push(format!("hazard of v{}: {condition} {kind}", hazard.instruction.raw()));
    }
    for check in &encoding.checks {
        lines.push(format!("check of v{}: {}", check.id.instruction.raw(), name(check.condition)));
    }
    terms.definitions(&roots) + &lines.join("\n") + "\n"
}
