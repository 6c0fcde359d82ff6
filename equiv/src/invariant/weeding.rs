//! Assumes the guesses that still stand, and drops those that a state does not bear out.

use rustc_hash::FxHashSet;
use solver_shim::Term;

use super::formals::{Formal, Informed};
use super::guesses::Guess;
use crate::execute::{Engine, Ledger};
use crate::oracle::Answer;
use crate::symbolic::{Name, Substitution, Valuation};

/// The formulas of the guesses that have failed.
#[derive(Clone, Default)]
pub struct Dropped(FxHashSet<Term>);

impl Dropped {
    pub fn contains(&self, formula: Term) -> bool {
        self.0.contains(&formula)
    }

    /// Whether it stands, and no stronger one does.
    fn is_active(&self, guess: &Guess, formulas: &FxHashSet<Term>) -> bool {
        !self.contains(guess.formula) && guess.stronger.is_none_or(|it| self.contains(it) || !formulas.contains(&it))
    }

    /// What the first definition that stands makes a formal, if there is one.
    pub fn definition(&self, guesses: &[Guess], formal: &Formal) -> Option<Term> {
        let standing = guesses.iter().filter(|guess| !self.contains(guess.formula));
        standing.filter_map(|guess| guess.definition).find(|it| it.0 == formal.now).map(|it| it.1)
    }

    /// Gives a formal its value in any round of the loop called `name`.
    pub fn settle(
        &self,
        loader: &mut Informed,
        name: &Name,
        guesses: &[Guess],
        formal: &Formal,
        values: &mut Substitution,
    ) -> Term {
        let space = &mut loader.0.space;
        let any = space.named(name.clone().with(formal.now), space.math.width(formal.now));
        values.bind(formal.now, any);
        let value = self.definition(guesses, formal).map_or(any, |definition| values.term(loader, definition));
        values.bind(formal.now, value);
        value
    }

    pub fn facts(&self, loader: &mut Informed, guesses: &[Guess], values: &mut Substitution) -> Vec<Term> {
        let formulas = guesses.iter().map(|guess| guess.formula).collect();
        let active = guesses.iter().filter(|guess| self.is_active(guess, &formulas));
        active.map(|guess| values.term(loader, guess.formula)).collect()
    }

    /// Drops each guess that is not proved of `values`, and says whether there was one.
    pub fn weed(&mut self, engine: &mut Engine, ledger: &Ledger, guesses: &[Guess], values: &mut Substitution) -> bool {
        let (before, mut examples) = (self.0.len(), Vec::<Box<Valuation>>::new());
        let formulas = guesses.iter().map(|guess| guess.formula).collect();
        let mut proved = FxHashSet::default();
        // A stronger guess may come later, and be dropped then.
        for _ in 0..2 {
            for guess in guesses {
                if !self.is_active(guess, &formulas) || proved.contains(&guess.formula) {
                    continue;
                }
                let claim = values.term(&mut Informed(engine, ledger), guess.formula);
                let is_refuted = examples
                    .iter_mut()
                    .any(|it| engine.oracle.is_refuted_by(&mut engine.space, ledger.context, it, claim));
                let mut holds = !is_refuted;
                holds &= !guess.is_long_shot || engine.look_alike(claim, Term::TRUE);
                if holds {
                    let wrong = engine.space.math.not(claim);
                    let answer = engine.oracle.glance(&mut engine.space, ledger.context, wrong);
                    holds = matches!(answer, Answer::Impossible);
                    examples.extend(if let Answer::Possible(example) = answer { Some(example) } else { None });
                }
                if let Some(sides) = guess.definition.filter(|_| !holds && (guess.is_likely || !is_refuted)) {
                    let [a, b] = [sides.0, sides.1].map(|side| values.term(&mut Informed(engine, ledger), side));
                    holds = engine.look_alike(a, b)
                        && engine.oracle.are_built_alike(&mut engine.space, ledger.context, Term::TRUE, a, b);
                }
                if !holds && guess.definition.is_some() && !guess.is_long_shot {
                    tracing::trace!("dropped {}: {}", engine.space.show(guess.formula), engine.space.show(claim));
                }
                _ = if holds { proved.insert(guess.formula) } else { self.0.insert(guess.formula) };
            }
        }
        // What is still unasked must be implied by what was proved.
        let is_implied = |guess: &Guess| {
            let stronger = |it: &Term| guesses.iter().find(|other| other.formula == *it)?.stronger;
            std::iter::successors(Some(guess.formula), stronger).take(8).any(|formula| proved.contains(&formula))
        };
        let unasked: Vec<Term> =
            guesses.iter().filter(|it| !self.contains(it.formula) && !is_implied(it)).map(|it| it.formula).collect();
        self.0.extend(unasked);
        self.0.len() > before
    }
}
