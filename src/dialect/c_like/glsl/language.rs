//! This module gives the translator GLSL's rules.

use super::pass::Glsl;
use crate::diagnostic::Place;
use crate::dialect::c_like::builtin;
use crate::dialect::c_like::expression::swizzle_components;
use crate::dialect::c_like::grammar::Grammar;
use crate::dialect::c_like::syntax::{Expression, ExpressionKind};
use crate::dialect::c_like::translator::{Language, Translated, Translator};
use crate::dialect::c_like::types::{Conversion, Type};
use crate::dialect::c_like::value::Value;
use crate::dialect::lex::Token;

impl Language for Glsl<'_> {
    const GRAMMAR: Grammar = Grammar::Glsl;
    const SHORT_CIRCUITS: bool = true;
    const HIDES_BUILTIN: Conversion = Conversion::None;

    fn name(&self) -> &str {
        &self.pass.name
    }

    /// The screen's rows run from the top, and a buffer keeps OpenGL's order.
    fn has_y_up(&self) -> bool {
        self.pass.target.is_none()
    }

    fn conversion(from: &Type, to: &Type) -> Option<Conversion> {
        from.converts_to(to).then(|| if from == to { Conversion::None } else { Conversion::Promotion })
    }

    fn convert(_: &mut Translator<Self>, value: Value, ty: &Type) -> Value {
        if let Type::Basic(scalar, _) = ty { value.cast(*scalar) } else { value }
    }

    fn components(ty: &Type, letters: &str) -> Option<Vec<usize>> {
        swizzle_components(ty, letters, &["xyzw", "rgba", "stpq"])
    }

    fn input(translator: &mut Translator<Self>, name: &Token, declared: Option<&Type>) -> Translated<Value> {
        if let Some(ty) = declared {
            return translator.declared_input(name, ty);
        }
        translator
            .input(name)?
            .ok_or_else(|| translator.not_declared(name, ["iTime", "iResolution", "iMouse", "iFrame"]))
    }

    fn is_writable_input(&self, name: &str) -> bool {
        name == "gl_FragColor"
    }

    fn own_expression(translator: &mut Translator<Self>, expression: &Expression) -> Translated<Option<Value>> {
        match &expression.kind {
            ExpressionKind::Index(base, index) => translator.channel_resolution(base, index),
            _ => Ok(None),
        }
    }

    fn binary(
        translator: &mut Translator<Self>,
        left: Value,
        operator: &str,
        right: Value,
    ) -> Translated<Option<Value>> {
        translator.glsl_binary(left, operator, right)
    }

    fn list(translator: &mut Translator<Self>, parts: &[Expression], ty: &Type, place: &Place) -> Translated<Value> {
        let mut operands = Vec::new();
        for (at, part) in parts.iter().enumerate() {
            let part_type = match ty {
                Type::Struct(known) => known.members.get(at).map(|member| member.ty.clone()),
                _ => ty.elements().map(|(element, _)| element),
            };
            operands.push(translator.operand(|translator| match &part_type {
                Some(part_type) => translator.initialiser(part, part_type),
                None => translator.value(part),
            })?);
        }
        let values = translator.sequence(&mut operands);
        translator.construct(ty.clone(), values, place)
    }

    fn builtin_names() -> impl Iterator<Item = &'static str> {
        builtin::names()
    }

    fn builtin_writes(function: &str, at: usize) -> bool {
        (function, at) == ("modf", 1)
    }

    fn builtin(
        translator: &mut Translator<Self>,
        name: &str,
        values: &[Value],
        written: &mut Vec<Value>,
    ) -> Option<Value> {
        translator.builtin(name, values, written)
    }

    fn own_arguments(
        translator: &mut Translator<Self>,
        function: &Token,
        arguments: &[Expression],
    ) -> Translated<Option<Vec<Value>>> {
        let channel = translator.unwired_channel(function, arguments);
        channel.map(|channel| translator.unwired_arguments(channel, &arguments[1..])).transpose()
    }
}
