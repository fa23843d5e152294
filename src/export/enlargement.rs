//! This module enlarges a pixelated picture into a frame of another size: by whole steps, with bars around it.

use super::readback::FrameRegion;
use crate::effect::CanvasShape;
use crate::params::Viewport;

#[derive(Clone, Copy)]
pub struct Enlargement {
    pub picture: [u32; 2],
    frame: [u32; 2],
    viewport: Viewport,
}

impl Enlargement {
    /// Returns `None` if the frame has no room for the picture, or none to spare.
    pub fn new(picture: [u32; 2], frame: [u32; 2]) -> Option<Self> {
        let viewport = CanvasShape::Pixelated(picture).letterbox(picture, frame);
        (picture != frame && picture[0] <= frame[0] && picture[1] <= frame[1]).then_some(Self {
            picture,
            frame,
            viewport,
        })
    }

    pub fn of_canvas(shape: CanvasShape, frame: [u32; 2]) -> Option<Self> {
        Self::new(shape.size().filter(|_| shape.is_pixelated())?, frame)
    }

    pub fn zoom(self) -> u32 {
        self.viewport.size[0] / self.picture[0]
    }

    pub fn region(self, number: u64) -> FrameRegion {
        let corner = self.viewport.origin.map(|at| -at.cast_signed());
        FrameRegion { corner, ..FrameRegion::whole(number, self.frame) }
    }
}
