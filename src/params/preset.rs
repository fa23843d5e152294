//! The preset file format.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ast};
use serde_json::{Map, Value};

use crate::diagnostic::{Diagnostic, File, Place};
use crate::effect::{Effect, Parameter};
use crate::source::disk;

/// The format that this release writes, and the newest that it reads.
pub const VERSION: u64 = 1;

/// JSON as people edit it: with comments and trailing commas, but no other liberties.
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

#[derive(Debug)]
struct Entry {
    key: Place,
    text: Place,
    value: Value,
}

#[derive(Debug, Default)]
pub struct Preset {
    values: IndexMap<String, Entry>,
    /// Top-level keys other than `version` and `values`.
    extras: Vec<Entry>,
    /// The user's comments, by the name of the value that they stand above or beside.
    comments: HashMap<Option<String>, Vec<String>>,
}

impl Preset {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        Self::parse(&disk::read(path).map_err(|error| disk::failure("read", path, &error))?)
    }

    pub fn parse(file: &Arc<File>) -> Result<Self, Diagnostic> {
        let place = |range: jsonc_parser::common::Range| file.place(range.start..range.end);
        let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
        let parsed = jsonc_parser::parse_to_ast(&file.text, &collect, &SYNTAX)
            .map_err(|error| syntax_error(place(error.range()), &error))?;
        let shape = "a preset looks like {\"version\": 1, \"values\": {\"speed\": 2.5}}";
        let Some(ast::Value::Object(root)) = parsed.value else {
            return Err(file.place(0..1).error("a preset must be a JSON object").note(shape));
        };
        let entry = |property: &ast::ObjectProp| Entry {
            key: place(property.name.range()),
            text: place(property.value.range()),
            value: property.value.clone().into(),
        };
        let mut preset = Self::default();
        let wrapped = root.get_object("values");
        let version = root.get("version").map(entry);
        match &version {
            Some(version) if version.value.as_f64().is_some_and(|number| number > VERSION as f64) => {
                let message =
                    format!("this preset has version {}, but this shaderlive reads up to {VERSION}", version.value);
                return Err(version.text.clone().error(message).note("update shaderlive; the file is left as it is"));
            }
            Some(version) if version.value.as_f64() != Some(VERSION as f64) => {
                return Err(version.text.clone().error(format!("`version` must be the number {VERSION}")).note(shape));
            }
            _ => {}
        }
        if let (Some(values), None, Some(_)) = (root.get("values"), wrapped, &version) {
            return Err(place(values.value.range()).error("`values` must be an object").note(shape));
        }
        let others = root.properties.iter().filter(|property| property.name.as_str() != "version");
        let named = |property: &ast::ObjectProp| (property.name.as_str().to_owned(), entry(property));
        if let Some(values) = wrapped {
            preset.values = values.properties.iter().map(named).collect();
            preset.extras = others.filter(|property| property.name.as_str() != "values").map(entry).collect();
        } else {
            preset.values = others.map(named).collect();
        }
        let first_value = wrapped.unwrap_or(&root).range.start;
        let mut lines: Vec<_> =
            preset.values.iter().map(|(name, entry)| (file.line_at(entry.text.range.end), name)).collect();
        lines.sort();
        for token in parsed
            .tokens
            .into_iter()
            .flatten()
            .map(|token| place(token.range))
            .filter(|token| token.text().starts_with('/'))
        {
            let owner = lines
                .get(lines.partition_point(|&(line, _)| line < token.line()))
                .filter(|_| token.range.start > first_value);
            preset.comments.entry(owner.map(|(_, name)| (*name).clone())).or_default().push(token.text().to_owned());
        }
        Ok(preset)
    }

    pub fn values(&self) -> Map<String, Value> {
        self.values.iter().map(|(name, entry)| (name.clone(), entry.value.clone())).collect()
    }

    /// A warning for each key that `effect` lacks or cannot take.
    pub fn misfits(&self, effect: &Effect) -> Vec<Diagnostic> {
        let check = |(name, entry): (&String, &Entry)| {
            if effect.slots.contains_key(name) {
                return entry
                    .value
                    .as_str()
                    .map(drop)
                    .ok_or_else(|| entry.text.clone().error(format!("`{name}` must be a file's name")));
            }
            let parameter = parameter_named(effect, name, &entry.key)?;
            parameter.read_json(&entry.value).map(drop).map_err(|reason| entry.text.clone().error(reason))
        };
        let misfits = self.values.iter().filter_map(|entry| check(entry).err()).take(50);
        misfits.map(|problem| problem.into_warning().labelled("ignored, and kept in the file")).collect()
    }

    /// The file's text with `values` in it, less those that are null. All else that it holds is kept.
    pub fn text_with(&self, values: &Map<String, Value>) -> String {
        let comments = |name: Option<&String>, indent: &str| -> String {
            let comments = self.comments.get(&name.cloned()).into_iter().flatten();
            comments.flat_map(|comment| [indent, comment, "\n"]).collect()
        };
        let kept = self
            .values
            .iter()
            .filter(|(name, _)| !values.contains_key(*name))
            .map(|(name, entry)| (name, &entry.value));
        let line = |(name, value): (&String, &Value)| {
            format!("\n{}    {}: {}", comments(Some(name), "    "), Value::from(&**name), inline(value))
        };
        let lines: Vec<String> = values.iter().filter(|(_, value)| !value.is_null()).chain(kept).map(line).collect();
        let mut text = format!("{}{{\n  \"version\": {VERSION},\n", comments(None, ""));
        for Entry { key, value, .. } in &self.extras {
            let _ = writeln!(text, "  {}: {},", key.text(), inline(value));
        }
        text + "  \"values\": {" + &lines.join(",") + "\n  }\n}\n"
    }
}

/// One line for each value keeps diffs small.
fn inline(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}

fn syntax_error(place: Place, error: &jsonc_parser::errors::ParseError) -> Diagnostic {
    let before = place.file.text[..place.range.start].strip_suffix(',');
    let is_digit = |c: char| c.is_ascii_digit();
    let decimal_comma = before.is_some_and(|before| before.ends_with(is_digit)) && place.text().starts_with(is_digit);
    let problem = place.error(format!("not valid JSON: {}", crate::effect::plain(&error.kind().to_string())));
    if decimal_comma { problem.note("write numbers with a decimal point, not a comma") } else { problem }
}

pub(super) fn parameter_named<'a>(effect: &'a Effect, name: &str, place: &Place) -> Result<&'a Parameter, Diagnostic> {
    effect.parameters.get(name).ok_or_else(|| {
        let problem = place.clone().error(format!("the effect has no parameter `{name}`"));
        problem.suggest(name, effect.parameters.keys().chain(effect.slots.keys()).map(String::as_str))
    })
}
