//! Makes a [`Parameter`] of each value that the user tunes, from the value's type and annotations.

use std::collections::HashMap;

use indexmap::IndexMap;
use naga::Module;

use super::annotated_value::AnnotatedValue;
use super::flat_values::{self, Occurrence, ValueOwner};
use super::parameter::{DefaultSite, Parameter, ParameterLocation};
use super::scope::Scope;
use super::shared_default;
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::annotations::annotation::Annotation;
use crate::effect::annotations::argument::Term;
use crate::effect::annotations::operand::Operand;
use crate::effect::annotations::widget::{WIDGET_ANNOTATIONS, Widget, WidgetAnnotation};
use crate::effect::module::constants;
use crate::effect::shape::Scalar;

/// Tells whether the value's default has to wait for another parameter's.
fn names_a_parameter(value: &AnnotatedValue, scope: &Scope) -> bool {
    let annotations = ["default", "range"].into_iter().filter_map(|word| value.peek(word));
    let mut arguments = annotations.flat_map(|annotation| annotation.arguments().unwrap_or_default());
    arguments
        .any(|argument| scope.parameter_name(argument.spelling().trim_start_matches('-'), &value.flat.name).is_some())
}

/// Fills `scope.parameters`, in the order of `values`.
pub fn describe_all(
    values: &[AnnotatedValue],
    module: &Module,
    info: &naga::valid::ModuleInfo,
    scope: &mut Scope,
    problems: &mut Vec<Diagnostic>,
) {
    // The values that share one `@default` are described together.
    let mut sharing: IndexMap<Option<Occurrence>, Vec<&AnnotatedValue>> = IndexMap::new();
    for value in values {
        match value.outermost_default() {
            Ok(default) => sharing.entry(default.map(|(_, occurrence)| occurrence)).or_default().push(value),
            Err(problem) => problems.push(problem),
        }
    }
    let without_default = sharing.shift_remove(&None).unwrap_or_default();
    let mut groups: Vec<Vec<&AnnotatedValue>> =
        sharing.into_values().chain(without_default.into_iter().map(|value| vec![value])).collect();
    groups.sort_by_cached_key(|group| names_a_parameter(group[0], scope));
    for group in groups {
        match describe_group(&group, module, scope, problems) {
            Ok(parameters) => {
                scope.parameters.extend(parameters.into_iter().map(|parameter| (parameter.name.clone(), parameter)))
            }
            Err(problem) => problems.push(problem),
        }
    }
    let order: HashMap<&str, usize> =
        values.iter().enumerate().map(|(index, value)| (&*value.flat.name, index)).collect();
    scope.parameters.sort_by_cached_key(|name, _| order[&**name]);
    derive_overrides(module, info, scope);
}

fn describe_group(
    group: &[&AnnotatedValue],
    module: &Module,
    scope: &Scope,
    problems: &mut Vec<Diagnostic>,
) -> Result<Vec<Parameter>, Diagnostic> {
    let mut parameters = group.iter().map(|value| describe(value, module, scope)).collect::<Result<Vec<_>, _>>()?;
    if let Some((annotation, _)) = group[0].outermost_default()? {
        let flat_values: Vec<_> = group.iter().map(|value| value.flat).collect();
        problems.extend(shared_default::apply(annotation, &flat_values, &mut parameters, scope)?);
    }
    Ok(parameters)
}

/// Describes a value by all of its annotations but `@default`.
fn describe(value: &AnnotatedValue, module: &Module, scope: &Scope) -> Result<Parameter, Diagnostic> {
    let flat = value.flat;
    let widget = widget_of(value)?;
    let mut parameter = Parameter {
        name: flat.name.clone(),
        label: flat.label.clone(),
        caption: value.own_comments().argument_of("label")?.map(|text| text.spelling().into()),
        groups: flat.groups.clone(),
        tooltip: value.own_comments().tooltip.as_str().into(),
        shape: flat.shape,
        widget,
        range: None,
        step: None,
        logarithmic: false,
        hidden: value.flag("hidden")? || flat.is_bulk,
        midi: value.get("midi")?.map(|midi| midi_controller(midi, scope)).transpose()?,
        default: Vec::new(),
        default_is_written: false,
        default_site: Some(value.default_site()).filter(|site| !site.place().is_translated()),
        location: ParameterLocation::Uniform { variable: value.variable().into(), offset: flat.offset },
    };
    if parameter.widget.takes_range() {
        read_range(value, &mut parameter, scope)?;
    }
    parameter.default = implied_default(&parameter, scope);
    if let ValueOwner::Override(handle) = flat.owner {
        let constant = &module.overrides[handle];
        let key = constant.id.map_or_else(|| flat.label.clone(), |id| id.to_string());
        parameter.location = ParameterLocation::Override { key, follows_initialiser: constant.init.is_some() };
        if let Some(numbers) = constant.init.and_then(|init| constants::numbers(module, init)) {
            take_initialiser(&mut parameter, &numbers);
            if parameter.widget == Widget::Number
                && let Some(DefaultSite::After(end)) = &parameter.default_site
                && let Some(initialiser) = plain_initialiser(end)
            {
                parameter.default_site = Some(DefaultSite::Initialiser(initialiser));
            }
        }
    }
    Ok(parameter)
}

/// Finds the number between an override's `=` and its `;`, if that is all there is.
fn plain_initialiser(end: &Place) -> Option<Place> {
    let number = end.file.text[..end.range.start].rsplit_once('=')?.1.trim_start();
    let is_float = number.contains('.') && number.parse::<f32>().is_ok();
    is_float.then(|| end.file.place(end.range.start - number.len()..end.range.start))
}

fn take_initialiser(parameter: &mut Parameter, numbers: &[f64]) {
    let shown = |&number: &f64| parameter.widget.to_shown(number);
    if let Some(default) = parameter.fit(numbers.iter().map(shown).collect()) {
        parameter.default = default;
        parameter.default_is_written = true;
    }
}

/// Gives overrides that are computed from others the value that they have by default.
fn derive_overrides(module: &Module, info: &naga::valid::ModuleInfo, scope: &mut Scope) {
    let given = scope.parameters.values().filter_map(|parameter| match &parameter.location {
        ParameterLocation::Override { key, follows_initialiser: false } => {
            Some((key.clone(), parameter.to_shader(&parameter.default, false)[0]))
        }
        _ => None,
    });
    let given = given.collect();
    let mut derived = None;
    for parameter in scope.parameters.values_mut() {
        if matches!(parameter.location, ParameterLocation::Override { follows_initialiser: true, .. })
            && !parameter.default_is_written
        {
            let derived = derived.get_or_insert_with(|| constants::resolved_overrides(module, info, &given));
            if let Some(numbers) = derived.get(&parameter.label) {
                take_initialiser(parameter, numbers);
            }
        }
    }
}

fn widget_of(value: &AnnotatedValue) -> Result<Widget, Diagnostic> {
    let mut chosen: Option<(&WidgetAnnotation, &Annotation)> = None;
    for kind in WIDGET_ANNOTATIONS {
        let Some(annotation) = value.get(kind.usage.word)? else { continue };
        if let Some((_, first)) = chosen {
            let message = format!("`@{}` and `@{}` ask for different widgets", first.usage.word, kind.usage.word);
            return Err(annotation.place.clone().error(message).see(first.place.clone(), ""));
        }
        chosen = Some((kind, annotation));
    }
    let Some((kind, annotation)) = chosen else { return Ok(implied_widget(value)) };
    let widget = (kind.read)(annotation)?;
    let shape = value.flat.shape;
    if !(kind.fits)(shape) {
        let message = format!("`@{}` needs {}, but `{}` is `{shape}`", kind.usage.word, kind.needs, value.flat.name);
        return Err(annotation.place.clone().error(message));
    }
    let [least, greatest] = shape.limits();
    let fits = |value: &f64| shape.is_float() || value.fract() == 0.0 && (least..=greatest).contains(value);
    if let Widget::Choice(choices) = &widget
        && let Some(misfit) = choices.values.iter().find(|value| !fits(value))
    {
        return Err(annotation.misuse(format!("has the value {misfit}, which does not fit `{shape}`")));
    }
    Ok(widget)
}

fn implied_widget(value: &AnnotatedValue) -> Widget {
    let shape = value.flat.shape;
    let own_default = value.own_comments().peek("default");
    let first = own_default.and_then(|default| default.arguments().ok()?.first());
    let looks_like_color =
        is_named_as_color(&value.flat.name) || first.is_some_and(|first| matches!(first.term, Term::Color(_)));
    if shape.scalar == Scalar::Bool {
        Widget::Toggle
    } else if looks_like_color && shape.is_float() && shape.is_sized(3..=4) && value.peek("range").is_none() {
        Widget::Color { hdr: false }
    } else {
        Widget::Number
    }
}

/// A vector with such a name gets a colour picker without asking for one.
pub fn is_named_as_color(path: &str) -> bool {
    let name = own_name(path);
    ["color", "colour", "tint"].iter().any(|word| name.contains(word))
}

/// Returns the innermost declaration's name in lower case, such as `tint` for `fog.Tint[2]`.
fn own_name(path: &str) -> String {
    path.rsplit('.').next().and_then(|last| last.split('[').next()).unwrap_or_default().to_lowercase()
}

fn midi_controller(midi: &Annotation, scope: &Scope) -> Result<u8, Diagnostic> {
    match scope.number(midi.only_argument()?)? {
        Operand::Fixed(number @ 0.0..=127.0) if number.fract() == 0.0 => Ok(number as u8),
        _ => Err(midi.misuse("takes a controller's number, from 0 to 127")),
    }
}

/// Reads the `@range` of the parameter called `name`.
pub fn range_ends(range: &Annotation, name: &str, scope: &Scope) -> Result<[Operand; 2], Diagnostic> {
    let [least, greatest] = range.exactly()?;
    let ends = [scope.operand(least, name)?, scope.operand(greatest, name)?];
    if matches!(ends, [Operand::Fixed(least), Operand::Fixed(greatest)] if least >= greatest) {
        return Err(range.misuse("must run from the smaller number to the larger"));
    }
    Ok(ends)
}

fn read_range(value: &AnnotatedValue, parameter: &mut Parameter, scope: &Scope) -> Result<(), Diagnostic> {
    parameter.range = value.get("range")?.map(|range| range_ends(range, &value.flat.name, scope)).transpose()?;
    if let Some(step) = value.get("step")? {
        parameter.step = Some(scope.operand(step.only_argument()?, &value.flat.name)?);
        if matches!(parameter.step, Some(Operand::Fixed(size)) if size <= 0.0) {
            return Err(step.misuse("must be above zero"));
        }
    }
    parameter.logarithmic = value.flag("log")?;
    Ok(())
}

fn implied_default(parameter: &Parameter, scope: &Scope) -> Vec<f64> {
    let shape = parameter.shape;
    if let Some(default) = parameter.widget.implied_default(shape) {
        return default;
    }
    let name = own_name(&parameter.name);
    if flat_values::is_named_as_padding(&name) {
        vec![0.0; shape.components()]
    } else if shape.columns > 1 {
        let is_on_diagonal = |index: usize| index / shape.rows == index % shape.rows;
        (0..shape.components()).map(|index| f64::from(is_on_diagonal(index))).collect()
    } else if shape.rows > 1 {
        let is_factor = name.ends_with("scale") || name.ends_with("tiling");
        vec![f64::from(is_factor); shape.rows]
    } else {
        // A single number is as near to 1 as its range allows.
        let end = |end: &Operand| end.evaluate(|name| Some(&scope.parameters.get(name)?.default));
        let [least, greatest] = parameter.range.as_ref().map_or([None, None], |ends| ends.each_ref().map(end));
        vec![shape.nearest(1_f64.max(least.unwrap_or(1.0)).min(greatest.unwrap_or(f64::MAX)))]
    }
}

#[cfg(test)]
mod tests {
    use crate::effect::testing::effect_with_members;

    #[test]
    fn a_parameter_without_a_default_starts_at_a_value_that_shows_something() {
        let effect = effect_with_members(
            "gain: f32,\nlow: f32, // @range(0, 0.5)\nhigh: f32, // @range(2, 8)\noffset: vec2f,\nuv_scale: vec2f,\ntint: vec3f,",
        );
        let defaults: Vec<&[f64]> = effect.parameters.values().map(|parameter| &parameter.default[..]).collect();
        assert_eq!(defaults, [&[1.0][..], &[0.5], &[2.0], &[0.0; 2], &[1.0; 2], &[1.0; 3]]);
    }
}
