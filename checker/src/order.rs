//! Visits callees before their callers, with Tarjan's search for strongly connected components.

use rustc_hash::FxHashMap;
use stack_ir::GlobalId;

pub(crate) trait Visitor {
    type Opened;

    /// Returns what the function calls. Anything that is not among the functions to visit is passed over.
    fn open(&mut self, id: GlobalId) -> (Self::Opened, Vec<GlobalId>);

    /// Each callee has been completed, unless the function is part of a cycle with it.
    fn close(&mut self, id: GlobalId, opened: Self::Opened, is_in_cycle: bool);

    /// These functions call each other, or are just one. All have been closed.
    fn complete(&mut self, component: &[GlobalId]);
}

#[derive(Clone, Copy)]
enum State {
    Waiting,
    /// With its place among the functions that are not completed.
    Opened(usize),
    Completed,
}

struct Frame<T> {
    id: GlobalId,
    opened: T,
    callees: std::vec::IntoIter<GlobalId>,
    place: usize,
    /// The lowest place that it leads back to.
    reach: Option<usize>,
}

pub(crate) fn callees_first<V: Visitor>(functions: &[GlobalId], visitor: &mut V) {
    let mut states: FxHashMap<GlobalId, State> = functions.iter().map(|&id| (id, State::Waiting)).collect();
    let (mut roots, mut path, mut incomplete) = (functions.iter().copied(), Vec::<Frame<V::Opened>>::new(), Vec::new());
    loop {
        let next = path.last_mut().map_or_else(|| roots.next(), |frame| frame.callees.next());
        let reached = match next.map(|id| (id, states.get(&id).copied())) {
            Some((id, Some(State::Waiting))) => {
                let ((opened, callees), place) = (visitor.open(id), incomplete.len());
                states.insert(id, State::Opened(place));
                incomplete.push(id);
                path.push(Frame { id, opened, callees: callees.into_iter(), place, reach: None });
                None
            }
            Some((_, Some(State::Opened(place)))) => Some(place),
            Some((_, Some(State::Completed) | None)) => None,
            None => {
                let Some(Frame { id, opened, place, reach, .. }) = path.pop() else { return };
                visitor.close(id, opened, reach.is_some());
                let outer = reach.filter(|&reach| reach < place);
                if outer.is_none() {
                    visitor.complete(&incomplete[place..]);
                    states.extend(incomplete.drain(place..).map(|id| (id, State::Completed)));
                }
                outer
            }
        };
        if let Some((frame, place)) = path.last_mut().zip(reached) {
            frame.reach = Some(frame.reach.map_or(place, |reach| reach.min(place)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each function's callees, and the components so far.
    struct Graph(Vec<Vec<usize>>, Vec<String>);

    impl Visitor for Graph {
        type Opened = ();

        fn open(&mut self, id: GlobalId) -> ((), Vec<GlobalId>) {
            ((), self.0[id.index()].iter().map(|&callee| callee.into()).collect())
        }

        fn close(&mut self, id: GlobalId, (): (), is_in_cycle: bool) {
            self.1.push(format!("{}{}", id.raw(), if is_in_cycle { "*" } else { "" }));
        }

        fn complete(&mut self, component: &[GlobalId]) {
            self.1.push(format!("{component:?}"));
        }
    }

    #[test]
    fn a_cycle_is_completed_whole_after_its_callees_and_before_its_callers() {
        let mut graph = Graph(vec![vec![1, 9], vec![2], vec![3, 1], vec![], vec![4, 0]], Vec::new());
        callees_first(&[0, 1, 2, 3, 4].map(GlobalId::new), &mut graph);
        assert_eq!(graph.1.join(" "), "3 [3] 2* 1* [1, 2] 0 [0] 4* [4]");
    }
}
