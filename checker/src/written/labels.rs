//! Finds the label of a switch's case. The IR has a position only for the statements after it.

use stack_ir::{BlockId, Position};
use stack_source::switch_labels;

use super::listing::Listing;

/// The position of the first statement in a block.
pub(super) fn first_statement(listing: &Listing, block: BlockId) -> Option<Position> {
    let function = listing.function;
    let positions = function.blocks[block].instructions.iter().filter_map(|&value| function.values[value].position);
    let first = positions.clone().next()?;
    positions.filter(|position| (position.file, position.line) == (first.file, first.line)).min()
}

/// The first label that leads to `case`, from the switch that ends `block`.
pub(super) fn label_of(listing: &Listing, block: BlockId, case: BlockId) -> Option<Position> {
    let position = listing.function.values[listing.function.terminator(block)].position?;
    let (text, keyword) = listing.token_at(position)?;
    let (labels, successors) = (switch_labels(&text, keyword)?, &listing.function.blocks[block].successors);
    let (defaults, cases): (Vec<usize>, Vec<usize>) =
        labels.iter().partition(|&&label| text.spelling(label) == b"default");
    let label = match successors.iter().position(|&successor| successor == case)? {
        0 => *defaults.first().filter(|_| defaults.len() == 1)?,
        number if cases.len() == successors.len() - 1 => cases[number - 1],
        // Ranges, macros or `#if` keep the labels from being counted.
        _ => {
            let statement =
                text.token_at(first_statement(listing, case).filter(|first| first.file == position.file)?)?;
            let label = *labels.iter().rfind(|&&label| label < statement)?;
            (label..statement).all(|token| text.spelling(token) != b";").then_some(label)?
        }
    };
    Some(text.position_of(label, position))
}
