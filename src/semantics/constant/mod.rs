//! Evaluates constant expressions in the syntax tree, as the WGSL specification says.

mod bits;
mod builtins;
mod construct;
mod literal;
mod operators;
mod value;

pub use bits::{pack_floats, unpack_floats};
use value::Numeric;
pub use value::Value;

use super::{Semantics, Shape, swizzle};
use crate::syntax::{ExpressionId, ExpressionKind, VariableKind};

impl<'t> Semantics<'t> {
    /// `None` for an expression that is not constant, and for one that is an error, which is left to naga to report.
    pub fn evaluate(&self, expression: ExpressionId) -> Option<Value<'t>> {
        let tree = self.tree;
        match &tree[expression].kind {
            ExpressionKind::Missing => None,
            ExpressionKind::Literal => literal::read(tree.text_of(tree[expression].span)).map(Value::Numeric),
            ExpressionKind::Parenthesized(inner) => self.evaluate(*inner),
            ExpressionKind::Name { .. } => {
                let constant = self.variable(expression).filter(|variable| variable.kind == VariableKind::Const)?;
                self.constants.get_or(constant.name, || {
                    let value = self.evaluate(constant.value?)?;
                    match constant.ty {
                        Some(ty) => construct::coerce(value, &self.named_type(ty)?),
                        None => Some(value),
                    }
                })
            }
            ExpressionKind::Unary { operator, operand } => {
                operators::unary(tree.text_of(*operator), &self.evaluate_numeric(*operand)?).map(Value::Numeric)
            }
            ExpressionKind::Binary { operator, left, right } => {
                let left = self.evaluate_numeric(*left)?;
                operators::binary(tree.text_of(*operator), left, self.evaluate_numeric(*right)?).map(Value::Numeric)
            }
            ExpressionKind::Member { base, name } => member(self.evaluate(*base)?, tree.text_of(*name)),
            ExpressionKind::Index { base, index } => {
                let index = self.evaluate(*index)?.index()?;
                element(self.evaluate(*base)?, index)
            }
            ExpressionKind::Call { callee, arguments } => {
                let arguments = arguments.iter().map(|&argument| self.evaluate(argument)).collect::<Option<_>>()?;
                self.call(*callee, arguments)
            }
        }
    }

    fn evaluate_numeric(&self, expression: ExpressionId) -> Option<Numeric> {
        self.evaluate(expression)?.into_numeric()
    }

    fn call(&self, callee: ExpressionId, arguments: Vec<Value<'t>>) -> Option<Value<'t>> {
        if let Some(ty) = self.named_type(callee) {
            return self.construct(&ty, arguments);
        }
        let (name, template) = self.predeclared(callee)?;
        if name == "array" && template.is_empty() {
            return construct::inferred_array(arguments);
        }
        let arguments = arguments.into_iter().map(Value::into_numeric).collect::<Option<Vec<_>>>()?;
        let result = match (name, template, &arguments[..]) {
            ("modf" | "frexp", [], [_]) => {
                return Some(Value::Split { function: name, argument: builtins::as_floats(&arguments)?.pop()? });
            }
            ("bitcast", [ty], [argument]) => bits::bitcast(argument, &self.named_type(*ty)?),
            (_, [], _) => match Shape::named(name) {
                Some((shape, _)) => construct::numeric(shape, None, &arguments),
                None => builtins::call(name, &arguments),
            },
            _ => None,
        };
        result.map(Value::Numeric)
    }
}

fn member<'t>(base: Value<'t>, name: &str) -> Option<Value<'t>> {
    match base {
        Value::Numeric(Numeric { shape: Shape::Vector(_), scalar, numbers }) => {
            let picked = swizzle(name)?.into_iter().map(|index| numbers.get(index).copied());
            let picked = picked.collect::<Option<Vec<_>>>()?;
            Numeric::new(Shape::of_length(picked.len()), scalar, picked).map(Value::Numeric)
        }
        Value::Struct { members, .. } => members.iter().find(|member| member.0 == name).map(|member| member.1.clone()),
        Value::Split { function, argument } => builtins::split(function, &argument, name).map(Value::Numeric),
        _ => None,
    }
}

fn element(base: Value<'_>, index: usize) -> Option<Value<'_>> {
    let (length, Numeric { scalar, numbers, .. }) = match base {
        Value::Array(elements) => return elements.get(index).cloned(),
        Value::Numeric(vector @ Numeric { shape: Shape::Vector(_), .. }) => (1, vector),
        Value::Numeric(matrix @ Numeric { shape: Shape::Matrix { rows, .. }, .. }) => (rows, matrix),
        _ => return None,
    };
    let part = numbers.chunks(length).nth(index)?;
    Numeric::new(Shape::of_length(length), scalar, part.iter().copied()).map(Value::Numeric)
}
