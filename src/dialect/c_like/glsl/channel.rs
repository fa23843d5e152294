//! This module describes what a sampler of the shader reads, and how.

use crate::diagnostic::Place;
use crate::dialect::c_like::types::Dimension;
use crate::dialect::media::{Media, MediaKind};

#[derive(Clone, Debug, PartialEq)]
pub enum ChannelSource {
    /// This names the target of a pass.
    Buffer(String),
    Keyboard,
    /// This is the screen as the backdrop left it.
    Backdrop,
    PreviousFrame,
    Media(Media),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Nearest,
    Linear,
    Mipmap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Clamp,
    Repeat,
    Mirror,
}

impl Wrap {
    /// Returns the word that `@wrap` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Clamp => "clamp",
            Self::Repeat => "repeat",
            Self::Mirror => "mirror",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub source: ChannelSource,
    pub dimension: Dimension,
    pub filter: Filter,
    pub wrap: Wrap,
    /// This is set if the last row is at v = 0.
    pub flip: bool,
    /// This is set if an image is decoded from sRGB as it is read.
    pub srgb: bool,
    /// This is where the user named its file.
    pub place: Option<Place>,
    /// This follows the slot's name in a warning, if the channel is used.
    pub warning: Option<String>,
    /// These are the tooltip and the `@label` of its slot.
    pub captions: String,
}

impl Channel {
    pub fn new(source: ChannelSource) -> Self {
        let is_image = matches!(&source, ChannelSource::Media(media) if media.kind != MediaKind::Audio);
        let is_screen = matches!(source, ChannelSource::Backdrop | ChannelSource::PreviousFrame);
        let (filter, wrap) = if is_image { (Filter::Mipmap, Wrap::Repeat) } else { (Filter::Linear, Wrap::Clamp) };
        Self {
            source,
            dimension: Dimension::Flat,
            filter,
            wrap,
            flip: is_image || is_screen,
            srgb: false,
            place: None,
            warning: None,
            captions: String::new(),
        }
    }

    /// Returns the annotation that loads `media` as OpenGL does, which averages the bytes of a texture that is not sRGB.
    pub(super) fn annotation(&self, media: &Media) -> String {
        let loading = match media.kind {
            MediaKind::Audio => media.annotation(&[]),
            _ if self.srgb => media.annotation(&["linear"]),
            _ => media.annotation(&["gamma"]),
        };
        format!("{} {loading}", self.captions).trim_start().to_owned()
    }

    /// Returns a channel that holds a generated image.
    pub fn stand_in(pattern: &str, warning: Option<String>) -> Self {
        let media = Media { kind: MediaKind::Image, argument: pattern.into() };
        Self { warning, ..Self::new(ChannelSource::Media(media)) }
    }
}
