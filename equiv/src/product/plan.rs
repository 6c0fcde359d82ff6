//! The choices of an attempt, and what attempts have learnt. A wrong plan can lose a proof, but not forge one.

use std::collections::BTreeMap;
use std::rc::Rc;

use stack_ir::BlockId;

use super::alignment::{Aligner, Alignment};
use crate::execute::Setting;
use crate::invariant::{Dropped, Lessons};
use crate::program::Place;

/// The places of the second version and of the first, so that nodes sort in the order of the second's blocks.
pub type Node = (Place, Place);

#[derive(Clone)]
pub struct Plan {
    /// By the head of each loop of the second version.
    pub loops: BTreeMap<BlockId, LoopPlan>,
    pub routes: BTreeMap<Node, Route>,
}

#[derive(Clone)]
pub struct LoopPlan {
    pub alignments: Rc<[Alignment]>,
    pub choice: usize,
    pub is_rich: bool,
    pub is_sketched: bool,
    pub lessons: Lessons,
}

/// How far the first version goes in one step.
#[derive(Clone, Default)]
pub struct Route {
    /// How many more times than usual it may pass a block.
    pub extra: BTreeMap<BlockId, u32>,
    /// The heads of loops for which the usual choice between a summary and unrolling has failed.
    pub switched: Vec<BlockId>,
    pub summaries: BTreeMap<Vec<u32>, Dropped>,
}

impl Plan {
    pub fn new(setting: &Setting) -> Plan {
        let aligner = Aligner::new(setting);
        let plan = |id| {
            let (alignments, lessons) = (Rc::<[_]>::from(aligner.alignments(id)), Lessons::default());
            tracing::debug!(header = setting.second().flow.loops[id].header.raw(), ?alignments);
            (
                setting.second().flow.loops[id].header,
                LoopPlan { alignments, choice: 0, is_rich: false, is_sketched: false, lessons },
            )
        };
        Plan { loops: setting.second().flow.loops.indices().map(plan).collect(), routes: BTreeMap::new() }
    }

    pub fn alignment(&self, header: BlockId) -> Option<&Alignment> {
        self.loops.get(&header).and_then(|it| it.alignments.get(it.choice))
    }

    /// Unlearns all that may have depended on the choices for a loop.
    pub fn forget_from(&mut self, setting: &Setting, header: BlockId) {
        let flow = &setting.second().flow;
        let around = std::iter::successors(setting.second().loop_of(header), |&id| flow.loops[id].parent);
        let outermost = around.last().map_or(header, |id| flow.loops[id].header);
        for (_, later) in self.loops.range_mut(outermost..) {
            (later.lessons, later.is_sketched) = (Lessons::default(), false);
        }
        self.routes.clear();
    }
}
