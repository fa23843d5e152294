//! This module reads an OpenEXR file with any channels: colour, grey, depth, vectors, or the layers of a renderer.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::meta::header::Header;
use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Text, Vec2};
use glam::Vec3A;
use image::{Rgba, Rgba32FImage};
use indexmap::IndexMap;

use super::error::{check_size, damaged, unsupported};
use crate::assets::color::Primaries;
use crate::effect::Space;

/// These names stand for red, green and blue. The most usual come first.
const TRIPLES: [[&str; 3]; 4] = [["r", "g", "b"], ["red", "green", "blue"], ["x", "y", "z"], ["u", "v", "w"]];
/// Renderers give one of these names to the layer that holds the finished picture.
const MAIN_LAYERS: [&str; 6] = ["combined", "composite", "beauty", "rgba", "rgb", "color"];

/// Groups the channels whose names are the same up to the last dot.
struct Layer<'a> {
    header: &'a Header,
    name: String,
    /// The key is the part of the name after that dot, in lower case.
    channels: IndexMap<String, &'a Text>,
}

/// Orders layers, with the one that is likeliest to be the picture first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    MainPicture,
    OtherPicture,
    MainData,
    OtherData,
}

enum Colors<'a> {
    Grey(&'a Text),
    /// A channel that is missing reads as 0.
    Rgb([Option<&'a Text>; 3]),
}

impl<'a> Layer<'a> {
    fn all_of(header: &'a Header) -> Vec<Self> {
        let mut layers = IndexMap::<String, Self>::new();
        for channel in &header.channels.list {
            let full = channel.name.to_string();
            let (prefix, last) = full.rsplit_once('.').unwrap_or(("", &full));
            let layer = layers.entry(prefix.into()).or_insert_with(|| {
                let part = header.own_attributes.layer_name.as_ref().filter(|_| prefix.is_empty());
                Self { header, name: part.map_or(prefix.into(), Text::to_string), channels: IndexMap::new() }
            });
            layer.channels.insert(last.to_lowercase(), &channel.name);
        }
        layers.into_values().collect()
    }

    fn get(&self, name: &str) -> Option<&'a Text> {
        self.channels.get(name).copied()
    }

    fn alpha(&self) -> Option<&'a Text> {
        self.get("a").or(self.get("alpha"))
    }

    fn colors(&self) -> Colors<'a> {
        // A Y beside a Z is luminance beside depth, so a vector needs its first component.
        let is_given = |names: &&[&str; 3]| {
            let count = names.iter().filter_map(|name| self.get(name)).count();
            count > 1 && (names[0] != "x" || self.get("x").is_some())
        };
        if let Some(names) = TRIPLES.iter().find(is_given) {
            return Colors::Rgb(names.map(|name| self.get(name)));
        }
        let first = self.channels.values().copied().find(|&channel| Some(channel) != self.alpha());
        Colors::Grey(self.get("y").or(first).unwrap_or(self.channels[0]))
    }

    fn rank(&self) -> Rank {
        let has_picture = ["r", "red"].iter().any(|name| self.get(name).is_some())
            || self.get("y").is_some() && self.get("x").is_none();
        let last = self.name.rsplit('.').next().unwrap_or_default().to_lowercase();
        let has_main_name = last.is_empty() || MAIN_LAYERS.contains(&&*last);
        match (has_picture, has_main_name) {
            (true, true) => Rank::MainPicture,
            (true, false) => Rank::OtherPicture,
            (false, true) => Rank::MainData,
            (false, false) => Rank::OtherData,
        }
    }
}

/// Colours come with straight alpha and sRGB's primaries, and data as it is stored.
pub fn decode(bytes: &[u8], space: Space, warnings: &mut Vec<String>) -> Result<Rgba32FImage, String> {
    let meta = MetaData::read_from_buffered(bytes, false).map_err(failure)?;
    let flat = meta.headers.iter().filter(|header| !header.deep);
    let layers: Vec<Layer> = flat.flat_map(Layer::all_of).collect();
    let layer = layers.iter().min_by_key(|layer| layer.rank()).ok_or_else(|| unsupported("deep data"))?;
    if layer.get("ry").is_some() {
        return Err(unsupported("luminance and chroma channels"));
    }
    if layers.len() > 1 && layer.rank() != Rank::MainPicture {
        warnings.push(format!("has {} layers, of which only `{}` is read", layers.len(), layer.name));
    }
    let mut image = read(bytes, layer)?;
    if space != Space::Data {
        let primaries = layer.header.shared_attributes.chromaticities.map_or(Primaries::SRGB, |given| {
            let points = [given.red, given.green, given.blue, given.white];
            Primaries::from_chromaticities(points.map(|Vec2(x, y)| (x, y)))
        });
        for Rgba([red, green, blue, alpha]) in image.pixels_mut() {
            let mut light = Vec3A::new(*red, *green, *blue);
            // The format multiplies colours by alpha. Light that covers nothing cannot be divided, and is kept.
            if *alpha > 0.0 {
                light /= *alpha;
            }
            if primaries != Primaries::SRGB {
                light = primaries.0 * light;
            }
            [*red, *green, *blue] = light.into();
        }
    }
    Ok(image)
}

/// The result is the file's display window, which its pixels need not fill.
fn read(bytes: &[u8], layer: &Layer) -> Result<Rgba32FImage, String> {
    let window = layer.header.shared_attributes.display_window;
    let [width, height] = [window.size.0, window.size.1].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    check_size(width, height)?;
    let corner = layer.header.own_attributes.layer_position;
    let left = i64::from(corner.0) - i64::from(window.position.0);
    let top = i64::from(corner.1) - i64::from(window.position.1);

    let wanted = match layer.colors() {
        Colors::Grey(grey) => [Some(grey), Some(grey), Some(grey), layer.alpha()],
        Colors::Rgb([red, green, blue]) => [red, green, blue, layer.alpha()],
    };
    // The reader takes four different names. No channel's name has a zero byte, so such a name reads nothing.
    let mut names: Vec<Text> = Vec::new();
    let sources = wanted.map(|channel| {
        let channel = channel?;
        Some(names.iter().position(|known| known == channel).unwrap_or_else(|| {
            names.push(channel.clone());
            names.len() - 1
        }))
    });
    let name = |index: usize| names.get(index).cloned().unwrap_or_else(|| Text::from(&*format!("\0{index}")));
    let blank = [0.0, 0.0, 0.0, if layer.alpha().is_some() { 0.0 } else { 1.0 }];
    let place = move |image: &mut Rgba32FImage, Vec2(x, y): Vec2<usize>, samples: (f32, f32, f32, f32)| {
        let samples: [f32; 4] = samples.into();
        if let (Ok(x), Ok(y)) = (u32::try_from(x as i64 + left), u32::try_from(y as i64 + top))
            && let Some(pixel) = image.get_pixel_mut_checked(x, y)
        {
            pixel.0 = std::array::from_fn(|channel| sources[channel].map_or(blank[channel], |index| samples[index]));
        }
    };
    let file = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .specific_channels()
        .required(name(0))
        .optional(name(1), 0.0)
        .optional(name(2), 0.0)
        .optional(name(3), 0.0)
        .collect_pixels(move |_, _| Rgba32FImage::from_pixel(width, height, Rgba(blank)), place)
        .first_valid_layer()
        .all_attributes()
        .from_buffered(Cursor::new(bytes))
        .map_err(failure)?;
    Ok(file.layer_data.channel_data.pixels)
}

fn failure(error: exr::error::Error) -> String {
    match error {
        exr::error::Error::NotSupported(what) => unsupported(what.trim_end_matches(" not supported yet")),
        other => damaged(other),
    }
}
