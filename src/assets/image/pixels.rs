//! This module turns a decoded image into texels with mipmaps, in the smallest format that keeps its precision.

use std::sync::LazyLock;

use bytemuck::Pod;
use glam::{Vec3, Vec3A, Vec4};
use half::f16;
use image::{ColorType, DynamicImage, Rgba32FImage};

use super::{mipmap, panorama};
use crate::assets::color::{self, LightEncoder, round_to_short};
use crate::effect::{Space, decode_srgb, encode_srgb};

/// Says how each of a texel's four channels is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Texel {
    Byte,
    /// The GPU decodes these bytes from sRGB as it reads them.
    SrgbByte,
    /// These are 16-bit integers that stand for 0 to 1.
    Short,
    Half,
    Float,
}

pub struct Pixels {
    pub size: [u32; 2],
    pub texel: Texel,
    /// There is one layer, or six for a cube. Each holds the bytes of its mip levels.
    pub layers: Vec<Vec<Vec<u8>>>,
    /// These say what of the file could not be used.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum BitDepth {
    Byte,
    Short,
    /// Such an image holds linear light, and the others sRGB.
    Float,
}

impl BitDepth {
    fn of(image: &DynamicImage) -> Self {
        match image.color() {
            ColorType::Rgb32F | ColorType::Rgba32F => Self::Float,
            ColorType::L16 | ColorType::La16 | ColorType::Rgb16 | ColorType::Rgba16 => Self::Short,
            _ => Self::Byte,
        }
    }
}

impl Pixels {
    pub fn new(image: DynamicImage, space: Space, cube: bool, warnings: Vec<String>) -> Self {
        let size = if cube { [panorama::cube_side(image.width()); 2] } else { [image.width(), image.height()] };
        let (texel, layers) = match (BitDepth::of(&image), space, cube) {
            (BitDepth::Byte, Space::Linear, false) => (Texel::SrgbByte, vec![byte_levels(image, space)]),
            (BitDepth::Byte, _, false) => (Texel::Byte, vec![byte_levels(image, space)]),
            (BitDepth::Short, Space::Srgb | Space::Gamma | Space::Data, false) => {
                (Texel::Short, vec![short_levels(image, space)])
            }
            _ => float_layers(image, space, cube),
        };
        Self { size, texel, layers, warnings }
    }

    /// Converts to floats, for a device that has no format for [`Texel::Short`].
    pub fn widen_shorts(&mut self) {
        self.convert(Texel::Float, |short: u16| f32::from(short) / 65_535.0);
    }

    /// Converts to halves, for a device that cannot filter [`Texel::Float`] or has no room for it.
    pub fn halve_floats(&mut self) {
        self.convert(Texel::Half, half_bits);
    }

    fn convert<From: Pod, To: Pod>(&mut self, texel: Texel, convert: impl Fn(From) -> To) {
        for level in self.layers.iter_mut().flatten() {
            let numbers = level.chunks_exact(size_of::<From>()).map(bytemuck::pod_read_unaligned);
            *level = bytes_of(numbers.map(&convert).collect());
        }
        self.texel = texel;
    }
}

fn bytes_of<T: Pod>(numbers: Vec<T>) -> Vec<u8> {
    bytemuck::cast_slice(&numbers).to_vec()
}

/// An infinity would spread to its neighbours as the texture is filtered.
fn half_bits(number: f32) -> u16 {
    f16::from_f32(number.clamp(f16::MIN.into(), f16::MAX.into())).to_bits()
}

fn byte_levels(image: DynamicImage, space: Space) -> Vec<Vec<u8>> {
    static TO_LIGHT: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| decode_srgb(byte as f64 / 255.0) as f32));
    let size = [image.width(), image.height()];
    let bytes = image.into_rgba8().into_raw();
    if !space.averages_light() {
        let read = |texel: [u8; 4]| Vec4::from(texel.map(f32::from));
        return mipmap::chain(bytes, size, read, |mean| mean.to_array().map(|channel| round_to_short(channel) as u8));
    }
    let to_light = &*TO_LIGHT;
    let encoder = LightEncoder::srgb();
    let read = |[red, green, blue, alpha]: [u8; 4]| {
        Vec4::new(to_light[usize::from(red)], to_light[usize::from(green)], to_light[usize::from(blue)], alpha.into())
    };
    let write = |mean: Vec4| {
        let [red, green, blue] = encoder.encode(Vec3A::from_vec4(mean)).map(color::to_byte);
        [red, green, blue, round_to_short(mean.w) as u8]
    };
    mipmap::chain(bytes, size, read, write)
}

fn short_levels(image: DynamicImage, space: Space) -> Vec<Vec<u8>> {
    let size = [image.width(), image.height()];
    let shorts = image.into_rgba16().into_raw();
    let levels = if space.averages_light() {
        let to_light = color::table(decode_srgb);
        let encoder = LightEncoder::srgb();
        let read = |[red, green, blue, alpha]: [u16; 4]| {
            let [red, green, blue] = [red, green, blue].map(|channel| to_light[usize::from(channel)]);
            Vec4::new(red, green, blue, alpha.into())
        };
        let write = |mean: Vec4| {
            let [red, green, blue] = encoder.encode(Vec3A::from_vec4(mean));
            [red, green, blue, round_to_short(mean.w)]
        };
        mipmap::chain(shorts, size, read, write)
    } else {
        let read = |texel: [u16; 4]| Vec4::from(texel.map(f32::from));
        mipmap::chain(shorts, size, read, |mean| mean.to_array().map(round_to_short))
    };
    levels.into_iter().map(bytes_of).collect()
}

fn float_layers(image: DynamicImage, space: Space, cube: bool) -> (Texel, Vec<Vec<Vec<u8>>>) {
    let depth = BitDepth::of(&image);
    let mut image = if space.averages_light() { into_light(image) } else { image.into_rgba32f() };
    let is_half = |number: &f32| number.is_nan() || f16::from_f32(*number).to_f32() == *number;
    let texel = match depth {
        BitDepth::Byte => Texel::Half,
        BitDepth::Float if image.iter().all(is_half) => Texel::Half,
        BitDepth::Short | BitDepth::Float => Texel::Float,
    };
    if space == Space::Gamma && depth == BitDepth::Float {
        encode(&mut image);
    }
    let faces = if cube { panorama::cube_faces(&image) } else { vec![image] };
    let pack = |mut level: Vec<f32>| {
        if space == Space::Srgb {
            encode(&mut level);
        }
        if texel == Texel::Half {
            return bytes_of(level.into_iter().map(half_bits).collect());
        }
        for number in &mut level {
            *number = number.clamp(f32::MIN, f32::MAX);
        }
        bytes_of(level)
    };
    // An EXR's faintest pixels are very bright once they are divided by alpha, so alpha weighs their light.
    let is_weighted = depth == BitDepth::Float && space.averages_light();
    let weight = |texel: Vec4| if is_weighted { Vec3::splat(texel.w.max(1e-6)).extend(1.0) } else { Vec4::ONE };
    let read = |texel: [f32; 4]| Vec4::from(texel) * weight(texel.into());
    let write = |mean: Vec4| (mean / weight(mean)).to_array();
    let levels = |face: Rgba32FImage| {
        let size = [face.width(), face.height()];
        mipmap::chain(face.into_raw(), size, read, write).into_iter().map(pack).collect()
    };
    (texel, faces.into_iter().map(levels).collect())
}

pub fn into_light(image: DynamicImage) -> Rgba32FImage {
    let depth = BitDepth::of(&image);
    let mut image = image.into_rgba32f();
    if depth != BitDepth::Float {
        let to_light = color::table(decode_srgb);
        colors_of(&mut image).for_each(|channel| *channel = to_light[usize::from(round_to_short(*channel * 65_535.0))]);
    }
    image
}

fn encode(texels: &mut [f32]) {
    colors_of(texels).for_each(|channel| *channel = encode_srgb((*channel).into()) as f32);
}

/// Returns every channel but alpha.
fn colors_of(texels: &mut [f32]) -> impl Iterator<Item = &mut f32> {
    texels.as_chunks_mut::<4>().0.iter_mut().flat_map(|texel| &mut texel[..3])
}
