//! Gives a register of the second version the first version's term for its value, so that the two do not drift apart.

use rustc_hash::FxHashSet;
use solver_shim::{Op, Term};

use crate::execute::{Engine, State};
use crate::oracle::Answer;

#[derive(Default)]
pub struct Unifier {
    /// Pairs that looked equal, and were not shown to be.
    failed: FxHashSet<(Term, Term)>,
}

impl Unifier {
    pub fn unify(&mut self, engine: &mut Engine, state: &mut State) {
        let known: Vec<Term> = state.first.registers.iter().map(|pair| pair.1.bits).collect();
        for (_, register) in &mut state.second.registers {
            let (own, width) = (register.bits, engine.space.math.width(register.bits));
            let is_plain = matches!(engine.space.math.op(own), Op::Constant | Op::Variable) || width == 1;
            let math = &mut engine.space.math;
            let forms = known.iter().flat_map(|&term| [true, false].map(|signed| (term, signed)));
            let forms: Vec<Term> = forms.map(|(term, signed)| math.resize(term, width, signed)).collect();
            if is_plain || forms.contains(&own) {
                continue;
            }
            let mut is_same = |&other: &Term| {
                let is_new = engine.space.math.as_constant(other).is_none() && !self.failed.contains(&(own, other));
                if !is_new || !engine.look_alike(own, other) {
                    return false;
                }
                let differ = engine.space.math.ne(own, other);
                let is_same = match engine.oracle.glance(&mut engine.space, state.context, differ) {
                    Answer::Unknown => {
                        engine.oracle.are_built_alike(&mut engine.space, state.context, Term::TRUE, own, other)
                    }
                    answer => matches!(answer, Answer::Impossible),
                };
                self.failed.extend((!is_same).then_some((own, other)));
                is_same
            };
            register.bits = forms.into_iter().find(&mut is_same).unwrap_or(own);
        }
    }
}
