//! This module writes the types of textures and samplers, and the calls that take them.

use anyhow::{Context, Result, bail, ensure};

use super::code::Code;
use super::target::Target;
use super::writer::Writer;
use crate::semantics::{Scalar, Shape, Type};
use crate::syntax::ExpressionId;

/// What a texture's type says.
#[derive(Clone, Copy)]
struct Texture<'t> {
    /// Both languages spell it so, as in `2DArray`.
    dimension: &'static str,
    /// This counts the coordinates of a texel, without its layer.
    axes: usize,
    texel: Scalar,
    is_depth: bool,
    /// Only a storage texture has one.
    format: Option<&'t str>,
}

impl<'t> Texture<'t> {
    fn of(ty: &Type<'t>) -> Result<Self> {
        let Type::Handle { name, written, texel: Some(texel) } = *ty else { bail!("`{ty}` as a texture") };
        let kind = name.trim_start_matches("texture_");
        let (dimension, axes) = match kind.trim_start_matches("depth_").trim_start_matches("storage_") {
            "1d" => ("1D", 1),
            "2d" => ("2D", 2),
            "2d_array" => ("2DArray", 2),
            "3d" => ("3D", 3),
            "cube" => ("Cube", 3),
            _ => bail!("`{name}`"),
        };
        let format = written.split(['<', ',']).nth(1).map(str::trim).filter(|_| kind.starts_with("storage_"));
        Ok(Self { dimension, axes, texel, is_depth: kind.starts_with("depth_"), format })
    }

    fn is_array(self) -> bool {
        self.dimension.ends_with("Array")
    }

    /// HLSL reads and writes a storage texture of one channel as a scalar.
    fn has_one_channel(self) -> bool {
        self.is_depth || self.format.is_some_and(|format| !format.starts_with("rg") && format.starts_with('r'))
    }
}

impl<'t> Writer<'t> {
    pub(super) fn handle_type(&mut self, ty: &Type<'t>) -> Result<String> {
        if let Type::Handle { name, texel: None, .. } = ty {
            return Ok(if *name == "sampler" { "SamplerState" } else { "SamplerComparisonState" }.into());
        }
        let texture = Texture::of(ty)?;
        let dimension = texture.dimension;
        if self.target == Target::Glsl {
            let prefix = self.target.numeric(Shape::Vector(4), texture.texel).replace("vec4", "");
            let kind = if texture.format.is_some() { "image" } else { "sampler" };
            return Ok(format!("highp {prefix}{kind}{dimension}{}", if texture.is_depth { "Shadow" } else { "" }));
        }
        let texel = self.target.numeric(Shape::of_length(if texture.has_one_channel() { 1 } else { 4 }), texture.texel);
        Ok(match texture.format {
            Some(format) if format.ends_with("norm") => {
                format!("RWTexture{dimension}<{} {texel}>", &format[format.len() - "unorm".len()..])
            }
            Some(_) => format!("RWTexture{dimension}<{texel}>"),
            None if texel == "float4" => format!("Texture{dimension}"),
            None => format!("Texture{dimension}<{texel}>"),
        })
    }

    pub(super) fn texture_call(&mut self, name: &str, given: &[ExpressionId]) -> Result<Code> {
        let (&first, rest) = given.split_first().with_context(|| format!("`{name}`"))?;
        let ty = self.type_of(first)?;
        ensure!(!name.starts_with("textureGather"), "`{name}`");
        let texture = Texture::of(&ty)?;
        let handle = self.expression(first, Scalar::F32)?;
        match name {
            "textureDimensions" => self.dimensions(handle, &ty, rest.first().copied()),
            "textureLoad" | "textureStore" => self.texel_access(name, handle, texture, rest),
            _ => match name.strip_prefix("textureSample") {
                Some(variant) if variant != "BaseClampToEdge" => self.sample(variant, handle, texture, rest),
                _ => bail!("`{name}`"),
            },
        }
    }

    /// Writes a number or a vector as one of `scalar`s.
    fn converted(&mut self, id: ExpressionId, scalar: Scalar) -> Result<Code> {
        let Type::Numeric(shape, own) = self.type_of(id)? else { bail!("`{}`", self.excerpt(id)) };
        let code = self.argument(id, scalar)?;
        Ok(if own.converts_to(scalar) { code } else { Code::call(&self.target.numeric(shape, scalar), &[code]) })
    }

    /// Joins the coordinates and the `count` scalars after them into one vector.
    fn coordinates(&mut self, texture: Texture, given: &[ExpressionId], count: usize, scalar: Scalar) -> Result<Code> {
        if count == 0 {
            return self.converted(given[0], scalar);
        }
        let parts: Vec<_> = self.arguments(&given[..=count], scalar)?;
        let ty = self.target.numeric(Shape::of_length(texture.axes + count), scalar);
        Ok(Code::call(&ty, &parts))
    }

    /// `variant` is what follows `textureSample` in the function's name. `given` starts with the sampler.
    fn sample(&mut self, variant: &str, handle: Code, texture: Texture, given: &[ExpressionId]) -> Result<Code> {
        if matches!(variant, "" | "Bias" | "Compare") {
            self.derive();
        }
        let compares = variant.starts_with("Compare");
        // GLSL takes the depth to compare with as one more coordinate.
        let joined = usize::from(texture.is_array()) + usize::from(compares && self.target == Target::Glsl);
        let coordinates = self.coordinates(texture, &given[1..], joined, Scalar::F32)?;
        let count = match variant {
            "" => 0,
            "Grad" => 2,
            _ => usize::from(!compares || self.target == Target::Hlsl),
        };
        let (numbers, offset) = given[2 + joined..].split_at(count);
        let mut numbers: Vec<_> = numbers.iter().map(|&it| self.converted(it, Scalar::F32)).collect::<Result<_>>()?;
        let offset = self.arguments(offset, Scalar::I32)?;
        if self.target == Target::Hlsl {
            let method = variant.replace("CompareLevel", "CmpLevelZero").replace("Compare", "Cmp");
            let arguments = [vec![self.argument(given[0], Scalar::F32)?, coordinates], numbers, offset].concat();
            return Ok(Code::call(&format!("{}.Sample{method}", handle.base()), &arguments));
        }
        ensure!(compares || !texture.is_depth, "a depth texture that is read without a comparison");
        let mut function = match variant {
            "Level" => "textureLod",
            "Grad" | "CompareLevel" => "textureGrad",
            _ => "texture",
        }
        .to_owned();
        if variant == "CompareLevel" {
            numbers = vec![Code::primary(self.target.filled(Shape::Vector(texture.axes), Scalar::F32, 0.0)); 2];
        }
        if !offset.is_empty() {
            function += "Offset";
        }
        let rest = if variant == "Bias" { [offset, numbers] } else { [numbers, offset] };
        Ok(Code::call(&function, &[vec![handle, coordinates], rest.concat()].concat()))
    }

    fn texel_access(&mut self, name: &str, handle: Code, texture: Texture, given: &[ExpressionId]) -> Result<Code> {
        let layers = usize::from(texture.is_array());
        let is_hlsl = self.target == Target::Hlsl;
        let has_level = texture.format.is_none();
        let place = self.coordinates(texture, given, layers + usize::from(has_level && is_hlsl), Scalar::I32)?;
        let last = given[given.len() - 1];
        if name == "textureStore" {
            self.draft.piece.traits.writes = true;
            let value = self.argument(last, texture.texel)?;
            return Ok(match self.target {
                Target::Glsl => Code::call("imageStore", &[handle, place, value]),
                Target::Hlsl => {
                    let value = if texture.has_one_channel() { value.base() + ".x" } else { value.text };
                    Code::primary(format!("{}[{}] = {value}", handle.base(), place.text))
                }
            });
        }
        Ok(match (self.target, has_level) {
            (Target::Hlsl, true) => Code::call(&format!("{}.Load", handle.base()), &[place]),
            (Target::Hlsl, false) if texture.has_one_channel() => {
                let ty = self.target.numeric(Shape::Vector(4), texture.texel);
                Code::primary(format!("{ty}({}[{}], 0, 0, 1)", handle.base(), place.text))
            }
            (Target::Hlsl, false) => Code::primary(format!("{}[{}]", handle.base(), place.text)),
            (Target::Glsl, true) => {
                ensure!(!texture.is_depth, "`textureLoad` of a depth texture");
                Code::call("texelFetch", &[handle, place, self.converted(last, Scalar::I32)?])
            }
            (Target::Glsl, false) => Code::call("imageLoad", &[handle, place]),
        })
    }

    fn dimensions(&mut self, handle: Code, ty: &Type<'t>, level: Option<ExpressionId>) -> Result<Code> {
        let texture = Texture::of(ty)?;
        let axes = if texture.dimension == "Cube" { 2 } else { texture.axes };
        let size = self.target.numeric(Shape::of_length(axes), Scalar::U32);
        let has_levels = texture.format.is_none();
        let mut arguments = vec![handle];
        if has_levels {
            arguments.push(level.map_or(Ok(Code::primary("0")), |level| self.converted(level, Scalar::I32))?);
        }
        if self.target == Target::Glsl {
            return Ok(Code::call(
                &size,
                &[Code::call(if has_levels { "textureSize" } else { "imageSize" }, &arguments)],
            ));
        }
        let handle_type = self.handle_type(ty)?;
        let function = self.helper("texture_size", &handle_type, |_, name| {
            let sides = ["width", "height", "depth"][..axes].join(", ");
            let layers = if texture.is_array() { ", layers" } else { "" };
            let (parameter, level, levels) =
                if has_levels { (", int level", "level, ", ", levels") } else { ("", "", "") };
            Ok(format!(
                "{size} {name}({handle_type} image{parameter}) {{
    uint {sides}{layers}{levels};
    image.GetDimensions({level}{sides}{layers}{levels});
    return {size}({sides});
}}"
            ))
        })?;
        Ok(Code::call(&function, &arguments))
    }
}
