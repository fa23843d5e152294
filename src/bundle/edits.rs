//! This module collects changes to an effect's text, each made against the original.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::syntax::splice::{Change, Spliced};
use crate::syntax::token::words;
use crate::syntax::{DeclarationText, Tree, declarations};

/// The names that are taken in one scope.
#[derive(Default)]
pub struct TakenNames(HashSet<String>);

impl TakenNames {
    pub fn of<'a>(taken: impl IntoIterator<Item = &'a str>) -> Self {
        Self(taken.into_iter().map(String::from).collect())
    }

    /// Takes `name`, with as many underscores after it as make it new.
    pub fn fresh(&mut self, mut name: String) -> String {
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

pub struct Edits<'a> {
    pub text: &'a str,
    pub declarations: HashMap<&'a str, DeclarationText<'a>>,
    pub names: TakenNames,
    changes: Vec<Change>,
}

impl<'a> Edits<'a> {
    pub fn new(text: &'a str) -> Self {
        let declarations =
            declarations(&Tree::parse(text)).into_iter().map(|declaration| (declaration.name, declaration)).collect();
        Self { text, declarations, names: TakenNames::of(words(text)), changes: Vec::new() }
    }

    /// Returns a name that nothing has yet.
    pub fn fresh(&mut self, name: String) -> String {
        self.names.fresh(name)
    }

    pub fn insert(&mut self, offset: usize, new: String) {
        self.replace(offset..offset, new);
    }

    pub fn append(&mut self, new: String) {
        self.insert(self.text.len(), new);
    }

    /// Where changes overlap, the one that starts first wins, and then the longer. Insertions there come before it.
    pub fn replace(&mut self, range: Range<usize>, new: impl Into<String>) {
        self.changes.push(Change::new(range, new));
    }

    pub fn apply(self) -> String {
        Spliced::new(self.text, self.changes).text
    }
}
