//! Works out the values of `const`s and `override`s, for annotations that name them.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use naga::{Expression, Handle, Literal, Module};

use super::prepare;
use crate::effect::annotations::argument::{Argument, Term};
use crate::effect::annotations::outline::Outline;
use crate::effect::shape::Shape;
use crate::polyfill;
use crate::source::Source;
use crate::syntax::Tree;

const HOLDER_PREFIX: &str = "shaderlive_value_of_";

/// Returns the `const`s that annotations name. naga drops those without a concrete type, so the text is
/// parsed again with a variable that holds each.
pub fn named_in_annotations(source: &Source, outline: &Outline) -> HashMap<String, Vec<f64>> {
    let comments = outline.declarations.iter().map(|declaration| &declaration.comments).chain([&outline.file]);
    let mut words = BTreeSet::new();
    for annotation in comments.flat_map(|comments| comments.annotations()) {
        collect_words(annotation.arguments().unwrap_or_default(), &mut words);
    }
    words.retain(|word| outline.find(word).is_some_and(|index| outline.declarations[index].keyword == "const"));
    if words.is_empty() {
        return HashMap::new();
    }
    let mut text = source.text.clone();
    for word in words {
        let _ = write!(text, "\nvar<private> {HOLDER_PREFIX}{word} = {word};");
    }
    let module = polyfill::parse(&Tree::parse(&text)).unwrap_or_default();
    let holders = module.global_variables.iter().filter_map(|(_, variable)| {
        Some((variable.name.as_ref()?.strip_prefix(HOLDER_PREFIX)?.to_owned(), numbers(&module, variable.init?)?))
    });
    holders.collect()
}

fn collect_words<'a>(arguments: &'a [Argument], words: &mut BTreeSet<&'a str>) {
    for argument in arguments {
        match &argument.term {
            Term::Word(word) => {
                words.insert(word.trim_start_matches('-'));
            }
            Term::List(_, inner) => collect_words(inner, words),
            _ => {}
        }
    }
}

/// Returns the components of a global expression, unless it depends on an override.
pub fn numbers(module: &Module, expression: Handle<Expression>) -> Option<Vec<f64>> {
    Some(match module.global_expressions[expression] {
        Expression::Literal(Literal::F32(number)) => vec![number.into()],
        Expression::Literal(Literal::F16(number)) => vec![number.into()],
        Expression::Literal(Literal::I32(number)) => vec![number.into()],
        Expression::Literal(Literal::U32(number)) => vec![number.into()],
        Expression::Literal(Literal::Bool(on)) => vec![on.into()],
        Expression::Constant(constant) => numbers(module, module.constants[constant].init)?,
        Expression::ZeroValue(ty) => vec![0.0; Shape::of(&module.types[ty].inner)?.components()],
        Expression::Splat { size, value } => numbers(module, value)?.repeat(size as usize),
        Expression::Compose { ty, ref components } if module.types[ty].inner.try_size(module.to_ctx())? <= 1 << 16 => {
            components.iter().map(|&part| numbers(module, part)).collect::<Option<Vec<_>>>()?.concat()
        }
        _ => return None,
    })
}

/// Returns what each override that a pass uses comes to, given `values` for some of them.
pub fn resolved_overrides(
    module: &Module,
    info: &naga::valid::ModuleInfo,
    values: &naga::back::PipelineConstants,
) -> HashMap<String, Vec<f64>> {
    let Ok((resolved, _)) = prepare::apply_overrides(prepare::lower(module), info, values) else {
        return HashMap::new();
    };
    resolved
        .constants
        .iter()
        .filter_map(|(_, constant)| Some((constant.name.clone()?, numbers(&resolved, constant.init)?)))
        .collect()
}
