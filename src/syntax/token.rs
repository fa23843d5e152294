//! This module splits any text into the tokens of WGSL. It keeps comments, which naga's lexer drops.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// This is a name, a keyword or the digits of a number.
    Word,
    Comment,
    Symbol(char),
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub range: Range<usize>,
    /// This counts the line breaks between the previous token and this one.
    pub breaks_before: usize,
}

pub struct Tokens<'a> {
    text: &'a str,
    /// The next token is looked for from this offset.
    pub at: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }
}

pub fn is_word(c: char) -> bool {
    c == '_' || c.is_ascii_alphanumeric() || !(c.is_ascii() || is_blank(c))
}

/// WGSL counts the marks for left-to-right and right-to-left text as blank.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}')
}

/// Returns the word that `text` starts with, which is empty if it starts with something else.
pub fn leading_word(text: &str) -> &str {
    // Nearly all text is ASCII, which needs no decoding.
    let ascii = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    let rest = &text[ascii..];
    &text[..ascii + rest.find(|c| !is_word(c)).unwrap_or(rest.len())]
}

/// Returns every word of `text` outside its comments: names, keywords and digits alike.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    Tokens::new(text).filter(|token| token.kind == Kind::Word).map(|token| &text[token.range])
}

/// Returns the length of `text` up to its first line end.
pub fn line_length(text: &str) -> usize {
    text.bytes().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(text.len())
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let mut start = self.at;
        let mut feeds = 0;
        let mut returns = 0;
        let first = loop {
            match self.text[start..].chars().next()? {
                c if !is_blank(c) => break c,
                c => {
                    feeds += usize::from(c == '\n');
                    returns += usize::from(c == '\r');
                    start += c.len_utf8();
                }
            }
        };
        let rest = &self.text[start..];
        let (kind, length) = match first {
            '/' if rest.starts_with("//") => (Kind::Comment, line_length(rest)),
            '/' if rest.starts_with("/*") => (Kind::Comment, block_comment_length(rest.as_bytes())),
            c if is_word(c) => (Kind::Word, leading_word(rest).len()),
            c => (Kind::Symbol(c), 1),
        };
        self.at = start + length;
        Some(Token { kind, range: start..self.at, breaks_before: feeds.max(returns) })
    }
}

/// Block comments nest. One that never closes runs to the end.
fn block_comment_length(text: &[u8]) -> usize {
    let mut depth = 0_usize;
    let mut at = 0;
    while let Some(pair) = text.get(at..at + 2) {
        match pair {
            b"/*" => {
                depth += 1;
                at += 2;
            }
            b"*/" if depth == 1 => return at + 2,
            b"*/" => {
                depth -= 1;
                at += 2;
            }
            _ => at += 1,
        }
    }
    text.len()
}
