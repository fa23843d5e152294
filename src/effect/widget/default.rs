//! Deals the arguments of one `@default` out to the parameters that it covers.

use crate::diagnostic::{Diagnostic, Place};
use crate::effect::annotation::Annotation;
use crate::effect::argument::{self, Argument, Term};
use crate::effect::leaves::{Leaf, Step};
use crate::effect::parameter::{Home, Parameter, Widget};
use crate::effect::scope::Scope;

/// A parameter with its place in the structs and arrays around it.
type Covered<'a> = (&'a Leaf, &'a Parameter);

/// What one parameter is given.
struct Given {
    numbers: Vec<f64>,
    /// Whether it was written as `#rrggbb`, which makes a colour of a plain vector.
    is_color: bool,
}

/// Sets the default of each of `parameters`, which belong to `leaves`. Returns a warning, if there is one.
pub fn apply(
    annotation: &Annotation,
    leaves: &[&Leaf],
    parameters: &mut [Parameter],
    scope: &Scope,
) -> Result<Option<Diagnostic>, Diagnostic> {
    let arguments = annotation.arguments()?;
    let covered: Vec<Covered> = leaves.iter().copied().zip(&*parameters).collect();
    let deal_out = |arguments: &[Argument]| deal(&covered, arguments, &annotation.place, scope);
    let given = deal_out(arguments)?;
    let warning = argument::decimal_comma(arguments, |fractions| deal_out(fractions).is_ok());

    // Every element of an array gets the same widget.
    let member = |leaf: &Leaf| leaf.chain.last().map(|&(declaration, _)| declaration);
    let colors = leaves.iter().zip(&given).filter(|(_, given)| given.is_color);
    let colors: std::collections::HashSet<_> = colors.map(|(leaf, _)| member(leaf)).collect();
    for ((parameter, leaf), given) in parameters.iter_mut().zip(leaves).zip(given) {
        if colors.contains(&member(leaf)) {
            parameter.widget = Widget::Color { hdr: false };
        }
        parameter.default = given.numbers;
        parameter.default_is_written = true;
        if let Home::Override { follows_initialiser, .. } = &mut parameter.home {
            *follows_initialiser = false;
        }
    }
    Ok(warning)
}

/// A flat list is tried first. Otherwise the brackets follow the structs and arrays.
fn deal(covered: &[Covered], arguments: &[Argument], place: &Place, scope: &Scope) -> Result<Vec<Given>, Diagnostic> {
    let misfit = match deal_flat(covered, arguments, place, scope) {
        Err(misfit) if covered.len() > 1 => misfit,
        outcome => return outcome,
    };
    // The parameters lie in order, so the first and the last part ways at the outermost struct or array.
    let first = &covered[0].0.path;
    let depth = first.iter().zip(&covered[covered.len() - 1].0.path).take_while(|(a, b)| a == b).count();
    let parts: Vec<_> = covered.chunk_by(|(a, _), (b, _)| a.path[depth] == b.path[depth]).collect();
    let is_array_of_groups = matches!(first[depth], Step::Element(_)) && parts[0].len() > 1;
    let is_whole_group = |argument: &Argument| match &argument.term {
        Term::List(..) => true,
        Term::Word(word) => scope.constants.get(word).is_some_and(|numbers| numbers.len() == components(parts[0])),
        _ => false,
    };
    let are_whole_groups = arguments.iter().all(is_whole_group);
    let dealt: Result<Vec<_>, _> = match arguments {
        [Argument { term: Term::List(_, inner), place, .. }] => return deal(covered, inner, place, scope),
        [Argument { term: Term::Word(word), place, .. }] if scope.constants.contains_key(word) => {
            let spell_out = |&number| Argument { key: None, term: Term::Number(number), place: place.clone() };
            return deal(covered, &scope.constants[word].iter().map(spell_out).collect::<Vec<_>>(), place, scope);
        }
        _ if arguments.len() == parts.len() && (are_whole_groups || !is_array_of_groups) => {
            let own = |(part, argument): (&&[Covered], &Argument)| {
                deal(part, std::slice::from_ref(argument), &argument.place, scope)
            };
            parts.iter().zip(arguments).map(own).collect()
        }
        _ if is_array_of_groups => {
            let each: Result<Vec<_>, _> = parts.iter().map(|part| deal(part, arguments, place, scope)).collect();
            each.map_err(|_| if are_whole_groups { miscount(place, parts.len(), arguments.len()) } else { misfit })
        }
        _ => Err(misfit.note(format!("give one value for all, or {} in order", parts.len()))),
    };
    Ok(dealt?.into_iter().flatten().collect())
}

fn components(covered: &[Covered]) -> usize {
    covered.iter().map(|(leaf, _)| leaf.shape.components()).sum()
}

fn miscount(place: &Place, elements: usize, given: usize) -> Diagnostic {
    place.clone().error(format!("this array has {elements} elements, but {given} are given"))
}

/// One value for all of the parameters, or a value for each in turn.
fn deal_flat(
    covered: &[Covered],
    arguments: &[Argument],
    place: &Place,
    scope: &Scope,
) -> Result<Vec<Given>, Diagnostic> {
    let taken_by = |parameter: &Parameter, rest: &[Argument]| match rest.first().map(|first| &first.term) {
        Some(Term::Color(_) | Term::List(..)) => 1,
        _ => parameter.shape.components(),
    };
    let is_shared =
        covered.len() == 1 || arguments.len() < covered.len() || taken_by(covered[0].1, arguments) >= arguments.len();
    let mut rest = arguments;
    let mut given = Vec::new();
    for (_, parameter) in covered {
        let own = if is_shared { arguments } else { rest.split_off(..taken_by(parameter, rest)).unwrap_or_default() };
        given.push(read(parameter, own, scope)?.ok_or_else(|| parameter.misfit(place))?);
    }
    match rest {
        [extra, ..] if !is_shared => Err(extra.place.clone().error("more values than there are parameters here")),
        _ => Ok(given),
    }
}

fn read(parameter: &Parameter, arguments: &[Argument], scope: &Scope) -> Result<Option<Given>, Diagnostic> {
    let is_plain_vector = parameter.widget == Widget::Number
        && parameter.range.is_none()
        && parameter.shape.is_float()
        && parameter.shape.is_sized(3..=4);
    let is_color = is_plain_vector && matches!(arguments, [Argument { term: Term::Color(_), .. }]);
    let as_color = is_color.then(|| Parameter { widget: Widget::Color { hdr: false }, ..parameter.clone() });
    let look_up = |argument: &Argument| scope.numbers(argument, &parameter.name);
    let numbers = as_color.as_ref().unwrap_or(parameter).read_arguments(arguments, &look_up)?;
    Ok(numbers.map(|numbers| Given { numbers, is_color }))
}
