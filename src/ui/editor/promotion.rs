//! This module makes the edit that turns a number in the source into a parameter with a slider.

use std::ops::Range;

use naga::{AddressSpace, Expression, Function, Literal, Module, Span};

use super::literal::NumberLiteral;
use crate::dialect::Dialect;
use crate::effect::Effect;
use crate::files::Document;
use crate::syntax::token::{Kind, Token, Tokens, is_word};

/// These words can start a statement, and say nothing about what a number in it is for.
const LEADING_KEYWORDS: [&str; 6] = ["let", "var", "for", "if", "else", "while"];

pub struct Promotion<'a> {
    /// This is the number as the user wrote it.
    pub number: String,
    /// The new parameter gets this name.
    pub name: String,
    literal: NumberLiteral,
    effect: &'a Effect,
}

/// This is the text that declares the new parameter, and the expression that reads it.
struct Declaration {
    offset: usize,
    text: String,
    expression: String,
}

impl<'a> Promotion<'a> {
    /// Only a number in a statement that runs can be promoted, and only in a native effect's file as it was last built.
    pub fn at(document: &Document, offset: usize, effect: &'a Effect) -> Option<Self> {
        let literal = NumberLiteral::at(document, offset)?;
        let text = document.text();
        let before = &text[..literal.range.start];
        let statement = before.rsplit([';', '{', '}']).next()?;
        let is_in_comment = before[document.line(document.line_at(offset)).start..].contains("//");
        let subject = subject_of(statement);
        if effect.source.dialect != Dialect::Wgsl || is_in_comment || subject == "const" || statement.contains('@') {
            return None;
        }
        let holds_number = |span: &Span| {
            span.to_range().map(|range| effect.source.place(range)).is_some_and(|place| {
                place.file.path == document.path
                    && place.range.contains(&literal.range.start)
                    && place.file.text == text
            })
        };
        let mut statements = functions(&effect.module).flat_map(|function| function.body.span_iter());
        if !statements.any(|(_, span)| holds_number(span)) {
            return None;
        }
        let numbered = (2..).map(|number| format!("{subject}_amount_{number}"));
        let mut names = std::iter::once(format!("{subject}_amount")).chain(numbered);
        let name = names.find(|name| !effect.source.text.contains(name))?;
        Some(Self { number: text[literal.range.clone()].into(), name, literal, effect })
    }

    /// Edits the document, as one undo step. Returns the range where the parameter is used.
    pub fn apply(self, document: &mut Document) -> Range<usize> {
        let declaration = self.declaration(document);
        let mut range = self.literal.range;
        let mut text = document.text().to_owned();
        text.insert_str(declaration.offset, &declaration.text);
        if declaration.offset <= range.start {
            range = range.start + declaration.text.len()..range.end + declaration.text.len();
        }
        text.replace_range(range.clone(), &declaration.expression);
        document.replace(0..document.text().len(), &text, false);
        range.start..range.start + declaration.expression.len()
    }

    /// The parameter becomes a member of `params` if this file declares its struct, and otherwise a uniform of its own.
    fn declaration(&self, document: &Document) -> Declaration {
        let name = &self.name;
        let value = self.literal.value;
        let line_end = document.line_end();
        let greatest = if value == 0.0 { 1.0 } else { 2.0 * value.abs() };
        let least = if value < 0.0 { -greatest } else { 0.0 };
        let typed_name = format!("{name}: {}", self.scalar_type(document));
        let annotations = format!("// @range({least}, {greatest}) @default({value}){line_end}");

        let module = &self.effect.module;
        let globals = || module.global_variables.iter().map(|(_, global)| global);
        let params =
            globals().find(|global| global.name.as_deref() == Some("params") && global.space == AddressSpace::Uniform);
        let struct_name = params.and_then(|params| module.types[params.ty].name.as_deref());
        if let Some(end) = struct_name.and_then(|name| StructEnd::find(document.text(), name)) {
            let comma = if end.has_trailing_comma { "" } else { "," };
            let text = format!("{comma}    {typed_name}, {annotations}");
            return Declaration { offset: end.brace, text, expression: format!("params.{name}") };
        }
        let taken = globals().filter_map(|global| global.binding).filter(|binding| binding.group == 0);
        let binding = taken.map(|taken| taken.binding.saturating_add(1)).max().unwrap_or(0);
        let text = format!("{line_end}@group(0) @binding({binding}) var<uniform> {typed_name}; {annotations}");
        Declaration { offset: document.text().len(), text, expression: name.clone() }
    }

    /// A whole number may stand for a float, which only the parsed module can tell.
    fn scalar_type(&self, document: &Document) -> &'static str {
        let last_byte = self.literal.range.end - 1;
        let mut enclosing = Vec::new();
        for function in functions(&self.effect.module) {
            for (handle, expression) in function.expressions.iter() {
                if let Expression::Literal(literal) = expression
                    && let Some(range) = function.expressions.get_span(handle).to_range()
                    && let place = self.effect.source.place(range)
                    && place.file.path == document.path
                    && place.range.contains(&last_byte)
                {
                    enclosing.push((place.range.len(), literal));
                }
            }
        }
        match enclosing.into_iter().min_by_key(|(length, _)| *length) {
            Some((_, Literal::U32(_))) if self.literal.is_integer() => "u32",
            Some((_, Literal::I32(_))) if self.literal.is_integer() => "i32",
            _ => "f32",
        }
    }
}

fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    let plain = module.functions.iter().map(|(_, function)| function);
    plain.chain(module.entry_points.iter().map(|entry_point| &entry_point.function))
}

/// Returns the first name in the start of a statement, after which the parameter is named.
fn subject_of(statement: &str) -> &str {
    let mut words =
        Tokens::new(statement).filter(|token| token.kind != Kind::Comment).map(|token| &statement[token.range]);
    match words.find(|word| word.starts_with(is_word) && !LEADING_KEYWORDS.contains(word)) {
        Some(word) if word != "return" && !word.starts_with(|c: char| c.is_ascii_digit()) => word,
        _ => "value",
    }
}

struct StructEnd {
    /// The closing brace is at this offset.
    brace: usize,
    has_trailing_comma: bool,
}

impl StructEnd {
    fn find(text: &str, name: &str) -> Option<Self> {
        let tokens: Vec<Token> = Tokens::new(text).filter(|token| token.kind != Kind::Comment).collect();
        let word = |index: usize| &text[tokens[index].range.clone()];
        let start = (1..tokens.len()).find(|&index| word(index - 1) == "struct" && word(index) == name)?;
        let close = (start..tokens.len()).find(|&index| word(index) == "}")?;
        Some(Self { brace: tokens[close].range.start, has_trailing_comma: word(close - 1) == "," })
    }
}
