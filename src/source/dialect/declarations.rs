//! The top-level declarations of WGSL that may not be whole, and the part of a prelude that a shader needs.

use std::collections::HashSet;
use std::ops::Range;

use super::super::token::{Kind, Tokens};

pub struct Declaration<'a> {
    pub name: &'a str,
    /// With the comments above it and beside it.
    pub range: Range<usize>,
    /// Where its attributes start.
    pub head: usize,
    /// Just inside its first `{`.
    pub body: Option<usize>,
    pub attributes: Vec<&'a str>,
}

pub fn declarations(text: &str) -> Vec<Declaration<'_>> {
    let (mut found, mut open): (Vec<Declaration>, Option<Declaration>) = (Vec::new(), None);
    let (mut above, mut depth, mut angles, mut previous, mut wants_name) = (None, 0_usize, 0_usize, "", false);
    for token in Tokens::new(text) {
        let word = &text[token.range.clone()];
        if token.kind == Kind::Comment || word == ";" && open.is_none() {
            match found.last_mut().filter(|_| token.breaks_before == 0 && above.is_none()) {
                _ if open.is_some() => {}
                Some(last) => last.range.end = token.range.end,
                None if token.breaks_before > 1 || above.is_none() => above = Some(token.range.start),
                None => {}
            }
            continue;
        }
        let start = above.take().filter(|_| token.breaks_before < 2).unwrap_or(token.range.start);
        let own = open.get_or_insert_with(|| Declaration {
            name: "",
            range: start..start,
            head: token.range.start,
            body: None,
            attributes: Vec::new(),
        });
        match word {
            "{" => (depth, own.body) = (depth + 1, own.body.or(Some(token.range.end))),
            "}" => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            _ if previous == "@" => own.attributes.push(word),
            "fn" | "struct" | "alias" | "const" | "override" | "var" => (wants_name, angles) = (true, 0),
            "<" => angles += 1,
            ">" => angles = angles.saturating_sub(1),
            _ if wants_name && angles == 0 => (own.name, wants_name) = (word, false),
            _ => {}
        }
        (own.range.end, previous) = (token.range.end, word);
        found.extend(open.take_if(|_| depth == 0 && matches!(word, ";" | "}")));
    }
    found.extend(open);
    found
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
