//! The declarations of a text that naga has accepted, each with its comments.
//!
//! naga keeps no comments for overrides and misplaces those of struct members, so they are read here.

use std::collections::HashMap;
use std::ops::Range;

use super::annotation::{self, Notes};
use crate::diagnostic::{Diagnostic, Place};
use crate::source::Source;
use crate::source::token::{Kind, Token, Tokens};

#[derive(Debug)]
pub struct Declaration {
    /// `var`, `const`, `fn` and so on; empty for a member of a struct.
    pub keyword: String,
    pub name: Place,
    /// The last token of the declaration; for a function or a struct, its `{`.
    pub end: Place,
    pub notes: Notes,
    named: bool,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// The `//!` comments of the effect's own file.
    pub file: Notes,
    pub declarations: Vec<Declaration>,
    /// Comments that belong to no declaration.
    strays: Notes,
    /// By the struct's name (empty at the top level) and the declaration's own.
    by_name: HashMap<(String, String), usize>,
}

impl Outline {
    pub fn scan(source: &Source, problems: &mut Vec<Diagnostic>) -> Self {
        let mut scanner = Scanner {
            source,
            problems,
            outline: Self::default(),
            above: Vec::new(),
            open: false,
            on_this_line: false,
            line_has_code: false,
            parent: String::new(),
            braces: 0,
            brackets: 0,
            previous: Kind::Comment,
        };
        Tokens::new(&source.text).for_each(|token| scanner.take(&token));
        scanner.release_above();
        scanner.outline
    }

    /// The index of a member of the struct `parent`, or with an empty `parent`, of a top-level declaration.
    pub fn find(&self, parent: &str, name: &str) -> Option<usize> {
        self.by_name.get(&(parent.to_owned(), name.to_owned())).copied()
    }

    /// Where something that naga found at the top level is named.
    pub fn name(&self, name: &str) -> &Place {
        &self.declarations[self.find("", name).unwrap_or(0)].name
    }

    /// Warnings for the annotations that nothing asked for.
    pub fn unused_annotations(&self) -> impl Iterator<Item = Diagnostic> {
        let notes = self.declarations.iter().map(|declaration| &declaration.notes).chain([&self.file, &self.strays]);
        notes.flat_map(Notes::unused).take(super::chain::MAX_PROBLEMS).map(|unused| {
            unused.place.clone().warning(format!("`@{}` has no effect here", unused.word)).note(unused.hint())
        })
    }
}

struct Scanner<'a> {
    source: &'a Source,
    problems: &'a mut Vec<Diagnostic>,
    outline: Outline,
    /// Comment lines that wait for the declaration below them.
    above: Vec<Place>,
    /// Whether the last declaration has more tokens to come.
    open: bool,
    /// Whether the last declaration has a token on the current line.
    on_this_line: bool,
    line_has_code: bool,
    /// The struct being read, if any.
    parent: String,
    braces: usize,
    brackets: usize,
    previous: Kind,
}

impl Scanner<'_> {
    fn take(&mut self, token: &Token) {
        if token.breaks_before > 0 {
            (self.on_this_line, self.line_has_code) = (false, false);
        }
        if token.breaks_before > 1 {
            self.release_above();
        }
        if token.kind == Kind::Comment {
            return self.comment(token.range.clone());
        }
        let in_function = self.braces > 0 && self.parent.is_empty();
        match token.kind {
            Kind::Symbol('}') => {
                self.release_above();
                (self.braces, self.open) = (self.braces.saturating_sub(1), false);
                self.parent.clear();
            }
            Kind::Symbol('{') if in_function => self.braces += 1,
            _ if in_function => {}
            Kind::Symbol(';') if !self.open => {}
            _ => self.declare(token),
        }
        (self.line_has_code, self.previous) = (true, token.kind);
    }

    /// Takes a token that is part of a declaration.
    fn declare(&mut self, token: &Token) {
        let text = &self.source.text[token.range.clone()];
        let place = self.source.place(token.range.clone());
        let is_name = token.kind == Kind::Word && self.brackets == 0 && self.previous != Kind::Symbol('@');
        let next = Tokens::new(&self.source.text[token.range.end..]).find(|next| next.kind != Kind::Comment);
        let next = next.map(|next| next.kind);
        let names_member = !self.parent.is_empty() && is_name && next == Some(Kind::Symbol(':'));
        let last_is_named = self.outline.declarations.last().is_some_and(|last| last.named);
        let starts_member = names_member || !self.parent.is_empty() && token.kind == Kind::Symbol('@');
        if !self.open || starts_member && last_is_named {
            let mut notes = Notes::default();
            self.above.drain(..).for_each(|line| notes.read(&line, self.problems));
            let (name, end) = (place.clone(), place.clone());
            self.outline.declarations.push(Declaration { keyword: String::new(), name, end, notes, named: false });
        }
        (self.open, self.on_this_line) = (true, true);
        let index = self.outline.declarations.len() - 1;
        let declaration = &mut self.outline.declarations[index];
        declaration.end = place.clone();
        // The words of `var<storage, read>` are followed by `,` or `>`, which a name never is.
        let is_name = is_name && !declaration.named && !matches!(next, Some(Kind::Symbol(',' | '>')));
        match token.kind {
            Kind::Word if is_name && !names_member && declaration.keyword.is_empty() => {
                declaration.keyword = text.into()
            }
            Kind::Word if is_name => {
                (declaration.name, declaration.named) = (place, true);
                if !matches!(&*declaration.keyword, "enable" | "requires" | "const_assert") {
                    self.outline.by_name.insert((self.parent.clone(), text.to_owned()), index);
                }
            }
            Kind::Symbol('(') => self.brackets += 1,
            Kind::Symbol(')') => self.brackets = self.brackets.saturating_sub(1),
            Kind::Symbol(';') => self.open = false,
            Kind::Symbol('{') => {
                (self.braces, self.open) = (1, false);
                if declaration.keyword == "struct" {
                    self.parent = declaration.name.text().to_owned();
                }
            }
            _ => {}
        }
    }

    fn comment(&mut self, range: Range<usize>) {
        let mut after = Tokens::new(&self.source.text[range.end..]);
        let leads = !self.parent.is_empty()
            && matches!(self.previous, Kind::Symbol(',' | '{'))
            && after
                .next()
                .is_some_and(|next| next.breaks_before == 0 && matches!(next.kind, Kind::Word | Kind::Symbol('@')));
        let comment = self.source.place(range);
        let speaks_for_file = comment.text().starts_with("//!");
        let mut start = comment.range.start;
        for raw in comment.text().split_inclusive('\n') {
            let text = raw.trim_start_matches(['/', '*', '!', ' ', '\t']);
            let from = start + raw.len() - text.len();
            let line = comment.file.place(from..from + text.trim_end().trim_end_matches("*/").len());
            start += raw.len();
            if speaks_for_file {
                let own = line.file.path == self.source.root.path;
                if own { &mut self.outline.file } else { &mut self.outline.strays }.read(&line, self.problems);
            } else if annotation::is_code(line.text()) {
                self.above.clear();
            } else {
                self.comment_line(line, leads);
            }
        }
    }

    /// `leads` tells that a member starts right after it.
    fn comment_line(&mut self, line: Place, leads: bool) {
        let in_function = self.braces > 0 && self.parent.is_empty();
        match self.outline.declarations.last_mut() {
            Some(last) if self.on_this_line && !leads || self.open && !last.named => {
                last.notes.read(&line, self.problems)
            }
            _ if in_function || self.line_has_code && !leads => self.outline.strays.read(&line, self.problems),
            _ => self.above.push(line),
        }
    }

    fn release_above(&mut self) {
        self.above.drain(..).for_each(|line| self.outline.strays.read(&line, self.problems));
    }
}
