//! This module binds each uniform at its first use: to what the host gives, or else to a parameter.

use std::rc::Rc;

use super::host::{HostTexture, HostValue};
use super::pass::{HlslTranslator, Uniform};
use crate::dialect::c_like::module::{Line, Section, comment_lines, reference};
use crate::dialect::c_like::preprocess::is_stand_in;
use crate::dialect::c_like::translator::{Access, Symbol, Translated};
use crate::dialect::c_like::types::{Scalar, Type};
use crate::dialect::c_like::value::{Purity, TextureBinding, Value};
use crate::dialect::lex::Token;

impl HlslTranslator<'_, '_> {
    /// `used` is the name where it is first used.
    pub fn bind_uniform(&mut self, used: &Token) -> Translated<Value> {
        let Some(uniform) = self.language.uniforms.remove(&used.text) else {
            return Err(self.not_declared(used, self.language.uniforms.keys().map(|name| &**name)));
        };
        // The declaration cannot see the variables of the function that is being translated.
        let inner_scopes = self.scopes.split_off(1);
        let declared = &uniform.variable.name;
        let name = if is_stand_in(&declared.place) { used } else { declared };
        let (_, mut value) = self.capture_lines(|translator| translator.uniform_value(uniform, name))?;
        let mut access = Access::ReadOnly;
        if value.ty.is_data() && self.language.assigned.contains(&name.text) {
            value = self.writable_copy(declared, &value);
            access = Access::Global;
        }
        self.declare(name, Symbol::Variable(value.clone(), access))?;
        self.scopes.extend(inner_scopes);
        Ok(value)
    }

    fn uniform_value(&mut self, uniform: Uniform, name: &Token) -> Translated<Value> {
        let written = &uniform.declaration.ty;
        let base = match self.find(&written.name.text) {
            Some(Symbol::Type(ty)) if written.members.is_some() => ty.clone(),
            _ => self.resolve(written)?,
        };
        let ty = self.sized(base.clone(), &uniform.variable.sizes)?;
        match ty {
            Type::Sampler(dimension) => {
                let HostTexture { texture, sampler } = self.language.host.texture(self.module, name, dimension)?;
                let binding = Some(Rc::new(TextureBinding { texture, sampler, flip: "true".into(), has_mips: true }));
                Ok(Value { binding, ..Value::new("", ty, Purity::Immutable) })
            }
            Type::SamplerState => Ok(Value::new(self.language.host.sampler(self.module, name)?, ty, Purity::Immutable)),
            _ => match self.language.host.uniform(self.module, name, &ty)? {
                Some(given) => self.host_value(given, &ty, name),
                None => self.uniform_parameter(uniform, &base),
            },
        }
    }

    fn host_value(&mut self, given: HostValue, declared: &Type, name: &Token) -> Translated<Value> {
        let value = Value::new(given.text, given.ty, Purity::Immutable);
        match (&value.ty, declared) {
            (Type::Basic(_, 2..), Type::Basic(..)) => Ok(padded(value, declared)),
            // A value is written out at each use, so it cannot be stored to take it apart.
            (&Type::Matrix(..), &Type::Matrix(rows, columns)) if value.ty != *declared => {
                let rows: Vec<_> = value.elements().into_iter().take(rows).map(|row| row.truncated(columns)).collect();
                self.construct(declared.clone(), rows, &name.place)
            }
            _ => self.coerce(value, declared, &format!("the value of `{}`", name.text), &name.place),
        }
    }

    fn uniform_parameter(&mut self, uniform: Uniform, base: &Type) -> Translated<Value> {
        let Uniform { item, variable, .. } = uniform;
        let name = &variable.name;
        let start = self.start_value(base, variable)?;
        let spelling = self.module.spell_member(&name.text);
        let comments = item.above[item.detached_comments()..].iter().chain(&item.beside);
        let comments: Vec<String> = comments.flat_map(|comment| comment_lines(&comment.text)).collect();
        if variable.value.is_some() && !start.is_known() {
            return Err(name.error("the start value of a uniform must be a finite constant").note("make it `static`"));
        }
        match &start.ty {
            // Scripts fill long arrays, which stay whole so that indexing one is cheap.
            Type::Array(element, _)
                if variable.value.is_none() && matches!(**element, Type::Basic(Scalar::Float, _)) =>
            {
                let member = self.module.parameter_name(spelling);
                let lines = comments.into_iter().chain([format!("{member}: {}, // @default(0)", start.ty.wgsl())]);
                let lines = lines.map(|text| Line { depth: 0, text, place: name.place.clone() }).collect();
                self.module.uniforms.entry(member.clone()).or_insert(lines);
                Ok(Value::new(format!("params.{member}"), start.ty, Purity::Immutable))
            }
            ty => self.parameters(spelling, ty, variable.value.is_some().then_some(&start), &comments, name),
        }
    }

    /// Direct3D's compiler lets a shader assign to a uniform, in the mode that Unity runs it in.
    fn writable_copy(&mut self, name: &Token, value: &Value) -> Value {
        let item = self.module.reserve(&name.place, &name.text, self.language.name);
        let copy = reference(item);
        let line = |text| Line { depth: 0, text, place: name.place.clone() };
        self.module.fill(item, Section::Code, vec![line(format!("var<private> {copy}: {};", value.ty.wgsl()))]);
        self.start.insert(0, line(format!("{copy} = {};", value.text)));
        Value::new(copy, value.ty.clone(), Purity::Mutable)
    }
}

/// Fits a scalar or a vector to the type of another. Missing components come from (0, 0, 0, 1), as for a vertex's.
pub fn padded(value: Value, ty: &Type) -> Value {
    let (&Type::Basic(_, given), &Type::Basic(scalar, size)) = (&value.ty, ty) else { return value };
    let value = value.truncated(size).cast(scalar);
    if given >= size {
        return value;
    }
    let rest = (given..size).map(|at| Value::literal(scalar, (at == 3).into()));
    Value::construct(ty.clone(), &std::iter::once(value).chain(rest).collect::<Vec<_>>())
}
