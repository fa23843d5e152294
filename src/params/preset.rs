//! The preset file format.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use jsonc_parser::ast;
use serde_json::{Map, Value};

use crate::diagnostic::{Diagnostic, File, Place};
use crate::effect::{BACKDROP, Effect, Parameter};
use crate::source::{access, disk, json, number};

/// The format that this release writes, and the newest that it reads.
pub const VERSION: u64 = 1;

#[derive(Debug)]
struct Entry {
    key: Place,
    text: Place,
    value: Value,
    /// Those that stand above or beside it.
    comments: Vec<Place>,
}

impl Entry {
    /// As the user wrote it, since not every number survives being read.
    fn spelled(&self) -> String {
        format!("{}: {}", self.key.text(), self.text.text())
    }

    /// Less those that [`Self::spelled`] has.
    fn outer_comments(&self) -> impl Iterator<Item = &Place> {
        self.comments.iter().filter(|comment| !self.text.range.contains(&comment.range.start))
    }
}

#[derive(Debug, Default)]
pub struct Preset {
    /// More than one for a key that is given again. The last counts.
    values: IndexMap<String, Vec<Entry>>,
    /// Top-level keys other than `version` and `values`.
    extras: Vec<Entry>,
    /// Those that belong to no value.
    comments: Vec<Place>,
    has_crlf: bool,
}

impl Preset {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let file = disk::read(path).and_then(|file| access::check_preset(&file).map(|()| file));
        Self::parse(&file.map_err(|error| disk::failure("read", path, &error))?)
    }

    /// Fails for a file that would lose anything by being written again.
    pub(super) fn to_overwrite(path: &Path, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let file = File::new(path, disk::decode(bytes));
        let preset = if disk::encode_like(bytes, &file.text) == bytes {
            Self::parse(&file)
        } else {
            Err(Place::whole(path).error(format!("`{}` is not UTF-8 or UTF-16 text", path.display())))
        };
        preset.map_err(|problem| problem.note("so it was not overwritten"))
    }

    pub fn parse(file: &Arc<File>) -> Result<Self, Diagnostic> {
        let parsed = json::parse(file)?;
        let shape = "a preset looks like {\"version\": 1, \"values\": {\"speed\": 2.5}}";
        let Some(ast::Value::Object(root)) = parsed.value else {
            return Err(file.place(0..1).error("a preset must be a JSON object").note(shape));
        };
        let entry = |property: &ast::ObjectProp| Entry {
            key: json::place(file, &property.name),
            text: json::place(file, &property.value),
            value: property.value.clone().into(),
            comments: Vec::new(),
        };
        let called = |name| root.properties.iter().filter(move |property| property.name.as_str() == name).map(entry);
        for Entry { text, value, .. } in called("version") {
            if value.as_f64().is_some_and(|number| number > VERSION as f64) {
                let message = format!("this preset has version {value}, but this shaderlive reads up to {VERSION}");
                return Err(text.error(message).note("update shaderlive; the file is left as it is"));
            } else if value.as_f64() != Some(VERSION as f64) {
                let message = format!("`version` must be the number {VERSION}{}", number::advice(text.text()));
                return Err(text.error(message).note(shape));
            }
        }
        let is_wrapped = root.get_object("values").is_some() || root.get("version").and(root.get("values")).is_some();
        let mut preset = Self { has_crlf: file.text.contains("\r\n"), ..Self::default() };
        let mut values = Vec::new();
        for property in &root.properties {
            match (property.name.as_str(), &property.value) {
                ("version", _) => {}
                _ if !is_wrapped => values.push(property),
                ("values", ast::Value::Object(own)) => values.extend(&own.properties),
                ("values", other) => {
                    return Err(json::place(file, other).error("`values` must be an object").note(shape));
                }
                _ => preset.extras.push(entry(property)),
            }
        }
        let mut entries: Vec<Entry> = values.iter().copied().map(entry).collect();
        let last_lines: Vec<usize> = entries.iter().map(|entry| file.line_at(entry.text.range.end)).collect();
        let first_value = root.get_object("values").unwrap_or(&root).range.start;
        let tokens = parsed.tokens.into_iter().flatten().map(|token| json::place(file, &token.range));
        for comment in tokens.filter(|token| token.text().starts_with('/')) {
            let start = comment.range.start;
            let around = |entries: &[Entry]| {
                let index = entries.partition_point(|entry| entry.text.range.end <= start);
                entries.get(index).is_some_and(|entry| entry.text.range.start < start).then_some(index)
            };
            let owner = around(&entries).unwrap_or_else(|| last_lines.partition_point(|&line| line < comment.line()));
            match entries.get_mut(owner).filter(|_| start > first_value) {
                _ if around(&preset.extras).is_some() => {}
                Some(entry) => entry.comments.push(comment),
                None => preset.comments.push(comment),
            }
        }
        for (property, entry) in values.into_iter().zip(entries) {
            preset.values.entry(property.name.as_str().to_owned()).or_default().push(entry);
        }
        Ok(preset)
    }

    pub fn values(&self) -> Map<String, Value> {
        self.values.iter().filter_map(|(name, entries)| Some((name.clone(), entries.last()?.value.clone()))).collect()
    }

    /// Where the value of `name` is written.
    pub fn place_of(&self, name: &str) -> Option<&Place> {
        Some(&self.values.get(name)?.last()?.text)
    }

    /// A warning for each key that `effect` lacks or cannot take, or that a later one overrules.
    pub fn misfits(&self, effect: &Effect) -> Vec<Diagnostic> {
        self.misfits_over(effect, false)
    }

    /// Once the backdrop is swapped, here or by the user, the keys that the old one brought are no mistake.
    pub(super) fn misfits_over(&self, effect: &Effect, is_swapped: bool) -> Vec<Diagnostic> {
        let is_swapped = is_swapped || self.values.contains_key(BACKDROP);
        let is_left_over = |name: &str| {
            let of_backdrop = ["backdrop.", "camera.", "light.", "sky."].iter().any(|start| name.starts_with(start));
            is_swapped && of_backdrop && !effect.parameters.contains_key(name)
        };
        let check = |name: &String, entry: &Entry, is_last: bool| {
            if !is_last {
                return Err(entry.key.clone().error(format!("`{name}` is given again further on")));
            } else if effect.slots.contains_key(name) {
                let misfit = || entry.text.clone().error(format!("`{name}` must be a file's name"));
                return entry.value.as_str().map(drop).ok_or_else(misfit);
            }
            let parameter = parameter_named(effect, name, &entry.key)?;
            parameter.read_json(&entry.value).map(drop).map_err(|_| parameter.misfit(&entry.text))
        };
        let misfits = self.values.iter().filter(|(name, _)| !is_left_over(name)).flat_map(|(name, entries)| {
            (1..).zip(entries).filter_map(move |(count, entry)| check(name, entry, count == entries.len()).err())
        });
        misfits.take(50).map(|problem| problem.into_warning().labelled("ignored, and kept in the file")).collect()
    }

    /// The file's text with `values` in it, less those that are null. All else that it holds is kept.
    pub fn text_with(&self, values: &Map<String, Value>) -> String {
        fn member<'a>(comments: impl Iterator<Item = &'a Place>, text: String) -> String {
            comments.flat_map(|comment| ["\n    ", comment.text()]).chain(["\n    ", &text]).collect()
        }
        let kept = |entry: &Entry| member(entry.outer_comments(), entry.spelled());
        let (mut heading, mut members): (Vec<&Place>, _) = (self.comments.iter().collect(), Vec::new());
        for (name, value) in values {
            let (last, overruled) = self.values.get(name).and_then(|entries| entries.split_last()).unzip();
            let (comments, overruled) = (last.into_iter().flat_map(|it| &it.comments), overruled.unwrap_or_default());
            if value.is_null() {
                // Left in the file, an overruled one would count.
                heading.extend(overruled.iter().flat_map(|entry| &entry.comments).chain(comments));
            } else {
                members.extend(overruled.iter().map(kept));
                members.push(member(comments, format!("{}: {}", Value::from(&**name), inline(value))));
            }
        }
        let others = self.values.iter().filter(|(name, _)| !values.contains_key(*name));
        members.extend(others.flat_map(|(_, entries)| entries).map(kept));
        let heading: String = heading.iter().flat_map(|comment| [comment.text(), "\n"]).collect();
        let extras: String = self.extras.iter().map(|entry| format!("  {},\n", entry.spelled())).collect();
        let members = members.join(",");
        let text = format!("{heading}{{\n  \"version\": {VERSION},\n{extras}  \"values\": {{{members}\n  }}\n}}\n");
        if self.has_crlf { text.lines().flat_map(|line| [line, "\r\n"]).collect() } else { text }
    }
}

/// One line for each value keeps diffs small.
fn inline(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}

pub(super) fn parameter_named<'a>(effect: &'a Effect, name: &str, place: &Place) -> Result<&'a Parameter, Diagnostic> {
    effect.parameters.get(name).ok_or_else(|| {
        let problem = place.clone().error(format!("the effect has no parameter `{name}`"));
        problem.suggest(name, effect.parameters.keys().chain(effect.slots.keys()).map(String::as_str))
    })
}
