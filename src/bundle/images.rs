//! This module says which image files go beside a bundle, and what each holds.

use std::path::{Path, PathBuf};

use crate::effect::{CAMERA, Content, Effect, Parameter, Resource, SlotKind, SlotSource, Space, TexelFormat};
use crate::files::disk;
use crate::params::{RampImage, Values};

/// Engines read these kinds of file, so such an image is copied as it is.
const COMMON_ENDINGS: [&str; 9] = ["png", "jpg", "jpeg", "tga", "bmp", "tif", "tiff", "exr", "hdr"];

#[derive(Clone)]
pub enum ImageContent {
    /// This is a gradient or a curve, as a finished file.
    Ramp(Vec<u8>),
    Copy(PathBuf),
    /// The texels of this pattern or file are written as a PNG.
    Decoded(SlotSource),
    /// The effect is run, and the buffer with the image's id is read back.
    Baked,
    /// This is `white` or `black`, which needs no file.
    Plain(&'static str),
    /// This is a video or the camera, which has no file either.
    Moving(SlotSource),
}

/// A texture of an effect, as an engine gets it.
#[derive(Clone)]
pub struct TextureImage {
    /// This is the id of its resource.
    pub id: String,
    pub content: ImageContent,
    /// It holds colours, and not numbers that must stay as they are.
    pub is_color: bool,
    pub has_mips: bool,
    ending: Option<String>,
}

impl TextureImage {
    /// Returns `None` unless the resource is a flat texture of floats that an image can fill.
    pub fn of(effect: &Effect, values: &Values, resource: &Resource) -> Option<Self> {
        let ty = resource.texture_type()?;
        let is_flat = matches!(ty.dimension, naga::ImageDimension::D1 | naga::ImageDimension::D2) && !ty.arrayed;
        let is_whole = resource.format().is_some_and(|format| format.kind() != naga::ScalarKind::Float);
        if !is_flat || is_whole {
            return None;
        }
        let id = resource.id.clone();
        let slot = effect.slots.get(&id);
        let origin = values.swapped(&id).or(slot.and_then(|slot| slot.default.as_ref()));
        match (resource.content()?, origin.zip(slot)) {
            (Content::Ramp, _) => Self::of_ramp(effect, &effect.parameters[&id], values),
            (Content::Slot | Content::Buffer(_), Some((origin, slot))) => {
                let SlotKind::Texture { space, .. } = slot.kind else { return None };
                let common = origin.path().and_then(|path| {
                    let ending = COMMON_ENDINGS.iter().find(|ending| disk::has_ending(path, ending))?;
                    Some((path, *ending)).filter(|_| path.is_file() && !slot.bottom_up)
                });
                let (content, ending) = match (origin, common) {
                    (SlotSource::Builtin(word @ ("white" | "black"), _), _) => (ImageContent::Plain(word), None),
                    (SlotSource::Builtin(CAMERA, _) | SlotSource::Video(_), _) => {
                        (ImageContent::Moving(origin.clone()), None)
                    }
                    (_, Some((path, ending))) => (ImageContent::Copy(path.into()), Some(ending)),
                    (_, None) => (ImageContent::Decoded(origin.clone()), Some("png")),
                };
                Some(Self {
                    id,
                    content,
                    is_color: space != Space::Data,
                    has_mips: true,
                    ending: ending.map(String::from),
                })
            }
            (Content::Buffer(buffer), None) => {
                let ending = Some(ending_for(buffer.format).into());
                Some(Self { id, content: ImageContent::Baked, is_color: false, has_mips: buffer.mips, ending })
            }
            _ => None,
        }
    }

    fn of_ramp(effect: &Effect, parameter: &Parameter, values: &Values) -> Option<Self> {
        let RampImage { bytes, ending, is_srgb: is_color } = RampImage::of(parameter, values, effect.linear)?;
        let content = ImageContent::Ramp(bytes);
        Some(Self { id: parameter.name.clone(), content, is_color, has_mips: false, ending: Some(ending.into()) })
    }

    /// Returns the images that go beside a bundle of code alone: its gradients and curves.
    pub fn ramps(effect: &Effect, values: &Values) -> Vec<Self> {
        let ramps = effect.resources.values().filter(|resource| resource.content() == Some(&Content::Ramp));
        ramps.filter_map(|resource| Self::of_ramp(effect, effect.parameters.get(&resource.id)?, values)).collect()
    }

    /// Returns the name of its file beside `output`, if it has one.
    pub fn file_name(&self, output: &Path) -> Option<String> {
        Some(format!("{}_{}.{}", plain_stem(output), self.id, self.ending.as_ref()?))
    }

    /// Returns the user's file that it is made from.
    pub fn source(&self) -> Option<&Path> {
        match &self.content {
            ImageContent::Copy(path) => Some(path),
            ImageContent::Decoded(origin) => origin.path(),
            _ => None,
        }
    }

    /// Tells whether its file holds sRGB numbers. An EXR or an HDR file holds linear light.
    pub fn is_srgb(&self) -> bool {
        self.is_color && !matches!(self.ending.as_deref(), Some("exr" | "hdr"))
    }
}

/// A buffer of bytes fits a PNG, and any other needs an EXR.
fn ending_for(format: TexelFormat) -> &'static str {
    if format.name().ends_with("8unorm") { "png" } else { "exr" }
}

/// Returns the stem of `output` in letters that can stand between quotes in any language.
pub fn plain_stem(output: &Path) -> String {
    disk::stem(output).replace(|it: char| !it.is_alphanumeric() && !matches!(it, '-' | ' '), "_")
}
