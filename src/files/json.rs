//! This module reads JSON as people edit it: with comments and trailing commas, but no other liberties.
//!
//! A syntax tree takes a hundred times the memory of its text, so a file that may be large is only checked, and then
//! read as ranges of that text.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use jsonc_parser::errors::ParseError;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions};
use serde_json::Value;

use crate::diagnostic::{Diagnostic, File};

const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

fn explain(file: &Arc<File>, error: &ParseError) -> Diagnostic {
    let place = file.place(error.range().start..error.range().end);
    // A decimal comma ends the member, and leaves its fraction where a key is due.
    let before = file.text[..place.range.start].trim_end_matches(|c: char| c == ',' || c.is_ascii_digit());
    let advice = super::number::advice(file.place(before.len()..place.range.start + 1).text());
    place.error(format!("not valid JSON: {}{advice}", error.kind()))
}

fn parse(text: &str) -> Result<Option<Value>, ParseError> {
    Ok(jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &SYNTAX)?.value.map(Into::into))
}

pub fn value(file: &Arc<File>) -> Result<Value, Diagnostic> {
    let parsed = parse(&file.text).map_err(|error| explain(file, &error))?;
    parsed.ok_or_else(|| file.place(0..0).error("not valid JSON: the file is empty"))
}

/// Checks the syntax, and keeps nothing. The functions below are for text that has passed.
pub fn validate(file: &Arc<File>) -> Result<(), Diagnostic> {
    // The checker refuses a number that is too large for an `f64`. That is valid JSON, so it is shown a zero instead.
    let mut text = Cow::from(&file.text);
    for (token, range) in tokens(&file.text, 0) {
        if let Token::Number(number) = token
            && number.ends_with(|c: char| c.is_ascii_digit())
            && number.parse().is_ok_and(f64::is_infinite)
        {
            text.to_mut().replace_range(range, &("0".to_owned() + &" ".repeat(number.len() - 1)));
        }
    }
    let parsed = jsonc_parser::parse_to_serde_value::<serde::de::IgnoredAny>(&text, &SYNTAX);
    parsed.map(drop).map_err(|error| explain(file, &error))
}

/// Parses `text`, unless it has more than `max_tokens`.
pub fn small_value(text: &str, max_tokens: usize) -> Option<Value> {
    let is_small = tokens(text, 0).filter(|(token, _)| !is_comment(token)).nth(max_tokens).is_none();
    if is_small { parse(text).ok()? } else { None }
}

/// Returns the string that `quoted` spells.
pub fn unquoted(quoted: &str) -> Cow<'_, str> {
    match tokens(quoted, 0).next() {
        Some((Token::String(text), _)) => text,
        _ => quoted.into(),
    }
}

fn tokens(text: &str, start: usize) -> impl Iterator<Item = (Token<'_>, Range<usize>)> {
    let mut scanner = Scanner::new(&text[start..], &ScannerOptions::default());
    std::iter::from_fn(move || {
        Some((scanner.scan().ok()??, start + scanner.token_start()..start + scanner.token_end()))
    })
}

fn is_comment(token: &Token) -> bool {
    matches!(token, Token::CommentLine(_) | Token::CommentBlock(_))
}

pub fn comments(text: &str) -> impl Iterator<Item = Range<usize>> {
    tokens(text, 0).filter(|(token, _)| is_comment(token)).map(|(_, range)| range)
}

/// Returns where the outermost value starts, if that is an object.
pub fn root_object(text: &str) -> Option<usize> {
    let (first, range) = tokens(text, 0).find(|(token, _)| !is_comment(token))?;
    (first == Token::OpenBrace).then_some(range.start)
}

/// Says where a key, with its quotes, and its value are in the text.
#[derive(Debug)]
pub struct Member {
    pub key: Range<usize>,
    pub value: Range<usize>,
}

/// Returns the members of the object whose `{` is at `start`.
pub fn members(text: &str, start: usize) -> impl Iterator<Item = Member> {
    let mut parts = items(text, start);
    std::iter::from_fn(move || Some(Member { key: parts.next()?, value: parts.next()? }))
}

/// Returns where each item is of the list whose `[` is at `start`. Of an object, it returns keys and values in turn.
pub fn items(text: &str, start: usize) -> impl Iterator<Item = Range<usize>> {
    let is_content = |token: &Token| !is_comment(token) && !matches!(token, Token::Comma | Token::Colon);
    let mut content = tokens(text, start + 1).filter(move |(token, _)| is_content(token));
    std::iter::from_fn(move || {
        let mut item_start = None;
        let mut depth = 0_usize;
        loop {
            let (token, range) = content.next()?;
            let start = *item_start.get_or_insert(range.start);
            match token {
                Token::OpenBrace | Token::OpenBracket => depth += 1,
                Token::CloseBrace | Token::CloseBracket => depth = depth.checked_sub(1)?,
                _ => {}
            }
            if depth == 0 {
                return Some(start..range.end);
            }
        }
    })
}

/// Spells a value on one line, which keeps diffs small.
pub fn inline(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(members) => {
            let members = members.iter().map(|(key, value)| format!("{}: {}", Value::from(&**key), inline(value)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_are_found_past_comments_and_nested_values() {
        let text = "// {\n{ \"a\": [1, {\"b\": 2}], /* } */ \"c\": \"}\", }";
        let found = members(text, root_object(text).unwrap()).map(|member| (&text[member.key], &text[member.value]));
        assert_eq!(found.collect::<Vec<_>>(), [("\"a\"", "[1, {\"b\": 2}]"), ("\"c\"", "\"}\"")]);
    }
}
