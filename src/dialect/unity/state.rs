//! This module spells a pass's render state as annotations.

use std::collections::BTreeMap;

use super::properties::Properties;
use super::shaderlab::{Field, FieldKind, State, StateValue};
use crate::diagnostic::Diagnostic;

/// Returns the annotations. Unity writes depth unless it is told not to, also in a pass that blends.
pub fn annotations(state: &State, properties: &Properties, warnings: &mut Vec<Diagnostic>) -> Vec<String> {
    let mut fields = BTreeMap::from([(Field::DEPTH_WRITE, "true".to_owned())]);
    for (&field, value) in &state.fields {
        fields.extend(spelled(field, value, properties, warnings).map(|text| (field, text)));
    }
    fields.remove(&Field::ALPHA_TO_MASK);
    // `BlendOp` does nothing while blending is off.
    if !fields.contains_key(&Field::SOURCE) && !fields.contains_key(&Field::DESTINATION) {
        fields.retain(|field, _| field.annotation != Field::SOURCE.annotation);
    }
    let fields: Vec<_> = fields.into_iter().collect();
    let annotation = |group: &[(Field, String)]| {
        let argument = |(field, value): &(Field, String)| match field.key {
            "" => value.clone(),
            key => format!("{key} = {value}"),
        };
        format!("@{}({})", group[0].0.annotation, group.iter().map(argument).collect::<Vec<_>>().join(", "))
    };
    fields.chunk_by(|(left, _), (right, _)| left.annotation == right.annotation).map(annotation).collect()
}

/// Returns the WGSL condition under which alpha decides a pixel's coverage, if it ever does.
pub fn alpha_to_mask(state: &State, properties: &Properties) -> Option<String> {
    match state.fields.get(&Field::ALPHA_TO_MASK)? {
        StateValue::Fixed(number) => (*number != 0.0).then(|| "true".into()),
        StateValue::Property(name) => properties.scalar(&name.text).map(|name| format!("{name} != 0")),
    }
}

/// Returns `None` to leave the field at its default.
fn spelled(
    field: Field,
    value: &StateValue,
    properties: &Properties,
    warnings: &mut Vec<Diagnostic>,
) -> Option<String> {
    match (value, field.kind()) {
        (StateValue::Property(name), _) => {
            let parameter = properties.scalar(&name.text);
            // Unity sets such a name itself, and to the default for a canvas in the world.
            if parameter.is_none() && !name.text.starts_with("unity_") {
                let message = format!("`{}` is no number in Properties, so this keeps its default", name.text);
                warnings.push(name.place.clone().warning(message));
            }
            parameter.map(str::to_owned)
        }
        (StateValue::Fixed(number), FieldKind::Enum(known)) => {
            Some(known.member(*number).label.to_lowercase().replace(' ', "_"))
        }
        (StateValue::Fixed(number), FieldKind::Switch) => Some((*number != 0.0).to_string()),
        (StateValue::Fixed(number), FieldKind::Byte) => Some((*number as i64 & 255).to_string()),
        (StateValue::Fixed(number), FieldKind::Number) => Some(number.to_string()),
    }
}
