//! This module carries a rename into presets, which hold parameters, slots, lights and labels by name.
//!
//! Only the key or the label is replaced, so a file keeps its comments and its layout.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::request::Rename;
use crate::analysis::answers::Edit;
use crate::analysis::index::Index;
use crate::analysis::mentions::{Meaning, is_same_place};
use crate::analysis::navigation::{backdrop_path, is_shared};
use crate::analysis::parameters::PARAMS;
use crate::diagnostic::Place;
use crate::files::{access, disk, json};
use crate::params::PresetFolder;
use crate::params::preset::Preset;
use crate::source::Source;
use crate::syntax::Definition;
use crate::syntax::token::leading_word;

const BACKDROP_PREFIX: &str = "backdrop.";

/// For each effect that is a backdrop, this lists those that lie directly over it.
pub struct Backdrops(HashMap<PathBuf, Vec<Layer>>);

#[derive(Clone)]
struct Layer {
    effect: PathBuf,
    has_lights: bool,
}

/// An effect whose presets hold values of the one that is renamed.
struct Holder {
    effect: PathBuf,
    /// This has one `backdrop.` for each layer between the two.
    prefix: String,
    /// The outermost file that has lights decides them for all.
    has_same_lights: bool,
}

impl Backdrops {
    pub fn among(effects: &[Source]) -> Self {
        let mut above: HashMap<PathBuf, Vec<Layer>> = HashMap::new();
        for source in effects.iter().filter(|source| source.root.text.contains("@over")) {
            let found = Index::with(source, |index| {
                let file = &index.outline.file;
                Some((backdrop_path(file.peek("over")?.only_argument().ok()?)?, file.peek("light").is_some()))
            });
            if let Ok(Some((backdrop, has_lights))) = found {
                let layer = Layer { effect: source.root.path.clone(), has_lights };
                above.entry(disk::identity(&backdrop)).or_default().push(layer);
            }
        }
        Self(above)
    }

    /// Returns the effect at `root` and all that lie over it, however indirectly.
    fn holders(&self, root: &Path) -> Vec<Holder> {
        let mut holders = vec![Holder { effect: root.to_owned(), prefix: String::new(), has_same_lights: true }];
        let mut seen = HashSet::from([disk::identity(root)]);
        let mut next = 0;
        while let Some(below) = holders.get(next) {
            let layers = self.0.get(&disk::identity(&below.effect)).into_iter().flatten();
            let above = layers.filter(|layer| seen.insert(disk::identity(&layer.effect))).map(|layer| Holder {
                effect: layer.effect.clone(),
                prefix: [BACKDROP_PREFIX, &below.prefix].concat(),
                has_same_lights: below.has_same_lights && !layer.has_lights,
            });
            holders.extend(above.collect::<Vec<_>>());
            next += 1;
        }
        holders
    }
}

/// `after` is the effect once its code has been renamed.
pub fn edits(rename: &Rename, after: &Index, backdrops: &Backdrops) -> Result<Vec<Edit>, String> {
    let mut edits = Vec::new();
    if may_be_in_presets(rename) {
        for holder in backdrops.holders(&rename.index.source.root.path) {
            for path in PresetFolder::of(&holder.effect).list() {
                edits.extend(edits_of_preset(rename, after, &holder, &path)?);
            }
        }
    }
    Ok(edits)
}

fn may_be_in_presets(rename: &Rename) -> bool {
    let index = rename.index;
    match *rename.meaning {
        Meaning::Code(Definition::Variable(it)) => {
            index.holder_of(it).is_some() || is_shared(index, rename.meaning) && index.has_own_key(it)
        }
        Meaning::Code(Definition::Declaration(_)) => false,
        _ => true,
    }
}

fn edits_of_preset(rename: &Rename, after: &Index, holder: &Holder, path: &Path) -> Result<Vec<Edit>, String> {
    let unreadable = |reason: String| format!("the preset `{}` cannot be read: {reason}", path.display());
    let file = rename.index.source.options.read(path, access::check_preset);
    let file = file.map_err(|error| unreadable(disk::reason(&error)))?;
    let preset = match Preset::parse(&file) {
        Ok(preset) => preset,
        Err(_) if !file.text.contains(rename.old()) && rename.old() != PARAMS => return Ok(Vec::new()),
        Err(problem) => return Err(unreadable(problem.message)),
    };
    let edit = |place: Place, text: &str| Edit { place, text: Value::from(text).to_string() };
    let mut edits = Vec::new();
    let mut kept = HashSet::new();
    let mut moved = Vec::new();
    for (key, values) in preset.entries().map(|(key, value)| (key, vec![value])).chain(preset.keyed_entries()) {
        let name = json::unquoted(key.text()).into_owned();
        let labels = values.into_iter().filter(|it| is_renamed_label(rename, name.strip_prefix(&holder.prefix), it));
        edits.extend(labels.map(|label| edit(label, rename.new)));
        match renamed_key(rename, after, holder, &name).filter(|new| *new != name) {
            Some(new) => {
                edits.push(edit(key, &new));
                moved.push(new);
            }
            None => _ = kept.insert(name),
        }
    }
    match moved.iter().find(|new| kept.contains(*new)) {
        Some(taken) => Err(format!("the preset `{}` already has a value called `{taken}`", path.display())),
        None => Ok(edits),
    }
}

fn is_renamed_label(rename: &Rename, parameter: Option<&str>, value: &Place) -> bool {
    let Meaning::Label(_, choice) = *rename.meaning else { return false };
    let Some(path) = parameter.and_then(|name| rename.index.parameter_path(name, None)) else { return false };
    let label = rename.index.label(choice, &json::unquoted(value.text()));
    path.parts.iter().map(|part| part.1).chain(path.implied).any(|variable| variable.name == choice.name)
        && value.text().starts_with('"')
        && matches!(label, Some(Meaning::Label(place, _)) if is_same_place(&place, rename.declared))
}

/// Spells a key as the renamed effect does. That may add or drop a `params.` too.
fn renamed_key(rename: &Rename, after: &Index, holder: &Holder, key: &str) -> Option<String> {
    let renamed = match *rename.meaning {
        Meaning::Code(definition) => definition.name(),
        Meaning::Light(_) if holder.has_same_lights => {
            let value = key.strip_prefix("light.")?.strip_prefix(rename.old())?.strip_prefix('.')?;
            return Some(format!("light.{}.{value}", rename.new));
        }
        _ => return None,
    };
    let name = key.strip_prefix(&holder.prefix)?;
    let path = rename.index.parameter_path(name, None)?;
    let mut full = name.to_owned();
    for (range, _) in path.parts.iter().rev().filter(|(_, variable)| variable.name == renamed) {
        full.replace_range(range.clone(), rename.new);
    }
    if let Some(params) = path.implied {
        full = format!("{}.{full}", if params.name == renamed { rename.new } else { PARAMS });
    }
    let member = full.strip_prefix(PARAMS).and_then(|rest| rest.strip_prefix('.'));
    Some([&holder.prefix, member.filter(|member| !after.is_taken(leading_word(member))).unwrap_or(&full)].concat())
}
