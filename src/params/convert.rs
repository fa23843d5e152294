//! Carries a saved value over to a parameter whose type has changed.

use serde_json::{Value, json};

use crate::effect::{Parameter, Widget};

/// Returns `value` as `parameter` can take it, although it may date from a time when the parameter had another type.
/// One number fills a vector, a vector loses components or gains the default's, and a fraction is rounded for an
/// integer.
pub(super) fn convert(value: &Value, parameter: &Parameter) -> Option<Vec<f64>> {
    if let Ok(components) = parameter.read_json(value) {
        return Some(components);
    }
    let old = match value {
        _ if parameter.shape.columns > 1 => return None,
        Value::Array(items) => items.iter().map(Value::as_f64).collect::<Option<Vec<f64>>>()?,
        single => {
            let number = single.as_f64().or(single.as_bool().map(f64::from))?;
            let is_color = matches!(parameter.widget, Widget::Color { .. });
            vec![number; if is_color { 3 } else { parameter.shape.rows }]
        }
    };
    let mut new = parameter.default.clone();
    for (component, number) in new.iter_mut().zip(old) {
        *component = parameter.shape.nearest(number);
    }
    let spelled = if let [single] = new[..] { json!(single) } else { json!(new) };
    parameter.read_json(&spelled).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::testing::effect_with_members;

    #[test]
    fn a_value_survives_a_change_of_type() {
        let effect = effect_with_members("count: u32,\nplace: vec3f, // @default(7, 8, 9)\ntint: vec4f,");
        let converted = |name: &str, value| convert(&value, &effect.parameters[name]);
        assert_eq!(converted("count", json!(2.6)), Some(vec![3.0]));
        assert_eq!(converted("count", json!([4, 5])), Some(vec![4.0]));
        assert_eq!(converted("place", json!([1, 2])), Some(vec![1.0, 2.0, 9.0]));
        assert_eq!(converted("tint", json!(0.5)), Some(vec![0.5, 0.5, 0.5, 1.0]));
        assert_eq!(converted("count", json!("soft")), None);
    }
}
