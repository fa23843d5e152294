//! This module describes what a pipeline binds. Group 0 has the effect's resources, group 1 the lifted numbers, the
//! placement and the loop guard's report, and group 2 the output of a probe or of the interpreter's quads.

use naga::{ImageClass, Module, ScalarKind, StorageAccess};
use wgpu::{BindGroupLayoutEntry, BindingType, BufferBindingType, SamplerBindingType, ShaderStages, TextureSampleType};

use crate::effect::{Effect, FilterMode, MaterialInput, Resource, ResourceKind, TexelFormat, TextureType};
use crate::gpu::{self, Bound, Driver, Gpu};
use crate::probe::{LOG_BYTES, PROBE_BINDING};
use crate::rewrite::extract::{MAX_NUMBERS, NUMBERS_BINDING};
use crate::rewrite::guard::{REPORT_BINDING, REPORT_BYTES};
use crate::rewrite::placement::{PLACEMENT_BINDING, Placement};

/// A probe paints into a texture of this format.
pub const PAINT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;

const WRITABLE: BufferBindingType = BufferBindingType::Storage { read_only: false };

/// A buffer that states its least size is checked once, when it is bound, and not at each draw.
fn buffer(ty: BufferBindingType, min_bytes: u64) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: wgpu::BufferSize::new(min_bytes) }
}

pub fn entry(binding: u32, visibility: ShaderStages, ty: BindingType) -> BindGroupLayoutEntry {
    BindGroupLayoutEntry { binding, visibility, ty, count: None }
}

/// Returns how the variable `name` of `layer` is bound.
pub fn of_variable(layer: &Effect, name: &str, driver: Driver) -> BindingType {
    if let Some(uniform) = layer.bound_uniform(name) {
        return buffer(BufferBindingType::Uniform, uniform.padded_size() as u64);
    }
    let resource = &layer.resources[name];
    let storage = BufferBindingType::Storage { read_only: !resource.is_writable() };
    match (&resource.kind, resource.texture_type()) {
        (ResourceKind::Material(input), _) => of_material(*input),
        (ResourceKind::Sampler { comparison: true, .. }, _) => BindingType::Sampler(SamplerBindingType::Comparison),
        (ResourceKind::Sampler { filter, .. }, _) if filter.is_always(FilterMode::Nearest) => {
            BindingType::Sampler(SamplerBindingType::NonFiltering)
        }
        (ResourceKind::Sampler { .. }, _) => BindingType::Sampler(SamplerBindingType::Filtering),
        (_, Some(ty)) => of_texture(layer, resource, ty, driver),
        (ResourceKind::Storage(layout), None) => buffer(storage, layout.smallest_bytes()),
        (_, None) => buffer(storage, 0),
    }
}

fn of_material(input: MaterialInput) -> BindingType {
    match input {
        MaterialInput::Texture(_) => BindingType::Texture {
            sample_type: TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        },
        MaterialInput::Sampler(_) => BindingType::Sampler(SamplerBindingType::Filtering),
    }
}

fn of_texture(layer: &Effect, resource: &Resource, ty: TextureType, driver: Driver) -> BindingType {
    let view_dimension = gpu::view_dimension(ty);
    let multisampled = ty.class.is_multisampled();
    let sample_type = match ty.class {
        ImageClass::Storage { format, access } => {
            let access = match (access.contains(StorageAccess::LOAD), access.contains(StorageAccess::STORE)) {
                (true, true) => wgpu::StorageTextureAccess::ReadWrite,
                (true, false) => wgpu::StorageTextureAccess::ReadOnly,
                (false, _) => wgpu::StorageTextureAccess::WriteOnly,
            };
            return BindingType::StorageTexture {
                access,
                format: gpu::texture_format(TexelFormat(format)),
                view_dimension,
            };
        }
        ImageClass::Sampled { kind: ScalarKind::Uint, .. } => TextureSampleType::Uint,
        ImageClass::Sampled { kind: ScalarKind::Sint, .. } => TextureSampleType::Sint,
        ImageClass::Depth { .. } => TextureSampleType::Depth,
        _ => TextureSampleType::Float {
            filterable: !multisampled && (driver.filters_float32 || !may_be_float32(layer, resource)),
        },
    };
    BindingType::Texture { sample_type, view_dimension, multisampled }
}

fn may_be_float32(layer: &Effect, resource: &Resource) -> bool {
    match resource.format() {
        Some(format) => format.name().ends_with("32float"),
        // Where the adapter cannot filter 32-bit floats, a file keeps them only in a slot that is never filtered.
        None => layer.never_filters(&resource.id),
    }
}

/// Returns group 1: the lifted numbers, the placement and, for the stages that are `reporting`, the loop guard's report.
pub fn extras(reporting: ShaderStages) -> Vec<BindGroupLayoutEntry> {
    let everywhere = ShaderStages::VERTEX_FRAGMENT | ShaderStages::COMPUTE;
    let numbers = buffer(BufferBindingType::Uniform, MAX_NUMBERS as u64 * 4);
    let placement = buffer(BufferBindingType::Uniform, size_of::<Placement>() as u64);
    let mut entries = vec![
        entry(NUMBERS_BINDING.binding, everywhere, numbers),
        entry(PLACEMENT_BINDING.binding, everywhere, placement),
    ];
    if !reporting.is_empty() {
        entries.push(entry(REPORT_BINDING.binding, reporting, buffer(WRITABLE, REPORT_BYTES as u64)));
    }
    entries
}

/// Returns the one entry of group 2 for the interpreter of quads.
pub fn of_quad_outputs() -> BindGroupLayoutEntry {
    entry(0, ShaderStages::COMPUTE | ShaderStages::FRAGMENT, buffer(WRITABLE, 0))
}

/// Returns the entries of group 2 for a probe: its output, and what it tests depth and stencil against.
pub fn of_probe(module: &Module) -> Vec<BindGroupLayoutEntry> {
    let describe = |(_, variable): (_, &naga::GlobalVariable)| {
        let binding = variable.binding.filter(|binding| binding.group == PROBE_BINDING.group)?;
        let view_dimension = wgpu::TextureViewDimension::D2;
        let ty = match module.types[variable.ty].inner {
            naga::TypeInner::Image { class: ImageClass::Sampled { kind, multi }, .. } => {
                let sample_type = match kind {
                    ScalarKind::Uint => TextureSampleType::Uint,
                    _ => TextureSampleType::Float { filterable: false },
                };
                BindingType::Texture { sample_type, view_dimension, multisampled: multi }
            }
            naga::TypeInner::Image { .. } => {
                let access = wgpu::StorageTextureAccess::WriteOnly;
                BindingType::StorageTexture { access, format: PAINT_FORMAT, view_dimension }
            }
            _ if variable.space == naga::AddressSpace::Uniform => buffer(BufferBindingType::Uniform, 4),
            _ => buffer(WRITABLE, LOG_BYTES as u64),
        };
        Some(entry(binding.binding, ShaderStages::FRAGMENT, ty))
    };
    module.global_variables.iter().filter_map(describe).collect()
}

/// Returns the entries of group 2 that follow the output, for a probe that tests `depth_stencil` by itself.
pub fn visibility_inputs(gpu: &Gpu, depth_stencil: &wgpu::TextureView, stencil_reference: u32) -> [Bound; 3] {
    let aspect = |aspect| {
        Bound::Texture(
            depth_stencil.texture().create_view(&wgpu::TextureViewDescriptor { aspect, ..Default::default() }),
        )
    };
    let reference = gpu.buffer("stencil reference", 16, wgpu::BufferUsages::UNIFORM);
    gpu.queue.write_buffer(&reference, 0, &stencil_reference.to_ne_bytes());
    [aspect(wgpu::TextureAspect::DepthOnly), aspect(wgpu::TextureAspect::StencilOnly), Bound::Buffer(reference)]
}
