//! This module steps through ShaderLab's tokens, whose words may be in any letter case.

use std::iter::Peekable;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, File, Place};
use crate::dialect::lex::{self, Kind, Token};

const LONGEST_TOKEN: usize = 1000;
/// Of the comments above a token, this many count.
const MAX_COMMENTS: usize = 256;

pub type Parsed<T> = Result<T, Diagnostic>;

pub struct Cursor {
    file: Arc<File>,
    tokens: Peekable<Box<dyn Iterator<Item = Token>>>,
    /// These `//` comments stand between the last token and the next, with no blank line below them.
    above: Vec<Place>,
    /// This `//` comment follows the last token on its line.
    beside: Option<Place>,
    /// These are the `//!` comments so far.
    pub file_comments: Vec<Place>,
    last: Place,
}

fn tokens_from(file: &Arc<File>, offset: usize) -> Peekable<Box<dyn Iterator<Item = Token>>> {
    let tokens: Box<dyn Iterator<Item = Token>> = Box::new(lex::tokens(&file.place(offset..file.text.len())));
    tokens.peekable()
}

impl Cursor {
    pub fn new(file: &Arc<File>) -> Self {
        let mut cursor = Self {
            file: file.clone(),
            tokens: tokens_from(file, 0),
            above: Vec::new(),
            beside: None,
            file_comments: Vec::new(),
            last: file.place(0..0),
        };
        cursor.pass_comments();
        cursor
    }

    fn pass_comments(&mut self) {
        self.above.clear();
        self.beside = None;
        while let Some(token) = self.tokens.peek() {
            if token.breaks > 1 {
                self.above.clear();
            }
            let Some(comment) = self.tokens.next_if(|token| token.kind == Kind::Comment) else { return };
            // A backslash at the end of a comment takes in the next line, which WGSL would read as code.
            let length = comment.text.find(|c: char| c.is_control() && c != '\t' || "\u{2028}\u{2029}".contains(c));
            let start = comment.place.range.start;
            let line = self.file.place(start..start + length.unwrap_or(comment.text.len()));
            if comment.text.starts_with("//!") {
                self.file_comments.push(line);
            } else if comment.text.starts_with("//") && comment.breaks == 0 {
                self.beside = Some(line);
            } else if comment.text.starts_with("//") {
                self.above.push(line);
            }
        }
    }

    /// Returns the comments above the next token that may hold annotations.
    pub fn annotations_above(&self) -> Vec<Place> {
        self.above.iter().filter(|comment| comment.text().contains('@')).take(MAX_COMMENTS).cloned().collect()
    }

    pub fn comment_beside(&self) -> Option<Place> {
        self.beside.clone()
    }

    pub fn peek(&mut self) -> Option<&Token> {
        self.tokens.peek()
    }

    pub fn next_if(&mut self, is_wanted: impl FnOnce(&Token) -> bool) -> Option<Token> {
        let token = self.tokens.next_if(is_wanted)?;
        self.last = token.place.clone();
        self.pass_comments();
        Some(token)
    }

    pub fn take(&mut self, text: &str) -> Option<Token> {
        self.next_if(|token| token.text.eq_ignore_ascii_case(text))
    }

    /// Makes the error for a next token that is not what is `wanted`.
    pub fn unexpected(&mut self, wanted: &str) -> Diagnostic {
        match self.tokens.peek() {
            Some(token) => token.error(format!("expected {wanted}, found `{}`", token.text)),
            None => self.last.clone().error(format!("expected {wanted} after this, but the file ends")),
        }
    }

    pub fn expect(&mut self, text: &str) -> Parsed<Token> {
        self.take(text).ok_or_else(|| self.unexpected(&format!("`{text}`")))
    }

    pub fn expect_kind(&mut self, kind: Kind, wanted: &str) -> Parsed<Token> {
        let token = self.next_if(|token| token.kind == kind).ok_or_else(|| self.unexpected(wanted))?;
        if token.text.len() > LONGEST_TOKEN {
            return Err(token.error(format!("a name or a text may have {LONGEST_TOKEN} bytes at most")));
        }
        Ok(token)
    }

    /// Returns what stands between the quotes of a string.
    pub fn string(&mut self, wanted: &str) -> Parsed<Place> {
        let range = self.expect_kind(Kind::Text, &format!("{wanted} in quotes"))?.place.range;
        Ok(self.file.place(range.start + 1..range.end - 1))
    }

    pub fn is_at_number(&mut self) -> bool {
        self.peek().is_some_and(|token| token.kind == Kind::Number || token.is("-") || token.is("+"))
    }

    pub fn number(&mut self) -> Parsed<f64> {
        let sign = self.next_if(|token| token.is("-") || token.is("+"));
        let token = self.expect_kind(Kind::Number, "a number")?;
        let number = token.text.trim_end_matches(['f', 'F']).parse().ok();
        let number = number.filter(|number: &f64| (*number as f32).is_finite());
        let number =
            number.ok_or_else(|| token.error(format!("`{}` is not a number that a float holds", token.text)))?;
        Ok(if sign.is_some_and(|sign| sign.is("-")) { -number } else { number })
    }

    /// Reads numbers in brackets, such as `(1, 0.5, 0)`.
    pub fn numbers(&mut self) -> Parsed<Vec<f64>> {
        self.expect("(")?;
        let mut numbers = vec![self.number()?];
        while self.take(",").is_some() {
            numbers.push(self.number()?);
        }
        self.expect(")")?;
        Ok(numbers)
    }

    /// Tells whether the block that `open` began goes on, and otherwise takes its `}`.
    pub fn is_inside(&mut self, open: &Token) -> Parsed<bool> {
        match self.peek() {
            Some(_) => Ok(self.take("}").is_none()),
            None => Err(open.error("this `{` is never closed")),
        }
    }

    /// Returns the tokens between a `{` and its `}`.
    pub fn block(&mut self) -> Parsed<Vec<Token>> {
        let open = self.expect("{")?;
        let mut tokens = Vec::new();
        let mut depth = 0;
        loop {
            let token = self.next_if(|_| true).ok_or_else(|| open.error("this `{` is never closed"))?;
            depth += i32::from(token.is("{")) - i32::from(token.is("}"));
            if depth < 0 {
                return Ok(tokens);
            }
            tokens.push(token);
        }
    }

    /// Returns the code between `opening`, such as `CGPROGRAM`, and the word `end`.
    pub fn code(&mut self, opening: &Token, end: &str) -> Parsed<Place> {
        let start = opening.place.range.end;
        let word = lex::words(&self.file.text[start..]).find(|word| ["ENDCG", "ENDHLSL", end].contains(word));
        let word = word.ok_or_else(|| opening.error(format!("this `{}` has no `{end}`", opening.text)))?;
        let code = self.file.place(start..word.as_ptr().addr() - self.file.text.as_ptr().addr());
        self.file_comments.retain(|comment| comment.range.start < start);
        self.tokens = tokens_from(&self.file, code.range.end);
        self.next_if(|_| true);
        Ok(code)
    }
}
