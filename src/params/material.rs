//! Turns a Unity material into the values of a preset.

use serde_json::{Map, Value, json};

use super::assignment::spell_file;
use crate::diagnostic::Diagnostic;
use crate::dialect::Material;
use crate::effect::{Effect, Widget};

/// Returns the values that `effect` can take. The others are left over from other shaders, and are no mistake.
pub(super) fn values(material: &Material, effect: &Effect) -> Map<String, Value> {
    let mut values = Map::new();
    for (name, numbers) in &material.numbers {
        let Some(parameter) = effect.parameters.get(name) else { continue };
        let value = if let [single] = numbers[..] { json!(single) } else { json!(numbers) };
        values.extend(parameter.read_json(&value).ok().map(|fitted| (name.clone(), parameter.to_json(&fitted))));
    }
    // A keyword that no property sets has a toggle of its own name, or is a label of a drop-down.
    let is_on = |keyword: &String| material.keywords.contains(keyword);
    for (name, parameter) in &effect.parameters {
        let value = match &parameter.widget {
            Widget::Toggle if is_on(name) => Some(json!(true)),
            Widget::Choice(labels) => labels.iter().find(|label| is_on(label)).map(|label| json!(label)),
            _ => None,
        };
        if let Some(value) = value {
            values.entry(name).or_insert(value);
        }
    }
    for texture in &material.textures {
        if let (Some(slot), Some(path)) = (effect.slots.get(&texture.name), &texture.path) {
            values.insert(texture.name.clone(), spell_file(slot.kind, path, effect.folder()).into());
        }
    }
    values
}

/// Warns of each texture that `effect` has a slot for, and that was not found.
pub(super) fn missing_textures(material: &Material, effect: &Effect) -> Vec<Diagnostic> {
    let missing = material.textures.iter().filter(|it| it.path.is_none() && effect.slots.contains_key(&it.name));
    let warnings = missing.map(|texture| {
        let message = format!("`{}` keeps its default, since no image in the project has this GUID", texture.name);
        let advice = "an image needs its .meta file beside it. PSD files and Unity's own textures are not read";
        texture.guid.clone().warning(message).note(advice)
    });
    warnings.collect()
}
