//! This module splits one uniform into constants and a smaller uniform of what the host fills.

use std::collections::HashMap;
use std::fmt::Write;

use anyhow::{Result, ensure};
use naga::{GlobalVariable, Handle, Module, Type, TypeInner};

use crate::bundle::edits::{Edits, TakenNames};
use crate::bundle::uniforms::{bytes_of, number_in, type_name};
use crate::effect::{Effect, Field, Fill, Operand, Shape, Uniform};
use crate::params::Values;

pub struct Split {
    /// This text takes the place of the uniform's declaration.
    pub declarations: String,
    /// This is an expression for all of the uniform.
    pub whole: String,
    /// This has an expression for each of its members, by name.
    pub members: HashMap<String, String>,
    /// The smaller uniform holds these types as they were.
    pub kept_types: Vec<Handle<Type>>,
}

/// The uniform, or something inside it.
struct UniformPart {
    /// This is the way to it from the uniform, such as `waves_0_phase`. It is empty for the uniform itself.
    path: String,
    ty: Handle<Type>,
    offset: usize,
}

impl Split {
    /// Splits a uniform, and declares each constant with `keyword`.
    pub fn new(
        effect: &Effect,
        values: &Values,
        variable: &GlobalVariable,
        uniform: &Uniform,
        keyword: &str,
        edits: &mut Edits,
    ) -> Result<Self> {
        let module = &effect.module;
        let name = uniform.name.text();
        let mut splitter = Splitter {
            effect,
            values,
            module,
            uniform,
            bytes: bytes_of(effect, uniform, values),
            keyword,
            global_names: &mut edits.names,
            input_names: TakenNames::default(),
            constants: String::new(),
            kept_arrays: String::new(),
            inputs: String::new(),
            kept_types: Vec::new(),
        };
        let root = UniformPart { path: String::new(), ty: variable.ty, offset: 0 };
        let mut members = HashMap::new();
        if splitter.fields(&root).iter().all(|field| field.fill == Fill::Parameter) {
            let declarations = format!("{keyword} {name} = {};", splitter.literal(&root));
            return Ok(Self { declarations, whole: name.into(), members, kept_types: Vec::new() });
        }
        let whole = if let TypeInner::Struct { .. } = module.types[root.ty].inner {
            let mut parts = Vec::new();
            for part in splitter.parts(&root) {
                let value = splitter.value(&part)?;
                members.insert(part.path, value.clone());
                parts.push(value);
            }
            format!("{}({})", type_name(module, root.ty), parts.join(", "))
        } else {
            splitter.value(&root)?
        };
        let Splitter { mut constants, kept_arrays, inputs, kept_types, .. } = splitter;
        let stem = module.types[root.ty].name.as_deref().unwrap_or(name);
        let ty = edits.fresh(format!("{stem}Inputs"));
        // An array in a uniform starts at a multiple of 16 bytes, so those come first.
        write!(constants, "\nstruct {ty} {{\n{kept_arrays}{inputs}}}\n")?;
        if let Some(naga::ResourceBinding { group, binding }) = variable.binding {
            write!(constants, "@group({group}) @binding({binding}) var<uniform> {name}: {ty};")?;
        }
        Ok(Self { declarations: constants, whole, members, kept_types })
    }
}

struct Splitter<'a> {
    effect: &'a Effect,
    values: &'a Values,
    module: &'a Module,
    uniform: &'a Uniform,
    bytes: Vec<u8>,
    keyword: &'a str,
    global_names: &'a mut TakenNames,
    input_names: TakenNames,
    constants: String,
    /// This declares the arrays of the smaller uniform.
    kept_arrays: String,
    /// This declares its other members.
    inputs: String,
    kept_types: Vec<Handle<Type>>,
}

impl<'a> Splitter<'a> {
    /// Returns an expression for `part`, whose constants and inputs are declared on the way.
    fn value(&mut self, part: &UniformPart) -> Result<String> {
        let name = self.uniform.name.text();
        let ty = type_name(self.module, part.ty);
        let inner = &self.module.types[part.ty].inner;
        let fields = self.fields(part);
        if fields.iter().all(|field| field.fill == Fill::Parameter) {
            let constant = self.global_names.fresh(format!("{name}_{}", part.path));
            let literal = self.literal(part);
            writeln!(self.constants, "{} {constant} = {literal};", self.keyword)?;
            return Ok(constant);
        }
        if Shape::of(inner).is_some() {
            return self.filled(part, &fields[0]);
        }
        // The host fills lights and harmonics by their index, so such an array stays as it is.
        if matches!(inner, TypeInner::Array { .. }) && fields.iter().all(|field| matches!(field.fill, Fill::Builtin(_)))
        {
            let label = self.label(&part.path);
            let comment = match fields[0].fill {
                Fill::Builtin(builtin) if !self.holds_structs(part.ty) => format!(" // @bind({})", builtin.name()),
                _ => String::new(),
            };
            writeln!(self.kept_arrays, "    {label}: {ty},{comment}")?;
            self.kept_types.push(part.ty);
            return Ok(format!("{name}.{label}"));
        }
        let parts: Vec<_> = self.parts(part).iter().map(|part| self.value(part)).collect::<Result<_>>()?;
        Ok(format!("{ty}({})", parts.join(", ")))
    }

    /// Returns an expression for one value that the host fills.
    fn filled(&mut self, part: &UniformPart, field: &Field) -> Result<String> {
        let rates = match &field.fill {
            Fill::Builtin(builtin) => {
                let is_by_index = builtin.is_lighting() && field.element.is_some();
                ensure!(!is_by_index, "`{}` is filled by its index, in an array that holds parameters too", field.name);
                return self.input(&part.path, field.shape, &format!("@bind({})", builtin.name()));
            }
            Fill::Integral(Operand::Parameter(name)) => {
                let rate = &self.effect.parameters[name];
                rate.to_shader(self.values.of(rate), self.effect.linear)
            }
            Fill::Integral(rate) => vec![self.values.operand(rate)],
            Fill::Parameter => return Ok(self.literal(part)),
        };
        if let [rate] = rates[..] {
            return self.input(&part.path, field.shape, &format!("@integrate({rate})"));
        }
        // `@integrate` takes one number, so each component gets a sum of its own.
        let scalar = Shape { columns: 1, rows: 1, ..field.shape };
        let component = |(index, rate)| self.input(&joined(&part.path, index), scalar, &format!("@integrate({rate})"));
        let components: Vec<_> = rates.into_iter().enumerate().map(component).collect::<Result<_>>()?;
        Ok(format!("{}({})", field.shape, components.join(", ")))
    }

    fn input(&mut self, path: &str, shape: Shape, annotation: &str) -> Result<String> {
        let label = self.label(path);
        writeln!(self.inputs, "    {label}: {shape}, // {annotation}")?;
        Ok(format!("{}.{label}", self.uniform.name.text()))
    }

    /// Returns a name for a member of the smaller uniform.
    fn label(&mut self, path: &str) -> String {
        let is_name = path.starts_with(|first: char| !first.is_ascii_digit());
        self.input_names.fresh(if is_name { path.into() } else { format!("value{path}") })
    }

    fn holds_structs(&self, ty: Handle<Type>) -> bool {
        match self.module.types[ty].inner {
            TypeInner::Array { base, .. } => self.holds_structs(base),
            ref other => matches!(other, TypeInner::Struct { .. }),
        }
    }

    fn fields(&self, part: &UniformPart) -> &'a [Field] {
        let all = &self.uniform.fields;
        let size = self.module.types[part.ty].inner.size(self.module.to_ctx()) as usize;
        let [start, end] = [part.offset, part.offset + size].map(|at| all.partition_point(|field| field.offset < at));
        &all[start..end]
    }

    /// Returns the members of a struct, or the elements of an array.
    fn parts(&self, whole: &UniformPart) -> Vec<UniformPart> {
        let part = |step: String, ty, offset: u32| UniformPart {
            path: joined(&whole.path, step),
            ty,
            offset: whole.offset + offset as usize,
        };
        match self.module.types[whole.ty].inner {
            TypeInner::Struct { ref members, .. } => members
                .iter()
                .map(|member| part(member.name.clone().unwrap_or_default(), member.ty, member.offset))
                .collect(),
            TypeInner::Array { base, size: naga::ArraySize::Constant(length), stride } => {
                (0..length.get()).map(|index| part(index.to_string(), base, index * stride)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn literal(&self, part: &UniformPart) -> String {
        let inner = &self.module.types[part.ty].inner;
        let parts: Vec<_> = match Shape::of(inner).zip(inner.scalar()) {
            // Padding, and an array that is too long for parameters, are zero.
            _ if self.fields(part).is_empty() => Vec::new(),
            Some((shape, scalar)) => {
                let at = |index: usize| {
                    part.offset + index / shape.rows * shape.stride + index % shape.rows * usize::from(scalar.width)
                };
                (0..shape.components()).map(|index| number_in(&self.bytes[at(index)..], scalar)).collect()
            }
            None => self.parts(part).iter().map(|part| self.literal(part)).collect(),
        };
        format!("{}({})", type_name(self.module, part.ty), parts.join(", "))
    }
}

fn joined(path: &str, step: impl std::fmt::Display) -> String {
    if path.is_empty() { step.to_string() } else { format!("{path}_{step}") }
}
