//! This module holds the texts that the editor has open, and names places in any file as the editor does.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{
    Location, TextDocumentContentChangeEvent as ContentChange, TextDocumentItem, TextEdit, Uri, WorkspaceEdit,
};
use indexmap::IndexMap;

use super::columns::{BYTE_ORDER_MARK, Columns, Encoding};
use super::library_copies::LibraryCopies;
use super::uri;
use crate::diagnostic::{File, Place};
use crate::files::disk;
use crate::link::Fingerprint;
use crate::source::embedded;

pub struct OpenDocument {
    /// Its text has no byte order mark. A copy of the library has the library's path, and a text with no file has a
    /// path that leads nowhere.
    pub file: Arc<File>,
    /// This is the file's text again, in the form that is read in place of the disk's.
    pub text: Arc<str>,
    pub identity: PathBuf,
    pub version: i32,
    /// The user has typed a text that the disk does not have. A text that is only older than the disk's is not unsaved.
    pub is_unsaved: bool,
    has_mark: bool,
}

impl OpenDocument {
    fn set_text(&mut self, text: &str) {
        let without_mark = text.strip_prefix(BYTE_ORDER_MARK);
        self.has_mark = without_mark.is_some();
        self.file = File::new(&self.file.path, without_mark.unwrap_or(text));
    }

    fn columns(&self, encoding: Encoding) -> Columns<'_> {
        Columns { file: &self.file, encoding, has_mark: self.has_mark }
    }

    fn apply(&mut self, change: ContentChange, encoding: Encoding) {
        match change {
            ContentChange::TextDocumentContentChangeWholeDocument(whole) => self.set_text(&whole.text),
            ContentChange::TextDocumentContentChangePartial(part) => {
                let mut text = self.file.text.clone();
                text.replace_range(self.columns(encoding).offsets(part.range), &part.text);
                let removes_mark = part.range.start == Default::default() && part.range.end != part.range.start;
                if self.has_mark && !removes_mark {
                    text.insert(0, BYTE_ORDER_MARK);
                }
                self.set_text(&text);
            }
        }
    }

    fn finish_changes(&mut self) {
        self.text = Arc::from(&*self.file.text);
        let is_on_disk =
            disk::read(&self.file.path).is_ok_and(|saved| Fingerprint::of(&saved.text) == self.fingerprint());
        self.is_unsaved = !is_on_disk;
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.file.text)
    }
}

pub struct Documents {
    pub encoding: Encoding,
    open: IndexMap<Uri, OpenDocument>,
    library: LibraryCopies,
}

impl Documents {
    pub fn new(library: LibraryCopies) -> Self {
        Self { encoding: Encoding::default(), open: IndexMap::new(), library }
    }

    pub fn open(&mut self, item: TextDocumentItem) {
        let path = match uri::to_path(&item.uri) {
            Some(path) => self.library.original_of(&path).unwrap_or(path),
            None => path_for_no_file(&item),
        };
        let mut document = OpenDocument {
            identity: disk::identity(&path),
            file: File::new(path, ""),
            text: Arc::default(),
            version: item.version,
            is_unsaved: false,
            has_mark: false,
        };
        document.set_text(&item.text);
        document.finish_changes();
        self.open.insert(item.uri, document);
    }

    pub fn change(&mut self, uri: &Uri, version: i32, changes: Vec<ContentChange>) {
        let Some(document) = self.open.get_mut(uri) else { return };
        for change in changes {
            document.apply(change, self.encoding);
        }
        document.version = version;
        document.finish_changes();
    }

    pub fn note_save(&mut self, uri: &Uri) {
        if let Some(document) = self.open.get_mut(uri) {
            document.finish_changes();
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        self.open.shift_remove(uri);
    }

    pub fn get(&self, uri: &Uri) -> Option<&OpenDocument> {
        self.open.get(uri)
    }

    pub fn uris(&self) -> impl Iterator<Item = &Uri> {
        self.open.keys()
    }

    /// Tells whether the editor has `file` open, with this very text.
    pub fn has_text_of(&self, file: &File) -> bool {
        self.at(&file.path).is_some_and(|(_, document)| document.file.text == file.text)
    }

    /// Returns the open documents other than copies of the library.
    pub fn of_user(&self) -> impl Iterator<Item = &OpenDocument> {
        self.open.values().filter(|document| !embedded::is_library(&document.file.path))
    }

    pub fn columns<'a>(&self, document: &'a OpenDocument) -> Columns<'a> {
        document.columns(self.encoding)
    }

    /// Finds an open document however `path` is spelled.
    fn at(&self, path: &Path) -> Option<(&Uri, &OpenDocument)> {
        self.open.iter().find(|(_, document)| document.file.path == path).or_else(|| {
            let identity = disk::identity(path);
            self.open.iter().find(|(_, document)| document.identity == identity)
        })
    }

    /// Returns `None` only for a place in the library that cannot be copied to disk.
    pub fn location(&self, place: &Place) -> Option<Location> {
        let path = &place.file.path;
        let (uri, has_mark) = match self.at(path) {
            Some((uri, document)) => (uri.clone(), document.has_mark),
            None if embedded::is_library(path) => (uri::from_path(&self.library.copy_of(&place.file).ok()?), false),
            None => (uri::from_path(&direct_path(path)), false),
        };
        let columns = Columns { file: &place.file, encoding: self.encoding, has_mark };
        Some(Location { uri, range: columns.range(place.range.clone()) })
    }

    pub fn workspace_edit(&self, edits: impl IntoIterator<Item = (Place, String)>) -> WorkspaceEdit {
        let mut changes: HashMap<Uri, Vec<TextEdit>> = HashMap::new();
        for (place, new_text) in edits {
            if let Some(Location { uri, range }) = self.location(&place) {
                changes.entry(uri).or_default().push(TextEdit { range, new_text });
            }
        }
        WorkspaceEdit { changes: Some(changes), ..Default::default() }
    }
}

/// Returns a path without `..`, and keeps the user's links where that leads to the same file.
fn direct_path(path: &Path) -> PathBuf {
    let identity = disk::identity(path);
    let spelled = disk::without_dots(path);
    if spelled.is_absolute() && disk::identity(&spelled) == identity { spelled } else { identity }
}

/// A text with no file is told apart by its URI, and its language gives it an ending.
fn path_for_no_file(item: &TextDocumentItem) -> PathBuf {
    let language = String::from(item.language_id.clone());
    format!("untitled-{:016x}.{language}", xxhash_rust::xxh3::xxh3_64(item.uri.0.as_bytes())).into()
}
