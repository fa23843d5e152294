//! This module decides what each name in a shader stands for at each point of a frame.

mod ramp;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::blit::Blit;
use super::depth::{self, DepthSource};
use super::host::{self, HostInputs};
use super::host_camera::DepthMapping;
use super::picture::Picture;
use super::screen::{self, Screen};
use super::soft::Softness;
use super::store::{DrawTarget, ResourceStore, Role, StoredTexture};
use crate::compile::Program;
use crate::effect::{Content, Effect, Operand, Pass, Raster, Resource, ResourceKind, SlotKind, Space};
use crate::gpu::{self, Attachments, Bound, DEPTH_FORMAT, Loaded, SCREEN_FORMAT, SamplerSpec, TextureSpec};
use crate::params::{Inputs, SHADOW_SIDE, Values};

/// This names the textures of a soft screen. No resource's name holds a space.
const SOFT: &str = "soft screen";

pub fn color(values: &Values, layer: &Effect, operands: &[Operand; 4]) -> wgpu::Color {
    let [r, g, b, a] = operands.each_ref().map(|operand| values.as_shaded(layer, operand));
    wgpu::Color { r, g, b, a }
}

/// These are copies of storage buffers and textures by name, to bind in place of the originals.
pub type Scratch = HashMap<String, Bound>;

/// This is all that a frame's resources depend on.
pub struct FrameSetting<'a> {
    pub program: &'a Program,
    pub inputs: &'a Inputs<'a>,
    pub host: &'a HostInputs,
    pub softness: &'a Softness,
    pub shadow_maps: usize,
    pub uniform_set: usize,
    pub screen: usize,
}

pub struct FrameResources<'a> {
    pub store: &'a mut ResourceStore,
    pub encoder: &'a mut wgpu::CommandEncoder,
    program: &'a Program,
    inputs: &'a Inputs<'a>,
    host: &'a HostInputs,
    /// These are the host's textures as this frame binds them, by id.
    host_views: HashMap<String, wgpu::TextureView>,
    shadow_maps: u32,
    uniform_set: usize,
    screen: Screen,
    /// The depth of these targets has been cleared or filled in this frame.
    has_depth: HashSet<String>,
    /// This is the address of the file that `scene_depth` was taken for.
    depth_user: usize,
    /// This is the address of the file that has last used the screen.
    screen_user: usize,
}

impl<'a> FrameResources<'a> {
    pub fn new(store: &'a mut ResourceStore, encoder: &'a mut wgpu::CommandEncoder, setting: FrameSetting<'a>) -> Self {
        let FrameSetting { program, inputs, host, softness, shadow_maps, uniform_set, screen } = setting;
        let effect = &program.effect;
        let stores_to_screen =
            |resource: &Resource| resource.is_storage_texture() && resource.content() == Some(&Content::Screen);
        let storage = effect.layers().iter().any(|layer| layer.resources.values().any(stores_to_screen));
        let samples = store.gpu.driver.samples(effect);
        let screen = Screen::new(
            store,
            if softness.divisor == 1 { "" } else { SOFT },
            screen,
            TextureSpec { storage, ..TextureSpec::new(softness.size_of(inputs.size), SCREEN_FORMAT) },
            samples,
            inputs.moment.framing,
        );
        Self {
            store,
            encoder,
            program,
            inputs,
            host,
            host_views: HashMap::new(),
            shadow_maps: shadow_maps as u32,
            uniform_set,
            screen,
            has_depth: HashSet::new(),
            depth_user: 0,
            screen_user: 0,
        }
    }

    /// Makes `picture` what `previous_frame` shows from now on.
    pub fn keep_previous_frame(&mut self, picture: &Picture) {
        for layer in self.program.effect.layers() {
            if layer.passes.iter().any(|pass| pass.reads(&layer.resources, &Content::PreviousFrame)) {
                let blit = Blit { scaled: picture.size() != self.inputs.size, ..Blit::default() }
                    .converting(picture.linear, layer.linear);
                let target = self.previous_frame(layer);
                self.store.blitter.copy(self.encoder, blit, &picture.view, &target.view);
            }
        }
    }

    /// This draws over the last picture, so call it after [`Self::keep_previous_frame`].
    pub fn start_from_host_color(&mut self) {
        if let Some(color) = self.host.color() {
            self.screen.start_from(self.store, self.encoder, color, self.program.effect.linear);
        }
    }

    pub fn finish(mut self) -> Picture {
        let effect = &*self.program.effect;
        self.enter_file(effect);
        let view = self.screen.read(self.store, self.encoder).view.clone();
        Picture { view, linear: effect.linear, premultiplied: self.screen.premultiplied }
    }

    /// Call this before each pass that reads or writes the screen.
    pub fn enter_file(&mut self, layer: &Effect) {
        let address = std::ptr::from_ref(layer).addr();
        if std::mem::replace(&mut self.screen_user, address) != address {
            self.screen.enter_file(self.store, self.encoder, layer.linear);
        }
    }

    /// Call this before each raster pass on the screen. What a pass returns has straight alpha, unless it is mixed in.
    pub fn prepare_alpha(&mut self, pass: &Pass, raster: &Raster, has_blended_parts: bool) {
        let blends = self.inputs.values.blends(&raster.state);
        let writes_every_pixel = raster.covers && !pass.usage.discards && !raster.state.has_depth_or_stencil();
        if blends || has_blended_parts || self.samples_of(raster) > 1 {
            self.screen.prepare_to_mix(self.store, self.encoder);
        } else if writes_every_pixel {
            self.screen.premultiplied = false;
        }
    }

    pub fn samples_of(&self, raster: &Raster) -> u32 {
        self.store.gpu.driver.samples_of(&self.program.effect, raster)
    }

    /// Returns the screen as it is now.
    pub fn screen(&mut self) -> Arc<StoredTexture> {
        self.screen.read(self.store, self.encoder)
    }

    pub fn draw_on_screen(&mut self, samples: u32) -> DrawTarget {
        self.screen.write(self.store, self.encoder, samples)
    }

    /// Returns the depth and stencil of a buffer, or for the empty name, of the screen. The screen's starts as the
    /// host's, so that the host's scene hides what lies behind it.
    pub fn depth(&mut self, target: &str, size: [u32; 2], samples: u32) -> DrawTarget {
        let spec = TextureSpec { samples, ..TextureSpec::new(size, DEPTH_FORMAT) };
        let name = if target.is_empty() { self.screen.name } else { target };
        let view = self.store.surface(Role::Depth, name, spec).view.clone();
        let is_blank = self.has_depth.insert(target.into());
        match self.host_depth().filter(|_| is_blank && target.is_empty()) {
            Some(source) => {
                self.store.depth_reader.copy(self.encoder, source, &view);
                DrawTarget { view, is_blank: false }
            }
            None => DrawTarget { view, is_blank },
        }
    }

    fn depth_mapping(&self) -> DepthMapping {
        self.host.camera.map_or(DepthMapping::OWN, |camera| camera.depth_mapping)
    }

    fn host_depth(&self) -> Option<DepthSource> {
        Some(DepthSource { view: self.host.depth()?.view.clone(), mapping: self.depth_mapping() })
    }

    /// Returns the screen's depth as it is now. Until a pass tests against it, that is the host's own buffer.
    fn screen_depth(&mut self) -> DepthSource {
        if let Some(source) = self.host_depth().filter(|_| !self.has_depth.contains("")) {
            return source;
        }
        let target = self.depth("", self.screen.size(), self.store.gpu.driver.samples(&self.program.effect));
        if target.is_blank {
            Attachments::cleared_depth(&target.view).begin(self.encoder, "clear");
        }
        DepthSource { view: target.view, mapping: self.depth_mapping().unreversed() }
    }

    pub fn shadow_maps(&mut self) -> Arc<StoredTexture> {
        self.depth_array("", if self.shadow_maps == 0 { 2 } else { SHADOW_SIDE }, self.shadow_maps.max(1))
    }

    fn depth_array(&mut self, name: &str, side: u32, layers: u32) -> Arc<StoredTexture> {
        self.store.surface(
            Role::ShadowMaps,
            name,
            TextureSpec {
                dimension: wgpu::TextureViewDimension::D2Array,
                layers,
                ..TextureSpec::new([side; 2], gpu::SHADOW_FORMAT)
            },
        )
    }

    /// Returns the texture of a `@buffer`, or for any other name, the screen.
    pub fn buffer(&mut self, layer: &Effect, name: &str) -> Arc<StoredTexture> {
        let resource = &layer.resources[name];
        let values = self.inputs.values;
        let Some(buffer) = resource.buffer() else { return self.screen.read(self.store, self.encoder) };
        let storage = layer.resources.values().any(|view| view.is_storage_texture() && view.id == resource.id);
        let spec = TextureSpec { storage, ..TextureSpec::of_buffer(buffer, values.size_of(buffer, self.inputs.size)) };
        self.store.kept(
            self.encoder,
            Role::Buffer,
            &resource.id,
            spec,
            color(values, layer, &buffer.start),
            buffer.crop,
        )
    }

    fn previous_frame(&mut self, layer: &Effect) -> Arc<StoredTexture> {
        let name = if layer.linear { "linear" } else { "" };
        self.store.kept(
            self.encoder,
            Role::PreviousFrame,
            name,
            TextureSpec::new(self.inputs.size, SCREEN_FORMAT),
            screen::clear(self.inputs.moment.framing),
            false,
        )
    }

    fn scene_depth(&mut self, layer: &Effect) -> Arc<StoredTexture> {
        let distances = self.store.surface(Role::SceneDepth, "", depth::distances_spec(self.inputs.size));
        let address = std::ptr::from_ref(layer).addr();
        if self.depth_user != address {
            self.depth_user = address;
            let source = self.screen_depth();
            self.store.depth_reader.write_distances(self.encoder, source, &distances.view);
        }
        distances
    }

    /// Returns the serial of what a pass writes under `name`. It differs once that has been made anew.
    pub fn serial(&mut self, layer: &Effect, name: &str) -> u64 {
        match &layer.resources[name] {
            Resource { id, kind: ResourceKind::Storage(storage), .. } => {
                self.store.buffer(id, &storage.layout, self.inputs.values.bytes_of(storage)).serial
            }
            _ => self.buffer(layer, name).serial,
        }
    }

    /// Copies these storage buffers and textures as they are now. Each `owner` has copies of its own.
    pub fn scratch(&mut self, layer: &Effect, names: &[String], owner: &str) -> Scratch {
        let mut copy = |name: &String| {
            let resource = &layer.resources[name];
            // No resource's name holds a space.
            let key = format!("{} for {owner}", resource.id);
            if let ResourceKind::Storage(storage) = &resource.kind {
                let bytes = self.inputs.values.bytes_of(storage);
                let original = self.store.buffer(&resource.id, &storage.layout, bytes).buffer.clone();
                let copy = self.store.buffer(&key, &storage.layout, bytes).buffer.clone();
                self.encoder.copy_buffer_to_buffer(&original, 0, &copy, 0, None);
                return Bound::Buffer(copy);
            }
            let original = self.buffer(layer, name);
            let copy = self.store.surface(Role::Scratch, &key, original.spec);
            original.copy_to(self.encoder, &copy);
            Bound::Texture(copy.storage_view())
        };
        names.iter().map(|name| (name.clone(), copy(name))).collect()
    }

    /// Returns what to bind for each of `names` that is no uniform and no part of a material.
    /// Reads of what the pass writes get a copy.
    pub fn bind(
        &mut self,
        layer: &Effect,
        pass: &Pass,
        names: &[String],
        scratch: &Scratch,
        for_shadows: bool,
    ) -> Vec<Bound> {
        let values = self.inputs.values;
        let resources = names.iter().filter_map(|name| Some((name, layer.resources.get(name)?)));
        let mut bind = |name: &String, resource: &Resource| {
            Some(match &resource.kind {
                ResourceKind::Material(_) => return None,
                ResourceKind::Storage(storage) => Bound::Buffer(
                    self.store.buffer(&resource.id, &storage.layout, values.bytes_of(storage)).buffer.clone(),
                ),
                ResourceKind::Sampler { filter, wrap, comparison } => Bound::Sampler(self.store.sampler(SamplerSpec {
                    filter: values.keyword(filter),
                    wrap: values.keyword(wrap),
                    comparison: *comparison,
                })),
                ResourceKind::Texture(content) if resource.is_storage_texture() => {
                    let surface = self.buffer(layer, name);
                    if *content == Content::Screen && pass.writes.contains(name) {
                        self.draw_on_screen(1);
                    }
                    Bound::Texture(surface.storage_view())
                }
                ResourceKind::Texture(_) if let Some(view) = self.host_view(resource) => Bound::Texture(view),
                ResourceKind::Texture(content) => Bound::Texture(match self.program.assets.get(&resource.id) {
                    Some(Loaded::Texture { view, .. }) => view.clone(),
                    Some(Loaded::Video(_, spec) | Loaded::Sound(_, spec)) => {
                        self.store.surface(Role::Video, &resource.id, *spec).view.clone()
                    }
                    _ => self.sampled(layer, pass, name, content, for_shadows).view.clone(),
                }),
            })
        };
        resources.filter_map(|(name, resource)| scratch.get(name).cloned().or_else(|| bind(name, resource))).collect()
    }

    /// Returns the host's texture for `resource`. A slot gets a copy if it needs other values than the texture holds.
    fn host_view(&mut self, resource: &Resource) -> Option<wgpu::TextureView> {
        let effect = &self.program.effect;
        let id = &resource.id;
        let texture = self.host.textures.get(id).filter(|_| host::can_fill(effect, resource))?;
        if let Some(known) = self.host_views.get(id) {
            return Some(known.clone());
        }
        let Some(slot) = effect.slots.get(id) else { return Some(texture.view.clone()) };
        let SlotKind::Texture { space, cube: false } = slot.kind else { return Some(texture.view.clone()) };
        let wants_linear = match space {
            Space::Linear => true,
            Space::Srgb | Space::Gamma => false,
            Space::Data => texture.is_linear(),
        };
        let blit = Blit { scaled: slot.bottom_up, flipped: slot.bottom_up, ..Blit::default() }
            .converting(texture.is_linear(), wants_linear);
        let sample_type = texture.format().sample_type(None, Some(self.store.gpu.device.features()));
        let cannot_be_bound = match sample_type {
            Some(wgpu::TextureSampleType::Float { filterable: false }) => !effect.never_filters(id),
            Some(wgpu::TextureSampleType::Depth) => true,
            _ => false,
        };
        let view = if blit != Blit::default() || cannot_be_bound {
            let mips = texture.has_mips();
            let spec = TextureSpec { mips, ..TextureSpec::new(texture.size(), SCREEN_FORMAT) };
            let copy = self.store.surface(Role::HostCopy, id, spec);
            self.store.blitter.copy(
                self.encoder,
                Blit { scaled: blit.scaled || mips, ..blit },
                &texture.view,
                &copy.parts[0],
            );
            self.store.make_mips(self.encoder, &copy, space == Space::Srgb);
            copy.view.clone()
        } else {
            texture.view.clone()
        };
        self.host_views.insert(id.clone(), view.clone());
        Some(view)
    }

    fn sampled(
        &mut self,
        layer: &Effect,
        pass: &Pass,
        name: &str,
        content: &Content,
        for_shadows: bool,
    ) -> Arc<StoredTexture> {
        let id = &layer.resources[name].id;
        match content {
            Content::SceneDepth if for_shadows => {
                self.store.surface(Role::SceneDepth, "", depth::distances_spec(self.inputs.size))
            }
            Content::SceneDepth => self.scene_depth(layer),
            Content::PreviousFrame => self.previous_frame(layer),
            Content::ShadowMaps if for_shadows => self.depth_array("blank", 2, 1),
            Content::ShadowMaps => self.shadow_maps(),
            Content::Blank if let Some(ty) = layer.resources[name].texture_type() => {
                self.store.surface(Role::Blank, id, TextureSpec::blank(ty))
            }
            Content::Keyboard => {
                // It is written through the queue, as uniforms are.
                let spec = TextureSpec::new([256, 3], wgpu::TextureFormat::R8Unorm);
                let keys = self.store.surface(Role::Keyboard, &self.uniform_set.to_string(), spec);
                self.store.gpu.write_rows(&keys.view, 0, [0, 0], self.inputs.keyboard.0.as_flattened());
                keys
            }
            Content::Ramp => ramp::texture(self.store, layer, id, self.inputs.values, self.uniform_set),
            // Shaders find texels by their full-size positions.
            Content::Screen if self.screen.size() != self.inputs.size => {
                let small = self.screen();
                let enlarged = self.store.surface(Role::Copy, "", TextureSpec::new(self.inputs.size, SCREEN_FORMAT));
                self.store.blitter.copy(self.encoder, Blit::SCALED, &small.view, &enlarged.view);
                enlarged
            }
            Content::Buffer(_) | Content::Screen | Content::Slot | Content::Blank => {
                let original = self.buffer(layer, name);
                let is_screen = *content == Content::Screen;
                let is_written = if is_screen {
                    pass.writes_screen
                } else {
                    pass.writes.iter().any(|written| layer.resources[written].id == *id)
                };
                if is_written && !for_shadows {
                    self.store.copy_of(self.encoder, if is_screen { "" } else { id }, &original)
                } else {
                    original
                }
            }
        }
    }

    /// Returns the small texture that a soft pass draws in place of a buffer.
    pub fn soft_buffer(&mut self, layer: &Effect, name: &str, softness: &Softness) -> wgpu::TextureView {
        let full = self.buffer(layer, name).spec;
        let spec = TextureSpec::new(softness.size_of(full.size), full.format);
        self.store.surface(Role::SoftBuffer, &layer.resources[name].id, spec).view.clone()
    }

    pub fn enlarge_into_buffer(&mut self, layer: &Effect, name: &str, small: &wgpu::TextureView) {
        let full = self.buffer(layer, name);
        self.store.blitter.copy(self.encoder, Blit::SCALED, small, &full.parts[0]);
    }

    /// Brings the mipmaps of what a pass wrote up to date.
    pub fn finish_writes(&mut self, layer: &Effect, pass: &Pass) {
        for name in pass.writes.iter().filter(|name| layer.resources[*name].buffer().is_some_and(|buffer| buffer.mips))
        {
            let surface = self.buffer(layer, name);
            self.store.make_mips(self.encoder, &surface, false);
        }
    }
}
