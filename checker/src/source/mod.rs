//! The source text, which tells what the IR cannot: who wrote a check, what things are called, and
//! which findings are suppressed. Files are read only when a question about them comes up.

mod arguments;
mod expression;
mod labels;
mod lexer;
mod members;
mod names;
mod nolint;
mod origin;
mod paths;
mod questions;
mod sense;
mod text;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub(crate) use names::Names;
pub(crate) use nolint::Suppressions;
pub(crate) use origin::{Author, Origin};
pub(crate) use paths::{is_system_header, locate};
pub(crate) use text::SourceText;

use crate::program::{FileId, Symbols};

#[derive(Default)]
pub(crate) struct Sources(RefCell<FxHashMap<FileId, Option<Rc<SourceText>>>>);

impl Sources {
    pub fn get(&self, symbols: &Symbols, file: FileId) -> Option<Rc<SourceText>> {
        let read = || Some(Rc::new(SourceText::new(std::fs::read(locate(symbols, file)?).ok()?)));
        self.0.borrow_mut().entry(file).or_insert_with(read).clone()
    }
}
