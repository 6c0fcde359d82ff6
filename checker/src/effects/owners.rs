//! Which calls cannot change a smart pointer, whatever else they write. Only its own members can.
//!
//! This reads real bodies, also those of the C++ library, for which there are no summaries.

use std::rc::Rc;

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use stack_ir::{BlockId, Flow, Function, GlobalId, Op, Returns, Symbols, Value};
use stack_summary::{ALLOCATOR, Symbol};

use super::description::Writes;
use super::library::{self, Library};
use crate::host::Host;
use crate::models;

/// How many functions one call may lead to, how many of them may lie in other files, and how large each may be.
const MOST_FUNCTIONS: usize = 192;
const MOST_FOREIGN: usize = 8;
const LARGEST_BODY: usize = 2000;

/// How the names start of functions in the C++ library's binary that call nothing of the program's but its allocator.
const ONLY_ALLOCATING: [&str; 12] = [
    "_ZSt29_Rb_tree_insert_and_rebalance",
    "_ZSt28_Rb_tree_rebalance_for_erase",
    "_ZNSt8__detail15_List_node_base",
    "_ZNKSt8__detail20_Prime_rehash_policy",
    "_ZSt11_Hash_bytes",
    "_ZNSaIcE",
    "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE",
    "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE",
    "_ZNSt3__112__next_prime",
    "_ZNSt3__113__hash_memory",
    "_ZNSt3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEE",
    "_ZNKSt3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEE",
];

/// The functions that must leave smart pointers alone for another to do so; `None` if that may change one itself.
pub(crate) type Dependence = Option<Rc<[Symbol]>>;

#[derive(Default)]
pub(crate) struct Owners {
    direct: FxHashMap<GlobalId, Dependence>,
    foreign: FxHashMap<GlobalId, Dependence>,
    library: Library,
}

impl Owners {
    /// Its dependence on functions of other files.
    pub fn of(&mut self, host: &mut dyn Host, id: GlobalId) -> Dependence {
        if !self.foreign.contains_key(&id) {
            let found = self.search(host, id);
            self.foreign.insert(id, found);
        }
        self.foreign[&id].clone()
    }

    fn search(&mut self, host: &mut dyn Host, root: GlobalId) -> Dependence {
        let (mut pending, mut seen, mut foreign) = (vec![root.raw()], FxHashSet::default(), Vec::new());
        while let Some(symbol) = pending.pop() {
            if !seen.insert(symbol) {
                continue;
            }
            if symbol == ALLOCATOR {
                foreign.push(symbol);
                continue;
            }
            let id = GlobalId::from_raw(symbol);
            if seen.len() > MOST_FUNCTIONS || foreign.len() > MOST_FOREIGN || models::may_change_owner(host, id) {
                return None;
            }
            let global = &host.symbols().globals[id];
            match &global.definition {
                _ if global.is_external && ONLY_ALLOCATING.iter().any(|start| global.name.starts_with(start)) => {
                    pending.push(ALLOCATOR)
                }
                None if global.is_of_library() => return None,
                None => foreign.push(symbol),
                Some(body) if !body.is_plain || body.size > LARGEST_BODY => return None,
                Some(_) => {
                    let callees = self.direct.entry(id).or_insert_with(|| callees(host, &mut self.library, id));
                    pending.extend_from_slice(callees.as_ref()?);
                }
            }
        }
        Some(foreign.into())
    }
}

/// Whether the translation unit has code that an allocation or a release may run.
pub(crate) fn replaces_allocator(symbols: &Symbols) -> bool {
    symbols.globals.iter().any(|global| {
        global.name == "_ZSt15set_new_handlerPFvvE"
            || (global.definition.is_some() && !global.is_external && library::is_allocator(&global.name))
    })
}

/// What a body calls on its ways to a return. Where it meets another thread, that may change anything.
fn callees(host: &mut dyn Host, library: &mut Library, id: GlobalId) -> Dependence {
    let (function, mut callees) = (returning_part(host.lift(id)), Vec::new());
    for value in function.instructions() {
        match function.op(value) {
            Op::Effect => return None,
            Op::Load(access) | Op::Store(access) if access.is_shared() => return None,
            Op::Call(call) if call.returns == Returns::Twice => return None,
            Op::Call(call) if call.writes_memory => match library.entry(&function, host.symbols(), value) {
                Some(entry) => match entry.describe(&function, host.symbols(), value, &mut Vec::new()).writes {
                    Writes::Nothing | Writes::Globals(_) => {}
                    Writes::AsAllocator => callees.push(ALLOCATOR),
                    Writes::Escaped | Writes::Everything => return None,
                },
                None => callees.push(function.callee(value)?.raw()),
            },
            _ => {}
        }
    }
    Some(callees.into())
}

/// Empties the blocks from which no path returns.
fn returning_part(mut function: Function) -> Function {
    let flow = Flow::order_blocks(&mut function);
    let returns = |end: Value| function.op(end) == Op::Return;
    let mut pending: Vec<BlockId> = function.blocks.indices().filter(|&it| returns(function.terminator(it))).collect();
    let mut may_return: IndexVec<BlockId, bool> = index_vec![false; function.blocks.len()];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut may_return[block], true) {
            pending.extend(&flow.nodes[block].predecessors);
        }
    }
    function.blocks.iter_mut().zip(may_return).filter(|pair| !pair.1).for_each(|pair| pair.0.instructions.clear());
    function
}
