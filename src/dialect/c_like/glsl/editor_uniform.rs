//! This module turns the VS Code extension's `#iUniform TYPE NAME = VALUE in { MIN, MAX } step S` into a uniform with
//! annotations.

use crate::diagnostic::Place;
use crate::dialect::lex::{self, Token};

/// Returns the tokens of the declaration. `words` are those after the directive's name.
pub fn declaration(words: &[Token], line: &Place) -> Vec<Token> {
    let (words, step) = split_at_word(words, "step");
    let (variable, range) = split_at_word(words, "in");
    let mut tokens: Vec<Token> = lex::tokens_at("uniform", line);
    tokens[0].breaks = 1;
    tokens.extend_from_slice(variable);
    // With no value, the extension starts it at the low end of its range.
    if let Some(least) = first_in_braces(range)
        && !variable.iter().any(|token| token.is("="))
    {
        tokens.extend(lex::tokens_at("=", line));
        tokens.extend_from_slice(least);
    }
    for token in tokens.iter_mut().filter(|token| token.is("color3")) {
        token.text = "vec3".into();
    }
    tokens.extend(lex::tokens_at(&format!("; //{}", annotations(variable, range, step)), line));
    tokens
}

fn annotations(variable: &[Token], range: &[Token], step: &[Token]) -> String {
    let mut text = String::new();
    if variable.first().is_some_and(|ty| ty.is("color3")) {
        text += " @color";
    }
    // A vector's range has a vector at each end, and ours is one for all of its components.
    if !range.is_empty() && !range.iter().any(|token| token.is("(")) {
        let inside = range.iter().filter(|token| !token.is("{") && !token.is("}"));
        let ends: String = inside.map(|token| &*token.text).collect();
        text += &format!(" @range({})", ends.replace(',', ", "));
    }
    if let [step] = step {
        text += &format!(" @step({})", step.text);
    }
    text
}

/// Returns the tokens before and after `word`. The type and the name come first, and may be spelled like it.
fn split_at_word<'a>(tokens: &'a [Token], word: &str) -> (&'a [Token], &'a [Token]) {
    match (2..tokens.len()).find(|&at| tokens[at].is(word)) {
        Some(at) => (&tokens[..at], &tokens[at + 1..]),
        None => (tokens, &[]),
    }
}

/// Returns `A` of `{ A, B }`.
fn first_in_braces(tokens: &[Token]) -> Option<&[Token]> {
    let mut depth = 0;
    let comma = tokens.iter().position(|token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth == 0 && token.is(",")
    })?;
    tokens.get(1..comma).filter(|_| tokens[0].is("{"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::File;

    fn declared(text: &str) -> String {
        let line = File::new("a", "").place(0..0);
        let tokens = declaration(&lex::tokens_at(text, &line), &line);
        tokens.iter().map(|token| &*token.text).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_range_step_and_type_become_annotations() {
        assert_eq!(
            declared("float step in { -1, 2 } step .5"),
            "uniform float step = - 1 ; // @range(-1, 2) @step(.5)"
        );
        assert_eq!(declared("color3 a = color3(1)"), "uniform vec3 a = vec3 ( 1 ) ; // @color");
    }
}
