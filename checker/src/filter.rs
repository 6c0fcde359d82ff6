//! The rules for findings that need the whole translation unit: repeats, templates and `NOLINT`.

use rustc_hash::{FxHashMap, FxHashSet};
use stack_ir::{FileId, GlobalId, Position, Symbols};
use stack_source::Suppressions;

use crate::host::Host;
use crate::report::{Finding, Note, Topic};
use crate::sources::Sources;

/// What is wrong in a callee by itself is reported there, and not at each call.
pub(crate) fn drop_repeats_of_callees(findings: &mut Vec<Finding>) {
    let own = findings.iter().filter(|finding| !finding.is_inlined);
    let own: FxHashSet<Position> = own.filter_map(|finding| finding.source_position).collect();
    findings.retain(|finding| !finding.is_inlined || finding.source_position.is_none_or(|at| !own.contains(&at)));
}

/// A template is reported only if every instantiation that has the code has the finding.
pub(crate) fn drop_disputed_instantiations(findings: &mut Vec<Finding>, host: &mut dyn Host, functions: &[GlobalId]) {
    if findings.is_empty() {
        return;
    }
    let template = |symbols: &Symbols, id| {
        let definition = symbols.definition(id);
        Some((definition.position?, definition.name.split('<').next()?.to_owned()))
    };
    // Code from a macro's argument, and a case, are reported away from the instruction.
    let place = |finding: &Finding| if finding.is_inlined { finding.position } else { finding.source_position };
    let found: FxHashSet<_> = findings.iter().map(|finding| (finding.function, finding.position)).collect();
    let mut by_template: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
    for finding in &*findings {
        if let Some(template) = template(host.symbols(), finding.function) {
            by_template.entry(template).or_default().insert((finding.position, place(finding)));
        }
    }
    let mut disputed = FxHashSet::default();
    for &id in functions {
        let Some(claims) = template(host.symbols(), id).and_then(|template| by_template.get(&template)) else {
            continue;
        };
        let missing: Vec<_> = claims.iter().filter(|claim| !found.contains(&(id, claim.0))).collect();
        if !missing.is_empty() {
            let present: FxHashSet<_> = host.lift(id).values.iter().map(|value| value.position).collect();
            disputed.extend(missing.into_iter().filter(|claim| present.contains(&claim.1)).map(|claim| claim.0));
        }
    }
    findings.retain(|finding| !disputed.contains(&finding.position));
}

/// Returns a note for each comment that suppresses nothing because it has no partner.
pub(crate) fn drop_suppressed(findings: &mut Vec<Finding>, symbols: &Symbols, sources: &Sources) -> Vec<Note> {
    let (mut by_file, mut notes) = (FxHashMap::<FileId, Suppressions>::default(), Vec::new());
    findings.retain(|finding| {
        let Some(position) = finding.position else { return true };
        let suppressions = by_file.entry(position.file).or_insert_with(|| {
            let read = sources.text(symbols, position.file).map(|text| Suppressions::read(&text)).unwrap_or_default();
            let note = |&line| Note {
                function: finding.function,
                position: Some(Position { line, column: 1, ..position }),
                topic: Topic::UnmatchedNolint,
            };
            notes.extend(read.unmatched.iter().map(note));
            read
        });
        let kinds: Vec<&str> = finding.kinds.iter().map(|kind| kind.name()).collect();
        let mut places = [Some(position), finding.statement].into_iter().flatten();
        !places.any(|place| place.file == position.file && suppressions.covers(place.line, &kinds))
    });
    notes
}

pub(crate) fn keep_one_at_each_place(findings: &mut Vec<Finding>) {
    let mut places = FxHashSet::default();
    findings.retain(|finding| finding.position.is_none() || places.insert(finding.position));
}
