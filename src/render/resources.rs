//! What each name in a shader stands for at this point of a frame.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Picture;
use super::blit::Blit;
use super::distances;
use super::screen::{self, Screen};
use super::store::{Role, Store, Surface};
use crate::compile::Program;
use crate::effect::{Content, Effect, Kind, Operand, Pass, Raster, Resource};
use crate::gpu::{self, Attachments, Bound, DEPTH_FORMAT, Loaded, SCREEN_FORMAT, SamplerSpec, TextureSpec};
use crate::params::{Inputs, SHADOW_SIDE, Values};

pub fn color(values: &Values, layer: &Effect, operands: &[Operand; 4]) -> wgpu::Color {
    let [r, g, b, a] = operands.each_ref().map(|operand| values.as_shaded(layer, operand));
    wgpu::Color { r, g, b, a }
}

/// Copies of storage buffers and textures by name, to bind in place of the originals.
pub type Scratch = HashMap<String, Bound>;

pub struct Resources<'a> {
    pub store: &'a mut Store,
    pub encoder: &'a mut wgpu::CommandEncoder,
    program: &'a Program,
    inputs: &'a Inputs<'a>,
    shadow_maps: u32,
    screen: Screen,
    /// The targets whose depth has been cleared in this frame.
    has_depth: HashSet<String>,
    /// The address of the file that `scene_depth` was taken for.
    depth_reader: usize,
    /// The address of the file that has last used the screen.
    screen_user: usize,
}

impl<'a> Resources<'a> {
    /// `previous` is the picture that `previous_frame` is to show from now on, if it has changed.
    pub fn new(
        store: &'a mut Store,
        encoder: &'a mut wgpu::CommandEncoder,
        program: &'a Program,
        inputs: &'a Inputs,
        shadow_maps: usize,
        previous: Option<&Picture>,
    ) -> Self {
        let effect = &program.effect;
        let stores_to_screen =
            |resource: &Resource| resource.is_storage_texture() && resource.content() == Some(&Content::Screen);
        let storage = effect.layers().iter().any(|layer| layer.resources.values().any(stores_to_screen));
        let samples = store.gpu.driver.samples(effect);
        let screen = Screen::new(
            store,
            TextureSpec { storage, ..TextureSpec::new(inputs.size, SCREEN_FORMAT) },
            samples,
            inputs.moment.framing,
        );
        let mut resources = Self {
            store,
            encoder,
            program,
            inputs,
            shadow_maps: shadow_maps as u32,
            screen,
            has_depth: HashSet::new(),
            depth_reader: 0,
            screen_user: 0,
        };
        let readers = effect
            .layers()
            .into_iter()
            .filter(|layer| layer.passes.iter().any(|pass| pass.reads(&layer.resources, &Content::PreviousFrame)));
        for (layer, picture) in readers.filter_map(|layer| Some((layer, previous?))) {
            let blit = Blit { scaled: picture.size() != inputs.size, ..Blit::default() }
                .converting(picture.linear, layer.linear);
            let target = resources.previous_frame(layer);
            resources.store.blitter.copy(resources.encoder, blit, &picture.view, &target.view);
        }
        resources
    }

    pub fn finish(mut self) -> Picture {
        let effect = &*self.program.effect;
        self.enter_file(effect);
        let view = self.screen.read(self.store, self.encoder).view.clone();
        Picture { view, linear: effect.linear, premultiplied: self.screen.premultiplied }
    }

    /// Call it before each pass that reads or writes the screen.
    pub fn enter_file(&mut self, layer: &Effect) {
        let address = std::ptr::from_ref(layer).addr();
        if std::mem::replace(&mut self.screen_user, address) != address {
            self.screen.enter_file(self.store, self.encoder, layer.linear);
        }
    }

    /// Call it before each raster pass on the screen. What a pass returns has straight alpha, unless it is mixed in.
    pub fn prepare_alpha(&mut self, pass: &Pass, raster: &Raster) {
        let blends = self.inputs.values.word(&raster.state.blend) != "none";
        let writes_every_pixel = raster.covers && !pass.usage.discards && !raster.state.has_depth_or_stencil();
        if blends || self.samples_of(raster) > 1 {
            self.screen.prepare_to_mix(self.store, self.encoder);
        } else if writes_every_pixel {
            self.screen.premultiplied = false;
        }
    }

    pub fn samples_of(&self, raster: &Raster) -> u32 {
        self.store.gpu.driver.samples_of(&self.program.effect, raster)
    }

    /// As it is now.
    pub fn screen(&mut self) -> Arc<Surface> {
        self.screen.read(self.store, self.encoder)
    }

    /// With whether it is still to be cleared.
    pub fn draw_on_screen(&mut self, samples: u32) -> (Arc<Surface>, bool) {
        self.screen.write(self.store, self.encoder, samples)
    }

    /// The depth and stencil of a target, with whether they are still to be cleared.
    pub fn depth(&mut self, target: &str, size: [u32; 2], samples: u32) -> (Arc<Surface>, bool) {
        (
            self.store.surface(Role::Depth, target, TextureSpec { samples, ..TextureSpec::new(size, DEPTH_FORMAT) }),
            self.has_depth.insert(target.into()),
        )
    }

    pub fn shadow_maps(&mut self) -> Arc<Surface> {
        self.depth_array("", if self.shadow_maps == 0 { 2 } else { SHADOW_SIDE }, self.shadow_maps.max(1))
    }

    fn depth_array(&mut self, name: &str, side: u32, layers: u32) -> Arc<Surface> {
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

    /// The texture of a `@buffer`; for any other name, the screen.
    pub fn buffer(&mut self, layer: &Effect, name: &str) -> Arc<Surface> {
        let (resource, values) = (&layer.resources[name], self.inputs.values);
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

    fn previous_frame(&mut self, layer: &Effect) -> Arc<Surface> {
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

    fn scene_depth(&mut self, layer: &Effect) -> Arc<Surface> {
        let distances = self.store.surface(Role::SceneDepth, "", distances::spec(self.inputs.size));
        if std::mem::replace(&mut self.depth_reader, std::ptr::from_ref(layer).addr()) != self.depth_reader {
            let (depth, blank) = self.depth("", self.inputs.size, self.store.gpu.driver.samples(&self.program.effect));
            if blank {
                Attachments { depth_stencil: Some((&depth.view, true)), ..Default::default() }
                    .begin(self.encoder, "clear");
            }
            self.store.distances.record(&self.store.gpu, self.encoder, &depth.view, &distances.view);
        }
        distances
    }

    /// Of what a pass writes under `name`. It differs once that has been made anew.
    pub fn serial(&mut self, layer: &Effect, name: &str) -> u64 {
        match &layer.resources[name] {
            Resource { id, kind: Kind::Storage(storage), .. } => {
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
            if let Kind::Storage(storage) = &resource.kind {
                let bytes = self.inputs.values.bytes_of(storage);
                let [original, copy] =
                    [&resource.id, &key].map(|id| self.store.buffer(id, &storage.layout, bytes).buffer.clone());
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

    /// For each of `names` that is no uniform. Reads of what the pass writes get a copy.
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
        let mut bind = |name: &String, resource: &Resource| match &resource.kind {
            Kind::Storage(storage) => {
                Bound::Buffer(self.store.buffer(&resource.id, &storage.layout, values.bytes_of(storage)).buffer.clone())
            }
            Kind::Sampler { filter, wrap, comparison } => Bound::Sampler(self.store.sampler(SamplerSpec {
                filter: values.word(filter),
                wrap: values.word(wrap),
                comparison: *comparison,
            })),
            Kind::Texture(content) if resource.is_storage_texture() => {
                let surface = self.buffer(layer, name);
                if *content == Content::Screen && pass.writes.contains(name) {
                    self.draw_on_screen(1);
                }
                Bound::Texture(surface.storage_view())
            }
            Kind::Texture(content) => Bound::Texture(match self.program.assets.get(&resource.id) {
                Some(Loaded::Texture { view, .. }) => view.clone(),
                Some(Loaded::Video(_, spec) | Loaded::Sound(_, spec)) => {
                    self.store.surface(Role::Video, &resource.id, *spec).view.clone()
                }
                _ => self.sampled(layer, pass, name, content, for_shadows).view.clone(),
            }),
        };
        resources.map(|(name, resource)| scratch.get(name).cloned().unwrap_or_else(|| bind(name, resource))).collect()
    }

    fn sampled(
        &mut self,
        layer: &Effect,
        pass: &Pass,
        name: &str,
        content: &Content,
        for_shadows: bool,
    ) -> Arc<Surface> {
        let id = &layer.resources[name].id;
        match content {
            Content::SceneDepth if for_shadows => {
                self.store.surface(Role::SceneDepth, "", distances::spec(self.inputs.size))
            }
            Content::SceneDepth => self.scene_depth(layer),
            Content::PreviousFrame => self.previous_frame(layer),
            Content::ShadowMaps if for_shadows => self.depth_array("blank", 2, 1),
            Content::ShadowMaps => self.shadow_maps(),
            Content::Blank if let Some(ty) = layer.resources[name].texture_type() => {
                self.store.surface(Role::Blank, id, TextureSpec::blank(ty))
            }
            Content::Keyboard => {
                let keys =
                    self.store.surface(Role::Keyboard, "", TextureSpec::new([256, 3], wgpu::TextureFormat::R8Unorm));
                self.store.gpu.write_rows(&keys.view, 0, [0, 0], self.inputs.keyboard.0.as_flattened());
                keys
            }
            Content::Buffer(_) | Content::Screen | Content::Slot | Content::Blank => {
                let (original, is_screen) = (self.buffer(layer, name), *content == Content::Screen);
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

    /// Brings the mipmaps of what a pass wrote up to date.
    pub fn finish_writes(&mut self, layer: &Effect, pass: &Pass) {
        for name in pass.writes.iter().filter(|name| layer.resources[*name].buffer().is_some_and(|buffer| buffer.mips))
        {
            let surface = self.buffer(layer, name);
            self.store.make_mips(self.encoder, &surface, false);
        }
    }
}
