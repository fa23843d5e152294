//! This module finds the toggles and drop-downs that turn a shader's keywords on.

use std::collections::HashSet;
use std::rc::Rc;

use super::pragmas::Pragmas;
use super::shaderlab::Property;
use crate::diagnostic::Place;
use crate::dialect::lex::Token;

/// A UI shader has this keyword inside a mask, which is where its `_ClipRect` can be seen to work.
const CLIP_RECT: &str = "UNITY_UI_CLIP_RECT";

/// A parameter that chooses among keywords.
pub struct Switch {
    /// This is a property's name, or where no property sets the keywords, the first of them.
    pub name: Rc<str>,
    pub place: Place,
    pub is_property: bool,
    /// A toggle has no labels.
    pub labels: Vec<String>,
    /// Each of its values turns on one keyword at most.
    pub keywords: Vec<Option<String>>,
    pub default: usize,
}

impl Switch {
    pub fn of_property(property: &Property) -> Option<Self> {
        let upper = property.name.text.to_uppercase();
        let toggled = |attribute: &str, ending: &str| {
            let own = property.attribute(attribute)?.arguments().next();
            Some(own.map_or_else(|| format!("{upper}_{ending}"), str::to_owned))
        };
        let default = *property.default.first().filter(|_| property.is_number())?;
        let mut labels = Vec::new();
        let (keywords, default) = if let Some(attribute) = property.attribute("KeywordEnum") {
            labels = distinct(attribute.arguments());
            let keyword = |label: &String| Some(format!("{upper}_{}", label.replace(' ', "_").to_uppercase()));
            (labels.iter().map(keyword).collect(), (default as usize).min(labels.len().checked_sub(1)?))
        } else if let Some(keyword) = toggled("Toggle", "ON") {
            (vec![None, Some(keyword)], usize::from(default != 0.0))
        } else {
            (vec![Some(toggled("ToggleOff", "OFF")?), None], usize::from(default != 0.0))
        };
        let Token { text: name, place, .. } = property.name.clone();
        Some(Self { name, place, is_property: true, labels, keywords, default })
    }

    /// Makes the switch for a set of keywords that a script would choose from.
    fn of_set(set: &[Option<&Token>]) -> Option<Self> {
        let first = set.iter().flatten().next().filter(|_| set.len() > 1)?;
        let mut labels = distinct(set.iter().map(|word| word.map_or("_", |word| &word.text)));
        let keywords = labels.iter().map(|label| (label != "_").then(|| label.clone())).collect();
        if labels.len() == 2 && set[0].is_none() {
            labels.clear();
        }
        let default = usize::from(labels.is_empty() && first.is(CLIP_RECT));
        Some(Self {
            name: first.text.clone(),
            place: first.place.clone(),
            is_property: false,
            labels,
            keywords,
            default,
        })
    }
}

/// Returns the switches of a program, with those of properties first.
pub fn switches(pragmas: &Pragmas, properties: &[&Property]) -> Vec<Switch> {
    let sets: Vec<_> = pragmas.keyword_sets().collect();
    let declared: HashSet<&str> = sets.iter().flatten().flatten().map(|word| &*word.text).collect();
    let mut switches: Vec<_> = properties.iter().copied().filter_map(Switch::of_property).collect();
    switches.retain(|switch| switch.keywords.iter().flatten().any(|keyword| declared.contains(&**keyword)));
    let names = properties.iter().map(|property| property.name.text.to_string());
    let mut taken: HashSet<String> =
        switches.iter().flat_map(|it| it.keywords.iter().flatten().cloned()).chain(names).collect();
    for set in &sets {
        if !set.iter().flatten().any(|word| taken.contains(&*word.text)) {
            taken.extend(set.iter().flatten().map(|word| word.text.to_string()));
            switches.extend(Switch::of_set(set));
        }
    }
    switches
}

/// Returns the keywords that are defined while each switch has its value in `chosen`. A set with none on gives its first.
pub fn defined<'a>(pragmas: &'a Pragmas, switches: &[Switch], chosen: &[usize]) -> Vec<&'a Token> {
    let on: HashSet<&str> =
        switches.iter().zip(chosen).filter_map(|(switch, &value)| switch.keywords[value].as_deref()).collect();
    let pick =
        |set: Vec<Option<&'a Token>>| set.iter().flatten().copied().find(|word| on.contains(&*word.text)).or(set[0]);
    pragmas.keyword_sets().filter_map(pick).collect()
}

/// Returns the labels without those that come again, which a drop-down cannot tell apart.
fn distinct<'a>(labels: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = HashSet::new();
    labels.filter(|label| seen.insert(*label)).map(str::to_owned).collect()
}
