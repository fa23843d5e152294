//! This module splits GLSL, and the directives of every dialect, into tokens. It accepts any text.

use std::ops::Range;
use std::rc::Rc;

use crate::diagnostic::{Diagnostic, Place};
use crate::syntax::token::{is_word, leading_word, line_length};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Symbol,
    /// This is a string, with its quotes.
    Text,
    Comment,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    /// For a token that a macro gave, this is where the macro was used.
    pub place: Place,
    /// This counts the line ends between the previous token and this one.
    pub breaks: u8,
    pub after_space: bool,
    /// This is set for a macro's name that came out of that macro, and so stays a name.
    pub is_unexpandable: bool,
    /// This is the `#define` that has this number as its whole body.
    pub constant: Option<Rc<NamedNumber>>,
}

/// Records a `#define` whose body is one number, so that the translation can keep its name.
#[derive(Debug)]
pub struct NamedNumber {
    pub name: Token,
    pub comment: Option<Token>,
}

impl Token {
    #[inline]
    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.place.clone().error(message)
    }

    /// Returns what stands between the quotes of a string.
    pub fn unquoted(&self) -> Option<&str> {
        (self.kind == Kind::Text).then(|| &self.text[1..self.text.len() - 1])
    }
}

pub fn tokens(source: &Place) -> impl Iterator<Item = Token> + use<> {
    let file = source.file.clone();
    let end = source.range.end;
    let mut at = source.range.start;
    let mut breaks = 1_u8;
    // Most tokens are one character, and those share their text.
    let mut characters = vec![None; 128];
    std::iter::from_fn(move || {
        let text = &file.text[..end];
        let before = at;
        loop {
            let rest = &text[at..];
            match rest.chars().next()? {
                '\\' if continuation(rest) > 0 => at += continuation(rest),
                c if c.is_whitespace() || c == '\u{feff}' => {
                    breaks = breaks.saturating_add((c == '\n' || c == '\r' && !rest.starts_with("\r\n")).into());
                    at += c.len_utf8();
                }
                _ => break,
            }
        }
        let start = at;
        let (kind, length) = measure(&text[at..]);
        at += length;
        Some(Token {
            kind,
            text: match text.as_bytes()[start..at] {
                [byte] => Rc::clone(characters[usize::from(byte)].get_or_insert_with(|| text[start..at].into())),
                _ => text[start..at].into(),
            },
            place: file.place(start..at),
            breaks: std::mem::take(&mut breaks),
            after_space: start > before,
            is_unexpandable: false,
            constant: None,
        })
    })
}

fn ranges(text: &str) -> impl Iterator<Item = (Kind, Range<usize>)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let (kind, length) = (!rest.is_empty()).then(|| measure(rest))?;
        let start = text.len() - rest.len();
        rest = &rest[length..];
        Some((kind, start..start + length))
    })
}

/// Returns the text of each token that is no comment.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    ranges(text).filter(|(kind, _)| *kind != Kind::Comment).map(|(_, range)| &text[range])
}

/// Returns where each comment is.
pub fn comments(text: &str) -> impl Iterator<Item = Range<usize>> {
    ranges(text).filter(|(kind, _)| *kind == Kind::Comment).map(|(_, range)| range)
}

/// Returns the tokens of text that we wrote, as if they stood at `place`.
pub fn tokens_at(text: &str, place: &Place) -> Vec<Token> {
    let own = crate::diagnostic::File::new("", text).place(0..text.len());
    tokens(&own).map(|token| Token { place: place.clone(), breaks: 0, ..token }).collect()
}

/// Returns the length of the backslash and line end that `text` starts with, or 0.
fn continuation(text: &str) -> usize {
    ["\\\r\n", "\\\n", "\\\r"].into_iter().find(|ending| text.starts_with(ending)).map_or(0, str::len)
}

fn measure(rest: &str) -> (Kind, usize) {
    let is_digit = |c: char| c.is_ascii_digit();
    if rest.starts_with("//") {
        let mut length = line_length(rest);
        while rest[..length].ends_with('\\') && length < rest.len() {
            length += continuation(&rest[length - 1..]) - 1;
            length += line_length(&rest[length..]);
        }
        (Kind::Comment, length)
    } else if let Some(inside) = rest.strip_prefix("/*") {
        (Kind::Comment, inside.find("*/").map_or(rest.len(), |length| length + 4))
    } else if rest.strip_prefix('.').unwrap_or(rest).starts_with(is_digit) {
        let bytes = rest.as_bytes();
        let is_hex = rest.starts_with("0x") || rest.starts_with("0X");
        let continues = |at: usize| match bytes[at] {
            b'+' | b'-' => !is_hex && bytes[at - 1].eq_ignore_ascii_case(&b'e'),
            byte => byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_',
        };
        (Kind::Number, (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len()))
    } else if rest.starts_with(is_word) {
        (Kind::Word, leading_word(rest).len())
    } else if let Some(length) = quoted_length(rest) {
        (Kind::Text, length)
    } else {
        (Kind::Symbol, operator_length(rest))
    }
}

fn operator_length(rest: &str) -> usize {
    match rest.as_bytes() {
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [first @ (b'+' | b'-' | b'<' | b'>' | b'&' | b'|' | b'^' | b'#'), second, ..] if first == second => 2,
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'>' | b'=' | b'!' | b'&' | b'|' | b'^', b'=', ..] => 2,
        _ => 1,
    }
}

fn quoted_length(rest: &str) -> Option<usize> {
    let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let mut is_escaped = false;
    let length = rest[1..].find(|c| {
        let ends = c == quote && !is_escaped || matches!(c, '\n' | '\r');
        is_escaped = c == '\\' && !is_escaped;
        ends
    })?;
    rest[1 + length..].starts_with(quote).then_some(length + 2)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Signed(i64),
    Unsigned(i64),
    Float(f64),
}

impl Number {
    pub fn read(token: &Token) -> Result<Self, Diagnostic> {
        let text = token.text.to_ascii_lowercase();
        let digits = text.strip_suffix(['u', 'i']).unwrap_or(&text);
        let integer = match digits.strip_prefix("0x") {
            Some(digits) => i64::from_str_radix(digits, 16),
            None if text.contains(['.', 'e', 'f']) => {
                let number = text.trim_end_matches('f').trim_end_matches('l').parse().map(Self::Float);
                return number.map_err(|_| token.error(format!("`{}` is not a number", token.text)));
            }
            None => i64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
        };
        let integer = integer.map_err(|_| token.error(format!("`{}` is not a number", token.text)))?;
        Ok(if text.ends_with('u') { Self::Unsigned(integer) } else { Self::Signed(integer) })
    }

    pub fn value(self) -> f64 {
        match self {
            Self::Signed(integer) | Self::Unsigned(integer) => integer as f64,
            Self::Float(number) => number,
        }
    }
}

/// Returns how tightly a binary operator binds, as in C.
pub fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "^^" => 2,
        "&&" => 3,
        "|" => 4,
        "^" => 5,
        "&" => 6,
        "==" | "!=" => 7,
        "<" | ">" | "<=" | ">=" => 8,
        "<<" | ">>" => 9,
        "+" | "-" => 10,
        "*" | "/" | "%" => 11,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::File;

    #[test]
    fn signs_belong_only_to_decimal_exponents() {
        let found: Vec<_> = words("1e-3-0x1e-2 /* a */ b>>=.5 // c \\\n d").collect();
        assert_eq!(found, ["1e-3", "-", "0x1e", "-", "2", "b", ">>=", ".5"]);
    }

    #[test]
    fn numbers_are_read_as_in_c() {
        let tokens = tokens_at("010 0xFFu 1.5lf 2e1 09", &File::new("a", "").place(0..0));
        let numbers: Vec<_> = tokens.iter().map(|token| Number::read(token).ok()).collect();
        let valid = [Number::Signed(8), Number::Unsigned(255), Number::Float(1.5), Number::Float(20.0)];
        assert_eq!(numbers[..4], valid.map(Some));
        assert_eq!(numbers[4], None);
    }
}
