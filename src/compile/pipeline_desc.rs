//! All that decides a pipeline, in wgpu's terms.

use std::hash::{Hash, Hasher};

use naga::{ImageClass, ScalarKind};
use serde::Serialize;
use wgpu::{BindingType, BlendComponent, BlendFactor, BlendState};

use crate::assets::Vertex;
use crate::effect::{
    Attribute, BlendMode, CompareFunction, CullMode, Draw, Effect, FilterMode, Geometry, Kind, Raster, RenderState,
    StencilOperation, TextureType, Topology,
};
use crate::gpu::{self, DEPTH_FORMAT, Driver, SHADOW_FORMAT};
use crate::params::Values;

/// Equal for recipes that give the same pipeline.
pub type Key = u128;

#[derive(Clone, Debug, Serialize)]
pub enum Code {
    Wgsl(String),
    /// With, for a lifted module, which of its loops its numbers keep short.
    Ir(Box<naga::Module>, Vec<bool>),
}

#[derive(Debug, Serialize)]
pub enum Stages {
    Render { vertex: Code, fragment: Option<Code> },
    Compute(Code),
}

impl Stages {
    /// The stages that the user wrote.
    pub fn modules(&self) -> impl DoubleEndedIterator<Item = &naga::Module> {
        let (first, second) = match self {
            Self::Render { vertex, fragment } => (vertex, fragment.as_ref()),
            Self::Compute(code) => (code, None),
        };
        [first]
            .into_iter()
            .chain(second)
            .filter_map(|code| if let Code::Ir(module, _) = code { Some(&**module) } else { None })
    }
}

/// The state of a render pipeline.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Fixed {
    pub attributes: Vec<wgpu::VertexAttribute>,
    pub primitive: wgpu::PrimitiveState,
    pub targets: Vec<Option<wgpu::ColorTargetState>>,
    pub depth_stencil: Option<wgpu::DepthStencilState>,
    pub multisample: wgpu::MultisampleState,
    /// Whether it draws each pixel once.
    pub covers: bool,
}

#[derive(Debug)]
pub struct PipelineDesc {
    pub label: String,
    pub stages: Stages,
    pub fixed: Fixed,
    pub bindings: Vec<wgpu::BindGroupLayoutEntry>,
    pub is_draft: bool,
    pub key: Key,
}

impl PipelineDesc {
    pub fn new(
        label: &str,
        stages: Stages,
        fixed: Fixed,
        bindings: Vec<wgpu::BindGroupLayoutEntry>,
        is_draft: bool,
    ) -> postcard::Result<Self> {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        hasher.write(&postcard::to_stdvec(&stages)?);
        (&fixed, &bindings, is_draft).hash(&mut hasher);
        Ok(Self { label: label.into(), stages, fixed, bindings, is_draft, key: hasher.digest128() })
    }
}

pub fn uniform_binding(size: usize) -> BindingType {
    BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: wgpu::BufferSize::new(size as u64),
    }
}

pub fn writable_binding(size: usize) -> BindingType {
    BindingType::Buffer {
        ty: wgpu::BufferBindingType::Storage { read_only: false },
        has_dynamic_offset: false,
        min_binding_size: wgpu::BufferSize::new(size as u64),
    }
}

pub fn binding_type(layer: &Effect, name: &str, driver: Driver) -> BindingType {
    if let Some(uniform) = layer.bound_uniform(name) {
        return uniform_binding(uniform.padded_size());
    }
    let resource = &layer.resources[name];
    match (&resource.kind, resource.texture_type()) {
        (Kind::Sampler { comparison: true, .. }, _) => BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
        (Kind::Sampler { filter, .. }, _) if filter.is_always(FilterMode::Nearest) => {
            BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering)
        }
        (Kind::Sampler { .. }, _) => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        (_, Some(ty @ TextureType { class: ImageClass::Storage { format, access }, .. })) => {
            let access = match (access.contains(naga::StorageAccess::LOAD), access.contains(naga::StorageAccess::STORE))
            {
                (true, true) => wgpu::StorageTextureAccess::ReadWrite,
                (true, false) => wgpu::StorageTextureAccess::ReadOnly,
                (false, _) => wgpu::StorageTextureAccess::WriteOnly,
            };
            BindingType::StorageTexture {
                access,
                format: gpu::texture_format(crate::effect::Format(format)),
                view_dimension: gpu::view_dimension(ty),
            }
        }
        (_, Some(ty)) => {
            let multisampled = ty.class.is_multisampled();
            let may_be_float32 = || match resource.format() {
                Some(format) => format.name().ends_with("32float"),
                // Where the adapter cannot filter them, a file keeps its floats only in such a slot.
                None => layer.never_filters(&resource.id),
            };
            let sample_type = match ty.class {
                ImageClass::Sampled { kind: ScalarKind::Uint, .. } => wgpu::TextureSampleType::Uint,
                ImageClass::Sampled { kind: ScalarKind::Sint, .. } => wgpu::TextureSampleType::Sint,
                ImageClass::Depth { .. } => wgpu::TextureSampleType::Depth,
                _ => wgpu::TextureSampleType::Float {
                    filterable: !multisampled && (driver.filters_float32 || !may_be_float32()),
                },
            };
            BindingType::Texture { sample_type, view_dimension: gpu::view_dimension(ty), multisampled }
        }
        _ => BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: !resource.is_writable() },
            has_dynamic_offset: false,
            // Stated, since wgpu cannot read it from a draft.
            min_binding_size: if let Kind::Storage(storage) = &resource.kind {
                wgpu::BufferSize::new(storage.smallest_bytes())
            } else {
                None
            },
        },
    }
}

impl Fixed {
    pub fn new(effect: &Effect, layer: &Effect, raster: &Raster, draw: &Draw, values: &Values, driver: Driver) -> Self {
        let state = &raster.state;
        let (attributes, topology) = match &draw.geometry {
            Geometry::Mesh { inputs, .. } => {
                (inputs.iter().map(|input| attribute(input.attribute, input.location)).collect(), Default::default())
            }
            Geometry::Vertices { topology: keyword, .. } => (Vec::new(), topology(values.keyword(keyword))),
        };
        let cull_mode = match values.keyword(&state.cull) {
            CullMode::Back => Some(wgpu::Face::Back),
            CullMode::Front => Some(wgpu::Face::Front),
            CullMode::None => None,
        };
        let write_mask = wgpu::ColorWrites::from_bits_truncate(values.keyword(&state.color_mask).bits());
        let target = |format| {
            Some(wgpu::ColorTargetState {
                format: gpu::texture_format(format),
                blend: blend(values.keyword(&state.blend)),
                write_mask,
            })
        };
        Self {
            attributes,
            primitive: wgpu::PrimitiveState { topology, cull_mode, ..Default::default() },
            targets: raster.formats(&layer.resources).into_iter().map(target).collect(),
            depth_stencil: state.has_depth_or_stencil().then(|| depth_stencil(state, values)),
            multisample: wgpu::MultisampleState { count: driver.samples_of(effect, raster), ..Default::default() },
            covers: raster.covers,
        }
    }

    /// For drawing the same thing into a shadow map, if it writes depth.
    pub fn for_shadows(&self) -> Option<Self> {
        let depth = self.depth_stencil.clone().filter(|depth| depth.depth_write_enabled == Some(true))?;
        let bias = wgpu::DepthBiasState {
            slope_scale: if self.primitive.topology.is_triangles() { 1.5 } else { 0.0 },
            ..Default::default()
        };
        let depth = wgpu::DepthStencilState {
            format: SHADOW_FORMAT,
            depth_compare: Some(wgpu::CompareFunction::LessEqual),
            stencil: Default::default(),
            bias,
            ..depth
        };
        let primitive = wgpu::PrimitiveState { cull_mode: None, ..self.primitive };
        Some(Self { attributes: self.attributes.clone(), primitive, depth_stencil: Some(depth), ..Self::default() })
    }
}

fn attribute(attribute: Attribute, shader_location: u32) -> wgpu::VertexAttribute {
    use std::mem::offset_of;
    use wgpu::VertexFormat::{Float32x2, Float32x3, Float32x4};
    let (format, offset) = match attribute {
        Attribute::Position => (Float32x3, offset_of!(Vertex, position)),
        Attribute::Uv => (Float32x2, offset_of!(Vertex, uv)),
        Attribute::Normal => (Float32x3, offset_of!(Vertex, normal)),
        Attribute::Tangent => (Float32x4, offset_of!(Vertex, tangent)),
        Attribute::Color => (Float32x4, offset_of!(Vertex, color)),
    };
    wgpu::VertexAttribute { format, offset: offset as u64, shader_location }
}

fn topology(keyword: Topology) -> wgpu::PrimitiveTopology {
    match keyword {
        Topology::TriangleStrip => wgpu::PrimitiveTopology::TriangleStrip,
        Topology::LineList => wgpu::PrimitiveTopology::LineList,
        Topology::LineStrip => wgpu::PrimitiveTopology::LineStrip,
        Topology::PointList => wgpu::PrimitiveTopology::PointList,
        Topology::TriangleList => wgpu::PrimitiveTopology::TriangleList,
    }
}

fn blend(keyword: BlendMode) -> Option<BlendState> {
    let both = |src_factor, dst_factor| {
        let component = BlendComponent { src_factor, dst_factor, operation: wgpu::BlendOperation::Add };
        Some(BlendState { color: component, alpha: component })
    };
    match keyword {
        BlendMode::Alpha => Some(BlendState::ALPHA_BLENDING),
        BlendMode::Premultiplied => Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        BlendMode::Add => both(BlendFactor::One, BlendFactor::One),
        BlendMode::Multiply => both(BlendFactor::Dst, BlendFactor::Zero),
        BlendMode::None => None,
    }
}

fn comparison(keyword: CompareFunction) -> wgpu::CompareFunction {
    match keyword {
        CompareFunction::Never => wgpu::CompareFunction::Never,
        CompareFunction::Less => wgpu::CompareFunction::Less,
        CompareFunction::LessEqual => wgpu::CompareFunction::LessEqual,
        CompareFunction::Equal => wgpu::CompareFunction::Equal,
        CompareFunction::NotEqual => wgpu::CompareFunction::NotEqual,
        CompareFunction::Greater => wgpu::CompareFunction::Greater,
        CompareFunction::GreaterEqual => wgpu::CompareFunction::GreaterEqual,
        CompareFunction::Always => wgpu::CompareFunction::Always,
    }
}

fn operation(keyword: StencilOperation) -> wgpu::StencilOperation {
    match keyword {
        StencilOperation::Zero => wgpu::StencilOperation::Zero,
        StencilOperation::Replace => wgpu::StencilOperation::Replace,
        StencilOperation::Invert => wgpu::StencilOperation::Invert,
        StencilOperation::IncrementClamp => wgpu::StencilOperation::IncrementClamp,
        StencilOperation::DecrementClamp => wgpu::StencilOperation::DecrementClamp,
        StencilOperation::IncrementWrap => wgpu::StencilOperation::IncrementWrap,
        StencilOperation::DecrementWrap => wgpu::StencilOperation::DecrementWrap,
        StencilOperation::Keep => wgpu::StencilOperation::Keep,
    }
}

fn depth_stencil(state: &RenderState, values: &Values) -> wgpu::DepthStencilState {
    let stencil = state.stencil.as_ref().map(|stencil| {
        let [pass_op, fail_op, depth_fail_op] =
            stencil.operations.each_ref().map(|keyword| operation(values.keyword(keyword)));
        let face = wgpu::StencilFaceState {
            compare: comparison(values.keyword(&stencil.compare)),
            pass_op,
            fail_op,
            depth_fail_op,
        };
        let [read_mask, write_mask] = stencil.masks.each_ref().map(|mask| values.count(mask));
        wgpu::StencilState { front: face, back: face, read_mask, write_mask }
    });
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(values.writes_depth(state)),
        depth_compare: Some(comparison(
            state.depth.as_ref().map_or(CompareFunction::Always, |depth| values.keyword(&depth.test)),
        )),
        stencil: stencil.unwrap_or_default(),
        bias: Default::default(),
    }
}
