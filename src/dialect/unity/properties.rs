//! This module declares a parameter for each property that holds numbers, with the widget that its attributes ask for.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::comments;
use super::keywords::Switch;
use super::shaderlab::{FieldKind, Property, PropertyKind, UnityEnum};
use crate::diagnostic::Place;
use crate::dialect::c_like::{Section, Type, WgslModule};
use crate::dialect::output::{prose, quoted};

/// A canvas sets this in a UI shader. Its default leaves the whole quad.
const CLIP_RECT: &str = "_ClipRect";

/// Says what the passes do with properties, beside reading them.
#[derive(Default)]
pub struct PropertyUses {
    pub in_state: HashMap<Rc<str>, FieldKind>,
    /// These choose among the variants of a pass, and so are compiled in.
    pub switches: Vec<Rc<Switch>>,
}

/// Holds the name and type that each parameter has in WGSL, by its name in the shader.
#[derive(Default)]
pub struct Properties {
    declared: HashMap<String, (String, Type)>,
    /// The next parameter starts a section with this title.
    section: Option<String>,
}

/// Says how a parameter is declared.
#[derive(Clone, Copy)]
enum Storage {
    Uniform,
    Override,
}

impl Properties {
    pub fn declare(properties: &[&Property], uses: &PropertyUses, module: &mut WgslModule) -> Self {
        let mut all = Self::default();
        let start = module.start.clone();
        if module.is_word(CLIP_RECT) && !properties.iter().any(|property| property.name.is(CLIP_RECT)) {
            let notes = "@label(\"Clip rectangle\") Left, bottom, right and top. @range(-1, 1) @default(-1, -1, 1, 1)";
            all.add(CLIP_RECT, Storage::Uniform, Type::floats(4), notes, &start, module);
        }
        for property in properties {
            all.property(property, uses, module);
        }
        all.section = Some("Keywords".into());
        for switch in uses.switches.iter().filter(|switch| !switch.is_property) {
            let notes = switch_widget(switch).join(" ");
            all.add(&switch.name, Storage::Override, Type::FLOAT, &notes, &switch.place, module);
        }
        all.section = Some("Passes".into());
        all
    }

    /// Declares the toggle of one pass of an image effect, and returns its name.
    pub fn pass_toggle(
        &mut self,
        number: usize,
        label: &str,
        default: f64,
        place: &Place,
        module: &mut WgslModule,
    ) -> String {
        let notes = format!("@label({}) {}", quoted(label), toggle(default).join(" "));
        self.add(&format!("draw_pass_{number}"), Storage::Override, Type::FLOAT, &notes, place, module)
    }

    pub fn get(&self, name: &str) -> Option<&(String, Type)> {
        self.declared.get(name)
    }

    pub fn scalar(&self, name: &str) -> Option<&str> {
        self.get(name).filter(|(_, ty)| *ty == Type::FLOAT || *ty == Type::INT).map(|(name, _)| name.as_str())
    }

    fn add(
        &mut self,
        name: &str,
        storage: Storage,
        ty: Type,
        notes: &str,
        place: &Place,
        module: &mut WgslModule,
    ) -> String {
        if let Some((known, _)) = self.declared.get(name) {
            return known.clone();
        }
        let head = match storage {
            Storage::Uniform => format!("@group(1) @binding({}) var<uniform>", self.declared.len()),
            Storage::Override => "override".into(),
        };
        let section = self.section.take().filter(|_| comments::ranges_of(notes, "section").next().is_none());
        let section = section.map_or(String::new(), |title| format!("@section({}) ", quoted(&title)));
        let text = format!("{head} $: {}; // {section}{notes}", ty.wgsl());
        let spelled = module.declare_once(name, Section::Inputs, &text, Some(place));
        self.declared.insert(name.into(), (spelled.clone(), ty));
        spelled
    }

    fn property(&mut self, property: &Property, uses: &PropertyUses, module: &mut WgslModule) {
        let name = &property.name.text;
        if let Some(header) = property.attribute("Header").filter(|header| !header.text.is_empty()) {
            self.section = Some(header.text.clone());
        }
        let ty = match property.kind {
            PropertyKind::Texture(..) => return self.placement(property, module),
            PropertyKind::Float | PropertyKind::Range(_) => Type::FLOAT,
            PropertyKind::Integer => Type::INT,
            PropertyKind::Color | PropertyKind::Vector => Type::floats(4),
        };
        let is_switch = uses.switches.iter().any(|switch| switch.name == *name);
        let storage = if is_switch { Storage::Override } else { Storage::Uniform };
        let notes = [description(property), widget(property, uses.in_state.get(name).copied())].concat();
        let place = property.comments.last().unwrap_or(&property.name.place);
        self.add(name, storage, ty, &comments::merged(&notes, &property.comments), place, module);
    }

    /// Declares a texture's tiling and offset, if the code has a use for them.
    fn placement(&mut self, texture: &Property, module: &mut WgslModule) {
        let name = format!("{}_ST", texture.name.text);
        if module.is_word(&name) {
            let is_hidden = ["NoScaleOffset", "HideInInspector"].iter().any(|word| texture.attribute(word).is_some());
            let label = quoted(format!("{} tiling", texture.label).trim());
            let hidden = if is_hidden { " @hidden" } else { "" };
            let notes = format!("@label({label}) Tiling in x and y, and then the offset. @default(1, 1, 0, 0){hidden}");
            self.add(&name, Storage::Uniform, Type::floats(4), &notes, &texture.name.place, module);
        }
    }
}

/// Returns a property's label and tooltip, and whether it is hidden, as parts of a comment.
pub fn description(property: &Property) -> Vec<String> {
    let label = Some(property.label.trim()).filter(|label| !label.is_empty());
    let mut notes = Vec::from_iter(label.map(|label| format!("@label({})", quoted(label))));
    notes.extend(property.attribute("Tooltip").map(|tooltip| prose(&tooltip.text)));
    notes.extend(property.attribute("HideInInspector").map(|_| "@hidden".to_owned()));
    notes
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn toggle(default: f64) -> Vec<String> {
    vec!["@toggle".into(), format!("@default({})", default != 0.0)]
}

/// `default` is the number of one of the `options`, or else the first is chosen.
fn choice(options: &[(String, f64)], default: f64) -> Vec<String> {
    let labels = list(options.iter().map(|(label, _)| quoted(label)));
    let values = list(options.iter().map(|(_, value)| value));
    let (chosen, _) = options.iter().find(|(_, value)| *value == default).unwrap_or(&options[0]);
    vec![format!("@choice({labels}, values = ({values}))"), format!("@default({})", quoted(chosen))]
}

fn switch_widget(switch: &Switch) -> Vec<String> {
    let options: Vec<_> = switch.labels.iter().cloned().zip((0..).map(f64::from)).collect();
    if options.is_empty() { toggle(switch.default as f64) } else { choice(&options, switch.default as f64) }
}

/// Returns the labels and numbers of an `[Enum(Off, 0, On, 1)]`.
fn listed_options(property: &Property) -> Vec<(String, f64)> {
    let arguments: Vec<&str> = property.attribute("Enum").iter().flat_map(|it| it.arguments()).collect();
    let mut seen = HashSet::new();
    let pairs = arguments.as_chunks().0.iter().filter(|[label, _]| seen.insert(*label));
    pairs.filter_map(|[label, number]| Some((label.to_string(), number.parse::<i32>().ok()?.into()))).collect()
}

/// Offers the members that are `listed`, or all. They have our labels, since the render state reads those.
fn enum_options(known: UnityEnum, listed: &[(String, f64)], default: f64) -> Vec<(String, f64)> {
    let numbers: Vec<f64> = listed.iter().map(|(_, number)| *number).chain([default]).collect();
    let is_offered = |own: u8| listed.is_empty() || numbers.iter().any(|&number| known.member(number).number == own);
    let members = known.members().iter().filter(|member| is_offered(member.number));
    members.map(|member| (member.label.to_owned(), member.number.into())).collect()
}

/// Returns the annotations for a property's widget and default. `in_state` says what a pass's state takes it as.
fn widget(property: &Property, in_state: Option<FieldKind>) -> Vec<String> {
    let has = |name| property.attribute(name).is_some();
    let default =
        if property.kind == PropertyKind::Integer { property.default[0].trunc() } else { property.default[0] };
    if !property.is_number() {
        let color = if has("HDR") { "@color(hdr)" } else { "@color" };
        let color = (property.kind == PropertyKind::Color).then(|| color.to_owned());
        return color.into_iter().chain([format!("@default({})", list(&property.default))]).collect();
    }
    let mut listed = listed_options(property);
    let named = property.attribute("Enum").and_then(|attribute| UnityEnum::named(&attribute.text));
    if let Some(FieldKind::Enum(known)) =
        in_state.filter(|kind| matches!(kind, FieldKind::Enum(_))).or(named.map(FieldKind::Enum))
    {
        return choice(&enum_options(known, &listed, default), default);
    }
    if let Some(switch) = Switch::of_property(property) {
        return switch_widget(&switch);
    }
    if !listed.is_empty() {
        if listed.iter().all(|(_, number)| *number != default) {
            listed.push((default.to_string(), default));
        }
        return choice(&listed, default);
    }
    if has("ToggleUI") || in_state == Some(FieldKind::Switch) {
        return toggle(default);
    }
    let range = match property.kind {
        PropertyKind::Range([least, greatest]) if least < greatest => Some([least, greatest]),
        _ => (in_state == Some(FieldKind::Byte)).then_some([0.0, 255.0]),
    };
    let mut notes = Vec::from_iter(range.map(|ends| format!("@range({})", list(ends))));
    notes.extend((has("IntRange") || has("Enum") || in_state == Some(FieldKind::Byte)).then(|| "@step(1)".to_owned()));
    notes.extend(range.filter(|[least, _]| has("PowerSlider") && *least > 0.0).map(|_| "@log".to_owned()));
    notes.push(format!("@default({default})"));
    notes
}
