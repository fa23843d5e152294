//! Distributes the arguments of one `@default` among the parameters that it covers.

use super::flat_values::{FlatValue, PathStep};
use super::parameter::{Parameter, ParameterLocation};
use super::scope::Scope;
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::annotations::annotation::Annotation;
use crate::effect::annotations::argument::{self, Argument, Term};
use crate::effect::annotations::widget::Widget;

/// A parameter that the `@default` covers, with its place in the structs and arrays around it.
struct Covered<'a> {
    flat: &'a FlatValue,
    parameter: &'a Parameter,
}

/// What one parameter is given.
struct DefaultValue {
    numbers: Vec<f64>,
    /// This is true if it was written as `#rrggbb`, which makes a colour of a plain vector.
    is_color: bool,
}

/// Sets the default of each of `parameters`, which belong to `flat_values`. Returns a warning, if there is one.
pub fn apply(
    annotation: &Annotation,
    flat_values: &[&FlatValue],
    parameters: &mut [Parameter],
    scope: &Scope,
) -> Result<Option<Diagnostic>, Diagnostic> {
    let arguments = annotation.arguments()?;
    let covered: Vec<Covered> =
        flat_values.iter().zip(&*parameters).map(|(flat, parameter)| Covered { flat, parameter }).collect();
    let distribute_all = |arguments: &[Argument]| distribute(&covered, arguments, &annotation.place, scope);
    let given = distribute_all(arguments)?;
    let warning = argument::decimal_comma(arguments, |fractions| distribute_all(fractions).is_ok());

    // Every element of an array gets the same widget.
    let member = |flat: &FlatValue| flat.chain.last().map(|own| own.declaration);
    let colors = flat_values.iter().zip(&given).filter(|(_, given)| given.is_color);
    let colors: std::collections::HashSet<_> = colors.map(|(flat, _)| member(flat)).collect();
    for ((parameter, flat), given) in parameters.iter_mut().zip(flat_values).zip(given) {
        if colors.contains(&member(flat)) {
            parameter.widget = Widget::Color { hdr: false };
        }
        parameter.default = given.numbers;
        parameter.default_is_written = true;
        if let ParameterLocation::Override { follows_initialiser, .. } = &mut parameter.location {
            *follows_initialiser = false;
        }
    }
    Ok(warning)
}

/// A flat list is tried first. Otherwise the brackets follow the structs and arrays.
fn distribute(
    covered: &[Covered],
    arguments: &[Argument],
    place: &Place,
    scope: &Scope,
) -> Result<Vec<DefaultValue>, Diagnostic> {
    let misfit = match distribute_in_order(covered, arguments, place, scope) {
        Err(misfit) if covered.len() > 1 => misfit,
        outcome => return outcome,
    };
    // The parameters lie in order, so the first and the last first differ at the outermost struct or array.
    let first = &covered[0].flat.path;
    let depth = first.iter().zip(&covered[covered.len() - 1].flat.path).take_while(|(a, b)| a == b).count();
    let parts: Vec<_> = covered.chunk_by(|a, b| a.flat.path[depth] == b.flat.path[depth]).collect();
    let is_array_of_groups = matches!(first[depth], PathStep::Element(_)) && parts[0].len() > 1;
    let is_whole_group = |argument: &Argument| match &argument.term {
        Term::List(..) => true,
        Term::Word(word) => scope.constants.get(word).is_some_and(|numbers| numbers.len() == components(parts[0])),
        _ => false,
    };
    let are_whole_groups = arguments.iter().all(is_whole_group);
    let distributed: Result<Vec<_>, _> = match arguments {
        [Argument { term: Term::List(_, inner), place, .. }] => return distribute(covered, inner, place, scope),
        [Argument { term: Term::Word(word), place, .. }] if scope.constants.contains_key(word) => {
            let spell_out = |&number| Argument { key: None, term: Term::Number(number), place: place.clone() };
            return distribute(covered, &scope.constants[word].iter().map(spell_out).collect::<Vec<_>>(), place, scope);
        }
        _ if arguments.len() == parts.len() && (are_whole_groups || !is_array_of_groups) => {
            let own = |(part, argument): (&&[Covered], &Argument)| {
                distribute(part, std::slice::from_ref(argument), &argument.place, scope)
            };
            parts.iter().zip(arguments).map(own).collect()
        }
        _ if is_array_of_groups => {
            let each: Result<Vec<_>, _> = parts.iter().map(|part| distribute(part, arguments, place, scope)).collect();
            each.map_err(|_| if are_whole_groups { miscount(place, parts.len(), arguments.len()) } else { misfit })
        }
        _ => Err(misfit.note(format!("give one value for all, or {} in order", parts.len()))),
    };
    Ok(distributed?.into_iter().flatten().collect())
}

fn components(covered: &[Covered]) -> usize {
    covered.iter().map(|covered| covered.flat.shape.components()).sum()
}

fn miscount(place: &Place, elements: usize, given: usize) -> Diagnostic {
    place.clone().error(format!("this array has {elements} elements, but {given} are given"))
}

/// Gives one value to all of the parameters, or a value to each in turn.
fn distribute_in_order(
    covered: &[Covered],
    arguments: &[Argument],
    place: &Place,
    scope: &Scope,
) -> Result<Vec<DefaultValue>, Diagnostic> {
    let taken_by = |parameter: &Parameter, rest: &[Argument]| match rest.first().map(|first| &first.term) {
        Some(Term::Color(_) | Term::List(..)) => 1,
        _ => parameter.shape.components(),
    };
    let is_shared = covered.len() == 1
        || arguments.len() < covered.len()
        || taken_by(covered[0].parameter, arguments) >= arguments.len();
    let mut rest = arguments;
    let mut given = Vec::new();
    for Covered { parameter, .. } in covered {
        let own = if is_shared { arguments } else { rest.split_off(..taken_by(parameter, rest)).unwrap_or_default() };
        given.push(read(parameter, own, scope)?.ok_or_else(|| parameter.misfit(place))?);
    }
    match rest {
        [extra, ..] if !is_shared => Err(extra.place.clone().error("more values than there are parameters here")),
        _ => Ok(given),
    }
}

fn read(parameter: &Parameter, arguments: &[Argument], scope: &Scope) -> Result<Option<DefaultValue>, Diagnostic> {
    let is_plain_vector = parameter.widget == Widget::Number
        && parameter.range.is_none()
        && parameter.shape.is_float()
        && parameter.shape.is_sized(3..=4);
    let is_color = is_plain_vector && matches!(arguments, [Argument { term: Term::Color(_), .. }]);
    let as_color = is_color.then(|| Parameter { widget: Widget::Color { hdr: false }, ..parameter.clone() });
    let look_up = |argument: &Argument| scope.numbers(argument, &parameter.name);
    let numbers = as_color.as_ref().unwrap_or(parameter).read_arguments(arguments, &look_up)?;
    Ok(numbers.map(|numbers| DefaultValue { numbers, is_color }))
}

#[cfg(test)]
mod tests {
    use crate::effect::testing;

    fn defaults(arguments: &str) -> Result<Vec<f64>, String> {
        let report = testing::report(&format!(
            "struct Wave {{ a: f32, b: f32 }}\n@group(0) @binding(0) var<uniform> waves: array<Wave, 2>; // @default({arguments})"
        ));
        let effect = report.effect.ok_or_else(|| report.problems[0].message.clone())?;
        Ok(effect.parameters.values().flat_map(|parameter| parameter.default.clone()).collect())
    }

    #[test]
    fn brackets_follow_the_structs_and_arrays() {
        assert_eq!(defaults("7"), Ok(vec![7.0; 4]));
        assert_eq!(defaults("1, 2, 3, 4"), Ok(vec![1.0, 2.0, 3.0, 4.0]));
        assert_eq!(defaults("(1, 2), (3, 4)"), Ok(vec![1.0, 2.0, 3.0, 4.0]));
        assert_eq!(defaults("1, 2"), Ok(vec![1.0, 2.0, 1.0, 2.0]));
        assert_eq!(defaults("(1, 2), (3, 4), (5, 6)"), Err("this array has 2 elements, but 3 are given".into()));
    }
}
