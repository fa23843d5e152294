//! This module says what each argument of an annotation is for, and finds the annotation at a cursor.

use super::cursor;
use super::index::Index;
use crate::diagnostic::{File, Place};
use crate::effect::argument::{Argument, Term};
use crate::effect::usage::{Input, Takes, Usage};
use crate::effect::{Annotation, Choices, Comments, Keyword, SlotKind, Space, Topology};
use crate::syntax::Variable;
use crate::syntax::token::is_word;

/// An argument, at any depth of brackets, with what its annotation makes of it.
#[derive(Clone)]
pub struct Use {
    pub argument: Argument,
    /// This describes the outermost argument around it.
    pub input: &'static Input,
    pub takes: Takes,
}

/// Returns the arguments that the annotation has a use for. A list comes before its items.
pub fn uses(annotation: &Annotation) -> Vec<Use> {
    let Usage { positional, keys, .. } = annotation.usage;
    let mut positional = positional.iter().chain(positional.last().into_iter().cycle());
    let mut found = Vec::new();
    for argument in annotation.arguments().unwrap_or_default() {
        let name = argument.key.as_ref().unwrap_or(&argument.place).text();
        let (input, takes) = match (keys.iter().find(|key| key.name == name), &argument.key) {
            (Some(key), Some(_)) => (key, key.takes),
            (Some(key), None) => (key, Takes::Flag),
            (None, None) if let Some(input) = positional.next() => (input, input.takes),
            (None, _) => continue,
        };
        add_with_items(Use { argument: argument.clone(), input, takes }, &mut found);
    }
    found
}

fn add_with_items(outer: Use, found: &mut Vec<Use>) {
    found.push(outer.clone());
    let Term::List(word, items) = outer.argument.term else { return };
    for (position, argument) in items.into_iter().enumerate() {
        let takes = match outer.takes {
            Takes::Mesh if word == "vertices" && position == 1 => Takes::Keyword(Topology::WORDS),
            Takes::Mesh => Takes::Numbers,
            same => same,
        };
        add_with_items(Use { argument, input: outer.input, takes }, found);
    }
}

/// Returns where an argument's text is, without its quotes.
pub fn unquoted(argument: &Argument) -> Place {
    let Place { file, range } = &argument.place;
    if matches!(argument.term, Term::Text(_)) {
        file.place(range.start + 1..range.end - 1)
    } else {
        file.place(range.clone())
    }
}

/// Returns the kind of slot whose file or built-in word an argument names.
pub fn slot_kind(takes: Takes) -> Option<SlotKind> {
    Some(match takes {
        Takes::Picture => SlotKind::Texture { space: Space::Srgb, cube: false },
        Takes::Sound => SlotKind::Sound,
        Takes::Mesh => SlotKind::Mesh,
        Takes::Sky => SlotKind::Sky,
        Takes::Backdrop => SlotKind::Backdrop,
        _ => return None,
    })
}

/// Returns the labels of the `@choice` among these comments.
pub fn labels(comments: &Comments) -> &[Argument] {
    let arguments = comments.peek("choice").and_then(|choice| choice.arguments().ok());
    Choices::labels_among(arguments.unwrap_or_default())
}

impl<'t> Index<'t> {
    /// Returns each annotation of the file and of its declarations, with the variable that it stands on, if any.
    pub fn annotations(&self) -> impl Iterator<Item = (&Annotation, Option<&'t Variable>)> {
        let of_declarations = self.outlined().flat_map(|(definition, comments)| {
            comments.annotations().iter().map(move |annotation| (annotation, definition.variable()))
        });
        self.outline.file.annotations().iter().map(|annotation| (annotation, None)).chain(of_declarations)
    }
}

/// Reads the line of a comment that the cursor is on.
pub fn on_line(index: &Index, cursor: &Place) -> Comments {
    let mut comments = Comments::default();
    if let Some(line) = cursor::comment_line(index, cursor) {
        comments.read(&line, &mut Vec::new());
    }
    comments
}

/// The annotation whose brackets the cursor is in.
pub struct OpenAnnotation {
    pub usage: &'static Usage,
    /// This is the argument at the cursor, unless the annotation has no use for one there.
    pub current: Option<Use>,
    /// This is set where `key =` may be typed.
    pub may_be_key: bool,
    pub earlier: Vec<Argument>,
}

impl OpenAnnotation {
    /// `line` is a comment up to the cursor. It is given a last word and closing brackets, so that it can be parsed.
    pub fn at_end_of(line: &str) -> Option<Self> {
        let stem = line.trim_end_matches(|c| is_word(c) || c == '#');
        let endings = ["", "\"", "'"].into_iter().flat_map(|quote| [")", "))", ")))"].map(|closers| (quote, closers)));
        endings.into_iter().find_map(|(quote, closers)| {
            let file = File::new("", format!("{stem}x{quote}{closers}"));
            let mut comments = Comments::default();
            comments.read(&file.place(0..file.text.len()), &mut Vec::new());
            let annotation = comments.annotations().last().filter(|last| last.place.range.end == file.text.len())?;
            let (last, earlier) = annotation.arguments().ok()?.split_last()?;
            Some(Self {
                usage: annotation.usage,
                current: uses(annotation).pop().filter(|found| found.argument.place.range.contains(&stem.len())),
                may_be_key: last.key.is_none() && last.place.text() == "x",
                earlier: earlier.to_vec(),
            })
        })
    }
}
