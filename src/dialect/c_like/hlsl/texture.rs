//! This module puts HLSL's two ways of reading a texture in GLSL's terms: functions such as `tex2D`, and the methods of
//! a `Texture2D`.

use std::rc::Rc;

use super::convert::conversion;
use super::pass::HlslTranslator;
use super::types;
use crate::diagnostic::Place;
use crate::dialect::c_like::operator::infix;
use crate::dialect::c_like::syntax::{Expression, ExpressionKind, TypeName};
use crate::dialect::c_like::translator::Translated;
use crate::dialect::c_like::types::{Dimension, Scalar, Type};
use crate::dialect::c_like::value::{Purity, TextureBinding, Value};
use crate::dialect::lex::Token;

pub const NAMES: &str = "tex1D tex2D tex2Dbias tex2Dgrad tex2Dlod tex2Dproj tex3D tex3Dbias tex3Dgrad tex3Dlod tex3Dproj \
    texCUBE texCUBEbias texCUBEgrad texCUBElod texCUBEproj";
const METHODS: &str = "Sample SampleBias SampleGrad SampleLevel Load Gather GatherRed GatherGreen GatherBlue GatherAlpha \
    GetDimensions";

impl HlslTranslator<'_, '_> {
    /// Translates a function whose first argument is a sampler.
    pub fn sampler_function(&mut self, name: &str, values: &[Value]) -> Option<Value> {
        let [sampler, at, gradients @ ..] = values else { return None };
        let prefix = match sampler.ty {
            Type::Sampler(Dimension::Cube) => "texCUBE",
            Type::Sampler(Dimension::Volume) => "tex3D",
            _ if name == "tex1D" => name,
            _ => "tex2D",
        };
        match (name.strip_prefix(prefix)?, gradients) {
            ("", []) => self.sample_at("texture", sampler, at.clone(), &[]),
            ("" | "grad", [_, _]) => self.sample_at("textureGrad", sampler, at.clone(), gradients),
            (kind @ ("lod" | "bias" | "proj"), []) => {
                // Cg's projected coordinates may have three components.
                let size = if kind == "proj" && at.ty == Type::floats(3) { 3 } else { 4 };
                let at = self.argument(at, &Type::floats(size))?;
                let at = self.repeatable(at);
                let last = at.swizzle(&[size - 1]);
                match kind {
                    "lod" => self.sample_at("textureLod", sampler, at, &[last]),
                    "bias" => self.sample_at("texture", sampler, at, &[last]),
                    _ => {
                        let at = self.argument(&at, &coordinate_type(sampler))?;
                        self.sample_at("texture", sampler, infix(at.clone(), "/", last, at.ty), &[])
                    }
                }
            }
            _ => None,
        }
    }

    fn argument(&mut self, value: &Value, ty: &Type) -> Option<Value> {
        conversion(&value.ty, ty).map(|_| self.convert(value.clone(), ty))
    }

    /// Calls GLSL's `function`. `further` has a level, a bias or two gradients, and then an offset if the name says so.
    fn sample_at(&mut self, function: &str, sampler: &Value, at: Value, further: &[Value]) -> Option<Value> {
        let coordinates = coordinate_type(sampler);
        let mut at = self.argument(&at, &coordinates)?;
        if sampler.ty == Type::Sampler(Dimension::Cube) {
            at = infix(at, "*", Value::of_numbers(Type::floats(3), &[1.0, 1.0, -1.0]), Type::floats(3));
        }
        let mut arguments = vec![sampler.clone(), at];
        for (index, value) in further.iter().enumerate() {
            let ty = match function {
                _ if function.ends_with("Offset") && index + 1 == further.len() => &Type::Basic(Scalar::Int, 2),
                "textureGrad" | "textureGradOffset" => &coordinates,
                _ => &Type::FLOAT,
            };
            arguments.push(self.argument(value, ty)?);
        }
        self.builtin(function, &arguments, &mut Vec::new())
    }

    /// Translates the call of a texture's method or of a struct's member function. The object is the first argument.
    pub fn method(&mut self, name: &Token, all: &[Expression], place: &Place) -> Translated<Value> {
        let is_member = self.functions.get(&name.text).is_some_and(|known| known.iter().any(|it| it.is_member));
        let Some((object, arguments)) = all.split_first().filter(|_| !is_member) else {
            return self.call(&TypeName { name: name.clone(), members: None, sizes: Vec::new() }, all, place);
        };
        let texture = self.value(object)?;
        if texture.binding.is_none() {
            return Err(Self::about_type(&texture.ty, &format!("has no method `{}`", name.text), &name.place));
        } else if !METHODS.split(' ').any(|known| name.is(known)) {
            let problem = name.error(format!("a texture's `{}` is not supported", name.text));
            return Err(problem.suggest(&name.text, METHODS.split(' ')));
        } else if name.is("GetDimensions") {
            return self.dimensions(texture, name, arguments);
        }
        let values = self.values(arguments)?;
        self.read_texture(texture, &name.text, &values).ok_or_else(|| {
            let given: Vec<_> = values.iter().map(|value| types::name(&value.ty)).collect();
            name.error(format!("`{}` cannot take ({})", name.text, given.join(", ")))
        })
    }

    fn read_texture(&mut self, mut texture: Value, method: &str, values: &[Value]) -> Option<Value> {
        if let ("Load", [at]) = (method, values) {
            let Type::Basic(_, size) = coordinate_type(&texture) else { return None };
            let at = self.argument(at, &Type::Basic(Scalar::Int, size + 1))?;
            let at = self.repeatable(at);
            return self.builtin(
                "texelFetch",
                &[texture, at.clone().truncated(size), at.swizzle(&[size])],
                &mut Vec::new(),
            );
        }
        let [sampler @ Value { ty: Type::SamplerState, .. }, at, further @ ..] = values else { return None };
        let binding =
            TextureBinding { sampler: sampler.text.clone(), ..TextureBinding::clone(texture.binding.as_ref()?) };
        if let Some(channel) = method.strip_prefix("Gather") {
            return self
                .gather_channel(&binding, channel, at)
                .filter(|_| further.is_empty() && texture.ty == Type::Sampler(Dimension::Flat));
        }
        texture.binding = Some(Rc::new(binding));
        let (function, count) = match method {
            "Sample" => ("texture", 0),
            "SampleBias" => ("texture", 1),
            "SampleLevel" => ("textureLod", 1),
            "SampleGrad" => ("textureGrad", 2),
            _ => return None,
        };
        match further.len().checked_sub(count)? {
            0 => self.sample_at(function, &texture, at.clone(), further),
            1 => self.sample_at(&format!("{function}Offset"), &texture, at.clone(), further),
            _ => None,
        }
    }

    fn gather_channel(&mut self, binding: &TextureBinding, channel: &str, at: &Value) -> Option<Value> {
        let component = ["Green", "Blue", "Alpha"].iter().position(|name| *name == channel).map_or(0, |at| at + 1);
        let at = self.argument(at, &Type::floats(2))?;
        let upright = format!("vec2f(0.0, 1.0) + vec2f(1.0, -1.0) * ({})", at.text);
        // Turning the image over reverses the order of the four texels.
        let text = format!("textureGather({component}, {}, {}, {upright}).wzyx", binding.texture, binding.sampler);
        Some(Value::new(text, Type::floats(4), Purity::Effectful))
    }

    /// Translates `GetDimensions(width, height)`, or `GetDimensions(level, width, height, levels)`.
    fn dimensions(&mut self, texture: Value, name: &Token, arguments: &[Expression]) -> Translated<Value> {
        let (level, outputs) = match arguments {
            [_, _] => (Value::literal(Scalar::Int, 0.0), arguments),
            [level, outputs @ ..] if outputs.len() == 3 => (self.value_of_type(level, &Type::INT, "a level")?, outputs),
            _ => return Err(name.error("`GetDimensions` takes (width, height) or (level, width, height, levels)")),
        };
        let image = texture.binding.as_ref().map_or("", |binding| &binding.texture);
        let size = Value::new(
            format!("textureDimensions({image}, {})", level.text),
            Type::Basic(Scalar::Uint, 2),
            level.purity,
        );
        let levels = Value::new(format!("textureNumLevels({image})"), Type::Basic(Scalar::Uint, 1), Purity::Immutable);
        for (output, value) in outputs.iter().zip(self.store(&size).elements().into_iter().chain([levels])) {
            let target = self.target(output)?;
            let value = self.coerce(value, &target.read().ty, "a size", &output.place)?;
            self.write(&target, value);
        }
        Ok(Value::new("", Type::Void, Purity::Immutable))
    }

    /// Translates `base[index]`, if `base` names a texture.
    pub fn indexed_texel(&mut self, base: &Expression, index: &Expression) -> Translated<Option<Value>> {
        let ExpressionKind::Name(name) = &base.kind else { return Ok(None) };
        let texture = self.named(name)?;
        if texture.ty != Type::Sampler(Dimension::Flat) {
            return Ok(None);
        }
        let at = self.value_of_type(index, &Type::Basic(Scalar::Int, 2), "a texel's position")?;
        Ok(self.builtin("texelFetch", &[texture, at, Value::literal(Scalar::Int, 0.0)], &mut Vec::new()))
    }
}

fn coordinate_type(sampler: &Value) -> Type {
    Type::floats(if sampler.ty == Type::Sampler(Dimension::Flat) { 2 } else { 3 })
}
