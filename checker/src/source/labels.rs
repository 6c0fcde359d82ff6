//! Finds the label of a switch's case. The IR has a position only for the statements after it.

use super::text::SourceText;
use crate::ir::{BlockId, Position};
use crate::unit::Unit;

/// The position of the first statement in a block.
pub(super) fn first_statement(unit: &Unit, block: BlockId) -> Option<Position> {
    let function = unit.function;
    let positions = function.blocks[block].instructions.iter().filter_map(|&value| function.values[value].position);
    let first = positions.clone().next()?;
    positions.filter(|position| (position.file, position.line) == (first.file, first.line)).min()
}

/// The first label that leads to `case`, from the switch that ends `block`.
pub(super) fn label_of(unit: &Unit, block: BlockId, case: BlockId) -> Option<Position> {
    let position = unit.function.values[unit.function.terminator(block)].position?;
    let (text, keyword) = unit.token_at(position)?;
    let (labels, successors) = (labels(&text, keyword)?, &unit.function.blocks[block].successors);
    let (defaults, cases): (Vec<usize>, Vec<usize>) =
        labels.iter().partition(|&&label| text.spelling(label) == b"default");
    let label = match successors.iter().position(|&successor| successor == case)? {
        0 => *defaults.first().filter(|_| defaults.len() == 1)?,
        number if cases.len() == successors.len() - 1 => cases[number - 1],
        // Ranges, macros or `#if` keep the labels from being counted.
        _ => {
            let statement = text.token_at(first_statement(unit, case).filter(|first| first.file == position.file)?)?;
            let label = *labels.iter().rfind(|&&label| label < statement)?;
            (label..statement).all(|token| text.spelling(token) != b";").then_some(label)?
        }
    };
    Some(text.position_of(label, position))
}

/// The `case` and `default` keywords of the switch at `keyword`, without those of switches inside it.
fn labels(text: &SourceText, keyword: usize) -> Option<Vec<usize>> {
    let body = |keyword: usize| {
        let open = text.closer(keyword + 1, usize::MAX).filter(|_| text.spelling(keyword) == b"switch")? + 1;
        Some(open..text.closer(open, usize::MAX)?)
    };
    let (mut labels, mut rest) = (Vec::new(), body(keyword)?);
    while let Some(token) = rest.next() {
        match text.spelling(token) {
            b"case" | b"default" if text.before(token) != b"=" => labels.push(token),
            b"switch" => rest.start = body(token)?.end,
            _ => {}
        }
    }
    Some(labels)
}
