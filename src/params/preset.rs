//! Reads and writes preset files. A preset keeps its file's text and knows where each value is in it.

mod keyframes;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::assignment::parameter_named;
use super::keys::list::KeyLists;
use super::keys::text::WrittenKeys;
use super::material;
use crate::diagnostic::{Diagnostic, File, Place};
use crate::dialect::Material;
use crate::effect::{BACKDROP, Effect, Ramp};
use crate::files::json::{self, Member};
use crate::files::{access, disk, number};
use crate::source::Options;

/// This release reads no newer version of the format. It writes version 1 unless a file needs more.
pub const VERSION: u64 = 2;
/// The largest value is a gradient with every stop that it may have, counted with its commas and brackets.
const MAX_TOKENS: usize = 12 * Ramp::MAX_STOPS + 8;
/// This many values are read whatever their names, so that they are at hand before there is an effect.
const ALWAYS_READ: usize = 10_000;
const MAX_MISFITS: usize = 50;

type CommentRanges = Vec<Range<usize>>;

#[derive(Debug)]
pub struct Preset {
    file: Arc<File>,
    /// The object that holds the values starts at this offset.
    start: usize,
    /// These are in the file's order. A key may be given again, and the last counts.
    entries: Vec<Member>,
    /// This tells for each entry whether a later one has its key.
    overruled: Vec<bool>,
    /// These are the top-level keys other than `version`, `values` and, from version 2, `keys`.
    extras: Vec<Member>,
    keys: WrittenKeys,
    /// A Unity material has this in place of all the rest.
    material: Option<Material>,
}

impl Default for Preset {
    fn default() -> Self {
        Self {
            file: File::new("", ""),
            start: 0,
            entries: Vec::new(),
            overruled: Vec::new(),
            extras: Vec::new(),
            keys: WrittenKeys::default(),
            material: None,
        }
    }
}

impl Preset {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        Self::open(path, &Options::default())
    }

    /// Reads the file, or its unsaved text if `options` has one.
    pub fn open(path: &Path, options: &Options) -> Result<Self, Diagnostic> {
        let file = options.read(path, access::check_preset);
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
        if Material::is_named(&file.path) {
            return Ok(Self { material: Some(Material::open(file)?), ..Self::default() });
        }
        json::validate(file)?;
        let shape = "a preset looks like {\"version\": 1, \"values\": {\"speed\": 2.5}}";
        let Some(start) = json::root_object(&file.text) else {
            return Err(file.place(0..1).error("a preset must be a JSON object").note(shape));
        };
        let mut preset = Self { file: file.clone(), start, ..Self::default() };
        let mut top: Vec<Member> = json::members(&file.text, start).collect();
        let versions: Vec<Member> = top.extract_if(.., |member| preset.name(member) == "version").collect();
        for version in &versions {
            let place = file.place(version.value.clone());
            let value = preset.value(version);
            if value.as_f64().is_some_and(|number| number > VERSION as f64) {
                let message = format!("this preset has version {value}, but this shaderlive reads up to {VERSION}");
                return Err(place.error(message).note("update shaderlive; the file is left as it is"));
            } else if !matches!(value.as_f64(), Some(1.0 | 2.0)) {
                let message = format!("`version` must be the number 1 or {VERSION}{}", number::advice(place.text()));
                return Err(place.error(message).note(shape));
            }
        }
        if versions.last().is_some_and(|version| preset.value(version).as_f64() != Some(1.0)) {
            let mut found: Vec<Member> = top.extract_if(.., |member| preset.name(member) == "keys").collect();
            if let Some(second) = found.get(1) {
                return Err(file.place(second.key.clone()).error("a preset may have `keys` only once"));
            } else if let Some(keys) = found.pop() {
                preset.keys = WrittenKeys::parse(file, keys.value, read_value)?;
            }
        }
        let wrapper = top.iter().find(|member| preset.name(member) == "values");
        if let Some(wrapper) = wrapper.filter(|wrapper| preset.is_object(wrapper) || !versions.is_empty()) {
            preset.start = wrapper.value.start;
            let wrappers: Vec<Member> = top.extract_if(.., |member| preset.name(member) == "values").collect();
            for wrapper in wrappers {
                if !preset.is_object(&wrapper) {
                    return Err(file.place(wrapper.value).error("`values` must be an object").note(shape));
                }
                preset.entries.extend(json::members(&file.text, wrapper.value.start));
            }
            preset.extras = top;
        } else {
            preset.entries = top;
        }
        let mut later = HashSet::new();
        let mut overruled: Vec<bool> =
            preset.entries.iter().rev().map(|entry| !later.insert(preset.name(entry))).collect();
        overruled.reverse();
        drop(later);
        Ok(Self { overruled, ..preset })
    }

    fn name(&self, member: &Member) -> Cow<'_, str> {
        json::unquoted(&self.file.text[member.key.clone()])
    }

    fn value(&self, member: &Member) -> Value {
        read_value(&self.file.text[member.value.clone()])
    }

    fn is_object(&self, member: &Member) -> bool {
        self.file.text[member.value.clone()].starts_with('{')
    }

    /// Returns the values that `effect` can use, and as many others as any real preset has.
    pub fn values(&self, effect: Option<&Effect>) -> Map<String, Value> {
        if let Some((material, effect)) = self.material.as_ref().zip(effect) {
            return material::values(material, effect);
        }
        let has = |effect: &Effect, name: &str| effect.parameter(name).is_some() || effect.slots.contains_key(name);
        let mut values = Map::new();
        for (entry, _) in self.entries.iter().zip(&self.overruled).filter(|(_, is_overruled)| !**is_overruled) {
            let name = self.name(entry);
            if values.len() < ALWAYS_READ || name == BACKDROP || effect.is_some_and(|effect| has(effect, &name)) {
                values.insert(name.into_owned(), self.value(entry));
            }
        }
        values
    }

    /// Returns where each key, with its quotes, and its value are written.
    pub fn entries(&self) -> impl Iterator<Item = (Place, Place)> {
        self.entries.iter().map(|entry| (self.file.place(entry.key.clone()), self.file.place(entry.value.clone())))
    }

    /// Returns where each name that has a value or keyframes is written, with its quotes.
    pub(super) fn name_places(&self) -> impl Iterator<Item = Place> {
        self.entries().map(|(name, _)| name).chain(self.keyed_entries().map(|(name, _)| name))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        self.name_places().map(|place| json::unquoted(place.text()).into_owned())
    }

    /// Returns where the value of `name` is written.
    pub fn place_of(&self, name: &str) -> Option<Place> {
        self.entries.iter().rfind(|entry| self.name(entry) == name).map(|entry| self.file.place(entry.value.clone()))
    }

    /// Warns of each key that `effect` lacks or cannot take, or that a later one overrules. A keyframe that it
    /// cannot take is an error.
    pub fn misfits(&self, effect: &Effect) -> Vec<Diagnostic> {
        self.misfits_over(effect, false)
    }

    /// Once the backdrop is swapped, here or by the user, the keys that the old one brought are no mistake.
    pub(super) fn misfits_over(&self, effect: &Effect, has_other_backdrop: bool) -> Vec<Diagnostic> {
        if let Some(material) = &self.material {
            return material::missing_textures(material, effect);
        }
        let has_other_backdrop = has_other_backdrop || self.place_of(BACKDROP).is_some();
        let is_left_over = |name: &str| {
            let of_backdrop = ["backdrop.", "camera.", "light.", "sky."].iter().any(|start| name.starts_with(start));
            has_other_backdrop && of_backdrop && !effect.parameters.contains_key(name)
        };
        let check = |entry: &Member, is_overruled: bool| {
            let name = self.name(entry);
            let key = self.file.place(entry.key.clone());
            let text = self.file.place(entry.value.clone());
            if is_left_over(&name) {
                return Ok(());
            } else if is_overruled {
                return Err(key.error(format!("`{name}` is given again further on")));
            } else if effect.slots.contains_key(&*name) {
                let misfit = || text.error(format!("`{name}` must be a file's name"));
                return self.value(entry).as_str().map(drop).ok_or_else(misfit);
            }
            let parameter = parameter_named(effect, &name, &key)?;
            let misfit = |reason: String| text.clone().error(reason + number::advice(text.text()));
            parameter.read_json(&self.value(entry)).map(drop).map_err(misfit)
        };
        let entries = self.entries.iter().zip(&self.overruled);
        let misfits = entries.filter_map(|(entry, &is_overruled)| check(entry, is_overruled).err());
        let misfits = misfits.map(|problem| problem.into_warning().labelled("ignored, and kept in the file"));
        let mut of_keys: Vec<Diagnostic> = self.key_misfits(effect, is_left_over).collect();
        of_keys.sort_by_key(|problem| problem.severity);
        of_keys.into_iter().chain(misfits).take(MAX_MISFITS).collect()
    }

    /// Returns the comments that belong to no value, and by an entry's index, those that stand above, beside or
    /// inside it.
    fn comments(&self) -> (CommentRanges, HashMap<usize, CommentRanges>) {
        let mut heading = Vec::new();
        let mut by_entry: HashMap<usize, Vec<_>> = HashMap::new();
        for comment in json::comments(&self.file.text) {
            let around = |members: &[Member]| {
                let index = members.partition_point(|member| member.value.end <= comment.start);
                members.get(index).is_some_and(|member| member.value.start < comment.start).then_some(index)
            };
            if around(&self.extras).is_some() || self.keys.range.contains(&comment.start) {
                continue;
            }
            let line = self.file.line_at(comment.start);
            let owner = around(&self.entries)
                .unwrap_or_else(|| self.entries.partition_point(|entry| self.file.line_at(entry.value.end) < line));
            if owner < self.entries.len() && comment.start > self.start {
                by_entry.entry(owner).or_default().push(comment);
            } else {
                heading.push(comment);
            }
        }
        (heading, by_entry)
    }

    /// Returns the file's text with `values` in it, less those that are null. All else that it holds is kept.
    pub fn text_with(&self, values: &Map<String, Value>) -> String {
        self.text_with_keys(values, &KeyLists::new())
    }

    /// Works like [`Self::text_with`], and also replaces these lists of keyframes.
    pub fn text_with_keys(&self, values: &Map<String, Value>, keys: &KeyLists) -> String {
        let text = |range: &Range<usize>| &self.file.text[range.clone()];
        // A value is kept as the user wrote it, since not every number survives being read.
        let spelled = |member: &Member| format!("{}: {}", text(&member.key), text(&member.value));
        let (mut heading, by_entry) = self.comments();
        let comments_of = |index: &usize| by_entry.get(index).into_iter().flatten();
        let mut members = String::new();
        // `index` is the entry that the member is or replaces, and `new` is its text if it replaces one.
        let mut add = |index: Option<usize>, new: Option<String>| {
            let kept = index.filter(|_| new.is_none()).map(|index| &self.entries[index]);
            let is_outside = |comment: &&Range<usize>| kept.is_none_or(|entry| !entry.value.contains(&comment.start));
            members += if members.is_empty() { "" } else { "," };
            members.extend(
                index.iter().flat_map(comments_of).filter(is_outside).flat_map(|comment| ["\n    ", text(comment)]),
            );
            members.extend(["\n    ", &new.or(kept.map(spelled)).unwrap_or_default()]);
        };

        let mut replaced: HashMap<Cow<str>, Vec<usize>> = HashMap::new();
        let mut others = Vec::new();
        for (index, name) in self.entries.iter().map(|entry| self.name(entry)).enumerate() {
            if values.contains_key(&*name) { replaced.entry(name).or_default().push(index) } else { others.push(index) }
        }
        for (name, value) in values {
            let mut indices = replaced.remove(name.as_str()).unwrap_or_default();
            if value.is_null() {
                // The overruled entries go too, since one of them would count otherwise.
                heading.extend(indices.iter().flat_map(comments_of).cloned());
            } else {
                let last = indices.pop();
                for overruled in indices {
                    add(Some(overruled), None);
                }
                add(last, Some(format!("{}: {}", Value::from(&**name), json::inline(value))));
            }
        }
        for index in others {
            add(Some(index), None);
        }

        let (lists, loose_comments) = self.keys.text_with(&self.file.text, keys);
        let heading: String = heading.iter().map(text).chain(loose_comments).flat_map(|it| [it, "\n"]).collect();
        let extras: String = self.extras.iter().map(|member| format!("  {},\n", spelled(member))).collect();
        // Only a gradient or a curve is an object.
        let version = if lists.is_empty() && !values.values().any(Value::is_object) { 1 } else { VERSION };
        let keys = match lists.join(",\n    ") {
            none if none.is_empty() => none,
            lists => format!(",\n  \"keys\": {{\n    {lists}\n  }}"),
        };
        let whole =
            format!("{heading}{{\n  \"version\": {version},\n{extras}  \"values\": {{{members}\n  }}{keys}\n}}\n");
        if self.file.text.contains("\r\n") { whole.lines().flat_map(|line| [line, "\r\n"]).collect() } else { whole }
    }
}

/// A value that is too large for any parameter is given as an empty object, which fits none either.
fn read_value(text: &str) -> Value {
    json::small_value(text, MAX_TOKENS).unwrap_or_else(|| Map::new().into())
}
