//! What a caller would like to know of callees. It is analysed again only if some of that turns out to be true.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::outline::Symbol;
use crate::summary::{Contents, Demand, Elsewhere, Gives, Returns, Size, Summary};
use crate::values::Values;

/// Things that might give or take a finding if all of them hold.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Interest(pub Vec<(Symbol, Wish)>);

/// What the callee does. A first number is that of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Wish {
    HasSummary,
    IsUndefinedFor(u8, Values),
    /// It reads or writes more than this many bytes.
    Touches(u8, u64),
    SurelyWrites(u8),
    Frees(u8),
    /// It neither writes through the pointer nor keeps it.
    LeavesAlone(u8),
    WritesLittle,
    SparesOwners,
    Returns,
    Allocates,
    /// It gives a block that is not set, one of a fixed size below this, or one whose size is made from this argument.
    AllocatesUnset,
    AllocatesLess(u64),
    AllocatesBy(u8),
    GivesOnly(Values),
}

impl Interest {
    pub fn is_met(&self, summary_of: impl Fn(Symbol) -> Option<Arc<Summary>>) -> bool {
        self.0.iter().all(|&(callee, wish)| summary_of(callee).is_some_and(|summary| wish.is_met_by(&summary)))
    }
}

impl Wish {
    pub fn is_met_by(self, summary: &Summary) -> bool {
        let demands = |index| summary.needs.iter().filter(move |need| need.parameter == index).map(|need| &need.demand);
        match self {
            Wish::HasSummary => true,
            Wish::IsUndefinedFor(index, wanted) => {
                demands(index).any(|demand| matches!(demand, Demand::Avoids { values, .. } if values.covers(wanted)))
            }
            Wish::Touches(index, room) => demands(index)
                .any(|demand| matches!(demand, Demand::Touches { offset, size, .. } if offset + size.max(&1) > room)),
            Wish::SurelyWrites(index) => {
                demands(index).any(|demand| matches!(demand, Demand::Touches { writes: true, .. }))
            }
            Wish::Frees(index) => demands(index).any(|demand| matches!(demand, Demand::Frees { .. })),
            Wish::LeavesAlone(index) => {
                !summary.keeps.has(index.into()) && summary.writes.iter().all(|extent| extent.parameter != index)
            }
            Wish::WritesLittle => summary.elsewhere != Elsewhere::Anything,
            Wish::SparesOwners => summary.spares_owners,
            Wish::Returns => summary.returns == Returns::Always,
            Wish::Allocates => matches!(summary.gives, Gives::Block { .. }),
            Wish::AllocatesUnset => matches!(summary.gives, Gives::Block { contents: Contents::Unset, .. }),
            Wish::AllocatesLess(wanted) => {
                matches!(summary.gives, Gives::Block { size: Size::Bytes(bytes), .. } if bytes < wanted)
            }
            Wish::AllocatesBy(index) => match summary.gives {
                Gives::Block { size: Size::Parameter(only), .. } => only == index,
                Gives::Block { size: Size::Product(a, b), .. } => a == index || b == index,
                _ => false,
            },
            Wish::GivesOnly(wanted) => matches!(summary.gives, Gives::OneOf(values) if wanted.covers(values)),
        }
    }
}
