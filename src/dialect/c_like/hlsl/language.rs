//! This module gives the translator HLSL's rules.

use std::rc::Rc;

use super::pass::Hlsl;
use super::{convert, intrinsic, types};
use crate::diagnostic::Place;
use crate::dialect::c_like::expression::swizzle_components;
use crate::dialect::c_like::grammar::Grammar;
use crate::dialect::c_like::preprocess::is_stand_in;
use crate::dialect::c_like::syntax::{Expression, ExpressionKind};
use crate::dialect::c_like::translator::{Language, Signature, Translated, Translator};
use crate::dialect::c_like::types::{Conversion, Type};
use crate::dialect::c_like::value::Value;
use crate::dialect::lex::Token;

impl Language for Hlsl<'_> {
    const GRAMMAR: Grammar = Grammar::Hlsl;
    const SHORT_CIRCUITS: bool = false;
    const HIDES_BUILTIN: Conversion = Conversion::Promotion;

    fn name(&self) -> &str {
        self.name
    }

    fn has_y_up(&self) -> bool {
        true
    }

    fn conversion(from: &Type, to: &Type) -> Option<Conversion> {
        convert::conversion(from, to)
    }

    fn convert(translator: &mut Translator<Self>, value: Value, ty: &Type) -> Value {
        translator.convert(value, ty)
    }

    fn components(ty: &Type, letters: &str) -> Option<Vec<usize>> {
        match *ty {
            Type::Matrix(rows, columns) => types::cells(rows, columns, letters),
            _ => swizzle_components(ty, letters, &["xyzw", "rgba"]),
        }
    }

    fn input(translator: &mut Translator<Self>, name: &Token, _: Option<&Type>) -> Translated<Value> {
        translator.bind_uniform(name)
    }

    fn is_writable_input(&self, name: &str) -> bool {
        self.uniforms.contains_key(name) && self.assigned.contains(name)
    }

    fn own_expression(translator: &mut Translator<Self>, expression: &Expression) -> Translated<Option<Value>> {
        let place = &expression.place;
        match &expression.kind {
            ExpressionKind::Cast(ty, operand) => translator.cast(ty, operand, place).map(Some),
            ExpressionKind::Method(name, arguments) => translator.method(name, arguments, place).map(Some),
            ExpressionKind::Unary(operator, operand) => translator.hlsl_unary(operator, operand).map(Some),
            ExpressionKind::Conditional(parts) => translator.choice(parts).map(Some),
            ExpressionKind::Index(base, index) => translator.indexed_texel(base, index),
            _ => Ok(None),
        }
    }

    fn binary(
        translator: &mut Translator<Self>,
        left: Value,
        operator: &str,
        right: Value,
    ) -> Translated<Option<Value>> {
        Ok(translator.hlsl_binary(left, operator, right))
    }

    fn list(translator: &mut Translator<Self>, parts: &[Expression], ty: &Type, place: &Place) -> Translated<Value> {
        translator.flat_list(parts, ty, place)
    }

    fn builtin_names() -> impl Iterator<Item = &'static str> {
        intrinsic::names()
    }

    fn builtin_writes(function: &str, at: usize) -> bool {
        matches!((function, at), ("modf" | "frexp" | "sincos", 1) | ("sincos", 2) | ("GetDimensions", _))
    }

    fn builtin(
        translator: &mut Translator<Self>,
        name: &str,
        values: &[Value],
        written: &mut Vec<Value>,
    ) -> Option<Value> {
        translator.intrinsic(name, values, written)
    }

    fn note_call(&mut self, callee: &Rc<Signature>, place: &Place) {
        if self.called.insert(callee.item) {
            let call = if is_stand_in(place) { &self.user_call } else { place };
            self.waiting.push((callee.clone(), call.clone()));
        }
    }
}
