//! This module leaves out of a pass the functions that it does not call, so that each is translated as seldom as it can be.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use crate::dialect::lex::{Kind, Token};

/// Holds the names of the functions that the passes so far have kept.
#[derive(Default)]
pub struct KeptFunctions(HashSet<Rc<str>>);

impl KeptFunctions {
    /// Returns `code` with only the functions that `main` and the globals reach.
    pub fn called(&mut self, code: Vec<Token>) -> Vec<Token> {
        let (kept, names) = keep_reachable(code, |name| name == "main");
        self.0.extend(names);
        kept
    }

    /// Works like [`Self::called`] for the last pass, which also keeps what no other has, so that its errors are found.
    pub fn called_and_remaining(&self, code: Vec<Token>) -> Vec<Token> {
        keep_reachable(code, |name| name == "main" || !self.0.contains(name)).0
    }
}

/// Returns the code that is kept, and the names of its functions.
fn keep_reachable(code: Vec<Token>, is_root: impl Fn(&str) -> bool) -> (Vec<Token>, Vec<Rc<str>>) {
    let Some(mut unreached) = definitions(&code) else { return (code, Vec::new()) };
    let mut is_kept = vec![true; code.len()];
    for range in unreached.values().flatten() {
        is_kept[range.clone()].fill(false);
    }
    let outside = code.iter().zip(&is_kept).filter(|(_, is_kept)| **is_kept).map(|(token, _)| &token.text);
    let mut waiting: Vec<&Rc<str>> = unreached.keys().copied().filter(|name| is_root(name)).chain(outside).collect();
    let mut names = Vec::new();
    while let Some(name) = waiting.pop() {
        let Some(overloads) = unreached.remove(name) else { continue };
        names.push(name.clone());
        for range in overloads {
            is_kept[range.clone()].fill(true);
            waiting.extend(code[range].iter().filter(|token| token.kind == Kind::Word).map(|token| &token.text));
        }
    }
    (code.into_iter().zip(is_kept).filter_map(|(token, is_kept)| is_kept.then_some(token)).collect(), names)
}

/// Returns where the functions of each name are defined, with the comments above them, unless a brace is stray.
fn definitions(code: &[Token]) -> Option<HashMap<&Rc<str>, Vec<Range<usize>>>> {
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    let mut start = 0;
    let mut depth = 0_usize;
    for (at, token) in code.iter().enumerate() {
        depth = (depth + usize::from(token.is("{"))).checked_sub(usize::from(token.is("}")))?;
        if depth == 0 && (token.is("}") || token.is(";")) {
            if let Some(name) = defined_name(&code[start..=at]) {
                found.entry(name).or_default().push(start..at + 1);
            }
            start = at + 1;
        }
    }
    (depth == 0).then_some(found)
}

/// Returns the name of a function, if `item` is its head and its body.
fn defined_name(item: &[Token]) -> Option<&Rc<str>> {
    let body = item.iter().position(|token| token.is("{"))?;
    let head: Vec<&Token> = item[..body].iter().filter(|token| token.kind != Kind::Comment).collect();
    let open = head.iter().position(|token| token.is("("))?;
    head.last()?.is(")").then_some(&head[open.checked_sub(1)?].text)
}
