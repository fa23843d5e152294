//! This module describes what a sampler of the shader reads, and how.

use super::types::Dimension;
use crate::diagnostic::Place;

#[derive(Clone, Debug, PartialEq)]
pub enum ChannelSource {
    /// This names the target of a pass.
    Buffer(String),
    Keyboard,
    /// The channel holds what this annotation loads.
    Annotated(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Nearest,
    Linear,
    Mipmap,
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub source: ChannelSource,
    pub dimension: Dimension,
    pub filter: Filter,
    /// This is spelled as `@wrap` takes it.
    pub wrap: &'static str,
    /// This is set if the last row is at v = 0.
    pub flip: bool,
    /// This is set if an image is decoded from sRGB as it is read.
    pub srgb: bool,
    /// This is where the user named its file.
    pub place: Option<Place>,
    /// This follows the slot's name in a warning, if the channel is used.
    pub warning: Option<String>,
}

impl Channel {
    pub fn new(source: ChannelSource) -> Self {
        let is_image = matches!(&source, ChannelSource::Annotated(annotation) if !annotation.starts_with("@audio"));
        let (filter, wrap) = if is_image { (Filter::Mipmap, "repeat") } else { (Filter::Linear, "clamp") };
        Self {
            source,
            dimension: Dimension::Flat,
            filter,
            wrap,
            flip: is_image,
            srgb: false,
            place: None,
            warning: None,
        }
    }

    /// Makes `annotation` read a picture as OpenGL does, which averages the bytes of a texture that is not sRGB.
    pub(super) fn reading(&self, annotation: &str) -> String {
        match annotation.strip_suffix(')').filter(|_| !annotation.starts_with("@audio")) {
            Some(start) => format!("{start}, {})", if self.srgb { "linear" } else { "gamma" }),
            None => annotation.into(),
        }
    }

    /// Returns a channel that holds a generated image.
    pub fn stand_in(pattern: &str, warning: Option<String>) -> Self {
        Self { warning, ..Self::new(ChannelSource::Annotated(format!("@image({pattern})"))) }
    }
}
