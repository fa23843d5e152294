//! Decides what each value in a uniform is: filled by the host, integrated, or a parameter.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use naga::Module;

use super::builtin::Builtin;
use super::leaves::{self, Leaf, Owner};
use super::operand::Operand;
use super::outline::Outline;
use super::parameter::Parameter;
use super::scope::Scope;
use super::shape::Shape;
use super::widget::{self, Annotated};
use crate::diagnostic::{Diagnostic, Place};

#[derive(Clone, Debug, PartialEq)]
pub enum Fill {
    /// The parameter of the field's name.
    Parameter,
    Builtin(Builtin),
    /// The sum over time of this rate.
    Integral(Operand),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    pub shape: Shape,
    pub fill: Fill,
    /// Its index in the innermost array around it.
    pub element: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Uniform {
    pub name: Place,
    pub size: usize,
    /// Bytes that no field covers are zero.
    pub fields: Vec<Field>,
}

impl Uniform {
    pub fn padded_size(&self) -> usize {
        self.size.next_multiple_of(16)
    }
}

pub type Uniforms = IndexMap<String, Uniform>;
pub type Parameters = IndexMap<String, Parameter>;

pub fn reflect(
    module: &Module,
    info: &naga::valid::ModuleInfo,
    outline: &Outline,
    constants: HashMap<String, Vec<f64>>,
    prefix: String,
    problems: &mut Vec<Diagnostic>,
) -> Result<(Uniforms, Scope), Diagnostic> {
    let leaves = leaves::collect(module, info, outline, &prefix)?;
    let annotated = |leaf| Annotated { leaf, outline, occurrences: &leaves.occurrences };
    let mut uniforms = Uniforms::new();
    for (_, variable) in
        module.global_variables.iter().filter(|(_, variable)| variable.space == naga::AddressSpace::Uniform)
    {
        let Some(index) = variable.name.as_ref().and_then(|name| outline.find("", name)) else { continue };
        let size = module.types[variable.ty].inner.size(module.to_ctx()) as usize;
        let name = outline.declarations[index].name.clone();
        uniforms.insert(name.text().to_owned(), Uniform { name, size, fields: Vec::new() });
    }

    // Published shaders mean the window by `width` and `height`, when they have both and no other size.
    let is_bare = |leaf: &Leaf| {
        leaf.shallow && leaf.owner == Owner::Uniform && !Annotated { leaf, outline, occurrences: &[] }.asks_for_widget()
    };
    let side =
        |name: &str| leaves.list.iter().find(|leaf| leaf.label == name && leaf.shape.is_sized(1..=1) && is_bare(leaf));
    let has_size = leaves.list.iter().any(|leaf| matches!(builtin_of(&annotated(leaf)), Ok(Some(Builtin::Resolution))));
    let sides = side("width").zip(side("height")).map(<[_; 2]>::from).filter(|_| !has_size);

    let (mut tuned, mut filled) = (Vec::new(), Vec::new());
    for leaf in &leaves.list {
        let side = sides.iter().flatten().position(|side| std::ptr::eq(*side, leaf));
        let builtin = builtin_of(&annotated(leaf))?.or(side.map(Builtin::Side));
        let is_tuned = builtin.is_none()
            && (annotated(leaf).peek("integrate").is_none() || matches!(leaf.owner, Owner::Override(_)));
        if is_tuned {
            tuned.push(annotated(leaf));
        }
        filled.push((leaf, builtin, is_tuned));
    }
    let names: HashSet<String> = tuned.iter().map(|tuned| tuned.leaf.name.clone()).collect();
    let mut scope = Scope {
        prefix,
        linear: outline.file.flag("linear")?,
        constants,
        names,
        parameters: Parameters::new(),
        references: Default::default(),
    };
    widget::describe_all(&tuned, module, info, &mut scope, problems);

    for (leaf, builtin, is_tuned) in filled {
        let Some(uniform) = uniforms.get_mut(outline.declarations[leaf.chain[0].0].name.text()) else { continue };
        let fill = match builtin {
            Some(builtin) => Fill::Builtin(builtin),
            None if is_tuned => Fill::Parameter,
            None => Fill::Integral(rate_of(&annotated(leaf), &scope)?),
        };
        let Leaf { name, offset, shape, element, .. } = leaf.clone();
        uniform.fields.push(Field { name, offset, shape, fill, element });
    }
    // The annotations of parameters go with them when they are baked.
    scope.references.get_mut().clear();
    Ok((uniforms, scope))
}

fn builtin_of(value: &Annotated) -> Result<Option<Builtin>, Diagnostic> {
    let Leaf { label, shape, shallow, owner: Owner::Uniform, .. } = value.leaf else { return Ok(None) };
    let Some(bind) = value.get("bind")? else {
        return Ok(Builtin::implied(label, *shape).filter(|_| *shallow && !value.asks_for_widget()));
    };
    let [name] = bind.exactly()?;
    let builtin = Builtin::named(name.spelling()).ok_or_else(|| {
        let known = Builtin::names().collect::<Vec<_>>().join(", ");
        let problem = name.place.clone().error(format!("the host has no value called `{}`", name.spelling()));
        problem.suggest(name.spelling(), Builtin::names()).note(format!("it fills: {known}"))
    })?;
    if !builtin.fits(*shape) {
        return Err(bind.misuse(format!("cannot put `{}` into a `{shape}`", builtin.name())));
    }
    Ok(Some(builtin))
}

fn rate_of(value: &Annotated, scope: &Scope) -> Result<Operand, Diagnostic> {
    let Some(integrate) = value.get("integrate")? else { return Ok(Operand::Fixed(0.0)) };
    let [argument] = integrate.exactly()?;
    let (rate, shape) = (scope.operand(argument, &value.leaf.name)?, value.leaf.shape);
    let components =
        rate.parameter().and_then(|name| scope.parameters.get(name)).map_or(1, |rate| rate.shape.components());
    if !shape.is_float() || components != 1 && components != shape.components() {
        return Err(integrate.misuse(format!("cannot add `{}` to a `{shape}`", argument.spelling())));
    }
    Ok(rate)
}
