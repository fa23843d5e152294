//! This module gives the top-level declarations of a tree as pieces of text, with their comments and what they use.
//! It serves those who copy, drop or annotate whole declarations.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::span::Span;
use super::token::Tokens;
use super::tree::Tree;

pub struct DeclarationText<'a> {
    pub name: &'a str,
    /// This includes the comments above it and beside it.
    pub range: Range<usize>,
    /// Its attributes start here.
    pub head: usize,
    /// Its keyword starts here, after its attributes.
    pub keyword: usize,
    /// This is just after its `;` or `}`.
    pub end: usize,
    /// This is just inside its first `{`.
    pub body: Option<usize>,
    pub attributes: Vec<&'a str>,
    /// These are the names that it uses. Some may be its own locals.
    pub references: Vec<&'a str>,
}

pub fn declarations<'a>(tree: &Tree<'a>) -> Vec<DeclarationText<'a>> {
    let mut references = tree.references().into_iter().peekable();
    let mut found: Vec<DeclarationText> = Vec::new();
    for declaration in &tree.declarations {
        let head = declaration.span.start();
        let end = declaration.span.end();
        let start = share_comments(tree.text, found.last_mut(), head);
        let own_references = std::iter::from_fn(|| references.next_if(|name| name.start() < end));
        found.push(DeclarationText {
            name: tree.text_of(declaration.name),
            range: start..end,
            head,
            keyword: declaration.keyword.start(),
            end,
            body: declaration.brace().map(Span::end),
            attributes: declaration.attributes.iter().map(|attribute| tree.text_of(attribute.name)).collect(),
            references: own_references.map(|name| tree.text_of(name)).collect(),
        });
    }
    share_comments(tree.text, found.last_mut(), tree.text.len());
    found
}

/// Gives `previous` the comments on its last line. Returns where those start that stand directly above `next`.
fn share_comments(text: &str, mut previous: Option<&mut DeclarationText>, next: usize) -> usize {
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

/// Returns the names of those `declarations` that are among `roots` or that the roots use, however indirectly.
pub fn reachable<'a, 'r>(
    declarations: &[DeclarationText<'a>],
    roots: impl IntoIterator<Item = &'r str>,
) -> HashSet<&'a str> {
    let by_name: HashMap<&str, &DeclarationText> =
        declarations.iter().map(|declaration| (declaration.name, declaration)).collect();
    let mut waiting: Vec<&DeclarationText> = roots.into_iter().filter_map(|name| by_name.get(name).copied()).collect();
    let mut reached = HashSet::new();
    while let Some(declaration) = waiting.pop() {
        if reached.insert(declaration.name) {
            waiting.extend(declaration.references.iter().filter_map(|name| by_name.get(name).copied()));
        }
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_declaration_has_the_comments_that_touch_it() {
        let text = "// apart\n\n// above\n@id(0) override a = 1; // beside\nconst b = 2;";
        let found = declarations(&Tree::parse(text));
        assert_eq!(&text[found[0].range.clone()], "// above\n@id(0) override a = 1; // beside");
        assert_eq!(&text[found[0].keyword..found[0].end], "override a = 1;");
        assert_eq!(&text[found[1].range.clone()], "const b = 2;");
    }

    #[test]
    fn types_and_calls_are_uses_but_members_and_comments_are_not() {
        let text =
            "fn a(p: array<B, c>) { d(p.e); /* e */ } struct B { e: f32 } const c = 1; fn d() { a(); } fn e() {}";
        assert_eq!(reachable(&declarations(&Tree::parse(text)), ["a", "sin"]), ["a", "B", "c", "d"].into());
    }
}
