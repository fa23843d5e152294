//! This module joins tokens into WGSL's numbers and operators, and tells the brackets of `vec3<f32>` from comparisons.

use super::Span;
use crate::syntax::token::{Kind, Tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LexemeKind {
    Word,
    Number,
    Symbol,
    TemplateStart,
    TemplateEnd,
}

#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub kind: LexemeKind,
    pub span: Span,
}

/// Leaves comments out. Only [`all`] finds the brackets of templates, which takes looking ahead.
pub struct Lexer<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, tokens: Tokens::new(text) }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Lexeme;

    fn next(&mut self) -> Option<Lexeme> {
        let token = self.tokens.find(|token| token.kind != Kind::Comment)?;
        let rest = &self.text.as_bytes()[token.range.start..];
        let (kind, length) = match rest {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (LexemeKind::Number, number_length(rest)),
            _ if token.kind == Kind::Word => (LexemeKind::Word, token.range.len()),
            _ => (LexemeKind::Symbol, operator_length(rest)),
        };
        self.tokens.at = token.range.start + length;
        Some(Lexeme { kind, span: Span::new(token.range.start..self.tokens.at) })
    }
}

fn number_length(text: &[u8]) -> usize {
    let exponent = if matches!(text, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let continues = |at: usize| match text[at] {
        b'+' | b'-' => text[at - 1].eq_ignore_ascii_case(&exponent),
        byte => byte == b'.' || byte.is_ascii_alphanumeric(),
    };
    (1..text.len()).find(|&at| !continues(at)).unwrap_or(text.len())
}

fn operator_length(text: &[u8]) -> usize {
    match text {
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [first @ (b'<' | b'>' | b'&' | b'|' | b'+' | b'-'), second, ..] if first == second => 2,
        [b'<' | b'>' | b'=' | b'!' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..] => 2,
        [b'-', b'>', ..] => 2,
        _ => 1,
    }
}

/// Records a `<` after a name, which opens a template if a `>` follows inside the same brackets.
struct TemplateCandidate {
    index: usize,
    depth: usize,
}

/// Returns every lexeme of `text`, with templates found as WGSL's "template list discovery" says.
pub fn all(text: &str) -> Vec<Lexeme> {
    let mut lexer = Lexer::new(text);
    let mut lexemes: Vec<Lexeme> = Vec::new();
    let mut candidates: Vec<TemplateCandidate> = Vec::new();
    let mut depth = 0_usize;
    while let Some(mut lexeme) = lexer.next() {
        match &text[lexeme.span.range()] {
            "<" if lexemes.last().is_some_and(|last| last.kind == LexemeKind::Word) => {
                candidates.push(TemplateCandidate { index: lexemes.len(), depth });
            }
            ">" | ">>" | ">=" | ">>=" => {
                if let Some(candidate) = candidates.pop_if(|candidate| candidate.depth == depth) {
                    lexemes[candidate.index].kind = LexemeKind::TemplateStart;
                    let start = lexeme.span.start();
                    lexeme = Lexeme { kind: LexemeKind::TemplateEnd, span: Span::new(start..start + 1) };
                    lexer.tokens.at = start + 1;
                }
            }
            "(" | "[" => depth += 1,
            symbol @ (")" | "]" | "&&" | "||") => {
                while candidates.pop_if(|candidate| candidate.depth >= depth).is_some() {}
                depth = depth.saturating_sub(usize::from(matches!(symbol, ")" | "]")));
            }
            symbol if matches!(symbol, ";" | "{" | ":") || is_assignment(symbol) => {
                candidates.clear();
                depth = 0;
            }
            _ => {}
        }
        lexemes.push(lexeme);
    }
    lexemes
}

pub fn is_assignment(symbol: &str) -> bool {
    matches!(symbol, "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=")
}
