//! From an image file to texels with mipmaps.

use std::f32::consts::{PI, TAU};
use std::path::Path;
use std::sync::LazyLock;

use glam::{Vec3, Vec4};
use half::f16;
use image::{ColorType, DynamicImage, ImageDecoder, Rgba, Rgba32FImage};

use crate::effect::{Space, decode_srgb, encode_srgb, plain};
use crate::params::sky::{self, Harmonics};
use crate::source::dialect::Wgs;
use crate::source::disk;

const MAX_SIDE: u32 = 16_384;

/// Always four channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Texel {
    Byte,
    /// Bytes that the GPU decodes from sRGB as it reads them.
    SrgbByte,
    Half,
}

pub struct Pixels {
    pub size: [u32; 2],
    pub texel: Texel,
    /// One layer, or a cube's six: the bytes of each mip level.
    pub layers: Vec<Vec<Vec<u8>>>,
}

/// The kind of image is taken from its contents, and a photo is turned upright.
pub fn decode(path: &Path) -> Result<DynamicImage, String> {
    if let Some((file, index)) = Wgs::texture_named(path) {
        let texture = Wgs::read(&file).map_err(|error| disk::reason(&error))?.textures.into_iter().nth(index);
        let texture = texture.filter(|(size, _)| size[0].max(size[1]) <= MAX_SIDE);
        let image = texture.and_then(|([width, height], bytes)| image::RgbaImage::from_raw(width, height, bytes));
        return image
            .map(DynamicImage::from)
            .ok_or_else(|| format!("it has no such texture of up to {MAX_SIDE} pixels a side"));
    }
    let bytes = disk::read_up_to(path, super::MAX_FILE_BYTES).map_err(|error| disk::reason(&error))?;
    let format = image::guess_format(&bytes)
        .ok()
        .filter(|format| format.reading_enabled())
        .ok_or("it is no PNG, JPEG, WebP, GIF, HDR or EXR image")?;
    let damaged = |error: image::ImageError| format!("the image is damaged: {}", plain(&error.to_string()));
    let mut reader = image::ImageReader::with_format(std::io::Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_SIDE || width.min(height) == 0 {
        return Err(format!("it is {width} x {height}, but an image has 1 to {MAX_SIDE} pixels a side"));
    }
    let orientation = decoder.orientation().map_err(damaged)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    Ok(image)
}

fn is_hdr(image: &DynamicImage) -> bool {
    matches!(image.color(), ColorType::Rgb32F | ColorType::Rgba32F)
}

/// HDR files hold linear light, and the others sRGB.
fn floats(image: DynamicImage, space: Space) -> Rgba32FImage {
    let convert = match (space, is_hdr(&image)) {
        (Space::Linear, false) => decode_srgb,
        (Space::Srgb, true) => encode_srgb,
        _ => return image.into_rgba32f(),
    };
    let mut image = image.into_rgba32f();
    image
        .pixels_mut()
        .flat_map(|pixel| &mut pixel.0[..3])
        .for_each(|channel| *channel = convert((*channel).into()) as f32);
    image
}

impl Pixels {
    pub fn new(image: DynamicImage, space: Space, cube: bool) -> Self {
        if !cube && image.color().bytes_per_pixel() == image.color().channel_count() {
            let size = [image.width(), image.height()];
            let levels = byte_levels(image.into_rgba8().into_raw(), size, space != Space::Data);
            return Self {
                size,
                texel: if space == Space::Linear { Texel::SrgbByte } else { Texel::Byte },
                layers: vec![levels],
            };
        }
        let image = floats(image, space);
        let faces = if cube { (0..6).map(|face| cube_face(&image, face)).collect() } else { vec![image] };
        let size = [faces[0].width(), faces[0].height()];
        let to_half = |number: &f32| f16::from_f32(number.clamp(f16::MIN.into(), f16::MAX.into())).to_le_bytes();
        let levels = |face: Rgba32FImage| {
            let levels =
                mip_chain(face.into_raw(), size, |four| (four.into_iter().map(Vec4::from).sum::<Vec4>() / 4.0).into());
            levels.into_iter().map(|level| level.iter().flat_map(to_half).collect()).collect()
        };
        Self { size, texel: Texel::Half, layers: faces.into_iter().map(levels).collect() }
    }
}

/// Colours are averaged as light, so that fine detail keeps its brightness.
fn byte_levels(bytes: Vec<u8>, size: [u32; 2], is_color: bool) -> Vec<Vec<u8>> {
    const STEPS: f64 = 8191.0;
    static TO_LIGHT: LazyLock<Vec<usize>> = LazyLock::new(|| {
        (0..256).map(|byte| (decode_srgb(f64::from(byte) / 255.0) * STEPS).round() as usize).collect()
    });
    static TO_BYTE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        (0..8192).map(|light| (encode_srgb(f64::from(light) / STEPS) * 255.0).round() as u8).collect()
    });
    let (to_light, to_byte) = (&*TO_LIGHT, &*TO_BYTE);
    mip_chain(bytes, size, |four| {
        std::array::from_fn(|channel| match four.map(|texel| usize::from(texel[channel])) {
            bytes if is_color && channel < 3 => {
                to_byte[(bytes.map(|byte| to_light[byte]).iter().sum::<usize>() + 2) / 4]
            }
            bytes => ((bytes.iter().sum::<usize>() + 2) / 4) as u8,
        })
    })
}

fn mip_chain<T: Copy>(first: Vec<T>, size: [u32; 2], average: impl Fn([[T; 4]; 4]) -> [T; 4]) -> Vec<Vec<T>> {
    let (mut levels, [mut width, mut height]) = (vec![first], size.map(|side| side as usize));
    while width > 1 || height > 1 {
        let (texels, half) = (levels[levels.len() - 1].as_chunks::<4>().0, [(width / 2).max(1), (height / 2).max(1)]);
        let mut level = Vec::with_capacity(half[0] * half[1] * 4);
        for y in 0..half[1] {
            let [top, bottom] = [2 * y, (2 * y + 1).min(height - 1)].map(|row| &texels[row * width..][..width]);
            for (left, right) in (0..half[0]).map(|x| (2 * x, (2 * x + 1).min(width - 1))) {
                level.extend(average([top[left], top[right], bottom[left], bottom[right]]));
            }
        }
        levels.push(level);
        [width, height] = half;
    }
    levels
}

/// The middle of a panorama lies towards -z.
fn cube_face(panorama: &Rgba32FImage, face: usize) -> Rgba32FImage {
    let side = (panorama.width() / 4).clamp(1, 2048);
    Rgba32FImage::from_fn(side, side, |x, y| {
        let [u, v] = [x, y].map(|at| (at as f32 + 0.5) / side as f32 * 2.0 - 1.0);
        let ray =
            Vec3::from([[1.0, -v, -u], [-1.0, -v, u], [u, 1.0, v], [u, -1.0, -v], [u, -v, 1.0], [-u, -v, -1.0]][face])
                .normalize();
        let (u, v) = (0.5 + ray.x.atan2(-ray.z) / TAU, ray.y.acos() / PI);
        image::imageops::sample_bilinear(panorama, u.clamp(0.0, 1.0), v.clamp(0.0, 1.0)).unwrap_or(Rgba([0.0; 4]))
    })
}

pub fn harmonics(panorama: DynamicImage) -> Harmonics {
    let panorama = floats(panorama, Space::Linear);
    // A picture of a few pixels still covers the whole sphere.
    let (width, height) = (panorama.width().max(64), panorama.height().max(32));
    sky::project((0..height).flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| {
        let (u, v) = ((x as f32 + 0.5) / width as f32, (y as f32 + 0.5) / height as f32);
        let pixel = panorama.get_pixel((u * panorama.width() as f32) as u32, (v * panorama.height() as f32) as u32);
        let (turn, ring) = ((u - 0.5) * TAU, (v * PI).sin());
        (Vec3::new(ring * turn.sin(), (v * PI).cos(), -ring * turn.cos()), Vec3::from_slice(&pixel.0), ring)
    }))
}
