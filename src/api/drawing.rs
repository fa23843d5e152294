//! This module takes a host's textures, camera and pointer, and draws an effect into the host's encoder.

use std::time::Instant;

use glam::Mat4;
use wgpu::{TextureSampleType, TextureUsages, TextureView};

use super::error::Error;
use super::live_effect::LiveEffect;
use crate::live::Transport;
use crate::params::Edit;
use crate::render::{HostCamera, HostTexture, SCENE_COLOR, SCENE_DEPTH};

impl LiveEffect {
    /// Hands in one of your textures. It is read in every frame from now on, so call this again only after you have
    /// made a new texture. It needs the usage `TEXTURE_BINDING`, and may have any size.
    ///
    /// | `name` | what the texture becomes |
    /// |---|---|
    /// | `"scene_color"` | the picture that the effect draws over, and reads as `scene_color`. It takes the place of the effect's `@over`, and may be the target of [`draw`](Self::draw) too |
    /// | `"scene_depth"` | the depth that hides the effect's meshes, and that it reads as distances in `scene_depth`. Give its projection to [`set_camera`](Self::set_camera) |
    /// | any other | the texture of that name in the shader, in place of its file |
    ///
    /// Colours are converted to what the effect expects. A float format is taken to hold linear light, and any other to
    /// hold sRGB. A name that the effect lacks is kept for a later save, and listed by [`problems`](Self::problems).
    ///
    /// # Errors
    /// It fails with [`Error::InvalidTexture`] if the texture's usage, format or shape does not suit the name.
    pub fn set_texture(&mut self, name: &str, view: &TextureView) -> Result<(), Error> {
        if let Some(need) = unmet_input_need(name, view.texture()) {
            return Err(Error::InvalidTexture(format!("the texture for `{name}` must {need}")));
        }
        if self.host.textures.get(name).is_some_and(|known| known.stands_for(view)) {
            return Ok(());
        }
        if self.host.textures.insert(name.to_owned(), HostTexture::new(view)).is_none() {
            self.follow_texture_names(name);
        }
        Ok(())
    }

    /// Takes back a texture that [`set_texture`](Self::set_texture) handed in, so that the effect uses its own again.
    pub fn remove_texture(&mut self, name: &str) {
        if self.host.textures.remove(name).is_some() {
            self.follow_texture_names(name);
        }
    }

    fn follow_texture_names(&mut self, changed: &str) {
        if changed == SCENE_COLOR {
            // This edit reads and writes no file, so it cannot fail.
            let _ = self.session.edit(Edit::HostBackdrop(self.host.color().is_some()));
        }
        self.find_unused_textures();
    }

    pub(super) fn find_unused_textures(&mut self) {
        let Some(effect) = self.session.parameter_store().effect() else { return };
        let warning = |name| self.whole_file().warning(format!("the effect has no texture `{name}` to hand in"));
        self.unused_textures = self.host.unused_by(effect).map(warning).collect();
    }

    /// Hands in your camera, in place of the effect's own. The matrices are lists of columns, as glam's
    /// `to_cols_array_2d` gives them.
    ///
    /// The projection is one for wgpu, with depths from 0 to 1. It may be reversed or infinite, and a perspective one
    /// may be of either hand. An orthographic one must look along -z. Shaders get a reversed projection turned the usual
    /// way, with 0 at the near plane.
    ///
    /// # Errors
    /// It fails with [`Error::InvalidCamera`] if either matrix has no inverse.
    pub fn set_camera(&mut self, view: [[f32; 4]; 4], projection: [[f32; 4]; 4]) -> Result<(), Error> {
        let camera = HostCamera::new(Mat4::from_cols_array_2d(&view), Mat4::from_cols_array_2d(&projection));
        self.host.camera = Some(camera.ok_or(Error::InvalidCamera)?);
        Ok(())
    }

    /// Says where the pointer is, in pixels from the target's top left, and whether its left button is held.
    pub fn set_mouse(&mut self, position: [f32; 2], is_down: bool) {
        let position = position.map(f64::from);
        let mouse = &mut self.mouse;
        if is_down && !mouse.down {
            mouse.press = Some(position);
        }
        if is_down {
            mouse.drag.ends = mouse.press.map(|start| [start, position]);
        }
        mouse.position = Some(position);
        mouse.down = is_down;
        mouse.drag.button = is_down.into();
    }

    /// Clears the effect's buffers and counts its frames from 0 again, so that a simulation starts afresh.
    pub fn restart(&mut self) {
        self.player.transport(Transport::Restart);
    }

    /// Records one frame of the last good version into `encoder`, and fills all of `target` with it, opaque. An
    /// effect with a `@canvas` is drawn at that size or shape, with black bars around it.
    ///
    /// It never waits and never submits. You may record several draws before one submit, or drop the encoder. Submit
    /// encoders in the order in which they were drawn into.
    ///
    /// `time` is in seconds. Buffers and simulations move on whenever it changes, so the same time again is a pause.
    /// A preset's keys follow it, and the effect's `@loop` wraps it.
    /// `target` needs the usage `RENDER_ATTACHMENT`. It gets linear light if its format is a float one, and else sRGB.
    ///
    /// It returns `false` if there is nothing to draw: the first build has not finished, no version has ever worked,
    /// or the target does not suit. Where no version works, the target gets your `scene_color`, if you handed one in.
    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &TextureView, time: f64) -> bool {
        self.update();
        let need = unmet_target_need(target.texture());
        self.target_problem = need.map(|need| self.whole_file().error(format!("the target of `draw` must {need}")));
        if self.target_problem.is_some() || self.awaited_helpers.is_some() {
            return false;
        }
        let target = HostTexture::new(target);
        self.session.advance(Instant::now());
        let shape = self.session.parameter_store().canvas().shape;
        let size = shape.size_for(target.size());
        let viewport = shape.letterbox(size, target.size());
        let mouse = self.mouse.mapped(|point| viewport.to_picture(point, size));
        self.session.resize(size);
        let is_drawn = self.player.record(&self.session, encoder, &self.host, size, time, mouse);
        self.session.seek(self.player.clock.time());
        if is_drawn {
            self.player.executor.show_picture(encoder, shape, &target);
            self.session.frame_finished();
        } else {
            self.player.executor.show_host_color(encoder, &self.host, &target);
        }
        is_drawn
    }
}

/// Returns the end of a sentence that starts with "the texture must", if the texture does not suit `name`.
fn unmet_input_need(name: &str, texture: &wgpu::Texture) -> Option<&'static str> {
    if !texture.usage().contains(TextureUsages::TEXTURE_BINDING) {
        return Some("have the usage `TEXTURE_BINDING`");
    }
    let is_one_layer = texture.dimension() == wgpu::TextureDimension::D2 && texture.depth_or_array_layers() == 1;
    match name {
        SCENE_COLOR if texture.sample_count() > 1 => Some("have one sample; hand in the one that it is resolved to"),
        SCENE_COLOR => unmet_color_need(texture),
        SCENE_DEPTH if !texture.format().has_depth_aspect() => Some("have a depth format"),
        SCENE_DEPTH if !is_one_layer => Some("be a 2D texture with one layer"),
        _ => None,
    }
}

fn unmet_target_need(texture: &wgpu::Texture) -> Option<&'static str> {
    if !texture.usage().contains(TextureUsages::RENDER_ATTACHMENT) {
        return Some("have the usage `RENDER_ATTACHMENT`");
    }
    unmet_color_need(texture)
}

fn unmet_color_need(texture: &wgpu::Texture) -> Option<&'static str> {
    if texture.dimension() != wgpu::TextureDimension::D2 {
        return Some("be a 2D texture");
    }
    match texture.format().sample_type(None, None) {
        Some(TextureSampleType::Float { .. }) => None,
        _ => Some("hold colours, and not whole numbers or depths"),
    }
}
