//! The types and constant values of expressions in the syntax tree, for text that naga has not accepted.

mod calls;
mod constant;
pub mod math;
mod types;

use std::cell::RefCell;
use std::collections::HashMap;

pub use constant::{Value, pack_floats, unpack_floats};
pub use types::{Scalar, Shape, Type, swizzle};

use crate::syntax::{
    DeclarationKind, Definition, ExpressionId, ExpressionKind, Names, Span, Tree, Variable, VariableKind,
};

/// Results by the name of their declaration. One that is being worked out counts as unknown, which ends a cycle.
struct Memo<T>(RefCell<HashMap<Span, Option<T>>>);

impl<T: Clone> Memo<T> {
    fn new() -> Self {
        Self(RefCell::default())
    }

    fn get_or(&self, name: Span, work: impl FnOnce() -> Option<T>) -> Option<T> {
        if let Some(known) = self.0.borrow().get(&name) {
            return known.clone();
        }
        self.0.borrow_mut().insert(name, None);
        let result = work();
        self.0.borrow_mut().insert(name, result.clone());
        result
    }
}

/// Answers questions about the expressions of one tree. `None` is the answer for anything that is invalid or unknown.
pub struct Semantics<'t> {
    pub tree: &'t Tree<'t>,
    pub names: Names<'t>,
    types: Memo<Type<'t>>,
    constants: Memo<Value<'t>>,
    /// These are kept by the span of their expression, so that asking about each link of `a.b.c` stays linear.
    pointees: Memo<Type<'t>>,
    /// So are these, for each link of `a + b + c`.
    numerics: Memo<(Shape, Scalar)>,
}

impl<'t> Semantics<'t> {
    pub fn new(tree: &'t Tree<'t>) -> Self {
        Self {
            tree,
            names: Names::new(tree),
            types: Memo::new(),
            constants: Memo::new(),
            pointees: Memo::new(),
            numerics: Memo::new(),
        }
    }

    /// The name and template of an expression that names one of WGSL's own functions or types.
    pub fn predeclared(&self, expression: ExpressionId) -> Option<(&'t str, &'t [ExpressionId])> {
        let ExpressionKind::Name { name, template } = &self.tree[expression].kind else { return None };
        self.names.find(*name).is_none().then(|| (self.tree.text_of(*name), &template[..]))
    }

    /// The variable that an expression names.
    pub fn variable(&self, expression: ExpressionId) -> Option<&'t Variable> {
        let ExpressionKind::Name { name, .. } = self.tree[expression].kind else { return None };
        let Definition::Variable(variable) = self.names.find(name)? else { return None };
        Some(variable)
    }

    /// The type that an expression such as `array<vec3f, 2>` names.
    pub fn named_type(&self, expression: ExpressionId) -> Option<Type<'t>> {
        let ExpressionKind::Name { name, template } = &self.tree[expression].kind else { return None };
        if let Some(definition) = self.names.find(*name) {
            let Definition::Declaration(declaration) = definition else { return None };
            return match &declaration.kind {
                DeclarationKind::Alias(ty) => self.types.get_or(declaration.name, || self.named_type(*ty)),
                DeclarationKind::Struct { members, .. } => {
                    Some(Type::Struct { name: self.tree.text_of(*name), members })
                }
                _ => None,
            };
        }
        match (self.tree.text_of(*name), &template[..]) {
            ("array", [element, rest @ ..]) => {
                let length = rest.first().and_then(|&length| self.evaluate(length)?.index());
                Some(Type::Array(self.named_type(*element)?.into(), length))
            }
            ("ptr", [_, target, ..]) => Some(Type::Pointer(self.named_type(*target)?.into())),
            ("atomic", [component]) => Some(Type::Atomic(self.named_scalar(*component)?)),
            (name, _) if name.starts_with("texture_") || matches!(name, "sampler" | "sampler_comparison") => {
                let written = self.tree.text_of(self.tree[expression].span);
                Some(Type::Handle { name, written, texel: self.texel_of(name, template) })
            }
            (name, []) => match Shape::named(name) {
                Some((shape, scalar)) => Some(Type::Numeric(shape, scalar?)),
                None => Some(Type::Numeric(Shape::Scalar, Scalar::named(name)?)),
            },
            (name, [component]) => match Shape::named(name)? {
                (shape, None) => Some(Type::Numeric(shape, self.named_scalar(*component)?)),
                _ => None,
            },
            _ => None,
        }
    }

    fn named_scalar(&self, expression: ExpressionId) -> Option<Scalar> {
        let Type::Numeric(Shape::Scalar, scalar) = self.named_type(expression)? else { return None };
        Some(scalar)
    }

    /// Returns the scalar that a shader reads from the texture type `name<template>`.
    fn texel_of(&self, name: &str, template: &[ExpressionId]) -> Option<Scalar> {
        match template {
            [] => name.starts_with("texture_").then_some(Scalar::F32),
            [scalar] => self.named_scalar(*scalar),
            [format, ..] => Some(match self.predeclared(*format)?.0 {
                format if format.ends_with("uint") => Scalar::U32,
                format if format.ends_with("sint") => Scalar::I32,
                _ => Scalar::F32,
            }),
        }
    }

    pub fn type_of(&self, expression: ExpressionId) -> Option<Type<'t>> {
        match &self.tree[expression].kind {
            ExpressionKind::Missing => None,
            ExpressionKind::Literal => {
                let literal = self.evaluate(expression)?.into_numeric()?;
                Some(Type::Numeric(Shape::Scalar, literal.scalar))
            }
            ExpressionKind::Parenthesized(inner) => self.type_of(*inner),
            ExpressionKind::Name { .. } => self.type_of_variable(self.variable(expression)?),
            ExpressionKind::Call { callee, arguments } => self.type_of_call(*callee, arguments),
            ExpressionKind::Unary { operator, operand } => match self.tree.text_of(*operator) {
                "&" => Some(Type::Pointer(self.type_of(*operand)?.into())),
                _ => self.pointee_of(*operand),
            },
            ExpressionKind::Binary { operator, left, right } => {
                self.type_of_binary(self.tree.text_of(*operator), *left, *right)
            }
            ExpressionKind::Member { base, name } => {
                let name = self.tree.text_of(*name);
                match self.pointee_of(*base)? {
                    Type::Numeric(_, scalar) => Some(Type::Numeric(Shape::of_length(swizzle(name)?.len()), scalar)),
                    Type::Struct { name: structure, .. } => self.type_of_variable(self.names.member(structure, name)?),
                    Type::BuiltinResult(members) => Some(members.iter().find(|member| member.0 == name)?.1.clone()),
                    _ => None,
                }
            }
            ExpressionKind::Index { base, .. } => match self.pointee_of(*base)? {
                Type::Array(element, _) => Some((*element).clone()),
                Type::Numeric(Shape::Matrix { rows, .. }, scalar) => Some(Type::Numeric(Shape::Vector(rows), scalar)),
                Type::Numeric(_, scalar) => Some(Type::Numeric(Shape::Scalar, scalar)),
                _ => None,
            },
        }
    }

    /// The type of an expression or, for a pointer, of what that points to.
    pub fn pointee_of(&self, expression: ExpressionId) -> Option<Type<'t>> {
        self.pointees.get_or(self.tree[expression].span, || match self.type_of(expression)? {
            Type::Pointer(target) => Some((*target).clone()),
            other => Some(other),
        })
    }

    pub fn numeric_type_of(&self, expression: ExpressionId) -> Option<(Shape, Scalar)> {
        self.numerics.get_or(self.tree[expression].span, || match self.type_of(expression)? {
            Type::Numeric(shape, scalar) => Some((shape, scalar)),
            _ => None,
        })
    }

    pub fn type_of_variable(&self, variable: &'t Variable) -> Option<Type<'t>> {
        self.types.get_or(variable.name, || match (variable.ty, variable.kind) {
            (Some(ty), _) => self.named_type(ty),
            (None, VariableKind::Const) => self.type_of(variable.value?),
            (None, _) => Some(self.type_of(variable.value?)?.concrete()),
        })
    }

    fn type_of_binary(&self, operator: &str, left: ExpressionId, right: ExpressionId) -> Option<Type<'t>> {
        let (left_shape, left_scalar) = self.numeric_type_of(left)?;
        let (right_shape, right_scalar) = self.numeric_type_of(right)?;
        let shape = match left_shape.product(right_shape) {
            Some(product) if operator == "*" => product,
            _ if left_shape == Shape::Scalar => right_shape,
            _ => left_shape,
        };
        let scalar = match operator {
            "==" | "!=" | "<" | ">" | "<=" | ">=" => Scalar::Bool,
            "<<" | ">>" => left_scalar,
            _ => left_scalar.common(right_scalar)?,
        };
        Some(Type::Numeric(shape, scalar))
    }
}
