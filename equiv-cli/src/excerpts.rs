//! Gives a function's places their names under the root, and the text that a report shows beside them.

use std::collections::HashMap;
use std::path::Path;

use stack_project::excerpt::{Listing, Place};
use stack_project::files;

use crate::report::{Function, Outcome};

/// A function with more lines is shown by its start and its causes.
const LONGEST_FUNCTION: usize = 60;

pub struct Excerpts<'a> {
    root: &'a Path,
    listings: HashMap<String, Listing>,
}

impl Excerpts<'_> {
    pub fn new(root: &Path) -> Excerpts<'_> {
        Excerpts { root, listings: HashMap::new() }
    }

    /// The function's paths are absolute until then.
    pub fn add_to(&mut self, Function { heading, answer, .. }: &mut Function) {
        let Place { line, column, .. } = heading.place;
        if matches!(answer.result, Outcome::Relies | Outcome::Different) {
            let listing = self.listing(&heading.place);
            heading.place.excerpt = if heading.last_line - line < LONGEST_FUNCTION {
                listing.excerpt_of(line..=heading.last_line, line, column)
            } else {
                listing.excerpt(line, column)
            };
        }
        heading.place.file = files::relative(heading.place.file.as_ref(), self.root);
        for place in answer.causes.iter_mut().map(|cause| &mut cause.place) {
            place.excerpt = self.listing(place).excerpt(place.line, place.column);
            place.file = files::relative(place.file.as_ref(), self.root);
        }
    }

    fn listing(&mut self, place: &Place) -> &Listing {
        self.listings.entry(place.file.clone()).or_insert_with(|| Listing::read(place.file.as_ref()))
    }
}
