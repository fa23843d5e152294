//! The textures, buffers and samplers that outlast a frame, made when they are first asked for.

use std::collections::HashMap;
use std::sync::Arc;

use wgpu::TextureView;

use super::blit::{Blit, Blitter};
use super::distances::Distances;
use crate::effect::Effect;
use crate::gpu::{self, Attachments, Gpu, SamplerSpec, TextureSpec};

/// What a texture is for. With a name, it identifies one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A `@buffer`.
    Buffer,
    PreviousFrame,
    Screen,
    Multisampled,
    /// What a pass reads while it writes the original.
    Copy,
    /// What a pass stores into when the original must stay as it is.
    Scratch,
    Depth,
    Marks,
    SceneDepth,
    ShadowMaps,
    Keyboard,
    Blank,
    Video,
    Thumbnail,
    Inspected,
}

pub struct Surface {
    pub spec: TextureSpec,
    /// Differs between any two.
    pub serial: u64,
    pub view: TextureView,
    /// Each mip level or, if it has several, each layer. A volume has none.
    pub parts: Vec<TextureView>,
}

impl Surface {
    /// `other` must have the same size, format, layers and mip levels.
    pub fn copy_to(&self, encoder: &mut wgpu::CommandEncoder, other: &Self) {
        let [from, to] = [self, other].map(|surface| surface.view.texture());
        for mip_level in 0..self.spec.levels() {
            let [from_level, to_level] =
                [from, to].map(|texture| wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() });
            let size = from.size().mip_level_size(mip_level, from.dimension());
            encoder.copy_texture_to_texture(from_level, to_level, size);
        }
    }

    /// To bind as a storage texture, which has one mip level.
    pub fn storage_view(&self) -> TextureView {
        if self.spec.mips { &self.parts[0] } else { &self.view }.clone()
    }
}

pub struct StorageBuffer {
    pub buffer: wgpu::Buffer,
    pub serial: u64,
    layout: String,
}

pub struct Store {
    pub gpu: Gpu,
    pub blitter: Blitter,
    pub distances: Distances,
    /// With whether each was asked for since the last sweep.
    surfaces: HashMap<(Role, String), (Arc<Surface>, bool)>,
    buffers: HashMap<String, StorageBuffer>,
    samplers: HashMap<SamplerSpec, wgpu::Sampler>,
}

impl Store {
    pub fn new(gpu: Gpu) -> Self {
        Self {
            blitter: Blitter::new(gpu.clone()),
            distances: Distances::default(),
            gpu,
            surfaces: HashMap::new(),
            buffers: HashMap::new(),
            samplers: HashMap::new(),
        }
    }

    /// Drops what a new version has no use for. Its state stays.
    pub fn sweep(&mut self, effect: &Effect) {
        let layers = effect.layers();
        let ids: std::collections::HashSet<&String> =
            layers.iter().flat_map(|layer| layer.resources.values()).map(|resource| &resource.id).collect();
        self.surfaces.retain(
            |(role, name), (_, used)| if *role == Role::Buffer { ids.contains(name) } else { std::mem::take(used) },
        );
        self.buffers.retain(|name, _| ids.contains(name));
        self.blitter.forget();
    }

    /// Drops all that frames carry over, so that it starts afresh.
    pub fn drop_state(&mut self) {
        self.surfaces.retain(|(role, _), _| !matches!(role, Role::Buffer | Role::PreviousFrame));
        self.buffers.clear();
        self.blitter.forget();
    }

    pub fn find(&self, role: Role, name: &str) -> Option<&Arc<Surface>> {
        self.surfaces.get(&(role, name.to_owned())).map(|(surface, _)| surface)
    }

    pub fn find_buffer(&self, name: &str) -> Option<&wgpu::Buffer> {
        self.buffers.get(name).map(|known| &known.buffer)
    }

    /// A texture whose contents do not matter when its description changes.
    pub fn surface(&mut self, role: Role, name: &str, spec: TextureSpec) -> Arc<Surface> {
        let key = (role, name.to_owned());
        if let Some((surface, used)) = self.surfaces.get_mut(&key).filter(|(surface, _)| surface.spec == spec) {
            *used = true;
            return surface.clone();
        }
        let view = self.gpu.texture(&format!("{role:?} {name}"), &spec);
        let layers = if spec.dimension == wgpu::TextureViewDimension::D3 { 0 } else { spec.layers };
        let parts = (0..layers).flat_map(|layer| (0..spec.levels()).map(move |level| (level, layer)));
        let surface = Arc::new(Surface {
            spec,
            serial: self.gpu.resources_created(),
            parts: parts.map(|(level, layer)| gpu::part_of(&view, level, layer)).collect(),
            view,
        });
        if self.surfaces.insert(key, (surface.clone(), true)).is_some() {
            self.blitter.forget();
        }
        surface
    }

    /// A texture that begins as `start`, and keeps its contents, rescaled or cropped, for as long as it keeps its format.
    pub fn kept(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        role: Role,
        name: &str,
        spec: TextureSpec,
        start: wgpu::Color,
        crop: bool,
    ) -> Arc<Surface> {
        let (old, surface) = (self.find(role, name).cloned(), self.surface(role, name, spec));
        match old {
            Some(old) if Arc::ptr_eq(&old, &surface) => return surface,
            Some(old) if old.spec.format == spec.format && !crop => {
                self.blitter.copy(
                    encoder,
                    Blit { scaled: old.spec.size != spec.size, ..Blit::default() },
                    &old.parts[0],
                    &surface.parts[0],
                );
                self.blitter.forget();
            }
            old => {
                // A new texture holds zeros, and not every format can be cleared to anything else.
                surface
                    .parts
                    .iter()
                    .take(if start == wgpu::Color::TRANSPARENT { 0 } else { spec.layers as usize })
                    .for_each(|layer| drop(Attachments::cleared(layer, start).begin(encoder, name)));
                if let Some(old) = old.filter(|old| old.spec.format == spec.format) {
                    let [from, to] = [&old, &surface].map(|surface| surface.view.texture().as_image_copy());
                    let [width, height] = [0, 1].map(|axis| old.spec.size[axis].min(spec.size[axis]));
                    let depth_or_array_layers = old.spec.layers.min(spec.layers);
                    encoder.copy_texture_to_texture(from, to, wgpu::Extent3d { width, height, depth_or_array_layers });
                }
            }
        }
        self.make_mips(encoder, &surface, false);
        surface
    }

    /// With `in_srgb`, the texels are decoded to light to be averaged.
    pub fn make_mips(&mut self, encoder: &mut wgpu::CommandEncoder, surface: &Surface, in_srgb: bool) {
        surface.parts[..surface.parts.len().min(surface.spec.levels() as usize)]
            .array_windows()
            .for_each(|[larger, smaller]| self.blitter.copy(encoder, Blit::halving(in_srgb), larger, smaller));
    }

    /// A copy of `original` as it is now.
    pub fn copy_of(&mut self, encoder: &mut wgpu::CommandEncoder, name: &str, original: &Surface) -> Arc<Surface> {
        let copy = self.surface(Role::Copy, name, TextureSpec { storage: false, ..original.spec });
        original.copy_to(encoder, &copy);
        copy
    }

    /// A storage buffer, zeroed anew whenever its layout or size changes.
    pub fn buffer(&mut self, name: &str, layout: &str, bytes: u64) -> &StorageBuffer {
        if self.buffers.get(name).is_none_or(|known| known.layout != layout || known.buffer.size() != bytes) {
            let buffer =
                self.gpu.buffer(name, bytes as usize, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
            self.buffers.insert(
                name.into(),
                StorageBuffer { buffer, serial: self.gpu.resources_created(), layout: layout.into() },
            );
        }
        &self.buffers[name]
    }

    pub fn sampler(&mut self, spec: SamplerSpec) -> wgpu::Sampler {
        self.samplers.entry(spec).or_insert_with(|| self.gpu.sampler(spec)).clone()
    }
}
