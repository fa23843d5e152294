//! Reads the render state of a fragment pass: blending, culling, depth, stencil and the colour mask.

use super::blend::Blend;
use crate::diagnostic::Diagnostic;
use crate::effect::annotations::annotation::Annotation;
use crate::effect::annotations::comments::Comments;
use crate::effect::annotations::keyword::{BlendMode, ColorMask, CompareFunction, CullMode, StencilOperation};
use crate::effect::annotations::operand::{KeywordOperand, Operand};
use crate::effect::parameters::scope::Scope;

#[derive(Clone, Debug)]
pub struct Depth {
    pub test: KeywordOperand<CompareFunction>,
    /// Without a value, the pass writes depth unless it blends.
    pub write: Option<Operand>,
    /// This many of the depth's smallest steps are added to it.
    pub bias: Operand,
    /// The change of depth across a pixel is multiplied by this, and added.
    pub slope_bias: Operand,
}

impl Default for Depth {
    fn default() -> Self {
        let test = KeywordOperand::fixed(CompareFunction::LessEqual);
        Self { test, write: None, bias: Operand::Fixed(0.0), slope_bias: Operand::Fixed(0.0) }
    }
}

impl Depth {
    fn read(annotation: &Annotation, scope: &Scope) -> Result<Self, Diagnostic> {
        let arguments = annotation.by_key()?.without_positional()?;
        let write = arguments.get("write").map(|write| scope.number(write)).transpose()?;
        Ok(Self {
            test: scope.keyword_or(arguments.get("test"), CompareFunction::LessEqual)?,
            write,
            bias: scope.number_or(arguments.get("bias"), 0.0)?,
            slope_bias: scope.number_or(arguments.get("slope_bias"), 0.0)?,
        })
    }
}

/// The stencil's test and operations for the faces on one side.
#[derive(Clone, Debug)]
pub struct StencilFace {
    pub compare: KeywordOperand<CompareFunction>,
    pub pass: KeywordOperand<StencilOperation>,
    pub fail: KeywordOperand<StencilOperation>,
    /// This applies where the stencil test passes and the depth test fails.
    pub depth_fail: KeywordOperand<StencilOperation>,
}

#[derive(Clone, Debug)]
pub struct Stencil {
    pub front: StencilFace,
    pub back: StencilFace,
    pub reference: Operand,
    pub read_mask: Operand,
    pub write_mask: Operand,
}

impl Stencil {
    fn read(annotation: &Annotation, scope: &Scope) -> Result<Self, Diagnostic> {
        let arguments = annotation.by_key()?.without_positional()?;
        let operation = |key| scope.keyword_or(arguments.get(key), StencilOperation::Keep);
        let byte = |key, default| {
            let Some(argument) = arguments.get(key) else { return Ok(Operand::Fixed(default)) };
            match scope.whole_number(argument, [0, 255])? {
                Operand::Fixed(number) if !(0.0..=255.0).contains(&number) => {
                    Err(annotation.misuse(format!("takes a `{key}` from 0 to 255")))
                }
                operand => Ok(operand),
            }
        };
        let front = StencilFace {
            compare: scope.keyword_or(arguments.get("compare"), CompareFunction::Always)?,
            pass: operation("pass")?,
            fail: operation("fail")?,
            depth_fail: operation("depth_fail")?,
        };
        let back = StencilFace {
            compare: scope.keyword_or_same(arguments.get("back_compare"), &front.compare)?,
            pass: scope.keyword_or_same(arguments.get("back_pass"), &front.pass)?,
            fail: scope.keyword_or_same(arguments.get("back_fail"), &front.fail)?,
            depth_fail: scope.keyword_or_same(arguments.get("back_depth_fail"), &front.depth_fail)?,
        };
        Ok(Self {
            front,
            back,
            reference: byte("ref", 0.0)?,
            read_mask: byte("read_mask", 255.0)?,
            write_mask: byte("write_mask", 255.0)?,
        })
    }
}

#[derive(Clone, Debug)]
pub struct RenderState {
    pub blend: Blend,
    pub cull: KeywordOperand<CullMode>,
    pub color_mask: KeywordOperand<ColorMask>,
    pub depth: Option<Depth>,
    pub stencil: Option<Stencil>,
}

impl RenderState {
    /// Reads a pass's annotations.
    /// A pass that has a `@draw` tests depth and culls back faces unless they say otherwise.
    pub(super) fn read(comments: &Comments, scope: &Scope) -> Result<Self, Diagnostic> {
        let has_draws = comments.peek("draw").is_some();
        let depth = match comments.get("depth")? {
            Some(annotation) => Some(Depth::read(annotation, scope)?),
            None => has_draws.then(Depth::default),
        };
        let stencil = comments.get("stencil")?.map(|annotation| Stencil::read(annotation, scope));
        let blend = comments.get("blend")?.map(|annotation| Blend::read(annotation, scope));
        let default_cull = if has_draws { CullMode::Back } else { CullMode::None };
        Ok(Self {
            blend: blend.transpose()?.unwrap_or(Blend::fixed(BlendMode::None)),
            cull: scope.keyword_or(comments.argument_of("cull")?, default_cull)?,
            color_mask: scope.keyword_or(comments.argument_of("color_mask")?, ColorMask::Rgba)?,
            depth,
            stencil: stencil.transpose()?,
        })
    }

    pub fn has_depth_or_stencil(&self) -> bool {
        self.depth.is_some() || self.stencil.is_some()
    }

    /// Tells whether the pass blends with any value of its parameters.
    pub fn may_blend(&self) -> bool {
        !matches!(&self.blend, Blend::Mode(mode) if mode.is_always(BlendMode::None))
    }

    /// Returns the operands that a pipeline is built with. The stencil's reference is set at each draw instead.
    pub fn compiled_in(&self) -> Vec<&Operand> {
        let mut operands = self.blend.operands();
        operands.extend([&self.cull.index, &self.color_mask.index]);
        if let Some(depth) = &self.depth {
            operands.extend([&depth.test.index, &depth.bias, &depth.slope_bias]);
            operands.extend(&depth.write);
        }
        if let Some(stencil) = &self.stencil {
            for face in [&stencil.front, &stencil.back] {
                operands.extend([&face.compare.index, &face.pass.index, &face.fail.index, &face.depth_fail.index]);
            }
            operands.extend([&stencil.read_mask, &stencil.write_mask]);
        }
        operands
    }
}
