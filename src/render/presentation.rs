//! This module describes how a finished picture is shown in a window, or in a host's target.

use super::picture::Picture;
use crate::params::Viewport;

/// What shows through where a picture is transparent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Background {
    Black,
    Chequer,
}

#[derive(Clone, Copy)]
pub struct Presentation<'a> {
    pub picture: &'a Picture,
    /// The picture is stretched over this.
    pub viewport: Viewport,
    /// It is enlarged without blending its pixels.
    pub is_pixelated: bool,
    /// Without a background, the picture's alpha is ignored.
    pub background: Option<Background>,
    /// This picture takes the other's place in that many columns of the viewport, from the left.
    pub compared: Option<(&'a Picture, u32)>,
}

impl<'a> Presentation<'a> {
    pub fn opaque(picture: &'a Picture, viewport: Viewport) -> Self {
        Self { picture, viewport, is_pixelated: false, background: None, compared: None }
    }
}
