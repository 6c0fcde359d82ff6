//! How a read lies to a write, as far as their terms tell.

use solver_shim::{Term, to_signed};

use super::builder::Builder;
use super::objects::Place;

#[derive(PartialEq, Eq)]
pub(super) enum Overlap {
    Never,
    Maybe,
    Always,
    Exact,
}

/// How far into the written bytes a read starts, if it surely lies inside them.
pub(super) fn distance_into(builder: &Builder, read: Place, written: Place) -> Option<u64> {
    let terms = &builder.out.terms;
    let split = |offset| terms.as_constant(offset).map_or_else(|| terms.split_offset(offset), |all| (Term::FALSE, all));
    let ((read_base, from), (written_base, start)) = (split(read.offset), split(written.offset));
    let distance = u64::try_from(from.checked_sub(start)?).ok()?;
    (read.root == written.root && read_base == written_base && distance.checked_add(read.size?)? <= written.size?)
        .then_some(distance)
}

pub(super) fn overlap(builder: &Builder, read: Place, written: Place) -> Overlap {
    if read.root != written.root {
        let apart = match (builder.object(read), builder.object(written)) {
            (Some(_), Some(_)) => true,
            (Some(object), None) => object.is_out_of_reach(builder.out.born(written.root)),
            (None, Some(object)) => object.is_out_of_reach(builder.out.born(read.root)),
            (None, None) => false,
        };
        return if apart { Overlap::Never } else { Overlap::Maybe };
    }
    let (Some(read_size), Some(written_size)) = (read.size, written.size) else { return Overlap::Maybe };
    let terms = &builder.out.terms;
    let ((read_base, read_rest), (written_base, written_rest)) =
        (terms.split_offset(read.offset), terms.split_offset(written.offset));
    // The range of the distance from the start of the read to the start of the write.
    let (nearest, furthest) = if read_base == written_base {
        let distance = to_signed(terms.width(read_base), written_rest.wrapping_sub(read_rest));
        (distance, distance)
    } else {
        let (from, to) = (terms.bounds(read.offset).signed, terms.bounds(written.offset).signed);
        (to.0.saturating_sub(from.1), to.1.saturating_sub(from.0))
    };
    let (before, after) = (-i128::from(written_size), i128::from(read_size));
    if furthest <= before || nearest >= after {
        Overlap::Never
    } else if (nearest, furthest) == (0, 0) && read_size == written_size {
        Overlap::Exact
    } else if nearest > before && furthest < after {
        Overlap::Always
    } else {
        Overlap::Maybe
    }
}
