//! What a caller would like to know of callees. It is analysed again only if some of that turns out to be true.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::outline::Symbol;
use crate::summary::{Demand, Elsewhere, Gives, Returns, Summary};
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
    Returns,
    Allocates,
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
            Wish::Returns => summary.returns == Returns::Always,
            Wish::Allocates => matches!(summary.gives, Gives::Block { .. }),
            Wish::GivesOnly(wanted) => matches!(summary.gives, Gives::OneOf(values) if wanted.covers(values)),
        }
    }
}
