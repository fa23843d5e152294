//! The top-level declarations of WGSL that may not be whole, and the part of a prelude that a shader needs.

use std::collections::HashSet;
use std::ops::Range;

use crate::syntax::token::{Kind, Tokens};
use crate::syntax::{Span, Tree};

pub struct Declaration<'a> {
    pub name: &'a str,
    /// With the comments above it and beside it.
    pub range: Range<usize>,
    /// Where its attributes start.
    pub head: usize,
    /// Just after its `;` or `}`.
    pub end: usize,
    /// Just inside its first `{`.
    pub body: Option<usize>,
    pub attributes: Vec<&'a str>,
}

pub fn declarations(text: &str) -> Vec<Declaration<'_>> {
    let tree = Tree::parse(text);
    let mut found: Vec<Declaration> = Vec::new();
    for declaration in &tree.declarations {
        let head = declaration.span.start();
        let start = share_comments(text, found.last_mut(), head);
        found.push(Declaration {
            name: tree.text_of(declaration.name),
            range: start..declaration.span.end(),
            head,
            end: declaration.span.end(),
            body: declaration.brace().map(Span::end),
            attributes: declaration.attributes.iter().map(|attribute| tree.text_of(attribute.name)).collect(),
        });
    }
    share_comments(text, found.last_mut(), text.len());
    found
}

/// Gives `previous` the comments on its last line. Returns where those start that stand directly above `next`.
fn share_comments(text: &str, mut previous: Option<&mut Declaration>, next: usize) -> usize {
    let mut tokens = Tokens::new(text);
    tokens.at = previous.as_ref().map_or(0, |previous| previous.range.end);
    let mut above = None;
    for token in tokens {
        if token.breaks_before > 1 {
            above = None;
        }
        if token.breaks_before > 0 {
            previous = None;
        }
        match &mut previous {
            _ if token.range.start >= next => break,
            Some(previous) => previous.range.end = token.range.end,
            None => above = above.or(Some(token.range.start)),
        }
    }
    above.unwrap_or(next)
}

/// The names that `text` uses, other than as members, each with its place.
pub fn mentions(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let words = Tokens::new(text).filter(|token| token.kind == Kind::Word);
    let free = words.filter(|word| !text[..word.range.start].ends_with(['.', '@']));
    free.map(|word| (&text[word.range.clone()], word.range))
}

/// The declarations of `library` that `shader` uses, however indirectly, and does not have itself.
pub fn needed<'a>(library: &'a str, shader: &str) -> Vec<Declaration<'a>> {
    let own: HashSet<&str> = declarations(shader).iter().map(|declaration| declaration.name).collect();
    let mut offered = declarations(library);
    offered.retain(|declaration| !own.contains(declaration.name));
    let ranges: std::collections::HashMap<_, _> = offered.iter().map(|each| (each.name, each.range.clone())).collect();
    let (mut waiting, mut used) = (vec![shader], HashSet::new());
    while let Some(text) = waiting.pop() {
        let known = mentions(text).filter_map(|(name, _)| ranges.get_key_value(name));
        waiting.extend(known.filter(|(name, _)| used.insert(**name)).map(|(_, range)| &library[range.clone()]));
    }
    offered.retain(|declaration| used.remove(declaration.name));
    offered
}

/// The text of [`needed`].
pub fn needed_text(library: &str, shader: &str) -> String {
    let spaced = |text: &str| format!("{}{text}\n", if text.contains('\n') { "\n" } else { "" });
    let all: String =
        needed(library, shader).into_iter().map(|declaration| spaced(&library[declaration.range])).collect();
    all.trim_start().into()
}
