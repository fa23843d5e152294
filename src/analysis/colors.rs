//! This module finds the colours in a file, and rewrites one in the spelling that it has.
//!
//! A vector in code counts only where a name or a fragment stage's `return` says that it is a colour.

use std::ops::Range;
use std::sync::Arc;

use super::annotations;
use super::answers::Swatch;
use super::index::Index;
use crate::diagnostic::{File, Place};
use crate::effect::argument::{self, Argument, Term};
use crate::effect::usage::Takes;
use crate::effect::{decode_srgb, encode_srgb, is_named_as_color};
use crate::semantics::{Scalar, Shape, Type};
use crate::syntax::token::leading_word;
use crate::syntax::{DeclarationKind, Definition, ExpressionId, ExpressionKind, Span, StatementKind, Variable};

/// A name says "colour" if one of its words is among these.
const COLOR_WORDS: &[&str] = &[
    "color",
    "colour",
    "col",
    "tint",
    "albedo",
    "rgb",
    "rgba",
    "background",
    "bg",
    "palette",
    "red",
    "orange",
    "yellow",
    "green",
    "cyan",
    "blue",
    "purple",
    "magenta",
    "pink",
    "brown",
    "black",
    "white",
    "grey",
    "gray",
];

struct WrittenColor {
    place: Place,
    spelling: Spelling,
}

enum Spelling {
    Hex {
        /// This is set if the value has an alpha, even where the digits leave it out.
        takes_alpha: bool,
    },
    Numbers {
        /// These are the three or four numbers, each with its range in the file.
        channels: Vec<(Range<usize>, f64)>,
        is_linear: bool,
    },
}

pub fn swatches(index: &Index, file: &Arc<File>) -> Vec<Swatch> {
    let swatch = |color: WrittenColor| {
        let mut rgba = [1.0; 4];
        for (channel, number) in rgba.iter_mut().zip(color.srgb()) {
            *channel = number as f32;
        }
        Swatch { range: color.place.range, rgba }
    };
    colors_in(index, file).into_iter().map(swatch).collect()
}

pub fn recolor(index: &Index, file: &Arc<File>, range: Range<usize>, rgba: [f32; 4]) -> Option<String> {
    let color = colors_in(index, file).into_iter().find(|color| color.place.range.start == range.start)?;
    Some(color.respelled(rgba.map(|channel| if channel.is_nan() { 0.0 } else { f64::from(channel.clamp(0.0, 1.0)) })))
}

impl WrittenColor {
    /// Returns a colour only for three or four numbers from 0 to 1.
    fn of_numbers(place: Place, channels: Vec<(Range<usize>, f64)>, is_linear: bool) -> Option<Self> {
        let fits = (3..=4).contains(&channels.len()) && channels.iter().all(|(_, it)| (0.0..=1.0).contains(it));
        fits.then_some(Self { place, spelling: Spelling::Numbers { channels, is_linear } })
    }

    fn srgb(&self) -> Vec<f64> {
        match &self.spelling {
            Spelling::Hex { .. } => argument::parse_color(self.place.text()).unwrap_or_default(),
            Spelling::Numbers { channels, is_linear } => {
                let shown = |(at, &(_, number))| if *is_linear && at < 3 { encode_srgb(number) } else { number };
                channels.iter().enumerate().map(shown).collect()
            }
        }
    }

    fn respelled(&self, rgba: [f64; 4]) -> String {
        let (channels, is_linear) = match &self.spelling {
            Spelling::Hex { takes_alpha } => return hex_like(self.place.text(), rgba, *takes_alpha),
            Spelling::Numbers { channels, is_linear } => (channels, *is_linear),
        };
        let text = &self.place.file.text;
        let mut respelled = String::new();
        let mut copied = self.place.range.start;
        for (at, ((range, _), old)) in channels.iter().zip(self.srgb()).enumerate() {
            // A picker has 256 steps, so a channel that it has not moved keeps its digits.
            if byte(old) != byte(rgba[at]) {
                let (number, decimals) = if is_linear && at < 3 { (decode_srgb(rgba[at]), 4) } else { (rgba[at], 3) };
                respelled += &text[copied..range.start];
                respelled += &number_like(&text[range.clone()], number, decimals);
                copied = range.end;
            }
        }
        respelled + &text[copied..self.place.range.end]
    }
}

fn byte(channel: f64) -> u8 {
    (channel * 255.0).round() as u8
}

/// Keeps the letter case and the alpha of `old`, and its three digits where those are exact.
fn hex_like(old: &str, rgba: [f64; 4], takes_alpha: bool) -> String {
    let has_alpha = matches!(old.len(), 5 | 9) || takes_alpha && byte(rgba[3]) < 255;
    let bytes = &rgba.map(byte)[..if has_alpha { 4 } else { 3 }];
    let is_short = old.len() <= 5 && bytes.iter().all(|byte| byte.is_multiple_of(17));
    let digits: String =
        bytes.iter().map(|byte| if is_short { format!("{:x}", byte / 17) } else { format!("{byte:02x}") }).collect();
    if old.contains(|c: char| c.is_ascii_uppercase()) {
        format!("#{}", digits.to_uppercase())
    } else {
        format!("#{digits}")
    }
}

/// Keeps the suffix of `old`, and its point if it has one.
fn number_like(old: &str, number: f64, decimals: usize) -> String {
    let suffix = &old[old.trim_end_matches(['f', 'h']).len()..];
    let digits = format!("{number:.decimals$}");
    let digits = digits.trim_end_matches('0');
    match digits.strip_suffix('.') {
        Some(whole) if old.contains('.') => format!("{whole}.0{suffix}"),
        Some(whole) => format!("{whole}{suffix}"),
        None => format!("{digits}{suffix}"),
    }
}

fn colors_in(index: &Index, file: &Arc<File>) -> Vec<WrittenColor> {
    let mut colors = in_annotations(index);
    colors.extend(in_code(index));
    colors.retain(|color| Arc::ptr_eq(&color.place.file, file));
    colors.sort_by_key(|color| color.place.range.start);
    colors.dedup_by_key(|color| color.place.range.start);
    colors
}

fn in_annotations(index: &Index) -> Vec<WrittenColor> {
    let mut colors = Vec::new();
    for (annotation, owner) in index.annotations() {
        let has_picker = owner.is_some_and(|owner| has_picker(index, owner));
        let is_color = |takes| matches!(takes, Takes::Color | Takes::Fill) || takes == Takes::Default && has_picker;
        let listed = |items: &[Argument], takes| listed_color(items, takes == Takes::Fill && index.is_linear());
        if let [only] = annotation.usage.positional
            && is_color(only.takes)
        {
            colors.extend(listed(annotation.arguments().unwrap_or_default(), only.takes));
        }
        for found in annotations::uses(annotation) {
            let Place { file, range } = &found.argument.place;
            match &found.argument.term {
                Term::Color(_) => {
                    let digits = leading_word(&file.text[range.start + 1..]).len();
                    let is_vec4 = |it| matches!(index.element_type(it), Some(Type::Numeric(Shape::Vector(4), _)));
                    let takes_alpha =
                        found.takes == Takes::Fill || annotation.word == "gradient" || owner.is_some_and(is_vec4);
                    let place = file.place(range.start..range.start + 1 + digits);
                    colors.push(WrittenColor { place, spelling: Spelling::Hex { takes_alpha } });
                }
                Term::List(_, items) if is_color(found.takes) => colors.extend(listed(items, found.takes)),
                _ => {}
            }
        }
    }
    colors
}

fn has_picker<'t>(index: &Index<'t>, variable: &'t Variable) -> bool {
    let Some(comments) = index.comments_of(Definition::Variable(variable)) else { return false };
    let is_implied = is_named_as_color(index.text(variable.name)) && comments.peek("range").is_none();
    let fits = matches!(index.element_type(variable), Some(Type::Numeric(Shape::Vector(3 | 4), _)));
    fits && (comments.peek("color").is_some() || is_implied)
}

fn listed_color(items: &[Argument], is_linear: bool) -> Option<WrittenColor> {
    let channel = |item: &Argument| match item.term {
        Term::Number(number) if !item.place.text().starts_with("0x") => Some((item.place.range.clone(), number)),
        _ => None,
    };
    let first = &items.first()?.place;
    let place = first.file.place(first.range.start..items.last()?.place.range.end);
    WrittenColor::of_numbers(place, items.iter().map(channel).collect::<Option<_>>()?, is_linear)
}

fn in_code(index: &Index) -> Vec<WrittenColor> {
    let tree = index.tree;
    let mut waiting = color_expressions(index);
    let mut colors = Vec::new();
    while let Some(id) = waiting.pop() {
        match &tree[id].kind {
            ExpressionKind::Parenthesized(inner) => waiting.push(*inner),
            ExpressionKind::Binary { operator, left, right } if matches!(index.text(*operator), "*" | "+") => {
                waiting.extend([left, right]);
            }
            ExpressionKind::Call { callee, arguments } => match index.semantics.predeclared(*callee) {
                Some(("mix" | "select", _)) => waiting.extend(arguments.iter().take(2)),
                Some(("array", _)) => waiting.extend(arguments),
                Some((name, _)) if name.starts_with("vec") => match literal_vector(index, id, arguments) {
                    Some(color) => colors.push(color),
                    None => waiting.extend(arguments),
                },
                _ => {}
            },
            _ => {}
        }
    }
    colors
}

fn literal_vector(index: &Index, call: ExpressionId, arguments: &[ExpressionId]) -> Option<WrittenColor> {
    let channel = |&argument: &ExpressionId| {
        let place = index.place(index.tree[argument].span);
        let is_literal = matches!(index.tree[argument].kind, ExpressionKind::Literal);
        let number = place.text().trim_end_matches(['f', 'h']).parse().ok().filter(|_| is_literal)?;
        Some((place.range, number))
    };
    let channels = arguments.iter().map(channel).collect::<Option<_>>()?;
    index.semantics.numeric_type_of(call).filter(|(_, scalar)| scalar.is_float() || *scalar == Scalar::AbstractInt)?;
    WrittenColor::of_numbers(index.place(index.tree[call].span), channels, index.is_linear())
}

/// Returns the values that are given to something whose name says "colour", or that a fragment stage returns.
fn color_expressions(index: &Index) -> Vec<ExpressionId> {
    let tree = index.tree;
    let is_color = |name: Span| says_color(index.text(name));
    let variables = index.semantics.names.variables().filter(|variable| is_color(variable.name));
    let mut found: Vec<ExpressionId> = variables.filter_map(|variable| variable.value).collect();
    for (declaration, function) in tree.functions() {
        let returns_color = is_color(declaration.name) || index.has_attribute(declaration, &["fragment"]);
        function.body.visit(&mut |statement| match statement.kind {
            StatementKind::Assignment { target, value, .. } if is_color(tree[target].span) => found.extend(value),
            StatementKind::Jump if returns_color => found.extend(tree.last_expression_in(statement.span)),
            _ => {}
        });
    }
    for id in tree.expressions() {
        if let ExpressionKind::Call { callee, arguments } = &tree[id].kind
            && let Some(Definition::Declaration(called)) = index.semantics.names.find(tree[*callee].span)
        {
            let parameters = match &called.kind {
                DeclarationKind::Function(function) => &function.parameters[..],
                _ => called.members(),
            };
            found.extend(parameters.iter().zip(arguments).filter(|(it, _)| is_color(it.name)).map(|(_, value)| *value));
        }
    }
    found
}

/// Splits `skyColor2` or `out.base_color` into words, and looks for one of [`COLOR_WORDS`] or its plural.
fn says_color(name: &str) -> bool {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if previous.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(letter.to_ascii_lowercase());
        previous = letter;
    }
    spaced.split(|c: char| !c.is_alphabetic()).any(|word| COLOR_WORDS.contains(&word.trim_end_matches('s')))
}
