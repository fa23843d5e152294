//! This module says what an interpreter's pipeline binds in group 0, in terms of what the exact build binds.
//!
//! The vertex stage's resources come first, where the exact build has them. The interpreter's own inputs follow.

use naga::{ImageClass, ImageDimension, ScalarKind};
use wgpu::{BindGroupLayoutEntry, BindingType, SamplerBindingType, ShaderStages, TextureSampleType};

use super::bindings;
use crate::bytecode::{Bytecode, Input, Interpreter, Invocation, SLOTS, SlotKind};
use crate::effect::{FilterMode, TextureType, WrapMode};
use crate::gpu::{self, SamplerSpec, TextureSpec};

/// What fills one binding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BindingSource {
    /// It is what the exact build has at this binding.
    Exact(usize),
    /// It is the bytecode, with the draw's uniforms filled in. That also fills a buffer's slot that is not read.
    Code,
    BlankTexture(TextureSpec),
    BlankSampler(SamplerSpec),
}

/// What a variant has in place of a compiled fragment stage.
#[derive(Debug)]
pub struct Interpreted {
    pub bytecode: Bytecode,
    /// This has a source for each binding, in order.
    pub sources: Vec<BindingSource>,
}

impl Interpreted {
    /// The vertex stage has the first `vertex_bindings` of the exact build's bindings.
    pub(super) fn new(bytecode: Bytecode, vertex_bindings: usize) -> Self {
        let source_of = |input| {
            let binding = match input {
                Input::Code => None,
                Input::Resource(slot) => bytecode.slots.0[slot].resource,
                Input::Sampler(slot) => bytecode.slots.0[slot].sampler,
            };
            binding.map_or_else(|| blank(input), |binding| BindingSource::Exact(binding as usize))
        };
        let own = bytecode.interpreter.inputs().into_iter().map(source_of);
        Self { sources: (0..vertex_bindings).map(BindingSource::Exact).chain(own).collect(), bytecode }
    }
}

pub(super) fn blank(input: Input) -> BindingSource {
    match input {
        Input::Resource(slot) if let Some(ty) = texture_type(slot) => {
            BindingSource::BlankTexture(TextureSpec::blank(ty))
        }
        Input::Code | Input::Resource(_) => BindingSource::Code,
        Input::Sampler(slot) => BindingSource::BlankSampler(SamplerSpec {
            filter: FilterMode::Nearest,
            wrap: WrapMode::Clamp,
            comparison: SLOTS[slot] == SlotKind::ShadowMaps,
        }),
    }
}

/// Returns the entries of an interpreter that follows a vertex stage with these.
pub(super) fn entries(of_vertex: &[BindGroupLayoutEntry], interpreter: &Interpreter) -> Vec<BindGroupLayoutEntry> {
    let vertex = of_vertex.iter().map(|entry| (ShaderStages::VERTEX, entry.ty));
    let stage = match interpreter.invocation {
        Invocation::Pixel => ShaderStages::FRAGMENT,
        Invocation::Quad => ShaderStages::COMPUTE,
    };
    let own = interpreter.inputs().into_iter().map(|input| (stage, binding_type(input)));
    (0..).zip(vertex.chain(own)).map(|(binding, (stage, ty))| bindings::entry(binding, stage, ty)).collect()
}

fn binding_type(input: Input) -> BindingType {
    match input {
        Input::Resource(slot) if let Some(ty) = texture_type(slot) => BindingType::Texture {
            sample_type: if ty.class.is_depth() {
                TextureSampleType::Depth
            } else {
                TextureSampleType::Float { filterable: true }
            },
            view_dimension: gpu::view_dimension(ty),
            multisampled: false,
        },
        Input::Code | Input::Resource(_) => BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: true },
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        Input::Sampler(slot) if SLOTS[slot] == SlotKind::ShadowMaps => {
            BindingType::Sampler(SamplerBindingType::Comparison)
        }
        Input::Sampler(_) => BindingType::Sampler(SamplerBindingType::Filtering),
    }
}

/// Returns `None` for a buffer's slot.
fn texture_type(slot: usize) -> Option<TextureType> {
    let floats = ImageClass::Sampled { kind: ScalarKind::Float, multi: false };
    let (dimension, arrayed, class) = match SLOTS[slot] {
        SlotKind::Plane => (ImageDimension::D2, false, floats),
        SlotKind::Cube => (ImageDimension::Cube, false, floats),
        SlotKind::Volume => (ImageDimension::D3, false, floats),
        SlotKind::Layers => (ImageDimension::D2, true, floats),
        SlotKind::ShadowMaps => (ImageDimension::D2, true, ImageClass::Depth { multi: false }),
        SlotKind::Buffer => return None,
    };
    Some(TextureType { dimension, arrayed, class })
}
