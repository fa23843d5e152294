//! This module turns the inputs that are numbers into GLSL uniforms, with the annotations that give them widgets.

use std::collections::HashSet;

use super::header::{Content, Node};
use crate::diagnostic::Diagnostic;
use crate::dialect::output::{prose, quoted};

/// A point without limits is in pixels, and its pad reaches this far.
const FARTHEST_PIXEL: f64 = 1920.0;
/// Converters list every number that an `int` may have. A list that is longer than this becomes a slider.
const LONGEST_MENU: usize = 256;

/// Holds the GLSL type of an input, and the annotations of its widget.
pub struct Uniform {
    pub ty: &'static str,
    pub annotations: String,
}

/// Returns the annotation for an input's `LABEL`, after its `DESCRIPTION`, which becomes the tooltip.
pub fn captions(input: &Node) -> String {
    let text = |key| input.get(key).map(|text| text.spelling().trim()).filter(|text| !text.is_empty());
    let label = text("LABEL").map(|label| format!("@label({})", quoted(label)));
    text("DESCRIPTION").map(prose).into_iter().chain(label).collect::<Vec<_>>().join(" ")
}

pub fn event() -> Uniform {
    Uniform { ty: "bool", annotations: "@button @default(false)".into() }
}

pub fn toggle(input: &Node) -> Result<Uniform, Diagnostic> {
    Ok(Uniform { ty: "bool", annotations: format!("@default({})", input.is_set("DEFAULT")?) })
}

pub fn float(input: &Node) -> Result<Uniform, Diagnostic> {
    Ok(Uniform { ty: "float", annotations: slider(input, |number| number)? })
}

pub fn long(input: &Node) -> Result<Uniform, Diagnostic> {
    let whole = |number: f64| f64::from(number as i32);
    let mut labels = input.list("LABELS")?;
    let mut listed = input.list("VALUES")?;
    // MadMapper's menus have their labels in `VALUES`, and send the index.
    if labels.is_empty() && listed.iter().any(|value| value.number().is_err()) {
        labels = std::mem::take(&mut listed);
    }
    let mut values = listed.iter().map(|value| value.number().map(whole)).collect::<Result<Vec<_>, _>>()?;
    if values.is_empty() {
        values = (0..labels.len()).map(|index| index as f64).collect();
    }
    let annotations = match values[..] {
        [] => slider(input, whole)?,
        [first, ..] if values.len() > LONGEST_MENU => {
            let ends = [f64::min, f64::max].map(|pick| values.iter().copied().fold(first, pick));
            format!("{}@default({})", range(ends), input.number_at("DEFAULT")?.map_or(first, whole))
        }
        _ => menu(input, labels, &values)?,
    };
    Ok(Uniform { ty: "int", annotations })
}

/// `round` makes a number one of the input's type.
fn slider(input: &Node, round: fn(f64) -> f64) -> Result<String, Diagnostic> {
    let given = input.number_at("DEFAULT")?;
    let (ends, default) = match (input.number_at("MIN")?, input.number_at("MAX")?) {
        (Some(least), Some(greatest)) if least <= greatest => {
            ([least, greatest], given.unwrap_or(least.midpoint(greatest)).clamp(least, greatest))
        }
        (Some(greatest), Some(least)) => ([least, greatest], given.unwrap_or(least.midpoint(greatest))),
        // A limit that is left out lies at 0 or 1, unless the default needs more room.
        (least, greatest) => {
            let default = given.unwrap_or(0.5);
            let least = least.unwrap_or((2.0 * default).min(0.0));
            ([least, greatest.unwrap_or(if default > 1.0 { 2.0 * default } else { 1.0 })], default)
        }
    };
    Ok(format!("{}@default({})", range(ends.map(round)), round(default)))
}

/// Limits that leave no room give no range.
fn range([least, greatest]: [f64; 2]) -> String {
    if least < greatest { format!("@range({least}, {greatest}) ") } else { String::new() }
}

fn menu(input: &Node, given: &[Node], values: &[f64]) -> Result<String, Diagnostic> {
    let mut taken = HashSet::new();
    let mut labels = Vec::new();
    for (index, value) in values.iter().enumerate() {
        let text = given.get(index).map(|label| label.spelling().trim()).filter(|text| !text.is_empty());
        let mut text = text.map_or_else(|| value.to_string(), str::to_owned);
        // A preset holds the label, so no two may be the same.
        while !taken.insert(quoted(&text)) {
            text += &format!(" ({})", index + 1);
        }
        labels.push(quoted(&text));
    }
    let default = input.number_at("DEFAULT").unwrap_or_default();
    let named =
        || given.iter().position(|label| input.get("DEFAULT").is_some_and(|it| it.spelling() == label.spelling()));
    let chosen = values.iter().position(|&value| Some(value) == default).or_else(named);
    let chosen = chosen.and_then(|index| labels.get(index)).unwrap_or(&labels[0]);
    let counts_up = values.iter().enumerate().all(|(index, &value)| value == index as f64);
    let values = if counts_up { String::new() } else { format!(", values = ({})", spelled(values)) };
    Ok(format!("@choice({}{values}) @default({chosen})", labels.join(", ")))
}

pub fn point(input: &Node) -> Result<Uniform, Diagnostic> {
    let default = vector(input, "DEFAULT", [0.0; 2])?.unwrap_or_default();
    let [x, y] = default;
    let is_share = default.iter().all(|number| number.abs() <= 1.0) && default != [0.0; 2];
    let least = vector(input, "MIN", [0.0; 2])?.unwrap_or([x.min(0.0), y.min(0.0)]);
    let greatest = vector(input, "MAX", [0.0; 2])?.unwrap_or([if is_share { 1.0 } else { FARTHEST_PIXEL }; 2]);
    let range = range([least[0].min(least[1]), greatest[0].max(greatest[1])]);
    Ok(Uniform { ty: "vec2", annotations: format!("@pad(y_up) {range}@default({x}, {y})") })
}

pub fn color(input: &Node) -> Result<Uniform, Diagnostic> {
    let default = vector(input, "DEFAULT", [0.0, 0.0, 0.0, 1.0])?.unwrap_or([1.0; 4]);
    Ok(Uniform { ty: "vec4", annotations: format!("@color @default({})", spelled(&default)) })
}

/// Reads a list of numbers over the first of `components`. One number stands for all but a colour's alpha.
fn vector<const N: usize>(input: &Node, key: &str, mut components: [f64; N]) -> Result<Option<[f64; N]>, Diagnostic> {
    let Some(given) = input.get(key) else { return Ok(None) };
    if let Content::List(items) = &given.content {
        for (component, item) in components.iter_mut().zip(items) {
            *component = item.number()?;
        }
    } else {
        let number = given.number().map_err(|_| given.error(format!("expected a list of {N} numbers")))?;
        components[..N.min(3)].fill(number);
    }
    Ok(Some(components))
}

fn spelled(numbers: &[f64]) -> String {
    numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(", ")
}
