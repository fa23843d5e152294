//! Lists the declarations of a text that naga has accepted, each with its comments.
//!
//! naga keeps no comments for overrides and misplaces those of struct members, so they are read here.

use std::collections::HashMap;
use std::ops::Range;

use super::commented_code;
use super::comments::Comments;
use crate::diagnostic::{Diagnostic, Place};
use crate::source::Source;
use crate::syntax::token::{Kind, Token, Tokens};
use crate::syntax::{DeclarationKind, Span, Tree};

#[derive(Debug)]
pub struct Declaration {
    /// This is `var`, `const`, `fn` and so on, or empty for a member of a struct.
    pub keyword: String,
    pub name: Place,
    /// This is the last token of the declaration, or the `{` of a function or a struct.
    pub end: Place,
    pub comments: Comments,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// These are the `//!` comments of the effect's own file.
    pub file: Comments,
    pub declarations: Vec<Declaration>,
    /// These comments belong to no declaration.
    unattached: Comments,
    /// The key is the struct's name, which is empty at the top level, and the declaration's own.
    by_name: HashMap<(String, String), usize>,
}

impl Outline {
    pub fn scan(source: &Source, tree: &Tree, problems: &mut Vec<Diagnostic>) -> Self {
        let mut outline = Self::default();
        let mut extents = Vec::new();
        for declaration in &tree.declarations {
            let head = declaration.span.start()..declaration.brace().unwrap_or(declaration.span).end();
            let name = if declaration.name.range().is_empty() { declaration.keyword } else { declaration.name };
            let key = (String::new(), tree.text_of(declaration.name).to_owned());
            outline.add(source, tree.text_of(declaration.keyword), name, key);
            let members =
                if let DeclarationKind::Struct { members, .. } = &declaration.kind { &members[..] } else { &[] };
            let is_struct = !members.is_empty();
            extents.push(DeclarationExtent { head, name, end: declaration.span.end(), is_struct });
            for (index, member) in members.iter().enumerate() {
                let end = members.get(index + 1).map_or(declaration.span.end() - 1, |next| next.span.start());
                let key = (tree.text_of(declaration.name).to_owned(), tree.text_of(member.name).to_owned());
                outline.add(source, "", member.name, key);
                let head = member.span.start()..end;
                extents.push(DeclarationExtent { head, name: member.name, end: declaration.span.end(), is_struct });
            }
        }
        let mut reader = CommentReader {
            source,
            problems,
            outline,
            extents,
            begun: 0,
            above: Vec::new(),
            on_this_line: false,
            line_has_code: false,
            previous: Kind::Comment,
        };
        for token in Tokens::new(&source.text) {
            reader.take(&token);
        }
        reader.release_above();
        reader.outline
    }

    fn add(&mut self, source: &Source, keyword: &str, name: Span, key: (String, String)) {
        let name = source.place(name.range());
        self.by_name.insert(key, self.declarations.len());
        self.declarations.push(Declaration {
            keyword: keyword.into(),
            end: name.clone(),
            name,
            comments: Comments::default(),
        });
    }

    /// Returns the index of a top-level declaration.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.find_member("", name)
    }

    /// Returns the index of a member of the struct `parent`.
    pub fn find_member(&self, parent: &str, name: &str) -> Option<usize> {
        self.by_name.get(&(parent.to_owned(), name.to_owned())).copied()
    }

    /// Returns where something that naga found at the top level is named.
    pub fn name(&self, name: &str) -> &Place {
        &self.declarations[self.find(name).unwrap_or(0)].name
    }

    /// Warns of the annotations that nothing asked for.
    pub fn unused_annotations(&self) -> impl Iterator<Item = Diagnostic> {
        let comments =
            self.declarations.iter().map(|declaration| &declaration.comments).chain([&self.file, &self.unattached]);
        comments.flat_map(Comments::unused).map(|unused| {
            unused.place.clone().warning(format!("`@{}` has no effect here", unused.word)).note(unused.hint())
        })
    }
}

/// Where a declaration of the outline lies in the text.
struct DeclarationExtent {
    /// A comment beside this is the declaration's. It leaves out the body of a function or a struct.
    head: Range<usize>,
    name: Span,
    /// This is the end of the top-level declaration that it is, or is a member of.
    end: usize,
    is_struct: bool,
}

/// Gives each comment to the declaration that it stands above or beside.
struct CommentReader<'a> {
    source: &'a Source,
    problems: &'a mut Vec<Diagnostic>,
    outline: Outline,
    extents: Vec<DeclarationExtent>,
    /// This many declarations have begun so far.
    begun: usize,
    /// These comment lines wait for the declaration below them.
    above: Vec<Place>,
    /// This is true if the last declaration has a token on the current line.
    on_this_line: bool,
    line_has_code: bool,
    previous: Kind,
}

impl CommentReader<'_> {
    fn take(&mut self, token: &Token) {
        if token.breaks_before > 0 {
            self.on_this_line = false;
            self.line_has_code = false;
        }
        if token.breaks_before > 1 || token.kind == Kind::Symbol('}') {
            self.release_above();
        }
        if token.kind == Kind::Comment {
            return self.comment(token.range.clone());
        }
        if self.extents.get(self.begun).is_some_and(|next| next.head.start <= token.range.start) {
            let comments = &mut self.outline.declarations[self.begun].comments;
            for line in self.above.drain(..) {
                comments.read(&line, self.problems);
            }
            self.begun += 1;
        }
        if self.extents[..self.begun].last().is_some_and(|last| last.head.contains(&token.range.start)) {
            self.outline.declarations[self.begun - 1].end = self.source.place(token.range.clone());
            self.on_this_line = true;
        }
        self.line_has_code = true;
        self.previous = token.kind;
    }

    fn comment(&mut self, range: Range<usize>) {
        let around = self.extents[..self.begun].last().filter(|last| range.start < last.end);
        let is_in_struct = around.is_some_and(|extent| extent.is_struct);
        let is_in_function = !is_in_struct && around.is_some_and(|extent| extent.head.end <= range.start);
        let is_before_name = around.is_some_and(|extent| range.start < extent.name.start());
        let mut after = Tokens::new(&self.source.text[range.end..]);
        // A comment between two members of one line is for the second.
        let leads_next_member = is_in_struct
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
                let is_own_file = line.file.path == self.source.root.path;
                let comments = if is_own_file { &mut self.outline.file } else { &mut self.outline.unattached };
                comments.read(&line, self.problems);
            } else if commented_code::is_code(line.text()) {
                self.above.clear();
            } else if self.on_this_line && !leads_next_member || is_before_name {
                self.outline.declarations[self.begun - 1].comments.read(&line, self.problems);
            } else if is_in_function || self.line_has_code && !leads_next_member {
                self.outline.unattached.read(&line, self.problems);
            } else {
                self.above.push(line);
            }
        }
    }

    /// Gives up on finding a declaration for the waiting lines.
    fn release_above(&mut self) {
        for line in self.above.drain(..) {
            self.outline.unattached.read(&line, self.problems);
        }
    }
}
