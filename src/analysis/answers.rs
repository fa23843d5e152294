//! This module defines the answers to an editor's requests.
//!
//! Every `docs` holds paragraphs with `code` spans. It may quote a user's comment as it was typed, so it is not safe to
//! show as Markdown until it has been escaped.

use std::ops::Range;

use crate::diagnostic::Place;

#[derive(Debug, Default)]
pub struct Completions {
    /// An item replaces this word.
    pub range: Range<usize>,
    /// These match what is typed of the word, and the best comes first.
    pub items: Vec<Completion>,
    /// This is false for the general list of names, which is too long to show before a letter is typed.
    pub is_specific: bool,
}

#[derive(Clone, Debug)]
pub struct Completion {
    /// This is also the text that is inserted.
    pub label: String,
    pub kind: Kind,
    /// This is its type or its signature.
    pub detail: String,
    pub docs: String,
    /// This adds the `#include` of the library file that declares it.
    pub include: Option<Edit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    Struct,
    Type,
    Member,
    Variable,
    Constant,
    /// This is a parameter of a function.
    Parameter,
    Keyword,
    Annotation,
    /// This is a word from a fixed set.
    Value,
    File,
    Folder,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub place: Place,
    pub text: String,
}

#[derive(Debug)]
pub struct Hover {
    pub range: Range<usize>,
    /// This is WGSL, and may be empty.
    pub code: String,
    pub docs: String,
}

#[derive(Debug)]
pub struct SignatureHelp {
    pub signatures: Vec<Signature>,
    /// This is the index of the likeliest signature.
    pub active: usize,
    /// This is the index of the parameter at the cursor. It may lie past the last one.
    pub argument: usize,
}

#[derive(Debug)]
pub struct Signature {
    pub label: String,
    /// These are ranges of the label.
    pub parameters: Vec<Range<usize>>,
    pub docs: String,
}

#[derive(Debug)]
pub struct Reference {
    pub place: Place,
    pub is_declaration: bool,
}

#[derive(Debug)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    pub detail: String,
    pub range: Range<usize>,
    pub name_range: Range<usize>,
    pub children: Vec<Symbol>,
}

#[derive(Debug)]
pub struct Swatch {
    pub range: Range<usize>,
    /// The colour is in sRGB, from 0 to 1.
    pub rgba: [f32; 4],
}
