//! Time: the places of a function in the order of execution, and the one at which each term gets its value.

use solver_shim::{Op, Term, Terms};
use stack_ir::{BlockId, ENTRY};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Site {
    pub block: BlockId,
    pub step: u32,
}

impl Site {
    pub fn start_of(block: BlockId) -> Site {
        Site { block, step: 0 }
    }

    pub fn end_of(block: BlockId) -> Site {
        Site { block, step: u32::MAX }
    }
}

#[derive(Default)]
pub(crate) struct Births(Vec<Site>);

impl Births {
    /// Gives `site` to the terms that have none yet.
    pub(super) fn record(&mut self, terms: &Terms, site: Site) {
        self.0.resize(terms.count(), site);
    }

    /// Notes that `term` has its value before the function starts, however late it is first named.
    pub(super) fn record_given(&mut self, terms: &Terms, term: Term, site: Site) {
        self.record(terms, site);
        self.0[term.index()] = Site::start_of(ENTRY);
    }

    /// A term that has no site yet is later than all that have one.
    pub fn of(&self, terms: &Terms, term: Term) -> Site {
        match self.0.get(term.index()) {
            _ if terms.op(term) == Op::Constant => Site::start_of(ENTRY),
            Some(&site) => site,
            None => Site::end_of(BlockId::from_raw(u32::MAX - 1)),
        }
    }
}
