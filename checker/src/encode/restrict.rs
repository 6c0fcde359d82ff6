//! Memory that is written, and is used through a `restrict` parameter, is used through no other parameter or name.

use solver_shim::Term;
use stack_ir::{BlockId, Value};

use super::builder::Builder;
use super::objects::Storage;
use crate::rules::access::RESTRICTED;

/// How many accesses are kept to be compared with later ones.
const MOST_ACCESSES: usize = 16;

#[derive(Default)]
pub(super) struct Accesses(Vec<Access>);

#[derive(Clone, Copy)]
struct Access {
    instruction: Value,
    block: BlockId,
    root: Term,
    address: Term,
    writes: bool,
    is_restricted: bool,
}

impl Accesses {
    pub fn add(&mut self, builder: &mut Builder, pointer: Value, address: Term, writes: bool) {
        let (function, has_slot) = (builder.unit.function, builder.unit.definition().has_result_slot);
        let declared = || function.restricted.iter().filter(|&it| !has_slot || *it != function.arguments[0]);
        if declared().next().is_none() {
            return;
        }
        let (place, instruction, block) = (builder.place(address, None), builder.current, builder.site.block);
        let is_root = |&parameter: &Value| builder.out.values[parameter] == Some(place.root);
        let is_global = builder.object(place).is_some_and(|object| matches!(object.storage, Storage::Static { .. }));
        // What is read from memory may be based on the parameter.
        if !is_global && !function.arguments.iter().any(is_root) {
            return;
        }
        let own =
            Access { instruction, block, root: place.root, address, writes, is_restricted: declared().any(is_root) };
        let above = || self.0.iter().filter(|it| builder.unit.flow.dominates(it.block, block));
        if above().any(|it| it.address == address && it.writes >= writes) {
            return;
        }
        let conflicts =
            |it: &&Access| it.root != own.root && (it.writes || writes) && (it.is_restricted || own.is_restricted);
        for other in above().filter(conflicts).copied().collect::<Vec<_>>() {
            let terms = &mut builder.out.terms;
            let meet = if terms.width(other.address) == terms.width(address) {
                terms.eq(other.address, address)
            } else {
                Term::FALSE
            };
            if let Some(hazard) = builder.hazard(&RESTRICTED, function.base_of(pointer), meet, &[own.root, other.root])
            {
                hazard.release = Some(other.instruction);
            }
        }
        if self.0.len() < MOST_ACCESSES {
            self.0.push(own);
        }
    }
}
