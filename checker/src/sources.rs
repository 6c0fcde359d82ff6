//! The translation unit's source files. Each is read only when a question about it comes up.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use stack_ir::{FileId, Position, Symbols};
use stack_source::SourceText;

use crate::host::Files;

pub(crate) struct Sources<'a> {
    files: &'a dyn Files,
    system_prefixes: &'a [PathBuf],
    current_directory: PathBuf,
    texts: RefCell<FxHashMap<FileId, Option<Rc<SourceText>>>>,
    inner_members: RefCell<FxHashMap<FileId, FxHashSet<String>>>,
    system_headers: RefCell<FxHashMap<FileId, bool>>,
}

impl<'a> Sources<'a> {
    pub fn new(files: &'a dyn Files, system_prefixes: &'a [PathBuf]) -> Sources<'a> {
        let (texts, inner_members, system_headers) = Default::default();
        Sources {
            files,
            system_prefixes,
            current_directory: files.current_directory(),
            texts,
            inner_members,
            system_headers,
        }
    }

    /// A path at which the file can be read.
    pub fn locate(&self, symbols: &Symbols, file: FileId) -> Option<PathBuf> {
        stack_source::possible_paths(symbols, file, &self.current_directory)
            .into_iter()
            .find(|path| self.files.is_file(path))
    }

    pub fn text(&self, symbols: &Symbols, file: FileId) -> Option<Rc<SourceText>> {
        let read = || Some(Rc::new(SourceText::new(self.files.read(&self.locate(symbols, file)?)?)));
        self.texts.borrow_mut().entry(file).or_insert_with(read).clone()
    }

    pub fn token_at(&self, symbols: &Symbols, position: Position) -> Option<(Rc<SourceText>, usize)> {
        let text = self.text(symbols, position.file)?;
        text.token_at(position).map(|token| (text, token))
    }

    pub fn byte_at(&self, symbols: &Symbols, position: Position) -> Option<u8> {
        self.text(symbols, position.file)?.rest_of_line(position)?.first().copied()
    }

    /// Whether `position` names a member that the same file declares in the struct `tag`, with another after it.
    pub fn names_inner_member(&self, symbols: &Symbols, tag: &str, position: Position) -> bool {
        self.token_at(symbols, position).is_some_and(|(text, token)| {
            let mut known = self.inner_members.borrow_mut();
            let members = known.entry(position.file).or_insert_with(|| stack_source::inner_members(&text));
            members.contains(&format!("{tag}.{}", text.quote(token..token + 1)))
        })
    }

    pub fn is_system_header(&self, symbols: &Symbols, file: FileId) -> bool {
        let ask = || stack_source::is_system_header(symbols, file, self.system_prefixes, &self.current_directory);
        *self.system_headers.borrow_mut().entry(file).or_insert_with(ask)
    }
}
