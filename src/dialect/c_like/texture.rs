//! This module translates the functions that read textures, which it knows by GLSL's names. A sampler becomes a
//! texture, a sampler and a flag for which way up it is.

use super::operator::infix;
use super::translator::{Language, Translator};
use super::types::{Dimension, Scalar, Type};
use super::value::{Purity, TextureBinding, Value};

pub const NAMES: &str = "texture texture2D textureCube textureLod texture2DLod textureGrad textureProj textureOffset \
    textureLodOffset texelFetch texelFetchOffset textureSize";

const UPRIGHT: &str = "// The shader's v runs up an image.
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

impl<L: Language> Translator<'_, L> {
    /// Translates a call whose first argument is a sampler. Returns `None` if there is no such function for its arguments.
    pub fn texture(&mut self, name: &str, values: &[Value]) -> Option<Value> {
        // The sampler's type says what old names such as `texture2DLodEXT` spell out.
        let name = name.replace("2D", "").replace("Cube", "").replace("EXT", "");
        let call = TextureCall::new(&name, values)?;
        let position = match (call.function, call.arguments.len(), call.dimension) {
            ("textureSize", 1, Dimension::Volume) => return Some(Value::literal(Scalar::Int, 32.0).splat(3)),
            ("textureSize", 1, _) => {
                let size = call.size_of_level(call.argument(0, Scalar::Int, 1)?);
                return Some(Value::construct(Type::Basic(Scalar::Int, 2), &[size]));
            }
            ("texelFetch", 2, Dimension::Flat) => return self.fetch_texel(&call),
            ("texelFetch", 2, Dimension::Volume) => {
                let centre = sum(call.argument(0, Scalar::Int, 3)?.cast(Scalar::Float), raw("0.5"));
                infix(centre, "/", raw("32.0"), Type::floats(3))
            }
            ("textureProj", 1 | 2, Dimension::Flat) => {
                let given = call.argument(0, Scalar::Float, 3).or(call.argument(0, Scalar::Float, 4))?;
                let given = self.repeatable(given);
                infix(given.swizzle(&[0, 1]), "/", given.elements().pop()?, Type::floats(2))
            }
            ("texture", 1 | 2, _) | ("textureLod", 2, _) | ("textureGrad", 3, _) => call.coordinates(0)?,
            _ => return None,
        };
        self.sample(&call, position)
    }

    fn fetch_texel(&mut self, call: &TextureCall) -> Option<Value> {
        let mut position = call.argument(0, Scalar::Int, 2)?;
        if let Some(offset) = &call.offset {
            position = sum(position, offset.clone());
        }
        let level = call.argument(1, Scalar::Int, 1)?;
        let arguments = [raw(&call.binding.texture), position, level, raw(&call.binding.flip)];
        Some(Value::call(&self.module.helper("texel", TEXEL), &arguments, Type::floats(4), Purity::Effectful))
    }

    fn sample(&mut self, call: &TextureCall, mut position: Value) -> Option<Value> {
        let binding = call.binding;
        let mut arguments = vec![raw(&binding.texture), raw(&binding.sampler)];
        if call.dimension == Dimension::Volume {
            arguments.push(position);
            let helper = self.module.helper("volume", VOLUME);
            return Some(Value::call(&helper, &arguments, Type::floats(4), Purity::Effectful));
        }
        if let Some(offset) = &call.offset {
            let texels = Value::construct(Type::floats(2), &[call.size_of_level(raw("0"))]);
            position = sum(position, infix(offset.clone().cast(Scalar::Float), "/", texels, Type::floats(2)));
        }
        if call.dimension == Dimension::Flat && binding.flip != "false" {
            let helper = self.module.helper("upright", UPRIGHT);
            position = Value::call(&helper, &[position, raw(&binding.flip)], Type::floats(2), Purity::Immutable);
        }
        arguments.push(position);
        let (function, level_arguments) = call.sampling_function()?;
        arguments.extend(level_arguments);
        self.module.takes_derivatives |= matches!(function, "textureSample" | "textureSampleBias");
        Some(Value::call(function, &arguments, Type::floats(4), Purity::Effectful))
    }
}

/// Holds a call of a texture function, taken apart.
struct TextureCall<'a> {
    /// This is the function's name without `Offset`.
    function: &'a str,
    binding: &'a TextureBinding,
    dimension: Dimension,
    /// These stand between the sampler and the offset.
    arguments: &'a [Value],
    offset: Option<Value>,
}

impl<'a> TextureCall<'a> {
    fn new(name: &'a str, values: &'a [Value]) -> Option<Self> {
        let [Value { binding: Some(binding), ty: Type::Sampler(dimension), .. }, arguments @ ..] = values else {
            return None;
        };
        let mut call = Self { function: name, binding, dimension: *dimension, arguments, offset: None };
        if let Some(function) = name.strip_suffix("Offset") {
            let offset = call.arguments.split_off_last()?;
            call.offset = Some(offset.clone().converted(&Type::Basic(Scalar::Int, 2))?);
            call.function = function;
        }
        Some(call)
    }

    /// Returns an argument as a scalar or a vector of `size` components, if it converts to that.
    fn argument(&self, index: usize, scalar: Scalar, size: usize) -> Option<Value> {
        self.arguments.get(index)?.clone().converted(&Type::Basic(scalar, size))
    }

    /// Returns an argument that is a position in the texture, or a gradient of one.
    fn coordinates(&self, index: usize) -> Option<Value> {
        self.argument(index, Scalar::Float, if self.dimension == Dimension::Flat { 2 } else { 3 })
    }

    fn size_of_level(&self, level: Value) -> Value {
        Value::call("textureDimensions", &[raw(&self.binding.texture), level], Type::Void, Purity::Immutable)
    }

    /// Returns WGSL's function for this call, and the arguments that choose its mip level.
    fn sampling_function(&self) -> Option<(&'static str, Vec<Value>)> {
        // The arguments are checked even where there are no mipmaps to choose from.
        let with_mips = match (self.function, self.arguments.len()) {
            (_, 1) => ("textureSample", Vec::new()),
            ("textureLod", _) => ("textureSampleLevel", vec![self.argument(1, Scalar::Float, 1)?]),
            (_, 2) => ("textureSampleBias", vec![self.argument(1, Scalar::Float, 1)?]),
            _ => ("textureSampleGrad", vec![self.coordinates(1)?, self.coordinates(2)?]),
        };
        Some(if self.binding.has_mips { with_mips } else { ("textureSampleLevel", vec![raw("0.0")]) })
    }
}

/// Makes a piece of WGSL whose type does not matter.
fn raw(text: &str) -> Value {
    Value::new(text, Type::Void, Purity::Immutable)
}

fn sum(left: Value, right: Value) -> Value {
    let ty = left.ty.clone();
    infix(left, "+", right, ty)
}
