//! Changes to an effect's text, each made against the original.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::source::dialect::{Declaration, declarations, mentions};

pub struct Edits<'a> {
    pub text: &'a str,
    pub declarations: HashMap<&'a str, Declaration<'a>>,
    names: HashSet<String>,
    changes: Vec<(Range<usize>, String)>,
}

impl<'a> Edits<'a> {
    pub fn new(text: &'a str) -> Self {
        let declarations = declarations(text).into_iter().map(|declaration| (declaration.name, declaration)).collect();
        Self { text, declarations, names: mentions(text).map(|(name, _)| name.into()).collect(), changes: Vec::new() }
    }

    /// A name that nothing has yet.
    pub fn fresh(&mut self, mut name: String) -> String {
        while !self.names.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    /// Where changes overlap, the one that starts first wins, and then the longer.
    pub fn replace(&mut self, range: Range<usize>, new: impl Into<String>) {
        self.changes.push((range, new.into()));
    }

    pub fn apply(mut self) -> String {
        self.changes.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
        let (mut text, mut copied) = (String::new(), 0);
        for (range, new) in self.changes {
            if range.start >= copied {
                text.extend([&self.text[copied..range.start], &new]);
                copied = range.end;
            }
        }
        text + &self.text[copied..]
    }
}
