//! This module takes a model to the GPU: its mesh, its materials, and what poses it.

use std::collections::HashMap;
use std::sync::Arc;

use wgpu::{BufferUsages, TextureFormat, TextureView};

use super::device::{Bound, Gpu};
use super::posing::Poser;
use super::texture::{TextureSpec, address_mode};
use crate::assets::{Filter, MapSampler, Material, Model, ModelOutline};
use crate::effect::{MaterialInput, MaterialMap, Space};

pub struct GpuModel {
    /// These are at rest.
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub outline: Arc<ModelOutline>,
    /// This is empty for a built-in shape, and where no pass reads the materials.
    pub materials: Vec<GpuMaterial>,
    pub poser: Option<Poser>,
    /// No two loads have the same serial.
    pub serial: u64,
    pub(super) bytes: u64,
    pub(super) warnings: Vec<String>,
}

impl GpuModel {
    pub fn index_count(&self) -> u32 {
        (self.indices.size() / 4) as u32
    }
}

pub struct GpuMaterial {
    pub factors: wgpu::Buffer,
    /// A preview has these, which are the same, written into its code.
    pub factor_bytes: Vec<u8>,
    textures: [Bound; MaterialMap::ALL.len()],
    samplers: [Bound; MaterialMap::ALL.len()],
}

impl GpuMaterial {
    /// Makes the material of whatever has none of its own.
    pub fn plain(gpu: &Gpu) -> Self {
        MaterialUploader::new(gpu, Vec::new()).upload(&Material::default())
    }

    pub fn bound(&self, input: MaterialInput) -> &Bound {
        match input {
            MaterialInput::Texture(map) => &self.textures[map as usize],
            MaterialInput::Sampler(map) => &self.samplers[map as usize],
        }
    }
}

/// Describes the white texture that stands in for a missing map. It is like a usual image in format and mipmaps, since
/// lavapipe compiles a pass again for each other kind.
pub fn white_map_spec(space: Space) -> TextureSpec {
    let format = if space == Space::Linear { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
    TextureSpec { mips: true, ..TextureSpec::new([2; 2], format) }
}

/// The materials of one model share their samplers and their white textures.
struct MaterialUploader<'a> {
    gpu: &'a Gpu,
    images: Vec<Option<TextureView>>,
    whites: HashMap<Space, TextureView>,
    samplers: HashMap<MapSampler, wgpu::Sampler>,
}

impl<'a> MaterialUploader<'a> {
    fn new(gpu: &'a Gpu, images: Vec<Option<TextureView>>) -> Self {
        Self { gpu, images, whites: HashMap::new(), samplers: HashMap::new() }
    }

    fn upload(&mut self, material: &Material) -> GpuMaterial {
        let gpu = self.gpu;
        let factor_bytes = bytemuck::cast_slice(&material.factors()).to_vec();
        let factors = gpu.buffer("material", factor_bytes.len(), BufferUsages::UNIFORM);
        gpu.queue.write_buffer(&factors, 0, &factor_bytes);
        let textures = MaterialMap::ALL.map(|map| {
            let image = material.map(map).and_then(|map| self.images[map.image].clone());
            Bound::Texture(image.unwrap_or_else(|| self.white(map.space())))
        });
        let samplers = MaterialMap::ALL.map(|map| {
            let spec = material.map(map).map_or(MapSampler::USUAL, |map| map.sampler);
            Bound::Sampler(self.samplers.entry(spec).or_insert_with(|| gpu.map_sampler(spec)).clone())
        });
        GpuMaterial { factors, factor_bytes, textures, samplers }
    }

    fn white(&mut self, space: Space) -> TextureView {
        let create = || {
            let view = self.gpu.texture("white", &white_map_spec(space));
            self.gpu.write_rows(&view, 0, [0, 0], &[u8::MAX; 16]);
            self.gpu.write_rows(&view, 1, [0, 0], &[u8::MAX; 4]);
            view
        };
        self.whites.entry(space).or_insert_with(create).clone()
    }
}

impl Gpu {
    fn map_sampler(&self, spec: MapSampler) -> wgpu::Sampler {
        let filter = |filter| match filter {
            Filter::Nearest => wgpu::FilterMode::Nearest,
            Filter::Linear => wgpu::FilterMode::Linear,
        };
        let usual = wgpu::SamplerDescriptor::default();
        self.creating().create_sampler(&wgpu::SamplerDescriptor {
            label: Some("material"),
            address_mode_u: address_mode(spec.wrap[0]),
            address_mode_v: address_mode(spec.wrap[1]),
            mag_filter: filter(spec.magnify),
            min_filter: filter(spec.minify),
            mipmap_filter: match spec.between_mipmaps {
                Some(Filter::Linear) => wgpu::MipmapFilterMode::Linear,
                Some(Filter::Nearest) | None => wgpu::MipmapFilterMode::Nearest,
            },
            // At 0 the texture would never count as minified.
            lod_max_clamp: if spec.between_mipmaps.is_some() { usual.lod_max_clamp } else { 0.25 },
            ..usual
        })
    }

    pub(super) fn upload_model(&self, label: &str, model: Model) -> Result<GpuModel, String> {
        let Model { mesh, outline, materials, images, rig, mut warnings } = model;
        let vertices = self.upload_buffer(label, bytemuck::cast_slice(&mesh.vertices), BufferUsages::VERTEX)?;
        let indices = self.upload_buffer(label, bytemuck::cast_slice(&mesh.triangles), BufferUsages::INDEX)?;
        let mut bytes = vertices.size() + indices.size();
        let mut views = Vec::new();
        for pixels in images {
            views.push(pixels.map(|pixels| self.upload_texture(label, &pixels, &mut bytes)).transpose()?);
        }
        let mut uploader = MaterialUploader::new(self, views);
        let materials = self.catch(|| materials.iter().map(|material| uploader.upload(material)).collect())?;
        let stands_still = |reason| warnings.push(format!("stands still, since this device cannot pose it: {reason}"));
        let poser = rig.and_then(|rig| Poser::new(self, label, rig).map_err(stands_still).ok());
        bytes += poser.as_ref().map_or(0, Poser::bytes);
        Ok(GpuModel { vertices, indices, outline, materials, poser, serial: self.resources_created(), bytes, warnings })
    }
}
