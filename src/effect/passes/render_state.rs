//! Reads the render state of a fragment pass: blending, culling, depth, stencil and the colour mask.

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
}

impl Default for Depth {
    fn default() -> Self {
        Self { test: KeywordOperand::fixed(CompareFunction::LessEqual), write: None }
    }
}

impl Depth {
    fn read(annotation: &Annotation, scope: &Scope) -> Result<Self, Diagnostic> {
        let arguments = annotation.by_key()?.without_positional()?;
        let write = arguments.get("write").map(|write| scope.number(write)).transpose()?;
        Ok(Self { test: scope.keyword_or(arguments.get("test"), CompareFunction::LessEqual)?, write })
    }
}

#[derive(Clone, Debug)]
pub struct Stencil {
    pub compare: KeywordOperand<CompareFunction>,
    pub reference: Operand,
    pub pass: KeywordOperand<StencilOperation>,
    pub fail: KeywordOperand<StencilOperation>,
    /// This applies where the stencil test passes and the depth test fails.
    pub depth_fail: KeywordOperand<StencilOperation>,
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
        Ok(Self {
            compare: scope.keyword_or(arguments.get("compare"), CompareFunction::Always)?,
            reference: byte("ref", 0.0)?,
            pass: operation("pass")?,
            fail: operation("fail")?,
            depth_fail: operation("depth_fail")?,
            read_mask: byte("read_mask", 255.0)?,
            write_mask: byte("write_mask", 255.0)?,
        })
    }
}

#[derive(Clone, Debug)]
pub struct RenderState {
    pub blend: KeywordOperand<BlendMode>,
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
        let default_cull = if has_draws { CullMode::Back } else { CullMode::None };
        Ok(Self {
            blend: scope.keyword_or(comments.argument_of("blend")?, BlendMode::None)?,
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
        !self.blend.is_always(BlendMode::None)
    }

    /// Returns the operands that a pipeline is built with. The stencil's reference is set at each draw instead.
    pub fn compiled_in(&self) -> Vec<&Operand> {
        let mut operands = vec![&self.blend.index, &self.cull.index, &self.color_mask.index];
        if let Some(depth) = &self.depth {
            operands.push(&depth.test.index);
            operands.extend(&depth.write);
        }
        if let Some(stencil) = &self.stencil {
            operands.extend([&stencil.pass.index, &stencil.fail.index, &stencil.depth_fail.index]);
            operands.extend([&stencil.compare.index, &stencil.read_mask, &stencil.write_mask]);
        }
        operands
    }
}
