//! Makes a value between two values of a parameter, and says which parameters have such values.

use std::collections::HashSet;

use crate::effect::{Effect, Operand, Parameter, ParameterLocation, Widget};

/// Goes `share` of the way along the parameter's own scale. Whole numbers stay whole.
pub(super) fn interpolate(parameter: &Parameter, from: &[f64], to: &[f64], share: f64) -> Vec<f64> {
    if let Widget::Ramp(ramp) = parameter.widget {
        return ramp.blend(from, to, share);
    }
    let between = |(&from, &to): (&f64, &f64)| {
        let is_geometric = parameter.logarithmic && from * to > 0.0;
        let number = if is_geometric { from * (to / from).powf(share) } else { from + (to - from) * share };
        if parameter.shape.is_float() { number } else { number.round() }
    };
    from.iter().zip(to).map(between).collect()
}

/// Blends two values into one that a preset can hold. Unlike keys, a blend turns a dial without ends the short way.
pub(super) fn mix(parameter: &Parameter, from: &[f64], to: &[f64], share: f64) -> Vec<f64> {
    let mixed = if parameter.widget == Widget::Angle && parameter.range.is_none() {
        from.iter().zip(to).map(|(from, to)| from + ((to - from + 180.0).rem_euclid(360.0) - 180.0) * share).collect()
    } else {
        interpolate(parameter, from, to, share)
    };
    mixed.into_iter().map(|number| parameter.shape.nearest(number)).collect()
}

/// Returns the parameters that can change smoothly.
pub(super) fn blendable(effect: &Effect) -> impl Iterator<Item = &Parameter> {
    let rebuilt = rebuilt_uniforms(effect);
    let parameters = effect.parameters.values();
    parameters.filter(move |parameter| parameter.widget.implied_range().is_some() && !is_rebuilt(parameter, &rebuilt))
}

/// Tells whether each change to `parameter` compiles or allocates something.
pub(super) fn is_rebuilt(parameter: &Parameter, rebuilt_uniforms: &HashSet<&String>) -> bool {
    matches!(parameter.location, ParameterLocation::Override { .. } | ParameterLocation::Backdrop)
        || rebuilt_uniforms.contains(&parameter.name)
}

/// Returns the names that give a pipeline's fixed state, or a storage buffer's length, which a change empties.
pub(super) fn rebuilt_uniforms(effect: &Effect) -> HashSet<&String> {
    let resources = effect.layers().into_iter().flat_map(|layer| layer.resources.values());
    let lengths = resources.filter_map(|resource| Some(&resource.storage()?.elements.as_ref()?.1));
    let compiled_in = effect.all_passes().filter_map(|(_, pass)| pass.raster()).flat_map(|raster| raster.compiled_in());
    lengths.chain(compiled_in).filter_map(Operand::parameter).collect()
}
