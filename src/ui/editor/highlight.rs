//! This module colours one line of WGSL. The same rules serve for GLSL.

use std::ops::Range;

use egui::text::{LayoutJob, TextFormat};
use egui::{Color32, FontId};

use super::literal;
use crate::syntax::token::{Kind, Tokens, leading_word};
use crate::ui::theme;

pub const KEYWORD: Color32 = Color32::from_rgb(0xd2, 0x9b, 0xff);
pub const TYPE: Color32 = Color32::from_rgb(0x5f, 0xd3, 0xc0);
pub const CALL: Color32 = Color32::from_rgb(0x8c, 0xc4, 0xff);
const NUMBER: Color32 = Color32::from_rgb(0xff, 0xb8, 0x5c);
const COMMENT: Color32 = Color32::from_rgb(0x84, 0x8d, 0x9e);
pub const ANNOTATION: Color32 = Color32::from_rgb(0xa5, 0xd6, 0x8a);

/// Finds the block comments, which are the only tokens that span lines.
pub fn block_comments(text: &str) -> Vec<Range<usize>> {
    let mut tokens = Tokens::new(text);
    let mut found = Vec::new();
    // The search jumps from slash to slash, since reading every token would take most of a keystroke's time.
    while let Some(slash) = text[tokens.at..].find('/') {
        tokens.at += slash;
        found.extend(tokens.next().map(|token| token.range).filter(|range| text[range.clone()].starts_with("/*")));
    }
    found
}

/// Colours the `shown` part of a line. Its first `commented` bytes belong to a block comment from above.
pub fn line(text: &str, shown: Range<usize>, commented: usize, font: &FontId, brightness: f32) -> LayoutJob {
    let mut job = LayoutJob::default();
    let mut done = shown.start;
    let mut paint = |end: usize, color: Color32| {
        let end = end.min(shown.end);
        if end > done {
            job.append(&text[done..end], 0.0, TextFormat::simple(font.clone(), color.gamma_multiply(brightness)));
            done = end;
        }
    };
    paint(commented, COMMENT);
    let mut tokens = Tokens::new(text);
    tokens.at = commented;
    while let Some(token) = tokens.next().filter(|token| token.range.start < shown.end) {
        let Range { start, end } = token.range;
        let word = &text[start..end];
        if let Some(number) = literal::starting_at(text, start) {
            paint(number.end, NUMBER);
            tokens.at = number.end;
            continue;
        }
        match token.kind {
            Kind::Comment => {
                for (at, _) in word.match_indices('@') {
                    paint(start + at, COMMENT);
                    paint(start + at + 1 + leading_word(&word[at + 1..]).len(), ANNOTATION);
                }
                paint(end, COMMENT);
            }
            Kind::Symbol('@' | '#') => paint(end + leading_word(&text[end..]).len(), ANNOTATION),
            Kind::Word if is_type(word) => paint(end, TYPE),
            Kind::Word if KEYWORDS.contains(&word) => paint(end, KEYWORD),
            Kind::Word if text[end..].starts_with('(') => paint(end, CALL),
            Kind::Word => paint(end, theme::TEXT),
            Kind::Symbol(_) => paint(end, theme::MUTED),
        }
    }
    paint(text.len(), theme::TEXT);
    job
}

const KEYWORDS: [&str; 24] = [
    "alias",
    "break",
    "case",
    "const",
    "const_assert",
    "continue",
    "continuing",
    "default",
    "discard",
    "else",
    "enable",
    "false",
    "fn",
    "for",
    "if",
    "let",
    "loop",
    "override",
    "return",
    "struct",
    "switch",
    "true",
    "var",
    "while",
];

fn is_type(word: &str) -> bool {
    let is_sized = |stem| word.strip_prefix(stem).is_some_and(|rest: &str| rest.starts_with(['2', '3', '4']));
    ["f32", "f16", "i32", "u32", "bool", "array", "atomic", "ptr", "float", "int", "uint", "void"].contains(&word)
        || ["vec", "mat", "ivec", "uvec"].into_iter().any(is_sized)
        || word.starts_with("texture_")
        || word.starts_with("sampler")
        || word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
}
