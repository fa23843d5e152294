//! This module writes constructors, conversions and zero values.

use anyhow::{Result, bail};

use super::code::{Code, Precedence, list};
use super::expression::scalar_of;
use super::identifiers::Role;
use super::target::Target;
use super::writer::Writer;
use crate::semantics::{Scalar, Shape, Type, Value};
use crate::syntax::{ExpressionId, ExpressionKind, Variable};

/// A longer array is filled with zeros in a loop. So is any in HLSL, where not every compiler casts 0 to an array.
const LONGEST_LIST: usize = 8;

impl<'t> Writer<'t> {
    pub(super) fn is_constructor(&self, callee: ExpressionId) -> bool {
        self.semantics.named_type(callee).is_some()
            || self
                .semantics
                .predeclared(callee)
                .is_some_and(|(name, _)| name == "array" || Shape::named(name).is_some())
    }

    pub(super) fn construct(&mut self, ty: &Type<'t>, arguments: &[ExpressionId]) -> Result<Code> {
        let parts = match (ty, arguments) {
            (_, []) => return self.zero(ty),
            (Type::Numeric(shape, scalar), [only]) => return self.convert(*only, *shape, *scalar),
            (Type::Struct { members, .. }, _) => {
                let part = |(member, &argument): (&'t Variable, &ExpressionId)| {
                    self.argument(argument, scalar_of(&self.type_of_variable(member)?))
                };
                members.iter().zip(arguments).map(part).collect::<Result<_>>()?
            }
            _ => self.arguments(arguments, scalar_of(ty))?,
        };
        self.assembled(ty, parts)
    }

    /// Writes a constructor with one argument, which changes the kind of its numbers or spreads one over a vector.
    fn convert(&mut self, argument: ExpressionId, shape: Shape, scalar: Scalar) -> Result<Code> {
        let Type::Numeric(from_shape, from) = self.type_of(argument)? else { bail!("`{}`", self.excerpt(argument)) };
        let name = self.target.numeric(shape, scalar);
        let is_cut = from.is_float() && scalar.is_integer();
        if is_cut && let Some(value) = self.semantics.evaluate(argument).and_then(|value| value.into_numeric()) {
            let is_in_range = |number: &f64| (0.0..f64::from(i32::MAX)).contains(number);
            if let Some(cast) = value.cast(scalar).filter(|_| !value.floats().iter().all(is_in_range)) {
                return self.constant(&Value::Numeric(cast), &Type::Numeric(shape, scalar));
            }
            return Ok(Code::call(&name, &[self.expression(argument, from)?]));
        }
        let value = self.expression(argument, scalar)?;
        Ok(match self.target {
            _ if from_shape == shape && from.converts_to(scalar) => value.at_least(Precedence::Prefix),
            Target::Hlsl if from_shape != shape => self.spread(value, shape, scalar),
            Target::Glsl if is_cut => Code::call(&self.saturating_cast(shape, scalar)?, &[value]),
            _ => Code::call(&name, &[value]),
        })
    }

    /// Makes a vector of a scalar. HLSL's constructors want every component, so it has a cast for that.
    pub(super) fn spread(&self, value: Code, shape: Shape, scalar: Scalar) -> Code {
        let name = self.target.numeric(shape, scalar);
        let is_number = value.text.trim_end_matches('u').parse::<f64>().is_ok() && value.text.len() <= 5;
        match self.target {
            Target::Hlsl if is_number => Code::call(&name, &vec![value; shape.components()]),
            Target::Hlsl => Code::new(format!("({name}){}", value.base()), Precedence::Prefix),
            Target::Glsl => Code::call(&name, &[value]),
        }
    }

    /// GLSL leaves open what becomes of a float that an integer cannot hold.
    fn saturating_cast(&mut self, shape: Shape, scalar: Scalar) -> Result<String> {
        let to = self.target.numeric(shape, scalar);
        let from = self.target.numeric(shape, Scalar::F32);
        let limits = if scalar == Scalar::U32 { "0.0, 4294967040.0" } else { "-2147483648.0, 2147483520.0" };
        self.helper(&format!("to_{to}"), "", |_, name| {
            Ok(format!("{to} {name}({from} x) {{ return {to}(clamp(x, {limits})); }}"))
        })
    }

    /// Makes a value of its components, elements or members.
    pub(super) fn assembled(&mut self, ty: &Type<'t>, mut parts: Vec<Code>) -> Result<Code> {
        if self.target == Target::Hlsl && !matches!(ty, Type::Numeric(..)) {
            return Ok(Code::call(&self.maker(ty)?, &parts));
        }
        if let Type::Struct { name, .. } = ty
            && let Some(padding) = self.padding.get(name)
        {
            for (index, &words) in padding.iter().enumerate().rev() {
                parts.splice(index..index, vec![Code::primary("0"); words as usize]);
            }
        }
        Ok(Code::call(&self.type_name(ty)?, &parts))
    }

    /// HLSL has no constructors for structs and arrays.
    fn maker(&mut self, ty: &Type<'t>) -> Result<String> {
        let label = self.label_of(ty)?;
        self.helper(&format!("make_{label}"), "", |writer, name| {
            let result = writer.identifiers.of(Role::Generated, "made");
            let mut parts = Vec::new();
            match ty {
                Type::Struct { members, .. } => {
                    for member in *members {
                        let word = writer.tree.text_of(member.name);
                        let is_type = writer.structs.contains_key(word);
                        let parameter =
                            writer.identifiers.of(if is_type { Role::Generated } else { Role::Local }, word);
                        let place = format!(".{}", writer.identifiers.of(Role::Member, word));
                        parts.push((writer.type_of_variable(member)?, parameter, place));
                    }
                }
                Type::Array(element, length) => {
                    let part = |index| ((**element).clone(), format!("element{index}"), format!("[{index}]"));
                    parts.extend((0..length.unwrap_or(0)).map(part));
                }
                _ => bail!("a value of the type `{ty}`"),
            }
            let parameters: Vec<_> =
                parts.iter().map(|(ty, name, _)| writer.declarator(ty, name)).collect::<Result<_>>()?;
            let stores: String =
                parts.iter().map(|(_, name, place)| format!("    {result}{place} = {name};\n")).collect();
            let type_name = writer.type_name(ty)?;
            let has_padding = matches!(ty, Type::Struct { name, .. } if writer.padding.contains_key(name));
            let start = if has_padding { format!(" = ({type_name})0") } else { String::new() };
            let declared = writer.declarator(ty, &result)?;
            let parameters = parameters.join(", ");
            Ok(format!("{type_name} {name}({parameters}) {{\n    {declared}{start};\n{stores}    return {result};\n}}"))
        })
    }

    pub(super) fn zero(&mut self, ty: &Type<'t>) -> Result<Code> {
        let parts = match (self.target, ty) {
            (_, Type::Atomic(scalar)) => return self.zero(&Type::Numeric(Shape::Scalar, *scalar)),
            (Target::Glsl, Type::Numeric(shape, scalar))
            | (_, Type::Numeric(shape @ (Shape::Scalar | Shape::Vector(_)), scalar)) => {
                return Ok(Code::primary(self.target.filled(*shape, *scalar, 0.0)));
            }
            (Target::Hlsl, Type::Numeric(..) | Type::Struct { .. }) => {
                return Ok(Code::new(format!("({})0", self.type_name(ty)?), Precedence::Prefix));
            }
            (_, Type::Struct { members, .. }) => {
                members.iter().map(|member| self.zero(&self.type_of_variable(member)?)).collect::<Result<_>>()?
            }
            (Target::Glsl, Type::Array(element, Some(length))) if *length <= LONGEST_LIST => {
                vec![self.zero(element)?; *length]
            }
            (_, Type::Array(element, Some(length))) => {
                let label = self.label_of(ty)?;
                let function = self.helper(&format!("zero_{label}"), "", |writer, name| {
                    let type_name = writer.type_name(ty)?;
                    let fill =
                        format!("for (int i = 0; i < {length}; i++) {{ zeros[i] = {}; }}", writer.zero(element)?.text);
                    Ok(format!("{type_name} {name}() {{\n    {type_name} zeros;\n    {fill}\n    return zeros;\n}}"))
                })?;
                return Ok(Code::call(&function, &[]));
            }
            _ => bail!("a zero of the type `{ty}`"),
        };
        self.assembled(ty, parts)
    }

    /// Returns what follows the `=` of a declaration. There, HLSL takes the parts of an array or a struct in braces.
    pub(super) fn initialiser(&mut self, variable: &Variable, ty: &Type<'t>) -> Result<String> {
        match variable.value {
            Some(value) => Ok(self.initial_value(value, scalar_of(ty))?.text),
            None => Ok(self.zero(ty)?.text),
        }
    }

    fn initial_value(&mut self, id: ExpressionId, wanted: Scalar) -> Result<Code> {
        let ExpressionKind::Call { callee, arguments } = &self.tree[id].kind else {
            return self.expression(id, wanted);
        };
        let is_listed = self.target == Target::Hlsl && !arguments.is_empty() && self.is_constructor(*callee);
        let scalars = match self.type_of(id)? {
            Type::Array(..) if is_listed => vec![wanted; arguments.len()],
            Type::Struct { name, members } if is_listed && !self.padding.contains_key(name) => {
                members.iter().map(|member| Ok(scalar_of(&self.type_of_variable(member)?))).collect::<Result<_>>()?
            }
            _ => return self.expression(id, wanted),
        };
        let mut parts = Vec::new();
        for (&argument, scalar) in arguments.iter().zip(scalars) {
            let part = self.initial_value(argument, scalar)?.text;
            parts.push(Code::primary(self.line_break_before(argument).to_owned() + &part));
        }
        Ok(Code::primary(format!("{{ {} }}", list(&parts))))
    }
}
