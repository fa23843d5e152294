//! This module turns a pass's render state into the fixed-function state of a pipeline.

use wgpu::{BlendComponent, BlendFactor, BlendState};

use crate::assets::{PartState, Vertex};
use crate::effect::{
    self, Attribute, Blend, BlendEquation, BlendMode, BlendOperation, CompareFunction, CullMode, Draw, Effect,
    Geometry, Raster, RenderState, StencilFace, StencilOperation, Topology,
};
use crate::gpu::{self, DEPTH_FORMAT, Driver, SHADOW_FORMAT};
use crate::params::Values;

/// The fixed-function state of a render pipeline.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct FixedState {
    pub attributes: Vec<wgpu::VertexAttribute>,
    /// The attribute at this location is carried to `<material>`.
    pub second_uv: Option<u32>,
    pub primitive: wgpu::PrimitiveState,
    pub targets: Vec<Option<wgpu::ColorTargetState>>,
    pub depth_stencil: Option<wgpu::DepthStencilState>,
    pub multisample: wgpu::MultisampleState,
}

impl FixedState {
    pub fn new(effect: &Effect, layer: &Effect, raster: &Raster, draw: &Draw, values: &Values, driver: Driver) -> Self {
        let state = &raster.state;
        let attributes = match &draw.geometry {
            Geometry::Mesh { inputs, .. } => {
                inputs.iter().map(|input| attribute(input.attribute, input.location)).collect()
            }
            Geometry::Vertices { .. } => Vec::new(),
        };
        let topology = match &draw.geometry {
            Geometry::Mesh { .. } => wgpu::PrimitiveTopology::TriangleList,
            Geometry::Vertices { topology: keyword, .. } => topology(values.keyword(keyword)),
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
                blend: blend(&state.blend, values).filter(|_| values.blends(state)),
                write_mask,
            })
        };
        Self {
            attributes,
            second_uv: None,
            primitive: wgpu::PrimitiveState { topology, cull_mode, ..Default::default() },
            targets: raster.formats(&layer.resources).into_iter().map(target).collect(),
            depth_stencil: state.has_depth_or_stencil().then(|| depth_stencil(state, topology, values)),
            multisample: wgpu::MultisampleState { count: driver.samples_of(effect, raster), ..Default::default() },
        }
    }

    /// Returns the state for those parts of the same draw whose materials have `state`.
    pub fn for_parts(mut self, raster: &Raster, state: PartState, uses_second_uv: bool) -> Self {
        let Some(material) = raster.material else { return self };
        if state.is_double_sided {
            self.primitive.cull_mode = None;
        }
        if state.is_blended && material.sets_blend {
            self.targets.iter_mut().flatten().for_each(|target| target.blend = Some(BlendState::ALPHA_BLENDING));
            if raster.state.depth.as_ref().is_none_or(|depth| depth.write.is_none()) {
                self.depth_stencil.iter_mut().for_each(|depth| depth.depth_write_enabled = Some(false));
            }
        }
        if uses_second_uv {
            self.second_uv = (0..).find(|&free| self.attributes.iter().all(|taken| taken.shader_location != free));
            self.attributes.extend(self.second_uv.map(|location| attribute(Attribute::Uv2, location)));
        }
        self
    }

    /// Returns the state for drawing the same thing into a shadow map, if it writes depth.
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
        Some(Self {
            attributes: self.attributes.clone(),
            second_uv: self.second_uv,
            primitive,
            depth_stencil: Some(depth),
            ..Self::default()
        })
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
        Attribute::Uv2 => (Float32x2, offset_of!(Vertex, uv2)),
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

fn blend(blend: &Blend, values: &Values) -> Option<BlendState> {
    match blend {
        Blend::Mode(mode) => blend_mode(values.keyword(mode)),
        Blend::Equations(equations) => {
            let [color, alpha] = equations.each_ref().map(|equation| blend_component(equation, values));
            Some(BlendState { color, alpha })
        }
    }
}

fn blend_component(equation: &BlendEquation, values: &Values) -> BlendComponent {
    let src_factor = blend_factor(values.keyword(&equation.source));
    let dst_factor = blend_factor(values.keyword(&equation.destination));
    let weighted = |operation| BlendComponent { src_factor, dst_factor, operation };
    // WebGPU refuses other factors with these, where the other APIs ignore them.
    let unweighted =
        |operation| BlendComponent { src_factor: BlendFactor::One, dst_factor: BlendFactor::One, operation };
    match values.keyword(&equation.operation) {
        BlendOperation::Add => weighted(wgpu::BlendOperation::Add),
        BlendOperation::Subtract => weighted(wgpu::BlendOperation::Subtract),
        BlendOperation::ReverseSubtract => weighted(wgpu::BlendOperation::ReverseSubtract),
        BlendOperation::Min => unweighted(wgpu::BlendOperation::Min),
        BlendOperation::Max => unweighted(wgpu::BlendOperation::Max),
    }
}

fn blend_factor(keyword: effect::BlendFactor) -> BlendFactor {
    match keyword {
        effect::BlendFactor::Zero => BlendFactor::Zero,
        effect::BlendFactor::One => BlendFactor::One,
        effect::BlendFactor::Src => BlendFactor::Src,
        effect::BlendFactor::OneMinusSrc => BlendFactor::OneMinusSrc,
        effect::BlendFactor::SrcAlpha => BlendFactor::SrcAlpha,
        effect::BlendFactor::OneMinusSrcAlpha => BlendFactor::OneMinusSrcAlpha,
        effect::BlendFactor::Dst => BlendFactor::Dst,
        effect::BlendFactor::OneMinusDst => BlendFactor::OneMinusDst,
        effect::BlendFactor::DstAlpha => BlendFactor::DstAlpha,
        effect::BlendFactor::OneMinusDstAlpha => BlendFactor::OneMinusDstAlpha,
        effect::BlendFactor::SrcAlphaSaturated => BlendFactor::SrcAlphaSaturated,
    }
}

fn blend_mode(keyword: BlendMode) -> Option<BlendState> {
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

fn stencil_operation(keyword: StencilOperation) -> wgpu::StencilOperation {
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

fn depth_stencil(state: &RenderState, topology: wgpu::PrimitiveTopology, values: &Values) -> wgpu::DepthStencilState {
    let face = |face: &StencilFace| wgpu::StencilFaceState {
        compare: comparison(values.keyword(&face.compare)),
        pass_op: stencil_operation(values.keyword(&face.pass)),
        fail_op: stencil_operation(values.keyword(&face.fail)),
        depth_fail_op: stencil_operation(values.keyword(&face.depth_fail)),
    };
    // WebGPU has no bias for points and lines.
    let bias = state.depth.as_ref().filter(|_| topology.is_triangles()).map(|depth| wgpu::DepthBiasState {
        constant: values.operand(&depth.bias).round() as i32,
        slope_scale: values.operand(&depth.slope_bias) as f32,
        clamp: 0.0,
    });
    let stencil = state.stencil.as_ref().map(|stencil| {
        let read_mask = values.count(&stencil.read_mask);
        let write_mask = values.count(&stencil.write_mask);
        wgpu::StencilState { front: face(&stencil.front), back: face(&stencil.back), read_mask, write_mask }
    });
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(values.writes_depth(state)),
        depth_compare: Some(comparison(
            state.depth.as_ref().map_or(CompareFunction::Always, |depth| values.keyword(&depth.test)),
        )),
        stencil: stencil.unwrap_or_default(),
        bias: bias.unwrap_or_default(),
    }
}
