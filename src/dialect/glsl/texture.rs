//! This module translates channels, and the functions that read them. A GLSL sampler becomes a texture, a sampler and a
//! flag for which way up it is.
//!
//! Buffers keep OpenGL's order of rows, bottom first, so that reading one is exact. Only images are flipped.

use std::rc::Rc;

use super::channel::{Channel, ChannelSource, Filter};
use super::module::Section;
use super::operator::infix;
use super::syntax::{Expression, ExpressionKind};
use super::translator::{Translated, Translator};
use super::types::{Dimension, Scalar, Type};
use super::value::{Purity, TextureBinding, Value};
use crate::dialect::lex::Token;

pub const NAMES: &str = "texture texture2D textureCube textureLod texture2DLod textureGrad textureProj textureOffset \
    textureLodOffset texelFetch texelFetchOffset textureSize";

const UPRIGHT: &str = "// GLSL's v runs up an image.
fn $(uv: vec2f, flip: bool) -> vec2f {
    return select(uv, vec2f(uv.x, 1.0 - uv.y), flip);
}";
const TEXEL: &str = "// Zero outside the texture, as in WebGL.
fn $(image: texture_2d<f32>, at: vec2i, level: i32, flip: bool) -> vec4f {
    let size = vec2i(textureDimensions(image, level));
    let color = textureLoad(image, vec2i(at.x, select(at.y, size.y - 1 - at.y, flip)), level);
    return select(vec4f(), color, all(at >= vec2i()) && all(at < size));
}";
const VOLUME: &str = "// The image stands for 32 slices, each an eighth of its side.
fn $(image: texture_2d<f32>, sampling: sampler, at: vec3f) -> vec4f {
    let depth = at.z * 32.0 - 0.5;
    let slices = (vec2i(i32(floor(depth))) + vec2i(0, 1)) & vec2i(31);
    let corners = vec4f(vec4i(slices % 8, slices / 8));
    let near = textureSampleLevel(image, sampling, (at.xy + corners.xz) / 8.0, 0.0);
    let far = textureSampleLevel(image, sampling, (at.xy + corners.yw) / 8.0, 0.0);
    return mix(near, far, fract(depth));
}";

impl Translator<'_> {
    /// Declares what the channel needs, at its first use.
    pub fn channel(&mut self, name: &Token, dimension: Option<Dimension>) -> Value {
        let fits =
            |known: &&Channel| dimension != Some(Dimension::Cube) || !matches!(known.source, ChannelSource::Buffer(_));
        let mut channel = self.pass.channels.get(&*name.text).filter(fits).unwrap_or(&self.pass.unwired).clone();
        channel.dimension = dimension.unwrap_or(channel.dimension);
        let ty = Type::Sampler(channel.dimension);
        let own = match self.pass.target.as_ref().filter(|_| self.pass.has_own_channels) {
            Some(target) => format!("{target}_{}", name.text),
            None => name.text.to_string(),
        };
        let slot = if let ChannelSource::Buffer(buffer) = &channel.source { buffer.clone() } else { own };
        let is_new = !self.module.has_declared(&slot);
        let place = channel.place.as_ref().unwrap_or(&name.place);
        let texture = match &channel.source {
            ChannelSource::Buffer(_) => self.module.declare_once(&slot, Section::Inputs, "", None),
            ChannelSource::Keyboard => self.module.bind("keyboard", "texture_2d<f32>", "@bind(keyboard)", None),
            ChannelSource::Annotated(annotation) => {
                self.module.bind(&slot, &ty.wgsl(), &channel.reading(annotation), Some(place))
            }
        };
        if let Some(reason) = channel.warning.as_ref().filter(|_| self.warned.insert(name.text.clone())) {
            let warning =
                name.place.clone().warning(format!("`{}` {reason}", if is_new { &*texture } else { &name.text }));
            if matches!(channel.source, ChannelSource::Buffer(_)) {
                self.module.warnings.push(warning.note(format!("to say which: #{} \"Buffer B.glsl\"", name.text)));
            } else if is_new {
                self.module.warnings.push(warning.about_stand_in(&texture));
            }
        }
        let Channel { filter, wrap, flip, .. } = channel;
        let word = if filter == Filter::Nearest { "nearest" } else { "linear" };
        let sampler =
            self.module.bind(&format!("{word}_{wrap}"), "sampler", &format!("@filter({word}) @wrap({wrap})"), None);
        let binding = TextureBinding { texture, sampler, flip: flip.to_string(), has_mips: filter == Filter::Mipmap };
        Value { binding: Some(Rc::new(binding)), ..Value::new("", ty, Purity::Immutable) }
    }

    /// Returns the channel that a call samples, if nothing says what kind it is.
    pub fn unwired_channel<'e>(&self, function: &Token, arguments: &'e [Expression]) -> Option<&'e Token> {
        let ExpressionKind::Name(name) = &arguments.first()?.kind else { return None };
        let is_open = self
            .pass
            .channels
            .get(&*name.text)
            .is_none_or(|guess| matches!(guess.source, ChannelSource::Buffer(_)) && guess.warning.is_some());
        let samples = matches!(&*function.text, "texture" | "textureLod" | "textureGrad");
        (samples && is_open && name.text.starts_with("iChannel") && self.find(&name.text).is_none()).then_some(name)
    }

    /// Translates the arguments of a call that samples an unwired channel. If it is sampled in a direction, it is a
    /// cube map.
    pub fn unwired_arguments(&mut self, name: &Token, rest: &[Expression]) -> Translated<Vec<Value>> {
        let mut values = self.values(rest)?;
        let is_cube = values.first().is_some_and(|at| at.ty == Type::floats(3));
        values.insert(0, self.channel(name, is_cube.then_some(Dimension::Cube)));
        Ok(values)
    }

    pub fn texture(&mut self, name: &str, values: &[Value]) -> Option<Value> {
        let [Value { binding: Some(binding), ty: Type::Sampler(dimension), .. }, rest @ ..] = values else {
            return None;
        };
        // The sampler's type says what old names such as `texture2DLodEXT` spell out.
        let name = name.replace("2D", "").replace("Cube", "").replace("EXT", "");
        // This makes a piece of WGSL whose type does not matter.
        let raw = |text: &str| Value::new(text, Type::Void, Purity::Immutable);
        let texture = raw(&binding.texture);
        let sampler = raw(&binding.sampler);
        let flip = raw(&binding.flip);
        let size = if *dimension == Dimension::Flat { 2 } else { 3 };
        let color = Type::floats(4);
        let argument = |at: usize, scalar, size| rest.get(at)?.clone().converted(&Type::Basic(scalar, size));
        let (name, offset) = match name.strip_suffix("Offset") {
            Some(name) => (name, Some(argument(rest.len().checked_sub(1)?, Scalar::Int, 2)?)),
            None => (&*name, None),
        };
        let count = rest.len() - usize::from(offset.is_some());
        let add = |to: Value, more: Value| infix(to.clone(), "+", more, to.ty);
        let dimensions =
            |level| Value::call("textureDimensions", &[texture.clone(), level], Type::Void, Purity::Immutable);
        let mut at = match (name, count, dimension) {
            ("textureSize", 1, Dimension::Volume) => return Some(Value::literal(Scalar::Int, 32.0).splat(3)),
            ("textureSize", 1, _) => {
                return Some(Value::construct(
                    Type::Basic(Scalar::Int, 2),
                    &[dimensions(argument(0, Scalar::Int, 1)?)],
                ));
            }
            ("texelFetch", 2, Dimension::Flat) => {
                let mut at = argument(0, Scalar::Int, 2)?;
                if let Some(offset) = offset {
                    at = add(at, offset);
                }
                let arguments = [texture, at, argument(1, Scalar::Int, 1)?, flip];
                return Some(Value::call(&self.module.helper("texel", TEXEL), &arguments, color, Purity::Effectful));
            }
            ("texelFetch", 2, Dimension::Volume) => {
                let centre = add(argument(0, Scalar::Int, 3)?.cast(Scalar::Float), raw("0.5"));
                infix(centre, "/", raw("32.0"), Type::floats(3))
            }
            ("textureProj", 1 | 2, Dimension::Flat) => {
                let given = self.repeatable(argument(0, Scalar::Float, 3).or(argument(0, Scalar::Float, 4))?);
                infix(given.swizzle(&[0, 1]), "/", given.elements().pop()?, Type::floats(2))
            }
            ("texture", 1 | 2, _) | ("textureLod", 2, _) | ("textureGrad", 3, _) => argument(0, Scalar::Float, size)?,
            _ => return None,
        };
        if *dimension == Dimension::Volume {
            return Some(Value::call(
                &self.module.helper("volume", VOLUME),
                &[texture, sampler, at],
                color,
                Purity::Effectful,
            ));
        }
        if let Some(offset) = offset {
            let texels = Value::construct(Type::floats(2), &[dimensions(raw("0"))]);
            at = add(at, infix(offset.cast(Scalar::Float), "/", texels, Type::floats(2)));
        }
        if *dimension == Dimension::Flat && binding.flip != "false" {
            at = Value::call(&self.module.helper("upright", UPRIGHT), &[at, flip], Type::floats(2), Purity::Immutable);
        }
        let (function, more) = match (name, count) {
            (_, 1) => ("textureSample", Vec::new()),
            ("textureLod", _) => ("textureSampleLevel", vec![argument(1, Scalar::Float, 1)?]),
            (_, 2) => ("textureSampleBias", vec![argument(1, Scalar::Float, 1)?]),
            _ => ("textureSampleGrad", vec![argument(1, Scalar::Float, size)?, argument(2, Scalar::Float, size)?]),
        };
        let (function, more) =
            if binding.has_mips { (function, more) } else { ("textureSampleLevel", vec![raw("0.0")]) };
        self.module.takes_derivatives |= matches!(function, "textureSample" | "textureSampleBias");
        Some(Value::call(function, &[vec![texture, sampler, at], more].concat(), color, Purity::Effectful))
    }
}
