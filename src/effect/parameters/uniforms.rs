//! Decides what each value in a uniform is: filled by the host, integrated, or a parameter.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use naga::Module;

use super::annotated_value::AnnotatedValue;
use super::builtin::Builtin;
use super::describe;
use super::flat_values::{self, FlatValue, ValueOwner};
use super::parameter::Parameters;
use super::scope::Scope;
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::annotations::comments::Comments;
use crate::effect::annotations::operand::Operand;
use crate::effect::annotations::outline::Outline;
use crate::effect::shape::Shape;

#[derive(Clone, Debug, PartialEq)]
pub enum Fill {
    /// The field holds the parameter of its own name.
    Parameter,
    Builtin(Builtin),
    /// The field holds the sum over time of this rate.
    Integral(Operand),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    pub shape: Shape,
    pub fill: Fill,
    /// This is its index in the innermost array around it.
    pub element: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Uniform {
    pub name: Place,
    pub size: usize,
    /// Bytes that no field covers are zero.
    pub fields: Vec<Field>,
    /// It holds the numbers of the drawn part's material. Those are packed once, as the model loads, so it has no fields.
    pub is_material: bool,
}

impl Uniform {
    /// This is the size of `MaterialFactors` in `<material>`.
    pub const MATERIAL_BYTES: usize = 224;

    pub fn padded_size(&self) -> usize {
        self.size.next_multiple_of(16)
    }
}

pub type Uniforms = IndexMap<String, Uniform>;

/// Returns the layout of each uniform, and a scope that holds the file's parameters.
pub fn reflect(
    module: &Module,
    info: &naga::valid::ModuleInfo,
    outline: &Outline,
    constants: HashMap<String, Vec<f64>>,
    prefix: String,
    problems: &mut Vec<Diagnostic>,
) -> Result<(Uniforms, Scope), Diagnostic> {
    let flattened = flat_values::collect(module, info, outline, &prefix)?;
    let annotated = |flat| AnnotatedValue { flat, outline, occurrences: &flattened.occurrences };
    let mut values: Vec<AnnotatedValue> = flattened.list.iter().map(annotated).collect();
    let mut uniforms = Uniforms::new();
    for (_, variable) in
        module.global_variables.iter().filter(|(_, variable)| variable.space == naga::AddressSpace::Uniform)
    {
        let Some(index) = variable.name.as_ref().and_then(|name| outline.find(name)) else { continue };
        let size = module.types[variable.ty].inner.size(module.to_ctx()) as usize;
        let name = outline.declarations[index].name.clone();
        let comments = &outline.declarations[index].comments;
        let is_material = binds_material(comments);
        if is_material
            && let Some(bind) = comments.get("bind")?
            && size != Uniform::MATERIAL_BYTES
        {
            return Err(bind.misuse("puts `material` only into the `MaterialFactors` of `<material>`"));
        }
        uniforms.insert(name.text().to_owned(), Uniform { name, size, fields: Vec::new(), is_material });
    }
    values.retain(|value| uniforms.get(value.variable()).is_none_or(|uniform| !uniform.is_material));

    let builtins = builtins_of(&values)?;
    let is_tuned =
        |value: &AnnotatedValue| value.peek("integrate").is_none() || value.flat.owner != ValueOwner::Uniform;
    let unfilled = values.iter().zip(&builtins).filter(|(_, builtin)| builtin.is_none());
    let tuned: Vec<AnnotatedValue> = unfilled.map(|(value, _)| *value).filter(is_tuned).collect();
    let names: HashSet<String> = tuned.iter().map(|value| value.flat.name.clone()).collect();
    let mut scope = Scope {
        prefix,
        linear: outline.file.flag("linear")?,
        constants,
        names,
        parameters: Parameters::new(),
        references: Default::default(),
    };
    describe::describe_all(&tuned, module, info, &mut scope, problems);

    for (value, builtin) in values.iter().zip(builtins) {
        let Some(uniform) = uniforms.get_mut(value.variable()) else { continue };
        let fill = match builtin {
            Some(builtin) => Fill::Builtin(builtin),
            None if is_tuned(value) => Fill::Parameter,
            None => Fill::Integral(rate_of(value, &scope)?),
        };
        let FlatValue { name, offset, shape, element, .. } = value.flat.clone();
        uniform.fields.push(Field { name, offset, shape, fill, element });
    }
    // A bundle drops the annotations of the parameters that it bakes in, so it need not rewrite their arguments.
    scope.references.get_mut().clear();
    Ok((uniforms, scope))
}

/// Tells whether the uniform that has these comments holds the drawn part's material.
pub fn binds_material(comments: &Comments) -> bool {
    comments.peek("bind").is_some_and(|bind| bind.only_argument().is_ok_and(|name| name.spelling() == "material"))
}

/// Returns, for each value, the built-in that fills it.
fn builtins_of(values: &[AnnotatedValue]) -> Result<Vec<Option<Builtin>>, Diagnostic> {
    let mut builtins = values.iter().map(builtin_of).collect::<Result<Vec<_>, _>>()?;
    // Published shaders mean the window by `width` and `height`, when they have both and no other size.
    let find_side = |name: &str| {
        values.iter().position(|value| {
            let FlatValue { label, shape, is_shallow, owner, .. } = value.flat;
            label == name
                && shape.is_sized(1..=1)
                && *is_shallow
                && *owner == ValueOwner::Uniform
                && !value.asks_for_widget()
        })
    };
    if !builtins.contains(&Some(Builtin::Resolution))
        && let Some(width) = find_side("width")
        && let Some(height) = find_side("height")
    {
        builtins[width].get_or_insert(Builtin::Side(0));
        builtins[height].get_or_insert(Builtin::Side(1));
    }
    Ok(builtins)
}

fn builtin_of(value: &AnnotatedValue) -> Result<Option<Builtin>, Diagnostic> {
    let FlatValue { label, shape, is_shallow, owner: ValueOwner::Uniform, .. } = value.flat else { return Ok(None) };
    let Some(bind) = value.get("bind")? else {
        return Ok(Builtin::implied(label, *shape).filter(|_| *is_shallow && !value.asks_for_widget()));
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

fn rate_of(value: &AnnotatedValue, scope: &Scope) -> Result<Operand, Diagnostic> {
    let Some(integrate) = value.get("integrate")? else { return Ok(Operand::Fixed(0.0)) };
    let [argument] = integrate.exactly()?;
    let rate = scope.operand(argument, &value.flat.name)?;
    let shape = value.flat.shape;
    let components =
        rate.parameter().and_then(|name| scope.parameters.get(name)).map_or(1, |rate| rate.shape.components());
    if !shape.is_float() || components != 1 && components != shape.components() {
        return Err(integrate.misuse(format!("cannot add `{}` to a `{shape}`", argument.spelling())));
    }
    Ok(rate)
}
