//! This module words the reasons for which an image cannot be loaded, so that every format gives the same ones.

use std::fmt::Display;

use image::ImageError;

use crate::effect::plain;

pub const MAX_SIDE: u32 = 16_384;

pub fn check_size(width: u32, height: u32) -> Result<(), String> {
    if width.max(height) > MAX_SIDE || width.min(height) == 0 {
        return Err(format!("it is {width} x {height}, but an image has 1 to {MAX_SIDE} pixels a side"));
    }
    Ok(())
}

pub fn failure(error: ImageError) -> String {
    match error {
        ImageError::Unsupported(error) => match error.kind() {
            image::error::UnsupportedErrorKind::GenericFeature(feature) => unsupported(&feature),
            _ => unsupported(&error.to_string()),
        },
        other => damaged(other),
    }
}

pub fn damaged(error: impl Display) -> String {
    format!("the image is damaged: {}", plain(&error.to_string()))
}

pub fn unsupported(what: &str) -> String {
    format!("this kind of image is not supported ({}); save it in another form", plain(what))
}
