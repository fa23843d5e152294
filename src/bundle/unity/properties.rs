//! This module makes a shader's Properties of the parameters and textures that its passes use.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use indexmap::{IndexMap, IndexSet};

use crate::bundle::images::TextureImage;
use crate::dialect::{prose, quoted};
use crate::effect::{Effect, Parameter, Scalar, Widget};
use crate::params::Values;

const MAX_PROPERTIES: usize = 1024;
/// Unity's drop-down takes no more entries than this.
const LONGEST_ENUM: usize = 7;
/// Unity fills these itself, or the export does.
const TAKEN: &str = "_Time _SinTime _CosTime _TimeParameters _ScreenParams _ScreenSize _ScaledScreenParams _ProjectionParams
    _ZBufferParams _WorldSpaceCameraPos _WorldSpaceLightPos0 _LightColor0 _LightTexture0 _LightTextureB0 _LightDirection
    _LightPosition _LightPositionRange _LightShadowData _LightProjectionParams _LightSplitsNear _LightSplitsFar _SpecColor
    _MainLightColor _MainLightPosition _ShadowBias _ShadowMapTexture _ShadowOffsets _SubtractiveShadowColor _GrabTexture
    _CameraOpaqueTexture _CameraDepthTexture _GlobalMipBias _GlossyEnvironmentColor _AdditionalLightsCount";

pub struct Property {
    pub name: String,
    /// These stand before the name, in their brackets.
    pub attributes: String,
    pub label: String,
    pub kind: String,
    pub default: String,
    /// This follows it in a comment, which shaderlive reads when it opens the shader.
    pub notes: String,
    /// The code declares it so. One that only sets render state has no declaration.
    pub declaration: String,
    pub section: Option<String>,
    /// The properties are listed by this.
    pub rank: usize,
    pub image: Option<TextureImage>,
}

impl Property {
    pub fn new(name: &str, label: &str, kind: &str, default: impl ToString) -> Self {
        let ty = match kind {
            "2D" => "Texture2D",
            "Color" | "Vector" => "float4",
            _ => "float",
        };
        Self {
            name: name.into(),
            attributes: String::new(),
            label: label.into(),
            kind: kind.into(),
            default: default.to_string(),
            notes: String::new(),
            declaration: format!("{ty} {name};"),
            section: None,
            rank: 0,
            image: None,
        }
    }

    pub fn with(self, attributes: &str) -> Self {
        Self { attributes: self.attributes + attributes, ..self }
    }
}

pub struct Properties<'a> {
    effect: &'a Effect,
    values: &'a Values,
    /// Each is known by what it stands for.
    all: IndexMap<String, Property>,
    taken: HashSet<String>,
}

/// Returns the words of a name, as in `Waves 2 height`.
pub fn label_of(name: &str) -> String {
    let words: Vec<_> = name.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    capitalized(&words.join(" "))
}

fn capitalized(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

/// An attribute's arguments can hold little more than words.
fn attribute_text(text: &str) -> String {
    let words: Vec<_> = text.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

/// ShaderLab reads no exponents.
pub fn number(number: f64) -> String {
    (number as f32).to_string()
}

fn tuple(numbers: &[f64], filler: f64) -> String {
    let numbers: Vec<_> = numbers.iter().copied().chain([filler; 4]).take(4).map(number).collect();
    format!("({})", numbers.join(", "))
}

impl<'a> Properties<'a> {
    /// No parameter gets one of the `reserved` names.
    pub fn new(effect: &'a Effect, values: &'a Values, reserved: &str) -> Self {
        let taken = TAKEN.split_whitespace().chain(reserved.split_whitespace()).map(String::from).collect();
        Self { effect, values, all: IndexMap::new(), taken }
    }

    /// Returns the name of the property for `key`. A new one is made by `make`, which gets a free name like `wanted`.
    pub fn get_or(&mut self, key: &str, wanted: &str, make: impl FnOnce(&str) -> Property) -> Result<String> {
        if !self.all.contains_key(key) {
            ensure!(self.all.len() < MAX_PROPERTIES, "more than {MAX_PROPERTIES} properties");
            let stem: String = attribute_text(wanted).split(' ').map(capitalized).collect();
            let stem = if stem.starts_with(char::is_alphabetic) { format!("_{stem}") } else { format!("_Value{stem}") };
            let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}{number}")));
            let name = names.find(|name| !self.taken.contains(name)).unwrap_or_default();
            self.add(key, make(&name));
        }
        Ok(self.all[key].name.clone())
    }

    pub fn add(&mut self, key: &str, property: Property) {
        self.taken.insert(property.name.clone());
        self.all.insert(key.into(), property);
    }

    /// Gives a property the label, the tooltip and the place of a parameter.
    pub fn describing(effect: &Effect, parameter: &Parameter, property: Property) -> Property {
        let hidden = if parameter.hidden { "[HideInInspector] " } else { "" };
        Property {
            notes: format!("{} {}", prose(&parameter.tooltip), property.notes).trim().into(),
            section: parameter.groups.first().map(|group| attribute_text(group)).filter(|title| !title.is_empty()),
            rank: 1 + effect.parameters.get_index_of(&parameter.name).unwrap_or(0),
            ..property.with(hidden)
        }
    }

    /// Returns the code for a parameter's value as the shader gets it, in floats.
    pub fn value(&mut self, parameter: &Parameter) -> Result<String> {
        let Self { effect, values, .. } = *self;
        let shape = parameter.shape;
        let label = parameter.caption.as_deref().map_or_else(|| label_of(&parameter.name), String::from);
        let swizzle = ["", "", ".xy", ".xyz", ""][shape.rows];
        if shape.columns > 1 {
            let mut columns = Vec::new();
            for (index, column) in values.of(parameter).chunks(shape.rows).enumerate() {
                let key = format!("{} column {index}", parameter.name);
                let make =
                    |name: &str| Property::new(name, &format!("{label}, column {index}"), "Vector", tuple(column, 0.0));
                columns
                    .push(self.get_or(&key, &key, |name| Self::describing(effect, parameter, make(name)))? + swizzle);
            }
            return Ok(format!("float{}x{}({})", shape.columns, shape.rows, columns.join(", ")));
        }
        let make =
            |name: &str| Self::describing(effect, parameter, property_for(effect, values, parameter, name, &label));
        let name = self.get_or(&parameter.name, &parameter.name, make)?;
        Ok(match parameter.widget {
            Widget::Color { hdr } => {
                let color = if hdr { name } else { format!("FromUnityColor({name})") };
                color + if shape.rows == 3 { ".rgb" } else { "" }
            }
            Widget::Angle => format!("radians({name})"),
            Widget::Direction => format!("normalize({name}.xyz)"),
            _ => name + swizzle,
        })
    }

    /// Takes them all out, in the order of the effect's panel.
    pub fn take(&mut self) -> Vec<Property> {
        let mut all: Vec<_> = std::mem::take(&mut self.all).into_values().collect();
        all.sort_by_key(|property| property.rank);
        // A header lasts until the next one, so each section stays together, and what has none comes first.
        let sections: IndexSet<_> = all.iter().filter_map(|property| property.section.clone()).collect();
        all.sort_by_key(|property| property.section.as_ref().and_then(|title| sections.get_index_of(title)));
        all
    }
}

fn property_for(effect: &Effect, values: &Values, parameter: &Parameter, name: &str, label: &str) -> Property {
    let shown = values.of(parameter);
    let given = parameter.to_shader(shown, effect.linear);
    let float = |default: f64| Property::new(name, label, "Float", number(default));
    let range = parameter.range.as_ref().map(|ends| ends.each_ref().map(|end| values.operand(end)));
    match (&parameter.widget, range) {
        // Unity hands such a colour to the shader as it is.
        (Widget::Color { hdr: true }, _) => {
            let notes =
                if effect.linear { format!("@default({})", parameter.to_arguments(shown)) } else { String::new() };
            Property { notes, ..Property::new(name, label, "Color", tuple(&given, 1.0)).with("[HDR] ") }
        }
        (Widget::Color { .. }, _) => Property::new(name, label, "Color", tuple(shown, 1.0)),
        _ if shown.len() > 1 => Property::new(name, label, "Vector", tuple(shown, 0.0)),
        (Widget::Choice(choices), _) => {
            let entries: Vec<_> =
                choices.iter().map(|label| attribute_text(label)).zip(choices.values.iter()).collect();
            let fits = |(label, value): &(String, &f64)| {
                label.starts_with(char::is_alphabetic) && value.fract() == 0.0 && **value >= 0.0
            };
            if entries.len() > LONGEST_ENUM || !entries.iter().all(fits) {
                let listed: Vec<_> = choices
                    .iter()
                    .zip(choices.values.iter())
                    .map(|(label, value)| format!("{value}: {label}"))
                    .collect();
                return Property { notes: prose(&listed.join(", ")), ..float(given[0]) };
            }
            let entries: Vec<_> =
                entries.iter().map(|(label, value)| format!("{}, {value}", capitalized(label))).collect();
            float(given[0]).with(&format!("[Enum({})] ", entries.join(", ")))
        }
        (Widget::Toggle | Widget::Button, _) => float(shown[0]).with("[ToggleUI] "),
        (_, Some([least, greatest])) => {
            let kind = format!("Range({}, {})", number(least), number(greatest));
            let slider = match parameter.shape.scalar {
                Scalar::I32 | Scalar::U32 => "[IntRange] ",
                _ if parameter.logarithmic => "[PowerSlider(3)] ",
                _ => "",
            };
            Property::new(name, label, &kind, number(shown[0])).with(slider)
        }
        (_, None) => float(shown[0]),
    }
}

/// Returns the lines inside `Properties`.
pub fn block(properties: &[Property]) -> String {
    let mut text = String::new();
    let mut section = None;
    for property in properties {
        let Property { name, attributes, label, kind, default, notes, .. } = property;
        if let Some(title) = property.section.as_ref().filter(|&title| section.replace(title) != Some(title)) {
            text += &format!("{}[Header({title})]\n", if text.is_empty() { "" } else { "\n" });
        }
        let comment = if notes.is_empty() { String::new() } else { format!(" // {notes}") };
        text += &format!("{attributes}{name} ({}, {kind}) = {default}{comment}\n", quoted(&label.replace('\\', "/")));
    }
    text
}
