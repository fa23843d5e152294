//! This module writes expressions. WGSL's abstract numbers take the type that their place asks for.

use anyhow::{Context, Result, bail};

use super::code::{Code, Precedence};
use super::identifiers::Role;
use super::target::literal;
use super::writer::{Local, Writer};
use crate::semantics::{Scalar, Shape, Type, Value};
use crate::syntax::{DeclarationKind, Definition, ExpressionId, ExpressionKind, VariableKind};

/// Returns the scalar of a number or of an array of numbers. Nothing converts to the answer for any other type.
pub fn scalar_of(ty: &Type) -> Scalar {
    match ty {
        Type::Numeric(_, scalar) | Type::Atomic(scalar) => *scalar,
        Type::Array(element, _) | Type::Pointer(element) => scalar_of(element),
        _ => Scalar::Bool,
    }
}

/// Returns `ty` with numbers of another kind.
pub fn with_scalar<'t>(ty: &Type<'t>, scalar: Scalar) -> Type<'t> {
    match ty {
        Type::Numeric(shape, _) => Type::Numeric(*shape, scalar),
        Type::Array(element, length) => Type::Array(with_scalar(element, scalar).into(), *length),
        other => other.clone(),
    }
}

impl<'t> Writer<'t> {
    /// Writes an expression. An abstract one becomes `wanted`, if it can. `AbstractInt` asks for an `int` that is
    /// known to fit.
    pub(super) fn expression(&mut self, id: ExpressionId, wanted: Scalar) -> Result<Code> {
        let own = self.type_of(id)?;
        let scalar = if scalar_of(&own).converts_to(wanted) { wanted } else { scalar_of(&own).concrete() };
        let ty = with_scalar(&own, scalar);
        if scalar_of(&own) == Scalar::AbstractInt && scalar != Scalar::AbstractInt && !self.is_spelled_out(id) {
            // It is worked out in whole numbers, so that `1 / 2` is 0 wherever it stands.
            if self.overflows(id) || scalar != Scalar::I32 && matches!(ty, Type::Array(..)) {
                return self.folded(id, &ty);
            }
            let whole = self.expression(id, Scalar::AbstractInt)?;
            return Ok(if scalar == Scalar::I32 { whole } else { Code::call(&self.type_name(&ty)?, &[whole]) });
        }
        if let Some(part) = self.buffer_part(id)? {
            return self.load(&part);
        }
        match &self.tree[id].kind {
            ExpressionKind::Missing => bail!("an expression that is nested this deeply"),
            ExpressionKind::Literal => self.literal(id, &ty),
            ExpressionKind::Name { name, .. } => {
                let local = self.semantics.variable(id).and_then(|variable| self.locals.get(&variable.name));
                match local {
                    Some(Local::Text(text)) => Ok(Code::primary(text.clone())),
                    _ => self.global(self.tree.text_of(*name)).map(Code::primary),
                }
            }
            ExpressionKind::Parenthesized(inner) => Ok(self.expression(*inner, scalar)?.at_least(Precedence::Prefix)),
            ExpressionKind::Unary { operator, operand } => self.unary(self.tree.text_of(*operator), *operand, &ty),
            ExpressionKind::Binary { operator, left, right } => self.binary(*operator, *left, *right, scalar),
            ExpressionKind::Member { base, name } => self.member(*base, self.tree.text_of(*name), scalar),
            ExpressionKind::Index { base, index } => {
                let base = self.expression(*base, scalar)?.base();
                Ok(Code::primary(format!("{base}[{}]", self.index(*index)?.text)))
            }
            ExpressionKind::Call { callee, arguments } => self.call(*callee, arguments, Some(&ty)),
        }
    }

    /// Tells whether it is made of literals alone, which can each take another type.
    fn is_spelled_out(&self, id: ExpressionId) -> bool {
        match &self.tree[id].kind {
            ExpressionKind::Literal => true,
            ExpressionKind::Unary { operator, operand } => {
                self.tree.text_of(*operator) == "-"
                    && matches!(self.tree[*operand].kind, ExpressionKind::Literal)
                    && !self.overflows(*operand)
            }
            ExpressionKind::Call { callee, .. } => self.is_constructor(*callee),
            _ => false,
        }
    }

    /// Tells whether it is an abstract integer that is too large for an `int`.
    pub(super) fn is_large(&self, id: ExpressionId) -> bool {
        fn holds_large(value: &Value) -> bool {
            match value {
                Value::Numeric(numeric) => {
                    numeric.scalar == Scalar::AbstractInt && numeric.ints().iter().any(|&it| i32::try_from(it).is_err())
                }
                Value::Array(elements) => elements.iter().any(holds_large),
                _ => false,
            }
        }
        self.semantics.evaluate(id).is_some_and(|value| holds_large(&value))
    }

    /// Tells whether that is so of it, or of a step on the way to it.
    fn overflows(&self, id: ExpressionId) -> bool {
        match &self.tree[id].kind {
            ExpressionKind::Parenthesized(inner)
            | ExpressionKind::Unary { operand: inner, .. }
            | ExpressionKind::Member { base: inner, .. }
            | ExpressionKind::Index { base: inner, .. } => self.overflows(*inner),
            ExpressionKind::Binary { operator, left, right } => {
                self.overflows(*left)
                    || self.overflows(*right)
                    || matches!(self.tree.text_of(*operator), "*" | "<<") && self.is_large(id)
            }
            ExpressionKind::Call { arguments, .. } => arguments.iter().any(|&argument| self.overflows(argument)),
            _ => self.is_large(id),
        }
    }

    /// Keeps the author's digits where both languages read them alike.
    fn literal(&mut self, id: ExpressionId, ty: &Type<'t>) -> Result<Code> {
        let text = self.source_of(id);
        let is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
        Ok(Code::primary(match scalar_of(ty).concrete() {
            Scalar::Bool => text.into(),
            Scalar::I32 => text.trim_end_matches('i').into(),
            Scalar::U32 => format!("{}u", text.trim_end_matches('u')),
            _ if is_hexadecimal => return self.folded(id, ty),
            _ if text.contains(['.', 'e', 'E']) => {
                let digits = text.trim_end_matches('f');
                digits.parse().ok().filter(|it: &f32| it.is_finite()).with_context(|| format!("the number {text}"))?;
                digits.into()
            }
            _ => format!("{}.0", text.trim_end_matches('f')),
        }))
    }

    /// Writes the value of a constant expression in its place.
    pub(super) fn folded(&mut self, id: ExpressionId, ty: &Type<'t>) -> Result<Code> {
        let value = self.semantics.evaluate(id).with_context(|| format!("the value of `{}`", self.excerpt(id)))?;
        self.constant(&value, ty)
    }

    pub(super) fn constant(&mut self, value: &Value<'t>, ty: &Type<'t>) -> Result<Code> {
        let parts: Vec<Code> = match (value, ty) {
            (Value::Numeric(numeric), Type::Numeric(shape, scalar)) => {
                let number = |number: f64| Code::new(literal(number, *scalar), Precedence::Prefix);
                let mut numbers: Vec<_> = numeric.floats().into_iter().map(number).collect();
                if *shape == Shape::Scalar {
                    return Ok(numbers.remove(0));
                }
                numbers
            }
            (Value::Array(elements), Type::Array(element, _)) => {
                elements.iter().map(|value| self.constant(value, element)).collect::<Result<_>>()?
            }
            (Value::Struct { members: values, .. }, Type::Struct { members, .. }) => {
                let pairs = values.iter().zip(*members);
                let part = |((_, value), member): (&(_, Value<'t>), _)| {
                    let ty = self.type_of_variable(member)?;
                    self.constant(value, &ty)
                };
                pairs.map(part).collect::<Result<_>>()?
            }
            _ => bail!("a constant of the type `{ty}`"),
        };
        self.assembled(ty, parts)
    }

    fn member(&mut self, base: ExpressionId, name: &str, scalar: Scalar) -> Result<Code> {
        let name = match self.type_of(base)? {
            Type::Struct { .. } => self.identifiers.of(Role::Member, name),
            Type::Numeric(..) => name.into(),
            _ => bail!("`{}`", self.excerpt(base)),
        };
        Ok(Code::primary(format!("{}.{name}", self.expression(base, scalar)?.base())))
    }

    /// While a pointer is being taken, an index that may change is kept in a variable.
    pub(super) fn index(&mut self, id: ExpressionId) -> Result<Code> {
        let pointer = self.draft.pointer.take();
        let index = self.expression(id, Scalar::I32)?;
        self.draft.pointer = pointer;
        let is_fixed = || {
            self.semantics.variable(id).is_some_and(|variable| variable.kind != VariableKind::Var)
                || self.semantics.evaluate(id).is_some()
        };
        let Some(pointer) = pointer.filter(|_| !is_fixed()) else { return Ok(index) };
        let name = self.identifiers.fresh(&format!("{pointer}_index"));
        let declared = self.declarator(&self.type_of(id)?.concrete(), &name)?;
        self.line(&format!("{declared} = {};", index.text));
        Ok(Code::primary(name))
    }

    /// Writes an argument, after the line break that the author put before it.
    pub(super) fn argument(&mut self, id: ExpressionId, wanted: Scalar) -> Result<Code> {
        let mut code = self.expression(id, wanted)?;
        code.text.insert_str(0, self.line_break_before(id));
        Ok(code)
    }

    pub(super) fn line_break_before(&self, id: ExpressionId) -> &'static str {
        if self.breaks_before(self.tree[id].span.start()) > 0 { "\n" } else { "" }
    }

    pub(super) fn arguments(&mut self, arguments: &[ExpressionId], wanted: Scalar) -> Result<Vec<Code>> {
        arguments.iter().map(|&argument| self.argument(argument, wanted)).collect()
    }

    /// `result` is `None` for a call that is a statement and has no value.
    pub(super) fn call(
        &mut self,
        callee: ExpressionId,
        arguments: &[ExpressionId],
        result: Option<&Type<'t>>,
    ) -> Result<Code> {
        let ExpressionKind::Name { name, .. } = self.tree[callee].kind else { bail!("`{}`", self.excerpt(callee)) };
        let text = self.tree.text_of(name);
        if let Some(Definition::Declaration(declaration)) = self.semantics.names.find(name)
            && let DeclarationKind::Function(function) = &declaration.kind
        {
            let mut given = Vec::new();
            for (parameter, &argument) in function.parameters.iter().zip(arguments) {
                let ty = self.type_of_variable(parameter)?;
                if !self.is_left_out(&ty) {
                    given.push(self.argument(argument, scalar_of(&ty))?);
                }
            }
            return Ok(Code::call(&self.global(text)?, &given));
        }
        match result {
            Some(ty) if self.is_constructor(callee) => self.construct(ty, arguments),
            _ if text.ends_with("Barrier") => Ok(self.barrier(text)),
            _ if text.starts_with("texture") => self.texture_call(text, arguments),
            _ if text.starts_with("atomic") || text == "arrayLength" => self.memory_call(text, arguments),
            Some(Type::Numeric(shape, scalar)) => self.builtin(text, arguments, *shape, *scalar),
            _ => bail!("`{text}`"),
        }
    }
}
