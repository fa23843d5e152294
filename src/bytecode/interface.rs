//! This module says what passes into and out of the interpreter, and in which registers.

use naga::{Binding, Handle, Module, ScalarKind, Type, TypeInner};
use serde::Serialize;

use super::unsupported::{Result, Unsupported};

/// A read takes further arguments from the registers below this one, and leaves its texel in them.
pub const FIRST_FREE_REGISTER: u8 = 4;
pub const POSITION_REGISTER: u8 = FIRST_FREE_REGISTER;
pub const FRONT_FACING_REGISTER: u8 = POSITION_REGISTER + 4;
pub const FIRST_VARYING_REGISTER: u8 = FRONT_FACING_REGISTER + 1;
/// Four words for each target start here when the stage ends, and then its depth.
pub const FIRST_OUTPUT_REGISTER: u8 = FIRST_FREE_REGISTER;
const MAX_VARYING_WORDS: usize = 64;

/// This vertex stage serves every full-screen pass. What the pass's own stage would give is worked out from `uv`.
pub const FULL_SCREEN_VERTEX: &str = "
struct Outputs { @builtin(position) clip: vec4f, @location(0) uv: vec2f }

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Outputs {
    let uv = vec2f(vec2u(index, index << 1) & vec2u(2));
    return Outputs(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv);
}";

/// One output of the vertex stage.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Varying {
    pub location: u32,
    pub kind: ScalarKind,
    pub components: u8,
    pub interpolation: Option<naga::Interpolation>,
    pub sampling: Option<naga::Sampling>,
}

/// All that the interpreter's signature depends on.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Interface {
    pub varyings: Vec<Varying>,
    /// Each colour target takes numbers of this kind.
    pub targets: Vec<ScalarKind>,
    pub writes_depth: bool,
}

impl Interface {
    /// Returns the interface that goes with [`FULL_SCREEN_VERTEX`].
    pub fn full_screen(targets: Vec<ScalarKind>) -> Self {
        let interpolation = Some(naga::Interpolation::Perspective);
        let sampling = Some(naga::Sampling::Center);
        let uv = Varying { location: 0, kind: ScalarKind::Float, components: 2, interpolation, sampling };
        Self { varyings: vec![uv], targets, writes_depth: false }
    }

    /// Returns the interface that takes every output of a vertex stage, whichever of them a fragment stage reads.
    pub(super) fn after(vertex: &Module, targets: Vec<ScalarKind>) -> Result<Self> {
        let mut varyings = Vec::new();
        for (binding, ty) in outputs_of(vertex) {
            let &Binding::Location { location, interpolation, sampling, .. } = binding else { continue };
            let Some((size, naga::Scalar { kind, width: 4 })) = vertex.types[ty].inner.vector_size_and_scalar() else {
                return Err(Unsupported::Feature("`f16`"));
            };
            varyings.push(Varying { location, kind, components: size.map_or(1, u8::from), interpolation, sampling });
        }
        if varyings.iter().map(|varying| usize::from(varying.components)).sum::<usize>() > MAX_VARYING_WORDS {
            return Err(Unsupported::TooManyValues);
        }
        Ok(Self { varyings, targets, writes_depth: false })
    }

    /// Returns each varying with its first register.
    pub(super) fn varying_registers(&self) -> impl Iterator<Item = (&Varying, u8)> {
        self.varyings.iter().scan(FIRST_VARYING_REGISTER, |next, varying| {
            *next += varying.components;
            Some((varying, *next - varying.components))
        })
    }

    pub(super) fn output_words(&self) -> usize {
        4 * self.targets.len() + usize::from(self.writes_depth)
    }

    /// Returns how many registers the inputs or the outputs reach into.
    pub(super) fn register_count(&self) -> usize {
        let inputs = self.varying_registers().last().map(|(varying, first)| first + varying.components);
        let inputs = usize::from(inputs.unwrap_or(FIRST_VARYING_REGISTER));
        inputs.max(usize::from(FIRST_OUTPUT_REGISTER) + self.output_words())
    }
}

/// Returns the binding and the type of each output of a module's entry point.
pub(super) fn outputs_of(module: &Module) -> Vec<(&Binding, Handle<Type>)> {
    let Some(result) = &module.entry_points[0].function.result else { return Vec::new() };
    match &module.types[result.ty].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().filter_map(|member| Some((member.binding.as_ref()?, member.ty))).collect()
        }
        _ => result.binding.iter().map(|binding| (binding, result.ty)).collect(),
    }
}
