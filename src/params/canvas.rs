//! Gives the canvas that the values ask for, and works out where its picture lies in whatever shows it.

use super::store::ParameterStore;
use super::values::Values;
use crate::effect::{Canvas, CanvasShape, Effect};

impl Values {
    pub fn canvas(&self, effect: &Effect) -> Canvas {
        let written = effect.scene.canvas.unwrap_or_default().to_settings();
        let value = |index: usize| self.setting(effect, Canvas::SETTINGS[index]).unwrap_or(&written[index]);
        Canvas::from_settings(std::array::from_fn(value))
    }
}

impl ParameterStore {
    pub fn canvas(&self) -> Canvas {
        self.effect().map(|effect| self.values().canvas(effect)).unwrap_or_default()
    }
}

/// A rectangle of whole pixels in a window, a target or a file.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewport {
    pub origin: [u32; 2],
    pub size: [u32; 2],
}

impl Viewport {
    /// Converts a point of the window or the target to pixels of the `picture` that is stretched over this.
    pub fn to_picture(self, point: [f64; 2], picture: [u32; 2]) -> [f64; 2] {
        let scale = |axis: usize| f64::from(picture[axis]) / f64::from(self.size[axis]);
        [0, 1].map(|axis| (point[axis] - f64::from(self.origin[axis])) * scale(axis))
    }
}

impl CanvasShape {
    /// Returns the size of the picture that is made for an `area`.
    pub fn size_for(self, area: [u32; 2]) -> [u32; 2] {
        match self {
            Self::Free => area,
            Self::Aspect(aspect) => largest_within([aspect, 1.0], area),
            Self::Size(size) | Self::Pixelated(size) => size,
        }
    }

    /// Returns where a `picture` of that size lies in the middle of an `area`, as large as it can be. A pixelated one
    /// that has no room at its own size shrinks like any other.
    pub fn letterbox(self, picture: [u32; 2], area: [u32; 2]) -> Viewport {
        let size = match whole_zoom(picture, area) {
            zoom @ 1.. if self.is_pixelated() => picture.map(|side| side * zoom),
            _ => largest_within(picture.map(f64::from), area),
        };
        Viewport { origin: [0, 1].map(|axis| area[axis].saturating_sub(size[axis]) / 2), size }
    }
}

/// Returns how many times the `picture` fits into the `area`, along the tighter axis.
fn whole_zoom(picture: [u32; 2], area: [u32; 2]) -> u32 {
    (area[0] / picture[0].max(1)).min(area[1] / picture[1].max(1))
}

fn largest_within(shape: [f64; 2], area: [u32; 2]) -> [u32; 2] {
    let scale = (f64::from(area[0]) / shape[0]).min(f64::from(area[1]) / shape[1]);
    shape.map(|side| ((side * scale).round() as u32).max(1))
}
