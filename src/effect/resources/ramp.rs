//! Makes a parameter of each texture that has a `@gradient` or a `@curve`.

use super::resource::{Content, Resource, Resources};
use crate::diagnostic::Diagnostic;
use crate::effect::annotations::annotation::Annotation;
use crate::effect::annotations::argument::{self, Argument, Term};
use crate::effect::annotations::comments::Comments;
use crate::effect::annotations::outline::Outline;
use crate::effect::annotations::widget::Widget;
use crate::effect::parameters::describe;
use crate::effect::parameters::parameter::{DefaultSite, Parameter, ParameterLocation, Parameters};
use crate::effect::parameters::scope::Scope;
use crate::effect::ramp::Ramp;
use crate::effect::shape::Shape;

pub fn parameters(
    resources: &Resources,
    outline: &Outline,
    scope: &Scope,
    problems: &mut Vec<Diagnostic>,
) -> Result<Parameters, Diagnostic> {
    let textures = resources.values().filter(|resource| resource.content() == Some(&Content::Ramp));
    let described = textures.filter_map(|texture| {
        let comments = &outline.declarations[outline.find(texture.name.text())?].comments;
        let (ramp, annotation) = Ramp::ALL.into_iter().find_map(|ramp| Some((ramp, comments.peek(ramp.word())?)))?;
        problems.extend(annotation.arguments().unwrap_or_default().iter().filter_map(decimal_comma));
        Some(parameter(texture, ramp, annotation, comments, scope).map(|parameter| (texture.id.clone(), parameter)))
    });
    described.collect()
}

/// Warns of a stop such as `(#f40, 0,3)`, which has the place 0 and the intensity 3.
fn decimal_comma(stop: &Argument) -> Option<Diagnostic> {
    let Term::List(_, items) = &stop.term else { return None };
    argument::decimal_comma(items, |fractions| matches!(fractions, [Argument { term: Term::Color(_), .. }, _]))
}

fn parameter(
    texture: &Resource,
    ramp: Ramp,
    annotation: &Annotation,
    comments: &Comments,
    scope: &Scope,
) -> Result<Parameter, Diagnostic> {
    let name = &texture.id;
    let range = if ramp == Ramp::Curve { comments.get("range")? } else { None };
    Ok(Parameter {
        name: name.clone(),
        label: texture.name.text().into(),
        caption: comments.argument_of("label")?.map(|text| text.spelling().into()),
        groups: comments.argument_of("section")?.iter().map(|title| title.spelling().into()).collect(),
        tooltip: comments.tooltip.as_str().into(),
        shape: Shape::floats(0),
        widget: Widget::Ramp(ramp),
        range: range.map(|range| describe::range_ends(range, name, scope)).transpose()?,
        step: None,
        logarithmic: false,
        hidden: comments.flag("hidden")?,
        midi: None,
        default: ramp.read_arguments(annotation.arguments()?, &|argument| scope.numbers(argument, name))?,
        default_is_written: true,
        default_site: Some(DefaultSite::Annotation(annotation.place.clone())),
        location: ParameterLocation::Texture,
    })
}
