//! This module owns the textures, buffers and samplers that outlast a frame. Each is made when it is first asked for.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

use wgpu::TextureView;

use super::blit::{Blit, Blitter};
use super::depth::DepthReader;
use crate::effect::Effect;
use crate::gpu::{self, Attachments, Gpu, SamplerSpec, TextureSpec};

/// This says what a texture is for. A role and a name identify one texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The effect declares it with `@buffer`.
    Buffer,
    PreviousFrame,
    Screen,
    /// A soft pass draws this in place of its buffer.
    SoftBuffer,
    Multisampled,
    /// A pass reads this while it writes the original.
    Copy,
    /// A pass stores into this when the original must stay as it is.
    Scratch,
    Depth,
    SceneDepth,
    ShadowMaps,
    Keyboard,
    Ramp,
    Blank,
    Video,
    /// This is a host's texture, converted for the slot that reads it.
    HostCopy,
    Thumbnail,
    Inspected,
}

pub struct StoredTexture {
    pub spec: TextureSpec,
    /// No two surfaces have the same serial.
    pub serial: u64,
    pub view: TextureView,
    /// These are views of each mip level or, if it has several, of each layer. A volume has none.
    pub parts: Vec<TextureView>,
}

impl StoredTexture {
    pub fn new(gpu: &Gpu, label: &str, spec: TextureSpec) -> Self {
        let view = gpu.texture(label, &spec);
        let layers = if spec.dimension == wgpu::TextureViewDimension::D3 { 0 } else { spec.layers };
        let parts = (0..layers).flat_map(|layer| (0..spec.levels()).map(move |level| (level, layer)));
        Self {
            spec,
            serial: gpu.resources_created(),
            parts: parts.map(|(level, layer)| gpu::part_of(&view, level, layer)).collect(),
            view,
        }
    }

    /// `other` must have the same size, format, layers and mip levels.
    pub fn copy_to(&self, encoder: &mut wgpu::CommandEncoder, other: &Self) {
        let from = self.view.texture();
        let to = other.view.texture();
        for mip_level in 0..self.spec.levels() {
            let from_level = wgpu::TexelCopyTextureInfo { mip_level, ..from.as_image_copy() };
            let to_level = wgpu::TexelCopyTextureInfo { mip_level, ..to.as_image_copy() };
            let size = from.size().mip_level_size(mip_level, from.dimension());
            encoder.copy_texture_to_texture(from_level, to_level, size);
        }
    }

    /// Copies as much from the top left as both have room for.
    fn copy_corner_to(&self, encoder: &mut wgpu::CommandEncoder, other: &Self) {
        let size = wgpu::Extent3d {
            width: self.spec.size[0].min(other.spec.size[0]),
            height: self.spec.size[1].min(other.spec.size[1]),
            depth_or_array_layers: self.spec.layers.min(other.spec.layers),
        };
        encoder.copy_texture_to_texture(
            self.view.texture().as_image_copy(),
            other.view.texture().as_image_copy(),
            size,
        );
    }

    fn fill_new(&self, encoder: &mut wgpu::CommandEncoder, color: wgpu::Color) {
        // A new texture holds zeros, and not every format can be cleared to anything else.
        if color != wgpu::Color::TRANSPARENT {
            for layer in self.parts.iter().take(self.spec.layers as usize) {
                Attachments::cleared(layer, color).begin(encoder, "start colour");
            }
        }
    }

    /// Returns the view to bind as a storage texture, which has one mip level.
    pub fn storage_view(&self) -> TextureView {
        if self.spec.mips { &self.parts[0] } else { &self.view }.clone()
    }
}

pub struct StorageBuffer {
    pub buffer: wgpu::Buffer,
    pub serial: u64,
    layout: String,
}

struct TextureEntry {
    surface: Arc<StoredTexture>,
    /// The surface has been asked for since the last sweep.
    is_used: bool,
    /// If the host works out its texels, this is the hash of what they were last made from.
    made_from: Option<u64>,
}

/// These commands are recorded for a texture only once, so they must be recorded again if they never run.
pub enum Setup {
    /// A new texture gets its first contents: those of `old`, rescaled or cropped, or else the colour `start`.
    Fill { surface: Arc<StoredTexture>, old: Option<Arc<StoredTexture>>, start: wgpu::Color, crop: bool },
    /// A video's new picture gets its mipmaps.
    Mips { surface: Arc<StoredTexture>, in_srgb: bool },
}

/// A pass draws into this.
pub struct DrawTarget {
    pub view: TextureView,
    /// Nothing has been drawn into it in this frame, so it must be cleared first.
    pub is_blank: bool,
}

pub struct ResourceStore {
    pub gpu: Gpu,
    pub blitter: Blitter,
    pub depth_reader: DepthReader,
    waiting_setups: Vec<Setup>,
    recorded_setups: Vec<Setup>,
    surfaces: HashMap<(Role, String), TextureEntry>,
    buffers: HashMap<String, StorageBuffer>,
    samplers: HashMap<SamplerSpec, wgpu::Sampler>,
}

impl ResourceStore {
    pub fn new(gpu: Gpu) -> Self {
        Self {
            blitter: Blitter::new(gpu.clone()),
            depth_reader: DepthReader::new(gpu.clone()),
            waiting_setups: Vec::new(),
            recorded_setups: Vec::new(),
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
        self.surfaces.retain(|(role, name), stored| match role {
            Role::Buffer => ids.contains(name),
            // Previews and soft frames take turns with full ones, and neither should have to make these again.
            Role::Screen => true,
            _ => std::mem::take(&mut stored.is_used),
        });
        self.buffers.retain(|name, _| ids.contains(name));
        self.blitter.forget();
    }

    /// Drops all that frames carry over, so that it starts afresh.
    pub fn drop_state(&mut self) {
        self.surfaces.retain(|(role, _), _| !matches!(role, Role::Buffer | Role::PreviousFrame));
        self.buffers.clear();
        self.blitter.forget();
    }

    /// Returns the textures that an effect's passes can carry from frame to frame.
    pub fn state_textures(&self) -> impl Iterator<Item = &Arc<StoredTexture>> {
        self.surfaces.iter().filter(|((role, _), _)| *role == Role::Buffer).map(|(_, stored)| &stored.surface)
    }

    pub fn storage_buffers(&self) -> impl Iterator<Item = &wgpu::Buffer> {
        self.buffers.values().map(|known| &known.buffer)
    }

    pub fn find(&self, role: Role, name: &str) -> Option<&Arc<StoredTexture>> {
        self.surfaces.get(&(role, name.to_owned())).map(|stored| &stored.surface)
    }

    pub fn find_buffer(&self, name: &str) -> Option<&wgpu::Buffer> {
        self.buffers.get(name).map(|known| &known.buffer)
    }

    /// Returns a texture whose contents do not matter when its description changes.
    pub fn surface(&mut self, role: Role, name: &str, spec: TextureSpec) -> Arc<StoredTexture> {
        let key = (role, name.to_owned());
        if let Some(stored) = self.surfaces.get_mut(&key).filter(|stored| stored.surface.spec == spec) {
            stored.is_used = true;
            return stored.surface.clone();
        }
        let surface = Arc::new(StoredTexture::new(&self.gpu, &format!("{role:?} {name}"), spec));
        if self
            .surfaces
            .insert(key, TextureEntry { surface: surface.clone(), is_used: true, made_from: None })
            .is_some()
        {
            self.blitter.forget();
        }
        surface
    }

    /// Returns a texture that holds `texels()`, which are written through the queue whenever `inputs` change.
    pub fn computed(
        &mut self,
        role: Role,
        name: &str,
        spec: TextureSpec,
        inputs: impl Hash,
        texels: impl FnOnce() -> Vec<u8>,
    ) -> Arc<StoredTexture> {
        let surface = self.surface(role, name, spec);
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(inputs);
        if let Some(stored) = self.surfaces.get_mut(&(role, name.to_owned()))
            && stored.made_from.replace(hash) != Some(hash)
        {
            self.gpu.write_rows(&surface.view, 0, [0, 0], &texels());
        }
        surface
    }

    /// Returns a texture that begins as `start`, and keeps its contents, rescaled or cropped, for as long as it keeps its format.
    pub fn kept(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        role: Role,
        name: &str,
        spec: TextureSpec,
        start: wgpu::Color,
        crop: bool,
    ) -> Arc<StoredTexture> {
        let old = self.find(role, name).cloned();
        let surface = self.surface(role, name, spec);
        if old.as_ref().is_none_or(|old| !Arc::ptr_eq(old, &surface)) {
            let old = old.filter(|old| old.spec.format == spec.format);
            self.record_setup(encoder, Setup::Fill { surface: surface.clone(), old, start, crop });
        }
        surface
    }

    /// Makes the mipmaps of `surface` at the start of the next frame.
    pub fn make_mips_later(&mut self, surface: Arc<StoredTexture>, in_srgb: bool) {
        self.waiting_setups.push(Setup::Mips { surface, in_srgb });
    }

    /// Call this at the start of each frame.
    pub fn record_waiting_setups(&mut self, encoder: &mut wgpu::CommandEncoder) {
        for setup in std::mem::take(&mut self.waiting_setups) {
            self.record_setup(encoder, setup);
        }
    }

    /// Call this at the end of each frame.
    pub fn take_recorded_setups(&mut self) -> Vec<Setup> {
        std::mem::take(&mut self.recorded_setups)
    }

    /// Has the next frame record these again, ahead of any that came after them.
    pub fn repeat_setups(&mut self, setups: Vec<Setup>) {
        self.waiting_setups.splice(0..0, setups);
    }

    fn record_setup(&mut self, encoder: &mut wgpu::CommandEncoder, setup: Setup) {
        match &setup {
            Setup::Fill { surface, old: Some(old), crop: false, .. } => {
                let blit = Blit { scaled: old.spec.size != surface.spec.size, ..Blit::default() };
                self.blitter.copy(encoder, blit, &old.parts[0], &surface.parts[0]);
                self.blitter.forget();
                self.make_mips(encoder, surface, false);
            }
            Setup::Fill { surface, old, start, .. } => {
                surface.fill_new(encoder, *start);
                if let Some(old) = old {
                    old.copy_corner_to(encoder, surface);
                }
                self.make_mips(encoder, surface, false);
            }
            Setup::Mips { surface, in_srgb } => self.make_mips(encoder, surface, *in_srgb),
        }
        self.recorded_setups.push(setup);
    }

    /// With `in_srgb`, the texels are decoded to light to be averaged.
    pub fn make_mips(&mut self, encoder: &mut wgpu::CommandEncoder, surface: &StoredTexture, in_srgb: bool) {
        let levels = &surface.parts[..surface.parts.len().min(surface.spec.levels() as usize)];
        for [larger, smaller] in levels.array_windows() {
            self.blitter.copy(encoder, Blit::halving(in_srgb), larger, smaller);
        }
    }

    /// Returns a copy of `original` as it is now.
    pub fn copy_of(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        name: &str,
        original: &StoredTexture,
    ) -> Arc<StoredTexture> {
        let copy = self.surface(Role::Copy, name, TextureSpec { storage: false, ..original.spec });
        original.copy_to(encoder, &copy);
        copy
    }

    /// Returns a storage buffer, which is zeroed anew whenever its layout or size changes.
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
