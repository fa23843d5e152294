//! This module follows the screen through one frame: its colour space, whether its alpha is straight, and with
//! multisampling, which of its two textures is current.

use std::sync::Arc;

use super::blit::Blit;
use super::host::HostTexture;
use super::store::{DrawTarget, ResourceStore, Role, StoredTexture};
use crate::gpu::{Attachments, TextureSpec};
use crate::params::Framing;

pub fn clear(framing: Framing) -> wgpu::Color {
    if framing.transparent { wgpu::Color::TRANSPARENT } else { wgpu::Color::BLACK }
}

#[derive(Clone, Copy, PartialEq)]
enum Current {
    /// Neither has been cleared yet.
    Neither,
    Single,
    Multisampled,
    Both,
}

pub struct Screen {
    /// A soft screen's textures have a name of their own, so that the full ones stay for the next frame.
    pub name: &'static str,
    single: Arc<StoredTexture>,
    samples: u32,
    clear: wgpu::Color,
    current: Current,
    linear: bool,
    transparent: bool,
    /// The colours are multiplied by alpha. This is followed only on a transparent screen.
    pub premultiplied: bool,
}

impl Screen {
    /// Only the texture that is shown exists twice, and `index` says which of the two this frame draws.
    pub fn new(
        store: &mut ResourceStore,
        name: &'static str,
        index: usize,
        spec: TextureSpec,
        samples: u32,
        framing: Framing,
    ) -> Self {
        Self {
            name,
            single: store.surface(Role::Screen, &format!("{name}{index}"), spec),
            samples,
            clear: clear(framing),
            current: Current::Neither,
            linear: false,
            transparent: framing.transparent,
            premultiplied: false,
        }
    }

    pub fn size(&self) -> [u32; 2] {
        self.single.spec.size
    }

    /// Starts the screen as a host's picture, converted for a file that works in `linear` light or not.
    pub fn start_from(
        &mut self,
        store: &mut ResourceStore,
        encoder: &mut wgpu::CommandEncoder,
        color: &HostTexture,
        linear: bool,
    ) {
        let blit = Blit { scaled: !color.has_size(self.single.spec.size), ..Blit::default() };
        store.blitter.copy(encoder, blit.converting(color.is_linear(), linear), &color.view, &self.single.view);
        self.current = Current::Single;
        self.linear = linear;
    }

    fn multisampled(&self, store: &mut ResourceStore) -> Arc<StoredTexture> {
        store.surface(
            Role::Multisampled,
            self.name,
            TextureSpec { samples: self.samples, storage: false, ..self.single.spec },
        )
    }

    /// Returns the screen as it is now, with one sample to a pixel.
    pub fn read(&mut self, store: &mut ResourceStore, encoder: &mut wgpu::CommandEncoder) -> Arc<StoredTexture> {
        match self.current {
            Current::Neither => {
                Attachments::cleared(&self.single.view, self.clear).begin(encoder, "clear");
                self.current = Current::Single;
            }
            Current::Multisampled => {
                let colors = &[self.multisampled(store).view.clone()];
                Attachments { colors, resolve: Some(&self.single.view), ..Default::default() }
                    .begin(encoder, "resolve");
                self.current = Current::Both;
            }
            Current::Single | Current::Both => {}
        }
        self.single.clone()
    }

    /// Returns the texture to draw into with this many samples.
    pub fn write(&mut self, store: &mut ResourceStore, encoder: &mut wgpu::CommandEncoder, samples: u32) -> DrawTarget {
        let is_blank = self.current == Current::Neither;
        let target = if samples > 1 { self.multisampled(store) } else { self.single.clone() };
        match self.current {
            Current::Single if samples > 1 => {
                store.blitter.copy(encoder, Blit::default(), &self.single.view, &target.view)
            }
            Current::Multisampled if samples == 1 => drop(self.read(store, encoder)),
            _ => {}
        }
        self.current = if samples > 1 { Current::Multisampled } else { Current::Single };
        DrawTarget { view: target.view.clone(), is_blank }
    }

    /// Converts what has been drawn for the next file of the chain, which gets it in its own colour space and with
    /// straight alpha, as it would an image.
    pub fn enter_file(&mut self, store: &mut ResourceStore, encoder: &mut wgpu::CommandEncoder, linear: bool) {
        let was_linear = std::mem::replace(&mut self.linear, linear);
        let unpremultiply = std::mem::take(&mut self.premultiplied);
        self.convert(store, encoder, Blit { unpremultiply, ..Blit::default() }.converting(was_linear, linear));
    }

    /// Blending and multisampling give colours that are multiplied by alpha, and need the screen's to be so too.
    pub fn prepare_to_mix(&mut self, store: &mut ResourceStore, encoder: &mut wgpu::CommandEncoder) {
        let premultiply = self.transparent && !self.premultiplied;
        self.premultiplied = self.transparent;
        self.convert(store, encoder, Blit { premultiply, ..Blit::default() });
    }

    fn convert(&mut self, store: &mut ResourceStore, encoder: &mut wgpu::CommandEncoder, blit: Blit) {
        if blit != Blit::default() && self.current != Current::Neither {
            let original = self.read(store, encoder);
            let copy = store.copy_of(encoder, self.name, &original);
            store.blitter.copy(encoder, blit, &copy.view, &original.view);
            self.current = Current::Single;
        }
    }
}
