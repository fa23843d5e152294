//! This module finds, without naga, what a parameter's name such as `waves[2].height` stands for, and which values the
//! host fills. `effect/parameters/` decides both for a text that compiles.

use std::ops::Range;

use super::index::Index;
use crate::effect::{self, Builtin, HostTexture};
use crate::semantics::{Scalar, Shape, Type};
use crate::syntax::token::leading_word;
use crate::syntax::{Definition, Variable, VariableKind};

/// The names of this uniform's members stand alone.
pub const PARAMS: &str = "params";

/// Holds the variables that a parameter's name leads through, as far as they exist.
pub struct ParameterPath<'t> {
    /// This is the uniform `params`, where the name leaves it out.
    pub implied: Option<&'t Variable>,
    /// Each part has its range in the name.
    pub parts: Vec<(Range<usize>, &'t Variable)>,
}

/// Says what the host puts into a uniform or a texture.
pub struct HostValue {
    pub name: &'static str,
    pub usual_type: &'static str,
    pub summary: &'static str,
}

impl HostValue {
    pub fn of_builtin(builtin: Builtin) -> Self {
        Self { name: builtin.name(), usual_type: builtin.usual_type(), summary: builtin.summary() }
    }

    pub fn of_texture(texture: &HostTexture) -> Self {
        Self { name: texture.name, usual_type: texture.usual_type, summary: texture.summary }
    }

    /// Returns what `@bind(name)` asks for.
    pub fn named(name: &str) -> Option<Self> {
        Builtin::named(name).map(Self::of_builtin).or_else(|| HostTexture::named(name).map(Self::of_texture))
    }

    pub fn sentence(&self) -> String {
        format!("The host fills it with {}.", self.summary)
    }
}

impl<'t> Index<'t> {
    /// Tells whether a top-level variable gives its name to parameters or to a slot.
    pub fn has_own_key(&self, global: &'t Variable) -> bool {
        self.is_uniform(global) || global.kind == VariableKind::Override || self.handle_type(global).is_some()
    }

    /// Tells whether a member of `params` with this name has to keep its `params.`.
    pub fn is_taken(&self, name: &str) -> bool {
        self.global(name).is_some_and(|global| self.has_own_key(global))
    }

    pub fn params(&self) -> Option<&'t Variable> {
        self.global(PARAMS).filter(|global| self.is_uniform(global))
    }

    fn member_of(&self, variable: &'t Variable, name: &str) -> Option<&'t Variable> {
        self.semantics.names.member(self.struct_in(variable)?.0, name)
    }

    /// Follows a name that a preset holds, or that stands in an annotation of `from`, whose siblings come first.
    pub fn parameter_path(&self, name: &str, from: Option<&'t Variable>) -> Option<ParameterPath<'t>> {
        let first = leading_word(name);
        let mut holders = std::iter::successors(from.and_then(|from| self.holder_of(from)), |it| self.holder_of(it));
        let sibling = holders.find_map(|holder| {
            let is_hidden = self.text(holder.name) == PARAMS && self.is_taken(first);
            self.member_of(holder, first).filter(|_| !is_hidden)
        });
        let (implied, mut variable) = match sibling.or(self.global(first).filter(|global| self.has_own_key(global))) {
            Some(variable) => (None, variable),
            None => (self.params(), self.member_of(self.params()?, first)?),
        };
        let mut parts = vec![(0..first.len(), variable)];
        for (dot, _) in name.match_indices('.') {
            let word = leading_word(&name[dot + 1..]);
            let Some(member) = self.member_of(variable, word) else { break };
            parts.push((dot + 1..dot + 1 + word.len(), member));
            variable = member;
        }
        Some(ParameterPath { implied, parts })
    }

    /// Returns what the host fills a variable with, by its `@bind` or by its name.
    pub fn host_value(&self, variable: &'t Variable) -> Option<HostValue> {
        match self.comments_of(Definition::Variable(variable))?.peek("bind") {
            Some(bind) => HostValue::named(bind.only_argument().ok()?.spelling()),
            None => self.host_value_by_name(variable, self.text(variable.name)),
        }
    }

    /// Returns what the host would fill a variable with only because it is called `name`.
    pub fn host_value_by_name(&self, variable: &'t Variable, name: &str) -> Option<HostValue> {
        let comments = self.comments_of(Definition::Variable(variable))?;
        if comments.peek("bind").is_some() {
            return None;
        }
        if self.handle_type(variable).is_some_and(|ty| ty.starts_with("texture") && !ty.contains("storage")) {
            let has_source = ["image", "video", "audio", "buffer", "target", "gradient", "curve"]
                .iter()
                .any(|it| comments.peek(it).is_some());
            return HostTexture::named(name).filter(|_| !has_source).map(HostValue::of_texture);
        }
        let is_plain_struct =
            |it: &&'t Variable| matches!(self.semantics.type_of_variable(it), Some(Type::Struct { .. }));
        let uniform = self.holder_of(variable).filter(is_plain_struct).unwrap_or(variable);
        if !self.is_uniform(uniform) || comments.asks_for_widget() {
            return None;
        }
        Builtin::implied(name, parameter_shape(&self.semantics.type_of_variable(variable)?)?).map(HostValue::of_builtin)
    }
}

/// Describes a scalar, a vector or a matrix as the tables of widgets and host-filled values do.
pub fn parameter_shape(ty: &Type) -> Option<effect::Shape> {
    let Type::Numeric(shape, scalar) = *ty else { return None };
    let (columns, rows) = match shape {
        Shape::Matrix { columns, rows } => (columns, rows),
        other => (1, other.components()),
    };
    let scalar = match scalar {
        Scalar::Bool => effect::Scalar::Bool,
        Scalar::I32 | Scalar::AbstractInt => effect::Scalar::I32,
        Scalar::U32 => effect::Scalar::U32,
        Scalar::F32 | Scalar::AbstractFloat => effect::Scalar::F32,
        Scalar::F16 => effect::Scalar::F16,
    };
    Some(effect::Shape { scalar, columns, ..effect::Shape::floats(rows) })
}
