//! Numbers in the source: finding one, dragging it, and turning it into a parameter.

use std::ops::Range;

use naga::{Expression, Literal};

use crate::dialect::Dialect;
use crate::effect::Effect;
use crate::files::Document;
use crate::syntax::token;
use crate::syntax::token::{Kind, Tokens, is_word};

const POINTS_A_STEP: f32 = 3.0;

/// A decimal number without its sign, with its suffix.
pub fn starting_at(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..];
    let is_inside_name = text[..start].ends_with(|c| is_word(c) || c == '.');
    (!is_inside_name && rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()))
        .then_some(())?;
    let continues =
        |&(at, c): &(usize, char)| is_word(c) || c == '.' || matches!(c, '+' | '-') && rest[..at].ends_with(['e', 'E']);
    Some(start..start + rest.char_indices().find(|it| !continues(it)).map_or(rest.len(), |(at, _)| at))
}

#[derive(Clone)]
pub struct Number {
    /// With a minus sign, unless that subtracts.
    pub range: Range<usize>,
    value: f64,
    /// `None` for an integer.
    decimals: Option<usize>,
    suffix: String,
}

impl Number {
    /// The one that touches `offset`.
    pub fn at(document: &Document, offset: usize) -> Option<Self> {
        let (text, line) = (document.text(), document.line(document.line_at(offset)));
        let near =
            (offset.saturating_sub(40).max(line.start)..=offset.min(line.end)).filter(|&at| text.is_char_boundary(at));
        let mut range = near.filter_map(|at| starting_at(text, at)).find(|range| range.end >= offset)?;
        let subtracts = |before: &str| {
            before.ends_with([')', ']', '.']) || before.ends_with(is_word) && !before.ends_with("return")
        };
        range.start -=
            usize::from(text[..range.start].strip_suffix('-').is_some_and(|before| !subtracts(before.trim_end())));
        let digits = text[range.clone()].trim_end_matches(['f', 'h', 'i', 'u']);
        let (value, suffix) = (digits.parse::<f64>().ok()?, &text[range.start + digits.len()..range.end]);
        let is_float = digits.contains(['.', 'e', 'E']) || suffix.starts_with(['f', 'h']);
        // Steps of a hundredth of its size or so.
        let decimals = if value == 0.0 {
            2.0
        } else {
            2.0 - value.abs().log10().ceil().min(1.0) - f64::from(value.abs() >= 10.0) + f64::from(value.abs() > 1.0)
        };
        Some(Self {
            decimals: is_float.then_some(decimals.clamp(1.0, 30.0) as usize),
            value,
            suffix: suffix.into(),
            range,
        })
    }

    /// The text for it after a drag of this many points. `before` is the text up to it.
    pub fn dragged(&self, points: f32, before: &str) -> String {
        let steps = f64::from(points / POINTS_A_STEP);
        let digits = match self.decimals {
            Some(decimals) => {
                let step = 0.1_f64.powi(decimals as i32).max(self.value.abs() / 1000.0);
                format!("{:.decimals$}", self.value + steps.round() * step)
            }
            None => format!(
                "{}",
                (self.value as i64).saturating_add((steps / 4.0).round() as i64).max(if self.suffix == "u" {
                    0
                } else {
                    i64::MIN
                })
            ),
        };
        // Two minus signs in a row would be another operator.
        format!("{}{digits}{}", if before.ends_with('-') && digits.starts_with('-') { " " } else { "" }, self.suffix)
    }
}

/// The edit that makes a number a parameter.
pub struct Promotion<'a> {
    pub number: String,
    pub name: String,
    literal: Number,
    effect: &'a Effect,
}

impl<'a> Promotion<'a> {
    /// For a number in a statement that runs, in a native effect's file as it was last built.
    pub fn at(document: &Document, offset: usize, effect: &'a Effect) -> Option<Self> {
        let (literal, text) = (Number::at(document, offset)?, document.text());
        let before = &text[..literal.range.start];
        let statement = before.rsplit([';', '{', '}']).next()?;
        let mut words = Tokens::new(statement).filter(|it| it.kind != Kind::Comment).map(|it| &statement[it.range]);
        let is_in_comment = before[document.line(document.line_at(offset)).start..].contains("//");
        let stem = words
            .find(|word| word.starts_with(is_word) && !["let", "var", "for", "if", "else", "while"].contains(word))
            .unwrap_or("value");
        let functions = effect
            .module
            .functions
            .iter()
            .map(|(_, it)| it)
            .chain(effect.module.entry_points.iter().map(|it| &it.function));
        let is_running =
            effect.source.dialect == Dialect::Wgsl && !is_in_comment && stem != "const" && !statement.contains('@');
        let holds = |span: naga::Span| {
            span.to_range().map(|range| effect.source.place(range)).is_some_and(|it| {
                it.file.path == document.path && it.range.contains(&literal.range.start) && it.file.text == text
            })
        };
        let mut bodies = functions.flat_map(|function| function.body.span_iter());
        (is_running && bodies.any(|(_, &span)| holds(span))).then_some(())?;
        let stem = if stem == "return" || stem.starts_with(|c: char| c.is_ascii_digit()) { "value" } else { stem };
        let name = |number| if number == 1 { format!("{stem}_amount") } else { format!("{stem}_amount_{number}") };
        let name = (1..).map(name).find(|name| !effect.source.text.contains(name))?;
        Some(Self { number: text[literal.range.clone()].into(), name, literal, effect })
    }

    /// A whole number may stand for a float, which only the parsed module can tell.
    fn scalar(&self, document: &Document) -> &'static str {
        let (module, range) = (&self.effect.module, &self.literal.range);
        let functions =
            module.functions.iter().map(|(_, it)| it).chain(module.entry_points.iter().map(|it| &it.function));
        let literals = functions.flat_map(|function| {
            function.expressions.iter().map(|(handle, it)| (it, function.expressions.get_span(handle)))
        });
        let around = literals.filter_map(|(expression, span)| {
            let (&Expression::Literal(literal), place) = (expression, self.effect.source.place(span.to_range()?))
            else {
                return None;
            };
            (place.file.path == document.path && place.range.contains(&(range.end - 1)))
                .then_some((place.range.len(), literal))
        });
        match around.min_by_key(|(length, _)| *length) {
            Some((_, Literal::U32(_))) if self.literal.decimals.is_none() => "u32",
            Some((_, Literal::I32(_))) if self.literal.decimals.is_none() => "i32",
            _ => "f32",
        }
    }

    /// As one change. Returns where the parameter is now used.
    pub fn apply(self, document: &mut Document) -> Range<usize> {
        let (text, end, name, value) = (document.text(), document.line_end(), &self.name, self.literal.value);
        let reach = if value == 0.0 { 1.0 } else { 2.0 * value.abs() };
        let declaration = format!("{name}: {}", self.scalar(document));
        let annotations = format!("// @range({}, {reach}) @default({value})", if value < 0.0 { -reach } else { 0.0 });
        let module = &self.effect.module;
        let params = module
            .global_variables
            .iter()
            .find(|(_, it)| it.name.as_deref() == Some("params") && it.space == naga::AddressSpace::Uniform);
        let last_member = params.and_then(|(_, it)| end_of_struct(text, module.types[it.ty].name.as_deref()?));
        let (at, added, used) = match last_member {
            Some((at, comma)) => {
                (at, format!("{comma}    {declaration}, {annotations}{end}"), format!("params.{name}"))
            }
            None => {
                let taken = module.global_variables.iter().filter_map(|(_, it)| it.binding.filter(|it| it.group == 0));
                let binding = taken.map(|it| it.binding.saturating_add(1)).max().unwrap_or(0);
                (
                    text.len(),
                    format!("{end}@group(0) @binding({binding}) var<uniform> {declaration}; {annotations}{end}"),
                    name.clone(),
                )
            }
        };
        let (mut range, mut new) = (self.literal.range, text.to_owned());
        new.insert_str(at, &added);
        if at <= range.start {
            range = range.start + added.len()..range.end + added.len();
        }
        new.replace_range(range.clone(), &used);
        document.replace(0..text.len(), &new, false);
        range.start..range.start + used.len()
    }
}

/// Where a struct's closing brace is, and what must come before another member there.
fn end_of_struct(text: &str, name: &str) -> Option<(usize, &'static str)> {
    let tokens: Vec<token::Token> = Tokens::new(text).filter(|it| it.kind != Kind::Comment).collect();
    let word = |at: usize| &text[tokens[at].range.clone()];
    let start = (1..tokens.len()).find(|&at| word(at - 1) == "struct" && word(at) == name)?;
    let close = (start..tokens.len()).find(|&at| word(at) == "}")?;
    Some((tokens[close].range.start, if word(close - 1) == "," { "" } else { "," }))
}
