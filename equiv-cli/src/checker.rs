//! Answers for the wanted functions of one comparison, from the cache where it can.

use std::collections::HashMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use stack_equivalence::Change;
use stack_project::cache::{Cache, Product};
use stack_project::clang::{Clang, Reading};
use stack_project::parallel::{Progress, largest_first};
use stack_project::selection::Selection;

use crate::answer::answer;
use crate::comparison::Comparison;
use crate::export;
use crate::functions::{Locator, Subject, subjects};
use crate::report::{Answer, Heading};

pub struct Checker<'a> {
    pub clang: &'a Clang,
    pub cache: Option<Cache<'a>>,
    /// A digest of this program, which holds the prover.
    pub identity: String,
    pub budget: u64,
    pub selection: &'a Selection<'a>,
    /// Empty if all functions are wanted.
    pub names: &'a [String],
}

#[derive(Serialize, Deserialize)]
pub struct Checked {
    pub readings: Vec<Reading>,
    /// With absolute paths. A function that no run has wanted has no answer.
    pub functions: Vec<(Heading, Option<Answer>)>,
    #[serde(skip)]
    pub is_reused: bool,
}

impl Product for Checked {
    fn readings(&self) -> &[Reading] {
        &self.readings
    }
}

impl Checker<'_> {
    pub fn check(&self, comparison: &Comparison, progress: &Progress) -> Result<Checked> {
        let (slot, context) = (comparison.versions.slot(), (&self.identity, self.budget));
        let mut known = HashMap::new();
        if let Some(mut earlier) = self.cache.as_ref().and_then(|cache| cache.get::<Checked>(slot, &context)) {
            // Asking again shows the panic again.
            earlier.functions.iter_mut().for_each(|(_, answer)| _ = answer.take_if(|it| it.is_internal_error()));
            if earlier.functions.iter().all(|(heading, answer)| answer.is_some() || !self.wants(comparison, heading)) {
                return Ok(Checked { is_reused: true, ..earlier });
            }
            known.extend(earlier.functions.into_iter().filter_map(|(heading, answer)| Some((heading.symbol, answer?))));
        }
        let checked = self.compute(comparison, &known, progress)?;
        if let Some(cache) = &self.cache {
            cache.put(slot, &context, &checked);
        }
        Ok(checked)
    }

    pub fn wants(&self, comparison: &Comparison, heading: &Heading) -> bool {
        (self.names.is_empty() || self.names.iter().any(|name| heading.is_called(name)))
            && self.selection.shows(comparison.source, heading.place.file.as_ref())
    }

    /// `known` has answers by symbol.
    fn compute(
        &self,
        comparison: &Comparison,
        known: &HashMap<String, Answer>,
        progress: &Progress,
    ) -> Result<Checked> {
        let file = comparison.source.file_name().unwrap_or_default().display();
        progress.show(file.to_string());
        let (modules, readings) = export::modules(self.clang, &comparison.versions)?;
        let first = Locator::new(&modules.first);
        let edited = (modules.change == Change::Edit).then(|| Locator::new(&modules.second));
        let subjects = subjects(&modules, &first, edited.as_ref());
        let size = |it: &Subject| it.bodies.versions().iter().map(|it| it.body.function.values.len() as u64).sum();
        let answers = largest_first(&subjects, size, |subject| match known.get(&subject.heading.symbol) {
            Some(answer) => Some(answer.clone()),
            None if self.wants(comparison, &subject.heading) => {
                progress.show(format!("{file}: {}", subject.heading.name));
                Some(answer(subject, &first, self.budget))
            }
            None => None,
        });
        let functions = subjects.into_iter().map(|subject| subject.heading).zip(answers).collect();
        Ok(Checked { readings, functions, is_reused: false })
    }
}
