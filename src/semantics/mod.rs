//! The types and constant values of expressions in the syntax tree, for text that naga has not accepted.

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
}

impl<'t> Semantics<'t> {
    pub fn new(tree: &'t Tree<'t>) -> Self {
        Self { tree, names: Names::new(tree), types: Memo(RefCell::default()), constants: Memo(RefCell::default()) }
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
            (name, []) => match Shape::named(name) {
                Some((shape, scalar)) => Some(Type::Numeric(shape, scalar?)),
                None => Some(Type::Numeric(Shape::Scalar, Scalar::named(name)?)),
            },
            (name, [component]) => match (Shape::named(name)?, self.named_type(*component)?) {
                ((shape, None), Type::Numeric(Shape::Scalar, scalar)) => Some(Type::Numeric(shape, scalar)),
                _ => None,
            },
            _ => None,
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
                    Type::Struct { members, .. } => {
                        self.type_of_variable(members.iter().find(|member| self.tree.text_of(member.name) == name)?)
                    }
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
        match self.type_of(expression)? {
            Type::Pointer(target) => Some((*target).clone()),
            other => Some(other),
        }
    }

    pub fn numeric_type_of(&self, expression: ExpressionId) -> Option<(Shape, Scalar)> {
        let Type::Numeric(shape, scalar) = self.type_of(expression)? else { return None };
        Some((shape, scalar))
    }

    pub fn type_of_variable(&self, variable: &'t Variable) -> Option<Type<'t>> {
        self.types.get_or(variable.name, || match (variable.ty, variable.kind) {
            (Some(ty), _) => self.named_type(ty),
            (None, VariableKind::Const) => self.type_of(variable.value?),
            (None, _) => match self.type_of(variable.value?)? {
                Type::Numeric(shape, scalar) => Some(Type::Numeric(shape, scalar.concrete())),
                other => Some(other),
            },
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

    fn type_of_call(&self, callee: ExpressionId, arguments: &[ExpressionId]) -> Option<Type<'t>> {
        if let Some(constructed) = self.named_type(callee) {
            return Some(constructed);
        }
        let ExpressionKind::Name { name, template } = &self.tree[callee].kind else { return None };
        if let Some(Definition::Declaration(declaration)) = self.names.find(*name) {
            let DeclarationKind::Function(function) = &declaration.kind else { return None };
            return self.named_type(function.result?);
        }
        let name = self.tree.text_of(*name);
        match name {
            "bitcast" => self.named_type(*template.first()?),
            "workgroupUniformLoad" => self.pointee_of(*arguments.first()?),
            "array" => Some(Type::Array(self.type_of(*arguments.first()?)?.into(), Some(arguments.len()))),
            _ => self.type_of_builtin(name, arguments).map(|(shape, scalar)| Type::Numeric(shape, scalar)),
        }
    }

    /// Textures, atomics and the structs of `modf` and `frexp` are left unknown.
    fn type_of_builtin(&self, name: &str, arguments: &[ExpressionId]) -> Option<(Shape, Scalar)> {
        let counted = match name {
            "ldexp" | "extractBits" | "insertBits" => 1,
            "select" => 2,
            _ => arguments.len(),
        };
        let mut types = arguments.iter().take(counted).map(|&argument| self.numeric_type_of(argument));
        let (shape, first) = types.next()??;
        let scalar = types.try_fold(first, |scalar, other| scalar.common(other?.1))?;
        Some(match (name, shape) {
            ("modf" | "frexp", _) => return None,
            ("all" | "any" | "dot" | "length" | "distance" | "determinant", _) => (Shape::Scalar, scalar),
            ("transpose", Shape::Matrix { columns, rows }) => (Shape::Matrix { columns: rows, rows: columns }, scalar),
            ("dot4I8Packed", _) => (Shape::Scalar, Scalar::I32),
            ("unpack4xI8", _) => (Shape::Vector(4), Scalar::I32),
            ("unpack4xU8", _) => (Shape::Vector(4), Scalar::U32),
            _ if name.starts_with("unpack4") => (Shape::Vector(4), Scalar::F32),
            _ if name.starts_with("unpack2") => (Shape::Vector(2), Scalar::F32),
            _ if name.starts_with("pack") => (Shape::Scalar, Scalar::U32),
            _ => (Shape::named(name).map_or(shape, |(constructed, _)| constructed), scalar),
        })
    }
}
