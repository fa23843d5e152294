//! From a value's type and annotations to its widget, range and default.

mod default;

use std::collections::{HashMap, HashSet};

use naga::Module;

use super::annotation::{Annotation, Notes};
use super::argument::Term;
use super::constants;
use super::leaves::{self, Leaf, Link, Owner};
use super::operand::Operand;
use super::outline::Outline;
use super::parameter::{DefaultSite, Home, Parameter, Widget};
use super::scope::Scope;
use super::shape::Scalar;
use crate::diagnostic::{Diagnostic, Place};

const KINDS: [&str; 6] = ["color", "toggle", "choice", "angle", "pad", "direction"];
const MOST_LABELS: usize = 1000;
const SETTINGS: [&str; 6] = ["range", "step", "log", "default", "integrate", "midi"];

/// A value with its own annotations and those of the structs and arrays around it.
pub struct Annotated<'a> {
    pub leaf: &'a Leaf,
    pub outline: &'a Outline,
    pub occurrences: &'a [usize],
}

impl<'a> Annotated<'a> {
    /// The nearest first.
    fn notes(&self) -> impl Iterator<Item = &'a Notes> {
        self.leaf.chain.iter().rev().map(|&(index, _)| &self.outline.declarations[index].notes)
    }

    pub fn get(&self, word: &'static str) -> Result<Option<&'a Annotation>, Diagnostic> {
        self.notes().find_map(|notes| notes.get(word).transpose()).transpose()
    }

    pub fn peek(&self, word: &str) -> Option<&'a Annotation> {
        self.notes().find_map(|notes| notes.peek(word))
    }

    fn flag(&self, word: &'static str) -> Result<bool, Diagnostic> {
        Ok(self.get(word)?.map(Annotation::exactly::<0>).transpose()?.is_some())
    }

    pub fn asks_for_widget(&self) -> bool {
        self.notes().take(1).any(|own| KINDS.iter().chain(&SETTINGS).any(|word| own.peek(word).is_some()))
    }

    /// The outermost `@default`, which overrules those inside it, and which occurrence of it this is.
    fn default(&self) -> Result<Option<(&'a Annotation, Link)>, Diagnostic> {
        let mut outermost = None;
        for (notes, &link) in self.notes().zip(self.leaf.chain.iter().rev()) {
            outermost = notes.get("default")?.map(|annotation| (annotation, link)).or(outermost);
        }
        Ok(outermost)
    }

    /// A struct that is used twice cannot hold both uses' defaults, so they go on a declaration around it.
    fn default_site(&self) -> DefaultSite {
        let unique = self.leaf.chain.iter().take_while(|&&(index, _)| self.occurrences[index] == 1);
        let unique: Vec<_> = unique.map(|&(index, _)| &self.outline.declarations[index]).collect();
        let written = unique.iter().find_map(|declaration| declaration.notes.peek("default"));
        let innermost = unique[unique.len() - 1];
        written.map_or_else(
            || DefaultSite::After(innermost.end.clone()),
            |found| DefaultSite::Annotation(found.place.clone()),
        )
    }

    /// Whether its default has to wait for another parameter's.
    fn names_a_parameter(&self, scope: &Scope) -> bool {
        let annotations = ["default", "range"].into_iter().filter_map(|word| self.peek(word));
        let mut arguments = annotations.flat_map(|annotation| annotation.arguments().unwrap_or_default());
        arguments.any(|argument| {
            scope.parameter_name(argument.spelling().trim_start_matches('-'), &self.leaf.name).is_some()
        })
    }
}

/// Fills `scope.parameters`, in the order of `values`.
pub fn describe_all(
    values: &[Annotated],
    module: &Module,
    info: &naga::valid::ModuleInfo,
    scope: &mut Scope,
    problems: &mut Vec<Diagnostic>,
) {
    // The values that share one `@default` are described together.
    let mut sharing: indexmap::IndexMap<Option<Link>, Vec<&Annotated>> = indexmap::IndexMap::new();
    for value in values {
        match value.default() {
            Ok(default) => sharing.entry(default.map(|(_, link)| link)).or_default().push(value),
            Err(problem) => problems.push(problem),
        }
    }
    let plain = sharing.shift_remove(&None).unwrap_or_default();
    let mut groups: Vec<Vec<&Annotated>> =
        sharing.into_values().chain(plain.into_iter().map(|value| vec![value])).collect();
    groups.sort_by_cached_key(|group| group[0].names_a_parameter(scope));
    for group in groups {
        match describe_group(&group, module, scope, problems) {
            Ok(parameters) => {
                scope.parameters.extend(parameters.into_iter().map(|parameter| (parameter.name.clone(), parameter)))
            }
            Err(problem) => problems.push(problem),
        }
    }
    let order: HashMap<&str, usize> =
        values.iter().enumerate().map(|(index, value)| (&*value.leaf.name, index)).collect();
    scope.parameters.sort_by_cached_key(|name, _| order[&**name]);
    derive_overrides(module, info, scope);
}

fn describe_group(
    group: &[&Annotated],
    module: &Module,
    scope: &Scope,
    problems: &mut Vec<Diagnostic>,
) -> Result<Vec<Parameter>, Diagnostic> {
    let mut parameters = group.iter().map(|value| describe(value, module, scope)).collect::<Result<Vec<_>, _>>()?;
    if let Some((annotation, _)) = group[0].default()? {
        let leaves: Vec<_> = group.iter().map(|value| value.leaf).collect();
        problems.extend(default::apply(annotation, &leaves, &mut parameters, scope)?);
    }
    Ok(parameters)
}

/// Everything but the effect of `@default`.
fn describe(value: &Annotated, module: &Module, scope: &Scope) -> Result<Parameter, Diagnostic> {
    let leaf = value.leaf;
    let widget = widget_of(value)?;
    let mut parameter = Parameter {
        name: leaf.name.clone(),
        label: leaf.label.clone(),
        groups: leaf.groups.clone(),
        tooltip: value.notes().next().map_or("", |own| &own.tooltip).into(),
        shape: leaf.shape,
        widget,
        range: None,
        step: None,
        logarithmic: false,
        hidden: value.flag("hidden")? || leaf.is_bulk,
        midi: value.get("midi")?.map(|midi| controller(midi, scope)).transpose()?,
        default: Vec::new(),
        default_is_written: false,
        default_site: Some(value.default_site()).filter(|site| !site.place().is_translated()),
        home: Home::Uniform {
            variable: value.outline.declarations[leaf.chain[0].0].name.text().into(),
            offset: leaf.offset,
        },
    };
    if matches!(parameter.widget, Widget::Number | Widget::Angle | Widget::Pad) {
        read_slider(value, &mut parameter, scope)?;
    }
    parameter.default = implied_default(&parameter, scope);
    if let Owner::Override(handle) = leaf.owner {
        let constant = &module.overrides[handle];
        let key = constant.id.map_or_else(|| leaf.label.clone(), |id| id.to_string());
        parameter.home = Home::Override { key, follows_initialiser: constant.init.is_some() };
        if let Some(numbers) = constant.init.and_then(|init| constants::numbers(module, init)) {
            take_initialiser(&mut parameter, &numbers);
            if let (Some(DefaultSite::After(end)), Widget::Number) = (&parameter.default_site, &parameter.widget) {
                parameter.default_site =
                    plain_initialiser(end).map(DefaultSite::Initialiser).or(parameter.default_site.take());
            }
        }
    }
    Ok(parameter)
}

/// The number between an override's `=` and its `;`, if that is all there is.
fn plain_initialiser(end: &Place) -> Option<Place> {
    let number = end.file.text[..end.range.start].rsplit_once('=')?.1.trim_start();
    let typed = number.contains('.') && number.parse::<f32>().is_ok();
    typed.then(|| end.file.place(end.range.start - number.len()..end.range.start))
}

fn take_initialiser(parameter: &mut Parameter, numbers: &[f64]) {
    let shown = |&number: &f64| if parameter.widget == Widget::Angle { number.to_degrees() } else { number };
    if let Some(default) = parameter.fit(numbers.iter().map(shown).collect()) {
        (parameter.default, parameter.default_is_written) = (default, true);
    }
}

/// Gives overrides that are computed from others the value that they have by default.
fn derive_overrides(module: &Module, info: &naga::valid::ModuleInfo, scope: &mut Scope) {
    let given = scope.parameters.values().filter_map(|parameter| match &parameter.home {
        Home::Override { key, follows_initialiser: false } => {
            Some((key.clone(), parameter.to_shader(&parameter.default, false)[0]))
        }
        _ => None,
    });
    let given = given.collect();
    let mut derived = None;
    for parameter in scope.parameters.values_mut() {
        if matches!(parameter.home, Home::Override { follows_initialiser: true, .. }) && !parameter.default_is_written {
            let derived = derived.get_or_insert_with(|| constants::resolved_overrides(module, info, &given));
            if let Some(numbers) = derived.get(&parameter.label) {
                take_initialiser(parameter, numbers);
            }
        }
    }
}

fn widget_of(value: &Annotated) -> Result<Widget, Diagnostic> {
    let shape = value.leaf.shape;
    let mut chosen: Option<&Annotation> = None;
    for word in KINDS {
        match (chosen, value.get(word)?) {
            (Some(first), Some(second)) => {
                let problem =
                    second.place.clone().error(format!("`@{}` and `@{word}` ask for different widgets", first.word));
                return Err(problem.see(first.place.clone(), ""));
            }
            (_, found) => chosen = chosen.or(found),
        }
    }
    let Some(annotation) = chosen else { return Ok(implied_widget(value)) };
    let float = |sizes| shape.is_float() && shape.is_sized(sizes);
    let (widget, fits, wanted) = match annotation.word {
        "color" => (Widget::Color { hdr: is_hdr(annotation)? }, float(3..=4), "a `vec3f` or a `vec4f`"),
        "choice" => {
            (Widget::Choice(labels(annotation)?), shape.is_sized(1..=1) && shape.scalar != Scalar::Bool, "one number")
        }
        "toggle" => (Widget::Toggle, shape.is_sized(1..=1), "one number"),
        "angle" => (Widget::Angle, float(1..=1), "an `f32`"),
        "pad" => (Widget::Pad, shape.is_sized(2..=2), "a `vec2`"),
        _ => (Widget::Direction, float(3..=3), "a `vec3f`"),
    };
    if !matches!(widget, Widget::Color { .. } | Widget::Choice(_)) {
        annotation.exactly::<0>()?;
    }
    if !fits {
        return Err(annotation
            .place
            .clone()
            .error(format!("`@{}` needs {wanted}, but `{}` is `{shape}`", annotation.word, value.leaf.name)));
    }
    Ok(widget)
}

fn implied_widget(value: &Annotated) -> Widget {
    let shape = value.leaf.shape;
    let name = own_name(&value.leaf.name);
    let own_default = value.notes().next().and_then(|own| own.peek("default"));
    let first = own_default.and_then(|default| default.arguments().ok()?.first());
    let looks_like_color = ["color", "colour", "tint"].iter().any(|word| name.contains(word))
        || first.is_some_and(|first| matches!(first.term, Term::Color(_)));
    if shape.scalar == Scalar::Bool {
        Widget::Toggle
    } else if looks_like_color && shape.is_float() && shape.is_sized(3..=4) && value.peek("range").is_none() {
        Widget::Color { hdr: false }
    } else {
        Widget::Number
    }
}

/// The innermost declaration's name, in lower case: `tint` for `fog.Tint[2]`.
fn own_name(path: &str) -> String {
    path.rsplit('.').next().and_then(|last| last.split('[').next()).unwrap_or_default().to_lowercase()
}

fn controller(midi: &Annotation, scope: &Scope) -> Result<u8, Diagnostic> {
    match scope.number(&midi.exactly::<1>()?[0])? {
        Operand::Fixed(number @ 0.0..=127.0) if number.fract() == 0.0 => Ok(number as u8),
        _ => Err(midi.misuse("takes a controller's number, from 0 to 127")),
    }
}

fn is_hdr(color: &Annotation) -> Result<bool, Diagnostic> {
    match color.arguments()? {
        [] => Ok(false),
        [only] if only.spelling().eq_ignore_ascii_case("hdr") => Ok(true),
        _ => Err(color.misuse("takes `hdr` or nothing; the colour itself goes in `@default`")),
    }
}

fn labels(choice: &Annotation) -> Result<std::sync::Arc<[String]>, Diagnostic> {
    let (arguments, mut seen) = (choice.arguments()?, HashSet::new());
    match arguments.iter().take(MOST_LABELS).find(|label| !seen.insert(label.spelling())) {
        Some(again) => Err(again.place.clone().error("this label is given twice")),
        None if arguments.len() > MOST_LABELS => Err(choice.misuse(format!("takes {MOST_LABELS} labels at most"))),
        None if arguments.is_empty() => Err(choice.misuse("needs its labels")),
        None => Ok(arguments.iter().map(|label| label.spelling().to_owned()).collect()),
    }
}

fn read_slider(value: &Annotated, parameter: &mut Parameter, scope: &Scope) -> Result<(), Diagnostic> {
    let operand = |argument| scope.operand(argument, &value.leaf.name);
    if let Some(range) = value.get("range")? {
        let [least, greatest] = range.exactly()?;
        let ends = [operand(least)?, operand(greatest)?];
        if matches!(ends, [Operand::Fixed(least), Operand::Fixed(greatest)] if least >= greatest) {
            return Err(range.misuse("must run from the smaller number to the larger"));
        }
        parameter.range = Some(ends);
    }
    if let Some(step) = value.get("step")? {
        parameter.step = Some(operand(&step.exactly::<1>()?[0])?);
        if matches!(parameter.step, Some(Operand::Fixed(size)) if size <= 0.0) {
            return Err(step.misuse("must be above zero"));
        }
    }
    parameter.logarithmic = value.flag("log")?;
    Ok(())
}

fn implied_default(parameter: &Parameter, scope: &Scope) -> Vec<f64> {
    let shape = parameter.shape;
    let name = own_name(&parameter.name);
    let end = |end: &Operand| end.evaluate(|name| Some(&scope.parameters.get(name)?.default));
    match parameter.widget {
        Widget::Color { .. } => vec![1.0; shape.rows],
        Widget::Direction => vec![0.0, 1.0, 0.0],
        Widget::Toggle | Widget::Choice(_) | Widget::Angle => vec![0.0],
        _ if leaves::is_named_as_padding(&name) => vec![0.0; shape.components()],
        _ if shape.columns > 1 => {
            (0..shape.components()).map(|at| f64::from(at / shape.rows == at % shape.rows)).collect()
        }
        _ if shape.rows > 1 => vec![f64::from(name.ends_with("scale") || name.ends_with("tiling")); shape.rows],
        _ => {
            let [least, greatest] = parameter.range.as_ref().map_or([None, None], |ends| ends.each_ref().map(end));
            vec![shape.nearest(1_f64.max(least.unwrap_or(1.0)).min(greatest.unwrap_or(f64::MAX)))]
        }
    }
}
