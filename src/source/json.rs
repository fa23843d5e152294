//! JSON as people edit it: with comments and trailing commas, but no other liberties.

use std::sync::Arc;

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ParseResult};

use crate::diagnostic::{Diagnostic, File, Place};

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

/// The syntax tree, with every token if any may be a comment.
pub fn parse(file: &Arc<File>) -> Result<ParseResult<'_>, Diagnostic> {
    let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: file.text.contains('/') };
    jsonc_parser::parse_to_ast(&file.text, &collect, &SYNTAX).map_err(|error| {
        let place = place(file, &error.range());
        // A decimal comma ends the member, and leaves its fraction where a key is due.
        let before = file.text[..place.range.start].trim_end_matches(|c: char| c == ',' || c.is_ascii_digit());
        let advice = super::number::advice(file.place(before.len()..place.range.start + 1).text());
        place.error(format!("not valid JSON: {}{advice}", error.kind()))
    })
}

pub fn value(file: &Arc<File>) -> Result<serde_json::Value, Diagnostic> {
    parse(file)?.value.map(Into::into).ok_or_else(|| file.place(0..0).error("not valid JSON: the file is empty"))
}

pub fn place(file: &Arc<File>, node: &impl Ranged) -> Place {
    file.place(node.start()..node.end())
}
