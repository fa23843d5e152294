//! This module decodes the images of a model's materials, side by side.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use super::material::{Appearance, ImageData, ImageSource};
use crate::assets::image::{ImageFile, Pixels};
use crate::effect::{MaterialMap, Space};

/// All of a model's images are in memory at once, where this many texels take 4 GiB with their mipmaps.
const MAX_TEXELS: u64 = 768 << 20;
const MOST_THREADS: usize = 8;

/// An image that cannot be decoded is taken out of the materials, and named among the omissions.
pub(super) fn decode(appearance: &mut Appearance) -> Vec<Option<Pixels>> {
    let mut images = Vec::new();
    for (source, result) in appearance.images.iter().zip(decode_all(&appearance.images)) {
        let omit = |reason| appearance.omissions.push(format!("the texture {} ({reason})", source.label));
        images.push(result.map_err(omit).ok());
    }
    for material in &mut appearance.materials {
        for map in MaterialMap::ALL {
            if material.map(map).is_some_and(|map| images[map.image].is_none()) {
                material.lose_map(map);
            }
        }
    }
    images
}

fn decode_all(sources: &[ImageSource]) -> Vec<Result<Pixels, String>> {
    let next = AtomicUsize::new(0);
    let texels = AtomicU64::new(0);
    let results = parking_lot::Mutex::new(Vec::new());
    let work = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(source) = sources.get(index) else { break };
            let result = crate::stack::catch_panic(|| decode_one(source, &texels)).flatten();
            results.lock().push((index, result));
        }
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS).min(sources.len());
    std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
    let mut results = results.into_inner();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// `texels` counts those of the model's images so far.
fn decode_one(source: &ImageSource, texels: &AtomicU64) -> Result<Pixels, String> {
    let check_room = |more: u64| match texels.fetch_add(more, Ordering::Relaxed) + more {
        ..=MAX_TEXELS => Ok(()),
        _ => Err(format!("the model's textures are past the limit of {MAX_TEXELS} texels")),
    };
    check_room(0)?;
    let file = match &source.data {
        ImageData::File(path) => ImageFile::read(path)?,
        ImageData::Embedded { buffer, range } => {
            let bytes = &buffer[range.clone()];
            let format = image::guess_format(bytes).ok().filter(image::ImageFormat::reading_enabled);
            Arc::new(ImageFile { bytes: bytes.into(), format: format.ok_or("it is no PNG, JPEG or WebP image")? })
        }
    };
    // glTF says to ignore a colour profile, as reading an image for data does.
    let image = file.decode(Space::Data, &mut Vec::new())?;
    check_room(u64::from(image.width()) * u64::from(image.height()))?;
    Ok(Pixels::new(image.into_rgba8().into(), source.space, false, Vec::new()))
}
